//! Solvers for a whole [`Articulation`](crate::rig::Articulation): reaching, flinching, sagging and
//! falling.
//!
//! Everything is in the skeleton's space and units, unless it says otherwise. L is the length of a
//! leg. A rotation that is stored in a vector is its axis times its angle in radians.

mod balance;
mod blow_up;
mod bracing;
mod chain;
mod constraint;
mod effector_fade;
mod effectors;
mod fall;
mod fall_reflex;
mod flinch;
mod full_body_ik;
mod getting_up;
mod ground_patch;
mod hit_boxes;
mod mass;
mod muscles;
mod pinned_feet;
mod ragdoll_joint;
mod root;
pub(crate) mod stored;
mod stumble;
mod trunk;
mod wounds;

pub use blow_up::BlowUpGuard;
pub use effector_fade::{EffectorFade, ReachEvent};
pub use effectors::{Effector, MAX_EFFECTORS};
pub use fall::{Lying, blend_to_ragdoll, curl, rising_time};
pub use fall_reflex::{FallReflex, FallSense};
pub use flinch::{Flinch, Stagger, startle};
pub use full_body_ik::reach;
pub use getting_up::GettingUp;
pub use hit_boxes::{BodyPart, HitBox, PartHit, Shot, fitted_hit_boxes};
pub use mass::estimated_mass;
pub use muscles::{MIN_STANDING_STRENGTH, Moving, Muscles, RagdollBody};
pub use pinned_feet::PinnedFeet;
pub use ragdoll_joint::{JointRange, RagdollJoint};
pub use trunk::TrunkHistory;
pub use wounds::Wounds;
