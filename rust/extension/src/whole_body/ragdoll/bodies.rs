//! Makes a skeleton's physical bones, and finds them again.

use crate::bridge::convert::{ToEngine, affine_of, invert};
use crate::bridge::node_ref::children_of;
use crate::bridge::physics::FITTED_SCALE;
use crate::whole_body::body_rig::WholeBodyRig;
use crate::whole_body::limits::JointLimits;
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::{Affine3A, Vec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionShape3D, PhysicalBone3D, PhysicalBoneSimulator3D,
    Skeleton3D,
};
use godot::prelude::*;
use skitter_motion::rig::articulation::{Link, Role, Shape};

pub const SIMULATOR_NAME: &str = "SkitterBones";

struct Tuning {
    /// The least that a body weighs, as a fraction of the mean. Joints between very unequal masses
    /// stretch.
    min_mass_fraction: f32,
    /// The most that a person's head weighs, as a fraction of the rest. A cartoon would stand on its own.
    max_head_fraction: f32,
    /// The friction of most bodies.
    friction: f32,
    /// The friction of sprawling legs, which must slide in over the ground to curl.
    sprawling_leg_friction: f32,
    /// The engine's damping of a body's spin, in 1/s.
    angular_damp: f32,
}

const TUNING: Tuning = Tuning {
    min_mass_fraction: 0.4,
    max_head_fraction: 0.2,
    friction: 0.8,
    sprawling_leg_friction: 0.1,
    angular_damp: 1.0,
};

/// A collision shape in metres, at its own origin.
pub(in crate::whole_body) fn collider(shape: &Shape, scale: f32) -> Gd<CollisionShape3D> {
    let half = shape.half * scale;
    let mut node = CollisionShape3D::new_alloc();
    node.set_name("Shape");
    if shape.is_box {
        let mut solid = BoxShape3D::new_gd();
        solid.set_size((2.0 * half).engine());
        node.set_shape(&solid);
    } else {
        let mut solid = CapsuleShape3D::new_gd();
        solid.set_radius(half.x);
        solid.set_height(2.0 * half.y);
        node.set_shape(&solid);
    }
    node
}

/// The simulator that [`build_bodies`] has made for a skeleton.
pub(super) fn simulator_of(skeleton: &Skeleton3D) -> Option<Gd<PhysicalBoneSimulator3D>> {
    children_of::<PhysicalBoneSimulator3D>(skeleton)
        .into_iter()
        .find(|it| it.has_meta(FITTED_SCALE))
}

/// A simulator with a body for each link, to be added to `skeleton`. With a `mass` of 0, that is estimated.
pub fn build_bodies(skeleton: &Gd<Skeleton3D>, mass: f32) -> Result<Gd<Node>, String> {
    let body_rig = WholeBodyRig::for_physics(skeleton, &JointLimits::default())?;
    let links = &body_rig.body.links;
    let scale = SkeletonSpace::of(skeleton)?.scale;
    let mut simulator = PhysicalBoneSimulator3D::new_alloc();
    simulator.set_name(SIMULATOR_NAME);
    simulator.set_meta(FITTED_SCALE, &scale.to_variant());
    // The ragdoll poses the bones itself, and idle bodies then cost nothing and touch nothing.
    simulator.set_active(false);
    let fraction_of = |link: &Link| {
        let is_persons_head = body_rig.body.is_erect && link.role == Role::Head;
        let most = if is_persons_head { TUNING.max_head_fraction * (1.0 - link.mass) } else { 1.0 };
        link.mass.min(most).max(TUNING.min_mass_fraction / links.len() as f32)
    };
    let fractions = links.iter().map(fraction_of);
    let mass_per_fraction = body_rig.mass(mass, scale) / fractions.clone().sum::<f32>();
    for (link, fraction) in links.iter().zip(fractions) {
        let mut body = PhysicalBone3D::new_alloc();
        let name = skeleton.get_bone_name(link.bone as i32);
        let rest = body_rig.rig.skeleton.affine(Some(link.bone));
        let transform =
            affine_of(&link.shape.frame) * Affine3A::from_scale(Vec3::splat(scale.recip()));
        body.set_name(&StringName::from(&name));
        body.set("bone_name", &name.to_variant());
        body.set_body_offset((invert(&rest).unwrap_or_default() * transform).engine());
        body.set_transform(transform.engine());
        body.set_mass(fraction * mass_per_fraction);
        let slides = body_rig.body.is_sprawling && link.chain.is_some();
        body.set_friction(if slides { TUNING.sprawling_leg_friction } else { TUNING.friction });
        body.set_angular_damp(TUNING.angular_damp);
        body.add_child(&collider(&link.shape, scale));
        simulator.add_child(&body);
    }
    Ok(simulator.upcast())
}

/// The body of each link, if it has one. It resizes their shapes for the skeleton's present `scale`.
pub(super) fn find_bodies(
    simulator: &Gd<PhysicalBoneSimulator3D>,
    body_rig: &WholeBodyRig,
    scale: f32,
) -> Vec<Option<Gd<PhysicalBone3D>>> {
    let mut bodies = vec![None; body_rig.body.links.len()];
    let fitted = simulator.get_meta(FITTED_SCALE).try_to::<f32>().ok().filter(|it| it.is_normal());
    let growth = fitted.map_or(1.0, |fitted| scale / fitted);
    for body in children_of::<PhysicalBone3D>(simulator) {
        for mut shape in children_of::<CollisionShape3D>(&body) {
            shape.set_scale(Vector3::splat(growth));
        }
        if let Ok(bone) = usize::try_from(body.get_bone_id())
            && let Some(link) = body_rig.body.link_at(bone)
        {
            bodies[link] = Some(body);
        }
    }
    bodies
}
