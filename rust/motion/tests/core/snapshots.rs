use crate::creature::Creature;
use crate::seeded;
use crate::shapes::Shapes;
use proptest::prelude::*;
use skitter_motion::snapshot::{MAX_BYTES, Snapshot, SnapshotError};

fn save(creature: &Creature) -> Vec<u8> {
    let mut snapshot = Snapshot::default();
    (snapshot.root, snapshot.crawler, snapshot.walker) =
        (creature.pose(), Some(creature.crawler.clone()), Some(creature.walker.clone()));
    snapshot.to_bytes()
}

fn in_a_corner() -> Creature {
    let mut creature = Creature::new(Shapes::room(6.0), 6);
    creature.forward(1.5).run(100.0 / 60.0).steps.clear();
    creature
}

#[test]
fn a_restored_creature_replays_exactly() {
    let mut original = in_a_corner();
    let bytes = save(&original);
    let restored = Snapshot::from_bytes(&bytes).unwrap();
    let mut copy = Creature::new(Shapes::room(6.0), 6);
    (copy.crawler, copy.walker, copy.time) =
        (restored.crawler.unwrap(), restored.walker.unwrap(), original.time);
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

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn damage_is_noticed(at in any::<prop::sample::Index>(), flip in 1u8..=255) {
        let mut bytes = save(&in_a_corner());
        let at = at.index(bytes.len());
        prop_assert!(Snapshot::from_bytes(&bytes[..at]).is_err());
        bytes[at] ^= flip;
        prop_assert!(Snapshot::from_bytes(&bytes).is_err());
    }
}
