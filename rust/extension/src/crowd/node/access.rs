//! How the node's methods check their arguments and get at its creatures.

use super::CrawlerSwarm3D;
use crate::bridge::report::flush;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::crowd::Swarm;

/// This many queries in a tick cost less than indexing the swarm would.
const UNINDEXED_QUERIES: u8 = 4;

impl CrawlerSwarm3D {
    /// The swarm, ready for a query, and the transform from its space to the world's.
    pub(super) fn swarm_for_query(&mut self) -> Option<(&Swarm, Transform)> {
        self.query_count = self.query_count.saturating_add(1);
        let is_worth_indexing = self.query_count > UNINDEXED_QUERIES;
        let swarm = self.populated()?;
        if is_worth_indexing {
            swarm.index_regions();
        }
        Some((self.swarm()?, self.swarm_to_world()))
    }

    /// Whether a method's arguments are finite. If not, that is logged.
    pub(super) fn check_finite(&mut self, method: &str, numbers: &[f32]) -> bool {
        let is_finite = numbers.iter().all(|number| number.is_finite());
        self.reporter.finite(method, is_finite);
        flush!(self);
        is_finite
    }

    /// The swarm, and a script's id as one of the swarm's. No creature need have that id.
    pub(super) fn swarm_and_id(&mut self, id: i64) -> Option<(&mut Swarm, u32)> {
        let swarm = self.populated()?;
        Some((swarm, u32::try_from(id).ok()?))
    }

    /// Acts on one creature. `act` returns `None` if there is no such creature, which is logged.
    pub(super) fn with_creature<R>(
        &mut self,
        method: &str,
        id: i64,
        act: impl FnOnce(&mut Swarm, u32) -> Option<R>,
    ) -> Option<R> {
        let result = self.swarm_and_id(id).and_then(|(swarm, id)| act(swarm, id));
        if result.is_none() {
            self.reporter.problem_with(method, || {
                format!("`{method}` was given the id {id}, which no creature has. Check with `has_creature`.")
            });
            flush!(self);
        }
        result
    }
}
