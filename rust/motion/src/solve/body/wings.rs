//! Folds a spread wing against the flank, as a bird does: arm back, forearm forward, hand back.

use crate::base::math::{arc, facing, partly};
use crate::rig::Skeleton;
use glam::{Quat, Vec3};

/// Where the three sections of a right wing point once it is folded.
const FOLDED: [Vec3; 3] =
    [Vec3::new(0.3, 0.1, 1.0), Vec3::new(0.25, 0.4, -1.0), Vec3::new(0.06, 0.1, 1.0)];
/// How far the ribs on each section close toward the hand. Any more would tear a web.
const CLOSING: [f32; 3] = [1.0, 1.0, 0.65];
/// Where its upper side then faces.
const OUTWARD: Vec3 = Vec3::new(1.0, 0.75, 0.0);
/// The shares of a wing's length at which its elbow and its wrist are looked for.
const JOINTS: [f32; 2] = [0.22, 0.45];
/// A spar that bends back by this sine shows where its wrist is.
const BENT: f32 = 0.5;
/// A wing that points less than this far sideways, as a sine, is folded already.
const SPREAD: f32 = 0.6;

/// Each bone of the wing that starts at `root`, with its turn against the bone that carries the wing.
pub(super) fn fold(skeleton: &Skeleton, root: usize) -> Vec<(usize, Quat, usize)> {
    let at = |bone: usize| skeleton.at(bone);
    let farthest = |top: usize| {
        let reach = |bone: &&usize| at(**bone).distance(at(top));
        *skeleton.subtree(top).iter().max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap_or(&top)
    };
    let spar = skeleton.chain(root, farthest(root)).unwrap_or_default();
    let way = (at(farthest(root)) - at(root)).normalize_or_zero();
    let Some(carrier) = skeleton.carrier(root).filter(|_| spar.len() > 2 && way.x.abs() > SPREAD)
    else {
        return Vec::new();
    };
    let mirror = Vec3::new(way.x.signum(), 1.0, 1.0);
    let mut distances = vec![0.0];
    spar.windows(2).for_each(|pair| {
        distances.push(distances[distances.len() - 1] + at(pair[0]).distance(at(pair[1])))
    });
    let (last, length) = (spar.len() - 1, distances[spar.len() - 1]);
    let nearest = |share: f32, from: usize| {
        let miss = |index: &usize| (distances[*index] - share * length).abs();
        (from..last).min_by(|a, b| miss(a).total_cmp(&miss(b)))
    };
    // Positive where the spar bends back, as at a wrist.
    let bend = |index: &usize| {
        let [from, to] =
            [index - 1, *index].map(|it| (at(spar[it + 1]) - at(spar[it])).normalize_or_zero());
        to.z - from.z
    };
    let sharpest =
        (2..last).max_by(|a, b| bend(a).total_cmp(&bend(b))).filter(|it| bend(it) > BENT);
    let elbow =
        nearest(JOINTS[0], 1).map(|elbow| sharpest.map_or(elbow, |wrist| elbow.min(wrist - 1)));
    let wrist = sharpest.or_else(|| nearest(JOINTS[1], elbow? + 1));
    let starts = match elbow.zip(wrist) {
        Some((elbow, wrist)) => [0, elbow, wrist, last],
        None => [0, 0, 0, last],
    };
    let frame = |along: Vec3, up: Vec3| facing(along, up.reject_from(along).normalize_or(Vec3::Y));
    let mut turns = Vec::new();
    for (section, ends) in starts.windows(2).enumerate().filter(|(_, ends)| ends[0] < ends[1]) {
        let modelled = at(spar[ends[1]]) - at(spar[ends[0]]);
        let turn = frame(FOLDED[section] * mirror, OUTWARD * mirror)
            * frame(modelled, Vec3::Y).conjugate();
        for &bone in &spar[ends[0]..ends[1]] {
            turns.push((bone, turn.normalize(), carrier));
            // Feathers and fingers close like a fan, to lie along the hand.
            for &rib in skeleton.children(bone).iter().filter(|rib| !spar.contains(rib)) {
                let along = (at(farthest(rib)) - at(rib)).try_normalize();
                let closed = along.map(|along| {
                    partly(arc(turn * along, FOLDED[2] * mirror), CLOSING[section]) * turn
                });
                turns.extend(closed.map(|closed| (rib, closed.normalize(), carrier)));
            }
        }
    }
    turns
}
