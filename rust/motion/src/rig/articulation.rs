//! A body as a few rigid links with joints, limits and masses. Reaching, flinching and falling share it.
//!
//! Everything is at rest, in the skeleton's space and units.

use super::MAX_SEGMENTS;
use crate::{Bones, Pose};
use arrayvec::ArrayVec;
use glam::Vec3;

/// The most links of a body, and the most arms and legs among them.
pub const MAX_LINKS: usize = 200;
pub const MAX_CHAINS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Trunk,
    Neck,
    Head,
    /// A tail, a wing or whatever else hangs from the body.
    Appendage,
    /// A collar bone or a shoulder blade.
    Girdle,
    /// The first segment of a limb, each later one, and the hand or the foot.
    Upper,
    Hinge,
    End,
}

/// A box, or a capsule along +Y whose radius is `half.x`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    pub frame: Pose,
    pub half: Vec3,
    pub is_box: bool,
}

impl Shape {
    /// How far it extends from its middle along a unit vector.
    pub fn extent(&self, along: Vec3) -> f32 {
        let local = (self.frame.rotation.conjugate() * along).abs();
        if self.is_box {
            local.dot(self.half)
        } else {
            self.half.x + local.y * (self.half.y - self.half.x)
        }
    }

    /// How far a point is outside it.
    pub fn distance(&self, point: Vec3) -> f32 {
        let radius = if self.is_box { 0.0 } else { self.half.x };
        let outside = self.frame.local_point(point).abs() - (self.half - radius);
        outside.max(Vec3::ZERO).length() + outside.max_element().min(0.0) - radius
    }

    /// Whether `other` comes into it, judged by a few balls inside that.
    pub fn meets(&self, other: &Self) -> bool {
        let radius = other.half.min_element();
        let corners =
            (0..27).map(|it| Vec3::new((it % 3) as f32, (it / 3 % 3) as f32, (it / 9) as f32));
        let mut centres = corners.map(|it| other.frame.point((it - 1.0) * (other.half - radius)));
        centres.any(|centre| self.distance(centre) < 1.2 * radius)
    }

    /// The square of its radius of gyration, as a mean over all axes.
    pub fn gyration(&self) -> f32 {
        self.half.length_squared() * (2.0 / 9.0)
    }
}

/// Angles are in radians.
#[derive(Clone, Copy, Debug, Default)]
pub struct Joint {
    /// The most that a hinge bends from straight, or that any other joint turns from its middle.
    pub limit: f32,
    /// The most that a loose joint twists about its link.
    pub twist: f32,
    /// The turn from rest to the middle of its range, as axis times angle.
    pub middle: Vec3,
    /// For a hinge, the axis that it bends about.
    pub axis: Vec3,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub bone: usize,
    pub parent: Option<usize>,
    /// Links are in depth-first order. This is the one after the last that it carries.
    pub end: usize,
    pub role: Role,
    /// The limb that it is part of.
    pub chain: Option<usize>,
    pub rest: Pose,
    /// The way that it points from its joint.
    pub along: Vec3,
    pub shape: Shape,
    /// Its share of the body's mass.
    pub mass: f32,
    pub joint: Joint,
}

impl Link {
    /// What takes it from rest to where it is posed.
    #[inline]
    pub fn movement(&self, bones: &impl Bones) -> Pose {
        bones.pose(self.bone) * self.rest.inverse()
    }
}

/// An arm or a leg.
#[derive(Clone, Debug)]
pub struct Chain {
    /// The links from the shoulder or the hip to the wrist or the ankle.
    pub segments: ArrayVec<usize, MAX_SEGMENTS>,
    /// The hand or the foot, and the link that the limb hangs from.
    pub end: Option<usize>,
    pub mount: usize,
    /// Where the last segment ends.
    pub tip: Vec3,
    pub is_leg: bool,
    /// Its share of the body's mass, and what of that counts as being at its tip when it swings.
    pub mass: f32,
    pub distal_mass: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Articulation {
    /// The first carries all others.
    pub links: Vec<Link>,
    pub chains: Vec<Chain>,
    /// The bone that is moved to move the whole body: the first link's, or one above that.
    pub top: usize,
    /// For each bone, the link that moves it.
    pub owners: Vec<Option<usize>>,
    /// On the ground, with +Y up and −Z forward.
    pub stance: Pose,
    /// The middle of the hips, which the body turns about.
    pub pivot: Vec3,
    /// The length of a leg.
    pub size: f32,
    pub volume: f32,
    /// Whether the trunk stands on end, as a person's does, and whether the legs are out to the sides.
    pub is_erect: bool,
    pub is_sprawling: bool,
}

impl Articulation {
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|link| link.bone)
    }

    /// The link whose joint is this bone.
    pub fn link_at(&self, bone: usize) -> Option<usize> {
        self.owner(bone).filter(|&link| self.links[link].bone == bone)
    }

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
        let share = (limit / joint.limit).min(1.0);
        (joint.limit, joint.twist, joint.middle) =
            (limit, joint.twist * share, joint.middle * share);
    }

    /// Where a limb's last segment ends, as it is posed.
    #[inline]
    pub fn tip(&self, chain: &Chain, bones: &impl Bones) -> Vec3 {
        match chain.end {
            Some(end) => bones.pose(self.links[end].bone).position,
            None => self.links[chain.segments[chain.segments.len() - 1]]
                .movement(bones)
                .point(chain.tip),
        }
    }
}
