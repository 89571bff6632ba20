//! Transforms that have a scale: a bone's own, and a change of space.

use super::transform::Transform;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

/// A scale below this counts as zero.
const LEAST_SCALE: f32 = 1e-9;
/// A scale is uniform if its axes differ by less than this fraction.
const UNIFORM: f32 = 1e-4;

/// A scale, then a rotation, then a translation.
///
/// A mirrored transform has a negative scale on all three axes, as in Godot. Such a scale commutes
/// with every rotation, so no solver needs to know of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScaledTransform {
    pub rotation: Quat,
    pub position: Vec3A,
    pub scale: Vec3A,
}

impl ScaledTransform {
    pub const IDENTITY: Self =
        Self { rotation: Quat::IDENTITY, position: Vec3A::ZERO, scale: Vec3A::ONE };

    /// Any shear is lost. `None` if it is not finite, or has a scale of zero.
    #[inline]
    pub fn from_affine(affine: &Affine3A) -> Option<Self> {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = affine.matrix3.transpose();
        let lengths = (x * x + y * y + z * z).sqrt();
        let is_finite = affine.translation.is_finite() && lengths.is_finite();
        if !is_finite || lengths.min_element() <= LEAST_SCALE {
            return None;
        }
        let scale = lengths * 1f32.copysign(affine.matrix3.determinant());
        let shrink = scale.recip();
        let axes = Mat3A::from_cols(x * shrink, y * shrink, z * shrink).transpose();
        let rotation = Quat::from_mat3a(&axes).normalize();
        Some(Self { rotation, position: affine.translation, scale })
    }

    #[inline]
    pub fn affine(&self) -> Affine3A {
        let (scale, position) = (self.scale.into(), self.position.into());
        Affine3A::from_scale_rotation_translation(scale, self.rotation, position)
    }

    /// The same without its scale.
    #[inline]
    pub fn rigid(&self) -> Transform {
        Transform { rotation: self.rotation, position: self.position.into() }
    }

    #[inline]
    pub fn has_uniform_scale(&self) -> bool {
        self.scale.max_element() - self.scale.min_element() <= UNIFORM * self.scale.x.abs()
    }
}

/// A change of space, with its rotation worked out once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Space {
    pub affine: Affine3A,
    pub rotation: Quat,
}

impl Space {
    #[inline]
    pub fn new(affine: Affine3A) -> Self {
        let rotation =
            ScaledTransform::from_affine(&affine).map_or(Quat::IDENTITY, |it| it.rotation);
        Self { affine, rotation }
    }

    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.affine.transform_point3(point)
    }

    #[inline]
    pub fn transform(&self, transform: &Transform) -> Transform {
        let rotation = self.rotation * transform.rotation;
        Transform { rotation, position: self.point(transform.position) }
    }

    /// The length in the new space of one unit in the old.
    pub fn scale(&self) -> f32 {
        self.affine.x_axis.length()
    }
}

/// The inverse, unless the transform is not finite or has a scale of zero.
#[inline]
pub fn invert(transform: &Affine3A) -> Option<Affine3A> {
    let is_regular = transform.matrix3.determinant().is_normal();
    is_regular.then(|| transform.inverse()).filter(Affine3A::is_finite)
}
