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

/// The bones that a look turns.
#[derive(Clone, Debug, PartialEq)]
pub struct LookRig {
    /// Turns −Z to the character's forward and +Y to its up.
    pub body: Quat,
    /// Each joint, parents first, with its share of the turn. The last takes whatever is left.
    pub joints: Vec<(usize, f32)>,
    /// Turns −Z to the way that the last joint points, in its own space.
    pub forward: Quat,
}

/// The bones that aiming uses.
#[derive(Clone, Debug, PartialEq)]
pub struct AimRig {
    /// Turns −Z to the character's forward and +Y to its up.
    pub body: Quat,
    /// From the waist to the chest. Must not be empty.
    pub spine: Vec<usize>,
    /// The arm that holds the weapon, and its collar bone.
    pub weapon_arm: (Limb, Option<usize>),
    /// The other arm, and its collar bone.
    pub off_arm: Option<(Limb, Option<usize>)>,
    /// The neck and the head.
    pub head: Option<LookRig>,
}

/// One leg. Heights are of the rest pose above the model's origin, in the skeleton's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundedLeg {
    /// Hip, knee and ankle.
    pub limb: Limb,
    /// The ankle's height.
    pub ankle_height: f32,
    /// The bone at the ball of the foot, and its height.
    pub toe: Option<(usize, f32)>,
}

/// The bones that grounding uses.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundRig {
    /// The bone that all legs hang from.
    pub pelvis: usize,
    /// Legs past the eighth are left alone.
    pub legs: Vec<GroundedLeg>,
}

/// The bones that a warped stride turns, besides its [`GroundRig`]'s. All is in the skeleton's space.
#[derive(Clone, Debug, PartialEq)]
pub struct StrideRig {
    /// Turns −Z to the character's forward and +Y to its up.
    pub body: Quat,
    pub pelvis: usize,
    /// From the waist to the chest, if the trunk stands upright. Otherwise the pelvis does not turn.
    pub spine: Vec<usize>,
    /// The way that the chest faces, in its own space.
    pub chest_forward: Vec3,
    /// From each hip to the middle of its foot, at rest.
    pub homes: Vec<Vec3>,
}

impl LookRig {
    /// The bones that a look reads or turns.
    #[doc(hidden)]
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        self.joints.iter().map(|joint| joint.0)
    }
}

impl AimRig {
    pub(crate) fn chest(&self) -> usize {
        self.spine[self.spine.len() - 1]
    }

    /// The bones that aiming reads or turns.
    #[doc(hidden)]
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let arms = std::iter::once(&self.weapon_arm).chain(&self.off_arm);
        let arms = arms.flat_map(|(arm, collar)| arm.joints.into_iter().chain(*collar));
        self.spine.iter().copied().chain(arms).chain(self.head.iter().flat_map(LookRig::bones))
    }
}

impl GroundRig {
    /// The bones that grounding reads or moves.
    #[doc(hidden)]
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let legs = self
            .legs
            .iter()
            .flat_map(|leg| leg.limb.joints.into_iter().chain(leg.toe.map(|toe| toe.0)));
        legs.chain([self.pelvis])
    }
}
