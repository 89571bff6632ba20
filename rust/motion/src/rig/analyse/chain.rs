//! A limb as a solver takes it: a row of segments from a hip to a tip.

use super::measure::similarity;
use super::tree::BoneTree;
use glam::Vec3;

/// Lengths are fractions of the limb's, unless they say otherwise.
struct Tuning {
    /// A bone marks the tip if the skin ends this near to it.
    marker_tolerance: f32,
    /// A foot that is shorter than this is a claw, and the limb ends where it starts.
    max_claw_length: f32,
    /// Two limbs fan out from one point if their tops are this near, as a fraction of the distance
    /// between their second joints.
    fan_gap: f32,
    /// The first bone of such a limb only leads out to the hip if it is shorter than this.
    max_collar_length: f32,
    /// Any first bone that is shorter than this is dropped.
    min_first_segment: f32,
}

const TUNING: Tuning = Tuning {
    marker_tolerance: 0.015,
    max_claw_length: 0.08,

    fan_gap: 0.25,
    max_collar_length: 0.3,
    min_first_segment: 0.01,
};

#[derive(Clone, Debug)]
pub(super) struct LimbChain {
    /// The bones that start a segment, hip first.
    pub bones: Vec<usize>,
    pub hip: Vec3,
    pub tip: Vec3,
    /// A bone of the chain that lies at the tip.
    pub tip_marker: Option<usize>,
    /// A bone outside the chain that lies at the tip.
    pub foot_bone: Option<usize>,
    /// From the hip through each joint to the tip.
    pub length: f32,
}

impl LimbChain {
    /// The limb along these bones. It ends at the first loose one, which becomes its foot.
    pub fn new(tree: &BoneTree, mut bones: Vec<usize>) -> Self {
        if let Some(foot) = (1..bones.len()).find(|&index| tree.is_loose(bones[index])) {
            let mut limb = Self::new(tree, bones[..foot].to_vec());
            limb.set_foot(tree, bones[foot]);
            return limb;
        }

        let mut tip = tree.skin_end(bones[bones.len() - 1]);
        let tip_marker = find_tip_marker(tree, &bones, tip);
        if let Some(marker) = tip_marker {
            tip = tree.at(marker);
            bones.retain(|&bone| bone != marker);
        }
        let hip = tree.at(bones[0]);
        let length = chain_length(tree, &bones, tip);
        Self { bones, hip, tip, tip_marker, foot_bone: None, length }
    }

    /// The bone that moves its tip.
    pub fn end_bone(&self) -> usize {
        self.foot_bone.unwrap_or(self.bones[self.bones.len() - 1])
    }

    /// The position of each joint, and then the tip.
    pub fn joints(&self, tree: &BoneTree) -> impl Iterator<Item = Vec3> {
        tree.origins(&self.bones).chain([self.tip])
    }

    /// Whether two limbs have as many segments, and lengths within this ratio.
    pub fn resembles(&self, other: &Self, ratio: f32) -> bool {
        self.bones.len() == other.bones.len() && similarity(self.length, other.length) >= ratio
    }

    /// Takes a bone outside the chain for its foot.
    fn set_foot(&mut self, tree: &BoneTree, foot: usize) {
        if let Some(marker) = self.tip_marker
            && tree.is_used(marker)
        {
            self.bones.push(marker);
        }
        self.tip_marker = None;
        self.foot_bone = Some(foot);
        let end = tree.skin_end(foot);
        let is_claw = end.distance(tree.at(foot)) < TUNING.max_claw_length * self.length;
        self.tip = if is_claw { tree.at(foot) } else { end };
        self.remeasure(tree);
    }

    fn remove_first_bone(&mut self, tree: &BoneTree) {
        self.bones.remove(0);
        self.remeasure(tree);
    }

    fn remeasure(&mut self, tree: &BoneTree) {
        self.hip = tree.at(self.bones[0]);
        self.length = chain_length(tree, &self.bones, self.tip);
    }
}

/// The length of the line through these bones' origins and on to `tip`.
pub(super) fn chain_length(tree: &BoneTree, bones: &[usize], tip: Vec3) -> f32 {
    let joints = || tree.origins(bones).chain([tip]);
    joints().zip(joints().skip(1)).map(|(from, to)| from.distance(to)).sum()
}

/// The chain's last bone, or a child of that, if it only marks where the chain ends.
fn find_tip_marker(tree: &BoneTree, bones: &[usize], tip: Vec3) -> Option<usize> {
    let tolerance = TUNING.marker_tolerance * chain_length(tree, bones, tip);
    let is_at_tip = |bone: usize| tree.at(bone).distance(tip) <= tolerance;
    let last = bones[bones.len() - 1];
    let min_segments = if tree.has_skin { 2 } else { 1 };
    if bones.len() > min_segments && is_at_tip(last) {
        return Some(last);
    }
    if !tree.has_skin {
        return None;
    }
    tree.children(last).iter().copied().find(|&child| !tree.is_loose(child) && is_at_tip(child))
}

/// Drops bones that only lead from the middle of the body to the hip. `all` has every limb's chain.
pub(super) fn trim_top(tree: &BoneTree, limb: &mut LimbChain, all: &[LimbChain]) {
    if starts_with_collar(tree, limb, all) {
        limb.remove_first_bone(tree);
    }
    let starts_with_stub = |limb: &LimbChain| {
        !tree.is_used(limb.bones[0])
            || limb.hip.distance(tree.at(limb.bones[1])) < TUNING.min_first_segment * limb.length
    };
    while limb.bones.len() > 1 && starts_with_stub(limb) {
        limb.remove_first_bone(tree);
    }
}

/// Whether a limb's first bone is short, and fans out from the same point as another limb's.
fn starts_with_collar(tree: &BoneTree, limb: &LimbChain, all: &[LimbChain]) -> bool {
    if limb.bones.len() <= 2 {
        return false;
    }
    let second_joint = tree.at(limb.bones[1]);
    let fans_out = |other: &LimbChain| {
        let spread = tree.at(other.bones[1]).distance(second_joint);
        other.hip.distance(limb.hip) < TUNING.fan_gap * spread && spread < limb.length
    };
    limb.hip.distance(second_joint) < TUNING.max_collar_length * limb.length
        && all.iter().filter(|other| other.bones.len() == limb.bones.len()).any(fans_out)
}
