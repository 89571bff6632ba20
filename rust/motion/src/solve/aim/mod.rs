//! Rotates bones toward targets on top of a clip: [`Look`] for a head or a turret, and [`Aim`] for a
//! weapon in the hands.
//!
//! Everything is in the skeleton's space and units, and angles are in radians. An eye or a muzzle
//! points along its −Z. A `body` rotation takes −Z to the character's forward and +Y to its up.

mod bearing;
mod carry;
mod follower;
mod grip;
mod look;
mod weapon;

pub use carry::Handling;
pub use follower::TargetTracking;
pub use look::{Look, LookSettings};
pub use weapon::{Aim, AimInput, AimSettings};
