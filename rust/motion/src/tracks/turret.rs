//! A turret that traverses and a gun that elevates, at limited rates and within limits.
//!
//! Everything is in the hull's space, where the turret turns about +Y. So a tilted hull needs
//! nothing special.

use crate::Pose;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// Where a turret's parts are at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    /// A point on the axis that the turret turns about.
    pub ring: Vec3,
    /// A point on the level axis that the gun tips about.
    pub trunnion: Vec3,
    /// A point on the line of fire.
    pub muzzle: Vec3,
    /// The line of fire, a unit vector.
    pub bore: Vec3,
}

/// Rates in rad/s and limits in radians. Each least must be no more than its most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TurretSettings {
    /// How fast the turret turns.
    pub traverse_rate: f32,
    /// How fast the gun tips.
    pub elevation_rate: f32,
    /// The least and the most turn to the left of rest. `None` lets it go round and round.
    pub traverse_limits: Option<(f32, f32)>,
    /// The least and the most angle of the bore over the hull's plane.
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
    /// The level direction of the bore at rest, and the bore's angle over it.
    ahead: Vec3,
    rest_elevation: f32,
    /// Radians to the left of rest.
    pub traverse: f32,
    /// Radians of the bore over the hull's plane.
    pub elevation: f32,
}

impl Turret {
    /// At rest.
    pub fn new(mount: Mount) -> Self {
        let level = mount.bore.with_y(0.0);
        let ahead = if level.length() > 1e-3 { level.normalize() } else { Vec3::NEG_Z };
        let rest_elevation = mount.bore.y.atan2(mount.bore.dot(ahead));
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

    /// Turns toward `target` for `delta` seconds, or back to rest if there is none.
    /// Returns whether it has got as near as its limits allow.
    pub fn advance(&mut self, target: Option<Vec3>, settings: &TurretSettings, delta: f32) -> bool {
        let (traverse, elevation) = target.map_or((0.0, self.rest_elevation), |it| self.solve(it));
        let gap = match settings.traverse_limits {
            // Measured from the middle of the arc, so that the nearer stop is taken.
            Some((least, most)) => {
                let middle = least.midpoint(most);
                (middle + wrap(traverse - middle)).clamp(least, most) - self.traverse
            }
            None => wrap(traverse - self.traverse),
        };
        let (least, most) = settings.elevation_limits;
        let gaps = Vec2::new(gap, elevation.clamp(least, most) - self.elevation);
        let reach = Vec2::new(settings.traverse_rate, settings.elevation_rate) * delta;
        let step = gaps.clamp(-reach, reach);
        self.traverse += step.x;
        self.elevation += step.y;
        if settings.traverse_limits.is_none() {
            self.traverse = wrap(self.traverse);
        }
        step.abs_diff_eq(gaps, 1e-4)
    }

    /// The movements that take the turret and the gun from rest to where they are.
    pub fn motions(&self) -> (Pose, Pose) {
        let turret = Pose::about(self.mount.ring, Quat::from_rotation_y(self.traverse));
        let tip =
            Quat::from_axis_angle(self.ahead.cross(Vec3::Y), self.elevation - self.rest_elevation);
        (turret, turret * Pose::about(self.mount.trunnion, tip))
    }

    /// The muzzle, and the direction that it points in.
    pub fn line_of_fire(&self) -> (Vec3, Vec3) {
        let gun = self.motions().1;
        (gun.point(self.mount.muzzle), gun.rotation * self.mount.bore)
    }

    /// Radians between the line of fire and `target`, as seen from the breech.
    pub fn error(&self, target: Vec3) -> f32 {
        let (muzzle, bore) = self.line_of_fire();
        let breech = muzzle - bore * (self.mount.muzzle - self.mount.trunnion).dot(self.mount.bore);
        bore.cross(target - breech).length().atan2(bore.dot(target - breech))
    }

    /// The same mount, `share` of the way from `earlier`'s angles to its own.
    pub fn since(&self, earlier: &Self, share: f32) -> Self {
        Self {
            traverse: earlier.traverse + wrap(self.traverse - earlier.traverse) * share,
            elevation: earlier.elevation + (self.elevation - earlier.elevation) * share,
            ..*self
        }
    }

    /// The angles that put the line of fire through `target`, though it passes beside both axes.
    fn solve(&self, target: Vec3) -> (f32, f32) {
        let Mount { ring, trunnion, muzzle, bore } = self.mount;
        let (left, offset) = (Vec3::Y.cross(self.ahead), target - ring);
        let (beside, range) = ((muzzle - ring).dot(left), offset.with_y(0.0).length());
        // Straight overhead, any traverse will do.
        let traverse = if range > 1e-5 * offset.y.abs() {
            offset.dot(left).atan2(offset.dot(self.ahead)) - skew(beside, range)
        } else {
            self.traverse
        };
        let out =
            (range * range - beside * beside).max(0.0).sqrt() - (trunnion - ring).dot(self.ahead);
        let rise = target.y - trunnion.y;
        let above = (muzzle - trunnion).dot(bore.cross(left));
        (traverse, rise.atan2(out) - skew(above, out.hypot(rise)))
    }
}

/// The angle by which a line `offset` from an axis must be turned, to hit something at `range`.
fn skew(offset: f32, range: f32) -> f32 {
    if offset.abs() < range { (offset / range).asin() } else { FRAC_PI_2.copysign(offset) }
}

fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}
