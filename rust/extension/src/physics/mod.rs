//! The engine's physics, as the core's [`World`](skitter_motion::World).

mod caster;
mod gravity;
mod probe;
mod surfaces;

pub use probe::{CastRay, Probe};
pub use surfaces::{collider, surface_of};
