//! Math, vector lanes, springs and random numbers.

pub(crate) mod lanes;
pub mod math;
pub(crate) mod plausible;
pub mod prefetch;
pub(crate) mod random;
pub(crate) mod spring;
pub(crate) mod transform;

pub(crate) use transform::Axes;
