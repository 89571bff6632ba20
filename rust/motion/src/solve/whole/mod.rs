//! Jobs on a whole [`Articulation`]: reaching, flinching, sagging and falling.
//!
//! All is in the skeleton's space and units, unless it says otherwise.

mod chain;
mod effectors;
mod fall;
mod flinch;
mod footing;
mod muscles;
mod timing;
mod trunk;
mod wounds;

pub use effectors::{Effector, MAX_EFFECTORS, reach};
pub use fall::{Lying, Socket, curl, keep_above, rise, show};
pub use flinch::{Flinch, Stagger};
pub use footing::Footing;
pub use muscles::{FALLS_BELOW, Moving, Muscles, Part};
pub use timing::{Cue, Timing};
pub use trunk::Sway;
pub use wounds::Wounds;

use crate::rig::Articulation;
use crate::{Bones, Pose};
use glam::Quat;

/// Moves the whole body.
fn move_body(body: &Articulation, by: &Pose, bones: &mut impl Bones) {
    let root = body.top;
    let at = bones.pose(root).position;
    if by.rotation != Quat::IDENTITY {
        bones.turn(root, by.rotation);
    }
    bones.shift(root, by.point(at) - at);
}
