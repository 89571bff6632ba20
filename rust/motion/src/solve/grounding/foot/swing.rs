//! Carries a foot that is off the ground: back to the clip's pose, within reach, and to its tread.

use super::{BodyInput, FootState};
use crate::base::math::eased;
use crate::pose::Decay;
use crate::solve::grounding::clip::{ANKLE, ClipFoot};
use crate::solve::grounding::stairs::Tread;
use glam::Vec3;

struct Tuning {
    /// Seconds in which a swinging foot loses half of its twist.
    release_half_life: f32,
    /// Of the spring that takes its offset away, in rad/s.
    release_frequency: f32,
    /// Seconds in which it gives up half of the distance that is out of reach.
    shorten_half_life: f32,
    /// A step is not shortened to less than this from the hip, as a fraction of the reach, squared.
    min_step_squared: f32,
    /// The least time in which it covers half of the distance to its tread, in seconds.
    tread_half_life: f32,
    /// A foot gives up a tread that holds it this far behind the clip, in L.
    max_tread_lag: f32,
    /// It also does once the cosine between the body's direction and the tread's is under this.
    min_tread_cosine: f32,
}

const TUNING: Tuning = Tuning {
    release_half_life: 0.06,
    release_frequency: 24.0,
    shorten_half_life: 0.01,
    min_step_squared: 0.06,
    tread_half_life: 0.015,
    max_tread_lag: 0.36,
    min_tread_cosine: 0.8,
};

impl FootState {
    /// Carries a swinging foot back to the clip's pose, but uphill, within reach, and to its tread.
    pub(super) fn swing(&mut self, foot: &ClipFoot, body: &BodyInput) {
        self.swing_time += foot.delta;
        let release = eased(TUNING.release_half_life, foot.delta);
        self.twist *= 1.0 - release;
        let mut offset = Decay { value: self.offset, velocity: self.release_velocity };
        let goal = body.uphill_offset * foot.leg_length;
        offset.advance(goal, TUNING.release_frequency, foot.delta.max(0.0));
        self.offset = offset.value;
        self.release_velocity = offset.velocity;
        if let Some(height) = self.ground_height.filter(|_| !body.is_airborne) {
            // A step that the leg could not reach is shortened, which spares the pelvis a lurch.
            let excess = self.overreach(foot, height, body);
            // A foot that trails is about to catch up anyway.
            if !(body.cleans_steps && excess.dot(body.velocity) < 0.0) {
                self.offset -= excess * eased(TUNING.shorten_half_life, foot.delta);
            }
        }
        let is_lost = |tread: &mut Tread| {
            -self.offset.dot(tread.direction) > TUNING.max_tread_lag * foot.leg_length
                || body.velocity.normalize_or_zero().dot(tread.direction) < TUNING.min_tread_cosine
        };
        self.tread.take_if(is_lost);
        if let Some(tread) = &mut self.tread {
            // The foot slows as it nears its tread, and never passes it.
            let remaining = (tread.point - foot.middle() - self.offset).dot(tread.direction);
            let least = tread.remaining * (1.0 - eased(TUNING.tread_half_life, foot.delta));
            tread.remaining = remaining.max(if least.is_finite() { least } else { 0.0 });
            self.offset -= tread.direction * (tread.remaining - remaining);
        }
    }

    /// How far the ankle is beyond the leg's reach, horizontally, over ground at `ground_height`.
    fn overreach(&self, foot: &ClipFoot, ground_height: f32, body: &BodyInput) -> Vec3 {
        let up = foot.up;
        let rise = ground_height - foot.floor_height();
        let ankle = foot.rotated_points(self.rotation(up))[ANKLE] + self.offset + up * rise;
        let leg = ankle - body.pelvis_movement.point(foot.hip);
        let vertical = leg.dot(up);
        let horizontal = leg.reject_from_normalized(up);
        let reach_squared = foot.reach.powi(2);
        let max_horizontal_squared =
            (reach_squared - vertical * vertical).max(TUNING.min_step_squared * reach_squared);
        horizontal - horizontal.clamp_length_max(max_horizontal_squared.sqrt())
    }

    /// Lifts `foot` for a shuffle. One that `is_free` is also lifted if it would scrape the ground.
    pub(super) fn clear_ground(&mut self, foot: &mut ClipFoot, is_free: bool) {
        if foot.delta > 0.0 {
            let moved = foot.points[ANKLE] + self.offset - self.last_unrotated;
            let distance = moved.reject_from_normalized(foot.up).length();
            self.speed = if is_free { distance / foot.delta } else { 0.0 };
        }
        let step_height = self.shuffle.map_or(0.0, |shuffle| shuffle.height() * foot.leg_length);
        self.clearance.lift(foot, self.speed, step_height);
    }
}
