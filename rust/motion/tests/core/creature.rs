//! A whole creature with legs 1 m long, checked against the geometry after every tick.

use crate::shapes::Shapes;
use glam::Vec3;
use skitter_motion::Transform;
use skitter_motion::creature::Build;
use skitter_motion::creature::snapshot::Snapshot;
use skitter_motion::locomote::crawl::{CrawlEvent, Drive};
use skitter_motion::locomote::gait::{
    BodyInput, Foot, FootEvent, LegLayout, PostureSettings, WalkerRig,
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
pub struct Locomotion {
    pub world: Shapes,
    pub state: skitter_motion::creature::Locomotion,
    pub build: Build,
    pub legs: Vec<LegLayout>,
    feet: Vec<Foot>,
    pub hertz: f32,
    pub time: f32,
    pub steps: Vec<(f32, FootEvent)>,
    pub events: Vec<CrawlEvent>,
}

impl Locomotion {
    pub fn new(world: Shapes, count: usize) -> Self {
        Self::at(world, count, Transform::IDENTITY)
    }

    pub fn at(world: Shapes, count: usize, pose: Transform) -> Self {
        let mut build = Build::new(WalkerRig::new(&legs(count)).unwrap());
        build.gait.posture = Some(PostureSettings::default());
        Self {
            world,
            state: skitter_motion::creature::Locomotion::new(pose),
            build,
            legs: legs(count),
            feet: vec![Foot::UNPLACED; count],
            hertz: 60.0,
            time: 0.0,
            steps: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn forward(&mut self, speed: f32) -> &mut Self {
        self.state.crawler.drive(Drive { velocity: Vec3::NEG_Z * speed, turn_rate: 0.0 });
        self
    }

    pub fn pose(&self) -> Transform {
        self.state.crawler.pose()
    }

    pub fn centre(&self) -> Vec3 {
        self.pose().point(Vec3::Y * self.build.crawl.ride_height)
    }

    pub fn feet(&self) -> Vec<Vec3> {
        self.feet.iter().map(|foot| foot.position()).collect()
    }

    pub fn is_swinging(&self, leg: usize) -> bool {
        self.feet[leg].planted_on().is_none()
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
        self.state.crawl(self.pose(), &self.build.crawl, delta, &mut self.world, |event| {
            self.events.push(event)
        });
        let mut input = BodyInput::new(self.pose());
        input.time_to_land = self.state.crawler.time_to_land();
        self.walk(&input);
    }

    /// Moves the feet and the body on by a tick, and leaves the crawler alone.
    pub fn walk(&mut self, input: &BodyInput) {
        let delta = 1.0 / self.hertz;
        let report = |step| self.steps.push((self.time, step));
        self.state.walk(
            &mut self.feet,
            &self.build,
            input,
            delta,
            &mut self.world,
            report,
            &mut Default::default(),
        );
    }

    /// The body's movement on the root.
    pub fn posture(&self) -> Transform {
        self.state.posture(&self.build, 1.0)
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        snapshot.root = self.pose();
        snapshot.crawler = Some(self.state.crawler.clone());
        self.state.save_walk(&self.feet, &mut snapshot);
        snapshot
    }

    pub fn restore(&mut self, mut snapshot: Snapshot) {
        self.state.restore_walk(&mut self.feet, &mut snapshot);
        self.state.crawler = snapshot.crawler.unwrap();
    }

    /// A tick after which the body is in the open, and planted feet are on the ground and in reach.
    pub fn tick(&mut self) {
        self.advance();
        let (clearance, time) = (self.world.distance(self.centre()), self.time);
        assert!(clearance > 0.05, "at {time} s the body is {clearance} from the ground");
        let body = self.pose() * self.posture();
        for (foot, leg) in self.feet.iter().zip(&self.legs) {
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
