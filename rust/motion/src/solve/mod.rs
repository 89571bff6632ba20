//! Jobs on a pose. None of them knows how a creature gets about.

pub mod aim;
pub mod body;
pub mod grounding;
pub mod leg;
mod limb;
mod pole;
mod rider;
mod saddle;
mod target_blend;
pub mod whole;

pub use limb::LimbGoal;
pub use pole::PoleFollower;
pub use rider::{Mount, RiderRig};
pub use saddle::Saddle;
pub use target_blend::TargetBlend;
