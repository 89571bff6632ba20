//! The way from every node to the nearest of several targets. It is worked out a little in each
//! tick, while the last one stays in use.

use super::costs::SurfaceMap;
use super::links::Link;
use super::path::{heading, is_climb};
use super::search::{NONE, Search};
use arrayvec::ArrayVec;
use glam::Vec3;
use std::sync::Arc;

/// How many steps ahead a creature looks.
const FORESIGHT: usize = 4;
/// A leap is taken though it costs this many radii more, or a crowd would queue for the best one.
const SPREAD: f32 = 3.0;

#[derive(Debug, Default)]
struct Layer {
    map: Option<Arc<SurfaceMap>>,
    targets: Vec<u32>,
    search: Search,
}

#[derive(Debug, Default)]
pub struct FlowField {
    ready: Layer,
    next: Layer,
    is_searching: bool,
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
    /// Settles at most `budget` nodes. It starts again once it is done, if the map or a target has changed.
    pub fn advance(
        &mut self,
        map: &Arc<SurfaceMap>,
        targets: impl Iterator<Item = Vec3>,
        budget: usize,
    ) {
        if !self.is_searching {
            self.next.targets.clear();
            self.next.targets.extend(targets.filter_map(|target| map.locate(target, Vec3::ZERO)));
            if self.next.targets == self.ready.targets
                && self.ready.map.as_ref().is_some_and(|it| Arc::ptr_eq(it, map))
            {
                return;
            }
            self.next.search.begin(map, self.next.targets.iter().copied());
            (self.next.map, self.is_searching) = (Some(map.clone()), true);
        }
        let Layer { map: Some(map), search, .. } = &mut self.next else { return };
        if (0..budget).any(|_| search.settle(map, true, |_| 0.0).is_none()) {
            std::mem::swap(&mut self.ready, &mut self.next);
            (self.next.map, self.is_searching) = (None, false);
        }
    }

    /// `None` off the map, and where no target can be reached.
    #[inline]
    pub fn at(&self, point: Vec3, up: Vec3) -> Option<Flow> {
        // What the new search has settled is right already.
        let fresh = Some(&self.next).filter(|_| self.is_searching).and_then(|it| it.at(point, up));
        fresh.or_else(|| self.ready.at(point, up))
    }
}

impl Layer {
    #[inline]
    fn at(&self, point: Vec3, up: Vec3) -> Option<Flow> {
        let graph = &self.map.as_ref()?.graph;
        let node = graph.node_under(point, up)?;
        let mark = self.search.settled(node)?;
        let link = |from: u32, to: u32| graph.links.from(from).iter().find(|link| link.to == to);
        let onward = |&node: &u32| {
            Some(self.search.settled(node)?.parent)
                .filter(|&next| next != NONE && link(node, next).is_none())
        };
        let ahead = std::iter::successors(Some(node), onward).take(FORESIGHT);
        let ahead: ArrayVec<_, FORESIGHT> = ahead.map(|node| graph.waypoint(node)).collect();
        let climbs = is_climb(ahead.iter().copied(), (point, up), graph.radius);
        let is_good = |link: &&Link| {
            self.search.settled(link.to).is_some_and(|end| {
                end.cost + link.length < mark.cost + SPREAD * graph.radius
                    && end.cost + graph.radius < mark.cost
            })
        };
        let leap = link(node, mark.parent)
            .or_else(|| graph.links.from(node).iter().find(is_good))
            .map(|link| link.velocity);
        Some(Flow {
            way: heading(ahead.into_iter(), (point, up), graph.radius),
            cost: mark.cost,
            leap,
            climbs,
        })
    }
}
