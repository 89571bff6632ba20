//! The solid hull against walls, and against ground that meets its belly.
//!
//! The hull is swept in world space, and slides along what it hits, as a character controller does.

use super::event::VehicleEvent;
use super::settings::VehicleSettings;
use super::{TUNING, Vehicle};
use crate::tracks::suspension::SpringLayout;
use crate::{Hit, Transform};
use glam::{DVec3, Vec3};

struct CollisionTuning {
    /// Seconds without a wall after which touching one is a new collision. A hull that presses on a
    /// wall loses touch with it for shorter times than this.
    cooldown: f32,
    /// The most sweeps in a tick.
    max_slides: usize,
    /// The least cosine between the hull's up and the ground under its belly that is divided by.
    /// It bounds how hard that ground throws the hull up.
    min_belly_cosine: f32,
    /// What faces down by more than this cosine, in the hull's space, is a ceiling.
    min_ceiling_cosine: f32,
    /// A hull that is deeper than this in an obstacle is jammed, in track lengths.
    jam_depth: f32,
}

const COLLISION: CollisionTuning = CollisionTuning {
    cooldown: 0.25,
    max_slides: 4,
    min_belly_cosine: 0.5,
    min_ceiling_cosine: 0.5,
    jam_depth: 0.004,
};

/// Where a moving hull was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obstruction {
    /// How far it got, with any push out of what it started in.
    pub travel: Vec3,
    /// The part of the motion that is left.
    pub remainder: Vec3,
    /// How deep it still is in the obstacle, in metres.
    pub depth: f32,
    /// What it met.
    pub hit: Hit,
}

/// A vehicle's solid body, which rays alone cannot stand for.
pub trait Hull {
    /// Moves the body from `from` along `motion`, in world space. `None` if nothing is touched.
    fn sweep(&mut self, from: Transform, motion: Vec3) -> Option<Obstruction>;
}

impl Vehicle {
    /// Sweeps the hull from `start` toward its present position, and leaves it as near as it gets.
    /// Returns whether it rests on its belly.
    pub(super) fn collide(
        &mut self,
        start: DVec3,
        layout: &SpringLayout,
        settings: &VehicleSettings,
        hull: &mut impl Hull,
        on_event: &mut impl FnMut(VehicleEvent),
    ) -> bool {
        self.is_on_wall = false;
        let mut is_on_belly = false;
        let mut goal = self.position;
        self.position = start;
        for _ in 0..COLLISION.max_slides {
            let motion = (goal - self.position).as_vec3();
            let Some(Obstruction { travel, remainder, hit, .. }) =
                hull.sweep(self.chassis(), motion)
            else {
                self.position = goal;
                break;
            };
            self.position += travel.as_dvec3();
            let mut normal = hit.normal;
            let speed = (self.ground_velocity - self.velocity()).dot(normal);
            if normal.dot(settings.up) >= settings.max_slope.cos() {
                is_on_belly = true;
                self.land(hit, on_event);
                self.lift_belly(hit, speed, layout);
            } else {
                if !self.is_airborne && normal.dot(settings.up) > 0.0 {
                    // Sliding along a steep bank must not climb it.
                    normal = normal.reject_from_normalized(settings.up).normalize_or(normal);
                }
                if self.collision_cooldown <= 0.0 && speed > 0.0 {
                    on_event(VehicleEvent::Collided { with: hit, speed });
                }
                self.collision_cooldown = COLLISION.cooldown;
                self.stop_at(normal, settings);
            }
            let slide = remainder - normal * remainder.dot(normal).min(0.0);
            if slide.length_squared() < 1e-12 {
                break;
            }
            goal = self.position + slide.as_dvec3();
        }
        is_on_belly
    }

    /// Pushes the hull up where its belly meets the ground, which it closes on at `speed`.
    fn lift_belly(&mut self, hit: Hit, speed: f32, layout: &SpringLayout) {
        let chassis = self.chassis();
        let point = chassis.local_point(hit.point);
        let lever = Vec3::new(1.0, -point.z, point.x);
        let cosine = hit.normal.dot(chassis.up()).max(COLLISION.min_belly_cosine);
        let rise_speed = self.suspension.velocity.x + speed / cosine;
        self.suspension.push_up(layout, lever, rise_speed.max(0.0));
    }

    /// Takes away the speed that it has into a wall or a ceiling with this normal.
    fn stop_at(&mut self, normal: Vec3, settings: &VehicleSettings) {
        self.is_on_wall = true;
        self.drift -= normal * self.drift.dot(normal).min(0.0);
        let local = self.rotation.as_quat().conjugate() * normal;
        let speed = self.drivetrain.speed_at(0.0);
        if local.z * speed as f32 > 0.0 {
            // The more glancing the hit, the more speed it may keep.
            let max_speed = (1.0 - local.z * local.z).max(0.0) * settings.drive.max_speed;
            self.drivetrain.limit_speed(max_speed.into());
            let lost = (speed - self.drivetrain.speed_at(0.0)) as f32;
            self.rock.velocity.x -= TUNING.rock_per_impact * lost * settings.rocking;
        }
        if local.y < -COLLISION.min_ceiling_cosine {
            self.suspension.velocity.x = self.suspension.velocity.x.min(0.0);
        }
    }

    /// Whether it has turned into something that it cannot be pushed clear of, as in an alley.
    pub(super) fn is_jammed(&self, settings: &VehicleSettings, hull: &mut impl Hull) -> bool {
        let is_deep =
            |found: Obstruction| found.depth > COLLISION.jam_depth * settings.track_length;
        self.turn_rate != 0.0 && hull.sweep(self.chassis(), Vec3::ZERO).is_some_and(is_deep)
    }
}
