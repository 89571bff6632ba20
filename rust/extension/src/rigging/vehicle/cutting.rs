//! Cuts wheels and treads out of the meshes that they were merged into.

use super::scan::Scan;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::rigging::Edit;
use crate::vehicles::Reader;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4};
use godot::classes::mesh::{ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, MeshInstance3D, Skeleton3D, SurfaceTool};
use godot::obj::{EngineBitfield, IndexEnum};
use godot::prelude::*;
use skitter_motion::tracks::survey::nearest;
use std::collections::{BTreeMap, BTreeSet};

/// In the vehicle's space.
#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uvs: Vec4,
    colour: Color,
}

impl Vertex {
    fn halfway(self, to: Self) -> Self {
        let (position, normal) =
            (self.position.midpoint(to.position), self.normal.midpoint(to.normal));
        Self {
            position,
            normal,
            uvs: self.uvs.midpoint(to.uvs),
            colour: self.colour.lerp(to.colour, 0.5),
        }
    }
}

pub(super) struct Cutter<'a> {
    scan: &'a Scan,
    reader: Reader,
    into_vehicle: Affine3A,
    taken: BTreeSet<usize>,
}

impl<'a> Cutter<'a> {
    pub fn new(scan: &'a Scan, model: &Gd<Node3D>, into_vehicle: Affine3A) -> Self {
        Self { scan, reader: Reader::new(model.clone()), into_vehicle, taken: BTreeSet::new() }
    }

    pub fn wheel(&mut self, facets: &[usize], centre: Vec3) -> Gd<MeshInstance3D> {
        let mut wheel = self.cut(facets, f32::INFINITY, |_, position| position - centre);
        wheel.set_position(centre.engine());
        wheel
    }

    /// A skeleton with a bone at each (z, y) of `line`, and under it the facets, skinned to those.
    pub fn tread(&mut self, facets: &[usize], line: &[Vec2], x: f32) -> Gd<Skeleton3D> {
        let (mut skeleton, count) = (Skeleton3D::new_alloc(), line.len());
        for (link, point) in line.iter().enumerate() {
            let way =
                (line[(link + 1) % count] - line[(link + count - 1) % count]).normalize_or(Vec2::X);
            let rest = Affine3A::from_translation(Vec3::new(x, point.y, point.x))
                * Affine3A::from_rotation_x(-way.to_angle());
            let bone = skeleton.add_bone(&format!("Link{link}"));
            skeleton.set_bone_rest(bone, rest.engine());
        }
        skeleton.reset_bone_poses();
        let mut tread = self.cut(facets, line[0].distance(line[1]), |surface, position| {
            let place = nearest(line, position.zy()).0;
            let [from, to] = [0, 1].map(|on| ((place as usize + on) % count) as i32);
            surface.set_bones(&[from, to, 0, 0].into());
            surface.set_weights(&[1.0 - place.fract(), place.fract(), 0.0, 0.0].into());
            position
        });
        tread.set_name("Tread");
        tread.set_skeleton_path("..");
        tread.set_skin(skeleton.create_skin_from_rest_transforms().as_ref());
        skeleton.add_child(&tread);
        skeleton
    }

    /// Edges are halved until none is `longest` from the side. `place` may add to each vertex, and gives its position.
    fn cut(
        &mut self,
        facets: &[usize],
        longest: f32,
        place: impl Fn(&mut SurfaceTool, Vec3) -> Vec3,
    ) -> Gd<MeshInstance3D> {
        self.taken.extend(facets);
        let mut by_surface = BTreeMap::<usize, Vec<usize>>::new();
        facets.iter().for_each(|&facet| {
            by_surface.entry(self.scan.facets[facet].surface).or_default().push(facet)
        });
        let (mut instance, mesh) = (MeshInstance3D::new_alloc(), ArrayMesh::new_gd());
        for (source, facets) in by_surface {
            let ((from, index), mut surface) = (&self.scan.surfaces[source], SurfaceTool::new_gd());
            surface.begin(PrimitiveType::TRIANGLES);
            surface.set_material(from.get_active_material(*index).as_ref());
            let mut open = self.triangles(source, &facets);
            while let Some(mut corners) = open.pop() {
                let length = |at: usize| {
                    corners[at].position.zy().distance(corners[(at + 1) % 3].position.zy())
                };
                if let Some(edge) = (0..3)
                    .max_by(|&a, &b| length(a).total_cmp(&length(b)))
                    .filter(|&it| length(it) > longest)
                {
                    corners.rotate_left(edge);
                    let [a, b, c] = corners;
                    open.extend([[a, a.halfway(b), c], [a.halfway(b), b, c]]);
                    continue;
                }
                for Vertex { position, normal, uvs, colour } in corners {
                    surface.set_normal(normal.normalize_or(Vec3::Y).engine());
                    surface.set_uv(Vector2::new(uvs.x, uvs.y));
                    surface.set_uv2(Vector2::new(uvs.z, uvs.w));
                    surface.set_color(colour);
                    let position = place(&mut surface, position);
                    surface.add_vertex(position.engine());
                }
            }
            surface.index();
            surface.generate_tangents();
            surface.commit_ex().existing(&mesh).done();
            instance.set_layer_mask(from.get_layer_mask());
        }
        instance.set_mesh(&mesh);
        instance
    }

    fn triangles(&self, source: usize, facets: &[usize]) -> Vec<[Vertex; 3]> {
        let (instance, surface) = &self.scan.surfaces[source];
        let arrays =
            instance.get_mesh().map(|mesh| mesh.surface_get_arrays(*surface)).unwrap_or_default();
        let array = |which: ArrayType| arrays.get(which.to_index()).unwrap_or_default();
        let normals: PackedVector3Array = array(ArrayType::NORMAL).try_to().unwrap_or_default();
        let seconds: PackedVector2Array = array(ArrayType::TEX_UV2).try_to().unwrap_or_default();
        let colours: PackedColorArray = array(ArrayType::COLOR).try_to().unwrap_or_default();
        let spaces = self.reader.spaces(instance);
        let triangle = |&facet: &usize| {
            let corners = self.scan.corners[facet];
            let space = spaces
                .iter()
                .find(|it| it.0 == corners[0].bone)
                .map_or(Affine3A::IDENTITY, |it| it.1);
            let axes = (self.into_vehicle * space).matrix3;
            let mut vertices = corners.map(|corner| {
                let second = seconds.get(corner.vertex).unwrap_or_default();
                Vertex {
                    position: self.into_vehicle.transform_point3(corner.position),
                    normal: (axes * normals.get(corner.vertex).unwrap_or_default().glam())
                        .normalize_or_zero(),
                    uvs: corner.uv.extend(second.x).extend(second.y),
                    colour: colours.get(corner.vertex).unwrap_or(Color::WHITE),
                }
            });
            if axes.determinant() < 0.0 {
                vertices.reverse();
            }
            vertices
        };
        facets.iter().map(triangle).collect()
    }

    /// Gives each mesh that has been cut from a copy without those facets.
    pub fn finish(self, edit: &mut Edit, owner: &Gd<Node>) {
        let mut instances: Vec<_> = self
            .taken
            .iter()
            .map(|&it| &self.scan.surfaces[self.scan.facets[it].surface].0)
            .collect();
        instances.dedup();
        for (instance, old) in instances.into_iter().filter_map(|it| Some((it, it.get_mesh()?))) {
            let mut mesh = ArrayMesh::new_gd();
            for (source, &(_, surface)) in
                self.scan.surfaces.iter().enumerate().filter(|it| it.1.0 == *instance)
            {
                let kept = (0..self.scan.facets.len()).filter(|it| {
                    self.scan.facets[*it].surface == source && !self.taken.contains(it)
                });
                let mut indices: PackedInt32Array =
                    kept.flat_map(|it| self.scan.corners[it].map(|it| it.vertex as i32)).collect();
                // An empty surface keeps its number, which its material's override goes by.
                indices.resize(indices.len().max(3));
                let mut arrays = old.surface_get_arrays(surface);
                arrays.set(ArrayType::INDEX.to_index(), &indices.to_variant());
                let (custom, format) = (
                    ArrayType::CUSTOM0.to_index()..=ArrayType::CUSTOM3.to_index(),
                    old.clone().try_cast::<ArrayMesh>(),
                );
                custom.for_each(|channel| arrays.set(channel, &Variant::nil()));
                let wide = format.map_or(0, |it| it.surface_get_format(surface).ord())
                    & ArrayFormat::FLAG_USE_8_BONE_WEIGHTS.ord();
                mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
                    .flags(ArrayFormat::from_ord(wide))
                    .done();
                mesh.surface_set_material(surface, old.surface_get_material(surface).as_ref());
            }
            let node = instance.clone().upcast();
            edit.open(&node, owner);
            edit.set(&node, "mesh", mesh.to_variant());
        }
    }
}
