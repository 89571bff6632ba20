//! A solid back and neck for a mount, for as long as a limp rider slides off it. All is in world space.
//!
//! A walker has no collider of its own. This one is on a layer that only that rider lands on.

use super::bodies::collider;
use super::simulation::Simulation;
use crate::bridge::convert::{ToEngine, ToGlam, affine_of, pose_of};
use crate::creature::MountLink;
use crate::whole_body::body_rig::WholeBodyRig;
use crate::whole_body::limits::JointLimits;
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::{Quat, Vec3};
use godot::classes::node::InternalMode;
use godot::classes::{AnimatableBody3D, PhysicsMaterial};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::math::bounds_of;
use skitter_motion::rig::articulation::{Role, Shape};
use std::f32::consts::FRAC_PI_2;

/// The last physics layer.
pub(super) const MOUNT_LAYER: u32 = 1 << 31;
/// The number of pieces in which a capsule's axis is looked along.
const AXIS_STEPS: u32 = 24;

struct Tuning {
    /// The radius of the back, as a fraction of half its width.
    girth_fraction: f32,
    /// The least that is left of a shape that is thinned to clear the rider, as a fraction.
    min_radius_fraction: f32,
    /// Against the rider's bodies.
    friction: f32,
    /// How hard a rider who is still on top is tipped to the side, in m/s². A limp body would otherwise
    /// balance on the back of a mount that stands.
    tipping: f32,
    /// The rider is clear this many leg lengths from the nearest end of the mount.
    clear_distance: f32,
    /// Or else after this many seconds.
    max_time: f32,
}

const TUNING: Tuning = Tuning {
    girth_fraction: 0.9,
    min_radius_fraction: 0.2,
    friction: 0.1,
    tipping: 5.0,
    clear_distance: 2.0,
    max_time: 5.0,
};

/// Dropping it frees the collider.
pub(super) struct MountBody {
    link: MountLink,
    /// Its origin is the seat.
    node: Gd<AnimatableBody3D>,
    /// The farthest that it extends from there, in metres.
    extent: f32,
    /// Which way the rider is tipped: 1 for the mount's right and −1 for its left.
    side: Option<f32>,
    /// In seconds.
    time: f32,
}

impl MountBody {
    /// `None` if the mount has no body.
    pub fn new(link: MountLink, rider: &Simulation) -> Option<Self> {
        let seat = pose_of(link.global_seat(Vec3::ZERO)?.glam())?;
        let in_seat = |shape: Shape| Shape { frame: seat.inverse() * shape.frame, ..shape };
        let rider: Vec<Shape> = rider.shapes().map(in_seat).collect();
        let shapes: Vec<Shape> = shapes_of(&link)?.iter().map(|it| thinned(it, &rider)).collect();
        let mut node = AnimatableBody3D::new_alloc();
        let mut material = PhysicsMaterial::new_gd();
        material.set_friction(TUNING.friction);
        node.set_name("SkitterMountBody");
        node.set_physics_material_override(&material);
        node.set_sync_to_physics(false);
        node.set_collision_layer(MOUNT_LAYER);
        node.set_collision_mask(0);
        node.set_as_top_level(true);
        node.set_transform(affine_of(&seat).engine());
        let mut extent = 0.0_f32;
        for shape in &shapes {
            let mut solid = collider(shape, 1.0);
            solid.set_transform(affine_of(&shape.frame).engine());
            node.add_child(&solid);
            extent = extent.max(shape.frame.position.length() + shape.half.y);
        }
        // Under the mount, it is among the bodies that the mount's own rays pass through.
        link.controller.clone().add_child_ex(&node).internal(InternalMode::BACK).done();
        Some(Self { link, node, extent, side: None, time: 0.0 })
    }

    /// One tick. `size` is the rider's leg length in metres. Returns false once the rider is clear.
    pub fn advance(&mut self, rider: &mut Simulation, size: f32, delta: f32) -> bool {
        self.time += delta;
        let Some(global) = self.link.global_seat(Vec3::ZERO) else { return false };
        let Some(seat) = pose_of(global.glam()).filter(|_| self.node.is_instance_valid()) else {
            return false;
        };
        self.node.set_transform(global);
        let centre = seat.local_point(rider.centre());
        let side = *self.side.get_or_insert(1f32.copysign(centre.x));
        if centre.y > -self.link.half_width() && centre.length() < self.extent {
            rider.push_upper_body(seat.rotation * Vec3::X * (side * TUNING.tipping * delta));
        }
        self.time < TUNING.max_time && centre.length() < self.extent + TUNING.clear_distance * size
    }
}

impl Drop for MountBody {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.node.queue_free();
        }
    }
}

/// A capsule, made as much thinner as the rider's shapes are inside it. Physics would throw them out.
fn thinned(capsule: &Shape, rider: &[Shape]) -> Shape {
    let radius = capsule.half.x;
    let end = capsule.frame.up() * (capsule.half.y - radius);
    let on_axis = (0..=AXIS_STEPS)
        .map(|step| capsule.frame.position + end * (2.0 * step as f32 / AXIS_STEPS as f32 - 1.0));
    let distances = on_axis.flat_map(|point| rider.iter().map(move |shape| shape.distance(point)));
    let room = distances.fold(radius, f32::min).max(TUNING.min_radius_fraction * radius);
    Shape { half: capsule.half - (radius - room), ..*capsule }
}

/// The mount's barrel, neck and head at rest, in the space of its seat and in metres.
fn shapes_of(link: &MountLink) -> Option<Vec<Shape>> {
    let skeleton = link.is_valid().then_some(&link.skeleton)?;
    let body = WholeBodyRig::for_physics(skeleton, &JointLimits::default()).ok()?.body;
    let space = SkeletonSpace::of(skeleton).ok()?;
    let root = pose_of(link.controller.get_global_transform().glam())?;
    let into_seat = (root * Transform { position: link.seat(), ..Transform::IDENTITY }).inverse();
    let shapes_with = |roles: &'static [Role]| {
        body.links.iter().filter(|it| roles.contains(&it.role)).map(|it| Shape {
            frame: into_seat * space.world_pose(it.shape.frame),
            half: it.shape.half * space.scale,
            ..it.shape
        })
    };
    let [low, high] = bounds_of(shapes_with(&[Role::Trunk]).flat_map(|shape| {
        let half = Vec3::from(Vec3::AXES.map(|axis| shape.extent(axis)));
        [shape.frame.position - half, shape.frame.position + half]
    }))?;
    // Two round rods, one on the other, make a barrel that is deeper than it is wide.
    let radius = TUNING.girth_fraction * link.half_width();
    let rod = |height: f32| Shape {
        frame: Transform {
            rotation: Quat::from_rotation_x(FRAC_PI_2),
            position: Vec3::new(0.0, height, low.z.midpoint(high.z)),
        },
        half: Vec3::new(radius, radius.max(0.5 * (high.z - low.z)), radius),
        is_box: false,
    };
    let barrel = [rod(-radius), rod((low.y + radius).min(-radius))];
    Some(barrel.into_iter().chain(shapes_with(&[Role::Neck, Role::Head])).collect())
}
