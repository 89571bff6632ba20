//! How a creature gets its map from the node that its `surface_map` names.

use super::map::SkitterSurfaceMap3D;
use super::needs::{MapSize, Needs};
use super::variant::{BakeUrgency, FittedMap};
use crate::bridge::convert::Placement;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::report::Reporter;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::world::nav::SurfaceMap;
use std::sync::Arc;

/// No map is baked for a creature in this many first ticks, in which its legs are measured.
const SETTLING_TICKS: u32 = 3;
/// Seconds of game time after which the game waits for a map that is being baked for a creature.
const MAX_PROVISIONAL_TIME: f32 = 5.0;

/// Follows a node's `surface_map` property.
#[derive(Default)]
pub struct MapRef {
    node: NodeRef,
    /// The size of map that its creature last needed.
    size: Option<MapSize>,
    /// The ticks for which it has needed that size.
    ticks_at_size: u32,
    /// The seconds for which it has made do with a map that does not fit.
    provisional_time: f32,
}

/// A map for one creature.
pub struct Guide {
    /// With the costs for that creature.
    pub map: Arc<SurfaceMap>,
    /// The map's place in the world.
    pub frame: Transform,
    /// Whether one that fits better is on its way.
    pub is_provisional: bool,
}

impl MapRef {
    /// Call in each tick. `None` unless `path` leads to a map that has been baked.
    pub fn get(
        &mut self,
        from: &Node,
        path: &NodePath,
        needs: &Needs,
        delta: f32,
        reporter: &mut Reporter,
    ) -> Option<Guide> {
        if path.is_empty() {
            return None;
        }
        let Some(mut node) = self.map_node(from, path) else {
            reporter.problem("`surface_map` does not lead to a SkitterSurfaceMap3D, so no path is found. Point it at one, or clear it.");
            return None;
        };
        let frame = Placement::of(node.get_global_transform())?.pose;
        self.count_tick(needs.size);
        let fitted = node.bind_mut().fitted_map(needs, self.urgency());
        if fitted.is_none() && !node.bind().is_baking() {
            reporter.problem("its `surface_map` has not been baked, so no path is found. Press Bake on that, or call its `bake`.");
        }
        let FittedMap { map, is_provisional } = fitted?;
        self.provisional_time = if is_provisional { self.provisional_time + delta } else { 0.0 };
        Some(Guide { map, frame, is_provisional })
    }

    fn map_node(&mut self, from: &Node, path: &NodePath) -> Option<Gd<SkitterSurfaceMap3D>> {
        if self.node.get().is_none() {
            self.node = NodeRef::find(from, path);
        }
        self.node.get()?.clone().try_cast().ok()
    }

    fn count_tick(&mut self, needed: MapSize) {
        if !self.size.is_some_and(|size| size.serves(&needed)) {
            self.size = Some(needed);
            self.ticks_at_size = 0;
        }
        self.ticks_at_size = self.ticks_at_size.saturating_add(1);
    }

    fn urgency(&self) -> BakeUrgency {
        if self.ticks_at_size <= SETTLING_TICKS {
            BakeUrgency::NotYet
        } else if self.provisional_time < MAX_PROVISIONAL_TIME {
            BakeUrgency::Background
        } else {
            BakeUrgency::Blocking
        }
    }
}
