//! Splits a model into its trunk and its limbs, pairs the limbs, and measures their skin.
//!
//! A limb is whatever hangs from the trunk and keeps to one side or to the midline: a leg, an ear, a
//! wing or a tail. It may be one bone or fifty. What each is for is decided later.

use super::branch::Branch;
use super::chain::{self, LimbChain};
use super::error::{AnalysisError, MAX_LIMBS, PartConflict};
use super::input::{BodyPart, Hints, StatedPart};
use super::measure::{Ramp, max_or_zero, similarity};
use super::mirror::MirrorPlane;
use super::surface::{Surface, mean_flatness};
use super::tree::BoneTree;

/// Lengths are fractions of the limb's, unless they say otherwise.
struct Tuning {
    /// Shorter limbs are details of the trunk, in model sizes.
    min_length: f32,
    /// The least ratio of the lengths of a pair.
    twin_similarity: f32,
    /// The farthest that one starts from the other's mirror image.
    max_twin_error: f32,
    /// How much the error of their tips counts against that of their tops. A pose moves the tips.
    tip_error_weight: f32,
    /// The shaft starts and ends at these fractions of the way to the farthest skin. Nearer skin is the
    /// flank, and farther skin may be a sole. Both are flat on any leg.
    shaft_start: f32,
    shaft_end: f32,
    /// A row of loose bones that is longer than this is a limb of its own, and not a foot.
    loose_limb_length: f32,
    /// From the flatness of the flattest leg to that of a thick flipper.
    blade: Ramp,
}

const TUNING: Tuning = Tuning {
    min_length: 0.025,
    twin_similarity: 0.7,
    max_twin_error: 0.3,
    tip_error_weight: 0.3,
    shaft_start: 0.4,
    shaft_end: 0.8,
    loose_limb_length: 0.6,
    blade: Ramp { from: 0.7, to: 0.82 },
};

const LEG_NAMES: &[&str] =
    &["leg", "legs", "foot", "feet", "thigh", "hoof", "paw", "pastern", "knee", "shin", "calf"];
const WING_NAMES: &[&str] = &["wing", "feather"];
const FIN_NAMES: &[&str] = &["fin", "fins", "flipper", "pectoral", "fluke"];
const OTHER_NAMES: &[&str] = &[
    "antenn", "feeler", "fang", "palp", "pedipalp", "mandib", "chelic", "tail", "sting", "ear",
    "horn", "neck", "head", "jaw", "tongue", "trunk", "pincer", "gun", "cannon", "hair", "skirt",
    "cape", "cloak", "coat", "dress", "whisker",
];

#[derive(Clone)]
pub(super) struct Limb {
    /// All of its longest run of bones.
    pub branch: Branch,
    /// The same as it would be solved.
    pub chain: LimbChain,
    /// Its side of the mirror plane: 1, −1, or 0 on the midline.
    pub side: f32,
    /// The index of its mirror image.
    pub twin: Option<usize>,
    pub area: f32,
    /// From 0 for a rod, as a leg is, to 1 for a blade, as a wing or a fin is.
    pub bladeness: f32,
    /// How far out the middle of its area is. A claw is heavy at its end, and a leg at its top.
    pub end_heaviness: f32,
    /// What its bones' names suggest.
    pub named: Option<BodyPart>,
    /// What the user has said that it is, or that its twin is.
    pub stated: Option<BodyPart>,
}

impl Limb {
    pub fn top(&self) -> usize {
        self.branch.top()
    }

    fn new(tree: &BoneTree, mirror: &MirrorPlane, top: usize) -> Self {
        let branch = Branch::new(tree, top);
        let chain = LimbChain::new(tree, branch.path.clone());
        let faces = || tree.subtree(top).iter().flat_map(|&bone| &tree.faces[bone]);
        let whole = Surface::of(faces());
        let reach = max_or_zero(tree.points_below(top).map(|point| point.distance(chain.hip)));
        let shaft = TUNING.shaft_start * reach..TUNING.shaft_end * reach;
        let shaft_of = |&bone: &usize| {
            let faces = tree.faces[bone].iter();
            Surface::of(faces.filter(|face| shaft.contains(&face.centre.distance(chain.hip))))
        };

        let names = [
            (WING_NAMES, BodyPart::Wing),
            (FIN_NAMES, BodyPart::Fin),
            (LEG_NAMES, BodyPart::Leg),
            (OTHER_NAMES, BodyPart::Other),
        ];
        let name_of = |&bone: &usize| {
            names.into_iter().find(|(stems, _)| tree.is_named(bone, stems)).map(|(_, part)| part)
        };
        // The first name counts, since a leg may end in a "fin". But a "tail" may be the tip of any bone.
        let mut all_names = branch.path.iter().filter_map(name_of);
        let named = all_names.clone().find(|&part| part != BodyPart::Other).or(all_names.next());
        let is_on_head = tree.ancestry(top).skip(1).any(|bone| tree.is_named(bone, &["head"]));
        Self {
            side: mirror.side_of(tree, top).unwrap_or(0.0),
            twin: None,
            area: whole.area,
            bladeness: TUNING.blade.at(mean_flatness(tree.subtree(top).iter().map(shaft_of))),
            end_heaviness: whole.centre().map_or(0.0, |centre| centre.distance(chain.hip) / reach),
            named: named.or(is_on_head.then_some(BodyPart::Other)),
            stated: None,
            branch,
            chain,
        }
    }
}

/// All limbs, in the order of their first bones.
pub(super) fn find(
    tree: &BoneTree,
    mirror: &MirrorPlane,
    hints: &Hints,
) -> Result<Vec<Limb>, AnalysisError> {
    let stated: Vec<StatedPart> = hints.statements().collect();
    if let Some(&unseen) = stated.iter().find(|it| it.bone >= tree.len() || !tree.is_live(it.bone))
    {
        return Err(AnalysisError::Part(unseen, PartConflict::NoSkin));
    }
    let is_stated = |top: usize| stated.iter().any(|it| tree.carries(top, it.bone));
    let mut limbs = Vec::new();
    for top in tops(tree, mirror, &stated) {
        let limb = Limb::new(tree, mirror, top);
        if limb.chain.length > TUNING.min_length * tree.size || is_stated(top) {
            limbs.push(limb);
        }
        if limbs.len() > MAX_LIMBS {
            return Err(AnalysisError::TooLarge);
        }
    }
    let untrimmed: Vec<LimbChain> = limbs.iter().map(|limb| limb.chain.clone()).collect();
    for limb in &mut limbs {
        chain::trim_top(tree, &mut limb.chain, &untrimmed);
    }
    pair(tree, mirror, &mut limbs);
    // If several pairs and all else are named as anything but legs, the names mean nothing.
    let paired = limbs.iter().filter(|limb| limb.twin.is_some()).count();
    if paired > 2 && limbs.iter().all(|limb| limb.named == Some(BodyPart::Other)) {
        limbs.iter_mut().for_each(|limb| limb.named = None);
    }
    apply_statements(tree, hints, &mut limbs)?;
    Ok(limbs)
}

/// The bones in use that belong to none of these limbs.
pub(super) fn trunk_bones<'a>(
    tree: &BoneTree,
    limbs: impl IntoIterator<Item = &'a Limb> + Clone,
) -> Vec<usize> {
    let is_on_limb = |bone| limbs.clone().into_iter().any(|limb| tree.carries(limb.top(), bone));
    tree.used().filter(|&bone| !is_on_limb(bone)).collect()
}

/// The first bone of each limb.
fn tops(tree: &BoneTree, mirror: &MirrorPlane, stated: &[StatedPart]) -> Vec<usize> {
    // Bones on different branches that something is said of are on different limbs.
    let parts_statements = |top: usize| {
        let below = || stated.iter().map(|it| it.bone).filter(|&bone| tree.carries(top, bone));
        below().any(|a| below().any(|b| !tree.carries(a, b) && !tree.carries(b, a)))
    };
    // A loose bone is a foot, unless most of the limb hangs from it. Then the limb starts there.
    let leads_to_loose_limb = |top: usize| {
        let path = tree.longest_path(top);
        let least = TUNING.loose_limb_length * tree.length_to_skin_end(&path);
        (1..path.len() - 1)
            .any(|step| tree.is_loose(path[step]) && tree.length_to_skin_end(&path[step..]) > least)
    };
    let starts_limb = |top: usize| {
        if leads_to_loose_limb(top) {
            return false;
        }
        let is_chain = tree.subtree(top).iter().all(|&bone| tree.live_children(bone).count() < 2);
        (is_chain && mirror.side_of_bone(tree, top) != 0.0)
            || (mirror.side_of(tree, top).is_some()
                && !Branch::new(tree, top).is_forked(tree)
                && !parts_statements(top))
    };
    let mut open: Vec<usize> = tree.roots().filter(|&root| tree.is_live(root)).collect();
    let mut tops = Vec::new();
    while let Some(bone) = open.pop() {
        if starts_limb(bone) {
            tops.push(bone);
        } else {
            open.extend(tree.live_children(bone));
        }
    }
    tops.sort_unstable();
    tops
}

/// Gives each limb its twin. Those that match best are paired first.
fn pair(tree: &BoneTree, mirror: &MirrorPlane, limbs: &mut [Limb]) {
    let error = |left: &Limb, right: &Limb| {
        let length = left.branch.length.max(right.branch.length);
        let miss = |a, b| mirror.image(a).distance(b) / length;
        let top_error = miss(tree.at(left.top()), tree.at(right.top()));
        // A hand may hold a sword, so only as many joints as both have are compared.
        let shared = left.branch.path.len().min(right.branch.path.len());
        let jointed = |limb: &Limb| tree.length_of(&limb.branch.path[..shared]);
        let mut likeness = similarity(left.branch.length, right.branch.length);
        if shared > 2 {
            likeness = likeness.max(similarity(jointed(left), jointed(right)));
        }
        let could_match = left.side < 0.0
            && right.side > 0.0
            && likeness > TUNING.twin_similarity
            && top_error < TUNING.max_twin_error;
        let tip_error = miss(left.chain.tip, right.chain.tip);
        could_match.then_some(top_error + TUNING.tip_error_weight * tip_error + 1.0 - likeness)
    };
    let mut matches = Vec::new();
    for left in 0..limbs.len() {
        for right in 0..limbs.len() {
            matches.extend(error(&limbs[left], &limbs[right]).map(|error| (error, left, right)));
        }
    }
    matches.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
    for (_, left, right) in matches {
        if limbs[left].twin.is_none() && limbs[right].twin.is_none() {
            limbs[left].twin = Some(right);
            limbs[right].twin = Some(left);
        }
    }
}

/// Marks the limbs that the user has spoken of, and their twins.
fn apply_statements(
    tree: &BoneTree,
    hints: &Hints,
    limbs: &mut [Limb],
) -> Result<(), AnalysisError> {
    let mut speakers: Vec<Option<usize>> = vec![None; limbs.len()];
    for stated in hints.statements() {
        let conflict = |why| AnalysisError::Part(stated, why);
        let holder = limbs.iter().position(|limb| tree.carries(limb.top(), stated.bone));
        let is_axial = matches!(stated.part, BodyPart::Head | BodyPart::Tail | BodyPart::Other);
        let Some(index) = holder else {
            if is_axial {
                continue;
            }
            return Err(conflict(PartConflict::Trunk));
        };
        let is_listed_twice = |other: &usize| {
            hints.leg_bones.contains(other) && hints.leg_bones.contains(&stated.bone)
        };
        if let Some(other) = speakers[index].replace(stated.bone)
            && (limbs[index].stated != Some(stated.part) || is_listed_twice(&other))
        {
            return Err(conflict(PartConflict::SameLimb(other)));
        }
        limbs[index].stated = Some(stated.part);
    }
    for index in (0..limbs.len()).filter(|&index| speakers[index].is_none()) {
        let of_twin = limbs[index].twin.and_then(|twin| limbs[twin].stated);
        let is_unlisted_leg = of_twin == Some(BodyPart::Leg) && !hints.leg_bones.is_empty();
        // There is only one head and one tail, so the twin of either is just not a leg.
        let is_single = matches!(of_twin, Some(BodyPart::Head | BodyPart::Tail));
        let part = if is_single { Some(BodyPart::Other) } else { of_twin };
        limbs[index].stated = part.filter(|_| !is_unlisted_leg);
    }
    Ok(())
}
