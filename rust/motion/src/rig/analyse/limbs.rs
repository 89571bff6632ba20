//! Cuts a skeleton into limbs: chains that hang from the trunk, whatever they are for.

use super::likeness;
use super::tree::Tree;
use glam::Vec3;

/// A side branch longer than this share of a chain makes that chain part of the trunk.
const LONGEST_TOE: f32 = 0.45;
/// A bone that marks the tip is believed if the skin ends within this share of the limb from it.
const MARKER_TOLERANCE: f32 = 0.04;
/// A foot that is shorter than this share of its limb ends where it starts.
const CLAW: f32 = 0.08;
const NOT_LEGS: [&str; 20] = [
    "antenn", "feeler", "fang", "palp", "pedipalp", "mandib", "chelic", "tail", "sting", "wing",
    "ear", "horn", "neck", "head", "jaw", "tongue", "trunk", "pincer", "gun", "cannon",
];

#[derive(Clone, Debug)]
pub(super) struct Limb {
    /// The bones that start a segment, hip first.
    pub bones: Vec<usize>,
    pub hip: Vec3,
    pub tip: Vec3,
    /// A bone of the chain that lies at the tip.
    pub marker: Option<usize>,
    /// A bone outside the chain that lies at the tip.
    pub foot_bone: Option<usize>,
    pub length: f32,
    pub is_named_otherwise: bool,
}

impl Limb {
    /// Whether two limbs have as many segments, and lengths within this ratio.
    pub fn resembles(&self, other: &Self, ratio: f32) -> bool {
        self.bones.len() == other.bones.len() && likeness(self.length, other.length) >= ratio
    }

    /// Takes a bone outside the chain for its foot.
    fn end_in(&mut self, tree: &Tree, foot: usize) {
        self.bones.extend(self.marker.take().filter(|&marker| tree.is_used(marker)));
        let end = tree.end_of_flesh(foot);
        let is_claw = end.distance(tree.at(foot)) < CLAW * self.length;
        (self.foot_bone, self.tip) = (Some(foot), if is_claw { tree.at(foot) } else { end });
        self.measure(tree);
    }

    fn measure(&mut self, tree: &Tree) {
        self.hip = tree.at(self.bones[0]);
        self.length = chain_length(tree, &self.bones, self.tip);
    }
}

pub(super) fn chain_length(tree: &Tree, bones: &[usize], tip: Vec3) -> f32 {
    let joints = || bones.iter().map(|&bone| tree.at(bone)).chain([tip]);
    joints().zip(joints().skip(1)).map(|(from, to)| from.distance(to)).sum()
}

/// What hangs below a bone, counting only bones that are in use or lead to one that is.
#[derive(Clone, Copy, Default)]
struct Branch {
    is_live: bool,
    /// Along its longest path: the length, the number of bones and the next bone.
    length: f32,
    bones: usize,
    next: Option<usize>,
    /// The side branches on that path that could be limbs themselves, and the longest of them.
    forks: usize,
    longest_fork: f32,
}

pub(super) fn find(tree: &Tree, merge_toes: bool) -> Vec<Limb> {
    let branches = measure_branches(tree);
    let has_twin = |bone: usize| {
        let own = &branches[bone];
        branches.iter().enumerate().any(|(other, twin)| {
            (twin.forks, twin.bones) == (own.forks, own.bones)
                && likeness(own.length, twin.length) > 0.7
                && !tree.carries(bone, other)
                && !tree.carries(other, bone)
        })
    };
    let is_limb = |bone: usize| {
        let Branch { length, forks, longest_fork, .. } = branches[bone];
        forks == 0 || (merge_toes && longest_fork < LONGEST_TOE * length && has_twin(bone))
    };
    let mut open: Vec<_> = tree.roots().collect();
    let mut paths: Vec<Vec<usize>> = Vec::new();
    while let Some(bone) = open.pop() {
        if branches[bone].is_live && is_limb(bone) {
            paths.push(std::iter::successors(Some(bone), |&bone| branches[bone].next).collect());
        } else {
            open.extend(tree.children(bone));
        }
    }
    paths.sort();
    let (paths, singles): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.len() > 1);
    let mut limbs: Vec<_> = paths.into_iter().map(|path| along(tree, path)).collect();
    attach_feet(tree, &mut limbs, singles.concat());
    let untrimmed = limbs.clone();
    limbs.iter_mut().for_each(|limb| trim_top(tree, limb, &untrimmed));
    limbs.retain(|limb| limb.bones.len() >= 2 && limb.length > 1e-6);
    limbs
}

fn measure_branches(tree: &Tree) -> Vec<Branch> {
    let mut branches = vec![Branch::default(); tree.len()];
    // With no skin, the last bone of a chain may be no more than its tip.
    let least_bones = if tree.has_skin { 2 } else { 3 };
    for &bone in tree.order().iter().rev() {
        let live = || tree.children(bone).iter().copied().filter(|&child| branches[child].is_live);
        let reach = |child: usize| tree.at(child).distance(tree.at(bone)) + branches[child].length;
        let rank = |child: usize| (branches[child].bones >= 2, reach(child));
        let next = live().reduce(|a, b| if rank(b) > rank(a) { b } else { a });
        branches[bone] = match next {
            Some(next) => {
                let forks = || {
                    live().filter(|&child| {
                        child != next
                            && branches[child].bones >= least_bones.min(branches[next].bones).max(2)
                    })
                };
                let longest = forks().map(|fork| branches[fork].length).fold(0.0, f32::max);
                Branch {
                    is_live: true,
                    length: reach(next),
                    bones: branches[next].bones + 1,
                    next: Some(next),
                    forks: branches[next].forks + forks().count(),
                    longest_fork: branches[next].longest_fork.max(longest),
                }
            }
            None => Branch {
                is_live: tree.is_used(bone),
                length: tree.end_of_flesh(bone).distance(tree.at(bone)),
                bones: 1,
                ..Branch::default()
            },
        };
    }
    branches
}

pub(super) fn is_named_otherwise(tree: &Tree, bones: &[usize]) -> bool {
    bones.iter().any(|&bone| tree.is_named(bone, &NOT_LEGS))
        && !bones.iter().any(|&bone| {
            tree.is_named(bone, &["leg", "legs", "foot", "thigh", "hoof", "paw", "pastern"])
        })
}

/// The limb along these bones. It ends at a loose one.
pub(super) fn along(tree: &Tree, mut bones: Vec<usize>) -> Limb {
    if let Some(at) = (1..bones.len()).find(|&at| tree.is_loose(bones[at])) {
        let mut limb = along(tree, bones[..at].to_vec());
        limb.end_in(tree, bones[at]);
        return limb;
    }
    let (last, is_named_otherwise) = (bones[bones.len() - 1], is_named_otherwise(tree, &bones));
    let mut tip = tree.end_of_flesh(last);
    let tolerance = MARKER_TOLERANCE * chain_length(tree, &bones, tip);
    let marker = [last]
        .into_iter()
        .filter(|_| bones.len() > if tree.has_skin { 2 } else { 1 })
        .chain(
            tree.children(last).iter().copied().filter(|&it| tree.has_skin && !tree.is_loose(it)),
        )
        .find(|&marker| tree.at(marker).distance(tip) <= tolerance);
    if let Some(marker) = marker {
        tip = tree.at(marker);
        bones.retain(|&bone| bone != marker);
    }
    let mut limb =
        Limb { bones, hip: tip, tip, marker, foot_bone: None, length: 0.0, is_named_otherwise };
    limb.measure(tree);
    limb
}

/// Rigs that are animated with IK often skin the end of a leg to a bone that hangs from the root.
fn attach_feet(tree: &Tree, limbs: &mut [Limb], mut loose: Vec<usize>) {
    for limb in limbs.iter_mut().filter(|limb| limb.foot_bone.is_none()) {
        let in_use = limb.marker.filter(|&marker| tree.is_used(marker));
        let last = in_use.unwrap_or(limb.bones[limb.bones.len() - 1]);
        let is_sewn = |bone: usize| {
            tree.specimen.seams.iter().any(|&seam| seam == (bone, last) || seam == (last, bone))
        };
        let fits = |&bone: &usize| {
            let offset = tree.at(bone) - tree.at(last);
            let is_in_line =
                tree.axis(last).is_some_and(|axis| axis.dot(offset) > 0.97 * offset.length());
            let is_at_tip = tree.at(bone).distance(limb.tip) < 0.1 * limb.length;
            let is_joined = if tree.has_skin { is_sewn(bone) || is_at_tip } else { is_in_line };
            let most = if tree.has_skin { 1.5 } else { 1.0 };
            is_joined && offset.length() < most * limb.length
        };
        let nearness = |bone: &usize| tree.at(*bone).distance(limb.tip);
        let found =
            loose.iter().copied().filter(fits).min_by(|a, b| nearness(a).total_cmp(&nearness(b)));
        if let Some(foot) = found {
            loose.retain(|&bone| bone != foot);
            limb.end_in(tree, foot);
        }
    }
}

/// Drops bones that only lead from the middle of the body to the hip.
fn trim_top(tree: &Tree, limb: &mut Limb, all: &[Limb]) {
    let (top, second) = (limb.hip, limb.bones.get(1).map_or(limb.tip, |&bone| tree.at(bone)));
    let fans_out = all.iter().any(|other| {
        let spread = other.bones.get(1).map_or(0.0, |&bone| tree.at(bone).distance(second));
        other.hip.distance(top) < 0.25 * spread
            && spread < limb.length
            && other.bones.len() == limb.bones.len()
    });
    let is_spare = |limb: &Limb| {
        !tree.is_used(limb.bones[0])
            || limb.hip.distance(tree.at(limb.bones[1])) < 0.01 * limb.length
    };
    let mut is_collar =
        fans_out && limb.bones.len() > 2 && top.distance(second) < 0.3 * limb.length;
    while limb.bones.len() > 1 && (std::mem::take(&mut is_collar) || is_spare(limb)) {
        limb.bones.remove(0);
        limb.measure(tree);
    }
}
