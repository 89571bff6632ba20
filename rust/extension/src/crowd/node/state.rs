//! Saves a swarm's state, and restores it.

use super::CrawlerSwarm3D;
use super::limits::{ID_MASK, MAX_COUNT};
use skitter_motion::crowd::{StateError, SwarmExtras};

impl CrawlerSwarm3D {
    /// `None` if `creature` cannot be used, which has been reported.
    pub(super) fn save(&mut self) -> Option<Vec<u8>> {
        self.populated()?;
        let mut extras = SwarmExtras {
            next_id: self.next_id,
            waiting: self.waiting as u32,
            scatter: self.scatter.clone(),
            ..SwarmExtras::default()
        };
        let swarm = self.swarm()?;
        if let Some(restored) = &self.restored {
            extras.place = restored.place;
            extras.anchor = restored.anchor.clone();
            extras.movers = restored.movers.clone();
        } else if let Some(level) = &self.level {
            level.save_bodies(swarm, &mut extras);
        } else {
            extras.place = self.fallback_to_world;
        }
        Some(swarm.to_bytes(extras))
    }

    /// Replaces all creatures. `None` if `creature` cannot be used, which has been reported.
    pub(super) fn restore(&mut self, bytes: &[u8]) -> Option<Result<(), StateError>> {
        self.finish_start();
        let extras = match self.measured()?.restore(bytes, MAX_COUNT) {
            Ok(extras) => extras,
            Err(error) => return Some(Err(error)),
        };
        self.next_id = extras.next_id & ID_MASK;
        self.waiting = extras.waiting as usize;
        self.scatter = extras.scatter.clone();
        self.drawn = None;
        self.fallback_to_world = extras.place;
        self.restored = Some(extras);
        if self.level.is_some() {
            self.sync_level();
        }
        Some(Ok(()))
    }
}
