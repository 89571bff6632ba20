//! Reads a model's skeleton, meshes and clips for the analyser.

use super::bones::rest_bones;
use super::clips::sample_clips;
use super::convert::{ToGlam, invert};
use super::node_ref::descendants_of;
use glam::{Affine3A, Vec3};
use godot::classes::mesh::ArrayType;
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::base::scaled::Space;
use skitter_motion::rig::analyse::SkinnedModel;
use skitter_motion::rig::{BoneWeight, Skin, SkinVertex};
use std::collections::HashSet;

/// What one bone index of a mesh stands for.
#[derive(Clone, Copy)]
struct BoneBind {
    bone: usize,
    /// From the mesh's space to the model's, at rest.
    rest: Affine3A,
}

/// A mesh, with a bind for each of its bone indices.
struct BoundMesh {
    instance: Gd<MeshInstance3D>,
    binds: Vec<BoneBind>,
}

/// Reads the skeleton, and the meshes and clips under `root`, which is the skeleton or above it.
/// `space` takes the axes of `root` to those wanted.
pub fn read_model(root: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>, space: &Affine3A) -> SkinnedModel {
    let from_skeleton = *space * space_within(&skeleton.clone().upcast(), root);
    let rests = global_rests(skeleton);
    let mut model = SkinnedModel::new(rest_bones(skeleton, &from_skeleton));
    model.skeleton_axes = Space::new(from_skeleton).rotation;
    model.clips = sample_clips(root, skeleton, &from_skeleton);
    let mut rigid_meshes = Vec::new();
    let mut most_vertices = 0;
    for instance in descendants_of::<MeshInstance3D>(root) {
        let mut binds = binds_of(&instance, skeleton, &rests, root);
        for bind in &mut binds {
            bind.rest = *space * bind.rest;
        }
        let mesh = BoundMesh { instance, binds };
        if mesh.binds.len() == 1 {
            rigid_meshes.push(mesh);
            continue;
        }
        let count = add_mesh(&mut model.skin, &mesh);
        if count > most_vertices {
            most_vertices = count;
            model.bind_pose = bind_pose(&mesh, &model);
        }
    }
    // What is attached to a skinned part is a prop, such as a sword. A robot is all attachments.
    let points = model.skin.points(rests.len());
    let skinned: HashSet<usize> = points.iter().map(|point| point.bone).collect();
    for mesh in &rigid_meshes {
        let bone = mesh.binds[0].bone;
        let parent = model.bones.get(bone).and_then(|bone| bone.parent);
        if !skinned.contains(&bone) && !parent.is_some_and(|parent| skinned.contains(&parent)) {
            add_mesh(&mut model.skin, mesh);
        }
    }
    model
}

/// The vertices of one mesh under `skeleton`, at rest and in the skeleton's space.
pub fn skin_of(instance: &Gd<MeshInstance3D>, skeleton: &Gd<Skeleton3D>) -> Skin {
    let binds = binds_of(instance, skeleton, &global_rests(skeleton), &skeleton.clone().upcast());
    let mut skin = Skin::default();
    add_mesh(&mut skin, &BoundMesh { instance: instance.clone(), binds });
    skin
}

fn global_rests(skeleton: &Gd<Skeleton3D>) -> Vec<Affine3A> {
    (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_global_rest(bone).glam()).collect()
}

/// Where each bone was in the mesh's space when that was bound to it.
fn bind_pose(mesh: &BoundMesh, model: &SkinnedModel) -> Vec<Option<Affine3A>> {
    let mut pose = vec![None; model.bones.len()];
    for bind in mesh.binds.iter().filter(|bind| bind.bone < model.bones.len()) {
        pose[bind.bone] = invert(&bind.rest).map(|into| into * model.bones[bind.bone].affine());
    }
    pose
}

/// Returns how many vertices it has added.
fn add_mesh(skin: &mut Skin, BoundMesh { instance, binds }: &BoundMesh) -> usize {
    let before = skin.vertices.len();
    if let Some(mesh) = instance.get_mesh().filter(|_| !binds.is_empty()) {
        for surface in 0..mesh.get_surface_count() {
            add_surface(skin, &mesh.surface_get_arrays(surface), binds);
        }
    }
    skin.vertices.len() - before
}

fn add_surface(skin: &mut Skin, arrays: &VarArray, binds: &[BoneBind]) {
    let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
    let points: PackedVector3Array = array(ArrayType::VERTEX).try_to().unwrap_or_default();
    let bones: PackedInt32Array = array(ArrayType::BONES).try_to().unwrap_or_default();
    let weights: PackedFloat32Array = array(ArrayType::WEIGHTS).try_to().unwrap_or_default();
    let indices: PackedInt32Array = array(ArrayType::INDEX).try_to().unwrap_or_default();
    let bones = bones.as_slice();
    let weights = weights.as_slice();
    let bones_per_vertex = bones.len().min(weights.len()) / points.len().max(1);
    if bones_per_vertex == 0 && binds.len() > 1 {
        return;
    }
    let vertex = |(index, point): (usize, &Vector3)| {
        if bones_per_vertex == 0 {
            return rest_vertex(point.glam(), [(&binds[0], 1.0)]);
        }
        let slots = index * bones_per_vertex..(index + 1) * bones_per_vertex;
        let influences =
            slots.filter_map(|slot| Some((binds.get(bones[slot] as usize)?, weights[slot])));
        rest_vertex(point.glam(), influences)
    };
    let first = skin.vertices.len() as u32;
    skin.vertices.extend(points.as_slice().iter().enumerate().map(vertex));
    // With no indices, each three vertices are a triangle.
    let mut corners: Vec<u32> = indices.as_slice().iter().map(|&index| index as u32).collect();
    if corners.is_empty() {
        corners.extend(0..points.len() as u32);
    }
    let (triangles, _) = corners.as_chunks::<3>();
    skin.triangles.extend(triangles.iter().map(|it| it.map(|corner| first.saturating_add(corner))));
}

/// A vertex where its weighted binds put it at rest, with its four heaviest bones.
fn rest_vertex<'a>(
    point: Vec3,
    influences: impl IntoIterator<Item = (&'a BoneBind, f32)>,
) -> SkinVertex {
    let mut sum = Vec3::ZERO;
    let mut total = 0.0;
    let mut weights = [BoneWeight::default(); 4];
    for (bind, weight) in influences.into_iter().filter(|&(_, weight)| weight > 0.0) {
        sum += bind.rest.transform_point3(point) * weight;
        total += weight;
        if weight > weights[3].weight {
            weights[3] = BoneWeight { bone: bind.bone as u32, weight };
            weights.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        }
    }
    SkinVertex { position: sum / total, weights }
}

/// From `node`'s space to that of `top`, which is it or an ancestor. It works outside the tree too.
pub fn space_within(node: &Gd<Node3D>, top: &Gd<Node3D>) -> Affine3A {
    let lineage =
        std::iter::successors(Some(node.clone()), |node| node.get_parent()?.try_cast().ok());
    lineage
        .take_while(|node| node != top)
        .fold(Affine3A::IDENTITY, |space, node| node.get_transform().glam() * space)
}

/// A mesh's binds to `skeleton`: one for a mesh on an attachment, and none if no bone moves it.
/// `rests` are the bones' global rest poses.
fn binds_of(
    mesh: &Gd<MeshInstance3D>,
    skeleton: &Gd<Skeleton3D>,
    rests: &[Affine3A],
    model: &Gd<Node3D>,
) -> Vec<BoneBind> {
    let path = mesh.get_skeleton_path();
    let driver = if path.is_empty() || path.is_absolute() {
        mesh.get_parent()
    } else {
        mesh.get_node_or_null(&path)
    };
    let node = mesh.clone().upcast::<Node3D>();
    if driver != Some(skeleton.clone().upcast()) {
        return attachment_bind(&node, skeleton, rests, model).into_iter().collect();
    }
    let space = space_within(&node, model);
    let Some(skin) = mesh.get_skin() else {
        return (0..rests.len()).map(|bone| BoneBind { bone, rest: space }).collect();
    };
    let bind = |index: i32| {
        let name = GString::from(&skin.get_bind_name(index));
        let bone =
            if name.is_empty() { skin.get_bind_bone(index) } else { skeleton.find_bone(&name) };
        match usize::try_from(bone) {
            Ok(bone) if bone < rests.len() => {
                BoneBind { bone, rest: space * rests[bone] * skin.get_bind_pose(index).glam() }
            }
            _ => BoneBind { bone: usize::MAX, rest: Affine3A::IDENTITY },
        }
    };
    (0..skin.get_bind_count()).map(bind).collect()
}

/// The bind of a mesh that is under one of the skeleton's `BoneAttachment3D`s.
fn attachment_bind(
    mesh: &Gd<Node3D>,
    skeleton: &Gd<Skeleton3D>,
    rests: &[Affine3A],
    model: &Gd<Node3D>,
) -> Option<BoneBind> {
    let mut ancestors = std::iter::successors(mesh.get_parent(), |node| node.get_parent());
    let attachment = ancestors.find_map(|node| node.try_cast::<BoneAttachment3D>().ok())?;
    if !skeleton.is_ancestor_of(&attachment) {
        return None;
    }
    let bone = usize::try_from(skeleton.find_bone(&attachment.get_bone_name())).ok()?;
    let bone_rest = space_within(&skeleton.clone().upcast(), model) * *rests.get(bone)?;
    Some(BoneBind { bone, rest: bone_rest * space_within(mesh, &attachment.upcast()) })
}
