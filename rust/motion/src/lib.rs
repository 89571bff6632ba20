//! Procedural animation with no engine attached: IK, gaits, crawling, aiming, tracks and swarms.
//!
//! Units are metres, seconds and radians. A creature's own +Y is up and its −Z is forward.
//! L is the length of one leg. Geometry is seen only through [`World`].
//! Once a creature is set up, stepping it allocates nothing.

pub mod aim;
pub mod anatomy;
pub mod body_plan;
mod bones;
pub mod crawl;
pub mod gait;
pub mod grounding;
pub mod ik;
mod lanes;
mod math;
mod plausible;
mod pose;
pub mod prefetch;
mod random;
pub mod snapshot;
mod spring;
pub mod swarm;
pub mod tracks;
mod world;

pub use bones::Bones;
/// The version of glam whose types this crate takes.
pub use glam;
pub use pose::Pose;
pub use world::{Hit, SurfaceId, World};
