//! The analyser's limits, and why it may give no rig.

use super::input::StatedPart;
use crate::rig::{BodyType, MAX_LEGS, MIN_LEGS};

/// The most bones that a skeleton can have.
pub const MAX_BONES: usize = 2048;
/// The most limbs, legs or not.
pub(super) const MAX_LIMBS: usize = 128;

/// Why there is no rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnalysisError {
    /// Over [`MAX_BONES`] bones, or over 128 limbs.
    #[error("the skeleton has over {MAX_BONES} bones or over {MAX_LIMBS} limbs")]
    TooLarge,
    /// The bone with this index is not finite, or does not lead up to a root.
    #[error("bone {0} has a rest pose that is not finite, or no valid parent")]
    BadBone(usize),
    #[error("the skeleton has fewer than {MIN_LEGS} limbs")]
    NoLimbs,
    /// No ground lies under two or more of the limbs.
    #[error("its {0} limbs do not end on a common ground in any of its poses")]
    NoStance(usize),
    /// Over [`MAX_LEGS`] legs.
    #[error("it has {0} legs, and a gait takes at most {MAX_LEGS}")]
    TooManyLegs(usize),
    /// The hints ask for a number of legs that its limbs cannot make up. It seems to have this many.
    #[error("its limbs do not make up that number of legs")]
    LegCount(usize),
    /// The hints ask for a build that it cannot have.
    #[error("it cannot have that build")]
    Build(BodyType),
    /// The hints' forward is vertical.
    #[error("the direction that it is said to face is up or down for it")]
    Forward,
    /// What the hints say of a bone cannot hold.
    #[error("bone {} cannot be on that part: {}", .0.bone, .1)]
    Part(StatedPart, PartConflict),
}

/// Why a bone cannot be what it is said to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PartConflict {
    #[error("neither it nor any bone below it moves the mesh")]
    NoSkin,
    #[error("it is part of the trunk, and carries several limbs")]
    Trunk,
    /// With another bone that something is said of.
    #[error("another bone of the same limb is listed too")]
    SameLimb(usize),
    #[error("the bones around it do not make such a part")]
    WrongShape,
}
