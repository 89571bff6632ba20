//! One tick of a vehicle: reads the node, runs the core and writes the result.

use super::TrackedVehicle3D;
use super::hull::BodyHull;
use super::loose::FirmGround;
use super::node_state::NodeState;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::ticking::{Emission, is_on_main_thread};
use crate::vehicles::placement::{OUT_OF_RANGE, checked_placement};
use glam::{Vec2, Vec3};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::tracks::{Controls, DriveSettings, Vehicle, VehicleEvent, VehicleSettings};
use std::f32::consts::PI;

struct Tuning {
    /// Seconds. A longer tick is split into steps, so that the tracks feel the ground on the way.
    max_step: f32,
    /// Seconds. The most time that one tick simulates.
    max_tick: f32,
    /// The largest shove, in m/s.
    max_shove: f32,
    /// The strongest gravity, in m/s².
    max_gravity: f32,
    /// A parked vehicle looks for the ground in one tick of this many, unless either is moved.
    idle_interval: u32,
    /// A light body that a ray meets within this many track lengths ahead of or behind the centre is
    /// under the tracks.
    crush_distance: f32,
    /// A crushed body is solid again this many track lengths away.
    release_distance: f32,
    /// Metres from the node's origin to the farthest `track_center` that is used.
    max_centre_offset: f32,
    /// The largest `safe_margin` that is used, in metres.
    max_margin: f32,
    /// The `safe_margin` that replaces one that is not finite, in metres.
    default_margin: f32,
    /// The smallest `floor_max_angle` that is used, in radians.
    min_slope_limit: f32,
}

const TUNING: Tuning = Tuning {
    max_step: 1.0 / 19.0,
    max_tick: 10.0,
    max_shove: 1e3,
    max_gravity: 1e3,
    idle_interval: 16,
    crush_distance: 0.51,
    release_distance: 1.5,
    max_centre_offset: 1e3,
    max_margin: 256.0,
    default_margin: 0.001,
    min_slope_limit: 0.01,
};

impl TrackedVehicle3D {
    /// Moves on by `delta` seconds, and returns the signals to emit.
    pub(super) fn tick(&mut self, delta: f32) -> Vec<Emission> {
        let _timer = Stage::Vehicles.time();
        if !is_on_main_thread(&mut self.reporter) {
            return Vec::new();
        }
        let mut emissions = Vec::new();
        if !Probe::is_ready(&self.probe) {
            let own = self.base().clone().upcast();
            let probe = Probe::new(&mut self.base_mut(), own);
            self.probe = Some(probe);
        }
        let Some(mut node_state) = self.read_node() else {
            self.reporter.problem(OUT_OF_RANGE);
            return emissions;
        };
        let controls = self.controls();
        let shove = self.base().get_velocity().glam() - self.written_velocity;
        let is_driven = controls.throttle != 0.0
            || controls.brake_left != controls.brake_right
            || shove != Vec3::ZERO;
        self.idle_ticks = if is_driven { 0 } else { self.idle_ticks.wrapping_add(1) };
        let Some(mut probe) = self.probe.take() else { return emissions };
        probe.begin_tick();
        let is_due = self.idle_ticks < TUNING.idle_interval
            || self.idle_ticks.is_multiple_of(TUNING.idle_interval);
        if is_due || !self.vehicle.is_parked(&mut probe) {
            let settings = self.settings(node_state.scale.y);
            let before = self.vehicle.pose();
            self.apply_shove(shove, settings.rocking);
            self.drive(controls, &settings, &node_state, &mut probe, delta, &mut emissions);
            if self.vehicle.pose() != before {
                self.write_node(&mut node_state);
                self.idle_ticks = 0;
            }
            self.written_velocity = self.vehicle.velocity();
            let velocity = self.written_velocity.engine();
            self.base_mut().set_velocity(velocity);
            self.spin_tracks();
            if self.vehicle.ground_normal().is_some() {
                self.last_ground = self.vehicle.ground();
            }
            node_state.gauge = settings.drive.track_gauge;
        }
        self.probe = Some(probe);
        self.node_state = Some(node_state);
        emissions
    }

    /// Runs the core in short steps, and crushes what the tracks have driven over.
    fn drive(
        &mut self,
        controls: Controls,
        settings: &VehicleSettings,
        node_state: &NodeState,
        probe: &mut Probe,
        delta: f32,
        emissions: &mut Vec<Emission>,
    ) {
        let body = self.base().get_rid();
        let margin = self.base().get_safe_margin();
        let margin = self.reporter.number(
            "safe_margin",
            margin,
            0.0..=TUNING.max_margin,
            TUNING.default_margin,
        );
        let delta = self.reporter.number("delta", delta, 0.0..=TUNING.max_tick, 0.0);
        let mass = self.mass_at(node_state.scale);
        let steps = (delta / TUNING.max_step).ceil();
        let node = self.base().instance_id();
        let hull = self.hull.get_or_insert_with(|| BodyHull::new(node, body));
        let mut world = FirmGround::new(probe, mass);
        for _ in 0..steps as u32 {
            hull.begin_tick(-node_state.centre, node_state.scale, margin);
            hull.loose.vehicle_mass = mass;
            hull.loose.vehicle_velocity = self.vehicle.velocity();
            self.vehicle.advance(controls, settings, delta / steps, &mut world, hull, |event| {
                emissions.push(signal_for(event));
            });
            let velocity_loss = std::mem::take(&mut hull.loose.velocity_loss);
            let power_loss = std::mem::take(&mut hull.loose.power_loss);
            self.vehicle.apply_resistance(velocity_loss, power_loss, settings.rocking);
        }
        let pose = self.vehicle.pose();
        for hit in &world.skipped {
            if pose.local_point(hit.point).z.abs() < TUNING.crush_distance * settings.track_length {
                hull.loose.crush(body, &hit.body);
            }
        }
        let release_distance = TUNING.release_distance * settings.track_length;
        for crushed in hull.loose.end_tick(body, pose.position, release_distance) {
            emissions.push(Emission("crushed".into(), vec![crushed.to_variant()]));
        }
    }

    /// Puts the node where the core has it.
    pub(super) fn write_node(&mut self, node_state: &mut NodeState) {
        let pose = self.vehicle.pose();
        let pose = Transform { position: pose.point(-node_state.centre), ..pose };
        let transform = Placement { pose, scale: node_state.scale }.affine().engine();
        self.base_mut().set_global_transform(transform);
        node_state.global = self.base().get_global_transform();
        node_state.local = self.base().get_transform();
    }

    /// Puts its body where its node is. The engine would take a jump for a velocity, and throw
    /// whatever the body then touches.
    pub(super) fn teleport_body(&self) {
        let body = self.base().get_rid();
        let mut server = PhysicsServer3D::singleton();
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_set_state(
            body,
            BodyState::TRANSFORM,
            &self.base().get_global_transform().to_variant(),
        );
        server.body_set_mode(body, BodyMode::KINEMATIC);
    }

    /// Tells the track animators how much faster than the ground their treads run.
    fn spin_tracks(&mut self) {
        let spin = self.vehicle.spin();
        let pose = self.vehicle.pose();
        if spin != Vec2::ZERO && self.spinning_tracks.is_empty() {
            self.spinning_tracks = descendants_of(&self.base());
        }
        self.spinning_tracks.retain(|track| track.is_instance_valid() && track.is_inside_tree());
        let spin_at = |point| if pose.local_point(point).x < 0.0 { spin.x } else { spin.y };
        for track in &mut self.spinning_tracks {
            track.bind_mut().set_spin(spin_at);
        }
        if spin == Vec2::ZERO {
            self.spinning_tracks.clear();
        }
    }

    /// Reads the node's transform, and tells the core if anything else has moved it. It takes
    /// `node_state`, so the caller must store the result there. `None` if the node is out of range.
    pub(super) fn read_node(&mut self) -> Option<NodeState> {
        let global = self.base().get_global_transform();
        let mut centre = self.track_center.glam();
        if !centre.is_finite() || centre.length() > TUNING.max_centre_offset {
            self.reporter.problem("`track_center` is not finite or is over 1 km away, so the origin is used. Put it on the ground between the tracks.");
            centre = Vec3::ZERO;
        }
        let is_same = |node_state: &mut NodeState| {
            node_state.global == global && node_state.centre == centre * node_state.scale
        };
        if let Some(node_state) = self.node_state.take_if(is_same) {
            return Some(node_state);
        }
        let placed = checked_placement(global)?;
        let local = self.base().get_transform();
        let last = self.node_state.take();
        self.idle_ticks = 0;
        self.volume = None;
        let scale = match &last {
            Some(last) if !placed.is_rescaled_from(last.scale) => last.scale,
            _ => placed.scale,
        };
        let centre = centre * scale;
        let pose = Transform { position: placed.pose.point(centre), ..placed.pose };
        let length = self.track_length.usable() * scale.y;
        if last.as_ref().is_some_and(|last| last.global.origin.distance_to(global.origin) > length)
        {
            self.teleport_body();
        }
        match last {
            None => self.vehicle = Vehicle::new(pose),
            // Its parent has moved.
            Some(last) if last.local == local => self.vehicle.carry(pose),
            Some(_) => self.vehicle.place(pose),
        }
        Some(NodeState { global, local, scale, centre, gauge: self.track_gauge.given * scale.y })
    }

    fn apply_shove(&mut self, shove: Vec3, rocking: f32) {
        if !shove.length().is_finite() {
            self.reporter.problem(
                "`velocity` was set to NaN or infinity, which is ignored. Give it finite values.",
            );
        } else if shove != Vec3::ZERO {
            self.vehicle.push(shove.clamp_length_max(TUNING.max_shove), rocking);
        }
    }

    fn controls(&mut self) -> Controls {
        Controls {
            throttle: number!(self.throttle),
            brake_left: number!(self.brake_left),
            brake_right: number!(self.brake_right),
        }
    }

    fn settings(&mut self, scale: f32) -> VehicleSettings {
        let base = self.base();
        let up = base.get_up_direction().glam();
        let gravity = base.get_gravity().glam();
        let slope = base.get_floor_max_angle();
        let collision_mask = base.get_collision_mask();
        drop(base);
        let defaults = VehicleSettings::default();
        let drive = DriveSettings {
            track_gauge: number!(self.track_gauge) * scale,
            max_speed: number!(self.max_speed),
            max_reverse_speed: number!(self.max_reverse_speed),
            acceleration: number!(self.acceleration),
            braking: number!(self.brake_deceleration),
            coasting: number!(self.coast_deceleration),
            max_turn_rate: number!(self.max_turn_rate),
            turn_acceleration: number!(self.turn_acceleration),
            turn_in_place: self.turn_in_place,
        };
        let gravity = gravity * number!(self.gravity_scale);
        VehicleSettings {
            drive,
            track_length: number!(self.track_length) * scale,
            suspension_travel: number!(self.suspension_travel) * scale,
            max_step_height: number!(self.max_step_height) * scale,
            max_slope: self.reporter.number(
                "floor_max_angle",
                slope,
                TUNING.min_slope_limit..=PI + 1e-3,
                defaults.max_slope,
            ),
            hill_slowdown: number!(self.hill_slowdown),
            rocking: number!(self.rocking),
            up: up.normalize_or(Vec3::Y),
            gravity: if gravity.length().is_finite() {
                gravity.clamp_length_max(TUNING.max_gravity)
            } else {
                Vec3::ZERO
            },
            collision_mask,
        }
    }
}

fn signal_for(event: VehicleEvent) -> Emission {
    let (name, hit, speed) = match event {
        VehicleEvent::Landed { on, speed } => ("landed", on, speed),
        VehicleEvent::Collided { with, speed } => ("collided", with, speed),
    };
    let arguments = vslice![hit.point.engine(), hit.normal.engine(), collider(hit.surface), speed];
    Emission(name.into(), arguments.to_vec())
}
