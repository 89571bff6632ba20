//! Skitter's Godot nodes. Each reads its properties, calls `skitter-motion` and writes the result.

mod convert;
mod crawling;
mod node_ref;
mod physics;
mod prefetch;
mod report;
mod snapshot;
mod ticking;
mod walking;

use godot::prelude::*;

struct Skitter;

// SAFETY: the trait asks only that the engine's API is used as documented.
#[gdextension]
unsafe impl ExtensionLibrary for Skitter {}
