//! Cuts wheels and treads out of the meshes that they were merged into.
//!
//! The new meshes are in the vehicle's space. A mesh that is cut from is never changed: its instance
//! gets a copy with the same vertices and fewer indices, so that its skin and blend shapes still fit.

use super::remeshing::{blank_like, layout_of, with_levels_of_detail};
use super::scan::{MeshSurface, ModelScan};
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::rigging::edit::Edit;
use crate::vehicles::MeshReader;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D, Skeleton3D, SurfaceTool};
use godot::obj::IndexEnum;
use godot::prelude::*;
use skitter_motion::tracks::analyse::nearest_on_loop;
use std::collections::{BTreeMap, BTreeSet};

/// A vertex of a new mesh, in the vehicle's space.
#[derive(Clone, Copy)]
struct CutVertex {
    position: Vec3,
    normal: Vec3,
    /// The first UV, and then the second.
    uvs: Vec4,
    colour: Color,
}

impl CutVertex {
    fn midpoint(self, to: Self) -> Self {
        Self {
            position: self.position.midpoint(to.position),
            normal: self.normal.midpoint(to.normal),
            uvs: self.uvs.midpoint(to.uvs),
            colour: self.colour.lerp(to.colour, 0.5),
        }
    }
}

/// Makes new meshes from a scan's facets.
pub(super) struct MeshCutter<'a> {
    scan: &'a ModelScan,
    reader: MeshReader,
    into_vehicle: Affine3A,
    /// The facets that have been cut out.
    taken: BTreeSet<usize>,
}

impl<'a> MeshCutter<'a> {
    pub fn new(scan: &'a ModelScan, model: &Gd<Node3D>, into_vehicle: Affine3A) -> Self {
        Self { scan, reader: MeshReader::new(model.clone()), into_vehicle, taken: BTreeSet::new() }
    }

    /// A mesh of these facets, with its origin at `centre`.
    pub fn wheel(&mut self, facets: &[usize], centre: Vec3) -> Gd<MeshInstance3D> {
        let mut wheel = self.cut(facets, f32::INFINITY, |_, position| position - centre);
        wheel.set_position(centre.engine());
        wheel
    }

    /// A skeleton with a bone at each (z, y) of `line`, and under it the facets, skinned to those.
    pub fn tread(&mut self, facets: &[usize], line: &[Vec2], x: f32) -> Gd<Skeleton3D> {
        let mut skeleton = Skeleton3D::new_alloc();
        let count = line.len();
        for (link, point) in line.iter().enumerate() {
            let previous = line[(link + count - 1) % count];
            let next = line[(link + 1) % count];
            let direction = (next - previous).normalize_or(Vec2::X);
            let rest = Affine3A::from_translation(Vec3::new(x, point.y, point.x))
                * Affine3A::from_rotation_x(-direction.to_angle());
            let bone = skeleton.add_bone(&format!("Link{link}"));
            skeleton.set_bone_rest(bone, rest.engine());
        }
        skeleton.reset_bone_poses();
        let mut tread = self.cut(facets, line[0].distance(line[1]), |surface, position| {
            // Each vertex is blended between the two links that it lies between.
            let (along, _) = nearest_on_loop(line, position.zy());
            let from = (along as usize % count) as i32;
            let to = ((along as usize + 1) % count) as i32;
            surface.set_bones(&[from, to, 0, 0].into());
            surface.set_weights(&[1.0 - along.fract(), along.fract(), 0.0, 0.0].into());
            position
        });
        tread.set_name("Tread");
        tread.set_skeleton_path("..");
        tread.set_skin(skeleton.create_skin_from_rest_transforms().as_ref());
        skeleton.add_child(&tread);
        skeleton
    }

    /// Makes a mesh of `facets`. Edges are halved until none is longer than `max_edge`, as seen from
    /// the side, so that it can bend. `prepare_vertex` may set more of each vertex's attributes, and
    /// returns its position.
    fn cut(
        &mut self,
        facets: &[usize],
        max_edge: f32,
        prepare_vertex: impl Fn(&mut SurfaceTool, Vec3) -> Vec3,
    ) -> Gd<MeshInstance3D> {
        self.taken.extend(facets);
        let mut by_surface = BTreeMap::<usize, Vec<usize>>::new();
        for &facet in facets {
            by_surface.entry(self.scan.facets[facet].surface).or_default().push(facet);
        }
        let mut instance = MeshInstance3D::new_alloc();
        let mesh = ArrayMesh::new_gd();
        for (source, facets) in by_surface {
            let source = &self.scan.surfaces[source];
            let mut surface = SurfaceTool::new_gd();
            surface.begin(PrimitiveType::TRIANGLES);
            surface.set_material(source.instance.get_active_material(source.index).as_ref());
            let mut pending = self.triangles(source, &facets);
            while let Some(mut corners) = pending.pop() {
                if let Some(edge) = edge_to_split(&corners, max_edge) {
                    corners.rotate_left(edge);
                    let [a, b, c] = corners;
                    let middle = a.midpoint(b);
                    pending.extend([[a, middle, c], [middle, b, c]]);
                    continue;
                }
                for CutVertex { position, normal, uvs, colour } in corners {
                    surface.set_normal(normal.normalize_or(Vec3::Y).engine());
                    surface.set_uv(Vector2::new(uvs.x, uvs.y));
                    surface.set_uv2(Vector2::new(uvs.z, uvs.w));
                    surface.set_color(colour);
                    let position = prepare_vertex(&mut surface, position);
                    surface.add_vertex(position.engine());
                }
            }
            surface.index();
            surface.generate_tangents();
            surface.commit_ex().existing(&mesh).done();
            instance.set_layer_mask(source.instance.get_layer_mask());
        }
        instance.set_mesh(&with_levels_of_detail(&mesh));
        instance
    }

    /// The vertices of some facets of one surface, with all their attributes.
    fn triangles(&self, source: &MeshSurface, facets: &[usize]) -> Vec<[CutVertex; 3]> {
        let mesh = source.instance.get_mesh();
        let arrays = mesh.map(|mesh| mesh.surface_get_arrays(source.index)).unwrap_or_default();
        let array = |which: ArrayType| arrays.get(which.to_index()).unwrap_or_default();
        let normals: PackedVector3Array = array(ArrayType::NORMAL).try_to().unwrap_or_default();
        let second_uvs: PackedVector2Array = array(ArrayType::TEX_UV2).try_to().unwrap_or_default();
        let colours: PackedColorArray = array(ArrayType::COLOR).try_to().unwrap_or_default();
        let binds = self.reader.binds(&source.instance);
        let triangle = |&facet: &usize| {
            let corners = self.scan.corners[facet];
            let bind = binds.iter().find(|bind| bind.bone == corners[0].bone);
            let into_model = bind.map_or(Affine3A::IDENTITY, |bind| bind.transform);
            let axes = (self.into_vehicle * into_model).matrix3;
            let mut vertices = corners.map(|corner| {
                let second_uv = second_uvs.get(corner.index).unwrap_or_default();
                CutVertex {
                    position: self.into_vehicle.transform_point3(corner.position),
                    normal: (axes * normals.get(corner.index).unwrap_or_default().glam())
                        .normalize_or_zero(),
                    uvs: corner.uv.extend(second_uv.x).extend(second_uv.y),
                    colour: colours.get(corner.index).unwrap_or(Color::WHITE),
                }
            });
            // A mirrored mesh winds the other way.
            if axes.determinant() < 0.0 {
                vertices.reverse();
            }
            vertices
        };
        facets.iter().map(triangle).collect()
    }

    /// Gives each mesh that has been cut from a copy without those facets.
    pub fn finish(self, edit: &mut Edit, owner: &Gd<Node>) {
        let scan = self.scan;
        let instance_of = |&facet: &usize| &scan.surfaces[scan.facets[facet].surface].instance;
        let mut instances: Vec<_> = self.taken.iter().map(instance_of).collect();
        instances.dedup();
        for instance in instances {
            let Some(old) = instance.get_mesh() else { continue };
            let mut mesh = blank_like(&old);
            for (source, surface) in scan.surfaces.iter().enumerate() {
                if surface.instance == *instance {
                    copy_surface(&old, surface.index, &self.kept_indices(source), &mut mesh);
                }
            }
            let node = instance.clone().upcast();
            edit.open(&node, owner);
            edit.set(&node, "mesh", with_levels_of_detail(&mesh).to_variant());
        }
    }

    /// The vertex indices of the facets that are left in one of the scan's surfaces.
    fn kept_indices(&self, source: usize) -> PackedInt32Array {
        let mut indices = Vec::new();
        for (facet, corners) in self.scan.corners.iter().enumerate() {
            if self.scan.facets[facet].surface == source && !self.taken.contains(&facet) {
                indices.extend(corners.map(|corner| corner.index as i32));
            }
        }
        // An empty surface gets a triangle with no area, to keep its number for material overrides.
        indices.resize(indices.len().max(3), 0);
        indices.into()
    }
}

/// The corner at which the longest edge starts, if that is over `max_edge` as seen from the side.
fn edge_to_split(corners: &[CutVertex; 3], max_edge: f32) -> Option<usize> {
    let length =
        |edge: usize| corners[edge].position.zy().distance(corners[(edge + 1) % 3].position.zy());
    let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b)))?;
    (length(longest) > max_edge).then_some(longest)
}

/// Adds a surface of `old` to `mesh`, with other indices.
fn copy_surface(
    old: &Gd<Mesh>,
    surface: i32,
    indices: &PackedInt32Array,
    mesh: &mut Gd<ArrayMesh>,
) {
    let mut arrays = old.surface_get_arrays(surface);
    arrays.set(ArrayType::INDEX.to_index(), &indices.to_variant());
    let shapes = old.surface_get_blend_shape_arrays(surface);
    let shapes = shapes.iter_shared().map(|shape| shape.upcast_any_array()).collect();
    mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
        .blend_shapes(&shapes)
        .flags(layout_of(old, surface))
        .done();
    mesh.surface_set_material(surface, old.surface_get_material(surface).as_ref());
}
