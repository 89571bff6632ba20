//! Whatever is read as a surface map must be searchable.
#![no_main]

mod common;
#[path = "../../rust/motion/tests/core/revival.rs"]
mod revival;

libfuzzer_sys::fuzz_target!(|input: &[u8]| revival::revive_map(&common::sealed(input)));
