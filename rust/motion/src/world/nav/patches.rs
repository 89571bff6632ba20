//! A coarse form of a map, which guides a long search.
//!
//! A patch is a set of joined nodes, in one block of cells, that face and cost about the same. On a
//! floor it has 64. Each chunk's patches are found apart, so a change of costs is quick to follow.

use super::graph::Graph;
use super::grid::map_chunks;
use crate::base::workers::Workers;
use glam::{IVec3, Vec3};
use std::ops::Range;
use std::sync::Arc;

/// The bits of a cell's coordinate that give its place within its block.
const BLOCK_BITS: i32 = 3;
/// The most that the weights in a patch differ by from that of its first node, as a factor. It is more
/// than a rim's, so that rims make no patches of their own.
const MAX_WEIGHT_RATIO: f32 = 1.7;
/// The patch of a node that is closed.
const CLOSED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    /// The point of the node that is nearest to its middle.
    pub centre: Vec3,
    /// The lowest of its nodes' weights.
    weight: f32,
}

/// The cheapest way from the centre of one patch to that of another beside it, or across a leap.
#[derive(Clone, Copy, Debug)]
pub(super) struct PatchEdge {
    pub to: u32,
    pub cost: f32,
    /// Metres that a creature must be willing to fall. It is negative infinity on foot.
    pub fall: f32,
}

impl PatchEdge {
    pub fn is_leap(&self) -> bool {
        self.fall.is_finite()
    }
}

/// The patches of one chunk.
#[derive(Debug)]
struct ChunkPatches {
    patches: Vec<Patch>,
    /// For each of its nodes, an index among them.
    of_node: Vec<u32>,
}

/// A [`PatchEdge`] by the nodes at which it crosses, whose numbers outlast those of the patches.
#[derive(Clone, Copy, Debug)]
struct Border {
    from_node: u32,
    to_node: u32,
    cost: f32,
    fall: f32,
}

/// The edges that leave one chunk's patches.
#[derive(Debug)]
struct ChunkBorders {
    /// In the order of the patches that they leave.
    borders: Vec<Border>,
    /// The chunks that they depend on, with its own.
    chunks: Vec<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Patches {
    /// The weights of the nodes that they were found from.
    weights: Arc<[f32]>,
    chunk_patches: Vec<Arc<ChunkPatches>>,
    chunk_borders: Vec<Arc<ChunkBorders>>,
    // The rest is those put together, with the patches numbered across the map.
    of_node: Vec<u32>,
    patches: Vec<Patch>,
    /// Where each patch's edges start, and where the last one's end.
    first_edges: Vec<u32>,
    edges: Vec<PatchEdge>,
}

impl Patches {
    /// `earlier` are those of the same graph under other weights. What still holds of them is kept.
    pub fn new(
        graph: &Graph,
        weights: &Arc<[f32]>,
        earlier: Option<&Self>,
        workers: &Workers,
    ) -> Self {
        let count = graph.chunks.len();
        let is_same = |chunk: usize| {
            let nodes = indices(graph.chunks[chunk].nodes());
            earlier.is_some_and(|earlier| earlier.weights[nodes.clone()] == weights[nodes])
        };
        let are_same: Vec<bool> = (0..count).map(is_same).collect();
        let changed_count = are_same.iter().filter(|&&is_same| !is_same).count();
        let workers = &workers.limited_to(changed_count);

        let mut all = Self { weights: weights.clone(), ..Self::default() };
        all.chunk_patches = map_chunks(workers, count, |chunk| match earlier {
            Some(earlier) if are_same[chunk] => earlier.chunk_patches[chunk].clone(),
            _ => Arc::new(ChunkPatches::find(graph, weights, chunk)),
        });
        all.number_patches();
        all.chunk_borders = map_chunks(workers, count, |chunk| {
            let kept = earlier.map(|earlier| &earlier.chunk_borders[chunk]);
            let kept = kept.filter(|kept| kept.chunks.iter().all(|&other| are_same[other]));
            kept.cloned().unwrap_or_else(|| Arc::new(all.find_borders(graph, chunk)))
        });
        all.list_edges();
        all
    }

    pub fn len(&self) -> usize {
        self.patches.len()
    }

    /// `None` if the node is closed.
    #[inline]
    pub fn of_node(&self, node: u32) -> Option<u32> {
        Some(self.of_node[node as usize]).filter(|&patch| patch != CLOSED)
    }

    #[inline]
    pub fn centre(&self, patch: u32) -> Vec3 {
        self.patches[patch as usize].centre
    }

    #[inline]
    pub fn edges(&self, patch: u32) -> &[PatchEdge] {
        let patch = patch as usize;
        &self.edges[indices(self.first_edges[patch]..self.first_edges[patch + 1])]
    }

    fn number_patches(&mut self) {
        self.of_node.reserve_exact(self.weights.len());
        for chunk in &self.chunk_patches {
            let first = self.patches.len() as u32;
            // This leaves `CLOSED` as it is.
            self.of_node.extend(chunk.of_node.iter().map(|own| own.saturating_add(first)));
            self.patches.extend(&chunk.patches);
        }
    }

    fn list_edges(&mut self) {
        self.edges.reserve_exact(self.chunk_borders.iter().map(|it| it.borders.len()).sum());
        for border in self.chunk_borders.iter().flat_map(|chunk| &chunk.borders) {
            let from = self.of_node[border.from_node as usize] as usize;
            self.first_edges.resize(from + 1, self.edges.len() as u32);
            let to = self.of_node[border.to_node as usize];
            self.edges.push(PatchEdge { to, cost: border.cost, fall: border.fall });
        }
        self.first_edges.resize(self.len() + 1, self.edges.len() as u32);
    }

    fn find_borders(&self, graph: &Graph, chunk: usize) -> ChunkBorders {
        let own = &self.chunk_patches[chunk];
        let nodes = graph.chunks[chunk].nodes();
        let mut by_patch: Vec<Vec<Border>> = vec![Vec::new(); own.patches.len()];
        let mut chunks = vec![chunk];
        let mut cross = |from_node: u32, to_node: u32, length: f32, fall: f32| {
            let from = self.of_node[from_node as usize];
            let to = self.of_node[to_node as usize];
            if from == to || from == CLOSED {
                return;
            }
            if !chunks.iter().any(|&known| graph.chunks[known].nodes().contains(&to_node)) {
                chunks.push(graph.chunk_of_node(to_node));
            }
            if to != CLOSED {
                let cost = self.crossing_cost(graph, from_node, to_node, length);
                let known = &mut by_patch[own.of_node[(from_node - nodes.start) as usize] as usize];
                self.keep_best(known, Border { from_node, to_node, cost, fall });
            }
        };
        for node in nodes.clone() {
            for edge in graph.edges(node) {
                cross(node, edge.to, edge.length, f32::NEG_INFINITY);
            }
        }
        for link in graph.links.leaving_any(nodes.clone()) {
            cross(link.from, link.to, link.length, link.fall);
        }
        ChunkBorders { borders: by_patch.concat(), chunks }
    }

    /// From centre to centre, by way of a step of `length` metres between two nodes.
    #[inline]
    fn crossing_cost(&self, graph: &Graph, from_node: u32, to_node: u32, length: f32) -> f32 {
        let to_centre = |node: u32| {
            let patch = &self.patches[self.of_node[node as usize] as usize];
            patch.weight * patch.centre.distance(graph.node(node).point)
        };
        let weight = self.weights[from_node as usize].midpoint(self.weights[to_node as usize]);
        to_centre(from_node) + weight * length + to_centre(to_node)
    }

    /// Of the borders to one patch, it keeps the cheapest on foot and the leap that falls least.
    #[inline]
    fn keep_best(&self, known: &mut Vec<Border>, new: Border) {
        let patch_of = |border: &Border| self.of_node[border.to_node as usize];
        let is_rival = |old: &&mut Border| {
            patch_of(old) == patch_of(&new) && old.fall.is_finite() == new.fall.is_finite()
        };
        match known.iter_mut().find(is_rival) {
            Some(old) if new.fall < old.fall || new.fall == old.fall && new.cost < old.cost => {
                *old = new;
            }
            Some(_) => {}
            None => known.push(new),
        }
    }
}

impl ChunkPatches {
    /// Finds them by flood fill.
    fn find(graph: &Graph, weights: &[f32], chunk: usize) -> Self {
        let nodes = graph.chunks[chunk].nodes();
        let first = nodes.start;
        let kind_of = |(node, cell): (u32, IVec3)| {
            let block = cell >> BLOCK_BITS;
            let normal = graph.node(node).normal;
            let axis = normal.abs().max_position();
            let facing = 2 * axis as i32 + i32::from(normal[axis] > 0.0);
            block.x | block.y << 1 | block.z << 2 | facing << 3
        };
        let kinds: Vec<i32> =
            nodes.clone().zip(graph.chunks[chunk].local_cells()).map(kind_of).collect();
        let mut found = Self { patches: Vec::new(), of_node: vec![CLOSED; nodes.len()] };
        let mut members = Vec::new();
        for seed in nodes.clone() {
            let weight = weights[seed as usize];
            if found.of_node[(seed - first) as usize] != CLOSED || !weight.is_finite() {
                continue;
            }
            let patch = found.patches.len() as u32;
            let kind = kinds[(seed - first) as usize];
            let alike = weight / MAX_WEIGHT_RATIO..=weight * MAX_WEIGHT_RATIO;
            found.of_node[(seed - first) as usize] = patch;
            members.clear();
            members.push(seed);
            let mut next = 0;
            while let Some(&node) = members.get(next) {
                next += 1;
                for edge in graph.edges(node).iter().filter(|edge| nodes.contains(&edge.to)) {
                    let index = (edge.to - first) as usize;
                    if found.of_node[index] == CLOSED
                        && kinds[index] == kind
                        && alike.contains(&weights[edge.to as usize])
                    {
                        found.of_node[index] = patch;
                        members.push(edge.to);
                    }
                }
            }
            found.patches.push(Patch::of(graph, weights, &members));
        }
        found
    }
}

impl Patch {
    fn of(graph: &Graph, weights: &[f32], members: &[u32]) -> Self {
        let points = members.iter().map(|&node| graph.node(node).point);
        let middle = points.clone().sum::<Vec3>() / members.len() as f32;
        let distance = |point: &Vec3| point.distance_squared(middle);
        Self {
            centre: points.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(middle),
            weight: members
                .iter()
                .map(|&node| weights[node as usize])
                .fold(f32::INFINITY, f32::min),
        }
    }
}

fn indices(range: Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
