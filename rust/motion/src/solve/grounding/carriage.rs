//! Poses a lean and a jump: the trunk and the arms in the pose, and the feet as targets for the legs.
//!
//! Lengths are in L, and angles in radians. Vectors are in world space.

use super::clip::ClipFoot;
use super::input::CharacterPlacement;
use super::jump::Jump;
use super::lean::Lean;
use crate::base::math::{eased, lerp, rotation_by, smoothstep};
use crate::rig::{GroundRig, StrideRig};
use crate::{Pose, Transform};
use glam::{Quat, Vec3};

struct Tuning {
    /// The fraction of a lean that the pelvis takes. The spine takes the rest.
    pelvis_share: f32,
    /// How far the hips move toward a lean of one radian.
    shift_per_lean: f32,
    /// How far the trunk bends forward as the hips sink by 1 L in a jump.
    bend_per_dip: f32,
    /// How far the hips move back for that, to keep the weight over the feet.
    shift_per_dip: f32,
    /// How far it bends forward over tucked legs.
    tuck_bend: f32,
    /// The hips sink no lower than this over the ankles.
    min_hip_height: f32,

    /// How high the leading foot is tucked, and the other.
    lead_tuck: f32,
    trail_tuck: f32,
    /// How far the leading foot is ahead of its hip in a standing jump, and in a running one.
    standing_split: f32,
    running_split: f32,
    /// A jump at this speed is a running one, in L/s.
    running_speed: f32,
    /// How far the trailing foot stays up in a running jump, as the other reaches for the ground.
    trail_lift: f32,
    /// The half-life of the change from one kind of jump to the other, in seconds.
    split_half_life: f32,
    /// How far the toes point down as it rises, and as it falls.
    rising_point: f32,
    falling_point: f32,
    /// How far hanging arms swing out as it rises, and as it falls.
    rising_spread: f32,
    falling_spread: f32,
    /// An arm hangs if its hand is this far under its shoulder, as a fraction of its length.
    hanging_drop: f32,
    /// It does not at all, as when it holds a weapon, at this fraction.
    raised_drop: f32,
}

const TUNING: Tuning = Tuning {
    pelvis_share: 0.65,
    shift_per_lean: 0.25,
    bend_per_dip: 1.5,
    shift_per_dip: 0.25,
    tuck_bend: 0.16,
    min_hip_height: 0.42,

    lead_tuck: 0.36,
    trail_tuck: 0.3,
    standing_split: 0.04,
    running_split: 0.27,
    running_speed: 4.0,
    trail_lift: 0.14,
    split_half_life: 0.08,
    rising_point: 0.7,
    falling_point: 0.2,
    rising_spread: 0.3,
    falling_spread: 0.65,
    hanging_drop: 0.75,
    raised_drop: 0.5,
};

/// What a character's carriage is made from in one frame.
pub(super) struct CarriageInput<'a> {
    pub rig: &'a StrideRig,
    pub ground: &'a GroundRig,
    pub placement: &'a CharacterPlacement,
    pub lean: &'a Lean,
    pub jump: &'a Jump,
    /// How much of the jump to show.
    pub jump_weight: f32,
    /// How far the stride has turned the pelvis.
    pub pelvis_yaw: Quat,
    /// The body's velocity over the ground, in m/s.
    pub velocity: Vec3,
}

/// What the pose for the air remembers between frames.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Carriage {
    /// The index of the foot that leads through the air.
    lead_foot: usize,
    /// How fast the body goes the way that its legs face, from −1 to 1 for a run.
    run: f32,
}

impl Carriage {
    pub fn pose(&mut self, input: &CarriageInput, feet: &mut [ClipFoot], pose: &mut Pose) {
        let air = input.jump.air_weight() * input.jump_weight;
        let jump_dip = input.jump.dip() * input.jump_weight;
        if air == 0.0 {
            // The foot that is higher as it leaves is the one that swings forward.
            self.lead_foot = usize::from(feet.len() == 2 && feet[1].lift > feet[0].lift);
        }
        if air == 0.0 && jump_dip == 0.0 && input.lean.tilt() == Vec3::ZERO {
            return;
        }
        let facing = input.placement.skeleton.rotation * input.rig.body * Vec3::NEG_Z;
        if air > 0.0 {
            self.place_feet(input, input.pelvis_yaw * facing, air, feet, pose);
            spread_arms(input, facing, air, pose);
        }
        let bend = TUNING.bend_per_dip * jump_dip + TUNING.tuck_bend * input.jump.tuck() * air;
        move_trunk(input, facing, bend, jump_dip, feet, pose);
    }

    /// Takes the feet `weight` of the way to their places in the air. `forward` is the legs'.
    fn place_feet(
        &mut self,
        input: &CarriageInput,
        forward: Vec3,
        weight: f32,
        feet: &mut [ClipFoot],
        pose: &Pose,
    ) {
        let ClipFoot { up, leg_length, delta, .. } = feet[0];
        let is_biped = feet.len() == 2;
        let speed = input.velocity.dot(forward) / (TUNING.running_speed * leg_length);
        self.run = lerp(self.run, speed.clamp(-1.0, 1.0), eased(TUNING.split_half_life, delta));
        let running = if is_biped { self.run.abs() } else { 0.0 };
        let split = lerp(TUNING.standing_split, TUNING.running_split, running);
        let tuck = input.jump.tuck();
        let point = lerp(TUNING.rising_point, TUNING.falling_point, input.jump.descent());
        let pointing = rotation_by(up.cross(forward) * point);

        for (index, (foot, leg)) in feet.iter_mut().zip(&input.ground.legs).enumerate() {
            let [hip, _, ankle] =
                leg.limb.joints.map(|it| input.placement.world_pose(pose.rest(it)));
            let under_hip = input.pelvis_yaw * (ankle.position - hip.position);
            let leads = index == self.lead_foot || !is_biped;
            let ahead = if leads { split } else { -split };
            let lift = if leads {
                TUNING.lead_tuck * tuck
            } else {
                lerp(TUNING.trail_lift * running, TUNING.trail_tuck, tuck)
            };
            // An untucked foot hangs to the clip's floor, so that it meets the ground as the body does.
            let place = foot.hip + under_hip + (forward * ahead) * leg_length;
            let height = ankle.position.dot(up) + lift * leg_length;
            let position = place + up * (height - place.dot(up));
            let rotation = pointing * input.pelvis_yaw * ankle.rotation;
            foot.blend_to(&Transform { rotation, position }, weight);
        }
    }
}

/// Swings hanging arms out to the sides, for balance.
fn spread_arms(input: &CarriageInput, facing: Vec3, weight: f32, pose: &mut Pose) {
    let to_skeleton = input.placement.skeleton.rotation.conjugate();
    let up = to_skeleton * input.placement.model.up();
    let forward = to_skeleton * facing;
    let spread = lerp(TUNING.rising_spread, TUNING.falling_spread, input.jump.descent()) * weight;
    for arm in &input.rig.arms {
        let (shoulder, length) = arm.root_and_length(pose);
        let drop = (shoulder - pose.transform(arm.joints[2]).position).dot(up) / length;
        let hanging = smoothstep(TUNING.raised_drop, TUNING.hanging_drop, drop);
        let from_middle = pose.rest(arm.joints[0]).position - pose.rest(input.rig.pelvis).position;
        let side = from_middle.dot(up.cross(forward)).signum();
        if hanging > 0.0 {
            pose.rotate(arm.joints[0], rotation_by(forward * (side * spread * hanging)));
        }
    }
}

/// Tilts the trunk by the lean and forward by `bend`, and lowers the hips. The feet stay.
fn move_trunk(
    input: &CarriageInput,
    facing: Vec3,
    bend: f32,
    jump_dip: f32,
    feet: &mut [ClipFoot],
    pose: &mut Pose,
) {
    let CarriageInput { rig, placement, .. } = *input;
    let ClipFoot { up, leg_length, .. } = feet[0];
    let lean = placement.model.rotation * input.lean.tilt();
    let is_erect = !rig.spine.is_empty();
    let mut tilt = Vec3::ZERO;
    let mut shift = Vec3::ZERO;
    if is_erect {
        tilt = up.cross(lean + facing * bend);
        let legs_facing = input.pelvis_yaw * facing;
        shift = lean * TUNING.shift_per_lean - legs_facing * (TUNING.shift_per_dip * jump_dip);
    }
    // A clip that crouches already has less room to sink in.
    let hip_height = (feet[0].hip.dot(up) - feet[0].floor_height()) / leg_length;
    let room = smoothstep(TUNING.min_hip_height, 1.0, hip_height);
    let offset = (shift - up * (jump_dip + input.lean.dip()) * room) * leg_length;

    let to_skeleton = placement.skeleton.rotation.conjugate();
    let pelvis = placement.world_point(pose.transform(rig.pelvis).position);
    pose.translate(rig.pelvis, to_skeleton * offset / placement.scale);
    if is_erect {
        pose.rotate(rig.pelvis, rotation_by(to_skeleton * tilt * TUNING.pelvis_share));
        let share = (1.0 - TUNING.pelvis_share) / rig.spine.len() as f32;
        for &bone in &rig.spine {
            pose.rotate(bone, rotation_by(to_skeleton * tilt * share));
        }
    }
    let movement = Transform::about(pelvis, rotation_by(tilt * TUNING.pelvis_share));
    for foot in feet {
        foot.hip = movement.point(foot.hip) + offset;
    }
}
