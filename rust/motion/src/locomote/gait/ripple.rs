//! Waves of steps along a long body, whose legs each stand on their own segment.

use super::foot::{Foot, Neighbours};
use super::rig::WalkerRig;
use super::settings::GaitSettings;
use super::stride::Stride;
use super::tick::{Gait, LEVEL, Order, tuck};
use super::walker::{BodyInput, FootEvent};
use crate::base::math::floor;
use crate::world::Tracking;
use crate::{Pose, World};
use glam::Vec3;

/// The waves on the body at one time.
const WAVES: f32 = 2.5;
/// The share of a cycle between neighbours: any less and a wave is not seen, any more and they collide.
const LAG: (f32, f32) = (0.04, 0.16);
const DUTY: f32 = 0.6;
/// The most that the body travels over a planted foot, in L.
const LONGEST_STEP: f32 = 0.85;
/// The share of the gap between two legs that their steps may close.
const CROWDING: f32 = 0.8;

/// Where each leg is on a long body.
pub(crate) struct Ripple<'a, F> {
    pub rig: &'a WalkerRig,
    pub settings: &'a GaitSettings,
    /// For a leg, what takes its rest place to the creature's space now.
    pub segment: F,
}

impl<F: Fn(usize) -> Pose> Ripple<'_, F> {
    /// Puts every foot at its home on its own segment.
    pub fn place(&self, gait: &Gait, feet: &mut [Foot<impl Tracking>], world: &mut impl World) {
        let mut stride =
            Stride::new(self.rig, self.settings, gait.motion, Pose::IDENTITY, 0.0, false);
        for (leg, foot) in feet.iter_mut().enumerate() {
            self.seat(&mut stride, &gait.motion.pose, leg);
            *foot = Foot::placed(leg, &stride, !gait.airborne, world);
        }
    }

    pub fn step(
        &self,
        gait: &mut Gait,
        feet: &mut [Foot<impl Tracking>],
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let (rig, root) = (self.rig, gait.motion.pose);
        // Each segment runs along the track, however the head moves.
        let mut motion = gait.motion;
        let speed = motion.velocity.length().copysign(-motion.velocity.z);
        (motion.velocity, motion.spin) = (Vec3::NEG_Z * speed, Vec3::ZERO);
        let mut stride =
            Stride::new(rig, self.settings, motion, Pose::IDENTITY, delta, input.coarse);
        let rows = rig.legs.iter().map(|leg| leg.rows).max().unwrap_or(1) as f32;
        let lag = (WAVES / rows).clamp(LAG.0, LAG.1);
        // Neighbours are at most this share of a step nearer than their homes.
        let closing = lag / (1.0 - DUTY);
        let length =
            (LONGEST_STEP * rig.length).min(CROWDING * rig.spacing / closing).max(stride.length);
        let length = length.min(self.settings.step_length * rig.length).max(1e-6);
        let cadence = DUTY * speed.abs() / length;
        if stride.moving {
            stride.swing_time =
                ((1.0 - DUTY) / cadence).min(self.settings.step_duration).max(1.5 * delta);
            stride.lead_time = 0.5 * DUTY / cadence;
        }
        let before = gait.scheduler.clock;
        let clock = before + if stride.moving { (cadence * delta).min(0.5) } else { 0.0 };
        gait.scheduler.clock = clock - floor(clock);
        let checked = gait.due_for_check(feet.len(), stride.moving, delta);
        for (leg, foot) in feet.iter_mut().enumerate() {
            self.seat(&mut stride, &root, leg);
            stride.is_rough = foot.destination().is_some_and(|it| it.normal.dot(stride.up) < LEVEL);
            // The wave runs from the head to the tail, with the two sides opposed.
            let place = &rig.legs[leg];
            let offset = lag * place.row as f32 + if place.on_right { 0.5 } else { 0.0 };
            let is_due = floor(clock + offset) > floor(before + offset);
            let order = Order {
                leg,
                is_due,
                checks: checked == Some(leg),
                progress: delta / stride.swing_time,
                tuck: tuck(input),
            };
            foot.obey(&order, Neighbours::new, &stride, world, report);
        }
    }

    fn seat(&self, stride: &mut Stride, root: &Pose, leg: usize) {
        let centre = self.rig.centre.with_z(self.rig.legs[leg].layout.hip.z);
        stride.seat(*root * (self.segment)(leg), centre);
    }
}
