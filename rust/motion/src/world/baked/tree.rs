//! Builds the tree of boxes, by collapsing parry's binary tree into one with four branches a node.
//!
//! Four branches fill the vector lanes, and halve the depth that a ray descends.

use super::node::{Branch, TreeNode};
use super::round::RoundSolid;
use super::triangles::{Triangle, TrianglePacket};
use crate::world::bounds::Bounds;
use arrayvec::ArrayVec;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhNodeIndex, TraversalAction};

/// parry splits by volume, of which a floor has none. So it is given boxes that are grown by this
/// fraction of their longest side.
const PADDING: f32 = 0.25;
/// The nodes of a binary tree with four leaves.
const MAX_PACKED_NODES: usize = 7;

#[derive(Clone, Debug, Default)]
pub(super) struct BoxTree {
    pub root: TreeNode,
    pub nodes: Vec<TreeNode>,
    pub packets: Vec<TrianglePacket>,
}

impl BoxTree {
    /// The tree holds copies of the triangles, and indices into `rounds`.
    pub fn new(triangles: &[Triangle], rounds: &[RoundSolid]) -> Self {
        let round_boxes = rounds.iter().map(|round| round.bounds);
        let boxes = triangles.iter().map(Triangle::bounds).chain(round_boxes);
        let binary = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.map(padded).enumerate());
        let mut builder = TreeBuilder { binary, triangles, rounds, tree: Self::default() };
        let (root, _) = builder.build_node(builder.children(None));
        let mut tree = Self { root, ..builder.tree };
        tree.nodes.shrink_to_fit();
        tree.packets.shrink_to_fit();
        tree
    }
}

fn padded(bounds: Bounds) -> Aabb {
    let Bounds { low, high } = bounds.grown(PADDING * bounds.size().max_element());
    Aabb::new(low.to_array().into(), high.to_array().into())
}

/// A node of the binary tree, with all that lies under it.
struct Subtree {
    index: BvhNodeIndex,
    node: BvhNode,
}

struct TreeBuilder<'a> {
    /// Its leaves number the triangles first, and then the round solids.
    binary: Bvh,
    triangles: &'a [Triangle],
    rounds: &'a [RoundSolid],
    tree: BoxTree,
}

impl TreeBuilder<'_> {
    /// The children of a binary node, or for `None`, of the root.
    fn children(&self, parent: Option<BvhNodeIndex>) -> ArrayVec<Subtree, 4> {
        let mut children = ArrayVec::new();
        self.binary.traverse_indexed(parent, |node, index| {
            if Some(index) == parent {
                return TraversalAction::Continue;
            }
            children.push(Subtree { index, node: *node });
            TraversalAction::Prune
        });
        children
    }

    /// A subtree's triangles, if they fit one packet and it has nothing else.
    fn packable_triangles(&self, subtree: &Subtree) -> Option<ArrayVec<Triangle, 4>> {
        let mut triangles = ArrayVec::new();
        let mut fits = true;
        let mut visited = 0;
        self.binary.traverse_indexed(Some(subtree.index), |node, _| {
            visited += 1;
            if visited > MAX_PACKED_NODES {
                fits = false;
            } else if let Some(leaf) = node.leaf_data() {
                match self.triangles.get(leaf as usize) {
                    Some(&triangle) if !triangles.is_full() => triangles.push(triangle),
                    _ => fits = false,
                }
            }
            if fits { TraversalAction::Continue } else { TraversalAction::EarlyExit }
        });
        fits.then_some(triangles)
    }

    /// The position of the largest subtree that is neither a leaf nor fits a packet.
    fn largest_to_split(&self, subtrees: &[Subtree]) -> Option<usize> {
        let can_split = |subtree: &Subtree| {
            !subtree.node.is_leaf() && self.packable_triangles(subtree).is_none()
        };
        let volume = |position: usize| subtrees[position].node.volume();
        let candidates = (0..subtrees.len()).filter(|&position| can_split(&subtrees[position]));
        candidates.max_by(|&a, &b| volume(a).total_cmp(&volume(b)))
    }

    /// Splits subtrees until there are four. Returns their node, and the box round them all.
    fn build_node(&mut self, mut subtrees: ArrayVec<Subtree, 4>) -> (TreeNode, Bounds) {
        while !subtrees.is_full()
            && let Some(position) = self.largest_to_split(&subtrees)
        {
            let largest = subtrees.remove(position);
            subtrees.extend(self.children(Some(largest.index)));
        }
        let mut node = TreeNode::default();
        let mut node_bounds = Bounds::EMPTY;
        for (lane, subtree) in subtrees.iter().enumerate() {
            let (branch, bounds) = self.build_branch(subtree);
            node.set(lane, branch, bounds);
            node_bounds = node_bounds.merged(bounds);
        }
        (node, node_bounds)
    }

    fn build_branch(&mut self, subtree: &Subtree) -> (Branch, Bounds) {
        if let Some(triangles) = self.packable_triangles(subtree) {
            self.tree.packets.push(TrianglePacket::new(&triangles));
            let bounds = triangles.iter().map(Triangle::bounds).fold(Bounds::EMPTY, Bounds::merged);
            (Branch::Packet(self.tree.packets.len() - 1), bounds)
        } else if let Some(leaf) = subtree.node.leaf_data() {
            let index = leaf as usize - self.triangles.len();
            (Branch::Round(index), self.rounds[index].bounds)
        } else {
            let (node, bounds) = self.build_node(self.children(Some(subtree.index)));
            self.tree.nodes.push(node);
            (Branch::Node(self.tree.nodes.len() - 1), bounds)
        }
    }
}
