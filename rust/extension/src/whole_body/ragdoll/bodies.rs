//! Makes a skeleton's physical bones, and finds them again.

use crate::bridge::convert::{ToEngine, ToGlam, affine_of, invert};
use crate::bridge::node_ref::children_of;
use crate::whole_body::figure::{Figure, Space};
use crate::whole_body::limits::Limits;
use glam::{Affine3A, Vec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionShape3D, PhysicalBone3D, PhysicalBoneSimulator3D,
    Skeleton3D,
};
use godot::prelude::*;
use skitter_motion::rig::articulation::Shape;

const NAME: &str = "SkitterBones";
/// On the simulator: the skeleton's scale when its shapes were fitted.
const SCALE: &str = "skitter_scale";
/// The least that a body weighs, against the mean. Joints between very unequal masses stretch.
const LIGHTEST: f32 = 0.4;
/// The second is for sprawling legs, which must slide in over the ground to curl.
const FRICTION: (f32, f32) = (0.8, 0.1);
const ANGULAR_DAMP: f32 = 1.0;

/// A collision shape in metres, at its own origin.
pub(in crate::whole_body) fn collider(shape: &Shape, scale: f32) -> Gd<CollisionShape3D> {
    let (mut node, half) = (CollisionShape3D::new_alloc(), shape.half * scale);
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

pub(super) fn simulator_of(skeleton: &Skeleton3D) -> Option<Gd<PhysicalBoneSimulator3D>> {
    children_of::<PhysicalBoneSimulator3D>(skeleton).into_iter().find(|it| it.has_meta(SCALE))
}

/// A simulator with a body for each link, to be added to `skeleton`. With a `mass` of 0, that is estimated.
pub fn build_bodies(skeleton: &Gd<Skeleton3D>, mass: f32) -> Result<Gd<Node>, String> {
    let (figure, _) = Figure::find(skeleton, (true, &Limits::default()), &[])?;
    let (links, scale) = (&figure.body.links, Space::of(skeleton)?.scale);
    let mut simulator = PhysicalBoneSimulator3D::new_alloc();
    simulator.set_name(NAME);
    simulator.set_meta(SCALE, &scale.to_variant());
    // The ragdoll poses the bones itself, and idle bodies then cost nothing and touch nothing.
    simulator.set_active(false);
    let shares = links.iter().map(|link| link.mass.max(LIGHTEST / links.len() as f32));
    let unit = figure.mass(mass, scale) / shares.clone().sum::<f32>();
    for (link, share) in links.iter().zip(shares) {
        let (mut body, name) =
            (PhysicalBone3D::new_alloc(), skeleton.get_bone_name(link.bone as i32));
        let rest = skeleton.get_bone_global_rest(link.bone as i32).glam();
        let place = affine_of(&link.shape.frame) * Affine3A::from_scale(Vec3::splat(scale.recip()));
        body.set_name(&StringName::from(&name));
        body.set("bone_name", &name.to_variant());
        body.set_body_offset((invert(&rest).unwrap_or_default() * place).engine());
        body.set_transform(place.engine());
        body.set_mass(share * unit);
        body.set_friction(if figure.body.is_sprawling && link.chain.is_some() {
            FRICTION.1
        } else {
            FRICTION.0
        });
        body.set_angular_damp(ANGULAR_DAMP);
        body.add_child(&collider(&link.shape, scale));
        simulator.add_child(&body);
    }
    Ok(simulator.upcast())
}

/// The body of each link, if it has one. Their shapes are scaled as the skeleton has been since.
pub(super) fn find_bodies(
    simulator: &Gd<PhysicalBoneSimulator3D>,
    figure: &Figure,
    scale: f32,
) -> Vec<Option<Gd<PhysicalBone3D>>> {
    let mut bodies = vec![None; figure.body.links.len()];
    let fitted = simulator.get_meta(SCALE).try_to::<f32>().ok().filter(|it| it.is_normal());
    let growth = fitted.map_or(1.0, |fitted| scale / fitted);
    for body in children_of::<PhysicalBone3D>(simulator) {
        for mut shape in children_of::<CollisionShape3D>(&body) {
            shape.set_scale(Vector3::splat(growth));
        }
        if let Some(link) =
            usize::try_from(body.get_bone_id()).ok().and_then(|it| figure.body.link_at(it))
        {
            bodies[link] = Some(body);
        }
    }
    bodies
}
