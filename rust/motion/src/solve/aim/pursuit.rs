//! A point that follows a target smoothly, and never swings through the space behind.
//!
//! Only the target's own movement is smoothed. The clip's is answered in the same frame, so a
//! settled target is met exactly however the clip sways.

use super::bearing::{Bearing, bearings_of, facing, unwrap};
use crate::base::math::{eased, lerp};
use glam::{Quat, Vec2, Vec3};

/// How far past straight behind a target goes, in radians, before the turn changes sides.
const SIDE_LOYALTY: f32 = 0.3;
/// The share of the gap to a target's distance that closes in a frame, with no lag.
const LED_DEPTH: f32 = 0.5;

/// What of a target's movement is answered at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tracking {
    /// How far the body has turned to the left since the last frame, in radians.
    pub body_turn: f32,
    /// Whether a target that moves within the speed limit is followed with no lag.
    pub is_instant: bool,
}

/// Where a pursuit may go in one frame, and how fast.
pub(super) struct Bounds {
    /// Turns −Z to the character's forward and +Y to its up.
    pub body: Quat,
    pub pivot: Vec3,
    /// The bearing that needs no turn, and the most to differ from it. Infinite yaw spins freely.
    pub rest: Bearing,
    pub range: Vec2,
    /// Nothing can point at what is nearer than itself.
    pub closest: f32,
    pub half_life: f32,
    pub max_speed: f32,
    pub tracking: Tracking,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pursuit {
    pub bearing: Bearing,
    /// The yaw that would need no turn, with the same whole turns in it as `bearing`.
    pub rest_yaw: f32,
    /// One over the distance, which is what parallax goes by.
    nearness: f32,
    /// Where the pivot was.
    from: Vec3,
    /// The target's bearing from there.
    seen: Bearing,
}

impl Pursuit {
    /// With no `last` state, it starts on the target.
    #[inline]
    pub fn follow(last: Option<Self>, target: Vec3, bounds: &Bounds, delta: f32) -> Self {
        let Bounds { body, pivot, rest, range, closest, .. } = *bounds;
        let from = last.map_or(pivot, |last| last.from);
        let [seen, seen_before] = bearings_of([target - pivot, target - from], body);
        let nearness = 1.0 / target.distance(pivot).max(closest);
        let (last_yaw, last_rest) =
            last.map_or((rest.x, rest.x), |last| (last.bearing.x, last.rest_yaw));
        let spins = range.x.is_infinite();
        let rest_yaw = unwrap(rest.x, if spins { last_yaw } else { last_rest });
        let loyalty = SIDE_LOYALTY * (last_yaw - rest_yaw).clamp(-1.0, 1.0);
        let goal = seen.with_x(unwrap(seen.x, if spins { last_yaw } else { rest_yaw + loyalty }));
        let clamped = goal.clamp(rest.with_x(rest_yaw) - range, rest.with_x(rest_yaw) + range);
        let Some(last) = last else {
            return Self { bearing: clamped, rest_yaw, nearness, from: pivot, seen };
        };

        let shortest = |turn: Vec2| turn.with_x(unwrap(turn.x, 0.0));
        let (parallax, moved) = (shortest(seen - seen_before), shortest(seen_before - last.seen));
        // A target that turns with the body, as a child of it does, needs no making up for.
        let turn = -bounds.tracking.body_turn;
        let carried = moved.x.clamp(turn.min(0.0), turn.max(0.0));
        let (low, high) = (rest_yaw - range.x, rest_yaw + range.x);
        let start =
            last.bearing.with_x((last_yaw + carried).clamp(low.min(last_yaw), high.max(last_yaw)));
        let moved = moved - Vec2::X * carried;
        let is_led = bounds.tracking.is_instant && moved.length() <= bounds.max_speed * delta;
        let known = if is_led { parallax + moved } else { parallax };
        let known = Vec2::select(goal.cmpeq(clamped), known, Vec2::ZERO);
        let share = eased(bounds.half_life, delta);
        let step = (start + known).lerp(clamped, share) - start;
        let rebased = last.nearness + nearness - 1.0 / target.distance(last.from).max(closest);
        Self {
            bearing: start + step.clamp_length_max(bounds.max_speed * delta),
            rest_yaw,
            nearness: lerp(
                rebased,
                nearness,
                if is_led && delta > 0.0 { share.max(LED_DEPTH) } else { share },
            )
            .min(1.0 / closest)
            .max(1e-9),
            from: pivot,
            seen,
        }
    }

    /// The followed point, turned by `offset` about the pivot.
    #[inline]
    pub fn point(&self, offset: Bearing, body: Quat) -> Vec3 {
        self.from + facing(self.bearing + offset, body) * Vec3::NEG_Z / self.nearness
    }
}
