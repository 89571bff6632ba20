//! The moving parts of a model, which are nodes or bones, in the space of the node that moves them.

use crate::bridge::convert::{Placement, ToEngine, ToGlam, invert};
use crate::bridge::node_ref::NodeRef;
use crate::bridge::skeleton::{SkeletonWatch, ancestry};
use glam::Affine3A;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{BoneAttachment3D, Skeleton3D};
use godot::prelude::*;

/// Metadata on a node while it is being moved, so that a copy made meanwhile knows its rest.
const REST: &str = "_skitter_rest";

#[derive(Clone, PartialEq)]
pub enum Joint {
    Node(Gd<Node3D>),
    Bone(Gd<Skeleton3D>, i32),
}

impl Joint {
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

    /// Where it is at rest, in `space`.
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

    /// Whether it hangs from `other`.
    pub fn is_under(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bone(skeleton, bone), Self::Bone(same, above)) => {
                skeleton == same && ancestry(skeleton, *bone).skip(1).any(|it| it == *above)
            }
            (Self::Node(node), Self::Node(above)) => above.is_ancestor_of(node),
            (Self::Node(node), Self::Bone(..)) => lineage(node)
                .find_map(|step| attached_bone(&step))
                .is_some_and(|bone| bone == *other || bone.is_under(other)),
            (Self::Bone(skeleton, _), Self::Node(above)) => above.is_ancestor_of(skeleton),
        }
    }

    /// Climbs by local rests, so that parts above it count as they were modelled.
    fn node_rest_in(node: &Gd<Node3D>, space: &Gd<Node3D>) -> Option<Affine3A> {
        let mut below = Affine3A::IDENTITY;
        for step in lineage(node) {
            if lineage(space).any(|it| it == step) {
                let down = lineage(space).take_while(|it| *it != step);
                let down = down.fold(Affine3A::IDENTITY, |all, it| it.get_transform().glam() * all);
                return Some(invert(&down)? * below);
            } else if let Some(bone) = attached_bone(&step) {
                return Some(bone.rest_in(space)? * below);
            }
            below = Self::Node(step).local_rest().glam() * below;
        }
        Some(invert(&space.get_global_transform().glam())? * below)
    }

    fn local_rest(&self) -> Transform3D {
        match self {
            Self::Node(node) if node.has_meta(REST) => {
                node.get_meta(REST).try_to().unwrap_or_else(|_| node.get_transform())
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
fn lineage(node: &Gd<Node3D>) -> impl Iterator<Item = Gd<Node3D>> {
    std::iter::successors(Some(node.clone()), |step| step.get_parent_node_3d())
}

/// The bone that `node` follows, if it is an attachment under its skeleton.
pub(super) fn attached_bone(node: &Gd<Node3D>) -> Option<Joint> {
    let attachment = node.clone().try_cast::<BoneAttachment3D>().ok()?;
    let skeleton = attachment.get_parent()?.try_cast::<Skeleton3D>().ok()?;
    let bone = attachment.get_bone_idx();
    (0..skeleton.get_bone_count()).contains(&bone).then_some(Joint::Bone(skeleton, bone))
}

struct Part {
    joint: Joint,
    local_rest: Transform3D,
    /// In the mover's space, and from there into the space of its parent at rest.
    rest: Affine3A,
    into_parent: Affine3A,
    /// The nearest other part that it hangs from.
    carrier: Option<usize>,
    parent: Option<InstanceId>,
    /// What a node had before it was taken out of the engine's interpolation.
    interpolation: Option<PhysicsInterpolationMode>,
}

/// Finding parts changes nothing. Once they are claimed, dropping them puts them back at rest.
#[derive(Default)]
pub(super) struct Parts {
    parts: Vec<Part>,
    watch: Option<SkeletonWatch>,
    is_claimed: bool,
}

impl Parts {
    /// Returns its rest in `space`, or what is wrong with it. All bones must share one skeleton.
    pub fn add(
        &mut self,
        joint: Joint,
        space: &Gd<Node3D>,
        name: &str,
    ) -> Result<Affine3A, String> {
        if self.parts.iter().any(|part| part.joint == joint) {
            return Err(format!("{name} is used twice. Give each part one job."));
        }
        let local_rest = joint.local_rest();
        let found = joint.rest_in(space).and_then(|rest| Some((rest, invert(&rest)?)));
        let (rest, from_space) = found.ok_or_else(|| {
            format!("{name} has a scale of zero or a transform that is not finite. Give it a usable one.")
        })?;
        let (into_parent, parent) = (local_rest.glam() * from_space, joint.parent_id());
        let (carrier, interpolation) = (None, None);
        self.parts.push(Part {
            joint,
            local_rest,
            rest,
            into_parent,
            carrier,
            parent,
            interpolation,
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
            match &mut part.joint {
                Joint::Node(node) => {
                    node.set_meta(REST, &part.local_rest.to_variant());
                    if every_frame {
                        part.interpolation = Some(node.get_physics_interpolation_mode());
                        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
                    }
                }
                Joint::Bone(skeleton, _) => {
                    self.watch.get_or_insert_with(|| SkeletonWatch::new(skeleton.clone()));
                }
            }
        }
    }

    /// Whether every part is still where it was found in the tree.
    pub fn is_intact(&mut self) -> bool {
        let is_there = |node: &Gd<Skeleton3D>| node.is_instance_valid() && node.is_inside_tree();
        self.watch
            .as_mut()
            .is_none_or(|watch| is_there(&watch.skeleton) && !watch.take_change(false))
            && self.parts.iter().all(|part| match &part.joint {
                Joint::Node(node) => {
                    node.is_instance_valid()
                        && node.is_inside_tree()
                        && part.joint.parent_id() == part.parent
                }
                Joint::Bone(..) => true,
            })
    }

    /// Moves each part from its rest by its own of `motions`, as far as those go. The parts must be intact.
    pub fn pose(&mut self, motions: &[Affine3A]) {
        for (part, &motion) in self.parts.iter_mut().zip(motions) {
            let own = part.carrier.map_or(motion, |carrier| motions[carrier].inverse() * motion);
            let local = (part.into_parent * own * part.rest).engine();
            match &mut part.joint {
                Joint::Node(node) => node.set_transform(local),
                Joint::Bone(skeleton, bone) => skeleton.set_bone_pose(*bone, local),
            }
        }
    }

    /// From the mover's space to the world's, as carried by what a part hangs from, such as an
    /// animated hull bone.
    pub fn space_at(&self, index: usize) -> Affine3A {
        let part = &self.parts[index];
        let parent = match &part.joint {
            Joint::Node(node) => node
                .get_parent_node_3d()
                .map_or(Affine3A::IDENTITY, |it| it.get_global_transform().glam()),
            Joint::Bone(skeleton, bone) => {
                let above = ancestry(skeleton, *bone).skip(1);
                let poses = above.map(|bone| skeleton.get_bone_pose(bone).glam());
                skeleton.get_global_transform().glam()
                    * poses.fold(Affine3A::IDENTITY, |below, pose| pose * below)
            }
        };
        parent * part.into_parent
    }

    fn carrier_of(&self, index: usize) -> Option<usize> {
        let find = |joint: Joint| self.parts.iter().position(|part| part.joint == joint);
        match &self.parts[index].joint {
            Joint::Node(node) => lineage(node).skip(1).find_map(|it| find(Joint::Node(it))),
            Joint::Bone(skeleton, bone) => ancestry(skeleton, *bone)
                .skip(1)
                .find_map(|above| find(Joint::Bone(skeleton.clone(), above))),
        }
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        for part in self.parts.iter_mut().filter(|_| self.is_claimed) {
            match &mut part.joint {
                Joint::Node(node) if node.is_instance_valid() => {
                    node.remove_meta(REST);
                    // A wheel that has been taken off stays where the game has put it.
                    if node.get_parent().map(|parent| parent.instance_id()) == part.parent {
                        node.set_transform(part.local_rest);
                    }
                    if let Some(mode) = part.interpolation {
                        node.set_physics_interpolation_mode(mode);
                    }
                }
                Joint::Bone(skeleton, bone)
                    if skeleton.is_instance_valid() && *bone < skeleton.get_bone_count() =>
                {
                    skeleton.reset_bone_pose(*bone);
                }
                _ => {}
            }
        }
    }
}
