//! Finds one chunk's nodes, from each cell's distance to the faces near it.

use super::bake::cells_between;
use super::surfaces::{SIDE, Spot, Surfaces};
use crate::base::lanes::{Vec3x4, set_bits};
use crate::world::baked::{Face, GroundBuilder};
use glam::{IVec3, Vec3, Vec4};
use parry3d::query::PointQuery;

/// Cells along a side with those just outside, and the fours of them in a row along X.
const WIDE: usize = SIDE as usize + 2;
const FOURS: usize = WIDE.div_ceil(4);
/// Of two faces that are equally near, the one that is more squarely in view wins, by this much in cells.
const TIE_BREAK: f32 = 2e-3;
/// The least cosine between a face's normal and the way to a node: for an open mesh, whose rim is
/// not to be crossed, and for a solid. Under the last, the node is on a rim.
const FACING: (f32, f32, f32) = (0.4, -0.05, 0.68);

pub(super) struct Level<'a> {
    pub faces: &'a [Face],
    pub solids: &'a GroundBuilder,
    pub bounds: [Vec3; 2],
}

/// For each cell, its nearest face and the square of the distance, in cells.
pub(super) struct Chunk {
    distances: Vec<Vec4>,
    nearest: Vec<[u32; 4]>,
}

impl Default for Chunk {
    fn default() -> Self {
        let count = WIDE * WIDE * FOURS;
        Self { distances: vec![Vec4::INFINITY; count], nearest: vec![[0; 4]; count] }
    }
}

impl Chunk {
    pub fn spots(
        &mut self,
        map: &Surfaces,
        chunk: IVec3,
        level: &Level,
        near: &[u32],
    ) -> Vec<Spot> {
        let (origin, radius) = (map.centre_of(chunk * SIDE - 1), map.radius / map.cell);
        self.distances.fill(Vec4::INFINITY);
        for &index in near {
            let corners = level.faces[index as usize].corners.map(|it| (it - origin) / map.cell);
            self.add(index, corners, radius + 1.0);
        }
        // For each row, a bit for each cell that is blocked.
        let blocked: [u32; WIDE * WIDE] = std::array::from_fn(|row| {
            let fours = self.distances[row * FOURS..][..FOURS].iter().enumerate();
            fours
                .map(|(four, it)| it.cmplt(Vec4::splat(radius * radius)).bitmask() << (4 * four))
                .sum()
        });
        let far = origin + (WIDE as f32) * map.cell;
        let (mut spots, mut solids) = (Vec::new(), None);
        for IVec3 { y, z, .. } in cells_between(IVec3::ZERO, IVec3::new(0, SIDE - 1, SIDE - 1)) {
            let row = (z as usize + 1) * WIDE + y as usize + 1;
            let beside = [row - 1, row + 1, row - WIDE, row + WIDE].map(|row| blocked[row]);
            let beside =
                beside.into_iter().fold(blocked[row] << 1 | blocked[row] >> 1, |all, it| all | it);
            for x in set_bits((beside & !blocked[row]) >> 1 & 0xFFFF) {
                let face =
                    &level.faces[self.nearest[row * FOURS + (x + 1) / 4][(x + 1) % 4] as usize];
                let centre = map.centre_of(chunk * SIDE + IVec3::new(x as i32, y, z));
                let Some((point, facing)) = foot_of(centre, face, map.radius) else { continue };
                let solids = solids.get_or_insert_with(|| level.solids.solids_in([origin, far]));
                if facing > if face.is_closed { FACING.1 } else { FACING.0 }
                    && point.clamp(level.bounds[0], level.bounds[1]) == point
                    && !solids.iter().any(|&solid| level.solids.contains(solid, centre))
                {
                    let cell = (x as i32 | y << 4 | z << 8) as u16;
                    spots.push(Spot {
                        cell,
                        point,
                        layers: face.layers,
                        is_rim: facing < FACING.2,
                    });
                }
            }
        }
        spots
    }

    /// Notes a face in all cells within `reach` of it. Its corners are in cells, from the first one's centre.
    fn add(&mut self, index: u32, corners: [Vec3; 3], reach: f32) {
        let [a, b, c] = corners;
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
        let edges = [(a, b - a), (b, c - b), (c, a - c)].map(|(from, span)| {
            let inward = Vec3x4::splat(normal.cross(span).normalize_or_zero());
            (
                Vec3x4::splat(from),
                Vec3x4::splat(span),
                Vec4::splat(span.length_squared().recip()),
                inward,
            )
        });
        let low = (a.min(b).min(c) - reach).ceil().as_ivec3().max(IVec3::ZERO);
        let high = (a.max(b).max(c) + reach).floor().as_ivec3().min(IVec3::splat(WIDE as i32 - 1));
        let (normal, farthest) = (Vec3x4::splat(normal), Vec4::splat(reach * reach + 0.1));
        let mut note = |four: i32, y: i32, z: i32| {
            let x = Vec4::new(0.0, 1.0, 2.0, 3.0) + (4 * four) as f32;
            let points = Vec3x4 { x, y: Vec4::splat(y as f32), z: Vec4::splat(z as f32) };
            let height = (points - edges[0].0).dot(normal);
            let slot = (z as usize * WIDE + y as usize) * FOURS + four as usize;
            let (known, square) = (self.distances[slot], height * height);
            if !(square - TIE_BREAK * height).cmplt(known.min(farthest)).any() {
                return;
            }
            let insides = edges.iter().map(|edge| (points - edge.0).dot(edge.3));
            let inside = insides.fold(Vec4::ZERO, Vec4::min);
            // It is no nearer than it is to the line of any edge, and over the face it is just that near.
            let mut distance = square + inside * inside - TIE_BREAK * height;
            if (distance.cmplt(known.min(farthest)) & inside.cmplt(Vec4::ZERO)).any() {
                let gaps = edges.iter().map(|&(from, span, per_length, _)| {
                    let offset = points - from;
                    let along = (offset.dot(span) * per_length).max(Vec4::ZERO).min(Vec4::ONE);
                    let gap = offset - span * along;
                    gap.dot(gap)
                });
                let to_edge = gaps.fold(Vec4::INFINITY, Vec4::min);
                distance =
                    Vec4::select(inside.cmplt(Vec4::ZERO), to_edge, square) - TIE_BREAK * height;
            }
            self.distances[slot] = known.min(distance);
            set_bits(distance.cmplt(known).bitmask())
                .for_each(|lane| self.nearest[slot][lane & 3] = index);
        };
        // Plain loops, since this is most of a bake.
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                ((low.x >> 2)..(high.x >> 2) + 1).for_each(|four| note(four, y, z));
            }
        }
    }
}

/// The point of a face that is nearest to `centre`, and the cosine between its normal and the way back.
fn foot_of(centre: Vec3, face: &Face, radius: f32) -> Option<(Vec3, f32)> {
    let [a, b, c] = face.corners.map(|corner| corner - centre);
    let triangle = parry3d::shape::Triangle::new(
        a.to_array().into(),
        b.to_array().into(),
        c.to_array().into(),
    );
    let offset = Vec3::from(triangle.project_local_point([0.0; 3].into(), true).point.to_array());
    let (way, gap) = (-offset).normalize_and_length();
    let facing = way.dot((b - a).cross(c - a).try_normalize()?);
    (0.9 * radius..2.5 * radius).contains(&gap).then_some((centre + offset, facing))
}
