//! Jobs on a pose. None of them knows how a creature gets about.

pub mod aim;
pub mod body;
pub mod grounding;
pub mod leg;
mod limb;
mod pole;
mod target_blend;
pub mod whole;

pub use limb::LimbGoal;
pub use pole::PoleFollower;
pub use target_blend::TargetBlend;
