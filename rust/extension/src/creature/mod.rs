//! The nodes that configure a creature: what moves its root, its gait, its body and its legs.

mod body;
mod body_aligner;
mod cell;
mod controller;
mod crawler;
mod gait_pattern;
mod leg_ik;
mod shown;
mod snapshot;
mod step_target_ray;
mod survey;
mod walker;
mod wander;

pub use body::SkitterBody;
pub use body_aligner::BodyAligner;
pub use controller::LegGaitController;
pub use crawler::{FASTEST, SurfaceCrawler3D, bounded};
#[cfg(feature = "editor-docs")]
pub use leg_ik::LEG_FIELDS;
pub use leg_ik::SpiderLegIK3D;
pub use step_target_ray::StepTargetRay;
pub use survey::{Survey, into_creature};
pub use walker::Walker;
pub use wander::{CrawlerWander, Mode as WanderMode};
