//! Reads a model's meshes for the survey, and remembers where each triangle came from.

use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::descendants_of;
use crate::vehicles::{Corner, Joint, Reader, skeleton_of};
use glam::{Affine3A, Vec2};
use godot::classes::{BaseMaterial3D, MeshInstance3D};
use godot::prelude::*;
use skitter_motion::tracks::survey::{Facet, MAX_FACETS, Part};
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Scan {
    pub facets: Vec<Facet>,
    pub parts: Vec<Part>,
    /// For each facet, each part, and each surface that a facet names.
    pub corners: Vec<[Corner; 3]>,
    pub joints: Vec<Joint>,
    pub surfaces: Vec<(Gd<MeshInstance3D>, i32)>,
}

impl Scan {
    /// `space` is applied to the model's own.
    pub fn of(model: &Gd<Node3D>, space: Affine3A) -> Result<Self, String> {
        let (mut scan, reader, mut known) =
            (Self::default(), Reader::new(model.clone()), HashMap::new());
        let instances =
            model.clone().try_cast().into_iter().chain(descendants_of::<MeshInstance3D>(model));
        for instance in instances.filter(|it: &Gd<MeshInstance3D>| it.is_visible()) {
            let skeleton = skeleton_of(&instance);
            for surface in 0..instance.get_mesh().map_or(0, |mesh| mesh.get_surface_count()) {
                let repeats = repeats_of(&instance, surface);
                for corners in reader.surface(&instance, surface).unwrap_or_default() {
                    let bone = skeleton.as_ref().zip(corners[0].bone);
                    let key = bone.map_or((instance.instance_id(), -1), |(skeleton, bone)| {
                        (skeleton.instance_id(), bone)
                    });
                    let part = *known.entry(key).or_insert_with(|| {
                        scan.add_part(
                            bone.map_or(Joint::Node(instance.clone().upcast()), |it| {
                                Joint::Bone(it.0.clone(), it.1)
                            }),
                            model,
                            space,
                        )
                    });
                    let (places, uvs) = (
                        corners.map(|it| space.transform_point3(it.position)),
                        corners.map(|it| it.uv * repeats),
                    );
                    if places.iter().all(|it| it.is_finite()) {
                        scan.facets.push(Facet {
                            corners: places,
                            uvs,
                            part,
                            surface: scan.surfaces.len(),
                        });
                        scan.corners.push(corners);
                    }
                }
                scan.surfaces.push((instance.clone(), surface));
                if scan.facets.len() > MAX_FACETS {
                    return Err(format!("it has over {MAX_FACETS} triangles. Simplify it."));
                }
            }
        }
        Ok(scan)
    }

    fn add_part(&mut self, joint: Joint, model: &Gd<Node3D>, space: Affine3A) -> usize {
        let (rest, is_bone) =
            (space * joint.rest_in(model).unwrap_or_default(), matches!(joint, Joint::Bone(..)));
        self.parts.push(Part { name: name_of(&joint).to_string().to_lowercase(), rest, is_bone });
        self.joints.push(joint);
        self.joints.len() - 1
    }
}

pub(super) fn name_of(joint: &Joint) -> GString {
    match joint {
        Joint::Node(node) => GString::from(&node.get_name()),
        Joint::Bone(skeleton, bone) => skeleton.get_bone_name(*bone),
    }
}

/// What a surface's UVs are multiplied by. It is zero if there is nothing to see them scroll by.
fn repeats_of(instance: &Gd<MeshInstance3D>, surface: i32) -> Vec2 {
    let material =
        instance.get_active_material(surface).and_then(|it| it.try_cast::<BaseMaterial3D>().ok());
    let material = material.filter(|it| {
        !it.get("albedo_texture").is_nil() && instance.get_material_override().is_none()
    });
    material.map_or(Vec2::ZERO, |it| it.get_uv1_scale().glam().truncate())
}
