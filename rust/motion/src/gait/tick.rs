//! The order of a walker's tick.

use super::foot::{Contact, Foot, Neighbours};
use super::motion::Motion;
use super::posture::{Ground, Posture};
use super::rig::WalkerRig;
use super::schedule::Scheduler;
use super::settings::GaitSettings;
use super::stride::Stride;
use super::walker::{BodyInput, FootEvent};
use crate::math::ramp;
use crate::plausible::{Plausible, Share, plausible};
use crate::world::Tracking;
use crate::{Pose, SurfaceId, World};
use serde::{Deserialize, Serialize};

/// A root that turns up this far, in L, from where it was heading has been teleported.
const TELEPORT: f32 = 2.0;
/// Seconds between checks, of one standing foot at a time, that its ground is still there.
const CHECK_INTERVAL: f32 = 0.05;

/// All of a walker but its feet, which a swarm keeps in one array for all its creatures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gait {
    pub(super) motion: Motion,
    scheduler: Scheduler,
    pub(super) posture: Posture,
    airborne: bool,
    /// Counts up to the number of legs, one for each check of the ground.
    checking: f32,
}

impl Gait {
    /// The body's movement on the root, in the creature's space, at `influence` of its full size.
    pub fn posture(&self, rig: &WalkerRig, influence: f32) -> Pose {
        self.posture.pose(rig.pivot, influence)
    }

    /// Moves `feet`, one for each leg, on by `delta` seconds, which must be positive.
    pub fn advance(
        &mut self,
        feet: &mut [Foot<impl Tracking>],
        (rig, settings): (&WalkerRig, &GaitSettings),
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        mut report: impl FnMut(FootEvent),
    ) {
        let carried = self.motion.ride(world);
        let moves_root = settings.posture.is_some_and(|posture| posture.moves_root);
        let input = &match carried {
            Some(movement) if moves_root => BodyInput { root: movement * input.root, ..*input },
            _ => *input,
        };
        let jump = self.motion.pose.position.distance(input.root.position);
        if jump > TELEPORT * rig.length + 2.0 * self.motion.velocity.length() * delta {
            *self = Self::place(feet, rig, settings, input, world);
            return;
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
        let posture = self.pose_body(feet, rig, settings, delta, world);

        let mut stride = Stride::new(rig, settings, self.motion, posture, delta, input.coarse);
        let mut footholds = feet.iter().filter_map(Foot::destination);
        stride.is_rough = footholds.any(|anchor| anchor.normal.dot(stride.up) < 0.995);
        let tuck = input.time_to_land.map(|time_left| ramp(0.08, 0.3, time_left));
        self.move_feet(feet, &stride, tuck, world, &mut report);
        self.choose_carrier(feet);
        if !self.is_sound(feet) {
            *self = Self::place(feet, rig, settings, input, world);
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
                (self.motion.velocity * 0.4).clamp_length_max(3.5 * rig.length);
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
        let mut ground = Ground::under(feet, rig, &self.motion.pose);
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
        let undermined = self.due_for_check(feet.len(), stride).filter(|&leg| {
            let (layout, centre) = (&stride.rig.legs[leg].layout, stride.centre());
            !feet[leg].check_ground(centre, stride.up, layout, world)
        });
        let progress = stride.delta * orders.hurry / stride.swing_time;
        for leg in 0..feet.len() {
            let (before, rest) = feet.split_at_mut(leg);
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

    /// While standing, the foot whose turn it is to check that its ground is as it was.
    fn due_for_check(&mut self, legs: usize, stride: &Stride) -> Option<usize> {
        if stride.moving {
            return None;
        }
        let last = self.checking as usize;
        self.checking = (self.checking + (stride.delta / CHECK_INTERVAL).min(1.0)) % legs as f32;
        Some(self.checking as usize).filter(|&leg| leg != last && leg < legs)
    }

    /// Motion is measured against the surface under the most feet.
    fn choose_carrier<T: Tracking>(&mut self, feet: &[Foot<T>]) {
        if !T::MOVES {
            return;
        }
        let footholds =
            || feet.iter().filter_map(Foot::destination).map(|anchor| anchor.tracked.tracked());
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

fn neighbours<'a, T: Tracking + 'a>(
    leg: usize,
    foot: impl Fn(usize) -> Option<&'a Foot<T>>,
    stride: &Stride,
) -> Neighbours {
    let legs = &stride.rig.legs;
    let keep_clear_of = |other: usize| {
        let side = (legs[leg].layout.home - legs[other].layout.home).normalize_or_zero();
        let anchor = foot(other)?.destination()?;
        // At a stop, a neighbour that is still to step home is no reason to stand elsewhere.
        let home = stride.root.point(legs[other].layout.home);
        let stays = stride.moving
            || (anchor.is_best && anchor.wanted().distance(home) < 0.05 * stride.rig.length);
        stays.then(|| (anchor.point, stride.motion.pose.rotation * side))
    };
    legs[leg].neighbours.into_iter().filter_map(keep_clear_of).collect()
}

impl Plausible for Gait {
    fn is_plausible(&self) -> bool {
        plausible!(self.motion, self.scheduler, self.posture, Share(self.checking))
    }
}
