//! The nodes that configure a creature: what moves its root, its gait, its body and its legs.
//!
//! All of a creature's nodes work on one shared `CreatureState`. A node reads the nodes that are
//! listed above it here directly, which is all that a tick or a frame needs. It reaches those that
//! are listed below it only through `roles`.

// Each group imports only from those above it.
mod state;

mod foot_link;
mod gait_pattern;
mod measuring;
mod roles;

mod wander;

mod crawler;

mod step_target_ray;

mod leg_ik;

mod body;
mod body_aligner;

mod controller;

mod measured_walker;
mod walker_handle;

mod rider;

mod snapshot;

pub use body::SkitterBody;
pub use body_aligner::BodyAligner;
pub use controller::LegGaitController;
pub use crawler::{FASTEST, SurfaceCrawler3D, bounded};
#[cfg(feature = "editor-docs")]
pub use leg_ik::LEG_FIELDS;
pub use leg_ik::SpiderLegIK3D;
pub use measured_walker::MeasuredWalker;
pub use measuring::into_creature;
pub use rider::{MountLink, mount_under, throw_off, unseat_all};
pub use roles::{Maimed, Saved};
pub use step_target_ray::StepTargetRay;
pub use walker_handle::{CrawlerHold, WalkerHandle};
pub use wander::{CrawlerWander, Mode as WanderMode};
