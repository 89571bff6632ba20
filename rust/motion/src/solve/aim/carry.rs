//! Where a weapon is carried: raised from any clip, lowered, level, and clear of walls and the body.
//!
//! Poses are in the skeleton's space. The stance is built from the shoulders and the arm's length, so
//! it fits any character and needs no clip of its own.

use super::bearing::{Bearing, rotation_facing};
use super::follower::TargetTracking;
use super::weapon::AimInput;
use crate::base::math::{eased, lerp, rotation_by, scale_rotation, scaled_axis_between};
use crate::pose::Fade;
use crate::rig::{AimRig, Arm, Limb};
use crate::solve::LimbGoal;
use crate::{Pose, Transform};
use glam::{Quat, Vec3};

/// Where the barrel passes the weapon arm's shoulder, in lengths of that arm.
struct BarrelOffset {
    /// Toward the other shoulder.
    inward: f32,
    /// Above the shoulder.
    up: f32,
}

impl BarrelOffset {
    fn lerp(&self, other: &Self, weight: f32) -> Self {
        Self {
            inward: lerp(self.inward, other.inward, weight),
            up: lerp(self.up, other.up, weight),
        }
    }
}

/// Lengths are in those of the weapon arm, and angles are in radians.
struct Tuning {
    /// Where the barrel of a weapon in one hand is.
    one_handed_barrel: BarrelOffset,
    /// Where the barrel of a weapon in two hands is.
    two_handed_barrel: BarrelOffset,
    /// Where the barrel of a pistol in two hands is.
    pistol_barrel: BarrelOffset,
    /// How far ahead of the shoulder its wrist is.
    pistol_wrist: f32,
    /// How far the chest stands side-on for it.
    pistol_side_on_angle: f32,
    /// How far ahead of the shoulder the wrist is, with one hand.
    one_handed_wrist: f32,
    /// The least that it is ahead with two hands, where the stock's length decides.
    min_two_handed_wrist: f32,
    /// The most that it is ahead with two hands.
    max_two_handed_wrist: f32,
    /// A butt rests this far ahead of the shoulder joint.
    shoulder_pad: f32,
    /// How far the chest stands side-on for two hands.
    side_on_angle: f32,
    /// The same for a seated weapon, whose foregrip was not placed for these arms.
    seated_side_on_angle: f32,
    /// The least that its wrist is ahead, so that a short stock does not fold the wrists.
    min_seated_wrist: f32,
    /// The right elbow's pole from its shoulder: outward, up and backward.
    elbow_pole: Vec3,

    /// How far below level a lowered weapon points.
    lowered_pitch: f32,
    /// How far across the body it points.
    lowered_yaw: f32,

    /// The gap that a muzzle keeps from a wall.
    wall_gap: f32,
    /// The most that a weapon is drawn back from a wall, before it dips instead.
    max_wall_pullback: f32,
    /// The most that it dips.
    max_wall_dip: f32,
    /// Seconds in which it retreats by half of what a wall needs.
    wall_retreat_half_life: f32,
    /// Seconds in which it comes halfway back.
    wall_return_half_life: f32,

    /// A clip does not hold a weapon ready if that points farther than this from the front.
    max_ready_angle: f32,
    /// Nor does it if the wrist hangs this far under its shoulder.
    max_ready_drop: f32,
    /// Seconds for which it then counts as not ready, so that an arm's swing does not undo that.
    unready_time: f32,
    /// A clip does not hold a weapon in both hands if the off hand is this far from its grip.
    max_grip_gap: f32,
    /// A trunk lies or rolls if the cosine of its angle from upright is less than this.
    min_upright_cosine: f32,
}

const TUNING: Tuning = Tuning {
    one_handed_barrel: BarrelOffset { inward: 0.15, up: 0.12 },
    two_handed_barrel: BarrelOffset { inward: 0.12, up: 0.02 },
    pistol_barrel: BarrelOffset { inward: 0.28, up: 0.25 },
    pistol_wrist: 0.8,
    pistol_side_on_angle: 0.2,
    one_handed_wrist: 0.85,
    min_two_handed_wrist: 0.42,
    max_two_handed_wrist: 0.8,
    shoulder_pad: 0.1,
    side_on_angle: 0.65,
    seated_side_on_angle: 0.78,
    min_seated_wrist: 0.56,
    elbow_pole: Vec3::new(0.5, -1.0, -0.1),

    lowered_pitch: 0.65,
    lowered_yaw: 0.55,

    wall_gap: 0.1,
    max_wall_pullback: 0.12,
    max_wall_dip: 1.4,
    wall_retreat_half_life: 0.015,
    wall_return_half_life: 0.08,

    max_ready_angle: 1.05,
    max_ready_drop: 0.85,
    unready_time: 1.5,
    max_grip_gap: 0.4,
    min_upright_cosine: 0.35,
};

/// A weapon is tested against the trunk at the ends of this many equal parts of its length.
const TRUNK_TEST_SEGMENTS: usize = 6;

/// How a weapon is handled. Lengths are in the skeleton's units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Handling {
    /// Which of the target's movements are followed with no lag.
    pub tracking: TargetTracking,
    /// Whether the arms take the weapon up themselves, whatever the clip does with them.
    pub raises: bool,
    /// Whether they do so over a clip that does not hold it toward the front.
    pub raises_if_needed: bool,
    /// Whether it was seated in the palm from its mesh, so that no clip holds it properly.
    pub is_seated: bool,
    /// 1 for a weapon that two hands hold out at arm's length, and 0 for one at the shoulder.
    pub pistol: f32,
    /// How far the butt is under the barrel. It is the butt that is raised to the shoulder.
    pub butt_drop: f32,
    /// Whether it points down and across the body, instead of at the target.
    pub is_lowered: bool,
    /// The roll to hold it at, in radians to the left. `None` keeps the clip's.
    pub cant: Option<f32>,
    /// The weapon's length from its muzzle to its butt, or 0 if that is not known.
    pub length: f32,
    /// The radius of the trunk.
    pub girth: f32,
    /// How far along [`super::Aim::wall_ray`] a wall is.
    pub wall: Option<f32>,
}

/// A weapon as aiming and recoil have left it.
pub(super) struct AimedWeapon {
    pub muzzle: Transform,
    /// Faces the direction of the aim, with no roll.
    pub aim_rotation: Quat,
    /// How far aiming has faded in.
    pub aim_weight: f32,
}

/// How a weapon for two hands is held while it is not in use.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rest {
    AsInClip,
    CarriedLow,
    InOneHand,
}

/// What carrying a weapon remembers between frames.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WeaponCarry {
    /// How far the arms have taken the weapon over from the clip.
    raised: Fade,
    lowered: Fade,
    /// Seconds for which the clip still counts as not holding the weapon ready.
    unready_time_left: f32,
    /// Seconds for which it still counts as swinging the weapon in one hand.
    swinging_time_left: f32,
    /// How much less far the weapon must reach, because of a wall.
    wall_retreat: f32,
    /// From beside the shoulder to just past the muzzle, before any retreat from a wall.
    pub wall_ray: Option<(Vec3, Vec3)>,
}

impl WeaponCarry {
    /// Notes whether the clip holds the weapon ready. `input` and `pose` are as it has left them.
    pub fn observe_clip(&mut self, rig: &AimRig, input: &AimInput, delta: f32, pose: &Pose) {
        let muzzle = &input.muzzle;
        let arm = &rig.weapon_arm.limb;
        let (shoulder, length) = arm.root_and_length(pose);
        let wrist_drop =
            (shoulder - pose.transform(arm.joints[2]).position).dot(rig.body * Vec3::Y);
        let forward_cosine = (muzzle.rotation * Vec3::NEG_Z).dot(rig.body * Vec3::NEG_Z);
        let is_ready = forward_cosine > TUNING.max_ready_angle.cos()
            && wrist_drop < TUNING.max_ready_drop * length;
        self.unready_time_left =
            if is_ready { (self.unready_time_left - delta).max(0.0) } else { TUNING.unready_time };

        let gap = rig.off_arm.zip(input.grip).map_or(0.0, |(off_arm, grip)| {
            pose.transform(off_arm.limb.joints[2]).position.distance(grip.position)
        });
        let is_behind =
            (pose.transform(arm.joints[2]).position - shoulder).dot(rig.body * Vec3::Z) > 0.0;
        let is_swinging = gap > TUNING.max_grip_gap * length && (!is_ready || is_behind);
        self.swinging_time_left = if is_swinging {
            TUNING.unready_time
        } else {
            (self.swinging_time_left - delta).max(0.0)
        };
    }

    /// How a weapon with a grip is held while it is neither aimed nor lowered. An off hand that
    /// followed a swinging weapon would pass through the body.
    pub fn at_rest(&self, rig: &AimRig, handling: &Handling, pose: &Pose) -> Rest {
        if !handling.is_seated && self.swinging_time_left == 0.0 {
            return Rest::AsInClip;
        }
        let shoulder = pose.transform(rig.weapon_arm.collar.unwrap_or(rig.chest())).position;
        let trunk = (shoulder - pose.transform(rig.spine[0]).position).try_normalize();
        let up = rig.body * Vec3::Y;
        if trunk.is_none_or(|trunk| trunk.dot(up) > TUNING.min_upright_cosine) {
            Rest::CarriedLow
        } else {
            Rest::InOneHand
        }
    }

    /// Advances raising and lowering by `delta` seconds. Each takes `fade_time` in all.
    pub fn advance_fades(
        &mut self,
        handling: &Handling,
        is_aiming: bool,
        fade_time: f32,
        delta: f32,
    ) {
        let raises = handling.raises || (handling.raises_if_needed && self.unready_time_left > 0.0);
        self.raised.switch(raises && (is_aiming || handling.is_lowered), fade_time, delta);
        self.lowered.switch(handling.is_lowered, fade_time, delta);
    }

    /// Whether the arms have begun to take the weapon over from the clip.
    pub fn is_raised(&self) -> bool {
        self.raised.eased() > 0.0
    }

    /// Rotates the chest from where the clip has it to a shooter's stance. `two_handed` is 0 for one
    /// hand, and 1 for two.
    pub fn take_stance(&self, rig: &AimRig, handling: &Handling, two_handed: f32, pose: &mut Pose) {
        let Some(off_arm) = rig.off_arm.filter(|_| self.is_raised()) else {
            return;
        };
        let side = weapon_side(rig, pose);
        let up = rig.body * Vec3::Y;
        let top_of = |arm: Arm| pose.transform(arm.collar.unwrap_or(arm.limb.joints[0])).position;
        let weapon_shoulder = top_of(rig.weapon_arm);
        let off_shoulder = top_of(off_arm);
        let shoulder_line = (weapon_shoulder - off_shoulder).reject_from_normalized(up);
        let shouldered =
            if handling.is_seated { TUNING.seated_side_on_angle } else { TUNING.side_on_angle };
        let angle = lerp(shouldered, TUNING.pistol_side_on_angle, handling.pistol);
        let side_on = rotation_by(up * (-side * angle * two_handed));
        let wanted_line = side_on * rig.body * Vec3::X * side;
        let twist = scaled_axis_between(shoulder_line.normalize_or(wanted_line), wanted_line);
        let per_bone = rotation_by(twist * (self.raised.eased() / rig.spine.len() as f32));
        for &bone in &rig.spine {
            pose.rotate(bone, per_bone);
        }
    }

    /// Brings the weapon to the shoulder, pointing along `bearing`. `mount` is the muzzle in the
    /// hand's space, and `two_handed` is 0 for one hand, and 1 for two.
    pub fn raise(
        &self,
        rig: &AimRig,
        mount: &Transform,
        handling: &Handling,
        bearing: Bearing,
        two_handed: f32,
        pose: &mut Pose,
    ) {
        let weight = self.raised.eased();
        if weight == 0.0 {
            return;
        }
        let arm = &rig.weapon_arm.limb;
        let (shoulder, length) = arm.root_and_length(pose);
        let side = weapon_side(rig, pose);
        let hand_from_muzzle = mount.inverse();
        let wrist_to_muzzle = hand_from_muzzle.position.z;

        let stock = (handling.length - wrist_to_muzzle) / length + TUNING.shoulder_pad;
        let min_wrist =
            if handling.is_seated { TUNING.min_seated_wrist } else { TUNING.min_two_handed_wrist };
        let two_handed_wrist = stock.clamp(min_wrist, TUNING.max_two_handed_wrist);
        let two_handed_wrist = lerp(two_handed_wrist, TUNING.pistol_wrist, handling.pistol);
        let wrist_ahead = lerp(TUNING.one_handed_wrist, two_handed_wrist, two_handed) * length;
        let barrel = TUNING.two_handed_barrel.lerp(&TUNING.pistol_barrel, handling.pistol);
        let BarrelOffset { inward, up } = TUNING.one_handed_barrel.lerp(&barrel, two_handed);
        let height = up * length + handling.butt_drop * (1.0 - handling.pistol);
        let offset = Vec3::new(-side * inward * length, height, -wrist_ahead - wrist_to_muzzle);

        let rotation = rotation_facing(bearing, rig.body);
        let muzzle = Transform { rotation, position: shoulder + rotation * offset };
        move_hand(arm, &(muzzle * hand_from_muzzle), rotation, side, weight, pose);
    }

    /// Brings the off hand to its `grip` as the weapon is raised, so that its elbow hangs.
    pub fn raise_off_hand(&self, rig: &AimRig, grip: &Transform, weight: f32, pose: &mut Pose) {
        if let Some(arm) = rig.off_arm.filter(|_| self.is_raised()) {
            let side = -weapon_side(rig, pose);
            move_hand(&arm.limb, grip, rig.body, side, weight * self.raised.eased(), pose);
        }
    }

    /// The movement that rolls an aimed weapon to its cant, lowers it, and keeps it out of a wall.
    pub fn adjustment(
        &mut self,
        rig: &AimRig,
        weapon: &AimedWeapon,
        handling: &Handling,
        delta: f32,
        pose: &Pose,
    ) -> Transform {
        let arm = &rig.weapon_arm.limb;
        let (shoulder, length) = arm.root_and_length(pose);
        let muzzle = &weapon.muzzle;
        let back = muzzle.rotation * Vec3::Z;
        let level_up =
            (weapon.aim_rotation * Vec3::Y).reject_from_normalized(back).normalize_or(muzzle.up());
        let roll = handling.cant.map_or(0.0, |cant| {
            let wanted_up = rotation_by(back * cant) * level_up;
            let angle = muzzle.up().cross(wanted_up).dot(back).atan2(muzzle.up().dot(wanted_up));
            angle * weapon.aim_weight.max(self.raised.eased())
        });
        self.follow_wall(muzzle, shoulder, length, handling.wall, delta);
        let lowered = self.lowered.eased();
        if roll == 0.0 && self.wall_retreat == 0.0 && lowered == 0.0 {
            return Transform::IDENTITY;
        }

        // The weapon retreats by being drawn back, and beyond that by dipping about its butt.
        let wrist = pose.transform(arm.joints[2]).position;
        let weapon_length = handling.length.max((wrist - muzzle.position).dot(back));
        // A pistol has no butt at the shoulder, so the arms swing with it.
        let weapon_length =
            lerp(weapon_length, (shoulder - muzzle.position).dot(back), handling.pistol);
        let butt = muzzle.position + back * weapon_length;
        let pullback = self.wall_retreat.min(TUNING.max_wall_pullback * length);
        let dip_cosine = 1.0 - (self.wall_retreat - pullback) / weapon_length.max(1e-6);
        let dip = dip_cosine.max(0.0).acos().min(TUNING.max_wall_dip);

        // Lowering ends at a fixed pitch, unless the aim is lower already.
        let body_up = rig.body * Vec3::Y;
        let pitch = (-back.dot(body_up)).clamp(-1.0, 1.0).asin();
        let down = dip.max(lowered * (TUNING.lowered_pitch + pitch).max(0.0));
        let inward = weapon_side(rig, pose)
            * TUNING.lowered_yaw
            * (1.0 - handling.pistol)
            * lowered.max(dip / TUNING.max_wall_dip);
        let swing = rotation_by(body_up * inward) * rotation_by(back.cross(level_up) * down);
        Transform { position: back * pullback, ..Transform::IDENTITY }
            * Transform::about(butt, swing)
            * Transform::about(muzzle.position, rotation_by(back * roll))
    }

    /// Eases the retreat toward what a `wall` at that distance along the ray needs, and notes the ray.
    #[inline]
    fn follow_wall(
        &mut self,
        muzzle: &Transform,
        shoulder: Vec3,
        arm_length: f32,
        wall: Option<f32>,
        delta: f32,
    ) {
        let back = muzzle.rotation * Vec3::Z;
        // The ray starts beside the shoulder, which is surely on this side of the wall.
        let start = muzzle.position + back * (shoulder - muzzle.position).dot(back);
        let end = muzzle.position - back * (TUNING.wall_gap * arm_length);
        self.wall_ray = Some((start, end));

        let needed = wall.map_or(0.0, |wall| (start.distance(end) - wall).max(0.0));
        let half_life = if needed > self.wall_retreat {
            TUNING.wall_retreat_half_life
        } else {
            TUNING.wall_return_half_life
        };
        self.wall_retreat = lerp(self.wall_retreat, needed, eased(half_life, delta));
        if self.wall_retreat <= 1e-4 * arm_length {
            self.wall_retreat = 0.0;
        }
    }
}

/// 1 for a weapon in the right hand, and −1 in the left.
fn weapon_side(rig: &AimRig, pose: &Pose) -> f32 {
    let arm = &rig.weapon_arm.limb;
    let shoulder = pose.transform(arm.joints[0]).position;
    let other_bone = rig.off_arm.map_or(rig.chest(), |off_arm| off_arm.limb.joints[0]);
    1f32.copysign((shoulder - pose.transform(other_bone).position).dot(rig.body * Vec3::X))
}

/// Takes a hand `weight` of the distance to `wanted`, in a straight line. Its elbow goes down and
/// out in the axes of `facing`: to the right for a `side` of 1, and to the left for −1.
fn move_hand(
    arm: &Limb,
    wanted: &Transform,
    facing: Quat,
    side: f32,
    weight: f32,
    pose: &mut Pose,
) {
    let (shoulder, length) = arm.root_and_length(pose);
    let elbow = pose.transform(arm.joints[1]).position;
    let hand = pose.transform(arm.joints[2]);
    let pole = shoulder + facing * (TUNING.elbow_pole * Vec3::new(side, 1.0, 1.0) * length);
    let rotation = scale_rotation(wanted.rotation * hand.rotation.conjugate(), weight);
    let goal = LimbGoal {
        rotation: Some(rotation * hand.rotation),
        pole: Some(elbow.lerp(pole, weight)),
        ..LimbGoal::new(hand.position.lerp(wanted.position, weight))
    };
    arm.reach(&goal, pose);
}

/// The offset that takes a weapon, from its `wrist` to its `muzzle`, out of the trunk. The trunk is a
/// capsule of this `radius`, from just below the waist to between the shoulders.
pub(super) fn push_out_of_trunk(
    rig: &AimRig,
    wrist: Vec3,
    muzzle: Vec3,
    radius: f32,
    pose: &Pose,
) -> Vec3 {
    let arm = &rig.weapon_arm.limb;
    let waist = pose.transform(rig.spine[0]).position;
    let shoulder = pose.transform(arm.joints[0]).position;
    let off_shoulder =
        rig.off_arm.map_or(shoulder, |off_arm| pose.transform(off_arm.limb.joints[0]).position);
    let (axis, height) = (shoulder.midpoint(off_shoulder) - waist).normalize_and_length();
    let mut largest = Vec3::ZERO;
    for index in 0..=TRUNK_TEST_SEGMENTS {
        let point = wrist.lerp(muzzle, index as f32 / TRUNK_TEST_SEGMENTS as f32) - waist;
        let on_axis = axis * point.dot(axis).max(-radius).min(height);
        let (outward, distance) = (point - on_axis).normalize_and_length();
        let push = outward * (radius - distance).max(0.0);
        if push.length() > largest.length() {
            largest = push;
        }
    }
    largest
}
