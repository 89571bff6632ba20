//! Legs, the gait that moves them, and the body that they carry.

mod body_aligner;
mod controller;
mod gait_pattern;
mod leg_ik;
mod links;
mod step_target_ray;

pub use controller::LegGaitController;
pub use links::{CrawlerLink, Shared};
