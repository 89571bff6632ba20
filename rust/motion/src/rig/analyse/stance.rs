//! Turns a rest pose into a stance: soles, knees, the body's height and a home for each foot.

use super::ground::Ground;
use super::limbs::{Limb, chain_length};
use super::tree::Tree;
use super::{Anatomy, FoundLeg, mean, median};
use crate::Pose;
use crate::rig::{MAX_SEGMENTS, STRAIGHT};
use glam::{Mat3, Quat, Vec3};

/// The most of its length that a standing leg spans, which leaves room for a stride: if it
/// sprawls, and if it is upright.
const STRETCH: (f32, f32) = (0.72, 0.89);
/// The height of the hips, in L: the least, and that of a rig whose legs lie flat at rest.
const HIP_HEIGHT: (f32, f32) = (0.3, 0.38);

pub(super) fn is_upright(legs: &[Limb], ground: &Ground) -> bool {
    median(legs.iter().map(|leg| (leg.hip - leg.tip).normalize_or_zero().dot(ground.up))) > 0.88
}

/// How far a foot sticks out from its ankle.
pub(super) fn toes(tree: &Tree, leg: &Limb, ground: &Ground) -> Vec3 {
    let in_chain =
        sole_of(tree, leg, ground).map(|(bones, sole)| sole - tree.at(leg.bones[bones - 1]));
    let loose = leg.foot_bone.map(|foot| mean(tree.points_below(foot)) - tree.at(foot));
    in_chain.or(loose).unwrap_or_default()
}

/// For a leg that ends in a foot and not a point: its bones down to the ankle, and the sole's middle.
fn sole_of(tree: &Tree, leg: &Limb, ground: &Ground) -> Option<(usize, Vec3)> {
    let top = (leg.hip - leg.tip).dot(ground.up);
    let is_low = |&index: &usize| (tree.at(leg.bones[index]) - leg.tip).dot(ground.up) < 0.2 * top;
    let ankle = (2..leg.bones.len())
        .find(is_low)
        .filter(|_| top > 0.15 * leg.length && leg.foot_bone.is_none())?;
    let (ankle_at, mut flesh) = (tree.at(leg.bones[ankle]), tree.flesh_below(leg.bones[ankle]));
    let is_bare = flesh.is_empty();
    flesh.extend(is_bare.then_some(leg.tip));
    let lowest = flesh.iter().map(|point| point.dot(ground.up)).fold(f32::MAX, f32::min);
    flesh.retain(|point| point.dot(ground.up) < lowest + 0.025 * leg.length);
    let middle = mean(flesh.iter().copied());
    let middle = middle + ground.up * (lowest - middle.dot(ground.up));
    let breadth = flesh.iter().map(|point| point.distance(middle)).fold(0.0, f32::max);
    let lies_along = (middle - ankle_at).normalize_or_zero().dot(ground.up) > -0.7;
    let is_foot = breadth > 0.045 * leg.length || (is_bare && lies_along);
    (is_foot && middle.distance(ankle_at) > 0.005 * leg.length).then_some((ankle + 1, middle))
}

/// A leg as it will be solved.
struct Measured {
    found: FoundLeg,
    hip: Vec3,
    tip: Vec3,
    /// The farthest that the tip gets from the hip.
    reach: f32,
    is_straight: bool,
}

fn measure(tree: &Tree, limb: &Limb, ground: &Ground) -> Measured {
    let sole = sole_of(tree, limb, ground);
    let (mut bones, tip) =
        sole.map_or((&limb.bones[..], limb.tip), |(count, sole)| (&limb.bones[..count], sole));
    // The solver needs a length in every segment, and takes only so many. The rest is carried.
    let is_empty =
        |pair: &[usize]| tree.at(pair[0]).distance(tree.at(pair[1])) < 1e-3 * limb.length;
    let usable = bones.windows(2).position(is_empty).map_or(bones.len(), |empty| empty + 1);
    let is_whole = sole.is_none() && usable == bones.len() && usable <= MAX_SEGMENTS;
    let has_sole = sole.is_some() && usable == bones.len() && usable <= MAX_SEGMENTS;
    bones = &bones[..usable.clamp(2, MAX_SEGMENTS)];

    let marker = limb.marker.filter(|_| is_whole);
    let last = bones[bones.len() - 1];
    let (hip, (bending, end)) = (
        tree.at(bones[0]),
        if has_sole { (&bones[..bones.len() - 1], tree.at(last)) } else { (bones, tip) },
    );
    let (line, length) = ((end - hip).normalize_or(Vec3::Y), chain_length(tree, bending, end));
    let bend =
        bending.iter().map(|&bone| (tree.at(bone) - hip).reject_from_normalized(line).length());
    let found = FoundLeg {
        root_bone: bones[0],
        tip_bone: marker.unwrap_or(last),
        tip: marker.is_none().then_some(tip),
        foot_bone: limb.foot_bone,
        has_sole,
        knee: None,
        home: Vec3::ZERO,
    };
    let reach = length + (end - tip).dot(ground.up).max(0.0);
    Measured { found, hip, tip, reach, is_straight: bend.fold(0.0, f32::max) <= STRAIGHT * length }
}

pub(super) fn settle(
    tree: &Tree,
    legs: &[Limb],
    others: &[Limb],
    ground: &Ground,
    forward: Vec3,
    is_upright: bool,
) -> Anatomy {
    let up = ground.up;
    let rotation = Quat::from_mat3(&Mat3::from_cols(forward.cross(up), up, -forward)).normalize();
    let [measured, spare] = [legs, others]
        .map(|limbs| limbs.iter().map(|limb| measure(tree, limb, ground)).collect::<Vec<_>>());
    let leg_length = measured.iter().map(|leg| leg.reach).sum::<f32>() / legs.len() as f32;
    let hips = mean(measured.iter().map(|leg| leg.hip));

    let stretch = if is_upright { STRETCH.1 } else { STRETCH.0 };
    let at_rest = hips.dot(up) - median(measured.iter().map(|leg| leg.tip.dot(up)));
    let wanted = if at_rest < 0.12 * leg_length {
        HIP_HEIGHT.1 * leg_length
    } else {
        at_rest.max(HIP_HEIGHT.0 * leg_length)
    };
    // A sprawling leg needs some of its span to stand clear of the body.
    let tallest = |leg: &Measured| {
        leg.reach * stretch * if is_upright { 1.0 } else { 0.85 } - (leg.hip - hips).dot(up)
    };
    let height = measured.iter().map(tallest).fold(wanted, f32::min).max(0.1 * leg_length);
    let mut stance = Pose { rotation, position: hips - up * height };

    let home_of = |leg: &Measured, stance: &Pose| {
        let (hip, tip) = (stance.local_point(leg.hip), stance.local_point(leg.tip));
        let room = ((stretch * leg.reach).powi(2) - hip.y * hip.y).max(0.0).sqrt();
        let outward = (tip - hip).with_y(0.0);
        let outward = if is_upright {
            outward.clamp_length_max(room.max(0.1 * leg.reach))
        } else {
            outward.clamp_length_max(room.min(0.58 * leg.reach))
        };
        hip.with_y(0.0) + outward
    };
    let homes: Vec<Vec3> = measured.iter().map(|leg| home_of(leg, &stance)).collect();
    let homes = evened(&measured, &homes, &stance);
    // Turning on the spot is about the middle of the feet.
    let shift = mean(homes.iter().copied()).with_x(0.0);
    stance.position = stance.point(shift);

    let finish = |leg: &Measured, home: Vec3| {
        // A beast's elbows point back and its knees forward. Other straight legs arch upward.
        let is_foreleg = legs.len() > 2 && (leg.hip - hips).dot(forward) > 0.0;
        let knee =
            (leg.is_straight && is_upright).then_some(if is_foreleg { -forward } else { forward });
        FoundLeg { home, knee, ..leg.found.clone() }
    };
    let mut found: Vec<_> =
        measured.iter().zip(homes).map(|(leg, home)| finish(leg, home - shift)).collect();
    let sides = found.clone();
    found.sort_by_key(|leg| {
        let ahead = sides.iter().filter(|other| {
            (other.home.x > 0.0) == (leg.home.x > 0.0) && other.home.z < leg.home.z
        });
        (ahead.count(), leg.home.x > 0.0)
    });
    Anatomy {
        stance,
        legs: found,
        other_limbs: spare.iter().map(|limb| finish(limb, home_of(limb, &stance))).collect(),
        body_bone: body_bone(tree, legs),
        leg_length,
        is_upright,
    }
}

/// Gives a left and a right leg mirrored homes, since a rest pose may be caught in mid-stride.
fn evened(legs: &[Measured], homes: &[Vec3], stance: &Pose) -> Vec<Vec3> {
    let mirror = |point: Vec3| point.with_x(-point.x);
    let even = |(leg, home): (&Measured, &Vec3)| {
        let hip = stance.local_point(leg.hip);
        let gap = |other: &Measured| mirror(stance.local_point(other.hip)).distance(hip);
        let twins = legs.iter().zip(homes).filter(|(other, twin_home)| {
            gap(other) < 0.05 * leg.reach
                && super::likeness(other.reach, leg.reach) > 0.9
                && mirror(**twin_home).distance(*home) < 0.6 * leg.reach
        });
        let apart = |(other, twin_home): &(&Measured, &Vec3)| {
            gap(other) + 0.1 * mirror(**twin_home).distance(*home)
        };
        twins
            .min_by(|a, b| apart(a).total_cmp(&apart(b)))
            .map_or(*home, |(_, twin)| home.midpoint(mirror(*twin)))
    };
    legs.iter().zip(homes).map(even).collect()
}

/// The lowest bone that carries the whole mesh, or failing that, all the legs.
fn body_bone(tree: &Tree, legs: &[Limb]) -> Option<usize> {
    let carries = |top: usize, bone: usize| tree.carries(top, bone);
    let carriers = || {
        let above = tree.ancestry(legs[0].bones[0]).skip(1);
        above.filter(|&top| legs.iter().all(|leg| carries(top, leg.bones[0])))
    };
    let is_body = |&bone: &usize| {
        !tree.flesh[bone].is_empty() && legs.iter().all(|leg| leg.foot_bone != Some(bone))
    };
    let body: Vec<usize> = (0..tree.len()).filter(is_body).collect();
    carriers()
        .find(|&top| body.iter().all(|&bone| carries(top, bone)))
        .or_else(|| carriers().next())
}
