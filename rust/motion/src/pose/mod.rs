//! The [`Pose`] that every solver works on, and the ways to blend into it.

mod clip;
mod decay;
mod fade;
mod inertia;
mod mask;
mod pool;
mod skeleton_pose;

pub use clip::Clip;
pub(crate) use clip::local_turn;
pub(crate) use decay::Decay;
pub use fade::Fade;
pub use inertia::{Channel, Inertia, Transition};
pub use mask::Mask;
pub use pool::PooledPose;
pub use skeleton_pose::{BoneChange, Pose, PoseSource};
