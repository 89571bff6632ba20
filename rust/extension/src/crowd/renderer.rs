//! Hands one level of detail to the renderer: a MultiMesh of bodies, and a texture of leg poses.
//!
//! Each row of the texture holds as many whole creatures as fit. `skinning.gdshaderinc` reads it.

use super::meshes::{CreatureMeshes, shader};
use crate::bridge::convert::{ToEngine, affine_of};
use glam::{Mat4, Vec3, Vec4};
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::image::Format;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Image, ImageTexture, MultiMesh, MultiMeshInstance3D, ShaderMaterial};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::workers::Workers;
use skitter_motion::crowd::{DrawBuffers, Swarm};

/// The size of the texture. All of it is sent in every frame, so it is only a little larger than
/// needed.
struct Tuning {
    /// The widest that it gets, in texels.
    max_width: usize,
    /// The tallest texture that every renderer takes.
    max_rows: usize,
    /// When it is resized, it gets one spare row for this many that are needed.
    rows_per_new_spare: usize,
    /// It shrinks once it has over one spare row for this many that are needed…
    rows_per_kept_spare: usize,
    /// …and this many rows besides.
    kept_spare_rows: usize,
}

const TUNING: Tuning = Tuning {
    max_width: 4096,
    max_rows: 16384,
    rows_per_new_spare: 16,
    rows_per_kept_spare: 4,
    kept_spare_rows: 2,
};

/// The three rows of an instance's transform, as a MultiMesh stores them.
type TransformRows = [[f32; 4]; 3];

const FLOATS_PER_TRANSFORM: usize = 12;
const BYTES_PER_TEXEL: usize = 16;
/// The texture keeps the last image under this name, as a headless renderer would not.
const IMAGE_META: &str = "image";
/// A position's dot product with this is its stamp, as in the shader's `skitter_is_earlier`.
const STAMP_WEIGHTS: Vec3 = Vec3::new(1.0, 0.754, 0.57);
/// The one of a creature's texels whose `w` holds its stamp.
const STAMP_TEXEL: usize = 2;

/// How to draw one frame.
#[derive(Clone, Copy)]
pub(super) struct DrawOptions {
    /// How far the frame is through the last tick, from 0 to 1.
    pub fraction: f32,
    /// From the swarm's space to the world's.
    pub to_world: Transform,
    pub casts_shadows: bool,
    /// Whether the viewport needs the poses of the frame before.
    pub has_motion_vectors: bool,
}

/// Draws either the near creatures or the far ones.
pub(super) struct LodRenderer {
    /// To be made an internal child of the swarm. It is freed when this is dropped.
    pub node: Gd<MultiMeshInstance3D>,
    multimesh: Gd<MultiMesh>,
    texture: Gd<ImageTexture>,
    /// The poses of the frame before, while motion vectors are wanted.
    previous_texture: Option<Gd<ImageTexture>>,
    is_far: bool,
    /// Texels for each creature.
    stride: usize,
    /// The height of the texture.
    rows: usize,
    transforms: PackedFloat32Array,
    texels: PackedByteArray,
}

impl LodRenderer {
    /// `stride` is the number of texels for each creature.
    pub fn new(meshes: &CreatureMeshes, is_far: bool, stride: usize) -> Self {
        let texture = ImageTexture::new_gd();
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_mesh(&meshes.build_mesh(is_far, &texture, stride));
        let mut node = MultiMeshInstance3D::new_alloc();
        node.set_name(if is_far { "Far" } else { "Near" });
        node.set_as_top_level(true);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        node.set_gi_mode(GiMode::DYNAMIC);
        node.set_layer_mask(meshes.layers);
        node.set_multimesh(&multimesh);
        Self {
            node,
            multimesh,
            texture,
            previous_texture: None,
            is_far,
            stride,
            rows: 0,
            transforms: PackedFloat32Array::new(),
            texels: PackedByteArray::new(),
        }
    }

    /// Draws the `count` creatures that are at this level of detail.
    pub fn draw(&mut self, swarm: &Swarm, count: usize, options: DrawOptions, workers: &Workers) {
        let is_resized = self.fit_buffers(count);
        // Once the last image has let go of the texels, writing to them makes no copy.
        self.texture.set_meta(IMAGE_META, &Variant::nil());
        let buffers = DrawBuffers {
            transforms: bytemuck::cast_slice_mut(self.transforms.as_mut_slice()),
            texels: bytemuck::cast_slice_mut(self.texels.as_mut_slice()),
        };
        if let Some([low, high]) = swarm.draw(self.is_far, options.fraction, buffers, workers) {
            let bounds = Aabb::new(low.engine(), (high - low).engine());
            self.multimesh.set_custom_aabb(affine_of(&options.to_world).engine() * bounds);
        }
        if options.to_world != Transform::IDENTITY {
            self.move_into_world(count, options.to_world);
        }
        if options.has_motion_vectors || self.previous_texture.is_some() {
            self.stamp_poses();
            self.swap_textures(options.has_motion_vectors && !is_resized);
        }
        self.multimesh.set_buffer(&self.transforms);
        self.multimesh.set_visible_instance_count(count as i32);
        self.upload_texels();
        let casting = if options.casts_shadows {
            ShadowCastingSetting::ON
        } else {
            ShadowCastingSetting::OFF
        };
        if self.node.get_cast_shadows_setting() != casting {
            self.node.set_cast_shadows_setting(casting);
        }
    }

    fn creatures_per_row(&self) -> usize {
        TUNING.max_width / self.stride
    }

    /// Resizes the buffers if they are too small or much too large. Returns whether it did.
    fn fit_buffers(&mut self, count: usize) -> bool {
        let needed = count.div_ceil(self.creatures_per_row()).max(1);
        let tolerated = needed + needed / TUNING.rows_per_kept_spare + TUNING.kept_spare_rows;
        if (needed..=tolerated).contains(&self.rows) {
            return false;
        }
        self.rows = (needed + needed / TUNING.rows_per_new_spare).min(TUNING.max_rows);
        let capacity = self.creatures_per_row() * self.rows;
        self.transforms.resize(FLOATS_PER_TRANSFORM * capacity);
        self.texels.resize(BYTES_PER_TEXEL * self.stride * capacity);
        self.multimesh.set_visible_instance_count(0);
        self.multimesh.set_instance_count(capacity as i32);
        true
    }

    fn upload_texels(&mut self) {
        let width = (self.stride * self.creatures_per_row()) as i32;
        let height = self.rows as i32;
        let image = Image::create_from_data(width, height, false, Format::RGBAF, &self.texels);
        let Some(image) = image else { return };
        if self.texture.get_height() == height {
            self.texture.update(&image);
        } else {
            self.texture.set_image(&image);
        }
        self.texture.set_meta(IMAGE_META, &image.to_variant());
    }

    /// Takes the first `count` transforms from the swarm's space to the world's.
    fn move_into_world(&mut self, count: usize, to_world: Transform) {
        let transforms: &mut [TransformRows] =
            bytemuck::cast_slice_mut(self.transforms.as_mut_slice());
        // The rows are read as columns, so the product is of the transposes, in reverse order.
        let transposed = Mat4::from(affine_of(&to_world)).transpose();
        for rows in transforms.iter_mut().take(count) {
            let own = Mat4::from_cols(rows[0].into(), rows[1].into(), rows[2].into(), Vec4::W);
            let moved = own * transposed;
            *rows = [moved.x_axis.into(), moved.y_axis.into(), moved.z_axis.into()];
        }
    }

    /// Marks each pose with its creature's position, by which the shader tells which of the two
    /// frames it is drawing.
    fn stamp_poses(&mut self) {
        let transforms: &[TransformRows] = bytemuck::cast_slice(self.transforms.as_slice());
        let texels: &mut [[f32; 4]] = bytemuck::cast_slice_mut(self.texels.as_mut_slice());
        for (rows, texels) in transforms.iter().zip(texels.chunks_exact_mut(self.stride)) {
            if let Some(texel) = texels.get_mut(STAMP_TEXEL) {
                let position = Vec3::from(rows.map(|row| row[3]));
                texel[3] = STAMP_WEIGHTS.dot(position);
            }
        }
    }

    /// Has the new poses go to the other of two textures, or else frees the second one.
    fn swap_textures(&mut self, keeps_previous: bool) {
        let spare = self.previous_texture.take();
        if keeps_previous {
            let previous = std::mem::replace(&mut self.texture, spare.unwrap_or_default());
            self.previous_texture = Some(previous);
        }
        let Some(mesh) = self.multimesh.get_mesh() else { return };
        for surface in 0..mesh.get_surface_count() {
            let first_pass = mesh.surface_get_material(surface);
            for pass in std::iter::successors(first_pass, |pass| pass.get_next_pass()) {
                let Ok(mut pass) = pass.try_cast::<ShaderMaterial>() else { continue };
                pass.set_shader_parameter(shader::POSES, &self.texture.to_variant());
                pass.set_shader_parameter(shader::EARLIER, &self.previous_texture.to_variant());
                pass.set_shader_parameter(shader::HAS_EARLIER, &keeps_previous.to_variant());
            }
        }
    }
}

impl Drop for LodRenderer {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.multimesh.set_visible_instance_count(0);
            self.node.queue_free();
        }
    }
}
