//! Which physics engine runs, for the few things that the two do differently.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use std::sync::OnceLock;

/// Whether a `WorldBoundaryShape3D` is put on the other side of its body's origin, as Jolt does
/// before Godot 4.7.
pub fn mirrors_world_boundaries() -> bool {
    is_jolt() && godot::init::GdextBuild::before_api("4.7")
}

/// Whether the project uses Jolt, and not Godot Physics.
pub fn is_jolt() -> bool {
    static IS_JOLT: OnceLock<bool> = OnceLock::new();
    *IS_JOLT.get_or_init(|| {
        let name =
            ProjectSettings::singleton().get_setting_with_override("physics/3d/physics_engine");
        name.to_string() == "Jolt Physics"
    })
}
