//! The one way in which solvers see geometry.

use crate::Pose;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Names a rigid piece of the world, such as one physics body.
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

/// Geometry, as a creature sees it. All vectors are in world space.
pub trait World {
    /// The first surface on a layer in `mask` that the segment enters, if any.
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit>;

    /// Where a surface is now, or `None` once it is gone.
    fn surface_pose(&mut self, _surface: SurfaceId) -> Option<Pose> {
        Some(Pose::IDENTITY)
    }

    /// The layers that a surface is on, a bit each.
    fn surface_layers(&mut self, _surface: SurfaceId) -> u32 {
        u32::MAX
    }

    /// Gravity at a point, in m/s².
    fn gravity(&mut self, _at: Vec3) -> Vec3 {
        Vec3::NEG_Y * 9.8
    }
}

/// Follows one surface from tick to tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tracked {
    pub surface: SurfaceId,
    /// The pose last seen. Worlds have no say over [`SurfaceId::FIXED`].
    pose: Pose,
}

/// What became of a surface since it was last seen.
pub(crate) enum Change {
    Still,
    Moved(Pose),
    Gone,
}

impl Tracked {
    pub fn new(surface: SurfaceId, world: &mut impl World) -> Self {
        match surface {
            SurfaceId::FIXED => Self::default(),
            _ => world
                .surface_pose(surface)
                .map_or_else(Self::default, |pose| Self { surface, pose }),
        }
    }

    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    pub fn update(&mut self, world: &mut impl World) -> Change {
        if self.surface == SurfaceId::FIXED {
            return Change::Still;
        }
        match world.surface_pose(self.surface) {
            Some(pose) if pose == self.pose => Change::Still,
            Some(pose) => Change::Moved(pose.since(&std::mem::replace(&mut self.pose, pose))),
            None => {
                self.surface = SurfaceId::FIXED;
                Change::Gone
            }
        }
    }
}
