//! An arm or a leg that keeps as much of its animated pose as it can.

use super::leg::{REACHED, soften};
use crate::Bones;
use crate::base::math::{arc, partly, renormalize, transport};
use crate::rig::Limb;
use glam::{Mat3, Quat, Vec3};

/// A limb that bends less than this, as a share of its length, is nudged toward its usual bend.
const NEARLY_STRAIGHT: f32 = 0.04;

/// What a limb is asked to do, in the skeleton's space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LimbGoal {
    /// Where the last joint should be.
    pub target: Vec3,
    /// How it should be turned. Without one, it keeps its angle to the bone above.
    pub rotation: Option<Quat>,
    /// A point for the middle joint to bend toward. Without one it keeps the clip's bend.
    /// Pass it through a [`PoleFollower`](crate::ik::PoleFollower) if the limb may ever point at it.
    pub pole: Option<Vec3>,
    /// The last share of the reach, over which the limb eases into being straight.
    pub softness: f32,
    /// How much of each joint's turn to apply, 0 to 1.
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
    pub fn reach(&self, goal: &LimbGoal, bones: &mut impl Bones) -> Option<bool> {
        let [root, middle, tip] = self.joints.map(|joint| bones.pose(joint));
        let (upper, lower) = (middle.position - root.position, tip.position - middle.position);
        let (upper_length, lower_length) = (upper.length(), lower.length());
        let (length, distance) = (upper_length + lower_length, goal.target.distance(root.position));
        if !(length + distance).is_finite() || upper_length.min(lower_length) <= 1e-4 * length {
            return None;
        }
        let from = (upper + lower).normalize_or(upper / upper_length);
        let bend = upper.reject_from_normalized(from);
        let doubt = (NEARLY_STRAIGHT * length - bend.length()).max(0.0);
        let nudge =
            (root.rotation * self.usual_bend).reject_from_normalized(from).normalize_or_zero()
                * doubt;
        let bend = (bend + nudge)
            .reject_from_normalized(from)
            .try_normalize()
            .unwrap_or_else(|| from.any_orthonormal_vector());

        let to = (goal.target - root.position).normalize_or(from);
        let square = |bend: Vec3| bend.reject_from_normalized(to).try_normalize();
        let toward_pole = goal.pole.and_then(|pole| square(square(pole - root.position)?));
        let new_bend = toward_pole
            .or_else(|| square(transport(bend, from, to)))
            .unwrap_or_else(|| to.any_orthonormal_vector());

        let shortest = (upper_length - lower_length).abs().max(1e-3 * length);
        let span = soften(distance, length, goal.softness).clamp(shortest, length);
        let along = (span * span + upper_length * upper_length - lower_length * lower_length)
            / (2.0 * span);
        let new_upper =
            to * along + new_bend * (upper_length * upper_length - along * along).max(0.0).sqrt();

        let frame = |direction: Vec3, bend: Vec3| {
            Mat3::from_cols(direction, bend, direction.cross(bend).normalize_or(bend))
        };
        let swing =
            Quat::from_mat3(&(frame(to, new_bend) * frame(from, bend).transpose())).normalize();
        let first = renormalize(arc(swing * upper, new_upper) * swing);
        let second = arc(first * lower, to * span - new_upper);
        // At part weight, each joint's turn is taken against the joint above it.
        let mut above = (Quat::IDENTITY, Quat::IDENTITY);
        let wholes = [
            Some(first),
            Some(second * first),
            goal.rotation.map(|wanted| wanted * tip.rotation.conjugate()),
        ];
        for (joint, whole) in self.joints.into_iter().zip(wholes) {
            let Some(whole) = whole else { break };
            let applied = if goal.weight == 1.0 {
                renormalize(whole)
            } else {
                (above.1 * partly(above.0.conjugate() * whole, goal.weight)).normalize()
            };
            bones.turn(joint, applied * above.1.conjugate());
            above = (whole, applied);
        }
        Some((span - distance).abs() <= REACHED * length)
    }

    /// Where the limb starts, and its full length.
    pub(crate) fn extent(&self, bones: &impl Bones) -> (Vec3, f32) {
        let [root, middle, tip] = self.joints.map(|joint| bones.pose(joint).position);
        (root, root.distance(middle) + middle.distance(tip))
    }
}
