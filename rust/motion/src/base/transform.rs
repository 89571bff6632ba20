//! Rigid transforms.

use crate::base::math::renormalize;
use glam::{Mat3A, Quat, Vec3, Vec3A};
use serde::{Deserialize, Serialize};
use std::ops::Mul;

/// A position and an orientation, without scale.
// A frozen primitive: every stored format holds it as it is, so its fields must never change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// A unit quaternion.
    pub rotation: Quat,
    /// Metres.
    pub position: Vec3,
}

impl Transform {
    /// No movement at all.
    pub const IDENTITY: Self = Self { rotation: Quat::IDENTITY, position: Vec3::ZERO };

    /// The movement that rotates everything about `pivot`.
    #[inline]
    pub(crate) fn about(pivot: Vec3, rotation: Quat) -> Self {
        Self { rotation, position: pivot - rotation * pivot }
    }

    /// The transform that undoes this one.
    #[inline]
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { rotation, position: rotation * -self.position }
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
        let [x, y, z, w] = self.rotation.to_array();
        Vec3::new(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x))
    }

    /// The movement, in the parent's space, that takes `earlier` to this pose.
    pub fn since(&self, earlier: &Self) -> Self {
        let rotation = (self.rotation * earlier.rotation.conjugate()).normalize();
        Self { rotation, position: self.position - rotation * earlier.position }
    }

    /// Blends toward `other`. Rotations are blended linearly, which suits poses that are a tick apart.
    #[inline]
    pub fn lerp(&self, other: &Self, weight: f32) -> Self {
        Self {
            rotation: self.rotation.lerp(other.rotation, weight),
            position: self.position.lerp(other.position, weight),
        }
    }

    /// Whether no part is NaN or infinite.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.rotation.is_finite() && self.position.is_finite()
    }
}

/// A pose as a matrix, which is quicker for more than a point or two.
#[derive(Clone, Copy)]
pub(crate) struct Axes {
    matrix: Mat3A,
    inverse: Mat3A,
    position: Vec3A,
}

impl Axes {
    #[inline]
    pub fn of(pose: &Transform) -> Self {
        let matrix = Mat3A::from_quat(pose.rotation);
        Self { matrix, inverse: matrix.transpose(), position: pose.position.into() }
    }

    #[inline]
    pub fn point(&self, local: Vec3) -> Vec3 {
        let Mat3A { x_axis, y_axis, z_axis } = self.matrix;
        (x_axis * local.x + y_axis * local.y + (z_axis * local.z + self.position)).into()
    }

    #[inline]
    pub fn local_point(&self, point: Vec3) -> Vec3 {
        (self.inverse * (Vec3A::from(point) - self.position)).into()
    }
}

impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, local: Self) -> Self {
        Self {
            rotation: renormalize(self.rotation * local.rotation),
            position: self.point(local.position),
        }
    }
}
