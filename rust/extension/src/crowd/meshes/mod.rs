//! A creature's meshes and materials, remade so that a MultiMesh can skin them.

mod binds;
mod geometry;
mod materials;
pub(super) mod shader;
mod standard;

use crate::bridge::node_ref::descendants_of;
use crate::bridge::rig_resource::saved_record;
use crate::bridge::skeleton::main_skeleton;
use crate::creature::{MeasuredWalker, into_creature};
use binds::PartBinder;
use geometry::Geometry;
use glam::Vec3;
use godot::classes::{ArrayMesh, ImageTexture, Material, MeshInstance3D, ShaderMaterial};
use godot::prelude::*;
use materials::{MaterialConverter, with_poses};
use skitter_motion::Transform;
use skitter_motion::base::math::bounds_of;
use skitter_motion::rig::analyse::BodyPart;

/// The most that the far mesh strays from the near one, in L.
const FAR_ERROR: f32 = 0.03;
/// The corners of the body's box if no vertex is on the body, in ride heights.
const DEFAULT_BODY_LOW: Vec3 = Vec3::new(-0.5, 0.5, -0.5);
const DEFAULT_BODY_HIGH: Vec3 = Vec3::new(0.5, 1.5, 0.5);

/// All of a creature's triangles that have one material.
struct MergedSurface<M> {
    geometry: Geometry,
    material: M,
}

/// A merged surface with the material that it has on the creature, if any.
type SourceSurface = MergedSurface<Option<Gd<Material>>>;

/// What a swarm draws for each of its creatures.
pub(super) struct CreatureMeshes {
    /// Their materials have no texture of poses yet.
    surfaces: Vec<MergedSurface<Gd<ShaderMaterial>>>,
    /// In metres.
    leg_length: f32,
    /// The lowest and highest corners of all that is not on a leg.
    pub body_bounds: [Vec3; 2],
    /// The render layers of the creature's meshes.
    pub layers: u32,
    /// For each part, the transform from its vertices to its rest pose. The trunk comes first.
    pub to_rest: Vec<Transform>,
    /// What cannot be drawn as it is on the creature.
    pub problems: Vec<String>,
}

impl CreatureMeshes {
    /// Reads the visible meshes under `root`. `posed` are the bones of the parts that come after
    /// the legs' segments.
    pub fn of(root: &Gd<Node3D>, survey: &MeasuredWalker, posed: &[usize]) -> Result<Self, String> {
        let mut instances = descendants_of::<MeshInstance3D>(root);
        instances.retain(is_shown);
        let binder = PartBinder::new(&instances, survey, posed);
        let mut sources = Vec::new();
        let mut layers = 0;
        // A dedicated server's export has none but these, and draws nothing.
        let is_stripped = instances
            .iter()
            .filter_map(|it| it.get_mesh())
            .any(|mesh| mesh.is_class("PlaceholderMesh"));
        for instance in instances {
            let Some(mesh) = instance.get_mesh() else { continue };
            layers |= instance.get_layer_mask();
            for surface in 0..mesh.get_surface_count() {
                let geometry = geometry_for(instance.get_active_material(surface), &mut sources);
                geometry.append(&instance, &mesh, surface, &binder);
            }
        }
        sources.retain(|source| !source.geometry.is_empty());
        if sources.is_empty() && !is_stripped {
            return Err("it has no visible mesh of triangles. Give it a MeshInstance3D.".into());
        }

        let body_points = sources
            .iter()
            .flat_map(|source| source.geometry.body_points(binder.body_parts.clone()));
        let ride_height = survey.build.rig.ride_height();
        let default_bounds = [DEFAULT_BODY_LOW * ride_height, DEFAULT_BODY_HIGH * ride_height];
        let body_bounds =
            bounds_of(body_points).or_else(|| saved_body_bounds(root)).unwrap_or(default_bounds);

        let mut converter = MaterialConverter::default();
        let convert = |source: SourceSurface| MergedSurface {
            geometry: source.geometry,
            material: converter.convert(source.material),
        };
        let surfaces = sources.into_iter().map(convert).collect();
        Ok(Self {
            surfaces,
            leg_length: survey.build.rig.leg_length(),
            body_bounds,
            layers,
            to_rest: binder.to_rest,
            problems: converter.problems,
        })
    }

    /// A mesh whose materials read `poses`, which has `stride` texels for each instance.
    pub fn build_mesh(
        &self,
        is_far: bool,
        poses: &Gd<ImageTexture>,
        stride: usize,
    ) -> Gd<ArrayMesh> {
        let max_error = is_far.then_some(FAR_ERROR * self.leg_length);
        let mut mesh = ArrayMesh::new_gd();
        for (index, surface) in self.surfaces.iter().enumerate() {
            surface.geometry.add_to(&mut mesh, max_error);
            mesh.surface_set_material(index as i32, &with_poses(&surface.material, poses, stride));
        }
        mesh
    }
}

/// The box round the skin that is on no leg, from the sample in the creature's `SkitterRig`.
fn saved_body_bounds(root: &Gd<Node3D>) -> Option<[Vec3; 2]> {
    let skeleton = main_skeleton(root)?;
    let record = saved_record(&skeleton)?;
    let space = into_creature(&skeleton.upcast());
    let body = record.skin.iter().filter(|point| record.rig.part_of(point.bone) != BodyPart::Leg);
    bounds_of(body.map(|point| space.transform_point3(point.position)))
}

/// The geometry of the surface that has `material`, which is added if there is none.
fn geometry_for(material: Option<Gd<Material>>, sources: &mut Vec<SourceSurface>) -> &mut Geometry {
    let known = sources.iter().position(|source| source.material == material);
    let index = known.unwrap_or(sources.len());
    if known.is_none() {
        sources.push(MergedSurface { geometry: Geometry::default(), material });
    }
    &mut sources[index].geometry
}

/// Whether it would be visible in the tree.
fn is_shown(instance: &Gd<MeshInstance3D>) -> bool {
    let own = instance.clone().upcast::<Node>();
    let lineage = std::iter::successors(Some(own), |node| node.get_parent());
    lineage.filter_map(|node| node.try_cast::<Node3D>().ok()).all(|node| node.is_visible())
}
