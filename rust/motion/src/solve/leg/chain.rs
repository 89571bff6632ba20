//! Measures a leg's rest pose once, so that solving has little left to do.

use super::MAX_SEGMENTS;
use super::fold::{Fold, Segment};
use crate::base::math::orientation_of;
use crate::rig::STRAIGHT;
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::f32::consts::PI;

/// How far a joint may bend, in radians from straight, in the direction that it bends at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BendLimit {
    /// The straightest that the joint gets.
    pub min: f32,
    /// The most folded that it gets.
    pub max: f32,
}

impl Default for BendLimit {
    fn default() -> Self {
        Self { min: 0.0, max: PI }
    }
}

/// A leg as it was modelled.
#[derive(Clone, Debug)]
#[non_exhaustive]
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
#[non_exhaustive]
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
}

/// A leg, ready to solve.
#[derive(Clone, Debug)]
pub struct LegChain {
    pub(super) hip: Vec3,
    pub(super) length: f32,
    /// Unit vectors at rest: hip to tip; toward the knee, square to that; along the first segment.
    pub(super) direction: Vec3,
    pub(super) knee: Vec3,
    pub(super) thigh: Vec3,
    /// The direction that the knee keeps to when the goal names none.
    pub(super) pole: Vec3,
    pub(super) fold: Fold,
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
            let axes = bone.matrix3;
            let longest = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
            if !(bone.is_finite()
                && longest > 1e-5
                && axes.determinant().abs() > 0.98 * longest.powi(3))
            {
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
        if let Some(empty) = (0..count)
            .find(|&index| !span(index).is_finite() || span(index).length() <= 1e-4 * length)
        {
            return Err(ChainError::EmptySegment(empty));
        }

        let thigh = span(0).normalize();
        let direction = (joints[count] - joints[0]).try_normalize().unwrap_or(thigh);
        let up = rest.up.normalize_or(Vec3::Y);
        let own_knee = modelled_knee(joints, direction, length);
        let knee = own_knee.unwrap_or_else(|| assumed_knee(direction, rest.knee_hint, up));
        let hinge = direction.cross(knee);
        let plane = Quat::from_mat3(&Mat3::from_cols(direction, knee, hinge)).normalize();

        let mut segments = [Segment::default(); MAX_SEGMENTS];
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
            segments[index] = Segment {
                length: along.length(),
                // What a straight leg has of either is noise. It gets an even arch instead.
                bend: if own_knee.is_some() { bend } else { -0.5 * PI / (count - 1) as f32 },
                lean: if own_knee.is_some() && lean.abs() > 1e-3 { lean } else { 0.0 },
                limit: limit.copied().unwrap_or_default(),
            };
        }
        let upright = up.reject_from_normalized(hinge).normalize_or_zero() * knee.dot(up).signum();
        Ok(Self {
            hip: joints[0],
            length,
            direction,
            knee,
            thigh,
            pole: if knee.dot(up).abs() > 0.3 { upright } else { knee },
            fold: Fold::new(&segments[..count]),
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
        self.fold.reach()
    }
}

/// The direction of the joint that stands farthest off the line from hip to tip.
fn modelled_knee(joints: &[Vec3], direction: Vec3, length: f32) -> Option<Vec3> {
    let offsets = joints.iter().map(|joint| (*joint - joints[0]).reject_from_normalized(direction));
    let widest = offsets.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    (widest.length() > STRAIGHT * length).then(|| widest.normalize())
}

fn assumed_knee(direction: Vec3, hint: Option<Vec3>, up: Vec3) -> Vec3 {
    [hint.unwrap_or(up), up, Vec3::NEG_Z]
        .map(|wanted| wanted.normalize_or_zero().reject_from_normalized(direction))
        .into_iter()
        .find(|across| across.length() > 0.05)
        .map_or_else(|| direction.any_orthonormal_vector(), Vec3::normalize)
}
