//! The map of a level's surfaces, and what steers by one.

mod baking;
mod data;
mod map;

pub use map::SkitterSurfaceMap3D;

use crate::bridge::convert::Placement;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::report::Reporter;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::world::nav::{Search, SurfaceMap};
use std::cell::RefCell;
use std::sync::Arc;

thread_local! {
    static SEARCH: RefCell<Search> = RefCell::default();
}

/// Lends the memory that all searches on this thread share.
pub fn with_search<T>(work: impl FnOnce(&mut Search) -> T) -> T {
    SEARCH.with_borrow_mut(work)
}

/// Follows a node's `surface_map` property.
#[derive(Default)]
pub struct MapRef(NodeRef);

impl MapRef {
    /// The map and its place in the world, if `path` leads to one that has been baked.
    pub fn get(
        &mut self,
        from: &Node,
        path: &NodePath,
        reporter: &mut Reporter,
    ) -> Option<(Arc<SurfaceMap>, Pose)> {
        if path.is_empty() {
            return None;
        } else if self.0.get().is_none() {
            self.0 = NodeRef::find(from, path);
        }
        let Some(mut node) =
            self.0.get().and_then(|it| it.clone().try_cast::<SkitterSurfaceMap3D>().ok())
        else {
            reporter.problem("`surface_map` does not lead to a SkitterSurfaceMap3D, so no path is found. Point it at one, or clear it.");
            return None;
        };
        let frame = Placement::of(node.get_global_transform())?.pose;
        let map = node.bind_mut().current();
        if map.is_none() && !node.bind().is_baking() {
            reporter.problem("its `surface_map` has not been baked, so no path is found. Press Bake on that, or call its `bake`.");
        }
        Some((map?, frame))
    }
}
