//! Links that run round a belt, as instances of one mesh or as bones.

use super::rig::MAX_LINKS;
use crate::bridge::convert::{ToEngine, ToGlam};
use glam::{Affine3A, Vec2, Vec3};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{Mesh, MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use skitter_motion::tracks::{Belt, RunningGear, Seat, seat_links};

/// Floats for each instance: three rows of a transform.
const STRIDE: usize = 12;

pub(super) struct MeshLinks {
    mesh: Gd<Mesh>,
    count: usize,
    /// From pin to pin, as it was modelled.
    length: f32,
    x: f32,
    bounds: Aabb,
    buffer: PackedFloat32Array,
    drawn_by: Option<(Gd<MultiMeshInstance3D>, Gd<MultiMesh>)>,
}

impl MeshLinks {
    pub fn new(mesh: Gd<Mesh>, pitch: Option<f32>, belt: &Belt, x: f32) -> Result<Self, String> {
        let shape = mesh.get_aabb();
        let length = pitch.unwrap_or(shape.size.z);
        let wanted = belt.length() / length;
        if !(3.0..=MAX_LINKS as f32).contains(&wanted.round()) {
            return Err(format!(
                "the belt would have under 3 links or over {MAX_LINKS}. Set `link_length` to one link's length, and lay `link_mesh` along Z."
            ));
        }
        let (low, high) =
            belt.outline().fold((Vec2::MAX, Vec2::MIN), |all, it| (all.0.min(it), all.1.max(it)));
        let reach = shape.position.glam().abs().max(shape.end().glam().abs());
        let turned = reach.with_x(0.0).length();
        // With room for the road wheels to drop by half the belt's height.
        let margin = Vec3::new(reach.x, turned + (high.y - low.y) / 2.0, turned);
        let (low, high) =
            (Vec3::new(x, low.y, low.x) - margin, Vec3::new(x, high.y, high.x) + margin);
        Ok(Self {
            mesh,
            count: wanted.round() as usize,
            length,
            x,
            bounds: Aabb::new(low.engine(), (high - low).engine()),
            buffer: PackedFloat32Array::new(),
            drawn_by: None,
        })
    }

    /// The instance is an internal child with no owner, so it is never saved.
    pub fn place(&mut self, instance: &mut Option<Gd<MultiMeshInstance3D>>, track: &mut Node3D) {
        let instance = instance.get_or_insert_with(|| {
            let mut instance = MultiMeshInstance3D::new_alloc();
            instance.set_name("Links");
            instance.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            track.add_child_ex(&instance).internal(InternalMode::BACK).done();
            instance
        });
        let mut links = MultiMesh::new_gd();
        links.set_transform_format(TransformFormat::TRANSFORM_3D);
        links.set_mesh(&self.mesh);
        links.set_custom_aabb(self.bounds);
        links.set_instance_count(self.count as i32);
        instance.set_multimesh(&links);
        self.buffer.resize(self.count * STRIDE);
        self.drawn_by = Some((instance.clone(), links));
    }

    pub fn is_intact(&self) -> bool {
        self.drawn_by.as_ref().is_some_and(|(instance, _)| instance.is_instance_valid())
    }

    pub fn show(&mut self, gear: &RunningGear) {
        let (Some(belt), Some((_, links))) = (gear.belt(), &mut self.drawn_by) else { return };
        let (pitch, shift) = (belt.length() / self.count as f32, shift_of(gear, belt));
        let (rows, mut cursor) = (self.buffer.as_mut_slice().as_chunks_mut::<STRIDE>().0, 0);
        let mut from = belt.pin(shift - pitch / 2.0, &mut cursor);
        for (index, row) in rows.iter_mut().enumerate() {
            let to = belt.pin(shift + (index as f32 + 0.5) * pitch, &mut cursor);
            // Each link is drawn from pin to pin, so that no gap opens at a sharp bend.
            let (along, at) = ((to - from) / self.length, from.midpoint(to));
            let up = along.normalize_or(Vec2::X).perp();
            *row = [1.0, 0.0, 0.0, self.x, 0.0, up.y, along.y, at.y, 0.0, up.x, along.x, at.x];
            from = to;
        }
        links.set_buffer(&self.buffer);
    }
}

pub(super) struct BoneLinks(Vec<Seat>);

impl BoneLinks {
    pub fn new(belt: &Belt, rests: &[Affine3A]) -> Self {
        Self(seat_links(belt, rests))
    }

    pub fn add_motions(&self, gear: &RunningGear, motions: &mut Vec<Affine3A>) {
        let Some(belt) = gear.belt() else { return };
        let (pitch, shift, mut cursor) =
            (belt.length() / self.0.len() as f32, shift_of(gear, belt), 0);
        let seats = self.0.iter();
        motions.extend(
            seats.map(|it| belt.link(0.0, it.place + shift, pitch, &mut cursor) * it.from_rest),
        );
    }
}

fn shift_of(gear: &RunningGear, belt: &Belt) -> f32 {
    gear.phase(belt.length()) * belt.length()
}
