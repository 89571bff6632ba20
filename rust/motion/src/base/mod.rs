//! Math, vector lanes, springs and random numbers.

pub mod envelope;
pub(crate) mod lanes;
pub mod math;
pub(crate) mod plausible;
pub mod prefetch;
pub(crate) mod random;
pub(crate) mod spring;
mod transfer;
pub(crate) mod transform;

pub(crate) use transfer::Transfer;
pub(crate) use transform::Axes;
