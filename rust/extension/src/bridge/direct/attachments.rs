//! Moves a skeleton's `BoneAttachment3D`s while it is drawn directly.
//!
//! Each listens to `skeleton_updated`, and the engine can only say cheaply whether anything does. So
//! they are unbound meanwhile, and any listener that is then found is a new one.

use crate::bridge::convert::ToEngine;
use crate::bridge::node_ref::{children_of, listeners_of};
use godot::classes::{BoneAttachment3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;

pub(super) const SIGNAL: &str = "skeleton_updated";

pub(super) struct Attachment {
    node: Gd<BoneAttachment3D>,
    bone: usize,
    /// Its connection to the skeleton.
    listener: Callable,
}

impl Attachment {
    /// All of a skeleton's listeners, unless any is not a plain attachment among its children.
    pub fn all_of(skeleton: &Gd<Skeleton3D>) -> Option<Vec<Self>> {
        let attachment = |listener: Callable| {
            let node = listener.object()?.try_cast::<BoneAttachment3D>().ok()?;
            let bone = node.get_bone_idx();
            let is_plain = node.get_parent() == Some(skeleton.clone().upcast())
                && node.get_script().is_none()
                && !node.get_override_pose()
                && !node.get_use_external_skeleton()
                && node.get_external_skeleton().is_empty()
                && (0..skeleton.get_bone_count()).contains(&bone);
            is_plain.then_some(Self { node, bone: bone as usize, listener })
        };
        let listeners = listeners_of(skeleton, SIGNAL).into_iter();
        let all: Vec<Self> = listeners.map(attachment).collect::<Option<_>>()?;
        // A second connection of one of them is the game's own.
        let is_first =
            |(index, it): (usize, &Self)| all[..index].iter().all(|other| other.node != it.node);
        all.iter().enumerate().all(is_first).then_some(all)
    }

    /// It then knows that it is unbound, so it can leave the tree or be given another bone.
    pub fn unbind(&mut self, skeleton: &mut Skeleton3D) {
        // Switching to an external skeleton that it does not have makes it let go, and look for none.
        self.node.set_use_external_skeleton(true);
        self.node.set_use_external_skeleton(false);
        if skeleton.is_connected(SIGNAL, &self.listener) {
            skeleton.disconnect(SIGNAL, &self.listener);
        }
    }

    /// Setting its bone binds it. One that has left the tree is bound as it comes back.
    pub fn bind(&mut self) {
        if self.node.is_instance_valid() && self.node.is_inside_tree() {
            let bone = self.node.get_bone_idx();
            let count = self.node.get_skeleton().map_or(0, |skeleton| skeleton.get_bone_count());
            if (0..count).contains(&bone) {
                // That also puts it where the bone is without the modifiers.
                let transform = self.node.get_transform();
                self.node.set_bone_idx(bone);
                self.node.set_transform(transform);
            }
        }
    }

    /// Returns false if the game has given it other work.
    pub fn is_unchanged(&self) -> bool {
        self.node.is_instance_valid()
            && !self.node.get_override_pose()
            && !self.node.get_use_external_skeleton()
    }

    #[inline]
    pub fn follow(&mut self, pose: &Pose) {
        if self.node.is_instance_valid() {
            self.node.set_transform(pose.affine(self.bone).engine());
        }
    }

    /// Whether it is one that an importer makes for a rigid part or for the end of a bone, so that only
    /// the picture depends on it.
    pub fn is_scenery(&self, skeleton: &Skeleton3D) -> bool {
        let owner = skeleton.get_owner();
        owner.is_some()
            && self.node.get_owner() == owner
            && self.node.get_child_count() > 0
            && holds_only_scenery(&self.node, &owner)
    }

    /// Sends its meshes' transforms to the renderer, after the frame has done that for all others.
    pub fn show_now(&self) {
        if self.node.is_instance_valid() && self.node.is_inside_tree() {
            update_transforms(&self.node);
        }
    }
}

fn holds_only_scenery(node: &Node, owner: &Option<Gd<Node>>) -> bool {
    node.get_children().iter_shared().all(|child| {
        let class = child.get_class();
        (class == "Node3D" || class == "MeshInstance3D")
            && child.get_owner() == *owner
            && child.get_script().is_none()
            && holds_only_scenery(&child, owner)
    })
}

fn update_transforms(node: &Node) {
    for mut child in children_of::<Node3D>(node) {
        child.force_update_transform();
        update_transforms(&child);
    }
}
