//! What a bake finds.

use super::grid::{CHUNK_SIDE, unpack_cell};
use super::outskirts::Outskirts;
use glam::{IVec3, Vec3};
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

/// The most nodes of a map.
pub const MAX_NODES: usize = 1 << 22;
/// The most chunks from the origin.
pub(super) const FARTHEST_CHUNK: i32 = 1 << 13;
/// The smallest cell, in radii.
const MIN_CELL: f32 = 0.25;
/// The radii that a stored map may have, in metres.
const VALID_RADII: RangeInclusive<f32> = 1e-3..=1e3;
/// How far a stored node's point may be from the centre of its cell, in radii.
pub(super) const VALID_SPOT_DISTANCES: Range<f32> = 0.5..3.0;

/// One node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spot {
    /// Its cell in its chunk: X, then Y and Z, in four bits each.
    pub cell: u16,
    pub point: Vec3,
    pub layers: u32,
    /// Whether it hangs out past a sharp edge or a corner.
    pub is_rim: bool,
    /// Whether its point is on an edge or a corner at all.
    pub is_edge: bool,
}

impl Spot {
    /// Its cell in the whole grid, given its chunk.
    pub fn cell_in(&self, chunk: [i32; 3]) -> IVec3 {
        IVec3::from(chunk) * CHUNK_SIDE + unpack_cell(self.cell)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Surfaces {
    /// The agent's radius and a cell's side, in metres.
    pub radius: f32,
    pub cell: f32,
    /// Each has its spots in the order of their cells.
    pub(super) chunks: BTreeMap<[i32; 3], Vec<Spot>>,
    /// The physics layers that were mapped, if that is known.
    pub mask: Option<u32>,
    pub(super) outskirts: Option<Outskirts>,
}

impl Surfaces {
    /// An empty one. A cell is no wider than the radius, or neighbours could have a wall between them.
    pub fn new(radius: f32, cell: f32) -> Self {
        Self {
            radius,
            cell: cell.clamp(MIN_CELL * radius, radius),
            chunks: BTreeMap::new(),
            mask: None,
            outskirts: None,
        }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.chunks.values().map(Vec::len).sum()
    }

    /// Whether it has no nodes.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub(super) fn centre_of(&self, cell: IVec3) -> Vec3 {
        (cell.as_vec3() + 0.5) * self.cell
    }

    /// At most `max_count` of its points, evenly picked, each with its normal.
    pub fn samples(&self, max_count: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
        let stride = self.len().div_ceil(max_count).max(1);
        let chunks = self.chunks.iter();
        let spots = chunks.flat_map(|(&chunk, spots)| spots.iter().map(move |spot| (chunk, spot)));
        spots.step_by(stride).map(|(chunk, spot)| {
            let centre = self.centre_of(spot.cell_in(chunk));
            (spot.point, (centre - spot.point).normalize_or_zero())
        })
    }

    pub(super) fn is_sound(&self) -> bool {
        VALID_RADII.contains(&self.radius)
            && (MIN_CELL * self.radius..=self.radius).contains(&self.cell)
            && self.len() <= MAX_NODES
            && self.outskirts.as_ref().is_none_or(Outskirts::is_sound)
            && self.chunks.iter().all(|(&chunk, spots)| self.is_chunk_sound(chunk, spots))
    }

    fn is_chunk_sound(&self, chunk: [i32; 3], spots: &[Spot]) -> bool {
        let distances =
            VALID_SPOT_DISTANCES.start * self.radius..VALID_SPOT_DISTANCES.end * self.radius;
        let is_spot_sound = |spot: &Spot| {
            let distance = self.centre_of(spot.cell_in(chunk)).distance(spot.point);
            i32::from(spot.cell) < CHUNK_SIDE.pow(3) && distances.contains(&distance)
        };
        chunk.iter().all(|coordinate| (-FARTHEST_CHUNK..=FARTHEST_CHUNK).contains(coordinate))
            && !spots.is_empty()
            && spots.is_sorted_by(|a, b| a.cell < b.cell)
            && spots.iter().all(is_spot_sound)
    }
}
