//! The height of the ground that one foot follows, in world space and metres.
//!
//! A slope is followed at once, since any lag would sink the foot into it. Only edges are smoothed, and
//! never so much that the foot goes under the ground.

use super::clip::{ANKLE, ClipFoot, FootPoints, MIN_SLOPE_COSINE, TOE};
use super::probe::FootHits;
use crate::Hit;
use glam::Vec3;

/// The fastest that a foot is brought down over an edge, in L/s, on top of the body's own speed.
const MAX_DROP_SPEED: f32 = 2.0;
/// A falling height lags by at most this many times the foot's lift, so it is down as the foot lands.
const MAX_LAG_PER_LIFT: f32 = 2.0;

/// The ground at one foot in this frame.
pub(super) struct FootGround {
    pub hits: FootHits,
    /// The hit that bears the foot's weight.
    pub support: Option<Hit>,
    /// The same, if it is gentle enough for the sole to lie flat on it.
    pub slope: Option<Hit>,
    /// The ground where a swinging foot is heading.
    pub ahead: Option<Hit>,
    /// How far over that the foot should pass, in metres.
    pub headroom: f32,
}

/// Heights of the ground that a foot may follow.
pub(super) struct FootHeights {
    /// The last frame's, carried along any slope.
    pub start: f32,
    /// Eased over edges.
    pub smoothed: f32,
    /// The lowest at which the foot is not in the ground.
    pub touching: f32,
}

impl FootGround {
    pub fn new(hits: FootHits, ahead: Option<Hit>, foot: &ClipFoot) -> Self {
        let support = hits.support(foot.pivot);
        Self {
            hits,
            support,
            slope: support.filter(|hit| foot.can_lie_on(hit)),
            ahead,
            headroom: 0.0,
        }
    }

    /// The height for a foot at `points`, whose ankle has `moved` since it had `last_height`. `blend`
    /// is the fraction of an edge that is climbed in this frame, and `body_speed` is in m/s.
    pub fn follow_height(
        &self,
        last_height: Option<f32>,
        foot: &ClipFoot,
        points: FootPoints,
        moved: Vec3,
        blend: f32,
        body_speed: f32,
    ) -> FootHeights {
        let floor = foot.floor_height();
        let rise = self.rise_to_clear(foot, points);
        let rise_ahead = self.ahead.map_or(f32::MIN, |hit| {
            foot.rise_over(TOE, points[TOE], &hit) - foot.lift + self.headroom
        });
        let goal = floor + rise.map_or(0.0, |rise| rise.max(rise_ahead));

        let moved = moved.reject_from_normalized(foot.up);
        let climbed = self.slope.map_or(0.0, |hit| {
            -moved.dot(hit.normal) / hit.normal.dot(foot.up).max(MIN_SLOPE_COSINE)
        });
        let start = last_height.map_or(goal, |height| height + climbed);
        let smoothed = start + (goal - start) * blend;
        let Some(rise) = rise else { return FootHeights { start, smoothed, touching: f32::MIN } };

        let drop_speed = MAX_DROP_SPEED * foot.leg_length + body_speed;
        let highest = (goal + MAX_LAG_PER_LIFT * foot.lift).max(start - drop_speed * foot.delta);
        let touching = floor + rise - foot.lift;
        FootHeights { start, smoothed: smoothed.min(highest), touching }
    }

    /// How far a foot at `points` must rise to have the clip's height over every hit, if there is any.
    fn rise_to_clear(&self, foot: &ClipFoot, points: FootPoints) -> Option<f32> {
        let rise_over = |point: usize, hit: &Option<Hit>| {
            hit.as_ref().map(|hit| foot.rise_over(point, points[point], hit))
        };
        let rises = [
            rise_over(ANKLE, &self.hits.heel),
            rise_over(TOE, &self.hits.tip),
            rise_over(ANKLE, &self.hits.ankle),
            rise_over(TOE, &self.hits.toe),
        ];
        rises.into_iter().flatten().reduce(f32::max)
    }
}
