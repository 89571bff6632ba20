//! The one-way links between nodes that drops and jumps make.

use glam::Vec3;

#[derive(Clone, Copy, Debug)]
pub(super) struct LeapLink {
    pub from: u32,
    pub to: u32,
    /// At take-off, in m/s. It is zero for a drop.
    pub velocity: Vec3,
    /// The metres of walking that it counts for.
    pub length: f32,
}

/// The same links in two orders, so that either end can be looked up.
#[derive(Debug, Default)]
pub(super) struct LeapLinks {
    by_start: Vec<LeapLink>,
    by_end: Vec<LeapLink>,
}

impl LeapLinks {
    /// The links must be sorted by the nodes that they start from.
    pub fn new(by_start: Vec<LeapLink>) -> Self {
        let mut by_end = by_start.clone();
        by_end.sort_by_key(|link| link.to);
        Self { by_start, by_end }
    }

    #[inline]
    pub fn leaving(&self, node: u32) -> &[LeapLink] {
        equal_range(&self.by_start, node, |link| link.from)
    }

    #[inline]
    pub fn arriving(&self, node: u32) -> &[LeapLink] {
        equal_range(&self.by_end, node, |link| link.to)
    }

    #[inline]
    pub fn between(&self, from: u32, to: u32) -> Option<&LeapLink> {
        self.leaving(from).iter().find(|link| link.to == to)
    }

    pub fn all(&self) -> &[LeapLink] {
        &self.by_start
    }

    pub fn is_empty(&self) -> bool {
        self.by_start.is_empty()
    }
}

/// The links whose `key` is `node`, of ones that are sorted by that.
#[inline]
fn equal_range(links: &[LeapLink], node: u32, key: impl Fn(&LeapLink) -> u32) -> &[LeapLink] {
    let rest = &links[links.partition_point(|link| key(link) < node)..];
    let count = rest.iter().take_while(|link| key(link) == node).count();
    &rest[..count]
}
