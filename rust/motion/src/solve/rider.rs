//! Seats a person on a mount: astride, with the feet in stirrups and the hands on the reins.
//!
//! The hips go with the saddle, and the chest stays nearly upright over them. The faster the mount goes,
//! the more the rider stands in the stirrups and leans forward, so the legs take up the bounce. All is
//! in the rider's skeleton's space. Tuning has its lengths in the rider's leg, and its angles in radians.

use super::LimbGoal;
use super::body::{FingerBone, straight_fingers};
use crate::Transform;
use crate::base::math::{lerp, ramp, rotation_by};
use crate::pose::Pose;
use crate::rig::analyse::AimBones;
use crate::rig::{Limb, Rig};
use glam::{Quat, Vec3};

struct Tuning {
    /// How far the hip joints are over the seat.
    seat_height: f32,
    /// The mount's pace at which the rider starts to rise out of the saddle, in √(g·h).
    rising_from: f32,
    /// The pace at which that is complete.
    rising_by: f32,
    /// How far it is.
    rise: f32,
    /// The fraction of the saddle's bounce that the legs then take up.
    absorbing: f32,
    /// The fraction of the saddle's tilt that the pelvis goes with.
    pelvis_follow: f32,
    /// The same for the chest.
    chest_follow: f32,
    /// How far the chest leans forward at a standstill, and at full speed.
    sitting_lean: f32,
    rising_lean: f32,
    /// How much farther it leans for each unit that the saddle comes up.
    bounce_lean: f32,
    /// The gap between an ankle and the mount's flank.
    ankle_gap: f32,
    /// The farthest that an ankle goes to the side.
    max_spread: f32,
    /// The distance from the seat to a stirrup.
    stirrup_length: f32,
    /// How far ahead of the seat that hangs.
    stirrup_ahead: f32,
    /// The direction in which the right knee points.
    knee: Vec3,
    /// How far the toes are turned out, and up.
    toe_out: f32,
    toe_up: f32,
    /// Where the right hand is from the seat, at a standstill and at full speed.
    sitting_hand: Vec3,
    rising_hand: Vec3,
    /// The direction in which the right elbow points.
    elbow: Vec3,
    /// How far a hand is turned in.
    hand_in: f32,
    /// How far each joint of a finger is closed.
    finger_curl: f32,
    /// How far the top of the head is over its joint.
    head_height: f32,
    /// The lowest that a rider ducks, as a fraction of the sitting height.
    min_ducked_height: f32,
    /// How far the chest leans for that, against a straight back. The pelvis leans less.
    ducking_lean: f32,
}

const TUNING: Tuning = Tuning {
    seat_height: 0.11,
    rising_from: 0.8,
    rising_by: 1.8,
    rise: 0.09,
    absorbing: 0.55,
    pelvis_follow: 0.6,
    chest_follow: 0.2,
    sitting_lean: 0.04,
    rising_lean: 0.6,
    bounce_lean: 0.5,
    ankle_gap: 0.07,
    max_spread: 0.72,
    stirrup_length: 0.72,
    stirrup_ahead: 0.1,
    knee: Vec3::new(0.75, 0.2, -1.0),
    toe_out: 0.25,
    toe_up: 0.15,
    sitting_hand: Vec3::new(0.12, 0.32, -0.36),
    rising_hand: Vec3::new(0.12, 0.33, -0.6),
    elbow: Vec3::new(0.45, -0.6, 0.65),
    hand_in: 0.35,
    finger_curl: 1.05,
    head_height: 0.3,
    min_ducked_height: 0.6,
    ducking_lean: 1.45,
};

/// A mount at one moment, and what the game has changed of it.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    /// Where the rider sits, with −Z ahead.
    pub seat: Transform,
    /// The axes of the mount's root.
    pub upright: Quat,
    /// How far the seat is over its place at rest.
    pub bounce: f32,
    /// Half the width of the mount under it.
    pub half_width: f32,
    /// Its speed, in √(g·h). In a jump it counts as its fastest.
    pub pace: f32,
    /// The height of a roof over the seat. It is infinite if there is none.
    pub headroom: f32,
    /// Scales the length of the stirrups.
    pub stirrup_scale: f32,
    /// Added to where the hands are, in the seat's axes.
    pub rein_offset: Vec3,
}

#[derive(Clone, Debug)]
struct RiderArm {
    limb: Limb,
    /// −1 on the left and 1 on the right.
    side: f32,
    /// In the hand's own space: −Z along the fingers, and +Y on the thumb's side.
    axes: Quat,
    fingers: Vec<FingerBone>,
}

/// The bones that riding uses.
#[derive(Clone, Debug)]
pub struct RiderRig {
    /// Takes −Z to the rider's forward and +Y to its up.
    pub facing: Quat,
    /// Between the hip joints, at rest.
    pub hips: Vec3,
    leg_length: f32,
    /// From the seat to the top of the head.
    pub sitting_height: f32,
    pelvis: usize,
    /// The left, and then the right.
    legs: [Limb; 2],
    /// From the waist to the chest.
    spine: Vec<usize>,
    head: Option<usize>,
    arms: Vec<RiderArm>,
    /// All that lie between the pelvis and those.
    bones: Vec<usize>,
}

impl RiderRig {
    /// `None` unless the rig stands on two legs.
    pub fn new(rig: &Rig) -> Option<Self> {
        let skeleton = &rig.skeleton;
        let origin = rig.stance.position;
        let ground = rig.ground(&rig.ankles(origin), origin)?;
        let [first, second] = ground.legs[..] else { return None };
        let mut legs = [first.limb, second.limb];
        let rightward = |limb: &Limb| skeleton.at(limb.joints[0]).dot(rig.facing * Vec3::X);
        legs.sort_by(|a, b| rightward(a).total_cmp(&rightward(b)));
        let [hip, knee, ankle] = legs[0].joints.map(|joint| skeleton.at(joint));

        let arm_on = |side: f32| {
            let (hand, axes) = rig.hand(side > 0.0)?;
            let limb = rig.aim(hand, &AimBones::default())?.weapon_arm.limb;
            let forearm = (skeleton.at(hand) - skeleton.at(limb.joints[1])).normalize_or_zero();
            Some(RiderArm { limb, side, axes, fingers: straight_fingers(skeleton, hand, forearm) })
        };
        let arms: Vec<RiderArm> = [-1.0, 1.0].into_iter().filter_map(arm_on).collect();
        let aim = arms.first().and_then(|arm| rig.aim(arm.limb.joints[2], &AimBones::default()));
        let head = aim.as_ref().and_then(|aim| Some(aim.head.as_ref()?.joints.last()?.bone));
        let spine = aim.map_or(Vec::new(), |aim| aim.spine);

        let ends = legs.iter().chain(arms.iter().map(|arm| &arm.limb)).map(|limb| limb.joints[2]);
        let ends: Vec<usize> = ends.chain(head).collect();
        let pelvis = skeleton.common_carrier(&[&ends[..], &[ground.pelvis]].concat())?;
        let is_used = |&bone: &usize| {
            bone != pelvis
                && skeleton.carries(pelvis, bone)
                && ends.iter().any(|&end| skeleton.carries(bone, end))
        };
        let leg_length = hip.distance(knee) + knee.distance(ankle);
        let back = head.map_or(leg_length, |head| skeleton.at(head).distance(hip));
        Some(Self {
            facing: rig.facing,
            hips: hip.midpoint(skeleton.at(legs[1].joints[0])),
            leg_length,
            sitting_height: back + (TUNING.seat_height + TUNING.head_height) * leg_length,
            pelvis,
            bones: skeleton.order().iter().copied().filter(is_used).collect(),
            legs,
            spine,
            head,
            arms,
        })
    }

    /// The lowest roof over the seat that it can duck under.
    pub fn ducked_height(&self) -> f32 {
        TUNING.min_ducked_height * self.sitting_height
    }

    /// Poses the rider wholly. Blend the result with what was there to fade it.
    pub fn pose(&self, mount: &Mount, pose: &mut Pose) {
        for &bone in &self.bones {
            pose.set_local(bone, pose.skeleton().local(bone));
        }
        let length = self.leg_length;
        let rising = ramp(TUNING.rising_from, TUNING.rising_by, mount.pace);
        let lean = lerp(TUNING.sitting_lean, TUNING.rising_lean, rising)
            + TUNING.bounce_lean * (mount.bounce / length).clamp(-0.3, 0.3);
        let ducking =
            (mount.headroom / self.sitting_height).clamp(TUNING.min_ducked_height, 1.0).acos();
        let lean = lean.max(TUNING.ducking_lean * ducking);
        let leaning = |follow: f32, lean: f32| {
            mount.upright.lerp(mount.seat.rotation, follow)
                * rotation_by(Vec3::NEG_X * lean)
                * self.facing.conjugate()
        };
        let rise = TUNING.rise * length;
        let over_seat = TUNING.seat_height * length
            + rising * (rise - TUNING.absorbing * mount.bounce).clamp(0.0, 2.0 * rise);
        let pelvis = leaning(TUNING.pelvis_follow, 0.6 * lean);
        let hips = mount.seat.point(Vec3::Y * over_seat);
        let movement = Transform { rotation: pelvis, position: hips - pelvis * self.hips };
        pose.blend_transform(self.pelvis, &(movement * pose.rest(self.pelvis)), 1.0);

        let chest = leaning(TUNING.chest_follow, lean);
        for (index, &bone) in
            self.spine.iter().enumerate().filter(|(_, bone)| **bone != self.pelvis)
        {
            let along = (index + 1) as f32 / self.spine.len() as f32;
            pose.set_rotation_from_rest(bone, pelvis.lerp(chest, along));
        }
        if let Some(head) = self.head {
            pose.set_rotation_from_rest(head, leaning(0.0, 0.2 * lean));
        }
        for (leg, side) in self.legs.iter().zip([-1.0, 1.0]) {
            self.pose_leg(leg, side, mount, pose);
        }
        for arm in &self.arms {
            self.pose_arm(arm, rising, mount, pose);
        }
    }

    /// The bones that it poses, each after those that carry it.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let fingers = self.arms.iter().flat_map(|arm| &arm.fingers).map(|finger| finger.bone);
        std::iter::once(self.pelvis).chain(self.bones.iter().copied()).chain(fingers)
    }

    fn pose_leg(&self, leg: &Limb, side: f32, mount: &Mount, pose: &mut Pose) {
        let length = self.leg_length;
        let spread = (mount.half_width / length + TUNING.ankle_gap).min(TUNING.max_spread);
        let reach = TUNING.stirrup_length * mount.stirrup_scale;
        let drop = (reach * reach - 0.5 * spread * spread).max(0.0).sqrt();
        let stirrup = Vec3::new(side * spread, -drop, -TUNING.stirrup_ahead) * length;
        let foot = mount.seat.rotation
            * rotation_by(Vec3::new(TUNING.toe_up, -side * TUNING.toe_out, 0.0));
        let knee =
            TUNING.knee * Vec3::new(side, 1.0, 1.0) * length + Vec3::X * (side * mount.half_width);
        let goal = LimbGoal {
            rotation: Some(foot * self.facing.conjugate() * pose.rest(leg.joints[2]).rotation),
            pole: Some(mount.seat.point(knee)),
            ..LimbGoal::new(mount.seat.point(stirrup))
        };
        leg.reach(&goal, pose);
    }

    fn pose_arm(&self, arm: &RiderArm, rising: f32, mount: &Mount, pose: &mut Pose) {
        let mirror = Vec3::new(arm.side, 1.0, 1.0);
        let [shoulder, _, wrist] = arm.limb.joints;
        let place = TUNING.sitting_hand.lerp(TUNING.rising_hand, rising) * mirror * self.leg_length;
        let hand = mount.upright * rotation_by(Vec3::Y * (arm.side * TUNING.hand_in));
        let elbow = mount.upright * (TUNING.elbow * mirror * self.leg_length);
        let goal = LimbGoal {
            rotation: Some(hand * arm.axes.conjugate()),
            pole: Some(pose.transform(shoulder).position + elbow),
            softness: 0.05,
            ..LimbGoal::new(mount.seat.point(place + mount.rein_offset))
        };
        arm.limb.reach(&goal, pose);
        let turn = pose.movement(wrist).rotation;
        for &FingerBone { bone, joints } in &arm.fingers {
            let curl = rotation_by(hand * Vec3::Y * (arm.side * joints * TUNING.finger_curl));
            pose.set_rotation_from_rest(bone, curl * turn);
        }
    }
}
