//! Chooses a creature's level of detail, by how its world's cameras see it.

use super::LegGaitController;
use crate::bridge::number::number;
use crate::bridge::registry::Tick;
use crate::creature::state::CreatureState;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::creature::Update;
use skitter_motion::world::view::{View, is_far, pixel_size};

/// A creature sleeps this many of its radii outside every view. So it wakes before it, or most of its
/// shadow, can be seen.
const SLEEP_MARGIN: f32 = 2.0;

/// How much work a creature's legs do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Full,
    /// Swings do not look out for obstacles, and the crawler probes less often.
    Coarse,
    /// The legs do nothing.
    Asleep,
}

impl LegGaitController {
    /// Decides whether the pose is held through this tick, and returns what the gait is to do.
    #[inline]
    pub(super) fn choose_update(
        &mut self,
        state: &mut CreatureState,
        root: &Transform,
        tick: &Tick,
    ) -> Update {
        let build = &state.creature.build;
        let may_hold = tick.is_automatic
            && state.is_unwatched()
            && state.creature.frames.is_live
            && !self.debug_draw
            && !is_busy(state)
            && !build.gait.posture.is_some_and(|posture| posture.moves_root);
        let pixels = number!(self.detail_error);
        let mut max_error = if may_hold { pixels } else { 0.0 };
        if max_error > 0.0 {
            let radius = build.radius();
            max_error *= self.with_views(tick, |views| pixel_size(views, root.position, radius));
        }
        let is_behind = state.creature.locomotion.is_behind();
        let update = self.hold_timer.update(root, tick.delta, build, max_error, is_behind);
        let is_held = update == Update::Hold;
        let was_held = state.set_held(is_held);
        if is_held && !was_held {
            let names = &self.signal_names;
            self.are_steps_heard = self.base().has_connections(&names.foot_planted)
                || self.base().has_connections(&names.foot_lifted);
        }
        if is_held && self.are_steps_heard { Update::Full } else { update }
    }

    /// With no camera, detail is full.
    #[inline]
    pub(super) fn choose_detail(
        &mut self,
        state: &CreatureState,
        root: &Transform,
        tick: &Tick,
    ) -> Detail {
        let build = &state.creature.build;
        let coarse_distance = number!(self.detail_distance);
        let may_sleep = self.sleep_when_unseen
            && !is_busy(state)
            && !build.gait.posture.is_some_and(|it| it.moves_root);
        if coarse_distance <= 0.0 && !may_sleep {
            return Detail::Full;
        }
        if may_sleep && !self.base().is_visible_in_tree() {
            return Detail::Asleep;
        }
        let margin = SLEEP_MARGIN * build.radius();
        self.with_views(tick, |views| {
            let is_unseen = views.iter().all(|view| view.excludes(root.position, margin));
            if may_sleep && is_unseen && !views.is_empty() {
                Detail::Asleep
            } else if is_far(views, root.position, coarse_distance) {
                Detail::Coarse
            } else {
                Detail::Full
            }
        })
    }

    #[inline]
    fn with_views<T>(&mut self, tick: &Tick, work: impl FnOnce(&[View]) -> T) -> T {
        let node = self.base().clone();
        self.cameras.with_views(&node, tick.serial, work)
    }
}

/// Whether a posture or an action is under way, whose end a game may be waiting for.
#[inline]
fn is_busy(state: &CreatureState) -> bool {
    state.creature.locomotion.conduct.as_ref().is_some_and(|conduct| conduct.is_busy())
}
