//! Steers a crawler at random, or straight toward or away from a target.
//!
//! It needs no map: the crawler only ever goes forward and turns about its own up, and climbs whatever
//! it meets. [`super::route`] follows paths instead.

use super::crawl::{Crawler, Drive};
use crate::base::math::ramp;
use crate::base::plausible::{Plausible, Share, plausible};
use crate::base::random::Random;
use crate::world::Tracking;
use glam::Vec3;

/// A crawler whose up trails the ground's normal by more than this cosine, 8°, is in a corner.
const CORNER_COSINE: f32 = 0.99;
/// The least fraction of its speed that it keeps in a corner.
const MIN_CORNER_PACE: f32 = 0.6;

/// The tuning of a wanderer that has a target.
struct SeekTuning {
    /// It starts to slow down this many seconds from its target.
    braking_time: f32,
    /// Its turn rate for each radian that it is off course, in 1/s.
    steering_gain: f32,
    /// The most of its speed that it gives up to turn, as a fraction.
    max_slowdown: f32,
    /// Radians off course at which it starts to slow down.
    slowdown_start: f32,
    /// Radians off course at which it is slowest.
    slowdown_end: f32,
    /// It does not steer for a target that is within this sine of straight above or below.
    overhead_sine: f32,
    /// It steers fully for one that is beyond this sine.
    full_steering_sine: f32,
}

const SEEK: SeekTuning = SeekTuning {
    braking_time: 0.4,
    steering_gain: 4.0,
    max_slowdown: 0.8,
    slowdown_start: 0.4,
    slowdown_end: 1.6,
    overhead_sine: 0.2,
    full_steering_sine: 0.5,
};

/// The tuning of a wanderer that has none.
struct RoamTuning {
    /// The least fraction of its speed that it chooses.
    min_pace: f32,
    /// The widest turn that it chooses, in radians.
    max_turn: f32,
    /// The shortest time between changes of course, as a multiple of the mean.
    min_interval: f32,
    /// The longest.
    max_interval: f32,
    /// The least that it turns by when it is blocked, in radians.
    min_blocked_turn: f32,
    /// The most.
    max_blocked_turn: f32,
    /// A turn is over when this little of it is left, in radians.
    turn_tolerance: f32,
    /// Seconds in which the end of a turn is eased.
    turn_easing_time: f32,
}

const ROAM: RoamTuning = RoamTuning {
    min_pace: 0.7,
    max_turn: 1.5,
    min_interval: 0.5,
    max_interval: 1.5,
    min_blocked_turn: 1.5,
    max_blocked_turn: 3.0,
    turn_tolerance: 0.05,
    turn_easing_time: 0.2,
};

/// Where to go. Points are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// Settings that suit an insect, at this speed.
    pub fn new(speed: f32) -> Self {
        Self { speed, turn_rate: 2.0, turn_interval: 1.5, pause_chance: 0.15 }
    }

    /// Limits a turn rate to the fastest. Unlike `clamp`, it takes any limit without panicking.
    #[inline]
    pub(super) fn limit_turn_rate(&self, turn_rate: f32) -> f32 {
        turn_rate.max(-self.turn_rate).min(self.turn_rate)
    }

    /// The seconds that a turn by `angle` takes. It is finite even for a wanderer that cannot turn.
    pub(super) fn turn_time(&self, angle: f32) -> f32 {
        const MIN_TURN_RATE: f32 = 0.1;
        angle / self.turn_rate.max(MIN_TURN_RATE)
    }
}

/// How to move in one tick.
struct Course {
    /// The fraction of full speed.
    pace: f32,
    /// To the left, in rad/s.
    turn_rate: f32,
}

/// What a wanderer has chosen to do.
#[derive(Clone, Debug, PartialEq)]
pub struct Wander {
    pub(super) random: Random,
    /// Radians still to turn.
    pub(super) turn_left: f32,
    /// Seconds until the next change of course.
    pub(super) time_left: f32,
    /// The fraction of full speed, which is 0 in a pause.
    pub(super) pace: f32,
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
        if crawler.surface_normal().is_none() || delta <= 0.0 {
            return Drive::default();
        }
        let pose = crawler.pose();
        let is_cornering = crawler.is_cornering();
        let mut course = match steering {
            Steering::Seek(target, stop_distance) => {
                let offset = pose.local_point(target);
                let braking_distance = SEEK.braking_time * settings.speed + 1e-6;
                let distance = offset.length() - stop_distance;
                let pace = ramp(0.0, braking_distance, distance)
                    .min(crawler.pace_to_stop_in(distance, settings.speed));
                head_for(offset, pace, settings)
            }
            Steering::Flee(target, distance) if pose.position.distance(target) < distance => {
                head_for(-pose.local_point(target), 1.0, settings)
            }
            _ if is_cornering => Course { pace: 1.0, turn_rate: 0.0 },
            _ => self.roam(crawler.blocked, settings, delta),
        };
        // A turn in a corner would leave it running along the crease.
        if is_cornering && course.pace > 0.0 {
            course = Course { pace: course.pace.max(MIN_CORNER_PACE), turn_rate: 0.0 };
        }
        let velocity = Vec3::NEG_Z * (course.pace * settings.speed);
        Drive { velocity, turn_rate: course.turn_rate }
    }

    fn roam(&mut self, is_blocked: bool, settings: &WanderSettings, delta: f32) -> Course {
        self.time_left -= delta;
        if is_blocked && self.turn_left.abs() < ROAM.turn_tolerance {
            self.turn_away(settings);
        } else if self.time_left <= 0.0 {
            self.change_course(settings);
        }
        let turn_rate = settings.limit_turn_rate(self.turn_left / delta.max(ROAM.turn_easing_time));
        self.turn_left -= turn_rate * delta;
        Course { pace: self.pace, turn_rate }
    }

    /// Starts a wide turn to either side, with time to finish it.
    fn turn_away(&mut self, settings: &WanderSettings) {
        let angle = self.random.between(ROAM.min_blocked_turn, ROAM.max_blocked_turn);
        let side = self.random.between(-1.0, 1.0);
        self.turn_left = angle.copysign(side);
        self.time_left = settings.turn_interval + settings.turn_time(ROAM.max_blocked_turn);
    }

    /// Chooses a new pace and turn, or a pause. One pause never follows another.
    fn change_course(&mut self, settings: &WanderSettings) {
        self.time_left =
            settings.turn_interval * self.random.between(ROAM.min_interval, ROAM.max_interval);
        let pauses = self.pace > 0.0 && self.random.between(0.0, 1.0) < settings.pause_chance;
        if pauses {
            self.pace = 0.0;
            self.turn_left = 0.0;
        } else {
            self.pace = self.random.between(ROAM.min_pace, 1.0);
            self.turn_left = self.random.between(-ROAM.max_turn, ROAM.max_turn);
        }
    }
}

impl<T: Tracking> Crawler<T> {
    /// Whether it is on its way round a corner, from one surface to the next.
    pub(crate) fn is_cornering(&self) -> bool {
        let Some(normal) = self.surface_normal() else { return false };
        !self.blocked && normal.dot(self.pose().up()) < CORNER_COSINE
    }
}

/// The course toward `offset`, in the creature's axes. It slows down from `pace` to turn sharply.
fn head_for(offset: Vec3, pace: f32, settings: &WanderSettings) -> Course {
    if pace <= 0.0 {
        return Course { pace: 0.0, turn_rate: 0.0 };
    }
    let bearing = (-offset.x).atan2(-offset.z);
    // With the target overhead no heading is better, and going straight finds a way up.
    let sine_from_up = offset.with_y(0.0).length() / offset.length().max(1e-6);
    let weight = ramp(SEEK.overhead_sine, SEEK.full_steering_sine, sine_from_up);
    let off_course = ramp(SEEK.slowdown_start, SEEK.slowdown_end, bearing.abs());
    Course {
        pace: pace * (1.0 - SEEK.max_slowdown * weight * off_course),
        turn_rate: settings.limit_turn_rate(SEEK.steering_gain * bearing * weight),
    }
}

impl Plausible for Wander {
    fn is_plausible(&self) -> bool {
        plausible!(self.turn_left, self.time_left, Share(self.pace))
    }
}
