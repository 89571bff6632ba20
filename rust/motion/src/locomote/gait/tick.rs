//! The order of a walker's tick.
//!
//! The feet follow their ground, the root's movement is measured, the body is posed over the feet, and
//! then the feet lift, swing and land. The body comes first so that each step is planned for where its
//! hip will be drawn. Other gaits put their own work between [`Gait::begin`] and [`Gait::end`].

use super::foot::Foot;
use super::foothold::NeighbourFoot;
use super::motion::Motion;
use super::posture::Posture;
use super::rig::WalkerRig;
use super::schedule::Scheduler;
use super::settings::GaitSettings;
use super::step_context::{MIN_SWING_TICKS, StepContext};
use super::stepping::{FootOrder, NeighbourFeet};
use super::support_plane::SupportPlane;
use super::tick_io::{BodyInput, FootEvent};
use crate::base::Transfer;
use crate::base::math::ramp;
use crate::base::plausible::{Plausible, Share, plausible};
use crate::world::{Tracked, Tracking};
use crate::{SurfaceId, Transform, World};
use glam::Vec3;

struct Tuning {
    /// A root that moves this much farther in a tick than its speed explains has been teleported, in L.
    teleport_distance: f32,
    /// The number of ticks of travel at its last speed that count as explained.
    teleport_ticks: f32,
    /// Seconds between checks, of one standing foot at a time, that its ground is still there.
    ground_check_interval: f32,
    /// Ground within this cosine of the root's up, 6°, is level with it.
    level_cosine: f32,
    /// A standing foot that was aimed this near to its home has settled, in L.
    settled_distance: f32,
    /// Seconds before a landing at which tucked legs start to reach for it.
    untuck_start: f32,
    /// Seconds before it at which they are fully out.
    untuck_end: f32,
}

const TUNING: Tuning = Tuning {
    teleport_distance: 2.0,
    teleport_ticks: 2.0,
    ground_check_interval: 0.05,
    level_cosine: 0.995,
    settled_distance: 0.05,
    untuck_start: 0.3,
    untuck_end: 0.08,
};

/// How landings and pushes act on the body's springs.
struct JoltTuning {
    /// The fraction of its velocity that the body keeps as it lands.
    landing_fraction: f32,
    /// The most that it keeps, in L/s.
    max_landing_speed: f32,
    /// The hardest push, in L/s.
    max_push_speed: f32,
    /// The farthest from the body's middle that a push acts, in L.
    max_push_lever: f32,
    /// How far above where it is given a push acts, in L.
    push_lever_height: f32,
    /// The spin from a push, in rad/s, for each L of lever and L/s of speed.
    push_spin: f32,
}

const JOLT: JoltTuning = JoltTuning {
    landing_fraction: 0.4,
    max_landing_speed: 3.5,
    max_push_speed: 20.0,
    max_push_lever: 2.0,
    push_lever_height: 0.2,
    push_spin: 4.0,
};

/// All of a walker but its feet, which a swarm keeps in one array for all its creatures.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Gait {
    pub(crate) motion: Motion,
    pub(super) scheduler: Scheduler,
    pub(super) posture: Posture,
    /// Whether the body was in the air in the last tick.
    pub(super) is_airborne: bool,
    /// Counts round the legs. A leg's ground is checked as this passes its index.
    pub(super) ground_check_cursor: f32,
}

/// How a tick has begun.
pub(crate) enum Started {
    /// With every foot put at its home, as after a teleport.
    Afresh,
    /// From the last tick, and taken along by this movement of the ground.
    Onward(Option<Transform>),
}

impl Gait {
    /// Starts afresh, with every foot at its home.
    pub fn place(
        feet: &mut [Foot<impl Tracking>],
        rig: &WalkerRig,
        settings: &GaitSettings,
        input: &BodyInput,
        world: &mut impl World,
    ) -> Self {
        let motion = Motion { pose: input.root, ..Motion::default() };
        let is_airborne = input.time_to_land.is_some();
        let context = StepContext::for_placing(rig, settings, motion);
        for (leg, foot) in feet.iter_mut().enumerate() {
            *foot = Foot::placed(leg, &context, !is_airborne, world);
        }
        let mut gait = Self { motion, is_airborne, ..Self::default() };
        gait.choose_carrier(feet);
        gait
    }

    /// The body's movement on the root, in the creature's space, at `influence` of its full size.
    pub fn posture(&self, rig: &WalkerRig, influence: f32) -> Transform {
        self.posture.pose(rig.pivot, influence)
    }

    /// The fraction of the gait's cycle that has passed.
    pub fn phase(&self) -> f32 {
        self.scheduler.clock
    }

    /// The same gait in another world, where it is on fixed ground.
    pub fn transferred(&self, by: &Transfer) -> Self {
        let motion = Motion {
            pose: by.pose(self.motion.pose),
            carrier: Tracked::default(),
            velocity: self.motion.velocity * by.scale,
            spin: self.motion.spin,
            acceleration: self.motion.acceleration * by.scale,
        };
        Self { motion, posture: self.posture.scaled(by.scale), ..self.clone() }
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
        let mut context =
            StepContext::new(rig, settings, self.motion, posture, delta, input.coarse);
        context.is_rough = feet.iter().any(|foot| is_on_rough_ground(foot, context.up));
        self.move_feet(feet, &context, tuck(input), world, &mut report);
        let is_finite = self.end(feet);
        if !is_finite {
            *self = Self::place(feet, rig, settings, input, world);
            return Started::Afresh;
        }
        started
    }

    /// What every gait does first: follows the ground, and measures how the root has moved.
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
        let carrier_movement = self.motion.follow_carrier(world);
        let mut input = *input;
        // When the gait moves the root, nothing else has taken that along with the carrier.
        if let Some(movement) = carrier_movement
            && settings.posture.is_some_and(|posture| posture.moves_root)
        {
            input.root = movement * input.root;
        }
        let moved = self.motion.pose.position.distance(input.root.position);
        let explained = TUNING.teleport_ticks * self.motion.velocity.length() * delta;
        if moved > TUNING.teleport_distance * rig.length + explained {
            *self = Self::place(feet, rig, settings, &input, world);
            return Started::Afresh;
        }

        let is_airborne = input.time_to_land.is_some();
        for (leg, foot) in feet.iter_mut().enumerate() {
            let has_ground = foot.follow_ground(carrier_movement.as_ref(), world);
            let must_let_go = is_airborne || !has_ground || !rig.layout(leg).enabled;
            if must_let_go && foot.destination().is_some() {
                if let Some(at) = foot.planted_on() {
                    report(FootEvent { leg, planted: false, at });
                }
                foot.release(&self.motion.pose, rig.length);
            }
        }
        self.observe(rig, &input, delta);
        Started::Onward(carrier_movement)
    }

    /// Before [`Self::begin`], for an animal that runs on as it lands. Its own gait absorbs the fall.
    /// Returns whether it lands.
    pub fn land_running(&mut self, input: &BodyInput) -> bool {
        let is_landing = self.is_airborne && input.time_to_land.is_none();
        if is_landing {
            self.motion.velocity.y = 0.0;
            self.is_airborne = false;
        }
        is_landing
    }

    /// What every gait does last. Returns false if a number is not finite, so that it must start afresh.
    #[inline]
    pub fn end(&mut self, feet: &[Foot<impl Tracking>]) -> bool {
        self.choose_carrier(feet);
        self.is_finite(feet)
    }

    /// Jolts the body by a change of `velocity`, at `offset` from its middle, both in world axes.
    pub fn push(&mut self, rig: &WalkerRig, velocity: Vec3, offset: Vec3) {
        let to_local = self.motion.pose.rotation.conjugate();
        let velocity = (to_local * velocity).clamp_length_max(JOLT.max_push_speed * rig.length);
        // The feet hold the body from below, so even a push at its middle tips it.
        let lever = (to_local * offset / rig.length).clamp_length_max(JOLT.max_push_lever)
            + Vec3::Y * JOLT.push_lever_height;
        let spin = lever.cross(velocity) * (JOLT.push_spin / rig.length);
        if (velocity + spin).is_finite() {
            self.posture.offset_spring.velocity += velocity;
            self.posture.rotation_spring.velocity += spin;
        }
    }

    /// For a body with no feet: makes the surface under `centre` the carrier.
    pub fn ride_on(&mut self, centre: Vec3, mask: u32, world: &mut impl World) {
        let root = self.motion.pose;
        let below = centre.with_y(-centre.y);
        if let Some(hit) = world.cast_ray(root.point(centre), root.point(below), mask)
            && hit.surface != self.motion.carrier.surface
        {
            self.motion.carrier = Tracked::new(hit.surface, world);
        }
    }

    /// While standing, the leg whose turn it is to check that its ground is as it was.
    pub(super) fn due_for_check(
        &mut self,
        leg_count: usize,
        is_moving: bool,
        delta: f32,
    ) -> Option<usize> {
        if is_moving || leg_count == 0 {
            return None;
        }
        let last_leg = self.ground_check_cursor as usize;
        let advance = (delta / TUNING.ground_check_interval).min(1.0);
        self.ground_check_cursor = (self.ground_check_cursor + advance) % leg_count as f32;
        let leg = self.ground_check_cursor as usize;
        (leg != last_leg && leg < leg_count).then_some(leg)
    }

    fn is_finite(&self, feet: &[Foot<impl Tracking>]) -> bool {
        self.posture.is_finite()
            && (self.motion.velocity + self.motion.spin + self.ground_check_cursor).is_finite()
            && feet.iter().all(|foot| (foot.position + foot.phase).is_finite())
    }

    /// Measures how the root has moved, and absorbs a landing.
    fn observe(&mut self, rig: &WalkerRig, input: &BodyInput, delta: f32) {
        let is_airborne = input.time_to_land.is_some();
        if self.is_airborne && !is_airborne {
            // The fall's speed goes into the body's spring, not into the next steps.
            let jolt = self.motion.velocity * JOLT.landing_fraction;
            self.posture.offset_spring.velocity +=
                jolt.clamp_length_max(JOLT.max_landing_speed * rig.length);
            self.motion = Motion { pose: input.root, ..Motion::default() };
        }
        self.is_airborne = is_airborne;
        self.motion.observe(input.root, rig.centre, delta);
    }

    /// Moves the body, or the root, to suit the feet. Returns the posture as it will be drawn.
    fn pose_body(
        &mut self,
        feet: &[Foot<impl Tracking>],
        rig: &WalkerRig,
        settings: &GaitSettings,
        delta: f32,
        world: &mut impl World,
    ) -> Transform {
        let Some(settings) = &settings.posture else {
            self.posture = Posture::default();
            return Transform::IDENTITY;
        };
        let plane = SupportPlane::under(feet, rig, &self.motion.pose);
        if settings.moves_root
            && let Some(plane) = &plane
        {
            self.motion.pose = plane.align_root(rig, settings, &self.motion, delta, world);
        }
        let body_plane = if settings.moves_root { None } else { plane.as_ref() };
        self.posture.follow_plane(body_plane, rig, settings, &self.motion, delta, world);
        let at_rest = self.scheduler.at_rest;
        self.posture.add_secondary_motion(feet, rig, settings, &self.motion, at_rest, delta);
        self.posture.pose(rig.pivot, settings.influence)
    }

    fn move_feet(
        &mut self,
        feet: &mut [Foot<impl Tracking>],
        context: &StepContext,
        tuck: Option<f32>,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let steps = self.scheduler.advance(feet, context);
        let checked_leg = self.due_for_check(feet.len(), context.is_moving, context.delta);
        // However hurried a foot is, it is seen in the air.
        let swing_advance =
            (context.delta * steps.speed_up / context.swing_time).min(1.0 / MIN_SWING_TICKS);
        for leg in 0..feet.len() {
            let (before, rest) = feet.split_at_mut(leg);
            let Some((foot, after)) = rest.split_first_mut() else { break };
            let order = FootOrder {
                leg,
                is_due: steps.lifts(leg),
                checks_ground: checked_leg == Some(leg),
                swing_advance,
                tuck,
            };
            let neighbours = || neighbour_feet(leg, before, after, context);
            foot.advance(&order, neighbours, context, world, report);
        }
    }

    /// Makes the surface under the most feet the carrier.
    fn choose_carrier<T: Tracking>(&mut self, feet: &[Foot<T>]) {
        if !T::MOVES {
            return;
        }
        let footholds =
            || feet.iter().filter_map(Foot::destination).map(|contact| contact.tracked.tracked());
        let feet_on =
            |surface: SurfaceId| footholds().filter(|tracked| tracked.surface == surface).count();
        let on_carrier = feet_on(self.motion.carrier.surface);
        if 2 * on_carrier < feet.len()
            && let Some(candidate) = footholds().max_by_key(|tracked| feet_on(tracked.surface))
            && feet_on(candidate.surface) > on_carrier
        {
            self.motion.carrier = candidate;
        }
    }
}

/// In the air, how far the legs are tucked up, from 0 to 1.
pub(super) fn tuck(input: &BodyInput) -> Option<f32> {
    input.time_to_land.map(|time_left| ramp(TUNING.untuck_end, TUNING.untuck_start, time_left))
}

/// Whether a foot has a foothold that is not level with `up`.
#[inline]
pub(super) fn is_on_rough_ground(foot: &Foot<impl Tracking>, up: Vec3) -> bool {
    foot.destination().is_some_and(|contact| contact.normal.dot(up) < TUNING.level_cosine)
}

/// The feet that a leg has to keep clear of. `before` and `after` are the feet of the legs with lower
/// and higher indices.
fn neighbour_feet<T: Tracking>(
    leg: usize,
    before: &[Foot<T>],
    after: &[Foot<T>],
    context: &StepContext,
) -> NeighbourFeet {
    let rig = context.rig;
    let mut neighbours = NeighbourFeet::new();
    for other in rig.legs[leg].neighbours {
        let foot = match other.checked_sub(leg + 1) {
            Some(index) => after.get(index),
            None => before.get(other),
        };
        let Some(contact) = foot.and_then(Foot::destination) else { continue };
        // At a stop, a neighbour that is still to step home is no reason to stand elsewhere.
        let home = context.root.point(rig.home(other));
        let stays_put = context.is_moving
            || (contact.is_best
                && contact.wanted().distance(home) < TUNING.settled_distance * rig.length);
        if stays_put {
            let local_side = (rig.home(leg) - rig.home(other)).normalize_or_zero();
            let side = context.motion.pose.rotation * local_side;
            neighbours.push(NeighbourFoot { point: contact.point, side });
        }
    }
    neighbours
}

impl Plausible for Gait {
    fn is_plausible(&self) -> bool {
        plausible!(self.motion, self.scheduler, self.posture, Share(self.ground_check_cursor))
    }
}
