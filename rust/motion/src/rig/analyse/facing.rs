//! Finds the plane that a creature is mirrored in, and which end of that is its front.

use super::ground::Ground;
use super::limbs::Limb;
use super::tree::Tree;
use super::{Hints, clips, extent, mean, median, thinned};
use glam::{Quat, Vec3};
use std::f32::consts::PI;

const FRONT: [&str; 9] =
    ["front", "foreleg", "head", "neck", "jaw", "eye", "antenn", "fang", "mandib"];
const REAR: [&str; 6] = ["back", "rear", "hind", "tail", "abdomen", "sting"];
const RIGHT: [&str; 2] = ["right", "r"];
const LEFT: [&str; 2] = ["left", "l"];

/// The unit normal of the mirror plane, square to `up`.
pub(super) fn side_axis(tree: &Tree, limbs: &[Limb], legs: &[usize], up: Vec3) -> Vec3 {
    let legs: Vec<&Limb> = legs.iter().map(|&index| &limbs[index]).collect();
    let length = median(legs.iter().map(|leg| leg.length));
    let (hips, tips): (Vec<_>, Vec<_>) = legs.iter().map(|leg| (leg.hip, leg.tip)).unzip();
    let (bones, flesh) = trunk(tree, &legs);
    let (probes, flesh) = (thinned(&flesh, 80), thinned(&flesh, 1200));
    let bones = thinned(&bones, 60);
    let centre = mean(hips.iter().chain(&tips).copied());
    let named =
        [named_direction(tree, &FRONT, &REAR).cross(up), named_direction(tree, &RIGHT, &LEFT)];

    let cost = |side: Vec3| {
        // A leg that is missing or held up would pull the mean off the plane.
        let (low, high) = extent(hips.iter().copied(), side);
        let middle = low.midpoint(high).midpoint(centre.dot(side));
        let miss = |probes: &[Vec3], among: &[Vec3], middle: f32| {
            let gaps = probes.iter().map(|probe| {
                let image = *probe - side * (2.0 * (probe.dot(side) - middle));
                among
                    .iter()
                    .map(|point| point.distance_squared(image))
                    .fold(f32::MAX, f32::min)
                    .sqrt()
            });
            gaps.sum::<f32>() / (probes.len().max(1) as f32 * length)
        };
        let straddling =
            tips.iter().filter(|tip| (tip.dot(side) - middle).abs() < 0.03 * length).count();
        let inner = low.midpoint(high);
        let asymmetry = 2.0 * miss(&hips, &hips, inner)
            + 0.5 * miss(&tips, &tips, middle)
            + miss(&bones, &bones, inner)
            + 2.0 * miss(&probes, &flesh, inner)
            + 0.06 * straddling.saturating_sub(tips.len() % 2) as f32;
        let agreement = named.map(|named| named.dot(side).powi(8));
        // Of two planes that fit, glTF's habit decides.
        (asymmetry + 0.02)
            * (1.0 - 0.4 * agreement[0])
            * (1.0 - 0.3 * agreement[1])
            * (1.0 - 0.05 * side.x.abs())
    };
    let first = Vec3::X
        .reject_from_normalized(up)
        .try_normalize()
        .unwrap_or_else(|| up.any_orthonormal_vector());
    let turned = |from: Vec3, angle: f32| Quat::from_axis_angle(up, angle) * from;
    let best = |sides: Vec<Vec3>| {
        let costs = sides.into_iter().map(|side| (cost(side), side));
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, first))
    };
    let between = hips
        .iter()
        .skip(1)
        .filter_map(|hip| (*hip - hips[0]).reject_from_normalized(up).try_normalize());
    let (_, rough) =
        best((0..60).map(|step| turned(first, PI * step as f32 / 60.0)).chain(between).collect());
    let (least, side) = best((-6..=6).map(|step| turned(rough, step as f32 * 0.004)).collect());
    // Rest poses are a little lopsided, but models are built along an axis.
    let axes =
        Vec3::AXES.into_iter().filter_map(|axis| axis.reject_from_normalized(up).try_normalize());
    axes.into_iter()
        .find(|axis| axis.dot(side).abs() > 0.985 && cost(*axis) < 1.25 * least)
        .unwrap_or(side)
}

/// The unit forward direction. Each sign of a front or a rear has a vote.
pub(super) fn forward(
    tree: &Tree,
    legs: &[Limb],
    others: &[Limb],
    (ground, is_upright): (&Ground, bool),
    side: Vec3,
    hints: &Hints,
) -> Vec3 {
    if let Some(forward) =
        hints.forward.and_then(|it| it.reject_from_normalized(ground.up).try_normalize())
    {
        return forward;
    }
    let (up, axis) = (ground.up, ground.up.cross(side).normalize());
    let length = median(legs.iter().map(|leg| leg.length));
    let hips: Vec<Vec3> = legs.iter().map(|leg| leg.hip).collect();
    let centre = mean(hips.iter().copied());
    let (bones, flesh) = trunk(tree, &legs.iter().collect::<Vec<_>>());
    let body = [&flesh[..], &bones[..], &hips[..]].concat();
    let ((rear, front), (rear_hip, front_hip)) =
        (extent(body.iter().copied(), axis), extent(hips.iter().copied(), axis));
    let vote = |value: f32, enough: f32| (value / enough).clamp(-1.0, 1.0);

    // A face has more detail than a rump.
    let detail = if flesh.is_empty() {
        0.0
    } else {
        mean(flesh.iter().copied()).dot(axis) - rear.midpoint(front)
    };
    // An abdomen or a tail sticks out farther than a head.
    let overhang = (rear_hip - rear) - (front - front_hip);
    // A beast that stands tall holds its head above its tail.
    let end_height = |end: f32| {
        mean(
            body.iter()
                .copied()
                .filter(|point| (point.dot(axis) - end).abs() <= 0.12 * (front - rear)),
        )
        .dot(up)
    };
    let toes = mean(legs.iter().map(|leg| super::stance::toes(tree, leg, ground))).dot(axis);
    let (mut pairs, mut tail) = (0.0, 0.0);
    for limb in others {
        let is_paired = (limb.tip - centre).dot(side).abs() > 0.05 * limb.length
            && others.iter().filter(|other| other.resembles(limb, 0.9)).count() > 1;
        let end = vote((limb.tip - centre).dot(axis), 0.4 * length).powi(3);
        if is_paired {
            pairs += end;
        } else if limb.bones.len() > 2 {
            tail -= end * (limb.bones.len() - 2) as f32;
        }
    }
    let foot = |leg: &Limb| {
        (leg.bones[0], (leg.foot_bone.unwrap_or(leg.bones[leg.bones.len() - 1]), leg.tip))
    };
    let feet: Vec<_> = legs.iter().map(foot).collect();
    let upright = f32::from(u8::from(is_upright));
    let votes = [
        3.0 * vote(named_direction(tree, &FRONT, &REAR).dot(axis).powi(3), 0.3),
        (0.8 + 0.7 * upright) * vote(up.cross(named_direction(tree, &RIGHT, &LEFT)).dot(axis), 0.5),
        1.2 * vote(detail, 0.1 * (front - rear).max(1e-6)),
        (1.0 - 0.6 * upright) * vote(overhang, 0.25 * length),
        upright
            * f32::from(u8::from(legs.len() > 2))
            * vote(end_height(front) - end_height(rear), 0.25 * length),
        2.5 * upright * vote(toes, 0.04 * length),
        (1.0 - 0.6 * upright) * vote(pairs, 1.0),
        0.8 * vote(tail, 2.0),
        5.0 * vote(clips::travel(tree, &feet, up, axis), 0.5),
        // glTF has models face +Z. That says little of one which does not lie along that axis.
        if axis.z.abs() > 0.999 { (1.0 + upright) * axis.z } else { 0.15 * axis.z },
    ];
    if votes.iter().sum::<f32>() < 0.0 { -axis } else { axis }
}

/// The joints in use that belong to no leg, and their flesh.
fn trunk(tree: &Tree, legs: &[&Limb]) -> (Vec<Vec3>, Vec<Vec3>) {
    let mut is_trunk: Vec<bool> = (0..tree.len()).map(|bone| tree.is_used(bone)).collect();
    for leg in legs {
        tree.subtree(leg.bones[0])
            .iter()
            .copied()
            .chain(leg.foot_bone)
            .for_each(|bone| is_trunk[bone] = false);
    }
    let bones = || (0..is_trunk.len()).filter(|&bone| is_trunk[bone]);
    (
        bones().map(|bone| tree.at(bone)).collect(),
        bones().flat_map(|bone| &tree.flesh[bone]).copied().collect(),
    )
}

/// From the bones with one kind of name, or else from the middle, toward those with the other.
fn named_direction(tree: &Tree, toward: &[&str], away: &[&str]) -> Vec3 {
    let bones = || (0..tree.len()).filter(|&bone| tree.is_used(bone));
    let middle_of = |stems: &[&str]| {
        let named: Vec<_> = bones().filter(|&bone| tree.is_named(bone, stems)).collect();
        mean(
            (if named.is_empty() { bones().collect() } else { named })
                .into_iter()
                .map(|bone| tree.at(bone)),
        )
    };
    (middle_of(toward) - middle_of(away)).normalize_or_zero()
}
