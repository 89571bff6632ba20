//! Geometry in the plane that an upright leg bends in, which is square to the creature's X axis.
//!
//! A vector there is a distance down and a distance forward. A rotation about +X is its cosine and its
//! sine, and multiplies a vector as a complex number does. So solving needs no angles.

use glam::{Quat, Vec2, Vec3};

/// A vector's part in the plane.
#[inline]
pub(super) fn in_plane(vector: Vec3) -> Vec2 {
    Vec2::new(-vector.y, -vector.z)
}

/// The quaternion for a rotation in the plane.
#[inline]
pub(super) fn hinge(rotation: Vec2) -> Quat {
    let half = Vec2::new(1.0 + rotation.x, rotation.y).normalize_or(Vec2::Y);
    Quat::from_xyzw(half.y, 0.0, 0.0, half.x)
}

/// The rotation of `second` that puts it at the angle with this cosine from `first`. The angle has the
/// sign of `side`.
#[inline]
pub(super) fn rotation_to_bend(first: Vec2, second: Vec2, cosine: f32, side: f32) -> Vec2 {
    let straighten = Vec2::new(first.dot(second), -first.perp_dot(second)).normalize_or(Vec2::X);
    straighten.rotate(Vec2::new(cosine, side * (1.0 - cosine * cosine).max(0.0).sqrt()))
}

/// The cosine of the bend at which two segments add up to this squared length.
#[inline]
pub(super) fn bend_cosine(first: Vec2, second: Vec2, length_squared: f32) -> f32 {
    let first_squared = first.length_squared();
    let second_squared = second.length_squared();
    let twice_product = 2.0 * (first_squared * second_squared).sqrt();
    (length_squared - first_squared - second_squared) / twice_product.max(1e-20)
}
