//! Skitter's Godot nodes. Each reads its properties, calls `skitter-motion` and writes the result.

mod aiming;
mod checks;
mod choice;
mod convert;
mod crawling;
mod editor;
mod gizmo;
mod list;
mod node_ref;
mod physics;
mod planning;
mod report;
mod rigging;
mod skeleton;
mod snapshot;
mod swarm;
mod ticking;
mod vehicles;
mod walking;

use godot::prelude::*;
use skitter_motion::prefetch;

struct Skitter;

// SAFETY: the trait asks that no script or other extension frees or changes an object while Rust
// is using it, which we cannot check. Release exports also go without gdext's safeguards, so there
// a call on a freed object is undefined behaviour and not a panic. Every node that is kept between
// calls must therefore be checked with `is_instance_valid`, or be let go as it leaves the tree.
// The editor's and the debug library keep the check, and the chaos suites run with and without it.
#[gdextension]
unsafe impl ExtensionLibrary for Skitter {
    #[cfg(feature = "editor-docs")]
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Editor {
            editor::help::register();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            swarm::pools::shut_down();
        }
    }
}
