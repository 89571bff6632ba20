//! Directions as yaw and pitch about a character's own axes, in radians.
//!
//! Limits and smoothing work on these angles, so a turn goes round the body and never over the top.

use crate::Transform;
use crate::base::math::{atan2, cos_sin, rarely, renormalize};
use glam::{Quat, Vec2, Vec3, Vec4};
use std::f32::consts::{PI, TAU};

/// X is yaw, positive to the left. Y is pitch, positive upward.
pub(super) type Bearing = Vec2;

/// The sine and the cosine of yaw, then those of pitch. Each pair may have any scale.
pub(super) type BearingTerms = Vec4;

/// The bearing of a direction in the skeleton's space.
#[inline]
pub(super) fn bearing_of(direction: Vec3, body: Quat) -> Bearing {
    bearing_from_terms(terms_of(direction, body))
}

/// The terms of a direction in the skeleton's space.
#[inline]
pub(super) fn terms_of(direction: Vec3, body: Quat) -> BearingTerms {
    let local = body.conjugate() * direction;
    Vec4::new(-local.x, -local.z, local.y, local.with_y(0.0).length())
}

/// The bearing that has these terms.
#[inline]
pub(super) fn bearing_from_terms(terms: BearingTerms) -> Bearing {
    let [bearing, _] = bearings_from_terms(terms, terms);
    bearing
}

/// Two bearings for the cost of one, since `atan2` works on four lanes.
#[inline]
pub(super) fn bearings_from_terms(a: BearingTerms, b: BearingTerms) -> [Bearing; 2] {
    let angles = atan2(Vec4::new(a.x, a.z, b.x, b.z), Vec4::new(a.y, a.w, b.y, b.w));
    [Vec2::new(angles.x, angles.y), Vec2::new(angles.z, angles.w)]
}

/// The rotation whose −Z points along `bearing`, with no roll.
#[inline]
pub(super) fn rotation_facing(bearing: Bearing, body: Quat) -> Quat {
    let yaw = cos_sin(0.5 * unwrap_angle(bearing.x, 0.0));
    let pitch = cos_sin(0.5 * unwrap_angle(bearing.y, 0.0));
    // The product of a yaw about Y and a pitch about X, written out.
    let local =
        Quat::from_xyzw(yaw.x * pitch.y, yaw.y * pitch.x, -yaw.y * pitch.y, yaw.x * pitch.x);
    body * renormalize(local)
}

/// `angle`, plus the multiple of 2π that brings it nearest to `near`.
#[inline]
pub(super) fn unwrap_angle(angle: f32, near: f32) -> f32 {
    if (angle - near).abs() < PI {
        angle
    } else {
        rarely(|| angle - TAU * ((angle - near) / TAU).round())
    }
}

/// The direction from `pivot` to the place on the eye's ray that is as far from it as `point` is.
/// Rotating this onto the point makes the ray itself hit it, wherever the eye is mounted.
#[inline]
pub(super) fn line_of_sight(eye: &Transform, pivot: Vec3, point: Vec3) -> Vec3 {
    let offset = eye.position - pivot;
    let ray = eye.rotation * Vec3::NEG_Z;
    // Intersects the ray with the sphere about the pivot that passes through the point.
    let along = offset.dot(ray);
    let excess_squared = (point.distance_squared(pivot) - offset.length_squared()).max(0.0);
    let ray_length = (along * along + excess_squared).sqrt() - along;
    (offset + ray * ray_length).normalize_or(ray)
}
