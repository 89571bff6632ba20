//! The one place where Godot's math types and glam's meet.
//!
//! All math is done in glam, because Godot's types panic on zero vectors and unnormalized rotations.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use godot::builtin::{Basis, Quaternion, Transform3D, Vector3};
use skitter_motion::Transform;
pub use skitter_motion::base::scaled::invert;

/// A smaller scale counts as zero.
const MIN_SCALE: f32 = 1e-9;
/// A scale that changes by less than this fraction has only been rounded.
const SCALE_EPSILON: f32 = 1e-4;
/// In an even scale, the smallest axis is above this fraction of the largest.
const EVEN_SCALE_RATIO: f32 = 0.99;

/// Converts one of Godot's math types to glam's.
pub trait ToGlam {
    type Glam;
    fn glam(self) -> Self::Glam;
}

/// Converts one of glam's types to Godot's.
pub trait ToEngine {
    type Engine;
    fn engine(self) -> Self::Engine;
}

impl ToGlam for Vector3 {
    type Glam = Vec3;
    #[inline]
    fn glam(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}

impl ToEngine for Vec3 {
    type Engine = Vector3;
    #[inline]
    fn engine(self) -> Vector3 {
        Vector3::new(self.x, self.y, self.z)
    }
}

impl ToEngine for Quat {
    type Engine = Quaternion;
    #[inline]
    fn engine(self) -> Quaternion {
        Quaternion::new(self.x, self.y, self.z, self.w)
    }
}

impl ToGlam for Quaternion {
    type Glam = Quat;
    #[inline]
    fn glam(self) -> Quat {
        let raw = glam::Vec4::new(self.x, self.y, self.z, self.w);
        Quat::from_vec4(raw.normalize_or(glam::Vec4::W))
    }
}

impl ToGlam for Transform3D {
    type Glam = Affine3A;
    #[inline]
    fn glam(self) -> Affine3A {
        let [x, y, z] = self.basis.rows.map(|row| Vec3A::from(row.glam()));
        Affine3A {
            matrix3: Mat3A::from_cols(x, y, z).transpose(),
            translation: self.origin.glam().into(),
        }
    }
}

impl ToEngine for Affine3A {
    type Engine = Transform3D;
    #[inline]
    fn engine(self) -> Transform3D {
        let rows = self.matrix3.transpose();
        let rows = [rows.x_axis, rows.y_axis, rows.z_axis].map(|row| Vec3::from(row).engine());
        Transform3D::new(Basis { rows }, Vec3::from(self.translation).engine())
    }
}

/// A node's transform, taken apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub pose: Transform,
    /// A mirrored transform has a negative X.
    pub scale: Vec3,
}

impl Placement {
    /// At the origin, with a scale of 1.
    pub const IDENTITY: Self = Self { pose: Transform::IDENTITY, scale: Vec3::ONE };

    /// `None` if the transform is not finite, or has a scale of zero.
    pub fn of(transform: Transform3D) -> Option<Self> {
        Self::of_affine(transform.glam())
    }

    #[inline(always)]
    fn of_affine(Affine3A { matrix3, translation }: Affine3A) -> Option<Self> {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix3.transpose();
        let lengths = (x * x + y * y + z * z).sqrt();
        let scale = lengths * Vec3A::new(1f32.copysign(matrix3.determinant()), 1.0, 1.0);
        let is_usable =
            translation.is_finite() && lengths.is_finite() && lengths.min_element() > MIN_SCALE;
        if !is_usable {
            return None;
        }
        let shrink = scale.recip();
        let axes = Mat3A::from_cols(x * shrink, y * shrink, z * shrink).transpose();
        let rotation = Quat::from_mat3a(&axes).normalize();
        let pose = Transform { rotation, position: translation.into() };
        Some(Self { pose, scale: scale.into() })
    }

    /// Whether the scale differs from `scale` by more than rounding.
    pub fn is_rescaled_from(&self, scale: Vec3) -> bool {
        (self.scale - scale).abs().max_element() > SCALE_EPSILON * scale.y
    }

    /// Whether the scale is positive, and the same on all axes to within 1%.
    pub fn is_even(&self) -> bool {
        self.scale.min_element() > EVEN_SCALE_RATIO * self.scale.max_element()
    }

    /// Whether the scale is even, but for being mirrored.
    pub fn keeps_shapes(&self) -> bool {
        Self { scale: self.scale.abs(), ..*self }.is_even()
    }

    /// The transform, put together again.
    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(
            self.scale,
            self.pose.rotation,
            self.pose.position,
        )
    }
}

/// A transform without its scale, unless it is not finite or has a scale of zero. A mirrored one
/// counts as scaled by −1 on all axes, as a bone's does in the engine.
#[inline(always)]
pub fn pose_of(transform: Affine3A) -> Option<Transform> {
    let matrix3 = transform.matrix3 * 1f32.copysign(transform.matrix3.determinant());
    Placement::of_affine(Affine3A { matrix3, ..transform }).map(|placement| placement.pose)
}

/// A pose as a matrix.
pub fn affine_of(pose: &Transform) -> Affine3A {
    Affine3A::from_rotation_translation(pose.rotation, pose.position)
}
