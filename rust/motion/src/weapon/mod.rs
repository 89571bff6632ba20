//! Holds a gun that has nothing but a mesh: reads it, seats it in a hand, and takes it to a holster.
//!
//! A [`Gun`] is read once for each mesh, and a [`Bearer`] once for each skeleton. A [`Grasp`] fits one
//! to the other. Only [`Changeover`] and [`Bearer`]'s posing run in each frame.

mod axes;
mod bearer;
mod changeover;
mod fingers;
mod grasp;
mod gun;
mod hand;
mod loose_parts;
mod outline;
mod profile;
mod surface;

pub use bearer::Bearer;
pub use changeover::Changeover;
pub use grasp::{Grasp, Hold};
pub use gun::{Gun, GunPoints};
pub use hand::is_prop;
