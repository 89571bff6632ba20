//! Finds the ground under a foot and ahead of it, and takes the foot over the edges of stairs.

use super::{BodyInput, FootSpeeds, FootState};
use crate::World;
use crate::solve::grounding::clip::{ANKLE, ClipFoot, FootPoints, TOE};
use crate::solve::grounding::foot_height::{FootGround, FootHeights};
use crate::solve::grounding::probe::{FootHits, HitCache, ground_under, heel_of, tip_of};

struct Tuning {
    /// Seconds ahead that a swinging foot looks, so that it has risen by the time it meets a stair.
    look_ahead_time: f32,
    /// The farthest that it looks, in L.
    max_look_ahead: f32,
    /// How much faster than the body a foot swings.
    swing_speed: f32,
    /// It passes over ground ahead by this fraction of how much higher that is.
    headroom_per_climb: f32,
    /// The most that it does, in L.
    max_headroom: f32,
    /// The fastest that an edge lifts a swinging foot, and a planted one, in L/s.
    max_swinging_climb: f32,
    max_planted_climb: f32,
    /// A swinging foot waits in front of an edge that is this far above it, in L.
    min_blocking_height: f32,
    /// The most seconds that it waits there in one swing.
    max_wait: f32,
}

const TUNING: Tuning = Tuning {
    look_ahead_time: 0.1,
    max_look_ahead: 0.5,
    swing_speed: 2.5,
    headroom_per_climb: 0.5,
    max_headroom: 0.09,
    max_swinging_climb: 6.0,
    max_planted_climb: 2.0,
    min_blocking_height: 0.02,
    max_wait: 0.06,
};

impl FootState {
    /// Finds the ground under the foot, and ahead of one that swings.
    pub(super) fn probe(
        &mut self,
        foot: &ClipFoot,
        is_down: bool,
        body: &BodyInput,
        speeds: &FootSpeeds,
        world: &mut impl World,
    ) -> FootGround {
        let points = foot.rotated_points(self.rotation(foot.up)).map(|point| point + self.offset);
        self.cache.age(foot.delta);
        let may_use_cache = self.is_planted() && foot.settings.may_skip_rays;
        if may_use_cache && self.cache.is_valid(points, foot.leg_length) {
            return FootGround::new(self.cache.hits, None, foot);
        }
        let height = self.ground_height.unwrap_or(f32::MIN);
        let hits = FootHits::cast(points, foot, height, body.is_on_slope && !is_down, world);
        self.cache = HitCache::new(hits, points);
        if is_down {
            return FootGround::new(hits, None, foot);
        }

        let to_tread = self.tread.map_or(f32::MAX, |tread| tread.remaining);
        let max_distance = to_tread.min(TUNING.max_look_ahead * foot.leg_length);
        let mut velocity = speeds.velocity.unwrap_or_default();
        if body.cleans_steps && self.swing_time < TUNING.look_ahead_time {
            // A foot that has just lifted is slow, but will soon outrun the body.
            velocity = body.velocity * TUNING.swing_speed;
        }
        let look_ahead = (velocity * TUNING.look_ahead_time).clamp_length_max(max_distance);
        let leading = if (points[TOE] - points[ANKLE]).dot(look_ahead) < 0.0 {
            heel_of(points)
        } else {
            tip_of(points)
        };
        let ahead = ground_under(leading + look_ahead, foot, height, world);
        let mut ground = FootGround::new(hits, ahead, foot);
        if let Some((ahead, support)) = ahead.zip(ground.support).filter(|_| body.cleans_steps) {
            let climb = (ahead.point - support.point).dot(foot.up).max(0.0);
            ground.headroom =
                (TUNING.headroom_per_climb * climb).min(TUNING.max_headroom * foot.leg_length);
        }
        ground
    }

    /// Returns the height to follow. A foot that would meet a riser waits where it was, and rises first.
    pub(super) fn meet_edge(
        &mut self,
        foot: &ClipFoot,
        heights: &FootHeights,
        rotated: &FootPoints,
        is_down: bool,
    ) -> f32 {
        let wanted =
            if is_down { heights.touching } else { heights.touching + self.clearance.height() };
        let speed =
            if self.is_planted() { TUNING.max_planted_climb } else { TUNING.max_swinging_climb };
        let highest = heights.start + speed * foot.leg_length * foot.delta;
        let height = heights.smoothed.max(wanted.min(highest));
        let is_blocked = heights.touching > height + TUNING.min_blocking_height * foot.leg_length;
        if is_blocked && !self.is_planted() && self.wait_time < TUNING.max_wait {
            self.wait_time += foot.delta;
            let moved = tip_of(*rotated) + self.offset - tip_of(self.last_points);
            self.offset -= moved.reject_from_normalized(foot.up);
        }
        height
    }
}
