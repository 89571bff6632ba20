//! Whatever is read as a domain must run, and must read back the same once it is written.
#![no_main]

mod common;

use skitter_htn::{Agent, json};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(domain) = json::compile(input) {
        let definition = json::read(input).unwrap();
        assert_eq!(json::read(json::write(&definition).as_bytes()).unwrap(), definition);
        common::run(&mut Agent::new(domain.into(), 1));
    }
});
