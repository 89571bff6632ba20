//! Whatever an agent restores, it must be able to run on from.
#![no_main]

mod common;

use skitter_htn::{Agent, Domain, json};
use std::sync::{Arc, LazyLock};

static DOMAIN: LazyLock<Arc<Domain>> = LazyLock::new(|| {
    json::compile(include_bytes!("../../godot_project/tests/promises/0.1.0/domain.htn.json")).unwrap().into()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut agent = Agent::new(DOMAIN.clone(), 1);
    if agent.restore(&common::sealed(input)).is_ok() {
        common::run(&mut agent);
    }
});
