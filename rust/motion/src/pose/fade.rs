//! The one way in which a weight goes from one value to another.

use crate::base::math::smoothstep;

/// A weight that moves at a steady rate toward a goal. The default starts at its first goal, so that
/// nothing fades in as a scene starts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fade {
    weight: Option<f32>,
}

impl Fade {
    /// One that starts from this weight instead.
    pub const fn at(weight: f32) -> Self {
        Self { weight: Some(weight) }
    }

    /// Moves on by `delta` seconds, and returns the weight. From 0 to 1 takes `time` seconds.
    #[inline]
    pub fn toward(&mut self, goal: f32, time: f32, delta: f32) -> f32 {
        let weight = self.weight.get_or_insert(goal);
        if *weight != goal {
            let step = if time > 0.0 { delta.max(0.0) / time } else { f32::INFINITY };
            let gap = goal - *weight;
            *weight = if gap.abs() <= step { goal } else { *weight + step.copysign(gap) };
        }
        *weight
    }

    /// The same toward 1 or 0.
    #[inline]
    pub fn switch(&mut self, is_on: bool, time: f32, delta: f32) -> f32 {
        self.toward(if is_on { 1.0 } else { 0.0 }, time, delta)
    }

    /// It is 0 until it has had a goal.
    #[inline]
    pub fn weight(&self) -> f32 {
        self.weight.unwrap_or(0.0)
    }

    /// The weight on a curve that starts and ends at rest.
    #[inline]
    pub fn eased(&self) -> f32 {
        smoothstep(0.0, 1.0, self.weight())
    }
}
