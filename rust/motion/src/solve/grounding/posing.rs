//! Writes the result of grounding to the pelvis and the legs.

use super::input::{CharacterPlacement, MAX_FEET};
use super::knee::{Knee, KneeInput, straighten_knee};
use super::pelvis::PelvisOffset;
use super::target::FootTarget;
use crate::base::math::{ramp, rotation_by, scale_rotation};
use crate::rig::{GroundRig, Limb};
use crate::solve::LimbGoal;
use crate::{Pose, Transform};
use glam::Vec3;

struct Tuning {
    /// The fastest that a heel comes down again, once its leg can reach, in rad/s.
    heel_drop_rate: f32,
    /// The fastest that a stride lifts one. Until then, the whole foot comes up.
    heel_lift_rate: f32,
    /// Going down this gradient, a foot's swing is flattened fully.
    steep_descent: f32,
    /// A flattened swing keeps this much room over the ground, in L.
    flattened_room: f32,
    /// The fraction of the rest that it gives up.
    flattening: f32,
}

const TUNING: Tuning = Tuning {
    heel_drop_rate: 5.0,
    heel_lift_rate: 9.0,
    steep_descent: 0.4,
    flattened_room: 0.08,
    flattening: 0.75,
};

/// What is posed in one frame, in world space.
pub(super) struct Posing<'a> {
    pub rig: &'a GroundRig,
    pub placement: &'a CharacterPlacement,
    /// Where the clip has the pelvis.
    pub pelvis: Vec3,
    pub targets: &'a [FootTarget],
    /// Points uphill, and is as long as the rise over the run.
    pub gradient: Vec3,
    /// How far grounding has faded in.
    pub weight: f32,
    /// A stride moves the feet even where there is no ground.
    pub has_stride: bool,
    pub delta: f32,
}

/// What posing remembers between frames.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LegPoser {
    legs: [LegState; MAX_FEET],
}

#[derive(Clone, Copy, Debug, Default)]
struct LegState {
    /// How far the heel is lifted beyond the clip's pose, in radians.
    heel_lift: f32,
    knee: Knee,
}

impl LegPoser {
    /// Moves the pelvis by `offset`, and solves each leg for its target.
    pub fn pose(&mut self, input: &Posing, offset: &PelvisOffset, pose: &mut Pose) {
        let Posing { rig, placement, weight, .. } = *input;
        let up = placement.model.up();
        let to_skeleton = placement.skeleton.rotation.conjugate();
        let PelvisOffset { rise, tilt, .. } = *offset;
        if tilt != Vec3::ZERO {
            pose.rotate(rig.pelvis, rotation_by(to_skeleton * tilt * weight));
        }
        pose.translate(rig.pelvis, to_skeleton * up * (rise * weight / placement.scale));

        let tilt = Transform::about(input.pelvis, rotation_by(tilt));
        let delta = input.delta.max(0.0);
        let legs = input.targets.iter().zip(&rig.legs);
        for ((target, leg), state) in legs.zip(&mut self.legs) {
            let hip = tilt.point(target.hip) + up * rise;
            let least_lift = (state.heel_lift - TUNING.heel_drop_rate * delta).max(0.0);
            let mut most_lift = target.max_heel_lift();
            let mut raised = *target;
            if input.has_stride {
                most_lift = most_lift.min(state.heel_lift + TUNING.heel_lift_rate * delta);
                raised = target.raised_for(hip, up, most_lift.max(least_lift));
            }
            state.heel_lift = raised.heel_lift_for(hip).min(most_lift).max(least_lift);
            let ankle = raised.with_heel_lifted(hip, state.heel_lift);
            let clip = &target.clip_ankle;
            let mut position = clip.position.lerp(ankle.position, weight);
            if input.has_stride {
                let hip = target.hip.lerp(hip, weight);
                let heel_rise = (ankle.position - raised.ankle.position).dot(up) * weight;
                position = striding_ankle(input, target, position, hip);
                straighten_knee(&leg.limb, pose);
                let room = target.slack + (position - target.ankle.position).dot(up) - heel_rise;
                let knee = KneeInput { hip, ankle: position, room: room.max(0.0), delta };
                position = state.knee.steady(&knee, leg_segments(&leg.limb, placement, pose));
            }
            // Under a stride, a sole has turned to its slope by the time that it lands from a jump.
            let from = if input.has_stride { target.ankle.rotation } else { clip.rotation };
            let rotation = scale_rotation(ankle.rotation * from.conjugate(), weight) * from;
            let goal = LimbGoal {
                rotation: Some((to_skeleton * rotation).normalize()),
                ..LimbGoal::new(placement.skeleton_point(position))
            };
            leg.limb.reach(&goal, pose);
        }
    }
}

/// The lengths of a thigh and its shin, in metres.
fn leg_segments(leg: &Limb, placement: &CharacterPlacement, pose: &Pose) -> [f32; 2] {
    let [hip, knee, ankle] = leg.joints.map(|joint| pose.transform(joint).position);
    [hip.distance(knee), knee.distance(ankle)].map(|length| length * placement.scale)
}

/// Where a stride has an ankle that grounding alone would put at `ankle`.
fn striding_ankle(input: &Posing, target: &FootTarget, mut ankle: Vec3, hip: Vec3) -> Vec3 {
    let up = input.placement.model.up();
    if input.weight < 1.0 {
        // A foot that has landed from a jump is held at once, and none goes through the ground.
        let missing = target.ankle.position - ankle;
        let sunk = (missing.dot(up) - target.slack).max(0.0);
        ankle += missing.reject_from_normalized(up) + up * sunk;
    }
    let mut flattened = 0.0;
    if input.gradient.dot(target.pace) < 0.0 {
        // The stairs behind lift a trailing foot already, so the clip's own kick is mostly left out.
        let over_pelvis = (target.rise - (hip - target.hip).dot(up)).max(0.0);
        let spare = (target.slack - TUNING.flattened_room * target.leg_length).max(0.0);
        let descent = ramp(0.0, TUNING.steep_descent, input.gradient.length());
        flattened = over_pelvis.min(TUNING.flattening * spare) * descent * input.weight;
    }
    let slack = target.slack - flattened;
    FootTarget { slack, ..*target }.unfolded(ankle - up * flattened, hip, up)
}
