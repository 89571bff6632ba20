//! Converts between a skeleton's space and units, and world space in metres.

use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::report;
use crate::character::drawn_transform;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::Transform;
use std::ops::Range;

/// A skeleton with any other scale is reported as having a bad transform.
const USABLE_SCALES: Range<f32> = 1e-6..1e6;

/// A skeleton's place in the world.
#[derive(Clone, Copy)]
pub(super) struct SkeletonSpace {
    /// Its origin and axes, in world space.
    pub pose: Transform,
    /// Metres in one of its units.
    pub scale: f32,
}

impl SkeletonSpace {
    /// As of the last physics tick.
    pub fn of(skeleton: &Skeleton3D) -> Result<Self, String> {
        Self::at(skeleton.get_global_transform())
    }

    /// As it is drawn, between physics ticks too.
    pub fn drawn(skeleton: &Gd<Skeleton3D>) -> Result<Self, String> {
        Self::at(drawn_transform(&mut skeleton.clone()).engine())
    }

    fn at(transform: Transform3D) -> Result<Self, String> {
        let placed = Placement::of(transform).filter(|it| USABLE_SCALES.contains(&it.scale.y));
        let placed = placed.ok_or(report::BAD_TRANSFORM)?;
        Ok(Self { pose: placed.pose, scale: placed.scale.y })
    }

    /// Takes a pose from the skeleton's space to world space.
    pub fn world_pose(&self, local: Transform) -> Transform {
        self.pose * Transform { position: local.position * self.scale, ..local }
    }

    /// Takes a point from the skeleton's space to world space.
    pub fn world_point(&self, point: Vec3) -> Vec3 {
        self.pose.point(point * self.scale)
    }

    /// Takes a pose from world space to the skeleton's space.
    pub fn skeleton_pose(&self, global: Transform) -> Transform {
        let local = self.pose.inverse() * global;
        Transform { position: local.position / self.scale, ..local }
    }

    /// Takes a point from world space to the skeleton's space.
    pub fn skeleton_point(&self, point: Vec3) -> Vec3 {
        self.pose.local_point(point) / self.scale
    }
}
