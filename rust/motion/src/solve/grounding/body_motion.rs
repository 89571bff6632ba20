//! Measures how a character moves over its ground, from the model's transform alone.
//!
//! So it works with whatever moves the character. Vectors are in world space, and movement is relative
//! to the surface beneath, so that riding a platform is not walking.

use super::move_timer::{MoveTimer, rounding_error};
use crate::base::math::{eased, lerp, scaled_axis_between};
use crate::world::{Change, Tracked};
use crate::{Transform, World};
use glam::Vec3;

struct Tuning {
    /// A model that has moved farther than this in a frame has been teleported, in L.
    teleport_distance: f32,
    /// The steepest smooth climb, as rise over run. Anything faster is a jump in height.
    max_climb_slope: f32,
    /// The vertical speed that is allowed on top of that, in L/s.
    max_climb_speed: f32,
    /// The half-life of the turn rate's smoothing, in seconds.
    turn_half_life: f32,
    /// Seconds after a jump in height for which the model still counts as being on stairs.
    stairs_time: f32,
}

const TUNING: Tuning = Tuning {
    teleport_distance: 3.0,
    max_climb_slope: 1.5,
    max_climb_speed: 0.6,
    turn_half_life: 0.04,
    stairs_time: 0.7,
};

/// The model's measured movement.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BodyMotion {
    /// The surface that movement is relative to.
    pub surface: Tracked,
    last_model: Option<Transform>,
    timer: MoveTimer,
    /// Along the ground, in m/s.
    pub velocity: Vec3,
    rise_timer: MoveTimer,
    /// Upward, in m/s.
    pub vertical_speed: f32,
    /// To the left, in rad/s.
    pub turn_rate: f32,
    /// How far the model has jumped up in this frame, as a character body does on a step.
    pub height_jump: f32,
    /// Seconds for which it still counts as going up or down stairs in such jumps.
    stairs_time_left: f32,
}

impl BodyMotion {
    /// Measures this frame's movement. Returns false if the model has been teleported.
    pub fn update(
        &mut self,
        model: Transform,
        leg_length: f32,
        delta: f32,
        world: &mut impl World,
    ) -> bool {
        let change = self.surface.update(world);
        let last_model = self.last_model.replace(model);
        let Some(mut last_model) = last_model else { return true };
        if let Change::Moved(movement) = change {
            last_model = movement * last_model;
        }
        let moved = model.position - last_model.position;
        if moved.length() > TUNING.teleport_distance * leg_length {
            return false;
        }

        let up = model.up();
        let horizontal = moved.reject_from_normalized(up);
        let has_moved = horizontal.length() > rounding_error(leg_length, model.position);
        if let Some(duration) = self.timer.advance(has_moved, delta) {
            self.velocity = horizontal / duration;
        }
        if delta > 0.0 {
            let turn = scaled_axis_between(last_model.rotation * Vec3::Z, model.rotation * Vec3::Z);
            let blend = eased(TUNING.turn_half_life, delta);
            self.turn_rate = lerp(self.turn_rate, turn.dot(up) / delta, blend);
        }

        let rise = moved.dot(up);
        let has_risen = rise.abs() > rounding_error(leg_length, model.position);
        if let Some(duration) = self.rise_timer.advance(has_risen, delta) {
            self.vertical_speed = rise / duration;
        }
        let max_rise_speed =
            TUNING.max_climb_slope * self.velocity.length() + TUNING.max_climb_speed * leg_length;
        // One frame may carry a whole tick's rise.
        let max_rise = max_rise_speed * self.timer.interval().max(delta);
        self.height_jump = if rise.abs() > max_rise { rise } else { 0.0 };
        if self.height_jump == 0.0 {
            self.stairs_time_left -= delta;
        } else {
            self.stairs_time_left = TUNING.stairs_time;
        }
        true
    }

    /// For a model that jumps from tread to tread, how far it would rise in this frame on a ramp.
    pub fn ramp_rise(&self, gradient: Vec3, delta: f32) -> f32 {
        if self.stairs_time_left > 0.0 { gradient.dot(self.velocity) * delta } else { 0.0 }
    }
}
