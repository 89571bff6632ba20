//! The few branches of the tree that lie around one creature, so that its rays skip the rest.

use super::Ground;
use super::tree::{Bounds, Branch, Node};
use crate::Hit;
use crate::base::lanes::set_bits;
use crate::base::prefetch::prefetch;
use arrayvec::ArrayVec;
use glam::{Vec3, Vec3A};

const NODES: usize = 2;
/// How far a creature goes before its branches are gathered again, as a share of its range.
const MARGIN: f32 = 0.2;

#[derive(Clone, Debug)]
pub(crate) struct Nearby {
    centre: Vec3,
    /// Of the cube that the branches cover. Negative until they are gathered.
    half_size: f32,
    nodes: [Node; NODES],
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
        if (centre - self.centre).to_vec3a().abs().max_element() + range > self.half_size {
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
                    Branch::Packet(index) => prefetch(&ground.packets[index]),
                    Branch::Node(index) => prefetch(&ground.nodes[index]),
                    Branch::Round(_) | Branch::Empty => {}
                }
            }
        }
    }

    /// The same as [`Ground::cast`], wherever the ray is.
    #[inline]
    pub fn cast(&self, ground: &Ground, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let offset = |point: Vec3| (point - self.centre).to_vec3a().abs();
        if offset(from).max(offset(to)).cmple(Vec3A::splat(self.half_size)).all() {
            ground.cast_among(&self.nodes, from, to, mask)
        } else {
            ground.cast(from, to, mask)
        }
    }

    /// Replaces nodes by those of their branches that reach the cube, for as long as there is room.
    fn gather(&mut self, ground: &Ground, centre: Vec3, half_size: f32) {
        let cube = Bounds::around(centre, Vec3::splat(half_size));
        let mut found = ArrayVec::<(&Node, usize), { 4 * NODES }>::new();
        found.extend(set_bits(ground.root.overlapping(&cube)).map(|lane| (&ground.root, lane)));
        let mut at = 0;
        while let Some(&(parent, lane)) = found.get(at) {
            if let Branch::Node(index) = parent.branch(lane) {
                let node = &ground.nodes[index];
                let lanes = node.overlapping(&cube);
                if lanes.count_ones() as usize <= found.remaining_capacity() + 1 {
                    found.remove(at);
                    found.extend(set_bits(lanes).map(|lane| (node, lane)));
                    continue;
                }
            }
            at += 1;
        }
        *self = Self { centre, half_size, ..Self::default() };
        for (at, (node, lane)) in found.into_iter().enumerate() {
            self.nodes[at / 4].set(at % 4, node.branch(lane), node.bounds(lane));
        }
    }
}
