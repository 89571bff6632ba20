//! Tests of the core against analytic shapes, through its public interface.

mod aiming;
mod allocation;
mod anatomy;
mod animals;
mod being_shot;
mod bestiary;
mod clip_sets;
mod clips;
mod counting;
mod crawling;
mod creature;
mod figure;
mod flight;
mod formats;
mod gaits;
mod ik;
mod limits;
mod living;
mod long_paths;
mod paths;
mod pose;
mod posture;
mod revival;
mod samples;
mod shapes;
mod snapshots;
mod swarm;
mod swarm_ground;
mod swarm_kit;
mod tracks;
mod wandering;
mod weapons;
mod whole_body;
#[cfg(feature = "threads")]
mod workers;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 32,
        ..Config::default()
    }
}

/// Stored bytes with some replaced, and with their checksum mended.
fn altered(mut bytes: Vec<u8>, changes: &[(u16, u8)]) -> Vec<u8> {
    let end = bytes.len() - 4;
    changes.iter().for_each(|&(at, value)| bytes[usize::from(at) % end] = value);
    let sum = crc32fast::hash(&bytes[..end]);
    bytes[end..].copy_from_slice(&sum.to_le_bytes());
    bytes
}
