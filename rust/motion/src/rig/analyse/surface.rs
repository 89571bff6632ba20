//! The shape of a piece of skin, from its triangles: how large it is, and how flat.
//!
//! These go by area, so they are the same however finely an artist has divided the mesh.

use glam::{Mat3, Vec3};

/// How often a matrix is squared to find its main axis.
const SQUARINGS: usize = 4;
/// The flatness of a round limb, which stands for that of a piece with no triangles.
pub(super) const ROUND: f32 = 0.5;

/// A triangle, or the part of it that one bone moves.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub centre: Vec3,
    pub normal: Vec3,
    pub area: f32,
}

/// Some faces, summed.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    pub area: f32,
    /// Of the centres, by area.
    moment: Vec3,
    /// Of each normal times itself, by area.
    normals: Mat3,
}

impl Surface {
    pub fn of<'a>(faces: impl IntoIterator<Item = &'a Face>) -> Self {
        let mut sum = Self { area: 0.0, moment: Vec3::ZERO, normals: Mat3::ZERO };
        for &Face { centre, normal, area } in faces {
            sum.area += area;
            sum.moment += centre * area;
            let scaled = normal * area;
            sum.normals += Mat3::from_cols(scaled * normal.x, scaled * normal.y, scaled * normal.z);
        }
        sum
    }

    pub fn centre(&self) -> Option<Vec3> {
        (self.area > 0.0).then(|| self.moment / self.area)
    }

    /// How much of it faces along one axis: 1 for a sheet, ½ for a rod and ⅓ for a ball.
    pub fn flatness(&self) -> f32 {
        if !self.area.is_normal() {
            return ROUND;
        }
        let normals = self.normals * self.area.recip();
        let mut power = normals;
        for _ in 0..SQUARINGS {
            power = power * power;
        }
        let trace = |matrix: Mat3| matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
        // A high power of the matrix has only its largest eigenvalue left.
        trace(power * normals) / trace(power)
    }
}

/// The mean flatness of several pieces, by area. A bent sheet is flat in each piece, but not as a whole.
pub(super) fn mean_flatness(pieces: impl IntoIterator<Item = Surface>) -> f32 {
    let mut sum = 0.0;
    let mut area = 0.0;
    for piece in pieces {
        sum += piece.area * piece.flatness();
        area += piece.area;
    }
    if area > 0.0 { sum / area } else { ROUND }
}
