//! Measurements of the boxes round a model's parts.

use crate::world::Bounds;
use glam::Vec3;

/// The box round some points. With none, its corners are finite and its size is negative.
pub(super) fn bounds_of(points: impl Iterator<Item = Vec3>) -> Bounds {
    let mut bounds = Bounds { low: Vec3::MAX, high: Vec3::MIN };
    for point in points {
        bounds.low = bounds.low.min(point);
        bounds.high = bounds.high.max(point);
    }
    bounds
}

pub(super) fn centre_of(bounds: Bounds) -> Vec3 {
    bounds.low.midpoint(bounds.high)
}

/// The widest gap between two boxes along any axis. It is negative if they overlap.
pub(super) fn gap_between(a: Bounds, b: Bounds) -> f32 {
    (a.low - b.high).max(b.low - a.high).max_element()
}
