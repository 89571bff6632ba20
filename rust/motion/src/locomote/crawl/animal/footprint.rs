//! An animal's body as it stands in the world: from above, a capsule.

use super::shape::BodyShape;
use crate::Transform;
use glam::{Quat, Vec3};

/// The ground counts as having a normal with at least this cosine from up.
const MIN_SLOPE_COSINE: f32 = 0.5;

/// As a fraction of the lowest roof that the body fits under.
const CHEST_HEIGHT: f32 = 0.8;

/// All is in world space.
#[derive(Clone, Copy)]
pub(super) struct Footprint<'a> {
    pub shape: &'a BodyShape,
    pub root: Vec3,
    /// Level, and of unit length.
    pub forward: Vec3,
    /// Against gravity.
    pub up: Vec3,
    /// Points uphill, and is as long as the ground's rise over its run.
    slope: Vec3,
}

impl<'a> Footprint<'a> {
    /// `normal` is that of the ground under the root.
    pub fn new(shape: &'a BodyShape, pose: &Transform, up: Vec3, normal: Vec3) -> Self {
        let forward = (pose.rotation * Vec3::NEG_Z).reject_from_normalized(up);
        Self {
            shape,
            root: pose.position,
            forward: forward.try_normalize().unwrap_or_else(|| up.any_orthonormal_vector()),
            up,
            slope: -normal.reject_from_normalized(up) / normal.dot(up).max(MIN_SLOPE_COSINE),
        }
    }

    /// The same after a level step, and a turn to the left by `yaw`.
    pub fn moved(&self, step: Vec3, yaw: f32) -> Self {
        Self {
            root: self.root + self.along_ground(step),
            forward: Quat::from_axis_angle(self.up, yaw) * self.forward,
            ..*self
        }
    }

    /// The part of a vector that is square to up.
    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    /// A level offset, raised or lowered to follow the ground.
    pub fn along_ground(&self, offset: Vec3) -> Vec3 {
        offset + self.up * self.slope.dot(offset)
    }

    /// How far a point is over the plane of the ground.
    pub fn height_of(&self, point: Vec3) -> f32 {
        let offset = point - self.root;
        offset.dot(self.up) - self.slope.dot(offset)
    }

    /// A point over the root that is inside the body, even when that ducks.
    pub fn chest(&self) -> Vec3 {
        self.root + self.up * (CHEST_HEIGHT * self.shape.ducked_height)
    }

    /// How far the front end of the capsule's axis is ahead of the root.
    pub fn axis_front(&self) -> f32 {
        (self.shape.front - self.shape.half_width).max(0.0)
    }

    /// How far its rear end is behind the root.
    pub fn axis_rear(&self) -> f32 {
        (self.shape.rear - self.shape.half_width).max(0.0)
    }

    /// The level offset from the nearest point of the axis to `point`.
    pub fn offset_from_axis(&self, point: Vec3) -> Vec3 {
        let offset = self.level(point - self.root);
        let along = offset.dot(self.forward).clamp(-self.axis_rear(), self.axis_front());
        offset - self.forward * along
    }

    /// How far a point is outside the capsule.
    pub fn gap_to(&self, point: Vec3) -> f32 {
        self.offset_from_axis(point).length() - self.shape.half_width
    }

    /// The level offset from the root to the end of the axis that is farthest along `direction`.
    pub fn leading_end(&self, direction: Vec3) -> Vec3 {
        let is_ahead = self.forward.dot(direction) >= 0.0;
        self.forward * if is_ahead { self.axis_front() } else { -self.axis_rear() }
    }

    /// How far the capsule reaches from the root along a level direction.
    pub fn reach(&self, direction: Vec3) -> f32 {
        self.leading_end(direction).dot(direction) + self.shape.half_width
    }

    /// The same for the feet.
    pub fn feet_reach(&self, direction: Vec3) -> f32 {
        let ahead = self.forward.dot(direction);
        let length = if ahead >= 0.0 { self.shape.fore_feet } else { self.shape.hind_feet };
        let aside = self.forward.cross(self.up).dot(direction);
        length * ahead.abs() + self.shape.half_track * aside.abs()
    }
}

/// Something that will stop a body, if that keeps to its course.
#[derive(Clone, Copy)]
pub(super) struct Barrier {
    /// Where it is met.
    pub point: Vec3,
    /// How far the body can go until it does, in metres.
    pub gap: f32,
    /// How far the root is from it along the course.
    pub distance: f32,
    /// The level offset from the course to where it is met.
    pub aside: Vec3,
    /// The cosine between the course and the way into it. It is 1 head on.
    pub cosine: f32,
    /// Whether it is the end of the ground, and not something that stands on it.
    pub is_rim: bool,
}
