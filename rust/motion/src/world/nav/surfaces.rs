//! What a bake finds, and its stored form.

use crate::base::envelope::{Envelope, FormatError};
use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FORMAT: Envelope = Envelope { magic: b"SKMP", version: 1, name: "a surface map" };
/// The most nodes of a map.
pub const MAX_NODES: usize = 1 << 22;
/// Cells along each side of a chunk, and the most chunks from the origin.
pub(super) const SIDE: i32 = 16;
pub(super) const FARTHEST_CHUNK: i32 = 1 << 13;

/// One node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Spot {
    /// Its cell in its chunk: X, then Y and Z, in four bits each.
    pub cell: u16,
    pub point: Vec3,
    pub layers: u32,
    /// Whether it hangs out past a sharp edge or a corner.
    pub is_rim: bool,
}

impl Spot {
    pub fn cell_in(&self, chunk: [i32; 3]) -> IVec3 {
        let cell = i32::from(self.cell);
        IVec3::from(chunk) * SIDE + IVec3::new(cell, cell >> 4, cell >> 8).map(|it| it & 15)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Surfaces {
    /// The agent's radius and a cell's side, in metres.
    pub radius: f32,
    pub cell: f32,
    /// Each has its spots in the order of their cells.
    pub(super) chunks: BTreeMap<[i32; 3], Vec<Spot>>,
}

impl Surfaces {
    /// An empty one. A cell is no wider than the radius, or neighbours could have a wall between them.
    pub fn new(radius: f32, cell: f32) -> Self {
        Self { radius, cell: cell.clamp(0.25 * radius, radius), chunks: BTreeMap::new() }
    }

    pub fn len(&self) -> usize {
        self.chunks.values().map(Vec::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub(super) fn centre_of(&self, cell: IVec3) -> Vec3 {
        (cell.as_vec3() + 0.5) * self.cell
    }

    /// At most `most` of its points, evenly picked, each with its normal.
    pub fn samples(&self, most: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
        let all = self
            .chunks
            .iter()
            .flat_map(|(&chunk, spots)| spots.iter().map(move |spot| (chunk, spot)));
        all.step_by(self.len().div_ceil(most).max(1)).map(|(chunk, spot)| {
            (spot.point, (self.centre_of(spot.cell_in(chunk)) - spot.point).normalize_or_zero())
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        FORMAT.read(bytes, Self::is_sound)
    }

    fn is_sound(&self) -> bool {
        let is_sound = |(&chunk, spots): (&[i32; 3], &Vec<Spot>)| {
            let is_near = |spot: &Spot| {
                let gap = self.centre_of(spot.cell_in(chunk)).distance(spot.point);
                spot.cell < 1 << 12 && (0.5 * self.radius..3.0 * self.radius).contains(&gap)
            };
            chunk.iter().all(|it| (-FARTHEST_CHUNK..=FARTHEST_CHUNK).contains(it))
                && !spots.is_empty()
                && spots.is_sorted_by(|a, b| a.cell < b.cell)
                && spots.iter().all(is_near)
        };
        (1e-3..=1e3).contains(&self.radius)
            && (0.25 * self.radius..=self.radius).contains(&self.cell)
            && self.len() <= MAX_NODES
            && self.chunks.iter().all(is_sound)
    }
}
