//! Which nodes of a map can be reached from which, without a search.

use super::graph::Graph;

/// The island of a node that is closed.
const CLOSED: u32 = u32::MAX;

/// An island is a set of open nodes that edges join. Leaps lead one way from island to island.
#[derive(Debug, Default)]
pub(super) struct Islands {
    of_node: Vec<u32>,
    count: usize,
    /// Sorted, with no repeats.
    crossings: Vec<Crossing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    from: u32,
    to: u32,
}

/// The nodes that can be reached from one.
pub(super) struct Reach<'a> {
    islands: &'a Islands,
    /// For each island.
    is_reached: Vec<bool>,
}

impl Reach<'_> {
    pub fn contains(&self, node: u32) -> bool {
        let island = self.islands.of_node[node as usize];
        island != CLOSED && self.is_reached[island as usize]
    }
}

impl Islands {
    /// Finds them by flood fill.
    pub fn new(graph: &Graph, is_open: impl Fn(u32) -> bool) -> Self {
        let mut of_node = vec![CLOSED; graph.node_count()];
        let mut count = 0;
        let mut open = Vec::new();
        for first in (0..graph.node_count() as u32).filter(|&node| is_open(node)) {
            if of_node[first as usize] != CLOSED {
                continue;
            }
            of_node[first as usize] = count;
            open.push(first);
            while let Some(node) = open.pop() {
                for edge in graph.edges(node) {
                    if of_node[edge.to as usize] == CLOSED && is_open(edge.to) {
                        of_node[edge.to as usize] = count;
                        open.push(edge.to);
                    }
                }
            }
            count += 1;
        }
        let island = |node: u32| of_node[node as usize];
        let links = graph.links.all().iter();
        let mut crossings: Vec<Crossing> = links
            .map(|link| Crossing { from: island(link.from), to: island(link.to) })
            .filter(|it| it.from != it.to && it.from != CLOSED && it.to != CLOSED)
            .collect();
        crossings.sort_unstable();
        crossings.dedup();
        Self { of_node, count: count as usize, crossings }
    }

    /// Whether two open nodes are on one island.
    pub fn joins(&self, first: u32, second: u32) -> bool {
        self.of_node[first as usize] == self.of_node[second as usize]
    }

    /// `start` must be open.
    pub fn reach_from(&self, start: u32) -> Reach<'_> {
        let mut is_reached = vec![false; self.count];
        let mut open = vec![self.of_node[start as usize]];
        while let Some(island) = open.pop() {
            if !std::mem::replace(&mut is_reached[island as usize], true) {
                let later =
                    &self.crossings[self.crossings.partition_point(|it| it.from < island)..];
                open.extend(later.iter().take_while(|it| it.from == island).map(|it| it.to));
            }
        }
        Reach { islands: self, is_reached }
    }
}
