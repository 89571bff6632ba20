//! The nodes of a map, the edges between them, and how to find the node at a point.

use super::chunk_index::ChunkIndex;
use super::grid::{CHUNK_SIDE, cells_between, chunk_of};
use super::links::LeapLinks;
use super::outskirts::Outskirts;
use super::surfaces::VALID_SPOT_DISTANCES;
use super::waypoint::Waypoint;
use crate::world::bounds::Bounds;
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

struct Tuning {
    /// Radii. A point that is this far under a node's plane is behind it.
    behind_depth: f32,
    /// Radii that are added to the distance of a node that the point is behind.
    behind_penalty: f32,
    /// Radii that are added to the distance of a node, for each unit between its normal and a creature's up.
    tilt_penalty: f32,
    /// The most cells from a creature's own in which its node is looked for.
    max_search_cells: i32,
}

const TUNING: Tuning =
    Tuning { behind_depth: 0.25, behind_penalty: 4.0, tilt_penalty: 0.8, max_search_cells: 2 };

/// Cells from the origin. Coordinates are clamped to this, so that sums of them cannot overflow.
const FARTHEST_CELL: f32 = 1e8;

#[derive(Clone, Copy, Debug)]
pub(super) struct MapNode {
    /// The point of the surface that is nearest to the centre of its cell.
    pub point: Vec3,
    /// Where its edges start among the graph's. They end where the next node's start.
    pub first_edge: u32,
    /// The direction from `point` to the centre of its cell.
    pub normal: Vec3,
    pub layers: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub to: u32,
    /// Metres over the surface, with a little more for a bend.
    pub length: f32,
}

/// A map's nodes and what joins them, without any costs.
#[derive(Debug)]
pub struct Graph {
    /// The agent's radius, in metres.
    pub radius: f32,
    /// The side of a cell, in metres.
    pub cell: f32,
    /// What lies beyond the map, if the level has an endless plane.
    pub outskirts: Option<Outskirts>,
    pub(super) nodes: Vec<MapNode>,
    /// For each node, whether it hangs out past a sharp edge or a corner.
    pub(super) is_rim: Vec<bool>,
    /// For each node, whether its point is on any edge or corner of the level.
    pub(super) is_ledge: Vec<bool>,

    pub(super) links: LeapLinks,
    pub(super) edges: Vec<Edge>,
    pub(super) chunks: Vec<ChunkIndex>,
    /// From a chunk's coordinates to its position in `chunks`.
    pub(super) chunk_lookup: FxHashMap<IVec3, u32>,
}

/// The best node that a search for the nearest has found so far.
struct NearestNode {
    node: Option<u32>,
    distance: f32,
}

impl Graph {
    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(super) fn node(&self, node: u32) -> &MapNode {
        &self.nodes[node as usize]
    }

    #[inline]
    pub(super) fn waypoint(&self, node: u32) -> Waypoint {
        let node = self.node(node);
        Waypoint::new(node.point, node.normal)
    }

    #[inline]
    pub(super) fn edges(&self, node: u32) -> &[Edge] {
        let next = self.nodes.get(node as usize + 1);
        let end = next.map_or(self.edges.len(), |next| next.first_edge as usize);
        &self.edges[self.node(node).first_edge as usize..end]
    }

    /// The nodes that a node's edges lead to.
    pub(super) fn neighbours(&self, node: u32) -> impl Iterator<Item = &MapNode> {
        self.edges(node).iter().map(|edge| self.node(edge.to))
    }

    /// The height above a surface, in metres, of the middle of its layer of nodes.
    #[inline]
    pub(super) fn node_height(&self) -> f32 {
        self.radius + 0.5 * self.cell
    }

    #[inline]
    pub(super) fn cell_of(&self, point: Vec3) -> IVec3 {
        let limit = Vec3::splat(FARTHEST_CELL);
        (point / self.cell).clamp(-limit, limit).floor().as_ivec3()
    }

    #[inline]
    pub(super) fn chunk_at(&self, coordinates: IVec3) -> Option<&ChunkIndex> {
        let position = *self.chunk_lookup.get(&coordinates)?;
        Some(&self.chunks[position as usize])
    }

    /// The position in `chunks` of the one that has a node.
    pub(super) fn chunk_of_node(&self, node: u32) -> usize {
        self.chunks.partition_point(|chunk| chunk.nodes().end <= node)
    }

    /// A box that holds the points of all a chunk's nodes.
    pub(super) fn bounds_of(&self, chunk: &ChunkIndex) -> Bounds {
        let size = CHUNK_SIDE as f32 * self.cell;
        let middle = (chunk.coordinates.as_vec3() + 0.5) * size;
        Bounds::around(middle, Vec3::splat(0.5 * size + VALID_SPOT_DISTANCES.end * self.radius))
    }

    #[inline]
    pub(super) fn node_in(&self, cell: IVec3) -> Option<u32> {
        self.chunk_at(chunk_of(cell))?.node_in(cell)
    }

    /// The node of a creature at `point`, on a surface whose normal is `up`, if it is on the map.
    #[inline]
    pub(super) fn node_under(&self, point: Vec3, up: Vec3) -> Option<u32> {
        let cell = self.cell_of(point + up * self.node_height());
        for reach in 0..=TUNING.max_search_cells {
            let cells = cells_between(cell - reach, cell + reach);
            let nodes = cells.filter_map(|cell| self.node_in(cell));
            let candidates = nodes.map(|node| (node, self.penalized_distance(node, point, up)));
            if let Some((node, distance)) = candidates.min_by(|(_, a), (_, b)| a.total_cmp(b))
                && distance < (reach + 1) as f32 * self.radius
            {
                return Some(node);
            }
        }
        None
    }

    /// The nearest wanted node to a point, of those in the chunks round another.
    pub(super) fn nearest_around(
        &self,
        point: Vec3,
        around: Vec3,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let own = chunk_of(self.cell_of(around));
        let chunks = cells_between(own - 1, own + 1).filter_map(|it| self.chunk_at(it));
        let nodes = chunks.flat_map(ChunkIndex::nodes).filter(|&node| is_wanted(node));
        let distance = |node: &u32| self.node(*node).point.distance_squared(point);
        nodes.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The nearest wanted node to a point anywhere. Rims and nodes that the point is behind count as farther.
    pub(super) fn nearest_facing(
        &self,
        point: Vec3,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let distance_of = |node: u32| {
            let rim_penalty = if self.is_rim[node as usize] { self.cell } else { 0.0 };
            self.penalized_distance(node, point, Vec3::ZERO) + rim_penalty
        };
        self.nearest_by(point, distance_of, is_wanted)
    }

    /// The distance from a point to a node, with more for a node that faces away from it or, unless
    /// that is zero, from `up`.
    #[inline]
    fn penalized_distance(&self, node: u32, point: Vec3, up: Vec3) -> f32 {
        let node = self.node(node);
        let is_behind = (point - node.point).dot(node.normal) < -TUNING.behind_depth * self.radius;
        let behind = if is_behind { TUNING.behind_penalty } else { 0.0 };
        let tilt =
            if up == Vec3::ZERO { 0.0 } else { TUNING.tilt_penalty * node.normal.distance(up) };
        point.distance(node.point) + self.radius * (tilt + behind)
    }

    /// `distance_of` must be at least a node's true distance from `point`.
    fn nearest_by(
        &self,
        point: Vec3,
        distance_of: impl Fn(u32) -> f32,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let chunk_size = CHUNK_SIDE as f32 * self.cell;
        // A node's point can be this far outside its chunk.
        let overhang = self.radius + self.cell;
        let search = |chunk: &ChunkIndex, best: &mut NearestNode| {
            let low = chunk.coordinates.as_vec3() * chunk_size;
            let least_distance = point.distance(point.clamp(low, low + chunk_size)) - overhang;
            if least_distance >= best.distance {
                return;
            }
            for node in chunk.nodes() {
                if self.node(node).point.distance_squared(point) < best.distance * best.distance {
                    let distance = distance_of(node);
                    if distance < best.distance && is_wanted(node) {
                        *best = NearestNode { node: Some(node), distance };
                    }
                }
            }
        };

        // The point's own chunk and those round it usually settle the matter.
        let mut best = NearestNode { node: None, distance: f32::INFINITY };
        let own = chunk_of(self.cell_of(point));
        let around = cells_between(own - 1, own + 1).filter(|&coordinates| coordinates != own);
        for coordinates in std::iter::once(own).chain(around) {
            if let Some(chunk) = self.chunk_at(coordinates) {
                search(chunk, &mut best);
            }
        }
        if best.distance > chunk_size - overhang {
            for chunk in &self.chunks {
                search(chunk, &mut best);
            }
        }
        best.node
    }
}
