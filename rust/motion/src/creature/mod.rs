//! One creature: what steers it, what moves its root, its feet and its body, and how it is posed.
//!
//! [`Creature`] is all of that. A swarm keeps its members' feet in arrays of its own, so they have only
//! the [`Locomotion`] inside it.

mod build;
pub mod condition;
mod conduct;
mod frames;
mod hold;
mod locomotion;
mod overlay;
mod posing;
pub mod snapshot;
pub(crate) mod stored;
mod stored_conduct;
pub mod trial;
mod upright;
mod walker;
mod whole_body;

pub use build::{BodyParams, Build, BuildError, Mounting, PosedModel, hips_of, legless_rig};
pub use conduct::{ActionSettings, Conduct, ConductEvent, MAX_ACTION_TIME};
pub use frames::{Frames, TickFrame};
pub use hold::{HoldTimer, Update};
pub use locomotion::{Locomotion, Walk};
pub use posing::{LegRequest, Part};
pub use walker::Creature;
