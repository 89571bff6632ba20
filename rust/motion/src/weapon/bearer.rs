//! A humanoid that carries guns: its hands, its size, where guns hang on it, and how it reaches them.
//!
//! Everything is in the skeleton's space and units.

use super::grasp::{Grasp, Hold};
use super::gun::Gun;
use super::hand::Hand;
use crate::base::math::{bounds_of, smoothstep};
use crate::rig::analyse::AimBones;
use crate::rig::{AimRig, BonePoint, Rig};
use crate::solve::LimbGoal;
use crate::{Pose, Transform};
use glam::{Quat, Vec3};
use std::f32::consts::FRAC_PI_2;

/// Lengths are in metres for a grown person, and angles are in radians. Vectors are outward on the
/// side of the firing hand, up and backward.
struct Tuning {
    /// From the shoulder to the wrist.
    arm_length: f32,
    /// How much the hand's size counts for a gun's, against the arm's.
    hand_weight: f32,
    /// Large hands make a gun at most this many times as large, or short arms could not hold it.
    max_hand_gain: f32,
    /// A pistol is at least this fraction of the size that the hand alone asks for.
    min_pistol_size: f32,
    /// How far a slim chest stands out before the shoulder joint, and the most that any adds.
    slim_chest: f32,
    max_shoulder_pad: f32,
    /// Half the width of the hips and half the depth of the trunk, where no skin shows them.
    hip_width: f32,
    trunk_depth: f32,
    /// The gap between a gun and the body.
    clearance: f32,
    /// How far a pistol's grip is under the waist.
    pistol_drop: f32,
    /// How far a long gun's grip is from the waist to the shoulder, as a fraction.
    sling_height: f32,
    /// How far it is from the spine to the shoulder, likewise.
    sling_outward: f32,
    /// How far such a gun leans, with its stock toward the firing shoulder.
    sling_tilt: f32,
    /// A second gun of a kind hangs this far from the first.
    second_pistol: Vec3,
    second_sling: Vec3,
    /// The hand's path bends toward this point from its shoulder, in arm lengths, to clear the hip.
    detour: Vec3,
    /// The elbow's pole from the shoulder, at a holster.
    elbow_pole: Vec3,
    /// The off hand's fingers start to close this far from their place.
    closing_distance: f32,
}

const TUNING: Tuning = Tuning {
    arm_length: 0.52,
    hand_weight: 0.3,
    max_hand_gain: 1.15,
    min_pistol_size: 0.9,
    slim_chest: 0.06,
    max_shoulder_pad: 0.06,
    hip_width: 0.18,
    trunk_depth: 0.13,
    clearance: 0.01,
    pistol_drop: 0.06,
    sling_height: 0.35,
    sling_outward: 0.35,
    sling_tilt: 0.5,
    second_pistol: Vec3::new(-0.01, 0.0, 0.11),
    second_sling: Vec3::new(-0.04, 0.0, 0.05),
    detour: Vec3::new(0.65, -0.8, -0.3),
    elbow_pole: Vec3::new(0.6, -0.2, 0.8),
    closing_distance: 0.12,
};

/// Where a gun's grip hangs at rest, if the gun has no thickness.
#[derive(Clone, Copy, Debug)]
struct Holster {
    bone: usize,
    /// Facing as the muzzle does.
    rest: Transform,
    /// Away from the body.
    outward: Vec3,
}

#[derive(Clone, Debug)]
pub struct Bearer {
    pub(super) hand: Hand,
    pub(super) off_hand: Option<Hand>,
    arms: AimRig,
    size: f32,
    /// How much farther the chest stands out before the shoulder joint than a slim one does.
    pub(super) shoulder_pad: f32,
    hip: Holster,
    back: Holster,
}

impl Bearer {
    /// `None` if the rig has no such hand on an arm. `skin` may be empty.
    pub fn new(rig: &Rig, skin: &[BonePoint], is_left_handed: bool) -> Option<Self> {
        let skeleton = &rig.skeleton;
        let side = if is_left_handed { -1.0 } else { 1.0 };
        let (hand_bone, _) = rig.hand(!is_left_handed)?;
        let arms = rig.aim(hand_bone, &AimBones::default())?;
        let [shoulder, elbow, wrist] = arms.weapon_arm.limb.joints.map(|bone| skeleton.at(bone));
        let arm_size = (shoulder.distance(elbow) + elbow.distance(wrist)) / TUNING.arm_length;
        let hand = Hand::find(rig, skin, side, arm_size)?;
        let off_hand = arms.off_arm.and_then(|_| Hand::find(rig, skin, -side, arm_size));
        let size =
            arm_size * (hand.size / arm_size).powf(TUNING.hand_weight).min(TUNING.max_hand_gain);
        if !size.is_normal() {
            return None;
        }

        let waist_bone = arms.spine[0];
        let pelvis = skeleton.carrier(waist_bone).unwrap_or(waist_bone);
        let waist = Transform { rotation: arms.body, position: skeleton.at(waist_bone) };
        let shoulder = waist.local_point(shoulder);
        let arm_roots = [Some(arms.weapon_arm), arms.off_arm].map(|arm| Some(arm?.limb.joints[0]));
        let is_trunk = |point: &&BonePoint| {
            let is_under = |top: &usize| skeleton.carries(*top, point.bone);
            point.bone < skeleton.len() && !arm_roots.iter().flatten().any(is_under)
        };
        // The far corner of the trunk's skin between two heights, outward and backward.
        let corner_between = |low: f32, high: f32| {
            let points = skin.iter().filter(is_trunk).map(|it| waist.local_point(it.position));
            let band = points.filter(|point| (low..high).contains(&point.y));
            bounds_of(band.map(|point| point.with_x(point.x * side))).map(|[_, high]| high)
        };
        let hips = corner_between(-shoulder.y / 2.0, shoulder.y / 4.0);
        let hip_width = hips.map_or(TUNING.hip_width * arm_size, |corner| corner.x);
        let trunk = corner_between(-shoulder.y / 2.0, shoulder.y * 0.8);
        let trunk_depth = trunk.map_or(TUNING.trunk_depth * arm_size, |corner| corner.z);

        let is_pocket = |point: &Vec3| {
            let offset = *point - shoulder;
            offset.truncate().length() < shoulder.x.abs() / 2.0
        };
        let pocket = skin.iter().map(|it| waist.local_point(it.position)).filter(is_pocket);
        let chest = pocket.map(|point| shoulder.z - point.z).fold(0.0, f32::max);
        let shoulder_pad =
            (chest / arm_size - TUNING.slim_chest).clamp(0.0, TUNING.max_shoulder_pad) * arm_size;

        let muzzle_down = Quat::from_rotation_x(-FRAC_PI_2);
        let beside_hip = Vec3::new(side * hip_width, -TUNING.pistol_drop * arm_size, 0.0);
        let hip = Holster {
            bone: pelvis,
            rest: waist * Transform { rotation: muzzle_down, position: beside_hip },
            outward: arms.body * Vec3::X * side,
        };
        // It lies flat with its top outward, so that the hand takes it as from a back pocket.
        let slung = Transform {
            rotation: Quat::from_rotation_z(-side * TUNING.sling_tilt)
                * Quat::from_rotation_y(-side * FRAC_PI_2)
                * muzzle_down,
            position: Vec3::new(
                shoulder.x * TUNING.sling_outward,
                shoulder.y * TUNING.sling_height,
                trunk_depth,
            ),
        };
        let bone = arms.spine[(arms.spine.len() - 1) / 2];
        let back = Holster { bone, rest: waist * slung, outward: arms.body * Vec3::Z };
        Some(Self { hand, off_hand, arms, size, shoulder_pad, hip, back })
    }

    /// The skeleton's units in one of the gun's, for that to suit it. A pistol need not be reached
    /// along, so it grows with the hand, which would otherwise hide it.
    pub fn scale_for(&self, gun: &Gun) -> f32 {
        let is_pistol = gun.points.foregrip == Some(gun.points.grip);
        let by_hand = self.hand.size * TUNING.min_pistol_size;
        gun.metres_per_unit * if is_pistol { self.size.max(by_hand) } else { self.size }
    }

    /// The skeleton's units in a metre of a long gun that suits it.
    pub fn size(&self) -> f32 {
        self.size
    }

    /// The bone of the firing hand.
    pub fn hand_bone(&self) -> usize {
        self.hand.bone
    }

    /// The bone that a holstered gun hangs from, and the gun's space in that bone's. `is_second`
    /// makes room for another gun of its kind.
    pub fn holster(&self, rig: &Rig, grasp: &Grasp, is_second: bool) -> (usize, Transform) {
        let (holster, step) = if grasp.is_pistol() {
            (&self.hip, TUNING.second_pistol)
        } else {
            (&self.back, TUNING.second_sling)
        };
        let mut place = holster.rest;
        place.position += holster.outward * (grasp.half_width + TUNING.clearance * self.size);
        if is_second {
            place.position += self.sided(step) * self.size;
        }
        (holster.bone, rig.skeleton.rest(holster.bone).inverse() * place * grasp.balance.inverse())
    }

    /// Where the firing hand's bone passes on its path to and from a holster: out at the side, with
    /// the fingers down.
    pub(super) fn detour(&self, pose: &Pose) -> Transform {
        let (shoulder, length) = self.arms.weapon_arm.limb.root_and_length(pose);
        let fingers_down = self.arms.body * Quat::from_rotation_x(-FRAC_PI_2);
        let turn = self.trunk_turn(pose);
        Transform {
            rotation: turn * fingers_down * self.hand.axes.conjugate(),
            position: shoulder + turn * self.sided(TUNING.detour) * length,
        }
    }

    /// Puts the firing hand's bone at `goal`, with its elbow `weight` of the way to pointing back.
    pub(super) fn reach(&self, goal: &Transform, weight: f32, pose: &mut Pose) {
        let arm = &self.arms.weapon_arm.limb;
        let (shoulder, length) = arm.root_and_length(pose);
        let pole = shoulder + self.trunk_turn(pose) * self.sided(TUNING.elbow_pole) * length;
        let goal = LimbGoal { rotation: Some(goal.rotation), ..LimbGoal::new(goal.position) };
        // The hand passes where the elbow was, so the elbow is carried along before it is swivelled.
        arm.reach(&goal, pose);
        let elbow = pose.transform(arm.joints[1]).position;
        arm.reach(&LimbGoal { pole: Some(elbow.lerp(pole, weight)), ..goal }, pose);
    }

    /// From 0 while the off hand is away from its place on the gun, to 1 when it is there.
    pub fn off_hand_nearness(&self, hold: &Hold, pose: &Pose) -> f32 {
        let (Some(hand), Some(place)) = (&self.off_hand, hold.off_hand) else { return 0.0 };
        let wanted = pose.transform(self.hand.bone) * hold.muzzle * place;
        let gap = wanted.position.distance(pose.transform(hand.bone).position);
        1.0 - smoothstep(0.5, 1.0, gap / (TUNING.closing_distance * self.size))
    }

    /// Closes each hand's fingers by its weight.
    pub fn close_fingers(&self, hold: &Hold, weight: f32, off_weight: f32, pose: &mut Pose) {
        hold.fingers.apply(&self.hand, weight, pose);
        if let Some(off_hand) = &self.off_hand {
            hold.off_fingers.apply(off_hand, off_weight, pose);
        }
    }

    /// A vector that is outward, up and backward, in the skeleton's space at rest.
    fn sided(&self, vector: Vec3) -> Vec3 {
        self.arms.body * vector.with_x(vector.x * self.hand.side)
    }

    fn trunk_turn(&self, pose: &Pose) -> Quat {
        pose.movement(self.back.bone).rotation
    }
}
