//! Fits a clip's feet to the ground, which the clip takes to be a plane through the model's origin.
//!
//! In each frame, the [`Grounder`]:
//!
//! 1. reads the feet from the clip (`clip`), and measures how the model moves (`body_motion`);
//! 2. lets a [`Stride`], if there is one, warp the feet to that movement (`stride`), and pose a
//!    lean or a jump (`carriage`);
//! 3. finds a target for each foot, and holds a planted one in place (`foot`);
//! 4. moves the pelvis so that the legs can reach their targets (`pelvis`);
//! 5. solves each leg with two-bone IK (`posing`).
//!
//! The work is in world space and metres, since a planted foot must stay still in the world. Tuning is
//! in L, the length of a leg, so that it fits a character of any size. Angles are in radians, and a
//! positive yaw is to the left. A height is a position's component along the model's up.

mod body_motion;
mod carriage;
mod clip;
mod clip_blend;
mod clip_gait;
mod foot;
mod foot_height;
mod foot_warp;
mod footfalls;
mod gradient;
mod grounder;
mod heading;
mod input;
mod jump;
mod knee;
mod lean;
mod move_timer;
mod pelvis;
mod posing;
mod probe;
mod shuffle;
mod stairs;
mod stepping;
mod stride;
mod target;

pub use clip_blend::{ClipBlend, ClipUse};
pub use footfalls::Footfalls;
pub use grounder::{GroundInput, Grounder};
pub use input::{CharacterPlacement, GroundSettings, MAX_FEET};
pub use stride::{Stride, StrideSettings, StrideWarp};
