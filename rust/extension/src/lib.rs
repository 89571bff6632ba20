//! Skitter's Godot nodes. Each reads its properties, calls `skitter-motion` and writes the result.

// Each folder imports only from those above it.
mod bridge;

mod navigation;

mod character;
mod creature;

mod crowd;
mod planning;
mod vehicles;
mod whole_body;

mod shooter;

mod rigging;

mod editor;

use godot::prelude::*;

struct Skitter;

// SAFETY: the trait asks that no script or other extension frees or changes an object while Rust
// is using it, which we cannot check. Release exports also go without gdext's safeguards, so there
// a call on a freed object is undefined behaviour and not a panic. Every node that is kept between
// calls must therefore be checked with `is_instance_valid`, or be let go as it leaves the tree.
// The editor's and the debug library keep the check, and the chaos suites run with and without it.
#[gdextension]
unsafe impl ExtensionLibrary for Skitter {
    fn on_stage_init(stage: InitStage) {
        match stage {
            #[cfg(feature = "editor-docs")]
            InitStage::Editor => editor::help::register(),
            InitStage::MainLoop => bridge::monitors::register(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        match stage {
            InitStage::MainLoop => {
                bridge::monitors::unregister();
                bridge::direct::shut_down();
                whole_body::remains::shut_down();
                vehicles::shut_down();
            }
            InitStage::Scene => bridge::workers::shut_down(),
            _ => {}
        }
    }
}

/// The entry point of the benchmark's second export, which counts calls into the engine.
#[unsafe(no_mangle)]
unsafe extern "C" fn skitter_counting_init(
    get_proc_address: godot::sys::GDExtensionInterfaceGetProcAddress,
    library: godot::sys::GDExtensionClassLibraryPtr,
    initialization: *mut godot::sys::GDExtensionInitialization,
) -> godot::sys::GDExtensionBool {
    // SAFETY: these are the engine's own arguments, as the usual entry point takes them.
    unsafe {
        gdext_rust_init(bridge::call_count::counting(get_proc_address), library, initialization)
    }
}
