//! What a vehicle remembers of its node, to notice when something else has moved it.

use glam::Vec3;
use godot::builtin::Transform3D;

/// The node as it was last read or written.
pub(super) struct NodeState {
    pub global: Transform3D,
    pub local: Transform3D,
    /// Its global scale. It is not taken from each new transform, or rounding would make it creep.
    pub scale: Vec3,
    /// The `track_center`, scaled.
    pub centre: Vec3,
    /// The `track_gauge`, scaled.
    pub gauge: f32,
}
