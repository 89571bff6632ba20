//! A creature's state as a few hundred bytes, for saved games and rollback.
//!
//! Settings are not included.
//!
//! | Version | Parts |
//! | --- | --- |
//! | 1 | Root, crawler, legs, wanderer and the names of surfaces |
//! | 2 | The same, and then a whole body's state |
//! | 3 | As 1, and then a whole body's state if it has one, its [`Condition`], the time that its legs have skipped, and what an animal has besides |

use super::condition::Condition;
use super::conduct::Conduct;
use super::locomotion::Locomotion;
use super::stored::{
    StoredLegs, StoredLife, StoredLocomotion, StoredSnapshot, StoredSnapshotV1, StoredSnapshotV2,
};
use super::whole_body::WholeBodyState;
use crate::base::envelope::{Envelope, FormatError};
use crate::base::plausible::{Plausible, plausible};
use crate::base::stored::convert_list;
use crate::locomote::crawl::Crawler;
use crate::locomote::gait::{Foot, Gait};
use crate::locomote::steer::Wander;
use crate::rig::MAX_LEGS;
use crate::{SurfaceId, Transform};

const VERSION: u8 = 3;
const FORMAT: Envelope = Envelope { magic: b"SKTR", version: VERSION, name: "a snapshot" };
/// The most bytes that [`Snapshot::from_bytes`] will read.
pub const MAX_BYTES: usize = 64 * 1024;

/// Why bytes are not a snapshot.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// The creature's root, in world space.
    pub root: Transform,
    /// What moves it, if a crawler does.
    pub crawler: Option<Crawler>,
    /// One for each leg. Empty without a gait, and until the feet are placed.
    feet: Vec<Foot>,
    /// What moves its feet, if anything does.
    gait: Option<Gait>,
    /// What steers it.
    pub wander: Option<Wander>,
    /// A lasting name for each surface in use, since ids may differ in another run.
    pub surface_names: Vec<(SurfaceId, String)>,
    /// Present if it has more to it than legs under a rigid body.
    whole_body: Option<Box<WholeBodyState>>,
    /// What has been done to it, and where it is going.
    pub condition: Condition,
    /// Seconds that its legs have yet to make up for.
    skipped_time: f32,
    /// Its posture and its actions.
    conduct: Option<Box<Conduct>>,
}

impl Snapshot {
    /// Encodes the snapshot.
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(&StoredSnapshot::from(self.clone()))
    }

    /// Encodes it so that it is sure to be read again. Where a creature has been driven to numbers
    /// that none should have, it is stored at rest. `None` if even its place is out of range.
    pub fn to_readable_bytes(mut self) -> Option<Vec<u8>> {
        if !self.is_plausible() {
            self.crawler = self.crawler.map(|_| Crawler::new(self.root));
            self.feet.clear();
            self.gait = self.gait.map(|_| Gait::default());
            self.whole_body = None;
            self.condition.come_to_rest();
        }
        let bytes = self.to_bytes();
        (bytes.len() <= MAX_BYTES && self.is_plausible()).then_some(bytes)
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
        let stored = match version {
            1 => postcard::from_bytes::<StoredSnapshotV1>(content).map(StoredSnapshot::from),
            2 => postcard::from_bytes::<StoredSnapshotV2>(content).map(StoredSnapshot::from),
            _ => postcard::from_bytes(content),
        };
        let snapshot = Self::from(stored.map_err(|_| SnapshotError::Damaged)?);
        if snapshot.is_plausible() { Ok(snapshot) } else { Err(SnapshotError::Damaged) }
    }

    /// Takes the creature along with ground that has made this `movement` since it was saved. What
    /// holds on to a surface is left to follow that by itself.
    pub fn carry(&mut self, movement: &Transform) {
        self.root = *movement * self.root;
        if let Some(crawler) = &mut self.crawler {
            crawler.carry(movement);
        }
        if let Some(fall) = &mut self.condition.fall {
            for (_, bone) in &mut fall.bones {
                *bone = bone.moved(movement);
            }
        }
    }

    /// How many feet it holds, which is 0 if they had yet to be placed. `None` without a gait.
    pub fn foot_count(&self) -> Option<usize> {
        self.gait.is_some().then_some(self.feet.len())
    }

    /// The surface under it, or [`SurfaceId::FIXED`] in the air.
    pub fn ground(&self) -> SurfaceId {
        if let Some(crawler) = &self.crawler {
            return crawler.carrier();
        }
        self.feet.iter().find_map(Foot::planted_on).map_or(SurfaceId::FIXED, |hit| hit.surface)
    }

    /// Calls `visit` on every surface id in the state, to list or to replace them.
    pub fn visit_surfaces(&mut self, mut visit: impl FnMut(&mut SurfaceId)) {
        if let Some(crawler) = &mut self.crawler {
            crawler.visit_surfaces(&mut visit);
        }
        if let Some(gait) = &mut self.gait {
            visit(&mut gait.motion.carrier.surface);
        }
        for foot in &mut self.feet {
            foot.visit_surfaces(&mut visit);
        }
    }
}

impl From<Snapshot> for StoredSnapshot {
    fn from(live: Snapshot) -> Self {
        let Snapshot {
            root,
            crawler,
            feet,
            gait,
            wander,
            surface_names,
            whole_body,
            condition,
            skipped_time,
            conduct,
        } = live;
        let life = StoredLife::new(crawler.as_ref(), whole_body.as_deref(), conduct);
        let locomotion = StoredLocomotion {
            root,
            crawler: crawler.map(Into::into),
            legs: gait.map(|gait| StoredLegs { feet: convert_list(feet), gait: gait.into() }),
            wander: wander.map(Into::into),
            surface_names,
        };
        Self {
            locomotion,
            life,
            whole_body: whole_body.map(|body| (*body).into()),
            skipped_time,
            condition: condition.into(),
        }
    }
}

impl From<StoredSnapshot> for Snapshot {
    fn from(stored: StoredSnapshot) -> Self {
        let StoredSnapshot { locomotion, whole_body, condition, skipped_time, life } = stored;
        let StoredLocomotion { root, crawler, legs, wander, surface_names } = locomotion;
        let (feet, gait) = match legs {
            Some(StoredLegs { feet, gait }) => (convert_list(feet), Some(gait.into())),
            None => (Vec::new(), None),
        };
        let mut crawler = crawler.map(Into::into);
        let mut whole_body = whole_body.map(|body| Box::new(body.into()));
        Self {
            conduct: life.restore(crawler.as_mut(), whole_body.as_deref_mut()),
            root,
            crawler,
            feet,
            gait,
            wander: wander.map(Into::into),
            surface_names,
            whole_body,
            skipped_time,
            condition: condition.into(),
        }
    }
}

impl Plausible for Snapshot {
    fn is_plausible(&self) -> bool {
        plausible!(self.root, self.crawler, self.gait, self.wander, self.condition)
            && self.skipped_time.is_plausible()
            && self.conduct.as_deref().is_none_or(Conduct::is_plausible)
            && self.feet.len() <= MAX_LEGS
            && self.feet.is_plausible()
            && self.whole_body.as_deref().is_none_or(WholeBodyState::is_plausible)
    }
}

impl Locomotion {
    /// Puts the state of its legs and its body into `snapshot`.
    pub fn save_walk(&self, feet: &[Foot], snapshot: &mut Snapshot) {
        snapshot.feet = if self.is_placed { feet.to_vec() } else { Vec::new() };
        snapshot.gait = Some(self.gait.clone());
        snapshot.skipped_time = self.skipped_time;
        snapshot.conduct.clone_from(&self.conduct);
        snapshot.whole_body = if self.is_placed { self.whole_body.clone() } else { None };
    }

    /// Takes the state of its legs and its body out of `snapshot`.
    /// `feet` must be as many as were saved, if any were.
    pub fn restore_walk(&mut self, feet: &mut [Foot], snapshot: &mut Snapshot) {
        let Some(gait) = snapshot.gait.take() else { return };
        let saved_feet = std::mem::take(&mut snapshot.feet);
        // A creature with no legs was placed if its body was saved.
        let was_placed = !feet.is_empty() || snapshot.whole_body.is_some();
        self.is_placed = was_placed && saved_feet.len() == feet.len();
        for (foot, saved) in feet.iter_mut().zip(saved_feet) {
            *foot = saved;
        }
        self.gait = gait;
        self.skipped_time = snapshot.skipped_time;
        self.conduct = snapshot.conduct.take();
        self.whole_body = snapshot.whole_body.take();
    }
}
