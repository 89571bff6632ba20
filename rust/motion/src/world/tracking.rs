//! Follows a surface from tick to tick.

use crate::base::plausible::Plausible;
use crate::{SurfaceId, Transform, World};
use glam::Vec3;

/// What a creature remembers of a surface that it touches.
pub trait Tracking: Copy + Default + PartialEq {
    /// Whether surfaces can move or go away.
    const MOVES: bool;

    /// Starts to track a surface.
    fn new(surface: SurfaceId, world: &mut impl World) -> Self;

    /// The surface, and its pose as last seen.
    fn tracked(&self) -> Tracked;

    /// Reads the surface's pose again, and returns how that has changed.
    fn update(&mut self, world: &mut impl World) -> Change;

    /// The surface that is tracked.
    #[inline]
    fn surface(&self) -> SurfaceId {
        self.tracked().surface
    }
}

/// Follows one surface from tick to tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tracked {
    pub(crate) surface: SurfaceId,
    /// The pose last seen. Worlds have no say over [`SurfaceId::FIXED`].
    pub(super) pose: Transform,
}

/// A surface in a world where nothing moves and ids fit 32 bits. It is a twelfth of the size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Immobile(pub(super) u32);

/// What became of a surface since it was last seen.
pub enum Change {
    /// It is where it was.
    Still,
    /// It has made this movement, in world space.
    Moved(Transform),
    /// It no longer exists.
    Gone,
}

/// m/s. Ground that gains this much speed in one tick has been teleported.
const TELEPORT_SPEED: f32 = 50.0;

/// Whether the ground and a body on it were teleported together, which must give the body no speed.
///
/// In this tick the ground has `carried` the body's place by one offset, and the game has `moved`
/// the body by another. `velocity` is that which the ground had before.
pub(crate) fn is_origin_shift(carried: Vec3, moved: Vec3, velocity: Vec3, delta: f32) -> bool {
    let is_teleport = carried.distance(velocity * delta) > TELEPORT_SPEED * delta;
    let moved_together = carried.distance(moved) < 0.5 * carried.length();
    is_teleport && moved_together
}

impl Tracked {
    pub(crate) fn new(surface: SurfaceId, world: &mut impl World) -> Self {
        if surface == SurfaceId::FIXED {
            return Self::default();
        }
        match world.surface_pose(surface) {
            Some(pose) => Self { surface, pose },
            None => Self::default(),
        }
    }

    /// Applies `movement` to the pose last seen, so that the next update does not report it.
    pub(crate) fn carry(&mut self, movement: &Transform) {
        if self.surface != SurfaceId::FIXED {
            self.pose = *movement * self.pose;
        }
    }

    pub(crate) fn pose(&self) -> &Transform {
        &self.pose
    }

    pub(crate) fn update(&mut self, world: &mut impl World) -> Change {
        if self.surface == SurfaceId::FIXED {
            return Change::Still;
        }
        match world.surface_pose(self.surface) {
            Some(pose) if pose == self.pose => Change::Still,
            Some(pose) => {
                let movement = pose.since(&self.pose);
                self.pose = pose;
                Change::Moved(movement)
            }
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
        Tracked { surface: SurfaceId(self.0.into()), pose: Transform::IDENTITY }
    }

    #[inline]
    fn update(&mut self, _world: &mut impl World) -> Change {
        Change::Still
    }
}

impl Plausible for Immobile {
    fn is_plausible(&self) -> bool {
        true
    }
}

impl Plausible for Tracked {
    fn is_plausible(&self) -> bool {
        self.pose.is_plausible()
    }
}
