//! A natural gait's state, and the order of the work in a tick.

use super::context::NaturalContext;
use super::gait_kind::GaitKind;
use super::rhythm::Rhythm;
use super::stepper::{FootStepper, LegContext, StepCues};
use super::trunk::NaturalTrunk;
use crate::base::plausible::{Plausible, plausible};
use crate::locomote::gait::{Foot, FootEvent, Gait};
use crate::rig::MAX_UPRIGHT_LEGS;
use crate::solve::body::BodyTargets;
use crate::solve::leg::FootRoll;
use crate::world::Tracking;
use crate::{Transform, World};
use arrayvec::ArrayVec;

/// What a natural gait remembers, besides its feet.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NaturalGait {
    pub(super) rhythm: Rhythm,
    pub(super) trunk: NaturalTrunk,
    /// One for each foot, once they are placed.
    pub(super) steppers: ArrayVec<FootStepper, MAX_UPRIGHT_LEGS>,
    /// Whether the body was airborne in the last tick.
    pub(super) is_flying: bool,
}

impl NaturalGait {
    /// Stands with every foot at its home.
    pub fn place(
        feet: &mut [Foot<impl Tracking>],
        context: &NaturalContext,
        world: &mut impl World,
    ) -> Self {
        let mut steppers = ArrayVec::new();
        for (index, foot) in feet.iter_mut().enumerate() {
            steppers.push(FootStepper::at_home(foot, index, context, world));
        }
        Self {
            rhythm: Rhythm::new(context),
            trunk: NaturalTrunk::new(feet, context),
            steppers,
            is_flying: context.is_airborne(),
        }
    }

    /// Whether it was placed for this many legs.
    pub fn fits(&self, leg_count: usize) -> bool {
        self.steppers.len() == leg_count
    }

    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        self.trunk.carry(movement);
        for stepper in &mut self.steppers {
            stepper.carry(movement);
        }
    }

    /// The first half of a tick: lifts and lands feet, and says how the body should bend.
    pub fn step(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<impl Tracking>],
        context: &NaturalContext,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) -> BodyTargets {
        let is_landing = self.is_flying && !context.is_airborne();
        self.is_flying = context.is_airborne();
        let context = &NaturalContext { grounds: Some(self.trunk.grounds()), ..*context };
        self.trunk.look_ahead(context, world);

        let was_idle = self.rhythm.is_idle;
        let is_far_from_home = |index: usize, foot: &Foot<_>| {
            self.steppers[index].is_far_from_home(foot, &context.rig.legs[index], was_idle, context)
        };
        self.rhythm.advance(feet, is_far_from_home, is_landing, self.trunk.steepness(), context);
        gait.scheduler.clock = self.rhythm.clock;

        let checked_leg = gait.due_for_check(feet.len(), !self.rhythm.is_idle, context.delta);
        for (index, stepper) in self.steppers.iter_mut().enumerate() {
            let tick = LegContext::new(index, &self.rhythm, context);
            let partner = tick.leg.partner;
            let cues = StepCues {
                is_partner_swinging: partner != index && feet[partner].swing().is_some(),
                is_landing,
                checks_ground: checked_leg == Some(index),
            };
            stepper.advance(&mut feet[index], cues, &tick, world, report);
        }
        self.trunk.body_targets(&self.rhythm, context)
    }

    /// The second half: sets the trunk on its feet, and brings the feet within reach of it. Returns the
    /// trunk's movement from rest, in the creature's space. `mount_movement` gives what takes the top
    /// of a leg from rest to its place on the bent trunk.
    pub fn support_trunk(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<impl Tracking>],
        mount_movement: impl Fn(usize) -> Transform,
        context: &NaturalContext,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) -> Transform {
        let mounts: ArrayVec<Transform, MAX_UPRIGHT_LEGS> =
            (0..feet.len()).map(mount_movement).collect();
        let jolt = gait.posture.relax(context.walker, context.posture, context.delta);
        let trunk = self.trunk.settle(feet, &self.steppers, &mounts, jolt, &self.rhythm, context);

        let context = &NaturalContext { grounds: Some(self.trunk.grounds()), ..*context };
        let shown_trunk = Transform::IDENTITY.lerp(&trunk, context.posture.influence);
        for (index, (stepper, foot)) in self.steppers.iter_mut().zip(feet).enumerate() {
            let tick = LegContext::new(index, &self.rhythm, context);
            stepper.place(foot, &(shown_trunk * mounts[index]), &tick, world, report);
        }
        trunk
    }

    /// How a foot is held, in world space.
    pub fn roll(&self, leg: usize) -> Option<FootRoll> {
        self.steppers.get(leg).map(FootStepper::roll)
    }

    /// The gait that it is in.
    pub fn kind(&self) -> GaitKind {
        if self.rhythm.is_idle { GaitKind::Stand } else { self.rhythm.kind }
    }

    /// Strides a second.
    pub fn cadence(&self) -> f32 {
        if self.rhythm.is_idle { 0.0 } else { self.rhythm.cadence }
    }
}

impl Plausible for NaturalGait {
    fn is_plausible(&self) -> bool {
        plausible!(self.rhythm, self.trunk, self.steppers[..])
    }
}
