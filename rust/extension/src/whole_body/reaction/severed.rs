//! Takes a part out of the skin, and makes a rigid body that looks like it.

use super::part_keeper::SkitterPartKeeper;
use crate::bridge::bones::{add_posed_bone, present_pose};
use crate::bridge::convert::{ToEngine, ToGlam, affine_of, invert, pose_of};
use crate::bridge::model::space_within;
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::bridge::physics::SEVERED_PART;
use crate::whole_body::body_rig::{MIN_MASS, WholeBodyRig, root_of};
use crate::whole_body::ragdoll::{SkitterRagdoll, collider, solids_of};
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::{Affine3A, Vec3};
use godot::classes::node::InternalMode;
use godot::classes::{
    BoneAttachment3D, MeshInstance3D, PhysicalBone3D, PhysicsServer3D, RigidBody3D, Skeleton3D,
};
use godot::prelude::*;
use skitter_motion::rig::Skeleton;
use skitter_motion::rig::articulation::{Link, Shape};
use skitter_motion::{Pose, Transform};

struct Tuning {
    /// The scale of a bone that is gone. At 0, the engine could not invert its pose.
    hidden_scale: f32,
    /// The least that a part weighs, as a fraction of the body.
    min_mass_fraction: f32,
    /// The radius of a part that has no link of its own, in leg lengths.
    fallback_radius: f32,
    /// How fast a part leaves the body, in leg lengths a second. A leg would stay standing otherwise.
    toss_speed: f32,
    /// How fast it tips outward, in rad/s.
    toss_spin: f32,
}

const TUNING: Tuning = Tuning {
    hidden_scale: 1e-3,
    min_mass_fraction: 0.002,
    fallback_radius: 0.03,
    toss_speed: 0.8,
    toss_spin: 3.0,
};

/// A bone that has been cut off, with all that it carries.
#[derive(Default)]
pub(super) struct Cut {
    /// Whether a solver's `remove_leg` has made it. Only that solver can undo it.
    pub is_removed_leg: bool,
    /// The bone's name, which outlasts a change to the skeleton.
    pub name: GString,
    /// Its index, if the skeleton has such a bone.
    pub bone: Option<usize>,
    /// Whether a rigid body has yet to be made for it.
    pub is_waiting_to_drop: bool,
}

impl Cut {
    /// Whether `bone` is in the part that is cut off.
    pub fn takes_off(&self, bone: usize, skeleton: &Skeleton) -> bool {
        self.bone.is_some_and(|top| skeleton.carries(top, bone))
    }
}

/// Shrinks each part that has been cut off into its joint. One that is to drop is drawn once more,
/// for its copy to be made from.
pub(super) fn hide(cuts: &[Cut], pose: &mut Pose) {
    let tops = cuts.iter().filter(|cut| !cut.is_waiting_to_drop).filter_map(|cut| cut.bone);
    for top in tops.clone() {
        // What is inside another cut is left alone, or its scale would dwindle to nothing.
        if tops.clone().all(|other| other == top || !pose.skeleton().carries(other, top)) {
            let mut local = pose.local(top);
            local.scale *= TUNING.hidden_scale;
            pose.set_local(top, local);
        }
    }
}

/// Makes a body where `top` and what it carries are now, and defers adding it beside the creature.
/// `mass` is the whole creature's, in kg.
pub(super) fn drop_part(
    skeleton: &Gd<Skeleton3D>,
    body_rig: &WholeBodyRig,
    top: usize,
    space: &SkeletonSpace,
    mass: f32,
) -> Option<Gd<RigidBody3D>> {
    let root = root_of(skeleton);
    let mut parent = stationary_ancestor(&root)?;
    let pose = present_pose(skeleton, &body_rig.rig.skeleton);
    let part = SeveredPart::new(body_rig, space, &pose, top)?;

    let mut body = part.new_body(&parent, mass);
    inherit_layers(&mut body, skeleton, &root);
    part.toss(&mut body, ragdoll_velocity(skeleton, top));
    let ragdoll_bodies = descendants_of::<PhysicalBone3D>(skeleton).into_iter().map(Gd::upcast);
    for own in solids_of(&root).chain(ragdoll_bodies) {
        PhysicsServer3D::singleton().body_add_collision_exception(body.get_rid(), own.get_rid());
    }
    part.add_colliders(&mut body);
    body.add_child(&part.copy_skeleton(skeleton));
    body.run_deferred_gd(move |body| {
        if parent.is_instance_valid() {
            parent.add_child(&body);
        } else {
            body.clone().queue_free();
        }
    });
    Some(body)
}

/// A part as the skeleton has it in the frame in which it drops.
struct SeveredPart<'a> {
    body_rig: &'a WholeBodyRig,
    space: &'a SkeletonSpace,
    pose: &'a Pose,
    /// The bone that carries the rest of it.
    top: usize,
    /// Its links. A small part, such as a finger, has none.
    links: Vec<&'a Link>,
    /// The origin of its rigid body, in world space.
    origin: Transform,
}

impl<'a> SeveredPart<'a> {
    /// `None` if the pose of its middle cannot be used.
    fn new(
        body_rig: &'a WholeBodyRig,
        space: &'a SkeletonSpace,
        pose: &'a Pose,
        top: usize,
    ) -> Option<Self> {
        let is_carried = |link: &&Link| body_rig.rig.skeleton.carries(top, link.bone);
        let links: Vec<&Link> = body_rig.body.links.iter().filter(is_carried).collect();
        let origin = match links.get(links.len() / 2) {
            Some(middle) => shape_in_world(middle, pose, space)?,
            None => space.world_pose(pose_of(pose.affine(top))?),
        };
        Some(Self { body_rig, space, pose, top, links, origin })
    }

    /// A body with no shapes yet, placed for being added to `parent`.
    fn new_body(&self, parent: &Gd<Node>, creature_mass: f32) -> Gd<RigidBody3D> {
        let mut body = RigidBody3D::new_alloc();
        body.set_name(&self.body_rig.rig.skeleton.name(self.top).replace(['.', ':', '/'], "_"));
        body.set_meta(SEVERED_PART, &true.to_variant());
        let into_parent = match parent.clone().try_cast::<Node3D>() {
            Ok(parent) => invert(&parent.get_global_transform().glam()).unwrap_or_default(),
            Err(_) => Affine3A::IDENTITY,
        };
        body.set_transform((into_parent * affine_of(&self.origin)).engine());

        let mut keeper = SkitterPartKeeper::new_alloc();
        keeper.bind_mut().radius = self.body_rig.body.size * self.space.scale;
        body.add_child_ex(&keeper).internal(InternalMode::BACK).done();
        body.set_use_continuous_collision_detection(true);
        let fraction: f32 = self.links.iter().map(|link| link.mass).sum();
        body.set_mass((creature_mass * fraction.max(TUNING.min_mass_fraction)).max(MIN_MASS));
        body
    }

    /// Throws the body away from the hips, on top of the `velocity` that the part had.
    fn toss(&self, body: &mut Gd<RigidBody3D>, velocity: Vec3) {
        let space = self.space;
        let creature = &self.body_rig.body;
        let hips = space.pose.point(creature.pivot * space.scale);
        let up = space.pose.rotation * creature.stance.up();
        let offset = (self.origin.position - hips).reject_from_normalized(up);
        let outward = offset.normalize_or(up.any_orthonormal_vector());
        let speed = TUNING.toss_speed * creature.size * space.scale;
        body.set_linear_velocity((velocity + outward * speed).engine());
        body.set_angular_velocity((up.cross(outward) * TUNING.toss_spin).engine());
    }

    /// Adds each link's shape, or a ball if it has no links.
    fn add_colliders(&self, body: &mut Gd<RigidBody3D>) {
        for link in &self.links {
            let in_world = shape_in_world(link, self.pose, self.space).unwrap_or(self.origin);
            let mut shape = collider(&link.shape, self.space.scale);
            shape.set_transform(affine_of(&(self.origin.inverse() * in_world)).engine());
            body.add_child(&shape);
        }
        if self.links.is_empty() {
            let half = Vec3::splat(TUNING.fallback_radius * self.body_rig.body.size);
            let ball = Shape { frame: Transform::IDENTITY, half, is_box: false };
            body.add_child(&collider(&ball, self.space.scale));
        }
    }

    /// A copy of the skeleton and its meshes, in which all but this part is shrunk into the stump.
    fn copy_skeleton(&self, skeleton: &Gd<Skeleton3D>) -> Gd<Skeleton3D> {
        let bones = &self.body_rig.rig.skeleton;
        let into_body = affine_of(&self.origin.inverse())
            * affine_of(&self.space.pose)
            * Affine3A::from_scale(Vec3::splat(self.space.scale));
        let mut copy = Skeleton3D::new_alloc();
        copy.set_transform(into_body.engine());
        let stump = Affine3A::from_translation(self.pose.affine(self.top).translation.into())
            * Affine3A::from_scale(Vec3::splat(TUNING.hidden_scale));
        let carried = |bone: usize| {
            let is_carried = bone < bones.len() && bones.carries(self.top, bone);
            is_carried.then(|| self.pose.affine(bone))
        };
        for bone in 0..bones.len() {
            let posed = carried(bone).unwrap_or(stump);
            add_posed_bone(&mut copy, bones.name(bone), &bones.affine(Some(bone)), &posed);
        }
        copy_meshes(skeleton, &mut copy, carried);
        copy
    }
}

/// Where a link's shape is in world space. `None` if its bone's pose cannot be used.
fn shape_in_world(link: &Link, pose: &Pose, space: &SkeletonSpace) -> Option<Transform> {
    let bone = pose_of(pose.affine(link.bone))?;
    Some(space.world_pose(bone * link.rest.inverse() * link.shape.frame))
}

/// Gives a part the layers of the skeleton's ragdoll, or else the mask of the creature's `root`.
fn inherit_layers(body: &mut Gd<RigidBody3D>, skeleton: &Gd<Skeleton3D>, root: &Gd<Node3D>) {
    if let Some(ragdoll) = children_of::<SkitterRagdoll>(skeleton).pop() {
        let layers = ragdoll.bind().configured_layers();
        body.set_collision_layer(layers.layer);
        body.set_collision_mask(layers.mask);
    } else if let Ok(mask) = root.get("collision_mask").try_to::<u32>() {
        // A crawler and a body have the property, but no base class in common.
        body.set_collision_mask(mask);
    }
}

/// The velocity that the skeleton's ragdoll has for a bone, in world space, or else zero.
fn ragdoll_velocity(skeleton: &Gd<Skeleton3D>, bone: usize) -> Vec3 {
    let Some(mut ragdoll) = children_of::<SkitterRagdoll>(skeleton).pop() else {
        return Vec3::ZERO;
    };
    ragdoll.bind_mut().velocity_of(bone).unwrap_or_default()
}

/// The nearest node above `root` that does not move, since a body is dragged along by its parent.
fn stationary_ancestor(root: &Gd<Node3D>) -> Option<Gd<Node>> {
    const MOVING: [&str; 5] =
        ["CharacterBody3D", "RigidBody3D", "AnimatableBody3D", "SurfaceCrawler3D", "Skeleton3D"];
    let above = std::iter::successors(root.get_parent(), |node| node.get_parent());
    let topmost = above.filter(|node| MOVING.iter().any(|&class| node.is_class(class))).last();
    topmost.unwrap_or(root.clone().upcast()).get_parent()
}

/// Gives `copy` the skins of `skeleton`, and the meshes that are attached to the bones for which
/// `carried` gives a pose.
fn copy_meshes(
    skeleton: &Gd<Skeleton3D>,
    copy: &mut Gd<Skeleton3D>,
    carried: impl Fn(usize) -> Option<Affine3A>,
) {
    let mut add = |mesh: &Gd<MeshInstance3D>, transform: Transform3D| {
        let mut mesh_copy = MeshInstance3D::new_alloc();
        mesh_copy.set_mesh(mesh.get_mesh().as_ref());
        mesh_copy.set_skin(mesh.get_skin().as_ref());
        mesh_copy.set_material_override(mesh.get_material_override().as_ref());
        for surface in 0..mesh.get_surface_override_material_count() {
            mesh_copy.set_surface_override_material(
                surface,
                mesh.get_surface_override_material(surface).as_ref(),
            );
        }
        mesh_copy.set_transform(transform);
        mesh_copy.set_skeleton_path(if mesh.get_skin().is_some() { ".." } else { "" });
        copy.add_child(&mesh_copy);
    };
    let visible_meshes = |under: &Node| {
        descendants_of::<MeshInstance3D>(under).into_iter().filter(|it| it.is_visible_in_tree())
    };
    let is_skin = |mesh: &Gd<MeshInstance3D>| {
        mesh.get_skin().is_some() && mesh.get_parent() == Some(skeleton.clone().upcast())
    };
    for mesh in visible_meshes(skeleton).filter(is_skin) {
        add(&mesh, mesh.get_transform());
    }
    for attachment in descendants_of::<BoneAttachment3D>(skeleton) {
        if let Some(bone) = usize::try_from(attachment.get_bone_idx()).ok().and_then(&carried) {
            for mesh in visible_meshes(&attachment) {
                let on_bone = space_within(&mesh.clone().upcast(), &attachment.clone().upcast());
                add(&mesh, (bone * on_bone).engine());
            }
        }
    }
}
