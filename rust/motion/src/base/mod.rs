//! Math, vector lanes, springs, random numbers and the thread pool.

pub mod envelope;
pub(crate) mod lanes;
pub mod math;
pub(crate) mod plausible;
pub mod prefetch;
pub(crate) mod random;
pub mod scaled;
pub(crate) mod spring;
pub(crate) mod stored;
mod transfer;
pub(crate) mod transform;
mod work_queue;
pub mod workers;

pub(crate) use transfer::Transfer;
pub(crate) use transform::Axes;
