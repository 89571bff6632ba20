use crate::creature::Locomotion;
use crate::revival::revive;
use crate::seeded;
use crate::shapes::Shapes;
use glam::Vec3;
use proptest::prelude::*;
use skitter_motion::creature::snapshot::{MAX_BYTES, Snapshot, SnapshotError};
use skitter_motion::locomote::crawl::Drive;

fn save(creature: &Locomotion) -> Vec<u8> {
    creature.snapshot().to_bytes()
}

fn in_a_corner() -> Locomotion {
    let mut creature = Locomotion::new(Shapes::room(6.0), 6);
    creature.forward(1.5).run(100.0 / 60.0).steps.clear();
    creature
}

#[test]
fn a_restored_creature_replays_exactly() {
    let mut original = in_a_corner();
    let bytes = save(&original);
    let restored = Snapshot::from_bytes(&bytes).unwrap();
    let mut copy = Locomotion::new(Shapes::room(6.0), 6);
    copy.restore(restored);
    copy.time = original.time;
    assert_eq!(original.run(100.0 / 60.0).feet(), copy.run(100.0 / 60.0).feet());
    assert!(original.steps.len() > 10 && original.steps == copy.steps && bytes.len() < 2000);
}

#[test]
fn other_data_is_refused_with_the_cause() {
    let mut newer = save(&in_a_corner());
    newer[4] = 200;
    assert_eq!(Snapshot::from_bytes(&newer), Err(SnapshotError::Newer(200)));
    assert_eq!(Snapshot::from_bytes(b"{}"), Err(SnapshotError::Foreign));
    assert_eq!(
        Snapshot::from_bytes(&vec![0; MAX_BYTES + 1]),
        Err(SnapshotError::TooLarge(MAX_BYTES + 1))
    );
}

/// The fuzzer found that such numbers, under a valid checksum, panicked or took minutes.
#[test]
fn made_up_numbers_are_refused_or_harmless() {
    let mut creature = in_a_corner();
    let walking = save(&creature);
    creature.state.crawler.jump(Vec3::Y * 3.0);
    for bytes in [walking, save(creature.run(0.1))] {
        let body = &bytes[..bytes.len() - 4];
        for at in 5..body.len() - 4 {
            for number in [f32::NAN, f32::INFINITY, -1e30, 9e6, -900.0, 0.0] {
                let mut body = body.to_vec();
                body[at..at + 4].copy_from_slice(&number.to_le_bytes());
                body.extend(crc32fast::hash(&body).to_le_bytes());
                revive(&body);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_state_that_is_reached_is_read_back(
        legs in 2..9usize,
        speed in 0.0..8.0f32,
        turn_rate in -2.0..2.0f32,
        jump in 0..150,
    ) {
        let mut creature = Locomotion::new(Shapes::room(4.0), legs);
        creature.state.crawler.drive(Drive { velocity: Vec3::NEG_Z * speed, turn_rate });
        for tick in 0..200 {
            prop_assert!(Snapshot::from_bytes(&save(&creature)).is_ok(), "at tick {}", tick);
            if tick == jump {
                creature.state.crawler.jump(Vec3::Y * 4.0);
            }
            creature.advance();
        }
    }

    #[test]
    fn damage_is_noticed(at in any::<prop::sample::Index>(), flip in 1u8..=255) {
        let mut bytes = save(&in_a_corner());
        let at = at.index(bytes.len());
        prop_assert!(Snapshot::from_bytes(&bytes[..at]).is_err());
        bytes[at] ^= flip;
        prop_assert!(Snapshot::from_bytes(&bytes).is_err());
    }
}
