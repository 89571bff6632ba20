//! Finds the legs that a character stands on, for grounding and for stride warping.
//!
//! `origin` is always a point on the ground of the rest pose, in the skeleton's space.

use super::upper_body::AimBones;
use crate::rig::analyse::BodyPart;
use crate::rig::{GroundRig, GroundedLeg, Rig, StrideRig, Toe, UprightBones};
use glam::Vec3;

/// An ankle is the first joint of a limb below this fraction of the height of the limb's top.
const ANKLE_HEIGHT: f32 = 0.22;
/// The cosine of the most that an erect trunk leans.
const ERECT_COSINE: f32 = 0.7;
/// A third segment is a thigh if it descends by this fraction of what the one below it does.
const MIN_THIGH_DROP: f32 = 0.5;

impl Rig {
    /// The ankles of all limbs that reach the ground at rest, which passes through `origin`.
    pub fn ankles(&self, origin: Vec3) -> Vec<usize> {
        let mut ankles = self.upright_ankles().unwrap_or_else(|| self.named_ankles(origin));
        ankles.sort_unstable();
        ankles
    }

    /// The rig for these ankles, or `None` if one is not on a leg or no one bone carries them all.
    pub fn ground(&self, ankles: &[usize], origin: Vec3) -> Option<GroundRig> {
        let legs: Vec<GroundedLeg> =
            ankles.iter().map(|&ankle| self.grounded_leg(ankle, origin)).collect::<Option<_>>()?;
        let hips: Vec<usize> = legs.iter().map(|leg| leg.limb.joints[0]).collect();
        let carries_all = |&bone: &usize| hips.iter().all(|&hip| self.is_above(bone, hip));
        let pelvis = self.above(*hips.first()?).find(carries_all)?;
        Some(GroundRig { pelvis, legs })
    }

    /// What else it takes to warp the stride of these legs.
    pub fn stride(&self, ground: &GroundRig) -> StrideRig {
        let skeleton = &self.skeleton;
        let pelvis = ground.pelvis;
        let aim = self.hand(true).and_then(|(hand, _)| self.aim(hand, &AimBones::default()));
        let chest = aim.as_ref().map(|aim| aim.chest());
        let mut spine = Vec::new();
        let mut arms = Vec::new();
        if let Some(chest) = chest
            && ground.legs.len() == 2
            && self.is_erect_trunk(pelvis, chest)
        {
            spine.extend(skeleton.ancestry(chest).take_while(|&bone| bone != pelvis));
            spine.reverse();
            let both = aim.iter().flat_map(|aim| [Some(aim.weapon_arm), aim.off_arm]);
            arms.extend(both.flatten().map(|arm| arm.limb));
        }
        let home = |leg: &GroundedLeg| {
            let [hip, _, ankle] = leg.limb.joints.map(|bone| skeleton.at(bone));
            ankle.midpoint(leg.toe.map_or(ankle, |toe| skeleton.at(toe.bone))) - hip
        };
        let into_chest = skeleton.rest(chest.unwrap_or(pelvis)).rotation.conjugate();
        StrideRig {
            body: self.facing,
            pelvis,
            spine,
            arms,
            chest_forward: into_chest * self.facing * Vec3::NEG_Z,
            homes: ground.legs.iter().map(home).collect(),
        }
    }

    fn is_erect_trunk(&self, pelvis: usize, chest: usize) -> bool {
        let trunk = (self.skeleton.at(chest) - self.skeleton.at(pelvis)).normalize_or_zero();
        self.skeleton.carries(pelvis, chest) && trunk.dot(self.facing * Vec3::Y) > ERECT_COSINE
    }

    /// The ankles that the analyser found, if the legs are upright and each has a foot, or a bone
    /// that marks where its shin ends.
    fn upright_ankles(&self) -> Option<Vec<usize>> {
        let ankle = |leg: &UprightBones| match leg.segments[..] {
            [_, shin] => leg.foot.or(self.children(shin).next()),
            // A bird's last segment may be all the foot that it has.
            [_, _, .., last] => leg.foot.or(self.children(last).next()).or(Some(last)),
            _ => None,
        };
        self.if_upright()?.upright_legs().map(ankle).collect()
    }

    /// For any other body: the first low joint of each limb that is on one side.
    fn named_ankles(&self, origin: Vec3) -> Vec<usize> {
        let is_low = |bone: usize| {
            self.top_of_limb(bone).is_some_and(|top| {
                self.height(bone, origin) < ANKLE_HEIGHT * self.height(top, origin)
            })
        };
        let could_be_leg = |part: BodyPart| match self.legs.is_empty() {
            true => !matches!(part, BodyPart::Wing | BodyPart::Fin),
            false => part == BodyPart::Leg,
        };
        let is_ankle = |&bone: &usize| {
            is_low(bone)
                && !self.above(bone).any(is_low)
                && could_be_leg(self.part_of(bone))
                && self.grounded_leg(bone, origin).is_some()
        };
        (0..self.skeleton.len()).filter(is_ankle).collect()
    }

    fn grounded_leg(&self, ankle: usize, origin: Vec3) -> Option<GroundedLeg> {
        let mut knee = self.skeleton.joint_above(ankle)?;
        let mut hip = self.skeleton.joint_above(knee)?;
        // An animal's hind leg has a third segment, which is carried along with the second.
        let descent =
            |upper: usize, lower: usize| self.height(upper, origin) - self.height(lower, origin);
        if let Some(higher) = self.skeleton.joint_above(hip)
            && self.side(higher) != 0.0
            && descent(higher, hip) > MIN_THIGH_DROP * descent(hip, knee)
        {
            knee = hip;
            hip = higher;
        }
        let toe = self.upright_toe(ankle).or(self.children(ankle).next());
        Some(GroundedLeg {
            limb: self.limb([hip, knee, ankle]),
            ankle_height: self.height(ankle, origin),
            toe: toe.map(|bone| Toe { bone, height: self.height(bone, origin) }),
        })
    }

    /// The toe that the analyser found below this ankle.
    fn upright_toe(&self, ankle: usize) -> Option<usize> {
        self.if_upright()?.upright_legs().find(|leg| leg.foot == Some(ankle))?.toe
    }

    fn top_of_limb(&self, bone: usize) -> Option<usize> {
        self.above(bone).take_while(|&above| self.side(above) != 0.0).last()
    }

    fn height(&self, bone: usize, origin: Vec3) -> f32 {
        (self.skeleton.at(bone) - origin).dot(self.facing * Vec3::Y)
    }
}
