//! A damped spring in closed form, so that it moves the same at any tick rate.

use crate::base::math::{cos_sin, decayed, rarely};
use crate::base::plausible::{Plausible, plausible};
use glam::Vec3;
use std::f32::consts::LN_2;

/// Under 1, so that a push overshoots once and then dies away.
const DAMPING_RATIO: f32 = 0.55;
/// Seconds. A shorter half-life counts as this.
const MIN_HALF_LIFE: f32 = 1e-3;
/// A spring is put at rest when its squared value and speed add up to less. Left to decay, they
/// would become subnormal numbers, which are slow.
const REST_EPSILON: f32 = 1e-16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Spring {
    pub value: Vec3,
    pub velocity: Vec3,
}

/// One tick of a spring's motion, shared by springs of the same stiffness. It is the matrix that
/// takes the old offset from the goal, and the old velocity, to the new ones.
pub(crate) struct SpringStep {
    offset_from_offset: f32,
    offset_from_velocity: f32,
    velocity_from_offset: f32,
    velocity_from_velocity: f32,
}

impl SpringStep {
    /// `half_life` is the time in which an oscillation loses half its amplitude.
    #[inline]
    pub fn new(half_life: f32, delta: f32) -> Self {
        let decay_rate = LN_2 / half_life.max(MIN_HALF_LIFE);
        let natural_frequency = decay_rate / DAMPING_RATIO;
        let damped_frequency = natural_frequency * (1.0 - DAMPING_RATIO * DAMPING_RATIO).sqrt();
        let decay = 1.0 - decayed(decay_rate * delta);
        let angle = damped_frequency * delta;
        let [cosine, sine] = if angle.abs() < 1.0 {
            cos_sin(angle).into()
        } else {
            rarely(|| [angle.cos(), angle.sin()])
        };
        let sine_term = decay * sine / damped_frequency;
        let cosine_term = decay * cosine;
        Self {
            offset_from_offset: cosine_term + decay_rate * sine_term,
            offset_from_velocity: sine_term,
            velocity_from_offset: -natural_frequency * natural_frequency * sine_term,
            velocity_from_velocity: cosine_term - decay_rate * sine_term,
        }
    }
}

impl Spring {
    /// The speed that takes a spring at rest out to `peak`.
    pub fn speed_to_reach(peak: f32, half_life: f32) -> f32 {
        let natural_frequency = LN_2 / half_life.max(MIN_HALF_LIFE) / DAMPING_RATIO;
        // The decay rate, times the time that it takes to reach the peak.
        let decay =
            DAMPING_RATIO * DAMPING_RATIO.acos() / (1.0 - DAMPING_RATIO * DAMPING_RATIO).sqrt();
        peak * natural_frequency * decay.exp()
    }

    /// Moves toward `goal`, and stops dead at `limit` from zero.
    #[inline]
    pub fn advance(&mut self, goal: Vec3, limit: f32, step: &SpringStep) {
        let offset = self.value - goal;
        self.value =
            goal + offset * step.offset_from_offset + self.velocity * step.offset_from_velocity;
        self.velocity =
            offset * step.velocity_from_offset + self.velocity * step.velocity_from_velocity;
        let squared = self.value.length_squared();
        if squared > limit * limit {
            self.value = self.value.clamp_length_max(limit);
            self.velocity = Vec3::ZERO;
        } else if squared + self.velocity.length_squared() < REST_EPSILON {
            *self = Self::default();
        }
    }
}

impl Plausible for Spring {
    fn is_plausible(&self) -> bool {
        plausible!(self.value, self.velocity)
    }
}
