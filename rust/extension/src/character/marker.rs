//! Where a node is in a skeleton's space, in the middle of that skeleton's update.

use crate::bridge::convert::{ToGlam, invert, pose_of};
use crate::bridge::node_ref::{NodeRef, descendants_of, prefetch_node, space_between};
use crate::bridge::skeleton::ancestry;
use glam::Affine3A;
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::prefetch::prefetch;

/// Follows the node at a path. One that hangs under a `BoneAttachment3D` of the same skeleton would
/// be a frame old, so it is worked out from the bone's present pose instead.
#[derive(Default)]
pub struct Marker {
    /// Alive, once [`Self::is_current`] has said so.
    node: Option<Gd<Node3D>>,
    /// Whether the path was empty. A new path needs a new marker.
    is_unset: bool,
    bone: Option<i32>,
    /// The skeleton that it was found for, and how many bones that had. An attachment keeps its
    /// index when the bones are cleared.
    skeleton: Option<InstanceId>,
    bone_count: i32,
    /// From the node up to the attachment, if there is one.
    mounting: Option<(Vec<Gd<Node3D>>, Gd<BoneAttachment3D>)>,
}

impl Marker {
    /// The node's pose in the skeleton's space, or what is wrong. `None` if the path is empty.
    pub fn pose(
        &mut self,
        modifier: &Node,
        property: &str,
        path: &NodePath,
        skeleton: &Gd<Skeleton3D>,
    ) -> Result<Option<Pose>, String> {
        let is_same_skeleton = self.skeleton == Some(skeleton.instance_id_unchecked());
        if !(self.is_unset || is_same_skeleton && self.is_current()) {
            *self = Self::find(modifier, path, skeleton);
        }
        if self.is_unset {
            return Ok(None);
        }
        self.locate(skeleton).and_then(pose_of).map(Some).ok_or_else(|| lost(property))
    }

    /// Starts loading the node into the cache. Reaching it costs more than the sums do.
    pub fn prefetch(&self) {
        self.node.iter().for_each(prefetch_node);
        self.mounting.iter().for_each(|(nodes, _)| prefetch(nodes.as_slice()));
    }

    /// `None` if there is no such node, or if the skeleton has no usable transform.
    fn locate(&mut self, skeleton: &Gd<Skeleton3D>) -> Option<Affine3A> {
        let attachment = self.mounting.as_ref().map(|(_, attachment)| attachment);
        self.bone = attachment
            .map(|it| it.get_bone_idx())
            .filter(|bone| (0..self.bone_count).contains(bone));
        if let (Some(bone), Some((nodes, _))) = (self.bone, &self.mounting) {
            let on_bone = skeleton.get_bone_global_pose(bone).glam();
            return Some(
                nodes.iter().rev().fold(on_bone, |pose, node| pose * node.get_transform().glam()),
            );
        }
        Some(invert(&drawn(&mut skeleton.clone()))? * drawn(self.node.as_mut()?))
    }

    /// Whether the node hangs from `bone` or from one below it.
    pub fn moves_with(&self, bone: usize, skeleton: &Skeleton3D) -> bool {
        self.bone()
            .is_some_and(|carrier| ancestry(skeleton, carrier).any(|above| above as usize == bone))
    }

    /// How far the meshes on its attachment reach behind it, along its +Z, in the skeleton's units.
    pub fn extent_behind(&self) -> f32 {
        let (Some(node), Some((_, attachment))) = (&self.node, &self.mounting) else { return 0.0 };
        let on_bone = space_between(node, &attachment.clone().upcast()).unwrap_or_default();
        let behind = |instance: Gd<MeshInstance3D>| {
            let into_node = space_between(&instance.clone().upcast(), node)?;
            let bounds = instance.get_mesh()?.get_aabb();
            (0..8)
                .map(|corner| into_node.transform_point3(bounds.get_corner(corner).glam()).z)
                .reduce(f32::max)
        };
        let meshes = descendants_of::<MeshInstance3D>(attachment).into_iter();
        meshes.filter_map(behind).fold(0.0, f32::max) * on_bone.z_axis.length()
    }

    /// The bone that carries the node, as of the last [`Self::pose`].
    pub fn bone(&self) -> Option<i32> {
        self.bone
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
                node.get_parent().is_some_and(|found| found.instance_id_unchecked() == parent)
            })
        };
        self.node.as_ref().is_some_and(|node| node.is_instance_valid() && node.is_inside_tree())
            && self.mounting.as_ref().is_none_or(is_intact)
    }

    fn find(modifier: &Node, path: &NodePath, skeleton: &Gd<Skeleton3D>) -> Self {
        let node = NodeRef::find(modifier, path).get().cloned();
        let (mut below, mut mounting) = (Vec::new(), None);
        for step in std::iter::successors(node.clone(), |step| step.get_parent_node_3d()) {
            match step.try_cast::<BoneAttachment3D>() {
                Ok(attachment) => {
                    let follows = !attachment.get_override_pose()
                        && attachment.get_skeleton().as_ref() == Some(skeleton);
                    mounting = follows.then_some((below, attachment));
                    break;
                }
                Err(step) => below.push(step),
            }
        }
        let (bone_count, skeleton) = (skeleton.get_bone_count(), Some(skeleton.instance_id()));
        Self { node, bone_count, is_unset: path.is_empty(), bone: None, skeleton, mounting }
    }
}

/// A node's global transform as it is drawn, between physics ticks too.
pub fn drawn(node: &mut Node3D) -> Affine3A {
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
