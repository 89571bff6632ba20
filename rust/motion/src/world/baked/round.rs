//! Spheres, capsules and cylinders. Rays are intersected with them in closed form, in the solid's
//! own space, because an iterative cast would blur their normals.

use super::ray::Ray;
use crate::world::bounds::Bounds;
use glam::{Affine3A, Vec3};

/// A cylinder about its own Y, with flat ends or round ones. A sphere is a capsule of no length.
#[derive(Clone, Debug)]
pub(super) struct RoundSolid {
    /// From the ground's space to the solid's own.
    pub to_local: Affine3A,
    pub bounds: Bounds,
    pub radius: f32,
    /// Half the length of the straight part.
    pub half_length: f32,
    pub has_round_ends: bool,
    pub layers: u32,
    pub owner: u32,
}

impl RoundSolid {
    pub fn cast(&self, ray: &mut Ray) {
        let from = self.to_local.transform_point3(ray.from);
        let span = self.to_local.transform_vector3(ray.span);
        if let Some((fraction, normal)) = self.entry(from, span) {
            let normal = self.to_local.matrix3.transpose() * normal;
            ray.record_hit(fraction, normal.normalize_or(Vec3::Y), self.layers);
        }
    }

    pub fn contains(&self, point: Vec3) -> bool {
        let local = self.to_local.transform_point3(point);
        let past_end = (local.y.abs() - self.half_length).max(0.0);
        (self.has_round_ends || past_end == 0.0) && local.with_y(past_end).length() < self.radius
    }

    /// The fraction of `span` at which the endless line enters, and a normal of any length there.
    /// The fraction is negative for a ray that starts inside.
    fn entry(&self, from: Vec3, span: Vec3) -> Option<(f32, Vec3)> {
        let side_entry = enter_sphere(from.with_y(0.0), span.with_y(0.0), self.radius);
        let height = match side_entry {
            Some(fraction) => from.y + span.y * fraction,
            // A line along the axis can only enter by the end that it comes from.
            None => -span.y * f32::INFINITY,
        };
        if height.abs() <= self.half_length {
            let fraction = side_entry?;
            return Some((fraction, (from + span * fraction).with_y(0.0)));
        }
        let end = Vec3::Y * self.half_length.copysign(height);
        if self.has_round_ends {
            let fraction = enter_sphere(from - end, span, self.radius)?;
            return Some((fraction, from - end + span * fraction));
        }
        let fraction = (end.y - from.y) / span.y;
        let is_on_end = (from + span * fraction).with_y(0.0).length() <= self.radius;
        let is_inward = span.y * end.y < 0.0;
        (is_on_end && is_inward).then_some((fraction, end))
    }
}

/// The fraction of `span` at which a line enters a sphere about the origin. It is measured back
/// from the line's nearest point to the centre, which keeps a distant ray precise.
fn enter_sphere(from: Vec3, span: Vec3, radius: f32) -> Option<f32> {
    let span_squared = span.length_squared();
    let nearest = -from.dot(span) / span_squared;
    let half_chord_squared = radius * radius - (from + span * nearest).length_squared();
    (half_chord_squared >= 0.0).then(|| nearest - (half_chord_squared / span_squared).sqrt())
}
