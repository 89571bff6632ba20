//! Spheres, capsules and cylinders, met exactly. An iterative cast would blur their normals.

use super::Ray;
use super::tree::Bounds;
use glam::{Affine3A, Vec3};

/// A cylinder about its own Y, with flat ends or round ones. A sphere is a capsule of no length.
#[derive(Clone, Debug)]
pub(super) struct Round {
    pub into_own: Affine3A,
    pub bounds: Bounds,
    pub radius: f32,
    /// Of the straight part.
    pub half_length: f32,
    pub has_round_ends: bool,
    pub layers: u32,
}

impl Round {
    pub fn cast(&self, ray: &mut Ray) {
        let from = self.into_own.transform_point3(ray.from);
        let span = self.into_own.transform_vector3(ray.span);
        if let Some((share, normal)) = self.entry(from, span) {
            let normal = self.into_own.matrix3.transpose() * normal;
            ray.offer(share, normal.normalize_or(Vec3::Y), self.layers);
        }
    }

    /// Where the whole line enters, which is behind a ray that starts inside, and the normal there.
    fn entry(&self, from: Vec3, span: Vec3) -> Option<(f32, Vec3)> {
        let side = enter_ball(from.with_y(0.0), span.with_y(0.0), self.radius);
        let height = side.map_or(-span.y * f32::INFINITY, |share| from.y + span.y * share);
        if height.abs() <= self.half_length {
            return side.map(|share| (share, (from + span * share).with_y(0.0)));
        }
        let end = Vec3::Y * self.half_length.copysign(height);
        if self.has_round_ends {
            let share = enter_ball(from - end, span, self.radius)?;
            return Some((share, from - end + span * share));
        }
        let share = (end.y - from.y) / span.y;
        let is_on_end = (from + span * share).with_y(0.0).length() <= self.radius;
        (is_on_end && span.y * end.y < 0.0).then_some((share, end))
    }
}

/// Measured from the line's nearest point to the centre, which keeps a distant ray precise.
fn enter_ball(from: Vec3, span: Vec3, radius: f32) -> Option<f32> {
    let squared = span.length_squared();
    let nearest = -from.dot(span) / squared;
    let depth = radius * radius - (from + span * nearest).length_squared();
    (depth >= 0.0).then(|| nearest - (depth / squared).sqrt())
}
