//! What a living person does in a fall: stumbles, braces, guards the head, and relaxes once at rest.
//!
//! It only makes the pose that a ragdoll's muscles pull toward, so walls and stairs have the last word.
//! All is in the space of the pose in which the fall began, which stays where it was in the world.

use super::bracing::{Bracing, axes_of};
use super::muscles::Moving;
use super::root::move_body;
use super::stumble::Stumble;
use crate::Pose;
use crate::base::math::{approach, smoothstep};
use crate::rig::Articulation;
use glam::Vec3;

/// Lengths are in L, times in √(L/g), speeds in √(g·L) and spins in √(g/L).
struct Tuning {
    /// A stumble ends if the hips have been kept this far from where it has them.
    max_hindrance: f32,
    /// The time in which the arms come out.
    arm_time: f32,
    /// The time in which the knees give, after the last step.
    leg_time: f32,
    /// How much a speed along the ground counts toward where it will land, against its lean.
    speed_weight: f32,
    /// How far ahead an upright body expects the ground, as a tangent from straight down.
    upright_lead: f32,
    /// The same for a body that is level.
    level_lead: f32,
    /// The half-life in which it changes its mind about that.
    impact_half_life: f32,
    /// It has landed when its shoulders are this near to the ground.
    landed_height: f32,
    /// The same in a fall backward, where the hips land first and the head is at risk sooner.
    backward_landed_height: f32,
    /// For how long after that the hands take its weight, in a fall forward.
    cushion_time: f32,
    /// A body that spins faster than this is tumbling, and only guards its head.
    tumbling_spin: f32,
    /// The half-life in which the hands go to the head.
    guard_half_life: f32,
    /// The half-life in which the legs come down after a fall backward.
    unfolding_half_life: f32,
    /// It is at rest under this speed.
    rest_speed: f32,
    /// That speed doubles in this time after landing, since a tense body can rock for long.
    patience: f32,
    /// For how long it stays tense at rest.
    tense_time: f32,
    /// The time in which it then relaxes.
    relax_time: f32,
}

const TUNING: Tuning = Tuning {
    max_hindrance: 0.35,
    arm_time: 1.0,
    leg_time: 1.2,
    speed_weight: 1.5,
    upright_lead: 1.3,
    level_lead: 0.3,
    impact_half_life: 0.2,
    landed_height: 0.55,
    backward_landed_height: 0.75,
    cushion_time: 0.7,
    tumbling_spin: 2.6,
    guard_half_life: 0.25,
    unfolding_half_life: 1.2,
    rest_speed: 0.1,
    patience: 2.0,
    tense_time: 2.0,
    relax_time: 3.0,
};

/// What a falling person feels in one tick.
#[derive(Clone, Copy, Debug)]
pub struct FallSense {
    /// The first link's bone.
    pub pelvis: Moving,
    /// That of the centre of mass.
    pub velocity: Vec3,
    /// Against gravity.
    pub up: Vec3,
    /// √(L/g), in seconds.
    pub time_unit: f32,
}

/// One fall.
#[derive(Clone, Debug, Default)]
pub struct FallReflex {
    /// It is kept when it is over, since the legs fold from where it has left them.
    stumble: Option<Stumble>,
    is_stepping: bool,
    bracing: Bracing,
    /// The times since it began, since its last step, since it landed, and since it came to rest.
    time: f32,
    time_since_step: f32,
    time_since_landing: f32,
    time_at_rest: f32,
}

impl FallReflex {
    /// Starts a fall from `pose`. `cast` gives the first point of the level between two others.
    pub fn begin(
        body: &Articulation,
        pose: &Pose,
        sense: &FallSense,
        can_step: bool,
        cast: &mut impl FnMut(Vec3, Vec3) -> Option<Vec3>,
    ) -> Self {
        let velocity = sense.velocity * sense.time_unit;
        let stumble =
            if can_step { Stumble::begin(body, pose, velocity, sense.up, cast) } else { None };
        Self { is_stepping: stumble.is_some(), stumble, ..Self::default() }
    }

    /// Whether its legs still carry it. A ragdoll should be held up meanwhile.
    pub fn is_stepping(&self) -> bool {
        self.is_stepping
    }

    /// Takes its legs from under it, as a second blow does.
    pub fn trip(&mut self) {
        self.is_stepping = false;
    }

    /// Has it relax at once.
    pub fn end(&mut self) {
        self.trip();
        self.time_at_rest = TUNING.tense_time + TUNING.relax_time;
    }

    /// How tense its muscles are, from 0 to 1. Once that is 0, the fall is over.
    pub fn tension(&self) -> f32 {
        smoothstep(TUNING.tense_time + TUNING.relax_time, TUNING.tense_time, self.time_at_rest)
    }

    /// Moves on by `delta` seconds, and turns `pose` from the one in which the fall began into the one
    /// that the body strives for.
    pub fn advance(
        &mut self,
        body: &Articulation,
        sense: &FallSense,
        delta: f32,
        cast: &mut impl FnMut(Vec3, Vec3) -> Option<Vec3>,
        pose: &mut Pose,
    ) {
        let delta = delta / sense.time_unit;
        self.time += delta;
        if let Some(stumble) = &mut self.stumble {
            let hips = sense.pelvis.pose.point(body.links[0].rest.local_point(body.pivot));
            self.is_stepping = self.is_stepping
                && hips.distance(stumble.hips(body)) < TUNING.max_hindrance * body.size
                && stumble.advance(body, delta, cast);
            stumble.pose(body, pose);
        }
        if !self.is_stepping {
            self.time_since_step += delta;
            move_body(
                body,
                &(sense.pelvis.pose * pose.transform(body.links[0].bone).inverse()),
                pose,
            );
        }
        self.expect_impact(body, sense, delta, pose);
        self.note_landing(body, sense, delta, cast, pose);
        self.bracing.upper_weight = smoothstep(0.0, TUNING.arm_time, self.time);
        self.bracing.leg_weight = smoothstep(0.0, TUNING.leg_time, self.time_since_step);
        self.bracing.pose(body, pose);
    }

    /// Judges from which side the ground is coming.
    fn expect_impact(&mut self, body: &Articulation, sense: &FallSense, delta: f32, pose: &Pose) {
        let axes = axes_of(body, 0, pose);
        let spine = axes * Vec3::Y;
        let pace = sense.velocity * (sense.time_unit / body.size);
        let heading = (spine + pace * TUNING.speed_weight).reject_from_normalized(sense.up);
        let lead = TUNING.level_lead + TUNING.upright_lead * spine.dot(sense.up).max(0.0);
        let impact = axes.conjugate() * (heading.normalize_or_zero() * lead - sense.up).normalize();
        let known = self.bracing.impact.normalize_or(impact);
        self.bracing.impact =
            known.lerp(impact, approach(TUNING.impact_half_life, delta)).normalize_or(impact);
    }

    /// Times its landing and its coming to rest, and has it guard its head when that is due.
    fn note_landing(
        &mut self,
        body: &Articulation,
        sense: &FallSense,
        delta: f32,
        cast: &mut impl FnMut(Vec3, Vec3) -> Option<Vec3>,
        pose: &Pose,
    ) {
        let backwardness = self.bracing.backwardness();
        let arm = body.chains.iter().find(|chain| !chain.is_leg);
        let chest = &body.links[arm.map_or(0, |arm| arm.mount)];
        let chest = chest.movement(pose).point(chest.shape.frame.position);
        let height = TUNING.landed_height
            + (TUNING.backward_landed_height - TUNING.landed_height) * backwardness;
        let is_low =
            !self.is_stepping && cast(chest, chest - sense.up * (height * body.size)).is_some();
        if is_low || self.time_since_landing > 0.0 {
            self.time_since_landing += delta;
        }
        // Legs that straightened under it would throw it into the air, so they wait until it lies.
        self.bracing.sitting = if self.time_since_landing > TUNING.cushion_time {
            self.bracing.sitting * (1.0 - approach(TUNING.unfolding_half_life, delta))
        } else {
            self.bracing.sitting.max(backwardness * self.bracing.leg_weight)
        };
        let is_tumbling = !self.is_stepping
            && sense.pelvis.spin.length() * sense.time_unit > TUNING.tumbling_spin;
        let guards =
            is_tumbling || self.time_since_landing > TUNING.cushion_time * (1.0 - backwardness);
        self.bracing.guard +=
            (f32::from(guards) - self.bracing.guard) * approach(TUNING.guard_half_life, delta);

        let rest_speed = TUNING.rest_speed * (1.0 + self.time_since_landing / TUNING.patience);
        let is_still =
            !self.is_stepping && sense.velocity.length() * sense.time_unit < rest_speed * body.size;
        let is_relaxing = self.time_at_rest > TUNING.tense_time;
        self.time_at_rest = if is_still || is_relaxing { self.time_at_rest + delta } else { 0.0 };
    }
}
