//! The bones of a creature's legs and of its body. Points are at rest, in the skeleton's space.

use crate::base::scaled::Space;
use glam::Vec3;

/// The fewest legs that a rig can have.
pub const MIN_LEGS: usize = 2;
/// The most legs that a rig can have.
pub const MAX_LEGS: usize = 100;
/// The most that walk by their size and speed.
pub const MAX_UPRIGHT_LEGS: usize = 8;
/// The most segments that a leg can have.
pub const MAX_SEGMENTS: usize = 6;
/// A long body with no legs counts this fraction of its length as L.
pub const LEGLESS_LENGTH: f32 = 0.25;
/// A leg whose joints all lie this near the hip-to-tip line, in L, shows no bend of its own.
pub(crate) const STRAIGHT: f32 = 0.015;

/// Names one of a rig's legs, to its gait, its wounds, its effectors and its ragdoll alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LimbId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyType {
    /// Legs under the body: a person, a horse, a bird.
    Upright,
    /// Legs out to the sides: a spider, a lizard.
    Sprawling,
    /// A body that lies along its own track: a snake, a centipede.
    Long,
    /// Fins or flippers, and no legs.
    Swimming,
    /// Wings, and no legs to walk on.
    Flying,
}

impl BodyType {
    pub const ALL: [Self; 5] =
        [Self::Upright, Self::Sprawling, Self::Long, Self::Swimming, Self::Flying];

    pub fn name(self) -> &'static str {
        match self {
            Self::Upright => "upright",
            Self::Sprawling => "sprawling",
            Self::Long => "long",
            Self::Swimming => "swimming",
            Self::Flying => "flying",
        }
    }

    /// Whether a gait moves it over the ground.
    pub fn walks(self) -> bool {
        !matches!(self, Self::Swimming | Self::Flying)
    }
}

/// One leg, and where it should stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Leg {
    /// The bone at the hip.
    pub root_bone: usize,
    /// The last bone of the chain.
    pub tip_bone: usize,
    /// The point that touches the ground, if that is not the tip bone's origin.
    pub tip: Option<Vec3>,
    /// A bone outside the chain that the end of the leg is skinned to.
    pub foot_bone: Option<usize>,
    /// Whether the tip bone is a foot that should lie flat.
    pub has_sole: bool,
    /// Where the knee should point, for a leg whose rest pose does not show it.
    pub knee: Option<Vec3>,
    /// Where the foot stands, in the space of the rig's stance.
    pub home: Vec3,
    /// Present if the leg stands under its body, on a foot that rolls.
    pub upright: Option<UprightBones>,
}

impl Leg {
    /// Its first bone, which may be a shoulder blade.
    pub fn top(&self) -> usize {
        self.upright.as_ref().and_then(|leg| leg.blade).unwrap_or(self.root_bone)
    }
}

/// A leg that stands under its body, on a foot.
#[derive(Clone, Debug, PartialEq)]
pub struct UprightBones {
    /// The shoulder blade.
    pub blade: Option<usize>,
    /// From the hip to the last bone above the ankle.
    pub segments: Vec<usize>,
    /// It starts at the ankle, and may be loose. Without one, the leg is a peg.
    pub foot: Option<usize>,
    /// It starts at the ball of the foot.
    pub toe: Option<usize>,
    /// The back and the front of the sole, on the ground.
    pub sole: [Vec3; 2],
    pub sole_width: f32,
    /// The direction in which its first joint points, if the rest pose does not show it.
    pub knee: Option<Vec3>,
}

impl UprightBones {
    /// The same in another space.
    pub fn transformed(&self, space: &Space) -> Self {
        Self {
            sole: self.sole.map(|point| space.point(point)),
            sole_width: self.sole_width * space.scale(),
            knee: self.knee.and_then(|knee| space.affine.transform_vector3(knee).try_normalize()),
            ..self.clone()
        }
    }
}

/// All of a body but its legs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BodyBones {
    /// From the pelvis to the chest. For a long body, from its head to its tail.
    pub spine: Vec<usize>,
    /// From its base to the head, which is the last.
    pub neck: Vec<usize>,
    /// From its base to its tip.
    pub tail: Vec<usize>,
    /// The bone at each wrist, or for an arm with no hand, its forearm.
    pub hands: Vec<usize>,
    /// The first bone of each wing.
    pub wings: Vec<usize>,
    /// The point of the head that would meet the ground first.
    pub chin: Vec3,
    /// Where the tail ends, and half its thickness.
    pub tail_end: Vec3,
    pub tail_radius: f32,
    /// Half the width of the trunk, which arms and wings keep clear of.
    pub girth: f32,
}

impl BodyBones {
    /// The same in another space.
    pub fn transformed(&self, space: &Space) -> Self {
        Self {
            chin: space.point(self.chin),
            tail_end: space.point(self.tail_end),
            tail_radius: self.tail_radius * space.scale(),
            girth: self.girth * space.scale(),
            ..self.clone()
        }
    }
}
