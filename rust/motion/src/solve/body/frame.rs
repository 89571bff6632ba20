//! A body as one tick has left it, and how that is drawn.

use super::part::BodyPart;
use super::rig::BodyRig;
use crate::Transform;
use crate::base::math::ramp;
use crate::base::scaled::{ScaledTransform, Space};
use crate::pose::Pose;
use crate::solve::leg::{FootTarget, LegGuide};
use glam::Quat;

/// A clip that has the neck gets the chest too as it lowers the head, from this fraction of its height.
const BOWING_FROM: f32 = 0.8;
/// It has all of the chest by this fraction.
const BOWING_BY: f32 = 0.5;

/// How much of each part's pose is the body's, from 0 to 1. A clip has the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyWeights {
    pub spine: f32,
    pub neck: f32,
    pub tail: f32,
    pub arms: f32,
    pub wings: f32,
}

impl BodyWeights {
    /// The body has all of every part.
    pub const FULL: Self = Self { spine: 1.0, neck: 1.0, tail: 1.0, arms: 1.0, wings: 1.0 };

    fn of(&self, part: BodyPart) -> f32 {
        match part {
            BodyPart::Spine | BodyPart::Legs => self.spine,
            BodyPart::Neck => self.neck,
            BodyPart::Tail => self.tail,
            BodyPart::Arms => self.arms,
            BodyPart::Wings => self.wings,
        }
    }
}

/// A bone that only a style or an action moves, such as an ear or a jaw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExtraBone {
    pub bone: usize,
    /// Against its carrier.
    pub rotation: Quat,
    /// How much of that is shown. Whatever else poses the bone has the rest.
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct BodyFrame {
    /// The bone that carries the rest, in the creature's space.
    root: Transform,
    /// The local rotation of each bone in the body's masks. It is empty before the first tick.
    rotations: Vec<Quat>,
    pub(crate) extras: Vec<ExtraBone>,
    /// One for each leg, or none if no leg needs one.
    pub(crate) guides: Vec<LegGuide>,
    /// Where a posture or an action has each foot, in world space. Empty while the gait has them.
    pub(crate) feet: Vec<FootTarget>,
    /// What takes the place where a rider sits from rest to where it is, in the creature's space.
    pub(crate) saddle: Transform,
}

impl BodyFrame {
    /// Makes it pose nothing until the next tick.
    pub fn clear(&mut self) {
        self.rotations.clear();
        self.clear_additions();
    }

    /// Forgets what a style, a posture or an action has added.
    #[inline]
    pub(crate) fn clear_additions(&mut self) {
        self.extras.clear();
        self.guides.clear();
        self.feet.clear();
    }

    /// Becomes a copy of `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.root = other.root;
        self.rotations.clone_from(&other.rotations);
        self.extras.clone_from(&other.extras);
        self.guides.clone_from(&other.guides);
        self.saddle = other.saddle;
    }

    /// Takes an extra bone `weight` of the way to a rotation.
    pub(crate) fn blend_extra(&mut self, bone: usize, rotation: Quat, weight: f32) {
        match self.extras.iter_mut().find(|extra| extra.bone == bone) {
            Some(extra) => {
                let total = extra.weight + (1.0 - extra.weight) * weight;
                extra.rotation = extra.rotation.lerp(rotation, weight / total.max(1e-6));
                extra.weight = total;
            }
            None => self.extras.push(ExtraBone { bone, rotation, weight }),
        }
    }
}

impl BodyRig {
    /// Keeps what a tick has made of the rest pose.
    pub(crate) fn record(&self, pose: &Pose, frame: &mut BodyFrame) {
        frame.root = pose.transform(self.root);
        frame.saddle = pose.movement(self.saddle_bone);
        frame.rotations.clear();
        for mask in &self.masks {
            frame.rotations.extend(mask.bones().iter().map(|&bone| pose.local(bone).rotation));
        }
    }

    /// Blends a frame into a pose in the skeleton's space. With an `earlier` frame and a weight, it
    /// is first taken that far back toward that one.
    #[inline]
    pub(crate) fn blend_into(
        &self,
        frame: &BodyFrame,
        earlier: Option<(&BodyFrame, f32)>,
        weights: &BodyWeights,
        into_skeleton: &Space,
        pose: &mut Pose,
    ) {
        let count: usize = self.masks.iter().map(|mask| mask.bones().len()).sum();
        if frame.rotations.len() != count || count == 0 && frame.root == Transform::IDENTITY {
            return;
        }
        let earlier = earlier.filter(|(earlier, _)| earlier.rotations.len() == count);
        let handed_neck =
            self.neck.as_ref().filter(|_| weights.neck < weights.spine && !self.is_erect());
        let bow = handed_neck.map_or(0.0, |neck| {
            let head = pose.transform(neck.head_bone());
            let at_rest = self.space.point(self.skeleton.at(neck.head_bone())).y;
            let height = self.space.point(head.position).y / at_rest.max(1e-6);
            ramp(BOWING_FROM, BOWING_BY, height) * (1.0 - weights.neck / weights.spine)
        });
        let bows = |bone: usize| {
            bow > 0.0
                && handed_neck.is_some_and(|neck| self.skeleton.carries(bone, neck.head_bone()))
        };
        if weights.spine > 0.0 {
            let root =
                earlier.map_or(frame.root, |(earlier, back)| frame.root.lerp(&earlier.root, back));
            pose.blend_transform(self.root, &into_skeleton.transform(&root), weights.spine);
        }
        let mut first = 0;
        for (mask, part) in self.masks.iter().zip(BodyPart::ALL) {
            let weight = weights.of(part);
            for (index, &bone) in (first..).zip(mask.bones()).filter(|_| weight > 0.0) {
                let is_bowed = part == BodyPart::Spine && bows(bone);
                let weight = if is_bowed { weight * (1.0 - bow) } else { weight };
                let mut rotation = frame.rotations[index];
                if let Some((earlier, back)) = earlier {
                    rotation = rotation.lerp(earlier.rotations[index], back);
                }
                if self.is_placed[bone] {
                    let local = ScaledTransform { rotation, ..self.skeleton.local(bone) };
                    pose.blend_local(bone, local, weight);
                } else {
                    pose.blend_local_rotation(bone, rotation, weight);
                }
            }
            first += mask.bones().len();
        }
        self.blend_extras(frame, earlier, weights, pose);
    }

    #[inline]
    fn blend_extras(
        &self,
        frame: &BodyFrame,
        earlier: Option<(&BodyFrame, f32)>,
        weights: &BodyWeights,
        pose: &mut Pose,
    ) {
        for (index, &ExtraBone { bone, mut rotation, weight }) in frame.extras.iter().enumerate() {
            if let Some((earlier, back)) = earlier
                && let Some(extra) = earlier.extras.get(index).filter(|extra| extra.bone == bone)
            {
                rotation = rotation.lerp(extra.rotation, back);
            }
            let part_weight = self.parts[bone].map_or(0.0, |part| weights.of(part));
            if weight * part_weight > 0.0 {
                pose.blend_local_rotation(bone, rotation, weight * part_weight);
            }
        }
    }
}
