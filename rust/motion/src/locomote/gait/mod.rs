//! Decides which foot steps, when and where, from nothing but the observed movement of the root.
//!
//! So a gait works with whatever moves the creature. Lengths "in L" are multiples of a leg's reach,
//! which makes one set of numbers suit any size. A foot's *home* is where it stands at rest, and a
//! *foothold* is a place on the ground that it stands on or is heading for.
//!
//! `tick` has the order of a tick, and is the place to start reading. `ripple` takes the place of the
//! usual schedule on a long body, and [`natural`] does on an animal whose legs stand under it.

mod foot;
mod foothold;
mod landing;
mod layout;
mod motion;
pub mod natural;
mod pattern;
mod posture;
mod rig;
mod ripple;
mod schedule;
mod settings;
mod step_context;
mod stepping;
pub(crate) mod stored;
mod support_plane;
mod swing;
mod tick;
mod tick_io;

pub use foot::Foot;
pub use foothold::{FootholdQuery, NeighbourFoot};
pub use layout::{LegLayout, Search};
pub use pattern::{Footfall, Pattern};
pub use rig::{RigError, WalkerRig};
pub(crate) use ripple::Ripple;
pub use settings::{GaitSettings, PostureSettings, Schedule};
pub(crate) use tick::{Gait, Started};
pub use tick_io::{BodyInput, FootEvent};
