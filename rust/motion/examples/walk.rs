//! A four-legged creature walks across a floor and up a wall, with no engine.

use skitter_motion::crawl::{CrawlSettings, Crawler, Drive};
use skitter_motion::gait::{BodyInput, GaitSettings, LegLayout, Walker, WalkerRig};
use skitter_motion::glam::Vec3;
use skitter_motion::{Hit, Pose, SurfaceId, World};

/// A floor at y = 0, and a wall at z = −3.
struct Corner;

impl World for Corner {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, _mask: u32) -> Option<Hit> {
        let crossings =
            [(Vec3::Y, 0.0), (Vec3::Z, 3.0)].into_iter().filter_map(|(normal, shift)| {
                let (start, end) = (from.dot(normal) + shift, to.dot(normal) + shift);
                (start >= 0.0 && end < 0.0).then(|| (start / (start - end), normal))
            });
        let (share, normal) = crossings.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Hit { point: from.lerp(to, share), normal, surface: SurfaceId::FIXED })
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Each leg has a hip, a home for its foot and a reach, in the creature's own space.
    let legs = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, z)| {
        LegLayout::new(Vec3::new(0.15 * x, 0.36, 0.1 * z), Vec3::new(0.6 * x, 0.0, 0.45 * z), 1.0)
    });
    let rig = WalkerRig::new(&legs)?;
    let (crawl, gait) = (CrawlSettings::new(rig.ride_height()), GaitSettings::default());
    let (mut crawler, mut walker) = (Crawler::new(Pose::IDENTITY), Walker::default());

    let delta = 1.0 / 60.0;
    crawler.drive(Drive { velocity: Vec3::NEG_Z * 1.5, turn_rate: 0.0 });
    for _tick in 0..240 {
        crawler.advance(crawler.pose(), &crawl, delta, &mut Corner, |_| {});
        walker.advance(&rig, &gait, &BodyInput::new(crawler.pose()), delta, &mut Corner, |_| {});
    }

    for (leg, foot) in walker.feet().iter().enumerate() {
        println!("Foot {leg} is at {:.2}", foot.position());
        assert!(foot.position().y > 1.0, "every foot has left the floor for the wall");
    }
    Ok(())
}
