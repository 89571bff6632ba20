//! Lists a rig's arms and legs in one form, for the links to be made from.

use crate::rig::articulation::MAX_CHAINS;
use crate::rig::{ArmBones, LimbId, MAX_SEGMENTS, Rig, Skeleton};
use glam::Vec3;

/// A body with more legs carries them as part of itself.
const MAX_LINKED_LEGS: usize = 16;

/// An arm or a leg, as bones.
pub(super) struct LimbBones {
    /// From the shoulder or the hip to the last bone above the wrist or the ankle.
    pub segments: Vec<usize>,
    /// The hand or the foot.
    pub end: Option<usize>,
    /// The collar bone or the shoulder blade.
    pub girdle: Option<usize>,
    /// Where the last segment ends.
    pub tip: Vec3,
    /// Where a straight joint points as it bends.
    pub bend: Vec3,
    /// Which of the rig's legs it is, or `None` for an arm.
    pub leg: Option<LimbId>,
}

impl LimbBones {
    pub fn is_leg(&self) -> bool {
        self.leg.is_some()
    }

    /// Its first bone.
    pub fn top(&self) -> usize {
        self.girdle.unwrap_or(self.segments[0])
    }

    /// From the tip up, merges each segment that is no longer than `min_length` into the one above.
    fn merge_short_segments(&mut self, skeleton: &Skeleton, min_length: f32) {
        let mut kept = Vec::new();
        let mut end = self.tip;
        for &bone in self.segments.iter().rev() {
            if skeleton.at(bone).distance(end) > min_length {
                kept.push(bone);
                end = skeleton.at(bone);
            }
        }
        kept.reverse();
        self.segments = kept;
    }
}

/// The legs and then the arms. Each has a segment, and none carries another or the spine.
pub(super) fn find(rig: &Rig, min_length: f32) -> Vec<LimbBones> {
    let skeleton = &rig.skeleton;
    let leg_count = if rig.legs.len() <= MAX_LINKED_LEGS { rig.legs.len() } else { 0 };
    let legs = (0..leg_count).map(|index| leg_bones(rig, LimbId(index)));
    let arms = hands(rig).into_iter().filter_map(|hand| arm_bones(rig, hand));
    let mut limbs: Vec<LimbBones> = Vec::new();
    for mut limb in legs.chain(arms) {
        limb.merge_short_segments(skeleton, min_length);
        let is_separate = |&top: &usize| {
            let overlaps =
                |other: usize| skeleton.carries(top, other) || skeleton.carries(other, top);
            !rig.body.spine.iter().any(|&bone| skeleton.carries(top, bone))
                && !limbs.iter().any(|other| overlaps(other.segments[0]))
        };
        limb.girdle = limb.girdle.filter(is_separate);
        if limb.segments.first().is_some_and(is_separate) && limb.segments.len() <= MAX_SEGMENTS {
            limbs.push(limb);
        }
    }
    limbs.truncate(MAX_CHAINS);
    limbs
}

fn leg_bones(rig: &Rig, id: LimbId) -> LimbBones {
    let skeleton = &rig.skeleton;
    let leg = rig.leg(id);
    match &leg.upright {
        Some(upright) => {
            let [_, sole_front] = upright.sole;
            LimbBones {
                segments: upright.segments.clone(),
                end: upright.foot,
                girdle: upright.blade,
                tip: upright.foot.map_or(sole_front, |foot| skeleton.at(foot)),
                bend: upright.knee.unwrap_or(rig.stance.rotation * Vec3::NEG_Z),
                leg: Some(id),
            }
        }
        None => LimbBones {
            segments: skeleton.chain(leg.root_bone, leg.tip_bone).unwrap_or_default(),
            end: None,
            girdle: None,
            tip: leg.tip.unwrap_or(skeleton.at(leg.tip_bone)),
            bend: leg.knee.unwrap_or(rig.stance.up()),
            leg: Some(id),
        },
    }
}

/// The body's hands. A biped in which none were found has those that are named, left first.
fn hands(rig: &Rig) -> Vec<usize> {
    if rig.body.hands.is_empty() && rig.upright_legs().count() == 2 {
        [rig.hand(false), rig.hand(true)].into_iter().flatten().map(|(hand, _)| hand).collect()
    } else {
        rig.body.hands.clone()
    }
}

fn arm_bones(rig: &Rig, hand: usize) -> Option<LimbBones> {
    let skeleton = &rig.skeleton;
    let ArmBones { upper_arm, forearm, hand, wrist } = skeleton.arm_bones(hand, &rig.body.spine)?;
    let arm = hand.and_then(|hand| rig.arm(hand));
    let bend = arm.map(|arm| skeleton.rest(upper_arm).rotation * arm.limb.usual_bend);
    Some(LimbBones {
        segments: vec![upper_arm, forearm],
        end: hand,
        girdle: arm.and_then(|arm| arm.collar),
        tip: wrist,
        bend: bend.unwrap_or(rig.facing * Vec3::Z),
        leg: None,
    })
}
