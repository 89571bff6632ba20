//! The geometry of a turret and its gun at rest, in the hull's space.

use glam::Vec3;

/// Where a turret's parts are at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    /// A point on the axis that the turret traverses about.
    pub ring: Vec3,
    /// A point on the level axis that the gun elevates about.
    pub trunnion: Vec3,
    /// A point on the line of fire.
    pub muzzle: Vec3,
    /// The line of fire, a unit vector.
    pub bore: Vec3,
}

impl Mount {
    /// The level direction of the bore, or −Z if the bore is vertical.
    pub(super) fn ahead(&self) -> Vec3 {
        let level = self.bore.with_y(0.0);
        if level.length() > 1e-3 { level.normalize() } else { Vec3::NEG_Z }
    }

    /// The bore's angle above the hull's plane, in radians.
    pub(super) fn rest_elevation(&self) -> f32 {
        self.bore.y.atan2(self.bore.dot(self.ahead()))
    }
}
