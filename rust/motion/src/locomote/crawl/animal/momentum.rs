//! How quickly an animal can change its speed and its heading.
//!
//! The limits are fractions of gravity, so they hold at any size. They are fitted to captures of people
//! and of a dog, which push harder the faster they go or mean to go. A pace is a speed in √(g·h).

use crate::base::math::approach;
use crate::base::plausible::{Plausible, plausible};
use crate::locomote::crawl::Drive;

struct Tuning {
    /// The acceleration at a pace of 0, in g.
    base_acceleration: f32,
    /// What each unit of pace adds to that.
    acceleration_per_pace: f32,
    /// The most that it gets.
    max_acceleration: f32,
    /// A stop is as long as if it were all made at the acceleration of this fraction of its first speed.
    mean_braking_speed: f32,
    /// The most that it accelerates sideways in a turn, in g.
    grip: f32,
    /// Two legs turn more gently when they mean to go slowly. This is their limit at a pace of 0.
    biped_base_grip: f32,
    /// What each unit of pace adds to that.
    biped_grip_per_pace: f32,
    /// The fastest that two legs pivot, in radians for each √(h/g).
    biped_turn_rate: f32,
    /// The same for four.
    quadruped_turn_rate: f32,
    /// The time in which it gets to that rate, in √(h/g).
    turn_time: f32,
    /// The pace at which it still pushes at what stops it, so that it gets there.
    creep: f32,
}

const TUNING: Tuning = Tuning {
    base_acceleration: 0.08,
    acceleration_per_pace: 0.26,
    max_acceleration: 0.5,
    mean_braking_speed: 0.6,
    grip: 0.75,
    biped_base_grip: 0.1,
    biped_grip_per_pace: 0.42,
    biped_turn_rate: 1.1,
    quadruped_turn_rate: 0.8,
    turn_time: 0.9,
    creep: 0.05,
};

/// What the limits follow from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Momentum {
    /// h, in metres.
    pub hip_height: f32,
    /// In m/s².
    pub gravity: f32,
    /// Multiplies every limit.
    pub agility: f32,
    pub is_biped: bool,
}

impl Momentum {
    /// √(g·h), in m/s.
    pub fn speed_unit(&self) -> f32 {
        (self.gravity * self.hip_height).sqrt()
    }

    /// √(h/g), in seconds.
    pub fn time_unit(&self) -> f32 {
        (self.hip_height / self.gravity).sqrt()
    }

    /// The speed that it never brakes below for a barrier, in m/s.
    pub fn creeping_speed(&self) -> f32 {
        TUNING.creep * self.speed_unit()
    }

    /// The metres that it takes to stop from this speed.
    pub fn stopping_distance(&self, speed: f32) -> f32 {
        0.5 * speed * speed / self.acceleration(TUNING.mean_braking_speed * speed)
    }

    /// The speed from which it can stop in this many metres.
    pub fn speed_to_stop_in(&self, distance: f32) -> f32 {
        let work = distance.max(0.0) * self.agility * self.gravity;
        let linear =
            work * TUNING.mean_braking_speed * TUNING.acceleration_per_pace / self.speed_unit();
        let speed = linear + (linear * linear + 2.0 * work * TUNING.base_acceleration).sqrt();
        speed.min((2.0 * work * TUNING.max_acceleration).sqrt())
    }

    /// The drive after `delta` more seconds of changing toward `wanted`. The last of a change is eased
    /// with `half_life`. A turn that is too tight for its speed slows it down.
    pub fn approach(&self, drive: Drive, wanted: Drive, half_life: f32, delta: f32) -> Drive {
        let rate = if self.is_biped { TUNING.biped_turn_rate } else { TUNING.quadruped_turn_rate };
        let max_turn_rate = self.agility * rate / self.time_unit();
        let grip = self.grip(wanted.velocity.length().max(drive.velocity.length()));
        let turn_rate = wanted.turn_rate.clamp(-max_turn_rate, max_turn_rate);
        let velocity = wanted.velocity.clamp_length_max(grip / turn_rate.abs().max(1e-6));
        let speed = drive.velocity.length();
        let gripping_rate = grip / speed.max(1e-6);
        let turn_rate = turn_rate.clamp(-gripping_rate, gripping_rate);

        let blend = approach(half_life, delta);
        let max_change = self.acceleration(speed.max(velocity.length())) * delta;
        let velocity_change = ((velocity - drive.velocity) * blend).clamp_length_max(max_change);
        let max_turn_change = max_turn_rate * delta / (TUNING.turn_time * self.time_unit());
        let turn_change =
            ((turn_rate - drive.turn_rate) * blend).clamp(-max_turn_change, max_turn_change);
        Drive {
            velocity: drive.velocity + velocity_change,
            turn_rate: drive.turn_rate + turn_change,
        }
    }

    /// The most that it accelerates sideways, in m/s².
    fn grip(&self, speed: f32) -> f32 {
        let pace = speed / self.speed_unit();
        let of_biped = TUNING.biped_base_grip + TUNING.biped_grip_per_pace * pace;
        let in_gravities = if self.is_biped { of_biped.min(TUNING.grip) } else { TUNING.grip };
        self.agility * self.gravity * in_gravities
    }

    /// In m/s².
    fn acceleration(&self, speed: f32) -> f32 {
        let pace = speed / self.speed_unit();
        let in_gravities = TUNING.base_acceleration + TUNING.acceleration_per_pace * pace;
        self.agility * self.gravity * in_gravities.min(TUNING.max_acceleration)
    }
}

impl Plausible for Momentum {
    fn is_plausible(&self) -> bool {
        plausible!(self.hip_height, self.gravity, self.agility)
            && self.hip_height.min(self.gravity).min(self.agility) > 1e-9
    }
}
