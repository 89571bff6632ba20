//! The colliders that stand for a creature while it is on its feet, such as a player's capsule.

use crate::bridge::node_ref::descendants_of;
use godot::classes::{GeometryInstance3D, PhysicsBody3D, PhysicsServer3D, Skeleton3D};
use godot::prelude::*;

/// All bodies at or under `root`, except those of ragdolls.
pub(in crate::whole_body) fn solids_of(
    root: &Gd<Node3D>,
) -> impl Iterator<Item = Gd<PhysicsBody3D>> + use<> {
    let all = descendants_of::<PhysicsBody3D>(root).into_iter().chain(root.clone().try_cast().ok());
    all.filter(|body| !body.is_class("PhysicalBone3D"))
}

/// Whether one of those only stands for the creature. That leaves out the bodies that a bone carries,
/// which fall with it, and those with a mesh of their own, which can be seen.
pub(super) fn is_unseen(body: &Gd<Node>, skeleton: &Gd<Skeleton3D>) -> bool {
    body.is_ancestor_of(skeleton)
        || !skeleton.is_ancestor_of(body) && descendants_of::<GeometryInstance3D>(body).is_empty()
}

/// Keeps those colliders on no layer until it is dropped. Their masks stay, so they still stand on the
/// floor. Only the physics server is told, so the game's own settings are never lost.
pub(super) struct StandingColliders {
    bodies: Vec<Gd<PhysicsBody3D>>,
}

impl StandingColliders {
    pub fn of(root: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>) -> Self {
        Self {
            bodies: solids_of(root)
                .filter(|body| is_unseen(&body.clone().upcast(), skeleton))
                .collect(),
        }
    }

    /// Takes them off their layers. Call it in each tick, since the game may set a layer at any time.
    pub fn clear_layers(&self) {
        let mut server = PhysicsServer3D::singleton();
        for body in self.bodies.iter().filter(|body| body.is_instance_valid()) {
            if server.body_get_collision_layer(body.get_rid()) != 0 {
                server.body_set_collision_layer(body.get_rid(), 0);
            }
        }
    }
}

impl Drop for StandingColliders {
    fn drop(&mut self) {
        let mut server = PhysicsServer3D::singleton();
        for body in self.bodies.iter().filter(|body| body.is_instance_valid()) {
            server.body_set_collision_layer(body.get_rid(), body.get_collision_layer());
        }
    }
}
