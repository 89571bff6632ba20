//! A height map that is too large to be kept as triangles. A ray walks through its cells.

use super::Ray;
use super::tree::Bounds;
use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

/// How far past a cell's rim a hit still counts, in cells, so that no ray slips between two.
const SLACK: f32 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct HeightField {
    /// Between the world and a space in which heights are a unit apart, from the origin on.
    pub outward: Affine3A,
    pub inward: Affine3A,
    pub heights: Arc<[f32]>,
    /// Cells along X and Z.
    pub cells: IVec2,
    pub layers: u32,
    pub bounds: Bounds,
}

impl HeightField {
    pub fn new(heights: &[f32], width: usize, transform: Affine3A, layers: u32) -> Self {
        let cells = IVec2::new(width as i32, (heights.len() / width) as i32) - 1;
        let outward = transform
            * Affine3A::from_translation(-0.5 * Vec3::new(cells.x as f32, 0.0, cells.y as f32));
        let finite = heights.iter().filter(|it| it.is_finite());
        let tallest = finite.fold(0.0, |most: f32, it| most.max(it.abs()));
        let half_size = transform.matrix3.abs()
            * Vec3::new(0.5 * cells.x as f32, tallest, 0.5 * cells.y as f32);
        let bounds = Bounds::around(transform.translation.into(), half_size);
        Self { outward, inward: outward.inverse(), heights: heights.into(), cells, layers, bounds }
    }

    /// A cell's two triangles in its own space, anticlockwise from above.
    pub fn triangles(&self, cell: IVec2) -> [[Vec3; 3]; 2] {
        let point = |x: i32, z: i32| {
            let at = cell + IVec2::new(x, z);
            let height = self.heights[at.y as usize * (self.cells.x as usize + 1) + at.x as usize];
            Vec3::new(at.x as f32, height, at.y as f32)
        };
        [[point(0, 0), point(0, 1), point(1, 0)], [point(1, 1), point(1, 0), point(0, 1)]]
    }

    pub fn cast(&self, ray: &mut Ray) {
        let (from, span) =
            (self.inward.transform_point3(ray.from), self.inward.transform_vector3(ray.span));
        let per_share = span.xz().map(|it| if it.abs() > 1e-20 { it } else { 1e-20 }).recip();
        let (near, far) = (-from.xz() * per_share, (self.cells.as_vec2() - from.xz()) * per_share);
        let (enter, leave) = (near.min(far).max_element().max(0.0), near.max(far).min_element());
        if !(enter <= leave.min(ray.free) && from.is_finite() && span.is_finite()) {
            return;
        }
        let mut cell =
            (from.xz() + span.xz() * enter).floor().as_ivec2().clamp(IVec2::ZERO, self.cells - 1);
        let step = per_share.signum();
        while cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.cells).all() {
            for [corner, b, c] in self.triangles(cell) {
                let normal = (b - corner).cross(c - corner);
                let share = normal.dot(corner - from) / normal.dot(span);
                let along =
                    ((from - corner).xz() + span.xz() * share) * (b + c - 2.0 * corner).xz();
                if normal.dot(span) < 0.0
                    && along.min_element().min(1.0 - along.element_sum()) >= -SLACK
                {
                    let normal = self.inward.matrix3.transpose() * normal;
                    ray.offer(share, normal.normalize_or(Vec3::Y), self.layers);
                }
            }
            let exits = (cell.as_vec2() + step.max(Vec2::ZERO) - from.xz()) * per_share;
            if exits.min_element() >= ray.free {
                return;
            }
            cell[exits.min_position()] += step[exits.min_position()] as i32;
        }
    }
}
