//! The pose that solvers work on.

pub(crate) mod bones;
mod buffer;
mod selection;

pub use buffer::{BoneChange, PoseBuffer, Start};
pub use selection::{MAX_SELECTED, Selection};
