//! A cache of the few branches of the tree around one creature, so that its rays skip the rest.

use super::ground::Ground;
use super::node::{Branch, TreeNode};
use crate::Hit;
use crate::base::lanes::set_bits;
use crate::base::prefetch::prefetch;
use crate::world::bounds::Bounds;
use arrayvec::ArrayVec;
use glam::{Vec3, Vec3A};

/// The nodes in the cache, of four branches each.
const NODE_COUNT: usize = 2;
/// How far a creature goes before its branches are gathered again, as a fraction of its range.
const MARGIN: f32 = 0.2;

/// The branches that reach into a cube.
#[derive(Clone, Debug)]
pub(crate) struct Nearby {
    centre: Vec3,
    /// Half the side of the cube. It is negative until the branches have been gathered.
    half_size: f32,
    nodes: [TreeNode; NODE_COUNT],
}

impl Default for Nearby {
    fn default() -> Self {
        Self { centre: Vec3::ZERO, half_size: -1.0, nodes: Default::default() }
    }
}

impl Nearby {
    /// Makes sure that everything within `range` of `centre` is covered.
    #[inline]
    pub fn cover(&mut self, ground: &Ground, centre: Vec3, range: f32) {
        let drift = (centre - self.centre).to_vec3a().abs().max_element();
        if drift + range > self.half_size {
            self.gather(ground, centre, (1.0 + MARGIN) * range);
        }
    }

    /// Starts loading the triangles that lie within `range` of `centre`.
    #[inline]
    pub fn prefetch(&self, ground: &Ground, centre: Vec3, range: f32) {
        let cube = Bounds::around(centre, Vec3::splat(range));
        for node in &self.nodes {
            for lane in set_bits(node.overlapping(&cube)) {
                match node.branch(lane) {
                    Branch::Packet(index) => prefetch(&ground.tree.packets[index]),
                    Branch::Node(index) => prefetch(&ground.tree.nodes[index]),
                    Branch::Round(_) | Branch::Empty => {}
                }
            }
        }
    }

    /// The same as [`Ground::cast`], wherever the ray is.
    #[inline]
    pub fn cast(&self, ground: &Ground, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let offset = |point: Vec3| (point - self.centre).to_vec3a().abs();
        let is_covered = offset(from).max(offset(to)).cmple(Vec3A::splat(self.half_size)).all();
        if is_covered {
            ground.cast_among(&self.nodes, from, to, mask)
        } else {
            ground.cast(from, to, mask)
        }
    }

    /// Starts from the root, and replaces each node by those of its branches that reach the cube,
    /// for as long as there is room.
    fn gather(&mut self, ground: &Ground, centre: Vec3, half_size: f32) {
        let cube = Bounds::around(centre, Vec3::splat(half_size));
        let root = &ground.tree.root;
        // Each branch is given by its parent and its lane.
        let mut branches = ArrayVec::<(&TreeNode, usize), { 4 * NODE_COUNT }>::new();
        branches.extend(set_bits(root.overlapping(&cube)).map(|lane| (root, lane)));
        let mut position = 0;
        while let Some(&(parent, lane)) = branches.get(position) {
            if let Branch::Node(index) = parent.branch(lane) {
                let node = &ground.tree.nodes[index];
                let lanes = node.overlapping(&cube);
                if lanes.count_ones() as usize <= branches.remaining_capacity() + 1 {
                    branches.remove(position);
                    branches.extend(set_bits(lanes).map(|lane| (node, lane)));
                    continue;
                }
            }
            position += 1;
        }
        *self = Self { centre, half_size, ..Self::default() };
        for (slot, (parent, lane)) in branches.into_iter().enumerate() {
            self.nodes[slot / 4].set(slot % 4, parent.branch(lane), parent.bounds(lane));
        }
    }
}
