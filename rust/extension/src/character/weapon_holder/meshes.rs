//! Reads the meshes of a weapon, once for all weapons that are made of the same ones.

use crate::bridge::convert::ToGlam;
use crate::bridge::memory::Memory;
use crate::bridge::node_ref::{children_of, space_between};
use glam::{Affine3A, Quat, Vec3};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::weapon::Gun;
use std::sync::Arc;

/// The kinds of gun that are remembered. Each takes under a megabyte.
const CAPACITY: usize = 32;

static GUNS: Memory<GunKey, Option<Gun>> = Memory::new(CAPACITY);

#[derive(PartialEq)]
struct GunKey {
    meshes: Vec<(InstanceId, Aabb, Affine3A)>,
    axes: Option<Quat>,
}

/// One mesh of a weapon.
struct Part {
    mesh: Gd<Mesh>,
    /// From the mesh's space to the weapon's.
    space: Affine3A,
    /// What each bone index does to a vertex, if it is skinned.
    binds: Vec<Affine3A>,
}

/// The gun that `weapon` shows, in its own space times `stretch`, if it shows anything.
pub(super) fn read_gun(weapon: &Gd<Node3D>, stretch: Vec3, axes: Option<Quat>) -> Arc<Option<Gun>> {
    let mut parts = Vec::new();
    add_parts(weapon, Affine3A::from_scale(stretch), &mut parts);
    let meshes = parts.iter().map(|it| (it.mesh.instance_id(), it.mesh.get_aabb(), it.space));
    GUNS.get_or_make(GunKey { meshes: meshes.collect(), axes }, |_| {
        let triangles: Vec<_> = parts.iter().flat_map(Part::triangles).collect();
        Gun::read(&triangles, axes)
    })
}

/// What is hidden, or hangs from a marker as a flash or a laser does, is no part of the gun.
fn add_parts(node: &Gd<Node3D>, space: Affine3A, parts: &mut Vec<Part>) {
    if let Ok(instance) = node.clone().try_cast::<MeshInstance3D>() {
        let binds = binds_of(&instance).unwrap_or_default();
        parts.extend(instance.get_mesh().map(|mesh| Part { mesh, space, binds }));
    } else if node.is_class("CSGShape3D") {
        let built = node.clone().call("get_meshes", &[]).try_to::<VarArray>().unwrap_or_default();
        let mesh = built.get(1).and_then(|mesh| mesh.try_to().ok());
        parts.extend(mesh.map(|mesh| Part { mesh, space, binds: Vec::new() }));
    }
    for child in children_of::<Node3D>(node) {
        if child.is_visible() && !child.is_class("Marker3D") && !child.is_set_as_top_level() {
            add_parts(&child, space * child.get_transform().glam(), parts);
        }
    }
}

/// A gun with a moving slide or magazine is read as its skeleton rests.
fn binds_of(instance: &Gd<MeshInstance3D>) -> Option<Vec<Affine3A>> {
    let skin = instance.get_skin()?;
    let path = instance.get_skeleton_path();
    let driver =
        if path.is_empty() { instance.get_parent() } else { instance.get_node_or_null(&path) };
    let skeleton = driver?.try_cast::<Skeleton3D>().ok()?;
    let into_mesh = space_between(&skeleton.clone().upcast(), &instance.clone().upcast())?;
    let bind = |index: i32| {
        let name = GString::from(&skin.get_bind_name(index));
        let bone =
            if name.is_empty() { skin.get_bind_bone(index) } else { skeleton.find_bone(&name) };
        let rest = (0..skeleton.get_bone_count())
            .contains(&bone)
            .then(|| skeleton.get_bone_global_rest(bone))?;
        Some(into_mesh * (rest * skin.get_bind_pose(index)).glam())
    };
    (0..skin.get_bind_count()).map(bind).collect()
}

impl Part {
    fn triangles(&self) -> Vec<[Vec3; 3]> {
        let array_mesh = self.mesh.clone().try_cast::<ArrayMesh>().ok();
        let is_solid = |&surface: &i32| {
            let kind = array_mesh.as_ref().map(|mesh| mesh.surface_get_primitive_type(surface));
            kind.is_none_or(|kind| kind == PrimitiveType::TRIANGLES)
        };
        let surfaces = (0..self.mesh.get_surface_count()).filter(is_solid);
        surfaces.flat_map(|it| self.surface(&self.mesh.surface_get_arrays(it))).collect()
    }

    fn surface(&self, arrays: &VarArray) -> Vec<[Vec3; 3]> {
        let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
        let points: PackedVector3Array = array(ArrayType::VERTEX).try_to().unwrap_or_default();
        let indices: PackedInt32Array = array(ArrayType::INDEX).try_to().unwrap_or_default();
        let bones: PackedInt32Array = array(ArrayType::BONES).try_to().unwrap_or_default();
        let weights: PackedFloat32Array = array(ArrayType::WEIGHTS).try_to().unwrap_or_default();
        let (bones, weights) = (bones.as_slice(), weights.as_slice());
        let per_vertex = bones.len().min(weights.len()) / points.len().max(1);
        let place = |(index, point): (usize, &Vector3)| {
            let slots = index * per_vertex..(index + 1) * per_vertex;
            let heaviest = slots.max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
            let bind = heaviest.and_then(|slot| self.binds.get(bones[slot] as usize));
            let point = bind.map_or(point.glam(), |bind| bind.transform_point3(point.glam()));
            self.space.transform_point3(point)
        };
        let mut corners: Vec<Vec3> = points.as_slice().iter().enumerate().map(place).collect();
        if !indices.is_empty() {
            let corner = |&index: &i32| corners.get(index as usize).copied().unwrap_or(Vec3::NAN);
            corners = indices.as_slice().iter().map(corner).collect();
        }
        corners.as_chunks::<3>().0.to_vec()
    }
}
