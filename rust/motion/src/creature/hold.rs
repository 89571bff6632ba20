//! Lets a creature that is small on screen keep its pose for a few ticks, while its root moves on.
//!
//! The error of a held pose is how far a limb would have moved against the root meanwhile. That is
//! bounded by what the root has done since the hold began, so a sudden start ends a hold at once.

use super::build::Build;
use crate::Transform;
use crate::base::math::approach;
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
    /// What is added for each m/s by which the root's speed has lately changed, since legs then hurry.
    surge_factor: f32,
    /// The half-life of that, in seconds.
    surge_half_life: f32,
    /// Seconds after its root has stopped by which its feet and its tail have come to rest.
    settling_time: f32,
    /// A root that is slower than this has stopped, in L/s.
    stopped_speed: f32,
    /// The longest tick that a gait is given, in seconds.
    max_time: f32,
    /// The farthest that a foot's home moves in such a tick, in L.
    max_travel: f32,
    /// The most ticks that it stands for, which is the limit in slow motion.
    max_ticks: f32,
    /// A hold that ends with this many times the error that is allowed has ended late.
    late_error: f32,
}

const TUNING: Tuning = Tuning {
    limb_travel: 2.0,
    pattern_limb_speed: 5.6,
    natural_limb_speed: 4.0,
    resting_limb_speed: 0.3,
    surge_factor: 2.0,
    surge_half_life: 0.5,
    settling_time: 3.0,
    stopped_speed: 0.002,
    max_time: 0.101,
    max_travel: 0.3,
    max_ticks: 12.5,
    late_error: 3.0,
};

/// Repeated steps of this spread evenly from 0 to 1.
const GOLDEN_STEP: f32 = 0.618_034;
/// Its dot product with a position has a fraction that differs from creature to creature.
const POSITION_HASH: Vec3 = Vec3::new(3.17, 5.31, 7.73);

/// What becomes of a creature's pose in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    /// It stays as it is.
    Hold,
    /// It is brought up to date.
    Full,
    /// It is so far behind that this would show as a jump, as after a cut. It catches up over a few ticks.
    Eased,
}

/// Decides in each tick whether a creature's pose is held or brought up to date.
#[derive(Clone, Copy, Debug, Default)]
pub struct HoldTimer {
    /// The root when the pose was last brought up to date.
    root: Transform,
    /// Seconds and ticks since then.
    time: f32,
    ticks: u8,
    /// Whether a hold has been ended too late for that to go unseen.
    is_late: bool,
    /// Seconds for which the root had been still by then.
    still_time: f32,
    /// The speed at which it had lately moved a foot's home, in m/s.
    recent_speed: f32,
    /// The fraction of the limits that this hold may use. A first hold is cut short at random, so that
    /// creatures which become small together are not all updated in the same ticks.
    allowance: f32,
    /// From 0 to 1. It steps on with each such choice.
    phase: f32,
}

impl HoldTimer {
    /// Call in each tick of `delta` seconds. A pose is held while no limb is more than `max_error` metres
    /// from where it would be. `is_behind` says that the gait has ticks to make up for.
    #[inline]
    pub fn update(
        &mut self,
        root: &Transform,
        delta: f32,
        build: &Build,
        max_error: f32,
        is_behind: bool,
    ) -> Update {
        if max_error <= 0.0 || delta <= 0.0 || self.is_late && is_behind {
            *self = Self { root: *root, is_late: is_behind, ..Self::default() };
            return if is_behind { Update::Eased } else { Update::Full };
        }
        let time = self.time + delta;
        let turn = self.root.rotation.conjugate() * root.rotation;
        let angle = 2.0 * turn.xyz().length();
        let travel = root.position.distance(self.root.position) + angle * build.radius();
        // A teleport says nothing of its speed.
        let travel = travel.min(build.rig.leg_length());
        let is_still = travel < TUNING.stopped_speed * build.rig.leg_length() * time;
        if !is_still {
            self.still_time = 0.0;
        }
        let error_load = self.error(travel, time, build) / max_error;
        if error_load.max(self.gait_load(travel, delta, build)) < self.allowance {
            self.time = time;
            self.ticks += 1;
            return Update::Hold;
        }

        if self.time > 0.0 {
            self.allowance = 1.0;
        } else {
            self.phase = (self.phase + GOLDEN_STEP).fract();
            self.allowance = (self.phase + root.position.dot(POSITION_HASH).abs()).fract();
        }
        self.root = *root;
        self.time = 0.0;
        self.ticks = 0;
        self.is_late = is_behind && error_load > TUNING.late_error;
        self.recent_speed +=
            (travel / time - self.recent_speed) * approach(TUNING.surge_half_life, time);
        self.still_time += if is_still { time } else { 0.0 };
        if self.is_late { Update::Eased } else { Update::Full }
    }

    /// The farthest that a limb can have moved in `time`, in which the root has moved a foot's home by
    /// `travel`. Both are in metres.
    #[inline]
    fn error(&self, travel: f32, time: f32, build: &Build) -> f32 {
        let natural = build.body_params.as_ref().filter(|body| body.natural.is_some());
        let fidgets = natural.is_some_and(|body| body.style.fidget > 0.0);
        let limb_speed = if self.still_time > TUNING.settling_time && !fidgets {
            TUNING.resting_limb_speed
        } else if natural.is_some() {
            TUNING.natural_limb_speed
        } else {
            TUNING.pattern_limb_speed
        };
        let surge = (travel - self.recent_speed * time).abs();
        TUNING.limb_travel * travel
            + TUNING.surge_factor * surge
            + limb_speed * build.rig.leg_length() * time
    }

    /// The fraction of the gait's nearest limit that holding through this tick would use.
    #[inline]
    fn gait_load(&self, travel: f32, delta: f32, build: &Build) -> f32 {
        // The tick that ends the hold covers one more.
        let time = self.time + 2.0 * delta;
        let travel = travel * time / (self.time + delta);
        let ticks = f32::from(self.ticks) + 2.0;
        let travel_load = travel / (TUNING.max_travel * build.rig.leg_length());
        travel_load.max(time / TUNING.max_time).max(ticks / TUNING.max_ticks)
    }
}
