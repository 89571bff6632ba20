//! One node of the tree of boxes. Its four branches are tested at once, one in each lane.

use super::ray::WideRay;
use crate::base::lanes::Vec3x4;
use crate::world::bounds::Bounds;
use glam::{Vec3, Vec4};

/// What one lane of a node holds, by its index.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Branch {
    Empty,
    Node(usize),
    Packet(usize),
    Round(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TreeNode {
    /// The corners of each branch's box.
    low: Vec3x4,
    high: Vec3x4,
    /// Each is an index, above two bits for the kind of branch.
    branches: [u32; 4],
}

impl Default for TreeNode {
    /// Empty branches are points at infinity, which no ray reaches.
    fn default() -> Self {
        let far = Vec3x4::splat(Vec3::INFINITY);
        Self { low: far, high: far, branches: [0; 4] }
    }
}

impl TreeNode {
    #[inline]
    pub fn branch(&self, lane: usize) -> Branch {
        // Masking the lane saves a bounds check.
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
        let packed = match branch {
            Branch::Empty => 0,
            Branch::Node(index) => index << 2 | 1,
            Branch::Packet(index) => index << 2 | 2,
            Branch::Round(index) => index << 2 | 3,
        };
        self.branches[lane] = packed as u32;
    }

    /// A bit for each box that the first `fraction` of the ray touches, by the slab test.
    #[inline]
    pub fn crossed_by(&self, ray: &WideRay, fraction: f32) -> u32 {
        let to_low = self.low - ray.from;
        let to_high = self.high - ray.from;
        let mut enter = Vec4::ZERO;
        let mut leave = Vec4::splat(fraction);
        for (to_low, to_high, inverse_span) in [
            (to_low.x, to_high.x, ray.inverse_span.x),
            (to_low.y, to_high.y, ray.inverse_span.y),
            (to_low.z, to_high.z, ray.inverse_span.z),
        ] {
            let at_low = to_low * inverse_span;
            let at_high = to_high * inverse_span;
            enter = enter.max(at_low.min(at_high));
            leave = leave.min(at_low.max(at_high));
        }
        enter.cmple(leave).bitmask()
    }

    /// A bit for each box that overlaps `bounds`.
    #[inline]
    pub fn overlapping(&self, bounds: &Bounds) -> u32 {
        let above = self.low - Vec3x4::splat(bounds.high);
        let below = Vec3x4::splat(bounds.low) - self.high;
        let gap = above.x.max(above.y).max(above.z).max(below.x.max(below.y).max(below.z));
        gap.cmple(Vec4::ZERO).bitmask()
    }
}
