//! Hands one level of detail to the renderer: a MultiMesh of bodies, and a texture of leg poses.

use super::look::{Look, shader};
use crate::bridge::convert::ToEngine;
use glam::Vec3;
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::image::Format;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Image, ImageTexture, MultiMesh, MultiMeshInstance3D, ShaderMaterial};
use godot::prelude::*;
use skitter_motion::swarm::{Canvas, Swarm, Workers};

/// The widest that the texture gets, and the tallest that any renderer takes.
const WIDTH: usize = 4096;
const MOST_ROWS: usize = 16384;
/// The texture keeps what was last sent under this name, as a headless renderer would not.
const SENT: &str = "image";
/// Makes a stamp of a place, as `skitter_is_earlier` does in the shader.
const STAMP: Vec3 = Vec3::new(1.0, 0.754, 0.57);

pub(super) struct View {
    /// To be made an internal child of the swarm. It is freed with the view.
    pub node: Gd<MultiMeshInstance3D>,
    multimesh: Gd<MultiMesh>,
    texture: Gd<ImageTexture>,
    /// The poses of the frame before, while motion vectors are wanted.
    earlier: Option<Gd<ImageTexture>>,
    far: bool,
    /// Texels for each creature.
    stride: usize,
    rows: usize,
    transforms: PackedFloat32Array,
    texels: PackedByteArray,
}

impl View {
    pub fn new(look: &Look, far: bool, stride: usize) -> Self {
        let (texture, mut multimesh) = (ImageTexture::new_gd(), MultiMesh::new_gd());
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_mesh(&look.mesh(far, &texture, stride));
        let mut node = MultiMeshInstance3D::new_alloc();
        node.set_name(if far { "Far" } else { "Near" });
        node.set_as_top_level(true);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        node.set_gi_mode(GiMode::DYNAMIC);
        node.set_layer_mask(look.layers);
        node.set_multimesh(&multimesh);
        let (transforms, texels) = Default::default();
        Self { node, multimesh, texture, earlier: None, far, stride, rows: 0, transforms, texels }
    }

    /// Draws this level's `count` creatures, `fraction` of the way through the last tick.
    pub fn draw(
        &mut self,
        swarm: &Swarm,
        count: usize,
        fraction: f32,
        (shadows, motion_vectors): (bool, bool),
        workers: &Workers,
    ) {
        let per_row = WIDTH / self.stride;
        // All of both buffers is sent in every frame, so they are kept a little larger than needed.
        let needed = count.div_ceil(per_row).max(1);
        let is_resized = !(needed..=needed + needed / 4 + 2).contains(&self.rows);
        if is_resized {
            self.rows = (needed + needed / 16).min(MOST_ROWS);
            self.transforms.resize(12 * per_row * self.rows);
            self.texels.resize(16 * self.stride * per_row * self.rows);
            self.multimesh.set_visible_instance_count(0);
            self.multimesh.set_instance_count((per_row * self.rows) as i32);
        }
        // Once the last image has let go of the texels, writing to them makes no copy.
        self.texture.set_meta(SENT, &Variant::nil());
        let canvas = Canvas {
            transforms: bytemuck::cast_slice_mut(self.transforms.as_mut_slice()),
            texels: bytemuck::cast_slice_mut(self.texels.as_mut_slice()),
        };
        if let Some([low, high]) = swarm.draw(self.far, fraction, canvas, workers) {
            self.multimesh.set_custom_aabb(Aabb::new(low.engine(), (high - low).engine()));
        }
        if motion_vectors || self.earlier.is_some() {
            self.keep_earlier(motion_vectors && !is_resized);
        }
        self.multimesh.set_buffer(&self.transforms);
        self.multimesh.set_visible_instance_count(count as i32);
        let (width, height) = ((self.stride * per_row) as i32, self.rows as i32);
        if let Some(image) =
            Image::create_from_data(width, height, false, Format::RGBAF, &self.texels)
        {
            if self.texture.get_height() != height {
                self.texture.set_image(&image)
            } else {
                self.texture.update(&image)
            }
            self.texture.set_meta(SENT, &image.to_variant());
        }
        let casting = if shadows { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
        if self.node.get_cast_shadows_setting() != casting {
            self.node.set_cast_shadows_setting(casting);
        }
    }
}

impl View {
    /// Stamps the new poses, and has them go to the other of two textures. Or lets go of that.
    fn keep_earlier(&mut self, keeps: bool) {
        let transforms: &[[[f32; 4]; 3]] = bytemuck::cast_slice(self.transforms.as_slice());
        let texels: &mut [[f32; 4]] = bytemuck::cast_slice_mut(self.texels.as_mut_slice());
        for (rows, texels) in transforms.iter().zip(texels.chunks_exact_mut(self.stride)) {
            texels
                .get_mut(2)
                .into_iter()
                .for_each(|it| it[3] = STAMP.dot(rows.map(|row| row[3]).into()));
        }
        let spare = self.earlier.take();
        if keeps {
            self.earlier = Some(std::mem::replace(&mut self.texture, spare.unwrap_or_default()));
        }
        let Some(mesh) = self.multimesh.get_mesh() else { return };
        let passes = |surface| {
            std::iter::successors(mesh.surface_get_material(surface), |it| it.get_next_pass())
        };
        for mut material in (0..mesh.get_surface_count())
            .flat_map(passes)
            .filter_map(|it| it.try_cast::<ShaderMaterial>().ok())
        {
            material.set_shader_parameter(shader::POSES, &self.texture.to_variant());
            material.set_shader_parameter(shader::EARLIER, &self.earlier.to_variant());
            material.set_shader_parameter(shader::HAS_EARLIER, &keeps.to_variant());
        }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.multimesh.set_visible_instance_count(0);
            self.node.queue_free();
        }
    }
}
