//! One creature of a swarm.
//!
//! A creature of any size is simulated at size 1, in a [`ScaledWorld`] that is shrunk to match. So
//! one rig and one set of settings serve them all.

use super::build::SwarmBuild;
use super::context::TickContext;
use super::movers::NearMovers;
use super::posed_bones::with_scratch_frames;
use super::published::BodyPlacement;
use super::scaled_world::ScaledWorld;
use super::targets::Pursuit;
use crate::Transform;
use crate::base::lanes::Vec3x4;
use crate::base::plausible::{Plausible, is_past_the_edge};
use crate::creature::{HoldTimer, Locomotion, Update, Walk};
use crate::locomote::crawl::{COARSE_PROBE_INTERVAL, CrawlEvent, Drive};
use crate::locomote::gait::{BodyInput, Foot};
use crate::locomote::steer::Wander;
use crate::solve::body::BodyFrame;
use crate::solve::leg::Sole;
use crate::world::Immobile;
use crate::world::baked::{Ground, Nearby};
use crate::world::view::{is_far, pixel_size};
use glam::{Vec3, Vec4};

struct Tuning {
    /// Seconds of falling beyond the level after which a creature is lost. A jump on a raft takes less.
    lost_after: f32,
    /// A creature is beyond the level when it is this many of its leg lengths under all of it.
    beyond_level_depth: f32,
    /// Metres along gravity within which an endless floor is looked for.
    floor_search_depth: f32,
}

const TUNING: Tuning = Tuning { lost_after: 1.5, beyond_level_depth: 5.0, floor_search_depth: 1e6 };

/// What can happen to a creature. Each value is one bit of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwarmEvent {
    /// It has reached the target that it seeks.
    Arrived = 1,
    /// It has come down on a surface.
    Landed = 2,
    /// It has fallen out of the level. It is removed as the next tick starts.
    Fell = 4,
}

/// The timer of a creature that has been killed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Death {
    /// Seconds since it was killed.
    pub age: f32,
    /// The age at which it is removed.
    pub duration: f32,
}

impl Plausible for Death {
    fn is_plausible(&self) -> bool {
        self.age >= 0.0 && self.age.is_finite() && !self.duration.is_nan()
    }
}

/// One creature's state, apart from its feet and its neighbours.
#[derive(Clone, Debug)]
pub(super) struct Member {
    /// Its scale.
    pub size: f32,
    /// What a script has asked for, at size 1, instead of the swarm's steering.
    pub drive_override: Option<Drive>,
    /// All that the movers which it has ridden have moved it by, in world space.
    pub ride_transform: Option<Transform>,
    near_movers: NearMovers,
    /// The slot of the mover that it stands on.
    pub carrier_slot: Option<u16>,
    /// A bit for each [`SwarmEvent`] of this tick.
    pub events: u8,
    /// Seconds for which it has been falling beyond the level.
    pub time_beyond_level: f32,
    /// Present once it has been killed.
    pub death: Option<Death>,
    pub pursuit: Pursuit,
    /// A cache of the ground around it.
    pub nearby: Nearby,
    /// At size 1, in its own space.
    pub locomotion: Locomotion<Immobile>,
    /// It is used only while the swarm has views.
    hold_timer: HoldTimer,
}

impl Member {
    /// `root` is in world space.
    pub fn new(root: Transform, size: f32, seed: u64) -> Self {
        let mut locomotion = Locomotion::new(Transform { position: root.position / size, ..root });
        locomotion.wander = Some(Wander::new(seed));
        Self {
            size,
            drive_override: None,
            ride_transform: None,
            near_movers: NearMovers::new(),
            carrier_slot: None,
            events: 0,
            time_beyond_level: 0.0,
            death: None,
            pursuit: Pursuit::default(),
            nearby: Nearby::default(),
            locomotion,
            hold_timer: HoldTimer::default(),
        }
    }

    /// In world space.
    pub fn root(&self) -> Transform {
        self.transform_to_world(self.locomotion.crawler.pose())
    }

    /// Takes a transform from its own space to the world's.
    #[inline]
    fn transform_to_world(&self, pose: Transform) -> Transform {
        let pose = Transform { position: pose.position * self.size, ..pose };
        self.ride_transform.map_or(pose, |ride| ride * pose)
    }

    /// Takes a direction from its own space to the world's.
    #[inline]
    pub fn direction_to_world(&self, direction: Vec3) -> Vec3 {
        self.ride_transform.map_or(direction, |ride| ride.rotation * direction)
    }

    /// Whether it has fallen out of the level for good.
    pub fn is_lost(&self) -> bool {
        self.time_beyond_level >= TUNING.lost_after
    }

    /// The first stage of a tick: it rides its mover, checks for a fall, and caches the ground.
    #[inline]
    pub fn begin_tick(&mut self, tick: &TickContext) {
        self.events = 0;
        if !tick.movers.is_empty() || !self.near_movers.is_empty() {
            self.ride(tick);
        }
        if self.locomotion.crawler.surface_normal().is_some() {
            self.time_beyond_level = 0.0;
        } else {
            self.time_fall(self.root().position, tick);
        }
        self.cover_ground(tick.ground, tick.build);
    }

    /// Caches the ground that its rays can reach.
    #[inline]
    pub fn cover_ground(&mut self, ground: &Ground, build: &SwarmBuild) {
        let root = self.root();
        let centre = root.position + root.up() * (build.creature.crawl.ride_height * self.size);
        self.nearby.cover(ground, centre, build.ray_range * self.size);
        self.nearby.prefetch(ground, centre, 0.5 * build.ray_range * self.size);
    }

    /// Goes along with the mover that it stands on, and finds which movers are near.
    fn ride(&mut self, tick: &TickContext) {
        if let Some(slot) = self.carrier_slot.take()
            && let Some(movement) = tick.movers.movement(slot)
        {
            let mut ride = movement * self.ride_transform.unwrap_or_default();
            ride.rotation = ride.rotation.normalize();
            self.ride_transform = Some(ride);
        }
        let root = self.root();
        let crawl = &tick.build.creature.crawl;
        let rise = root.up() * (crawl.ride_height * self.size);
        let centre = root.position + rise;
        self.near_movers = tick.movers.near(centre, tick.build.ray_range * self.size);
        if !self.near_movers.is_empty() && self.locomotion.crawler.surface_normal().is_some() {
            let slots = self.near_movers.iter().copied();
            let below = tick.movers.cast(slots, centre, root.position - rise, crawl.collision_mask);
            self.carrier_slot = below.map(|(slot, _)| slot);
        }
    }

    /// Counts the time for which an airborne creature at `point` has been beyond the level.
    #[cold]
    fn time_fall(&mut self, point: Vec3, tick: &TickContext) {
        // A crawler stops short of the edge of plausible space, which it measures in its own space.
        let own_point = self.locomotion.crawler.pose().position;
        let is_near_edge = is_past_the_edge(2.0 * own_point) || is_past_the_edge(2.0 * point);
        self.time_beyond_level = if is_near_edge {
            TUNING.lost_after
        } else if self.is_beyond_level(point, tick) {
            self.time_beyond_level + tick.delta
        } else {
            0.0
        };
        if self.is_lost() {
            self.events |= SwarmEvent::Fell as u8;
        }
    }

    /// Whether nothing of the level lies in the direction in which it falls from `point`.
    fn is_beyond_level(&self, point: Vec3, tick: &TickContext) -> bool {
        let Some(down) = tick.gravity_at(point).try_normalize() else { return false };
        let Some(level) = tick.level_bounds else { return false };
        let bottom = (level.low * down).max(level.high * down).element_sum();
        let mask = tick.build.creature.crawl.collision_mask;
        point.dot(down) > bottom + TUNING.beyond_level_depth * tick.build.leg_length() * self.size
            && tick.ground.cast(point, point + down * TUNING.floor_search_depth, mask).is_none()
    }

    /// Moves its root.
    #[inline]
    pub fn crawl(&mut self, tick: &TickContext) {
        let root = self.locomotion.crawler.pose();
        let mut settings = tick.build.creature.crawl;
        if self.is_far(tick) {
            settings.probe_interval = settings.probe_interval.max(COARSE_PROBE_INTERVAL);
        }
        let world = &mut ScaledWorld::new(
            self.size,
            self.ride_transform,
            &self.nearby,
            &self.near_movers,
            tick,
        );
        self.locomotion.crawl(root, &settings, tick.delta, world, |event| {
            if matches!(event, CrawlEvent::Landed { .. }) {
                self.events |= SwarmEvent::Landed as u8;
            }
        });
    }

    /// What becomes of its pose in this tick, by its size on screen.
    #[inline]
    fn choose_update(&mut self, tick: &TickContext) -> Update {
        if tick.views.is_empty()
            || tick.settings.detail_error <= 0.0
            || !self.locomotion.is_placed()
        {
            return Update::Full;
        }
        let build = &tick.build.creature;
        let pixel = pixel_size(tick.views, self.root().position, build.radius() * self.size);
        let max_error = tick.settings.detail_error * pixel / self.size;
        let root = self.locomotion.crawler.pose();
        self.hold_timer.update(&root, tick.delta, build, max_error, self.locomotion.is_behind())
    }

    /// Steps its feet, and writes the movement of each posed bone, in the body's space. Returns false if
    /// it holds its pose instead.
    #[inline]
    pub fn walk(
        &mut self,
        feet: &mut [Foot<Immobile>],
        bone_movements: &mut [Transform],
        tick: &TickContext,
    ) -> bool {
        let update = self.choose_update(tick);
        if update == Update::Hold {
            self.locomotion.skip_walk(tick.delta);
            return false;
        }
        let build = &tick.build.creature;
        let root = self.locomotion.crawler.pose();
        let Walk { root, delta } =
            self.locomotion.take_walk(root, tick.delta, update == Update::Eased, build);
        let input = BodyInput {
            root,
            coarse: self.is_far(tick),
            ..BodyInput::on(&self.locomotion.crawler)
        };
        let world = &mut ScaledWorld::new(
            self.size,
            self.ride_transform,
            &self.nearby,
            &self.near_movers,
            tick,
        );
        if bone_movements.is_empty() {
            let body = &mut BodyFrame::default();
            self.locomotion.walk(feet, build, &input, delta, world, |_| {}, body);
            return true;
        }
        with_scratch_frames(|frames| {
            let body = &mut frames.current.body;
            self.locomotion.walk(feet, build, &input, delta, world, |_| {}, body);
            frames.publish(&self.locomotion, feet, build, delta);
            tick.build.posed.write_movements(frames, build, bone_movements);
        });
        true
    }

    /// Writes its legs' targets and normals to `quads`, and returns where its body is, in world
    /// space. `previous_quads` are those of the last tick, or empty.
    #[inline]
    pub fn publish(
        &self,
        feet: &[Foot<Immobile>],
        build: &SwarmBuild,
        previous_quads: &[Vec3x4],
        quads: &mut [Vec3x4],
        delta: f32,
    ) -> BodyPlacement {
        let root = self.locomotion.crawler.pose();
        for (quad, legs) in build.leg_feet.chunks(4).enumerate() {
            // Spare lanes repeat the last leg.
            let foot_in = |lane: usize| legs[lane.min(legs.len() - 1)];
            let own_targets = if !self.locomotion.is_placed() {
                Vec3x4::from_fn(|lane| root.point(build.creature.rig.home(foot_in(lane))))
            } else if self.locomotion.is_behind() {
                // A pose that is held goes along with the root.
                let movement = root.since(&self.locomotion.root());
                Vec3x4::from_fn(|lane| movement.point(feet[foot_in(lane)].position()))
            } else {
                Vec3x4::from_fn(|lane| feet[foot_in(lane)].position())
            };
            quads[quad] = own_targets * Vec4::splat(self.size);
            if let Some(ride) = self.ride_transform {
                quads[quad] = Vec3x4::from_fn(|lane| ride.point(quads[quad].lane(lane)));
            }
            if build.has_soles {
                let normal_quad = build.quad_count() / 2 + quad;
                quads[normal_quad] = Vec3x4::from_fn(|lane| {
                    let own_normal = feet.get(foot_in(lane)).and_then(Foot::normal);
                    let normal = self.direction_to_world(own_normal.unwrap_or(root.up()));
                    match previous_quads.get(normal_quad) {
                        Some(previous) => Sole::normal_after(previous.lane(lane), normal, delta),
                        None => normal,
                    }
                });
            }
        }
        let posture = self.locomotion.shown_posture(&build.creature);
        BodyPlacement::new(self.transform_to_world(root * posture), self.size)
    }

    fn is_far(&self, tick: &TickContext) -> bool {
        let distance = tick.settings.detail_distance;
        distance > 0.0 && is_far(tick.views, self.root().position, distance)
    }
}
