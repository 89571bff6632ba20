//! The gaits of animals whose legs stand under them.
//!
//! Such animals move alike at equal Froude number, v²/(g·h), where h is the height of the hips. So
//! that number picks the gait, the stride and the duty factor, at any size. Lengths here are in h and
//! times in √(h/g), unless they say otherwise. Pairs of girdles are hind, then fore.

mod carriage;
mod foothold;
mod paw;
mod rhythm;
mod ride;
mod rig;
mod trunk;

pub use rhythm::{FastGait, GaitKind};
pub use rig::NaturalRig;

use super::foot::Foot;
use super::motion::Motion;
use super::rig::WalkerRig;
use super::settings::PostureSettings;
use super::tick::Gait;
use super::walker::{BodyInput, FootEvent};
use crate::base::plausible::{Plausible, plausible};
use crate::rig::MAX_UPRIGHT_LEGS;
use crate::solve::body::Carriage;
use crate::solve::leg::FootRoll;
use crate::world::Tracking;
use crate::{Pose, World};
use arrayvec::ArrayVec;
use glam::Vec3;
use paw::Paw;
use rhythm::Rhythm;
use serde::{Deserialize, Serialize};
use trunk::Trunk;

/// What gives a creature its character. At 1, each is as a usual animal of its size has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// A heavy body keeps its feet down longer, sways and sinks into each step.
    pub weight: f32,
    /// A lively one lifts its feet, and swings its arms and its tail.
    pub energy: f32,
    /// How far the hips are lowered, from 0 to 1.
    pub crouch: f32,
    /// Scales the length of a stride.
    pub stride: f32,
    /// How far a sprawling or a long body snakes from side to side.
    pub sway: f32,
    /// Radians that the tail hangs by at rest.
    pub tail_droop: f32,
    pub fast_gait: FastGait,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            weight: 1.0,
            energy: 1.0,
            crouch: 0.0,
            stride: 1.0,
            sway: 0.0,
            tail_droop: 0.0,
            fast_gait: FastGait::default(),
        }
    }
}

/// What every part of one tick goes by.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub legs: &'a WalkerRig,
    pub rig: &'a NaturalRig,
    pub style: &'a Style,
    pub posture: &'a PostureSettings,
    pub input: &'a BodyInput,
    pub motion: Motion,
    /// In m/s².
    pub gravity: f32,
    pub delta: f32,
    /// The ground under each girdle, once that is known: a point, and its rise for each metre along.
    pub grounds: Option<[(Vec3, Vec3); 2]>,
}

impl Context<'_> {
    /// √(h/g), in seconds.
    fn beat(&self) -> f32 {
        (self.rig.height / self.gravity).sqrt()
    }

    fn root(&self) -> &Pose {
        &self.motion.pose
    }
}

/// What a natural gait remembers, besides its feet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Natural {
    rhythm: Rhythm,
    trunk: Trunk,
    /// One for each foot, once they are placed.
    paws: ArrayVec<Paw, MAX_UPRIGHT_LEGS>,
    /// Whether the feet have yet to come down from a flight.
    is_flying: bool,
}

impl Natural {
    /// Stands with every foot at its home.
    pub fn place(
        feet: &mut [Foot<impl Tracking>],
        context: &Context,
        world: &mut impl World,
    ) -> Self {
        let mut natural = Self {
            rhythm: Rhythm::new(context),
            is_flying: context.input.time_to_land.is_some(),
            ..Self::default()
        };
        natural.paws.extend(
            feet.iter_mut().enumerate().map(|(leg, foot)| Paw::placed(foot, leg, context, world)),
        );
        natural.trunk = Trunk::over(feet, context);
        natural
    }

    pub fn fits(&self, legs: usize) -> bool {
        self.paws.len() == legs
    }

    /// Goes along with a platform.
    pub fn carry(&mut self, movement: &Pose) {
        self.trunk.carry(movement);
        self.paws.iter_mut().for_each(|paw| paw.carry(movement));
    }

    /// Lifts and lands feet, and says how the body should bend.
    pub fn step(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<impl Tracking>],
        context: &Context,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) -> Carriage {
        let is_landing =
            std::mem::replace(&mut self.is_flying, context.input.time_to_land.is_some())
                && !self.is_flying;
        let context = &Context { grounds: Some(self.trunk.grounds()), ..*context };
        self.trunk.look_ahead(context, world);
        self.rhythm.advance(feet, &self.paws, is_landing, self.trunk.steepness(), context);
        gait.scheduler.clock = self.rhythm.clock;
        let checked = gait.due_for_check(feet.len(), !self.rhythm.is_idle, context.delta);
        for (leg, paw) in self.paws.iter_mut().enumerate() {
            let partner = context.rig.legs[leg].partner;
            let is_alone = partner != leg && feet[partner].swing().is_some();
            let cue = paw::Cue { leg, is_alone, is_landing, checks: checked == Some(leg) };
            paw.advance(&mut feet[leg], cue, &self.rhythm, context, world, report);
        }
        self.trunk.carriage(&self.rhythm, context)
    }

    /// Sets the body on its feet, given each hip's `segment`: what takes it from rest to its place on
    /// the bent trunk. Returns the movement of that trunk, in the creature's space.
    pub fn carry_body(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<impl Tracking>],
        segment: impl Fn(usize) -> Pose,
        context: &Context,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) -> Pose {
        let hips: ArrayVec<Pose, MAX_UPRIGHT_LEGS> = (0..feet.len()).map(segment).collect();
        let jolt = gait.posture.relax(context.legs, context.posture, context.delta);
        let body = self.trunk.settle(feet, &self.paws, &hips, jolt, &self.rhythm, context);
        let context = &Context { grounds: Some(self.trunk.grounds()), ..*context };
        let shown = Pose::IDENTITY.lerp(&body, context.posture.influence);
        for (leg, (paw, foot)) in self.paws.iter_mut().zip(feet).enumerate() {
            paw.place(foot, leg, &(shown * hips[leg]), &self.rhythm, context, world, report);
        }
        body
    }

    pub fn roll(&self, leg: usize) -> Option<FootRoll> {
        self.paws.get(leg).map(Paw::roll)
    }

    pub fn kind(&self) -> GaitKind {
        if self.rhythm.is_idle { GaitKind::Stand } else { self.rhythm.kind }
    }

    /// Strides a second.
    pub fn cadence(&self) -> f32 {
        if self.rhythm.is_idle { 0.0 } else { self.rhythm.cadence }
    }
}

/// The part of a vector in the creature's axes that lies along the ground.
fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

impl Plausible for Natural {
    fn is_plausible(&self) -> bool {
        plausible!(self.rhythm, self.trunk, self.paws[..])
    }
}
