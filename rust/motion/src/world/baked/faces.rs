//! The solids that a builder has been given, as faces, for a surface map.

use super::GroundBuilder;
use super::round::Round;
use super::tree::Bounds;
use glam::{IVec2, Vec3, Vec3Swizzles};
use std::f32::consts::{PI, TAU};

/// Faces round a cylinder, and from the equator to a pole.
const ROUND: (usize, usize) = (24, 6);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    /// Anticlockwise, seen from the open side.
    pub corners: [Vec3; 3],
    pub layers: u32,
    /// Whether there is more surface beyond each of its edges, as on a solid or a two-sided sheet.
    pub is_closed: bool,
}

impl Face {
    pub fn bounds(&self) -> [Vec3; 2] {
        let [a, b, c] = self.corners;
        [a.min(b).min(c), a.max(b).max(c)]
    }
}

/// A run of triangles that has no rim.
#[derive(Clone, Debug)]
pub(super) struct Shell {
    pub triangles: std::ops::Range<usize>,
    /// Present if they enclose a convex solid.
    pub bounds: Option<Bounds>,
}

/// What a point can be inside of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Inside {
    Shell(usize),
    Round(usize),
    Plane(usize),
}

impl GroundBuilder {
    /// Visits at least all faces that reach into a box, until `visit` fails.
    pub(crate) fn visit_faces<E>(
        &self,
        [low, high]: [Vec3; 2],
        mut visit: impl FnMut(Face) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut shells = self.shells.iter().peekable();
        for (index, triangle) in self.triangles.iter().enumerate() {
            while shells.next_if(|shell| shell.triangles.end <= index).is_some() {}
            let is_closed = shells.peek().is_some_and(|shell| shell.triangles.contains(&index));
            visit(Face { corners: triangle.corners, layers: triangle.layers, is_closed })?;
        }
        self.ground.rounds.iter().flat_map(faces_of).try_for_each(&mut visit)?;
        for &(plane, layers) in &self.ground.planes {
            let (normal, middle) = (plane.truncate(), low.midpoint(high));
            let [u, v] =
                <[Vec3; 2]>::from(normal.any_orthonormal_pair()).map(|it| it * low.distance(high));
            let at = middle - normal * plane.dot(middle.extend(1.0));
            let corners = if at.is_finite() {
                [at - u - v, at + 2.0 * u - v, at - u + 2.0 * v]
            } else {
                [Vec3::MIN, Vec3::MAX, Vec3::MAX]
            };
            visit(Face { corners, layers, is_closed: true })?;
        }
        for field in &self.ground.fields {
            let corners = (0..8).map(|it| {
                Vec3::select(glam::BVec3::new(it & 1 > 0, it & 2 > 0, it & 4 > 0), low, high)
            });
            let corners = corners.map(|it| {
                field
                    .inward
                    .transform_point3(it.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)))
                    .xz()
                    .floor()
                    .as_ivec2()
            });
            let (first, last) = corners
                .fold((IVec2::MAX, IVec2::MIN), |(first, last), it| (first.min(it), last.max(it)));
            let (first, last) = (first.max(IVec2::ZERO), last.min(field.cells - 1));
            let cells =
                (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
            for mut corners in cells
                .flat_map(|cell| field.triangles(cell))
                .filter(|it| it.iter().all(|it| it.is_finite()))
            {
                if field.outward.matrix3.determinant() < 0.0 {
                    corners.reverse();
                }
                visit(Face {
                    corners: corners.map(|it| field.outward.transform_point3(it)),
                    layers: field.layers,
                    is_closed: false,
                })?;
            }
        }
        Ok(())
    }

    /// The convex solids that may reach into a box.
    pub(crate) fn solids_in(&self, [low, high]: [Vec3; 2]) -> Vec<Inside> {
        let meets = |bounds: &Bounds| bounds.low.cmple(high).all() && bounds.high.cmpge(low).all();
        let shells =
            (0..self.shells.len()).filter(|&it| self.shells[it].bounds.as_ref().is_some_and(meets));
        let rounds =
            (0..self.ground.rounds.len()).filter(|&it| meets(&self.ground.rounds[it].bounds));
        let planes = (0..self.ground.planes.len()).map(Inside::Plane);
        shells.map(Inside::Shell).chain(rounds.map(Inside::Round)).chain(planes).collect()
    }

    pub(crate) fn contains(&self, solid: Inside, point: Vec3) -> bool {
        match solid {
            Inside::Shell(index) => {
                let Shell { triangles, bounds } = &self.shells[index];
                bounds.is_some_and(|it| point.clamp(it.low, it.high) == point)
                    && self.triangles[triangles.clone()]
                        .iter()
                        .all(|it| it.facing().as_vec3().dot(point - it.corners[0]) < 0.0)
            }
            Inside::Round(index) => {
                let round = &self.ground.rounds[index];
                let local = round.into_own.transform_point3(point);
                let beyond = (local.y.abs() - round.half_length).max(0.0);
                (round.has_round_ends || beyond == 0.0)
                    && local.with_y(beyond).length() < round.radius
            }
            Inside::Plane(index) => self.ground.planes[index].0.dot(point.extend(1.0)) < 0.0,
        }
    }
}

fn faces_of(round: &Round) -> impl Iterator<Item = Face> {
    let outward = round.into_own.inverse();
    let rings = if round.has_round_ends { ROUND.1 } else { 1 };
    // From the top pole down to the bottom one.
    let point = move |ring: usize, side: usize| {
        let (end, from_pole) =
            if ring <= rings { (1.0, ring) } else { (-1.0, 2 * rings + 1 - ring) };
        let (out, up) = (0.5 * PI * from_pole as f32 / rings as f32).sin_cos();
        let (sine, cosine) = (TAU * side as f32 / ROUND.0 as f32).sin_cos();
        let height = round.half_length + if round.has_round_ends { up * round.radius } else { 0.0 };
        outward.transform_point3(Vec3::new(
            out * sine * round.radius,
            end * height,
            out * cosine * round.radius,
        ))
    };
    let quads = (0..=2 * rings).flat_map(|ring| (0..ROUND.0).map(move |side| (ring, side)));
    quads.flat_map(move |(ring, side)| {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, on)| point(ring + down, side + on));
        let faces = if outward.matrix3.determinant() < 0.0 {
            [[c, b, a], [d, c, a]]
        } else {
            [[a, b, c], [a, c, d]]
        };
        faces.map(|corners| Face { corners, layers: round.layers, is_closed: true })
    })
}
