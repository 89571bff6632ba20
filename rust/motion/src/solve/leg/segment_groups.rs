//! Sorts an upright leg's segments into rigid groups, from how it is bent at rest.
//!
//! A hind leg's thigh and cannon are one group, so knee and hock bend together. A foreleg's forearm and
//! cannon move as one in stance, so it is a strut there, and its carpus folds only in the air.

use crate::rig::MAX_SEGMENTS;
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

struct Tuning {
    /// The first joint that bends by more than this at rest is the knee or the elbow, in radians.
    min_main_bend: f32,
    /// That joint is an elbow if it points back by more than this, in radians.
    min_elbow_bend: f32,
    /// A joint below a knee that bends the other way by more than this is a hock, in radians.
    min_hock_bend: f32,
    /// A joint below an elbow is a carpus if more than this fraction of the leg is below it.
    min_cannon_length: f32,
}

const TUNING: Tuning = Tuning {
    min_main_bend: 0.14,
    min_elbow_bend: 0.07,
    min_hock_bend: 0.26,
    min_cannon_length: 0.15,
};

/// Segments that rotate as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SegmentGroup {
    /// Those above the knee or the elbow, and those below a hock.
    Upper,
    Lower,
    /// Those below a carpus. They go with the lower group, but for its fold.
    Cannon,
}

/// A value for each group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PerGroup<T> {
    pub upper: T,
    pub lower: T,
    pub cannon: T,
}

impl<T: Copy> PerGroup<T> {
    pub fn from_fn(value: impl Fn(SegmentGroup) -> T) -> Self {
        Self {
            upper: value(SegmentGroup::Upper),
            lower: value(SegmentGroup::Lower),
            cannon: value(SegmentGroup::Cannon),
        }
    }

    #[inline]
    pub fn get(&self, group: SegmentGroup) -> T {
        match group {
            SegmentGroup::Upper => self.upper,
            SegmentGroup::Lower => self.lower,
            SegmentGroup::Cannon => self.cannon,
        }
    }
}

pub(super) struct Grouping {
    /// One for each segment.
    pub groups: ArrayVec<SegmentGroup, MAX_SEGMENTS>,
    /// 1 for an elbow, which points back, and −1 for a knee.
    pub bend_side: f32,
}

impl Grouping {
    /// `spans` has each segment in the leg's plane. `knee` is where the main joint points, if that is
    /// known. A joint has the index of the segment that starts at it.
    pub fn new(spans: &[Vec2], knee: Option<Vec3>) -> Self {
        let count = spans.len();
        let bend_at = |joint: usize| {
            let has_lengths = spans[joint - 1].length().min(spans[joint].length()) > 0.0;
            if has_lengths { spans[joint - 1].angle_to(spans[joint]) } else { 0.0 }
        };
        let first_bent = (1..count).find(|&joint| bend_at(joint).abs() > TUNING.min_main_bend);
        let main_joint = first_bent.unwrap_or_else(|| middle_joint(spans));
        let is_elbow = match knee {
            Some(knee) => knee.z.is_sign_positive(),
            None => main_joint < count && bend_at(main_joint) > TUNING.min_elbow_bend,
        };

        let mut groups: ArrayVec<_, MAX_SEGMENTS> =
            spans.iter().map(|_| SegmentGroup::Lower).collect();
        groups[..main_joint].fill(SegmentGroup::Upper);
        let mut lower_joints = main_joint + 1..count;
        if is_elbow {
            let min_length = TUNING.min_cannon_length * total_length(spans);
            let is_carpus = |&joint: &usize| total_length(&spans[joint..]) > min_length;
            if let Some(carpus) = lower_joints.find(is_carpus) {
                groups[carpus..].fill(SegmentGroup::Cannon);
            }
        } else if let Some(hock) = lower_joints.find(|&joint| bend_at(joint) > TUNING.min_hock_bend)
        {
            groups[hock..].fill(SegmentGroup::Upper);
        }
        Self { groups, bend_side: if is_elbow { 1.0 } else { -1.0 } }
    }
}

fn total_length(spans: &[Vec2]) -> f32 {
    spans.iter().map(|span| span.length()).sum()
}

/// The joint that divides the leg most evenly.
fn middle_joint(spans: &[Vec2]) -> usize {
    let imbalance =
        |joint: usize| (total_length(&spans[..joint]) - total_length(&spans[joint..])).abs();
    (1..spans.len()).min_by(|&a, &b| imbalance(a).total_cmp(&imbalance(b))).unwrap_or(1)
}
