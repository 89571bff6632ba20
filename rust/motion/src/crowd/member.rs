//! One creature of a swarm.
//!
//! A creature of any size is simulated at size 1, in a world that is shrunk to match. So one rig
//! and one set of settings serve them all. One that rides a moving solid takes that world along.

use super::crowding::{Crowd, Pressure};
use super::death::Death;
use super::hunt::{Hunt, Scent};
use super::movers::{self, Mover};
use super::{Breed, News, SwarmSettings};
use crate::base::lanes::Vec3x4;
use crate::creature::Creature;
use crate::locomote::crawl::{COARSE_PROBE_INTERVAL, CrawlEvent, Drive};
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
    /// What its rides have moved it by, in world space.
    pub frame: Option<Pose>,
    /// A bit for each mover that is near, and the one that it stands on.
    movers: u32,
    mount: Option<u8>,
    /// A bit for each kind of [`News`] in this tick.
    pub news: u8,
    has_fallen: bool,
    pub death: Option<Death>,
    pub scent: Scent,
    pub nearby: Nearby,
    pub creature: Creature<Immobile>,
}

/// What every creature sees in one tick.
pub(super) struct Tick<'a> {
    pub breed: &'a Breed,
    pub settings: &'a SwarmSettings,
    pub ground: &'a Ground,
    pub movers: &'a [Mover],
    pub hunt: &'a Hunt,
    /// A creature has left the level when its place, dotted with gravity, is over this.
    pub abyss: f32,
    pub crowd: Crowd<'a>,
    /// These three are as they were in the last tick.
    pub figures: &'a [Figure],
    pub toes: &'a [Vec3x4],
    pub parts: &'a [Pose],
    pub delta: f32,
}

/// The ground as a creature of size 1 would see it.
struct Shrunk<'a> {
    ground: &'a Ground,
    nearby: &'a Nearby,
    size: f32,
    shrink: f32,
    gravity: Vec3,
    /// Present only if it has ridden, or a mover is near.
    moving: Option<(Pose, &'a [Mover], u32)>,
}

/// The world of a member, whose other fields stay free to change.
macro_rules! world_of {
    ($member:expr, $tick:expr) => {
        &mut Shrunk {
            ground: $tick.ground,
            nearby: &$member.nearby,
            size: $member.size,
            shrink: $member.size.recip(),
            gravity: $tick.settings.gravity,
            moving: ($member.frame.is_some() || $member.movers != 0)
                .then(|| ($member.frame.unwrap_or_default(), $tick.movers, $member.movers)),
        }
    };
}

impl Shrunk<'_> {
    #[cold]
    fn cast_among_movers(&self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let (frame, all, near) = self.moving?;
        let [from, to] = [from, to].map(|point| frame.point(point * self.size));
        let fixed = self.nearby.cast(self.ground, from, to, mask);
        let hit = movers::cast(all, near, from, fixed.map_or(to, |hit| hit.point), mask)
            .map(|it| it.1)
            .or(fixed)?;
        Some(Hit {
            point: frame.local_point(hit.point) * self.shrink,
            normal: frame.rotation.conjugate() * hit.normal,
            ..hit
        })
    }
}

impl World for Shrunk<'_> {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        if self.moving.is_some() {
            return self.cast_among_movers(from, to, mask);
        }
        let hit = self.nearby.cast(self.ground, from * self.size, to * self.size, mask)?;
        Some(Hit { point: hit.point * self.shrink, ..hit })
    }

    fn surface_layers(&mut self, surface: SurfaceId) -> u32 {
        self.ground.surface_layers(surface)
    }

    fn gravity(&mut self, _at: Vec3) -> Vec3 {
        self.moving.map_or(self.gravity, |(frame, ..)| frame.rotation.conjugate() * self.gravity)
            * self.shrink
    }
}

impl Member {
    pub fn new(root: Pose, size: f32, seed: u64) -> Self {
        let mut creature = Creature::new(Pose { position: root.position / size, ..root });
        creature.wander = Some(Wander::new(seed));
        let (nearby, scent) = Default::default();
        Self {
            size,
            orders: None,
            frame: None,
            movers: 0,
            mount: None,
            news: 0,
            has_fallen: false,
            death: None,
            scent,
            nearby,
            creature,
        }
    }

    /// In world space.
    pub fn root(&self) -> Pose {
        let root = self.creature.crawler.pose();
        self.placed(root)
    }

    /// From its own world to the real one.
    #[inline]
    fn placed(&self, pose: Pose) -> Pose {
        let pose = Pose { position: pose.position * self.size, ..pose };
        self.frame.map_or(pose, |frame| frame * pose)
    }

    /// Goes along with what it stands on, and sees which movers are near.
    fn ride(&mut self, tick: &Tick) {
        let mount = self.mount.take().and_then(|mount| tick.movers.get(usize::from(mount)));
        if let Some(movement) = mount.and_then(|mount| mount.movement) {
            self.frame = Some(movement * self.frame.unwrap_or_default());
        }
        let (root, crawl) = (self.root(), &tick.breed.build.crawl);
        let rise = root.up() * (crawl.ride_height * self.size);
        self.movers = movers::near(tick.movers, root.position + rise, tick.breed.range * self.size);
        if self.movers != 0 && self.creature.crawler.surface_normal().is_some() {
            let under = movers::cast(
                tick.movers,
                self.movers,
                root.position + rise,
                root.position - rise,
                crawl.collision_mask,
            );
            self.mount = under.map(|(mount, _)| mount as u8);
        }
    }

    #[inline]
    pub fn look_around(&mut self, tick: &Tick) {
        self.news = 0;
        if !tick.movers.is_empty() {
            self.ride(tick);
        }
        let (breed, root) = (tick.breed, self.root());
        let centre = root.position + root.up() * (breed.build.crawl.ride_height * self.size);
        let has_fallen = root.position.dot(tick.settings.gravity) > tick.abyss;
        if !std::mem::replace(&mut self.has_fallen, has_fallen) && has_fallen {
            self.news |= News::Fell as u8;
        }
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
        let world = world_of!(self, tick);
        self.creature.crawl(root, &crawl, tick.delta, world, |event| {
            if matches!(event, CrawlEvent::Landed { .. }) {
                self.news |= News::Landed as u8;
            }
        });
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
        let world = world_of!(self, tick);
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
            if let Some(frame) = self.frame {
                toes[quad] = Vec3x4::from_fn(|lane| frame.point(toes[quad].lane(lane)));
            }
            if breed.has_soles {
                let at = breed.quad_count() / 2 + quad;
                toes[at] = Vec3x4::from_fn(|lane| {
                    let now = feet.get(leg(lane)).and_then(Foot::normal).unwrap_or(root.up());
                    let now = self.frame.map_or(now, |frame| frame.rotation * now);
                    before
                        .get(at)
                        .map_or(now, |before| Sole::normal_after(before.lane(lane), now, delta))
                });
            }
        }
        let body = self.placed(root * self.creature.shown_posture(&breed.build));
        Figure { rotation: body.rotation, position: body.position, size: self.size }
    }

    #[inline]
    pub fn steer(&mut self, pressure: &Pressure, tick: &Tick) {
        if let Some(death) = self.death {
            return self.lie(death, tick);
        }
        let drive = self.orders.unwrap_or_else(|| {
            let (settings, is_roaming) =
                (&tick.settings.wander, tick.settings.steering == Steering::Roam);
            let tracked = if is_roaming { Err(Steering::Roam) } else { self.track(tick) };
            let drive = tracked.unwrap_or_else(|steering| {
                let shrink = self.size.recip();
                let own = |point: Vec3| {
                    self.frame.map_or(point, |frame| frame.local_point(point)) * shrink
                };
                let steering = match steering {
                    Steering::Seek(target, near) => Steering::Seek(own(target), near * shrink),
                    Steering::Flee(target, far) => Steering::Flee(own(target), far * shrink),
                    Steering::Roam => Steering::Roam,
                };
                let Creature { wander, crawler, .. } = &mut self.creature;
                wander
                    .as_mut()
                    .map(|it| it.steer(crawler, steering, settings, tick.delta))
                    .unwrap_or_default()
            });
            pressure.deflect(drive, settings, || self.creature.crawler.is_cornering())
        });
        self.creature.crawler.drive(drive);
    }

    fn is_far(&self, tick: &Tick) -> bool {
        tick.settings.detail.is_some_and(|detail| detail.is_far(self.root().position))
    }
}
