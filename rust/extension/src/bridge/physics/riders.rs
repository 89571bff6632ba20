//! Crawlers that climb on each other. One passes through those that it carries, so that no two can
//! each ride the other.

use godot::prelude::*;
use std::cell::RefCell;
use std::collections::HashMap;

/// What others need to know of a crawler.
#[derive(Clone, Copy, Default)]
pub(super) struct CrawlerStatus {
    /// The crawler that it stands on.
    pub mount: Option<InstanceId>,
    /// How fast it is walking, in m/s.
    pub speed: f32,
    /// Its ride height, in metres.
    pub height: f32,
}

thread_local! {
    /// Only of crawlers that have touched another, or been touched.
    static KNOWN: RefCell<HashMap<InstanceId, CrawlerStatus>> = RefCell::default();
}

/// The crawler that `body` hangs under, if any.
pub(super) fn crawler_of(body: &Node) -> Option<InstanceId> {
    std::iter::successors(body.get_parent(), |node| node.get_parent())
        .find(|node| node.is_class("SurfaceCrawler3D"))
        .map(|crawler| crawler.instance_id())
}

/// Records a crawler's status, if it rides another or has been asked about.
#[inline]
pub(super) fn announce(crawler: InstanceId, status: CrawlerStatus) {
    KNOWN.with_borrow_mut(|known| {
        if status.mount.is_some() || (!known.is_empty() && known.contains_key(&crawler)) {
            known.insert(crawler, status);
        }
    });
}

/// Call when a crawler leaves the tree.
pub(super) fn forget(crawler: InstanceId) {
    KNOWN.with_borrow_mut(|known| known.remove(&crawler));
}

/// A crawler's last status. Asking has it recorded from the crawler's next tick on.
pub(super) fn status_of(crawler: InstanceId) -> CrawlerStatus {
    KNOWN.with_borrow_mut(|known| *known.entry(crawler).or_default())
}

/// Whether `rider` stands on `mount`, or on one that does.
pub(super) fn rides(rider: InstanceId, mount: InstanceId) -> bool {
    KNOWN.with_borrow(|known| {
        let under = |crawler: &InstanceId| known.get(crawler)?.mount;
        std::iter::successors(under(&rider), under).take(known.len()).any(|below| below == mount)
    })
}
