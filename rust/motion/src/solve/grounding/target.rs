//! Where one foot should go in a frame, and how far its leg lets the hip be from there.
//!
//! A foot that is on its toe can lift its heel to lengthen the leg, which spares the pelvis a drop.

use crate::Transform;
use crate::base::math::{rotation_by, scaled_axis_between};
use glam::Vec3;

/// The most that a heel lifts beyond the clip's pose, in radians.
const MAX_HEEL_LIFT: f32 = 0.6;
/// However far aside a foot is, the hip may be this far above it, as a fraction of the reach, squared.
const MIN_HIP_HEIGHT_SQUARED: f32 = 0.25;

/// The least that an ankle is under its hip, unless the clip has it higher, in L. A leg that folded
/// further would have no clear way to point its knee.
const MIN_DROP: f32 = 0.36;
/// That shrinks by this much for each unit that the ankle is aside.
const DROP_PER_ASIDE: f32 = 0.35;
/// A leg folds by this much more rather than put its foot into the ground, in L.
const MAX_EXTRA_FOLD: f32 = 0.2;
/// How much more than the least drop a foot keeps the hip up by, in L.
const DROP_MARGIN: f32 = 0.1;

/// All in world space and metres.
#[derive(Clone, Copy)]
pub(super) struct FootTarget {
    /// The ankle as the clip has it, after any warp of the stride.
    pub clip_ankle: Transform,
    /// The ankle on the real ground.
    pub ankle: Transform,
    /// The ball of the foot.
    pub toe: Vec3,
    /// Whether the clip has the heel up.
    pub is_on_toe: bool,
    /// The hip as the clip has it.
    pub hip: Vec3,
    /// The farthest that the ankle may be from the hip.
    pub reach: f32,
    pub leg_length: f32,
    /// How far the ground has raised the foot.
    pub rise: f32,
    pub has_ground: bool,
    /// How far the ankle could come down and leave the foot clear of the ground.
    pub slack: f32,
    /// How far out of reach it may be left, since it is in the air.
    pub leeway: f32,
    /// The most that it pulls the hip below the clip's height over it, which may be infinite. Beyond
    /// that the foot comes up early.
    pub max_pull: f32,
    /// The body's velocity over the ground, in L/s.
    pub pace: Vec3,
}

impl FootTarget {
    /// How far this foot lets `hip` rise. It is negative if the hip must come down.
    pub fn allowed_hip_rise(&self, hip: Vec3, up: Vec3) -> f32 {
        let lowest = self.rise - (hip - self.hip).dot(up) - self.max_pull;
        self.rise_within_reach(hip, up, self.max_heel_lift()).max(lowest)
    }

    /// The least that `hip` must rise for this foot to stay above the ground, unfolded.
    pub fn needed_hip_rise(&self, hip: Vec3, up: Vec3) -> f32 {
        let ankle = self.ankle.position;
        let margin = (DROP_MARGIN * self.leg_length).min(self.spare_drop_in_clip(up));
        self.min_drop(ankle, hip, up) + margin - (hip - ankle).dot(up) - self.slack
    }

    /// `ankle`, lowered as far as it takes for the leg not to fold up under `hip`.
    pub fn unfolded(&self, ankle: Vec3, hip: Vec3, up: Vec3) -> Vec3 {
        let missing = self.min_drop(ankle, hip, up) - (hip - ankle).dot(up);
        let least = missing - MAX_EXTRA_FOLD * self.leg_length;
        ankle - up * missing.min(self.slack).max(least).max(0.0)
    }

    fn min_drop(&self, ankle: Vec3, hip: Vec3, up: Vec3) -> f32 {
        let aside = (hip - ankle).reject_from_normalized(up).length();
        let in_clip = (self.hip - self.clip_ankle.position).dot(up);
        (MIN_DROP * self.leg_length - DROP_PER_ASIDE * aside).min(in_clip)
    }

    fn spare_drop_in_clip(&self, up: Vec3) -> f32 {
        ((self.hip - self.clip_ankle.position).dot(up) - MIN_DROP * self.leg_length).max(0.0)
    }

    /// The most that its heel can lift, in radians.
    pub fn max_heel_lift(&self) -> f32 {
        if self.is_on_toe { MAX_HEEL_LIFT } else { 0.0 }
    }

    /// The same target, raised into the reach of a `hip` that does not come down for it.
    pub fn raised_for(&self, hip: Vec3, up: Vec3, heel_lift: f32) -> Self {
        let offset = up * (-self.rise_within_reach(hip, up, heel_lift)).max(0.0);
        let ankle = Transform { position: self.ankle.position + offset, ..self.ankle };
        Self { ankle, toe: self.toe + offset, ..*self }
    }

    /// How far the heel must lift for the ankle to be in reach of `hip`, in radians.
    pub fn heel_lift_for(&self, hip: Vec3) -> f32 {
        if !self.is_on_toe || hip.distance(self.ankle.position) <= self.reach {
            return 0.0;
        }
        let toe = self.toe;
        // The law of cosines gives the angle at the toe that puts the ankle just in reach.
        let to_hip = hip - toe;
        let to_ankle = self.ankle.position - toe;
        let cosine = (to_hip.length_squared() + to_ankle.length_squared()
            - self.reach * self.reach)
            / (2.0 * to_hip.length() * to_ankle.length()).max(1e-12);
        let wanted_angle = cosine.clamp(-1.0, 1.0).acos();
        let angle =
            scaled_axis_between(to_ankle.normalize_or(Vec3::Y), to_hip.normalize_or(Vec3::Y))
                .length();
        (angle - wanted_angle).clamp(0.0, MAX_HEEL_LIFT)
    }

    /// How far `hip` can rise before the foot is out of reach, with its heel lifted by `heel_lift`.
    fn rise_within_reach(&self, hip: Vec3, up: Vec3, heel_lift: f32) -> f32 {
        let offset = hip - self.with_heel_lifted(hip, heel_lift).position;
        let aside_squared = offset.reject_from_normalized(up).length_squared();
        let reach_squared = self.reach * self.reach;
        let height_squared =
            (reach_squared - aside_squared).max(MIN_HIP_HEIGHT_SQUARED * reach_squared);
        height_squared.sqrt() - offset.dot(up)
    }

    /// The ankle, rotated about the toe toward `hip` by up to `angle`.
    pub fn with_heel_lifted(&self, hip: Vec3, angle: f32) -> Transform {
        if angle <= 0.0 {
            return self.ankle;
        }
        let toe = self.toe;
        let Some(to_ankle) = (self.ankle.position - toe).try_normalize() else { return self.ankle };
        let Some(to_hip) = (hip - toe).try_normalize() else { return self.ankle };
        let lift = scaled_axis_between(to_ankle, to_hip).clamp_length_max(angle);
        Transform::about(toe, rotation_by(lift)) * self.ankle
    }
}

/// The middle of the hips, as the clip has them.
#[inline]
pub(super) fn mean_hip(targets: &[FootTarget]) -> Vec3 {
    targets.iter().map(|target| target.hip).sum::<Vec3>() / targets.len() as f32
}

/// How far the ground has raised the feet, on average.
#[inline]
pub(super) fn mean_rise(targets: &[FootTarget]) -> f32 {
    targets.iter().map(|target| target.rise).sum::<f32>() / targets.len() as f32
}
