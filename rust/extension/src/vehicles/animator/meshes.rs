//! Reads meshes as they were modelled, into a track's space.

use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::vehicles::parts::{Joint, attached_bone};
use glam::{Affine3A, Vec2, Vec3};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, MeshInstance3D, Skeleton3D};
use godot::obj::IndexEnum;
use godot::prelude::*;

/// The engine keeps a mesh's faces without asking the GPU again, but rounds them to 0.0001.
/// That is fine enough for a mesh of this size.
const LEAST_ROUNDED_SIZE: f32 = 0.2;

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: Vec3,
    pub uv: Vec2,
    /// The bone that it is mostly skinned to.
    pub bone: Option<i32>,
    /// Its index in its surface.
    pub vertex: usize,
}

pub struct Reader {
    space: Gd<Node3D>,
    /// The skeleton's meshes, which are read once for all its bones.
    skinned: Option<Vec<[Corner; 3]>>,
}

impl Reader {
    pub fn new(space: Gd<Node3D>) -> Self {
        Self { space, skinned: None }
    }

    /// Everything that moves with a node or a bone.
    pub fn triangles_of(&mut self, joint: &Joint) -> Vec<[Vec3; 3]> {
        let (skeleton, bone) = match joint {
            Joint::Node(node) => return self.under(node),
            Joint::Bone(skeleton, bone) => (skeleton, Some(*bone)),
        };
        let skinned = self.skinned.take().unwrap_or_else(|| {
            let model = skeleton.get_parent().unwrap_or_else(|| skeleton.clone().upcast());
            let meshes = descendants_of::<MeshInstance3D>(&model).into_iter();
            let own = meshes.filter(|mesh| skeleton_of(mesh).as_ref() == Some(skeleton));
            own.flat_map(|mesh| self.surfaces(&mesh)).collect()
        });
        let own = skinned.iter().filter(|corners| corners.iter().all(|it| it.bone == bone));
        let mut triangles: Vec<_> = own.map(|corners| corners.map(|it| it.position)).collect();
        self.skinned = Some(skinned);
        for child in children_of::<Node3D>(skeleton) {
            if attached_bone(&child).as_ref() == Some(joint) {
                triangles.extend(self.under(&child));
            }
        }
        triangles
    }

    /// The corners that move mostly with a bone, though their triangles may not.
    pub fn points_of(&mut self, joint: &Joint) -> Vec<Vec3> {
        let whole = self.triangles_of(joint).into_flattened();
        let skinned = self.skinned.iter().flatten().flatten();
        let own = skinned
            .filter(|corner| matches!(joint, Joint::Bone(_, bone) if corner.bone == Some(*bone)));
        if whole.is_empty() { own.map(|corner| corner.position).collect() } else { whole }
    }

    /// What takes a mesh's vertices into the space, for each bone that they may follow and for none.
    pub fn spaces(&self, instance: &Gd<MeshInstance3D>) -> Vec<(Option<i32>, Affine3A)> {
        let rigid =
            Joint::Node(instance.clone().upcast()).rest_in(&self.space).map(|rest| (None, rest));
        self.skin_of(instance)
            .into_iter()
            .flatten()
            .map(|it| (Some(it.0), it.1))
            .chain(rigid)
            .collect()
    }

    /// One surface's triangles. There are none if it is made of anything else.
    pub fn surface(&self, instance: &Gd<MeshInstance3D>, surface: i32) -> Option<Vec<[Corner; 3]>> {
        let mesh = instance.get_mesh()?;
        if mesh
            .clone()
            .try_cast::<ArrayMesh>()
            .is_ok_and(|it| it.surface_get_primitive_type(surface) != PrimitiveType::TRIANGLES)
        {
            return None;
        }
        let arrays = mesh.surface_get_arrays(surface);
        let array = |which: ArrayType| arrays.get(which.to_index()).unwrap_or_default();
        let positions: PackedVector3Array = array(ArrayType::VERTEX).try_to().ok()?;
        let uvs: PackedVector2Array = array(ArrayType::TEX_UV).try_to().unwrap_or_default();
        let binds: PackedInt32Array = array(ArrayType::BONES).try_to().unwrap_or_default();
        let weights: PackedFloat32Array = array(ArrayType::WEIGHTS).try_to().unwrap_or_default();
        let indices: PackedInt32Array = array(ArrayType::INDEX).try_to().unwrap_or_default();
        let (uvs, binds, weights) = (uvs.as_slice(), binds.as_slice(), weights.as_slice());
        let rigid = Joint::Node(instance.clone().upcast()).rest_in(&self.space)?;
        let (skin, each) = (self.skin_of(instance), weights.len() / positions.len().max(1));
        let corner = |(index, position): (usize, &Vector3)| {
            let heaviest = (index * each..(index + 1) * each)
                .max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
            let bound = heaviest.and_then(|slot| *skin.get(*binds.get(slot)? as usize)?);
            Corner {
                position: bound.map_or(rigid, |it| it.1).transform_point3(position.glam()),
                uv: uvs.get(index).map_or(Vec2::ZERO, |uv| Vec2::new(uv.x, uv.y)),
                bone: bound.map(|it| it.0),
                vertex: index,
            }
        };
        let mut corners: Vec<_> = positions.as_slice().iter().enumerate().map(corner).collect();
        if !indices.is_empty() {
            let listed =
                indices.as_slice().iter().map(|&index| corners.get(index as usize).copied());
            corners = listed.collect::<Option<_>>()?;
        }
        Some(corners.as_chunks().0.to_vec())
    }

    fn surfaces(&self, instance: &Gd<MeshInstance3D>) -> Vec<[Corner; 3]> {
        let count = instance.get_mesh().map_or(0, |mesh| mesh.get_surface_count());
        (0..count).filter_map(|surface| self.surface(instance, surface)).flatten().collect()
    }

    fn under(&self, node: &Gd<Node3D>) -> Vec<[Vec3; 3]> {
        let own = node.clone().try_cast::<MeshInstance3D>().ok();
        let mut triangles = Vec::new();
        for instance in own.into_iter().chain(descendants_of(node)) {
            let rest = Joint::Node(instance.clone().upcast()).rest_in(&self.space);
            let (Some(mesh), Some(rest)) = (instance.get_mesh(), rest) else { continue };
            if mesh.get_aabb().size.glam().max_element() >= LEAST_ROUNDED_SIZE {
                let faces = mesh.get_faces();
                let faces = faces.as_slice().as_chunks::<3>().0.iter();
                triangles.extend(faces.map(|face| face.map(|it| rest.transform_point3(it.glam()))));
            } else {
                let faces = self.surfaces(&instance).into_iter();
                triangles.extend(faces.map(|face| face.map(|it| it.position)));
            }
        }
        triangles
    }

    /// For each of a skin's binds, its bone, and the transform from the mesh into the space.
    fn skin_of(&self, instance: &Gd<MeshInstance3D>) -> Vec<Option<(i32, Affine3A)>> {
        let Some(skeleton) = skeleton_of(instance) else { return Vec::new() };
        let Some(skin) = instance.get_skin() else {
            // With no skin, vertices name bones directly and are modelled in the rest pose.
            let rest = Joint::Node(skeleton.clone().upcast()).rest_in(&self.space);
            return (0..skeleton.get_bone_count()).map(|bone| Some((bone, rest?))).collect();
        };
        let bind = |bind: i32| {
            let name = GString::from(&skin.get_bind_name(bind));
            let bone =
                if name.is_empty() { skin.get_bind_bone(bind) } else { skeleton.find_bone(&name) };
            let joint = (0..skeleton.get_bone_count())
                .contains(&bone)
                .then(|| Joint::Bone(skeleton.clone(), bone))?;
            Some((bone, joint.rest_in(&self.space)? * skin.get_bind_pose(bind).glam()))
        };
        (0..skin.get_bind_count()).map(bind).collect()
    }
}

pub fn skeleton_of(instance: &Gd<MeshInstance3D>) -> Option<Gd<Skeleton3D>> {
    let path = Some(instance.get_skeleton_path()).filter(|path| !path.is_empty())?;
    instance.get_node_or_null(&path)?.try_cast().ok()
}
