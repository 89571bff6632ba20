//! Finds loose bones: those whose skin belongs to a limb that they do not hang from.
//!
//! Rigs that are animated with IK often skin a hoof to a bone under the root.

use super::tree::Tree;
use super::{clips, least, thinned};
use glam::Vec3;

// Lengths are in sizes of the whole model.
/// Pieces of skin this near touch.
const TOUCHING: f32 = 0.02;
/// One that is this far from its own parent's does not belong there.
const APART: f32 = 0.07;
/// The points of each bone's skin that are compared.
const SAMPLES: usize = 48;
/// A carrier has this many bones in use between it and the nearest bone above both, itself included.
const DEPTH: usize = 2;

/// Each loose bone, with the bone that should carry it.
pub(super) fn find(tree: &Tree) -> Vec<(usize, usize)> {
    if !tree.has_skin {
        return Vec::new();
    }
    let outline = |bone: usize| [thinned(&tree.flesh[bone], SAMPLES), vec![tree.at(bone)]].concat();
    let outlines: Vec<Vec<Vec3>> = (0..tree.len()).map(outline).collect();
    let gap = |a: usize, b: usize| {
        let squares =
            outlines[a].iter().flat_map(|a| outlines[b].iter().map(|b| a.distance_squared(*b)));
        squares.fold(f32::MAX, f32::min).sqrt() / tree.size
    };
    let mut sewn = vec![Vec::new(); tree.len()];
    for &(a, b) in tree.specimen.seams.iter().filter(|seam| seam.0.max(seam.1) < tree.len()) {
        sewn[a].push(b);
        sewn[b].push(a);
    }
    let carrier_of = |bone: usize| {
        let own = tree.ancestry(bone).skip(1).find(|&above| tree.is_used(above));
        if own.is_some_and(|own| sewn[bone].contains(&own) || gap(bone, own) < APART) {
            return None;
        }
        let others = || tree.used().filter(|&other| could_carry(tree, other, bone));
        let nearness = |other: &usize| {
            gap(bone, *other) + distance_to_bone(tree, *other, tree.at(bone)) / tree.size
        };
        clips::leader(tree, bone, others())
            .or_else(|| least(others().filter(|other| sewn[bone].contains(other)), nearness))
            .or_else(|| least(others().filter(|&other| gap(bone, other) < TOUCHING), nearness))
    };
    let loose: Vec<_> = tree.used().filter_map(|bone| Some((bone, carrier_of(bone)?))).collect();
    // Of two that touch and have one carrier, as a heel and a toe may, the nearer carries the other.
    let lead = |&(bone, carrier): &(usize, usize)| {
        let distance = |it: usize| (distance_to_bone(tree, carrier, tree.at(it)), it);
        let mates = loose.iter().filter(|it| it.1 == carrier && distance(it.0) < distance(bone));
        let mates = mates
            .map(|it| it.0)
            .filter(|&mate| !tree.carries(bone, mate) && gap(bone, mate) < TOUCHING);
        (bone, least(mates, |&mate| distance(mate).0).unwrap_or(carrier))
    };
    loose.iter().map(lead).collect()
}

/// Whether `other` lies well down another branch, which is the larger of the two.
fn could_carry(tree: &Tree, other: usize, bone: usize) -> bool {
    let branch = || tree.ancestry(other).take_while(|&above| !tree.carries(above, bone));
    !tree.carries(bone, other)
        && branch().filter(|&above| tree.is_used(above)).count() >= DEPTH
        && branch()
            .last()
            .is_some_and(|top| tree.used_below(top).count() >= tree.used_below(bone).count())
}

/// From a point to the line between a bone's origin and the end of its flesh.
fn distance_to_bone(tree: &Tree, bone: usize, point: Vec3) -> f32 {
    let (offset, line) = (point - tree.at(bone), tree.end_of_flesh(bone) - tree.at(bone));
    offset.distance(line * (offset.dot(line) / line.length_squared().max(1e-20)).clamp(0.0, 1.0))
}
