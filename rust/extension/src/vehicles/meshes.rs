//! Reads meshes as they were modelled, into the space of one node.

use super::parts::{NodeOrBone, attached_bone};
use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::{children_of, descendants_of};
use glam::{Affine3A, Vec2, Vec3};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, MeshInstance3D, Skeleton3D};
use godot::obj::IndexEnum;
use godot::prelude::*;

/// The engine caches a mesh's faces, which saves reading them from the GPU, but rounds them to 0.0001.
/// That is fine enough for a mesh of this size.
const MIN_SIZE_FOR_CACHED_FACES: f32 = 0.2;

/// A vertex at rest, in the reader's space.
#[derive(Clone, Copy)]
pub struct MeshVertex {
    pub position: Vec3,
    pub uv: Vec2,
    /// The bone that it is mostly skinned to.
    pub bone: Option<i32>,
    /// Its index in its surface.
    pub index: usize,
}

/// The transform from a mesh into the reader's space, for the vertices that follow one bone or none.
#[derive(Clone, Copy)]
pub struct MeshBind {
    pub bone: Option<i32>,
    pub transform: Affine3A,
}

/// What tells, without reading it, whether a mesh would give the same triangles as before.
#[derive(PartialEq)]
pub struct MeshIdentity {
    mesh: InstanceId,
    /// These change with most edits to the mesh.
    bounds: Aabb,
    surface_count: i32,
    /// Into the reader's space.
    transform: Affine3A,
}

/// Reads triangles in their rest pose.
pub struct MeshReader {
    space: Gd<Node3D>,
    /// The skeleton's meshes, which are read once for all its bones.
    skinned: Option<Vec<[MeshVertex; 3]>>,
}

impl MeshReader {
    /// A reader whose results are in the space of this node.
    pub fn new(space: Gd<Node3D>) -> Self {
        Self { space, skinned: None }
    }

    /// The triangles that move with a node or a bone.
    pub fn triangles_of(&mut self, part: &NodeOrBone) -> Vec<[Vec3; 3]> {
        let (skeleton, bone) = match part {
            NodeOrBone::Node(node) => return self.triangles_under(node),
            NodeOrBone::Bone(skeleton, bone) => (skeleton, Some(*bone)),
        };
        let skinned = self.skinned.take().unwrap_or_else(|| self.triangles_skinned_to(skeleton));
        let mut triangles = Vec::new();
        for corners in &skinned {
            if corners.iter().all(|corner| corner.bone == bone) {
                triangles.push(corners.map(|corner| corner.position));
            }
        }
        self.skinned = Some(skinned);
        for attachment in attachments_of(skeleton, part) {
            triangles.extend(self.triangles_under(&attachment));
        }
        triangles
    }

    /// The meshes that [`Self::triangles_of`] would read. A skinned one is placed by the part's bind.
    pub fn identities_of(&self, part: &NodeOrBone) -> Vec<MeshIdentity> {
        let identity = |instance: &Gd<MeshInstance3D>, bind: MeshBind| {
            let mesh = instance.get_mesh()?;
            Some(MeshIdentity {
                mesh: mesh.instance_id(),
                bounds: mesh.get_aabb(),
                surface_count: mesh.get_surface_count(),
                transform: bind.transform,
            })
        };
        let rigid = |node: &Gd<Node3D>| {
            let instances = meshes_under(node).into_iter();
            instances.filter_map(|it| identity(&it, self.rigid_bind(&it)?)).collect::<Vec<_>>()
        };
        let (skeleton, bone) = match part {
            NodeOrBone::Node(node) => return rigid(node),
            NodeOrBone::Bone(skeleton, bone) => (skeleton, Some(*bone)),
        };
        let mut identities = Vec::new();
        for instance in meshes_skinned_to(skeleton) {
            let bind = self.skin_binds(&instance).into_iter().flatten().find(|it| it.bone == bone);
            identities.extend(bind.and_then(|bind| identity(&instance, bind)));
        }
        identities.extend(attachments_of(skeleton, part).iter().flat_map(rigid));
        identities
    }

    /// The corners of a part's triangles. A bone with no whole triangle gets the vertices that are
    /// mostly skinned to it.
    pub fn points_of(&mut self, part: &NodeOrBone) -> Vec<Vec3> {
        let points = self.triangles_of(part).into_flattened();
        match (part, &self.skinned) {
            (NodeOrBone::Bone(_, bone), Some(skinned)) if points.is_empty() => {
                let own = skinned.iter().flatten().filter(|vertex| vertex.bone == Some(*bone));
                own.map(|vertex| vertex.position).collect()
            }
            _ => points,
        }
    }

    /// A mesh's bind for each bone that its vertices may follow, and then the one for no bone.
    pub fn binds(&self, instance: &Gd<MeshInstance3D>) -> Vec<MeshBind> {
        let rigid = self.rigid_bind(instance);
        self.skin_binds(instance).into_iter().flatten().chain(rigid).collect()
    }

    /// One surface's triangles. There are none if it is made of anything else.
    pub fn surface(
        &self,
        instance: &Gd<MeshInstance3D>,
        surface: i32,
    ) -> Option<Vec<[MeshVertex; 3]>> {
        let mesh = instance.get_mesh()?;
        if let Ok(array_mesh) = mesh.clone().try_cast::<ArrayMesh>()
            && array_mesh.surface_get_primitive_type(surface) != PrimitiveType::TRIANGLES
        {
            return None;
        }
        let arrays = mesh.surface_get_arrays(surface);
        let array = |which: ArrayType| arrays.get(which.to_index()).unwrap_or_default();
        let positions: PackedVector3Array = array(ArrayType::VERTEX).try_to().ok()?;
        let uvs: PackedVector2Array = array(ArrayType::TEX_UV).try_to().unwrap_or_default();
        let bind_indices: PackedInt32Array = array(ArrayType::BONES).try_to().unwrap_or_default();
        let weights: PackedFloat32Array = array(ArrayType::WEIGHTS).try_to().unwrap_or_default();
        let indices: PackedInt32Array = array(ArrayType::INDEX).try_to().unwrap_or_default();
        let uvs = uvs.as_slice();
        let bind_indices = bind_indices.as_slice();
        let weights = weights.as_slice();

        let rigid = self.rigid_bind(instance)?;
        let skin = self.skin_binds(instance);
        let weights_per_vertex = weights.len() / positions.len().max(1);
        let heaviest_bind = |vertex: usize| {
            let slots = vertex * weights_per_vertex..(vertex + 1) * weights_per_vertex;
            let slot = slots.max_by(|&a, &b| weights[a].total_cmp(&weights[b]))?;
            *skin.get(*bind_indices.get(slot)? as usize)?
        };
        let mut vertices = Vec::with_capacity(positions.len());
        for (index, position) in positions.as_slice().iter().enumerate() {
            let bind = heaviest_bind(index).unwrap_or(rigid);
            vertices.push(MeshVertex {
                position: bind.transform.transform_point3(position.glam()),
                uv: uvs.get(index).map_or(Vec2::ZERO, |uv| Vec2::new(uv.x, uv.y)),
                bone: bind.bone,
                index,
            });
        }
        if !indices.is_empty() {
            let indexed =
                indices.as_slice().iter().map(|&index| vertices.get(index as usize).copied());
            vertices = indexed.collect::<Option<_>>()?;
        }
        let (triangles, _) = vertices.as_chunks();
        Some(triangles.to_vec())
    }

    /// The triangles of all of a mesh's surfaces.
    pub fn surfaces(&self, instance: &Gd<MeshInstance3D>) -> Vec<[MeshVertex; 3]> {
        let count = instance.get_mesh().map_or(0, |mesh| mesh.get_surface_count());
        (0..count).filter_map(|surface| self.surface(instance, surface)).flatten().collect()
    }

    fn triangles_skinned_to(&self, skeleton: &Gd<Skeleton3D>) -> Vec<[MeshVertex; 3]> {
        meshes_skinned_to(skeleton).iter().flat_map(|instance| self.surfaces(instance)).collect()
    }

    /// The triangles of the meshes at and under a node.
    fn triangles_under(&self, node: &Gd<Node3D>) -> Vec<[Vec3; 3]> {
        let mut triangles = Vec::new();
        for instance in meshes_under(node) {
            let Some(rigid) = self.rigid_bind(&instance) else { continue };
            let Some(mesh) = instance.get_mesh() else { continue };
            if mesh.get_aabb().size.glam().max_element() >= MIN_SIZE_FOR_CACHED_FACES {
                let corners = mesh.get_faces();
                let (faces, _) = corners.as_slice().as_chunks::<3>();
                let into_space = |corner: Vector3| rigid.transform.transform_point3(corner.glam());
                triangles.extend(faces.iter().map(|face| face.map(into_space)));
            } else {
                for face in self.surfaces(&instance) {
                    triangles.push(face.map(|corner| corner.position));
                }
            }
        }
        triangles
    }

    fn rigid_bind(&self, instance: &Gd<MeshInstance3D>) -> Option<MeshBind> {
        let transform = NodeOrBone::Node(instance.clone().upcast()).rest_in(&self.space)?;
        Some(MeshBind { bone: None, transform })
    }

    /// The binds of a mesh's skin, in order. One whose bone cannot be used is `None`.
    fn skin_binds(&self, instance: &Gd<MeshInstance3D>) -> Vec<Option<MeshBind>> {
        let Some(skeleton) = skeleton_of(instance) else { return Vec::new() };
        let bones = 0..skeleton.get_bone_count();
        let Some(skin) = instance.get_skin() else {
            // With no skin, vertices name bones directly and are modelled in the rest pose.
            let rest = NodeOrBone::Node(skeleton.clone().upcast()).rest_in(&self.space);
            return bones
                .map(|bone| Some(MeshBind { bone: Some(bone), transform: rest? }))
                .collect();
        };
        let read_bind = |bind: i32| {
            let name = GString::from(&skin.get_bind_name(bind));
            let bone =
                if name.is_empty() { skin.get_bind_bone(bind) } else { skeleton.find_bone(&name) };
            if !bones.contains(&bone) {
                return None;
            }
            let rest = NodeOrBone::Bone(skeleton.clone(), bone).rest_in(&self.space)?;
            Some(MeshBind { bone: Some(bone), transform: rest * skin.get_bind_pose(bind).glam() })
        };
        (0..skin.get_bind_count()).map(read_bind).collect()
    }
}

/// The meshes at and under a node.
fn meshes_under(node: &Gd<Node3D>) -> Vec<Gd<MeshInstance3D>> {
    node.clone().try_cast().into_iter().chain(descendants_of(node)).collect()
}

fn meshes_skinned_to(skeleton: &Gd<Skeleton3D>) -> Vec<Gd<MeshInstance3D>> {
    let model = skeleton.get_parent().unwrap_or_else(|| skeleton.clone().upcast());
    let mut instances = descendants_of::<MeshInstance3D>(&model);
    instances.retain(|instance| skeleton_of(instance).as_ref() == Some(skeleton));
    instances
}

/// The children of a skeleton that follow one of its bones.
fn attachments_of(skeleton: &Skeleton3D, bone: &NodeOrBone) -> Vec<Gd<Node3D>> {
    let mut children = children_of::<Node3D>(skeleton);
    children.retain(|child| attached_bone(child).as_ref() == Some(bone));
    children
}

/// The skeleton that a mesh is skinned to.
pub fn skeleton_of(instance: &Gd<MeshInstance3D>) -> Option<Gd<Skeleton3D>> {
    let path = instance.get_skeleton_path();
    if path.is_empty() {
        return None;
    }
    instance.get_node_or_null(&path)?.try_cast().ok()
}
