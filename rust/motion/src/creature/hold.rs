//! Lets a creature that is small on screen keep its pose for a few ticks, while its root moves on.
//!
//! The error of a held pose is how far a limb would have moved against the root meanwhile. That is
//! bounded by what the root has done since the hold began, so a sudden start ends a hold at once.

use super::build::Build;
use crate::Transform;
use glam::Vec3;

struct Tuning {
    /// The most that a limb moves against the root, for each metre that the root moves a foot's home.
    limb_travel: f32,
    /// The speed that a limb may have besides, in L/s. A pattern's steps are quick at any pace.
    pattern_limb_speed: f32,
    /// The same in a natural gait.
    natural_limb_speed: f32,
    /// The same at rest, when it only breathes.
    resting_limb_speed: f32,
    /// Seconds after its root has stopped by which its feet and its tail have come to rest.
    settling_time: f32,
    /// A root that is slower than this has stopped, in L/s.
    stopped_speed: f32,
    /// The longest tick that a gait is given, in seconds.
    max_time: f32,
    /// The farthest that a foot's home moves in such a tick, in L.
    max_travel: f32,
}

const TUNING: Tuning = Tuning {
    limb_travel: 2.0,
    pattern_limb_speed: 5.0,
    natural_limb_speed: 3.0,
    resting_limb_speed: 0.3,
    settling_time: 3.0,
    stopped_speed: 0.002,
    max_time: 0.101,
    max_travel: 0.3,
};

/// Repeated steps of this spread evenly from 0 to 1.
const GOLDEN_STEP: f32 = 0.618_034;
/// Its dot product with a position has a fraction that differs from creature to creature.
const POSITION_HASH: Vec3 = Vec3::new(3.17, 5.31, 7.73);

/// Decides in each tick whether a creature's pose is held or brought up to date.
#[derive(Clone, Copy, Debug, Default)]
pub struct HoldTimer {
    /// The root when the pose was last brought up to date.
    root: Transform,
    /// Seconds since then.
    time: f32,
    /// Seconds for which the root had been still by then.
    still_time: f32,
    /// The fraction of the limits that this hold may use. A first hold is cut short at random, so that
    /// creatures which become small together are not all updated in the same ticks.
    allowance: f32,
    /// From 0 to 1. It steps on with each such choice.
    phase: f32,
}

impl HoldTimer {
    /// Call in each tick of `delta` seconds. Returns whether the pose can stay as it is, with no limb
    /// more than `max_error` metres from where it would be.
    #[inline]
    pub fn holds(&mut self, root: &Transform, delta: f32, build: &Build, max_error: f32) -> bool {
        if max_error <= 0.0 || delta <= 0.0 {
            *self = Self { root: *root, ..Self::default() };
            return false;
        }
        let time = self.time + delta;
        let turn = self.root.rotation.conjugate() * root.rotation;
        let angle = 2.0 * turn.xyz().length();
        let travel = root.position.distance(self.root.position) + angle * build.radius();
        let is_still = travel < TUNING.stopped_speed * build.rig.leg_length() * time;
        if !is_still {
            self.still_time = 0.0;
        }
        if self.load(travel, delta, build, max_error) < self.allowance {
            self.time = time;
            return true;
        }

        if self.time > 0.0 {
            self.allowance = 1.0;
        } else {
            self.phase = (self.phase + GOLDEN_STEP).fract();
            self.allowance = (self.phase + root.position.dot(POSITION_HASH).abs()).fract();
        }
        self.root = *root;
        self.time = 0.0;
        self.still_time += if is_still { time } else { 0.0 };
        false
    }

    /// The fraction of the nearest limit that holding through this tick would use. `travel` is how far
    /// the root has moved a foot's home, in metres.
    #[inline]
    fn load(&self, travel: f32, delta: f32, build: &Build, max_error: f32) -> f32 {
        let leg_length = build.rig.leg_length();
        let time = self.time + delta;
        let limb_speed = if self.still_time > TUNING.settling_time {
            TUNING.resting_limb_speed
        } else if build.body_params.as_ref().is_some_and(|body| body.natural.is_some()) {
            TUNING.natural_limb_speed
        } else {
            TUNING.pattern_limb_speed
        };
        let error = TUNING.limb_travel * travel + limb_speed * leg_length * time;

        // The tick that ends the hold covers one more.
        let gait_time = time + delta;
        let gait_travel = travel * gait_time / time;
        let gait_load =
            (gait_time / TUNING.max_time).max(gait_travel / (TUNING.max_travel * leg_length));
        gait_load.max(error / max_error)
    }
}
