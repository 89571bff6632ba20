//! Tells legs from antennae, fangs, arms and tails.

use super::ground::Ground;
use super::limbs::Limb;
use super::tree::Tree;
use super::{Hints, mean, median};
use glam::Vec3;

/// The indices of the limbs that reach the ground and are long enough to walk on.
pub(super) fn standing(tree: &Tree, limbs: &[Limb], ground: &Ground) -> Vec<usize> {
    let is_down = |limb: &Limb| {
        ground.height(limb.tip) < 0.2 * ground.height(limb.hip).max(0.0) + 0.06 * limb.length
    };
    let down = || limbs.iter().filter(|limb| is_down(limb));
    let longest = down().map(|limb| limb.length).fold(0.0, f32::max);
    let usual = median(down().map(|limb| limb.length).filter(|&length| length > 0.3 * longest));
    // Where the legs lie flat, so may everything else.
    let lies_flat = ground.height(mean(down().map(|limb| limb.hip))) < 0.12 * usual;
    let shortest = usual * if lies_flat { 0.62 } else { 0.5 };
    let plain = || down().filter(|limb| !limb.is_named_otherwise);
    let is_leg = |&index: &usize| {
        let limb = &limbs[index];
        let is_like_a_leg = || {
            plain().count() < 2
                || plain().any(|leg| leg.resembles(limb, 0.93) && shares_body(tree, leg, limb))
        };
        is_down(limb) && limb.length >= shortest && (!limb.is_named_otherwise || is_like_a_leg())
    };
    (0..limbs.len()).filter(is_leg).collect()
}

/// Drops a tail that trails on the ground, and adds legs that the rest pose holds up.
pub(super) fn mend_pairs(
    tree: &Tree,
    limbs: &[Limb],
    ground: &Ground,
    side: Vec3,
    legs: &mut Vec<usize>,
) {
    let known = legs.clone();
    let known = || known.iter().map(|&index| &limbs[index]);
    let span = known()
        .map(|leg| leg.hip.dot(side))
        .fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (middle, half_width) = (span.0.midpoint(span.1), 0.5 * (span.1 - span.0));
    let aside = |point: Vec3| point.dot(side) - middle;
    let is_on_midline = |limb: &Limb| aside(limb.hip).abs() <= 0.25 * half_width;
    let is_lateral = |leg: &&Limb| !is_on_midline(leg);

    if known().filter(is_lateral).count() >= 2 {
        // One of three or five legs round a body is on the midline too, but is like all the rest.
        legs.retain(|&index| {
            let limb = &limbs[index];
            let is_twin = |leg: &Limb| {
                is_on_midline(leg)
                    && aside(leg.tip) * aside(limb.tip) < -(0.2 * limb.length).powi(2)
            };
            !is_on_midline(limb)
                || known().any(is_twin)
                || known().filter(is_lateral).any(|leg| is_radial(tree, leg, limb))
        });
    }

    let kept = legs.clone();
    for (index, limb) in limbs.iter().enumerate().filter(|(index, _)| !kept.contains(index)) {
        let mirrored = limb.hip - side * (2.0 * aside(limb.hip));
        let vouches = |leg: &Limb| {
            let is_twin =
                mirrored.distance(leg.hip) < 0.08 * leg.length && leg.resembles(limb, 0.85);
            let is_sibling = leg.resembles(limb, 0.85)
                && shares_body(tree, leg, limb)
                && aside(limb.hip).abs() > 0.6 * aside(leg.hip).abs()
                && (limb.hip - leg.hip).dot(ground.up).abs() < 0.05 * leg.length
                && (limb.tip - limb.hip).dot(ground.up) < 0.0;
            if is_on_midline(limb) {
                is_radial(tree, leg, limb)
            } else {
                is_twin || (is_sibling && kept.len() > 2)
            }
        };
        if !limb.is_named_otherwise && kept.iter().any(|&leg| vouches(&limbs[leg])) {
            legs.push(index);
        }
    }
}

/// Takes the limbs that the user has named, or as many of the lowest as were asked for.
pub(super) fn obey(
    tree: &Tree,
    limbs: &[Limb],
    ground: &Ground,
    hints: &Hints,
    legs: &mut Vec<usize>,
) {
    let holds = |limb: &Limb, bone: usize| {
        let leads_to_it = tree.children(bone) == [limb.bones[0]];
        tree.carries(limb.bones[0], bone) || leads_to_it || limb.foot_bone == Some(bone)
    };
    if !hints.leg_bones.is_empty() {
        *legs = (0..limbs.len())
            .filter(|&at| hints.leg_bones.iter().any(|&bone| holds(&limbs[at], bone)))
            .collect();
    } else if let Some(count) = hints.leg_count {
        let mut all: Vec<usize> = (0..limbs.len()).collect();
        let doubt = |at: usize| ground.height(limbs[at].tip).max(0.0) - 0.5 * limbs[at].length;
        all.sort_by(|&a, &b| {
            legs.contains(&b).cmp(&legs.contains(&a)).then(doubt(a).total_cmp(&doubt(b)))
        });
        all.truncate(count);
        *legs = all;
    }
}

/// Whether two limbs are copies of each other, set round the bone that they hang from.
fn is_radial(tree: &Tree, leg: &Limb, limb: &Limb) -> bool {
    let radius =
        |limb: &Limb| carrier(tree, limb).map_or(0.0, |body| tree.at(body).distance(limb.hip));
    shares_body(tree, leg, limb)
        && leg.resembles(limb, 0.93)
        && (radius(leg) - radius(limb)).abs() < 0.02 * leg.length
}

fn shares_body(tree: &Tree, first: &Limb, second: &Limb) -> bool {
    carrier(tree, first) == carrier(tree, second)
}

/// The bone that a limb hangs from, give or take a bone that leads out to its hip.
fn carrier(tree: &Tree, limb: &Limb) -> Option<usize> {
    tree.ancestry(limb.bones[0]).skip(1).find(|&bone| tree.children(bone).len() > 1)
}
