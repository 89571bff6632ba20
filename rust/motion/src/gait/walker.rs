//! One creature's feet and posture, and the order of a tick.

use super::MAX_LEGS;
use super::foot::{Contact, Foot, Neighbours};
use super::motion::Motion;
use super::posture::{Ground, Posture};
use super::rig::WalkerRig;
use super::schedule::Scheduler;
use super::settings::GaitSettings;
use super::stride::Stride;
use crate::math::ramp;
use crate::{Hit, Pose, SurfaceId, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A root that turns up this far, in L, from where it was heading has been teleported.
const TELEPORT: f32 = 2.0;
/// Seconds between checks, of one standing foot at a time, that its ground is still there.
const CHECK_INTERVAL: f32 = 0.05;

/// What the body is doing in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyInput {
    /// The creature's root, in world space.
    pub root: Pose,
    /// If the body is known to be airborne, the seconds until it lands, which may be infinite.
    pub time_to_land: Option<f32>,
    /// Skips the rays that only make a step look better, for a creature that is far away.
    pub coarse: bool,
}

impl BodyInput {
    /// A body on the ground, in full detail.
    pub fn new(root: Pose) -> Self {
        Self { root, time_to_land: None, coarse: false }
    }
}

/// A foot left the ground or met it. For each leg, the two alternate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FootEvent {
    /// The leg's index in the rig.
    pub leg: usize,
    /// True for a landing.
    pub planted: bool,
    /// The foothold.
    pub at: Hit,
}

/// The changing state of one creature's legs and posture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Walker {
    /// Empty until the feet are placed.
    feet: Vec<Foot>,
    motion: Motion,
    scheduler: Scheduler,
    posture: Posture,
    airborne: bool,
    /// Counts up to the number of legs, one for each check of the ground.
    checking: f32,
}

impl Walker {
    /// Makes the next tick put every foot straight at its home, with no events. For teleports.
    pub fn reset(&mut self) {
        self.feet.clear();
    }

    /// The feet, in the rig's order. Empty before the first tick and after a reset.
    pub fn feet(&self) -> &[Foot] {
        &self.feet
    }

    /// The root as it was given, or as it was moved to if the posture moves the root.
    pub fn root(&self) -> Pose {
        self.motion.pose
    }

    /// The body's movement on the root, in the creature's space, at full influence.
    pub fn posture(&self, rig: &WalkerRig) -> Pose {
        self.posture.pose(rig.pivot, 1.0)
    }

    /// Follows a change to the rig's list of legs, without disturbing the feet that remain.
    /// `origins` gives each new leg's old index, if it had one.
    pub fn rearrange(&mut self, origins: &[Option<usize>]) {
        let kept: Option<Vec<Foot>> =
            origins.iter().map(|origin| self.feet.get((*origin)?).copied()).collect();
        self.feet = kept.unwrap_or_default();
    }

    /// Jolts the body by a change of `velocity`, at `offset` from its middle, both in world axes.
    pub fn push(&mut self, rig: &WalkerRig, velocity: Vec3, offset: Vec3) {
        let into_own = self.motion.pose.rotation.conjugate();
        let velocity = (into_own * velocity).clamp_length_max(20.0 * rig.length);
        // The feet hold the body from below, so even a push at its middle tips it.
        let lever = (into_own * offset / rig.length).clamp_length_max(2.0) + Vec3::Y * 0.2;
        let spin = lever.cross(velocity) * (4.0 / rig.length);
        if (velocity + spin).is_finite() {
            self.posture.shift.velocity += velocity;
            self.posture.twist.velocity += spin;
        }
    }

    /// Moves the feet on by `delta` seconds, and reports each one that lifts or lands.
    pub fn advance(
        &mut self,
        rig: &WalkerRig,
        settings: &GaitSettings,
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        mut report: impl FnMut(FootEvent),
    ) {
        if !input.root.is_finite() || !delta.is_finite() || rig.legs.is_empty() {
            return;
        }
        if self.feet.len() != rig.legs.len() {
            return self.place(rig, settings, input, world);
        }
        if delta <= 0.0 {
            return;
        }
        let carried = self.motion.ride(world);
        let moves_root = settings.posture.is_some_and(|posture| posture.moves_root);
        let input = &match carried {
            Some(movement) if moves_root => BodyInput { root: movement * input.root, ..*input },
            _ => *input,
        };
        let jump = self.motion.pose.position.distance(input.root.position);
        if jump > TELEPORT * rig.length + 2.0 * self.motion.velocity.length() * delta {
            return self.place(rig, settings, input, world);
        }

        let airborne = input.time_to_land.is_some();
        let last_root = self.motion.pose;
        for (leg, foot) in self.feet.iter_mut().enumerate() {
            let has_ground = foot.follow(carried.as_ref(), world);
            if (airborne || !has_ground || !rig.legs[leg].layout.enabled)
                && foot.destination().is_some()
            {
                if let Some(at) = foot.planted_on() {
                    report(FootEvent { leg, planted: false, at });
                }
                foot.release(&last_root, rig.length);
            }
        }
        self.observe(rig, input, delta);
        let posture = self.pose_body(rig, settings, delta, world);

        let mut stride = Stride::new(rig, settings, self.motion, posture, delta, input.coarse);
        let mut footholds = self.feet.iter().filter_map(Foot::destination);
        stride.is_rough = footholds.any(|anchor| anchor.normal.dot(stride.up) < 0.995);
        let tuck = input.time_to_land.map(|time_left| ramp(0.08, 0.3, time_left));
        self.move_feet(&stride, tuck, world, &mut report);
        self.choose_carrier();
        if !self.is_sound() {
            self.place(rig, settings, input, world);
        }
    }

    pub(crate) fn visit_surfaces(&mut self, visit: &mut impl FnMut(&mut SurfaceId)) {
        visit(&mut self.motion.carrier.surface);
        self.feet.iter_mut().for_each(|foot| foot.visit_surfaces(visit));
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.feet.len() <= MAX_LEGS
            && self.posture.is_finite()
            && (self.motion.velocity + self.motion.spin + self.checking).is_finite()
            && self.feet.iter().all(|foot| (foot.position + foot.phase).is_finite())
    }

    fn place(
        &mut self,
        rig: &WalkerRig,
        settings: &GaitSettings,
        input: &BodyInput,
        world: &mut impl World,
    ) {
        let mut feet = std::mem::take(&mut self.feet);
        let (motion, airborne) =
            (Motion { pose: input.root, ..Motion::default() }, input.time_to_land.is_some());
        let stride = Stride::new(rig, settings, motion, Pose::IDENTITY, 0.0, false);
        feet.clear();
        feet.extend((0..rig.legs.len()).map(|leg| Foot::placed(leg, &stride, !airborne, world)));
        *self = Self { feet, motion, airborne, ..Self::default() };
        self.choose_carrier();
    }

    fn observe(&mut self, rig: &WalkerRig, input: &BodyInput, delta: f32) {
        let airborne = input.time_to_land.is_some();
        if self.airborne && !airborne {
            // The fall's speed goes into the body's spring, not into the next steps.
            self.posture.shift.velocity +=
                (self.motion.velocity * 0.4).clamp_length_max(3.5 * rig.length);
            self.motion = Motion { pose: input.root, ..Motion::default() };
        }
        self.airborne = airborne;
        self.motion.observe(input.root, rig.centre, delta);
    }

    /// Returns the posture as it will be drawn.
    fn pose_body(
        &mut self,
        rig: &WalkerRig,
        settings: &GaitSettings,
        delta: f32,
        world: &mut impl World,
    ) -> Pose {
        let Some(settings) = &settings.posture else {
            self.posture = Posture::default();
            return Pose::IDENTITY;
        };
        let mut ground = Ground::under(&self.feet, rig, &self.motion.pose);
        if settings.moves_root
            && let Some(ground) = ground.take()
        {
            self.motion.pose = ground.align_root(rig, settings, &self.motion, delta, world);
        }
        self.posture.settle(ground.as_ref(), rig, settings, &self.motion, delta, world);
        self.posture.enliven(
            &self.feet,
            rig,
            settings,
            &self.motion,
            self.scheduler.at_rest,
            delta,
        );
        self.posture.pose(rig.pivot, settings.influence)
    }

    fn move_feet(
        &mut self,
        stride: &Stride,
        tuck: Option<f32>,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let orders = self.scheduler.decide(&mut self.feet, stride);
        let undermined = self.check_ground(stride, world);
        let progress = stride.delta * orders.hurry / stride.swing_time;
        for leg in 0..self.feet.len() {
            let (before, rest) = self.feet.split_at_mut(leg);
            let Some((foot, after)) = rest.split_first_mut() else { break };
            let other = |index: usize| {
                if index < leg { before.get(index) } else { after.get(index.wrapping_sub(leg + 1)) }
            };
            let neighbours = || neighbours(leg, other, stride);
            let enabled = stride.rig.legs[leg].layout.enabled;
            if let Some(at) = foot.planted_on() {
                let must_lift = undermined == Some(leg) || foot.is_strained(leg, stride);
                if !must_lift && orders.lift & (1 << leg) == 0 {
                    continue;
                }
                foot.phase = if foot.phase >= 1.0 { foot.phase.fract() } else { 0.0 };
                if !foot.step(leg, &neighbours(), stride, world) {
                    if !must_lift {
                        foot.stay(leg, stride);
                        continue;
                    }
                    foot.release(&stride.motion.pose, stride.rig.length);
                }
                report(FootEvent { leg, planted: false, at });
            }
            if let Contact::Free { .. } = foot.contact {
                let tuck = if enabled { tuck } else { Some(1.0) };
                if foot.hang(leg, tuck.unwrap_or(0.2), stride, world) && tuck.is_none() {
                    foot.step(leg, &neighbours(), stride, world);
                }
            } else if let Some(at) = foot.fly(leg, progress, neighbours, stride, world) {
                report(FootEvent { leg, planted: true, at });
            }
        }
    }

    /// While standing, finds a foot whose ground has gone although its surface has not.
    fn check_ground(&mut self, stride: &Stride, world: &mut impl World) -> Option<usize> {
        if stride.moving {
            return None;
        }
        let last = self.checking as usize;
        self.checking =
            (self.checking + (stride.delta / CHECK_INTERVAL).min(1.0)) % self.feet.len() as f32;
        let leg = self.checking as usize;
        let anchor = self.feet.get(leg).filter(|_| leg != last)?.anchor()?;
        let (depth, mask) =
            (anchor.normal * (0.05 * stride.rig.length), stride.rig.legs[leg].layout.search.mask);
        // In a crease the first ray may start inside the other side, so one from the body follows.
        let mut finds = |from: Vec3| world.cast_ray(from, anchor.point - depth, mask).is_some();
        (!finds(anchor.point + depth) && !finds(stride.centre())).then_some(leg)
    }

    /// Motion is measured against the surface under the most feet.
    fn choose_carrier(&mut self) {
        let footholds =
            || self.feet.iter().filter_map(Foot::destination).map(|anchor| anchor.tracked);
        let feet_on =
            |surface: SurfaceId| footholds().filter(|tracked| tracked.surface == surface).count();
        let current = feet_on(self.motion.carrier.surface);
        if 2 * current < self.feet.len()
            && let Some(rival) = footholds().max_by_key(|tracked| feet_on(tracked.surface))
            && feet_on(rival.surface) > current
        {
            self.motion.carrier = rival;
        }
    }
}

fn neighbours<'a>(
    leg: usize,
    foot: impl Fn(usize) -> Option<&'a Foot>,
    stride: &Stride,
) -> Neighbours {
    let legs = &stride.rig.legs;
    let keep_clear_of = |other: usize| {
        let side = (legs[leg].layout.home - legs[other].layout.home).normalize_or_zero();
        let anchor = foot(other)?.destination()?;
        // At a stop, a neighbour that is still to step home is no reason to stand elsewhere.
        let home = stride.motion.pose.point(legs[other].layout.home);
        let stays = stride.moving
            || (anchor.is_best && anchor.wanted().distance(home) < 0.05 * stride.rig.length);
        stays.then(|| (anchor.point, stride.motion.pose.rotation * side))
    };
    legs[leg].neighbours.into_iter().filter_map(keep_clear_of).collect()
}
