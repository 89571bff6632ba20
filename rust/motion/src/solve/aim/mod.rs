//! Turns bones toward targets on top of a clip. Everything is in the skeleton's space.

mod bearing;
mod carry;
mod grip;
mod look;
mod pursuit;
mod weapon;

pub use carry::Handling;
pub use look::{Look, LookSettings};
pub use pursuit::Tracking;
pub use weapon::{Aim, AimInput, AimSettings};
