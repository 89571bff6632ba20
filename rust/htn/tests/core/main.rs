//! Tests of the planner, through its public interface.

mod allocation;
#[path = "../../../motion/tests/core/counting.rs"]
mod counting;
mod explaining;
mod json;
mod limits;
mod naive;
mod pausing;
mod planning;
mod rules;
mod running;
mod slots;
mod snapshots;
mod story;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 256,
        ..Config::default()
    }
}
