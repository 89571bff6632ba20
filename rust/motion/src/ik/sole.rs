//! Keeps a foot flat on the ground, at the end of a leg that is solved only as far as the ankle.

use super::{LegChain, LegGoal, LegSolution};
use crate::math::{rotation_by, turn_between};
use glam::{Quat, Vec3};

/// The heel starts to lift when the leg spans this share of its reach.
const HEEL_LIFT: f32 = 0.96;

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
