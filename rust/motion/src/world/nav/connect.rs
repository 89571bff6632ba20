//! Builds a [`Graph`] from baked surfaces.
//!
//! Each node gets an edge to the nodes in the 26 cells round its own. Edges are not stored with a
//! bake, since they are quick to find and would take most of its size.

use super::chunk_index::ChunkIndex;
use super::graph::{Edge, Graph, MapNode};
use super::grid::{CHUNK_SIDE, cells_between, chunk_of, map_chunks};
use super::leaps::{Leaps, find_links};
use super::links::LeapLinks;
use super::surfaces::Surfaces;
use super::waypoint::{COPLANAR_COSINE, Waypoint};
use crate::base::workers::Workers;
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// Nodes whose normals have a cosine under this face each other across a slot, and get no edge.
const OPPOSED_COSINE: f32 = -0.7;
/// What a bend adds to an edge's length, in radii for each unit between the normals.
const BEND_COST: f32 = 0.15;
/// The edges for each node that room is made for. One on a plane has eight.
const EXPECTED_EDGES: usize = 9;

/// The edges of one chunk's nodes.
struct ChunkEdges {
    edges: Vec<Edge>,
    /// For each node, where its own start in `edges`.
    first_edges: Vec<u32>,
}

/// A chunk and the 26 round it, with X changing fastest.
struct ChunkNeighbourhood<'a>([Option<&'a ChunkIndex>; 27]);

impl<'a> ChunkNeighbourhood<'a> {
    fn new(graph: &'a Graph, centre: IVec3) -> Self {
        let mut chunks = [None; 27];
        for (slot, coordinates) in chunks.iter_mut().zip(cells_between(centre - 1, centre + 1)) {
            *slot = graph.chunk_at(coordinates);
        }
        Self(chunks)
    }

    /// The chunk of a cell, which is counted from the first cell of the middle chunk.
    #[inline]
    fn chunk_with(&self, cell: IVec3) -> Option<&'a ChunkIndex> {
        let slot = chunk_of(cell) + 1;
        self.0[(slot.x + 3 * slot.y + 9 * slot.z) as usize]
    }
}

impl Graph {
    /// Joins the nodes of `surfaces`. The result is the same for any `workers`.
    pub fn new(surfaces: &Surfaces, leaps: &Leaps, workers: &Workers) -> Self {
        let count = surfaces.len();
        let mut graph = Self {
            radius: surfaces.radius,
            cell: surfaces.cell,
            outskirts: surfaces.outskirts.clone(),
            nodes: Vec::with_capacity(count),
            is_rim: Vec::with_capacity(count),
            is_ledge: Vec::with_capacity(count),

            links: LeapLinks::default(),
            edges: Vec::new(),
            chunks: Vec::with_capacity(surfaces.chunks.len()),
            chunk_lookup: FxHashMap::default(),
        };
        let cells = graph.add_nodes(surfaces);
        graph.add_edges(&cells, workers);
        graph.links = find_links(&graph, &cells, leaps);

        graph
    }

    /// Returns the cell of each node.
    fn add_nodes(&mut self, surfaces: &Surfaces) -> Vec<IVec3> {
        let mut cells = Vec::with_capacity(surfaces.len());
        for (&coordinates, spots) in &surfaces.chunks {
            let first_node = self.nodes.len();
            for spot in spots {
                let cell = spot.cell_in(coordinates);
                let normal = (surfaces.centre_of(cell) - spot.point).normalize_or(Vec3::Y);
                self.nodes.push(MapNode {
                    point: spot.point,
                    first_edge: 0,
                    normal,
                    layers: spot.layers,
                });
                self.is_rim.push(spot.is_rim);
                self.is_ledge.push(spot.is_edge);
                cells.push(cell);
            }
            let chunk =
                ChunkIndex::new(coordinates.into(), first_node as u32, &cells[first_node..]);
            self.chunk_lookup.insert(chunk.coordinates, self.chunks.len() as u32);
            self.chunks.push(chunk);
        }
        cells
    }

    fn add_edges(&mut self, cells: &[IVec3], workers: &Workers) {
        let chunks = map_chunks(workers, self.chunks.len(), |position| {
            self.find_edges(&self.chunks[position], cells)
        });
        self.edges.reserve_exact(chunks.iter().map(|chunk| chunk.edges.len()).sum());
        let mut nodes = self.nodes.iter_mut();
        for ChunkEdges { edges, first_edges } in chunks {
            for (first_edge, node) in first_edges.into_iter().zip(&mut nodes) {
                node.first_edge = self.edges.len() as u32 + first_edge;
            }
            self.edges.extend(edges);
        }
    }

    fn find_edges(&self, chunk: &ChunkIndex, cells: &[IVec3]) -> ChunkEdges {
        let neighbourhood = ChunkNeighbourhood::new(self, chunk.coordinates);
        let count = chunk.nodes().len();
        let mut edges = Vec::with_capacity(EXPECTED_EDGES * count);
        let mut first_edges = Vec::with_capacity(count);
        for node in chunk.nodes() {
            first_edges.push(edges.len() as u32);
            let from = self.waypoint(node);
            let cell = cells[node as usize] - chunk.coordinates * CHUNK_SIDE;
            // The cells round a node are nine rows of three, along X.
            for row in 0..9 {
                let middle = cell + IVec3::new(0, row % 3 - 1, row / 3 - 1);
                if let Some(row_chunk) = neighbourhood.chunk_with(middle) {
                    for to in row_chunk.nodes_around(middle).filter(|&to| to != node) {
                        self.push_edge(&from, to, &mut edges);
                    }
                }
                // At either side of a chunk, one of the three is in the next chunk.
                if middle.x == 0 || middle.x == CHUNK_SIDE - 1 {
                    let outside = middle.with_x(if middle.x == 0 { -1 } else { CHUNK_SIDE });
                    if let Some(next_chunk) = neighbourhood.chunk_with(outside)
                        && let Some(to) = next_chunk.node_in(outside)
                    {
                        self.push_edge(&from, to, &mut edges);
                    }
                }
            }
        }
        ChunkEdges { edges, first_edges }
    }

    #[inline(always)]
    fn push_edge(&self, from: &Waypoint, to: u32, edges: &mut Vec<Edge>) {
        let end = self.waypoint(to);
        let cosine = end.normal.dot(from.normal);
        if cosine > COPLANAR_COSINE {
            edges.push(Edge { to, length: end.point.distance(from.point) });
        } else if cosine > OPPOSED_COSINE {
            let bend = BEND_COST * self.radius * end.normal.distance(from.normal);
            edges.push(Edge { to, length: from.surface_distance(&end) + bend });
        }
    }
}
