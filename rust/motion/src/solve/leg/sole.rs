//! Keeps a foot flat on the ground, at the end of a leg that is solved only as far as the ankle.
//!
//! Near full stretch the foot tips toward the hip, as a heel lifts, so that its tip stays on the target.
//! All is in the space of the hip bone's parent.

use super::chain::LegChain;
use super::swing::{LegGoal, LegSolution};
use crate::base::math::{approach, rotation_by, scaled_axis_between};
use glam::{Quat, Vec3};

/// The heel starts to lift when the leg spans this fraction of its reach.
const HEEL_LIFT_SPAN: f32 = 0.96;

/// The most that a flat foot tilts against the body to lie on the ground, in radians.
const MAX_TILT: f32 = 0.9;

/// Seconds in which a sole rotates halfway to new ground.
const NORMAL_HALF_LIFE: f32 = 0.0126;

/// A last segment that stands flat. The rest pose is in the space of the hip bone's parent.
#[derive(Clone, Debug)]
pub struct Sole {
    /// The leg as far as the ankle.
    pub upper: LegChain,
    /// From the tip to the ankle.
    pub ankle: Vec3,
    /// The foot bone's orientation.
    pub rotation: Quat,
    /// The creature's up.
    pub up: Vec3,
}

impl Sole {
    /// The nearest and the farthest that the tip can be from the hip.
    pub fn reach(&self) -> (f32, f32) {
        let (nearest, farthest) = self.upper.reach();
        (nearest + self.ankle.length(), farthest + self.ankle.dot(self.up).max(0.0))
    }

    /// The normal to use `delta` seconds after the `last`. A foot that loses or finds its ground
    /// changes its own at once.
    pub fn normal_after(last: Vec3, now: Vec3, delta: f32) -> Vec3 {
        last.lerp(now, approach(NORMAL_HALF_LIFE, delta)).normalize_or(now)
    }

    /// The upper leg, and the foot's rotation on it that lays it square to `normal`.
    pub fn solve(&self, goal: &LegGoal, normal: Option<Vec3>) -> (LegSolution, Quat) {
        let onto_ground = match normal.and_then(Vec3::try_normalize) {
            Some(normal) => Quat::from_rotation_arc(self.up, normal),
            None => Quat::IDENTITY,
        };
        let slope = Quat::IDENTITY.rotate_towards(onto_ground, MAX_TILT).normalize();
        let (solution, tipping) = self.upper.solve_for_sole(goal, slope * self.ankle);
        let shin = solution.rotations().iter().product::<Quat>().normalize();
        (solution, (shin.conjugate() * tipping * slope * self.rotation).normalize())
    }
}

impl LegChain {
    /// Solves for a sole on `goal.target`, where `ankle` is the offset from there to the end of this
    /// chain with the foot flat. Also returns how the foot must tip, to keep the ankle in reach.
    pub fn solve_for_sole(&self, goal: &LegGoal, ankle: Vec3) -> (LegSolution, Quat) {
        let reach = HEEL_LIFT_SPAN * self.fold.max_span;
        let tipping = tipping_into_reach(ankle, self.hip - goal.target, reach).unwrap_or_default();
        (self.solve(&LegGoal { target: goal.target + tipping * ankle, ..*goal }), tipping)
    }
}

/// The least rotation of a foot about its tip that brings the ankle within `reach` of the hip. Both
/// offsets are from the tip. `None` if they are degenerate.
fn tipping_into_reach(to_ankle: Vec3, to_hip: Vec3, reach: f32) -> Option<Quat> {
    let onto_hip = scaled_axis_between(to_ankle.try_normalize()?, to_hip.try_normalize()?);
    let distance = to_hip.length();
    let length = to_ankle.length();
    let cosine =
        (distance * distance + length * length - reach * reach) / (2.0 * distance * length);
    let max_angle = cosine.clamp(-1.0, 1.0).acos();
    let tipping = rotation_by(onto_hip.clamp_length_max((onto_hip.length() - max_angle).max(0.0)));
    tipping.is_finite().then_some(tipping)
}
