//! What a ray finds.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Names a rigid piece of the world, such as one physics body.
// A frozen primitive: stored formats hold it as it is, so it must stay one `u64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SurfaceId(pub u64);

impl SurfaceId {
    /// Geometry that never moves and never goes away. Its space is the world's.
    pub const FIXED: Self = Self(0);
}

/// Where a ray met a surface, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The point on the surface.
    pub point: Vec3,
    /// The unit normal there, on the side that the ray came from.
    pub normal: Vec3,
    /// What was hit.
    pub surface: SurfaceId,
}
