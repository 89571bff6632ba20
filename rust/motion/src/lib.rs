//! Procedural animation with no engine attached: leg IK, gaits and surface crawling.
//!
//! Units are metres, seconds and radians. A creature's own +Y is up and its −Z is forward.
//! L is the length of one leg. Geometry is seen only through [`World`].
//! Once a creature is set up, stepping it allocates nothing.

pub mod crawl;
pub mod gait;
pub mod ik;
mod math;
mod pose;
mod random;
pub mod snapshot;
mod spring;
mod world;

pub use pose::Pose;
pub use world::{Hit, SurfaceId, World};
