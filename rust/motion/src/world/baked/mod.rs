//! Static geometry, baked so that any thread can cast short rays at it quickly.

mod builder;
mod faces;
mod ground;
mod heights;
mod nearby;
mod node;
mod ray;
mod round;
mod solid;
mod tree;
mod triangles;
mod triangulate;

pub use builder::GroundBuilder;
pub(crate) use faces::{ConvexSolid, Face};
pub use ground::Ground;
pub(crate) use nearby::Nearby;
pub use solid::{GroundError, MAX_TRIANGLES, Solid};
