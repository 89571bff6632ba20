//! Modifiers that work on a whole body, over clips and gaits alike: reaching, flinching and falling.

mod body_rig;
mod full_body_ik;
pub mod hit;
mod limits;
mod ragdoll;
mod reaction;
pub mod remains;
mod skeleton_space;

pub use body_rig::problem_with;
#[cfg(feature = "editor-docs")]
pub use full_body_ik::EFFECTOR_FIELDS;
pub use full_body_ik::SkitterFullBodyIK;
pub use hit::SkitterHit;
pub use ragdoll::{SIMULATOR_NAME, SkitterRagdoll, build_bodies};
pub use reaction::SkitterReaction;
