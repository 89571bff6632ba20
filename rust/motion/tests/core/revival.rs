//! Puts stored bytes to use for a few ticks. The fuzzer shares this with the tests.

use skitter_motion::base::workers::Workers;
use skitter_motion::creature::snapshot::Snapshot;
use skitter_motion::creature::{Build, Locomotion};
use skitter_motion::crowd::{Swarm, SwarmSettings};
use skitter_motion::glam::Vec3;
use skitter_motion::locomote::crawl::CrawlSettings;
use skitter_motion::locomote::gait::{BodyInput, Foot, LegLayout, PostureSettings, WalkerRig};
use skitter_motion::rig::RigRecord;
use skitter_motion::tracks::{Controls, Hull, Obstruction, Vehicle, VehicleSettings};
use skitter_motion::world::nav::{Costs, Graph, Leaps, Search, SurfaceMap, Surfaces};
use skitter_motion::{Creature, Drive, Hit, Part, SurfaceId, Transform, World};

struct Floor;

impl World for Floor {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, _mask: u32) -> Option<Hit> {
        let hit = |share: f32| Hit {
            point: from.lerp(to, share),
            normal: Vec3::Y,
            surface: SurfaceId::FIXED,
        };
        (from.y >= 0.0 && to.y < 0.0).then(|| hit(from.y / (from.y - to.y)))
    }
}

/// Panics unless the bytes are refused, or give a creature that stays finite.
pub fn revive(bytes: &[u8]) {
    let Ok(mut snapshot) = Snapshot::from_bytes(bytes) else { return };
    let legs = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, z)| {
        LegLayout::new(Vec3::new(0.2 * x, 0.4, 0.2 * z), Vec3::new(0.7 * x, 0.0, 0.6 * z), 1.1)
    });
    let mut build = Build::new(WalkerRig::new(&legs).unwrap());
    build.gait.posture = Some(PostureSettings::default());
    let mut root = snapshot.root;
    let mut creature: Locomotion = Locomotion::new(root);
    let mut feet = [Foot::UNPLACED; 4];
    creature.restore_walk(&mut feet, &mut snapshot);
    let has_crawler = snapshot.crawler.is_some();
    if let Some(crawler) = snapshot.crawler {
        creature.crawler = crawler;
    }
    for _tick in 0..6 {
        if has_crawler {
            creature.crawl(root, &CrawlSettings::new(0.4), 0.05, &mut Floor, |_| {});
            root = creature.crawler.pose();
        }
        assert!(root.is_finite());
        creature.walk(
            &mut feet,
            &build,
            &BodyInput::new(root),
            0.05,
            &mut Floor,
            |_| {},
            &mut Default::default(),
        );
        assert!(
            creature.posture(&build, 1.0).is_finite()
                && feet.iter().all(|foot| foot.position().is_finite())
        );
    }
}

/// A hull with no shape, which nothing stops.
pub struct Ghost;

impl Hull for Ghost {
    fn sweep(&mut self, _from: Transform, _motion: Vec3) -> Option<Obstruction> {
        None
    }
}

/// The same for a vehicle.
pub fn revive_vehicle(bytes: &[u8]) {
    let Ok((mut vehicle, _)) = Vehicle::from_bytes(bytes, |_| SurfaceId::FIXED) else { return };
    let levers = Controls { throttle: 1.0, brake_left: 0.0, brake_right: 0.5 };
    for _tick in 0..30 {
        vehicle.advance(levers, &VehicleSettings::default(), 0.02, &mut Floor, &mut Ghost, |_| {});
        assert!(vehicle.pose().is_finite());
    }
}

/// The same for the members of a swarm.
pub fn revive_swarm(swarm: &mut Swarm, bytes: &[u8]) {
    if swarm.restore(bytes, 16).is_ok() {
        (0..6).for_each(|_| swarm.advance(&SwarmSettings::new(1.8), 0.05, &Workers::default()));
        assert!(swarm.placements().all(|(root, _)| root.is_finite()));
    }
}

/// Panics unless the bytes are refused, or give a map that can be searched.
pub fn revive_map(bytes: &[u8]) {
    let Ok(surfaces) = Surfaces::from_bytes(bytes) else { return };
    let leaps = Leaps { speed: 4.0, gravity: 9.8 };
    let map = SurfaceMap::new(
        Graph::new(&surfaces, &leaps, &Workers::default()).into(),
        &Costs { max_drop: 3.0, ..Costs::default() },
    );
    let path = Search::default().path(&map, Vec3::Y, Vec3::ZERO, Vec3::NEG_Y);
    assert!(path.iter().flat_map(|it| it.polyline()).all(|it| it.point.is_finite()));
}

/// Panics unless the bytes are refused, or give a rig that is refused or can be walked and posed.
pub fn revive_rig(bytes: &[u8]) {
    let Ok(record) = RigRecord::from_bytes(bytes) else { return };
    let Ok(mut creature) = Creature::new(&record.rig, Transform::IDENTITY) else { return };
    creature.drive(Drive { velocity: Vec3::NEG_Z, turn_rate: 0.5 });
    for _tick in 0..6 {
        creature.tick(0.05, &mut Floor, |_| {});
    }
    if let Some(mut pose) = creature.rest_pose() {
        creature.pose(1.0, Part::Whole, &mut pose);
    }
}
