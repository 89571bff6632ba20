//! Draws homes, rays and footholds over the scene.

use crate::bridge::convert::ToEngine;
use crate::bridge::physics::CastRay;
use crate::creature::state::CreatureState;
use glam::Vec3;
use godot::classes::base_material_3d::{Flags, ShadingMode, Transparency};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::PrimitiveType;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{ImmediateMesh, MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;
use std::f32::consts::TAU;

struct Tuning {
    /// Seconds for which a ray stays in view.
    ray_life: f32,
    /// The alpha of a new ray. It fades to nothing.
    ray_opacity: f32,
    /// The radius of the ring round a home, in L.
    home_radius: f32,
    /// The radius of the ring round a foothold, in L.
    foothold_radius: f32,
    /// The length of a foothold's normal, in L.
    normal_length: f32,
    /// The number of lines in a ring.
    ring_segments: u8,
}

const TUNING: Tuning = Tuning {
    ray_life: 0.35,
    ray_opacity: 0.8,
    home_radius: 0.1,
    foothold_radius: 0.06,
    normal_length: 0.15,
    ring_segments: 16,
};

const HOME: Color = Color::from_rgb(0.0, 0.45, 1.0);
const PLANTED: Color = Color::from_rgb(0.0, 0.8, 0.1);
const TARGETED: Color = Color::from_rgb(1.0, 0.7, 0.0);
const RAY_HIT: Color = Color::from_rgb(1.0, 0.05, 0.05);
const RAY_MISSED: Color = Color::from_rgb(0.7, 0.2, 0.9);

/// The mesh that `debug_draw` shows, in world space.
pub(super) struct Overlay {
    instance: Gd<MeshInstance3D>,
    mesh: Gd<ImmediateMesh>,
    rays: Vec<ShownRay>,
}

struct ShownRay {
    ray: CastRay,
    /// Seconds since it was cast.
    age: f32,
}

impl Overlay {
    /// Adds the mesh as an internal child of `host`.
    pub fn new(host: &mut Node) -> Self {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_transparency(Transparency::ALPHA);
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
        material.set_flag(Flags::DISABLE_DEPTH_TEST, true);
        let mesh = ImmediateMesh::new_gd();
        let mut instance = MeshInstance3D::new_alloc();
        instance.set_name("SkitterOverlay");
        instance.set_mesh(&mesh);
        instance.set_material_override(&material);
        instance.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        instance.set_as_top_level(true);
        instance.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        host.add_child_ex(&instance).internal(InternalMode::BACK).done();
        Self { instance, mesh, rays: Vec::new() }
    }

    /// Frees the mesh at the end of the frame.
    pub fn remove(mut self) {
        if self.instance.is_instance_valid() {
            self.instance.queue_free();
        }
    }

    /// Replaces the drawing. `homes` are in the creature's space, and `rays` are this tick's.
    pub fn draw(
        &mut self,
        state: &CreatureState,
        homes: &[Vec3],
        rays: impl Iterator<Item = CastRay>,
        delta: f32,
    ) {
        for shown in &mut self.rays {
            shown.age += delta;
        }
        self.rays.retain(|shown| shown.age < TUNING.ray_life);
        self.rays.extend(rays.map(|ray| ShownRay { ray, age: 0.0 }));

        self.mesh.clear_surfaces();
        self.mesh.surface_begin(PrimitiveType::LINES);
        for ShownRay { ray, age } in &self.rays {
            let colour = if ray.hit { RAY_HIT } else { RAY_MISSED };
            let opacity = TUNING.ray_opacity * (1.0 - age / TUNING.ray_life);
            line(&mut self.mesh, ray.from, ray.to, colour.with_alpha(opacity));
        }
        let root = state.creature.locomotion.root();
        let leg_length = state.creature.build.rig.leg_length();
        for &home in homes {
            ring(
                &mut self.mesh,
                root.point(home),
                root.up(),
                TUNING.home_radius * leg_length,
                HOME,
            );
        }
        for foot in &state.creature.feet {
            let Some(hold) = foot.foothold() else { continue };
            let colour = if foot.planted_on().is_some() { PLANTED } else { TARGETED };
            let radius = TUNING.foothold_radius * leg_length;
            let normal_end = hold.point + hold.normal * (TUNING.normal_length * leg_length);
            ring(&mut self.mesh, hold.point, hold.normal, radius, colour);
            line(&mut self.mesh, hold.point, normal_end, colour);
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
        let (sine, cosine) = (TAU * f32::from(step) / f32::from(TUNING.ring_segments)).sin_cos();
        centre + (x * cosine + y * sine) * radius
    };
    for step in 0..TUNING.ring_segments {
        line(mesh, point(step), point(step + 1), colour);
    }
}
