//! The bounding box of something that moves.

use crate::Transform;
use crate::world::Bounds;
use glam::Mat3;

/// The smallest axis-aligned box around `local`, once that is moved by `pose`.
pub(super) fn transformed_bounds(local: Bounds, pose: Transform) -> Bounds {
    let centre = pose.point(local.low.midpoint(local.high));
    let half_size = Mat3::from_quat(pose.rotation).abs() * (0.5 * local.size());
    Bounds::around(centre, half_size)
}
