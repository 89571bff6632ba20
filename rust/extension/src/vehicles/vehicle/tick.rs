//! One tick of a vehicle: reads the node, runs the core and writes the result.

use super::TrackedVehicle3D;
use super::hull::BodyHull;
use super::loose::Firm;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::ticking::Emission;
use crate::bridge::ticking::is_on_main_thread;
use crate::vehicles::{OUT_OF_RANGE, locate};
use glam::{Vec2, Vec3};
use godot::prelude::*;
use skitter_motion::tracks::{Controls, DriveSettings, Vehicle, VehicleEvent, VehicleSettings};
use skitter_motion::{Pose, SurfaceId};
use std::f32::consts::PI;

/// Seconds. Longer ticks are split, so that the tracks feel the ground on the way.
const LONGEST_STEP: f32 = 1.0 / 19.0;
const LONGEST_TICK: f32 = 10.0;
/// The largest shove in m/s, and the strongest gravity in m/s².
const HARDEST: f32 = 1e3;
/// A parked vehicle feels for the ground in one tick of so many, unless that or the vehicle is moved.
const DOZE: u32 = 16;
/// A crushed body is solid again this many track lengths away.
const LEFT_BEHIND: f32 = 1.5;

pub(super) struct Seen {
    global: Transform3D,
    local: Transform3D,
    /// Remembered, so that rounding cannot make it creep.
    scale: Vec3,
    /// The tracks' centre and gauge, scaled.
    centre: Vec3,
    pub gauge: f32,
}

impl TrackedVehicle3D {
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
        let Some(mut seen) = self.look() else {
            self.reporter.problem(OUT_OF_RANGE);
            return emissions;
        };
        let (controls, shove) =
            (self.controls(), self.base().get_velocity().glam() - self.velocity_set);
        let is_driven = controls.throttle != 0.0
            || controls.brake_left != controls.brake_right
            || shove != Vec3::ZERO;
        self.idle = if is_driven { 0 } else { self.idle.wrapping_add(1) };
        let Some(mut probe) = self.probe.take() else { return emissions };
        probe.begin_tick();
        if self.idle < DOZE || self.idle.is_multiple_of(DOZE) || !self.vehicle.is_parked(&mut probe)
        {
            let (settings, before) = (self.settings(seen.scale.y), self.vehicle.pose());
            self.take_shove(shove, settings.rocking);
            self.drive((controls, &settings), &seen, &mut probe, delta, &mut emissions);
            if self.vehicle.pose() != before {
                self.show(&mut seen);
                self.idle = 0;
            }
            self.velocity_set = self.vehicle.velocity();
            let velocity = self.velocity_set.engine();
            self.base_mut().set_velocity(velocity);
            self.spin_tracks();
            seen.gauge = settings.drive.track_gauge;
        }
        (self.probe, self.seen) = (Some(probe), Some(seen));
        emissions
    }

    fn drive(
        &mut self,
        (controls, settings): (Controls, &VehicleSettings),
        seen: &Seen,
        probe: &mut Probe,
        delta: f32,
        emissions: &mut Vec<Emission>,
    ) {
        let (body, margin) = (self.base().get_rid(), self.base().get_safe_margin());
        let margin = self.reporter.number("safe_margin", margin, 0.0..=256.0, 0.001);
        let delta = self.reporter.number("delta", delta, 0.0..=LONGEST_TICK, 0.0);
        let (mass, steps) = (number!(self.mass), (delta / LONGEST_STEP).ceil());
        let hull = self.hull.get_or_insert_with(|| BodyHull::new(body));
        let mut world = Firm { probe, mass, known: SurfaceId::FIXED, trodden: Vec::new() };
        self.vehicle.set_heavy(mass > 0.0);
        for _ in 0..steps as u32 {
            hull.begin_tick(-seen.centre, seen.scale, margin);
            (hull.loose.mass, hull.loose.velocity) = (mass, self.vehicle.velocity());
            self.vehicle.advance(controls, settings, delta / steps, &mut world, hull, |event| {
                emissions.extend(signal_for(event))
            });
            self.vehicle.bear(
                std::mem::take(&mut hull.loose.loss),
                std::mem::take(&mut hull.loose.burden),
                settings.rocking,
            );
        }
        let pose = self.vehicle.pose();
        let under = world
            .trodden
            .iter()
            .filter(|it| pose.local_point(it.1).z.abs() < 0.51 * settings.track_length);
        under.for_each(|it| hull.loose.crush(body, &it.0));
        let crushed = hull.loose.end_tick(body, pose.position, LEFT_BEHIND * settings.track_length);
        emissions
            .extend(crushed.iter().map(|body| Emission("crushed".into(), vec![body.to_variant()])));
    }

    /// Puts the node where the core has it.
    pub(super) fn show(&mut self, seen: &mut Seen) {
        let pose = self.vehicle.pose();
        let pose = Pose { position: pose.point(-seen.centre), ..pose };
        let transform = Placement { pose, scale: seen.scale }.affine().engine();
        self.base_mut().set_global_transform(transform);
        (seen.global, seen.local) =
            (self.base().get_global_transform(), self.base().get_transform());
    }

    fn spin_tracks(&mut self) {
        let (spin, pose) = (self.vehicle.spin(), self.vehicle.pose());
        if spin != Vec2::ZERO && self.spinning.is_empty() {
            self.spinning = descendants_of(&self.base());
        }
        self.spinning.retain_mut(|track| {
            let is_there = track.is_instance_valid() && track.is_inside_tree();
            is_there.then(|| {
                track
                    .bind_mut()
                    .spin(|at| if pose.local_point(at).x < 0.0 { spin.x } else { spin.y })
            });
            is_there && spin != Vec2::ZERO
        });
    }

    /// Tells the core if anything else has moved the node.
    pub(super) fn look(&mut self) -> Option<Seen> {
        let global = self.base().get_global_transform();
        let mut centre = self.track_center.glam();
        if !centre.is_finite() || centre.length() > 1e3 {
            self.reporter.problem("`track_center` is not finite or is over 1 km away, so the origin is used. Put it on the ground between the tracks.");
            centre = Vec3::ZERO;
        }
        let is_same = |seen: &mut Seen| seen.global == global && seen.centre == centre * seen.scale;
        if let Some(seen) = self.seen.take_if(is_same) {
            return Some(seen);
        }
        let (placed, local) = (locate(global)?, self.base().get_transform());
        let last = self.seen.take();
        self.idle = 0;
        let scale = last.as_ref().map(|last| last.scale).filter(|&it| !placed.is_rescaled_from(it));
        let scale = scale.unwrap_or(placed.scale);
        let centre = centre * scale;
        let pose = Pose { position: placed.pose.point(centre), ..placed.pose };
        match last {
            None => self.vehicle = Vehicle::new(pose),
            Some(last) if last.local == local => self.vehicle.carry(pose),
            Some(_) => self.vehicle.place(pose),
        }
        Some(Seen { global, local, scale, centre, gauge: self.track_gauge.given * scale.y })
    }

    fn take_shove(&mut self, shove: Vec3, rocking: f32) {
        if !shove.length().is_finite() {
            self.reporter.problem(
                "`velocity` was set to NaN or infinity, which is ignored. Give it finite values.",
            );
        } else if shove != Vec3::ZERO {
            self.vehicle.push(shove.clamp_length_max(HARDEST), rocking);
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
        let (up, gravity) = (base.get_up_direction().glam(), base.get_gravity().glam());
        let (slope, collision_mask) = (base.get_floor_max_angle(), base.get_collision_mask());
        drop(base);
        let usual = VehicleSettings::default();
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
                0.01..=PI + 1e-3,
                usual.max_slope,
            ),
            hill_slowdown: number!(self.hill_slowdown),
            rocking: number!(self.rocking),
            up: up.normalize_or(Vec3::Y),
            gravity: if gravity.length().is_finite() {
                gravity.clamp_length_max(HARDEST)
            } else {
                Vec3::ZERO
            },
            collision_mask,
        }
    }
}

fn signal_for(event: VehicleEvent) -> Option<Emission> {
    let (name, at, speed) = match event {
        VehicleEvent::Landed { on, speed } => ("landed", on, speed),
        VehicleEvent::Collided { with, speed } => ("collided", with, speed),
        _ => return None,
    };
    let arguments = vslice![at.point.engine(), at.normal.engine(), collider(at.surface), speed];
    Some(Emission(name.into(), arguments.to_vec()))
}
