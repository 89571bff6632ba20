//! The gaits of animals whose legs stand under them.
//!
//! Such animals move alike at equal Froude number, v²/(g·h), where h is the height of the hips. So
//! that number picks the gait, the stride and the duty factor, at any size. Tuning has its lengths in h
//! and its times in √(h/g), unless it says otherwise. Angles are in radians.
//!
//! In each tick, a `NaturalGait`:
//!
//! 1. picks the gait and advances its clock (`rhythm`, `gait_kind`, `stride_length`);
//! 2. lifts and lands each foot (`stepper`), where its whole sole fits (`foothold`);
//! 3. says how the spine, the head, the arms and the tail should move (`body_targets`);
//! 4. sets the trunk on its feet (`trunk`), from the ground under it (`ground`) and its bounce (`ride`);
//! 5. positions each foot within reach of its hip (`stepper::placing`).
//!
//! Its `manner` makes each animal its own: it mixes in what was learnt from the model's clips (`learn`,
//! `style_mix`), and has it look about (`idle`) and jump (`leaping`). Postures are in `resting`.
//!
//! | Term | Meaning |
//! | --- | --- |
//! | Stride | One cycle of the gait, in which each foot lands once |
//! | Stance, swing | The part of a stride for which a foot is planted, and the part for which it is not |
//! | Duty factor | The stance as a fraction of the stride |
//! | Girdle | The hips or the shoulders. A biped has only the hind one |
//! | Pace | A speed in √(g·h), which is the square root of the Froude number |
//! | Home | Where a toe is when the creature stands at rest |

mod body_targets;
mod context;
mod folding;
mod foothold;
mod gait_choice;
mod gait_kind;
mod ground;
mod idle;
mod leaping;
mod learn;
mod manner;
mod resting;
mod resting_pose;
mod rhythm;
mod ride;
mod rig;
mod shape;
mod sinking;
mod state;
mod stepper;
pub(crate) mod stored;
mod stride_length;
mod style;
mod style_mix;
mod trunk;

pub(crate) use context::NaturalContext;
pub use gait_kind::GaitKind;
pub(crate) use learn::Pupil;
pub use learn::style_clips;
pub use resting::Posture;
pub(crate) use resting::{Movements, Resting};
pub(crate) use resting_pose::RestingPose;
pub use rig::NaturalRig;
pub(crate) use state::NaturalGait;
pub use style::{FastGait, Style};
