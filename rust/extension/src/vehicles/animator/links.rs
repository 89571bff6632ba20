//! Links that run round a belt, as instances of one mesh or as bones.
//!
//! The belt lies in the track's YZ plane, so its points are (z, y).

use super::setup::MAX_LINKS;
use crate::bridge::convert::{ToEngine, ToGlam};
use glam::{Affine3A, Vec2, Vec3};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{Mesh, MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use skitter_motion::tracks::{Belt, LinkSeat, RunningGear, seat_links};

/// Floats for each instance: three rows of a transform.
const STRIDE: usize = 12;

/// Links that are drawn as instances of one mesh.
pub(super) struct MeshLinks {
    mesh: Gd<Mesh>,
    count: usize,
    /// From pin to pin, as it was modelled.
    length: f32,
    /// The track's centre line.
    x: f32,
    bounds: Aabb,
    buffer: PackedFloat32Array,
    output: Option<LinkOutput>,
}

/// What draws the links.
struct LinkOutput {
    instance: Gd<MultiMeshInstance3D>,
    multimesh: Gd<MultiMesh>,
}

impl MeshLinks {
    /// Fits a whole number of links to the belt. With no `pitch`, each is as long as the mesh.
    pub fn new(mesh: Gd<Mesh>, pitch: Option<f32>, belt: &Belt, x: f32) -> Result<Self, String> {
        let link_bounds = mesh.get_aabb();
        let length = pitch.unwrap_or(link_bounds.size.z);
        let wanted = belt.length() / length;
        if !(3.0..=MAX_LINKS as f32).contains(&wanted.round()) {
            return Err(format!(
                "the belt would have under 3 links or over {MAX_LINKS}. Set `link_length` to one link's length, and lay `link_mesh` along Z."
            ));
        }
        let low = belt.outline().fold(Vec2::MAX, Vec2::min);
        let high = belt.outline().fold(Vec2::MIN, Vec2::max);
        let reach = link_bounds.position.glam().abs().max(link_bounds.end().glam().abs());
        let link_radius = reach.with_x(0.0).length();
        // With room for the road wheels to drop by half the belt's height.
        let margin = Vec3::new(reach.x, link_radius + (high.y - low.y) / 2.0, link_radius);
        let low = Vec3::new(x, low.y, low.x) - margin;
        let high = Vec3::new(x, high.y, high.x) + margin;
        Ok(Self {
            mesh,
            count: wanted.round() as usize,
            length,
            x,
            bounds: Aabb::new(low.engine(), (high - low).engine()),
            buffer: PackedFloat32Array::new(),
            output: None,
        })
    }

    /// Hands the links to `instance`. If that has to be made, it is an internal child of `track` with
    /// no owner, so it is never saved.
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
        self.output = Some(LinkOutput { instance: instance.clone(), multimesh: links });
    }

    /// False once the game has freed the instance.
    pub fn is_intact(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.instance.is_instance_valid())
    }

    /// Writes every link's transform.
    pub fn show(&mut self, gear: &RunningGear) {
        let Some(belt) = gear.belt() else { return };
        let Some(output) = &mut self.output else { return };
        let pitch = belt.length() / self.count as f32;
        let shift = shift_of(gear, belt);
        let (rows, _) = self.buffer.as_mut_slice().as_chunks_mut::<STRIDE>();
        let mut cursor = 0;
        let mut from = belt.pin(shift - pitch / 2.0, &mut cursor);
        for (index, row) in rows.iter_mut().enumerate() {
            let to = belt.pin(shift + (index as f32 + 0.5) * pitch, &mut cursor);
            // Each link is drawn from pin to pin, so that no gap opens at a sharp bend.
            let along = (to - from) / self.length;
            let at = from.midpoint(to);
            let up = along.normalize_or(Vec2::X).perp();
            *row = [1.0, 0.0, 0.0, self.x, 0.0, up.y, along.y, at.y, 0.0, up.x, along.x, at.x];
            from = to;
        }
        output.multimesh.set_buffer(&self.buffer);
    }
}

/// Links that are bones.
pub(super) struct BoneLinks {
    seats: Vec<LinkSeat>,
}

impl BoneLinks {
    /// Gives each bone a place on the belt, from its rest.
    pub fn new(belt: &Belt, rests: &[Affine3A]) -> Self {
        Self { seats: seat_links(belt, rests) }
    }

    /// Appends each bone's motion from its rest.
    pub fn add_motions(&self, gear: &RunningGear, motions: &mut Vec<Affine3A>) {
        let Some(belt) = gear.belt() else { return };
        let pitch = belt.length() / self.seats.len() as f32;
        let shift = shift_of(gear, belt);
        let mut cursor = 0;
        let motion_of = |seat: &LinkSeat| {
            belt.link(0.0, seat.place + shift, pitch, &mut cursor) * seat.from_rest
        };
        motions.extend(self.seats.iter().map(motion_of));
    }
}

/// How far the tread has run round the belt, less whole laps.
fn shift_of(gear: &RunningGear, belt: &Belt) -> f32 {
    gear.phase(belt.length()) * belt.length()
}
