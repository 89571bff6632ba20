//! A critically damped spring, which reaches its goal without passing it.

use crate::base::math::decayed;
use std::ops::{Add, Mul, Sub};

/// A number or a vector, with its velocity.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Decay<Value> {
    pub value: Value,
    pub velocity: Value,
}

impl<Value> Decay<Value>
where
    Value: Copy + Add<Output = Value> + Sub<Output = Value> + Mul<f32, Output = Value>,
{
    /// Moves toward `goal`, the same at any frame rate. `frequency` is in rad/s, and after 6 rad a
    /// gap has shrunk to under 2%.
    #[inline]
    pub fn advance(&mut self, goal: Value, frequency: f32, delta: f32) {
        let left = 1.0 - decayed(frequency * delta);
        let gap = self.value - goal;
        let drift = (self.velocity + gap * frequency) * delta;
        self.value = goal + (gap + drift) * left;
        self.velocity = (self.velocity - drift * frequency) * left;
    }
}
