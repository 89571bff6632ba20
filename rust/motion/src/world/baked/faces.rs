//! What a surface map's bake asks of a builder: every solid as triangles, and what is inside one.

use super::builder::GroundBuilder;
use super::ground::EndlessPlane;
use super::heights::HeightField;
use super::round::RoundSolid;
use super::solid::FARTHEST;
use super::triangles::Triangle;
use crate::world::bounds::Bounds;
use glam::{BVec3, IVec2, Vec3, Vec3Swizzles, Vec4};
use std::f32::consts::{PI, TAU};

/// The faces round a cylinder or a capsule.
const ROUND_SIDES: usize = 24;
/// The rings of faces from a pole of a capsule to its straight part.
const CAP_RINGS: usize = 6;

/// A triangle of the surface of any kind of solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    /// Anticlockwise, seen from the open side.
    pub corners: [Vec3; 3],
    pub layers: u32,
    /// Whether there is more surface beyond each of its edges, as on a solid or a two-sided sheet.
    pub is_closed: bool,
}

impl Face {
    pub fn bounds(&self) -> Bounds {
        Bounds::of_triangle(self.corners)
    }
}

/// A solid that a point can be inside of, by its index in the builder.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ConvexSolid {
    Mesh(usize),
    Round(usize),
    HalfSpace(usize),
}

impl GroundBuilder {
    /// Visits at least all faces that reach into `region`, until `visit` fails.
    pub(crate) fn visit_faces<E>(
        &self,
        region: Bounds,
        mut visit: impl FnMut(Face) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut meshes = self.closed_meshes.iter().peekable();
        for (index, triangle) in self.triangles.iter().enumerate() {
            while meshes.peek().is_some_and(|mesh| mesh.triangles.end <= index) {
                meshes.next();
            }
            let is_closed = meshes.peek().is_some_and(|mesh| mesh.triangles.contains(&index));
            visit(Face { corners: triangle.corners, layers: triangle.layers, is_closed })?;
        }
        for round in &self.ground.rounds {
            visit_round(round, &mut visit)?;
        }
        for plane in &self.ground.planes {
            visit(plane_face(plane, region))?;
        }
        for field in &self.ground.height_fields {
            visit_height_field(field, region, &mut visit)?;
        }
        Ok(())
    }

    /// The convex solids that may reach into `region`.
    pub(crate) fn solids_in(&self, region: Bounds) -> Vec<ConvexSolid> {
        let may_overlap = |solid: &ConvexSolid| match *solid {
            ConvexSolid::Mesh(index) => self.closed_meshes[index]
                .convex_bounds
                .is_some_and(|bounds| bounds.overlaps(region)),
            ConvexSolid::Round(index) => self.ground.rounds[index].bounds.overlaps(region),
            ConvexSolid::HalfSpace(_) => true,
        };
        self.solids().filter(may_overlap).collect()
    }

    /// Each is a normal, with the negated distance in W.
    pub(crate) fn endless_planes(&self) -> impl Iterator<Item = Vec4> {
        self.ground.planes.iter().map(|plane| plane.equation)
    }

    /// Whether a point is inside any convex solid.
    pub(crate) fn encloses(&self, point: Vec3) -> bool {
        self.solids().any(|solid| self.contains(solid, point))
    }

    /// Whether a point is inside this solid.
    pub(crate) fn contains(&self, solid: ConvexSolid, point: Vec3) -> bool {
        match solid {
            ConvexSolid::Mesh(index) => {
                let mesh = &self.closed_meshes[index];
                let is_behind = |triangle: &Triangle| {
                    triangle.scaled_normal().as_vec3().dot(point - triangle.corners[0]) < 0.0
                };
                mesh.convex_bounds.is_some_and(|bounds| bounds.contains(point))
                    && self.triangles[mesh.triangles.clone()].iter().all(is_behind)
            }
            ConvexSolid::Round(index) => self.ground.rounds[index].contains(point),
            ConvexSolid::HalfSpace(index) => self.ground.planes[index].height_of(point) < 0.0,
        }
    }

    /// Two-sided sheets are among these, and contain nothing.
    fn solids(&self) -> impl Iterator<Item = ConvexSolid> {
        let meshes = (0..self.closed_meshes.len()).map(ConvexSolid::Mesh);
        let rounds = (0..self.ground.rounds.len()).map(ConvexSolid::Round);
        let half_spaces = (0..self.ground.planes.len()).map(ConvexSolid::HalfSpace);
        meshes.chain(rounds).chain(half_spaces)
    }
}

/// One triangle of a plane, for the part of it within `region`.
fn plane_face(plane: &EndlessPlane, region: Bounds) -> Face {
    let middle = region.low.midpoint(region.high);
    let centre = middle - plane.normal() * plane.height_of(middle);
    let diagonal = region.low.distance(region.high);
    let (u, v) = plane.normal().any_orthonormal_pair();
    let u = u * diagonal;
    let v = v * diagonal;
    let corners = if centre.is_finite() {
        [centre - u - v, centre + 2.0 * u - v, centre - u + 2.0 * v]
    } else {
        // The region is endless too. The bake refuses this face as too far away.
        [Vec3::MIN, Vec3::MAX, Vec3::MAX]
    };
    Face { corners, layers: plane.layers, is_closed: true }
}

fn visit_height_field<E>(
    field: &HeightField,
    region: Bounds,
    visit: &mut impl FnMut(Face) -> Result<(), E>,
) -> Result<(), E> {
    let is_mirrored = field.from_grid.matrix3.determinant() < 0.0;
    let (first, last) = cells_under(field, region);
    for z in first.y..=last.y {
        for x in first.x..=last.x {
            for mut corners in field.triangles(IVec2::new(x, z)) {
                let is_hole = corners.iter().any(|corner| !corner.is_finite());
                if is_hole {
                    continue;
                }
                if is_mirrored {
                    corners.reverse();
                }
                let corners = corners.map(|corner| field.from_grid.transform_point3(corner));
                visit(Face { corners, layers: field.layers, is_closed: false })?;
            }
        }
    }
    Ok(())
}

/// The first and the last cell of the rectangle of a height field that lies under `region`.
fn cells_under(field: &HeightField, region: Bounds) -> (IVec2, IVec2) {
    let mut first = IVec2::MAX;
    let mut last = IVec2::MIN;
    for bits in 0..8 {
        let is_low = BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0);
        let corner = Vec3::select(is_low, region.low, region.high);
        let corner = corner.clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST));
        let cell = field.to_grid.transform_point3(corner).xz().floor().as_ivec2();
        first = first.min(cell);
        last = last.max(cell);
    }
    (first.max(IVec2::ZERO), last.min(field.cells - 1))
}

fn visit_round<E>(
    round: &RoundSolid,
    visit: &mut impl FnMut(Face) -> Result<(), E>,
) -> Result<(), E> {
    let from_local = round.to_local.inverse();
    let is_mirrored = from_local.matrix3.determinant() < 0.0;
    let cap_rings = if round.has_round_ends { CAP_RINGS } else { 1 };
    let vertex = |ring: usize, side: usize| {
        from_local.transform_point3(round_vertex(round, cap_rings, ring, side))
    };
    for ring in 0..=2 * cap_rings {
        for side in 0..ROUND_SIDES {
            let a = vertex(ring, side);
            let b = vertex(ring + 1, side);
            let c = vertex(ring + 1, side + 1);
            let d = vertex(ring, side + 1);
            let halves = if is_mirrored { [[c, b, a], [d, c, a]] } else { [[a, b, c], [a, c, d]] };
            for corners in halves {
                visit(Face { corners, layers: round.layers, is_closed: true })?;
            }
        }
    }
    Ok(())
}

/// A vertex in the solid's own space. Rings are counted from the top pole down to the bottom one.
fn round_vertex(round: &RoundSolid, cap_rings: usize, ring: usize, side: usize) -> Vec3 {
    let is_top = ring <= cap_rings;
    let rings_from_pole = if is_top { ring } else { 2 * cap_rings + 1 - ring };
    let (outward, upward) = (0.5 * PI * rings_from_pole as f32 / cap_rings as f32).sin_cos();
    let (sine, cosine) = (TAU * side as f32 / ROUND_SIDES as f32).sin_cos();
    let height = round.half_length + if round.has_round_ends { upward * round.radius } else { 0.0 };
    Vec3 {
        x: outward * sine * round.radius,
        y: if is_top { height } else { -height },
        z: outward * cosine * round.radius,
    }
}
