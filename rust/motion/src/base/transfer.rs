//! A change of place and size, for handing a creature from one world to another.

use crate::Transform;
use glam::Vec3;

/// A uniform scale, and then a rigid transform.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub pose: Transform,
    pub scale: f32,
}

impl Transfer {
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.pose.point(point * self.scale)
    }

    /// For an offset or a velocity, which is rotated and scaled.
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        self.pose.rotation * vector * self.scale
    }

    /// For a unit vector, which is only rotated.
    pub fn direction(&self, direction: Vec3) -> Vec3 {
        (self.pose.rotation * direction).normalize_or_zero()
    }

    pub fn pose(&self, pose: Transform) -> Transform {
        self.pose * Transform { position: pose.position * self.scale, ..pose }
    }
}
