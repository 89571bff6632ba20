//! Thousands of creatures of one build.
//!
//! Each runs the same wanderer, crawler and gait as a single walker. Their state lies in flat
//! arrays, which worker threads step and draw in pieces.

mod breed;
mod crowding;
mod death;
mod drawing;
mod handover;
mod hunt;
mod member;
mod movers;
mod parts;
#[cfg(feature = "threads")]
mod pool;
mod queries;
mod regions;
mod scatter;
mod stepping;
mod workers;

pub use breed::Breed;
pub use drawing::Canvas;
pub use handover::StateError;
pub use hunt::MAX_TARGETS;
pub use movers::{MAX_MOVERS, Mover};
pub use parts::Parts;
pub use queries::CreatureHit;
pub use scatter::Scatter;
pub use workers::Workers;

use crate::Pose;
use crate::base::lanes::Vec3x4;
use crate::locomote::crawl::Drive;
use crate::locomote::gait::Foot;
use crate::locomote::steer::{Steering, WanderSettings};
use crate::world::Immobile;
use crate::world::baked::Ground;
use crowding::{Grid, Neighbours};
use glam::Vec3;
use member::{Figure, Member};
use std::collections::HashMap;

/// Where full detail ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    /// The camera's position.
    pub eye: Vec3,
    /// Metres from there.
    pub distance: f32,
}

impl Detail {
    #[inline]
    fn is_far(&self, point: Vec3) -> bool {
        point.distance_squared(self.eye) > self.distance * self.distance
    }
}

/// What a swarm does in a tick. All values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SwarmSettings {
    /// Where creatures go, in world space.
    pub steering: Steering,
    /// How one of size 1 moves. Speed goes with size.
    pub wander: WanderSettings,
    /// The distance that two of size 1 keep between their roots, in metres, or 0 for none.
    pub spacing: f32,
    /// In m/s².
    pub gravity: Vec3,
    /// Beyond this, creatures skip the rays that only make a step look better.
    pub detail: Option<Detail>,
}

impl SwarmSettings {
    /// Roaming at this speed, through each other, in full detail.
    pub fn new(speed: f32) -> Self {
        let (steering, wander) = (Steering::Roam, WanderSettings::new(speed));
        Self { steering, wander, spacing: 0.0, gravity: Vec3::NEG_Y * 9.8, detail: None }
    }
}

/// What can happen to a creature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Arrived = 1,
    Landed = 2,
    /// Out of the level.
    Fell = 4,
}

/// What is drawn of one tick.
#[derive(Debug, Default)]
struct Frame {
    figures: Vec<Figure>,
    /// The legs' targets and then, with soles, their normals, in fours, in world space.
    toes: Vec<Vec3x4>,
    /// The movement of each of the breed's parts, on the body.
    parts: Vec<Pose>,
}

/// The creatures. Each keeps the id that it was added with.
#[derive(Debug)]
pub struct Swarm {
    breed: Breed,
    ground: Ground,
    /// Place them before each tick.
    #[doc(hidden)]
    pub movers: Vec<Mover>,
    hunt: hunt::Hunt,
    regions: regions::Regions,
    has_dead: bool,
    // These run side by side, with one entry or a fixed number of them for each creature.
    ids: Vec<u32>,
    creatures: Vec<Member>,
    neighbours: Vec<Neighbours>,
    feet: Vec<Foot<Immobile>>,
    colours: Vec<[f32; 4]>,
    before: Frame,
    now: Frame,
    /// Indices, with the `near_count` near ones first and the `far_count` far ones last.
    order: Vec<u32>,
    near_count: usize,
    far_count: usize,
    indices: HashMap<u32, u32>,
    grid: Grid,
    ticks: usize,
}

impl Swarm {
    /// A swarm with no creatures yet.
    pub fn new(breed: Breed, ground: Ground) -> Self {
        Self {
            breed,
            ground,
            movers: Vec::new(),
            hunt: Default::default(),
            regions: Default::default(),
            has_dead: false,
            ids: Vec::new(),
            creatures: Vec::new(),
            neighbours: Vec::new(),
            feet: Vec::new(),
            colours: Vec::new(),
            before: Frame::default(),
            now: Frame::default(),
            order: Vec::new(),
            near_count: 0,
            far_count: 0,
            indices: HashMap::new(),
            grid: Grid::default(),
            ticks: 0,
        }
    }

    /// What the creatures are.
    pub fn breed(&self) -> &Breed {
        &self.breed
    }

    /// What they walk on.
    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// Replaces the ground. Creatures that are left with none fall.
    pub fn set_ground(&mut self, ground: Ground) {
        self.ground = ground;
        self.creatures.iter_mut().for_each(|creature| creature.nearby = Default::default());
    }

    /// The number of creatures.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Every creature's id, in an order that only a removal changes.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Every creature's root and size, in the same order.
    pub fn placements(&self) -> impl ExactSizeIterator<Item = (Pose, f32)> {
        self.creatures.iter().map(|creature| (creature.root(), creature.size))
    }

    /// One creature's root and size.
    pub fn placement(&self, id: u32) -> Option<(Pose, f32)> {
        let creature = &self.creatures[self.index(id)?];
        Some((creature.root(), creature.size))
    }

    /// Adds a creature, unless `id` is taken, or `root` or `size` is not finite and positive.
    /// Its choices follow from `seed`. `colour` is only passed on to [`draw`](Self::draw).
    pub fn add(&mut self, id: u32, root: Pose, size: f32, colour: [f32; 4], seed: u64) -> bool {
        let creature = Member::new(root, size, seed);
        if !(size > 0.0 && creature.root().is_finite()) || self.indices.contains_key(&id) {
            return false;
        }
        let (index, quads) = (self.len(), self.breed.quad_count());
        self.feet.resize((index + 1) * self.breed.build.rig.leg_count(), Foot::UNPLACED);
        for frame in [&mut self.before, &mut self.now] {
            frame.toes.resize((index + 1) * quads, Vec3x4::default());
            frame.parts.resize((index + 1) * self.breed.parts.bones.len(), Pose::IDENTITY);
            frame.figures.push(creature.publish(
                &[],
                &self.breed,
                &[],
                &mut frame.toes[index * quads..],
                0.0,
            ));
        }
        self.creatures.push(creature);
        self.neighbours.push(Neighbours::default());
        self.colours.push(colour);
        self.ids.push(id);
        self.indices.insert(id, index as u32);
        self.order.push(index as u32);
        self.grid.reserve(index + 1);
        self.regions.forget();
        true
    }

    /// Removes a creature, if there is one with this id. The last one takes its place in the order.
    pub fn remove(&mut self, id: u32) -> bool {
        let Some(index) = self.indices.remove(&id).map(|index| index as usize) else {
            return false;
        };
        self.ids.swap_remove(index);
        self.creatures.swap_remove(index);
        self.neighbours.swap_remove(index);
        self.colours.swap_remove(index);
        swap_remove_run(&mut self.feet, index, self.breed.build.rig.leg_count());
        for frame in [&mut self.before, &mut self.now] {
            frame.figures.swap_remove(index);
            swap_remove_run(&mut frame.parts, index, self.breed.parts.bones.len());
            swap_remove_run(&mut frame.toes, index, self.breed.quad_count());
        }
        if let Some(&moved) = self.ids.get(index) {
            self.indices.insert(moved, index as u32);
        }
        self.order.pop();
        self.regions.forget();
        if self.len() < self.creatures.capacity() / 4 {
            self.creatures.shrink_to(2 * self.len());
            self.feet.shrink_to(2 * self.feet.len());
        }
        true
    }

    /// A creature's colour.
    pub fn colour_mut(&mut self, id: u32) -> Option<&mut [f32; 4]> {
        self.index(id).map(|index| &mut self.colours[index])
    }

    /// Takes a creature out of the swarm's steering and drives it, or with `None` hands it back.
    /// Returns whether there is one with this id.
    pub fn drive(&mut self, id: u32, drive: Option<Drive>) -> bool {
        let Some(creature) = self.creature_mut(id) else { return false };
        creature.orders =
            drive.map(|drive| Drive { velocity: drive.velocity / creature.size, ..drive });
        true
    }

    /// Has a creature leave its surface, adding `velocity`, in its own axes. Zero lets go.
    /// Returns whether there is one with this id.
    pub fn jump(&mut self, id: u32, velocity: Vec3) -> bool {
        self.creature_mut(id)
            .map(|creature| creature.creature.crawler.jump(velocity / creature.size))
            .is_some()
    }

    /// Hands over what has happened to each creature in the last tick, once.
    #[doc(hidden)]
    pub fn take_news(&mut self, mut tell: impl FnMut(News, u32)) {
        for (creature, &id) in self.creatures.iter_mut().zip(&self.ids).filter(|it| it.0.news != 0)
        {
            let news = std::mem::take(&mut creature.news);
            [News::Arrived, News::Landed, News::Fell]
                .into_iter()
                .filter(|&it| news & it as u8 != 0)
                .for_each(|it| tell(it, id));
        }
    }

    /// Makes queries quick, until the creatures next change.
    #[doc(hidden)]
    pub fn index_regions(&mut self) {
        self.regions.sort(&self.now.figures);
    }

    fn index(&self, id: u32) -> Option<usize> {
        self.indices.get(&id).map(|&index| index as usize)
    }

    fn creature_mut(&mut self, id: u32) -> Option<&mut Member> {
        self.index(id).map(|index| &mut self.creatures[index])
    }
}

/// As `swap_remove`, in a list with `length` entries for each creature.
fn swap_remove_run<T: Copy>(list: &mut Vec<T>, index: usize, length: usize) {
    let last = list.len() - length;
    list.copy_within(last.., index * length);
    list.truncate(last);
}
