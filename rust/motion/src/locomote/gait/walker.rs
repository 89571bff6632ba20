//! One creature's feet and posture.

use super::MAX_LEGS;
use super::foot::Foot;
use super::rig::WalkerRig;
use super::settings::GaitSettings;
use super::tick::Gait;
use crate::base::plausible::{Plausible, plausible};
use crate::{Hit, Pose, SurfaceId, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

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
    pub(crate) feet: Vec<Foot>,
    pub(crate) gait: Gait,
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
        self.gait.motion.pose
    }

    /// The body's movement on the root, in the creature's space, at full influence.
    pub fn posture(&self, rig: &WalkerRig) -> Pose {
        self.gait.posture(rig, 1.0)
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
        self.gait.push(rig, velocity, offset);
    }

    /// Moves the feet on by `delta` seconds, and reports each one that lifts or lands.
    pub fn advance(
        &mut self,
        rig: &WalkerRig,
        settings: &GaitSettings,
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        report: impl FnMut(FootEvent),
    ) {
        if !input.root.is_finite() || !delta.is_finite() || rig.legs.is_empty() {
            return;
        }
        if self.feet.len() != rig.legs.len() {
            self.feet.resize(rig.legs.len(), Foot::UNPLACED);
            self.gait = Gait::place(&mut self.feet, rig, settings, input, world);
        } else if delta > 0.0 {
            self.gait.advance(&mut self.feet, (rig, settings), input, delta, world, report);
        }
    }

    pub(crate) fn visit_surfaces(&mut self, visit: &mut impl FnMut(&mut SurfaceId)) {
        visit(&mut self.gait.motion.carrier.surface);
        self.feet.iter_mut().for_each(|foot| foot.visit_surfaces(visit));
    }
}

impl Plausible for Walker {
    fn is_plausible(&self) -> bool {
        self.feet.len() <= MAX_LEGS && plausible!(self.feet[..], self.gait)
    }
}
