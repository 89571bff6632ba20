//! The longest run of bones below some bone.

use super::measure::min_by_cost;
use super::tree::BoneTree;
use crate::rig::BonePoint;
use glam::Vec3;

/// A side branch is a limb of its own, and not a toe or a finger, if it is longer than this fraction of
/// a branch.
const MAX_TOE_LENGTH: f32 = 0.45;
/// It must also part within this fraction of the way down. A bat's fingers are long, but start late.
const MAX_FORK_DISTANCE: f32 = 0.3;

/// A limb or a tail, with all of its bones.
#[derive(Clone)]
pub(super) struct Branch {
    /// From the trunk to the tip. It is never empty.
    pub path: Vec<usize>,
    /// To the end of its skin.
    pub length: f32,
}

impl Branch {
    /// The branch that starts at `top`.
    pub fn new(tree: &BoneTree, top: usize) -> Self {
        let path = tree.longest_path(top);
        Self { length: tree.length_to_skin_end(&path), path }
    }

    pub fn top(&self) -> usize {
        self.path[0]
    }

    /// Whether it holds several limbs, which part before they have gone far.
    pub fn is_forked(&self, tree: &BoneTree) -> bool {
        let is_near_top =
            |&end: &usize| tree.length_of(&self.path[..=end]) < MAX_FORK_DISTANCE * self.length;
        let near_top = (0..self.path.len()).take_while(is_near_top);
        let children = near_top.flat_map(|index| tree.live_children(self.path[index]));
        let mut side_branches =
            children.filter(|child| !self.path.contains(child)).map(|top| Self::new(tree, top));
        side_branches.any(|side| side.path.len() > 1 && side.length > MAX_TOE_LENGTH * self.length)
    }

    /// The lowest point of it and of its side branches.
    pub fn lowest(&self, tree: &BoneTree, up: Vec3) -> BonePoint {
        let points_of = |bone| tree.points(bone).map(move |position| BonePoint { bone, position });
        let points = tree.used_below(self.top()).flat_map(points_of);
        min_by_cost(points, |point| point.position.dot(up))
            .unwrap_or(BonePoint { bone: self.top(), position: tree.at(self.top()) })
    }
}
