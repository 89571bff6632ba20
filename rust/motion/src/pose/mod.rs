//! The [`Pose`] that every solver works on, and the ways to blend into it.

mod clip;
mod fade;
mod mask;
mod pool;
mod skeleton_pose;

pub use clip::Clip;
pub(crate) use clip::local_turn;
pub use fade::Fade;
pub use mask::Mask;
pub use pool::PooledPose;
pub use skeleton_pose::{BoneChange, Pose, PoseSource};
