//! Procedural animation with no engine attached: IK, gaits, crawling, aiming, tracks and swarms.
//!
//! To walk a model, find its [`Rig`], make a [`Creature`] of that, [`tick`](Creature::tick) it in
//! your [`World`], and read its [`Pose`]. `examples/walk.rs` does so. The names at the top of the
//! crate are all that this takes; the modules hold the solvers that they are made of.
//!
//! Units are metres, seconds and radians. A creature's own +Y is up and its −Z is forward.
//! L is the length of one leg. Geometry is seen only through [`World`].
//! Once a creature is set up, stepping it allocates nothing.

// Each folder imports only from those above it.
pub mod base;

pub mod world;

pub mod rig;

pub mod pose;

pub mod solve;

pub mod weapon;

pub mod locomote;

pub mod creature;

pub mod clip_set;

pub mod crowd;

pub mod tracks;

pub use base::transform::Transform;
pub use creature::{Creature, Part};
/// The version of glam whose types this crate takes.
pub use glam;
pub use locomote::crawl::Drive;
pub use pose::Pose;
pub use rig::analyse::{Hints, Reading, SkinnedModel};
pub use rig::{Bone, BoneWeight, Rig, Skin, SkinVertex};
pub use world::geometry::World;
pub use world::hit::{Hit, SurfaceId};
