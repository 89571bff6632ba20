//! Whatever is read as a rig must be safe to walk.
#![no_main]

mod common;
#[path = "../../rust/motion/tests/core/revival.rs"]
mod revival;

libfuzzer_sys::fuzz_target!(|input: &[u8]| revival::revive_rig(&common::sealed(input)));
