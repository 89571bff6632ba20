//! Sorts a level's faces into chunks, and has each chunk's nodes found.

use super::rasterize::{Chunk, Level};
use super::surfaces::{FARTHEST_CHUNK, MAX_NODES, SIDE, Surfaces};
use super::threads::each_chunk;
use crate::world::baked::{Face, GroundBuilder};
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// The area that a thin face counts as having, as a share of its longest side squared.
const THINNEST: f32 = 1.0 / 256.0;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BakeError {
    #[error("the map would have over {MAX_NODES} nodes")]
    TooLarge,
    #[error("the level has an endless plane, or a surface over {0:.0} m from the map")]
    TooFar(f32),
    #[error("it was cancelled")]
    Cancelled,
}

/// Shared with the thread that bakes.
#[derive(Debug, Default)]
pub struct Progress {
    thousandths: AtomicU32,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// From 0 to 1.
    pub fn share(&self) -> f32 {
        self.thousandths.load(Relaxed) as f32 / 1000.0
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }
}

impl Surfaces {
    /// Finds the nodes within `bounds` again, in the chunks that a change within `changed` can affect.
    /// Both are a low and a high corner, and may be infinite. On failure it is left incomplete.
    pub fn bake(
        &mut self,
        level: &GroundBuilder,
        [bounds, changed]: [[Vec3; 2]; 2],
        progress: &Progress,
    ) -> Result<(), BakeError> {
        let (side, reach) = (SIDE as f32 * self.cell, self.radius + 2.0 * self.cell);
        let chunk_of = |point: Vec3| (point / side).floor();
        let [first, last] =
            [changed[0].max(bounds[0]) - reach, changed[1].min(bounds[1]) + reach].map(chunk_of);
        let region = [first * side - reach, (last + 1.0) * side + reach];
        let faces = self.faces_in(level, region)?;
        let [first, last] = [first, last].map(|it| it.as_ivec3());
        let mut bins = FxHashMap::<IVec3, Vec<u32>>::default();
        for (index, face) in faces.iter().enumerate() {
            let [low, high] = face.bounds();
            let (low, high) = (
                chunk_of(low - reach).as_ivec3().max(first),
                chunk_of(high + reach).as_ivec3().min(last),
            );
            for chunk in cells_between(low, high) {
                bins.entry(chunk).or_default().push(index as u32);
            }
        }
        self.chunks.retain(|&chunk, _| IVec3::from(chunk).clamp(first, last) != chunk.into());
        let (level, bins) = (Level { faces: &faces, solids: level, bounds }, Vec::from_iter(bins));
        let found = each_chunk(bins.len(), |index, scratch: &mut Chunk| {
            progress.thousandths.fetch_max((1000 * index / bins.len()) as u32, Relaxed);
            let (chunk, near) = &bins[index];
            let is_wanted = !progress.is_cancelled.load(Relaxed);
            is_wanted.then(|| (chunk.to_array(), scratch.spots(self, *chunk, &level, near)))
        });
        if progress.is_cancelled.load(Relaxed) {
            return Err(BakeError::Cancelled);
        }
        self.chunks.extend(found.into_iter().flatten().filter(|chunk| !chunk.1.is_empty()));
        if self.len() > MAX_NODES { Err(BakeError::TooLarge) } else { Ok(()) }
    }

    /// The faces that reach into a box, cut up until none is much larger than a chunk.
    fn faces_in(
        &self,
        level: &GroundBuilder,
        [low, high]: [Vec3; 2],
    ) -> Result<Vec<Face>, BakeError> {
        let (side, budget) = (SIDE as f32 * self.cell, MAX_NODES as f32 * self.cell * self.cell);
        let farthest = (FARTHEST_CHUNK - 1) as f32 * side;
        let (mut area, mut open) = (0.0, Vec::new());
        level.visit_faces([low, high], |face| {
            let [from, to] = face.bounds();
            let (from, to) = (from.max(low), to.min(high));
            if from.cmple(to).all() {
                if !from.abs().max(to.abs()).cmple(Vec3::splat(farthest)).all() {
                    return Err(BakeError::TooFar(farthest));
                }
                let [a, b, c] = face.corners;
                let whole = (0.5 * (b - a).cross(c - a).length())
                    .max(THINNEST * (to - from).length_squared());
                area += whole.min((to - from).length_squared());
                open.push(face);
            }
            if area > budget { Err(BakeError::TooLarge) } else { Ok(()) }
        })?;
        let mut faces = Vec::with_capacity(open.len());
        while let Some(mut face) = open.pop() {
            let [from, to] = face.bounds();
            if !from.max(low).cmple(to.min(high)).all() {
                continue;
            } else if (to - from).max_element() <= side {
                faces.push(face);
                continue;
            }
            let length =
                |at: &usize| face.corners[*at].distance_squared(face.corners[(at + 1) % 3]);
            let longest = (0..3).max_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or(0);
            face.corners.rotate_left(longest);
            let [a, b, c] = face.corners;
            open.extend(
                [[a, a.midpoint(b), c], [a.midpoint(b), b, c]]
                    .map(|corners| Face { corners, ..face }),
            );
        }
        Ok(faces)
    }
}

/// Every cell of a box, with both corners, and with X changing fastest.
pub(super) fn cells_between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z).flat_map(move |z| {
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)))
    })
}
