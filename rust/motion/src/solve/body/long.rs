//! Lays a long spine along a track.

use super::{BodyError, BodyRig};
use crate::Pose;
use crate::base::math::facing;
use crate::pose::PoseBuffer;
use crate::rig::{BodyBones, Skeleton};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

/// No joint rides farther above or below the head's track than this share of the body's length.
const MOST_RISE: f32 = 0.012;
/// A span shorter than this share of the length is too short to have a direction of its own.
const SHORTEST: f32 = 0.004;

#[derive(Clone, Debug)]
struct Vertebra {
    bone: usize,
    /// The two joints that it lies between, the front one first.
    ends: [usize; 2],
    /// From the frame of that span, at rest, to the creature's axes.
    unturn: Quat,
}

/// Joints are counted from the head.
#[derive(Clone, Debug)]
pub struct LongSpine {
    vertebrae: Vec<Vertebra>,
    /// For each joint, its distance from the one before and its height over the track.
    joints: Vec<(f32, f32)>,
    /// Where the track starts: at the head's joint, at the height of the body.
    pub front: Vec3,
    pub length: f32,
    /// The joint that places the body's root, and the way from there to that at rest.
    anchor: (usize, Vec3),
}

/// The frame of a span from a joint to the one behind it.
fn frame(back: Vec3, up: Vec3) -> Quat {
    let back = back.normalize_or(Vec3::Z);
    facing(-back, up.reject_from_normalized(back).normalize_or(up))
}

impl LongSpine {
    pub(super) fn new(skeleton: &Skeleton, body: &BodyBones) -> Result<Self, BodyError> {
        let mut bones = body.spine.clone();
        if bones.len() < 3 {
            return Err(BodyError::Short);
        } else if skeleton.at(bones[0]).z > skeleton.at(bones[bones.len() - 1]).z {
            bones.reverse();
        }
        let points: Vec<Vec3> = bones.iter().map(|&bone| skeleton.at(bone)).collect();
        let gap =
            |index: usize| (points[index] - points[index.saturating_sub(1)]).with_y(0.0).length();
        let length: f32 = (0..points.len()).map(gap).sum();
        if !length.is_normal() {
            return Err(BodyError::Short);
        }
        let height = points.iter().map(|point| point.y).sum::<f32>() / points.len() as f32;
        let rise = |point: Vec3| {
            point.y.clamp(points[0].y - MOST_RISE * length, points[0].y + MOST_RISE * length)
                - height
        };
        let last = bones.len() - 1;
        let vertebra = |(index, &bone): (usize, &usize)| {
            // A bone covers the span toward the neighbour that it carries.
            let leads = index < last && skeleton.carries(bone, bones[index + 1]);
            let mut ends =
                if leads || index == 0 { [index, index + 1] } else { [index - 1, index] };
            while points[ends[0]].distance(points[ends[1]]) < SHORTEST * length && ends != [0, last]
            {
                ends = [ends[0].saturating_sub(1), (ends[1] + 1).min(last)];
            }
            Vertebra {
                bone,
                ends,
                unturn: frame(points[ends[1]] - points[ends[0]], Vec3::Y).conjugate(),
            }
        };
        let top = (0..bones.len())
            .min_by_key(|&index| skeleton.ancestry(bones[index]).count())
            .unwrap_or(0);
        Ok(Self {
            vertebrae: bones.iter().enumerate().map(vertebra).collect(),
            joints: points
                .iter()
                .enumerate()
                .map(|(index, &point)| (gap(index), rise(point)))
                .collect(),
            front: Vec3::new(0.0, height, points[0].z),
            length,
            anchor: (top, points[top]),
        })
    }

    /// `track` gives the next point and up along the track, a distance behind the last one given.
    pub(crate) fn lay(
        &self,
        body: &BodyRig,
        mut track: impl FnMut(f32) -> (Vec3, Vec3),
        buffer: &mut PoseBuffer,
    ) {
        let place = |&(gap, rise): &(f32, f32)| {
            let (point, up) = track(gap);
            (point + up * rise, up)
        };
        let places: ArrayVec<_, { crate::pose::MAX_SELECTED }> =
            self.joints.iter().map(place).collect();
        let turn = |it: &Vertebra| {
            let [front, rear] = it.ends.map(|end| places[end]);
            (it.bone, frame(rear.0 - front.0, (front.1 + rear.1).normalize_or(front.1)) * it.unturn)
        };
        body.pose_trunk(self.vertebrae.iter().map(turn), body.root.1, buffer);
        let (index, at_rest) = self.anchor;
        let miss = places[index].0 - buffer.movement(self.vertebrae[index].bone).point(at_rest);
        buffer.move_all(&Pose { position: miss, ..Pose::IDENTITY });
    }
}
