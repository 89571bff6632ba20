//! A whole creature with legs 1 m long, checked against the geometry after every tick.

use crate::shapes::Shapes;
use glam::Vec3;
use skitter_motion::Pose;
use skitter_motion::crawl::{CrawlEvent, CrawlSettings, Crawler, Drive};
use skitter_motion::gait::{
    BodyInput, FootEvent, GaitSettings, LegLayout, PostureSettings, Walker, WalkerRig,
};

/// Pairs of legs from front to rear, left first. An odd leg out stands behind.
pub fn legs(count: usize) -> Vec<LegLayout> {
    let rows = count / 2;
    let leg = |index: usize| {
        let side = if index / 2 == rows { 0.0 } else { (index % 2) as f32 * 2.0 - 1.0 };
        let along = (index / 2) as f32 - (rows - 1) as f32 / 2.0;
        let fan = if side == 0.0 { 0.5 } else { 0.35 * along / (rows as f32 / 2.0 - 0.5).max(0.5) };
        let hip = Vec3::new(0.15 * side, 0.36, along * if rows > 4 { 0.35 } else { 0.2 });
        LegLayout::new(hip, (hip + Vec3::new(0.45 * side, 0.0, fan)).with_y(0.0), 1.0)
    };
    (0..count).map(leg).collect()
}

#[derive(Clone)]
pub struct Creature {
    pub world: Shapes,
    pub crawler: Crawler,
    pub crawl: CrawlSettings,
    pub legs: Vec<LegLayout>,
    pub rig: WalkerRig,
    pub walker: Walker,
    pub gait: GaitSettings,
    pub hertz: f32,
    pub time: f32,
    pub steps: Vec<(f32, FootEvent)>,
    pub events: Vec<CrawlEvent>,
}

impl Creature {
    pub fn new(world: Shapes, count: usize) -> Self {
        Self::at(world, count, Pose::IDENTITY)
    }

    pub fn at(world: Shapes, count: usize, pose: Pose) -> Self {
        let rig = WalkerRig::new(&legs(count)).unwrap();
        let mut gait = GaitSettings::default();
        gait.posture = Some(PostureSettings::default());
        let (crawl, crawler, walker) =
            (CrawlSettings::new(rig.ride_height()), Crawler::new(pose), Walker::default());
        Self {
            world,
            crawler,
            crawl,
            legs: legs(count),
            rig,
            walker,
            gait,
            hertz: 60.0,
            time: 0.0,
            steps: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn forward(&mut self, speed: f32) -> &mut Self {
        self.crawler.drive(Drive { velocity: Vec3::NEG_Z * speed, turn_rate: 0.0 });
        self
    }

    pub fn pose(&self) -> Pose {
        self.crawler.pose()
    }

    pub fn centre(&self) -> Vec3 {
        self.pose().point(Vec3::Y * self.crawl.ride_height)
    }

    pub fn feet(&self) -> Vec<Vec3> {
        self.walker.feet().iter().map(|foot| foot.position()).collect()
    }

    pub fn is_swinging(&self, leg: usize) -> bool {
        self.walker.feet()[leg].planted_on().is_none()
    }

    /// When one leg lifted.
    pub fn lifts(&self, leg: usize) -> Vec<f32> {
        self.steps
            .iter()
            .filter(|(_, step)| step.leg == leg && !step.planted)
            .map(|(time, _)| *time)
            .collect()
    }

    /// A tick with no checks.
    pub fn advance(&mut self) {
        let delta = 1.0 / self.hertz;
        self.time += delta;
        self.crawler.advance(self.pose(), &self.crawl, delta, &mut self.world, |event| {
            self.events.push(event)
        });
        let mut input = BodyInput::new(self.pose());
        input.time_to_land = self.crawler.time_to_land();
        self.walker.advance(&self.rig, &self.gait, &input, delta, &mut self.world, |step| {
            self.steps.push((self.time, step))
        });
    }

    /// A tick after which the body is in the open, and planted feet are on the ground and in reach.
    pub fn tick(&mut self) {
        self.advance();
        let (clearance, time) = (self.world.distance(self.centre()), self.time);
        assert!(clearance > 0.05, "at {time} s the body is {clearance} from the ground");
        let body = self.pose() * self.walker.posture(&self.rig);
        for (foot, leg) in self.walker.feet().iter().zip(&self.legs) {
            let span = foot.position().distance(body.point(leg.hip));
            if foot.planted_on().is_some() {
                assert!(
                    self.world.distance(foot.position()).abs() < 2e-3,
                    "at {time} s a planted foot is off the ground"
                );
                assert!(
                    span <= leg.reach * 1.001,
                    "at {time} s a planted foot is {span} from its hip"
                );
            }
        }
    }

    pub fn run(&mut self, seconds: f32) -> &mut Self {
        self.watch(seconds, |_| {})
    }

    pub fn watch(&mut self, seconds: f32, mut after_tick: impl FnMut(&mut Self)) -> &mut Self {
        for _ in 0..(seconds * self.hertz).round() as usize {
            self.tick();
            after_tick(self);
        }
        self
    }
}

pub fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}
