//! Waves of steps along a long body, whose legs each stand on their own segment.
//!
//! The waves run from the head to the tail, with the two sides opposed. Each foot steps as any other
//! does, but takes its segment for the root. Steps are kept short enough that neighbours cannot meet,
//! so feet need not look out for each other.

use super::foot::Foot;
use super::motion::Motion;
use super::rig::WalkerRig;
use super::settings::GaitSettings;
use super::step_context::{MIN_SWING_TICKS, StepContext};
use super::stepping::{FootOrder, NeighbourFeet};
use super::tick::{Gait, is_on_rough_ground, tuck};
use super::tick_io::{BodyInput, FootEvent};
use crate::base::math::floor;
use crate::world::Tracking;
use crate::{Transform, World};
use glam::Vec3;

struct Tuning {
    /// The number of waves on the body at one time.
    wave_count: f32,
    /// The least fraction of a cycle between neighbours. With any less, no wave is seen.
    min_lag: f32,
    /// The most. With any more, they collide.
    max_lag: f32,
    /// The fraction of the cycle that a foot is down.
    duty: f32,
    /// The farthest that the body travels over a planted foot, in L.
    max_step: f32,
    /// The fraction of the gap between two legs that their steps may close.
    spacing_fraction: f32,
}

const TUNING: Tuning = Tuning {
    wave_count: 2.5,
    min_lag: 0.04,
    max_lag: 0.16,
    duty: 0.6,
    max_step: 0.85,
    spacing_fraction: 0.8,
};

/// The legs of a long body, in one tick.
pub(crate) struct Ripple<'a, F> {
    pub rig: &'a WalkerRig,
    pub settings: &'a GaitSettings,
    /// For a leg, the movement of its segment from rest, in the creature's space.
    pub segment: F,
}

impl<F: Fn(usize) -> Transform> Ripple<'_, F> {
    /// Puts every foot at its home on its own segment.
    pub fn place(&self, gait: &Gait, feet: &mut [Foot<impl Tracking>], world: &mut impl World) {
        let mut context = StepContext::for_placing(self.rig, self.settings, gait.motion);
        for (leg, foot) in feet.iter_mut().enumerate() {
            self.select_segment(&mut context, &gait.motion.pose, leg);
            *foot = Foot::placed(leg, &context, !gait.is_airborne, world);
        }
    }

    /// Moves the feet on by `delta` seconds. It comes between [`Gait::begin`] and [`Gait::end`].
    pub fn step(
        &self,
        gait: &mut Gait,
        feet: &mut [Foot<impl Tracking>],
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let rig = self.rig;
        let root = gait.motion.pose;
        // Each segment runs along the trail, however the head moves.
        let speed = gait.motion.velocity.length().copysign(-gait.motion.velocity.z);
        let motion = Motion { velocity: Vec3::NEG_Z * speed, spin: Vec3::ZERO, ..gait.motion };
        let mut context =
            StepContext::new(rig, self.settings, motion, Transform::IDENTITY, delta, input.coarse);

        let row_count = rig.legs.iter().map(|leg| leg.row_count).max().unwrap_or(1) as f32;
        let lag = (TUNING.wave_count / row_count).clamp(TUNING.min_lag, TUNING.max_lag);
        let cadence = TUNING.duty * speed.abs() / self.step_length(lag, context.step_length);
        let last_clock = gait.scheduler.clock;
        let mut clock = last_clock;
        if context.is_moving {
            context.swing_time = ((1.0 - TUNING.duty) / cadence)
                .min(self.settings.step_duration)
                .max(MIN_SWING_TICKS * delta);
            context.lead_time = 0.5 * TUNING.duty / cadence;
            clock += (cadence * delta).min(0.5);
        }
        gait.scheduler.clock = clock - floor(clock);

        let checked_leg = gait.due_for_check(feet.len(), context.is_moving, delta);
        for (leg, foot) in feet.iter_mut().enumerate() {
            self.select_segment(&mut context, &root, leg);
            context.is_rough = is_on_rough_ground(foot, context.up);
            let side_offset = if rig.legs[leg].is_right { 0.5 } else { 0.0 };
            let offset = lag * rig.legs[leg].row as f32 + side_offset;
            let order = FootOrder {
                leg,
                is_due: floor(clock + offset) > floor(last_clock + offset),
                checks_ground: checked_leg == Some(leg),
                swing_advance: delta / context.swing_time,
                tuck: tuck(input),
            };
            foot.advance(&order, NeighbourFeet::new, &context, world, report);
        }
    }

    /// The length of a step, in metres. Neighbours that are only `lag` of a cycle apart move almost
    /// together, so it can be longer than an ordinary gait's `usual_length`.
    fn step_length(&self, lag: f32, usual_length: f32) -> f32 {
        // Neighbours are at most this fraction of a step nearer than their homes.
        let closing = lag / (1.0 - TUNING.duty);
        let room = TUNING.spacing_fraction * self.rig.spacing / closing;
        let length = (TUNING.max_step * self.rig.length).min(room).max(usual_length);
        length.min(self.settings.step_length * self.rig.length).max(1e-6)
    }

    /// Makes `context` that of a leg's own segment.
    fn select_segment(&self, context: &mut StepContext, root: &Transform, leg: usize) {
        let centre = self.rig.centre.with_z(self.rig.layout(leg).hip.z);
        context.set_segment(*root * (self.segment)(leg), centre);
    }
}
