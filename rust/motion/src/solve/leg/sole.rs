//! Keeps a foot flat on the ground, at the end of a leg that is solved only as far as the ankle.

use super::{LegChain, LegGoal, LegSolution};
use crate::base::math::{approach, rotation_by, turn_between};
use glam::{Quat, Vec3};

/// The heel starts to lift when the leg spans this share of its reach.
const HEEL_LIFT: f32 = 0.96;

/// The most that a flat foot tilts against the body to lie on the ground, in radians.
const STEEPEST: f32 = 0.9;

/// Seconds in which a sole turns halfway to new ground.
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

    /// [`Self::normal_after`] a sixtieth of a second.
    pub fn eased_normal(last: Vec3, now: Vec3) -> Vec3 {
        Self::normal_after(last, now, 1.0 / 60.0)
    }

    /// The normal to use `delta` seconds after the `last`. A foot that loses or finds its ground
    /// changes its own at once.
    pub fn normal_after(last: Vec3, now: Vec3, delta: f32) -> Vec3 {
        last.lerp(now, approach(NORMAL_HALF_LIFE, delta)).normalize_or(now)
    }

    /// The upper leg, and the foot's rotation on it that lays it square to `normal`.
    pub fn solve(&self, goal: &LegGoal, normal: Option<Vec3>) -> (LegSolution, Quat) {
        let slope = normal.and_then(Vec3::try_normalize);
        let slope = slope.map(|normal| Quat::from_rotation_arc(self.up, normal));
        let slope = Quat::IDENTITY.rotate_towards(slope.unwrap_or_default(), STEEPEST).normalize();
        let (solution, tipping) = self.upper.solve_for_sole(goal, slope * self.ankle);
        let shin = solution.rotations().iter().product::<Quat>().normalize();
        (solution, (shin.conjugate() * tipping * slope * self.rotation).normalize())
    }
}

impl LegChain {
    /// Solves for a sole on `goal.target`, where `ankle` is the way from there to the end of this
    /// chain with the foot flat. Also returns how the foot must tip, to keep the ankle in reach.
    pub fn solve_for_sole(&self, goal: &LegGoal, ankle: Vec3) -> (LegSolution, Quat) {
        let (to_hip, length) = (self.hip - goal.target, ankle.length());
        let (distance, reach) = (to_hip.length(), HEEL_LIFT * self.reach().1);
        let tipping = to_hip.try_normalize().zip(ankle.try_normalize()).map(|(to_hip, ankle)| {
            let cosine =
                (distance * distance + length * length - reach * reach) / (2.0 * distance * length);
            let whole = turn_between(ankle, to_hip);
            let allowed = cosine.clamp(-1.0, 1.0).acos();
            rotation_by(whole.clamp_length_max((whole.length() - allowed).max(0.0)))
        });
        let tipping = tipping.filter(|tipping| tipping.is_finite()).unwrap_or_default();
        (self.solve(&LegGoal { target: goal.target + tipping * ankle, ..*goal }), tipping)
    }
}
