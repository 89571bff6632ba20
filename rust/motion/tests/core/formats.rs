//! The stored formats stay as they are: what a release wrote still loads, and a sample of a current
//! version is saved again as the same bytes.

use crate::figure::Figure;
use crate::revival::{revive, revive_map, revive_rig, revive_swarm, revive_vehicle};
use crate::samples::{self, empty_swarm};
use crate::{altered, seeded};
use glam::Vec3;
use proptest::prelude::*;
use skitter_motion::creature::Locomotion;
use skitter_motion::creature::snapshot::{Snapshot, SnapshotError};
use skitter_motion::locomote::gait::Foot;
use skitter_motion::rig::RigRecord;
use skitter_motion::tracks::Vehicle;
use skitter_motion::world::nav::{Costs, Graph, Leaps, Search, SurfaceMap, Surfaces};
use skitter_motion::{SurfaceId, Transform};
use std::path::Path;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(samples::folder().join(name)).unwrap()
}

/// A file that a release wrote. The places that the tests expect are in the `.txt` files beside it.
fn released(name: &str) -> Vec<u8> {
    let promises = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../godot_project/tests/promises");
    std::fs::read(promises.join(name)).unwrap()
}

/// The bytes that a text resource holds in base 64, as its only `PackedByteArray`.
fn packed_bytes(resource: &[u8]) -> Vec<u8> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (_, array) = str::from_utf8(resource).unwrap().split_once("PackedByteArray(\"").unwrap();
    let mut bytes = Vec::new();
    let mut bits = 0usize;
    let mut bit_count = 0;
    for digit in array.chars().map_while(|letter| DIGITS.find(letter)) {
        bits = bits << 6 | digit;
        bit_count += 6;
        if bit_count >= 8 {
            bit_count -= 8;
            bytes.push((bits >> bit_count) as u8);
        }
    }
    bytes
}

fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < 1e-4, "{found} is not {expected}");
}

#[test]
fn snapshots_are_saved_as_they_were_loaded() {
    for name in ["climbing_spider", "wounded_spider", "horse", "jumping_horse", "snake"] {
        let bytes = sample(&format!("{name}.v3.bin"));
        assert!(Snapshot::from_bytes(&bytes).unwrap().to_bytes() == bytes, "{name}");
    }
}

#[test]
fn a_swarm_is_saved_as_it_was_loaded() {
    let bytes = sample("swarm.v2.bin");
    let mut swarm = empty_swarm();
    let extras = swarm.restore(&bytes, 16).unwrap();
    assert_eq!((swarm.len(), extras.next_id, extras.waiting), (4, 4, 2));
    assert!(swarm.to_bytes(extras) == bytes);
}

#[test]
fn a_vehicle_is_saved_as_it_was_loaded() {
    let bytes = sample("tank.v2.bin");
    let (tank, extras) = Vehicle::from_bytes(&bytes, |_| SurfaceId(1)).unwrap();
    assert!(tank.to_bytes(extras, |_| "Field".into()) == bytes);
}

#[test]
fn a_map_is_saved_as_it_was_loaded() {
    let bytes = sample("map.v2.bin");
    assert!(Surfaces::from_bytes(&bytes).unwrap().to_bytes() == bytes);
}

#[test]
fn a_rig_is_saved_as_it_was_loaded_and_still_fits_its_model() {
    let bytes = sample("rig.v1.bin");
    let record = RigRecord::from_bytes(&bytes).unwrap();
    assert!(record.to_bytes() == bytes);
    assert!(record.fits(&Figure::new(0).bones) && record.rig.legs.len() == 2);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn an_altered_rig_is_refused_or_walks(changes in prop::collection::vec(any::<(u16, u8)>(), 1..4)) {
        revive_rig(&altered(sample("rig.v1.bin"), &changes));
    }
}

/// The older sample is the same horse, without the condition that version 3 added.
#[test]
fn a_snapshot_of_version_2_keeps_its_whole_body() {
    let snapshot = Snapshot::from_bytes(&sample("horse.v2.bin")).unwrap();
    assert!(snapshot.to_bytes() == sample("horse.v3.bin"));
}

#[test]
fn a_released_walker_has_its_feet_where_they_were() {
    let places = [
        Vec3::new(0.5350836, 0.0, -2.1339846),
        Vec3::new(1.3376993, 0.0, -0.75313807),
        Vec3::new(-0.5010133, 0.0, -0.86746514),
        Vec3::new(0.9451297, 0.0, -0.3650415),
    ];
    for file in ["0.1.0/walker.state", "0.2.0/walker.state"] {
        let bytes = released(file);
        let mut snapshot = Snapshot::from_bytes(&bytes).unwrap();
        assert_near(snapshot.root.position, Vec3::new(0.58475333, 0.0, -1.049872));
        assert!(snapshot.crawler.is_some() && snapshot.wander.is_some());
        let mut creature: Locomotion = Locomotion::new(snapshot.root);
        let mut feet = [Foot::UNPLACED; 4];
        creature.restore_walk(&mut feet, &mut snapshot);
        for (foot, place) in feet.iter().zip(places) {
            assert_near(foot.position(), place);
        }
        revive(&bytes);
    }
}

#[test]
fn a_released_swarm_has_its_creatures_where_they_were() {
    let places = [
        Vec3::new(0.7205128, 0.0, -1.8164229),
        Vec3::new(-4.0031857, 0.0, -1.5231794),
        Vec3::new(-5.4659467, 0.0, -1.5656507),
    ];
    let bytes = released("0.2.0/swarm.state");
    let mut swarm = empty_swarm();
    let extras = swarm.restore(&bytes, 16).unwrap();
    assert_eq!((swarm.len(), extras.next_id), (3, 3));
    for ((root, _), place) in swarm.placements().zip(places) {
        assert_near(root.position, place);
    }
    revive_swarm(&mut swarm, &bytes);
}

#[test]
fn a_released_tank_is_where_it_was() {
    let bytes = released("0.2.0/tank.state");
    let (tank, _) = Vehicle::from_bytes(&bytes, |_| SurfaceId::FIXED).unwrap();
    assert_near(tank.pose().position, Vec3::new(20.0, 0.0, -6.0));
    revive_vehicle(&bytes);
}

#[test]
fn a_released_map_has_a_path_over_its_edge() {
    let bytes = packed_bytes(&released("0.2.0/map.tres"));
    let graph = Graph::new(
        &Surfaces::from_bytes(&bytes).unwrap(),
        &Leaps::default(),
        &skitter_motion::base::workers::Workers::default(),
    );
    let map = SurfaceMap::new(graph.into(), &Costs::default());
    let start = Vec3::new(1.0, 2.0, 1.0);
    assert!(
        Search::default().path(&map, start, Vec3::Y, Vec3::new(2.0, 1.0, 1.0)).unwrap().is_complete
    );
    revive_map(&bytes);
}

/// A snapshot of nothing but a crawler at rest that remembers this many patches and planes.
fn crawler_with_patches(patch_count: usize, plane_count: usize) -> Vec<u8> {
    let surface = (SurfaceId::FIXED, Transform::IDENTITY);
    let plane = (Vec3::ZERO, Vec3::Y);
    let patches = vec![(surface, vec![plane; plane_count], Vec3::ZERO); patch_count];
    let unplaced = 0u8;
    let drive = (Vec3::ZERO, 0f32);
    let absent = None::<()>;
    let crawler =
        (Transform::IDENTITY, unplaced, drive, drive, Vec3::ZERO, absent, surface, patches, false);
    let surface_names = Vec::<()>::new();
    let content = (Transform::IDENTITY, Some(crawler), absent, absent, surface_names);
    let mut bytes = postcard::to_extend(&content, b"SKTR\x01".to_vec()).unwrap();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_list_that_is_too_long_is_refused() {
    assert!(Snapshot::from_bytes(&crawler_with_patches(8, 4)).is_ok());
    for bytes in [crawler_with_patches(9, 4), crawler_with_patches(8, 5)] {
        assert_eq!(Snapshot::from_bytes(&bytes), Err(SnapshotError::Damaged));
    }
}
