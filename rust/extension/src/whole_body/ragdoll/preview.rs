//! Keeps a ragdoll's bodies on their bones in the editor.
//!
//! There the engine recomputes a `PhysicalBone3D`'s `body_offset` whenever the node moves, as it
//! does with its character. That is right only if the body is where the present pose has its bone,
//! and an inactive simulator leaves it behind while a clip previews.

use super::bodies::simulator_of;
use crate::bridge::node_ref::children_of;
use godot::classes::{PhysicalBone3D, Skeleton3D};
use godot::prelude::*;

/// Its connection ends when it is dropped.
#[derive(GodotClass)]
#[class(no_init, tool, internal)]
pub(super) struct SkitterBodyKeeper {
    skeleton: Gd<Skeleton3D>,
}

#[godot_api]
impl SkitterBodyKeeper {
    #[func]
    fn follow_pose(&self) {
        let Some(simulator) = simulator_of(&self.skeleton) else { return };
        for mut body in children_of::<PhysicalBone3D>(&simulator) {
            // Setting it puts the body on its bone.
            let offset = body.get_body_offset();
            body.set_body_offset(offset);
        }
    }
}

impl SkitterBodyKeeper {
    /// Has the bodies follow each update of `skeleton`, for as long as the result is kept.
    pub fn start(mut skeleton: Gd<Skeleton3D>) -> Gd<Self> {
        let keeper = Gd::from_object(Self { skeleton: skeleton.clone() });
        skeleton.connect("skeleton_updated", &keeper.callable("follow_pose"));
        keeper
    }
}
