//! Turns the solids that have flat faces into triangles.

use super::solid::{GroundError, MAX_TRIANGLES, is_in_range};
use super::triangles::Triangle;
use glam::{Affine3A, Vec3};
use parry3d::transformation::try_convex_hull;

/// A triangle is left out as degenerate unless the square of twice its area is over this.
const AREA_EPSILON: f64 = 1e-30;

/// Appends all the triangles of one solid, or on failure none.
pub(super) struct Triangulator<'a> {
    pub triangles: &'a mut Vec<Triangle>,
    /// From the solid's own space to the ground's.
    pub transform: Affine3A,
    pub layers: u32,
    pub owner: u32,
}

impl Triangulator<'_> {
    pub fn cuboid(&mut self, size: Vec3) -> Result<(), GroundError> {
        let half_edge = |axis: usize| Vec3::AXES[axis % 3] * size.abs() / 2.0;
        let side = |axis: usize, sign: f32| {
            let centre = half_edge(axis) * sign;
            let u = half_edge(axis + 1) * sign;
            let v = half_edge(axis + 2);
            let [a, b, c, d] = [centre - u - v, centre + u - v, centre + u + v, centre - u + v];
            [[a, b, c], [a, c, d]]
        };
        let sides = (0..3).flat_map(|axis| [side(axis, -1.0), side(axis, 1.0)]);
        self.append(12, sides.flatten())
    }

    pub fn hull(&mut self, points: &[Vec3]) -> Result<(), GroundError> {
        if !points.iter().copied().all(is_in_range) {
            return Err(GroundError::BadShape);
        }
        let points: Vec<_> = points.iter().map(|point| point.to_array().into()).collect();
        let (points, faces) = try_convex_hull(&points).map_err(|_| GroundError::BadShape)?;
        let corner = |index: u32| Vec3::from(points[index as usize].to_array());
        self.append(faces.len(), faces.iter().map(|face| face.map(corner)))
    }

    /// `corners` run clockwise, as Godot's do.
    pub fn mesh(&mut self, corners: &[Vec3], two_sided: bool) -> Result<(), GroundError> {
        let (clockwise, _) = corners.as_chunks();
        let side_count = if two_sided { 2 } else { 1 };
        let sides = |&[a, b, c]: &[Vec3; 3]| [[a, c, b], [a, b, c]].into_iter().take(side_count);
        self.append(clockwise.len() * side_count, clockwise.iter().flat_map(sides))
    }

    pub fn heights(&mut self, heights: &[f32], width: usize) -> Result<(), GroundError> {
        let depth = heights.len().checked_div(width).unwrap_or(0);
        let columns = width.saturating_sub(1);
        let rows = depth.saturating_sub(1);
        let point = |x: usize, z: usize| Vec3 {
            x: x as f32 - 0.5 * columns as f32,
            y: heights[z * width + x],
            z: z as f32 - 0.5 * rows as f32,
        };
        let cells = (0..rows).flat_map(|z| (0..columns).map(move |x| (x, z)));
        let faces = cells.flat_map(|(x, z)| {
            let right = point(x + 1, z);
            let back = point(x, z + 1);
            [[point(x, z), back, right], [right, back, point(x + 1, z + 1)]]
        });
        let without_holes = faces.filter(|face| face.iter().copied().all(is_in_range));
        self.append(2 * columns * rows, without_holes)
    }

    /// There are at most `max_count` of `faces`, which run anticlockwise in the solid's own space.
    fn append(
        &mut self,
        max_count: usize,
        faces: impl Iterator<Item = [Vec3; 3]>,
    ) -> Result<(), GroundError> {
        let count_before = self.triangles.len();
        if count_before + max_count > MAX_TRIANGLES {
            return Err(GroundError::TooLarge);
        }
        let is_mirrored = self.transform.matrix3.determinant() < 0.0;
        for face in faces {
            let [a, b, c] = face.map(|corner| self.transform.transform_point3(corner));
            if ![a, b, c].into_iter().all(is_in_range) {
                self.triangles.truncate(count_before);
                return Err(GroundError::BadShape);
            }
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            let triangle = Triangle { corners, layers: self.layers, owner: self.owner };
            if triangle.scaled_normal().length_squared() > AREA_EPSILON {
                self.triangles.push(triangle);
            }
        }
        Ok(())
    }
}
