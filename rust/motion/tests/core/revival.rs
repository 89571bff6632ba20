//! Runs a snapshot on for a few ticks. The fuzzer shares this with the tests.

use skitter_motion::crawl::CrawlSettings;
use skitter_motion::gait::{BodyInput, GaitSettings, LegLayout, PostureSettings, WalkerRig};
use skitter_motion::glam::Vec3;
use skitter_motion::snapshot::Snapshot;
use skitter_motion::{Hit, SurfaceId, World};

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
