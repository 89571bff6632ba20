//! Takes a part out of the skin, and makes a rigid body that looks like it.

use crate::bridge::bones::place_bone;
use crate::bridge::convert::{ToEngine, ToGlam, affine_of, pose_of};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::specimen::space_within;
use crate::whole_body::figure::{Figure, Space, root_of};
use crate::whole_body::ragdoll::collider;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::{BoneAttachment3D, MeshInstance3D, PhysicsBody3D, RigidBody3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::rig::articulation::{Link, Shape};

/// The scale of a bone that is gone. At 0, the engine could not invert its pose.
const GONE: f32 = 1e-3;
/// The least that a part weighs, as a share of the body.
const LIGHTEST: f32 = 0.002;
/// The radius of a part that has no link of its own, in leg lengths.
const SMALLEST: f32 = 0.03;
/// How fast a part leaves the body, in leg lengths and radians a second. A leg would stand otherwise.
const TOSS: (f32, f32) = (0.8, 3.0);

pub(super) struct Cut {
    pub name: GString,
    pub bone: Option<usize>,
    pub is_to_drop: bool,
}

/// Shrinks `top` and all that it carries into its joint.
pub(super) fn hide(skeleton: &mut Skeleton3D, figure: &Figure, top: usize) {
    let (bones, joint) =
        (figure.plan.skeleton(), skeleton.get_bone_global_pose(top as i32).origin.glam());
    for &bone in bones.subtree(top).iter().filter(|&&bone| bone == top || bones.is_loose(bone)) {
        let (index, parent) = (bone as i32, skeleton.get_bone_parent(bone as i32));
        if bone != top {
            place_bone(skeleton, (index, parent), Quat::IDENTITY, joint, 1.0);
        }
        let scale = skeleton.get_bone_pose_scale(index);
        skeleton.set_bone_pose_scale(index, scale * GONE);
    }
}

/// Adds a body beside the creature, where `top` and what it carries are now. `mass` is the creature's.
pub(super) fn drop(
    skeleton: &Gd<Skeleton3D>,
    figure: &Figure,
    top: usize,
    (space, mass): (&Space, f32),
) -> Option<Gd<RigidBody3D>> {
    let (bones, root) = (figure.plan.skeleton(), root_of(skeleton));
    let mut parent = root.get_parent()?;
    let posed = |bone: usize| skeleton.get_bone_global_pose(bone as i32).glam();
    let place = |link: &Link| {
        Some(space.outward(pose_of(posed(link.bone))? * link.rest.inverse() * link.shape.frame))
    };
    let links: Vec<&Link> =
        figure.body.links.iter().filter(|it| bones.carries(top, it.bone)).collect();
    let middle = links
        .get(links.len() / 2)
        .map_or(pose_of(posed(top)).map(|it| space.outward(it)), |it| place(it))?;
    let into_body = affine_of(&middle.inverse())
        * affine_of(&space.pose)
        * Affine3A::from_scale(Vec3::splat(space.scale));
    let mut body = RigidBody3D::new_alloc();
    body.set_name(&bones.name(top).replace(['.', ':', '/'], "_"));
    body.set_as_top_level(true);
    body.set_transform(affine_of(&middle).engine());
    body.set_use_continuous_collision_detection(true);
    body.set_mass((mass * links.iter().map(|link| link.mass).sum::<f32>().max(LIGHTEST)).max(1e-3));
    let hips = space.pose.point(figure.body.pivot * space.scale);
    let up = space.pose.rotation * figure.body.stance.up();
    let outward = (middle.position - hips)
        .reject_from_normalized(up)
        .normalize_or(up.any_orthonormal_vector());
    body.set_linear_velocity((outward * (TOSS.0 * figure.body.size * space.scale)).engine());
    body.set_angular_velocity((up.cross(outward) * TOSS.1).engine());
    let own =
        descendants_of::<PhysicsBody3D>(&root).into_iter().chain(root.clone().try_cast().ok());
    own.for_each(|other| body.add_collision_exception_with(&other));
    for link in &links {
        let mut shape = collider(&link.shape, space.scale);
        shape
            .set_transform(affine_of(&(middle.inverse() * place(link).unwrap_or(middle))).engine());
        body.add_child(&shape);
    }
    if links.is_empty() {
        let half = Vec3::splat(SMALLEST * figure.body.size);
        let ball = Shape { frame: Pose::IDENTITY, half, is_box: false };
        body.add_child(&collider(&ball, space.scale));
    }
    let mut copy = Skeleton3D::new_alloc();
    copy.set_transform(into_body.engine());
    let stump = Affine3A::from_translation(posed(top).translation.into())
        * Affine3A::from_scale(Vec3::splat(GONE));
    for bone in 0..bones.len() {
        let index = copy.add_bone(&skeleton.get_bone_name(bone as i32));
        copy.set_bone_rest(index, skeleton.get_bone_global_rest(index));
        copy.set_bone_pose(
            index,
            if bones.carries(top, bone) { posed(bone) } else { stump }.engine(),
        );
    }
    copy_meshes(skeleton, &mut copy, |bone| bones.carries(top, bone));
    body.add_child(&copy);
    parent.call_deferred("add_child", vslice![body]);
    Some(body)
}

/// Gives `copy` the skins of `skeleton`, and the meshes that are attached to the bones that it `has`.
fn copy_meshes(skeleton: &Gd<Skeleton3D>, copy: &mut Gd<Skeleton3D>, has: impl Fn(usize) -> bool) {
    let mut add = |mesh: &Gd<MeshInstance3D>, transform: Transform3D| {
        let mut twin = MeshInstance3D::new_alloc();
        twin.set_mesh(mesh.get_mesh().as_ref());
        twin.set_skin(mesh.get_skin().as_ref());
        twin.set_material_override(mesh.get_material_override().as_ref());
        for surface in 0..mesh.get_surface_override_material_count() {
            twin.set_surface_override_material(
                surface,
                mesh.get_surface_override_material(surface).as_ref(),
            );
        }
        twin.set_transform(transform);
        twin.set_skeleton_path(if mesh.get_skin().is_some() { ".." } else { "" });
        copy.add_child(&twin);
    };
    let shown = |under: &Node| {
        descendants_of::<MeshInstance3D>(under).into_iter().filter(|it| it.is_visible_in_tree())
    };
    let is_skin = |mesh: &Gd<MeshInstance3D>| {
        mesh.get_skin().is_some() && mesh.get_parent() == Some(skeleton.clone().upcast())
    };
    shown(skeleton).filter(is_skin).for_each(|mesh| add(&mesh, mesh.get_transform()));
    for attachment in descendants_of::<BoneAttachment3D>(skeleton) {
        let bone = attachment.get_bone_idx();
        if (0..skeleton.get_bone_count()).contains(&bone) && has(bone as usize) {
            for mesh in shown(&attachment) {
                let on_bone = space_within(&mesh.clone().upcast(), &attachment.clone().upcast());
                add(&mesh, skeleton.get_bone_global_pose(bone) * on_bone.engine());
            }
        }
    }
}
