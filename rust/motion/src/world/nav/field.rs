//! A flow field: the direction from every node to the nearest of several targets.
//!
//! It is one Dijkstra search outward from the targets, so its cost does not depend on the number of
//! creatures. The search advances a little in each tick, while the last finished one stays in use.

use super::costs::SurfaceMap;
use super::follow::{heading, is_climb};
use super::frontier::NodeRecord;
use super::links::LeapLink;
use super::search::{Search, SearchDirection};
use super::waypoint::Waypoint;
use arrayvec::ArrayVec;
use glam::Vec3;
use std::sync::Arc;

/// How many waypoints a creature steers by.
const LOOK_AHEAD: usize = 4;
/// A leap is taken though it costs this many radii more, or a crowd would queue for the best one.
const LEAP_TOLERANCE: f32 = 3.0;

/// Steers any number of creatures to the nearest of some targets. All is in the map's space.
#[derive(Debug, Default)]
pub struct FlowField {
    /// The last search that was finished.
    ready: TargetSearch,
    /// The search that is under way, if `is_searching`.
    next: TargetSearch,
    is_searching: bool,
    /// The number of nodes that `next` has settled.
    settled: u32,
    /// The progress to restore, once it is given a map.
    resumed: Option<FieldProgress>,
}

/// How far a field has come. With the same map, that gives the same field again.
#[derive(Clone, Debug, Default)]
pub struct FieldProgress {
    /// The number of nodes in the map, which tells most others from it.
    pub(super) nodes: u32,
    /// The targets of the field in use, and of the one under way.
    pub(super) ready: Option<Vec<u32>>,
    pub(super) next: Option<Vec<u32>>,
    pub(super) settled: u32,
}

/// What a field says of one place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flow {
    /// Along the surface, toward the target.
    pub way: Vec3,
    /// The cost from here.
    pub cost: f32,
    pub leap: Option<Vec3>,
    pub climbs: bool,
}

impl FlowField {
    /// What to save, for [`resume`](Self::resume).
    pub fn progress(&self) -> FieldProgress {
        if let Some(resumed) = &self.resumed {
            return resumed.clone();
        }
        let map = self.next.map.as_ref().or(self.ready.map.as_ref());
        FieldProgress {
            nodes: map.map_or(0, |map| map.graph.node_count() as u32),
            ready: self.ready.map.is_some().then(|| self.ready.targets.clone()),
            next: self.is_searching.then(|| self.next.targets.clone()),
            settled: self.settled,
        }
    }

    /// Makes the next [`advance`](Self::advance) start from saved progress.
    pub fn resume(&mut self, progress: FieldProgress) {
        self.resumed = Some(progress);
    }

    /// Settles at most `budget` nodes. It starts again once it is done, if the map or a target has changed.
    pub fn advance(
        &mut self,
        map: &Arc<SurfaceMap>,
        targets: impl Iterator<Item = Vec3>,
        budget: usize,
    ) {
        if let Some(progress) = self.resumed.take() {
            self.catch_up(map, progress);
        }
        if !self.is_searching {
            self.next.targets.clear();
            self.next.targets.extend(targets.filter_map(|target| map.locate(target, Vec3::ZERO)));
            if self.ready.is_for(map, &self.next.targets) {
                return;
            }
            self.next.begin(map);
            self.settled = 0;
            self.is_searching = true;
        }
        self.settled = self.settled.saturating_add(budget as u32);
        let is_finished = self.next.settle(budget);
        if is_finished {
            std::mem::swap(&mut self.ready, &mut self.next);
            self.next.map = None;
            self.is_searching = false;
        }
    }

    /// The flow for a creature at `point`, on a surface whose normal is `up`. `None` off the map, and
    /// where no target can be reached.
    #[inline]
    pub fn at(&self, point: Vec3, up: Vec3) -> Option<Flow> {
        // What the new search has settled is right already.
        let fresh = if self.is_searching { self.next.flow_at(point, up) } else { None };
        fresh.or_else(|| self.ready.flow_at(point, up))
    }

    /// Repeats the saved searches, as far as they had come, unless they were for another map.
    fn catch_up(&mut self, map: &Arc<SurfaceMap>, progress: FieldProgress) {
        let node_count = map.graph.node_count() as u32;
        let fits_map = |targets: &Vec<u32>| {
            progress.nodes == node_count && targets.iter().all(|&node| node < node_count)
        };
        match progress.ready.filter(fits_map) {
            Some(targets) if self.ready.is_for(map, &targets) => {}
            Some(targets) => {
                self.ready.targets = targets;
                self.ready.begin(map);
                self.ready.settle(usize::MAX);
            }
            None => self.ready.map = None,
        }
        self.is_searching = false;
        self.next.map = None;
        if let Some(targets) = progress.next.filter(fits_map) {
            self.next.targets = targets;
            self.next.begin(map);
            self.next.settle(progress.settled as usize);
            self.settled = progress.settled;
            self.is_searching = true;
        }
    }
}

/// One search outward from some targets. Each node's parent is its next step toward them.
#[derive(Debug, Default)]
struct TargetSearch {
    /// `None` while it is not in use.
    map: Option<Arc<SurfaceMap>>,
    targets: Vec<u32>,
    search: Search,
}

impl TargetSearch {
    fn is_for(&self, map: &Arc<SurfaceMap>, targets: &[u32]) -> bool {
        self.targets == targets && self.map.as_ref().is_some_and(|own| Arc::ptr_eq(own, map))
    }

    fn begin(&mut self, map: &Arc<SurfaceMap>) {
        self.search.begin(map, self.targets.iter().copied());
        self.map = Some(map.clone());
    }

    /// Settles at most `budget` nodes, and returns whether it ran out of them.
    fn settle(&mut self, budget: usize) -> bool {
        let Some(map) = &self.map else { return true };
        for _ in 0..budget {
            if self.search.settle_next(map, SearchDirection::ToStarts, |_| 0.0).is_none() {
                return true;
            }
        }
        false
    }

    #[inline]
    fn flow_at(&self, point: Vec3, up: Vec3) -> Option<Flow> {
        let map = self.map.as_ref()?;
        let graph = &map.graph;
        let node = graph.node_under(point, up)?;
        let record = self.search.settled(node)?;
        let ahead = self.waypoints_from(map, node);
        Some(Flow {
            way: heading(ahead.iter().copied(), point, up, graph.radius),
            cost: record.cost,
            leap: self.leap_from(map, node, record).map(|link| link.velocity),
            climbs: is_climb(ahead.iter().copied(), point, up, graph.radius),
        })
    }

    /// The first few waypoints from a node toward its target, up to any leap.
    #[inline]
    fn waypoints_from(&self, map: &SurfaceMap, node: u32) -> ArrayVec<Waypoint, LOOK_AHEAD> {
        let next_on_foot = |&node: &u32| {
            let next = self.search.settled(node)?.parent()?;
            map.leap_between(node, next).is_none().then_some(next)
        };
        let nodes = std::iter::successors(Some(node), next_on_foot).take(LOOK_AHEAD);
        nodes.map(|node| map.graph.waypoint(node)).collect()
    }

    /// The leap that the cheapest path takes from a node, or else one that is nearly as good.
    #[inline]
    fn leap_from<'a>(
        &self,
        map: &'a SurfaceMap,
        node: u32,
        record: &NodeRecord,
    ) -> Option<&'a LeapLink> {
        let graph = &map.graph;
        let is_good_enough = |link: &&LeapLink| {
            let Some(landing) = self.search.settled(link.to) else { return false };
            let is_cheap = landing.cost + link.length < record.cost + LEAP_TOLERANCE * graph.radius;
            let makes_progress = landing.cost + graph.radius < record.cost;
            is_cheap && makes_progress
        };
        let best = record.parent().and_then(|next| map.leap_between(node, next));
        best.or_else(|| map.leaps_from(node).find(is_good_enough))
    }
}
