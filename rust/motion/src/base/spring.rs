//! A damped spring in closed form, so that it moves the same at any tick rate.

use crate::base::math::{cos_sin, decayed, rarely};
use crate::base::plausible::{Plausible, plausible};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Under 1, so that a push overshoots once and then dies away.
const DAMPING_RATIO: f32 = 0.55;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spring {
    pub value: Vec3,
    pub velocity: Vec3,
}

/// One tick of a spring's motion, shared by springs of the same stiffness.
pub(crate) struct SpringStep {
    /// How much of the old offset and velocity go into the new offset.
    offset: [f32; 2],
    /// Likewise for the new velocity.
    velocity: [f32; 2],
}

impl SpringStep {
    /// `half_life` is the time in which a swing loses half its size.
    #[inline]
    pub fn new(half_life: f32, delta: f32) -> Self {
        let decay_rate = std::f32::consts::LN_2 / half_life.max(1e-3);
        let natural = decay_rate / DAMPING_RATIO;
        let ringing = natural * (1.0 - DAMPING_RATIO * DAMPING_RATIO).sqrt();
        let decay = 1.0 - decayed(decay_rate * delta);
        let angle = ringing * delta;
        let [cosine, sine] = if angle.abs() < 1.0 {
            cos_sin(angle).into()
        } else {
            rarely(|| [angle.cos(), angle.sin()])
        };
        let (sine, cosine) = (decay * sine / ringing, decay * cosine);
        Self {
            offset: [cosine + decay_rate * sine, sine],
            velocity: [-natural * natural * sine, cosine - decay_rate * sine],
        }
    }
}

impl Spring {
    /// The speed that takes a spring at rest out to `peak`.
    pub fn speed_to_reach(peak: f32, half_life: f32) -> f32 {
        let natural = std::f32::consts::LN_2 / half_life.max(1e-3) / DAMPING_RATIO;
        peak * natural
            * (DAMPING_RATIO * DAMPING_RATIO.acos() / (1.0 - DAMPING_RATIO * DAMPING_RATIO).sqrt())
                .exp()
    }

    /// Moves toward `goal`, and stops dead at `limit` from zero.
    #[inline]
    pub fn advance(&mut self, goal: Vec3, limit: f32, step: &SpringStep) {
        let offset = self.value - goal;
        self.value = goal + offset * step.offset[0] + self.velocity * step.offset[1];
        self.velocity = offset * step.velocity[0] + self.velocity * step.velocity[1];
        let squared = self.value.length_squared();
        if squared > limit * limit {
            self.value = self.value.clamp_length_max(limit);
            self.velocity = Vec3::ZERO;
        } else if squared + self.velocity.length_squared() < 1e-16 {
            // Left to decay, the numbers would turn subnormal, which is slow.
            *self = Self::default();
        }
    }
}

impl Plausible for Spring {
    fn is_plausible(&self) -> bool {
        plausible!(self.value, self.velocity)
    }
}
