//! The stored forms of surface maps and flow fields. [`crate::base::stored`] has the rules.

use super::field::{FieldProgress, Flow};
use super::outskirts::Outskirts;
use super::surfaces::{Spot, Surfaces};
use crate::base::envelope::{Envelope, FormatError};
use crate::base::stored::convert_list;
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FORMAT: Envelope = Envelope { magic: b"SKMP", version: 2, name: "a surface map" };

/// Version 2 of the surface map.
#[derive(Serialize, Deserialize)]
struct StoredSurfaces {
    /// The agent's radius, in metres.
    radius: f32,
    /// A cell's side, in metres.
    cell: f32,
    /// The nodes of each chunk, in the order of their cells.
    chunks: BTreeMap<[i32; 3], Vec<StoredSpot>>,
    /// The physics layers that were mapped, if that is known.
    mask: Option<u32>,
    /// The level's endless planes, if it has any.
    outskirts: Option<StoredOutskirts>,
}

impl From<Surfaces> for StoredSurfaces {
    fn from(Surfaces { radius, cell, chunks, mask, outskirts }: Surfaces) -> Self {
        let chunks = chunks.into_iter().map(|(at, spots)| (at, convert_list(spots))).collect();
        Self { radius, cell, chunks, mask, outskirts: outskirts.map(Into::into) }
    }
}

impl From<StoredSurfaces> for Surfaces {
    fn from(StoredSurfaces { radius, cell, chunks, mask, outskirts }: StoredSurfaces) -> Self {
        let chunks = chunks.into_iter().map(|(at, spots)| (at, convert_list(spots))).collect();
        Self { radius, cell, chunks, mask, outskirts: outskirts.map(Into::into) }
    }
}

impl Surfaces {
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(&StoredSurfaces::from(self.clone()))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let surfaces = match FORMAT.open(bytes)? {
            (1, content) => postcard::from_bytes::<StoredSurfacesV1>(content).map(Self::from),
            (_, content) => postcard::from_bytes::<StoredSurfaces>(content).map(Self::from),
        };
        surfaces.ok().filter(Self::is_sound).ok_or(FormatError::Damaged)
    }
}

/// Version 1.
#[derive(Deserialize)]
struct StoredSurfacesV1 {
    radius: f32,
    cell: f32,
    chunks: BTreeMap<[i32; 3], Vec<StoredSpotV1>>,
}

#[derive(Deserialize)]
struct StoredSpotV1 {
    cell: u16,
    point: Vec3,
    layers: u32,
    is_rim: bool,
}

impl From<StoredSurfacesV1> for Surfaces {
    fn from(StoredSurfacesV1 { radius, cell, chunks }: StoredSurfacesV1) -> Self {
        let spot = |StoredSpotV1 { cell, point, layers, is_rim }| Spot {
            cell,
            point,
            layers,
            is_rim,
            is_edge: is_rim,
        };
        let chunks =
            chunks.into_iter().map(|(at, spots)| (at, spots.into_iter().map(spot).collect()));
        Self { radius, cell, chunks: chunks.collect(), mask: None, outskirts: None }
    }
}

/// One node of a map.
#[derive(Serialize, Deserialize)]
struct StoredSpot {
    /// Its cell in its chunk: X, then Y and Z, in four bits each.
    cell: u16,
    /// The nearest point of a surface, in the map's space.
    point: Vec3,
    /// That surface's physics layers.
    layers: u32,
    /// Whether it hangs out past a sharp edge or a corner.
    is_rim: bool,
    /// Whether its point is on an edge or a corner at all.
    is_edge: bool,
}

impl From<Spot> for StoredSpot {
    fn from(Spot { cell, point, layers, is_rim, is_edge }: Spot) -> Self {
        Self { cell, point, layers, is_rim, is_edge }
    }
}

impl From<StoredSpot> for Spot {
    fn from(StoredSpot { cell, point, layers, is_rim, is_edge }: StoredSpot) -> Self {
        Self { cell, point, layers, is_rim, is_edge }
    }
}

/// Endless planes, and the part of them that is mapped.
#[derive(Serialize, Deserialize)]
struct StoredOutskirts {
    /// The low and the high corner of what is mapped.
    mapped: [Vec3; 2],
    /// Each is a normal, with the negated distance in W.
    planes: Vec<Vec4>,
}

impl From<Outskirts> for StoredOutskirts {
    fn from(Outskirts { mapped, planes }: Outskirts) -> Self {
        Self { mapped, planes }
    }
}

impl From<StoredOutskirts> for Outskirts {
    fn from(StoredOutskirts { mapped, planes }: StoredOutskirts) -> Self {
        Self { mapped, planes }
    }
}

/// How far the search for a flow field has come.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFieldProgress {
    /// The number of nodes in the map.
    nodes: u32,
    /// The target nodes of the field in use.
    ready: Option<Vec<u32>>,
    /// The target nodes of the field under way.
    next: Option<Vec<u32>>,
    /// How many nodes of that field are settled.
    settled: u32,
}

impl From<FieldProgress> for StoredFieldProgress {
    fn from(FieldProgress { nodes, ready, next, settled }: FieldProgress) -> Self {
        Self { nodes, ready, next, settled }
    }
}

impl From<StoredFieldProgress> for FieldProgress {
    fn from(StoredFieldProgress { nodes, ready, next, settled }: StoredFieldProgress) -> Self {
        Self { nodes, ready, next, settled }
    }
}

/// What a flow field says of one place.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFlow {
    /// The direction along the surface, toward the target.
    way: Vec3,
    /// The cost from here to the target.
    cost: f32,
    /// The velocity of the leap to take from here, if there is one.
    leap: Option<Vec3>,
    /// Whether the path goes up onto what is ahead.
    climbs: bool,
}

impl From<Flow> for StoredFlow {
    fn from(Flow { way, cost, leap, climbs }: Flow) -> Self {
        Self { way, cost, leap, climbs }
    }
}

impl From<StoredFlow> for Flow {
    fn from(StoredFlow { way, cost, leap, climbs }: StoredFlow) -> Self {
        Self { way, cost, leap, climbs }
    }
}
