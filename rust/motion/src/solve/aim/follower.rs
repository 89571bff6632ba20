//! A point that follows a target smoothly, and never swings through the space behind the character.
//!
//! The point is a bearing and a distance from a pivot, in the skeleton's space. Only the target's own
//! movement is smoothed. The clip's movement of the pivot is compensated in the same frame, so a
//! settled target is met exactly however the clip sways.

use super::bearing::{Bearing, bearings_from_terms, rotation_facing, terms_of, unwrap_angle};
use crate::base::math::{eased, lerp};
use glam::{Quat, Vec2, Vec3};

/// How far past straight behind a target goes before the point changes sides, in radians.
const SIDE_HYSTERESIS: f32 = 0.3;
/// With instant tracking, the least fraction of the error in distance that is closed in a frame.
const INSTANT_DISTANCE_BLEND: f32 = 0.5;
/// Keeps the point at a finite distance.
const MIN_INVERSE_DISTANCE: f32 = 1e-9;

/// Which of a target's movements are followed with no lag.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TargetTracking {
    /// How far the body has turned to the left since the last frame, in radians.
    pub body_turn: f32,
    /// Whether a target that moves within the speed limit is followed with no lag.
    pub is_instant: bool,
}

/// Where the point may go in one frame, and how fast.
pub(super) struct FollowParams {
    /// Takes −Z to the character's forward and +Y to its up.
    pub body: Quat,
    /// Where bearings and distances are measured from.
    pub pivot: Vec3,
    /// The bearing that needs no rotation.
    pub rest: Bearing,
    /// The most to differ from `rest`. With an infinite yaw it spins freely.
    pub range: Vec2,
    /// The nearest that the point comes to the pivot. Nothing can point at what is nearer than itself.
    pub min_distance: f32,
    /// Seconds in which half the gap to the target is closed.
    pub half_life: f32,
    /// In rad/s.
    pub max_speed: f32,
    pub tracking: TargetTracking,
}

/// The followed point.
#[derive(Clone, Copy, Debug)]
pub(super) struct TargetFollower {
    /// Its yaw is continuous, so it may be beyond ±π.
    pub bearing: Bearing,
    /// The yaw that needs no rotation, unwrapped as `bearing` is.
    pub rest_yaw: f32,
    /// This is smoothed instead of the distance, since parallax is proportional to it.
    inverse_distance: f32,
    pivot: Vec3,
    /// The bearing of the target itself from `pivot`.
    target_bearing: Bearing,
}

impl TargetFollower {
    /// Advances by `delta` seconds. With no `last` state, it starts on the target.
    #[inline]
    pub fn follow(last: Option<Self>, target: Vec3, params: &FollowParams, delta: f32) -> Self {
        let FollowParams { body, pivot, rest, range, min_distance, .. } = *params;
        let last_pivot = last.map_or(pivot, |last| last.pivot);
        let last_yaw = last.map_or(rest.x, |last| last.bearing.x);
        let last_rest_yaw = last.map_or(rest.x, |last| last.rest_yaw);
        let [target_bearing, bearing_from_last_pivot] = bearings_from_terms(
            terms_of(target - pivot, body),
            terms_of(target - last_pivot, body),
        );
        let inverse_distance = 1.0 / target.distance(pivot).max(min_distance);

        // What spins freely takes the shortest turn. Anything else goes round the front.
        let spins = range.x.is_infinite();
        let rest_yaw = unwrap_angle(rest.x, if spins { last_yaw } else { last_rest_yaw });
        let side_bias = SIDE_HYSTERESIS * (last_yaw - rest_yaw).clamp(-1.0, 1.0);
        let near_yaw = if spins { last_yaw } else { rest_yaw + side_bias };
        let unlimited_goal = target_bearing.with_x(unwrap_angle(target_bearing.x, near_yaw));
        let lower_limit = rest.with_x(rest_yaw) - range;
        let upper_limit = rest.with_x(rest_yaw) + range;
        let goal = unlimited_goal.clamp(lower_limit, upper_limit);
        let on_target = Self { bearing: goal, rest_yaw, inverse_distance, pivot, target_bearing };
        let Some(last) = last else { return on_target };

        // The target's bearing changes because the pivot moves, the body turns, or the target moves.
        let parallax = wrap_yaw(target_bearing - bearing_from_last_pivot);
        let apparent_motion = wrap_yaw(bearing_from_last_pivot - last.target_bearing);
        // A target that turns with the body, as a child of it does, needs no compensation.
        let counter_turn = -params.tracking.body_turn;
        let compensation = apparent_motion.x.clamp(counter_turn.min(0.0), counter_turn.max(0.0));
        let target_motion = apparent_motion - Vec2::X * compensation;
        let start_yaw = (last_yaw + compensation)
            .clamp(lower_limit.x.min(last_yaw), upper_limit.x.max(last_yaw));
        let start = last.bearing.with_x(start_yaw);

        let max_step = params.max_speed * delta;
        let is_instant = params.tracking.is_instant && target_motion.length() <= max_step;
        let unsmoothed = if is_instant { parallax + target_motion } else { parallax };
        // An angle that is at its limit does not move with the target.
        let unsmoothed = Vec2::select(unlimited_goal.cmpeq(goal), unsmoothed, Vec2::ZERO);
        let blend = eased(params.half_life, delta);
        let step = (start + unsmoothed).lerp(goal, blend) - start;

        // The distance too changes at once by what the pivot's movement accounts for.
        let inverse_from_last_pivot = 1.0 / target.distance(last.pivot).max(min_distance);
        let inverse_start = last.inverse_distance + inverse_distance - inverse_from_last_pivot;
        let distance_blend =
            if is_instant && delta > 0.0 { blend.max(INSTANT_DISTANCE_BLEND) } else { blend };
        let smoothed_inverse = lerp(inverse_start, inverse_distance, distance_blend);
        Self {
            bearing: start + step.clamp_length_max(max_step),
            inverse_distance: smoothed_inverse.min(1.0 / min_distance).max(MIN_INVERSE_DISTANCE),
            ..on_target
        }
    }

    /// The followed point, rotated by `offset` about the pivot.
    #[inline]
    pub fn point(&self, offset: Bearing, body: Quat) -> Vec3 {
        let direction = rotation_facing(self.bearing + offset, body) * Vec3::NEG_Z;
        self.pivot + direction / self.inverse_distance
    }
}

/// A change of bearing, with its yaw taken the shorter way round.
#[inline]
fn wrap_yaw(change: Vec2) -> Vec2 {
    change.with_x(unwrap_angle(change.x, 0.0))
}
