//! Puts stored bytes to use for a few ticks. The fuzzer shares this with the tests.

use skitter_motion::crawl::CrawlSettings;
use skitter_motion::gait::{BodyInput, GaitSettings, LegLayout, PostureSettings, WalkerRig};
use skitter_motion::glam::Vec3;
use skitter_motion::snapshot::Snapshot;
use skitter_motion::swarm::{Swarm, SwarmSettings, Workers};
use skitter_motion::tracks::{Controls, Hull, Obstruction, Vehicle, VehicleSettings};
use skitter_motion::world::nav::{Costs, Graph, Leaps, Search, SurfaceMap, Surfaces};
use skitter_motion::{Hit, Pose, SurfaceId, World};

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
    let Ok(Snapshot { mut root, mut crawler, mut walker, .. }) = Snapshot::from_bytes(bytes) else {
        return;
    };
    let legs = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, z)| {
        LegLayout::new(Vec3::new(0.2 * x, 0.4, 0.2 * z), Vec3::new(0.7 * x, 0.0, 0.6 * z), 1.1)
    });
    let (rig, mut gait) = (WalkerRig::new(&legs).unwrap(), GaitSettings::default());
    gait.posture = Some(PostureSettings::default());
    for _tick in 0..6 {
        if let Some(crawler) = &mut crawler {
            crawler.advance(root, &CrawlSettings::new(0.4), 0.05, &mut Floor, |_| {});
            root = crawler.pose();
        }
        assert!(root.is_finite());
        if let Some(walker) = &mut walker {
            walker.advance(&rig, &gait, &BodyInput::new(root), 0.05, &mut Floor, |_| {});
            assert!(
                walker.posture(&rig).is_finite()
                    && walker.feet().iter().all(|foot| foot.position().is_finite())
            );
        }
    }
}

/// A hull with no shape, which nothing stops.
pub struct Ghost;

impl Hull for Ghost {
    fn sweep(&mut self, _from: Pose, _motion: Vec3) -> Option<Obstruction> {
        None
    }
}

/// The same for a vehicle.
pub fn revive_vehicle(bytes: &[u8]) {
    let Ok(mut vehicle) = Vehicle::from_bytes(bytes, |_| SurfaceId::FIXED) else { return };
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
    let leaps = Leaps { drop: 3.0, speed: 4.0, gravity: 9.8 };
    let map = SurfaceMap::new(Graph::new(&surfaces, &leaps).into(), &Costs::default());
    let path = Search::default().path(&map, (Vec3::Y, Vec3::ZERO), Vec3::NEG_Y);
    assert!(path.iter().flat_map(|it| it.polyline()).all(|it| it.point.is_finite()));
}
