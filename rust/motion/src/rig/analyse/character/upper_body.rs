//! Finds the bones that look at a target and aim a weapon.

use crate::rig::{AimRig, Arm, LookJoint, LookRig, Rig};
use glam::{Mat3, Quat, Vec3};

/// The fraction of a look's rotation that the neck takes.
const NECK_WEIGHT: f32 = 0.4;

/// Bones that are chosen by hand. The others are found.
#[derive(Clone, Debug, Default)]
pub struct AimBones {
    /// The hand that holds the weapon.
    pub weapon_hand: Option<usize>,
    /// The other hand.
    pub off_hand: Option<usize>,
    /// The head.
    pub head: Option<usize>,
    /// The spine, in any order.
    pub spine: Vec<usize>,
}

impl Rig {
    /// A look that rotates `joints`, which must not be empty. `forward` is the direction of the last
    /// one, in its own space. Without it, that is found from the rest pose.
    pub fn look(&self, joints: Vec<LookJoint>, forward: Option<Vec3>) -> LookRig {
        let bone = joints[joints.len() - 1].bone;
        let into_bone = self.skeleton.rest(bone).rotation.conjugate();
        let at_rest = || (into_bone * self.forward_of(bone)).normalize();
        let back = -forward.and_then(Vec3::try_normalize).unwrap_or_else(at_rest);
        let up = into_bone * self.facing * Vec3::Y;
        let right = up.cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
        let axes = Mat3::from_cols(right, back.cross(right).normalize(), back);
        LookRig { body: self.facing, joints, forward: Quat::from_mat3(&axes).normalize() }
    }

    /// The rig for a weapon that is fixed to `carrier`, or `None` if that is not on an arm.
    pub fn aim(&self, carrier: usize, chosen: &AimBones) -> Option<AimRig> {
        let holders = || self.skeleton.ancestry(carrier);
        let topmost_hand = || holders().filter(|&bone| self.is_hand(bone)).last();
        let hand = chosen.weapon_hand.or_else(topmost_hand).unwrap_or(carrier);
        if !holders().any(|bone| bone == hand) {
            return None;
        }
        let arm = self.arm(hand)?;
        let chest = self.skeleton.carrier(arm.collar.unwrap_or(arm.limb.joints[0]))?;
        let is_off_hand =
            |bone: usize| bone != hand && self.is_hand(bone) && self.side(bone) == -self.side(hand);
        let off_hand = chosen.off_hand.or_else(|| self.nearest_below(chest, is_off_hand));
        let head = chosen.head.or_else(|| self.nearest_below(chest, |bone| self.is_head(bone)));

        let mut spine =
            if chosen.spine.is_empty() { self.spine_from(chest) } else { chosen.spine.clone() };
        spine.sort_by_key(|&bone| self.depth(bone));
        Some(AimRig {
            body: self.facing,
            weapon_arm: arm,
            off_arm: off_hand.and_then(|hand| self.arm(hand)),
            head: head.map(|head| self.head_look(head, chest, &spine)),
            spine,
        })
    }

    /// The right hand or the left, and its axes in its own space: −Z along the fingers, and +Y on
    /// the thumb's side.
    pub fn hand(&self, is_right: bool) -> Option<(usize, Quat)> {
        let side = if is_right { 1.0 } else { -1.0 };
        // Where an arm ends in its forearm, the bone two joints above that is the chest.
        let has_own_shoulder = |arm: Arm| self.side(arm.limb.joints[0]) != 0.0;
        let hands = (0..self.skeleton.len()).filter(|&bone| {
            self.is_hand(bone)
                && self.side(bone) == side
                && self.arm(bone).is_some_and(has_own_shoulder)
        });
        let hand = hands.min_by_key(|&bone| {
            let is_ik_target = self.skeleton.words(bone).has("ik");
            let lacks_fingers = self.skeleton.children(bone).is_empty();
            (is_ik_target, lacks_fingers, self.depth(bone))
        })?;
        let back = -self.forward_of(hand);
        // Palms face down or in at rest, so thumbs point forward.
        let across = (self.facing * Vec3::NEG_Z).cross(back);
        let up = back.cross(across).try_normalize();
        let up = up.unwrap_or_else(|| back.any_orthonormal_vector());
        let axes = Quat::from_mat3(&Mat3::from_cols(up.cross(back), up, back));
        Some((hand, (self.skeleton.rest(hand).rotation.conjugate() * axes).normalize()))
    }

    /// The limb that ends in `hand`, and its collar bone.
    pub(super) fn arm(&self, hand: usize) -> Option<Arm> {
        let elbow = self.skeleton.joint_above(hand)?;
        let shoulder = self.skeleton.joint_above(elbow)?;
        let collar = self.skeleton.carrier(shoulder).filter(|&collar| self.side(collar) != 0.0);
        Some(Arm { limb: self.limb([shoulder, elbow, hand]), collar })
    }

    /// The wanted bone that is the fewest steps below `top`.
    fn nearest_below(&self, top: usize, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let below = (0..self.skeleton.len()).filter(|&bone| self.is_above(top, bone));
        below.filter(|&bone| is_wanted(bone)).min_by_key(|&bone| self.depth(bone))
    }

    /// The chest and the bones above it, up to but without the one that the legs hang from.
    fn spine_from(&self, chest: usize) -> Vec<usize> {
        let is_spine = |&bone: &usize| {
            self.skeleton.carrier(bone).is_some()
                && self.children(bone).all(|child| self.side(child) == 0.0)
        };
        std::iter::once(chest).chain(self.above(chest).take_while(is_spine)).collect()
    }

    /// A look with the head, and with its neck unless that is part of the trunk.
    fn head_look(&self, head: usize, chest: usize, spine: &[usize]) -> LookRig {
        let mut joints = Vec::new();
        if let Some(neck) = self.skeleton.carrier(head)
            && neck != chest
            && !spine.contains(&neck)
        {
            joints.push(LookJoint { bone: neck, fraction: NECK_WEIGHT });
        }
        joints.push(LookJoint { bone: head, fraction: 0.0 });
        self.look(joints, None)
    }
}
