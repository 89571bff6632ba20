//! What a search has reached, whether it goes over nodes or over patches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The parent of a start.
const NO_PARENT: u32 = u32::MAX;

/// What a search knows of one node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeRecord {
    /// The `stamp` of the search that has reached it, plus one once that has settled it.
    stamp: u32,
    /// The cost from the start.
    pub cost: f32,
    parent: u32,
    /// The index of the start that it was reached from.
    pub source: u32,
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

/// A search's memory, which later searches use again.
#[derive(Debug, Default)]
pub(super) struct Frontier {
    records: Vec<NodeRecord>,
    /// An even number that differs for each search, so that `records` need not be cleared.
    stamp: u32,
    open: BinaryHeap<Reverse<OpenNode>>,
    /// The nodes that all its searches have settled.
    pub settled_count: u64,
}

impl Frontier {
    /// Forgets the last search, and starts one from these of `count` nodes.
    pub fn begin(&mut self, count: usize, starts: impl IntoIterator<Item = u32>) {
        self.stamp = self.stamp.wrapping_add(2);
        if self.stamp == 0 {
            // The stamps have wrapped round, so old records could pass for new ones.
            self.records = Vec::new();
            self.stamp = 2;
        }
        self.records.resize(self.records.len().max(count), NodeRecord::default());
        self.open.clear();
        for (source, node) in (0..).zip(starts) {
            self.records[node as usize] =
                NodeRecord { stamp: self.stamp, cost: 0.0, parent: NO_PARENT, source };
            self.open.push(Reverse(OpenNode::new(node, 0.0)));
        }
    }

    /// The record of a node that has been reached.
    #[inline]
    pub fn record(&self, node: u32) -> &NodeRecord {
        &self.records[node as usize]
    }

    /// A node's record, once it is final.
    #[inline]
    pub fn settled(&self, node: u32) -> Option<&NodeRecord> {
        self.records.get(node as usize).filter(|record| record.stamp == self.stamp + 1)
    }

    /// Takes the cheapest open node, and marks it as settled.
    #[inline]
    pub fn pop_cheapest(&mut self) -> Option<u32> {
        loop {
            let Reverse(entry) = self.open.pop()?;
            let record = &mut self.records[entry.node() as usize];
            // A node is in the heap once for each time that its cost has fallen.
            if record.stamp == self.stamp {
                record.stamp = self.stamp + 1;
                self.settled_count += 1;
                return Some(entry.node());
            }
        }
    }

    /// Reaches a node that is not settled from `parent`, unless it has been at no more than this
    /// `cost`. `remaining` estimates the cost from there on.
    #[inline]
    pub fn reach(&mut self, node: u32, parent: u32, cost: f32, remaining: impl FnOnce() -> f32) {
        let old = self.record(node);
        let old_cost = if old.stamp == self.stamp { old.cost } else { f32::INFINITY };
        if cost < old_cost {
            let source = self.record(parent).source;
            self.records[node as usize] = NodeRecord { stamp: self.stamp, cost, parent, source };
            self.open.push(Reverse(OpenNode::new(node, cost + remaining())));
        }
    }

    /// Appends the nodes from a start to `end`.
    pub fn trace(&self, end: u32, nodes: &mut Vec<u32>) {
        let first = nodes.len();
        nodes.extend(std::iter::successors(Some(end), |&node| self.record(node).parent()));
        nodes[first..].reverse();
    }
}
