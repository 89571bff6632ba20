//! Tells corpses and severed parts from the level. Nothing that walks stands on them or stops for them.

use godot::prelude::*;

/// The metadata that marks the body of a severed part.
pub const SEVERED_PART: &str = "_skitter_part";
/// The metadata of a ragdoll's simulator. It holds the skeleton's scale when the shapes were fitted.
pub const FITTED_SCALE: &str = "skitter_scale";

/// Whether a collider is one of a ragdoll's bodies, or a severed part.
pub(super) fn is_remains(collider: &Node) -> bool {
    collider.has_meta(SEVERED_PART)
        || collider.is_class("PhysicalBone3D")
            && collider.get_parent().is_some_and(|simulator| simulator.has_meta(FITTED_SCALE))
}
