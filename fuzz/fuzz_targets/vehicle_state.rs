//! Whatever is read as a vehicle's state must drive on from there, and stay finite.
#![no_main]

mod common;
#[path = "../../rust/motion/tests/core/revival.rs"]
mod revival;

libfuzzer_sys::fuzz_target!(|input: &[u8]| revival::revive_vehicle(&common::sealed(input)));
