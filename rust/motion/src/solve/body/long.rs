//! Lays a long spine, as a snake's or a centipede's, along the track of its front end.
//!
//! Each joint takes its place on the track, and each bone is rotated to point from one place to the
//! next. The spine's topmost bone may be anywhere along it, so the body is then moved to put that on
//! its own place.

use super::error::{BodyError, MAX_BODY_BONES};
use crate::Transform;
use crate::base::math::facing;
use crate::pose::Pose;
use crate::rig::{BodyBones, Skeleton};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

/// No joint rides farther above or below the head's track than this fraction of the body's length.
const MAX_RISE: f32 = 0.012;
/// A span shorter than this fraction of the length is too short to have a direction of its own.
const MIN_SPAN: f32 = 0.004;
const MIN_BONES: usize = 3;

#[derive(Clone, Debug)]
struct Vertebra {
    bone: usize,
    /// The index of the joint at the front of its span.
    front: usize,
    /// The index of the joint at the rear.
    rear: usize,
    /// Undoes that span's orientation at rest.
    from_rest: Quat,
}

/// Where a joint rides on the track, in metres.
#[derive(Clone, Copy, Debug)]
struct TrackJoint {
    /// Its distance behind the joint before.
    spacing: f32,
    /// Its height over the track.
    rise: f32,
}

/// Where a joint is in one tick.
#[derive(Clone, Copy)]
struct PlacedJoint {
    position: Vec3,
    up: Vec3,
}

/// The spine of a body that lies along its own track.
#[derive(Clone, Debug)]
pub struct LongSpine {
    /// Each comes after those that carry it.
    vertebrae: Vec<Vertebra>,
    /// From the head back.
    joints: Vec<TrackJoint>,
    /// Where the track starts: at the head's joint, at the mean height of the spine.
    pub front: Vec3,
    /// Along the ground, in metres.
    pub length: f32,
    /// The index of the joint that places the whole body.
    anchor_joint: usize,
    /// Its bone.
    anchor_bone: usize,
}

/// The orientation of a span, given the offset from its front joint to its rear one.
fn span_orientation(back: Vec3, up: Vec3) -> Quat {
    let back = back.normalize_or(Vec3::Z);
    facing(-back, up.reject_from_normalized(back).normalize_or(up))
}

impl Vertebra {
    /// `bones` and their `points` go from the head back.
    fn new(
        skeleton: &Skeleton,
        bones: &[usize],
        points: &[Vec3],
        index: usize,
        length: f32,
    ) -> Self {
        let bone = bones[index];
        let last = bones.len() - 1;
        // A bone covers the span toward the neighbour that it carries.
        let carries_next = index < last && skeleton.carries(bone, bones[index + 1]);
        let mut front = if carries_next || index == 0 { index } else { index - 1 };
        let mut rear = front + 1;
        while points[front].distance(points[rear]) < MIN_SPAN * length && (front > 0 || rear < last)
        {
            front = front.saturating_sub(1);
            rear = (rear + 1).min(last);
        }
        let from_rest = span_orientation(points[rear] - points[front], Vec3::Y).conjugate();
        Self { bone, front, rear, from_rest }
    }
}

impl LongSpine {
    pub(super) fn new(skeleton: &Skeleton, body: &BodyBones) -> Result<Self, BodyError> {
        let mut bones = body.spine.clone();
        let count = bones.len();
        if count < MIN_BONES {
            return Err(BodyError::Short);
        }
        if skeleton.at(bones[0]).z > skeleton.at(bones[count - 1]).z {
            bones.reverse();
        }
        let points: Vec<Vec3> = bones.iter().map(|&bone| skeleton.at(bone)).collect();
        let spacing =
            |index: usize| (points[index] - points[index.saturating_sub(1)]).with_y(0.0).length();
        let length: f32 = (0..count).map(spacing).sum();
        if !length.is_normal() {
            return Err(BodyError::Short);
        }

        let head = points[0];
        let mean_height = points.iter().map(|point| point.y).sum::<f32>() / count as f32;
        let max_rise = MAX_RISE * length;
        let joint = |index: usize| TrackJoint {
            spacing: spacing(index),
            rise: points[index].y.clamp(head.y - max_rise, head.y + max_rise) - mean_height,
        };
        let mut vertebrae: Vec<_> = (0..count)
            .map(|index| Vertebra::new(skeleton, &bones, &points, index, length))
            .collect();
        vertebrae.sort_by_key(|vertebra| skeleton.span(vertebra.bone).start);
        let depth = |&index: &usize| skeleton.ancestry(bones[index]).count();
        let anchor_joint = (0..count).min_by_key(depth).unwrap_or(0);
        Ok(Self {
            vertebrae,
            joints: (0..count).map(joint).collect(),
            front: Vec3::new(0.0, mean_height, head.z),
            length,
            anchor_joint,
            anchor_bone: bones[anchor_joint],
        })
    }

    /// Rotates the bones along `track`, and returns the movement that then puts the body on it.
    pub(super) fn lay_along(
        &self,
        mut track: impl FnMut(f32) -> (Vec3, Vec3),
        pose: &mut Pose,
    ) -> Transform {
        let mut placed = ArrayVec::<PlacedJoint, MAX_BODY_BONES>::new();
        for joint in &self.joints {
            let (point, up) = track(joint.spacing);
            placed.push(PlacedJoint { position: point + up * joint.rise, up });
        }
        for vertebra in &self.vertebrae {
            let front = placed[vertebra.front];
            let rear = placed[vertebra.rear];
            let up = (front.up + rear.up).normalize_or(front.up);
            let orientation = span_orientation(rear.position - front.position, up);
            pose.set_rotation_from_rest(vertebra.bone, orientation * vertebra.from_rest);
        }
        let offset = placed[self.anchor_joint].position - pose.transform(self.anchor_bone).position;
        Transform { position: offset, ..Transform::IDENTITY }
    }
}
