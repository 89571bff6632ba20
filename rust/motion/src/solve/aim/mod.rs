//! Turns bones toward targets on top of a clip. Everything is in the skeleton's space.

mod bearing;
mod look;
mod pursuit;
mod weapon;

pub use look::{Look, LookSettings};
pub use weapon::{Aim, AimInput, AimSettings};
