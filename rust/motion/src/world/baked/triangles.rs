//! One-sided triangles, met four at a time.

use super::tree::Bounds;
use super::{Lanes, Ray};
use crate::base::lanes::{Vec3x4, set_bits};
use glam::{Vec3, Vec4};

/// Its corners run anticlockwise, seen from the open side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    pub corners: [Vec3; 3],
    pub layers: u32,
}

impl Triangle {
    pub fn bounds(&self) -> Bounds {
        let [a, b, c] = self.corners;
        let bounds = Bounds { low: a.min(b).min(c), high: a.max(b).max(c) };
        bounds.grown(bounds.rounding())
    }

    /// The normal, which is as long as twice the area.
    pub fn facing(&self) -> glam::DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        (b - a).cross(c - a)
    }
}

/// Unused lanes have no normal, so nothing crosses them.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(super) struct Packet {
    corner: Vec3x4,
    normal: Vec3x4,
    /// Dotted with an offset from the corner, these give the weights of the other two corners.
    weights: [Vec3x4; 2],
    /// How far below zero a weight may be, so that no ray slips between neighbours by rounding.
    slack: Vec4,
    layers: [u32; 4],
}

impl Packet {
    pub fn new(triangles: &[Triangle]) -> Self {
        let mut packet = Self::default();
        for (lane, triangle) in triangles.iter().enumerate() {
            let [a, b, c] = triangle.corners.map(|corner| corner.as_dvec3());
            let facing = triangle.facing();
            let weights = [(c - a).cross(facing), facing.cross(b - a)]
                .map(|weight| (weight / facing.length_squared()).as_vec3());
            packet.corner.set_lane(lane, triangle.corners[0]);
            packet.normal.set_lane(lane, facing.normalize().as_vec3());
            packet.weights[0].set_lane(lane, weights[0]);
            packet.weights[1].set_lane(lane, weights[1]);
            let steepest = weights[0].length() + weights[1].length();
            packet.slack[lane] = (triangle.bounds().rounding() * steepest).clamp(1e-6, 0.05);
            packet.layers[lane] = triangle.layers;
        }
        packet
    }

    #[inline]
    pub fn cast(&self, lanes: &Lanes, ray: &mut Ray) {
        let offset = lanes.from - self.corner;
        let (height, closing) = (offset.dot(self.normal), -lanes.span.dot(self.normal));
        let share = height / closing;
        let point = offset + lanes.span * share;
        let (u, v) = (point.dot(self.weights[0]), point.dot(self.weights[1]));
        let inside = u.min(v).min(1.0 - u - v).cmpge(-self.slack);
        let crosses = closing.cmpgt(Vec4::ZERO) & height.cmpge(Vec4::ZERO) & height.cmple(closing);
        for lane in set_bits((crosses & inside).bitmask()) {
            let lane = lane & 3;
            ray.offer(share.as_ref()[lane], self.normal.lane(lane), self.layers[lane]);
        }
    }
}
