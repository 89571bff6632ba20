//! How a creature keeps to the waypoints ahead of it, whether they come from a path or a flow field.
//!
//! The creature is at `point`, on a surface whose normal is `up`, and near the first waypoint.
//! `radius` is the map's. All is in the map's space.

use super::waypoint::Waypoint;
use crate::base::math::transport;
use glam::Vec3;

/// How high above the surface steps are measured, in radii. Round an edge, several waypoints share
/// one point, and differ only in their normals.
const STEP_HEIGHT: f32 = 0.5;
/// How hard a creature steers back to its path, for each radius that it is off.
const CORRECTION_GAIN: f32 = 0.7;
/// The cosine between normals below which a bend has to be climbed.
const CLIMB_COSINE: f32 = 0.6;

/// The direction to go in, along the surface, or zero. Each step is rotated into the creature's own
/// plane, so a wall that is to be climbed lies straight ahead, and so does the far side of an edge.
#[inline]
pub fn heading(
    mut ahead: impl Iterator<Item = Waypoint>,
    point: Vec3,
    up: Vec3,
    radius: f32,
) -> Vec3 {
    let Some(mut previous) = ahead.next() else { return Vec3::ZERO };
    let height = STEP_HEIGHT * radius;
    let to_path = (previous.lifted(height) - (point + up * height)).reject_from_normalized(up);
    let mut onward = Vec3::ZERO;
    for next in ahead {
        let step = next.lifted(height) - previous.lifted(height);
        onward += transport(step.reject_from_normalized(previous.normal), previous.normal, up);
        previous = next;
    }
    let Some(onward) = onward.try_normalize() else { return to_path.normalize_or_zero() };
    // The correction never points backward.
    let correction = to_path - onward * to_path.dot(onward).min(0.0);
    (onward + correction * (CORRECTION_GAIN / radius)).normalize_or_zero()
}

/// Whether the waypoints lead up onto another surface.
#[inline]
pub fn is_climb(
    mut ahead: impl Iterator<Item = Waypoint>,
    point: Vec3,
    up: Vec3,
    radius: f32,
) -> bool {
    ahead.any(|next| next.normal.dot(up) < CLIMB_COSINE && (next.point - point).dot(up) > radius)
}
