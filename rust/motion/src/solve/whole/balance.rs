//! Keeps the centre of mass over the feet during full-body IK.
//!
//! It must stay within a rectangle on the ground. That is centred on where the clip has it, so a
//! clip that leans is left alone, and it shifts as effectors move or lift feet.

use super::constraint::Constraint;
use super::effectors::EffectorGoal;
use super::pinned_feet::{PinnedFeet, PinnedLimb};
use super::trunk::Trunk;
use crate::base::math::{ramp, smoothstep};
use crate::rig::Articulation;
use crate::rig::articulation::MAX_CHAINS;
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::Vec3;

struct Tuning {
    /// The fraction of the distance to the edge of the feet that the centre of mass may move.
    max_sway: f32,
    /// Half the length of a foot, in L.
    foot_half_length: f32,
    /// The height at which a lifted foot bears no load, in L.
    unloaded_height: f32,
    /// The load that a lifted foot still counts for, so that the total is never 0. A planted one has 1.
    min_load: f32,
    /// The total load under which the rectangle follows the feet less and less.
    airborne_load: f32,
    /// How far a bending knee takes its leg's mass forward, as a fraction of twice its own move.
    knee_mass_shift: f32,
}

const TUNING: Tuning = Tuning {
    max_sway: 0.22,
    foot_half_length: 0.1,
    unloaded_height: 0.15,
    min_load: 1e-3,
    airborne_load: 0.5,
    knee_mass_shift: 0.22,
};

/// A foot where the effectors will put it.
struct LoadedFoot {
    position: Vec3,
    /// From 0, if it is lifted, to 1.
    load: f32,
}

struct RectangleAxis {
    direction: Vec3,
    half_width: f32,
}

/// The rectangle that the centre of mass must stay over.
pub(super) struct Balance {
    centre: Vec3,
    axes: [RectangleAxis; 2],
}

impl Balance {
    /// `None` for a body with no legs. The trunk must not have moved yet.
    pub fn new(
        body: &Articulation,
        goals: &[EffectorGoal],
        trunk: &Trunk,
        pose: &Pose,
    ) -> Option<Self> {
        let up = body.stance.up();
        let mut feet = ArrayVec::<LoadedFoot, MAX_CHAINS>::new();
        let mut clip_sum = Vec3::ZERO;
        let mut loaded_sum = Vec3::ZERO;
        let mut total_load = 0.0;
        for (index, leg) in body.legs() {
            let in_clip = body.tip(leg, pose);
            let offset = foot_offset(body, goals, index);
            let position = in_clip + offset;
            let load = smoothstep(TUNING.unloaded_height * body.size, 0.0, offset.dot(up));
            let load = load.max(TUNING.min_load);
            clip_sum += in_clip;
            loaded_sum += position * load;
            total_load += load;
            feet.push(LoadedFoot { position, load });
        }
        if feet.is_empty() {
            return None;
        }
        let clip_centre = clip_sum / feet.len() as f32;
        let loaded_centre = loaded_sum / total_load;
        let shift = (loaded_centre - clip_centre) * ramp(0.0, TUNING.airborne_load, total_load);
        let sideways = sideways_axis(body, &feet);
        let axes = [sideways, up.cross(sideways)]
            .map(|direction| RectangleAxis::new(body, &feet, loaded_centre, direction));
        Some(Self { centre: trunk.centre_of_mass() + shift, axes })
    }

    /// Adds a constraint for each edge of the rectangle to the trunk's next step.
    pub fn constrain(
        &self,
        body: &Articulation,
        goals: &[EffectorGoal],
        pinned_feet: &PinnedFeet,
        trunk: &mut Trunk,
    ) {
        let to_centre = self.centre - predict_centre_of_mass(body, goals, pinned_feet, trunk);
        for axis in &self.axes {
            let offset = to_centre.dot(axis.direction);
            for sign in [1.0, -1.0] {
                let error = (sign * offset - axis.half_width) / body.size;
                trunk.constrain_centre_of_mass(axis.direction * sign, Constraint::hard(error));
            }
        }
    }
}

impl RectangleAxis {
    fn new(body: &Articulation, feet: &[LoadedFoot], centre: Vec3, direction: Vec3) -> Self {
        let distances =
            feet.iter().map(|foot| (foot.position - centre).dot(direction).abs() * foot.load);
        let farthest = distances.fold(0.0, f32::max);
        let foot_link = body.legs().find_map(|(_, leg)| leg.end);
        let sole = foot_link.map_or(0.0, |link| body.links[link].shape.extent(direction));
        let to_edge = (farthest + sole).max(TUNING.foot_half_length * body.size);
        Self { direction, half_width: TUNING.max_sway * to_edge }
    }
}

/// How far an effector moves the foot of the chain at `index`, scaled by its pull.
fn foot_offset(body: &Articulation, goals: &[EffectorGoal], index: usize) -> Vec3 {
    let Some(goal) = goals.iter().find(|goal| goal.weight_on(index) > 0.0) else {
        return Vec3::ZERO;
    };
    let wanted = goal.wanted_position(&body.chains[index], &Transform::IDENTITY);
    (wanted - goal.clip_pose.position).clamp_length_max(body.size) * goal.effector.pull
}

/// The line through a biped's feet, or any other body's right.
fn sideways_axis(body: &Articulation, feet: &[LoadedFoot]) -> Vec3 {
    let right = body.stance.rotation * Vec3::X;
    let [first, second] = feet else { return right };
    let line = (second.position - first.position).reject_from_normalized(body.stance.up());
    // The bias keeps the axis steady when the feet are close together.
    let line_at_rest = body.chains[1].tip - body.chains[0].tip;
    let bias = right * (TUNING.foot_half_length * body.size).copysign(line_at_rest.dot(right));
    (line + bias).normalize_or(right)
}

/// Where the centre of mass will be once the limbs are solved. The trunk's own figure has them
/// carried along rigidly.
fn predict_centre_of_mass(
    body: &Articulation,
    goals: &[EffectorGoal],
    pinned_feet: &PinnedFeet,
    trunk: &Trunk,
) -> Vec3 {
    let mut centre = trunk.centre_of_mass();
    for leg in &pinned_feet.legs {
        let chain = &body.chains[leg.chain];
        let carried = trunk.movement(chain.mount);
        centre += (leg.target - carried.point(leg.target)) * chain.distal_mass;
        if body.is_erect {
            let hip = leg.measured.root;
            let bend = knee_bulge(leg, carried.point(hip)) - knee_bulge(leg, hip);
            let right = (carried.rotation * body.stance.rotation) * Vec3::X;
            let forward = body.stance.up().cross(right);
            centre += forward * (TUNING.knee_mass_shift * chain.mass * bend);
        }
    }
    for goal in goals {
        let Some(limb) = &goal.limb else { continue };
        let chain = &body.chains[limb.chain];
        let carried = trunk.movement(goal.mount);
        let in_clip = goal.clip_pose.position;
        let is_pinned = pinned_feet.leg(limb.chain).is_some();
        let from = if is_pinned { in_clip } else { carried.point(in_clip) };
        let root = carried.point(limb.measured.root);
        let to_target = goal.wanted_position(chain, &carried) - root;
        let reached = root + to_target.clamp_length_max(limb.measured.max_length);
        centre += (reached - from) * chain.distal_mass;
    }
    centre
}

/// Twice the knee's distance from the line between `hip` and the foot, for two equal segments.
fn knee_bulge(leg: &PinnedLimb, hip: Vec3) -> f32 {
    (leg.measured.max_length.powi(2) - hip.distance_squared(leg.target)).max(0.0).sqrt()
}
