//! Paths over floors, walls and ceilings.
//!
//! Space is cut into cubic cells. A cell is free if its centre is a radius from all geometry, and a
//! free cell beside one that is not is a node, which stands for the nearest point of a surface. So
//! the nodes are the places of a ball that rolls over the level. Seams, overlaps and gaps that are too
//! tight need no rules of their own. All is in the map's space, whose −Y is down.
//!
//! A bake finds the nodes, as [`Surfaces`]. A [`Graph`] joins them, and a [`SurfaceMap`] adds their
//! costs. A [`Search`] of that gives one creature a [`Path`], and a [`FlowField`] steers a swarm.

mod ability;
mod bake;
mod chunk_index;
mod connect;
mod costs;
mod field;
mod follow;
mod frontier;
mod graph;
mod grid;
mod islands;
mod leaps;
mod links;
mod outskirts;
mod patches;
mod path;
mod polyline;
mod rasterize;
mod search;
pub(crate) mod stored;
mod straighten;
mod surfaces;
mod waypoint;

pub use ability::Ability;
pub use bake::{BakeError, BakeProgress};
pub use costs::{CostVolume, Costs, IMPASSABLE, SlopeCosts, SurfaceMap};
pub use field::{FieldProgress, Flow, FlowField};
pub use follow::{heading, is_climb};
pub use graph::Graph;
pub use leaps::Leaps;
pub use path::Path;
pub use search::Search;
pub use surfaces::Surfaces;
pub use waypoint::Waypoint;
