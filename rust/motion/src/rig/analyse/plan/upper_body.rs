//! Finds the bones that aim a weapon.

use super::BodyPlan;
use crate::rig::{AimRig, Limb};
use glam::{Mat3, Quat, Vec3};

/// The neck's share of a look.
const NECK_SHARE: f32 = 0.4;

/// Bones that are chosen by hand. The others are found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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

impl BodyPlan {
    /// The rig for a weapon that is fixed to `carrier`, or `None` if that is not on an arm.
    pub fn aim(&self, carrier: usize, chosen: &AimBones) -> Option<AimRig> {
        let holders = || std::iter::once(carrier).chain(self.above(carrier));
        let hand = chosen
            .weapon_hand
            .or_else(|| holders().filter(|&bone| self.is_called(bone, "hand")).last())
            .unwrap_or(carrier);
        holders().find(|&bone| bone == hand)?;
        let weapon_arm = self.arm(hand)?;
        let chest = self.skeleton.carrier(weapon_arm.1.unwrap_or(weapon_arm.0.joints[0]))?;
        let on_chest = || {
            (0..self.skeleton.len()).filter(|&bone| self.above(bone).any(|above| above == chest))
        };
        let nearest = |wanted: &dyn Fn(usize) -> bool| {
            on_chest().filter(|&bone| wanted(bone)).min_by_key(|&bone| self.above(bone).count())
        };
        let off_hand = chosen.off_hand.or_else(|| {
            nearest(&|bone| {
                self.is_called(bone, "hand") && self.side(bone) == -self.side(hand) && bone != hand
            })
        });
        let head = chosen.head.or_else(|| nearest(&|bone| self.is_called(bone, "head")));

        let mut spine = chosen.spine.clone();
        if spine.is_empty() {
            // It ends at the bone that the legs hang from.
            let is_trunk = |&bone: &usize| {
                self.skeleton.carrier(bone).is_some()
                    && self.children(bone).all(|child| self.side(child) == 0.0)
            };
            spine.extend(std::iter::once(chest).chain(self.above(chest).take_while(is_trunk)));
        }
        spine.sort_by_key(|&bone| self.above(bone).count());
        let head = head.map(|head| {
            let neck =
                self.skeleton.carrier(head).filter(|neck| *neck != chest && !spine.contains(neck));
            self.look(
                neck.map(|neck| (neck, NECK_SHARE)).into_iter().chain([(head, 0.0)]).collect(),
                None,
            )
        });
        Some(AimRig {
            body: self.orientation,
            spine,
            weapon_arm,
            off_arm: off_hand.and_then(|hand| self.arm(hand)),
            head,
        })
    }

    /// The right hand or the left, and its axes in its own space: −Z along the fingers, and +Y on
    /// the thumb's side.
    pub fn hand(&self, is_right: bool) -> Option<(usize, Quat)> {
        let side = if is_right { 1.0 } else { -1.0 };
        let hands = (0..self.skeleton.len()).filter(|&bone| {
            self.is_called(bone, "hand") && self.side(bone) == side && self.arm(bone).is_some()
        });
        let hand = hands.min_by_key(|&bone| {
            (
                self.is_called(bone, "ik"),
                self.children(bone).next().is_none(),
                self.above(bone).count(),
            )
        })?;
        let (rest, back) = (self.skeleton.rest(hand), -self.forward_of(hand));
        // Palms face down or in at rest, so thumbs point forward.
        let thumb = (self.orientation * Vec3::NEG_Z).reject_from_normalized(back);
        let up = thumb.try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
        let axes = Quat::from_mat3(&Mat3::from_cols(up.cross(back), up, back));
        Some((hand, (rest.rotation.conjugate() * axes).normalize()))
    }

    /// The limb that ends in `hand`, and its collar bone.
    pub(super) fn arm(&self, hand: usize) -> Option<(Limb, Option<usize>)> {
        let elbow = self.joint_above(hand)?;
        let shoulder = self.joint_above(elbow)?;
        let collar = self.skeleton.carrier(shoulder).filter(|&collar| self.side(collar) != 0.0);
        Some((self.limb([shoulder, elbow, hand]), collar))
    }
}
