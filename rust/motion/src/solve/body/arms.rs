//! Brings a person's arms down from any rest pose, and swings them against the legs.

use super::{BodyError, Carriage};
use crate::base::math::{arc, lerp, rotation_by};
use crate::pose::PoseBuffer;
use crate::rig::{BodyBones, Skeleton};
use glam::{Quat, Vec3};

// Angles are in radians. Pairs are for a walk and for a run.
/// How far a hanging arm stands out from the side: the least, and the most.
const SPREAD: (f32, f32) = (0.14, 0.6);
/// The gap between a hanging wrist and the trunk, in lengths of the arm.
const WRIST_GAP: f32 = 0.1;
/// How far back of straight down the swing is centred.
const BIAS: (f32, f32) = (0.06, 0.26);
const ELBOW: (f32, f32) = (0.33, 1.5);
/// The elbow bends this much more for each radian that the arm swings forward.
const ELBOW_FOLLOW: (f32, f32) = (0.55, 0.3);
/// How far the forearm turns in toward the chest.
const INWARD: (f32, f32) = (0.05, 0.35);
/// How far each joint of a straight finger curls.
const CURL: (f32, f32) = (0.28, 0.85);
/// How far arms go out for balance in the air.
const FLUNG: f32 = 0.5;
/// The collar bone's share of the way that the arm comes down.
const COLLAR_SHARE: f32 = 0.08;
/// The share of a person's swing that the forelimbs of a level body make.
const FORELIMB_SWING: f32 = 0.35;
/// How far they are drawn back from rising ground.
const TUCK: f32 = 1.15;

#[derive(Clone, Debug)]
pub(super) struct Arm {
    carrier: usize,
    collar: Option<(usize, Quat)>,
    upper: usize,
    fore: usize,
    /// From rest to hanging straight, for the upper arm and for the forearm.
    lowered: [Quat; 2],
    /// −1 on the left and 1 on the right.
    side: f32,
    spread: f32,
    /// Each finger bone, with the number of joints from the hand down to it.
    fingers: Vec<(usize, f32)>,
}

impl Arm {
    pub fn new(skeleton: &Skeleton, hand: usize, body: &BodyBones) -> Result<Self, BodyError> {
        let missing = BodyError::NoArm(hand);
        let fore = skeleton.joint_above(hand).ok_or(missing)?;
        let upper = skeleton
            .joint_above(fore)
            .filter(|upper| !body.spine.contains(upper))
            .ok_or(missing)?;
        let above = skeleton.carrier(upper).ok_or(missing)?;
        let is_collar = |bone: &usize| {
            !body.spine.contains(bone)
                && !body.neck.contains(bone)
                && skeleton.children(*bone).len() == 1
        };
        let collar = Some(above).filter(is_collar).zip(skeleton.carrier(above));
        let [shoulder, elbow, wrist] = [upper, fore, hand].map(|bone| skeleton.at(bone));
        let (side, length) =
            (1f32.copysign(shoulder.x), shoulder.distance(elbow) + elbow.distance(wrist));
        let down = arc(elbow - shoulder, Vec3::NEG_Y);
        let straight = arc(down * (wrist - elbow), Vec3::NEG_Y) * down;
        // An arm that was modelled hanging clears the body already, however bulky that is.
        let modelled = (wrist - shoulder).normalize_or_zero();
        let kept = if modelled.y < -0.8 { modelled.x.abs().asin() } else { 0.0 };
        let needed = (body.girth + WRIST_GAP * length - shoulder.x.abs()) / length;
        Ok(Self {
            carrier: collar.map_or(above, |collar| collar.1),
            collar: collar.map(|collar| (collar.0, Quat::IDENTITY.slerp(down, COLLAR_SHARE))),
            upper,
            fore,
            lowered: [down, straight],
            side,
            spread: needed.max(kept).clamp(SPREAD.0, SPREAD.1),
            fingers: fingers(skeleton, hand, (wrist - elbow).normalize_or_zero()),
        })
    }

    /// From the top down.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let collar = self.collar.map(|collar| collar.0);
        collar
            .into_iter()
            .chain([self.upper, self.fore])
            .chain(self.fingers.iter().map(|finger| finger.0))
    }

    pub fn pose(&self, carriage: &Carriage, is_erect: bool, buffer: &mut PoseBuffer) {
        let chest = buffer.movement(self.carrier).rotation;
        let swing = -self.side * carriage.arm_swing;
        if !is_erect {
            return buffer.set(
                self.upper,
                chest * rotation_by(Vec3::X * (FORELIMB_SWING * swing - TUCK * carriage.tuck)),
            );
        }
        let by_gait = |(walk, run): (f32, f32)| lerp(walk, run, carriage.run);
        if let Some((collar, turn)) = self.collar {
            buffer.set(collar, chest * turn);
        }
        let spread = rotation_by(Vec3::Z * (self.side * (self.spread + FLUNG * carriage.air)));
        let upper = chest * rotation_by(Vec3::X * (swing - by_gait(BIAS))) * spread;
        let elbow = (by_gait(ELBOW) + by_gait(ELBOW_FOLLOW) * swing).max(0.3 * ELBOW.0);
        let inward = rotation_by(Vec3::Y * (self.side * by_gait(INWARD)));
        let fore = upper * inward * rotation_by(Vec3::X * elbow);
        buffer.set(self.upper, upper * inward * self.lowered[0]);
        buffer.set(self.fore, fore * self.lowered[1]);
        for &(finger, joints) in &self.fingers {
            let curl = rotation_by(Vec3::Z * (-self.side * joints * by_gait(CURL)));
            buffer.set(finger, fore * curl * self.lowered[1]);
        }
    }
}

/// The bones of fingers that were modelled straight, along `forearm`. A thumb points elsewhere.
fn fingers(skeleton: &Skeleton, hand: usize, forearm: Vec3) -> Vec<(usize, f32)> {
    /// The cosine of how far a straight finger may point from the forearm, and the joints that curl.
    const STRAIGHT: f32 = 0.9;
    const JOINTS: usize = 3;
    let mut found = Vec::new();
    let tips = skeleton.subtree(hand).iter().filter(|&&bone| skeleton.children(bone).is_empty());
    for &tip in tips.filter(|&&tip| !skeleton.words(tip).has("thumb")) {
        let finger = skeleton
            .ancestry(tip)
            .take_while(|&bone| bone != hand && skeleton.children(bone).len() < 2);
        let mut finger: Vec<usize> = finger.collect();
        finger.reverse();
        let span = |pair: &[usize]| skeleton.at(pair[1]) - skeleton.at(pair[0]);
        // A first bone that is longer than the next two lies in the palm.
        if finger.len() > JOINTS
            && span(&finger).length() > span(&[finger[1], finger[3]]).length() * 0.8
        {
            finger.remove(0);
        }
        if finger.len() > 1
            && finger.windows(2).all(|pair| span(pair).normalize_or_zero().dot(forearm) > STRAIGHT)
        {
            found.extend(finger.into_iter().take(JOINTS).zip([1.0, 2.0, 3.0]));
        }
    }
    if found.len() < 2 * JOINTS { Vec::new() } else { found }
}
