//! The inputs that all parts of a natural gait read in one tick.

use super::idle::Idling;
use super::rig::{NaturalLeg, NaturalRig};
use super::style::Style;
use super::style_mix::StyleMix;
use crate::Transform;
use crate::base::math::approach;
use crate::locomote::gait::motion::Motion;
use crate::locomote::gait::{BodyInput, PostureSettings, WalkerRig};
use arrayvec::ArrayVec;
use glam::Vec3;

/// The inputs of one tick.
#[derive(Clone, Copy)]
pub(crate) struct NaturalContext<'a> {
    /// The legs as every kind of gait knows them.
    pub walker: &'a WalkerRig,
    pub rig: &'a NaturalRig,
    pub style: &'a Style,
    pub posture: &'a PostureSettings,
    pub input: &'a BodyInput,
    pub motion: Motion,
    /// In m/s².
    pub gravity: f32,
    /// In seconds.
    pub delta: f32,
    /// The ground under each girdle, once that is known.
    pub grounds: Option<[GirdleGround; 2]>,
    /// The part that its clips have in the stride, once that is known.
    pub(super) mix: &'a StyleMix<'a>,
    /// Whether each girdle is off the ground, though the root is on it.
    pub(super) is_raised: [bool; 2],
    /// What it does by itself as it stands.
    pub(super) idling: Idling,
    /// Scales the length of this animal's stride.
    pub(super) stride_scale: f32,
    /// Scales the time of this animal's breath.
    pub(super) breath_scale: f32,
}

/// The mix of a stride that is no clip's.
static NO_CLIPS: StyleMix = StyleMix { shares: ArrayVec::new_const(), weight: 0.0 };

impl<'a> NaturalContext<'a> {
    /// What is known before the gait has done anything.
    pub fn new(
        walker: &'a WalkerRig,
        (rig, style): (&'a NaturalRig, &'a Style),
        posture: &'a PostureSettings,
        input: &'a BodyInput,
        motion: Motion,
        gravity: f32,
        delta: f32,
    ) -> Self {
        let is_raised = [false; 2];
        Self {
            walker,
            rig,
            style,
            posture,
            input,
            motion,
            gravity,
            delta,
            grounds: None,
            mix: &NO_CLIPS,
            is_raised,
            idling: Idling::default(),
            stride_scale: 1.0,
            breath_scale: 1.0,
        }
    }
}

impl NaturalContext<'_> {
    /// √(h/g), in seconds.
    pub fn time_unit(&self) -> f32 {
        (self.rig.height / self.gravity).sqrt()
    }

    /// The fraction of a gap that closes in this tick, for a half-life in √(h/g).
    #[inline]
    pub(super) fn blend(&self, half_life: f32) -> f32 {
        approach(half_life * self.time_unit(), self.delta)
    }

    /// The creature's root, in world space.
    pub(super) fn root(&self) -> &Transform {
        &self.motion.pose
    }

    #[inline]
    pub(super) fn is_airborne(&self) -> bool {
        self.input.time_to_land.is_some()
    }

    /// How fast a leg's home travels over the ground, in the creature's axes.
    #[inline]
    pub(super) fn home_velocity(&self, leg: &NaturalLeg) -> Vec3 {
        self.motion.ground_velocity(leg.home - self.walker.centre)
    }
}

/// The ground under a girdle, as a plane in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GirdleGround {
    pub point: Vec3,
    /// Points uphill, and is as long as the rise over the run.
    pub slope: Vec3,
}

impl GirdleGround {
    /// How far the plane is above `position`.
    #[inline]
    pub(super) fn height_above(&self, position: Vec3, up: Vec3) -> f32 {
        (self.point - position).dot(up) + self.slope.dot(position - self.point)
    }
}
