//! Skitter's Godot nodes. Each reads its properties, calls `skitter-motion` and writes the result.

mod aiming;
mod checks;
mod choice;
mod convert;
mod crawling;
mod editor;
mod gizmo;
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

// SAFETY: the trait asks only that the engine's API is used as documented.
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
