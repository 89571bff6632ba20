//! Reads a model's meshes for the analysis, and remembers where each triangle came from.

use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::descendants_of;
use crate::vehicles::{MeshReader, MeshVertex, NodeOrBone, skeleton_of};
use glam::{Affine3A, Vec2};
use godot::classes::{BaseMaterial3D, MeshInstance3D};
use godot::prelude::*;
use skitter_motion::tracks::analyse::{Facet, MAX_FACETS, ModelPart};
use std::collections::HashMap;

/// One surface of a mesh in the model.
pub(super) struct MeshSurface {
    pub instance: Gd<MeshInstance3D>,
    pub index: i32,
}

/// A model's visible triangles, and the nodes and bones that they move with.
#[derive(Default)]
pub(super) struct ModelScan {
    pub facets: Vec<Facet>,
    pub parts: Vec<ModelPart>,
    /// The vertices of each facet, in the model's own space.
    pub corners: Vec<[MeshVertex; 3]>,
    /// The node or the bone of each part.
    pub handles: Vec<NodeOrBone>,
    /// The surfaces that the facets refer to.
    pub surfaces: Vec<MeshSurface>,
}

impl ModelScan {
    /// Scans a model. The facets and the parts are in its own space, transformed by `space`.
    pub fn of(model: &Gd<Node3D>, space: Affine3A) -> Result<Self, String> {
        let mut scan = Self::default();
        let reader = MeshReader::new(model.clone());
        let mut known_parts = HashMap::new();
        let own = model.clone().try_cast::<MeshInstance3D>().ok();
        for instance in own.into_iter().chain(descendants_of::<MeshInstance3D>(model)) {
            if !instance.is_visible() {
                continue;
            }
            let skeleton = skeleton_of(&instance);
            for index in 0..instance.get_mesh().map_or(0, |mesh| mesh.get_surface_count()) {
                let uv_scale = uv_scale_of(&instance, index);
                for corners in reader.surface(&instance, index).unwrap_or_default() {
                    let bone = skeleton.as_ref().zip(corners[0].bone);
                    let key = match bone {
                        Some((skeleton, bone)) => (skeleton.instance_id(), Some(bone)),
                        None => (instance.instance_id(), None),
                    };
                    let part = *known_parts.entry(key).or_insert_with(|| {
                        let handle = match bone {
                            Some((skeleton, bone)) => NodeOrBone::Bone(skeleton.clone(), bone),
                            None => NodeOrBone::Node(instance.clone().upcast()),
                        };
                        scan.add_part(handle, model, space)
                    });
                    scan.add_facet(corners, part, space, uv_scale);
                }
                scan.surfaces.push(MeshSurface { instance: instance.clone(), index });
                if scan.facets.len() > MAX_FACETS {
                    return Err(format!("it has over {MAX_FACETS} triangles. Simplify it."));
                }
            }
        }
        Ok(scan)
    }

    /// Adds a triangle of the surface that is being read, unless it is not finite.
    fn add_facet(
        &mut self,
        corners: [MeshVertex; 3],
        part: usize,
        space: Affine3A,
        uv_scale: Vec2,
    ) {
        let positions = corners.map(|corner| space.transform_point3(corner.position));
        let uvs = corners.map(|corner| corner.uv * uv_scale);
        if positions.iter().all(|position| position.is_finite()) {
            self.facets.push(Facet { corners: positions, uvs, part, surface: self.surfaces.len() });
            self.corners.push(corners);
        }
    }

    /// Returns the new part's index.
    fn add_part(&mut self, handle: NodeOrBone, model: &Gd<Node3D>, space: Affine3A) -> usize {
        self.parts.push(ModelPart {
            name: name_of(&handle).to_string().to_lowercase(),
            rest: space * handle.rest_in(model).unwrap_or_default(),
            is_bone: matches!(handle, NodeOrBone::Bone(..)),
        });
        self.handles.push(handle);
        self.handles.len() - 1
    }
}

/// The name of a node or a bone.
pub(super) fn name_of(handle: &NodeOrBone) -> GString {
    match handle {
        NodeOrBone::Node(node) => GString::from(&node.get_name()),
        NodeOrBone::Bone(skeleton, bone) => skeleton.get_bone_name(*bone),
    }
}

/// What a surface's UVs are multiplied by. It is zero if scrolling them would not show.
fn uv_scale_of(instance: &Gd<MeshInstance3D>, surface: i32) -> Vec2 {
    let material =
        instance.get_active_material(surface).and_then(|it| it.try_cast::<BaseMaterial3D>().ok());
    let material = material.filter(|it| {
        !it.get("albedo_texture").is_nil() && instance.get_material_override().is_none()
    });
    material.map_or(Vec2::ZERO, |it| it.get_uv1_scale().glam().truncate())
}
