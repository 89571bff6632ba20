//! Which part of a rig each bone is on, and whether that is what the user has said.

use super::input::{BodyPart, Hints, StatedPart};
use super::long::place_on;
use crate::rig::Rig;
use glam::Vec3;

/// The fraction of a legless body's spine that counts as its head, and as its tail.
const END_FRACTION: f32 = 0.25;
/// A rig faces a direction within this cosine.
const FACING_COSINE: f32 = 0.9999;

/// Whether a rig is all that the hints say.
pub(super) fn obeys(rig: &Rig, hints: &Hints) -> bool {
    let ahead = rig.stance.rotation * Vec3::NEG_Z;
    hints.build.is_none_or(|build| build == rig.build)
        && hints.leg_count.is_none_or(|count| count == rig.legs.len())
        && hints.forward.is_none_or(|it| it.normalize_or_zero().dot(ahead) > FACING_COSINE)
        && (hints.leg_bones.is_empty() || lists_each_leg(rig, &hints.leg_bones))
        && broken_statement(rig, hints).is_none()
}

fn lists_each_leg(rig: &Rig, bones: &[usize]) -> bool {
    let is_on =
        |top: usize, bone: usize| bone < rig.skeleton.len() && rig.skeleton.carries(top, bone);
    bones.len() == rig.legs.len()
        && rig.legs.iter().all(|leg| bones.iter().any(|&bone| is_on(leg.top(), bone)))
}

/// The first bone that is not on the part that it is said to be on.
pub(super) fn broken_statement(rig: &Rig, hints: &Hints) -> Option<StatedPart> {
    let holds = |&StatedPart { bone, part }: &StatedPart| {
        if bone >= rig.skeleton.len() {
            return false;
        }
        // The bone that leads out to a hip or a shoulder stands for the limb below it.
        let is_trunk = rig.body.spine.contains(&bone) || rig.body.neck.contains(&bone);
        let leads_to_it = || rig.skeleton.subtree(bone).iter().any(|&it| rig.part_of(it) == part);
        let found = rig.part_of(bone);
        found == part
            || (part == BodyPart::Other && rig.end_at(bone) == Some(found))
            || (part != BodyPart::Other && !is_trunk && leads_to_it())
    };
    hints.statements().find(|stated| !holds(stated))
}

impl Rig {
    /// For a body with no legs, the end that a bone is at or near: the head or the tail.
    fn end_at(&self, bone: usize) -> Option<BodyPart> {
        let spine = &self.body.spine;
        let place = place_on(&self.skeleton, spine, bone).filter(|_| self.legs.is_empty())?;
        let end_count = (END_FRACTION * spine.len() as f32).ceil() as usize;
        if place < end_count {
            Some(BodyPart::Head)
        } else {
            (place + end_count >= spine.len()).then_some(BodyPart::Tail)
        }
    }

    /// The part that a bone is on. The trunk counts as [`BodyPart::Other`].
    pub fn part_of(&self, bone: usize) -> BodyPart {
        let is_under = |top: &usize| self.skeleton.carries(*top, bone);
        let shoulder = |&hand: &usize| self.skeleton.arm_bones(hand, &self.body.spine);
        if self.legs.iter().any(|leg| is_under(&leg.top())) {
            BodyPart::Leg
        } else if self.body.wings.iter().any(is_under) {
            BodyPart::Wing
        } else if self.fins.iter().any(is_under) {
            BodyPart::Fin
        } else if self.body.hands.iter().filter_map(shoulder).any(|arm| is_under(&arm.upper_arm)) {
            BodyPart::Arm
        } else if self.body.tail.first().is_some_and(is_under) {
            BodyPart::Tail
        } else if self.body.neck.last() == Some(&bone) {
            BodyPart::Head
        } else {
            self.end_at(bone).unwrap_or(BodyPart::Other)
        }
    }
}
