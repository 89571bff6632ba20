//! Whole generated animals, from the analyser to their natural gaits.

use crate::bestiary::{Build, Ending, Generated, Recipe, recipes};
use crate::counting::allocations;
use crate::seeded;
use crate::shapes::Shapes;
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::creature::snapshot::Snapshot;
use skitter_motion::creature::trial::TrialWalker;
use skitter_motion::locomote::gait::BodyInput;
use skitter_motion::rig::Rig;
use skitter_motion::rig::analyse::{Hints, SkinnedModel};

const DELTA: f32 = 1.0 / 60.0;

pub struct Animal {
    walker: TrialWalker,
    root: Transform,
    world: Shapes,
    /// The height of its hips.
    size: f32,
}

impl Animal {
    fn new(recipe: &Recipe) -> Self {
        Self::of(&Generated::new(recipe).model)
    }

    pub fn of(model: &SkinnedModel) -> Self {
        let rig = &Rig::readings(model, &Hints::default()).unwrap()[0].rig;
        let walker = TrialWalker::new(rig).unwrap();
        Self { walker, root: Transform::IDENTITY, world: Shapes::floor(), size: rig.size() }
    }

    /// With a spine, a tail and loose feet.
    pub fn usual() -> Self {
        Self::new(&Self::usual_recipe())
    }

    pub fn usual_recipe() -> Recipe {
        Recipe {
            build: Build::Beast,
            pairs: 2,
            segments: 4,
            ending: Ending::FootUnderRoot,
            extras: [false, false, true, true, true, false],
            unevenness: 0.0,
            seed: 1,
            placement: Affine3A::IDENTITY,
        }
    }

    /// `pace` is the velocity in its own axes, over √(g·h).
    fn tick(&mut self, pace: Vec3, turn_rate: f32) {
        self.root.position += self.root.rotation * pace * ((9.8 * self.size).sqrt() * DELTA);
        self.root.rotation =
            (self.root.rotation * Quat::from_rotation_y(turn_rate * DELTA)).normalize();
        self.walker.creature.walk(&BodyInput::new(self.root), DELTA, &mut self.world, |_| {});
        self.walker.pose();
    }

    pub fn run(&mut self, ticks: usize, pace: f32) -> &mut Self {
        (0..ticks).for_each(|_| self.tick(Vec3::NEG_Z * pace, 0.3));
        self
    }

    pub fn save(&self) -> Vec<u8> {
        let mut snapshot = Snapshot::default();
        snapshot.root = self.root;
        self.walker.creature.locomotion.save_walk(&self.walker.creature.feet, &mut snapshot);
        snapshot.to_bytes()
    }

    fn restore(&mut self, mut snapshot: Snapshot) -> &mut Self {
        self.root = snapshot.root;
        self.walker.creature.locomotion.restore_walk(&mut self.walker.creature.feet, &mut snapshot);
        self
    }

    fn is_finite(&self) -> bool {
        self.walker.movements.iter().all(Transform::is_finite)
    }
}

pub fn beasts() -> impl Strategy<Value = Recipe> {
    (recipes(), 0.3..3f32).prop_map(|(recipe, size)| Recipe {
        build: Build::Beast,
        pairs: 2,
        segments: recipe.segments.clamp(3, 4),
        placement: Affine3A::from_scale(Vec3::splat(size)),
        ..recipe
    })
}

#[test]
fn every_gait_allocates_nothing() {
    let mut animal = Animal::usual();
    let mut gaits = Vec::with_capacity(1000);
    animal.run(1, 0.0);
    let before = allocations();
    for tick in 0..1000 {
        gaits.push(
            animal.run(1, tick as f32 * 0.002).walker.creature.locomotion.natural_gait().unwrap().0,
        );
    }
    assert_eq!(allocations(), before);
    gaits.dedup();
    assert_eq!(format!("{gaits:?}"), "[Stand, Walk, Trot, Canter, Gallop]");
}

#[test]
fn a_restored_body_replays_exactly() {
    let (mut original, mut copy) = (Animal::usual(), Animal::usual());
    copy.restore(Snapshot::from_bytes(&original.run(100, 1.9).save()).unwrap());
    assert_eq!(original.run(100, 0.8).walker.movements, copy.run(100, 0.8).walker.movements);
}

#[test]
fn made_up_numbers_in_a_body_are_refused_or_harmless() {
    let mut animal = Animal::usual();
    let bytes = animal.run(100, 1.9).save();
    let body = &bytes[..bytes.len() - 4];
    for at in 5..body.len() - 4 {
        for number in [f32::NAN, -1e30, 9e6, -900.0, 0.0] {
            let mut body = body.to_vec();
            body[at..at + 4].copy_from_slice(&number.to_le_bytes());
            body.extend(crc32fast::hash(&body).to_le_bytes());
            if let Ok(snapshot) = Snapshot::from_bytes(&body) {
                assert!(animal.restore(snapshot).run(4, 1.9).is_finite(), "{number} at {at}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn under_any_orders_planted_feet_keep_still_and_every_state_is_read_back(
        recipe in beasts(),
        orders in prop::collection::vec((-0.3..0.3f32, -2.0..0.4f32, -1.5..1.5f32), 4),
    ) {
        let (mut animal, mut pace) = (Animal::new(&recipe), Vec3::ZERO);
        for (x, z, turn_rate) in orders {
            for _tick in 0..60 {
                let before = animal.walker.creature.feet.clone();
                pace = pace.lerp(Vec3::new(x, 0.0, z), 0.1);
                animal.tick(pace, turn_rate);
                prop_assert!(animal.is_finite() && Snapshot::from_bytes(&animal.save()).is_ok());
                for (before, now) in before.iter().zip(&animal.walker.creature.feet) {
                    prop_assert!(now.position().y > -0.02 * animal.size);
                    if before.planted_on().is_some() && now.planted_on().is_some() {
                        prop_assert!(before.position().distance(now.position()) < 1e-4);
                    }
                }
            }
        }
    }
}
