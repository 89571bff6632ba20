//! One leg of a rig as a job on a pose. Nodes, swarms and the rigger's trial all pose legs with it.
//!
//! A leg is posed from its rest pose, whatever a clip has done to it. Targets are in the skeleton's
//! space. Only the bone that the leg hangs from is read.

use super::chain::{ChainError, LegChain, LegRest};
use super::fold::BendLimit;
use super::foot_roll::FootRoll;
use super::guide::LegGuide;
use super::sole::Sole;
use super::swing::{LegGoal, REACHED};
use super::upright::UprightLeg;
use super::upright_solve::MAX_UPRIGHT_BONES;
use crate::Transform;
use crate::base::math::{orientation_of, renormalize};
use crate::base::scaled::{ScaledTransform, Space, invert};
use crate::pose::Pose;
use crate::rig::{Leg, MAX_SEGMENTS, Skeleton, UprightBones};
use arrayvec::ArrayVec;
use glam::{Affine3A, Quat, Vec3, Vec3A};
use std::f32::consts::PI;

/// A foot bone marks the tip if it is this far from the last joint, against the segment before.
const MIN_FOOT_OFFSET: f32 = 0.01;

/// Where a foot is to be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FootTarget {
    pub position: Vec3,
    /// The ground's, for a foot that lies flat.
    pub normal: Option<Vec3>,
    /// How a natural gait holds it.
    pub roll: Option<FootRoll>,
}

impl FootTarget {
    /// The same in another space.
    #[inline]
    pub fn transformed(&self, space: &Affine3A) -> Self {
        Self {
            position: space.transform_point3(self.position),
            normal: self.normal.map(|normal| space.transform_vector3(normal)),
            roll: self.roll.map(|roll| roll.rotated(orientation_of(&space.matrix3))),
        }
    }

    /// This at a weight of 0, and `other` at 1.
    #[inline]
    pub fn lerp(&self, other: &Self, weight: f32) -> Self {
        Self {
            position: self.position + (other.position - self.position) * weight,
            normal: self.normal.map(|own| own.lerp(other.normal.unwrap_or(own), weight)),
            roll: self.roll.map(|own| own.lerp(&other.roll.unwrap_or(own), weight)),
        }
    }
}

/// How a leg that is not upright may move.
#[derive(Clone, Copy, Debug)]
pub struct LegLimits {
    /// For the joints after the hip.
    pub bends: [BendLimit; MAX_SEGMENTS - 1],
    /// The largest angle between the first segment and its rest direction, in radians.
    pub max_swing: f32,
    /// The last fraction of the reach, over which the leg eases into being straight.
    pub softness: f32,
}

impl Default for LegLimits {
    fn default() -> Self {
        Self { bends: Default::default(), max_swing: PI, softness: 0.02 }
    }
}

/// One leg of a rig, ready to pose.
#[derive(Clone, Debug)]
pub struct LegSolver {
    /// The bone that it hangs from.
    pub mount: Option<usize>,
    /// The bones outside its chain that it carries.
    loose: Box<[usize]>,
    pub shape: LegShape,
}

/// Which solver a leg has.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant)]
pub enum LegShape {
    Sprawling(SprawlingSolver),
    Upright(Box<UprightSolver>),
}

/// A leg of any shape, whose bends at rest are opened and closed together. It is solved in the
/// space of its mount.
#[derive(Clone, Debug)]
pub struct SprawlingSolver {
    pub chain: LegChain,
    /// The bones that rotate, hip first.
    pub bones: ArrayVec<usize, MAX_SEGMENTS>,
    /// The knee's direction, the swing limit and the softness. Its target is not used.
    pub goal: LegGoal,
    /// The end of the leg, in the last bone's space.
    pub tip: Vec3,
    /// Present if the last segment stands flat.
    pub sole: Option<Box<Sole>>,
}

/// A leg that stands under its body. It is solved in the creature's axes.
#[derive(Clone, Debug)]
pub struct UprightSolver {
    pub leg: UprightLeg,
    /// From the skeleton's space to the creature's.
    into_creature: Space,
    /// Undoes the mount's rest pose, in the creature's space.
    from_rest: Transform,
    /// In the order of [`UprightLeg::bones`].
    joints: Vec<UprightJoint>,
}

/// What it takes to make a bone's local rotation from its rotation in the creature's axes.
#[derive(Clone, Copy, Debug)]
struct UprightJoint {
    bone: usize,
    /// Undoes its carrier's rest rotation, in the creature's axes.
    from_carrier: Quat,
    /// Its own rest rotation there.
    rest: Quat,
}

impl LegSolver {
    /// `into_creature` takes the skeleton's space to one with +Y up and −Z forward.
    pub fn new(
        skeleton: &Skeleton,
        leg: &Leg,
        limits: &LegLimits,
        into_creature: &Space,
    ) -> Result<Self, ChainError> {
        let shape = match &leg.upright {
            Some(bones) => {
                LegShape::Upright(Box::new(UprightSolver::new(skeleton, bones, into_creature)?))
            }
            None => {
                let up =
                    invert(&into_creature.affine).unwrap_or_default().transform_vector3(Vec3::Y);
                LegShape::Sprawling(SprawlingSolver::new(skeleton, leg, limits, up)?)
            }
        };
        let loose = skeleton.loose().iter().copied();
        let loose = loose.filter(|&bone| skeleton.carries(leg.top(), bone));
        Ok(Self { mount: skeleton.carrier(leg.top()), loose: loose.collect(), shape })
    }

    /// The bones that it rotates, from the top down.
    pub fn bones(&self) -> Vec<usize> {
        match &self.shape {
            LegShape::Sprawling(leg) => leg.bones.to_vec(),
            LegShape::Upright(leg) => leg.leg.bones().collect(),
        }
    }

    /// The bones outside its chain that it carries.
    pub fn loose_bones(&self) -> &[usize] {
        &self.loose
    }

    /// Whether it needs the normal of its ground.
    pub fn has_sole(&self) -> bool {
        match &self.shape {
            LegShape::Sprawling(leg) => leg.sole.is_some(),
            LegShape::Upright(_) => true,
        }
    }

    /// The leg's shape in the creature's space, if it is upright.
    pub fn upright(&self) -> Option<&UprightLeg> {
        match &self.shape {
            LegShape::Sprawling(_) => None,
            LegShape::Upright(solver) => Some(&solver.leg),
        }
    }

    /// How far a gait may take the foot, in the skeleton's space.
    pub fn reach(&self, skeleton: &Skeleton) -> LegReach {
        match &self.shape {
            LegShape::Sprawling(leg) => {
                let mount = skeleton.affine(self.mount);
                let scale = mount.matrix3.determinant().abs().cbrt();
                let (nearest, farthest) =
                    leg.sole.as_deref().map_or(leg.chain.reach(), Sole::reach);
                LegReach {
                    hip: mount.transform_point3(leg.chain.hip()),
                    nearest: nearest * scale,
                    // Beyond this, softening makes it inexact.
                    farthest: farthest * (1.0 - leg.goal.softness) * scale,
                }
            }
            LegShape::Upright(solver) => {
                let back = invert(&solver.into_creature.affine).unwrap_or_default();
                LegReach {
                    hip: back.transform_point3(solver.leg.hip),
                    nearest: 0.0,
                    farthest: solver.leg.stride_reach() * back.x_axis.length(),
                }
            }
        }
    }

    /// Takes the leg `weight` of the way to standing on `foot`. A leg that is not upright points its
    /// knee toward the point `knee`, if there is one. Returns whether the solution reaches the foot.
    #[inline]
    pub fn pose(
        &self,
        foot: &FootTarget,
        knee: Option<Vec3>,
        weight: f32,
        pose: &mut Pose,
    ) -> bool {
        self.pose_guided(foot, knee, None, weight, pose)
    }

    /// The same, with an upright leg following `guide`.
    #[inline]
    pub(crate) fn pose_guided(
        &self,
        foot: &FootTarget,
        knee: Option<Vec3>,
        guide: Option<&LegGuide>,
        weight: f32,
        pose: &mut Pose,
    ) -> bool {
        for &bone in &self.loose {
            let rest = pose.skeleton().local(bone);
            pose.blend_local(bone, rest, weight);
        }
        match &self.shape {
            LegShape::Sprawling(leg) => leg.pose(self.mount, foot, knee, weight, pose),
            LegShape::Upright(leg) => {
                leg.pose(self.mount, foot, guide.unwrap_or(&LegGuide::default()), weight, pose)
            }
        }
    }

    /// Whether a pose leaves its bones as long as they are at rest, as the solver takes them to be.
    pub fn is_at_rest_length(&self, pose: &Pose) -> bool {
        let skeleton = pose.skeleton();
        let length = match &self.shape {
            LegShape::Sprawling(leg) => leg.chain.length(),
            LegShape::Upright(solver) => solver.leg.length() / solver.into_creature.scale(),
        };
        let error = |bone: usize| {
            let ScaledTransform { position, scale, .. } = pose.local(bone);
            let rest = skeleton.local(bone);
            let stretch = (scale / rest.scale).abs() - Vec3A::ONE;
            position.distance(rest.position) / length + stretch.length()
        };
        let slid = self.upright().is_some_and(UprightLeg::is_strut);
        let bones = self.bones().into_iter().skip(if slid { 1 } else { 0 });
        let held = bones.filter(|&bone| !skeleton.is_loose(bone));
        held.map(error).sum::<f32>() < REACHED
    }

    /// Its joints and its tip, in the pose's model space.
    pub fn joints(&self, pose: &Pose) -> Vec<Vec3> {
        let bones = self.bones();
        let tip = match (&self.shape, bones.last()) {
            (LegShape::Sprawling(leg), Some(&last)) => {
                Some(pose.affine(last).transform_point3(leg.tip))
            }
            _ => None,
        };
        bones.iter().map(|&bone| pose.transform(bone).position).chain(tip).collect()
    }
}

/// Where a leg starts, and the distances from there at which its foot can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LegReach {
    pub hip: Vec3,
    pub nearest: f32,
    pub farthest: f32,
}

impl SprawlingSolver {
    fn new(
        skeleton: &Skeleton,
        leg: &Leg,
        limits: &LegLimits,
        up: Vec3,
    ) -> Result<Self, ChainError> {
        let mut bones =
            skeleton.chain(leg.root_bone, leg.tip_bone).ok_or(ChainError::SegmentCount(0))?;
        let mut rests: Vec<Affine3A> =
            bones.iter().map(|&bone| skeleton.local_affine(bone)).collect();
        let tip = tip_of(skeleton, leg, &rests).unwrap_or_else(|| {
            // The last bone only marks the end.
            bones.pop();
            rests.pop().unwrap_or_default().translation.into()
        });
        let into_mount =
            invert(&skeleton.affine(skeleton.carrier(leg.root_bone))).unwrap_or_default();
        let knee = leg.knee.map(|knee| into_mount.transform_vector3(knee));
        let up = into_mount.transform_vector3(up);
        let rest = LegRest { bones: &rests, tip, up, knee_hint: knee, limits: &limits.bends };
        let chain = LegChain::new(&rest)?;
        let sole = match rests.split_last().filter(|_| leg.has_sole) {
            Some((foot, upper @ [_, _, ..])) => {
                let foot_rest = rests.iter().product::<Affine3A>();
                let ankle = foot.translation.into();
                Some(Box::new(Sole {
                    upper: LegChain::new(&LegRest { bones: upper, tip: ankle, ..rest })?,
                    ankle: -foot_rest.transform_vector3(tip),
                    rotation: orientation_of(&foot_rest.matrix3),
                    up: up.normalize_or(Vec3::Y),
                }))
            }
            Some(_) => return Err(ChainError::NoSegmentForSole),
            None => None,
        };
        let goal = LegGoal {
            target: Vec3::ZERO,
            knee,
            softness: limits.softness,
            max_swing: limits.max_swing,
        };
        Ok(Self { chain, bones: bones.into_iter().collect(), goal, tip, sole })
    }

    #[inline]
    fn pose(
        &self,
        mount: Option<usize>,
        foot: &FootTarget,
        knee: Option<Vec3>,
        weight: f32,
        pose: &mut Pose,
    ) -> bool {
        let goal = LegGoal {
            target: pose.point_in(mount, foot.position),
            knee: knee.map(|knee| pose.point_in(mount, knee) - self.chain.hip()).or(self.goal.knee),
            ..self.goal
        };
        let solution = match &self.sole {
            None => self.chain.solve(&goal),
            Some(sole) => {
                let normal = foot.normal.map(|normal| pose.vector_in(mount, normal));
                let (solution, rotation) = sole.solve(&goal, normal);
                pose.blend_local_rotation(self.bones[self.bones.len() - 1], rotation, weight);
                solution
            }
        };
        for (&bone, &rotation) in self.bones.iter().zip(solution.rotations()) {
            pose.blend_local_rotation(bone, rotation, weight);
        }
        solution.reached
    }
}

/// The end of a leg in the space of its tip bone, or `None` if that bone's origin is the end.
fn tip_of(skeleton: &Skeleton, leg: &Leg, rests: &[Affine3A]) -> Option<Vec3> {
    let into_tip = invert(&skeleton.affine(Some(leg.tip_bone))).unwrap_or_default();
    let last_offset = Vec3::from(rests.last()?.translation);
    let foot = leg.foot_bone.map(|foot| into_tip.transform_point3(skeleton.at(foot)));
    let foot = foot.filter(|foot| foot.length() > MIN_FOOT_OFFSET * last_offset.length());
    // With a thigh and a shin alone, the shin is taken to be as long, along the same axis of its own.
    let guessed = (rests.len() == 2).then_some(last_offset);
    leg.tip.map(|tip| into_tip.transform_point3(tip)).or(foot).or(guessed)
}

impl UprightSolver {
    fn new(
        skeleton: &Skeleton,
        bones: &UprightBones,
        into_creature: &Space,
    ) -> Result<Self, ChainError> {
        let placed = skeleton.transformed(into_creature);
        let leg = UprightLeg::new(&placed, &bones.transformed(into_creature))?;
        let joint = |bone: usize| {
            let carrier = placed.carrier(bone).map(|carrier| placed.rest(carrier).rotation);
            let from_carrier = carrier.unwrap_or(into_creature.rotation).conjugate();
            UprightJoint { bone, from_carrier, rest: placed.rest(bone).rotation }
        };
        let joints: Vec<_> = leg.bones().map(joint).collect();
        if joints.len() > MAX_UPRIGHT_BONES {
            return Err(ChainError::SegmentCount(joints.len()));
        }
        let from_rest = leg.mount.map_or(Transform::IDENTITY, |mount| placed.rest(mount).inverse());
        Ok(Self { leg, into_creature: *into_creature, from_rest, joints })
    }

    #[inline]
    fn pose(
        &self,
        mount: Option<usize>,
        foot: &FootTarget,
        guide: &LegGuide,
        weight: f32,
        pose: &mut Pose,
    ) -> bool {
        let space = &self.into_creature;
        let mount = mount.map(|mount| space.transform(&pose.transform(mount)) * self.from_rest);
        let mount = mount.unwrap_or_default();
        let lying_on = |normal: Vec3| {
            Quat::from_rotation_arc(Vec3::Y, (space.rotation * normal).normalize_or(Vec3::Y))
        };
        let roll = match foot.roll {
            Some(roll) => roll.rotated(space.rotation),
            None => FootRoll {
                flat: foot.normal.map(lying_on).unwrap_or_default(),
                ..FootRoll::default()
            },
        };
        let solution = self.leg.solve(space.point(foot.position), &roll, guide, &mount);
        // Each bone is carried by the one before it.
        let mut above = mount.rotation;
        for (joint, &rotation) in self.joints.iter().zip(&solution.rotations) {
            let local = joint.from_carrier * (above.conjugate() * rotation) * joint.rest;
            pose.blend_local_rotation(joint.bone, renormalize(local), weight);
            above = rotation;
        }
        if let Some(slide) = solution.slide {
            let bone = self.joints[0].bone;
            let skeleton = pose.skeleton();
            let in_skeleton = space.rotation.conjugate() * slide / space.scale();
            let mut local = pose.local(bone);
            let slid = pose.vector_in(skeleton.carrier(bone), in_skeleton);
            local.position =
                local.position.lerp(skeleton.local(bone).position + Vec3A::from(slid), weight);
            pose.set_local(bone, local);
        }
        solution.reached
    }
}
