//! Starts a large swarm in the background, so that baking its level and scattering it stall no frame.
//!
//! It appears after a number of ticks that follows from its size alone, so that a run can be repeated.
//! A script that asks anything of it before that waits for it, and gets the same creatures.

use super::CrawlerSwarm3D;
use super::scattering::Scattered;
use crate::bridge::collision::{Collision, LeftOut};
use crate::bridge::ticking::UpdateMode;
use crate::bridge::workers;
use skitter_motion::base::workers::Task;
use skitter_motion::crowd::{Scatter, Swarm};

struct Tuning {
    /// Baking this many triangles takes about as long as scattering one creature does.
    triangles_per_creature: usize,
    /// The creatures that are allowed for in each tick. A start with no more work is made at once.
    creatures_per_tick: usize,
    /// The most ticks that a start takes.
    max_ticks: usize,
}

const TUNING: Tuning =
    Tuning { triangles_per_creature: 12, creatures_per_tick: 1000, max_ticks: 60 };

/// A start that is under way. The swarm has its level's movers meanwhile, but no ground or creatures.
pub(super) struct BackgroundStart {
    task: Task<Started>,
    ticks_left: usize,
}

struct Started {
    swarm: Swarm,
    left_out: Option<LeftOut>,
    scatter: Scatter,
    scattered: Scattered,
}

impl CrawlerSwarm3D {
    /// Whether a tick or a frame has nothing to do yet. It begins a start, if one is due.
    pub(super) fn is_starting(&mut self) -> bool {
        let is_due = !self.is_baked
            && self.update_mode == UpdateMode::Physics
            && self.waiting > 0
            && self.restored.is_none()
            && self.measured().is_some_and(|swarm| swarm.is_empty());
        if is_due && let Some(collision) = self.track_level() {
            self.begin_start(collision);
        }
        self.start.as_ref().is_some_and(|start| start.ticks_left > 0)
    }

    /// Call in each tick for which [`Self::is_starting`] holds.
    pub(super) fn count_starting_tick(&mut self) {
        if let Some(start) = &mut self.start {
            start.ticks_left -= 1;
        }
    }

    fn begin_start(&mut self, collision: Collision) {
        let work = self.waiting + collision.triangles() / TUNING.triangles_per_creature;
        let ticks_left = (work / TUNING.creatures_per_tick).min(TUNING.max_ticks);
        let plan = if ticks_left > 0 { self.scatter_plan() } else { None };
        let (Some(plan), Some(swarm)) = (plan, self.swarm()) else {
            let (ground, left_out) = collision.ground();
            return self.set_ground(ground, left_out);
        };
        let build = swarm.build().clone();
        let mut scatter = self.scatter().clone();
        let task = workers::all().spawn(move |_| {
            let (ground, left_out) = collision.ground();
            let mut swarm = Swarm::new(build, ground);
            let scattered = plan.run(&mut swarm, &mut scatter, None);
            Started { swarm, left_out, scatter, scattered }
        });
        self.start = Some(BackgroundStart { task, ticks_left });
    }

    /// Waits for a start that is under way, and takes its result.
    pub(super) fn finish_start(&mut self) {
        let Some(start) = self.start.take() else { return };
        let (Some(started), Some(loaded)) = (start.task.finish(), &mut self.loaded) else {
            self.is_baked = false;
            return;
        };
        let Started { swarm, left_out, scatter, scattered } = started;
        let empty = std::mem::replace(&mut loaded.swarm, swarm);
        loaded.swarm.movers = empty.movers;
        loaded.swarm.areas = empty.areas;
        self.scatter = Some(scatter);
        self.report_ground(left_out);
        self.take_scattered(scattered);
    }

    /// For a change to what a start was made from. The next tick begins another.
    pub(super) fn cancel_start(&mut self) {
        if self.start.take().is_some() {
            self.is_baked = false;
        }
    }
}
