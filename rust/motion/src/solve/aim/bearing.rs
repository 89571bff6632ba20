//! Directions as yaw and pitch against a character's own axes.

use crate::Pose;
use crate::base::math::{atan2, cos_sin, rarely, renormalize};
use glam::{Quat, Vec2, Vec3, Vec4};
use std::f32::consts::{PI, TAU};

/// X is yaw, positive to the left. Y is pitch, positive upward.
pub(super) type Bearing = Vec2;

/// `body` turns −Z to the character's forward and +Y to its up.
#[inline]
pub(super) fn bearing_of(direction: Vec3, body: Quat) -> Bearing {
    bearings_of([direction; 2], body)[0]
}

/// Two cost no more than one.
#[inline]
pub(super) fn bearings_of([a, b]: [Vec3; 2], body: Quat) -> [Bearing; 2] {
    angles([tangents(body.conjugate() * a), tangents(body.conjugate() * b)])
}

/// The sine and the cosine of yaw, then those of pitch, at any scale.
#[inline]
pub(super) fn tangents(own: Vec3) -> Vec4 {
    Vec4::new(-own.x, -own.z, own.y, own.with_y(0.0).length())
}

/// The bearings with these [`tangents`].
#[inline]
pub(super) fn angles([a, b]: [Vec4; 2]) -> [Bearing; 2] {
    let all = atan2(Vec4::new(a.x, a.z, b.x, b.z), Vec4::new(a.y, a.w, b.y, b.w));
    [Vec2::new(all.x, all.y), Vec2::new(all.z, all.w)]
}

/// The orientation that faces `bearing` with no roll.
#[inline]
pub(super) fn facing(bearing: Bearing, body: Quat) -> Quat {
    let yaw = cos_sin(0.5 * unwrap(bearing.x, 0.0));
    let pitch = cos_sin(0.5 * unwrap(bearing.y, 0.0));
    let own = Quat::from_xyzw(yaw.x * pitch.y, yaw.y * pitch.x, -yaw.y * pitch.y, yaw.x * pitch.x);
    body * renormalize(own)
}

/// `yaw`, give or take whole turns, as near to `near` as it gets.
#[inline]
pub(super) fn unwrap(yaw: f32, near: f32) -> f32 {
    if (yaw - near).abs() < PI { yaw } else { rarely(|| yaw - TAU * ((yaw - near) / TAU).round()) }
}

/// From `pivot` toward the place on the eye's ray that is as far from it as `point` is.
/// Turning this onto the point makes the ray itself hit it, wherever the eye is mounted.
#[inline]
pub(super) fn line_of_sight(eye: &Pose, pivot: Vec3, point: Vec3) -> Vec3 {
    let (offset, ray) = (eye.position - pivot, eye.rotation * Vec3::NEG_Z);
    let along = offset.dot(ray);
    let spare = (point.distance_squared(pivot) - offset.length_squared()).max(0.0);
    (offset + ray * ((along * along + spare).sqrt() - along)).normalize_or(ray)
}
