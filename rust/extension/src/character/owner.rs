//! Finds the node that is the whole character. A body that only carries it, such as the tank under a
//! gunner or the horse under a rider, is not the character's to move or to pass through.

use crate::bridge::convert::{Placement, ToGlam, affine_of};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::shapes::shapes_of;
use crate::bridge::skeleton::{holds_more_than, model_of};
use glam::{Affine3A, Vec3, Vec3Swizzles};
use godot::classes::{PhysicsBody3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::base::math::bounds_of;

/// Whatever is under one of these is a passenger.
const CARRIERS: [&str; 4] = ["TrackedVehicle3D", "VehicleBody3D", "Skeleton3D", "SurfaceCrawler3D"];

/// What tells a character's own body from one that carries it. A character's size is the longest side
/// of the box round its joints.
struct Tuning {
    /// Its own collider is at most this many times as wide as its legs are spread.
    max_width_by_stance: f32,
    /// A wider one also counts, up to this fraction of the character's height.
    max_width_by_height: f32,
    /// So does an upright one, whose width is at most this many times its own height.
    max_upright_aspect: f32,
    /// An upright one is at most this tall, in sizes.
    max_upright_height: f32,
    /// The farthest that the collider reaches below the feet, in sizes.
    max_depth: f32,
    /// For that depth, the size is at least this fraction of the collider's width.
    min_size_by_width: f32,
    /// Another skeleton is a mount if it stands this much lower, in sizes.
    min_mount_drop: f32,
    /// A mount is also larger than this, in sizes.
    min_mount_size: f32,
}

const TUNING: Tuning = Tuning {
    max_width_by_stance: 2.5,
    max_width_by_height: 0.9,
    max_upright_aspect: 1.01,
    max_upright_height: 3.0,
    max_depth: 0.7,
    min_size_by_width: 0.75,
    min_mount_drop: 0.2,
    min_mount_size: 0.5,
};

fn is_carrier(node: &Node) -> bool {
    CARRIERS.iter().any(|&class| node.is_class(class))
}

/// The character's own body, or else the scene that it was instanced in, or else its model.
/// Rays pass through all that is under it.
pub fn character_of(skeleton: &Gd<Skeleton3D>) -> Gd<Node3D> {
    let model = model_of(skeleton);
    let above = std::iter::successors(skeleton.get_parent(), |node| node.get_parent());
    let body = above
        .take_while(|node| !is_carrier(node))
        .find(|node| node.is_class("CharacterBody3D") || node.is_class("RigidBody3D"))
        .map(Gd::cast::<PhysicsBody3D>);
    match body.filter(|body| is_own(body, skeleton)) {
        Some(body) => body.upcast(),
        None => scene_around(&model).unwrap_or_else(|| below_carriers(&model, skeleton)),
    }
}

/// `model`, unless a body or a carrier lies between that and its skeleton, as when a vehicle and its
/// driver are one file. Then it is the driver's own branch.
fn below_carriers(model: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>) -> Gd<Node3D> {
    let mut top = skeleton.clone().upcast::<Node3D>();
    while top != *model
        && let Some(parent) = top.get_parent_node_3d()
        && !parent.is_class("PhysicsBody3D")
        && !is_carrier(&parent)
    {
        top = parent;
    }
    top
}

/// The root of an instanced scene that holds this character and no level, if that is no body.
fn scene_around(model: &Gd<Node3D>) -> Option<Gd<Node3D>> {
    let scene = model.get_parent_node_3d()?;
    let is_current = model.get_tree_or_null()?.get_current_scene() == Some(scene.clone().upcast());
    let is_wrapper = model.get_owner() == Some(scene.clone().upcast())
        && !scene.get_scene_file_path().is_empty()
        && !scene.is_class("CollisionObject3D")
        && !is_carrier(&scene)
        && !holds_more_than(&scene, model);
    (is_wrapper && !is_current).then_some(scene)
}

/// Whether `body` is about the character's size, stands where it does, and holds no mount.
fn is_own(body: &Gd<PhysicsBody3D>, skeleton: &Gd<Skeleton3D>) -> bool {
    let Some(placed) = Placement::of(body.get_global_transform()) else { return true };
    // Everything below is in the body's axes, in metres.
    let into_body = affine_of(&placed.pose.inverse());
    let joints = joints_of(skeleton, &into_body);
    let Some([low, high]) = bounds_of(joints.iter().copied()) else { return true };
    let size = (high - low).max_element();
    let is_mount = |other: &Gd<Skeleton3D>| {
        let other = bounds_of(joints_of(other, &into_body));
        other.is_some_and(|[from, to]| {
            let is_lower = from.y < low.y - TUNING.min_mount_drop * size;
            is_lower && (to - from).max_element() > TUNING.min_mount_size * size
        })
    };
    if descendants_of::<Skeleton3D>(body).iter().any(is_mount) {
        return false;
    }
    let corners = shapes_of(body).into_iter().flat_map(|shape| shape.corners());
    let corners = corners.map(|corner| corner * placed.scale);
    let Some([from, to]) = bounds_of(corners) else { return true };
    let legs = joints.iter().copied().filter(|joint| joint.y <= low.y.midpoint(high.y));
    let stance = bounds_of(legs).map_or(0.0, |[from, to]| (to - from).xz().max_element());
    let width = (to - from).xz().max_element();
    let height = to.y - from.y;
    let fits = width <= TUNING.max_width_by_stance * stance
        || width <= TUNING.max_width_by_height * (high.y - low.y)
        || width <= TUNING.max_upright_aspect * height
            && height <= TUNING.max_upright_height * size;
    fits && low.y - from.y < TUNING.max_depth * size.max(TUNING.min_size_by_width * width)
}

/// Where a skeleton's joints are at rest, in the space that `from_world` leads to.
fn joints_of(skeleton: &Gd<Skeleton3D>, from_world: &Affine3A) -> Vec<Vec3> {
    let space = *from_world * skeleton.get_global_transform().glam();
    let joint = |bone| space.transform_point3(skeleton.get_bone_global_rest(bone).origin.glam());
    (0..skeleton.get_bone_count()).map(joint).collect()
}
