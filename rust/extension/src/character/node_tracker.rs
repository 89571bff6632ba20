//! Where a node is in a skeleton's space, in the middle of that skeleton's update.

use super::binding::BoundRig;
use crate::bridge::convert::{ToGlam, invert, pose_of};
use crate::bridge::node_ref::{NodeRef, descendants_of, prefetch_node, space_between};
use crate::bridge::skeleton::ancestry;
use crate::bridge::turn::Turn;
use glam::Affine3A;
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::prefetch::prefetch;

/// Follows the node at a path. One that hangs under a `BoneAttachment3D` of the same skeleton would
/// be a frame old, so it is computed from the bone's present pose instead.
#[derive(Default)]
pub struct NodeTracker {
    /// It may have been freed, unless [`Self::is_current`] has just returned true.
    node: Option<Gd<Node3D>>,
    /// Whether the path was empty. A new path needs a new tracker.
    is_unset: bool,
    /// The bone that carries the node.
    bone: Option<i32>,
    /// The skeleton that it was found for.
    skeleton: Option<InstanceId>,
    /// How many bones that had. An attachment keeps its index when the bones are cleared.
    bone_count: i32,
    mount: Option<BoneMount>,
}

/// How a node hangs under a `BoneAttachment3D`.
struct BoneMount {
    /// From the node up to the attachment's child.
    nodes: Vec<Gd<Node3D>>,
    attachment: Gd<BoneAttachment3D>,
}

impl BoneMount {
    /// `None` unless the nearest attachment at or above `node` follows a bone of `skeleton`.
    fn find(node: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>) -> Option<Self> {
        let mut nodes = Vec::new();
        for ancestor in std::iter::successors(Some(node.clone()), |it| it.get_parent_node_3d()) {
            match ancestor.try_cast::<BoneAttachment3D>() {
                Ok(attachment) => {
                    let follows_bone = !attachment.get_override_pose()
                        && attachment.get_skeleton().as_ref() == Some(skeleton);
                    return follows_bone.then_some(Self { nodes, attachment });
                }
                Err(ancestor) => nodes.push(ancestor),
            }
        }
        None
    }

    /// Whether every node still has the same parent. The first node must be alive.
    fn is_intact(&self) -> bool {
        let parents = self.nodes.iter().skip(1).map(Gd::instance_id_unchecked);
        let parents = parents.chain([self.attachment.instance_id_unchecked()]);
        // Each match shows that the next node is alive, so that it can be asked in turn.
        self.nodes.iter().zip(parents).all(|(node, parent)| {
            node.get_parent().is_some_and(|found| found.instance_id_unchecked() == parent)
        })
    }

    /// The node's transform, given that of the attachment's bone.
    fn node_transform(&self, bone: Affine3A) -> Affine3A {
        let mut transform = bone;
        for node in self.nodes.iter().rev() {
            transform *= node.get_transform().glam();
        }
        transform
    }
}

impl NodeTracker {
    /// The node in the skeleton's space, or what is wrong. `None` if the path is empty.
    pub fn pose<RigPart>(
        &mut self,
        modifier: &Node,
        property: &str,
        path: &NodePath,
        bound: &BoundRig<RigPart>,
        turn: &Turn,
    ) -> Result<Option<Transform>, String> {
        self.follow(modifier, path, bound.skeleton);
        if self.is_unset {
            return Ok(None);
        }
        let bone =
            self.bone.map(|bone| bone as usize).filter(|&bone| bone < bound.rig.skeleton.len());
        let located = match bone.zip(self.mount.as_ref()) {
            Some((bone, mount)) => {
                let bone = turn.with_pose(&bound.rig.skeleton, |pose| pose.affine(bone));
                Some(mount.node_transform(bone))
            }
            None => self.locate_unmounted(bound.skeleton),
        };
        located.and_then(pose_of).map(Some).ok_or_else(|| broken_path_message(property))
    }

    /// The bone that carries the node at `path`, if there is one. Fails if the path leads nowhere.
    pub fn carrier_of(
        modifier: &Node,
        property: &str,
        path: &NodePath,
        skeleton: &Gd<Skeleton3D>,
    ) -> Result<Option<i32>, String> {
        let mut tracker = Self::default();
        tracker.follow(modifier, path, skeleton);
        if tracker.is_unset || tracker.node.is_some() {
            Ok(tracker.bone)
        } else {
            Err(broken_path_message(property))
        }
    }

    /// Where the node was left by the last update of its skeleton, in that one's space.
    pub fn last_shown(&self, skeleton: &Gd<Skeleton3D>) -> Option<Transform> {
        let node = self.node.as_ref().filter(|_| self.bone.is_some() && self.is_current())?;
        pose_of(space_between(node, &skeleton.clone().upcast())?)
    }

    /// Finds the node again if it may have changed, and the bone that carries it now.
    pub fn follow(&mut self, modifier: &Node, path: &NodePath, skeleton: &Gd<Skeleton3D>) {
        let is_same_skeleton = self.skeleton == Some(skeleton.instance_id_unchecked());
        if !(self.is_unset || is_same_skeleton && self.is_current()) {
            *self = Self::find(modifier, path, skeleton);
        }
        let bone = self.mount.as_ref().map(|mount| mount.attachment.get_bone_idx());
        self.bone = bone.filter(|bone| (0..self.bone_count).contains(bone));
    }

    /// Starts loading the node into the cache. A cache miss on it costs more than the arithmetic.
    pub fn prefetch(&self) {
        if let Some(node) = &self.node {
            prefetch_node(node);
        }
        if let Some(mount) = &self.mount {
            prefetch(mount.nodes.as_slice());
        }
    }

    /// Where a node that no bone carries is.
    /// `None` if there is no such node, or if the skeleton has no usable transform.
    fn locate_unmounted(&mut self, skeleton: &Gd<Skeleton3D>) -> Option<Affine3A> {
        Some(
            invert(&drawn_transform(&mut skeleton.clone()))? * drawn_transform(self.node.as_mut()?),
        )
    }

    /// Whether the node hangs from `bone` or from one below it.
    pub fn moves_with(&self, bone: usize, skeleton: &Skeleton3D) -> bool {
        let Some(carrier) = self.bone else { return false };
        ancestry(skeleton, carrier).any(|above| above as usize == bone)
    }

    /// How far the meshes on its attachment reach behind it, along its +Z, in the skeleton's units.
    pub fn extent_behind(&self) -> f32 {
        let Some(node) = &self.node else { return 0.0 };
        let Some(BoneMount { attachment, .. }) = &self.mount else { return 0.0 };
        let on_bone = space_between(node, &attachment.clone().upcast()).unwrap_or_default();
        let behind = |instance: Gd<MeshInstance3D>| {
            let into_node = space_between(&instance.clone().upcast(), node)?;
            let bounds = instance.get_mesh()?.get_aabb();
            let corners = (0..8).map(|corner| bounds.get_corner(corner).glam());
            corners.map(|corner| into_node.transform_point3(corner).z).reduce(f32::max)
        };
        let meshes = descendants_of::<MeshInstance3D>(attachment).into_iter();
        meshes.filter_map(behind).fold(0.0, f32::max) * on_bone.z_axis.length()
    }

    /// The bone that carries the node, as of the last [`Self::pose`].
    pub fn bone(&self) -> Option<i32> {
        self.bone
    }

    /// Whether the node is still in the tree, and hangs from its attachment as it did.
    fn is_current(&self) -> bool {
        self.node.as_ref().is_some_and(|node| node.is_instance_valid() && node.is_inside_tree())
            && self.mount.as_ref().is_none_or(BoneMount::is_intact)
    }

    fn find(modifier: &Node, path: &NodePath, skeleton: &Gd<Skeleton3D>) -> Self {
        let node = NodeRef::find(modifier, path).get().cloned();
        let mount = node.as_ref().and_then(|node| BoneMount::find(node, skeleton));
        Self {
            node,
            is_unset: path.is_empty(),
            bone: None,
            skeleton: Some(skeleton.instance_id()),
            bone_count: skeleton.get_bone_count(),
            mount,
        }
    }
}

/// A node's global transform as it is drawn, between physics ticks too.
pub fn drawn_transform(node: &mut Node3D) -> Affine3A {
    let transform = if node.is_physics_interpolated_and_enabled() {
        node.get_global_transform_interpolated()
    } else {
        node.get_global_transform()
    };
    transform.glam()
}

/// What to say when a path that is set leads nowhere.
fn broken_path_message(property: &str) -> String {
    format!(
        "`{property}` does not lead to a Node3D with a finite transform, or the skeleton's scale is zero. Point it at one, or clear it."
    )
}
