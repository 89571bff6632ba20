//! Static geometry, baked so that any thread can cast short rays at it quickly.

mod builder;
mod faces;
mod heights;
mod nearby;
mod round;
mod tree;
mod triangles;

pub use builder::{GroundBuilder, GroundError, MAX_TRIANGLES, Solid};
pub(crate) use faces::Face;
pub(crate) use nearby::Nearby;

use crate::base::lanes::{Vec3x4, set_bits};
use crate::{Hit, SurfaceId, World};
use glam::{Vec3, Vec4};
use heights::HeightField;
use round::Round;
use tree::{Branch, Node};
use triangles::Packet;

/// Geometry that never moves. The id of a surface that is hit is its layers.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    root: Node,
    nodes: Vec<Node>,
    packets: Vec<Packet>,
    rounds: Vec<Round>,
    /// Endless planes, which no box holds: the normal with the negated distance in W, and layers.
    planes: Vec<(Vec4, u32)>,
    fields: Vec<HeightField>,
}

/// A segment on its way through the ground, and the nearest hit so far.
struct Ray {
    from: Vec3,
    span: Vec3,
    mask: u32,
    /// The share of the span that is clear.
    free: f32,
    /// The unit normal, and the layers.
    found: Option<(Vec3, u32)>,
}

impl Ray {
    /// Keeps a hit if it is the nearest so far, on a layer that counts.
    #[inline]
    fn offer(&mut self, share: f32, normal: Vec3, layers: u32) {
        if (0.0..=self.free).contains(&share) && layers & self.mask != 0 {
            (self.free, self.found) = (share, Some((normal, layers)));
        }
    }
}

/// The same segment in every lane.
struct Lanes {
    from: Vec3x4,
    span: Vec3x4,
    inverse: Vec3x4,
}

impl Ground {
    /// Whether there is nothing to stand on.
    pub fn is_empty(&self) -> bool {
        self.packets.is_empty()
            && self.rounds.is_empty()
            && self.planes.is_empty()
            && self.fields.is_empty()
    }

    /// The lowest and highest corners of a box round all of it that has an end.
    pub(crate) fn bounds(&self) -> Option<[Vec3; 2]> {
        let lanes = (0..4).filter(|&lane| self.root.branch(lane) != Branch::Empty);
        let boxes =
            lanes.map(|lane| self.root.bounds(lane)).chain(self.fields.iter().map(|it| it.bounds));
        boxes.reduce(tree::Bounds::merged).map(|all| [all.low, all.high])
    }

    /// The first surface on a layer in `mask` that the segment enters, if any.
    pub fn cast(&self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        self.cast_among(std::slice::from_ref(&self.root), from, to, mask)
    }

    /// Casts at what lies under `nodes`.
    #[inline]
    fn cast_among(&self, nodes: &[Node], from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let span = to - from;
        let mut ray = Ray { from, span, mask, free: 1.0, found: None };
        // Short of infinity, so that a ray in the plane of a box's face makes no NaN.
        let inverse = span.to_vec3a().recip().max(glam::Vec3A::splat(-1e30));
        let inverse = inverse.min(glam::Vec3A::splat(1e30)).into();
        let lanes = Lanes {
            from: Vec3x4::splat(from),
            span: Vec3x4::splat(span),
            inverse: Vec3x4::splat(inverse),
        };
        for node in nodes {
            self.visit(node, &lanes, &mut ray);
        }
        for &(plane, layers) in &self.planes {
            let closing = -plane.truncate().dot(span);
            if closing > 0.0 {
                ray.offer(plane.dot(from.extend(1.0)) / closing, plane.truncate(), layers);
            }
        }
        self.fields.iter().for_each(|field| field.cast(&mut ray));
        let (normal, layers) = ray.found?;
        let point = from + span * ray.free;
        point.is_finite().then_some(Hit { point, normal, surface: SurfaceId(layers.into()) })
    }

    #[inline(always)]
    fn visit(&self, node: &Node, lanes: &Lanes, ray: &mut Ray) {
        for lane in set_bits(node.crossed_by(lanes, ray.free)) {
            match node.branch(lane) {
                Branch::Packet(index) => self.packets[index].cast(lanes, ray),
                Branch::Node(index) => self.descend(index, lanes, ray),
                Branch::Round(index) => self.rounds[index].cast(ray),
                Branch::Empty => {}
            }
        }
    }

    fn descend(&self, index: usize, lanes: &Lanes, ray: &mut Ray) {
        self.visit(&self.nodes[index], lanes, ray);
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
