//! One tick of a vehicle: reads the node, runs the core and writes the result.

use super::TrackedVehicle3D;
use super::hull::BodyHull;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::monitors::Stage;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::ticking::Emission;
use crate::bridge::ticking::is_on_main_thread;
use crate::vehicles::{OUT_OF_RANGE, locate};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::tracks::{Controls, DriveSettings, Vehicle, VehicleEvent, VehicleSettings};
use std::f32::consts::PI;

/// Seconds. Longer ticks are split, so that the tracks feel the ground on the way.
const LONGEST_STEP: f32 = 1.0 / 19.0;
const LONGEST_TICK: f32 = 10.0;
/// The largest shove in m/s, and the strongest gravity in m/s².
const HARDEST: f32 = 1e3;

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
        let (controls, settings) = (self.controls(), self.settings(seen.scale.y));
        self.take_shove(settings.rocking);
        let (body, margin) = (self.base().get_rid(), self.base().get_safe_margin());
        let margin = self.reporter.number("safe_margin", margin, 0.0..=256.0, 0.001);
        let delta = self.reporter.number("delta", delta, 0.0..=LONGEST_TICK, 0.0);
        let before = self.vehicle.pose();
        if let Some(probe) = &mut self.probe {
            let hull = self.hull.get_or_insert_with(|| BodyHull::new(body));
            let (world, hull) =
                (probe.begin_tick(), hull.begin_tick(-seen.centre, seen.scale, margin));
            let steps = (delta / LONGEST_STEP).ceil();
            for _ in 0..steps as u32 {
                self.vehicle.advance(controls, &settings, delta / steps, world, hull, |event| {
                    emissions.extend(signal_for(event))
                });
            }
        }
        let pose = self.vehicle.pose();
        if pose != before {
            let pose = Pose { position: pose.point(-seen.centre), ..pose };
            let transform = Placement { pose, scale: seen.scale }.affine().engine();
            self.base_mut().set_global_transform(transform);
            (seen.global, seen.local) =
                (self.base().get_global_transform(), self.base().get_transform());
        }
        self.velocity_set = self.vehicle.velocity();
        let velocity = self.velocity_set.engine();
        self.base_mut().set_velocity(velocity);
        self.seen = Some(Seen { gauge: settings.drive.track_gauge, ..seen });
        emissions
    }

    /// Tells the core if anything else has moved the node.
    fn look(&mut self) -> Option<Seen> {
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
        let scale = last.as_ref().map(|last| last.scale).filter(|&it| !placed.is_rescaled_from(it));
        let scale = scale.unwrap_or(placed.scale);
        let centre = centre * scale;
        let pose = Pose { position: placed.pose.point(centre), ..placed.pose };
        match last {
            None => self.vehicle = Vehicle::new(pose),
            Some(last) if last.local == local => self.vehicle.carry(pose),
            Some(_) => self.vehicle.place(pose),
        }
        Some(Seen { global, local, scale, centre, gauge: 0.0 })
    }

    fn take_shove(&mut self, rocking: f32) {
        let shove = self.base().get_velocity().glam() - self.velocity_set;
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
