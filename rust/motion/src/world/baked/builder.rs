//! Collects solids, and bakes them.

use super::faces::Shell;
use super::heights::HeightField;
use super::round::Round;
use super::tree::Bounds;
use super::triangles::Triangle;
use super::{Ground, tree};
use glam::{Affine3A, Vec3};
use parry3d::transformation::try_convex_hull;

/// The most triangles that can be baked. A two-sided one counts twice, and a box is twelve.
pub const MAX_TRIANGLES: usize = 1 << 22;
/// A height map with more heights than this is kept as it is, and has no triangles to count.
const MOST_MESHED_HEIGHTS: usize = 1 << 18;
/// Metres from the origin. Beyond this, squares of lengths would overflow.
const FARTHEST: f32 = 1e9;

/// A piece of the ground, in its own space. Like a physics engine's rays, one that starts inside
/// a solid or behind a triangle passes through it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Solid<'a> {
    /// A box of this size about the origin.
    Cuboid(Vec3),
    /// A capsule about Y. With no length, it is a sphere.
    Capsule {
        /// Its radius.
        radius: f32,
        /// The length of its straight part.
        length: f32,
    },
    /// A cylinder about Y.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Its length.
        length: f32,
    },
    /// The convex hull of these points.
    Hull(&'a [Vec3]),
    /// Triangles whose corners run clockwise, seen from the open side.
    Mesh {
        /// Three for each triangle.
        corners: &'a [Vec3],
        /// Whether both sides are met.
        two_sided: bool,
    },
    /// Heights one unit apart, centred on the origin. One that is not finite is a hole.
    Heights {
        /// Row after row along Z.
        heights: &'a [f32],
        /// The length of a row, along X.
        width: usize,
    },
    /// All that lies behind an endless plane.
    HalfSpace {
        /// Out of the solid.
        normal: Vec3,
        /// From the origin to the plane, along the normal.
        distance: f32,
    },
}

/// Why a solid was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GroundError {
    /// The ground is full.
    #[error("it would take the ground past {MAX_TRIANGLES} triangles")]
    TooLarge,
    /// Its transform or its size cannot be used.
    #[error("its size or its transform is zero, not finite or beyond {FARTHEST} m")]
    BadShape,
}

/// Makes a [`Ground`].
#[derive(Debug, Default)]
pub struct GroundBuilder {
    pub(super) triangles: Vec<Triangle>,
    pub(super) shells: Vec<Shell>,
    pub(super) ground: Ground,
}

impl GroundBuilder {
    /// Adds a solid on the given layers, or adds nothing. `transform` may scale, shear or mirror it.
    pub fn add(
        &mut self,
        solid: Solid,
        transform: Affine3A,
        layers: u32,
    ) -> Result<(), GroundError> {
        let first = self.triangles.len();
        self.add_faces(solid, transform, layers)?;
        let (triangles, is_convex) =
            (first..self.triangles.len(), matches!(solid, Solid::Cuboid(_) | Solid::Hull(_)));
        if is_convex || matches!(solid, Solid::Mesh { two_sided: true, .. }) {
            let bounds = self.triangles[first..]
                .iter()
                .filter(|_| is_convex)
                .map(Triangle::bounds)
                .reduce(Bounds::merged);
            self.shells.push(Shell { triangles, bounds });
        }
        Ok(())
    }

    fn add_faces(
        &mut self,
        solid: Solid,
        transform: Affine3A,
        layers: u32,
    ) -> Result<(), GroundError> {
        let determinant = transform.matrix3.determinant().abs();
        if !(transform.is_finite() && (1e-27..1e27).contains(&determinant)) {
            return Err(GroundError::BadShape);
        }
        let into_own = transform.inverse();
        let mut faces = Faces { into: &mut self.triangles, transform, layers };
        let (radius, length, has_round_ends) = match solid {
            Solid::Cuboid(size) => return faces.cuboid(size),
            Solid::Hull(points) => return faces.hull(points),
            Solid::Mesh { corners, two_sided } => return faces.mesh(corners, two_sided),
            Solid::Heights { heights, width }
                if heights.len() > MOST_MESHED_HEIGHTS
                    && (2..=heights.len() / 2).contains(&width) =>
            {
                let field = HeightField::new(heights, width, transform, layers);
                let is_sound = is_near(field.bounds.low) && is_near(field.bounds.high);
                return is_sound
                    .then(|| self.ground.fields.push(field))
                    .ok_or(GroundError::BadShape);
            }
            Solid::Heights { heights, width } => return faces.heights(heights, width),
            Solid::HalfSpace { normal, distance } => {
                let point = transform.transform_point3(normal * distance);
                let normal = (into_own.matrix3.transpose() * normal).try_normalize();
                let normal = normal.filter(|_| is_near(point)).ok_or(GroundError::BadShape)?;
                self.ground.planes.push((normal.extend(-normal.dot(point)), layers));
                return Ok(());
            }
            Solid::Capsule { radius, length } => (radius, length, true),
            Solid::Cylinder { radius, length } => (radius, length, false),
        };
        let half_height = 0.5 * length + if has_round_ends { radius } else { 0.0 };
        let half_size = transform.matrix3.abs() * Vec3::new(radius, half_height, radius);
        let bounds = Bounds::around(transform.translation.into(), half_size);
        if !(radius > 0.0 && length >= 0.0 && is_near(bounds.low) && is_near(bounds.high)) {
            return Err(GroundError::BadShape);
        }
        let (bounds, half_length) = (bounds.grown(4.0 * bounds.rounding()), 0.5 * length);
        self.ground.rounds.push(Round {
            into_own,
            bounds,
            radius,
            half_length,
            has_round_ends,
            layers,
        });
        Ok(())
    }

    /// Bakes what has been added.
    pub fn build(mut self) -> Ground {
        tree::grow(&mut self.ground, &self.triangles);
        self.ground
    }
}

fn is_near(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(FARTHEST)).all()
}

/// Turns one solid into triangles.
struct Faces<'a> {
    into: &'a mut Vec<Triangle>,
    transform: Affine3A,
    layers: u32,
}

impl Faces<'_> {
    fn cuboid(&mut self, size: Vec3) -> Result<(), GroundError> {
        let sides = (0..3).flat_map(|axis| [-1.0, 1.0].map(|sign| (axis, sign)));
        let faces = sides.flat_map(|(axis, sign): (usize, f32)| {
            let [out, u, v] =
                [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * size.abs() / 2.0);
            let (out, u) = (out * sign, u * sign);
            [[out - u - v, out + u - v, out + u + v], [out - u - v, out + u + v, out - u + v]]
        });
        self.extend(12, faces)
    }

    fn hull(&mut self, points: &[Vec3]) -> Result<(), GroundError> {
        if !points.iter().copied().all(is_near) {
            return Err(GroundError::BadShape);
        }
        let points: Vec<_> = points.iter().map(|point| point.to_array().into()).collect();
        let (points, faces) = try_convex_hull(&points).map_err(|_| GroundError::BadShape)?;
        let corner = |index: u32| Vec3::from(points[index as usize].to_array());
        self.extend(faces.len(), faces.iter().map(|face| face.map(corner)))
    }

    fn mesh(&mut self, corners: &[Vec3], two_sided: bool) -> Result<(), GroundError> {
        let (fronts, sides) = (corners.as_chunks().0, 1 + usize::from(two_sided));
        let faces =
            fronts.iter().flat_map(|&[a, b, c]| [[a, c, b], [a, b, c]].into_iter().take(sides));
        self.extend(fronts.len() * sides, faces)
    }

    fn heights(&mut self, heights: &[f32], width: usize) -> Result<(), GroundError> {
        let depth = heights.len().checked_div(width).unwrap_or(0);
        let (columns, rows) = (width.saturating_sub(1), depth.saturating_sub(1));
        let point = |x: usize, z: usize| {
            let (across, along) = (x as f32 - 0.5 * columns as f32, z as f32 - 0.5 * rows as f32);
            Vec3::new(across, heights[z * width + x], along)
        };
        let cells = (0..rows).flat_map(|z| (0..columns).map(move |x| (x, z)));
        let faces = cells.flat_map(|(x, z)| {
            let (right, back) = (point(x + 1, z), point(x, z + 1));
            [[point(x, z), back, right], [right, back, point(x + 1, z + 1)]]
        });
        self.extend(2 * columns * rows, faces.filter(|face| face.iter().copied().all(is_near)))
    }

    /// `faces` are at most `count`, and run anticlockwise in the solid's own space.
    fn extend(
        &mut self,
        count: usize,
        faces: impl Iterator<Item = [Vec3; 3]>,
    ) -> Result<(), GroundError> {
        let before = self.into.len();
        if before + count > MAX_TRIANGLES {
            return Err(GroundError::TooLarge);
        }
        let is_mirrored = self.transform.matrix3.determinant() < 0.0;
        for face in faces {
            let [a, b, c] = face.map(|corner| self.transform.transform_point3(corner));
            if ![a, b, c].into_iter().all(is_near) {
                self.into.truncate(before);
                return Err(GroundError::BadShape);
            }
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            let triangle = Triangle { corners, layers: self.layers };
            if triangle.facing().length_squared() > 1e-30 {
                self.into.push(triangle);
            }
        }
        Ok(())
    }
}
