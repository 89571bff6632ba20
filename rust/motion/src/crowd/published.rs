//! What each tick publishes about the creatures, for drawing, for queries and for the next tick.

use crate::Transform;
use crate::base::lanes::Vec3x4;
use glam::{Quat, Vec3};

/// Where a creature's body is drawn: its root, with the posture applied, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
pub(super) struct BodyPlacement {
    pub rotation: Quat,
    pub position: Vec3,
    pub size: f32,
}

impl BodyPlacement {
    #[inline]
    pub fn new(transform: Transform, size: f32) -> Self {
        Self { rotation: transform.rotation, position: transform.position, size }
    }

    /// The placement without its size.
    #[inline]
    pub fn transform(&self) -> Transform {
        Transform { rotation: self.rotation, position: self.position }
    }
}

/// The results of one tick. Each list has a fixed number of entries for each creature.
#[derive(Debug, Default)]
pub(super) struct Published {
    pub bodies: Vec<BodyPlacement>,
    /// The legs' targets and then, with soles, their normals, in world space. A quad has four legs.
    pub foot_quads: Vec<Vec3x4>,
    /// The movement of each posed bone from rest, in the body's space.
    pub bone_movements: Vec<Transform>,
}
