//! Decides who steps, when and where, from nothing but the way that the body is seen to move.

mod anchor;
mod foot;
mod foothold;
mod motion;
mod pattern;
mod posture;
mod rig;
mod schedule;
mod settings;
mod stride;
mod swing;
mod tick;
mod walker;

pub use foot::Foot;
pub use foothold::FootholdQuery;
pub use pattern::{Footfall, Pattern};
pub use rig::{LegLayout, RigError, Search, WalkerRig};
pub use settings::{GaitSettings, PostureSettings, Schedule};
pub(crate) use tick::Gait;
pub use walker::{BodyInput, FootEvent, Walker};

/// The fewest legs that a rig can have.
pub const MIN_LEGS: usize = 2;
/// The most legs that a rig can have.
pub const MAX_LEGS: usize = 32;
