//! Draws homes, rays and footholds over the scene.

use crate::bridge::convert::ToEngine;
use crate::bridge::physics::CastRay;
use crate::creature::cell::State;
use glam::Vec3;
use godot::classes::base_material_3d::{Flags, ShadingMode, Transparency};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::PrimitiveType;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{ImmediateMesh, MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;
use std::f32::consts::TAU;

/// Seconds for which a ray stays in view.
const RAY_LIFE: f32 = 0.35;
const HOME: Color = Color::from_rgb(0.0, 0.45, 1.0);
const PLANTED: Color = Color::from_rgb(0.0, 0.8, 0.1);
const TARGETED: Color = Color::from_rgb(1.0, 0.7, 0.0);
const RAY_HIT: Color = Color::from_rgb(1.0, 0.05, 0.05);
const RAY_MISSED: Color = Color::from_rgb(0.7, 0.2, 0.9);

pub(super) struct Overlay {
    instance: Gd<MeshInstance3D>,
    mesh: Gd<ImmediateMesh>,
    /// Each with its age in seconds.
    rays: Vec<(CastRay, f32)>,
}

impl Overlay {
    pub fn new(host: &mut Node) -> Self {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_transparency(Transparency::ALPHA);
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
        material.set_flag(Flags::DISABLE_DEPTH_TEST, true);
        let (mut instance, mesh) = (MeshInstance3D::new_alloc(), ImmediateMesh::new_gd());
        instance.set_name("SkitterOverlay");
        instance.set_mesh(&mesh);
        instance.set_material_override(&material);
        instance.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        instance.set_as_top_level(true);
        instance.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        host.add_child_ex(&instance).internal(InternalMode::BACK).done();
        Self { instance, mesh, rays: Vec::new() }
    }

    pub fn remove(mut self) {
        if self.instance.is_instance_valid() {
            self.instance.queue_free();
        }
    }

    pub fn draw(
        &mut self,
        state: &State,
        homes: &[Vec3],
        rays: impl Iterator<Item = CastRay>,
        delta: f32,
    ) {
        self.rays.retain_mut(|(_, age)| {
            *age += delta;
            *age < RAY_LIFE
        });
        self.rays.extend(rays.map(|ray| (ray, 0.0)));
        self.mesh.clear_surfaces();
        self.mesh.surface_begin(PrimitiveType::LINES);
        for (ray, age) in &self.rays {
            let colour = if ray.hit { RAY_HIT } else { RAY_MISSED };
            line(&mut self.mesh, ray.from, ray.to, colour.with_alpha(0.8 * (1.0 - age / RAY_LIFE)));
        }
        let (root, length) = (state.creature.root(), state.build.rig.leg_length());
        for &home in homes {
            ring(&mut self.mesh, root.point(home), root.up(), 0.1 * length, HOME);
        }
        for foot in &state.feet {
            let Some(hold) = foot.foothold() else { continue };
            let colour = if foot.planted_on().is_some() { PLANTED } else { TARGETED };
            ring(&mut self.mesh, hold.point, hold.normal, 0.06 * length, colour);
            line(&mut self.mesh, hold.point, hold.point + hold.normal * (0.15 * length), colour);
        }
        self.mesh.surface_end();
    }
}

fn line(mesh: &mut ImmediateMesh, from: Vec3, to: Vec3, colour: Color) {
    mesh.surface_set_color(colour);
    mesh.surface_add_vertex(from.engine());
    mesh.surface_add_vertex(to.engine());
}

fn ring(mesh: &mut ImmediateMesh, centre: Vec3, normal: Vec3, radius: f32, colour: Color) {
    let (x, y) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
    let point = |step: u8| {
        let (sine, cosine) = (TAU * f32::from(step) / 16.0).sin_cos();
        centre + (x * cosine + y * sine) * radius
    };
    (0..16).for_each(|step| line(mesh, point(step), point(step + 1), colour));
}
