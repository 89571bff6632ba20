//! The steps that bring a standing body's feet back to the clip's stance, as it is turned or nudged.
//!
//! Lengths are in L.

use super::clip::{ANKLE, ClipFoot};
use crate::Pose;
use crate::base::math::{rotation_by, smoothstep, wave};
use glam::Vec3;

/// A foot steps from this distance or angle: while the body moves, and once it has stopped.
const ASTRAY: [(f32, f32); 2] = [(0.09, 0.3), (0.025, 0.12)];
/// The shortest and the longest step in seconds, where L is a metre.
const DURATIONS: (f32, f32) = (0.13, 0.32);
/// The most that the body turns in one step, in radians, and travels, unless the step is at its shortest.
const STEP_TURN: f32 = 0.4;
const STEP_TRAVEL: f32 = 0.2;
/// A foot lands this share of a step's turn ahead of the body, and at most these radians.
const LEAD: (f32, f32) = (0.6, 0.4);
const LIFT: f32 = 0.07;
/// The shares of a step between which the foot travels. It is clear of the ground by then.
const TRAVEL: (f32, f32) = (0.1, 0.9);

#[derive(Clone, Copy, Debug)]
pub(super) struct Shuffle {
    progress: f32,
    /// Where the ankle lifted, and the way that the foot was pointing, in world space.
    from: Vec3,
    pub heading: Vec3,
}

/// How badly a foot needs a step. It does from 1.
pub(super) fn need(offset: f32, twist: f32, is_at_rest: bool) -> f32 {
    let (distance, angle) = ASTRAY[usize::from(is_at_rest)];
    (offset / distance).max(twist.abs() / angle)
}

impl Shuffle {
    pub fn new(from: Vec3, heading: Vec3) -> Self {
        Self { progress: 0.0, from, heading }
    }

    pub fn carry(&mut self, movement: &Pose) {
        (self.from, self.heading) = (movement.point(self.from), movement.rotation * self.heading);
    }

    pub fn is_over(&self) -> bool {
        self.progress >= 1.0
    }

    /// Lifts `foot`, and returns its offset and its twist. `twist` is that of where it lifted.
    pub fn advance(
        &mut self,
        foot: &mut ClipFoot,
        twist: f32,
        (velocity, spin): (Vec3, f32),
    ) -> (Vec3, f32) {
        let [shortest, longest] = [DURATIONS.0, DURATIONS.1].map(|it| it * foot.length.sqrt());
        let duration = (STEP_TURN / spin.abs()).min(STEP_TRAVEL * foot.length / velocity.length());
        let duration = duration.clamp(shortest, longest);
        self.progress = (self.progress + foot.delta / duration).min(1.0);
        let (lead, ankle) = ((LEAD.0 * spin * duration).clamp(-LEAD.1, LEAD.1), foot.points[ANKLE]);
        let to = Pose::about(foot.origin, rotation_by(foot.up * lead)).point(ankle)
            + (velocity * (LEAD.0 * duration)).clamp_length_max(STEP_TRAVEL * foot.length);
        let share = smoothstep(TRAVEL.0, TRAVEL.1, self.progress);
        foot.shift(foot.up * (LIFT * foot.length * wave(0.5 * self.progress - 0.25).max(0.0)));
        let offset = (self.from.lerp(to, share) - ankle).reject_from_normalized(foot.up);
        (offset, twist + (lead - twist) * share)
    }
}
