//! Rigid transforms.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::ops::Mul;

/// A position and an orientation, without scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// A unit quaternion.
    pub rotation: Quat,
    /// Metres.
    pub position: Vec3,
}

impl Pose {
    /// No movement at all.
    pub const IDENTITY: Self = Self { rotation: Quat::IDENTITY, position: Vec3::ZERO };

    /// The movement that turns everything about `pivot`.
    pub(crate) fn about(pivot: Vec3, rotation: Quat) -> Self {
        Self { rotation, position: pivot - rotation * pivot }
    }

    pub(crate) fn inverse(&self) -> Self {
        Self::IDENTITY.since(self)
    }

    /// Takes a point from this pose's own space to its parent's.
    #[inline]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.rotation * local + self.position
    }

    /// Takes a point from the parent's space to this pose's own.
    #[inline]
    pub fn local_point(&self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }

    /// The pose's own +Y, in its parent's space.
    #[inline]
    pub fn up(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    /// The movement, in the parent's space, that takes `earlier` to this pose.
    pub fn since(&self, earlier: &Self) -> Self {
        let rotation = (self.rotation * earlier.rotation.conjugate()).normalize();
        Self { rotation, position: self.position - rotation * earlier.position }
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.rotation.is_finite() && self.position.is_finite()
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, local: Self) -> Self {
        Self {
            rotation: (self.rotation * local.rotation).normalize(),
            position: self.point(local.position),
        }
    }
}
