//! Brings a person's arms down from any rest pose, and swings them against the legs.
//!
//! Each arm is first rotated to hang straight down. The swing is built on that, so it is the same for a
//! model in a T-pose and one in an A-pose. The forelimbs of a level body only swing from where they rest.

use super::error::BodyError;
use super::targets::{BodyTargets, WalkRun};
use crate::base::math::{arc, rotation_by};
use crate::pose::Pose;
use crate::rig::{ArmBones, BodyBones, Skeleton};
use glam::{Quat, Vec3};

/// Angles are in radians.
struct Tuning {
    /// The least that a hanging arm stands out from the side.
    min_spread: f32,
    /// The most that it does.
    max_spread: f32,
    /// How much farther arms go out for balance in the air.
    air_spread: f32,
    /// The gap between a hanging wrist and the trunk, in lengths of the arm.
    wrist_gap: f32,
    /// An arm within this cosine of straight down was modelled hanging.
    hanging_cosine: f32,
    /// A forelimb that is this far out to the side, as a sine, was modelled in a T pose.
    outstretched_sine: f32,
    /// The direction in which such a right forelimb is carried: low, and ahead of the chest.
    forelimb_direction: Vec3,
    /// The collar bone's fraction of the rotation that brings the arm down.
    collar_fraction: f32,
    /// How far back of straight down the swing is centred.
    swing_bias: WalkRun,
    /// How far the elbow is bent in the middle of the swing.
    elbow_bend: WalkRun,
    /// How much more it bends for each radian that the arm swings forward.
    elbow_follow: WalkRun,
    /// The least that it is bent, as a fraction of its bend in a walk.
    min_elbow_bend: f32,
    /// How far the forearm rotates in toward the chest.
    inward_twist: WalkRun,
    /// How far a hanging hand turns in at the wrist.
    wrist_bend: f32,
    /// How far it trails for each radian that the arm swings forward.
    wrist_trail: f32,
    /// How far each joint of a straight finger curls.
    finger_curl: WalkRun,
    /// A finger is straight if each of its bones is within this cosine of the forearm.
    straight_finger_cosine: f32,
    /// A finger's first bone lies in the palm if it is longer than this fraction of the next two.
    palm_bone_length: f32,
    /// The fraction of a person's swing that the forelimbs of a level body make.
    forelimb_swing: f32,
    /// How far they are drawn back from rising ground.
    forelimb_tuck: f32,
}

const TUNING: Tuning = Tuning {
    min_spread: 0.14,
    max_spread: 0.6,
    air_spread: 0.5,
    wrist_gap: 0.1,
    hanging_cosine: 0.8,
    outstretched_sine: 0.75,
    forelimb_direction: Vec3::new(0.35, -0.7, -0.62),
    collar_fraction: 0.08,
    swing_bias: WalkRun { walk: 0.06, run: 0.26 },
    elbow_bend: WalkRun { walk: 0.33, run: 1.5 },
    elbow_follow: WalkRun { walk: 0.55, run: 0.3 },
    min_elbow_bend: 0.3,
    inward_twist: WalkRun { walk: 0.05, run: 0.35 },
    wrist_bend: 0.12,
    wrist_trail: 0.25,
    finger_curl: WalkRun { walk: 0.28, run: 0.85 },
    straight_finger_cosine: 0.9,
    palm_bone_length: 0.8,
    forelimb_swing: 0.35,
    forelimb_tuck: 1.15,
};

/// How many joints of a finger curl.
const FINGER_JOINTS: usize = 3;

#[derive(Clone, Copy, Debug)]
struct Collar {
    bone: usize,
    /// Its rotation from rest, with the arm hanging.
    lowered: Quat,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FingerBone {
    pub bone: usize,
    /// The number of curling joints from the hand down to it.
    pub joints: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Arm {
    /// The bone that the collar bone hangs from, or else the upper arm.
    carrier: usize,
    collar: Option<Collar>,
    pub upper_arm: usize,
    forearm: usize,
    /// It is the forearm, if the arm ends there.
    hand: usize,
    /// The upper arm's rotation from rest to hanging straight down.
    upper_arm_lowered: Quat,
    /// The same for the forearm.
    forearm_lowered: Quat,
    /// The arm's rotation from rest, as the forelimb of a body that is not erect.
    forelimb_drawn_in: Quat,
    /// −1 on the left and 1 on the right.
    side: f32,
    /// Radians that it stands out from the side.
    spread: f32,
    fingers: Vec<FingerBone>,
}

impl Arm {
    pub fn new(skeleton: &Skeleton, hand: usize, body: &BodyBones) -> Result<Self, BodyError> {
        let missing = BodyError::NoArm(hand);
        let ArmBones { upper_arm, forearm, wrist, .. } =
            skeleton.arm_bones(hand, &body.spine).ok_or(missing)?;
        let shoulder = skeleton.at(upper_arm);
        let elbow = skeleton.at(forearm);
        let upper_arm_lowered = arc(elbow - shoulder, Vec3::NEG_Y);
        let straightened = arc(upper_arm_lowered * (wrist - elbow), Vec3::NEG_Y);

        let mut carrier = skeleton.carrier(upper_arm).ok_or(missing)?;
        let mut collar = None;
        let is_collar = !body.spine.contains(&carrier)
            && !body.neck.contains(&carrier)
            && skeleton.children(carrier).len() == 1;
        if is_collar && let Some(chest) = skeleton.carrier(carrier) {
            let lowered = Quat::IDENTITY.slerp(upper_arm_lowered, TUNING.collar_fraction);
            collar = Some(Collar { bone: carrier, lowered });
            carrier = chest;
        }

        let length = shoulder.distance(elbow) + elbow.distance(wrist);
        let needed_spread = (body.girth + TUNING.wrist_gap * length - shoulder.x.abs()) / length;
        // An arm that was modelled hanging clears the body already, however bulky that is.
        let direction = (wrist - shoulder).normalize_or_zero();
        let is_hanging = direction.y < -TUNING.hanging_cosine;
        let modelled_spread = if is_hanging { direction.x.abs().asin() } else { 0.0 };
        let mut forelimb_drawn_in = Quat::IDENTITY;
        if direction.x.abs() > TUNING.outstretched_sine {
            let carried = TUNING.forelimb_direction * Vec3::new(direction.x.signum(), 1.0, 1.0);
            forelimb_drawn_in = arc(direction, carried);
        }
        Ok(Self {
            forelimb_drawn_in,
            carrier,
            collar,
            upper_arm,
            forearm,
            hand,
            upper_arm_lowered,
            forearm_lowered: straightened * upper_arm_lowered,
            side: 1f32.copysign(shoulder.x),
            spread: needed_spread.max(modelled_spread).clamp(TUNING.min_spread, TUNING.max_spread),
            fingers: straight_fingers(skeleton, hand, (wrist - elbow).normalize_or_zero()),
        })
    }

    /// The bones that it rotates, from the top down.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let collar = self.collar.map(|collar| collar.bone);
        let fingers = self.fingers.iter().map(|finger| finger.bone);
        collar.into_iter().chain([self.upper_arm, self.forearm, self.hand]).chain(fingers)
    }

    pub fn pose(&self, targets: &BodyTargets, is_erect: bool, pose: &mut Pose) {
        let chest = pose.movement(self.carrier).rotation;
        let swing = -self.side * targets.arm_swing;
        if !is_erect {
            let pitch = TUNING.forelimb_swing * swing - TUNING.forelimb_tuck * targets.tuck;
            let rotation = chest * rotation_by(Vec3::X * pitch) * self.forelimb_drawn_in;
            pose.set_rotation_from_rest(self.upper_arm, rotation);
            return;
        }
        if let Some(collar) = self.collar {
            pose.set_rotation_from_rest(collar.bone, chest * collar.lowered);
        }
        let run = targets.run;
        let pitch = rotation_by(Vec3::X * (swing + targets.arm_reach - TUNING.swing_bias.at(run)));
        let spread_angle = self.spread + TUNING.air_spread * targets.air;
        let spread = rotation_by(Vec3::Z * (self.side * spread_angle));
        let twist = rotation_by(Vec3::Y * (self.side * TUNING.inward_twist.at(run)));
        let upper_arm = chest * pitch * spread * twist;
        pose.set_rotation_from_rest(self.upper_arm, upper_arm * self.upper_arm_lowered);

        let elbow_bend = (TUNING.elbow_bend.at(run) + TUNING.elbow_follow.at(run) * swing)
            .max(TUNING.min_elbow_bend * TUNING.elbow_bend.walk);
        let forearm = upper_arm * rotation_by(Vec3::X * elbow_bend);
        pose.set_rotation_from_rest(self.forearm, forearm * self.forearm_lowered);
        // A loose hand turns in a little, and trails the swing.
        let wrist = Vec3::new(-TUNING.wrist_trail * swing, 0.0, -self.side * TUNING.wrist_bend);
        let hand = forearm * rotation_by(wrist * (1.0 - run));
        if self.hand != self.forearm {
            pose.set_rotation_from_rest(self.hand, hand * self.forearm_lowered);
        }
        for &FingerBone { bone, joints } in &self.fingers {
            let curl = rotation_by(Vec3::Z * (-self.side * joints * TUNING.finger_curl.at(run)));
            pose.set_rotation_from_rest(bone, hand * curl * self.forearm_lowered);
        }
    }

    /// Adds the `fraction` of its own swing to an arm that a carriage has posed.
    pub fn swing_on(&self, targets: &BodyTargets, fraction: f32, is_erect: bool, pose: &mut Pose) {
        let scale = if is_erect { 1.0 } else { TUNING.forelimb_swing };
        let swing = -self.side * targets.arm_swing * scale * fraction;
        if swing != 0.0 {
            pose.rotate(self.upper_arm, rotation_by(Vec3::X * swing));
        }
    }
}

/// The bones of the fingers that were modelled straight, along the direction of the `forearm`. A thumb
/// points elsewhere. A hand with less than two fingers' worth is left as it is.
pub(crate) fn straight_fingers(skeleton: &Skeleton, hand: usize, forearm: Vec3) -> Vec<FingerBone> {
    let is_straight = |pair: &[usize]| {
        let direction = (skeleton.at(pair[1]) - skeleton.at(pair[0])).normalize_or_zero();
        direction.dot(forearm) > TUNING.straight_finger_cosine
    };
    let mut found = Vec::new();
    for &tip in skeleton.subtree(hand) {
        if !skeleton.children(tip).is_empty() || skeleton.words(tip).has("thumb") {
            continue;
        }
        let finger = finger_ending_at(skeleton, hand, tip);
        if finger.len() > 1 && finger.windows(2).all(is_straight) {
            for (index, &bone) in finger.iter().take(FINGER_JOINTS).enumerate() {
                found.push(FingerBone { bone, joints: (index + 1) as f32 });
            }
        }
    }
    if found.len() < 2 * FINGER_JOINTS { Vec::new() } else { found }
}

/// The bones of one finger, from its knuckle to `tip`.
fn finger_ending_at(skeleton: &Skeleton, hand: usize, tip: usize) -> Vec<usize> {
    let is_in_finger = |&bone: &usize| bone != hand && skeleton.children(bone).len() < 2;
    let mut finger: Vec<usize> = skeleton.ancestry(tip).take_while(is_in_finger).collect();
    finger.reverse();
    if let [first, second, _, fourth, ..] = finger[..] {
        let first_length = skeleton.at(second).distance(skeleton.at(first));
        let next_two = skeleton.at(fourth).distance(skeleton.at(second));
        if first_length > next_two * TUNING.palm_bone_length {
            finger.remove(0);
        }
    }
    finger
}
