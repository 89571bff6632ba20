//! A ragdoll's bodies as hit boxes. Physics has no part in it, so they are where the skin is drawn.

use super::standing_colliders::is_unseen;
use super::{SkitterRagdoll, bodies};
use crate::bridge::convert::{Placement, ToEngine, ToGlam, affine_of, invert};
use crate::bridge::node_ref::children_of;
use crate::bridge::report::flush;
use crate::bridge::shared_skeleton::SharedSkeleton;
use crate::bridge::shown::{SkitterShownReader, shown_pose};
use crate::bridge::turn::Turn;
use crate::character::drawn_transform;
use crate::whole_body::body_rig::{WholeBodyRig, root_of};
use glam::Vec3;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionShape3D, PhysicalBone3D, PhysicalBoneSimulator3D, Shape3D,
    SphereShape3D,
};
use godot::prelude::*;
use skitter_motion::rig::articulation::Shape;
use skitter_motion::solve::whole::{BodyPart, HitBox, Shot, fitted_hit_boxes};
use std::rc::Rc;

/// Every ragdoll of a running game is in this group.
pub(in crate::whole_body) const HITTABLE_GROUP: &str = "_skitter_hittable";

/// What a ragdoll keeps for shots, until it leaves the tree.
#[derive(Default)]
pub(super) struct HitWatch {
    /// `None` until its skeleton has been updated once.
    shared: Option<Rc<SharedSkeleton>>,
    reader: Option<Gd<SkitterShownReader>>,
    /// The creature's root, once a shot has needed it.
    root: Option<Gd<Node3D>>,
}

impl HitWatch {
    /// Call in each of the engine's updates.
    #[inline]
    pub fn update(&mut self, turn: &Turn) {
        let shared = self.shared.get_or_insert_with(|| turn.shared().clone());
        let mut stack = shared.stack.borrow_mut();
        stack.shown.is_wanted = true;
        let needs_reader = stack.shown.is_incomplete || stack.has_foreign_member();
        drop(stack);
        if needs_reader != self.reader.is_some() {
            self.reader = needs_reader.then(|| SkitterShownReader::start(shared));
        }
    }
}

/// Where a ray has met a creature.
pub(in crate::whole_body) struct BodyHit {
    /// How far along the ray it is, from 0 to 1.
    pub fraction: f32,
    /// In world space.
    pub normal: Vec3,
    pub part: BodyPart,
    pub bone_name: GString,
}

impl SkitterRagdoll {
    /// Casts a ray that is in world space at the pose that is shown.
    pub(in crate::whole_body) fn cast_ray(&mut self, from: Vec3, to: Vec3) -> Option<BodyHit> {
        if let Err(problem) = self.refresh_binding() {
            self.reporter.problem(&problem);
            self.stop();
            flush!(self);
        }
        let bound = self.binding.bound().ok()?;
        let body = &bound.part.body;
        let into_world = drawn_transform(&mut bound.skeleton.clone());
        let from_world = invert(&into_world)?;
        let shot =
            Shot { from: from_world.transform_point3(from), to: from_world.transform_point3(to) };
        let shared = self.hit_watch.shared.clone();
        let shared = shared.unwrap_or_else(|| SharedSkeleton::of(bound.skeleton));
        let pose = shown_pose(&shared, &bound.rig.skeleton);
        if !shot.passes_near(body, &pose) {
            return None;
        }
        let hit = match bodies::simulator_of(bound.skeleton) {
            Some(simulator) => shot.cast(body, hit_boxes_of(&simulator, bound.part), &pose),
            None => shot.cast(body, fitted_hit_boxes(body), &pose),
        }?;
        Some(BodyHit {
            fraction: hit.fraction,
            normal: into_world.transform_vector3(hit.normal).normalize_or_zero(),
            part: BodyPart::of(body, hit.link),
            bone_name: bound.skeleton.get_bone_name(body.links[hit.link].bone as i32),
        })
    }

    /// The node that is the whole creature.
    pub(in crate::whole_body) fn root(&mut self) -> Option<Gd<Node3D>> {
        let skeleton = self.binding.skeleton()?;
        Some(self.hit_watch.root.get_or_insert_with(|| root_of(skeleton)).clone())
    }

    /// Whether the hit boxes replace `collider`: it is one of the bodies, or the creature's capsule.
    pub(in crate::whole_body) fn stands_in_for(&mut self, collider: &Gd<Node>) -> bool {
        let (Some(root), Ok(bound)) = (self.root(), self.binding.bound()) else { return false };
        if collider.is_class("PhysicalBone3D") {
            return bound.skeleton.is_ancestor_of(collider);
        }
        let is_own = root.instance_id() == collider.instance_id() || root.is_ancestor_of(collider);
        is_own && is_unseen(collider, bound.skeleton)
    }
}

/// The shapes that the bodies have now, since a user may have edited them.
fn hit_boxes_of(simulator: &PhysicalBoneSimulator3D, body_rig: &WholeBodyRig) -> Vec<HitBox> {
    let mut boxes = Vec::new();
    for node in children_of::<PhysicalBone3D>(simulator) {
        let Ok(bone) = usize::try_from(node.get_bone_id()) else { continue };
        let Some(link) = body_rig.body.owner(bone) else { continue };
        let at_rest = body_rig.rig.skeleton.affine(Some(bone)) * node.get_body_offset().glam();
        for collider in children_of::<CollisionShape3D>(&node) {
            // A collider's own scale only makes up for that of the skeleton, which physics ignores.
            if !collider.is_disabled()
                && let Some(solid) = collider.get_shape().and_then(shape_of)
                && let Some(local) = Placement::of(collider.get_transform())
                && let unscaled = at_rest * affine_of(&local.pose)
                && let Some(placed) = Placement::of(unscaled.engine())
            {
                let half = solid.half * placed.scale.y;
                boxes.push(HitBox { link, shape: Shape { frame: placed.pose, half, ..solid } });
            }
        }
    }
    boxes
}

/// A box, a capsule or a ball as it is, and any other shape as the box round it.
fn shape_of(shape: Gd<Shape3D>) -> Option<Shape> {
    let cuboid = |half: Vec3| Shape { half, is_box: true, ..Shape::default() };
    let capsule = |radius: f32, half_height: f32| Shape {
        half: Vec3::new(radius, half_height, radius),
        ..Shape::default()
    };
    Some(match_class! { shape,
        it @ BoxShape3D => cuboid(0.5 * it.get_size().glam()),
        it @ CapsuleShape3D => capsule(it.get_radius(), 0.5 * it.get_height()),
        it @ SphereShape3D => capsule(it.get_radius(), it.get_radius()),
        other => {
            let bounds = other.get_debug_mesh()?.get_aabb();
            cuboid(bounds.position.glam().abs().max(bounds.end().glam().abs()))
        }
    })
}
