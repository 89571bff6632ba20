//! Cheapest ways through a map, by A* and by Dijkstra's search.

use super::costs::SurfaceMap;
use super::path::Path;
use glam::Vec3;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) const NONE: u32 = u32::MAX;
/// How far A* overrates what is left. It then opens fewer nodes, for a way that is that much longer at most.
const GREED: f32 = 1.02;
/// The cosine between the normals of nodes that lie in one plane.
const COPLANAR: f32 = 0.999;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    /// Twice the number of the search that has reached it, and one more once that has settled it.
    visit: u32,
    pub cost: f32,
    pub parent: u32,
    /// Which start it was reached from.
    source: u32,
}

/// A search's memory, which later ones use again.
#[derive(Debug, Default)]
pub struct Search {
    marks: Vec<Mark>,
    visit: u32,
    open: BinaryHeap<Reverse<u64>>,
}

impl Search {
    pub(super) fn begin(&mut self, map: &SurfaceMap, starts: impl IntoIterator<Item = u32>) {
        self.visit = self.visit.wrapping_add(2);
        if self.visit == 0 {
            (self.marks, self.visit) = (Vec::new(), 2);
        }
        self.marks.resize(self.marks.len().max(map.graph.len()), Mark::default());
        self.open.clear();
        for (source, node) in (0..).zip(starts) {
            self.marks[node as usize] = Mark { visit: self.visit, cost: 0.0, parent: NONE, source };
            self.open.push(Reverse(node.into()));
        }
    }

    #[inline]
    pub(super) fn settled(&self, node: u32) -> Option<&Mark> {
        self.marks.get(node as usize).filter(|mark| mark.visit == self.visit + 1)
    }

    /// Settles the next node, if there is one. `left` guesses at the cost from a point on.
    /// Going `backward`, it finds the ways to its starts.
    #[inline]
    pub(super) fn settle(
        &mut self,
        map: &SurfaceMap,
        backward: bool,
        left: impl Fn(Vec3) -> f32,
    ) -> Option<u32> {
        let (graph, visit) = (&*map.graph, self.visit);
        let node = loop {
            let node = self.open.pop()?.0 as u32;
            if std::mem::replace(&mut self.marks[node as usize].visit, visit + 1) == visit {
                break node;
            }
        };
        let (Mark { cost, parent, source, .. }, weight) =
            (self.marks[node as usize], map.weights[node as usize]);
        let here = &graph.nodes[node as usize];
        // Measuring from the node before, where all is flat, makes sixteen directions out of eight.
        let before = graph.nodes.get(parent as usize).filter(|it| {
            it.normal.dot(here.normal) > COPLANAR
                && map.weights[parent as usize] == weight
                && it.point.distance_squared(here.point) < 4.0 * graph.cell * graph.cell
        });
        let before = before.map(|it| (it.point, self.marks[parent as usize].cost));
        let mut offer = |to: u32, length: f32, before: Option<(Vec3, f32)>| {
            let mark = &mut self.marks[to as usize];
            if mark.visit == visit + 1 {
                return;
            }
            let (there, other) = (&graph.nodes[to as usize], map.weights[to as usize]);
            let cost = match before
                .filter(|_| other == weight && there.normal.dot(here.normal) > COPLANAR)
            {
                Some((point, earlier)) => {
                    (earlier + weight * point.distance(there.point)).max(cost)
                }
                None => cost + length * weight.midpoint(other),
            };
            if cost < if mark.visit == visit { mark.cost } else { f32::INFINITY } {
                *mark = Mark { visit, cost, parent: node, source };
                let rank = (cost + left(there.point)).to_bits();
                self.open.push(Reverse(u64::from(rank) << 32 | u64::from(to)));
            }
        };
        graph.edges(node).iter().for_each(|edge| offer(edge.to, edge.length, before));
        if !graph.links.is_empty() {
            for link in if backward { graph.links.to(node) } else { graph.links.from(node) } {
                offer(if backward { link.from } else { link.to }, link.length, None);
            }
        }
        Some(node)
    }

    fn way_to(&self, end: u32) -> Vec<u32> {
        let back = |&node: &u32| Some(self.marks[node as usize].parent).filter(|&it| it != NONE);
        let mut nodes: Vec<u32> = std::iter::successors(Some(end), back).collect();
        nodes.reverse();
        nodes
    }

    /// The way from a point to the surface nearest to another, or as near to that as there is one.
    /// `up` is that of a creature at `from`, or zero. `None` if the map has nowhere to stand.
    pub fn path(&mut self, map: &SurfaceMap, (from, up): (Vec3, Vec3), to: Vec3) -> Option<Path> {
        let (graph, start, goal) = (&map.graph, map.locate(from, up)?, map.locate(to, Vec3::ZERO)?);
        let is_joined = |node: u32| graph.island(node) == graph.island(start) && map.is_open(node);
        let aim = if is_joined(goal) { goal } else { graph.nearest(to, false, is_joined)? };
        let target = graph.nodes[aim as usize].point;
        let (mut end, mut gap) = (start, f32::INFINITY);
        self.begin(map, [start]);
        while let Some(node) =
            self.settle(map, false, |point| GREED * map.least * point.distance(target))
        {
            let distance = if node == aim {
                -1.0
            } else {
                graph.nodes[node as usize].point.distance_squared(to)
            };
            (end, gap) = if distance < gap { (node, distance) } else { (end, gap) };
            if node == aim {
                break;
            }
        }
        Some(Path::along(map, &self.way_to(end), [from, to], end == goal))
    }

    /// A way of about `distance` metres from a point, through places that a `threat` would reach later.
    pub fn escape(
        &mut self,
        map: &SurfaceMap,
        (from, up): (Vec3, Vec3),
        threat: Vec3,
        distance: f32,
    ) -> Option<Path> {
        let (start, danger) = (map.locate(from, up)?, map.locate(threat, Vec3::ZERO)?);
        let (mut end, mut best) = (start, 0.0);
        self.begin(map, [danger, start]);
        while let Some(node) = self.settle(map, false, |_| 0.0) {
            let Mark { cost, source, .. } = self.marks[node as usize];
            let safety = map.graph.nodes[node as usize].point.distance(threat) + cost;
            if cost > distance * map.least {
                break;
            } else if source == 1 && safety > best {
                (end, best) = (node, safety);
            }
        }
        Some(Path::along(map, &self.way_to(end), [from, map.graph.nodes[end as usize].point], true))
    }
}
