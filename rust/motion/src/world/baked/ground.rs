//! Baked geometry, and ray casts against it.
//!
//! Triangles and round solids are found through a tree of boxes. Endless planes and large height
//! maps are few, so every ray tests them all. Lengths are metres, in the space that was baked.

use super::heights::HeightField;
use super::node::{Branch, TreeNode};
use super::ray::{Ray, WideRay};
use super::round::RoundSolid;
use super::tree::BoxTree;
use crate::base::lanes::set_bits;
use crate::world::bounds::Bounds;
use crate::{Hit, SurfaceId, World};
use glam::{Vec3, Vec4};

/// Geometry that never moves. The id of a surface that is hit is its layers.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    pub(super) tree: BoxTree,
    pub(super) rounds: Vec<RoundSolid>,
    pub(super) planes: Vec<EndlessPlane>,
    pub(super) height_fields: Vec<HeightField>,
}

/// The surface of a half-space.
#[derive(Clone, Copy, Debug)]
pub(super) struct EndlessPlane {
    /// The normal, with the negated distance in W.
    pub equation: Vec4,
    pub layers: u32,
    pub owner: u32,
}

impl EndlessPlane {
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.equation.truncate()
    }

    /// The distance of a point from the plane, which is negative behind it.
    #[inline]
    pub fn height_of(&self, point: Vec3) -> f32 {
        self.equation.dot(point.extend(1.0))
    }

    #[inline]
    fn cast(&self, ray: &mut Ray) {
        let descent = -self.normal().dot(ray.span);
        if descent > 0.0 {
            ray.record_hit(self.height_of(ray.from) / descent, self.normal(), self.layers);
        }
    }
}

impl Ground {
    /// Whether there is nothing to stand on.
    pub fn is_empty(&self) -> bool {
        self.tree.packets.is_empty()
            && self.rounds.is_empty()
            && self.planes.is_empty()
            && self.height_fields.is_empty()
    }

    /// The lowest and highest corners of a box round everything but the endless planes.
    pub(crate) fn bounds(&self) -> Option<[Vec3; 2]> {
        let root = &self.tree.root;
        let used_lanes = (0..4).filter(|&lane| root.branch(lane) != Branch::Empty);
        let branches = used_lanes.map(|lane| root.bounds(lane));
        let height_fields = self.height_fields.iter().map(|field| field.bounds);
        branches.chain(height_fields).reduce(Bounds::merged).map(Bounds::corners)
    }

    /// Makes rays pass through the solids of the owners that are gone.
    pub(crate) fn erase(&mut self, is_gone: impl Fn(u32) -> bool) {
        for packet in &mut self.tree.packets {
            packet.erase(&is_gone);
        }
        for round in self.rounds.iter_mut().filter(|round| is_gone(round.owner)) {
            round.layers = 0;
        }
        self.planes.retain(|plane| !is_gone(plane.owner));
        self.height_fields.retain(|field| !is_gone(field.owner));
    }

    /// The first surface on a layer in `mask` that the segment enters, if any.
    pub fn cast(&self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        self.cast_among(std::slice::from_ref(&self.tree.root), from, to, mask)
    }

    /// As [`cast`](Self::cast), but of the tree it searches only what lies under `nodes`.
    #[inline]
    pub(super) fn cast_among(
        &self,
        nodes: &[TreeNode],
        from: Vec3,
        to: Vec3,
        mask: u32,
    ) -> Option<Hit> {
        let mut ray = Ray::new(from, to, mask);
        let wide_ray = WideRay::new(&ray);
        for node in nodes {
            self.visit(node, &wide_ray, &mut ray);
        }
        for plane in &self.planes {
            plane.cast(&mut ray);
        }
        for field in &self.height_fields {
            field.cast(&mut ray);
        }
        ray.into_hit()
    }

    #[inline(always)]
    fn visit(&self, node: &TreeNode, wide_ray: &WideRay, ray: &mut Ray) {
        for lane in set_bits(node.crossed_by(wide_ray, ray.clear_fraction)) {
            match node.branch(lane) {
                Branch::Packet(index) => self.tree.packets[index].cast(wide_ray, ray),
                Branch::Node(index) => self.descend(index, wide_ray, ray),
                Branch::Round(index) => self.rounds[index].cast(ray),
                Branch::Empty => {}
            }
        }
    }

    /// The recursion goes through here, so that `visit` can be inlined at the top level.
    fn descend(&self, index: usize, wide_ray: &WideRay, ray: &mut Ray) {
        self.visit(&self.tree.nodes[index], wide_ray, ray);
    }
}

impl World for &Ground {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        self.cast(from, to, mask)
    }

    fn surface_layers(&mut self, surface: SurfaceId) -> u32 {
        surface.0 as u32
    }
}
