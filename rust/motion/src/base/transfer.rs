//! A change of place and size, for handing a creature from one world to another.

use crate::Pose;
use glam::Vec3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    /// The scale is applied first.
    pub pose: Pose,
    pub scale: f32,
}

impl Transfer {
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.pose.point(point * self.scale)
    }

    pub fn vector(&self, vector: Vec3) -> Vec3 {
        self.pose.rotation * vector * self.scale
    }

    pub fn direction(&self, direction: Vec3) -> Vec3 {
        (self.pose.rotation * direction).normalize_or_zero()
    }

    pub fn pose(&self, pose: Pose) -> Pose {
        self.pose * Pose { position: pose.position * self.scale, ..pose }
    }
}
