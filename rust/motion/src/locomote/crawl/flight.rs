//! Moves a crawler through the air, and lands it on whatever it meets.
//!
//! The creature's centre follows a ballistic arc in world space, by conservative advancement: a
//! solid is never nearer than its patch, so the gap to the nearest patch is always safe to cross.

use super::limits::TerrainLimits;
use super::patch::PatchContact;
use super::prober::Prober;
use super::{CrawlEvent, Crawler, Support};
use crate::base::math::{approach, rotation_by, scaled_axis_between};
use crate::base::plausible::is_past_the_edge;
use crate::world::Tracking;
use crate::{Hit, World};
use glam::Vec3;

struct Tuning {
    /// The most sub-steps in one tick.
    max_steps: usize,
    /// How far past the end of a move the ray ahead reaches, in ride heights.
    probe_overshoot: f32,
    /// How far the centre stops short of what that ray hits, in ride heights.
    obstacle_margin: f32,
    /// The range in which patches are confirmed and ground is probed for, in ride heights.
    near_range: f32,
    /// A patch that is approached at an angle with a smaller sine is only being skimmed.
    skimming_sine: f32,
    /// A skimmed patch is ignored beyond this many ride heights.
    skimming_distance: f32,
    /// Ground at least this level, as a cosine, stops a fall even if it may not be climbed.
    level_cosine: f32,
    /// How many seconds ahead a falling creature looks for something to turn its feet to.
    lookahead_time: f32,
    /// The half-life of that rotation, as a fraction of the time until it lands.
    half_life_fraction: f32,
    /// The least of that half-life, in seconds.
    min_half_life: f32,
    /// The most of that half-life, in seconds.
    max_half_life: f32,
    /// The fastest that it rotates, in rad/s.
    max_angular_speed: f32,
}

const TUNING: Tuning = Tuning {
    max_steps: 16,
    probe_overshoot: 2.0,
    obstacle_margin: 0.5,
    near_range: 1.5,
    skimming_sine: 0.02,
    skimming_distance: 0.7,
    level_cosine: 0.7,
    lookahead_time: 0.35,
    half_life_fraction: 0.25,
    min_half_life: 0.04,
    max_half_life: 0.25,
    max_angular_speed: 12.0,
};

impl<T: Tracking> Crawler<T> {
    /// Leaves the ground at once with this velocity, in world space.
    pub fn throw(&mut self, velocity: Vec3) {
        self.let_go();
        self.forget_leap();
        self.velocity = velocity;
    }

    /// Flies for one tick. Returns the landing, if there is one.
    pub(super) fn fly(
        &mut self,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) -> Option<CrawlEvent> {
        let height = prober.settings.ride_height;
        let skin = prober.skin;
        let mut centre = self.centre(height);
        let gravity = prober.world.gravity(centre) * prober.settings.gravity_scale;
        let world_up = -gravity.normalize_or_zero();
        let limits = TerrainLimits::new(centre, prober);
        let mut travel = (self.velocity + gravity * (0.5 * delta)) * delta;
        if is_past_the_edge(centre + travel) {
            self.velocity = Vec3::ZERO;
            return None;
        }
        self.velocity += gravity * delta;
        self.blocked = false;
        self.rotate_for_landing(centre, gravity, delta, prober);

        for _ in 0..TUNING.max_steps {
            let (ahead, length) = travel.normalize_and_length();
            let end = centre + travel + ahead * (TUNING.probe_overshoot * height);
            let obstacle = self.surroundings.probe(centre, end, centre, prober);
            self.surroundings.confirm(centre, TUNING.near_range * height, prober);
            let mut safe_distance = obstacle.map_or(length, |hit| {
                length.min(hit.point.distance(centre) - TUNING.obstacle_margin * height)
            });
            for patch in &self.surroundings.patches {
                let contact = patch.contact(centre, skin);
                let approach_sine = -ahead.dot(contact.normal);
                if approach_sine < TUNING.skimming_sine
                    && contact.distance > TUNING.skimming_distance * height
                {
                    continue;
                }
                if contact.distance > height + skin {
                    safe_distance = safe_distance.min((contact.distance - height) / approach_sine);
                    continue;
                }
                let impact_speed = (-self.velocity.dot(contact.normal)).max(0.0);
                let is_walkable = limits.as_ref().is_none_or(|limits| {
                    limits.allows(contact.normal, patch.tracked.surface(), prober)
                });
                if is_walkable || contact.normal.dot(world_up) > TUNING.level_cosine {
                    let on = self.land(centre, &contact, patch.tracked, prober);
                    return Some(CrawlEvent::Landed { on, speed: impact_speed });
                }
                // It slides along what it cannot hold on to.
                if approach_sine >= TUNING.skimming_sine {
                    self.velocity += contact.normal * impact_speed;
                    travel = travel.reject_from_normalized(contact.normal);
                    safe_distance = 0.0;
                }
            }
            let step = ahead * safe_distance.max(0.0);
            centre += step;
            travel -= step;
            if safe_distance >= length {
                break;
            }
        }
        self.place(centre, self.pose.rotation, height);
        None
    }

    /// Stops at `centre`, on the ground at `contact`. Returns what it has landed on.
    fn land(
        &mut self,
        centre: Vec3,
        contact: &PatchContact,
        carrier: T,
        prober: &mut Prober<impl World>,
    ) -> Hit {
        self.place(centre, self.pose.rotation, prober.settings.ride_height);
        self.attach(centre, contact.normal, prober);
        self.carrier = carrier;
        self.velocity = self.pose.rotation * self.animal_velocity().unwrap_or_default();
        Hit { point: contact.point, normal: contact.normal, surface: carrier.surface() }
    }

    /// Rotates the feet toward where the arc ends, or else toward gravity.
    fn rotate_for_landing(
        &mut self,
        centre: Vec3,
        gravity: Vec3,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) {
        let height = prober.settings.ride_height;
        let up = self.pose.up();
        let chord =
            (self.velocity + gravity * (0.5 * TUNING.lookahead_time)) * TUNING.lookahead_time;
        let end = centre + chord + chord.normalize_or_zero() * height;
        let ground = self.surroundings.probe(centre, end, centre, prober);
        // The ray ahead never meets a surface that the creature skims past.
        let below = centre - up * (TUNING.near_range * height);
        self.surroundings.probe(centre, below, centre, prober);

        let mut target_up = (-gravity).normalize_or(up);
        let mut time_left = f32::INFINITY;
        if let Some(hit) = ground {
            let gap = ((centre - hit.point).dot(hit.normal) - height).max(0.0);
            let speed = -self.velocity.dot(hit.normal);
            let acceleration = -gravity.dot(hit.normal);
            target_up = hit.normal;
            time_left = time_to_cover(gap, speed, acceleration).min(TUNING.lookahead_time);
        }
        if prober.settings.stays_upright {
            target_up = (-gravity).normalize_or(target_up);
        }

        let half_life = (TUNING.half_life_fraction * time_left)
            .clamp(TUNING.min_half_life, TUNING.max_half_life);
        let rotation = (scaled_axis_between(up, target_up) * approach(half_life, delta))
            .clamp_length_max(TUNING.max_angular_speed * delta);
        self.pose.rotation = (rotation_by(rotation) * self.pose.rotation).normalize();
        self.support = Support::Airborne { time_left };
    }
}

/// The seconds that it takes to cover a distance at a constant acceleration.
#[inline]
fn time_to_cover(distance: f32, speed: f32, acceleration: f32) -> f32 {
    let final_speed = (speed * speed + 2.0 * acceleration * distance).max(0.0).sqrt();
    2.0 * distance / (speed + final_speed).max(1e-6)
}
