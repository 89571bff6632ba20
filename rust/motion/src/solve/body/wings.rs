//! Folds a spread wing against the flank, as a bird does: arm back, forearm forward, hand back.
//!
//! The spar is the chain of bones from the wing's root to its farthest bone. It is cut at an elbow and
//! a wrist, and each section is pointed in a fixed direction. The fold is computed once, from the rest pose.

use crate::base::math::{arc, facing, scale_rotation};
use crate::rig::Skeleton;
use glam::{Quat, Vec3};

/// How one section of a right wing folds.
struct SectionFold {
    /// Where it points once it is folded.
    direction: Vec3,
    /// How far the ribs on it close toward the hand, from 0 to 1. Any more would tear a web.
    rib_closing: f32,
}

struct Tuning {
    arm: SectionFold,
    forearm: SectionFold,
    hand: SectionFold,
    /// Where the upper side of a right wing faces once it is folded.
    upper_side: Vec3,
    /// The fraction of the spar's length at which the elbow is looked for.
    elbow_fraction: f32,
    /// The same for the wrist, if the spar has no bend that shows it.
    wrist_fraction: f32,
    /// The sine of the least backward bend that does.
    min_wrist_bend: f32,
    /// A wing that points less than this far sideways, as a sine, is folded already.
    min_spread: f32,
}

const TUNING: Tuning = Tuning {
    arm: SectionFold { direction: Vec3::new(0.3, 0.1, 1.0), rib_closing: 1.0 },
    forearm: SectionFold { direction: Vec3::new(0.25, 0.4, -1.0), rib_closing: 1.0 },
    hand: SectionFold { direction: Vec3::new(0.06, 0.1, 1.0), rib_closing: 0.65 },
    upper_side: Vec3::new(1.0, 0.75, 0.0),
    elbow_fraction: 0.22,
    wrist_fraction: 0.45,
    min_wrist_bend: 0.5,
    min_spread: 0.6,
};

/// A bone that is shorter than this fraction of its wing has no direction.
const MIN_SECTION: f32 = 1e-3;

/// One bone of a folded wing.
#[derive(Clone, Copy, Debug)]
pub(super) struct WingBone {
    pub bone: usize,
    /// Its rotation from rest, against the carrier.
    pub folded: Quat,
    /// The bone that carries the whole wing.
    pub carrier: usize,
}

/// Folds the wing that starts at `root`. The result is empty if there is nothing to fold.
pub(super) fn fold(skeleton: &Skeleton, root: usize) -> Vec<WingBone> {
    let Some(carrier) = skeleton.carrier(root) else { return Vec::new() };
    let tip = farthest_under(skeleton, root);
    let spar = skeleton.chain(root, tip).unwrap_or_default();
    let sideways = (skeleton.at(tip) - skeleton.at(root)).normalize_or_zero().x;
    // A bone that only undoes its parent's scale starts where the next one does.
    let next_starts_apart = |pair: &&[usize]| {
        skeleton.at(pair[0]).distance(skeleton.at(pair[1]))
            > MIN_SECTION * skeleton.at(root).distance(skeleton.at(tip))
    };
    let spar: Vec<usize> =
        spar.windows(2).filter(next_starts_apart).map(|pair| pair[0]).chain([tip]).collect();
    if spar.len() < 2 || sideways.abs() <= TUNING.min_spread {
        return Vec::new();
    }
    let mirror = Vec3::new(sideways.signum(), 1.0, 1.0);
    let joints: Vec<Vec3> = spar.iter().map(|&bone| skeleton.at(bone)).collect();
    // A spar with too few joints is all hand.
    let (elbow, wrist) = elbow_and_wrist(&joints).unwrap_or((0, 0));
    let sections = [
        (TUNING.arm, 0..elbow),
        (TUNING.forearm, elbow..wrist),
        (TUNING.hand, wrist..spar.len() - 1),
    ];

    let mut bones = Vec::new();
    for (section, range) in sections {
        if range.is_empty() {
            continue;
        }
        let modelled = orientation(joints[range.end] - joints[range.start], Vec3::Y);
        let folded = orientation(section.direction * mirror, TUNING.upper_side * mirror);
        let rotation = folded * modelled.conjugate();
        for &bone in &spar[range] {
            bones.push(WingBone { bone, folded: rotation.normalize(), carrier });
            // Feathers and fingers close like a fan, to lie along the hand.
            for &rib in skeleton.children(bone).iter().filter(|&&rib| !skeleton.carries(rib, tip)) {
                let rib_span = skeleton.at(farthest_under(skeleton, rib)) - skeleton.at(rib);
                let Some(direction) = rib_span.try_normalize() else { continue };
                let onto_hand = arc(rotation * direction, TUNING.hand.direction * mirror);
                let closed = scale_rotation(onto_hand, section.rib_closing) * rotation;
                bones.push(WingBone { bone: rib, folded: closed.normalize(), carrier });
            }
        }
    }
    bones
}

/// The bone in the subtree of `top` that is farthest from it.
fn farthest_under(skeleton: &Skeleton, top: usize) -> usize {
    let distance = |bone: usize| skeleton.at(bone).distance(skeleton.at(top));
    let bones = skeleton.subtree(top).iter().copied();
    bones.max_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(top)
}

/// The indices of the elbow and the wrist among a spar's joints.
fn elbow_and_wrist(joints: &[Vec3]) -> Option<(usize, usize)> {
    let last = joints.len() - 1;
    let mut distances = vec![0.0];
    for index in 0..last {
        distances.push(distances[index] + joints[index].distance(joints[index + 1]));
    }
    let nearest_to = |fraction: f32, first: usize| {
        let error = |index: usize| (distances[index] - fraction * distances[last]).abs();
        (first..last).min_by(|&a, &b| error(a).total_cmp(&error(b)))
    };
    let elbow = nearest_to(TUNING.elbow_fraction, 1)?;

    let direction_from = |index: usize| (joints[index + 1] - joints[index]).normalize_or_zero();
    let backward_bend = |index: usize| direction_from(index).z - direction_from(index - 1).z;
    let sharpest = (2..last).max_by(|&a, &b| backward_bend(a).total_cmp(&backward_bend(b)));
    match sharpest {
        Some(wrist) if backward_bend(wrist) > TUNING.min_wrist_bend => {
            Some((elbow.min(wrist - 1), wrist))
        }
        _ => Some((elbow, nearest_to(TUNING.wrist_fraction, elbow + 1)?)),
    }
}

/// The orientation of a section that points `along`, with its upper side toward `up`.
fn orientation(along: Vec3, up: Vec3) -> Quat {
    facing(along, up.reject_from(along).normalize_or(Vec3::Y))
}
