//! How a character moves over its ground, measured from outside.

use crate::base::math::{eased, lerp, turn_between};
use crate::world::{Change, Tracked};
use crate::{Pose, World};
use glam::Vec3;

/// What has not moved for this many seconds has stopped, and is not just waiting for a physics tick.
const LONGEST_TICK: f32 = 0.055;
/// The share by which one uneven interval between ticks corrects their mean.
const INTERVAL_SHARE: f32 = 0.15;
/// A model that has moved this far in a frame has been teleported, in L.
const TELEPORT: f32 = 3.0;
/// A move shorter than this is rounding, in L.
pub(super) const STILL: f32 = 2e-5;
/// A rise is a jump if it is steeper than this: for each metre along, and in L/s on the spot.
const CLIMB: (f32, f32) = (1.5, 0.6);
/// In seconds.
const SPIN_HALF_LIFE: f32 = 0.04;
const LONGEST_TREAD: f32 = 0.7;

/// Times something that may move only in physics ticks, while frames are drawn faster.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ticks {
    waited: f32,
    /// The mean time between moves, and how long it is since a frame had none.
    interval: f32,
    since_gap: f32,
}

impl Ticks {
    /// The time that this frame's move took, or `None` if the last velocity still holds.
    pub fn span(&mut self, has_moved: bool, delta: f32) -> Option<f32> {
        self.waited += delta;
        self.since_gap = if has_moved { self.since_gap + delta } else { 0.0 };
        let is_stopped = self.waited > LONGEST_TICK;
        if delta <= 0.0 || !(has_moved || is_stopped) {
            return None;
        } else if is_stopped || self.since_gap > LONGEST_TICK {
            self.interval = if is_stopped { 0.0 } else { delta };
        } else if self.interval == 0.0 {
            self.interval = self.waited;
        } else {
            self.interval = lerp(self.interval, self.waited, INTERVAL_SHARE);
        }
        self.waited = if has_moved { 0.0 } else { self.waited.min(2.0 * LONGEST_TICK) };
        Some(if is_stopped { delta } else { self.interval })
    }
}

/// All in world space, and against the surface beneath.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Travel {
    pub beneath: Tracked,
    last: Option<Pose>,
    ticks: Ticks,
    /// Along the ground.
    pub velocity: Vec3,
    /// To the left, in rad/s.
    pub spin: f32,
    /// How far it has jumped up in this frame, as a character body does on a step.
    pub jolt: f32,
    /// Seconds for which it still counts as going up or down stairs in such jumps.
    stepping: f32,
}

impl Travel {
    /// Returns false if the model has been teleported. `length` is L.
    pub fn follow(&mut self, model: Pose, length: f32, delta: f32, world: &mut impl World) -> bool {
        if let (Change::Moved(movement), Some(last)) = (self.beneath.update(world), &mut self.last)
        {
            *last = movement * *last;
        }
        let Some(last) = self.last.replace(model) else { return true };
        let (up, moved) = (model.up(), model.position - last.position);
        if moved.length() > TELEPORT * length {
            return false;
        }
        let (along, rise) = (moved.reject_from_normalized(up), moved.dot(up));
        if let Some(span) = self.ticks.span(
            along.length()
                > STILL * length + 2.0 * f32::EPSILON * model.position.abs().max_element(),
            delta,
        ) {
            self.velocity = along / span;
        }
        if delta > 0.0 {
            let turned = turn_between(last.rotation * Vec3::Z, model.rotation * Vec3::Z).dot(up);
            self.spin = lerp(self.spin, turned / delta, eased(SPIN_HALF_LIFE, delta));
        }
        // One frame may carry a whole tick's rise.
        let steepest = CLIMB.0 * self.velocity.length() + CLIMB.1 * length;
        self.jolt = if rise.abs() > steepest * self.ticks.interval.max(delta) { rise } else { 0.0 };
        self.stepping = if self.jolt == 0.0 { self.stepping - delta } else { LONGEST_TREAD };
        true
    }

    /// For a model that jumps from tread to tread, the rise in this frame of the slope that they make.
    pub fn even_rise(&self, gradient: Vec3, delta: f32) -> f32 {
        if self.stepping > 0.0 { gradient.dot(self.velocity) * delta } else { 0.0 }
    }
}
