//! A creature's legs, and a stance in which patterns can walk them.

use super::{Hints, MAX_BONES, MAX_LIMBS, Specimen};
use crate::Pose;
use crate::rig::{MAX_LEGS, MIN_LEGS, Rig};
use glam::Vec3;

/// One leg, and where it should stand.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundLeg {
    /// The bone at the hip.
    pub root_bone: usize,
    /// The last bone of the chain.
    pub tip_bone: usize,
    /// The point that touches the ground, at rest, if that is not the tip bone's origin.
    pub tip: Option<Vec3>,
    /// A bone outside the chain that the end of the leg is skinned to.
    pub foot_bone: Option<usize>,
    /// Whether the tip bone is a foot that should lie flat.
    pub has_sole: bool,
    /// Where the knee should point, for a leg whose rest pose does not show it.
    pub knee: Option<Vec3>,
    /// Where the foot stands, in the space of [`Anatomy::stance`].
    pub home: Vec3,
}

/// How a creature is built to walk.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Anatomy {
    /// On the ground under the body, with +Y up and −Z forward.
    pub stance: Pose,
    /// From front to back, and left before right.
    pub legs: Vec<FoundLeg>,
    /// Limbs that were not taken for legs, each set up as if it were one.
    pub other_limbs: Vec<FoundLeg>,
    /// The bone that carries the body and all legs, if there is one.
    pub body_bone: Option<usize>,
    /// The mean length of the legs.
    pub leg_length: f32,
    /// Whether the legs stand under the body, as a dog's do, instead of sprawling.
    pub is_upright: bool,
}

/// Why no legs were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AnatomyError {
    /// Over [`MAX_BONES`] bones, or over 128 limbs.
    #[error("the skeleton has over {MAX_BONES} bones or over {MAX_LIMBS} limbs")]
    TooLarge,
    /// The bone with this index is not finite, or does not lead up to a root.
    #[error("bone {0} has a rest pose that is not finite, or no valid parent")]
    BadBone(usize),
    /// There are not two chains with two segments each.
    #[error("the skeleton has fewer than {MIN_LEGS} limbs of two or more segments")]
    NoLimbs,
    /// No ground lies under two or more of the limbs.
    #[error("its {0} limbs do not end on a common ground in the rest pose")]
    NoStance(usize),
    /// Over [`MAX_LEGS`] legs.
    #[error("it has {0} legs, and a gait takes at most {MAX_LEGS}")]
    TooManyLegs(usize),
}

impl Anatomy {
    /// Studies a creature.
    pub fn of(specimen: &Specimen) -> Result<Self, AnatomyError> {
        let readings = Rig::readings(specimen, &Hints::default())?;
        let best = readings.into_iter().next().map(|rig| rig.anatomy);
        best.filter(|anatomy| !anatomy.legs.is_empty()).ok_or(AnatomyError::NoLimbs)
    }
}
