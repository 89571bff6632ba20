//! Where a node is in a skeleton's space, in the middle of that skeleton's update.

use crate::convert::{Placement, ToEngine, ToGlam, invert};
use crate::node_ref::NodeRef;
use crate::skeleton::ancestry;
use glam::Affine3A;
use godot::classes::{BoneAttachment3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;

/// Follows the node at a path. One that hangs under a `BoneAttachment3D` of the same skeleton would
/// be a frame old, so it is worked out from the bone's present pose instead.
#[derive(Default)]
pub(super) struct Marker {
    node: NodeRef,
    /// The skeleton that it was found for.
    skeleton: Option<InstanceId>,
    /// From the node up to the attachment, if there is one.
    mounting: Option<(Vec<Gd<Node3D>>, Gd<BoneAttachment3D>)>,
}

impl Marker {
    /// The node's transform in the skeleton's space. `None` if there is no such node, or if the
    /// skeleton has no usable transform.
    fn locate(
        &mut self,
        modifier: &Node,
        path: &NodePath,
        skeleton: &Gd<Skeleton3D>,
    ) -> Option<Affine3A> {
        if !self.is_current() || self.skeleton != Some(skeleton.instance_id_unchecked()) {
            *self = Self::find(modifier, path, skeleton);
        }
        if let (Some(bone), Some((nodes, _))) = (self.bone(), &self.mounting) {
            let on_bone = skeleton.get_bone_global_pose(bone).glam();
            return Some(
                nodes.iter().rev().fold(on_bone, |pose, node| pose * node.get_transform().glam()),
            );
        }
        Some(invert(&drawn(skeleton.clone().upcast()))? * drawn(self.node.get()?.clone()))
    }

    /// The same, without scale, or what is wrong. `None` if the path is empty.
    pub fn pose(
        &mut self,
        modifier: &Node,
        property: &str,
        path: &NodePath,
        skeleton: &Gd<Skeleton3D>,
    ) -> Result<Option<Pose>, String> {
        if self.node.get().is_none() && path.is_empty() {
            return Ok(None);
        }
        let placement =
            self.locate(modifier, path, skeleton).and_then(|found| Placement::of(found.engine()));
        placement.map(|placement| Some(placement.pose)).ok_or_else(|| lost(property))
    }

    /// Whether the node hangs from `bone` or from one below it.
    pub fn moves_with(&self, bone: usize, skeleton: &Skeleton3D) -> bool {
        self.bone()
            .is_some_and(|carrier| ancestry(skeleton, carrier).any(|above| above as usize == bone))
    }

    /// The bone that carries the node, as of the last [`Self::pose`].
    pub fn bone(&self) -> Option<i32> {
        self.mounting
            .as_ref()
            .map(|(_, attachment)| attachment.get_bone_idx())
            .filter(|&bone| bone >= 0)
    }

    fn is_current(&self) -> bool {
        let is_intact = |(nodes, attachment): &(Vec<Gd<Node3D>>, Gd<BoneAttachment3D>)| {
            let parents = nodes
                .iter()
                .skip(1)
                .map(Gd::instance_id_unchecked)
                .chain([attachment.instance_id_unchecked()]);
            // Each link vouches that the next node is alive.
            nodes.iter().zip(parents).all(|(node, parent)| {
                node.get_parent().is_some_and(|found| found.instance_id() == parent)
            })
        };
        self.node.get().is_some() && self.mounting.as_ref().is_none_or(is_intact)
    }

    fn find(modifier: &Node, path: &NodePath, skeleton: &Gd<Skeleton3D>) -> Self {
        let node = NodeRef::find(modifier, path);
        let (mut below, id) = (Vec::new(), Some(skeleton.instance_id()));
        for step in std::iter::successors(node.get().cloned(), |step| step.get_parent_node_3d()) {
            match step.try_cast::<BoneAttachment3D>() {
                Ok(attachment) => {
                    let follows = !attachment.get_override_pose()
                        && attachment.get_skeleton().as_ref() == Some(skeleton);
                    return Self {
                        node,
                        skeleton: id,
                        mounting: follows.then_some((below, attachment)),
                    };
                }
                Err(step) => below.push(step),
            }
        }
        Self { node, skeleton: id, mounting: None }
    }
}

/// A node's global transform as it is drawn, between physics ticks too.
pub(super) fn drawn(mut node: Gd<Node3D>) -> Affine3A {
    if node.is_physics_interpolated_and_enabled() {
        node.get_global_transform_interpolated()
    } else {
        node.get_global_transform()
    }
    .glam()
}

/// What to say when a path that is set leads nowhere.
fn lost(property: &str) -> String {
    format!(
        "`{property}` does not lead to a Node3D with a finite transform, or the skeleton's scale is zero. Point it at one, or clear it."
    )
}
