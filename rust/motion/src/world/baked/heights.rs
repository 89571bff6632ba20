//! A height map that is too large to be kept as triangles.
//!
//! A ray steps through the cells that it passes over, and tests two triangles in each. That is done
//! in grid space, where the first height is at the origin and the others are a unit apart.

use super::ray::Ray;
use crate::world::bounds::Bounds;
use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

/// How far past a triangle's edge a hit still counts, in cells, so that no ray slips between two.
const TOLERANCE: f32 = 1e-3;
/// Stands for zero in a divisor.
const EPSILON: f32 = 1e-20;

#[derive(Clone, Debug)]
pub(super) struct HeightField {
    /// From grid space to the ground's space, and back.
    pub from_grid: Affine3A,
    pub to_grid: Affine3A,
    /// Row after row along Z.
    heights: Arc<[f32]>,
    /// The number of cells along X and Z.
    pub cells: IVec2,
    pub layers: u32,
    pub owner: u32,
    pub bounds: Bounds,
}

impl HeightField {
    /// `width` is the length of a row. `transform` places the middle of the map.
    pub fn new(
        heights: &[f32],
        width: usize,
        transform: Affine3A,
        layers: u32,
        owner: u32,
    ) -> Self {
        let cells = IVec2::new(width as i32, (heights.len() / width) as i32) - 1;
        let size = Vec3::new(cells.x as f32, 0.0, cells.y as f32);
        let from_grid = transform * Affine3A::from_translation(-0.5 * size);
        let finite_heights = heights.iter().filter(|height| height.is_finite());
        let tallest = finite_heights.map(|height| height.abs()).fold(0.0, f32::max);
        let half_size = transform.matrix3.abs() * (0.5 * size).with_y(tallest);
        Self {
            from_grid,
            to_grid: from_grid.inverse(),
            heights: heights.into(),
            cells,
            layers,
            owner,
            bounds: Bounds::around(transform.translation.into(), half_size),
        }
    }

    /// A cell's two triangles in grid space, anticlockwise from above. Each starts at its right angle.
    pub fn triangles(&self, cell: IVec2) -> [[Vec3; 3]; 2] {
        let width = self.cells.x as usize + 1;
        let point = |x: i32, z: i32| {
            let at = cell + IVec2::new(x, z);
            let height = self.heights[at.y as usize * width + at.x as usize];
            Vec3::new(at.x as f32, height, at.y as f32)
        };
        [[point(0, 0), point(0, 1), point(1, 0)], [point(1, 1), point(1, 0), point(0, 1)]]
    }

    pub fn cast(&self, ray: &mut Ray) {
        let from = self.to_grid.transform_point3(ray.from);
        let span = self.to_grid.transform_vector3(ray.span);
        let nonzero = |length: f32| if length.abs() > EPSILON { length } else { EPSILON };
        let inverse_span = span.xz().map(nonzero).recip();

        // The fractions of the ray between which it is over the map.
        let at_low = -from.xz() * inverse_span;
        let at_high = (self.cells.as_vec2() - from.xz()) * inverse_span;
        let enter = at_low.min(at_high).max_element().max(0.0);
        let leave = at_low.max(at_high).min_element();
        if !(enter <= leave.min(ray.clear_fraction) && from.is_finite() && span.is_finite()) {
            return;
        }

        let entry = from.xz() + span.xz() * enter;
        let mut cell = entry.floor().as_ivec2().clamp(IVec2::ZERO, self.cells - 1);
        let step = inverse_span.signum();
        while cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.cells).all() {
            self.cast_in_cell(cell, from, span, ray);
            let exits = (cell.as_vec2() + step.max(Vec2::ZERO) - from.xz()) * inverse_span;
            if exits.min_element() >= ray.clear_fraction {
                return;
            }
            let axis = exits.min_position();
            cell[axis] += step[axis] as i32;
        }
    }

    /// `from` and `span` are the ray's, in grid space.
    #[inline]
    fn cast_in_cell(&self, cell: IVec2, from: Vec3, span: Vec3, ray: &mut Ray) {
        for [a, b, c] in self.triangles(cell) {
            let normal = (b - a).cross(c - a);
            let fraction = normal.dot(a - from) / normal.dot(span);
            let offset = (from - a).xz() + span.xz() * fraction;
            // Seen from above, the edges from `a` are unit steps along X and Z.
            let weights = offset * (b + c - 2.0 * a).xz();
            let is_inside = weights.min_element().min(1.0 - weights.element_sum()) >= -TOLERANCE;
            if normal.dot(span) < 0.0 && is_inside {
                let normal = self.to_grid.matrix3.transpose() * normal;
                ray.record_hit(fraction, normal.normalize_or(Vec3::Y), self.layers);
            }
        }
    }
}
