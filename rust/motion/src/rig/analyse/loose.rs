//! Finds loose bones: those whose skin belongs to a limb that they do not hang from.
//!
//! Rigs that are animated with IK often skin a hoof to a bone under the root. Such a bone is given a
//! carrier, so that the rest of the analysis sees a whole leg. The evidence for a carrier is, from
//! best to worst: the two move together in the clips, their skins share a seam, their skins touch.

use super::clips;
use super::error::AnalysisError;
use super::measure::{max_or_zero, min_by_cost, subsample};
use super::mirror::MirrorPlane;
use super::tree::BoneTree;
use glam::Vec3;

struct Tuning {
    /// Two bones' skins touch if they are this near, in model sizes.
    touching_gap: f32,
    /// A bone may be loose if its skin is this far from its parent's, in model sizes.
    detached_gap: f32,
    /// How many points of each bone's skin are compared.
    sample_count: usize,
    /// A branch that is longer than this stays on a parent that has skin, in model sizes. It is the
    /// ends of limbs that are left off them.
    max_detached_length: f32,
    /// A limb starts near its parent within this fraction of its own length.
    max_hub_distance: f32,
    /// A limb is at least this long against a foot that it carries. A duck's feet are longer than its legs.
    min_limb_length: f32,
    /// A bone is another's twin if it is this near to its mirror image, as a fraction of the way there.
    twin_error: f32,
}

const TUNING: Tuning = Tuning {
    touching_gap: 0.02,
    detached_gap: 0.07,
    sample_count: 48,
    max_detached_length: 0.2,
    max_hub_distance: 0.5,
    min_limb_length: 0.5,
    twin_error: 0.25,
};

/// The ratio of two areas from which one is clearly the larger, and not the other's twin.
const LARGER: f32 = 1.1;

/// Gives each loose bone the carrier that it should have.
pub(super) fn attach<'a>(
    mut tree: BoneTree<'a>,
    mirror: &MirrorPlane,
) -> Result<BoneTree<'a>, AnalysisError> {
    if !tree.has_skin {
        return Ok(tree);
    }
    let loose_bones = CarrierSearch::new(&tree, mirror).loose_bones();
    for LooseBone { bone, carrier } in loose_bones {
        // Of two bones that would carry each other, the second stays as it is.
        if !tree.carries(bone, carrier) {
            tree.skeleton =
                tree.skeleton.with_carriers(&[(bone, carrier)]).map_err(AnalysisError::BadBone)?;
        }
    }
    Ok(tree)
}

struct LooseBone {
    bone: usize,
    carrier: usize,
}

struct CarrierSearch<'a> {
    tree: &'a BoneTree<'a>,
    mirror: &'a MirrorPlane,
    /// For each bone, some points of its skin, and its origin.
    samples: Vec<Vec<Vec3>>,
    /// For each bone, 1 or −1 for the side that its skin is on, or 0.
    sides: Vec<f32>,
    /// For each bone, those that its skin shares a seam with.
    neighbours: Vec<Vec<usize>>,
}

impl<'a> CarrierSearch<'a> {
    fn new(tree: &'a BoneTree, mirror: &'a MirrorPlane) -> Self {
        let samples_of = |bone: usize| {
            let mut samples = subsample(&tree.skin[bone], TUNING.sample_count);
            samples.push(tree.at(bone));
            samples
        };
        let mut neighbours = vec![Vec::new(); tree.len()];
        for seam in tree.model.skin.seams(tree.len()) {
            let [a, b] = seam.map(|end| end.owner());
            if !neighbours[a].contains(&b) {
                neighbours[a].push(b);
                neighbours[b].push(a);
            }
        }
        let bones = 0..tree.len();
        Self {
            tree,
            mirror,
            samples: bones.clone().map(samples_of).collect(),
            sides: bones.map(|bone| mirror.side_of_bone(tree, bone)).collect(),
            neighbours,
        }
    }

    fn loose_bones(&self) -> Vec<LooseBone> {
        let with_carrier = |bone: usize| Some(LooseBone { bone, carrier: self.carrier_of(bone)? });
        let found: Vec<LooseBone> = self.tree.used().filter_map(with_carrier).collect();
        let chained = |loose: &LooseBone| LooseBone {
            bone: loose.bone,
            carrier: self.nearer_sibling(loose, &found).unwrap_or(loose.carrier),
        };
        let targets = (0..self.tree.len()).filter_map(|bone| self.as_foot_target(bone));
        found.iter().map(chained).chain(targets).collect()
    }

    /// A leg of two bones may have no foot but the IK target at its end, which moves no skin. That
    /// serves as its ankle.
    fn as_foot_target(&self, bone: usize) -> Option<LooseBone> {
        let tree = self.tree;
        if tree.is_live(bone) || !tree.is_named(bone, &["foot", "ankle"]) {
            return None;
        }
        let is_bare_shin = |&shin: &usize| {
            let limb = tree.ancestry(shin).take_while(|&above| self.sides[above] != 0.0);
            tree.children(shin).is_empty() && limb.count() == 2
        };
        let distance = |&shin: &usize| tree.skin_end(shin).distance(tree.at(bone));
        let carrier = min_by_cost(tree.used().filter(is_bare_shin), distance)?;
        (distance(&carrier) < TUNING.detached_gap * tree.size)
            .then_some(LooseBone { bone, carrier })
    }

    /// The bone that should carry this one, if it is loose.
    fn carrier_of(&self, bone: usize) -> Option<usize> {
        let tree = self.tree;
        let shares_seam = |other: &usize| self.neighbours[bone].contains(other);
        let touches = |other: &usize| self.gap(bone, *other) < TUNING.touching_gap;
        let length_from = |top: usize| tree.length_to_skin_end(&tree.longest_path(top));

        if let Some(parent) = tree.ancestry(bone).skip(1).find(|&above| tree.is_used(above))
            && (shares_seam(&parent)
                || self.gap(bone, parent) < TUNING.detached_gap
                || self.is_long(bone))
        {
            return None;
        }
        // A bone on one side carries only the end of its own limb.
        // Skin may be weighted by mistake to a bone that lies far from it, such as a pole target.
        let middle = tree.centre(bone);
        let radius = max_or_zero(tree.points_below(bone).map(|point| point.distance(middle)));
        let length = length_from(bone).min(2.0 * radius);
        let fits_side = |other: usize| {
            let side = self.sides[other];
            let limb = tree.ancestry(other).filter(|&above| tree.is_used(above));
            let limb = limb.take_while(|&above| self.sides[above] == side);
            side == 0.0
                || side == self.sides[bone]
                    && limb
                        .last()
                        .is_some_and(|top| length_from(top) > TUNING.min_limb_length * length)
        };
        // A whole limb that starts near its parent belongs there, though that has no skin of its own.
        let hub = tree.parent(bone).filter(|&parent| {
            let reach = TUNING.max_hub_distance * length_from(bone);
            self.is_long(bone) && tree.at(parent).distance(tree.at(bone)) < reach
        });
        let could_carry = |&other: &usize| {
            is_on_larger_branch(tree, other, bone)
                && fits_side(other)
                && !self.are_twins(bone, other)
                && !hub.is_some_and(|hub| tree.carries(hub, other))
        };
        let possible: Vec<usize> = tree.used().filter(could_carry).collect();
        let candidates = || possible.iter().copied();
        let distance = |&other: &usize| {
            self.gap(bone, other) + distance_to_bone(tree, other, tree.at(bone)) / tree.size
        };
        clips::followed_bone(tree, bone, candidates())
            .or_else(|| min_by_cost(candidates().filter(shares_seam), distance))
            .or_else(|| min_by_cost(candidates().filter(touches), distance))
    }

    /// Of two loose bones that touch and have one carrier, as a heel and a toe may, the nearer to
    /// that carries the other. Their indices break a tie. Whole legs touch at their hips, and stay apart.
    fn nearer_sibling(&self, loose: &LooseBone, all: &[LooseBone]) -> Option<usize> {
        let tree = self.tree;
        let distance = |bone: usize| distance_to_bone(tree, loose.carrier, tree.at(bone));
        let could_lead = |&sibling: &usize| {
            let are_both_legs = self.is_long(loose.bone) && self.is_long(sibling);
            (distance(sibling), sibling) < (distance(loose.bone), loose.bone)
                && !are_both_legs
                && !tree.carries(loose.bone, sibling)
                && !self.are_twins(loose.bone, sibling)
                && self.gap(loose.bone, sibling) < TUNING.touching_gap
        };
        let siblings =
            all.iter().filter(|other| other.carrier == loose.carrier).map(|other| other.bone);
        min_by_cost(siblings.filter(could_lead), |&sibling| distance(sibling))
    }

    /// Whether a branch is longer than the end of a limb is.
    fn is_long(&self, top: usize) -> bool {
        let length = self.tree.length_to_skin_end(&self.tree.longest_path(top));
        length > TUNING.max_detached_length * self.tree.size
    }

    /// Whether two bones are each other's mirror images.
    fn are_twins(&self, first: usize, second: usize) -> bool {
        let origin = self.tree.at(first);
        let image = self.mirror.image(origin);
        self.tree.at(second).distance(image) < TUNING.twin_error * origin.distance(image)
    }

    /// The distance between two bones' skins, in model sizes.
    fn gap(&self, first: usize, second: usize) -> f32 {
        let mut least_square = f32::MAX;
        for a in &self.samples[first] {
            for b in &self.samples[second] {
                least_square = least_square.min(a.distance_squared(*b));
            }
        }
        least_square.sqrt() / self.tree.size
    }
}

/// Whether `other` is on another branch than `bone`'s, which has clearly more skin.
fn is_on_larger_branch(tree: &BoneTree, other: usize, bone: usize) -> bool {
    let top = tree.ancestry(other).take_while(|&above| !tree.carries(above, bone)).last();
    let is_larger = |top: usize| tree.area_below(top) > LARGER * tree.area_below(bone);
    !tree.carries(bone, other) && top.is_some_and(is_larger)
}

/// From a point to the line between a bone's origin and the end of its skin.
fn distance_to_bone(tree: &BoneTree, bone: usize, point: Vec3) -> f32 {
    let offset = point - tree.at(bone);
    let line = tree.skin_end(bone) - tree.at(bone);
    let fraction = (offset.dot(line) / line.length_squared().max(1e-20)).clamp(0.0, 1.0);
    offset.distance(line * fraction)
}
