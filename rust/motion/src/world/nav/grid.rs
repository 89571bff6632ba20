//! The grid of cells, and the cubic chunks in which it is baked and stored.

use crate::base::workers::Workers;
use glam::IVec3;

/// The bits of a cell's coordinate that give its place within its chunk.
const CHUNK_BITS: i32 = 4;
/// Cells along each side of a chunk.
pub(super) const CHUNK_SIDE: i32 = 1 << CHUNK_BITS;
/// A bake takes one thread for this many chunks, so that a small region leaves the game its cores.
const CHUNKS_PER_THREAD: usize = 64;

/// The coordinates of the chunk that holds a cell.
#[inline]
pub(super) fn chunk_of(cell: IVec3) -> IVec3 {
    cell >> CHUNK_BITS
}

/// A cell's coordinates within its chunk.
#[inline]
pub(super) fn local_cell(cell: IVec3) -> IVec3 {
    cell & (CHUNK_SIDE - 1)
}

/// Packs coordinates within a chunk: X in the lowest four bits, then Y, then Z.
#[inline]
pub(super) fn pack_cell(local: IVec3) -> u16 {
    (local.x | local.y << CHUNK_BITS | local.z << (2 * CHUNK_BITS)) as u16
}

/// The inverse of [`pack_cell`].
#[inline]
pub(super) fn unpack_cell(packed: u16) -> IVec3 {
    let packed = i32::from(packed);
    local_cell(IVec3::new(packed, packed >> CHUNK_BITS, packed >> (2 * CHUNK_BITS)))
}

/// Every cell of a box, including both corners, with X changing fastest.
pub(super) fn cells_between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let row = move |y: i32, z: i32| (low.x..=high.x).map(move |x| IVec3::new(x, y, z));
    let layer = move |z: i32| (low.y..=high.y).flat_map(move |y| row(y, z));
    (low.z..=high.z).flat_map(layer)
}

/// The result of `work` for each of `count` chunks, in order.
pub(super) fn map_chunks<R: Send + Sync>(
    workers: &Workers,
    count: usize,
    work: impl Fn(usize) -> R + Sync,
) -> Vec<R> {
    workers.limited_to(count / CHUNKS_PER_THREAD).map(count, work)
}
