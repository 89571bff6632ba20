//! Whatever is read as a swarm's state must walk on from there, and stay finite.
#![no_main]

mod common;
#[path = "../../rust/motion/tests/core/revival.rs"]
mod revival;
#[path = "../../rust/motion/tests/core/swarm_kit.rs"]
mod swarm_kit;

use skitter_motion::crowd::Swarm;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut swarm = Swarm::new(swarm_kit::breed(4), swarm_kit::room(12.0).build());
    revival::revive_swarm(&mut swarm, &common::sealed(input));
});
