//! The one-way links between nodes that drops and jumps make.

use glam::Vec3;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(super) struct LeapLink {
    pub from: u32,
    pub to: u32,
    /// At take-off, in m/s. It is zero for a drop.
    pub velocity: Vec3,
    /// The metres of walking that it counts for.
    pub length: f32,
    /// The least `max_drop` with which it is taken, in metres.
    pub fall: f32,
}

/// The same links in two orders, so that either end can be looked up.
#[derive(Debug, Default)]
pub(super) struct LeapLinks {
    by_start: Vec<LeapLink>,
    by_end: Vec<LeapLink>,
    /// `None` if there are no links.
    least_fall: Option<f32>,
}

impl LeapLinks {
    /// The links must be sorted by the nodes that they start from.
    pub fn new(by_start: Vec<LeapLink>) -> Self {
        let mut by_end = by_start.clone();
        by_end.sort_by_key(|link| link.to);
        let least_fall = by_start.iter().map(|link| link.fall).reduce(f32::min);
        Self { by_start, by_end, least_fall }
    }

    #[inline]
    pub fn leaving(&self, node: u32) -> &[LeapLink] {
        equal_range(&self.by_start, node, |link| link.from)
    }

    #[inline]
    pub fn arriving(&self, node: u32) -> &[LeapLink] {
        equal_range(&self.by_end, node, |link| link.to)
    }

    /// Those that leave any of these nodes.
    pub fn leaving_any(&self, nodes: Range<u32>) -> &[LeapLink] {
        let first_from = |node: u32| self.by_start.partition_point(|link| link.from < node);
        &self.by_start[first_from(nodes.start)..first_from(nodes.end)]
    }

    /// The least `max_drop` with which any is taken.
    #[inline]
    pub fn least_fall(&self) -> f32 {
        self.least_fall.unwrap_or(f32::INFINITY)
    }
}

/// The links whose `key` is `node`, of ones that are sorted by that.
#[inline]
fn equal_range(links: &[LeapLink], node: u32, key: impl Fn(&LeapLink) -> u32) -> &[LeapLink] {
    let rest = &links[links.partition_point(|link| key(link) < node)..];
    let count = rest.iter().take_while(|link| key(link) == node).count();
    &rest[..count]
}
