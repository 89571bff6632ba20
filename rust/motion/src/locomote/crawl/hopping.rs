//! Has a crawler cross level ground in hops, as a frog does.
//!
//! After each hop it sits for as long as makes its mean speed the one that was asked for. Where there is
//! nowhere to land, it crawls. Tuning has its lengths in ride heights.

use super::prober::Prober;
use super::{Crawler, Move};
use crate::World;
use crate::world::Tracking;
use glam::Vec3;

struct Tuning {
    /// Below this speed it crawls, in √(g · ride height).
    min_pace: f32,
    /// The shortest hop.
    min_length: f32,
    /// The tangent of the angle at which it takes off.
    steepness: f32,
    /// The least that it sits for, against the time that it flies.
    min_rest: f32,
    /// The least cosine from level of the ground that it leaves and lands on.
    min_level_cosine: f32,
    /// How far over or under its own ground it lands, against the length of the hop.
    max_climb: f32,
    /// How far over the root the rays along a hop are.
    ray_height: f32,
}

const TUNING: Tuning = Tuning {
    min_pace: 0.3,
    min_length: 12.0,
    steepness: 0.6,
    min_rest: 0.6,
    min_level_cosine: 0.95,
    max_climb: 0.12,
    ray_height: 0.3,
};

impl<T: Tracking> Crawler<T> {
    /// The move of a crawler that sits between two hops, or takes off. `None` if it is to crawl.
    pub(super) fn hopping_move(
        &mut self,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) -> Option<Move> {
        let settings = prober.settings;
        let wanted = self.wanted_drive;
        let Some(normal) = self.surface_normal() else {
            self.drive.velocity = Vec3::ZERO;
            return Some(Move::default());
        };
        self.hop_wait = (self.hop_wait - delta).max(0.0);
        let height = settings.ride_height;
        let pull = prober.world.gravity(self.pose.position) * settings.gravity_scale;
        let (down, gravity) = pull.normalize_and_length();
        let (direction, asked_speed) = wanted.velocity.with_y(0.0).normalize_and_length();
        let speed = asked_speed * settings.pace;
        if -down.dot(normal) < TUNING.min_level_cosine
            || speed <= TUNING.min_pace * (gravity * height).sqrt()
        {
            return None;
        }

        // This is the square of a flight's time for each metre of its length.
        let slowness = 2.0 * TUNING.steepness / gravity;
        let length =
            (slowness * (speed * (1.0 + TUNING.min_rest)).powi(2)).max(TUNING.min_length * height);
        let flight_time = (slowness * length).sqrt();
        let rest_time = length / speed - flight_time;
        self.hop_wait = self.hop_wait.min(rest_time);
        let sitting = Move { yaw: wanted.turn_rate * delta, ..Move::default() };
        if self.hop_wait > 0.0 {
            return Some(sitting);
        }

        let way = (self.pose.rotation * direction).reject_from_normalized(down).normalize_or_zero()
            * length;
        let landing = self.landing_after(way, -down, prober)?;
        let launch = (landing - self.pose.position) / flight_time - pull * (0.5 * flight_time);
        self.jump_velocity = Some(self.pose.rotation.conjugate() * launch);
        self.hop_wait = rest_time;
        self.drive.velocity = Vec3::ZERO;
        Some(sitting)
    }

    /// The level ground at the end of a hop along `way`, unless anything is in that way.
    fn landing_after(&self, way: Vec3, up: Vec3, prober: &mut Prober<impl World>) -> Option<Vec3> {
        let over_root = up * (TUNING.ray_height * prober.settings.ride_height);
        let start = self.pose.position + over_root;
        let range = up * (TUNING.max_climb * way.length());
        let apex = start + 0.5 * way + up * (0.25 * TUNING.steepness * way.length());
        let hit = prober.cast(start + way + range, self.pose.position + way - range)?;
        let over_landing = hit.point + over_root;
        let can_land =
            hit.normal.dot(up) >= TUNING.min_level_cosine && prober.is_climbable(hit.surface);
        let is_open = |prober: &mut Prober<_>| {
            prober.cast(start, apex).is_none() && prober.cast(apex, over_landing).is_none()
        };
        (can_land && is_open(prober)).then_some(hit.point)
    }
}
