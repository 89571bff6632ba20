//! Decides who steps, when and where, from nothing but the way that the body is seen to move.

mod foot;
mod foothold;
mod motion;
pub mod natural;
mod pattern;
mod posture;
mod rig;
mod ripple;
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
pub(crate) use ripple::Ripple;
pub use settings::{GaitSettings, PostureSettings, Schedule};
pub(crate) use tick::{Gait, Started};
pub use walker::{BodyInput, FootEvent, Walker};

use crate::rig::{MAX_LEGS, MIN_LEGS};
