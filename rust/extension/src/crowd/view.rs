//! Hands one level of detail to the renderer: a MultiMesh of bodies, and a texture of leg poses.

use super::look::Look;
use crate::bridge::convert::ToEngine;
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::image::Format;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Image, ImageTexture, MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use skitter_motion::swarm::{Canvas, Swarm, Workers};

/// The widest that the texture gets, and the tallest that any renderer takes.
const WIDTH: usize = 4096;
const MOST_ROWS: usize = 16384;
/// The texture keeps what was last sent under this name, as a headless renderer would not.
const SENT: &str = "image";

pub(super) struct View {
    /// To be made an internal child of the swarm. It is freed with the view.
    pub node: Gd<MultiMeshInstance3D>,
    multimesh: Gd<MultiMesh>,
    texture: Gd<ImageTexture>,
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
        Self { node, multimesh, texture, far, stride, rows: 0, transforms, texels }
    }

    /// Draws this level's `count` creatures, `fraction` of the way through the last tick.
    pub fn draw(
        &mut self,
        swarm: &Swarm,
        count: usize,
        fraction: f32,
        shadows: bool,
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
        self.multimesh.set_buffer(&self.transforms);
        self.multimesh.set_visible_instance_count(count as i32);
        let (width, height) = ((self.stride * per_row) as i32, self.rows as i32);
        if let Some(image) =
            Image::create_from_data(width, height, false, Format::RGBAF, &self.texels)
        {
            if is_resized {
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

impl Drop for View {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.multimesh.set_visible_instance_count(0);
            self.node.queue_free();
        }
    }
}
