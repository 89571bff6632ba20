//! Directions as yaw and pitch against a character's own axes.

use crate::Pose;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::TAU;

/// X is yaw, positive to the left. Y is pitch, positive upward.
pub(super) type Bearing = Vec2;

/// `body` turns −Z to the character's forward and +Y to its up.
pub(super) fn bearing_of(direction: Vec3, body: Quat) -> Bearing {
    let own = body.conjugate() * direction;
    Vec2::new((-own.x).atan2(-own.z), own.y.atan2(own.with_y(0.0).length()))
}

/// The orientation that faces `bearing` with no roll.
pub(super) fn facing(bearing: Bearing, body: Quat) -> Quat {
    body * Quat::from_rotation_y(bearing.x) * Quat::from_rotation_x(bearing.y)
}

/// `yaw`, give or take whole turns, as near to `near` as it gets.
pub(super) fn unwrap(yaw: f32, near: f32) -> f32 {
    yaw - TAU * ((yaw - near) / TAU).round()
}

/// From `pivot` toward the place on the eye's ray that is as far from it as `point` is.
/// Turning this onto the point makes the ray itself hit it, wherever the eye is mounted.
pub(super) fn line_of_sight(eye: &Pose, pivot: Vec3, point: Vec3) -> Vec3 {
    let (offset, ray) = (eye.position - pivot, eye.rotation * Vec3::NEG_Z);
    let along = offset.dot(ray);
    let spare = (point.distance_squared(pivot) - offset.length_squared()).max(0.0);
    (offset + ray * ((along * along + spare).sqrt() - along)).normalize_or(ray)
}
