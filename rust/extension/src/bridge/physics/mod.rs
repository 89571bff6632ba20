//! The engine's physics, as the core's [`World`](skitter_motion::World).

mod caster;
mod gravity;
mod probe;
mod rays;
mod relay;
mod riders;
mod surfaces;

pub use gravity::gravity_at;
pub use probe::{CastRay, Probe};
pub use rays::Rays;
pub use surfaces::{collider, share_surfaces, surface_of};
