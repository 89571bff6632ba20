//! The parts of a body that the solvers over clips work on, as bones of its skeleton.

use glam::{Quat, Vec3};

/// Three joints of a skeleton. Bones between them are carried along.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    /// Shoulder, elbow and wrist, or hip, knee and ankle.
    pub joints: [usize; 3],
    /// Where the middle joint bends to if the clip holds the limb straight, in the first's space.
    pub usual_bend: Vec3,
}

/// An arm from shoulder to wrist, with the bone that it hangs from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arm {
    pub limb: Limb,
    /// The collar bone, if it has one.
    pub collar: Option<usize>,
}

/// One of the bones that a look rotates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookJoint {
    pub bone: usize,
    /// The fraction of the rotation that it takes.
    pub fraction: f32,
}

/// The bones that a look rotates.
#[derive(Clone, Debug, PartialEq)]
pub struct LookRig {
    /// Takes −Z to the character's forward and +Y to its up.
    pub body: Quat,
    /// Parents come first. The last takes whatever is left of the rotation.
    pub joints: Vec<LookJoint>,
    /// Takes −Z to the direction in which the last joint points, in its own space.
    pub forward: Quat,
}

/// The bones that aiming uses.
#[derive(Clone, Debug, PartialEq)]
pub struct AimRig {
    /// Takes −Z to the character's forward and +Y to its up.
    pub body: Quat,
    /// From the waist to the chest. Must not be empty.
    pub spine: Vec<usize>,
    /// The arm that holds the weapon.
    pub weapon_arm: Arm,
    /// The other arm.
    pub off_arm: Option<Arm>,
    /// The neck and the head.
    pub head: Option<LookRig>,
}

/// The ball of a foot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Toe {
    pub bone: usize,
    /// Its height at rest above the model's origin, in the skeleton's units.
    pub height: f32,
}

/// One leg. Heights are of the rest pose above the model's origin, in the skeleton's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundedLeg {
    /// Hip, knee and ankle.
    pub limb: Limb,
    /// The ankle's height.
    pub ankle_height: f32,
    /// The ball of the foot, if that has a bone.
    pub toe: Option<Toe>,
}

/// The bones that grounding uses.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundRig {
    /// The bone that all legs hang from.
    pub pelvis: usize,
    /// Legs past the eighth are left alone.
    pub legs: Vec<GroundedLeg>,
}

/// The bones that a warped stride rotates, besides its [`GroundRig`]'s. All is in the skeleton's space.
#[derive(Clone, Debug, PartialEq)]
pub struct StrideRig {
    /// Takes −Z to the character's forward and +Y to its up.
    pub body: Quat,
    /// The bone that all legs hang from.
    pub pelvis: usize,
    /// From the waist to the chest, if the trunk stands upright. Otherwise the pelvis is not rotated.
    pub spine: Vec<usize>,
    /// The direction in which the chest faces, in its own space.
    pub chest_forward: Vec3,
    /// The arms of such a trunk.
    pub arms: Vec<Limb>,
    /// From each hip to the middle of its foot, at rest.
    pub homes: Vec<Vec3>,
}

impl AimRig {
    /// The last bone of the spine.
    pub(crate) fn chest(&self) -> usize {
        self.spine[self.spine.len() - 1]
    }
}
