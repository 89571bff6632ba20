//! A creature's state as a few hundred bytes, for saved games and rollback.
//!
//! Settings are not included.
//!
//! | Version | Parts |
//! | --- | --- |
//! | 1 | Root, crawler, legs, wanderer and the names of surfaces |
//! | 2 | The same, and then a whole body's state. A creature without one is still written as 1. |

use super::Creature;
use super::life::Life;
use crate::base::envelope::{Envelope, FormatError};
use crate::base::plausible::{Plausible, plausible};
use crate::locomote::crawl::Crawler;
use crate::locomote::gait::{Foot, Walker};
use crate::locomote::steer::Wander;
use crate::{Pose, SurfaceId};
use serde::{Deserialize, Serialize};

const VERSION: u8 = 2;
const FORMAT: Envelope = Envelope { magic: b"SKTR", version: VERSION, name: "a snapshot" };
/// The most bytes that [`Snapshot::from_bytes`] will read.
pub const MAX_BYTES: usize = 64 * 1024;

/// Why bytes are not a snapshot.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// They do not start as a snapshot does.
    #[error("the data is not a Skitter snapshot")]
    Foreign,
    /// There are more than [`MAX_BYTES`].
    #[error("the data has {0} bytes, and a snapshot has at most {MAX_BYTES}")]
    TooLarge(usize),
    /// A later release wrote them.
    #[error("the snapshot has format {0}, and this release reads up to {VERSION}")]
    Newer(u8),
    /// They were cut short or altered, or hold numbers that no creature has.
    #[error("the snapshot is cut short or damaged")]
    Damaged,
}

/// Everything about one creature that changes as it moves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The creature's root, in world space.
    pub root: Pose,
    /// What moves it, if a crawler does.
    pub crawler: Option<Crawler>,
    /// Its legs and posture.
    pub walker: Option<Walker>,
    /// What steers it.
    pub wander: Option<Wander>,
    /// A lasting name for each surface in use, since ids may differ in another run.
    pub surface_names: Vec<(SurfaceId, String)>,
    /// Only [`Self::to_bytes`] stores this, so that what serde has stored of the rest still loads.
    #[serde(skip)]
    life: Option<Box<Life>>,
}

impl Snapshot {
    /// Encodes the snapshot.
    pub fn to_bytes(&self) -> Vec<u8> {
        match &self.life {
            Some(life) => FORMAT.seal(&(self, life)),
            None => Envelope { version: 1, ..FORMAT }.seal(self),
        }
    }

    /// Decodes what [`Self::to_bytes`] wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        if bytes.len() > MAX_BYTES {
            return Err(SnapshotError::TooLarge(bytes.len()));
        }
        let (version, content) = FORMAT.open(bytes).map_err(|error| match error {
            FormatError::Foreign(_) => SnapshotError::Foreign,
            FormatError::Newer(version, _) => SnapshotError::Newer(version),
            FormatError::Damaged => SnapshotError::Damaged,
        })?;
        let damaged = |_| SnapshotError::Damaged;
        let (mut snapshot, rest): (Self, _) =
            postcard::take_from_bytes(content).map_err(damaged)?;
        snapshot.life =
            (version > 1).then(|| postcard::from_bytes(rest)).transpose().map_err(damaged)?;
        let is_plausible =
            plausible!(snapshot.root, snapshot.crawler, snapshot.walker, snapshot.wander)
                && snapshot.life.as_deref().is_none_or(Life::is_plausible);
        is_plausible.then_some(snapshot).ok_or(SnapshotError::Damaged)
    }

    /// Calls `visit` on every surface id in the state, to list or to replace them.
    pub fn visit_surfaces(&mut self, mut visit: impl FnMut(&mut SurfaceId)) {
        if let Some(crawler) = &mut self.crawler {
            crawler.visit_surfaces(&mut visit);
        }
        if let Some(walker) = &mut self.walker {
            walker.visit_surfaces(&mut visit);
        }
    }
}

impl Creature {
    /// Puts the state of its legs and its body into `snapshot`.
    pub fn save_walk(&self, feet: &[Foot], snapshot: &mut Snapshot) {
        let feet = if self.is_placed { feet.to_vec() } else { Vec::new() };
        snapshot.walker = Some(Walker { feet, gait: self.gait.clone() });
        snapshot.life = self.life.clone().filter(|_| self.is_placed);
    }

    /// Takes those back. `feet` must be as many as were saved, if any were.
    pub fn restore_walk(&mut self, feet: &mut [Foot], snapshot: &mut Snapshot) {
        let Some(walker) = snapshot.walker.take() else { return };
        self.is_placed =
            walker.feet.len() == feet.len() && (!feet.is_empty() || snapshot.life.is_some());
        feet.iter_mut().zip(walker.feet).for_each(|(foot, saved)| *foot = saved);
        (self.gait, self.life) = (walker.gait, snapshot.life.take());
    }
}
