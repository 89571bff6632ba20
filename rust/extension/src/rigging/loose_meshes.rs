//! Has the small parts of a model that no bone moves, such as eyes, follow the bone that they lie on.
//!
//! An artist's tool holds those in place with constraints, which a file keeps only as tracks in its clips.
//! The parts stay where they are in the tree, so that those tracks still find them.

use super::analysis::RigAnalysis;
use super::edit::Edit;
use super::walker::node;
use crate::bridge::convert::{ToEngine, ToGlam, invert};
use crate::bridge::model::space_within;
use crate::bridge::node_ref::descendants_of;
use glam::{Affine3A, Vec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{BoneAttachment3D, MeshInstance3D, RemoteTransform3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::base::math::bounds_of;

/// Lengths are in the diagonal of the box round the skin.
struct Tuning {
    /// The diagonal of the largest part.
    max_size: f32,
    /// The widest gap between the box round a part and the skin.
    max_gap: f32,
}

const TUNING: Tuning = Tuning { max_size: 0.2, max_gap: 0.03 };

/// A node that carries a loose mesh: the mesh itself, or a skeleton of its own.
struct LoosePart {
    node: Gd<Node3D>,
    /// The box round its mesh, in the space of the model's main skeleton.
    bounds: Aabb,
}

/// Adds a `BoneAttachment3D` and a `RemoteTransform3D` for each loose part of `model`.
pub(super) fn attach(
    model: &Gd<Node3D>,
    analysis: &RigAnalysis,
    owner: &Gd<Node>,
    edit: &mut Edit,
) {
    let skeleton = &analysis.skeleton;
    let Some(into_skeleton) = invert(&space_within(&skeleton.clone().upcast(), model)) else {
        return;
    };
    let record = analysis.record();
    // Loose parts were placed for the file's own rest pose, which may not be the one that it stands in.
    let at_rest = |bone: usize, point: Vec3| {
        record.rests[bone].point(record.rig.skeleton.rest(bone).local_point(point))
    };
    let skin: Vec<(usize, Vec3)> =
        record.skin.iter().map(|it| (it.bone, at_rest(it.bone, it.position))).collect();
    let Some([low, high]) = bounds_of(skin.iter().map(|&(_, point)| point)) else { return };
    let size = low.distance(high);

    let mut attached = Vec::new();
    for mesh in descendants_of::<MeshInstance3D>(model) {
        let Some(part) = loose_part(&mesh, skeleton, model, &into_skeleton) else { continue };
        let middle = part.bounds.center().glam();
        let by_distance = |a: &&(usize, Vec3), b: &&(usize, Vec3)| {
            a.1.distance(middle).total_cmp(&b.1.distance(middle))
        };
        let Some(&(bone, nearest)) = skin.iter().min_by(by_distance) else { continue };
        let is_small = part.bounds.size.length() < TUNING.max_size * size;
        let is_on_skin = part.bounds.grow(TUNING.max_gap * size).contains_point(nearest.engine());
        if is_small && is_on_skin && !attached.contains(&part.node) {
            let place = into_skeleton * space_within(&part.node, model);
            follow_bone(&part.node, place, skeleton, bone as i32, owner, edit);
            attached.push(part.node);
        }
    }
}

/// `None` if the main skeleton moves this mesh already, or if the mesh did not come in its file.
fn loose_part(
    mesh: &Gd<MeshInstance3D>,
    main: &Gd<Skeleton3D>,
    model: &Gd<Node3D>,
    into_skeleton: &Affine3A,
) -> Option<LoosePart> {
    let driver = mesh.try_get_node_as::<Skeleton3D>(&mesh.get_skeleton_path());
    let is_moved = main.is_ancestor_of(mesh) || driver.as_ref() == Some(main);
    let own_skeleton = mesh.get_parent()?.try_cast::<Skeleton3D>().ok();
    let node: Gd<Node3D> = own_skeleton.clone().map_or(mesh.clone().upcast(), Gd::upcast);
    if is_moved || node.is_ancestor_of(main) || mesh.get_owner() != main.get_owner() {
        return None;
    }
    let mut place = (*into_skeleton * space_within(&mesh.clone().upcast(), model)).engine();
    if let Some((skeleton, skin)) =
        own_skeleton.zip(mesh.get_skin().filter(|it| it.get_bind_count() > 0))
    {
        let named = skeleton.find_bone(&GString::from(&skin.get_bind_name(0)));
        let bone = if named < 0 { skin.get_bind_bone(0) } else { named };
        if (0..skeleton.get_bone_count()).contains(&bone) {
            place = place * skeleton.get_bone_global_rest(bone) * skin.get_bind_pose(0);
        }
    }
    Some(LoosePart { node, bounds: place * mesh.get_mesh()?.get_aabb() })
}

/// Has `part` follow a bone. `place` is where it is in the skeleton's space.
fn follow_bone(
    part: &Gd<Node3D>,
    place: Affine3A,
    skeleton: &Gd<Skeleton3D>,
    bone: i32,
    owner: &Gd<Node>,
    edit: &mut Edit,
) {
    let Some(into_bone) = invert(&skeleton.get_bone_global_rest(bone).glam()) else { return };
    let mut attachment =
        node::<BoneAttachment3D>(vec![("bone_name", skeleton.get_bone_name(bone).to_variant())]);
    attachment.set_name(&format!("{}Attachment", part.get_name()));
    let path = NodePath::from(&format!("../../{}", skeleton.get_path_to(part)));
    let offset = (into_bone * place).engine();
    attachment.add_child(&node::<RemoteTransform3D>(vec![
        ("transform", offset.to_variant()),
        ("remote_path", path.to_variant()),
    ]));
    let part_node = part.clone().upcast();
    // An undo puts it back where it is now.
    edit.set(&part_node, "transform", part.get_transform().to_variant());
    // Bones move in each drawn frame, and are interpolated already.
    edit.set(&part_node, "physics_interpolation_mode", PhysicsInterpolationMode::OFF.to_variant());
    edit.place(&attachment, &skeleton.clone().upcast(), -1, Some(owner));
}
