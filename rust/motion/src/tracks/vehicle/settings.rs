//! What a vehicle is configured with.

use crate::tracks::drive::DriveSettings;
use glam::Vec3;

/// A vehicle's dimensions, and how it drives. Lengths are metres in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VehicleSettings {
    /// How it answers its levers.
    pub drive: DriveSettings,
    /// The length of track on the ground, centred on the origin. Above zero.
    pub track_length: f32,
    /// How far the springs give either way. Above zero.
    pub suspension_travel: f32,
    /// The tallest ledge that it climbs.
    pub max_step_height: f32,
    /// Radians. On anything steeper it slides.
    pub max_slope: f32,
    /// The fraction of its speed that a climb takes, for each unit of the slope's sine.
    pub hill_slowdown: f32,
    /// Scales how far the hull rocks as it gains and loses speed.
    pub rocking: f32,
    /// The world's up, a unit vector.
    pub up: Vec3,
    /// In world space, in m/s².
    pub gravity: Vec3,
    /// The layers that the tracks stand on.
    pub collision_mask: u32,
}

impl Default for VehicleSettings {
    fn default() -> Self {
        Self {
            drive: DriveSettings::default(),
            track_length: 3.6,
            suspension_travel: 0.15,
            max_step_height: 0.4,
            max_slope: 45_f32.to_radians(),
            hill_slowdown: 0.8,
            rocking: 1.0,
            up: Vec3::Y,
            gravity: Vec3::NEG_Y * 9.8,
            collision_mask: 1,
        }
    }
}
