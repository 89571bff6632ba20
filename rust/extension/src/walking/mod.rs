//! Legs, the gait that moves them, and the body that they carry.

mod body_aligner;
mod controller;
mod gait_pattern;
mod leg_ik;
mod links;
mod step_target_ray;
mod survey;

pub use body_aligner::BodyAligner;
pub use controller::LegGaitController;
pub use leg_ik::SpiderLegIK3D;
pub use links::{CrawlerLink, Shared};
pub use step_target_ray::StepTargetRay;
pub use survey::{Survey, into_creature};
