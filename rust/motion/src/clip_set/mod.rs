//! Turns any clips into the set that a person needs to stand, walk, run and crouch.
//!
//! A [`Humanoid`] names the bones of a rig. [`Retargeter`] moves a clip from one to another.
//! [`ClipSet::new`] tells the clips apart by their motion, loops them in place, and makes those
//! that are missing. All of it is done once, as a character is rigged, and all is in *body space*:
//! metres, −Z forward, and the origin on the ground under the hips.

mod choice;
mod heading_range;
mod humanoid;
mod loops;
mod measure;
mod names;
mod natural;
mod posing;
mod retarget;
mod set;

pub use choice::{Candidate, Stated};
pub use heading_range::HeadingRange;
pub use humanoid::{Humanoid, NotHumanoid};
pub use measure::ClipMotion;
pub use retarget::Retargeter;
pub use set::{Action, ClipSet, Heading, Looped, Stance};
