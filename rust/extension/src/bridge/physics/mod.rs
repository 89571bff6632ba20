//! The engine's physics, as the core's [`World`](skitter_motion::World).

mod caster;
mod gravity;
mod probe;
mod relay;
mod riders;
mod surfaces;

pub use gravity::gravity_at;
pub use probe::{CastRay, Probe};
pub use relay::Relay;
pub use surfaces::{collider, share_surfaces, surface_of};
