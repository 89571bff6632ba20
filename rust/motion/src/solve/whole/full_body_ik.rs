//! Full-body IK. The trunk moves until each target is within its limb's reach, while the feet stay
//! within theirs and the centre of mass stays over them. Each limb then meets its target exactly.
//!
//! Only the trunk is solved by iteration, which keeps the problem small and the limbs precise.

use super::balance::Balance;
use super::constraint::Constraint;
use super::effectors::{Effector, EffectorGoal, MAX_EFFECTORS, merge_by_bone};
use super::pinned_feet::{PinnedFeet, PinnedLimb};
use super::trunk::{Trunk, TrunkHistory};
use crate::Pose;
use crate::base::math::{lerp, ramp, rotation_by, scaled_axis_between, smoothstep};
use crate::rig::Articulation;
use crate::rig::articulation::{MAX_CHAINS, Role};
use arrayvec::ArrayVec;
use glam::Vec3;

struct Tuning {
    /// The most steps that the trunk takes toward the targets.
    reach_steps: usize,
    /// The most steps after those, for the feet, the ground and the balance alone.
    stance_steps: usize,
    /// The error at which the trunk stops, in L.
    tolerance: f32,
    /// Under this effector weight, the trunk lags less and less behind its solution.
    full_lag_weight: f32,
    /// The fraction of its gap to the ground that each link of the trunk keeps.
    min_clearance: f32,
    /// How far the trunk may stray from a foot that an effector has at full weight, in L.
    foot_release: f32,
    /// The fraction of the trunk's tilt that is undone for the head.
    head_levelling: f32,
    /// The fraction of the trunk's tilt that is undone for a hanging arm.
    arm_levelling: f32,
    /// The cosine to straight down from which an arm starts to count as hanging.
    hanging_from_cosine: f32,
    /// The cosine from which it counts fully.
    fully_hanging_cosine: f32,
}

const TUNING: Tuning = Tuning {
    reach_steps: 20,
    stance_steps: 4,
    tolerance: 2e-4,
    full_lag_weight: 0.5,
    min_clearance: 0.25,
    foot_release: 2.0,
    head_levelling: 0.4,
    arm_levelling: 0.75,
    hanging_from_cosine: 0.6,
    fully_hanging_cosine: 0.85,
};

/// Poses the body, and returns false while its trunk still lags behind its solution. `history` is
/// kept from frame to frame, and `delta` is the seconds since the last one.
///
/// Effectors on one bone are blended in their order. A limb takes those of one bone only.
pub fn reach(
    body: &Articulation,
    effectors: &[Effector],
    history: &mut TrunkHistory,
    delta: f32,
    pose: &mut Pose,
) -> bool {
    let mut goals = ArrayVec::<EffectorGoal, MAX_EFFECTORS>::new();
    for effector in merge_by_bone(effectors) {
        if let Some(goal) = EffectorGoal::new(body, effector, pose) {
            goals.push(goal);
        }
    }
    let pinned_feet = PinnedFeet::read(body, |leg| is_pinned(body, &goals, leg), pose);

    let trunk = &mut Trunk::new(body);
    let goal_mounts = goals.iter().map(|goal| goal.mount);
    let leg_mounts = body.legs().map(|(_, leg)| leg.mount);
    trunk.read(goal_mounts.chain(leg_mounts), pose);

    let balance = Balance::new(body, &goals, trunk, pose);
    let height_limits = HeightLimit::for_trunk(body, &pinned_feet, pose);
    let constrain_stance = |trunk: &mut Trunk| {
        if let Some(balance) = &balance {
            balance.constrain(body, &goals, &pinned_feet, trunk);
        }
        for limit in &height_limits {
            limit.constrain(body, trunk);
        }
        for leg in &pinned_feet.legs {
            constrain_hip(body, leg, &goals, trunk);
        }
    };

    let mut has_moved = false;
    for _ in 0..TUNING.reach_steps {
        for goal in &goals {
            goal.constrain(body, trunk);
        }
        constrain_stance(trunk);
        if !trunk.step(TUNING.tolerance) {
            break;
        }
        has_moved = true;
    }

    let weight = goals.iter().map(|goal| goal.effector.weight()).fold(0.0, f32::max);
    let lags = trunk.limit_speed(history, ramp(0.0, TUNING.full_lag_weight, weight), delta);
    has_moved |= lags;

    if has_moved {
        for _ in 0..TUNING.stance_steps {
            constrain_stance(trunk);
            if !trunk.step(TUNING.tolerance) {
                break;
            }
        }
        trunk.write(pose);
        for leg in &pinned_feet.legs {
            leg.restore(body, pose);
        }
        level_heads(body, &goals, trunk, pose);
        hang_arms(body, &goals, trunk, pose);
    }
    for goal in &goals {
        goal.solve_limb(body, has_moved.then_some(&*trunk), pose);
    }
    !lags
}

/// Whether a leg is pinned to its place in the clip. An effector at full weight has a leg of one
/// hinge all to itself.
fn is_pinned(body: &Articulation, goals: &[EffectorGoal], leg: usize) -> bool {
    let takes_leg = |goal: &EffectorGoal| goal.weight_on(leg) >= 1.0 && goal.uses_whole_limb(body);
    body.chains[leg].segments.len() > 2 || !goals.iter().any(takes_leg)
}

/// The greatest position weight that any effector has on a chain.
fn max_weight_on(goals: &[EffectorGoal], chain: usize) -> f32 {
    goals.iter().map(|goal| goal.weight_on(chain)).fold(0.0, f32::max)
}

/// Keeps a pinned leg's hip neither too far from its foot nor too near.
fn constrain_hip(body: &Articulation, leg: &PinnedLimb, goals: &[EffectorGoal], trunk: &mut Trunk) {
    let release = TUNING.foot_release * max_weight_on(goals, leg.chain);
    let mount = body.chains[leg.chain].mount;
    let hip = trunk.movement(mount).point(leg.measured.root);
    let (direction, distance) = (leg.target - hip).normalize_and_length();
    let too_far = (distance - leg.max_reach()) / body.size - release;
    trunk.constrain_point(mount, hip, direction, Constraint::hard(too_far));
    let too_near = (leg.measured.min_length - distance) / body.size - release;
    trunk.constrain_point(mount, hip, -direction, Constraint::hard(too_near));
}

/// Keeps one link of the trunk off the ground.
struct HeightLimit {
    link: usize,
    /// Its lowest point in the clip.
    lowest_point: Vec3,
    /// The height along the body's up that this point must stay above.
    min_height: f32,
}

impl HeightLimit {
    fn for_trunk(
        body: &Articulation,
        pinned_feet: &PinnedFeet,
        pose: &Pose,
    ) -> ArrayVec<Self, MAX_CHAINS> {
        let up = body.stance.up();
        let ground = pinned_feet.ground_height(body);
        let mut limits = ArrayVec::new();
        for (index, link) in body.links.iter().enumerate() {
            if link.role != Role::Trunk || limits.is_full() {
                continue;
            }
            let centre = link.movement(pose).point(link.shape.frame.position);
            let lowest_point = centre - up * link.shape.extent(up);
            let height = lowest_point.dot(up);
            let min_height = lerp(ground, height, TUNING.min_clearance).min(height);
            limits.push(Self { link: index, lowest_point, min_height });
        }
        limits
    }

    fn constrain(&self, body: &Articulation, trunk: &mut Trunk) {
        let up = body.stance.up();
        let point = trunk.movement(self.link).point(self.lowest_point);
        let too_low = (self.min_height - point.dot(up)) / body.size;
        trunk.constrain_point(self.link, point, up, Constraint::hard(too_low));
    }
}

/// Keeps each head nearer to level than the trunk, as far as no effector has it.
fn level_heads(body: &Articulation, goals: &[EffectorGoal], trunk: &Trunk, pose: &mut Pose) {
    let up = body.stance.up();
    for (index, link) in body.links.iter().enumerate() {
        if link.role != Role::Head {
            continue;
        }
        let own_goals = goals.iter().filter(|goal| goal.mount == index);
        let weight = own_goals.map(|goal| goal.effector.weight()).fold(0.0, f32::max);
        let to_level = scaled_axis_between(trunk.movement(index).rotation * up, up);
        let rotation = to_level * (TUNING.head_levelling * (1.0 - weight));
        pose.rotate(link.bone, rotation_by(rotation.clamp_length_max(link.joint.limit)));
    }
}

/// Lets the arms that hang in the clip go on hanging, as far as no effector has them.
fn hang_arms(body: &Articulation, goals: &[EffectorGoal], trunk: &Trunk, pose: &mut Pose) {
    let up = body.stance.up();
    for (index, chain) in body.chains.iter().enumerate() {
        if chain.is_leg {
            continue;
        }
        let freedom = 1.0 - max_weight_on(goals, index);
        let upper_bone = body.links[chain.segments[0]].bone;
        let carried = trunk.movement(chain.mount).rotation;
        let shoulder = pose.transform(upper_bone).position;
        let direction = (body.tip(chain, pose) - shoulder).normalize_or_zero();
        let cosine = -direction.dot(carried * up);
        let hanging = smoothstep(TUNING.hanging_from_cosine, TUNING.fully_hanging_cosine, cosine);
        if hanging * freedom > 0.0 {
            // It cannot hang through the trunk, so it swings only forward and back.
            let axis = carried * body.stance.rotation * Vec3::X;
            let to_level = scaled_axis_between(carried * up, up);
            let angle = to_level.dot(axis) * TUNING.arm_levelling * hanging * freedom;
            pose.rotate(upper_bone, rotation_by(axis * angle));
        }
    }
}
