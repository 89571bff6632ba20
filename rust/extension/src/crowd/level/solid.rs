//! What a swarm knows of one node of the level that has collision.

use crate::bridge::collision::Mobility;
use crate::bridge::convert::Placement;
use crate::crowd::fingerprint::CollisionFingerprint;
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::Transform;

/// Metres that a solid may be from where it was copied, besides what rounding explains.
const POSITION_TOLERANCE: f32 = 1e-3;
/// What rounding explains, as a fraction of the distances from the origin.
const ROUNDING_FRACTION: f32 = 1e-6;
/// How far it may be rotated, as the sine of half the angle.
const ROTATION_TOLERANCE: f32 = 1e-4;

/// Where the swarm keeps its copy of a solid.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SolidRole {
    /// It has no collision that counts, for now.
    Absent,
    /// With the number that the baked ground knows it by.
    Baked(u32),
    /// A static solid that has come since the bake and stands still, with its mover's slot.
    Unbaked(usize),
    /// A solid that is placed in every tick, with its mover's slot.
    Moving(usize),
}

/// A body, a CSG shape or a grid map.
pub(super) struct TrackedSolid {
    pub node: Gd<Node3D>,
    pub mobility: Mobility,
    pub role: SolidRole,
    /// This and the fields below are as they were when it was copied.
    pub fingerprint: Option<CollisionFingerprint>,
    /// In the swarm's space.
    pub pose: Transform,
    pub scale: Vec3,
    pub triangles: usize,
}

impl TrackedSolid {
    /// One that has not been copied yet.
    pub fn new(node: Gd<Node3D>, mobility: Mobility) -> Self {
        Self {
            node,
            mobility,
            role: SolidRole::Absent,
            fingerprint: None,
            pose: Transform::IDENTITY,
            scale: Vec3::ONE,
            triangles: 0,
        }
    }

    /// Where its node is now, in world space, if that is in the tree.
    pub fn placement(&self) -> Option<Placement> {
        if !self.node.is_instance_valid() || !self.node.is_inside_tree() {
            return None;
        }
        Placement::of(self.node.get_global_transform())
    }

    /// Whether the swarm has a copy of it that does not move.
    pub fn stands_still(&self) -> bool {
        matches!(self.role, SolidRole::Baked(_) | SolidRole::Unbaked(_))
    }

    /// Whether it is baked and in the tree, and so can tell where the level is.
    pub fn can_anchor(&self) -> bool {
        matches!(self.role, SolidRole::Baked(_)) && self.placement().is_some()
    }

    /// Whether it is a grid map that still exists.
    pub fn is_grid_map(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_class("GridMap")
    }

    /// Whether its node is where its copy is, if `to_world` takes the swarm's space to the world's.
    pub fn is_in_place(&self, to_world: Transform) -> bool {
        let Some(placed) = self.placement() else { return false };
        let expected = to_world * self.pose;
        let distances = expected.position.length() + self.pose.position.length();
        let tolerance = POSITION_TOLERANCE + ROUNDING_FRACTION * distances;
        let rotation_error = placed.pose.rotation.conjugate() * expected.rotation;
        placed.pose.position.distance(expected.position) < tolerance
            && rotation_error.xyz().length() < ROTATION_TOLERANCE
    }
}
