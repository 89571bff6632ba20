//! The order of a walker's tick.

use super::foot::{Foot, Neighbours, Support};
use super::motion::Motion;
use super::posture::{Posture, SupportPlane};
use super::rig::WalkerRig;
use super::schedule::Scheduler;
use super::settings::GaitSettings;
use super::stride::Stride;
use super::walker::{BodyInput, FootEvent};
use crate::base::Transfer;
use crate::base::math::ramp;
use crate::base::plausible::{Plausible, Share, plausible};
use crate::world::{Tracked, Tracking};
use crate::{Pose, SurfaceId, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A root that turns up this far, in L, from where it was heading has been teleported.
const TELEPORT: f32 = 2.0;
/// Seconds between checks, of one standing foot at a time, that its ground is still there.
const CHECK_INTERVAL: f32 = 0.05;
/// Ground within this cosine of the root's up, 6°, is level with it.
pub(super) const LEVEL: f32 = 0.995;
/// Legs reach for a landing from the second of these times before it, in seconds, to the first.
const REACHING: (f32, f32) = (0.08, 0.3);
/// How far a foot that has found no ground is tucked up.
const HANGING: f32 = 0.2;
/// The share of a fall's speed that the body's spring takes, and the most, in L/s.
const LANDING: (f32, f32) = (0.4, 3.5);
/// That share for upright legs.
const RUNNING_LANDING: f32 = 0.25;
/// The hardest push, in L/s; its least and greatest lever, in L; and its spin for each L²/s.
const HARDEST_PUSH: f32 = 20.0;
const PUSH_LEVER: (f32, f32) = (0.2, 2.0);
const PUSH_SPIN: f32 = 4.0;

/// All of a walker but its feet, which a swarm keeps in one array for all its creatures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gait {
    pub(crate) motion: Motion,
    pub(super) scheduler: Scheduler,
    pub(super) posture: Posture,
    pub(super) airborne: bool,
    /// Counts up to the number of legs, one for each check of the ground.
    checking: f32,
}

/// How a tick has begun.
pub(crate) enum Started {
    /// With every foot put at its home, as after a teleport.
    Afresh,
    /// From the last tick, and taken along by this movement of the ground.
    Onward(Option<Pose>),
}

impl Gait {
    /// The body's movement on the root, in the creature's space, at `influence` of its full size.
    pub fn posture(&self, rig: &WalkerRig, influence: f32) -> Pose {
        self.posture.pose(rig.pivot, influence)
    }

    pub fn transferred(&self, by: &Transfer) -> Self {
        let Motion { pose, velocity, spin, acceleration, .. } = self.motion;
        let (velocity, acceleration) = (velocity * by.scale, acceleration * by.scale);
        let motion = Motion {
            pose: by.pose(pose),
            carrier: Tracked::default(),
            velocity,
            spin,
            acceleration,
        };
        Self { motion, posture: self.posture.scaled(by.scale), ..self.clone() }
    }

    /// The share of the gait's cycle that has passed.
    pub fn phase(&self) -> f32 {
        self.scheduler.clock
    }

    /// Moves `feet`, one for each leg, on by `delta` seconds, which must be positive.
    #[inline]
    pub fn advance(
        &mut self,
        feet: &mut [Foot<impl Tracking>],
        (rig, settings): (&WalkerRig, &GaitSettings),
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        mut report: impl FnMut(FootEvent),
    ) -> Started {
        let started = self.begin(feet, (rig, settings), input, delta, world, &mut report);
        if let Started::Afresh = started {
            return started;
        }
        let posture = self.pose_body(feet, rig, settings, delta, world);
        let mut stride = Stride::new(rig, settings, self.motion, posture, delta, input.coarse);
        let mut footholds = feet.iter().filter_map(Foot::destination);
        stride.is_rough = footholds.any(|contact| contact.normal.dot(stride.up) < LEVEL);
        self.move_feet(feet, &stride, tuck(input), world, &mut report);
        if self.end(feet) {
            return started;
        }
        *self = Self::place(feet, rig, settings, input, world);
        Started::Afresh
    }

    /// What every gait does first: follows the ground, and sees how the root has moved.
    #[inline]
    pub fn begin(
        &mut self,
        feet: &mut [Foot<impl Tracking>],
        (rig, settings): (&WalkerRig, &GaitSettings),
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) -> Started {
        let carried = self.motion.ride(world);
        let moves_root = settings.posture.is_some_and(|posture| posture.moves_root);
        let input = &match carried {
            Some(movement) if moves_root => BodyInput { root: movement * input.root, ..*input },
            _ => *input,
        };
        let jump = self.motion.pose.position.distance(input.root.position);
        if jump > TELEPORT * rig.length + 2.0 * self.motion.velocity.length() * delta {
            *self = Self::place(feet, rig, settings, input, world);
            return Started::Afresh;
        }

        let airborne = input.time_to_land.is_some();
        let last_root = self.motion.pose;
        for (leg, foot) in feet.iter_mut().enumerate() {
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
        Started::Onward(carried)
    }

    /// Before [`Self::begin`], for an animal that runs on as it lands. Only its fall is taken up.
    pub fn land_running(&mut self, input: &BodyInput) {
        if self.airborne && input.time_to_land.is_none() {
            let fall = std::mem::take(&mut self.motion.velocity.y);
            (self.posture.shift.velocity.y, self.airborne) = (RUNNING_LANDING * fall, false);
        }
    }

    /// What every gait does last. Returns false if the numbers have broken, and it must start afresh.
    #[inline]
    pub fn end(&mut self, feet: &[Foot<impl Tracking>]) -> bool {
        self.choose_carrier(feet);
        self.is_sound(feet)
    }

    /// Jolts the body by a change of `velocity`, at `offset` from its middle, both in world axes.
    pub fn push(&mut self, rig: &WalkerRig, velocity: Vec3, offset: Vec3) {
        let into_own = self.motion.pose.rotation.conjugate();
        let velocity = (into_own * velocity).clamp_length_max(HARDEST_PUSH * rig.length);
        // The feet hold the body from below, so even a push at its middle tips it.
        let lever = (into_own * offset / rig.length).clamp_length_max(PUSH_LEVER.1)
            + Vec3::Y * PUSH_LEVER.0;
        let spin = lever.cross(velocity) * (PUSH_SPIN / rig.length);
        if (velocity + spin).is_finite() {
            self.posture.shift.velocity += velocity;
            self.posture.twist.velocity += spin;
        }
    }

    fn is_sound(&self, feet: &[Foot<impl Tracking>]) -> bool {
        self.posture.is_finite()
            && (self.motion.velocity + self.motion.spin + self.checking).is_finite()
            && feet.iter().all(|foot| (foot.position + foot.phase).is_finite())
    }

    /// Starts afresh, with every foot at its home.
    pub fn place(
        feet: &mut [Foot<impl Tracking>],
        rig: &WalkerRig,
        settings: &GaitSettings,
        input: &BodyInput,
        world: &mut impl World,
    ) -> Self {
        let (motion, airborne) =
            (Motion { pose: input.root, ..Motion::default() }, input.time_to_land.is_some());
        let stride = Stride::new(rig, settings, motion, Pose::IDENTITY, 0.0, false);
        for (leg, foot) in feet.iter_mut().enumerate() {
            *foot = Foot::placed(leg, &stride, !airborne, world);
        }
        let mut gait = Self { motion, airborne, ..Self::default() };
        gait.choose_carrier(feet);
        gait
    }

    fn observe(&mut self, rig: &WalkerRig, input: &BodyInput, delta: f32) {
        let airborne = input.time_to_land.is_some();
        if self.airborne && !airborne {
            // The fall's speed goes into the body's spring, not into the next steps.
            self.posture.shift.velocity +=
                (self.motion.velocity * LANDING.0).clamp_length_max(LANDING.1 * rig.length);
            self.motion = Motion { pose: input.root, ..Motion::default() };
        }
        self.airborne = airborne;
        self.motion.observe(input.root, rig.centre, delta);
    }

    /// Returns the posture as it will be drawn.
    fn pose_body(
        &mut self,
        feet: &[Foot<impl Tracking>],
        rig: &WalkerRig,
        settings: &GaitSettings,
        delta: f32,
        world: &mut impl World,
    ) -> Pose {
        let Some(settings) = &settings.posture else {
            self.posture = Posture::default();
            return Pose::IDENTITY;
        };
        let mut ground = SupportPlane::under(feet, rig, &self.motion.pose);
        if settings.moves_root
            && let Some(ground) = ground.take()
        {
            self.motion.pose = ground.align_root(rig, settings, &self.motion, delta, world);
        }
        self.posture.settle(ground.as_ref(), rig, settings, &self.motion, delta, world);
        self.posture.enliven(feet, rig, settings, &self.motion, self.scheduler.at_rest, delta);
        self.posture.pose(rig.pivot, settings.influence)
    }

    fn move_feet(
        &mut self,
        feet: &mut [Foot<impl Tracking>],
        stride: &Stride,
        tuck: Option<f32>,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let orders = self.scheduler.decide(feet, stride);
        let checked = self.due_for_check(feet.len(), stride.moving, stride.delta);
        let progress = stride.delta * orders.hurry / stride.swing_time;
        for leg in 0..feet.len() {
            let (before, rest) = feet.split_at_mut(leg);
            let Some((foot, after)) = rest.split_first_mut() else { break };
            let other = |index: usize| {
                if index < leg { before.get(index) } else { after.get(index.wrapping_sub(leg + 1)) }
            };
            let order = Order {
                leg,
                is_due: orders.lift & (1 << leg) != 0,
                checks: checked == Some(leg),
                progress,
                tuck,
            };
            foot.obey(&order, || neighbours(leg, other, stride), stride, world, report);
        }
    }

    /// While standing, the foot whose turn it is to check that its ground is as it was.
    pub(super) fn due_for_check(
        &mut self,
        legs: usize,
        is_moving: bool,
        delta: f32,
    ) -> Option<usize> {
        if is_moving || legs == 0 {
            return None;
        }
        let last = self.checking as usize;
        self.checking = (self.checking + (delta / CHECK_INTERVAL).min(1.0)) % legs as f32;
        Some(self.checking as usize).filter(|&leg| leg != last && leg < legs)
    }

    /// With no feet, motion is measured against the surface under `centre`.
    pub fn ride_on(&mut self, centre: Vec3, mask: u32, world: &mut impl World) {
        let (root, carrier) = (self.motion.pose, &mut self.motion.carrier);
        let under = world.cast_ray(root.point(centre), root.point(centre.with_y(-centre.y)), mask);
        if let Some(hit) = under.filter(|hit| hit.surface != carrier.surface) {
            *carrier = Tracked::new(hit.surface, world);
        }
    }

    /// Motion is measured against the surface under the most feet.
    fn choose_carrier<T: Tracking>(&mut self, feet: &[Foot<T>]) {
        if !T::MOVES {
            return;
        }
        let footholds =
            || feet.iter().filter_map(Foot::destination).map(|contact| contact.tracked.tracked());
        let feet_on =
            |surface: SurfaceId| footholds().filter(|tracked| tracked.surface == surface).count();
        let current = feet_on(self.motion.carrier.surface);
        if 2 * current < feet.len()
            && let Some(rival) = footholds().max_by_key(|tracked| feet_on(tracked.surface))
            && feet_on(rival.surface) > current
        {
            self.motion.carrier = rival;
        }
    }
}

/// In the air, how far the legs are tucked up, from 0 to 1.
pub(super) fn tuck(input: &BodyInput) -> Option<f32> {
    input.time_to_land.map(|time_left| ramp(REACHING.0, REACHING.1, time_left))
}

/// What one foot is to do in a tick.
pub(super) struct Order {
    pub leg: usize,
    /// Whether its turn to lift has come, and whether to check its ground.
    pub is_due: bool,
    pub checks: bool,
    /// How much of a swing passes.
    pub progress: f32,
    pub tuck: Option<f32>,
}

impl<T: Tracking> Foot<T> {
    #[inline]
    pub(super) fn obey(
        &mut self,
        &Order { leg, is_due, checks, progress, tuck }: &Order,
        neighbours: impl Fn() -> Neighbours,
        stride: &Stride,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let layout = &stride.rig.legs[leg].layout;
        if let Some(at) = self.planted_on() {
            let is_undermined =
                checks && !self.check_ground(stride.centre(), stride.up, layout, world);
            let must_lift = is_undermined || self.is_strained(leg, stride);
            if !must_lift && !is_due {
                return;
            }
            self.phase = if self.phase >= 1.0 { self.phase.fract() } else { 0.0 };
            if !self.step(leg, &neighbours(), stride, world) {
                if !must_lift {
                    return self.stay(leg, stride);
                }
                self.release(&stride.motion.pose, stride.rig.length);
            }
            report(FootEvent { leg, planted: false, at });
        }
        if let Support::Free { .. } = self.support {
            let held = if layout.is_borrowed { HANGING } else { 1.0 };
            let tuck = if layout.enabled { tuck } else { Some(held) };
            if self.hang(leg, tuck.unwrap_or(HANGING), stride, world) && tuck.is_none() {
                self.step(leg, &neighbours(), stride, world);
            }
        } else if let Some(at) = self.fly(leg, progress, neighbours, stride, world) {
            report(FootEvent { leg, planted: true, at });
        }
    }
}

fn neighbours<'a, T: Tracking + 'a>(
    leg: usize,
    foot: impl Fn(usize) -> Option<&'a Foot<T>>,
    stride: &Stride,
) -> Neighbours {
    let legs = &stride.rig.legs;
    let keep_clear_of = |other: usize| {
        let side = (legs[leg].layout.home - legs[other].layout.home).normalize_or_zero();
        let contact = foot(other)?.destination()?;
        // At a stop, a neighbour that is still to step home is no reason to stand elsewhere.
        let home = stride.root.point(legs[other].layout.home);
        let stays = stride.moving
            || (contact.is_best && contact.wanted().distance(home) < 0.05 * stride.rig.length);
        stays.then(|| (contact.point, stride.motion.pose.rotation * side))
    };
    legs[leg].neighbours.into_iter().filter_map(keep_clear_of).collect()
}

impl Plausible for Gait {
    fn is_plausible(&self) -> bool {
        plausible!(self.motion, self.scheduler, self.posture, Share(self.checking))
    }
}
