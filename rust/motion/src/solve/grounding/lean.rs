//! Leans a person into starts, stops and turns, and lowers the hips as they brake.
//!
//! A body that accelerates balances at atan(a/g). Captured people lean about that far as they start,
//! and half as far as they stop. Games change speed faster than people can, so the acceleration is
//! spread over the time that a person would take. Vectors are in the model's axes.

use crate::base::math::decayed;
use crate::pose::Decay;
use glam::{Quat, Vec3};

struct Tuning {
    /// In m/s².
    gravity: f32,
    /// Seconds over which a change of velocity is spread.
    spread_time: f32,
    /// A faster body than this counts as being this fast, in L/s.
    max_speed: f32,
    /// Of the spring that the lean follows by, in rad/s.
    frequency: f32,
    /// The angles that a lean approaches, in radians.
    max_forward: f32,
    max_backward: f32,
    max_sideways: f32,
    /// How far the hips sink for each g of braking, in L.
    dip_per_g: f32,
    /// Braking of less than this does not lower them, in g.
    min_braking: f32,
    /// The most that they sink, in L.
    max_dip: f32,
    /// A smaller lean than this is none, in radians.
    epsilon: f32,
}

const TUNING: Tuning = Tuning {
    gravity: 9.8,
    spread_time: 0.35,
    max_speed: 12.0,
    frequency: 14.0,
    max_forward: 0.55,
    max_backward: 0.19,
    max_sideways: 0.28,
    dip_per_g: 0.3,
    min_braking: 0.15,
    max_dip: 0.1,
    epsilon: 2e-4,
};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lean {
    /// In world space. `None` in the first frame.
    last_velocity: Option<Vec3>,
    /// Spread over time, in g.
    acceleration: Vec3,
    /// The direction in which it last travelled.
    travel: Vec3,
    /// Horizontally, the direction of the lean times its angle. Its height is that of the hips, in L.
    shown: Decay<Vec3>,
}

/// What the body does in one frame.
pub(super) struct LeanInput {
    /// Over the ground, in world space and m/s.
    pub velocity: Vec3,
    /// Takes world space to the model's axes.
    pub to_model: Quat,
    /// The direction that the character faces.
    pub forward: Vec3,
    /// How much of the lean is wanted.
    pub weight: f32,
    pub leg_length: f32,
    pub delta: f32,
}

impl Lean {
    /// The direction of the lean times its angle.
    pub fn tilt(&self) -> Vec3 {
        self.shown.value.with_y(0.0)
    }

    /// How far the hips have sunk, in L.
    pub fn dip(&self) -> f32 {
        -self.shown.value.y
    }

    pub fn update(&mut self, input: &LeanInput) {
        let velocity = input.velocity.clamp_length_max(TUNING.max_speed * input.leg_length);
        let last_velocity = self.last_velocity.replace(velocity).unwrap_or(velocity);
        let change = (input.to_model * (velocity - last_velocity)).with_y(0.0);
        self.acceleration *= 1.0 - decayed(input.delta / TUNING.spread_time);
        self.acceleration += change / (TUNING.spread_time * TUNING.gravity);
        let size = self.acceleration.length_squared() + self.shown.value.length_squared();
        if size < TUNING.epsilon * TUNING.epsilon || !size.is_finite() {
            self.acceleration = Vec3::ZERO;
            self.shown = Decay::default();
            return;
        }
        self.travel = (input.to_model * (velocity + last_velocity)).normalize_or(self.travel);

        let right = input.forward.cross(Vec3::Y);
        let ahead = self.acceleration.dot(input.forward);
        let max_ahead = if ahead > 0.0 { TUNING.max_forward } else { TUNING.max_backward };
        let tilt = input.forward * soft_limit(ahead, max_ahead)
            + right * soft_limit(self.acceleration.dot(right), TUNING.max_sideways);
        let braking = (-self.acceleration.dot(self.travel) - TUNING.min_braking).max(0.0);
        let dip = soft_limit(TUNING.dip_per_g * braking, TUNING.max_dip);
        self.shown.advance(tilt.with_y(-dip) * input.weight, TUNING.frequency, input.delta);
    }
}

/// A small `value` as it is, and a large one nearly at `limit`.
fn soft_limit(value: f32, limit: f32) -> f32 {
    value / (1.0 + (value / limit).powi(2)).sqrt()
}
