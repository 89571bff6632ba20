//! Collects solids, and bakes them.

use super::ground::{EndlessPlane, Ground};
use super::heights::HeightField;
use super::round::RoundSolid;
use super::solid::{GroundError, Solid, is_in_range};
use super::tree::BoxTree;
use super::triangles::Triangle;
use super::triangulate::Triangulator;
use crate::world::bounds::Bounds;
use glam::{Affine3A, Vec3};
use std::ops::Range;

/// A height map with more heights than this is kept as it is, and has no triangles to count.
const MAX_TRIANGULATED_HEIGHTS: usize = 1 << 18;
/// The factors by which a transform may change volumes.
const VALID_DETERMINANTS: Range<f32> = 1e-27..1e27;
/// The margin of the box round a round solid, in multiples of its rounding error.
const ROUND_MARGIN: f32 = 4.0;

/// Makes a [`Ground`].
#[derive(Debug, Default)]
pub struct GroundBuilder {
    pub(super) triangles: Vec<Triangle>,
    /// In the order of their triangles.
    pub(super) closed_meshes: Vec<ClosedMesh>,
    /// All but its tree.
    pub(super) ground: Ground,
    owner: u32,
}

/// A run of triangles that has no open edge: a convex solid, or a two-sided sheet.
#[derive(Clone, Debug)]
pub(super) struct ClosedMesh {
    pub triangles: Range<usize>,
    /// Present if they enclose a convex solid.
    pub convex_bounds: Option<Bounds>,
}

/// The shape of a capsule's or a cylinder's ends.
#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Round,
    Flat,
}

impl GroundBuilder {
    /// Marks the solids that are added from now on, so that they can be taken out together.
    pub fn set_owner(&mut self, owner: u32) {
        self.owner = owner;
    }

    /// The lowest and highest corners of a box round everything but the endless planes.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let triangles = self.triangles.iter().map(Triangle::bounds);
        let rounds = self.ground.rounds.iter().map(|round| round.bounds);
        let height_fields = self.ground.height_fields.iter().map(|field| field.bounds);
        triangles.chain(rounds).chain(height_fields).reduce(Bounds::merged).map(Bounds::corners)
    }

    /// Adds a solid on the given layers, or adds nothing. `transform` may scale, shear or mirror it.
    pub fn add(
        &mut self,
        solid: Solid,
        transform: Affine3A,
        layers: u32,
    ) -> Result<(), GroundError> {
        let determinant = transform.matrix3.determinant().abs();
        if !(transform.is_finite() && VALID_DETERMINANTS.contains(&determinant)) {
            return Err(GroundError::BadShape);
        }
        let first_triangle = self.triangles.len();
        let mut triangulator =
            Triangulator { triangles: &mut self.triangles, transform, layers, owner: self.owner };
        match solid {
            Solid::Cuboid(size) => triangulator.cuboid(size)?,
            Solid::Hull(points) => triangulator.hull(points)?,
            Solid::Mesh { corners, two_sided } => triangulator.mesh(corners, two_sided)?,
            Solid::Heights { heights, width } if is_large_height_map(heights, width) => {
                self.add_height_field(heights, width, transform, layers)?;
            }
            Solid::Heights { heights, width } => triangulator.heights(heights, width)?,
            Solid::HalfSpace { normal, distance } => {
                self.add_plane(normal, distance, transform, layers)?;
            }
            Solid::Capsule { radius, length } => {
                self.add_round(radius, length, Ends::Round, transform, layers)?;
            }
            Solid::Cylinder { radius, length } => {
                self.add_round(radius, length, Ends::Flat, transform, layers)?;
            }
        }

        let triangles = first_triangle..self.triangles.len();
        match solid {
            Solid::Cuboid(_) | Solid::Hull(_) => {
                let boxes = self.triangles[first_triangle..].iter().map(Triangle::bounds);
                let convex_bounds = boxes.reduce(Bounds::merged);
                self.closed_meshes.push(ClosedMesh { triangles, convex_bounds });
            }
            Solid::Mesh { two_sided: true, .. } => {
                self.closed_meshes.push(ClosedMesh { triangles, convex_bounds: None });
            }
            _ => {}
        }
        Ok(())
    }

    /// Bakes what has been added.
    pub fn build(self) -> Ground {
        Ground { tree: BoxTree::new(&self.triangles, &self.ground.rounds), ..self.ground }
    }

    fn add_height_field(
        &mut self,
        heights: &[f32],
        width: usize,
        transform: Affine3A,
        layers: u32,
    ) -> Result<(), GroundError> {
        let field = HeightField::new(heights, width, transform, layers, self.owner);
        if !(is_in_range(field.bounds.low) && is_in_range(field.bounds.high)) {
            return Err(GroundError::BadShape);
        }
        self.ground.height_fields.push(field);
        Ok(())
    }

    fn add_plane(
        &mut self,
        normal: Vec3,
        distance: f32,
        transform: Affine3A,
        layers: u32,
    ) -> Result<(), GroundError> {
        let point = transform.transform_point3(normal * distance);
        if !is_in_range(point) {
            return Err(GroundError::BadShape);
        }
        let normal = transform.inverse().matrix3.transpose() * normal;
        let normal = normal.try_normalize().ok_or(GroundError::BadShape)?;
        let equation = normal.extend(-normal.dot(point));
        self.ground.planes.push(EndlessPlane { equation, layers, owner: self.owner });
        Ok(())
    }

    fn add_round(
        &mut self,
        radius: f32,
        length: f32,
        ends: Ends,
        transform: Affine3A,
        layers: u32,
    ) -> Result<(), GroundError> {
        let has_round_ends = ends == Ends::Round;
        let half_length = 0.5 * length;
        let half_height = half_length + if has_round_ends { radius } else { 0.0 };
        let half_size = transform.matrix3.abs() * Vec3::new(radius, half_height, radius);
        let bounds = Bounds::around(transform.translation.into(), half_size);
        if !(radius > 0.0 && length >= 0.0 && is_in_range(bounds.low) && is_in_range(bounds.high)) {
            return Err(GroundError::BadShape);
        }
        self.ground.rounds.push(RoundSolid {
            to_local: transform.inverse(),
            bounds: bounds.grown(ROUND_MARGIN * bounds.rounding_error()),
            radius,
            half_length,
            has_round_ends,
            layers,
            owner: self.owner,
        });
        Ok(())
    }
}

/// Whether it is too large to triangulate, and has at least one cell.
fn is_large_height_map(heights: &[f32], width: usize) -> bool {
    heights.len() > MAX_TRIANGULATED_HEIGHTS && (2..=heights.len() / 2).contains(&width)
}
