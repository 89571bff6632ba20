//! The analyser: finds a creature's legs, its facing and its body, from its skin, its skeleton and
//! its clips.
//!
//! Everything is in one space of the caller's choice, in metres. Bone names are only hints, since
//! many models have none that mean anything. Nearly every threshold is a fraction of some length of
//! the model, so that its scale does not matter.
//!
//! Start at `reading`, which does this for each pose that the model may stand in (`poses`, `stand_up`):
//!
//! 1. `anatomy` finds the plane that the skin is mirrored in (`mirror`), joins bones as the skin does
//!    (`loose`), and splits the model into a trunk and limbs (`limbs`).
//! 2. `footing` finds the ground, and the limbs whose skin meets it. `footing_score` scores each choice.
//! 3. `walker` makes rigs of the best: it finds the front (`facing`), cuts the legs (`upright`,
//!    `sprawling`), gives each foot a place (`stance`) and finds the rest of the body (`body`).
//!
//! `legless` adds a reading as a snake, a swimmer or a flyer. `character` picks from a finished rig the
//! parts that the solvers over clips need.

mod anatomy;
mod body;
mod branch;
mod chain;
mod character;
mod clips;
mod error;
mod facing;
mod footing;
mod footing_score;
mod input;
mod keeping;
mod leg_score;
mod legless;
mod limbs;
mod long;
mod loose;
mod measure;
mod mirror;
mod obedience;
mod poses;
mod reading;
mod sprawling;
mod stance;
mod stand_up;
mod surface;
mod tree;
mod upright;
mod upright_leg;
mod walker;

pub use character::AimBones;
pub use error::{AnalysisError, MAX_BONES, PartConflict};
pub use input::{BodyPart, Hints, SampledClip, SkinnedModel, StatedPart};
pub use walker::{Doubt, Reading};
