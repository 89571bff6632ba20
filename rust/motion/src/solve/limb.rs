//! Two-bone IK for an arm or a leg, which keeps as much of the animated pose as it can.
//!
//! The law of cosines gives the bend. The plane of that bend is carried along from the clip unless a
//! pole sets it, so a target where the clip has the limb changes nothing. Everything is in the
//! skeleton's space and units.

use super::leg::{REACHED, soften};
use crate::Pose;
use crate::base::math::{arc, renormalize, scale_rotation, transport};
use crate::rig::Limb;
use glam::{Mat3, Quat, Vec3};

/// A limb that bends less than this fraction of its length is nudged toward its usual bend.
const NEARLY_STRAIGHT: f32 = 0.04;
/// A segment of at most this fraction of the limb's length counts as having no length.
const MIN_SEGMENT: f32 = 1e-4;
/// The least distance from the first joint to the last, as a fraction of the limb's length.
const MIN_SPAN: f32 = 1e-3;

/// What a limb is asked to do, in the skeleton's space.
#[derive(Clone, Copy, Debug)]
pub struct LimbGoal {
    /// Where the last joint should be.
    pub target: Vec3,
    /// The last joint's rotation. Without one, it keeps its angle to the bone above.
    pub rotation: Option<Quat>,
    /// A point for the middle joint to bend toward. Without one it keeps the clip's bend.
    /// Pass it through a [`PoleFollower`](super::PoleFollower) if the limb may ever point at it.
    pub pole: Option<Vec3>,
    /// The last fraction of the reach, over which the limb eases into being straight.
    pub softness: f32,
    /// How much of each joint's rotation to apply, 0 to 1.
    pub weight: f32,
}

impl LimbGoal {
    /// A position alone, at full weight and with no softening.
    pub fn new(target: Vec3) -> Self {
        Self { target, rotation: None, pole: None, softness: 0.0, weight: 1.0 }
    }
}

impl Limb {
    /// Poses the limb. Returns whether the target is within 0.001 of its length of being in reach,
    /// or `None`, changing nothing, if a segment has no length or a point is not finite.
    pub fn reach(&self, goal: &LimbGoal, pose: &mut Pose) -> Option<bool> {
        let [root, middle, tip] = self.joints.map(|joint| pose.transform(joint));
        let upper = middle.position - root.position;
        let lower = tip.position - middle.position;
        let upper_length = upper.length();
        let lower_length = lower.length();
        let length = upper_length + lower_length;
        let distance = goal.target.distance(root.position);
        let is_degenerate = upper_length.min(lower_length) <= MIN_SEGMENT * length;
        if !(length + distance).is_finite() || is_degenerate {
            return None;
        }

        let clip_direction = (upper + lower).normalize_or(upper / upper_length);
        let usual_bend = root.rotation * self.usual_bend;
        let old_plane = BendPlane::of_clip(clip_direction, upper, usual_bend, length);
        let direction = (goal.target - root.position).normalize_or(clip_direction);
        let to_pole = goal.pole.map(|pole| pole - root.position);
        let new_plane = old_plane.redirected(direction, to_pole);

        // The law of cosines places the middle joint in the new plane.
        let min_span = (upper_length - lower_length).abs().max(MIN_SPAN * length);
        let span = soften(distance, length, goal.softness).clamp(min_span, length);
        let along = (span * span + upper_length * upper_length - lower_length * lower_length)
            / (2.0 * span);
        let across = (upper_length * upper_length - along * along).max(0.0).sqrt();
        let new_upper = direction * along + new_plane.bend * across;

        let swing =
            Quat::from_mat3(&(new_plane.basis() * old_plane.basis().transpose())).normalize();
        let upper_rotation = renormalize(arc(swing * upper, new_upper) * swing);
        let lower_rotation =
            arc(upper_rotation * lower, direction * span - new_upper) * upper_rotation;
        let tip_rotation = goal.rotation.map(|wanted| wanted * tip.rotation.conjugate());
        let rotations = [Some(upper_rotation), Some(lower_rotation), tip_rotation];
        self.rotate_joints(rotations, goal.weight, pose);
        Some((span - distance).abs() <= REACHED * length)
    }

    /// Rotates each joint from the clip's pose, as far as the first `None`. The weight scales each
    /// rotation relative to the joint above, as a blend of local poses does.
    #[inline]
    fn rotate_joints(&self, rotations: [Option<Quat>; 3], weight: f32, pose: &mut Pose) {
        let mut parent_full = Quat::IDENTITY;
        let mut parent_applied = Quat::IDENTITY;
        for (joint, rotation) in self.joints.into_iter().zip(rotations) {
            let Some(full) = rotation else { break };
            let applied = if weight == 1.0 {
                renormalize(full)
            } else {
                let relative = scale_rotation(parent_full.conjugate() * full, weight);
                (parent_applied * relative).normalize()
            };
            pose.rotate(joint, applied * parent_applied.conjugate());
            parent_full = full;
            parent_applied = applied;
        }
    }

    /// The position of the first joint, and the limb's length when straight.
    pub(crate) fn root_and_length(&self, pose: &Pose) -> (Vec3, f32) {
        let [root, middle, tip] = self.joints.map(|joint| pose.transform(joint).position);
        (root, root.distance(middle) + middle.distance(tip))
    }
}

/// The plane in which a limb bends, as two perpendicular unit vectors.
#[derive(Clone, Copy)]
struct BendPlane {
    /// From the first joint toward the last.
    direction: Vec3,
    /// From that line toward the middle joint.
    bend: Vec3,
}

impl BendPlane {
    /// The plane that the clip has. The bend of a nearly straight limb is mostly noise, so the
    /// straighter it is, the more `usual_bend` counts.
    #[inline]
    fn of_clip(direction: Vec3, upper: Vec3, usual_bend: Vec3, length: f32) -> Self {
        let clip_bend = upper.reject_from_normalized(direction);
        let missing = (NEARLY_STRAIGHT * length - clip_bend.length()).max(0.0);
        let nudge = usual_bend.reject_from_normalized(direction).normalize_or_zero() * missing;
        let bend = perpendicular(clip_bend + nudge, direction)
            .unwrap_or_else(|| direction.any_orthonormal_vector());
        Self { direction, bend }
    }

    /// The plane for a new direction. It bends toward the pole, or else as nearly as before as it can.
    #[inline]
    fn redirected(&self, direction: Vec3, to_pole: Option<Vec3>) -> Self {
        // The second projection removes the rounding error of a pole that is almost on the line.
        let toward_pole = to_pole
            .and_then(|to_pole| perpendicular(to_pole, direction))
            .and_then(|bend| perpendicular(bend, direction));
        let bend = toward_pole
            .or_else(|| perpendicular(transport(self.bend, self.direction, direction), direction))
            .unwrap_or_else(|| direction.any_orthonormal_vector());
        Self { direction, bend }
    }

    #[inline]
    fn basis(&self) -> Mat3 {
        let normal = self.direction.cross(self.bend).normalize_or(self.bend);
        Mat3::from_cols(self.direction, self.bend, normal)
    }
}

/// The part of `vector` that is perpendicular to the unit vector `axis`, normalized.
#[inline]
fn perpendicular(vector: Vec3, axis: Vec3) -> Option<Vec3> {
    vector.reject_from_normalized(axis).try_normalize()
}
