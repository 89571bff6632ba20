//! One body of a ragdoll, as the engine has it. All is in world space, in metres.

use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{PhysicalBone3D, PhysicsServer3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::rig::articulation::Shape;
use skitter_motion::solve::whole::{Moving, RagdollJoint};

/// One link as the ragdoll takes it over.
pub struct BodyStart {
    pub link: usize,
    pub node: Gd<PhysicalBone3D>,
    /// The link's bone.
    pub bone: Moving,
    /// Its body, in the space of that bone.
    pub offset: Transform,
    /// About the body's origin.
    pub shape: Shape,
    /// `None` for the first link, and for one that is not limp.
    pub joint: Option<LinkJoint>,
    pub is_limp: bool,
}

/// What a link hangs from.
pub struct LinkJoint {
    pub parent_link: usize,
    /// Its frames are in the spaces of the two bodies.
    pub joint: RagdollJoint,
}

/// What a body hangs from.
#[derive(Clone, Copy)]
pub(super) struct BodyJoint {
    /// An index among the simulation's bodies.
    pub parent: usize,
    /// Its frames are in the spaces of the two bodies.
    pub joint: RagdollJoint,
}

/// What does not change about a body while it is simulated. [`BodyStart`] describes the fields.
pub(super) struct EngineBody {
    pub link: usize,
    pub node: Gd<PhysicalBone3D>,
    pub rid: Rid,
    pub offset: Transform,
    pub shape: Shape,
    pub joint: Option<BodyJoint>,
}

/// The bone of a limp link.
pub struct LimpBone {
    pub link: usize,
    pub motion: Moving,
}

/// The physics layers of a ragdoll's bodies.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct CollisionLayers {
    /// Those that they are on.
    pub layer: u32,
    /// Those that they land on.
    pub mask: u32,
}

/// Makes a body static and untouchable. Only the server is told, so the node keeps its own layers.
pub(super) fn make_inert(node: &Gd<PhysicalBone3D>) {
    if node.is_instance_valid() {
        let mut server = PhysicsServer3D::singleton();
        let rid = node.get_rid();
        server.body_set_collision_layer(rid, 0);
        server.body_set_collision_mask(rid, 0);
        server.body_set_mode(rid, BodyMode::STATIC);
    }
}
