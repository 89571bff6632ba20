//! Triangles in the creature's space, with each vertex bound to parts instead of bones.

use super::binds::{Bind, Binder};
use crate::bridge::convert::{ToEngine, ToGlam, invert};
use glam::{Affine3A, Mat3A, Vec3};
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ImporterMesh, Mesh, MeshInstance3D};
use godot::obj::IndexEnum;
use godot::prelude::*;

#[derive(Default)]
pub(super) struct Geometry {
    points: Vec<Vector3>,
    normals: Vec<Vector3>,
    tangents: Vec<f32>,
    colours: Vec<Color>,
    uvs: [Vec<Vector2>; 2],
    /// Four for each vertex, heaviest first: a part, plus half its weight.
    bindings: Vec<f32>,
    indices: Vec<i32>,
}

impl Geometry {
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The vertices that are mostly the body's.
    pub fn body_points(&self, parts: std::ops::Range<usize>) -> impl Iterator<Item = Vec3> {
        let bound = self.points.iter().zip(self.bindings.iter().step_by(4));
        bound
            .filter(move |(_, binding)| **binding < 1.0 || parts.contains(&(**binding as usize)))
            .map(|(point, _)| point.glam())
    }

    /// Adds a surface, unless it is made of points, lines or strips.
    pub fn append(
        &mut self,
        instance: &Gd<MeshInstance3D>,
        mesh: &Gd<Mesh>,
        surface: i32,
        binder: &Binder,
    ) {
        let kind =
            mesh.clone().try_cast::<ArrayMesh>().map(|it| it.surface_get_primitive_type(surface));
        if kind.is_ok_and(|kind| kind != PrimitiveType::TRIANGLES) {
            return;
        }
        let arrays = mesh.surface_get_arrays(surface);
        let points: Vec<Vector3> = read(&arrays, ArrayType::VERTEX);
        let normals: Vec<Vector3> = read(&arrays, ArrayType::NORMAL);
        let tangents: Vec<f32> = read(&arrays, ArrayType::TANGENT);
        let bones: Vec<i32> = read(&arrays, ArrayType::BONES);
        let weights: Vec<f32> = read(&arrays, ArrayType::WEIGHTS);
        let (binds, rigid) = binder.binds(instance);
        let per_vertex = bones.len().min(weights.len()) / points.len().max(1);
        let first = self.points.len();
        let mut is_mirrored = false;
        for (index, point) in points.iter().enumerate() {
            let influences = (index * per_vertex..(index + 1) * per_vertex)
                .filter(|&at| weights[at] > 0.0)
                .filter_map(|at| Some((*binds.get(bones[at] as usize)?, weights[at])));
            let (rest, binding) =
                blend(influences).unwrap_or((rigid.0, [rigid.1 as f32 + 0.5, 0.0, 0.0, 0.0]));
            let rest = binder.undo_rest(binding) * rest;
            is_mirrored = rest.matrix3.determinant() < 0.0;
            let normal = normals.get(index).map_or(Vec3::Y, |normal| normal.glam());
            let normal = invert(&rest).map_or(normal, |back| back.matrix3.transpose() * normal);
            let normal = normal.normalize_or(Vec3::Y);
            let [x, y, z, side] =
                *tangents.as_chunks().0.get(index).unwrap_or(&[0.0, 0.0, 0.0, 1.0]);
            let tangent = rest.transform_vector3(Vec3::new(x, y, z)).try_normalize();
            let point = Some(rest.transform_point3(point.glam())).filter(|point| point.is_finite());
            self.points.push(point.unwrap_or_default().engine());
            self.normals.push(normal.engine());
            self.tangents.extend(tangent.unwrap_or(normal.any_orthonormal_vector()).to_array());
            self.tangents.push(if is_mirrored { -side } else { side });
            self.bindings.extend(binding);
        }
        let count = self.points.len();
        self.colours.extend(read::<Color>(&arrays, ArrayType::COLOR));
        self.colours.resize(count, Color::WHITE);
        for (uvs, slot) in self.uvs.iter_mut().zip([ArrayType::TEX_UV, ArrayType::TEX_UV2]) {
            uvs.extend(read::<Vector2>(&arrays, slot));
            uvs.resize(count, Vector2::ZERO);
        }
        let mut indices: Vec<i32> = read(&arrays, ArrayType::INDEX);
        if indices.is_empty() {
            indices.extend(0..points.len() as i32);
        }
        for &[a, b, c] in indices.as_chunks().0 {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            if corners.iter().all(|&corner| (corner as usize) < points.len()) {
                self.indices.extend(corners.map(|corner| corner + first as i32));
            }
        }
    }

    /// Adds this as a surface, simplified as far as `error` allows, in metres.
    pub fn add_to(&self, mesh: &mut Gd<ArrayMesh>, error: Option<f32>) {
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
        write(&mut arrays, ArrayType::VERTEX, &self.points);
        write(&mut arrays, ArrayType::NORMAL, &self.normals);
        write(&mut arrays, ArrayType::INDEX, &self.indices);
        if let Some(indices) = error.and_then(|error| simplified(&arrays, error)) {
            write(&mut arrays, ArrayType::INDEX, indices.as_slice());
        }
        write(&mut arrays, ArrayType::TANGENT, &self.tangents);
        write(&mut arrays, ArrayType::COLOR, &self.colours);
        write(&mut arrays, ArrayType::TEX_UV, &self.uvs[0]);
        write(&mut arrays, ArrayType::TEX_UV2, &self.uvs[1]);
        write(&mut arrays, ArrayType::CUSTOM0, &self.bindings);
        let format =
            (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord();
        mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
            .flags(ArrayFormat::from_ord(format))
            .done();
    }
}

fn read<T: godot::meta::PackedElement>(arrays: &VarArray, slot: ArrayType) -> Vec<T> {
    let packed = arrays.get(slot.to_index()).and_then(|it| it.try_to::<PackedArray<T>>().ok());
    packed.map(|packed| packed.to_vec()).unwrap_or_default()
}

fn write<T: godot::meta::PackedElement>(arrays: &mut VarArray, slot: ArrayType, values: &[T]) {
    arrays.set(slot.to_index(), &PackedArray::from(values).to_variant());
}

/// The engine's coarsest level of detail that is within `error`.
fn simplified(arrays: &VarArray, error: f32) -> Option<PackedInt32Array> {
    let mut importer = ImporterMesh::new_gd();
    importer.add_surface(PrimitiveType::TRIANGLES, arrays);
    importer.generate_lods(60.0, 25.0, &VarArray::new());
    let mut levels = (0..importer.get_surface_lod_count(0)).rev();
    let level = levels.find(|&level| importer.get_surface_lod_size(0, level) <= error)?;
    Some(importer.get_surface_lod_indices(0, level))
}

/// A vertex's way to its rest place, and its four heaviest parts.
fn blend(influences: impl Iterator<Item = (Bind, f32)>) -> Option<(Affine3A, [f32; 4])> {
    let mut parts: Vec<(usize, f32)> = Vec::new();
    let (mut sum, mut total) = (Affine3A { matrix3: Mat3A::ZERO, ..Affine3A::ZERO }, 0.0);
    for ((rest, part), weight) in influences {
        sum.matrix3 += rest.matrix3 * weight;
        sum.translation += rest.translation * weight;
        total += weight;
        match parts.iter_mut().find(|known| known.0 == part) {
            Some(known) => known.1 += weight,
            None => parts.push((part, weight)),
        }
    }
    parts.sort_by(|a, b| b.1.total_cmp(&a.1));
    parts.truncate(4);
    let kept: f32 = parts.iter().map(|part| part.1).sum();
    let binding =
        [0, 1, 2, 3].map(|at| parts.get(at).map_or(0.0, |it| it.0 as f32 + 0.5 * it.1 / kept));
    let rest = Affine3A { matrix3: sum.matrix3 / total, translation: sum.translation / total };
    (total > 0.0).then_some((rest, binding))
}
