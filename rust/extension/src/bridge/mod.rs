//! What all nodes need of the engine: conversions, reports, properties, ticks, physics and bones.

pub mod bones;
pub mod call_count;
pub mod checks;
pub mod choice;
pub mod collision;
pub mod convert;
pub mod entries;
pub mod gizmo;
pub mod list;
pub mod monitors;
pub mod node_ref;
pub mod number;
pub mod physics;
pub mod registry;
pub mod report;
pub mod skeleton;
pub mod specimen;
pub mod ticking;
