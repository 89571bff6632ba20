//! Finds the node in a cell of one chunk.
//!
//! A chunk's nodes are numbered in the order of their cells. So a bit for each cell is enough: a
//! node's number follows from the count of the bits before its own.

use super::grid::{CHUNK_SIDE, local_cell};
use glam::IVec3;
use std::ops::Range;

const ROW_COUNT: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;

/// The cells of a chunk that differ only in X.
#[derive(Clone, Copy, Debug, Default)]
struct CellRow {
    /// A bit for each cell that is a node.
    occupied: u16,
    /// The number of nodes in the chunk's earlier rows.
    nodes_before: u16,
}

#[derive(Debug)]
pub(super) struct ChunkIndex {
    /// In chunks from the origin.
    pub coordinates: IVec3,
    first_node: u32,
    rows: [CellRow; ROW_COUNT],
}

impl ChunkIndex {
    /// `cells` are those of the chunk's nodes, which are numbered from `first_node`.
    pub fn new(coordinates: IVec3, first_node: u32, cells: &[IVec3]) -> Self {
        let mut rows = [CellRow::default(); ROW_COUNT];
        for &cell in cells {
            rows[row_index(cell)].occupied |= 1 << local_cell(cell).x;
        }
        let mut count = 0;
        for row in &mut rows {
            row.nodes_before = count;
            count += row.occupied.count_ones() as u16;
        }
        Self { coordinates, first_node, rows }
    }

    /// All the nodes of the chunk.
    pub fn nodes(&self) -> Range<u32> {
        self.first_node..self.first_node_from(self.rows[ROW_COUNT - 1], CHUNK_SIDE)
    }

    /// The cell of each of its nodes, within the chunk.
    pub fn local_cells(&self) -> impl Iterator<Item = IVec3> {
        let rows = (0..).zip(&self.rows).filter(|(_, row)| row.occupied != 0);
        rows.flat_map(|(index, row)| {
            let columns = (0..CHUNK_SIDE).filter(|x| row.occupied & (1 << x) != 0);
            columns.map(move |x| IVec3::new(x, index % CHUNK_SIDE, index / CHUNK_SIDE))
        })
    }

    /// The node in a cell. Only the cell's place within its chunk counts.
    #[inline]
    pub fn node_in(&self, cell: IVec3) -> Option<u32> {
        let row = self.rows[row_index(cell)];
        let x = local_cell(cell).x;
        let is_node = row.occupied & (1 << x) != 0;
        is_node.then(|| self.first_node_from(row, x))
    }

    /// The nodes in a cell and in its two neighbours along X, as far as those are in this chunk.
    #[inline]
    pub fn nodes_around(&self, cell: IVec3) -> Range<u32> {
        let row = self.rows[row_index(cell)];
        let x = local_cell(cell).x;
        let three_cells = (0b111 << x) >> 1;
        if u32::from(row.occupied) & three_cells == 0 {
            return 0..0;
        }
        self.first_node_from(row, (x - 1).max(0))..self.first_node_from(row, x + 2)
    }

    /// The number of the first node that is at `x` in a row, or after that.
    #[inline]
    fn first_node_from(&self, row: CellRow, x: i32) -> u32 {
        let earlier_in_row = u32::from(row.occupied) & ((1 << x) - 1);
        self.first_node + u32::from(row.nodes_before) + earlier_in_row.count_ones()
    }
}

#[inline]
fn row_index(cell: IVec3) -> usize {
    let local = local_cell(cell);
    (local.z * CHUNK_SIDE + local.y) as usize
}
