//! Reads a model's skeleton and meshes, at rest, for the core to study.

use crate::convert::{Placement, ToEngine, ToGlam};
use crate::node_ref::descendants_of;
use glam::{Affine3A, Vec3};
use godot::classes::mesh::ArrayType;
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::anatomy::{Anatomy, AnatomyError, MAX_BONES, Specimen};
use skitter_motion::body_plan::Bone;

/// Denser surfaces are thinned to this many vertices.
const MOST_VERTICES: usize = 100_000;
/// A vertex counts for every bone that has this much of its weight.
const OWNING_WEIGHT: f32 = 0.34;

/// A model's anatomy, in the model's own axes and at its own scale.
pub struct Study {
    pub anatomy: Anatomy,
    pub skeleton: Gd<Skeleton3D>,
    pub placement: Placement,
    /// From the skeleton's space to the anatomy's.
    pub from_skeleton: Affine3A,
}

impl Study {
    pub fn of(model: &Gd<Node3D>) -> Result<Self, String> {
        let placement = Placement::of(model.get_transform()).ok_or(crate::report::BAD_TRANSFORM)?;
        let mut skeletons = descendants_of::<Skeleton3D>(model);
        skeletons.extend(model.clone().try_cast().ok());
        let skeleton = skeletons.into_iter().max_by_key(|skeleton| skeleton.get_bone_count());
        let skeleton =
            skeleton.ok_or("it has no Skeleton3D. Give it a model with a rigged mesh.")?;
        if skeleton.get_bone_count() as usize > MAX_BONES {
            return Err(explain(AnatomyError::TooLarge, &skeleton));
        }
        let scaled = Affine3A::from_scale(placement.scale);
        let from_skeleton = scaled * space_within(&skeleton.clone().upcast(), model);
        if !Placement::of(from_skeleton.engine()).is_some_and(|found| found.is_even()) {
            return Err("its skeleton's scale is zero, mirrored or not the same on all axes. Give the model and its armature one positive scale.".into());
        }

        let rests: Vec<Affine3A> = (0..skeleton.get_bone_count())
            .map(|bone| skeleton.get_bone_global_rest(bone).glam())
            .collect();
        let bone = |(index, rest): (usize, &Affine3A)| {
            let rest = from_skeleton * *rest;
            let unturned = Pose { position: rest.translation.into(), ..Pose::IDENTITY };
            Bone {
                name: skeleton.get_bone_name(index as i32).to_string(),
                parent: usize::try_from(skeleton.get_bone_parent(index as i32)).ok(),
                rest: Placement::of(rest.engine()).map_or(unturned, |rest| rest.pose),
            }
        };
        let mut specimen = Specimen::new(rests.iter().enumerate().map(bone).collect());
        specimen.likely_ups.push(placement.pose.rotation.conjugate() * Vec3::Y);
        for mesh in descendants_of::<MeshInstance3D>(model) {
            let bindings = bindings(&mesh, &skeleton, &rests, model);
            let bindings: Vec<_> =
                bindings.into_iter().map(|(bone, bind)| (bone, scaled * bind)).collect();
            add_skin(&mesh, &bindings, &mut specimen);
        }
        let anatomy = Anatomy::of(&specimen).map_err(|error| explain(error, &skeleton))?;
        Ok(Self { anatomy, skeleton, placement, from_skeleton })
    }
}

fn explain(error: AnatomyError, skeleton: &Skeleton3D) -> String {
    match error {
        AnatomyError::BadBone(bone) => format!(
            "the rest pose of the bone \"{}\" is not finite. Mend it in the model.",
            skeleton.get_bone_name(bone as i32)
        ),
        AnatomyError::NoStance(_) => format!(
            "{error}. Give it a standing rest pose, or add the legs to a SpiderLegIK3D by hand."
        ),
        _ => format!("{error}. Use a model with 2 to 32 legs of two or more bones each."),
    }
}

/// From `node`'s space to that of `top`, which is it or an ancestor. It works outside the tree too.
pub fn space_within(node: &Gd<Node3D>, top: &Gd<Node3D>) -> Affine3A {
    let above =
        std::iter::successors(Some(node.clone()), |node| node.get_parent()?.try_cast().ok());
    above
        .take_while(|node| node != top)
        .fold(Affine3A::IDENTITY, |space, node| node.get_transform().glam() * space)
}

/// For each of a mesh's binds: the bone, and what takes its vertices to the model's space at rest.
fn bindings(
    mesh: &Gd<MeshInstance3D>,
    skeleton: &Gd<Skeleton3D>,
    rests: &[Affine3A],
    model: &Gd<Node3D>,
) -> Vec<(usize, Affine3A)> {
    let node = mesh.clone().upcast::<Node3D>();
    let rest_of = |bone: i32| Some((bone as usize, *rests.get(usize::try_from(bone).ok()?)?));
    let nothing = (usize::MAX, Affine3A::IDENTITY);
    let path = mesh.get_skeleton_path();
    let driver = if path.is_empty() || path.is_absolute() {
        mesh.get_parent()
    } else {
        mesh.get_node_or_null(&path)
    };
    let space = space_within(&node, model);
    if driver == Some(skeleton.clone().upcast()) {
        let Some(skin) = mesh.get_skin() else {
            return (0..rests.len()).map(|bone| (bone, space)).collect();
        };
        let bind = |bind: i32| {
            let name = GString::from(&skin.get_bind_name(bind));
            let bone =
                if name.is_empty() { skin.get_bind_bone(bind) } else { skeleton.find_bone(&name) };
            rest_of(bone).map_or(nothing, |(bone, rest)| {
                (bone, space * rest * skin.get_bind_pose(bind).glam())
            })
        };
        return (0..skin.get_bind_count()).map(bind).collect();
    }
    let mut above = std::iter::successors(mesh.get_parent(), |node| node.get_parent());
    let attachment = above.find_map(|node| node.try_cast::<BoneAttachment3D>().ok());
    let rigid = attachment.filter(|attachment| skeleton.is_ancestor_of(attachment)).and_then(
        |attachment| {
            let (bone, rest) = rest_of(skeleton.find_bone(&attachment.get_bone_name()))?;
            let skeleton = space_within(&skeleton.clone().upcast(), model);
            Some((bone, skeleton * rest * space_within(&node, &attachment.upcast())))
        },
    );
    rigid.into_iter().collect()
}

fn add_skin(instance: &MeshInstance3D, bindings: &[(usize, Affine3A)], specimen: &mut Specimen) {
    let Some(mesh) = instance.get_mesh().filter(|_| !bindings.is_empty()) else { return };
    for surface in 0..mesh.get_surface_count() {
        let arrays = mesh.surface_get_arrays(surface);
        let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
        let vertices: PackedVector3Array = array(ArrayType::VERTEX).try_to().unwrap_or_default();
        let binds: PackedInt32Array = array(ArrayType::BONES).try_to().unwrap_or_default();
        let weights: PackedFloat32Array = array(ArrayType::WEIGHTS).try_to().unwrap_or_default();
        let indices: PackedInt32Array = array(ArrayType::INDEX).try_to().unwrap_or_default();
        let (vertices, binds, weights) =
            (vertices.as_slice(), binds.as_slice(), weights.as_slice());
        let per_vertex = binds.len().min(weights.len()) / vertices.len().max(1);
        if per_vertex == 0 && bindings.len() > 1 {
            continue;
        }
        let influences = |vertex: usize| {
            let slots = vertex * per_vertex..(vertex + 1) * per_vertex;
            let skinned = slots.filter_map(|slot| {
                Some((bindings.get(*binds.get(slot)? as usize)?, weights[slot]))
            });
            skinned
                .chain((per_vertex == 0).then_some((&bindings[0], 1.0)))
                .filter(|(_, weight)| *weight > 0.0)
        };
        let owner = |vertex: usize| {
            influences(vertex).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(bind, _)| bind.0)
        };
        for vertex in (0..vertices.len()).step_by(vertices.len().div_ceil(MOST_VERTICES).max(1)) {
            let moved = influences(vertex)
                .map(|(bind, weight)| bind.1.transform_point3(vertices[vertex].glam()) * weight);
            let point =
                moved.sum::<Vec3>() / influences(vertex).map(|(_, weight)| weight).sum::<f32>();
            let main = owner(vertex);
            let owners = influences(vertex)
                .filter(|(bind, weight)| *weight >= OWNING_WEIGHT || Some(bind.0) == main);
            specimen.skin.extend(owners.map(|(bind, _)| (point, bind.0)));
        }
        let corner = |corner: usize| indices.get(corner).map_or(corner, |index| index as usize);
        let corners = if indices.is_empty() { vertices.len() } else { indices.len() };
        for triangle in (0..corners / 3).filter(|_| per_vertex > 0) {
            let [a, b, c] = [0, 1, 2].map(|offset| owner(corner(3 * triangle + offset)));
            let seams = [a.zip(b), b.zip(c), c.zip(a)].into_iter().flatten();
            specimen.seams.extend(seams.filter(|(from, to)| from != to));
        }
        specimen.seams.sort_unstable();
        specimen.seams.dedup();
    }
}
