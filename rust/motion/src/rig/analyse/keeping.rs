//! Keeps what the user has not spoken of as it would be read without their hints.

use super::anatomy::Anatomy;
use super::input::{BodyPart, Hints, SkinnedModel};
use super::obedience::obeys;
use super::walker::Reading;
use crate::rig::{MIN_LEGS, Rig};
use glam::Vec3;

/// The most plain readings that are corrected.
const MAX_BASES: usize = 3;

/// The readings that obey the hints, and differ as little as they can from the model's plain one.
/// `None` if that is in doubt, or too little is left of it.
pub(super) fn readings(model: &SkinnedModel, hints: &Hints) -> Option<Vec<Reading>> {
    let Hints { follows_clips, keeps_rest_pose, keeps_up, .. } = *hints;
    let plain_hints = Hints { follows_clips, keeps_rest_pose, keeps_up, ..Hints::default() };
    if *hints == plain_hints || keeps_up {
        return None;
    }
    let mut plain = Rig::readings(model, &plain_hints).ok()?;
    if plain[0].doubt.is_some() {
        return None;
    }
    if obeys(&plain[0].rig, hints) {
        plain.retain(|reading| obeys(&reading.rig, hints));
        return Some(plain);
    }
    // The trial walk may have chosen any of the plain readings, so each is corrected.
    let mut readings = Vec::new();
    for base in plain.iter().filter(|it| it.doubt.is_none()).take(MAX_BASES) {
        let corrected = on_same_legs(model, &base.rig, hints).unwrap_or_default();
        let offset = corrected.first().map_or(0.0, |best| base.score - best.score);
        readings.extend(corrected.into_iter().map(|it| Reading { score: it.score + offset, ..it }));
    }
    readings.sort_by(|a, b| b.score.total_cmp(&a.score));
    Some(readings).filter(|readings| !readings.is_empty())
}

/// The readings with the pose, the ground and the facing of `rig`, and those of its legs that the
/// hints leave.
fn on_same_legs(model: &SkinnedModel, rig: &Rig, hints: &Hints) -> Option<Vec<Reading>> {
    let is_reared = hints.leg_count == Some(MIN_LEGS);
    let changes_parts = !hints.parts.is_empty() && hints.leg_count.is_none();
    if !(is_reared || changes_parts) || !hints.leg_bones.is_empty() {
        return None;
    }
    // An animal that is to walk on two legs does so on its hindmost.
    let legs = &rig.legs[if is_reared { rig.legs.len().checked_sub(MIN_LEGS)? } else { 0 }..];
    let pose: Vec<_> = rig.skeleton.bones().iter().map(|bone| bone.rest).collect();
    let mut model = model.posed(&pose);
    model.likely_ups = vec![rig.stance.up()];
    let anatomy = Anatomy::new(&model, hints).ok()?;

    let mut leg_bones = Vec::new();
    let mut kept_count = 0;
    for limb in &anatomy.limbs {
        let was_leg = legs.iter().any(|leg| anatomy.tree.carries(limb.top(), leg.root_bone));
        if limb.stated.map_or(was_leg, |part| part == BodyPart::Leg) {
            leg_bones.push(limb.chain.bones[0]);
            kept_count += usize::from(was_leg);
        }
    }
    if kept_count < MIN_LEGS {
        return None;
    }
    // A head or a tail on the midline tells the front. One of a pair of limbs does not.
    let is_paired =
        |bone: usize| anatomy.pairs().flatten().any(|limb| anatomy.tree.carries(limb.top(), bone));
    let mut ends = [BodyPart::Head, BodyPart::Tail].into_iter().filter_map(|it| hints.bone_of(it));
    let tells_front = ends.any(|bone| !is_paired(bone));
    let forward = hints.forward.or((!tells_front).then_some(rig.stance.rotation * Vec3::NEG_Z));
    // A new leg may have to be let down to the ground, and a body reared up.
    let keeps_rest_pose = hints.keeps_rest_pose || (leg_bones.len() == kept_count && !is_reared);
    let keeps_up = !is_reared;
    let mut kept = Hints { leg_bones, forward, keeps_up, keeps_rest_pose, ..hints.clone() };
    kept.parts.retain(|stated| stated.part != BodyPart::Leg);
    Rig::readings(&model, &kept).ok()
}
