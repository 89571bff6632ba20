//! A natural gait's state, and the order of the work in a tick.

use super::context::NaturalContext;
use super::gait_kind::GaitKind;
use super::manner::Manner;
use super::resting::RestingCues;
use super::rhythm::Rhythm;
use super::rig::{FORE, HIND};
use super::stepper::{FootStepper, LegContext, StepCues};
use super::style_mix::CarriageRequest;
use super::trunk::NaturalTrunk;
use crate::base::plausible::{Plausible, plausible};
use crate::locomote::gait::{Foot, FootEvent, Gait};
use crate::rig::MAX_UPRIGHT_LEGS;
use crate::solve::body::{BodyRig, BodyTargets, Carriage};
use crate::solve::leg::{FootRoll, LegGuide};
use crate::world::Tracking;
use crate::{Transform, World};
use arrayvec::ArrayVec;

struct Tuning {
    /// The most that one animal's breath differs from the usual, as a fraction of it.
    breath_spread: f32,
    /// Radians that a person's arms go back for each h that the hips crouch before a jump.
    gathering_arm_swing: f32,
    /// Radians that they go forward for each h that the hips sink on landing.
    landing_arm_swing: f32,
    /// Radians that they are forward by in the air.
    flying_arm_swing: f32,
    /// Radians that they are thrown up by besides, in a jump from a standstill, for each √(g·h) that it rises at.
    rising_arm_swing: f32,
    /// A faster rise throws them no higher.
    max_rising_pace: f32,
    /// A creature that is faster than this pace cannot stay in a posture.
    max_resting_pace: f32,
}

const TUNING: Tuning = Tuning {
    breath_spread: 0.15,
    gathering_arm_swing: 4.0,
    landing_arm_swing: 2.5,
    flying_arm_swing: 0.7,
    rising_arm_swing: 2.2,
    max_rising_pace: 0.5,
    max_resting_pace: 0.05,
};

/// What a natural gait remembers, besides its feet.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NaturalGait {
    pub(super) rhythm: Rhythm,
    pub(super) trunk: NaturalTrunk,
    /// One for each foot, once they are placed.
    pub(super) steppers: ArrayVec<FootStepper, MAX_UPRIGHT_LEGS>,
    /// Whether the body was airborne in the last tick.
    pub(super) is_flying: bool,
    pub(crate) manner: Manner,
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
            manner: Manner::new(context.root().position),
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
        let style = &self.manner.own_style(context);
        let context = &NaturalContext {
            grounds: Some(self.trunk.grounds()),
            style,
            stride_scale: self.manner.stride_scale(style),
            ..*context
        };
        self.trunk.look_ahead(context, world);
        self.manner.leaping.advance(is_landing, context);

        let was_idle = self.rhythm.is_idle;
        let is_far_from_home = |index: usize, foot: &Foot<_>| {
            self.steppers[index].is_far_from_home(foot, &context.rig.legs[index], was_idle, context)
        };
        self.rhythm.advance(feet, is_far_from_home, is_landing, self.trunk.steepness(), context);
        gait.scheduler.clock = self.rhythm.clock;
        self.manner.advance(&self.rhythm, context);
        let mix = &self.manner.mix(&self.rhythm, context);
        let context = &self.in_manner(NaturalContext { mix, ..*context });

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
        let mut targets = self.trunk.body_targets(&self.rhythm, context);
        let leaping = &self.manner.leaping;
        let depths = TUNING.landing_arm_swing * leaping.sink[HIND]
            - TUNING.gathering_arm_swing * leaping.crouch[HIND];
        let rising = (context.motion.velocity.y * context.time_unit() / context.rig.height)
            .clamp(0.0, TUNING.max_rising_pace);
        let thrown = TUNING.rising_arm_swing * rising * (1.0 - self.rhythm.run);
        targets.arm_reach =
            depths / context.rig.height + (TUNING.flying_arm_swing + thrown) * self.trunk.air;
        targets.own_arms =
            ((1.0 - self.rhythm.fullness) * targets.arm_reach.abs()).max(self.trunk.air).min(1.0);
        targets.ceiling = self.manner.ceiling(context);
        targets
    }

    /// How its clips have the body carried in this tick, if they have a say.
    #[inline]
    pub fn carriage(&self, body: &BodyRig, context: &NaturalContext) -> Option<Carriage> {
        let style = context.rig.clip_style.as_ref().filter(|_| context.style.clip_style > 0.0)?;
        let idle_start = style.clips.idle.as_ref().map_or(0.0, |idle| idle.duration);
        let request = CarriageRequest {
            dial: context.style.clip_style,
            phase: self.rhythm.clock,
            fullness: self.rhythm.fullness,
            speed: self.rhythm.speed_in_heights(context),
            idle_time: self.time() * context.style.fidget.min(1.0)
                + idle_start * self.manner.trait_of(context.style, 2),
        };
        style.carriage(&self.manner.mix(&self.rhythm, context), &request, body)
    }

    /// Seconds on the animal's own clock.
    pub fn time(&self) -> f32 {
        self.manner.clock
    }

    /// What a posture has to know of it.
    pub fn resting_cues(&self, is_driven: bool, context: &NaturalContext) -> RestingCues {
        let is_leaving = context.is_airborne() || context.input.gather.is_some();
        RestingCues {
            // A small animal lies down less quickly than its strides would suggest.
            delta: context.delta / context.time_unit() * context.rig.height.min(1.0).powf(0.25),
            is_standing: self.rhythm.is_idle && !is_leaving,
            is_moving: is_leaving || self.rhythm.froude > TUNING.max_resting_pace.powi(2),
            is_driven,
            kneels: context.rig.kneels(),
        }
    }

    /// The inputs of a tick, with what its manner adds.
    #[inline]
    fn in_manner<'a>(&self, context: NaturalContext<'a>) -> NaturalContext<'a> {
        let breath = TUNING.breath_spread
            * context.style.individuality
            * self.manner.trait_of(context.style, 1);
        NaturalContext {
            is_raised: [HIND, FORE].map(|girdle| self.manner.leaping.is_raised(girdle, &context)),
            idling: self.manner.idling(&context),
            breath_scale: 1.0 + breath,
            ..context
        }
    }

    /// The second half: sets the trunk on its feet, and brings the feet within reach of it. Returns the
    /// trunk's movement from rest, in the creature's space. `mount_movement` gives what takes the top
    /// of a leg from rest to its place on the bent trunk. `guides` gets one for each leg.
    #[allow(clippy::too_many_arguments)]
    pub fn support_trunk(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<impl Tracking>],
        mount_movement: impl Fn(usize) -> Transform,
        guides: &mut Vec<LegGuide>,
        context: &NaturalContext,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) -> Transform {
        let mounts: ArrayVec<Transform, MAX_UPRIGHT_LEGS> =
            (0..feet.len()).map(mount_movement).collect();
        let style = &self.manner.own_style(context);
        let mix = &self.manner.mix(&self.rhythm, context);
        let context = &self.in_manner(NaturalContext { style, mix, ..*context });
        let jolt = gait.posture.relax(context.walker, context.posture, context.delta);
        let trunk = self.trunk.settle(feet, &self.steppers, &mounts, jolt, &self.rhythm, context);
        let trunk = self.manner.leaping.movement(&trunk, context) * trunk;

        let context = &NaturalContext { grounds: Some(self.trunk.grounds()), ..*context };
        let shown_trunk = Transform::IDENTITY.lerp(&trunk, context.posture.influence);
        for (index, (stepper, foot)) in self.steppers.iter_mut().zip(feet).enumerate() {
            let tick = LegContext::new(index, &self.rhythm, context);
            stepper.place(foot, &(shown_trunk * mounts[index]), &tick, world, report);
            guides.push(stepper.guide(foot, &tick));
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
        plausible!(self.rhythm, self.trunk, self.steppers[..], self.manner)
    }
}
