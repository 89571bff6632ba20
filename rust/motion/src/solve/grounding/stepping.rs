//! Keeps a striding character's steps clean, whatever its clips and its body do.
//!
//! A foot that moves is clear of the ground, a swinging foot passes on its own side of the other, and
//! a planted foot steps before it would be dragged. Lengths are in L, and vectors in world space.

use super::clip::ClipFoot;
use crate::base::math::{eased, lerp, smoothstep};
use glam::Vec3;

struct Tuning {
    /// How far a moving foot is off the ground, at the least.
    clearance: f32,
    /// A foot that is slower than this needs none of that, and one that is this fast all, in L/s.
    creeping_speed: f32,
    swinging_speed: f32,
    /// The half-lives with which a foot is lifted clear, and let down, in seconds.
    lift_half_life: f32,
    drop_half_life: f32,
    /// A foot that has been let down to this is put on the ground.
    min_clearance: f32,
    /// The gap that a swinging foot leaves to the other, across the hips, unless the clip leaves less.
    gap: f32,
    /// The half-life with which it moves aside for that, in seconds.
    aside_half_life: f32,
    /// A planted foot steps once it is this far inside its place in the clip.
    max_inward: f32,
    /// It also does at this fraction of the distance or the twist at which it would be dragged.
    max_strain: f32,
}

const TUNING: Tuning = Tuning {
    clearance: 0.04,
    creeping_speed: 0.15,
    swinging_speed: 0.8,
    lift_half_life: 0.008,
    drop_half_life: 0.014,
    min_clearance: 0.008,
    gap: 0.16,
    aside_half_life: 0.012,
    max_inward: 0.24,
    max_strain: 0.92,
};

/// A biped's other foot.
#[derive(Clone, Copy)]
pub(super) struct OtherFoot {
    /// Across the hips, from its side to this foot's.
    pub outward: Vec3,
    /// Its ankle as the clip has it.
    pub clip_ankle: Vec3,
    /// How far it is held from there.
    pub offset: Vec3,
}

impl OtherFoot {
    /// How far to move a swinging `foot` in this frame, which is at `offset` from the clip's place.
    pub fn avoid(&self, foot: &ClipFoot, offset: Vec3) -> Vec3 {
        let clip_gap = (foot.ankle.position - self.clip_ankle).dot(self.outward);
        let gap = clip_gap + (offset - self.offset).dot(self.outward);
        let missing = (clip_gap.min(TUNING.gap * foot.leg_length) - gap).max(0.0);
        self.outward * (missing * eased(TUNING.aside_half_life, foot.delta))
    }
}

/// Whether a planted foot must step now. `twist` is a fraction of the most that it can have.
pub(super) fn is_strained(
    foot: &ClipFoot,
    offset: Vec3,
    twist: f32,
    other: Option<&OtherFoot>,
) -> bool {
    let inward = other.map_or(0.0, |other| -offset.dot(other.outward));
    foot.max_offset() > 0.0
        && (offset.length() > TUNING.max_strain * foot.max_offset()
            || twist.abs() > TUNING.max_strain
            || inward > TUNING.max_inward * foot.leg_length)
}

/// The least height of a foot over its ground, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clearance(f32);

impl Clearance {
    /// In metres.
    pub fn height(&self) -> f32 {
        self.0
    }

    /// Has a foot whose added step is cut short come down from `height` by degrees.
    pub fn start_from(&mut self, height: f32) {
        self.0 = self.0.max(height);
    }

    /// Lifts `foot` if it is too low for its `speed` over the ground, in m/s, or under `step_height`.
    pub fn lift(&mut self, foot: &mut ClipFoot, speed: f32, step_height: f32) {
        let moving =
            smoothstep(TUNING.creeping_speed, TUNING.swinging_speed, speed / foot.leg_length);
        let goal = TUNING.clearance * foot.leg_length * moving;
        let half_life = if goal > self.0 { TUNING.lift_half_life } else { TUNING.drop_half_life };
        self.0 = lerp(self.0, goal, eased(half_life, foot.delta));
        if self.0.max(goal) < TUNING.min_clearance * foot.leg_length {
            self.0 = 0.0;
        }
        let height = self.0.max(step_height);
        if height > foot.lift {
            foot.shift(foot.up * (height - foot.lift));
        }
    }
}
