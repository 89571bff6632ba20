//! The moving parts of a model, which are nodes or bones, in the space of the node that moves them.

use crate::bridge::convert::{Placement, ToEngine, ToGlam, invert};
use crate::bridge::node_ref::NodeRef;
use crate::bridge::shared_skeleton::SkeletonWatch;
use crate::bridge::skeleton::ancestry;
use glam::Affine3A;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{BoneAttachment3D, Skeleton3D};
use godot::prelude::*;

/// Metadata on a node while it is being moved, so that a copy made meanwhile knows its rest.
const REST_META: &str = "_skitter_rest";

/// A handle to a part of a model.
#[derive(Clone, PartialEq)]
pub enum NodeOrBone {
    Node(Gd<Node3D>),
    Bone(Gd<Skeleton3D>, i32),
}

impl NodeOrBone {
    /// The node at `path`, which `mover` is going to move. `property` names the path in messages.
    pub fn node(mover: &Gd<Node3D>, property: &str, path: &NodePath) -> Result<Self, String> {
        let node: Gd<Node3D> = node_at(mover, property, path)?;
        if node == *mover || node.is_ancestor_of(mover) {
            return Err(format!(
                "`{property}` leads to this node or to one above it, which it cannot move. Put this node beside the parts that it moves."
            ));
        }
        Ok(Self::Node(node))
    }

    /// Its rest transform in `space`, if that is finite and can be inverted.
    pub fn rest_in(&self, space: &Gd<Node3D>) -> Option<Affine3A> {
        let rest = match self {
            Self::Bone(skeleton, bone) => {
                Self::Node(skeleton.clone().upcast()).rest_in(space)?
                    * skeleton.get_bone_global_rest(*bone).glam()
            }
            Self::Node(node) => Self::node_rest_in(node, space)?,
        };
        Placement::of(rest.engine()).map(|_| rest)
    }

    /// Whether it is a descendant of `other`, perhaps through a bone attachment.
    pub fn is_under(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bone(skeleton, bone), Self::Bone(same, above)) => {
                skeleton == same && ancestry(skeleton, *bone).skip(1).any(|it| it == *above)
            }
            (Self::Node(node), Self::Node(above)) => above.is_ancestor_of(node),
            (Self::Node(node), Self::Bone(..)) => self_and_ancestors(node)
                .find_map(|step| attached_bone(&step))
                .is_some_and(|bone| bone == *other || bone.is_under(other)),
            (Self::Bone(skeleton, _), Self::Node(above)) => above.is_ancestor_of(skeleton),
        }
    }

    /// Multiplies local rests up to the common ancestor, so that any moving parts on the way count as
    /// they were modelled.
    fn node_rest_in(node: &Gd<Node3D>, space: &Gd<Node3D>) -> Option<Affine3A> {
        let mut node_in_ancestor = Affine3A::IDENTITY;
        for ancestor in self_and_ancestors(node) {
            if self_and_ancestors(space).any(|it| it == ancestor) {
                let mut space_in_ancestor = Affine3A::IDENTITY;
                for step in self_and_ancestors(space).take_while(|it| *it != ancestor) {
                    space_in_ancestor = step.get_transform().glam() * space_in_ancestor;
                }
                return Some(invert(&space_in_ancestor)? * node_in_ancestor);
            }
            if let Some(bone) = attached_bone(&ancestor) {
                return Some(bone.rest_in(space)? * node_in_ancestor);
            }
            node_in_ancestor = Self::Node(ancestor).local_rest().glam() * node_in_ancestor;
        }
        Some(invert(&space.get_global_transform().glam())? * node_in_ancestor)
    }

    fn local_rest(&self) -> Transform3D {
        match self {
            Self::Node(node) if node.has_meta(REST_META) => {
                node.get_meta(REST_META).try_to().unwrap_or_else(|_| node.get_transform())
            }
            Self::Node(node) => node.get_transform(),
            Self::Bone(skeleton, bone) => skeleton.get_bone_rest(*bone),
        }
    }

    fn parent_id(&self) -> Option<InstanceId> {
        match self {
            Self::Node(node) => node.get_parent().map(|parent| parent.instance_id()),
            Self::Bone(..) => None,
        }
    }
}

/// The node of one class at `path`, or what is wrong.
pub(super) fn node_at<T: Inherits<Node3D>>(
    from: &Gd<Node3D>,
    property: &str,
    path: &NodePath,
) -> Result<Gd<T>, String> {
    let node = NodeRef::find(from, path).get().and_then(|node| node.clone().try_cast().ok());
    node.ok_or_else(|| {
        format!("`{property}` does not lead to a {}. Point it at one.", T::class_id())
    })
}

/// A node and the ones that it moves with, nearest first.
fn self_and_ancestors(node: &Gd<Node3D>) -> impl Iterator<Item = Gd<Node3D>> {
    std::iter::successors(Some(node.clone()), |step| step.get_parent_node_3d())
}

/// The bone that `node` follows, if it is an attachment under its skeleton.
pub(super) fn attached_bone(node: &Gd<Node3D>) -> Option<NodeOrBone> {
    let attachment = node.clone().try_cast::<BoneAttachment3D>().ok()?;
    let skeleton = attachment.get_parent()?.try_cast::<Skeleton3D>().ok()?;
    let bone = attachment.get_bone_idx();
    (0..skeleton.get_bone_count()).contains(&bone).then_some(NodeOrBone::Bone(skeleton, bone))
}

struct MovingPart {
    handle: NodeOrBone,
    local_rest: Transform3D,
    /// In the mover's space.
    rest: Affine3A,
    /// From the mover's space into that of the part's parent at rest.
    into_parent: Affine3A,
    /// The nearest other part among its ancestors.
    carrier: Option<usize>,
    /// A node's parent when it was found.
    parent: Option<InstanceId>,
    /// What a node had before it was taken out of the engine's interpolation.
    interpolation: Option<PhysicsInterpolationMode>,
}

/// The parts that one node moves.
///
/// Adding parts changes nothing in the scene. Once they are claimed, dropping them puts them back
/// at rest.
#[derive(Default)]
pub(super) struct MovingParts {
    parts: Vec<MovingPart>,
    watch: Option<SkeletonWatch>,
    is_claimed: bool,
}

impl MovingParts {
    /// Adds a part. Returns its rest in `space`, or what is wrong with it. All bones must share one
    /// skeleton.
    pub fn add(
        &mut self,
        handle: NodeOrBone,
        space: &Gd<Node3D>,
        name: &str,
    ) -> Result<Affine3A, String> {
        if self.parts.iter().any(|part| part.handle == handle) {
            return Err(format!("{name} is used twice. Give each part one job."));
        }
        let local_rest = handle.local_rest();
        let found = handle.rest_in(space).and_then(|rest| Some((rest, invert(&rest)?)));
        let (rest, from_space) = found.ok_or_else(|| {
            format!("{name} has a scale of zero or a transform that is not finite. Give it a usable one.")
        })?;
        self.parts.push(MovingPart {
            local_rest,
            rest,
            into_parent: local_rest.glam() * from_space,
            carrier: None,
            parent: handle.parent_id(),
            interpolation: None,
            handle,
        });
        Ok(rest)
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Whether any part hangs from another, once they are claimed.
    pub fn has_carriers(&self) -> bool {
        self.parts.iter().any(|part| part.carrier.is_some())
    }

    /// Forgets the parts after the first `count`, before any are claimed.
    pub fn truncate(&mut self, count: usize) {
        self.parts.truncate(count);
    }

    /// Call before posing. Nodes that are posed `every_frame` must not be interpolated as well.
    pub fn claim(&mut self, every_frame: bool) {
        self.is_claimed = true;
        for index in 0..self.parts.len() {
            self.parts[index].carrier = self.carrier_of(index);
            let part = &mut self.parts[index];
            match &mut part.handle {
                NodeOrBone::Node(node) => {
                    node.set_meta(REST_META, &part.local_rest.to_variant());
                    if every_frame {
                        part.interpolation = Some(node.get_physics_interpolation_mode());
                        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
                    }
                }
                NodeOrBone::Bone(skeleton, _) => {
                    self.watch.get_or_insert_with(|| SkeletonWatch::new(skeleton.clone()));
                }
            }
        }
    }

    /// Whether every part is still where it was found in the tree.
    pub fn is_intact(&mut self) -> bool {
        if let Some(watch) = &mut self.watch {
            let is_in_tree = watch.skeleton.is_instance_valid() && watch.skeleton.is_inside_tree();
            if !is_in_tree || watch.take_change(false) {
                return false;
            }
        }
        self.parts.iter().all(|part| match &part.handle {
            NodeOrBone::Node(node) => {
                node.is_instance_valid()
                    && node.is_inside_tree()
                    && part.handle.parent_id() == part.parent
            }
            NodeOrBone::Bone(..) => true,
        })
    }

    /// Moves each part from its rest by the motion at its index, which is in the mover's space. Parts
    /// past the end of `motions` are left alone. The parts must be intact.
    pub fn pose(&mut self, motions: &[Affine3A]) {
        for (part, &motion) in self.parts.iter_mut().zip(motions) {
            let own = part.carrier.map_or(motion, |carrier| motions[carrier].inverse() * motion);
            let local = (part.into_parent * own * part.rest).engine();
            match &mut part.handle {
                NodeOrBone::Node(node) => node.set_transform(local),
                NodeOrBone::Bone(skeleton, bone) => skeleton.set_bone_pose(*bone, local),
            }
        }
    }

    /// From the mover's space to the world's, as the parent of a part carries it. That parent may
    /// be an animated hull bone.
    pub fn space_at(&self, index: usize) -> Affine3A {
        let part = &self.parts[index];
        let parent = match &part.handle {
            NodeOrBone::Node(node) => node
                .get_parent_node_3d()
                .map_or(Affine3A::IDENTITY, |it| it.get_global_transform().glam()),
            NodeOrBone::Bone(skeleton, bone) => {
                let above = ancestry(skeleton, *bone).skip(1);
                let poses = above.map(|bone| skeleton.get_bone_pose(bone).glam());
                skeleton.get_global_transform().glam()
                    * poses.fold(Affine3A::IDENTITY, |below, pose| pose * below)
            }
        };
        parent * part.into_parent
    }

    fn carrier_of(&self, index: usize) -> Option<usize> {
        let find = |handle: NodeOrBone| self.parts.iter().position(|part| part.handle == handle);
        match &self.parts[index].handle {
            NodeOrBone::Node(node) => {
                self_and_ancestors(node).skip(1).find_map(|it| find(NodeOrBone::Node(it)))
            }
            NodeOrBone::Bone(skeleton, bone) => ancestry(skeleton, *bone)
                .skip(1)
                .find_map(|above| find(NodeOrBone::Bone(skeleton.clone(), above))),
        }
    }
}

impl Drop for MovingParts {
    fn drop(&mut self) {
        if !self.is_claimed {
            return;
        }
        for part in &mut self.parts {
            match &mut part.handle {
                NodeOrBone::Node(node) if node.is_instance_valid() => {
                    node.remove_meta(REST_META);
                    // A wheel that has been taken off stays where the game has put it.
                    if node.get_parent().map(|parent| parent.instance_id()) == part.parent {
                        node.set_transform(part.local_rest);
                    }
                    if let Some(mode) = part.interpolation {
                        node.set_physics_interpolation_mode(mode);
                    }
                }
                NodeOrBone::Bone(skeleton, bone)
                    if skeleton.is_instance_valid() && *bone < skeleton.get_bone_count() =>
                {
                    skeleton.reset_bone_pose(*bone);
                }
                _ => {}
            }
        }
    }
}
