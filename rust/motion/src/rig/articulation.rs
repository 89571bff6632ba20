//! A body as a few rigid links with joints, limits and masses. Reaching, flinching and falling share it.
//!
//! Everything is at rest, in the skeleton's space and units.

use super::limbs::{LimbId, MAX_SEGMENTS};
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::Vec3;

/// The most links of a body.
pub const MAX_LINKS: usize = 200;
/// The most arms and legs of a body.
pub const MAX_CHAINS: usize = 20;
/// Two shapes meet if a ball inside one is within this many of its radii of the other.
const MEETING_DISTANCE: f32 = 1.2;

/// Which part of a body a link is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The pelvis or a part of the spine.
    Trunk,
    /// A part of the neck.
    Neck,
    /// The end of the neck.
    Head,
    /// A tail, a wing or whatever else hangs from the body.
    Appendage,
    /// A collar bone or a shoulder blade.
    Girdle,
    /// The first segment of a limb.
    Upper,
    /// Each later segment of a limb.
    Hinge,
    /// A hand or a foot.
    End,
}

/// A box, or a capsule along +Y whose radius is `half.x`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// Its centre and its axes.
    pub frame: Transform,
    /// Half its size along each axis. A capsule's includes its caps.
    pub half: Vec3,
    /// Otherwise it is a capsule.
    pub is_box: bool,
}

impl Shape {
    /// How far it extends from its middle along a unit vector.
    pub fn extent(&self, direction: Vec3) -> f32 {
        let local = (self.frame.rotation.conjugate() * direction).abs();
        if self.is_box {
            local.dot(self.half)
        } else {
            self.half.x + local.y * (self.half.y - self.half.x)
        }
    }

    /// How far a point is outside it. That is negative for one inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        let radius = if self.is_box { 0.0 } else { self.half.x };
        let outside = self.frame.local_point(point).abs() - (self.half - radius);
        outside.max(Vec3::ZERO).length() + outside.max_element().min(0.0) - radius
    }

    /// Whether `other` overlaps it or nearly does, judged by a 3 × 3 × 3 grid of balls inside that.
    pub fn meets(&self, other: &Self) -> bool {
        let radius = other.half.min_element();
        let spacing = other.half - radius;
        (0..27).any(|index| {
            let cell = Vec3::new((index % 3) as f32, (index / 3 % 3) as f32, (index / 9) as f32);
            let centre = other.frame.point((cell - 1.0) * spacing);
            self.distance(centre) < MEETING_DISTANCE * radius
        })
    }

    /// The square of its radius of gyration, as a mean over all axes. It is taken for a solid box.
    pub fn gyration(&self) -> f32 {
        self.half.length_squared() * (2.0 / 9.0)
    }
}

/// How far a link can rotate against its parent. Angles are in radians.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointRange {
    /// The most that a hinge bends from straight, or that a ball joint swings from its middle.
    pub limit: f32,
    /// The most that a ball joint twists about its link.
    pub twist: f32,
    /// The rotation from rest to the middle of its range, as axis times angle.
    pub middle: Vec3,
    /// For a hinge, the axis that it bends about.
    pub axis: Vec3,
}

/// One rigid part of a body. It moves its bone, and those below that have no link of their own.
#[derive(Clone, Debug)]
pub struct Link {
    /// The bone at its joint.
    pub bone: usize,
    /// The link that it hangs from.
    pub parent: Option<usize>,
    /// Links are in depth-first order. This is the one after the last that it carries.
    pub end: usize,
    /// Which part of the body it is.
    pub role: Role,
    /// The limb that it is part of.
    pub chain: Option<usize>,
    /// Its bone at rest.
    pub rest: Transform,
    /// The unit direction in which it points from its joint.
    pub along: Vec3,
    /// Fitted to its skin.
    pub shape: Shape,
    /// Its fraction of the body's mass.
    pub mass: f32,
    /// The range of its joint.
    pub joint: JointRange,
}

impl Link {
    /// The transform that takes it from rest to where it is posed.
    #[inline]
    pub fn movement(&self, pose: &Pose) -> Transform {
        pose.transform(self.bone) * self.rest.inverse()
    }
}

/// An arm or a leg.
#[derive(Clone, Debug)]
pub struct Chain {
    /// The links from the shoulder or the hip to the wrist or the ankle.
    pub segments: ArrayVec<usize, MAX_SEGMENTS>,
    /// The link of the hand or the foot.
    pub end: Option<usize>,
    /// The link that the limb hangs from.
    pub mount: usize,
    /// Where the last segment ends.
    pub tip: Vec3,
    /// Otherwise it is an arm.
    pub is_leg: bool,
    /// Which of the rig's legs it is.
    pub leg: Option<LimbId>,
    /// Its fraction of the body's mass.
    pub mass: f32,
    /// The part of `mass` that counts as being at its tip when it swings.
    pub distal_mass: f32,
}

/// A whole body as links. [`Rig::with_links`](super::Rig::with_links) makes it.
#[derive(Clone, Debug, Default)]
pub struct Articulation {
    /// The first carries all others.
    pub links: Vec<Link>,
    /// The legs, and then the arms.
    pub chains: Vec<Chain>,
    /// The bone that is moved to move the whole body: the first link's, or one above that.
    pub top: usize,
    /// For each bone, the link that moves it.
    pub owners: Vec<Option<usize>>,
    /// On the ground, with +Y up and −Z forward.
    pub stance: Transform,
    /// The middle of the hips, which the body rotates about.
    pub pivot: Vec3,
    /// The length of a leg.
    pub size: f32,
    /// The sum of the links' volumes.
    pub volume: f32,
    /// Whether the trunk stands on end, as a person's does.
    pub is_erect: bool,
    /// Whether the legs are out to the sides.
    pub is_sprawling: bool,
}

impl Articulation {
    /// The bone of each link.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|link| link.bone)
    }

    /// The link whose joint is this bone.
    pub fn link_at(&self, bone: usize) -> Option<usize> {
        self.owner(bone).filter(|&link| self.links[link].bone == bone)
    }

    /// The link that moves this bone.
    pub fn owner(&self, bone: usize) -> Option<usize> {
        *self.owners.get(bone)?
    }

    /// A link and those above it, nearest first.
    pub fn ancestry(&self, link: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(link), |&link| self.links[link].parent)
    }

    /// Each leg, with its index among the chains.
    pub fn legs(&self) -> impl Iterator<Item = (usize, &Chain)> + Clone {
        self.chains.iter().enumerate().filter(|(_, chain)| chain.is_leg)
    }

    /// Gives a joint another limit. A narrower range closes in on the rest pose.
    pub fn set_limit(&mut self, link: usize, limit: f32) {
        let joint = &mut self.links[link].joint;
        let fraction = (limit / joint.limit).min(1.0);
        joint.limit = limit;
        joint.twist *= fraction;
        joint.middle *= fraction;
    }

    /// Where a limb's last segment ends, as it is posed.
    #[inline]
    pub fn tip(&self, chain: &Chain, pose: &Pose) -> Vec3 {
        match chain.end {
            Some(end) => pose.transform(self.links[end].bone).position,
            None => {
                let last = &self.links[chain.segments[chain.segments.len() - 1]];
                last.movement(pose).point(chain.tip)
            }
        }
    }
}
