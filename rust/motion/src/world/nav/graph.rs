//! The nodes of a map, which of them adjoin, and which is where.

use super::bake::cells_between;
use super::links::{Leaps, Links};
use super::path::{Waypoint, span};
use super::surfaces::{SIDE, Surfaces};
use super::threads::each_chunk;
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// Nodes whose normals have a cosine under this face each other across a slot, and do not adjoin.
const OPPOSED: f32 = -0.7;
/// What a bend adds to a step, in radii for each unit between the normals.
const BEND_COST: f32 = 0.15;
/// Radii that are added to a node's distance if a point is behind it, and for each unit between their normals.
const WRONG_SIDE: (f32, f32) = (4.0, 0.8);
/// The cosine between the normals of nodes that lie in one plane.
pub(super) const COPLANAR: f32 = 0.9999;
const ROWS: usize = (SIDE * SIDE) as usize;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub point: Vec3,
    first_edge: u32,
    pub normal: Vec3,
    pub layers: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub to: u32,
    pub length: f32,
}

/// For each row along X, a bit for each cell that is a node, and the nodes before it.
#[derive(Debug)]
struct Chunk {
    at: IVec3,
    first: u32,
    rows: [(u16, u16); ROWS],
}

impl Chunk {
    #[inline]
    fn node(&self, cell: IVec3) -> Option<u32> {
        let (bits, before) = self.rows[((cell.z & 15) * SIDE + (cell.y & 15)) as usize];
        let bit = 1u16 << (cell.x & 15);
        (bits & bit != 0).then(|| self.first + u32::from(before) + (bits & (bit - 1)).count_ones())
    }

    /// The nodes of a cell and of its neighbours along X, within this chunk.
    #[inline]
    fn around(&self, cell: IVec3) -> std::ops::Range<u32> {
        let (bits, before) = self.rows[((cell.z & 15) * SIDE + (cell.y & 15)) as usize];
        let below = |x: i32| {
            self.first + u32::from(before) + (u32::from(bits) & ((1 << x) - 1)).count_ones()
        };
        if u32::from(bits) & 7 << cell.x >> 1 == 0 {
            0..0
        } else {
            below((cell.x - 1).max(0))..below(cell.x + 2)
        }
    }

    fn nodes(&self) -> std::ops::Range<u32> {
        let (bits, before) = self.rows[ROWS - 1];
        self.first..self.first + u32::from(before) + bits.count_ones()
    }
}

#[derive(Debug)]
pub struct Graph {
    pub radius: f32,
    pub cell: f32,
    pub(super) nodes: Vec<Node>,
    pub(super) rims: Vec<bool>,
    /// Nodes that no edge or link joins have different numbers here.
    pub(super) islands: Vec<u32>,
    pub(super) links: Links,
    edges: Vec<Edge>,
    chunks: Vec<Chunk>,
    chunk_at: FxHashMap<IVec3, u32>,
}

impl Graph {
    pub fn new(surfaces: &Surfaces, leaps: &Leaps) -> Self {
        let count = surfaces.len();
        let mut graph = Self {
            radius: surfaces.radius,
            cell: surfaces.cell,
            nodes: Vec::with_capacity(count),
            rims: Vec::with_capacity(count),
            islands: Vec::new(),
            links: Links::default(),
            edges: Vec::new(),
            chunks: Vec::with_capacity(surfaces.chunks.len()),
            chunk_at: FxHashMap::default(),
        };
        let mut cells = Vec::with_capacity(count);
        for (&at, spots) in &surfaces.chunks {
            let mut chunk =
                Chunk { at: at.into(), first: graph.nodes.len() as u32, rows: [(0, 0); ROWS] };
            for spot in spots {
                let (cell, point) = (spot.cell_in(at), spot.point);
                let normal = (surfaces.centre_of(cell) - point).normalize_or(Vec3::Y);
                chunk.rows[usize::from(spot.cell >> 4)].0 |= 1 << (spot.cell & 15);
                graph.nodes.push(Node { point, first_edge: 0, normal, layers: spot.layers });
                graph.rims.push(spot.is_rim);
                cells.push(cell);
            }
            (1..ROWS).for_each(|row| {
                chunk.rows[row].1 =
                    chunk.rows[row - 1].1 + chunk.rows[row - 1].0.count_ones() as u16
            });
            graph.chunk_at.insert(chunk.at, graph.chunks.len() as u32);
            graph.chunks.push(chunk);
        }
        graph.join(&cells);
        graph.links = Links::find(&graph, &cells, leaps);
        graph.islands = graph.find_islands();
        graph
    }

    fn join(&mut self, cells: &[IVec3]) {
        let found = each_chunk(self.chunks.len(), |chunk, (): &mut ()| {
            self.edges_in(&self.chunks[chunk], cells)
        });
        self.edges.reserve_exact(found.iter().map(|it| it.0.len()).sum());
        let mut nodes = self.nodes.iter_mut();
        for (edges, firsts) in found {
            for (first, node) in firsts.into_iter().zip(&mut nodes) {
                node.first_edge = self.edges.len() as u32 + first;
            }
            self.edges.extend(edges);
        }
    }

    /// The edges of a chunk's nodes, and where each node's start among them.
    fn edges_in(&self, chunk: &Chunk, cells: &[IVec3]) -> (Vec<Edge>, Vec<u32>) {
        let mut around = [None; 27];
        for (slot, step) in around.iter_mut().zip(cells_between(IVec3::NEG_ONE, IVec3::ONE)) {
            *slot = self.chunk_at.get(&(chunk.at + step)).map(|&it| &self.chunks[it as usize]);
        }
        let chunk_of = |cell: IVec3| {
            let beside: IVec3 = (cell >> 4) + 1;
            around[(beside.x + 3 * beside.y + 9 * beside.z) as usize]
        };
        let count = chunk.nodes().len();
        let (mut edges, mut firsts) = (Vec::with_capacity(9 * count), Vec::with_capacity(count));
        for index in chunk.nodes() {
            firsts.push(edges.len() as u32);
            let (cell, from) =
                (cells[index as usize] - chunk.at * SIDE, &self.nodes[index as usize]);
            for row in (0..9).map(|step| cell + IVec3::new(0, step % 3 - 1, step / 3 - 1)) {
                for to in chunk_of(row).map_or(0..0, |it| it.around(row)).filter(|&to| to != index)
                {
                    self.add_edge(from, to, &mut edges);
                }
                if row.x == 0 || row.x == SIDE - 1 {
                    let outside = row.with_x(if row.x == 0 { -1 } else { SIDE });
                    if let Some(to) = chunk_of(outside).and_then(|it| it.node(outside)) {
                        self.add_edge(from, to, &mut edges);
                    }
                }
            }
        }
        (edges, firsts)
    }

    #[inline(always)]
    fn add_edge(&self, from: &Node, to: u32, edges: &mut Vec<Edge>) {
        let Node { point, normal, .. } = self.nodes[to as usize];
        let cosine = normal.dot(from.normal);
        if cosine > COPLANAR {
            edges.push(Edge { to, length: point.distance(from.point) });
        } else if cosine > OPPOSED {
            let bend = BEND_COST * self.radius * normal.distance(from.normal);
            edges
                .push(Edge { to, length: span((from.point, from.normal), (point, normal)) + bend });
        }
    }

    fn find_islands(&self) -> Vec<u32> {
        let (mut islands, mut open) = (vec![u32::MAX; self.len()], Vec::new());
        for first in 0..self.len() as u32 {
            if islands[first as usize] == u32::MAX {
                islands[first as usize] = first;
                open.push(first);
            }
            while let Some(node) = open.pop() {
                let mut reach = |next: u32| {
                    if std::mem::replace(&mut islands[next as usize], first) != first {
                        open.push(next);
                    }
                };
                self.edges(node).iter().for_each(|edge| reach(edge.to));
                if !self.links.is_empty() {
                    self.links.from(node).iter().for_each(|link| reach(link.to));
                    self.links.to(node).iter().for_each(|link| reach(link.from));
                }
            }
        }
        islands
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    #[inline]
    pub fn waypoint(&self, node: u32) -> Waypoint {
        let Node { point, normal, .. } = self.nodes[node as usize];
        Waypoint { point, normal, leap: None }
    }

    /// The same number for all nodes that are joined, in either direction.
    pub fn island(&self, node: u32) -> u32 {
        self.islands[node as usize]
    }

    #[inline]
    pub(super) fn edges(&self, node: u32) -> &[Edge] {
        let end =
            self.nodes.get(node as usize + 1).map_or(self.edges.len(), |it| it.first_edge as usize);
        &self.edges[self.nodes[node as usize].first_edge as usize..end]
    }

    #[inline]
    pub(super) fn cell_of(&self, point: Vec3) -> IVec3 {
        const FARTHEST: f32 = 1e8;
        (point / self.cell).clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST)).floor().as_ivec3()
    }

    #[inline]
    pub(super) fn node_in(&self, cell: IVec3) -> Option<u32> {
        self.chunks[*self.chunk_at.get(&(cell >> 4))? as usize].node(cell)
    }

    /// How far a node is from a point that stands on a surface facing `up`, if that is not zero.
    #[inline]
    fn remoteness(&self, node: u32, point: Vec3, up: Vec3) -> f32 {
        let Node { point: own, normal, .. } = self.nodes[node as usize];
        let is_behind = (point - own).dot(normal) < -0.25 * self.radius;
        let turned = if up == Vec3::ZERO { 0.0 } else { WRONG_SIDE.1 * normal.distance(up) };
        point.distance(own) + self.radius * (turned + WRONG_SIDE.0 * f32::from(u8::from(is_behind)))
    }

    /// The node that a creature is at, if it is on the map.
    #[inline]
    pub fn node_under(&self, point: Vec3, up: Vec3) -> Option<u32> {
        let cell = self.cell_of(point + up * (self.radius + 0.5 * self.cell));
        let remoteness = |&node: &u32| self.remoteness(node, point, up);
        let best = |reach: i32| {
            let near =
                cells_between(cell - reach, cell + reach).filter_map(|cell| self.node_in(cell));
            near.map(|node| (remoteness(&node), node)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let within = |reach: i32| best(reach).filter(|it| it.0 < (reach + 1) as f32 * self.radius);
        (0..3).find_map(within).map(|it| it.1)
    }

    /// The nearest node to a point anywhere, of those that are `wanted`. If it `faces`, those that
    /// the point is behind count as farther, and so do rims.
    pub fn nearest(&self, point: Vec3, faces: bool, wanted: impl Fn(u32) -> bool) -> Option<u32> {
        let (side, reach) = (SIDE as f32 * self.cell, self.radius + self.cell);
        let gap = |chunk: &Chunk| {
            let low = chunk.at.as_vec3() * side;
            point.distance(point.clamp(low, low + side)) - reach
        };
        let (mut best, mut found) = (f32::INFINITY, None);
        let mut offer = |node: u32, best: &mut f32| {
            let squared = self.nodes[node as usize].point.distance_squared(point);
            if squared < *best * *best {
                let remoteness = if faces {
                    self.remoteness(node, point, Vec3::ZERO)
                        + self.cell * f32::from(u8::from(self.rims[node as usize]))
                } else {
                    squared.sqrt()
                };
                if remoteness < *best && wanted(node) {
                    (*best, found) = (remoteness, Some(node));
                }
            }
        };
        let mut search = |chunk: &Chunk, best: &mut f32| {
            if gap(chunk) < *best {
                chunk.nodes().for_each(|node| offer(node, best));
            }
        };
        let own: IVec3 = self.cell_of(point) >> 4;
        let near = [own].into_iter().chain(cells_between(own - 1, own + 1).filter(|&at| at != own));
        near.filter_map(|at| self.chunk_at.get(&at))
            .for_each(|&it| search(&self.chunks[it as usize], &mut best));
        if best > side - reach {
            self.chunks.iter().for_each(|chunk| search(chunk, &mut best));
        }
        found
    }
}
