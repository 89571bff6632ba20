//! Follows a surface from tick to tick.

use crate::Pose;
use crate::base::plausible::Plausible;
use crate::{SurfaceId, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What a creature remembers of a surface that it touches.
pub trait Tracking: Copy + Default + PartialEq {
    /// Whether surfaces can move or go away.
    const MOVES: bool;

    fn new(surface: SurfaceId, world: &mut impl World) -> Self;

    /// The surface, and its pose as last seen.
    fn tracked(&self) -> Tracked;

    fn update(&mut self, world: &mut impl World) -> Change;

    #[inline]
    fn surface(&self) -> SurfaceId {
        self.tracked().surface
    }
}

/// Follows one surface from tick to tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    pub(crate) surface: SurfaceId,
    /// The pose last seen. Worlds have no say over [`SurfaceId::FIXED`].
    pose: Pose,
}

/// A surface in a world where nothing moves and ids fit 32 bits. It is a twelfth of the size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Immobile(u32);

/// What became of a surface since it was last seen.
pub enum Change {
    Still,
    Moved(Pose),
    Gone,
}

/// m/s. Ground that gains this much speed in one tick has been put somewhere else.
const SUDDEN: f32 = 50.0;

/// Whether ground that has `carried` a body with this `velocity`, which was itself `moved` by someone
/// else, only shifted with the rest of the world. That is no motion, and must give it no speed.
pub(crate) fn is_origin_shift(carried: Vec3, moved: Vec3, velocity: Vec3, delta: f32) -> bool {
    carried.distance(velocity * delta) > SUDDEN * delta
        && carried.distance(moved) < 0.5 * carried.length()
}

impl Tracked {
    pub(crate) fn new(surface: SurfaceId, world: &mut impl World) -> Self {
        match surface {
            SurfaceId::FIXED => Self::default(),
            _ => world
                .surface_pose(surface)
                .map_or_else(Self::default, |pose| Self { surface, pose }),
        }
    }

    pub(crate) fn pose(&self) -> &Pose {
        &self.pose
    }

    pub(crate) fn update(&mut self, world: &mut impl World) -> Change {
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

impl Tracking for Tracked {
    const MOVES: bool = true;

    fn new(surface: SurfaceId, world: &mut impl World) -> Self {
        Self::new(surface, world)
    }

    #[inline]
    fn tracked(&self) -> Tracked {
        *self
    }

    fn update(&mut self, world: &mut impl World) -> Change {
        self.update(world)
    }
}

impl Tracking for Immobile {
    const MOVES: bool = false;

    fn new(surface: SurfaceId, _world: &mut impl World) -> Self {
        Self(surface.0 as u32)
    }

    #[inline]
    fn tracked(&self) -> Tracked {
        Tracked { surface: SurfaceId(self.0.into()), pose: Pose::IDENTITY }
    }

    #[inline]
    fn update(&mut self, _world: &mut impl World) -> Change {
        Change::Still
    }
}

impl Plausible for Tracked {
    fn is_plausible(&self) -> bool {
        self.pose.is_plausible()
    }
}
