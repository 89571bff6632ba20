//! Cheapest paths through a map, by A* and by Dijkstra's search.
//!
//! A step costs its length in metres, times the mean weight of its two nodes. Nodes are settled one
//! at a time, so that a flow field can spread one search over many ticks.
//!
//! A* would flood every room between the ends of a long path. So that is first found over the map's
//! patches, and then over its nodes in short legs, each of which heads for a patch farther along.

use super::costs::SurfaceMap;
use super::frontier::{Frontier, NodeRecord};
use super::patches::Patches;
use super::path::Path;
use crate::base::math::{lerp, ramp};
use glam::Vec3;

struct Tuning {
    /// The factor by which A* overestimates the remaining cost. It then opens fewer nodes, for a path
    /// that is longer by at most that factor.
    node_greed: f32,
    /// The same for the search over patches.
    patch_greed: f32,
    /// It rises to this as the ends come to be `far_distance` cells apart, since many routes are
    /// then about as good.
    far_patch_greed: f32,
    far_distance: f32,
    /// The same in a leg.
    leg_greed: f32,
    /// A path that is found by settling this many nodes needs no patches.
    near_nodes: usize,
    /// That is tried if its ends are within this many cells.
    near_distance: f32,
    /// Nor does any path in a map of at most this many nodes.
    small_map_nodes: usize,
    /// The cells along the patches at which a leg may end.
    leg_length: f32,
    /// And those at which the patch is that it heads for.
    aim_length: f32,
    /// Straightening a waypoint takes as long as settling this many nodes.
    waypoint_work: u64,
    /// The most nodes that are settled in search of an escape.
    escape_nodes: u64,
}

const TUNING: Tuning = Tuning {
    node_greed: 1.02,
    patch_greed: 1.05,
    far_patch_greed: 1.35,
    far_distance: 450.0,
    leg_greed: 1.1,
    near_nodes: 4000,
    near_distance: 32.0,
    small_map_nodes: 40_000,
    leg_length: 16.0,
    aim_length: 28.0,
    waypoint_work: 12,
    escape_nodes: 16_000,
};

/// The cosine between normals above which a step may be measured from the node before.
const FLAT_COSINE: f32 = 0.999;

/// Which way a search takes leaps, since those lead one way only.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SearchDirection {
    FromStarts,
    ToStarts,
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
    nodes: Frontier,
    patches: Frontier,
    /// The waypoints of all the paths that it has found.
    waypoint_count: u64,
}

impl Search {
    /// What all its searches have taken, counted in nodes that were settled.
    pub fn work(&self) -> u64 {
        self.nodes.settled_count
            + self.patches.settled_count
            + TUNING.waypoint_work * self.waypoint_count
    }

    /// The path from a point to the surface nearest to another, or as near to that as it can get.
    /// `up` is that of a creature at `from`, or zero. `None` if the map has nowhere to stand.
    pub fn path(&mut self, map: &SurfaceMap, from: Vec3, up: Vec3, to: Vec3) -> Option<Path> {
        self.first_part(map, from, up, to, usize::MAX)
    }

    /// The same, but a path that is far longer than `max_cells` is cut short at about that.
    pub fn first_part(
        &mut self,
        map: &SurfaceMap,
        from: Vec3,
        up: Vec3,
        to: Vec3,
        max_cells: usize,
    ) -> Option<Path> {
        let mut path = self.path_on_map(map, from, up, to, max_cells)?;
        self.waypoint_count += path.waypoints.len() as u64;
        if let Some(outskirts) = &map.graph.outskirts {
            path.extend_into(outskirts, from, to);
        }
        Some(path)
    }

    /// A path of about `distance` metres from a point, through places that `threat` would reach later.
    /// A long one is cut short.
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
        let work_at_start = self.work();
        let mut is_cut_short = false;
        while let Some(node) = self.settle_next(map, SearchDirection::FromStarts, |_| 0.0) {
            let NodeRecord { cost, source, .. } = *self.nodes.record(node);
            if cost > distance * map.min_weight {
                break;
            }
            if self.work() - work_at_start > TUNING.escape_nodes {
                is_cut_short = true;
                break;
            }
            let safety = map.graph.node(node).point.distance(threat) + cost;
            if source == CREATURE_SOURCE && safety > best_safety {
                end = node;
                best_safety = safety;
            }
        }
        let mut nodes = Vec::new();
        self.nodes.trace(end, &mut nodes);
        Some(Path {
            is_cut_short,
            ..Path::through(map, &nodes, from, map.graph.node(end).point, true)
        })
    }

    fn path_on_map(
        &mut self,
        map: &SurfaceMap,
        from: Vec3,
        up: Vec3,
        to: Vec3,
        max_cells: usize,
    ) -> Option<Path> {
        let graph = &map.graph;
        let start = map.locate(from, up)?;
        let goal = map.locate(to, Vec3::ZERO)?;
        let mut nodes = Vec::new();
        let distance = graph.node(start).point.distance(graph.node(goal).point);
        let is_near = distance < TUNING.near_distance * graph.cell;
        if is_near && self.walk_to(map, start, goal, TUNING.near_nodes, &mut nodes) {
            return Some(Path::through(map, &nodes, from, to, true));
        }
        let end = map.nearest_reachable(start, goal, to)?;
        let is_small = graph.node_count() <= TUNING.small_map_nodes;
        let route = if is_small { Vec::new() } else { self.route(map, start, end)? };
        self.walk_along(map, &route, start, end, max_cells, &mut nodes)?;
        let last = *nodes.last()?;
        if last != end {
            let path = Path::through(map, &nodes, from, graph.node(last).point, false);
            return Some(Path { is_cut_short: true, ..path });
        }
        Some(Path::through(map, &nodes, from, to, end == goal))
    }

    /// Searches by A*. If `end` is among the first `max_nodes` to be settled, it appends the nodes
    /// that lead there and returns true.
    fn walk_to(
        &mut self,
        map: &SurfaceMap,
        start: u32,
        end: u32,
        max_nodes: usize,
        nodes: &mut Vec<u32>,
    ) -> bool {
        let end_point = map.graph.node(end).point;
        let heuristic =
            |point: Vec3| TUNING.node_greed * map.min_weight * point.distance(end_point);
        self.begin(map, [start]);
        let settle = || self.settle_next(map, SearchDirection::FromStarts, heuristic);
        let is_found = std::iter::from_fn(settle).take(max_nodes).any(|node| node == end);
        if is_found {
            self.nodes.trace(end, nodes);
        }
        is_found
    }

    /// The patches from that of one node to that of another, by A*.
    fn route(&mut self, map: &SurfaceMap, start: u32, end: u32) -> Option<Vec<u32>> {
        let patches = map.patches();
        let last = patches.of_node(end)?;
        let goal = patches.centre(last);
        let cells = map.graph.node(start).point.distance(goal) / map.graph.cell;
        let farness = ramp(0.0, TUNING.far_distance, cells);
        let greed = lerp(TUNING.patch_greed, TUNING.far_patch_greed, farness) * map.min_weight;
        let frontier = &mut self.patches;
        frontier.begin(patches.len(), patches.of_node(start));
        loop {
            let patch = frontier.pop_cheapest()?;
            if patch == last {
                let mut route = Vec::new();
                frontier.trace(last, &mut route);
                return Some(route);
            }
            let cost = frontier.record(patch).cost;
            for edge in patches.edges(patch) {
                if edge.fall <= map.max_drop() && frontier.settled(edge.to).is_none() {
                    let remaining = || greed * patches.centre(edge.to).distance(goal);
                    frontier.reach(edge.to, patch, cost + edge.cost, remaining);
                }
            }
        }
    }

    /// Appends the nodes from `start` to `end`, which `route` leads between unless it is empty. It
    /// stops after the leg in which they come to `max_nodes`.
    fn walk_along(
        &mut self,
        map: &SurfaceMap,
        mut route: &[u32],
        mut start: u32,
        end: u32,
        max_nodes: usize,
        nodes: &mut Vec<u32>,
    ) -> Option<()> {
        let patches = map.patches();
        let cell = map.graph.cell;
        while let Some(aim) = first_beyond(patches, route, TUNING.aim_length * cell) {
            let first_stop = first_beyond(patches, route, TUNING.leg_length * cell)?;
            let stops = &route[first_stop..=aim];
            let aim_point = patches.centre(route[aim]);
            let heuristic =
                |point: Vec3| TUNING.leg_greed * map.min_weight * point.distance(aim_point);
            self.begin(map, [start]);
            loop {
                start = self.settle_next(map, SearchDirection::FromStarts, heuristic)?;
                let patch = patches.of_node(start)?;
                if let Some(stop) = stops.iter().position(|&stop| stop == patch) {
                    route = &route[first_stop + stop..];
                    break;
                }
            }
            self.nodes.trace(start, nodes);
            if nodes.len() >= max_nodes {
                return Some(());
            }
            // The next leg starts with this one's last node.
            nodes.pop();
        }
        self.walk_to(map, start, end, usize::MAX, nodes).then_some(())
    }

    /// Forgets the last search, and starts one from these nodes.
    pub(super) fn begin(&mut self, map: &SurfaceMap, starts: impl IntoIterator<Item = u32>) {
        self.nodes.begin(map.graph.node_count(), starts);
    }

    /// A node's record, once it is final.
    #[inline]
    pub(super) fn settled(&self, node: u32) -> Option<&NodeRecord> {
        self.nodes.settled(node)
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
        let node = self.nodes.pop_cheapest()?;
        let cost = self.nodes.record(node).cost;
        let weight = map.weight(node);
        let normal = graph.node(node).normal;
        let flat_parent = self.flat_parent(map, node);

        let mut relax = |to: u32, length: f32, flat_parent: Option<FlatParent>| {
            if self.nodes.settled(to).is_some() {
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
            self.nodes.reach(to, node, new_cost, || heuristic(next.point));
        };
        for edge in graph.edges(node) {
            relax(edge.to, edge.length, flat_parent);
        }
        if map.has_leaps() {
            let is_forward = direction == SearchDirection::FromStarts;
            let links =
                if is_forward { graph.links.leaving(node) } else { graph.links.arriving(node) };
            for link in links.iter().filter(|link| link.fall <= map.max_drop()) {
                relax(if is_forward { link.to } else { link.from }, link.length, None);
            }
        }
        Some(node)
    }

    #[inline]
    fn flat_parent(&self, map: &SurfaceMap, node: u32) -> Option<FlatParent> {
        let graph = &map.graph;
        let parent = self.nodes.record(node).parent()?;
        let here = graph.node(node);
        let before = graph.node(parent);
        // A parent that is two cells away or more may be across a leap.
        let is_flat = before.normal.dot(here.normal) > FLAT_COSINE
            && map.weight(parent) == map.weight(node)
            && before.point.distance_squared(here.point) < 4.0 * graph.cell * graph.cell;
        is_flat.then(|| FlatParent { point: before.point, cost: self.nodes.record(parent).cost })
    }
}

/// The position of the first patch that is over `length` metres along a route.
fn first_beyond(patches: &Patches, route: &[u32], length: f32) -> Option<usize> {
    let mut travelled = 0.0;
    let step = route.windows(2).position(|pair| {
        travelled += patches.centre(pair[0]).distance(patches.centre(pair[1]));
        travelled > length
    });
    Some(step? + 1)
}
