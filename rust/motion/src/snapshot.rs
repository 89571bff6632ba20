//! A creature's state as a few hundred bytes, for saved games and rollback.
//!
//! The bytes are `SKTR`, a version byte, the [`Snapshot`] in postcard's encoding, and a CRC-32 of
//! all that, little-endian. Settings are not included.

use crate::crawl::{Crawler, Wander};
use crate::gait::Walker;
use crate::plausible::plausible;
use crate::{Pose, SurfaceId};
use serde::{Deserialize, Serialize};

const MAGIC: &[u8; 4] = b"SKTR";
/// Changes, with a migration, whenever any serialized type does.
const VERSION: u8 = 1;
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
}

impl Snapshot {
    /// Encodes the snapshot.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [MAGIC.as_slice(), &[VERSION]].concat();
        let mut bytes =
            postcard::to_extend(self, header).expect("a Vec takes any amount of plain data");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Decodes what [`Self::to_bytes`] wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        if bytes.len() > MAX_BYTES {
            return Err(SnapshotError::TooLarge(bytes.len()));
        }
        match bytes.strip_prefix(MAGIC).ok_or(SnapshotError::Foreign)? {
            [version, ..] if *version > VERSION => Err(SnapshotError::Newer(*version)),
            [VERSION, body @ .., a, b, c, d]
                if crc32fast::hash(&bytes[..bytes.len() - 4])
                    == u32::from_le_bytes([*a, *b, *c, *d]) =>
            {
                let snapshot: Self =
                    postcard::from_bytes(body).map_err(|_| SnapshotError::Damaged)?;
                let is_plausible =
                    plausible!(snapshot.root, snapshot.crawler, snapshot.walker, snapshot.wander);
                is_plausible.then_some(snapshot).ok_or(SnapshotError::Damaged)
            }
            _ => Err(SnapshotError::Damaged),
        }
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
