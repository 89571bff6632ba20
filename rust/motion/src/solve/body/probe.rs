//! Casts the rays that keep a chin and a tail out of the ground.

use crate::{Hit, Transform, World};
use glam::Vec3;

/// How the body meets the world in one tick.
pub(crate) struct BodyProbe<'a, W> {
    pub world: &'a mut W,
    /// The creature's root, in world space.
    pub root: Transform,
    /// The layers to keep out of, or `None` to cast no rays.
    pub mask: Option<u32>,
    /// The tick's time, in seconds.
    pub delta: f32,
}

impl<W: World> BodyProbe<'_, W> {
    /// A ray between two points in the creature's space. The hit is in world space.
    pub(super) fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.world.cast_ray(self.root.point(from), self.root.point(to), self.mask?)
    }
}
