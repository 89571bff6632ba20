//! Chooses the direction that a character's legs face, and whether they walk backward.
//!
//! Velocities are in the model's axes and L/s, and angles are in radians to the left, about up.

use crate::Pose;
use crate::base::math::{eased, lerp, scaled_axis_between, wrap_cycle};
use crate::pose::Decay;
use crate::rig::StrideRig;
use glam::Vec3;
use std::f32::consts::{PI, TAU};

struct Tuning {
    /// Under this speed the body has no direction, in L/s.
    standing_speed: f32,
    /// Seconds for which the legs then keep theirs, since it may only be reversing.
    hold_time: f32,
    /// Of the spring that turns the legs, in rad/s.
    turn_frequency: f32,
    /// The fastest that the legs turn under the chest, in rad/s.
    max_turn_rate: f32,
    /// It walks backward if it moves at more than this angle to the direction that it faces.
    reverse_angle: f32,
    /// It walks forward within this angle. Between the two, it does whichever turns the legs less.
    forward_angle: f32,
    /// It changes from one to the other only to save this much of a turn.
    min_saving: f32,
    /// How much the yaw of a chest that stands side-on counts in the direction that it faces.
    chest_weight: f32,
    /// The half-life of the chest's yaw, in seconds.
    chest_half_life: f32,
}

const TUNING: Tuning = Tuning {
    standing_speed: 0.08,
    hold_time: 0.15,
    turn_frequency: 22.0,
    max_turn_rate: 7.0,
    reverse_angle: 1.85,
    forward_angle: 1.3,
    min_saving: 0.5,
    chest_weight: 0.6,
    chest_half_life: 0.7,
};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LegHeading {
    /// The angle from the clip's direction to the legs'.
    angle: Decay<f32>,
    goal: f32,
    /// Whether the legs face away from the body's velocity.
    pub is_reversed: bool,
    /// Seconds for which the body has had no direction.
    standing_time: f32,
    /// The angle from the model's forward to the chest's, smoothed.
    chest_yaw: f32,
}

impl LegHeading {
    /// The angle from the clip's direction to the legs'.
    pub fn angle(&self) -> f32 {
        self.angle.value
    }

    /// Measures how far the clip has the chest side-on.
    pub fn follow_chest(&mut self, rig: &StrideRig, delta: f32, pose: &Pose) {
        let Some(&chest) = rig.spine.last() else { return };
        let up = rig.body * Vec3::Y;
        let forward = rig.body * Vec3::NEG_Z;
        let facing =
            (pose.transform(chest).rotation * rig.chest_forward).reject_from_normalized(up);
        let yaw = scaled_axis_between(forward, facing.normalize_or(forward)).dot(up);
        self.chest_yaw = lerp(self.chest_yaw, yaw, eased(TUNING.chest_half_life, delta));
    }

    /// Turns the legs along the body's `velocity`. Under a clip with no direction, they turn back.
    pub fn turn(&mut self, clip_direction: Option<Vec3>, velocity: Vec3, delta: f32) {
        let is_moving = velocity.length() > TUNING.standing_speed;
        match clip_direction {
            Some(direction) if is_moving => {
                self.standing_time = 0.0;
                self.choose(direction.cross(velocity).y.atan2(direction.dot(velocity)));
            }
            Some(_) if self.standing_time < TUNING.hold_time => self.standing_time += delta,
            _ => {
                self.goal = 0.0;
                self.is_reversed = false;
            }
        }
        let before = self.angle.value;
        let max_turn = TUNING.max_turn_rate * delta;
        self.angle.advance(self.goal, TUNING.turn_frequency, delta);
        self.angle.value = self.angle.value.max(before - max_turn).min(before + max_turn);
    }

    /// `forward` is the angle from the clip's direction to the body's.
    ///
    /// So a strafe that is reversed keeps its hips as they are, and plays the clip the other way. To
    /// swing them round instead would pass one leg through the other.
    fn choose(&mut self, forward: f32) {
        let backward = wrap_angle(forward + PI);
        let from_facing = wrap_angle(forward - TUNING.chest_weight * self.chest_yaw).abs();
        let saving = (forward - self.angle()).abs() - (backward - self.angle()).abs();
        if from_facing > TUNING.reverse_angle {
            self.is_reversed = true;
        } else if from_facing < TUNING.forward_angle {
            self.is_reversed = false;
        } else if saving.abs() > TUNING.min_saving {
            self.is_reversed = saving > 0.0;
        }
        self.goal = if self.is_reversed { backward } else { forward };
    }
}

/// The same angle, within ±π.
#[inline]
fn wrap_angle(angle: f32) -> f32 {
    TAU * wrap_cycle(angle / TAU)
}
