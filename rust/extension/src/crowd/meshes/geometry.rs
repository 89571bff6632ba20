//! Triangles in the creature's space, with each vertex bound to parts instead of bones.

use super::binds::{PackedWeights, PartBind, PartBinder, TRUNK, read};
use crate::bridge::convert::{ToEngine, ToGlam, invert};
use glam::{Affine3A, Vec3, Vec4};
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ImporterMesh, Mesh, MeshInstance3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use std::ops::Range;

/// The most parts that move one vertex.
const PARTS_PER_VERTEX: usize = 4;
/// Degrees. The angles between normals at which the engine's simplifier merges and splits vertices.
const NORMAL_MERGE_ANGLE: f32 = 60.0;
const NORMAL_SPLIT_ANGLE: f32 = 25.0;

/// The arrays of one mesh surface.
#[derive(Default)]
pub(super) struct Geometry {
    points: Vec<Vector3>,
    normals: Vec<Vector3>,
    /// Four numbers for each vertex: a direction, and the sign of the binormal.
    tangents: Vec<f32>,
    colours: Vec<Color>,
    uvs: Vec<Vector2>,
    second_uvs: Vec<Vector2>,
    /// The [`PackedWeights`] of each vertex.
    weights: Vec<f32>,
    indices: Vec<i32>,
}

impl Geometry {
    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The vertices whose heaviest part is the trunk, or one of `body_parts`.
    pub fn body_points(&self, body_parts: Range<usize>) -> impl Iterator<Item = Vec3> {
        let is_body = move |packed: f32| {
            packed < (TRUNK + 1) as f32 || body_parts.contains(&(packed as usize))
        };
        let heaviest = self.weights.iter().step_by(PARTS_PER_VERTEX);
        let vertices = self.points.iter().zip(heaviest);
        vertices.filter(move |&(_, &packed)| is_body(packed)).map(|(point, _)| point.glam())
    }

    /// Adds a surface, unless it is made of points, lines or strips.
    pub fn append(
        &mut self,
        instance: &Gd<MeshInstance3D>,
        mesh: &Gd<Mesh>,
        surface: i32,
        binder: &PartBinder,
    ) {
        if let Ok(mesh) = mesh.clone().try_cast::<ArrayMesh>()
            && mesh.surface_get_primitive_type(surface) != PrimitiveType::TRIANGLES
        {
            return;
        }
        let arrays = mesh.surface_get_arrays(surface);
        let points: Vec<Vector3> = read(&arrays, ArrayType::VERTEX);
        let normals: Vec<Vector3> = read(&arrays, ArrayType::NORMAL);
        let tangents: Vec<f32> = read(&arrays, ArrayType::TANGENT);
        let (tangents, _) = tangents.as_chunks::<4>();
        let bones: Vec<i32> = read(&arrays, ArrayType::BONES);
        let weights: Vec<f32> = read(&arrays, ArrayType::WEIGHTS);
        let binds = binder.skin_binds(instance);
        let rigid = binder.rigid_bind(instance);
        let rigid_weights = [rigid.part as f32 + 0.5, 0.0, 0.0, 0.0];
        let bones_per_vertex = bones.len().min(weights.len()) / points.len().max(1);

        let first = self.points.len();
        let mut is_mirrored = false;
        for (index, point) in points.iter().enumerate() {
            let slots = index * bones_per_vertex..(index + 1) * bones_per_vertex;
            // A skinned vertex with no weights would be left wherever the mesh was modelled.
            let first_bind = slots.clone().next().and_then(|slot| binds.get(bones[slot] as usize));
            let unweighted = || blend(first_bind.map(|&bind| (bind, 1.0)).into_iter());
            let influences = slots
                .filter(|&slot| weights[slot] > 0.0)
                .filter_map(|slot| Some((*binds.get(bones[slot] as usize)?, weights[slot])));
            let (rest, packed) =
                blend(influences).or_else(unweighted).unwrap_or((rigid.rest, rigid_weights));
            let transform = binder.undo_rest(packed) * rest;
            let normal = normals.get(index).map_or(Vec3::Y, |normal| normal.glam());
            let tangent = tangents.get(index).map_or(Vec4::W, |&tangent| tangent.into());
            is_mirrored = mirrors(&transform);
            self.push_vertex(&transform, point.glam(), normal, tangent);
            self.weights.extend(packed);
        }

        let count = self.points.len();
        self.colours.extend(read::<Color>(&arrays, ArrayType::COLOR));
        self.colours.resize(count, Color::WHITE);
        self.uvs.extend(read::<Vector2>(&arrays, ArrayType::TEX_UV));
        self.uvs.resize(count, Vector2::ZERO);
        self.second_uvs.extend(read::<Vector2>(&arrays, ArrayType::TEX_UV2));
        self.second_uvs.resize(count, Vector2::ZERO);
        self.push_triangles(read(&arrays, ArrayType::INDEX), first..count, is_mirrored);
    }

    /// Adds a vertex's position and axes, moved by `transform`.
    fn push_vertex(&mut self, transform: &Affine3A, point: Vec3, normal: Vec3, tangent: Vec4) {
        let point = transform.transform_point3(point);
        let point = if point.is_finite() { point } else { Vec3::ZERO };
        self.points.push(point.engine());

        let normal = match invert(transform) {
            Some(inverse) => inverse.matrix3.transpose() * normal,
            None => normal,
        };
        let normal = normal.normalize_or(Vec3::Y);
        self.normals.push(normal.engine());

        let direction = transform.transform_vector3(tangent.truncate()).try_normalize();
        self.tangents.extend(direction.unwrap_or(normal.any_orthonormal_vector()).to_array());
        self.tangents.push(if mirrors(transform) { -tangent.w } else { tangent.w });
    }

    /// Adds the triangles of the surface that has become `vertices`. With no `indices`, each three
    /// vertices are a triangle.
    fn push_triangles(&mut self, mut indices: Vec<i32>, vertices: Range<usize>, is_mirrored: bool) {
        if indices.is_empty() {
            indices.extend(0..vertices.len() as i32);
        }
        let (triangles, _) = indices.as_chunks();
        for &[a, b, c] in triangles {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            if corners.iter().all(|&corner| (corner as usize) < vertices.len()) {
                self.indices.extend(corners.map(|corner| corner + vertices.start as i32));
            }
        }
    }

    /// Adds this as a surface, simplified as far as `max_error` allows, in metres.
    pub fn add_to(&self, mesh: &mut Gd<ArrayMesh>, max_error: Option<f32>) {
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
        write(&mut arrays, ArrayType::VERTEX, &self.points);
        write(&mut arrays, ArrayType::NORMAL, &self.normals);
        write(&mut arrays, ArrayType::INDEX, &self.indices);
        if let Some(indices) = max_error.and_then(|error| simplified(&arrays, error)) {
            write(&mut arrays, ArrayType::INDEX, indices.as_slice());
        }
        write(&mut arrays, ArrayType::TANGENT, &self.tangents);
        write(&mut arrays, ArrayType::COLOR, &self.colours);
        write(&mut arrays, ArrayType::TEX_UV, &self.uvs);
        write(&mut arrays, ArrayType::TEX_UV2, &self.second_uvs);
        write(&mut arrays, ArrayType::CUSTOM0, &self.weights);
        let format =
            (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord();
        mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
            .flags(ArrayFormat::from_ord(format))
            .done();
    }
}

fn mirrors(transform: &Affine3A) -> bool {
    transform.matrix3.determinant() < 0.0
}

fn write<T: godot::meta::PackedElement>(arrays: &mut VarArray, slot: ArrayType, values: &[T]) {
    arrays.set(slot.to_index(), &PackedArray::from(values).to_variant());
}

/// The indices of the engine's coarsest level of detail that is within `max_error`.
fn simplified(arrays: &VarArray, max_error: f32) -> Option<PackedInt32Array> {
    let mut importer = ImporterMesh::new_gd();
    importer.add_surface(PrimitiveType::TRIANGLES, arrays);
    importer.generate_lods(NORMAL_MERGE_ANGLE, NORMAL_SPLIT_ANGLE, &VarArray::new());
    let mut levels = (0..importer.get_surface_lod_count(0)).rev();
    let level = levels.find(|&level| importer.get_surface_lod_size(0, level) <= max_error)?;
    Some(importer.get_surface_lod_indices(0, level))
}

struct PartWeight {
    part: usize,
    weight: f32,
}

/// From a vertex's binds and their weights: the transform to its rest position, and its heaviest
/// parts. `None` if it has no weight.
fn blend(influences: impl Iterator<Item = (PartBind, f32)>) -> Option<(Affine3A, PackedWeights)> {
    let mut parts: Vec<PartWeight> = Vec::new();
    let mut sum = Affine3A::ZERO;
    let mut total = 0.0;
    for (PartBind { rest, part }, weight) in influences {
        sum.matrix3 += rest.matrix3 * weight;
        sum.translation += rest.translation * weight;
        total += weight;
        match parts.iter_mut().find(|known| known.part == part) {
            Some(known) => known.weight += weight,
            None => parts.push(PartWeight { part, weight }),
        }
    }
    parts.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    parts.truncate(PARTS_PER_VERTEX);
    let kept_total: f32 = parts.iter().map(|kept| kept.weight).sum();
    let mut packed = [0.0; PARTS_PER_VERTEX];
    for (slot, kept) in packed.iter_mut().zip(&parts) {
        *slot = kept.part as f32 + 0.5 * kept.weight / kept_total;
    }
    let rest = Affine3A { matrix3: sum.matrix3 / total, translation: sum.translation / total };
    (total > 0.0).then_some((rest, packed))
}
