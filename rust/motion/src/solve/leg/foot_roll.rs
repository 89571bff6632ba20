//! How an upright leg's foot is held.

use glam::{Quat, Vec2};

/// How a foot is held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FootRoll {
    /// The orientation of the foot lying flat, with −Z ahead.
    pub flat: Quat,
    /// Radians that the heel is up by. Below zero, the toe is.
    pub pitch: f32,
    /// From 0 on the ground, where the toes lie flat, to 1 in the middle of a swing.
    pub fold: f32,
}

impl FootRoll {
    /// The same in other axes.
    #[inline]
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { flat: rotation * self.flat, ..self }
    }

    /// This at a weight of 0, and `other` at 1.
    #[inline]
    pub fn lerp(&self, other: &Self, weight: f32) -> Self {
        let own = Vec2::new(self.pitch, self.fold);
        let [pitch, fold] = own.lerp(Vec2::new(other.pitch, other.fold), weight).into();
        Self { flat: self.flat.lerp(other.flat, weight), pitch, fold }
    }
}
