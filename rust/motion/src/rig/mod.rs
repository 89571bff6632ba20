//! What a creature is made of: its [`Skeleton`], and the [`Rig`] that the analyser finds in that.

pub mod analyse;
pub mod articulation;
mod names;
mod parts;
mod skeleton;

pub use articulation::Articulation;
pub use parts::{AimRig, GroundRig, GroundedLeg, Limb, LookRig, StrideRig};
pub use skeleton::{Bone, Skeleton};

use crate::Pose;
use analyse::Anatomy;
use glam::Vec3;

/// The fewest legs that a rig can have.
pub const MIN_LEGS: usize = 2;
/// The most legs that a rig can have.
pub const MAX_LEGS: usize = 100;
/// The most that walk by their size and speed.
pub const MAX_UPRIGHT_LEGS: usize = 8;
/// The most segments that a leg can have.
pub const MAX_SEGMENTS: usize = 6;
/// A long body with no legs counts this share of its length as L.
pub const LEGLESS_LENGTH: f32 = 0.25;
/// A leg whose joints all lie this near the hip-to-tip line, in L, shows no bend of its own.
pub(crate) const STRAIGHT: f32 = 0.015;

/// A whole body. Points are at rest, in the space of its skeleton.
#[derive(Clone, Debug)]
pub struct Rig {
    /// With the carriers of its loose bones.
    pub skeleton: Skeleton,
    /// On the ground of the rest pose, with +Y up and −Z forward.
    pub stance: Pose,
    /// Its legs, and a stance that gives patterns room for a stride.
    pub anatomy: Anatomy,
    /// One for each leg if they are upright, and otherwise none.
    pub upright_legs: Vec<UprightBones>,
    pub body: BodyBones,
    pub build: BodyType,
    /// Whether it is too heavy for its legs to gallop.
    pub is_ponderous: bool,
    /// Whether its tail is hair that was modelled sticking out, and should hang.
    pub has_limp_tail: bool,
}

impl Rig {
    /// How far over its rest height a body on patterned legs is held, to have room for a stride.
    pub fn lift(&self) -> f32 {
        (self.stance.position - self.anatomy.stance.position).dot(self.stance.up())
    }

    /// The first bone of a leg, with its shoulder blade.
    pub fn leg_top(&self, leg: usize) -> usize {
        self.upright_legs
            .get(leg)
            .and_then(|leg| leg.blade)
            .unwrap_or(self.anatomy.legs[leg].root_bone)
    }

    /// The loose bones that a leg carries, or with `None`, that the body does. Each has its carrier.
    pub fn loose_on(&self, leg: Option<usize>) -> Vec<(usize, usize)> {
        let tops = || (0..self.anatomy.legs.len()).map(|leg| self.leg_top(leg));
        let owner = |bone: usize| tops().position(|top| self.skeleton.carries(top, bone));
        // A leg stays on the bone that it really hangs from.
        self.skeleton
            .loose_bones()
            .filter(|&(bone, _)| owner(bone) == leg && tops().all(|top| top != bone))
            .collect()
    }

    /// The height of the hips if it is upright, and otherwise L.
    pub fn size(&self) -> f32 {
        let hips = self
            .upright_legs
            .iter()
            .map(|leg| self.stance.local_point(self.skeleton.at(leg.segments[0])).y);
        let spine = self
            .body
            .spine
            .windows(2)
            .map(|pair| self.skeleton.at(pair[0]).distance(self.skeleton.at(pair[1])));
        match self.anatomy.legs.len() {
            0 => LEGLESS_LENGTH * spine.sum::<f32>(),
            _ => hips.reduce(f32::max).unwrap_or(self.anatomy.leg_length),
        }
    }

    /// Where a leg's tip or toe stands, in the space of the stance.
    pub fn home(&self, leg: usize) -> Vec3 {
        let Some(own) = self.upright_legs.get(leg) else {
            return self
                .stance
                .local_point(self.anatomy.stance.point(self.anatomy.legs[leg].home))
                .with_y(0.0);
        };
        // The two of a pair are mirrored, since a rest pose may be caught in mid-stride.
        let local = |point: Vec3| self.stance.local_point(point);
        let hip = |leg: &UprightBones| local(self.skeleton.at(leg.segments[0]));
        let image = |point: Vec3| point.with_x(-point.x);
        let miss = |other: &&UprightBones| image(hip(other)).distance(hip(own));
        let twin =
            self.upright_legs.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(own);
        local(own.sole[1]).midpoint(image(local(twin.sole[1]))).with_y(0.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyType {
    /// Legs under the body: a person, a horse, a bird.
    Upright,
    /// Legs out to the sides: a spider, a lizard.
    Sprawling,
    /// A body that lies along its own track: a snake, a centipede.
    Long,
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
    /// The way that its first joint points, if the rest pose does not show it.
    pub knee: Option<Vec3>,
}

/// All of a body but its legs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BodyBones {
    /// From the pelvis to the chest. For a long body, from its tail to its head.
    pub spine: Vec<usize>,
    /// From its base to the head, which is the last.
    pub neck: Vec<usize>,
    /// From its base to its tip.
    pub tail: Vec<usize>,
    /// The bone at each wrist.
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
