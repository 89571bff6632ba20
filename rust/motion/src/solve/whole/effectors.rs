//! What one effector of full-body IK asks of the trunk, and how its limb then meets the target.
//!
//! An effector on the trunk or the head constrains that link directly. One on a limb leaves the trunk
//! alone while the target is in the limb's comfort zone, a range of distances within a cone. Outside
//! that, it asks the trunk to carry the zone to the target.

use super::chain::{MeasuredLimb, limit_rotation};
use super::constraint::{Constraint, MAX_STEP};
use super::pinned_feet::PinnedLimb;
use super::trunk::Trunk;
use crate::base::math::{
    arc, lerp, ramp, rotation_by, scale_rotation, scaled_axis_between, scaled_axis_of, smoothstep,
};
use crate::rig::Articulation;
use crate::rig::articulation::Chain;
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};
use std::f32::consts::PI;

/// The most effectors on one body. Any more are ignored.
pub const MAX_EFFECTORS: usize = 16;

struct Tuning {
    /// The fraction of a limb's full length beyond which the trunk helps.
    comfortable_length: f32,
    /// The fraction of a limb's cone angle beyond which the trunk helps.
    comfortable_angle: f32,
    /// A limb that the clip has outside its comfortable lengths is eased into them as its tip moves by
    /// this fraction of its full length.
    easing_distance: f32,
    /// The most that an effector rotates its bone, in radians.
    max_rotation: f32,
    /// The weight up to which an effector on the trunk is ignored.
    min_weight: f32,
    /// The softness of an effector on the trunk is its weight to this power.
    softness_exponent: i32,
}

const TUNING: Tuning = Tuning {
    comfortable_length: 0.94,
    comfortable_angle: 0.85,
    easing_distance: 0.25,
    max_rotation: 2.4,
    min_weight: 1e-3,
    softness_exponent: -3,
};

/// A target for one bone.
#[derive(Clone, Copy, Debug)]
pub struct Effector {
    pub bone: usize,
    pub target: Transform,
    /// From 0, for the clip's position, to 1 for the target's.
    pub position_weight: f32,
    /// From 0, for the clip's rotation, to 1 for the target's.
    pub rotation_weight: f32,
    /// How much the trunk helps, from 0 to 1.
    pub pull: f32,
}

impl Effector {
    /// The greater of its two weights.
    pub(super) fn weight(&self) -> f32 {
        self.position_weight.max(self.rotation_weight)
    }

    /// Blends `top` over this one, as a layer.
    fn overlay(&mut self, top: &Self) {
        self.position_weight = lerp(self.position_weight, 1.0, top.position_weight);
        let fraction = top.position_weight / self.position_weight.max(1e-9);
        self.target.position = self.target.position.lerp(top.target.position, fraction);
        self.pull = lerp(self.pull, top.pull, fraction);

        self.rotation_weight = lerp(self.rotation_weight, 1.0, top.rotation_weight);
        let fraction = top.rotation_weight / self.rotation_weight.max(1e-9);
        self.target.rotation = self.target.rotation.slerp(top.target.rotation, fraction);
    }

    /// The weighted rotation that takes its bone from the rotation `from` toward the target's.
    fn rotation_from(&self, from: Quat, weight: f32) -> Quat {
        let whole = scaled_axis_of(self.target.rotation * from.conjugate());
        rotation_by(limit_rotation(whole, TUNING.max_rotation) * weight)
    }
}

/// Blends the effectors that are on the same bone into one, in their order.
pub(super) fn merge_by_bone(effectors: &[Effector]) -> ArrayVec<Effector, MAX_EFFECTORS> {
    let mut merged = ArrayVec::<Effector, MAX_EFFECTORS>::new();
    for effector in effectors.iter().take(MAX_EFFECTORS) {
        match merged.iter_mut().find(|earlier| earlier.bone == effector.bone) {
            Some(earlier) => earlier.overlay(effector),
            None => merged.push(*effector),
        }
    }
    merged
}

/// An effector, with what has been measured for it in the clip's pose.
pub(super) struct EffectorGoal {
    pub effector: Effector,
    /// Its bone in the clip.
    pub clip_pose: Transform,
    /// The link of the trunk that carries its bone or its limb.
    pub mount: usize,
    /// `None` if no limb segment comes between the trunk and its bone.
    pub limb: Option<EffectorLimb>,
}

/// The part of a limb that moves an effector's bone.
pub(super) struct EffectorLimb {
    /// Its index among the body's chains.
    pub chain: usize,
    /// How many segments come before the bone.
    segment_count: usize,
    pub measured: MeasuredLimb,
    comfort: ComfortZone,
}

/// Where a limb can reach with no help from the trunk, relative to its root.
struct ComfortZone {
    min_distance: f32,
    max_distance: f32,
    /// Radians from the axis of the limb's cone.
    max_angle: f32,
}

impl ComfortZone {
    /// The zone always includes the clip's pose while the target is there, so that an effector which
    /// asks for nothing moves nothing.
    fn new(limb: &MeasuredLimb, effector: &Effector) -> Self {
        let wanted = limb.tip.lerp(effector.target.position, effector.position_weight);
        let length = limb.length();
        let easing = ramp(0.0, TUNING.easing_distance * limb.max_length, wanted.distance(limb.tip));
        let far = (TUNING.comfortable_length * limb.max_length).max(limb.min_length);
        let far = lerp(length.max(far), far, easing);
        let near = (limb.min_target_distance() / TUNING.comfortable_length).min(far);
        let near = lerp(length.min(near), near, easing);

        let angle_to = |direction: Vec3| scaled_axis_between(limb.cone_axis, direction).length();
        let clip_angle = angle_to((limb.tip - limb.root).normalize_or(limb.cone_axis));
        let mut max_angle = (TUNING.comfortable_angle * limb.cone_angle).max(clip_angle);

        // With less pull the zone grows toward the target, so the trunk makes up only part of the gap.
        let (direction, distance) = (wanted - limb.root).normalize_and_length();
        let slack = 1.0 - effector.pull;
        if effector.pull < 1.0 && distance > 0.0 {
            max_angle = lerp(angle_to(direction).max(max_angle), max_angle, effector.pull);
        }
        Self {
            min_distance: near - slack * (near - distance).max(0.0),
            max_distance: far + slack * (distance - far).max(0.0),
            max_angle,
        }
    }
}

impl EffectorGoal {
    /// `None` if no link of the body moves the effector's bone.
    pub fn new(body: &Articulation, effector: Effector, pose: &Pose) -> Option<Self> {
        let owner = body.owner(effector.bone)?;
        let clip_pose = pose.transform(effector.bone);
        let mut goal = Self { effector, clip_pose, mount: owner, limb: None };
        let Some(index) = body.links[owner].chain else { return Some(goal) };
        let chain = &body.chains[index];
        let segment_count = match chain.segments.iter().position(|&link| link == owner) {
            // A segment cannot move its own joint, but does move the other bones that it carries.
            Some(segment) if body.links[owner].bone == effector.bone => segment,
            Some(segment) => segment + 1,
            None => chain.segments.len(),
        };
        goal.mount = chain.mount;
        if segment_count > 0 {
            let measured = MeasuredLimb::new(body, chain, segment_count, clip_pose.position, pose);
            let comfort = ComfortZone::new(&measured, &effector);
            goal.limb = Some(EffectorLimb { chain: index, segment_count, measured, comfort });
        }
        Some(goal)
    }

    /// Its position weight if this chain is its limb, and otherwise 0.
    pub fn weight_on(&self, chain: usize) -> f32 {
        let is_own = self.limb.as_ref().is_some_and(|limb| limb.chain == chain);
        if is_own { self.effector.position_weight } else { 0.0 }
    }

    /// Whether every segment of its limb moves its bone.
    pub fn uses_whole_limb(&self, body: &Articulation) -> bool {
        let Some(limb) = &self.limb else { return false };
        limb.segment_count == body.chains[limb.chain].segments.len()
    }

    /// Where its bone should be, given how the trunk has `carried` the limb. At less than full weight
    /// a hand goes along with the trunk, but a foot does not.
    pub fn wanted_position(&self, chain: &Chain, carried: &Transform) -> Vec3 {
        let in_clip = self.clip_pose.position;
        let from = if chain.is_leg { in_clip } else { carried.point(in_clip) };
        from.lerp(self.effector.target.position, self.effector.position_weight)
    }

    /// Adds its constraints for the trunk's next step.
    pub fn constrain(&self, body: &Articulation, trunk: &mut Trunk) {
        match &self.limb {
            Some(limb) => self.constrain_comfort_zone(body, limb, trunk),
            None => self.constrain_bone(body, trunk),
        }
    }

    /// Asks the trunk to take the bone itself to the target.
    fn constrain_bone(&self, body: &Articulation, trunk: &mut Trunk) {
        let effector = &self.effector;
        let carried = trunk.movement(self.mount);

        let weight = effector.position_weight * effector.pull;
        if weight > TUNING.min_weight {
            let position = (carried * self.clip_pose).position;
            let wanted = self.clip_pose.position.lerp(effector.target.position, weight);
            let error = (wanted - position) / body.size;
            for axis in Vec3::AXES {
                let constraint = component_constraint(error, axis, weight);
                trunk.constrain_point(self.mount, position, axis, constraint);
            }
        }

        let weight = effector.rotation_weight * effector.pull;
        if weight > TUNING.min_weight {
            let wanted = effector.rotation_from(self.clip_pose.rotation, weight);
            let error = scaled_axis_of(wanted * carried.rotation.conjugate());
            for axis in Vec3::AXES {
                let constraint = component_constraint(error, axis, weight);
                trunk.constrain_rotation(self.mount, axis, constraint);
            }
        }
    }

    /// Asks the trunk to carry the limb's comfort zone to the target.
    fn constrain_comfort_zone(&self, body: &Articulation, limb: &EffectorLimb, trunk: &mut Trunk) {
        let carried = trunk.movement(self.mount);
        let root = carried.point(limb.measured.root);
        let wanted = self.wanted_position(&body.chains[limb.chain], &carried);
        let (direction, distance) = (wanted - root).normalize_and_length();
        if self.effector.pull <= 0.0 || distance <= 0.0 {
            return;
        }
        let ComfortZone { min_distance, max_distance, max_angle } = limb.comfort;
        let softness = self.effector.pull.recip();
        // The direction flips as a target passes through the root, so it counts for less near there.
        let root_fade = ramp(0.0, min_distance, distance);

        let too_far = (distance - max_distance) / body.size;
        trunk.constrain_point(self.mount, root, direction, Constraint::soft(too_far, softness));
        let too_near = root_fade * (min_distance - distance) / body.size;
        trunk.constrain_point(self.mount, root, -direction, Constraint::soft(too_near, softness));

        let cone_axis = carried.rotation * limb.measured.cone_axis;
        let is_near_rim = direction.dot(cone_axis) < (max_angle - MAX_STEP).max(0.0).cos();
        if is_near_rim {
            let (axis, angle) = scaled_axis_between(cone_axis, direction).normalize_and_length();
            // Likewise, the axis flips straight behind the cone.
            let behind_fade = smoothstep(PI, max_angle.midpoint(PI), angle);
            let too_wide = (angle - max_angle) * root_fade * behind_fade;
            trunk.constrain_rotation(self.mount, axis, Constraint::soft(too_wide, softness));
        }
    }

    /// Poses its limb, once the trunk has been written. `trunk` is `None` if that has not moved.
    pub fn solve_limb(&self, body: &Articulation, trunk: Option<&Trunk>, pose: &mut Pose) {
        let Some(limb) = &self.limb else { return };
        let carried = trunk.map_or(Transform::IDENTITY, |trunk| trunk.movement(self.mount));
        self.position_bone(body, limb, &carried, pose);
        self.rotate_hand_or_foot(body, limb, pose);
    }

    fn position_bone(
        &self,
        body: &Articulation,
        limb: &EffectorLimb,
        carried: &Transform,
        pose: &mut Pose,
    ) {
        let Effector { bone, target, position_weight, .. } = self.effector;
        let chain = &body.chains[limb.chain];
        let position = pose.transform(bone).position;
        // Blending toward a point that is out of reach would snap the limb as that came into reach.
        let root = pose.transform(body.links[chain.segments[0]].bone).position;
        let offset = target.position - root;
        let excess = offset - offset.clamp_length_max(limb.measured.max_length);
        let wanted = position.lerp(target.position - excess, position_weight);

        let is_as_measured =
            carried.point(self.clip_pose.position).abs_diff_eq(position, 1e-6 * body.size);
        if is_as_measured {
            let wanted = limb.measured.clamp_to_cone(carried.local_point(wanted));
            limb.measured.reach(wanted, carried.rotation, pose);
        } else {
            let measured = MeasuredLimb::new(body, chain, limb.segment_count, position, pose);
            measured.reach(measured.clamp_to_cone(wanted), Quat::IDENTITY, pose);
        }
    }

    /// If its bone is on a hand or a foot, rotates that toward the target, within the joint's limit.
    fn rotate_hand_or_foot(&self, body: &Articulation, limb: &EffectorLimb, pose: &mut Pose) {
        let Effector { bone, rotation_weight, .. } = self.effector;
        let chain = &body.chains[limb.chain];
        let Some(end) = chain.end else { return };
        let should_rotate = chain.is_leg || rotation_weight > 0.0;
        if !should_rotate || body.owner(bone) != Some(end) {
            return;
        }
        let link = &body.links[end];
        let current = pose.transform(bone);
        // A foot keeps the clip's rotation unless the effector rotates it. A hand follows its arm.
        let from = if chain.is_leg { self.clip_pose.rotation } else { current.rotation };
        let unlimited = self.effector.rotation_from(from, rotation_weight)
            * from
            * current.rotation.conjugate();

        let last_segment = &body.links[chain.segments[limb.segment_count - 1]];
        let neutral = last_segment.movement(pose).rotation * link.along;
        let direction = link.movement(pose).rotation * link.along;
        let wanted = unlimited * direction;
        let max_angle = link.joint.limit.max(neutral.angle_between(direction));
        let swing = limit_rotation(scaled_axis_between(neutral, wanted), max_angle);
        let allowed = rotation_by(swing) * neutral;
        let limit_weight = if chain.is_leg { self.effector.weight() } else { 1.0 };
        let change = (scale_rotation(arc(wanted, allowed), limit_weight) * unlimited).normalize();

        if link.bone == bone {
            pose.rotate(link.bone, change);
        } else {
            // A finger stays on its target as the hand rotates, so the wrist has to move round it.
            let mut pinned = PinnedLimb::read(body, limb.chain, pose);
            pinned.target = current.position + change * (pinned.target - current.position);
            pinned.rotation = Some(change * pose.transform(link.bone).rotation);
            pinned.restore(body, pose);
        }
    }
}

/// A two-sided constraint on the component of `error` along `axis`.
#[inline]
fn component_constraint(error: Vec3, axis: Vec3, weight: f32) -> Constraint {
    let error = error.clamp_length_max(MAX_STEP);
    Constraint {
        error: error.dot(axis) * weight,
        is_one_sided: false,
        softness: weight.powi(TUNING.softness_exponent),
        total_error: error.length(),
    }
}
