//! Steers a crawler at random, or by a target.

use super::crawl::{Crawler, Drive};
use crate::base::math::ramp;
use crate::base::plausible::{Plausible, Share, plausible};
use crate::base::random::Random;
use crate::world::Tracking;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A crawler whose up trails the ground's normal by more than this cosine, 8°, is in a corner.
const CORNERING: f32 = 0.99;
/// A seeker starts to slow down this many seconds from its target.
const BRAKING: f32 = 0.4;
/// The least share of its speed that it keeps in a corner.
const CORNER_PACE: f32 = 0.6;
/// The least and the most that a blocked roamer turns by, in radians.
const TURNING_BACK: (f32, f32) = (1.5, 3.0);
/// A roamer's least share of its speed, and its widest turn in radians.
const ROAMING: (f32, f32) = (0.7, 1.5);
/// Seconds in which the end of a turn is eased.
const TURN_EASING: f32 = 0.2;
/// A seeker's turn rate for each radian that it is off course, in 1/s.
const STEERING_GAIN: f32 = 4.0;
/// The share of its speed that it gives up, between these radians off course.
const SLOWING: (f32, f32, f32) = (0.8, 0.4, 1.6);

/// Where to go. Points are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Steering {
    /// Nowhere in particular.
    Roam,
    /// To a point, stopping this many metres from it.
    Seek(Vec3, f32),
    /// Away from a point, roaming again once this many metres from it.
    Flee(Vec3, f32),
}

/// How a wanderer moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WanderSettings {
    /// In m/s.
    pub speed: f32,
    /// The fastest turn, in rad/s.
    pub turn_rate: f32,
    /// The mean time between changes of course, in seconds.
    pub turn_interval: f32,
    /// The chance, 0 to 1, that a change of course is a pause instead.
    pub pause_chance: f32,
}

impl WanderSettings {
    /// An insect's restlessness, at this speed.
    pub fn new(speed: f32) -> Self {
        Self { speed, turn_rate: 2.0, turn_interval: 1.5, pause_chance: 0.15 }
    }
}

/// A wanderer's state of mind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wander {
    random: Random,
    /// Radians still to turn.
    turn_left: f32,
    /// Seconds until the next change of course.
    time_left: f32,
    /// The share of full speed; 0 in a pause.
    pace: f32,
}

impl Wander {
    /// The same seed makes the same choices.
    pub fn new(seed: u64) -> Self {
        Self { random: Random(seed), turn_left: 0.0, time_left: 0.0, pace: 0.0 }
    }

    /// Decides how `crawler` should move for the next `delta` seconds.
    pub fn steer(
        &mut self,
        crawler: &Crawler<impl Tracking>,
        steering: Steering,
        settings: &WanderSettings,
        delta: f32,
    ) -> Drive {
        let pose = crawler.pose();
        if crawler.surface_normal().is_none() || delta <= 0.0 {
            return Drive::default();
        }
        let cornering = crawler.is_cornering();
        let (pace, turn_rate) = match steering {
            Steering::Seek(target, near) => {
                let offset = pose.local_point(target);
                let pace = ramp(0.0, BRAKING * settings.speed + 1e-6, offset.length() - near);
                head_for(offset, pace, settings)
            }
            Steering::Flee(target, far) if pose.position.distance(target) < far => {
                head_for(-pose.local_point(target), 1.0, settings)
            }
            _ if cornering => (1.0, 0.0),
            _ => self.roam(crawler.blocked, settings, delta),
        };
        // A turn in a corner would leave it running along the crease.
        let (pace, turn_rate) =
            if cornering && pace > 0.0 { (pace.max(CORNER_PACE), 0.0) } else { (pace, turn_rate) };
        Drive { velocity: Vec3::NEG_Z * (pace * settings.speed), turn_rate }
    }

    fn roam(&mut self, blocked: bool, settings: &WanderSettings, delta: f32) -> (f32, f32) {
        self.time_left -= delta;
        if blocked && self.turn_left.abs() < 0.05 {
            self.turn_left = self
                .random
                .between(TURNING_BACK.0, TURNING_BACK.1)
                .copysign(self.random.between(-1.0, 1.0));
            self.time_left = settings.turn_interval + 3.0 / settings.turn_rate.max(0.1);
        } else if self.time_left <= 0.0 {
            self.time_left = settings.turn_interval * self.random.between(0.5, 1.5);
            let pauses = self.pace > 0.0 && self.random.between(0.0, 1.0) < settings.pause_chance;
            self.pace = if pauses { 0.0 } else { self.random.between(ROAMING.0, 1.0) };
            self.turn_left = if pauses { 0.0 } else { self.random.between(-ROAMING.1, ROAMING.1) };
        }
        let turn_rate = (self.turn_left / delta.max(TURN_EASING))
            .max(-settings.turn_rate)
            .min(settings.turn_rate);
        self.turn_left -= turn_rate * delta;
        (self.pace, turn_rate)
    }
}

impl<T: Tracking> Crawler<T> {
    pub(crate) fn is_cornering(&self) -> bool {
        !self.blocked
            && self.surface_normal().is_some_and(|normal| normal.dot(self.pose().up()) < CORNERING)
    }
}

/// Pace and turn rate toward `offset`, in the creature's axes. It slows down to turn sharply.
fn head_for(offset: Vec3, pace: f32, settings: &WanderSettings) -> (f32, f32) {
    if pace <= 0.0 {
        return (0.0, 0.0);
    }
    let bearing = (-offset.x).atan2(-offset.z);
    // With the target overhead no heading is better, and going straight finds a way up.
    let sureness = ramp(0.2, 0.5, offset.with_y(0.0).length() / offset.length().max(1e-6));
    let turn_rate =
        (STEERING_GAIN * bearing * sureness).max(-settings.turn_rate).min(settings.turn_rate);
    (pace * (1.0 - SLOWING.0 * sureness * ramp(SLOWING.1, SLOWING.2, bearing.abs())), turn_rate)
}

impl Plausible for Wander {
    fn is_plausible(&self) -> bool {
        plausible!(self.turn_left, self.time_left, Share(self.pace))
    }
}
