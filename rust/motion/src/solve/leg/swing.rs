//! Solves a sprawling leg: folds it to the target's distance, and swings it about its hip onto the target.
//!
//! The swing has one free angle, the roll about the line to the target, and the knee's direction sets
//! that. All is in the space of the hip bone's parent.

use super::chain::LegChain;
use super::fold::FoldedLeg;
use crate::base::math::{rotation_by, scaled_axis_between, smoothstep, transport};
use crate::rig::MAX_SEGMENTS;
use glam::{Mat3, Quat, Vec3};
use std::f32::consts::PI;

/// A tip this near its target, in L, has reached it.
pub const REACHED: f32 = 0.001;

pub(super) struct PoleTuning {
    /// A pole has its full weight from this sine off the leg.
    pub full_weight_sine: f32,
    /// It also has to be within this cosine of the knee that is carried along from the rest pose.
    pub full_weight_cosine: f32,
    /// A hint within this sine of the leg at rest is blended with the modelled knee.
    rest_blend_sine: f32,
}

pub(super) const POLE: PoleTuning =
    PoleTuning { full_weight_sine: 0.6, full_weight_cosine: 0.2, rest_blend_sine: 0.3 };

/// The largest fraction of the reach that is softened.
const MAX_SOFTNESS: f32 = 0.5;

/// What a leg is asked to do, in the space of the hip bone's parent.
#[derive(Clone, Copy, Debug)]
pub struct LegGoal {
    /// Where the tip should be. A non-finite target is missed, and leaves the pose finite.
    pub target: Vec3,
    /// The direction from the hip in which the knee should point, of any length.
    pub knee: Option<Vec3>,
    /// The last fraction of the reach, over which the leg eases into being straight.
    pub softness: f32,
    /// The largest angle between the first segment and its rest direction, in radians.
    pub max_swing: f32,
}

impl LegGoal {
    /// A goal with no hint, softening or limit.
    pub fn new(target: Vec3) -> Self {
        Self { target, knee: None, softness: 0.0, max_swing: PI }
    }
}

/// A solved leg.
#[derive(Clone, Copy, Debug)]
pub struct LegSolution {
    rotations: [Quat; MAX_SEGMENTS],
    count: usize,
    /// Where the tip ends up.
    pub tip: Vec3,
    /// Whether that is within [`REACHED`] of the target.
    pub reached: bool,
}

impl LegSolution {
    /// Each bone's rotation in its parent's space, hip first.
    pub fn rotations(&self) -> &[Quat] {
        &self.rotations[..self.count]
    }
}

impl LegChain {
    /// Poses the leg. The result depends on nothing but `goal`.
    pub fn solve(&self, goal: &LegGoal) -> LegSolution {
        let offset = goal.target - self.hip;
        let distance = offset.length();
        let has_direction = distance.is_finite() && distance > 1e-6 * self.length;
        let direction = if has_direction { offset / distance } else { self.direction };
        let shape = self.fold.spanning(soften(distance, self.fold.max_span, goal.softness));

        let span = shape.tip.length();
        let knee = self.knee_toward(direction, goal.knee);
        let folded = if span > 1e-6 * self.length { shape.tip / span } else { Vec3::NEG_Y };
        let folded_knee = Vec3::Z.cross(folded).normalize_or(Vec3::Y);
        let from = Mat3::from_cols(folded, folded_knee, folded.cross(folded_knee));
        let to = Mat3::from_cols(direction, knee, direction.cross(knee));
        let mut swing = Quat::from_mat3(&(to * from.transpose())).normalize();
        let mut tip = direction * span;

        if goal.max_swing < PI {
            let swung =
                scaled_axis_between(self.thigh, swing * segment_orientation(&shape, 0) * Vec3::X);
            let back = rotation_by(swung.clamp_length_max(goal.max_swing.max(0.0)) - swung);
            swing = back * swing;
            tip = back * tip;
        }

        let count = self.fold.segment_count();
        let mut rotations = [Quat::IDENTITY; MAX_SEGMENTS];
        let mut into_parent = swing;
        for (index, rotation) in rotations[..count].iter_mut().enumerate() {
            let bone = segment_orientation(&shape, index) * self.bone_in_segment[index];
            *rotation = into_parent * bone;
            into_parent = bone.conjugate();
        }
        let reached = tip.distance_squared(offset) <= (REACHED * self.length).powi(2);
        LegSolution { rotations, count, tip: self.hip + tip, reached }
    }

    /// The knee's direction, square to `direction`.
    ///
    /// A pole alone flips the knee as the leg passes through it. So the knee is carried along from
    /// the rest pose, and rotates toward the pole only as far as the pole is clear of the leg. The one
    /// singular direction left is straight opposite to the rest pose.
    fn knee_toward(&self, direction: Vec3, hint: Option<Vec3>) -> Vec3 {
        let (pole, rest_knee) = self.pole_and_knee(hint);
        let carried = transport(rest_knee, self.direction, direction);
        steer_knee(carried, pole, direction)
    }

    /// The unit vector that the knee keeps to, and the knee's direction in the rest pose.
    pub(super) fn pole_and_knee(&self, hint: Option<Vec3>) -> (Vec3, Vec3) {
        match hint.and_then(Vec3::try_normalize) {
            Some(pole) => (pole, self.rest_knee_toward(pole)),
            None => (self.pole, self.knee),
        }
    }

    fn rest_knee_toward(&self, pole: Vec3) -> Vec3 {
        let across = pole.reject_from_normalized(self.direction);
        let own_weight = 1.0 - smoothstep(0.0, POLE.rest_blend_sine, across.length());
        (across + self.knee * own_weight).normalize_or(self.knee)
    }
}

/// A segment's orientation in the folded leg: about −Y by its lean, and then about Z by its heading.
#[inline]
fn segment_orientation(shape: &FoldedLeg, index: usize) -> Quat {
    let heading = shape.half_headings[index];
    let lean = shape.half_leans[index];
    Quat::from_xyzw(heading.y * lean.y, -heading.x * lean.y, heading.y * lean.x, heading.x * lean.x)
}

/// Rounds off the corner at full reach, where the knee's speed would be infinite.
pub(crate) fn soften(distance: f32, reach: f32, softness: f32) -> f32 {
    let zone = reach * softness.min(MAX_SOFTNESS);
    let depth = distance - (reach - zone);
    if zone > 0.0 && depth > 0.0 {
        if depth < 2.0 * zone { distance - depth * depth / (4.0 * zone) } else { reach }
    } else {
        distance
    }
}

/// Rotates a knee that was `carried` along toward `pole`, as far as that is clear of `direction`.
fn steer_knee(carried: Vec3, pole: Vec3, direction: Vec3) -> Vec3 {
    let across = pole.reject_from_normalized(direction);
    let clearance = across.length();
    let wanted = across / clearance.max(1e-6);
    let pole_weight = smoothstep(0.0, POLE.full_weight_sine, clearance)
        * smoothstep(-1.0, POLE.full_weight_cosine, wanted.dot(carried));
    let knee = carried.lerp(wanted, pole_weight).reject_from_normalized(direction);
    knee.try_normalize().unwrap_or_else(|| direction.any_orthonormal_vector())
}
