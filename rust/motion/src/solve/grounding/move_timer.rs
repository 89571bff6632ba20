//! Times the moves of something that may move only in physics ticks, while frames are drawn faster.
//!
//! Dividing such a move by one frame's time would give a velocity that flickers between zero and too
//! much. So it is divided by the mean time between moves instead.

use crate::base::math::lerp;
use glam::Vec3;

/// What has not moved for this many seconds has stopped, and is not just waiting for a physics tick.
const LONGEST_TICK: f32 = 0.055;
/// The weight of each new interval between moves in their running mean.
const INTERVAL_BLEND: f32 = 0.15;
/// A move shorter than this is rounding error, in L.
const MOVE_EPSILON: f32 = 2e-5;

/// The longest move that may be only rounding error, in metres. It grows with the distance of
/// `position` from the world's origin.
#[inline]
pub(super) fn rounding_error(leg_length: f32, position: Vec3) -> f32 {
    MOVE_EPSILON * leg_length + 2.0 * f32::EPSILON * position.abs().max_element()
}

/// All times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MoveTimer {
    since_move: f32,
    /// The time since a frame had no move.
    since_still_frame: f32,
    /// The mean time between moves, or 0 while stopped.
    interval: f32,
}

impl MoveTimer {
    /// Returns the time that this frame's move took, or `None` if the last velocity still holds.
    pub fn advance(&mut self, has_moved: bool, delta: f32) -> Option<f32> {
        self.since_move += delta;
        self.since_still_frame = if has_moved { self.since_still_frame + delta } else { 0.0 };
        let was_stopped = self.since_move > LONGEST_TICK;
        if delta <= 0.0 || !(has_moved || was_stopped) {
            return None;
        }
        let moves_every_frame = self.since_still_frame > LONGEST_TICK;
        self.interval = if was_stopped {
            0.0
        } else if moves_every_frame {
            delta
        } else if self.interval == 0.0 {
            self.since_move
        } else {
            lerp(self.interval, self.since_move, INTERVAL_BLEND)
        };
        self.since_move = if has_moved { 0.0 } else { self.since_move.min(2.0 * LONGEST_TICK) };
        Some(if was_stopped { delta } else { self.interval })
    }

    /// The mean time between moves, or 0 while stopped.
    pub fn interval(&self) -> f32 {
        self.interval
    }
}
