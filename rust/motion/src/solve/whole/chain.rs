//! IK for one limb with any number of hinges, starting from the pose that it has.
//!
//! All hinges fold or straighten together until the limb spans the distance to its target. One number,
//! the fold, says how far: −1 is straight, 0 is as measured, and 1 has every hinge at its limit. The
//! limb then swings to the target through the middle of its cone. So the only direction in which it
//! could flip is straight behind the cone, where it never points.

use crate::base::math::{arc, ramp, rotation_by, scaled_axis_between, smoothstep};
use crate::rig::articulation::{Chain, Link};
use crate::rig::{Articulation, MAX_SEGMENTS};
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};
use std::f32::consts::PI;

struct Tuning {
    /// The sine of the bend at which a hinge's axis in the clip counts as much as its axis in the rig.
    ambiguous_sine: f32,
    /// The cosine between those two axes below which the clip bends the hinge backward.
    backward_cosine: f32,
    /// The sine of the bend from which the clip's axis starts to be trusted even if it is backward.
    trusted_from_sine: f32,
    /// The sine of the bend from which only the clip's axis counts.
    fully_trusted_sine: f32,
    /// The fraction of its length over which a limb that is bent backward passes through straight.
    unbending_fraction: f32,
    /// The smallest fraction of its full length that a limb is folded to for a target.
    min_length_fraction: f32,
    /// The most iterations in the search for the fold of several hinges.
    search_steps: usize,
    /// The error at which that search stops, as a fraction of the limb's full length.
    search_tolerance: f32,
}

const TUNING: Tuning = Tuning {
    ambiguous_sine: 0.03,
    backward_cosine: -0.5,
    trusted_from_sine: 0.25,
    fully_trusted_sine: 0.45,
    unbending_fraction: 0.03,
    min_length_fraction: 0.33,
    search_steps: 12,
    search_tolerance: 1e-5,
};

/// A knee or an elbow, as it is posed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hinge {
    bone: usize,
    pivot: Vec3,
    pub axis: Vec3,
    /// How far it is bent from straight, in radians. Negative if it is bent backward.
    pub angle: f32,
    /// How much farther it can bend, in radians.
    pub remaining_angle: f32,
}

impl Hinge {
    /// The joint of `link`, between segments that point along the unit vectors `upper` and `lower`.
    /// `upper_rotation` takes the upper segment from rest to its pose.
    ///
    /// The axis is the one that the pose shows, unless that is nearly straight or slightly backward.
    /// There it blends to the rig's.
    pub fn new(link: &Link, pivot: Vec3, upper_rotation: Quat, upper: Vec3, lower: Vec3) -> Self {
        let rig_axis = (upper_rotation * link.joint.axis).reject_from_normalized(upper);
        let clip_axis = upper.cross(lower);
        let sine = clip_axis.length();
        let agreement = ramp(TUNING.backward_cosine, 0.0, clip_axis.dot(rig_axis) / sine.max(1e-9));
        let trust = ramp(TUNING.trusted_from_sine, TUNING.fully_trusted_sine, sine);
        let clip_weight = agreement.max(trust);
        let rig_weight = TUNING.ambiguous_sine * (1.0 - trust);
        let blended = clip_axis * clip_weight + rig_axis * rig_weight;
        let axis = blended.normalize_or(upper.any_orthonormal_vector());
        let angle = clip_axis.dot(axis).atan2(upper.dot(lower));
        let remaining_angle = (link.joint.limit - angle).max(0.0);
        Self { bone: link.bone, pivot, axis, angle, remaining_angle }
    }

    /// The rotation that `fold` adds to it.
    fn rotation_at(&self, fold: f32) -> Vec3 {
        let range = if fold < 0.0 { self.angle } else { self.remaining_angle };
        self.axis * (fold * range)
    }
}

/// A limb's geometry in one pose, from which it can be solved for any target.
#[derive(Clone, Debug)]
pub(super) struct MeasuredLimb {
    upper_bone: usize,
    /// The shoulder or the hip.
    pub root: Vec3,
    pub tip: Vec3,
    hinges: ArrayVec<Hinge, MAX_SEGMENTS>,
    /// The distance from the root to the tip when it is fully folded.
    pub min_length: f32,
    /// The same when it is straight.
    pub max_length: f32,
    /// The middle of the cone within which it may point.
    pub cone_axis: Vec3,
    /// Radians from there to the rim. The cone always includes the measured pose.
    pub cone_angle: f32,
}

/// One try in the search for a fold.
#[derive(Clone, Copy)]
struct FoldSample {
    fold: f32,
    /// The limb's length at that fold, less the length that is wanted.
    error: f32,
}

impl MeasuredLimb {
    /// Measures the first `segment_count` segments of a chain, the last of which carries `tip`.
    pub fn new(
        body: &Articulation,
        chain: &Chain,
        segment_count: usize,
        tip: Vec3,
        pose: &Pose,
    ) -> Self {
        let segments = &chain.segments[..segment_count];
        let upper = &body.links[segments[0]];
        let upper_pose = pose.transform(upper.bone);
        let root = upper_pose.position;

        let mut hinges = ArrayVec::new();
        let mut parent = upper;
        let mut parent_pose = upper_pose;
        for index in 1..segment_count {
            let link = &body.links[segments[index]];
            let joint_pose = pose.transform(link.bone);
            let end = match segments.get(index + 1) {
                Some(&next) => pose.transform(body.links[next].bone).position,
                None => tip,
            };
            let incoming = (joint_pose.position - parent_pose.position).normalize_or(Vec3::Y);
            let outgoing = (end - joint_pose.position).normalize_or(Vec3::Y);
            let parent_rotation = parent_pose.rotation * parent.rest.rotation.conjugate();
            hinges.push(Hinge::new(link, joint_pose.position, parent_rotation, incoming, outgoing));
            parent = link;
            parent_pose = joint_pose;
        }

        let at_rest =
            if segment_count == 1 { upper.along } else { chain.tip - upper.rest.position };
        let mount = body.links[chain.mount].movement(pose).rotation;
        let cone_axis = (mount * rotation_by(upper.joint.middle) * at_rest).normalize_or(Vec3::Y);
        let (direction, length) = (tip - root).normalize_and_length();
        let cone_angle = if direction.dot(cone_axis) > upper.joint.limit.cos() {
            upper.joint.limit
        } else {
            scaled_axis_between(cone_axis, direction).length()
        };

        let mut limb = Self {
            upper_bone: upper.bone,
            root,
            tip,
            hinges,
            min_length: length,
            max_length: length,
            cone_axis,
            cone_angle,
        };
        limb.max_length = limb.tip_at(-1.0).distance(root).max(length);
        limb.min_length = limb.tip_at(1.0).distance(root).min(length);
        limb
    }

    /// The distance from the root to the tip, as measured.
    pub fn length(&self) -> f32 {
        self.tip.distance(self.root)
    }

    /// The least distance from the root at which a passing target does not whip the limb round.
    pub fn min_target_distance(&self) -> f32 {
        self.min_length.max((TUNING.min_length_fraction * self.max_length).min(self.length()))
    }

    /// The nearest point to `target` within the cone. Straight behind the cone and at its apex no
    /// side is nearest, so toward those the result goes back to the cone's axis.
    pub fn clamp_to_cone(&self, target: Vec3) -> Vec3 {
        let (direction, distance) = (target - self.root).normalize_and_length();
        let min_distance = self.min_target_distance();
        if distance >= min_distance && direction.dot(self.cone_axis) >= self.cone_angle.cos() {
            return target;
        }
        let swing = if distance > 0.0 {
            scaled_axis_between(self.cone_axis, direction)
        } else {
            Vec3::ZERO
        };
        let swing =
            limit_rotation(swing, self.cone_angle) * smoothstep(0.0, min_distance, distance);
        self.root + rotation_by(swing) * self.cone_axis * distance.max(min_distance)
    }

    /// Poses the limb, which the trunk has rotated by `carried` since it was measured. `target` is in
    /// the space that it was measured in.
    pub fn reach(&self, target: Vec3, carried: Quat, pose: &mut Pose) {
        let (direction, distance) = (target - self.root).normalize_and_length();
        if distance <= 0.0 || self.length() <= 0.0 {
            return;
        }
        let length = distance.clamp(self.min_length, self.max_length);
        let fold = match self.hinges.as_slice() {
            [hinge] => self.solve_fold(hinge, length),
            _ => self.search_fold(length),
        };
        for hinge in self.hinges.iter().rev() {
            pose.rotate(hinge.bone, rotation_by(carried * hinge.rotation_at(fold)));
        }
        let measured = self.tip - self.root;
        let folded = self.tip_at(fold) - self.root;
        let swing =
            arc(self.cone_axis, direction) * arc(measured, self.cone_axis) * arc(folded, measured);
        pose.rotate(self.upper_bone, (carried * swing * carried.conjugate()).normalize());
    }

    fn tip_at(&self, fold: f32) -> Vec3 {
        let mut tip = self.tip;
        for hinge in self.hinges.iter().rev() {
            tip = Transform::about(hinge.pivot, rotation_by(hinge.rotation_at(fold))).point(tip);
        }
        tip
    }

    /// The fold that gives a limb of one hinge this `length`, by the law of cosines.
    fn solve_fold(&self, hinge: &Hinge, length: f32) -> f32 {
        let upper = hinge.pivot - self.root;
        let lower = self.tip - hinge.pivot;
        let lower_in_plane = lower.reject_from_normalized(hinge.axis).length();
        let cosine = (length * length - upper.length_squared() - lower.length_squared())
            / (2.0 * upper.length() * lower_in_plane).max(1e-12);
        let change = cosine.clamp(-1.0, 1.0).acos() - hinge.angle;
        // A hinge that the clip has bent backward passes through straight gradually.
        let weight = if hinge.angle < 0.0 {
            smoothstep(0.0, TUNING.unbending_fraction, 1.0 - length / self.length())
        } else {
            1.0
        };
        let range = if change < 0.0 { hinge.angle } else { hinge.remaining_angle };
        if range > 0.0 { (weight * change / range).clamp(-1.0, 1.0) } else { 0.0 }
    }

    /// The fold that gives any limb this `length`, by false position with the Illinois rule.
    fn search_fold(&self, length: f32) -> f32 {
        let measured = self.length();
        let mut latest = FoldSample { fold: 0.0, error: measured - length };
        let mut opposite = if length > measured {
            FoldSample { fold: -1.0, error: self.max_length - length }
        } else {
            FoldSample { fold: 1.0, error: self.min_length - length }
        };
        let tolerance = TUNING.search_tolerance * self.max_length;
        for _ in 0..TUNING.search_steps {
            if latest.error.abs() < tolerance || latest.error == opposite.error {
                break;
            }
            let fold = (latest.fold * opposite.error - opposite.fold * latest.error)
                / (opposite.error - latest.error);
            let error = self.tip_at(fold).distance(self.root) - length;
            if error * latest.error < 0.0 {
                opposite = latest;
            } else {
                opposite.error *= 0.5;
            }
            latest = FoldSample { fold, error };
        }
        latest.fold
    }
}

/// Limits a rotation to `limit` radians. Toward π, where its axis flips, it shrinks to nothing.
pub(super) fn limit_rotation(rotation: Vec3, limit: f32) -> Vec3 {
    let angle = rotation.length();
    if angle <= limit {
        rotation
    } else {
        rotation * (limit / angle * smoothstep(PI, limit, angle))
    }
}
