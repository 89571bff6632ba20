//! Tells when a body that something else moves is in the air, and when it will land.

use crate::{Pose, World};
use glam::Vec3;

// Lengths are in L.
/// Ground this near is stood on. A drop of the second is a step down, unless the body is rising.
const GAPS: (f32, f32) = (0.04, 0.35);
/// L/s. A body that leaves the ground faster than this has jumped.
const JUMP: f32 = 0.8;
/// The flight is followed for this many rays of this many seconds.
const FORESIGHT: (u8, f32) = (3, 0.11);

/// What is known of a body in one tick, in world space.
pub struct Flight {
    /// On the level of its soles.
    pub root: Pose,
    pub velocity: Vec3,
    /// L, in metres.
    pub length: f32,
    pub mask: u32,
    pub was_airborne: bool,
}

impl Flight {
    /// `None` on the ground, and infinite with no landing in sight.
    pub fn time_to_land(&self, world: &mut impl World) -> Option<f32> {
        let (up, sole) = (self.root.up(), self.root.position);
        let below = world.cast_ray(
            sole + up * (GAPS.1 * self.length),
            sole - up * (GAPS.1 * self.length),
            self.mask,
        );
        if let Some(ground) = below {
            let is_rising =
                self.velocity.dot(ground.normal).min(self.velocity.dot(up)) > JUMP * self.length;
            let is_touching = (sole - ground.point).dot(up) < GAPS.0 * self.length;
            if !is_rising && (is_touching || !self.was_airborne) {
                return None;
            }
        }
        let gravity = world.gravity(sole);
        let at = |time: f32| sole + (self.velocity + gravity * (0.5 * time)) * time;
        let mut times = (0..FORESIGHT.0).map(|step| f32::from(step) * FORESIGHT.1);
        let landing = times.find_map(|time| {
            let (from, to) = (at(time), at(time + FORESIGHT.1));
            Some(
                time + FORESIGHT.1 * world.cast_ray(from, to, self.mask)?.point.distance(from)
                    / from.distance(to),
            )
        });
        Some(landing.unwrap_or(f32::INFINITY))
    }
}
