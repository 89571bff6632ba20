//! A turret that traverses and a gun that elevates, at limited rates and within limits.
//!
//! Everything is in the hull's space, where the turret rotates about +Y, so a tilted hull needs
//! nothing special. The two angles are solved in closed form, even if the line of fire passes beside
//! both axes.

use super::deck::Deck;
use super::mount::Mount;
use crate::Transform;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// A turret that is within this many radians of its goal has reached it.
const ARRIVAL_TOLERANCE: f32 = 1e-4;

/// Rates in rad/s and limits in radians. Each limit is a minimum, and then a maximum that is no less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TurretSettings {
    /// How fast the turret rotates.
    pub traverse_rate: f32,
    /// How fast the gun elevates.
    pub elevation_rate: f32,
    /// The range of the angle to the left of rest. `None` lets it rotate without end.
    pub traverse_limits: Option<(f32, f32)>,
    /// The range of the bore's angle above the hull's plane.
    pub elevation_limits: (f32, f32),
}

impl Default for TurretSettings {
    fn default() -> Self {
        Self {
            traverse_rate: 45_f32.to_radians(),
            elevation_rate: 30_f32.to_radians(),
            traverse_limits: None,
            elevation_limits: (-10_f32.to_radians(), 30_f32.to_radians()),
        }
    }
}

/// A turret's two angles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turret {
    mount: Mount,
    /// The level direction of the bore at rest.
    ahead: Vec3,
    /// The bore's angle above that at rest.
    rest_elevation: f32,
    /// Radians to the left of rest.
    pub traverse: f32,
    /// Radians of the bore over the hull's plane.
    pub elevation: f32,
}

impl Turret {
    /// A turret at rest.
    pub fn new(mount: Mount) -> Self {
        let ahead = mount.ahead();
        let rest_elevation = mount.rest_elevation();
        Self { mount, ahead, rest_elevation, traverse: 0.0, elevation: rest_elevation }
    }

    /// Where its parts are at rest.
    pub fn mount(&self) -> &Mount {
        &self.mount
    }

    /// The level direction of the bore at rest.
    pub fn ahead(&self) -> Vec3 {
        self.ahead
    }

    /// Aims toward `target` for `delta` seconds, or back to rest if there is none, and keeps the
    /// barrel above `deck`. Returns whether it has got as near as its limits allow.
    pub fn advance(
        &mut self,
        deck: &Deck,
        target: Option<Vec3>,
        settings: &TurretSettings,
        delta: f32,
    ) -> bool {
        let (traverse, elevation) = target.map_or((0.0, self.rest_elevation), |it| self.solve(it));
        let traverse_gap = match settings.traverse_limits {
            // Measured from the middle of the arc, so that the nearer stop is taken.
            Some((min, max)) => {
                let middle = min.midpoint(max);
                (middle + wrap(traverse - middle)).clamp(min, max) - self.traverse
            }
            None => wrap(traverse - self.traverse),
        };
        let (min_elevation, max_elevation) = settings.elevation_limits;
        let lowest_after = |traverse_step: f32| {
            deck.lowest_elevation(self.traverse + traverse_step).clamp(min_elevation, max_elevation)
        };
        // In these vectors, x is the traverse and y the elevation.
        let max_step = Vec2::new(settings.traverse_rate, settings.elevation_rate) * delta;
        let lowest_now = lowest_after(0.0);
        let lowest_next = lowest_after(traverse_gap.clamp(-max_step.x, max_step.x));
        let elevation_gap = elevation.clamp(lowest_next, max_elevation) - self.elevation;
        let gaps = Vec2::new(traverse_gap, elevation_gap);
        let mut step = gaps.clamp(-max_step, max_step);
        // The turret waits for a gun that has yet to rise over the deck.
        let rise = lowest_next - lowest_now;
        if rise > 0.0 && max_step.y > 0.0 {
            step.x *= ((self.elevation + step.y - lowest_now) / rise).clamp(0.0, 1.0);
        }
        self.traverse += step.x;
        self.elevation += step.y;
        if settings.traverse_limits.is_none() {
            self.traverse = wrap(self.traverse);
        }
        step.abs_diff_eq(gaps, ARRIVAL_TOLERANCE)
    }

    /// The movements that take the turret and the gun from rest to where they are.
    pub fn motions(&self) -> (Transform, Transform) {
        let turret = Transform::about(self.mount.ring, Quat::from_rotation_y(self.traverse));
        let pitch =
            Quat::from_axis_angle(self.ahead.cross(Vec3::Y), self.elevation - self.rest_elevation);
        (turret, turret * Transform::about(self.mount.trunnion, pitch))
    }

    /// The muzzle, and the direction that it points in.
    pub fn line_of_fire(&self) -> (Vec3, Vec3) {
        let (_, gun) = self.motions();
        (gun.point(self.mount.muzzle), gun.rotation * self.mount.bore)
    }

    /// Radians between the line of fire and `target`, as seen from the breech.
    pub fn error(&self, target: Vec3) -> f32 {
        let (muzzle, bore) = self.line_of_fire();
        let breech = muzzle - bore * (self.mount.muzzle - self.mount.trunnion).dot(self.mount.bore);
        bore.cross(target - breech).length().atan2(bore.dot(target - breech))
    }

    /// The same mount, `fraction` of the way from `earlier`'s angles to its own.
    pub fn interpolated_from(&self, earlier: &Self, fraction: f32) -> Self {
        Self {
            traverse: earlier.traverse + wrap(self.traverse - earlier.traverse) * fraction,
            elevation: earlier.elevation + (self.elevation - earlier.elevation) * fraction,
            ..*self
        }
    }

    /// The traverse and the elevation that put the line of fire through `target`.
    fn solve(&self, target: Vec3) -> (f32, f32) {
        let Mount { ring, trunnion, muzzle, bore } = self.mount;
        let left = Vec3::Y.cross(self.ahead);
        let offset = target - ring;
        let range = offset.with_y(0.0).length();
        // How far the line of fire passes to the left of the turret's axis.
        let beside = (muzzle - ring).dot(left);
        // Straight overhead, any traverse will do.
        let traverse = if range > 1e-5 * offset.y.abs() {
            offset.dot(left).atan2(offset.dot(self.ahead)) - parallax(beside, range)
        } else {
            self.traverse
        };
        // The target from the trunnion, once the turret has traversed.
        let out =
            (range * range - beside * beside).max(0.0).sqrt() - (trunnion - ring).dot(self.ahead);
        let rise = target.y - trunnion.y;
        // How far the line of fire passes above the trunnion.
        let above = (muzzle - trunnion).dot(bore.cross(left));
        (traverse, rise.atan2(out) - parallax(above, out.hypot(rise)))
    }
}

/// The angle by which a line `offset` from an axis must be rotated, to hit something at `range`.
fn parallax(offset: f32, range: f32) -> f32 {
    if offset.abs() < range { (offset / range).asin() } else { FRAC_PI_2.copysign(offset) }
}

/// The same angle, from −π to π.
fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}
