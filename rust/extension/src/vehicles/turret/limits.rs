//! The pair of properties that limit a turret's traverse or its gun's elevation.

use crate::bridge::report::Reporter;

/// Radians by which a limit may pass its bound, since the inspector converts it from degrees.
const BOUND_EPSILON: f32 = 1e-3;

/// A lower and an upper limit as the user gave them, in radians.
pub(super) struct AngleLimits {
    pub min_property: &'static str,
    pub max_property: &'static str,
    pub min: f32,
    pub max: f32,
    /// The farthest that either may be from zero.
    pub bound: f32,
}

impl AngleLimits {
    /// The lower and the upper limit to use. One that is out of range is reported.
    pub fn checked(&self, reporter: &mut Reporter) -> (f32, f32) {
        let lowest = -self.bound - BOUND_EPSILON;
        let highest = self.bound + BOUND_EPSILON;
        let min = reporter.number(self.min_property, self.min, lowest..=highest, -self.bound);
        let max = reporter.number(self.max_property, self.max, min..=highest, self.bound.max(min));
        (min, max)
    }
}
