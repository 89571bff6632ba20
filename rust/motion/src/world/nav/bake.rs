//! Bakes a level: sorts its faces into chunks, and finds each chunk's nodes.
//!
//! A chunk's nodes depend only on the faces near it. So chunks are baked on any thread in any order,
//! and a region that is baked again comes out as it would in a whole bake.

use super::grid::{CHUNK_SIDE, cells_between, map_chunks};
use super::outskirts::Outskirts;
use super::rasterize::{BakeInput, find_spots};
use super::surfaces::{FARTHEST_CHUNK, MAX_NODES, Surfaces};
use crate::base::workers::Workers;
use crate::world::baked::{Face, GroundBuilder};
use crate::world::bounds::Bounds;
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

/// The least area that a face counts as having, as a fraction of its box's diagonal squared. Even a
/// sliver has a tube of nodes round it.
const MIN_AREA_FRACTION: f32 = 1.0 / 256.0;
/// How many cells beyond the radius a face can affect a node.
const REACH_CELLS: f32 = 2.0;

/// Why a bake gave no map.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BakeError {
    /// The level has too much surface for the size of a cell.
    #[error("the map would have over {MAX_NODES} nodes")]
    TooLarge,
    /// The level reaches beyond this many metres, where the grid ends.
    #[error("the level has a surface over {0:.0} m from the map")]
    TooFar(f32),
    /// It was cancelled, or its workers were shut down.
    #[error("it was cancelled")]
    Cancelled,
}

/// Lets another thread watch a bake, and cancel it.
#[derive(Debug, Default)]
pub struct BakeProgress {
    thousandths: AtomicU32,
    is_cancelled: AtomicBool,
}

impl BakeProgress {
    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.thousandths.load(Relaxed) as f32 / 1000.0
    }

    /// Makes the bake skip the chunks that it has not started, and fail.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    fn report(&self, done: usize, total: usize) {
        self.thousandths.fetch_max((1000 * done / total) as u32, Relaxed);
    }
}

impl Surfaces {
    /// Finds the nodes within `bounds` again, in the chunks that a change within `changed` can affect.
    /// Either box may be infinite. On failure the surfaces are left incomplete.
    pub fn bake(
        &mut self,
        level: &GroundBuilder,
        bounds: Bounds,
        mut changed: Bounds,
        progress: &BakeProgress,
        workers: &Workers,
    ) -> Result<(), BakeError> {
        let outskirts = self.outskirts_for(level, bounds);
        if !self.can_keep_outskirts(outskirts.as_ref()) {
            self.outskirts = outskirts;
            self.chunks.clear();
            changed = Bounds::EVERYWHERE;
        }
        let bounds = self.outskirts.as_ref().map_or(bounds, Outskirts::mapped_bounds);

        // The chunks to bake. Their coordinates stay floats at first, since they may be infinite.
        let affected = changed.intersection(bounds).grown(self.reach());
        let first = self.chunk_at(affected.low);
        let last = self.chunk_at(affected.high);
        if first.cmpgt(last).any() {
            // What has changed lies outside the map.
            return Ok(());
        }
        let region =
            Bounds { low: first * self.chunk_size(), high: (last + 1.0) * self.chunk_size() };
        let faces = self.subdivided_faces(level, region.grown(self.reach()))?;
        let first = first.as_ivec3();
        let last = last.as_ivec3();
        let bins = self.bin_faces(&faces, first, last);
        self.chunks.retain(|&chunk, _| IVec3::from(chunk).clamp(first, last) != chunk.into());

        let input = BakeInput { faces: &faces, level, bounds };
        let is_cancelled = || progress.is_cancelled.load(Relaxed) || workers.is_shut_down();
        let found = map_chunks(workers, bins.len(), |index| {
            progress.report(index, bins.len());
            let bin = &bins[index];
            if is_cancelled() {
                Vec::new()
            } else {
                find_spots(self, &input, bin.chunk, &bin.faces)
            }
        });
        if is_cancelled() {
            return Err(BakeError::Cancelled);
        }
        for (bin, spots) in bins.iter().zip(found) {
            if !spots.is_empty() {
                self.chunks.insert(bin.chunk.to_array(), spots);
            }
        }
        if self.len() > MAX_NODES { Err(BakeError::TooLarge) } else { Ok(()) }
    }

    /// Whether a bake within `bounds` would be sure to find at most about `max_nodes`.
    pub fn would_fit(&self, max_nodes: usize, level: &GroundBuilder, bounds: Bounds) -> bool {
        let outskirts = self.outskirts_for(level, bounds);
        let bounds = outskirts.as_ref().map_or(bounds, Outskirts::mapped_bounds);
        self.faces_in(level, bounds, max_nodes).is_ok()
    }

    /// The side of a chunk, in metres.
    fn chunk_size(&self) -> f32 {
        CHUNK_SIDE as f32 * self.cell
    }

    /// The coordinates of the chunk that holds a point.
    fn chunk_at(&self, point: Vec3) -> Vec3 {
        (point / self.chunk_size()).floor()
    }

    /// How far from a face it can affect a node, in metres.
    fn reach(&self) -> f32 {
        self.radius + REACH_CELLS * self.cell
    }

    /// Finite bounds cut an endless plane off, and then there are no outskirts.
    fn outskirts_for(&self, level: &GroundBuilder, bounds: Bounds) -> Option<Outskirts> {
        if bounds.low.is_finite() { None } else { Outskirts::of(level, self.radius) }
    }

    /// Whether the present outskirts will do for a level that needs these.
    fn can_keep_outskirts(&self, needed: Option<&Outskirts>) -> bool {
        match (&self.outskirts, needed) {
            (Some(present), Some(needed)) => {
                present == needed || present.covers(needed, self.radius)
            }
            (None, None) => true,
            _ => false,
        }
    }

    /// The faces that reach into `region`, unless they have room for over `max_nodes`.
    fn faces_in(
        &self,
        level: &GroundBuilder,
        region: Bounds,
        max_nodes: usize,
    ) -> Result<Vec<Face>, BakeError> {
        let max_area = max_nodes as f32 * self.cell * self.cell;
        let farthest = (FARTHEST_CHUNK - 1) as f32 * CHUNK_SIDE as f32 * self.cell;
        let mut area = 0.0;
        let mut faces = Vec::new();
        level.visit_faces(region, |face| {
            let clipped = face.bounds().intersection(region);
            if clipped.is_empty() {
                return Ok(());
            }
            let extent = clipped.low.abs().max(clipped.high.abs());
            if !extent.cmple(Vec3::splat(farthest)).all() {
                return Err(BakeError::TooFar(farthest));
            }
            area += estimated_area(&face, clipped);
            faces.push(face);
            if area > max_area { Err(BakeError::TooLarge) } else { Ok(()) }
        })?;
        Ok(faces)
    }

    /// The faces that reach into `region`, halved until none is larger than a chunk. The box round
    /// a large, slanting face would overlap many chunks that the face is nowhere near.
    fn subdivided_faces(
        &self,
        level: &GroundBuilder,
        region: Bounds,
    ) -> Result<Vec<Face>, BakeError> {
        let mut pending = self.faces_in(level, region, MAX_NODES)?;
        let mut faces = Vec::with_capacity(pending.len());
        while let Some(face) = pending.pop() {
            let bounds = face.bounds();
            if bounds.intersection(region).is_empty() {
                continue;
            }
            if bounds.size().max_element() <= self.chunk_size() {
                faces.push(face);
            } else {
                pending.extend(split_longest_edge(face));
            }
        }
        Ok(faces)
    }

    /// A bin for each chunk from `first` to `last` that has any face near it.
    fn bin_faces(&self, faces: &[Face], first: IVec3, last: IVec3) -> Vec<FaceBin> {
        let mut bins = FxHashMap::<IVec3, Vec<u32>>::default();
        for (index, face) in (0..).zip(faces) {
            let affected = face.bounds().grown(self.reach());
            let low = self.chunk_at(affected.low).as_ivec3().max(first);
            let high = self.chunk_at(affected.high).as_ivec3().min(last);
            for chunk in cells_between(low, high) {
                bins.entry(chunk).or_default().push(index);
            }
        }
        bins.into_iter().map(|(chunk, faces)| FaceBin { chunk, faces }).collect()
    }
}

/// The faces that can affect one chunk.
struct FaceBin {
    chunk: IVec3,
    /// Indices into the bake's faces.
    faces: Vec<u32>,
}

/// Roughly the area of the part of a face that lies within `clipped`, a part of its own box.
fn estimated_area(face: &Face, clipped: Bounds) -> f32 {
    let [a, b, c] = face.corners;
    let whole_area = 0.5 * (b - a).cross(c - a).length();
    let diagonal_squared = clipped.size().length_squared();
    whole_area.max(MIN_AREA_FRACTION * diagonal_squared).min(diagonal_squared)
}

fn split_longest_edge(face: Face) -> [Face; 2] {
    let mut corners = face.corners;
    let length_squared = |edge: usize| corners[edge].distance_squared(corners[(edge + 1) % 3]);
    let longest = (0..3).max_by(|&a, &b| length_squared(a).total_cmp(&length_squared(b)));
    corners.rotate_left(longest.unwrap_or(0));
    let [a, b, c] = corners;
    let middle = a.midpoint(b);
    [Face { corners: [a, middle, c], ..face }, Face { corners: [middle, b, c], ..face }]
}
