//! Math, vector lanes, springs and random numbers.

pub(crate) mod lanes;
pub mod math;
pub(crate) mod plausible;
pub mod prefetch;
pub(crate) mod random;
pub(crate) mod spring;
mod transform;

pub(crate) use transform::Axes;
pub use transform::Pose;
