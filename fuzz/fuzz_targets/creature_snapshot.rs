//! Whatever is read as a creature's snapshot must walk on from there, and stay finite.
#![no_main]

mod common;
#[path = "../../rust/motion/tests/core/revival.rs"]
mod revival;

libfuzzer_sys::fuzz_target!(|input: &[u8]| revival::revive(&common::sealed(input)));
