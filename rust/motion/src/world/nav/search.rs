//! Cheapest paths through a map, by A* and by Dijkstra's search.
//!
//! A step costs its length in metres, times the mean weight of its two nodes. Nodes are settled one
//! at a time, so that a flow field can spread one search over many ticks.

use super::costs::SurfaceMap;
use super::path::Path;
use glam::Vec3;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The parent of a start.
const NO_PARENT: u32 = u32::MAX;
/// The factor by which A* overestimates the remaining cost. It then opens fewer nodes, for a path
/// that is longer by at most that factor.
const HEURISTIC_WEIGHT: f32 = 1.02;
/// The most nodes that a search settles before it asks whether its goal can be reached at all.
const MAX_BLIND_NODES: usize = 10_000;
/// The cosine between normals above which a step may be measured from the node before.
const FLAT_COSINE: f32 = 0.999;

/// Which way a search takes leaps, since those lead one way only.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SearchDirection {
    FromStarts,
    ToStarts,
}

/// What a search knows of one node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeRecord {
    /// The `stamp` of the search that has reached it, plus one once that has settled it.
    stamp: u32,
    /// The cost from the start.
    pub cost: f32,
    parent: u32,
    /// The index of the start that it was reached from.
    source: u32,
}

impl NodeRecord {
    /// The node that it was reached from, unless it is a start.
    #[inline]
    pub fn parent(&self) -> Option<u32> {
        (self.parent != NO_PARENT).then_some(self.parent)
    }
}

/// A node that has been reached, with its estimated cost in the high bits. Floats that are not
/// negative sort as their bits do, so the heap compares single integers.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct OpenNode(u64);

impl OpenNode {
    #[inline]
    fn new(node: u32, estimate: f32) -> Self {
        Self(u64::from(estimate.to_bits()) << 32 | u64::from(node))
    }

    #[inline]
    fn node(&self) -> u32 {
        self.0 as u32
    }
}

/// The parent of the node that is being settled, where the two share a plane and a weight.
/// Measuring steps from there makes sixteen directions out of the grid's eight.
#[derive(Clone, Copy)]
struct FlatParent {
    point: Vec3,
    cost: f32,
}

/// A search's memory, which later searches use again.
#[derive(Debug, Default)]
pub struct Search {
    records: Vec<NodeRecord>,
    /// An even number that differs for each search, so that `records` need not be cleared.
    stamp: u32,
    open: BinaryHeap<Reverse<OpenNode>>,
}

impl Search {
    /// The path from a point to the surface nearest to another, or as near to that as it can get.
    /// `up` is that of a creature at `from`, or zero. `None` if the map has nowhere to stand.
    pub fn path(&mut self, map: &SurfaceMap, from: Vec3, up: Vec3, to: Vec3) -> Option<Path> {
        let mut path = self.path_on_map(map, from, up, to)?;
        if let Some(outskirts) = &map.graph.outskirts {
            path.extend_into(outskirts, from, to);
        }
        Some(path)
    }

    /// A path of about `distance` metres from a point, through places that `threat` would reach later.
    pub fn escape(
        &mut self,
        map: &SurfaceMap,
        from: Vec3,
        up: Vec3,
        threat: Vec3,
        distance: f32,
    ) -> Option<Path> {
        if let Some(outskirts) = &map.graph.outskirts
            && let Some(off_map) = outskirts.waypoint_under(from)
        {
            let away = (from - threat).reject_from_normalized(off_map.normal);
            let away = away.normalize_or(off_map.normal.any_orthonormal_vector());
            return self.path(map, from, up, from + away * distance);
        }
        let start = map.locate(from, up)?;
        let threat_node = map.locate(threat, Vec3::ZERO)?;
        // One search spreads from both, so each node's source tells who gets there first.
        const CREATURE_SOURCE: u32 = 1;
        self.begin(map, [threat_node, start]);
        let mut end = start;
        let mut best_safety = 0.0;
        while let Some(node) = self.settle_next(map, SearchDirection::FromStarts, |_| 0.0) {
            let NodeRecord { cost, source, .. } = self.records[node as usize];
            if cost > distance * map.min_weight {
                break;
            }
            let safety = map.graph.node(node).point.distance(threat) + cost;
            if source == CREATURE_SOURCE && safety > best_safety {
                end = node;
                best_safety = safety;
            }
        }
        Some(Path::through(map, &self.nodes_to(end), from, map.graph.node(end).point, true))
    }

    fn path_on_map(&mut self, map: &SurfaceMap, from: Vec3, up: Vec3, to: Vec3) -> Option<Path> {
        let graph = &map.graph;
        let start = map.locate(from, up)?;
        let goal = map.locate(to, Vec3::ZERO)?;
        // A near goal is found sooner than the islands are. The path is the same either way.
        if map.islands.get().is_none() && self.reaches(map, start, goal, MAX_BLIND_NODES) {
            return Some(Path::through(map, &self.nodes_to(goal), from, to, true));
        }
        let islands = map.islands();
        let mut end = goal;
        if !islands.joins(start, goal) {
            let reach = islands.reach_from(start);
            if !reach.contains(goal) {
                end = graph.nearest(to, |node| reach.contains(node))?;
            }
        }
        let is_found = self.reaches(map, start, end, usize::MAX);
        is_found.then(|| Path::through(map, &self.nodes_to(end), from, to, end == goal))
    }

    /// Searches by A*, and returns whether `end` was among the first `max_nodes` to be settled.
    fn reaches(&mut self, map: &SurfaceMap, start: u32, end: u32, max_nodes: usize) -> bool {
        let end_point = map.graph.node(end).point;
        let heuristic = |point: Vec3| HEURISTIC_WEIGHT * map.min_weight * point.distance(end_point);
        self.begin(map, [start]);
        let settle = || self.settle_next(map, SearchDirection::FromStarts, heuristic);
        std::iter::from_fn(settle).take(max_nodes).any(|node| node == end)
    }

    /// The nodes from a start to `end`.
    fn nodes_to(&self, end: u32) -> Vec<u32> {
        let parent = |&node: &u32| self.records[node as usize].parent();
        let mut nodes: Vec<u32> = std::iter::successors(Some(end), parent).collect();
        nodes.reverse();
        nodes
    }

    /// Forgets the last search, and starts one from these nodes.
    pub(super) fn begin(&mut self, map: &SurfaceMap, starts: impl IntoIterator<Item = u32>) {
        self.stamp = self.stamp.wrapping_add(2);
        if self.stamp == 0 {
            // The stamps have wrapped round, so old records could pass for new ones.
            self.records = Vec::new();
            self.stamp = 2;
        }
        self.records.resize(self.records.len().max(map.graph.node_count()), NodeRecord::default());
        self.open.clear();
        for (source, node) in (0..).zip(starts) {
            self.records[node as usize] =
                NodeRecord { stamp: self.stamp, cost: 0.0, parent: NO_PARENT, source };
            self.open.push(Reverse(OpenNode::new(node, 0.0)));
        }
    }

    /// A node's record, once it is final.
    #[inline]
    pub(super) fn settled(&self, node: u32) -> Option<&NodeRecord> {
        self.records.get(node as usize).filter(|record| record.stamp == self.stamp + 1)
    }

    /// Settles the cheapest open node, if there is one, and opens its neighbours. `heuristic`
    /// estimates the remaining cost from a point.
    #[inline]
    pub(super) fn settle_next(
        &mut self,
        map: &SurfaceMap,
        direction: SearchDirection,
        heuristic: impl Fn(Vec3) -> f32,
    ) -> Option<u32> {
        let graph = &*map.graph;
        let stamp = self.stamp;
        let node = self.pop_cheapest()?;
        let NodeRecord { cost, source, .. } = self.records[node as usize];
        let weight = map.weight(node);
        let normal = graph.node(node).normal;
        let flat_parent = self.flat_parent(map, node);

        let mut relax = |to: u32, length: f32, flat_parent: Option<FlatParent>| {
            let record = &mut self.records[to as usize];
            let is_settled = record.stamp == stamp + 1;
            if is_settled {
                return;
            }
            let next = graph.node(to);
            let next_weight = map.weight(to);
            let new_cost = match flat_parent {
                Some(parent) if next_weight == weight && next.normal.dot(normal) > FLAT_COSINE => {
                    (parent.cost + weight * parent.point.distance(next.point)).max(cost)
                }
                _ => cost + length * weight.midpoint(next_weight),
            };
            let old_cost = if record.stamp == stamp { record.cost } else { f32::INFINITY };
            if new_cost < old_cost {
                *record = NodeRecord { stamp, cost: new_cost, parent: node, source };
                self.open.push(Reverse(OpenNode::new(to, new_cost + heuristic(next.point))));
            }
        };
        for edge in graph.edges(node) {
            relax(edge.to, edge.length, flat_parent);
        }
        if !graph.links.is_empty() {
            let is_forward = direction == SearchDirection::FromStarts;
            let links =
                if is_forward { graph.links.leaving(node) } else { graph.links.arriving(node) };
            for link in links {
                relax(if is_forward { link.to } else { link.from }, link.length, None);
            }
        }
        Some(node)
    }

    /// Takes the cheapest open node, and marks it as settled.
    #[inline]
    fn pop_cheapest(&mut self) -> Option<u32> {
        loop {
            let Reverse(entry) = self.open.pop()?;
            let record = &mut self.records[entry.node() as usize];
            // A node is in the heap once for each time that its cost has fallen.
            if record.stamp == self.stamp {
                record.stamp = self.stamp + 1;
                return Some(entry.node());
            }
        }
    }

    #[inline]
    fn flat_parent(&self, map: &SurfaceMap, node: u32) -> Option<FlatParent> {
        let graph = &map.graph;
        let parent = self.records[node as usize].parent()?;
        let here = graph.node(node);
        let before = graph.node(parent);
        // A parent that is two cells away or more may be across a leap.
        let is_flat = before.normal.dot(here.normal) > FLAT_COSINE
            && map.weight(parent) == map.weight(node)
            && before.point.distance_squared(here.point) < 4.0 * graph.cell * graph.cell;
        is_flat
            .then(|| FlatParent { point: before.point, cost: self.records[parent as usize].cost })
    }
}
