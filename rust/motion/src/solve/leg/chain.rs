//! Measures a sprawling leg's rest pose once, so that solving has little left to do.
//!
//! The leg's plane holds the hip, the tip and the joint that stands farthest off the line between them.
//! Each segment is described by its bend in that plane and its lean out of it. All is in the space of the
//! hip bone's parent.

use super::fold::{BendLimit, FoldSegment, FoldSolver};
use crate::base::math::orientation_of;
use crate::rig::{MAX_SEGMENTS, STRAIGHT};
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::f32::consts::PI;

struct Tuning {
    /// A bone's scale is even if its volume is at least this fraction of its longest axis cubed.
    min_scale_evenness: f32,
    /// The total bend of the arch that is given to a leg that was modelled straight, in radians.
    straight_leg_arch: f32,
    /// A knee that points up or down by more than this cosine keeps to the vertical.
    min_vertical_knee: f32,
    /// A direction must be more than this sine off a straight leg, for the leg to bend toward it.
    min_hint_sine: f32,
}

const TUNING: Tuning = Tuning {
    min_scale_evenness: 0.98,
    straight_leg_arch: 0.5 * PI,
    min_vertical_knee: 0.3,
    min_hint_sine: 0.05,
};

/// A leg as it was modelled.
#[derive(Clone, Debug)]
pub struct LegRest<'a> {
    /// Each bone's rest transform in its parent's space, hip first. One bone is one segment.
    pub bones: &'a [Affine3A],
    /// The end of the leg, in the last bone's space.
    pub tip: Vec3,
    /// The creature's up. Knees that point up at rest stay up; straight legs arch toward it.
    pub up: Vec3,
    /// Where a straight leg bends to instead.
    pub knee_hint: Option<Vec3>,
    /// Limits for the joints after the hip. Joints beyond the end of the list are free.
    pub limits: &'a [BendLimit],
}

impl<'a> LegRest<'a> {
    /// A leg with +Y for up, no hint and no limits.
    pub fn new(bones: &'a [Affine3A], tip: Vec3) -> Self {
        Self { bones, tip, up: Vec3::Y, knee_hint: None, limits: &[] }
    }
}

/// Why some bones are not a leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChainError {
    /// Too few segments or too many.
    #[error("it has {0} segments, and a leg needs 2 to {MAX_SEGMENTS}")]
    SegmentCount(usize),
    /// The segment with this index has no length.
    #[error("segment {0} has no length")]
    EmptySegment(usize),
    /// The bone with this index has a zero, uneven or non-finite scale.
    #[error("the scale of segment {0} is zero, or not the same on all axes")]
    BadScale(usize),
    /// A flat foot is a third segment.
    #[error("it has only two segments, so none is left for a flat foot")]
    NoSegmentForSole,
}

/// A leg, ready to solve.
#[derive(Clone, Debug)]
pub struct LegChain {
    pub(super) hip: Vec3,
    pub(super) length: f32,
    /// The direction from the hip to the tip, at rest.
    pub(super) direction: Vec3,
    /// The direction toward the knee, square to that.
    pub(super) knee: Vec3,
    /// The direction of the first segment, at rest.
    pub(super) thigh: Vec3,
    /// The direction that the knee keeps to when the goal names none.
    pub(super) pole: Vec3,
    pub(super) fold: FoldSolver,
    /// Each bone's orientation in its segment's frame, which has +X along it and +Z on the hinge.
    pub(super) bone_in_segment: [Quat; MAX_SEGMENTS],
}

impl LegChain {
    /// Measures a leg.
    pub fn new(rest: &LegRest) -> Result<Self, ChainError> {
        let count = rest.bones.len();
        if !(2..=MAX_SEGMENTS).contains(&count) {
            return Err(ChainError::SegmentCount(count));
        }
        let mut joints = [Vec3::ZERO; MAX_SEGMENTS + 1];
        let mut orientations = [Quat::IDENTITY; MAX_SEGMENTS];
        let mut bone_pose = Affine3A::IDENTITY;
        for (index, bone) in rest.bones.iter().enumerate() {
            if !has_even_scale(bone) {
                return Err(ChainError::BadScale(index));
            }
            bone_pose *= *bone;
            joints[index] = bone_pose.translation.into();
            orientations[index] = orientation_of(&bone_pose.matrix3);
        }
        joints[count] = bone_pose.transform_point3(rest.tip);
        let joints = &joints[..=count];
        let span = |index: usize| joints[index + 1] - joints[index];
        let length: f32 = (0..count).map(|index| span(index).length()).sum();
        let is_empty =
            |&index: &usize| !span(index).is_finite() || span(index).length() <= 1e-4 * length;
        if let Some(empty) = (0..count).find(is_empty) {
            return Err(ChainError::EmptySegment(empty));
        }

        let thigh = span(0).normalize();
        let direction = (joints[count] - joints[0]).try_normalize().unwrap_or(thigh);
        let up = rest.up.normalize_or(Vec3::Y);
        let own_knee = modelled_knee(joints, direction, length);
        let knee = own_knee.unwrap_or_else(|| assumed_knee(direction, rest.knee_hint, up));
        let hinge = direction.cross(knee);
        let plane = Quat::from_mat3(&Mat3::from_cols(direction, knee, hinge)).normalize();

        let mut segments = [FoldSegment::default(); MAX_SEGMENTS];
        let mut bone_in_segment = [Quat::IDENTITY; MAX_SEGMENTS];
        let mut last_heading = 0.0;
        for index in 0..count {
            let along = plane.conjugate() * span(index);
            let heading = along.y.atan2(along.x);
            let lean = along.z.atan2(along.truncate().length());
            let frame = plane * Quat::from_rotation_z(heading) * Quat::from_rotation_y(-lean);
            bone_in_segment[index] = (frame.conjugate() * orientations[index]).normalize();
            let bend = (heading - last_heading + PI).rem_euclid(2.0 * PI) - PI;
            last_heading = heading;
            let limit = index.checked_sub(1).and_then(|joint| rest.limits.get(joint));
            let mut segment = FoldSegment {
                length: along.length(),
                bend,
                lean: if lean.abs() > 1e-3 { lean } else { 0.0 },
                limit: limit.copied().unwrap_or_default(),
            };
            if own_knee.is_none() {
                // The bend and the lean of a straight leg are noise. It gets an even arch instead.
                segment.bend = -TUNING.straight_leg_arch / (count - 1) as f32;
                segment.lean = 0.0;
            }
            segments[index] = segment;
        }
        let vertical = up.reject_from_normalized(hinge).normalize_or_zero() * knee.dot(up).signum();
        Ok(Self {
            hip: joints[0],
            length,
            direction,
            knee,
            thigh,
            pole: if knee.dot(up).abs() > TUNING.min_vertical_knee { vertical } else { knee },
            fold: FoldSolver::new(&segments[..count]),
            bone_in_segment,
        })
    }

    /// The first joint's position.
    pub fn hip(&self) -> Vec3 {
        self.hip
    }

    /// The sum of the segments' lengths: L.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// The nearest and the farthest that the tip can be from the hip, within the bend limits.
    pub fn reach(&self) -> (f32, f32) {
        (self.fold.min_span, self.fold.max_span)
    }
}

/// Whether a transform is finite, and scales by the same amount, other than zero, on all axes.
fn has_even_scale(bone: &Affine3A) -> bool {
    let axes = bone.matrix3;
    let longest = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
    bone.is_finite()
        && longest > 1e-5
        && axes.determinant().abs() > TUNING.min_scale_evenness * longest.powi(3)
}

/// The direction of the joint that stands farthest off the line from hip to tip, unless the leg is
/// straight.
fn modelled_knee(joints: &[Vec3], direction: Vec3, length: f32) -> Option<Vec3> {
    let offsets = joints.iter().map(|joint| (*joint - joints[0]).reject_from_normalized(direction));
    let widest = offsets.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    (widest.length() > STRAIGHT * length).then(|| widest.normalize())
}

/// Where a straight leg bends to: the first of the hint, up and forward that is not along the leg.
fn assumed_knee(direction: Vec3, hint: Option<Vec3>, up: Vec3) -> Vec3 {
    for wanted in [hint.unwrap_or(up), up, Vec3::NEG_Z] {
        let across = wanted.normalize_or_zero().reject_from_normalized(direction);
        if across.length() > TUNING.min_hint_sine {
            return across.normalize();
        }
    }
    direction.any_orthonormal_vector()
}
