//! Paths over floors, walls and ceilings.
//!
//! Space is cut into cubic cells. A cell is free if its centre is a radius from all geometry, and a
//! free cell beside one that is not is a node, which stands for the nearest point of a surface. So
//! the nodes are the places of a ball that rolls over the level. Seams, overlaps and gaps that are too
//! tight need no rules of their own. All is in the map's space, whose −Y is down.

mod bake;
mod costs;
mod field;
mod graph;
mod links;
mod path;
mod polyline;
mod rasterize;
mod search;
mod straighten;
mod surfaces;
mod threads;

pub use bake::{BakeError, Progress};
pub use costs::{Costs, IMPASSABLE, SurfaceMap};
pub use field::{Flow, FlowField};
pub use graph::Graph;
pub use links::Leaps;
pub use path::{Path, Waypoint, heading, is_climb};
pub use search::Search;
pub use surfaces::{MAX_NODES, Surfaces};
