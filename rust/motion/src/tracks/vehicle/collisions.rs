//! The solid hull against walls, and against ground that meets its belly.

use super::{Vehicle, VehicleEvent, VehicleSettings};
use crate::tracks::suspension::Layout;
use crate::{Hit, Pose};
use glam::{DVec3, Vec3};

/// Seconds. A hull that presses on a wall loses touch with it for shorter times than this.
const QUIET: f32 = 0.25;
const MOST_SLIDES: usize = 4;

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
    fn sweep(&mut self, from: Pose, motion: Vec3) -> Option<Obstruction>;
}

impl Vehicle {
    /// Slides the hull from `start` to as near as it gets to where it is. Returns whether it rests
    /// on its belly.
    pub(super) fn collide(
        &mut self,
        start: DVec3,
        layout: &Layout,
        settings: &VehicleSettings,
        hull: &mut impl Hull,
        on_event: &mut impl FnMut(VehicleEvent),
    ) -> bool {
        self.is_on_wall = false;
        let (mut goal, mut is_propped) = (std::mem::replace(&mut self.position, start), false);
        for _ in 0..MOST_SLIDES {
            let motion = (goal - self.position).as_vec3();
            let Some(Obstruction { travel, remainder, hit, .. }) =
                hull.sweep(self.chassis(), motion)
            else {
                self.position = goal;
                break;
            };
            self.position += travel.as_dvec3();
            let mut normal = hit.normal;
            let speed = (self.ride - self.velocity()).dot(normal);
            if normal.dot(settings.up) >= settings.max_slope.cos() {
                is_propped = true;
                self.land(hit, on_event);
                let chassis = self.chassis();
                let at = chassis.local_point(hit.point);
                let needed = self.suspension.velocity.x + speed / normal.dot(chassis.up()).max(0.5);
                self.suspension.prop(layout, Vec3::new(1.0, -at.z, at.x), needed.max(0.0));
            } else {
                if !self.is_airborne && normal.dot(settings.up) > 0.0 {
                    // Sliding along a steep bank must not climb it.
                    normal = normal.reject_from_normalized(settings.up).normalize_or(normal);
                }
                if std::mem::replace(&mut self.quiet_for, QUIET) <= 0.0 && speed > 0.0 {
                    on_event(VehicleEvent::Collided { with: hit, speed });
                }
                self.stop_at(normal, settings);
            }
            let slide = remainder - normal * remainder.dot(normal).min(0.0);
            if slide.length_squared() < 1e-12 {
                break;
            }
            goal = self.position + slide.as_dvec3();
        }
        is_propped
    }

    fn stop_at(&mut self, normal: Vec3, settings: &VehicleSettings) {
        self.is_on_wall = true;
        self.drift -= normal * self.drift.dot(normal).min(0.0);
        let local = self.rotation.as_quat().conjugate() * normal;
        let speed = self.drivetrain.speed_at(0.0);
        if local.z * speed as f32 > 0.0 {
            self.drivetrain
                .limit(((1.0 - local.z * local.z).max(0.0) * settings.drive.max_speed).into());
            let lost = (speed - self.drivetrain.speed_at(0.0)) as f32;
            self.rock.velocity.x -= 0.05 * lost * settings.rocking;
        }
        if local.y < -0.5 {
            self.suspension.velocity.x = self.suspension.velocity.x.min(0.0);
        }
    }

    /// Whether it has turned into something that it cannot be pushed clear of, as in an alley.
    pub(super) fn is_jammed(&self, settings: &VehicleSettings, hull: &mut impl Hull) -> bool {
        let is_deep = |found: Obstruction| found.depth > 0.004 * settings.track_length;
        self.turn_rate != 0.0 && hull.sweep(self.chassis(), Vec3::ZERO).is_some_and(is_deep)
    }
}
