//! One creature of a swarm.
//!
//! A creature of any size is simulated at size 1, in a world that is shrunk to match. So one rig
//! and one set of settings serve them all.

use super::crowding::{Crowd, Pressure};
use super::{Breed, SwarmSettings};
use crate::base::lanes::Vec3x4;
use crate::creature::Creature;
use crate::locomote::crawl::{COARSE_PROBE_INTERVAL, Drive};
use crate::locomote::gait::{BodyInput, Foot};
use crate::locomote::steer::{Steering, Wander};
use crate::solve::leg::Sole;
use crate::world::Immobile;
use crate::world::baked::{Ground, Nearby};
use crate::{Hit, Pose, SurfaceId, World};
use glam::{Quat, Vec3, Vec4};

/// Where a creature's body is drawn: its root, with the posture applied, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
pub(super) struct Figure {
    pub rotation: Quat,
    pub position: Vec3,
    pub size: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub size: f32,
    /// What a script has asked for, at size 1, instead of the swarm's steering.
    pub orders: Option<Drive>,
    pub nearby: Nearby,
    pub creature: Creature<Immobile>,
}

/// What every creature sees in one tick.
pub(super) struct Tick<'a> {
    pub breed: &'a Breed,
    pub settings: &'a SwarmSettings,
    pub ground: &'a Ground,
    pub crowd: Crowd<'a>,
    /// As they were in the last tick.
    pub toes: &'a [Vec3x4],
    pub delta: f32,
}

/// The ground as a creature of size 1 would see it.
struct Shrunk<'a> {
    ground: &'a Ground,
    nearby: &'a Nearby,
    size: f32,
    shrink: f32,
    gravity: Vec3,
}

impl<'a> Shrunk<'a> {
    fn new(nearby: &'a Nearby, size: f32, tick: &Tick<'a>) -> Self {
        Self {
            ground: tick.ground,
            nearby,
            size,
            shrink: size.recip(),
            gravity: tick.settings.gravity,
        }
    }
}

impl World for Shrunk<'_> {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let hit = self.nearby.cast(self.ground, from * self.size, to * self.size, mask)?;
        Some(Hit { point: hit.point * self.shrink, ..hit })
    }

    fn surface_layers(&mut self, surface: SurfaceId) -> u32 {
        self.ground.surface_layers(surface)
    }

    fn gravity(&mut self, _at: Vec3) -> Vec3 {
        self.gravity * self.shrink
    }
}

impl Member {
    pub fn new(root: Pose, size: f32, seed: u64) -> Self {
        let mut creature = Creature::new(Pose { position: root.position / size, ..root });
        creature.wander = Some(Wander::new(seed));
        Self { size, orders: None, nearby: Nearby::default(), creature }
    }

    /// In world space.
    pub fn root(&self) -> Pose {
        let root = self.creature.crawler.pose();
        Pose { position: root.position * self.size, ..root }
    }

    #[inline]
    pub fn look_around(&mut self, tick: &Tick) {
        let (breed, root) = (tick.breed, self.creature.crawler.pose());
        let centre = (root.position + root.up() * breed.build.crawl.ride_height) * self.size;
        self.nearby.cover(tick.ground, centre, breed.range * self.size);
        self.nearby.prefetch(tick.ground, centre, 0.5 * breed.range * self.size);
    }

    #[inline]
    pub fn crawl(&mut self, tick: &Tick) {
        let (breed, root) = (tick.breed, self.creature.crawler.pose());
        let mut crawl = breed.build.crawl;
        if self.is_far(tick) {
            crawl.probe_interval = crawl.probe_interval.max(COARSE_PROBE_INTERVAL);
        }
        let world = &mut Shrunk::new(&self.nearby, self.size, tick);
        self.creature.crawl(root, &crawl, tick.delta, world, |_| {});
    }

    /// Writes to `parts` where each of the breed's posed bones has gone, on the body.
    #[inline]
    pub fn walk(&mut self, feet: &mut [Foot<Immobile>], parts: &mut [Pose], tick: &Tick) {
        let (breed, crawler) = (tick.breed, &self.creature.crawler);
        let input = BodyInput {
            root: crawler.pose(),
            time_to_land: crawler.time_to_land(),
            coarse: self.is_far(tick),
        };
        let world = &mut Shrunk::new(&self.nearby, self.size, tick);
        self.creature.walk(
            feet,
            &breed.build,
            &input,
            tick.delta,
            world,
            |_| {},
            |buffer| breed.parts.record(buffer, parts),
        );
        if !parts.is_empty() {
            breed.parts.finish(&self.creature, feet, &breed.build, parts);
        }
    }

    /// What is to be drawn: the body, and in `toes` the target of each leg, in world space.
    /// `before` is what `toes` was in the last tick.
    #[inline]
    pub fn publish(
        &self,
        feet: &[Foot<Immobile>],
        breed: &Breed,
        before: &[Vec3x4],
        toes: &mut [Vec3x4],
        delta: f32,
    ) -> Figure {
        let root = self.creature.crawler.pose();
        for (quad, legs) in breed.feet.chunks(4).enumerate() {
            let leg = |lane: usize| legs[lane.min(legs.len() - 1)];
            let toes_at_size_1 = if self.creature.is_placed() {
                Vec3x4::from_fn(|lane| feet[leg(lane)].position())
            } else {
                Vec3x4::from_fn(|lane| root.point(breed.build.rig.home(leg(lane))))
            };
            toes[quad] = toes_at_size_1 * Vec4::splat(self.size);
            if breed.has_soles {
                let at = breed.quad_count() / 2 + quad;
                toes[at] = Vec3x4::from_fn(|lane| {
                    let now = feet.get(leg(lane)).and_then(Foot::normal).unwrap_or(root.up());
                    before
                        .get(at)
                        .map_or(now, |before| Sole::normal_after(before.lane(lane), now, delta))
                });
            }
        }
        let body = root * self.creature.shown_posture(&breed.build);
        Figure { rotation: body.rotation, position: body.position * self.size, size: self.size }
    }

    #[inline]
    pub fn steer(&mut self, pressure: &Pressure, tick: &Tick) {
        let drive = self.orders.unwrap_or_else(|| {
            let shrink = self.size.recip();
            let steering = match tick.settings.steering {
                Steering::Seek(target, near) => Steering::Seek(target * shrink, near * shrink),
                Steering::Flee(target, far) => Steering::Flee(target * shrink, far * shrink),
                Steering::Roam => Steering::Roam,
            };
            let (settings, Creature { wander, crawler, .. }) =
                (&tick.settings.wander, &mut self.creature);
            let drive = wander
                .as_mut()
                .map(|wander| wander.steer(crawler, steering, settings, tick.delta))
                .unwrap_or_default();
            pressure.deflect(drive, settings, || crawler.is_cornering())
        });
        self.creature.crawler.drive(drive);
    }

    fn is_far(&self, tick: &Tick) -> bool {
        tick.settings.detail.is_some_and(|detail| detail.is_far(self.root().position))
    }
}
