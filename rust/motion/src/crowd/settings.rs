//! What a swarm is asked to do in a tick.

use crate::locomote::steer::{Steering, WanderSettings};
use glam::Vec3;

/// In m/s².
const EARTH_GRAVITY: f32 = 9.8;

/// What a swarm does in a tick. All values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SwarmSettings {
    /// Where creatures go, in world space.
    pub steering: Steering,
    /// How a creature of size 1 moves. Speed scales with size.
    pub wander: WanderSettings,
    /// The distance that two of size 1 keep between their roots, in metres, or 0 for none.
    pub spacing: f32,
    /// In m/s², outside any area that has its own.
    pub gravity: Vec3,
    /// Metres from every view beyond which creatures skip the rays that only make a step look
    /// better, or 0 for never.
    pub detail_distance: f32,
    /// Pixels by which a creature's pose may be out of date, in any view.
    pub detail_error: f32,
}

impl SwarmSettings {
    /// Roaming at this speed, through each other, in full detail.
    pub fn new(speed: f32) -> Self {
        Self {
            steering: Steering::Roam,
            wander: WanderSettings::new(speed),
            spacing: 0.0,
            gravity: Vec3::NEG_Y * EARTH_GRAVITY,
            detail_distance: 0.0,
            detail_error: 0.0,
        }
    }
}
