//! One-sided triangles, which a ray tests four at a time.
//!
//! The ray is intersected with each triangle's plane, and the barycentric weights of that point
//! tell whether it is inside. All that does not depend on the ray is computed in the bake.

use super::ray::{Ray, WideRay};
use crate::base::lanes::{Vec3x4, set_bits};
use crate::world::bounds::Bounds;
use glam::{DVec3, Vec3, Vec4};

/// The limits of a packet's `tolerance`, as barycentric weights.
const MIN_TOLERANCE: f32 = 1e-6;
const MAX_TOLERANCE: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    /// Anticlockwise, seen from the open side.
    pub corners: [Vec3; 3],
    pub layers: u32,
    pub owner: u32,
}

impl Triangle {
    /// The box round it, with room for rounding.
    pub fn bounds(&self) -> Bounds {
        let bounds = Bounds::of_triangle(self.corners);
        bounds.grown(bounds.rounding_error())
    }

    /// The normal, with a length of twice the area.
    pub fn scaled_normal(&self) -> DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        (b - a).cross(c - a)
    }
}

/// Up to four triangles, one in each lane. Unused lanes have no normal, so nothing crosses them.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(super) struct TrianglePacket {
    first_corner: Vec3x4,
    normal: Vec3x4,
    /// Dotted with an offset from the first corner, these give the weights of the other two.
    u_gradient: Vec3x4,
    v_gradient: Vec3x4,
    /// How far below zero a weight may be, so that no ray slips between neighbours by rounding.
    tolerance: Vec4,
    layers: [u32; 4],
    owners: [u32; 4],
}

impl TrianglePacket {
    pub fn new(triangles: &[Triangle]) -> Self {
        let mut packet = Self::default();
        for (lane, triangle) in triangles.iter().enumerate() {
            let [a, b, c] = triangle.corners.map(|corner| corner.as_dvec3());
            let normal = triangle.scaled_normal();
            let u_gradient = ((c - a).cross(normal) / normal.length_squared()).as_vec3();
            let v_gradient = (normal.cross(b - a) / normal.length_squared()).as_vec3();
            let weight_per_metre = u_gradient.length() + v_gradient.length();
            let tolerance = triangle.bounds().rounding_error() * weight_per_metre;
            packet.first_corner.set_lane(lane, triangle.corners[0]);
            packet.normal.set_lane(lane, normal.normalize().as_vec3());
            packet.u_gradient.set_lane(lane, u_gradient);
            packet.v_gradient.set_lane(lane, v_gradient);
            packet.tolerance[lane] = tolerance.clamp(MIN_TOLERANCE, MAX_TOLERANCE);
            packet.layers[lane] = triangle.layers;
            packet.owners[lane] = triangle.owner;
        }
        packet
    }

    /// Takes the triangles of the owners that are gone off every layer.
    pub fn erase(&mut self, is_gone: impl Fn(u32) -> bool) {
        for (layers, &owner) in self.layers.iter_mut().zip(&self.owners) {
            if is_gone(owner) {
                *layers = 0;
            }
        }
    }

    #[inline]
    pub fn cast(&self, wide_ray: &WideRay, ray: &mut Ray) {
        let offset = wide_ray.from - self.first_corner;
        let height = offset.dot(self.normal);
        let descent = -wide_ray.span.dot(self.normal);
        let fraction = height / descent;
        let point = offset + wide_ray.span * fraction;
        let u = point.dot(self.u_gradient);
        let v = point.dot(self.v_gradient);
        let is_inside = u.min(v).min(1.0 - u - v).cmpge(-self.tolerance);
        let crosses = descent.cmpgt(Vec4::ZERO) & height.cmpge(Vec4::ZERO) & height.cmple(descent);
        for lane in set_bits((crosses & is_inside).bitmask()) {
            // Masking the lane saves the bounds checks.
            let lane = lane & 3;
            ray.record_hit(fraction.as_ref()[lane], self.normal.lane(lane), self.layers[lane]);
        }
    }
}
