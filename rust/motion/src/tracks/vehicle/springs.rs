//! The hull on its springs: scanning the ground under the tracks, and landing on it.

use super::Vehicle;
use super::event::VehicleEvent;
use super::settings::VehicleSettings;
use crate::base::math::scaled_axis_between;
use crate::tracks::profile::GroundProfile;
use crate::tracks::scanner::TrackScanner;
use crate::tracks::suspension::{Compressions, SPRINGS, SPRINGS_PER_TRACK, SpringLayout};
use crate::world::Tracked;
use crate::{Hit, World};
use glam::{Affine3A, DQuat, DVec3, Vec2, Vec3};

/// One over each spring, and one beyond each end.
const RAYS_PER_TRACK: usize = SPRINGS_PER_TRACK + 2;

struct Tuning {
    /// The slope of the run of track that leads up from the ground at each end.
    approach_slope: f32,
    /// The most that the hull tilts from upright, in radians. It never rolls over.
    max_tilt: f32,
    /// The height at which the end rays start, in step heights. They must clear the tallest step.
    end_ray_height: f32,
    /// How far below the hull's origin the rays end, in suspension travels.
    ray_depth: f32,
}

const TUNING: Tuning =
    Tuning { approach_slope: 0.7, max_tilt: 1.3, end_ray_height: 1.02, ray_depth: 2.0 };

impl Vehicle {
    /// Moves the hull on its springs. Returns whether the tracks touch the ground.
    pub(super) fn ride_springs(
        &mut self,
        layout: &SpringLayout,
        settings: &VehicleSettings,
        delta: f32,
        world: &mut impl World,
        on_event: &mut impl FnMut(VehicleEvent),
    ) -> bool {
        let descent = -self.velocity().dot(self.chassis().up()) * delta;
        let (compressions, ground) = self.scan_ground(layout, settings, descent, world);
        let mut moved = Vec3::ZERO;
        if !self.is_airborne {
            let speed = self.track_speeds().abs().max_element() + self.drift.length();
            let gravity = (-settings.gravity.dot(settings.up)).max(0.0);
            moved = self.suspension.integrate(layout, &compressions, gravity, speed, delta);
        }
        // A hull that is already on its way up is not caught again.
        let ground =
            ground.filter(|ground| !self.is_airborne || self.drift.dot(ground.normal) < 0.0);
        if let Some(ground) = ground {
            self.land(ground, on_event);
            if ground.surface != self.ground.surface {
                self.ground = Tracked::new(ground.surface, world);
            }
        }
        let Vec3 { x: heave, y: pitch, z: roll } =
            self.suspension.apply_bump_stops(layout, &compressions, moved);
        self.position += self.rotation * DVec3::Y * f64::from(heave);
        self.rotation *= DQuat::from_scaled_axis(Vec3::new(pitch, 0.0, roll).as_dvec3());
        self.limit_tilt(settings.up);
        ground.is_some()
    }

    fn limit_tilt(&mut self, world_up: Vec3) {
        let up = self.chassis().up();
        if up.dot(world_up) < TUNING.max_tilt.cos() {
            let to_upright = scaled_axis_between(up, world_up);
            let excess = to_upright - to_upright.clamp_length_max(TUNING.max_tilt);
            self.rotation = DQuat::from_scaled_axis(excess.as_dvec3()) * self.rotation;
            // Only the heave goes on.
            self.suspension.velocity *= Vec3::X;
        }
    }

    /// The springs' compressions, and the ground under the most central spring that touches any, with
    /// the mean normal under all that do. `descent` is how far the hull has come down in this tick.
    fn scan_ground(
        &mut self,
        layout: &SpringLayout,
        settings: &VehicleSettings,
        descent: f32,
        world: &mut impl World,
    ) -> (Compressions, Option<Hit>) {
        let chassis = self.chassis();
        let to_world = Affine3A::from_rotation_translation(chassis.rotation, chassis.position);
        let to_local = to_world.inverse();
        let starts = ray_starts(layout, settings, descent);
        let mut compressions = [None; SPRINGS];
        let mut profile = GroundProfile::default();
        let mut normal_sum = Vec3::ZERO;
        let mut central_hit = None;
        let mut central_offset = f32::INFINITY;
        for (track, side) in [-0.5, 0.5].into_iter().enumerate() {
            let scanner = TrackScanner {
                to_world: &to_world,
                to_local: &to_local,
                x: side * settings.drive.track_gauge,
                bottom: -TUNING.ray_depth * settings.suspension_travel,
                mask: settings.collision_mask,
            };
            profile.scan_adaptively(&scanner, &starts, &mut self.scan_histories[track], world);
            for spring in 0..SPRINGS_PER_TRACK {
                let z = layout.z(spring);
                let compression = profile.draped_height(z, TUNING.approach_slope);
                compressions[track * SPRINGS_PER_TRACK + spring] = compression;
                // The spring's own ray, or else one of its neighbours.
                let ray = spring + 1;
                let sample = [ray, ray - 1, ray + 1].into_iter().find_map(|it| profile.samples[it]);
                if let Some(sample) = sample
                    && layout.touches(compression)
                {
                    normal_sum += sample.hit.normal;
                    if z.abs() < central_offset {
                        central_offset = z.abs();
                        central_hit = Some(sample.hit);
                    }
                }
            }
        }
        let ground =
            central_hit.map(|hit| Hit { normal: normal_sum.normalize_or(hit.normal), ..hit });
        (compressions, ground)
    }

    /// Notes the ground that it touches. If it was in the air, its velocity becomes heave and skid.
    pub(super) fn land(&mut self, on: Hit, on_event: &mut impl FnMut(VehicleEvent)) {
        self.ground_normal = on.normal;
        if !self.is_airborne {
            return;
        }
        self.is_airborne = false;
        self.has_just_landed = true;
        on_event(VehicleEvent::Landed { on, speed: (-self.drift.dot(on.normal)).max(0.0) });
        let rotation = self.rotation.as_quat();
        let local = rotation.conjugate() * self.drift;
        self.suspension.velocity.x = local.y;
        let skid = Vec3::new(local.x, 0.0, local.z + self.drivetrain.speed_at(0.0) as f32);
        self.drift = rotation * skid;
    }
}

/// Where one track's rays start, as (z, y) in the hull's space, front first.
fn ray_starts(
    layout: &SpringLayout,
    settings: &VehicleSettings,
    descent: f32,
) -> [Vec2; RAYS_PER_TRACK] {
    let travel = settings.suspension_travel;
    let end_height = TUNING.end_ray_height * settings.max_step_height;
    let climb = end_height.max(travel);
    let end_z = settings.track_length / 2.0 + climb / TUNING.approach_slope;
    let mut starts = [Vec2::ZERO; RAYS_PER_TRACK];
    starts[0] = Vec2::new(-end_z, end_height);
    for spring in 0..SPRINGS_PER_TRACK {
        starts[spring + 1] = Vec2::new(layout.z(spring), climb + travel + descent.max(0.0));
    }
    starts[RAYS_PER_TRACK - 1] = Vec2::new(end_z, end_height);
    starts
}
