//! The engine's physics, as the core's [`World`](skitter_motion::World).

mod caster;
mod engine;
mod gravity;
mod landmark;
mod probe;
mod rays;
mod relay;
mod remains;
mod riders;
mod surfaces;

pub use engine::{is_jolt, mirrors_world_boundaries};
pub use gravity::{override_of, pull_of, usual_gravity};
pub use landmark::{find_landmark, landmark_at, landmark_of, movement_of};
pub use probe::{CastRay, Probe};
pub use rays::Rays;
pub use remains::{FITTED_SCALE, SEVERED_PART};
pub use surfaces::{collider, share_surfaces, surface_of};
