//! Tells when a body that something else moves is in the air, and when it will land.
//!
//! One ray looks for ground at its soles. If it is not on any, a few more follow its parabola. A body
//! that was on the ground stays there over a small drop, so that going down stairs is not falling.

use crate::{Transform, World};
use glam::Vec3;

struct Tuning {
    /// An airborne body has landed when its soles are this near to the ground, in L.
    touch_distance: f32,
    /// The deepest drop that is a step down and not a fall, in L.
    max_step_down: f32,
    /// A body that leaves the ground faster than this has jumped, in L/s.
    jump_speed: f32,
    /// The number of rays that follow the flight.
    ray_count: u8,
    /// The seconds of flight that each covers.
    ray_time: f32,
}

const TUNING: Tuning = Tuning {
    touch_distance: 0.04,
    max_step_down: 0.35,
    jump_speed: 0.8,
    ray_count: 3,
    ray_time: 0.11,
};

/// What is known of a body in one tick, in world space.
pub struct Flight {
    /// Its root, moved to the level of its soles.
    pub root: Transform,
    /// In m/s.
    pub velocity: Vec3,
    /// The length of its legs, L, in metres.
    pub length: f32,
    /// The layers that can be stood on.
    pub mask: u32,
    /// Whether it was in the air in the last tick.
    pub was_airborne: bool,
    /// Whether it walks up walls. Rising from the ground is then no sign of a jump.
    pub climbs: bool,
}

impl Flight {
    /// The seconds until it lands: `None` on the ground, and infinite with no landing in sight.
    pub fn time_to_land(&self, world: &mut impl World) -> Option<f32> {
        if self.is_on_ground(world) { None } else { Some(self.time_to_impact(world)) }
    }

    fn is_on_ground(&self, world: &mut impl World) -> bool {
        let up = self.root.up();
        let sole = self.root.position;
        let range = up * (TUNING.max_step_down * self.length);
        let Some(ground) = world.cast_ray(sole + range, sole - range, self.mask) else {
            return false;
        };
        let rising_speed = self.velocity.dot(ground.normal).min(self.velocity.dot(up));
        let has_jumped = !self.climbs && rising_speed > TUNING.jump_speed * self.length;
        let is_touching = (sole - ground.point).dot(up) < TUNING.touch_distance * self.length;
        !has_jumped && (is_touching || !self.was_airborne)
    }

    fn time_to_impact(&self, world: &mut impl World) -> f32 {
        let sole = self.root.position;
        let gravity = world.gravity(sole);
        let position_at = |time: f32| sole + (self.velocity + gravity * (0.5 * time)) * time;
        for ray in 0..TUNING.ray_count {
            let time = f32::from(ray) * TUNING.ray_time;
            let from = position_at(time);
            let to = position_at(time + TUNING.ray_time);
            if let Some(hit) = world.cast_ray(from, to, self.mask) {
                return time + TUNING.ray_time * hit.point.distance(from) / from.distance(to);
            }
        }
        f32::INFINITY
    }
}
