//! Generated animals under their own crawlers: their weight, their bodies, their jumps and their postures.

use crate::animals::{Animal, beasts};
use crate::bestiary::{Generated, Recipe};
use crate::counting::allocations;
use crate::seeded;
use crate::shapes::Shapes;
use glam::Vec3;
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::creature::snapshot::Snapshot;
use skitter_motion::creature::{ActionSettings, Conduct, Creature, Part};
use skitter_motion::locomote::crawl::{Crawler, Drive};
use skitter_motion::locomote::gait::natural::Posture;
use skitter_motion::pose::{Clip, Pose};
use skitter_motion::rig::Rig;
use skitter_motion::rig::analyse::Hints;
use skitter_motion::solve::body::BodyParts;
use std::sync::Arc;

const DELTA: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 9.8;
/// How far ahead a fence stands, in h.
const FENCE_DISTANCE: f32 = 9.0;

pub struct Living {
    pub creature: Creature,
    rig: Rig,
    pose: Pose,
    world: Shapes,
    /// The height of its hips.
    size: f32,
}

impl Living {
    fn new(recipe: &Recipe) -> Self {
        let model = Generated::new(recipe).model;
        let rig = Rig::readings(&model, &Hints::default()).unwrap().remove(0).rig;
        let creature = Creature::new(&rig, Transform::IDENTITY).unwrap();
        let size = creature.build.shape().unwrap().hip_height;
        Self { pose: creature.rest_pose().unwrap(), creature, rig, world: Shapes::floor(), size }
    }

    pub fn usual() -> Self {
        Self::new(&Animal::usual_recipe())
    }

    /// One thin rail, with its top at `height` in h.
    pub fn put_fence(&mut self, height: f32) -> &mut Self {
        let low = Vec3::new(-60.0, height - 0.06, -FENCE_DISTANCE - 0.04);
        let high = Vec3::new(60.0, height, -FENCE_DISTANCE);
        self.world = Shapes::floor().block(low * self.size, high * self.size);
        self
    }

    /// `pace` is in √(g·h).
    pub fn go(&mut self, pace: f32, turn_rate: f32) {
        let velocity = Vec3::NEG_Z * pace * (GRAVITY * self.size).sqrt();
        self.creature.drive(Drive { velocity, turn_rate });
    }

    pub fn tick(&mut self) {
        self.creature.tick(DELTA, &mut self.world, |_| {});
        self.pose.reset();
        self.creature.pose(1.0, Part::Whole, &mut self.pose);
    }

    fn run(&mut self, seconds: f32) {
        (0..(seconds / DELTA) as usize).for_each(|_| self.tick());
    }

    pub fn crawler(&self) -> &Crawler {
        &self.creature.locomotion.crawler
    }

    pub fn conduct(&mut self) -> &mut Conduct {
        self.creature.locomotion.conduct.get_or_insert_default()
    }

    pub fn save(&self) -> Vec<u8> {
        let mut snapshot = Snapshot::default();
        snapshot.root = self.crawler().pose();
        snapshot.crawler = Some(self.crawler().clone());
        self.creature.locomotion.save_walk(&self.creature.feet, &mut snapshot);
        snapshot.to_bytes()
    }

    fn restore(&mut self, mut snapshot: Snapshot) {
        if let Some(crawler) = snapshot.crawler.take() {
            self.creature.locomotion.crawler = crawler;
        }
        self.creature.locomotion.restore_walk(&mut self.creature.feet, &mut snapshot);
    }

    fn joints(&mut self) -> Vec<Vec3> {
        (0..self.rig.skeleton.len()).map(|bone| self.pose.transform(bone).position).collect()
    }

    fn jump_to(&mut self, target: Vec3) -> bool {
        let settings = self.creature.build.crawl;
        self.creature.locomotion.crawler.jump_to(target, &settings, &mut self.world)
    }

    /// Loops a clip of one second that has the rest pose.
    fn play_still_clip(&mut self) {
        let skeleton = &self.rig.skeleton;
        let frame: Vec<Transform> = (0..skeleton.len()).map(|bone| skeleton.rest(bone)).collect();
        let clip = Clip { name: "still".into(), duration: 1.0, frames: vec![frame; 2] };
        let mut action = self.creature.build.action(&self.rig, &clip).unwrap();
        action.loops = true;
        let settings = ActionSettings { parts: BodyParts::ALL, fade_time: 0.2, holds: false };
        self.conduct().play(Arc::new(action), settings);
    }
}

#[test]
fn jumps_postures_and_actions_allocate_nothing_once_each_has_been_seen() {
    let mut horse = Living::usual();
    horse.put_fence(0.6).creature.build.crawl.jumps_barriers = true;
    horse.play_still_clip();
    horse.run(1.0);
    let before = allocations();
    horse.go(1.0, 0.0);
    horse.run(7.0);
    for posture in Posture::ALL {
        horse.conduct().set_posture(posture);
        horse.run(4.0);
    }
    assert_eq!(allocations(), before);
    assert!(horse.crawler().pose().position.z < -FENCE_DISTANCE * horse.size);
}

#[test]
fn made_up_numbers_in_a_jump_are_refused_or_harmless() {
    let mut horse = Living::usual();
    horse.put_fence(0.6);
    let bytes = std::fs::read(crate::samples::folder().join("jumping_horse.v3.bin")).unwrap();
    let body = &bytes[..bytes.len() - 4];
    // What an animal has besides its crawler and its gait comes last.
    for at in body.len() - 400..body.len() - 4 {
        for number in [f32::NAN, -1e30, 9e6, -900.0, 0.0] {
            let mut body = body.to_vec();
            body[at..at + 4].copy_from_slice(&number.to_le_bytes());
            body.extend(crc32fast::hash(&body).to_le_bytes());
            if let Ok(snapshot) = Snapshot::from_bytes(&body) {
                horse.restore(snapshot);
                horse.run(0.1);
                assert!(horse.joints().iter().all(|it| it.is_finite()), "{number} at {at}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn under_any_orders_it_accelerates_by_less_than_gravity_and_replays_from_any_tick(
        recipe in beasts(),
        orders in prop::collection::vec((-0.5..2.5f32, -3.0..3.0f32, 0..12usize), 5),
    ) {
        let mut animal = Living::new(&recipe);
        let mut copy = Living::new(&recipe);
        for (pace, turn_rate, posture) in orders {
            animal.go(pace, turn_rate);
            animal.conduct().set_posture(Posture::ALL.get(posture).copied().unwrap_or_default());
            animal.run(0.2);
            copy.restore(Snapshot::from_bytes(&animal.save()).unwrap());
            for _tick in 0..50 {
                let before = animal.crawler().velocity();
                animal.tick();
                copy.tick();
                prop_assert!(animal.crawler().velocity().distance(before) < GRAVITY * DELTA);
            }
            prop_assert_eq!(animal.joints(), copy.joints());
        }
    }

    #[test]
    fn it_never_passes_a_rail_that_it_may_not_jump(
        recipe in beasts(),
        height in 0.5..0.9f32,
        pace in 0.2..2.5f32,
        turn_rate in -0.2..0.2f32,
    ) {
        let mut animal = Living::new(&recipe);
        animal.put_fence(height).go(pace, turn_rate);
        for _tick in 0..500 {
            animal.tick();
            let is_before = |foot: &skitter_motion::locomote::gait::Foot| {
                foot.planted_on().is_none_or(|hit| hit.point.z > -(FENCE_DISTANCE + 0.1) * animal.size)
            };
            prop_assert!(animal.creature.feet.iter().all(is_before));
        }
    }

    #[test]
    fn it_stays_in_a_pen_of_rails_however_it_turns(
        orders in prop::collection::vec((-0.1..0.6f32, -2.5..2.5f32, 20..150usize), 60),
    ) {
        let mut animal = Living::usual();
        let half_side = 2.5 * animal.size;
        for (outward, height) in [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z].into_iter().flat_map(|it| [(it, 0.4), (it, 0.8)]) {
            let along = outward.cross(Vec3::Y).abs() * half_side;
            let half = along + Vec3::new(0.02, 0.04, 0.02) * animal.size;
            let middle = outward * half_side + Vec3::Y * (height * animal.size);
            animal.world = animal.world.block(middle - half, middle + half);
        }
        for (pace, turn_rate, ticks) in orders {
            animal.go(pace, turn_rate * f32::from(turn_rate.abs() > 0.8));
            for _tick in 0..ticks {
                animal.creature.tick(DELTA, &mut animal.world, |_| {});
                let shape = animal.creature.build.shape().unwrap();
                for end in [-shape.front, shape.rear] {
                    let point = animal.crawler().pose().point(Vec3::Z * end);
                    prop_assert!(point.abs().max_element() < half_side + 0.05 * animal.size);
                }
            }
        }
    }

    #[test]
    fn a_jump_lands_on_its_point_or_is_refused(
        recipe in beasts(),
        pace in prop_oneof![Just(0.0), 0.0..1.5f32],
        (x, z) in (-3.0..3.0f32, -6.0..2.0f32),
    ) {
        let mut animal = Living::new(&recipe);
        animal.go(pace, 0.0);
        animal.run(1.5);
        let offset = Vec3::new(x, 0.0, z);
        let target = animal.crawler().pose().position + offset * animal.size;
        if !animal.jump_to(target) {
            prop_assert!(pace > 0.0 || offset.length() > 2.5);
            return Ok(());
        }
        for is_airborne in [true, false] {
            let mut ticks = 0..600;
            while animal.crawler().time_to_land().is_some() != is_airborne {
                prop_assert!(ticks.next().is_some());
                animal.tick();
            }
        }
        prop_assert!(animal.crawler().pose().position.distance(target) < 0.1 * animal.size);
    }
}
