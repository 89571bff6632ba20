//! Where a weapon is carried: raised from any clip, lowered, level, and clear of walls and the body.
//!
//! Lengths are in those of the weapon arm, unless they say otherwise.

use super::bearing::{Bearing, facing};
use super::pursuit::Tracking;
use crate::base::math::{eased, lerp, partly, rotation_by, smoothstep, turn_between};
use crate::rig::{AimRig, Limb};
use crate::solve::LimbGoal;
use crate::{Bones, Pose};
use glam::{Quat, Vec3};

/// Where the barrel passes the weapon's shoulder, inward and up: for two hands, and for one.
const BARREL: [(f32, f32); 2] = [(0.12, 0.02), (0.15, 0.12)];
/// How far ahead of that shoulder the wrist is: with two hands at least and at most, and with one.
const WRIST: (f32, f32, f32) = (0.42, 0.8, 0.85);
/// A butt rests this far ahead of the shoulder joint.
const SHOULDER_PAD: f32 = 0.1;
/// How far the chest stands side-on for two hands, in radians.
const SIDE_ON: f32 = 0.65;
/// Where an elbow points from its shoulder: outward, up and forward.
const ELBOW: Vec3 = Vec3::new(0.5, -1.0, -0.1);
/// A lowered weapon points this far down and inward, in radians.
const READY: (f32, f32) = (0.65, 0.55);
/// At a wall, a weapon is drawn back by at most this much. It is then lowered, by up to these radians.
const GIVING_WAY: (f32, f32) = (0.12, 1.4);
/// The gap that a muzzle keeps from a wall.
const WALL_GAP: f32 = 0.1;
/// Seconds in which it gives half of the way that a wall needs, and comes half of the way back.
const WALL_HALF_LIVES: (f32, f32) = (0.015, 0.08);

/// How a weapon is handled. Lengths are in the skeleton's units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Handling {
    pub tracking: Tracking,
    /// Whether the arms take the weapon up themselves, whatever the clip does with them.
    pub raises: bool,
    pub is_lowered: bool,
    /// The roll to hold it at, in radians to the left. `None` keeps the clip's.
    pub cant: Option<f32>,
    /// The weapon's length from its muzzle to its butt, or 0 if that is not known.
    pub length: f32,
    /// The radius of the trunk.
    pub girth: f32,
    /// How far along [`super::Aim::reach`] a wall is.
    pub wall: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Carry {
    /// How far it has been raised, and lowered, from 0 to 1. `None` in the first frame.
    fades: Option<(f32, f32)>,
    /// How much shorter it must reach, for a wall.
    shortfall: f32,
    /// From the butt to just past the muzzle, as they were before it gave way.
    pub reach: Option<(Vec3, Vec3)>,
}

/// 1 for a weapon in the right hand, and −1 in the left.
fn side_of(rig: &AimRig, bones: &impl Bones) -> f32 {
    let [collar, chest] =
        [rig.weapon_arm.0.joints[0], rig.chest()].map(|it| bones.pose(it).position);
    let other = rig.off_arm.map_or(chest, |(arm, _)| bones.pose(arm.joints[0]).position);
    1f32.copysign((collar - other).dot(rig.body * Vec3::X))
}

impl Carry {
    /// `most` is the share of a fade that passes in this frame.
    pub fn fade(&mut self, handling: &Handling, is_aiming: bool, most: f32) {
        let goals = [handling.raises && (is_aiming || handling.is_lowered), handling.is_lowered];
        let [raised, lowered] = goals.map(|is_on| f32::from(u8::from(is_on)));
        let toward = |now: f32, goal: f32| now + (goal - now).clamp(-most, most);
        let now = self.fades.unwrap_or((raised, lowered));
        self.fades = Some((toward(now.0, raised), toward(now.1, lowered)));
    }

    pub fn raised(&self) -> f32 {
        smoothstep(0.0, 1.0, self.fades.unwrap_or_default().0)
    }

    pub fn lowered(&self) -> f32 {
        smoothstep(0.0, 1.0, self.fades.unwrap_or_default().1)
    }

    /// Turns the chest from where the clip has it to a shooter's stance. `hands` is 0 for one, and 1 for two.
    pub fn square_up(&self, rig: &AimRig, hands: f32, bones: &mut impl Bones) {
        let Some((off_arm, off_collar)) = rig.off_arm.filter(|_| self.raised() > 0.0) else {
            return;
        };
        let (arm, collar) = rig.weapon_arm;
        let (side, up) = (side_of(rig, bones), rig.body * Vec3::Y);
        let tops = [collar.unwrap_or(arm.joints[0]), off_collar.unwrap_or(off_arm.joints[0])];
        let across = bones.pose(tops[0]).position - bones.pose(tops[1]).position;
        let wanted = rotation_by(up * (-side * SIDE_ON * hands)) * rig.body * Vec3::X * side;
        let turn = turn_between(across.reject_from_normalized(up).normalize_or(wanted), wanted);
        let each = rotation_by(turn * (self.raised() / rig.spine.len() as f32));
        rig.spine.iter().for_each(|&bone| bones.turn(bone, each));
    }

    /// Brings the weapon to the shoulder, pointing along `bearing`. `mount` is the muzzle in the hand's space.
    pub fn raise(
        &self,
        rig: &AimRig,
        (mount, handling): (&Pose, &Handling),
        (bearing, hands): (Bearing, f32),
        bones: &mut impl Bones,
    ) {
        let (arm, weight) = (&rig.weapon_arm.0, self.raised());
        if weight == 0.0 {
            return;
        }
        let ((shoulder, length), side) = (arm.extent(bones), side_of(rig, bones));
        let (frame, hand) = (facing(bearing, rig.body), mount.inverse());
        let stock = (handling.length - hand.position.z) / length + SHOULDER_PAD;
        let ahead = lerp(WRIST.2, stock.clamp(WRIST.0, WRIST.1), hands) * length;
        let [inward, up] =
            [lerp(BARREL[1].0, BARREL[0].0, hands), lerp(BARREL[1].1, BARREL[0].1, hands)];
        let muzzle = Vec3::new(-side * inward * length, up * length, -ahead - hand.position.z);
        let wanted = Pose { rotation: frame, position: shoulder + frame * muzzle } * hand;
        self.reach_out(arm, &wanted, (frame, side), weight, bones);
    }

    /// Takes a hand to `wanted` in a straight line, with its elbow down and out on `side`.
    pub fn reach_out(
        &self,
        arm: &Limb,
        wanted: &Pose,
        (frame, side): (Quat, f32),
        weight: f32,
        bones: &mut impl Bones,
    ) {
        let ((shoulder, length), hand) = (arm.extent(bones), bones.pose(arm.joints[2]));
        let elbow = shoulder + frame * (ELBOW * Vec3::new(side, 1.0, 1.0) * length);
        let goal = LimbGoal {
            rotation: Some(
                partly(wanted.rotation * hand.rotation.conjugate(), weight) * hand.rotation,
            ),
            pole: Some(bones.pose(arm.joints[1]).position.lerp(elbow, weight)),
            ..LimbGoal::new(hand.position.lerp(wanted.position, weight))
        };
        arm.reach(&goal, bones);
    }

    /// Brings the off hand to its `grip` as the weapon is raised, so that its elbow hangs.
    pub fn support(&self, rig: &AimRig, grip: &Pose, weight: f32, bones: &mut impl Bones) {
        if let Some((arm, _)) = rig.off_arm.filter(|_| self.raised() > 0.0) {
            self.reach_out(
                &arm,
                grip,
                (rig.body, -side_of(rig, bones)),
                weight * self.raised(),
                bones,
            );
        }
    }

    /// How an aimed weapon must still move. `frame` faces the way that it is aimed, with no roll.
    pub fn adjust(
        &mut self,
        rig: &AimRig,
        (muzzle, frame): (&Pose, Quat),
        handling: &Handling,
        (aiming, delta): (f32, f32),
        bones: &impl Bones,
    ) -> Pose {
        let (arm, back) = (&rig.weapon_arm.0, muzzle.rotation * Vec3::Z);
        let ((shoulder, length), wrist) = (arm.extent(bones), bones.pose(arm.joints[2]).position);
        let up = (frame * Vec3::Y).reject_from_normalized(back).normalize_or(muzzle.up());
        let roll = handling.cant.map_or(0.0, |cant| {
            let wanted = rotation_by(back * cant) * up;
            muzzle.up().cross(wanted).dot(back).atan2(muzzle.up().dot(wanted))
                * aiming.max(self.raised())
        });
        let span = handling.length.max((wrist - muzzle.position).dot(back));
        let butt = muzzle.position + back * span;
        // A wall is felt for from beside the shoulder, which is surely on this side of it.
        let start = muzzle.position + back * (shoulder - muzzle.position).dot(back);
        let end = muzzle.position - back * (WALL_GAP * length);
        let needed = handling.wall.map_or(0.0, |wall| (start.distance(end) - wall).max(0.0));
        let half_life = if needed > self.shortfall { WALL_HALF_LIVES.0 } else { WALL_HALF_LIVES.1 };
        self.shortfall = lerp(self.shortfall, needed, eased(half_life, delta));
        self.shortfall *= f32::from(u8::from(self.shortfall > 1e-4 * length));
        self.reach = Some((start, end));
        if roll == 0.0 && self.shortfall == 0.0 && self.lowered() == 0.0 {
            return Pose::IDENTITY;
        }
        let drawn = self.shortfall.min(GIVING_WAY.0 * length);
        let ducked =
            (1.0 - (self.shortfall - drawn) / span.max(1e-6)).max(0.0).acos().min(GIVING_WAY.1);
        // From the aim, or from level if that is lower already.
        let pitch = (-back.dot(rig.body * Vec3::Y)).clamp(-1.0, 1.0).asin();
        let down = ducked.max(self.lowered() * (READY.0 + pitch).max(0.0));
        let inward = side_of(rig, bones) * READY.1 * self.lowered().max(ducked / GIVING_WAY.1);
        let swing = rotation_by(rig.body * Vec3::Y * inward) * rotation_by(back.cross(up) * down);
        Pose { position: back * drawn, ..Pose::IDENTITY }
            * Pose::about(butt, swing)
            * Pose::about(muzzle.position, rotation_by(back * roll))
    }
}

/// The push that takes a weapon out of the trunk, from its `wrist` to its `muzzle`.
pub(super) fn clear_of_trunk(
    rig: &AimRig,
    [wrist, muzzle]: [Vec3; 2],
    girth: f32,
    bones: &impl Bones,
) -> Vec3 {
    const SAMPLES: usize = 6;
    let waist = bones.pose(rig.spine[0]).position;
    let shoulder = bones.pose(rig.weapon_arm.0.joints[0]).position;
    let other = rig.off_arm.map_or(shoulder, |(arm, _)| bones.pose(arm.joints[0]).position);
    let (axis, height) = (shoulder.midpoint(other) - waist).normalize_and_length();
    let push = |sample: usize| {
        let point = wrist.lerp(muzzle, sample as f32 / SAMPLES as f32) - waist;
        let (away, distance) =
            (point - axis * point.dot(axis).max(-girth).min(height)).normalize_and_length();
        away * (girth - distance).max(0.0)
    };
    (0..=SAMPLES)
        .map(push)
        .fold(Vec3::ZERO, |most, it| if it.length() > most.length() { it } else { most })
}
