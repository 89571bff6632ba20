//! A tree of boxes with four branches at each node, collapsed from parry's binary one.

use super::triangles::{Packet, Triangle};
use super::{Ground, Lanes};
use crate::base::lanes::Vec3x4;
use arrayvec::ArrayVec;
use glam::{Vec3, Vec4};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhNodeIndex, TraversalAction};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };

    pub fn around(centre: Vec3, half_size: Vec3) -> Self {
        Self { low: centre - half_size, high: centre + half_size }
    }

    pub fn merged(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }

    /// The most that rounding moves a point in here.
    pub fn rounding(&self) -> f32 {
        4.0 * f32::EPSILON * self.low.abs().max(self.high.abs()).max_element()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Branch {
    Empty,
    Node(usize),
    Packet(usize),
    Round(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    low: Vec3x4,
    high: Vec3x4,
    /// An index, above two bits for the kind of branch.
    branches: [u32; 4],
}

impl Default for Node {
    /// Empty branches are points that no ray gets to.
    fn default() -> Self {
        let far = Vec3x4::splat(Vec3::INFINITY);
        Self { low: far, high: far, branches: [0; 4] }
    }
}

impl Node {
    #[inline]
    pub fn branch(&self, lane: usize) -> Branch {
        let packed = self.branches[lane & 3] as usize;
        match packed & 3 {
            1 => Branch::Node(packed >> 2),
            2 => Branch::Packet(packed >> 2),
            3 => Branch::Round(packed >> 2),
            _ => Branch::Empty,
        }
    }

    pub fn bounds(&self, lane: usize) -> Bounds {
        Bounds { low: self.low.lane(lane), high: self.high.lane(lane) }
    }

    pub fn set(&mut self, lane: usize, branch: Branch, bounds: Bounds) {
        self.low.set_lane(lane, bounds.low);
        self.high.set_lane(lane, bounds.high);
        self.branches[lane] = match branch {
            Branch::Empty => 0,
            Branch::Node(index) => index << 2 | 1,
            Branch::Packet(index) => index << 2 | 2,
            Branch::Round(index) => index << 2 | 3,
        } as u32;
    }

    /// A bit for each box that the first `share` of the ray touches.
    #[inline]
    pub fn crossed_by(&self, ray: &Lanes, share: f32) -> u32 {
        let (low, high) = (self.low - ray.from, self.high - ray.from);
        let (mut enter, mut leave) = (Vec4::ZERO, Vec4::splat(share));
        for (low, high, inverse) in [
            (low.x, high.x, ray.inverse.x),
            (low.y, high.y, ray.inverse.y),
            (low.z, high.z, ray.inverse.z),
        ] {
            let (a, b) = (low * inverse, high * inverse);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        enter.cmple(leave).bitmask()
    }

    /// A bit for each box that overlaps `bounds`.
    #[inline]
    pub fn overlapping(&self, bounds: &Bounds) -> u32 {
        let (above, below) =
            (self.low - Vec3x4::splat(bounds.high), Vec3x4::splat(bounds.low) - self.high);
        let gap = above.x.max(above.y).max(above.z).max(below.x.max(below.y).max(below.z));
        gap.cmple(Vec4::ZERO).bitmask()
    }
}

type Subtree = (BvhNodeIndex, BvhNode);

struct Collapse<'a> {
    /// Its leaves count the triangles, and then the round solids.
    binary: Bvh,
    triangles: &'a [Triangle],
    ground: &'a mut Ground,
}

/// Fills in the nodes and packets of `ground`, which has its round solids already.
pub(super) fn grow(ground: &mut Ground, triangles: &[Triangle]) {
    let boxes = triangles
        .iter()
        .map(Triangle::bounds)
        .chain(ground.rounds.iter().map(|round| round.bounds));
    // parry splits by volume, of which a floor has none.
    let padded = boxes.map(|bounds| {
        let Bounds { low, high } = bounds.grown(0.25 * (bounds.high - bounds.low).max_element());
        Aabb::new(low.to_array().into(), high.to_array().into())
    });
    let binary = Bvh::from_iter(BvhBuildStrategy::Binned, padded.enumerate());
    let mut collapse = Collapse { binary, triangles, ground };
    let tops = collapse.children(None);
    collapse.ground.root = collapse.node(tops).0;
    ground.nodes.shrink_to_fit();
    ground.packets.shrink_to_fit();
}

impl Collapse<'_> {
    fn children(&self, parent: Option<BvhNodeIndex>) -> ArrayVec<Subtree, 4> {
        let mut children = ArrayVec::new();
        self.binary.traverse_indexed(parent, |node, index| {
            if Some(index) == parent {
                return TraversalAction::Continue;
            }
            children.push((index, *node));
            TraversalAction::Prune
        });
        children
    }

    /// A subtree's triangles, if they fit one packet and it has nothing else.
    fn packable(&self, (index, _): &Subtree) -> Option<ArrayVec<Triangle, 4>> {
        let (mut found, mut fits) = (ArrayVec::new(), true);
        let mut visited = 0;
        self.binary.traverse_indexed(Some(*index), |node, _| {
            visited += 1;
            // Four leaves make seven nodes.
            fits &= visited <= 7
                && node.leaf_data().is_none_or(|leaf| {
                    self.triangles.get(leaf as usize).is_some_and(|&it| found.try_push(it).is_ok())
                });
            if fits { TraversalAction::Continue } else { TraversalAction::EarlyExit }
        });
        fits.then_some(found)
    }

    fn node(&mut self, mut subtrees: ArrayVec<Subtree, 4>) -> (Node, Bounds) {
        while !subtrees.is_full()
            && let Some(largest) = (0..subtrees.len())
                .filter(|&at| !subtrees[at].1.is_leaf() && self.packable(&subtrees[at]).is_none())
                .max_by(|&a, &b| subtrees[a].1.volume().total_cmp(&subtrees[b].1.volume()))
        {
            let (index, _) = subtrees.remove(largest);
            subtrees.extend(self.children(Some(index)));
        }
        let (mut node, mut all) = (Node::default(), Bounds::EMPTY);
        for (lane, subtree) in subtrees.iter().enumerate() {
            let (branch, bounds) = self.branch(subtree);
            node.set(lane, branch, bounds);
            all = all.merged(bounds);
        }
        (node, all)
    }

    fn branch(&mut self, subtree: &Subtree) -> (Branch, Bounds) {
        if let Some(triangles) = self.packable(subtree) {
            self.ground.packets.push(Packet::new(&triangles));
            let bounds = triangles.iter().map(Triangle::bounds).fold(Bounds::EMPTY, Bounds::merged);
            (Branch::Packet(self.ground.packets.len() - 1), bounds)
        } else if let Some(leaf) = subtree.1.leaf_data() {
            let index = leaf as usize - self.triangles.len();
            (Branch::Round(index), self.ground.rounds[index].bounds)
        } else {
            let (node, bounds) = self.node(self.children(Some(subtree.0)));
            self.ground.nodes.push(node);
            (Branch::Node(self.ground.nodes.len() - 1), bounds)
        }
    }
}
