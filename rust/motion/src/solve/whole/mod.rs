//! Solvers for a whole [`Articulation`](crate::rig::Articulation): reaching, flinching, sagging and
//! falling.
//!
//! Everything is in the skeleton's space and units, unless it says otherwise. L is the length of a
//! leg. A rotation that is stored in a vector is its axis times its angle in radians.

mod balance;
mod blow_up;
mod chain;
mod constraint;
mod effector_fade;
mod effectors;
mod fall;
mod flinch;
mod full_body_ik;
mod muscles;
mod pinned_feet;
mod ragdoll_joint;
mod root;
pub(crate) mod stored;
mod trunk;
mod wounds;

pub use blow_up::BlowUpGuard;
pub use effector_fade::{EffectorFade, ReachEvent};
pub use effectors::{Effector, MAX_EFFECTORS};
pub use fall::{Lying, blend_to_ragdoll, curl, keep_above, rise, rising_time};
pub use flinch::{Flinch, Stagger};
pub use full_body_ik::reach;
pub use muscles::{MIN_STANDING_STRENGTH, Moving, Muscles, RagdollBody};
pub use pinned_feet::PinnedFeet;
pub use ragdoll_joint::{JointRange, RagdollJoint};
pub use trunk::TrunkHistory;
pub use wounds::Wounds;
