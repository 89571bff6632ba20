//! Keeps what a mesh has besides its triangles when it is built again.

use godot::classes::mesh::ArrayFormat;
use godot::classes::{ArrayMesh, ImporterMesh, Mesh};
use godot::obj::EngineBitfield;
use godot::prelude::*;

/// Degrees between normals that a coarser level may merge. It is the scene importer's default.
const MERGE_ANGLE: f32 = 60.0;
/// The engine still asks for this angle, and ignores it.
const SPLIT_ANGLE: f32 = 25.0;

/// A mesh with no surfaces yet, and with the blend shapes of `old`.
pub(super) fn blank_like(old: &Gd<Mesh>) -> Gd<ArrayMesh> {
    let mut mesh = ArrayMesh::new_gd();
    mesh.set_name(&old.get_name());
    if let Ok(old) = old.clone().try_cast::<ArrayMesh>() {
        mesh.set_blend_shape_mode(old.get_blend_shape_mode());
        for shape in 0..old.get_blend_shape_count() {
            mesh.add_blend_shape(&old.get_blend_shape_name(shape));
        }
    }
    mesh
}

/// The flags that tell how a surface's custom channels and weights are laid out.
pub(super) fn layout_of(mesh: &Gd<Mesh>, surface: i32) -> ArrayFormat {
    let format =
        mesh.clone().try_cast::<ArrayMesh>().map_or(0, |it| it.surface_get_format(surface).ord());
    let channel_bits = 4 * ArrayFormat::CUSTOM_BITS.ord();
    let channels = ((1 << channel_bits) - 1) << ArrayFormat::CUSTOM_BASE.ord();
    ArrayFormat::from_ord(format & (channels | ArrayFormat::FLAG_USE_8_BONE_WEIGHTS.ord()))
}

/// A copy with generated levels of detail, or the mesh itself if that fails.
pub(super) fn with_levels_of_detail(mesh: &Gd<ArrayMesh>) -> Gd<ArrayMesh> {
    let detailed = ImporterMesh::from_mesh(mesh).and_then(|mut importer| {
        importer.generate_lods(MERGE_ANGLE, SPLIT_ANGLE, &VarArray::new());
        importer.get_mesh()
    });
    detailed.unwrap_or_else(|| mesh.clone())
}
