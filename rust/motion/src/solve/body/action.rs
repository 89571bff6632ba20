//! One of a model's own clips, made ready to be played on a walking body.
//!
//! The body's bones take the clip's rotations. Its legs take the clip's shapes, on feet that are fitted to
//! the ground. All is in the creature's space, on level ground.

use super::frame::BodyFrame;
use super::part::{BodyPart, BodyParts};
use super::rig::BodyRig;
use crate::Transform;
use crate::pose::{Clip, Pose, local_turn};
use crate::rig::BonePoint;
use crate::solve::leg::{LegGuide, UprightLeg};
use glam::{Quat, Vec3};

/// A bone that is not the body's own is left alone, unless the clip turns it by this many radians.
const MIN_TURN: f32 = 0.02;

/// A leg, as an action needs to know it.
pub(crate) enum ActionLeg<'a> {
    Upright(&'a UprightLeg),
    /// Only its tip follows the clip.
    Sprawling(BonePoint),
}

/// A foot at one moment of an action.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ActionFoot {
    /// The tip of its toe.
    pub toe: Vec3,
    /// Its rotation from rest.
    pub rotation: Quat,
    pub guide: LegGuide,
}

#[derive(Clone, Copy, Debug)]
struct ActionBone {
    bone: usize,
    /// The bones that carry a leg count as the legs'.
    part: BodyPart,
    /// Whether the body poses it by itself too.
    is_own: bool,
}

#[derive(Clone, Debug)]
struct ActionFrame {
    /// The bone that carries the rest.
    root: Transform,
    /// One for each bone, against its carrier.
    rotations: Vec<Quat>,
    feet: Vec<ActionFoot>,
}

#[derive(Clone, Debug)]
pub struct ActionClip {
    pub name: String,
    /// In seconds.
    pub duration: f32,
    /// Whether it starts again at its end. A new one does not.
    pub loops: bool,
    bones: Vec<ActionBone>,
    /// At least two, evenly spaced from its start to its end.
    frames: Vec<ActionFrame>,
}

/// An action at one moment.
pub(crate) struct ActionPose<'a> {
    clip: &'a ActionClip,
    before: &'a ActionFrame,
    after: &'a ActionFrame,
    /// The weight of `after`.
    between: f32,
}

impl ActionClip {
    /// `clip` is in the skeleton's space, and must be usable with it.
    pub(crate) fn new(clip: &Clip, body: &BodyRig, legs: &[ActionLeg], mounts: &[usize]) -> Self {
        let skeleton = &body.skeleton.transformed(&body.space);
        let movements = clip.movements(skeleton, &body.space);
        let action_bone = |&bone: &usize| {
            let part =
                body.parts[bone].filter(|&part| part != BodyPart::Legs && bone != body.root)?;
            let is_own = body.is_own[bone];
            let is_turned = |frame: &Vec<Transform>| {
                local_turn(skeleton, frame, bone).angle_between(Quat::IDENTITY) > MIN_TURN
            };
            let carries_leg = mounts.iter().any(|&mount| skeleton.carries(bone, mount));
            let part = if carries_leg { BodyPart::Legs } else { part };
            (is_own || movements.iter().any(is_turned)).then_some(ActionBone { bone, part, is_own })
        };
        let bones: Vec<ActionBone> = skeleton.order().iter().filter_map(action_bone).collect();
        let frame = |movements: &Vec<Transform>| {
            let local = |it: &ActionBone| {
                body.skeleton.local(it.bone).rotation * local_turn(skeleton, movements, it.bone)
            };
            ActionFrame {
                root: movements[body.root] * skeleton.rest(body.root),
                rotations: bones.iter().map(local).collect(),
                feet: legs.iter().map(|leg| leg.foot_in(movements)).collect(),
            }
        };
        let frames = movements.iter().map(frame).collect();
        Self { name: clip.name.clone(), duration: clip.duration, loops: false, bones, frames }
    }

    /// Whether it was made for a body of this many bones and legs.
    pub(crate) fn fits(&self, body: &BodyRig, leg_count: usize) -> bool {
        self.frames[0].feet.len() == leg_count
            && self.bones.iter().all(|it| it.bone < body.skeleton.len())
    }

    /// Its pose after `time` seconds.
    pub(crate) fn at(&self, time: f32) -> ActionPose<'_> {
        let place = (time / self.duration).clamp(0.0, 1.0) * (self.frames.len() - 1) as f32;
        let index = (place as usize).min(self.frames.len() - 2);
        let between = place - index as f32;
        ActionPose {
            clip: self,
            before: &self.frames[index],
            after: &self.frames[index + 1],
            between,
        }
    }
}

impl ActionLeg<'_> {
    fn foot_in(&self, movements: &[Transform]) -> ActionFoot {
        match self {
            Self::Upright(leg) => {
                let reading = leg.read(|bone| movements[bone]);
                ActionFoot {
                    toe: reading.ankle - reading.foot * leg.ankle_at(0.0),
                    rotation: reading.foot,
                    guide: LegGuide { bends: reading.bends, weight: 1.0, ..LegGuide::default() },
                }
            }
            Self::Sprawling(tip) => ActionFoot {
                toe: movements[tip.bone].point(tip.position),
                rotation: Quat::IDENTITY,
                guide: LegGuide::default(),
            },
        }
    }
}

impl ActionPose<'_> {
    /// What takes the bone that carries the rest from its rest pose.
    pub fn root_movement(&self, body: &BodyRig, pose: &Pose) -> Transform {
        self.before.root.lerp(&self.after.root, self.between) * pose.rest(body.root).inverse()
    }

    pub fn foot(&self, leg: usize) -> ActionFoot {
        let [before, after] = [self.before.feet[leg], self.after.feet[leg]];
        ActionFoot {
            toe: before.toe.lerp(after.toe, self.between),
            rotation: before.rotation.lerp(after.rotation, self.between),
            guide: before.guide.lerp(&after.guide, self.between),
        }
    }

    /// Takes the `parts` of a body `weight` of the way to it. The bones that carry legs go by `leg_weight`.
    pub fn blend_bones(
        &self,
        parts: BodyParts,
        weight: f32,
        leg_weight: f32,
        pose: &mut Pose,
        frame: &mut BodyFrame,
    ) {
        let rotations = self.before.rotations.iter().zip(&self.after.rotations);
        for (it, (before, after)) in self.clip.bones.iter().zip(rotations) {
            let weight = if it.part == BodyPart::Legs { leg_weight } else { weight };
            if weight <= 0.0 || !parts.has(it.part) {
                continue;
            }
            let rotation = before.lerp(*after, self.between);
            if it.is_own {
                pose.blend_local_rotation(it.bone, rotation, weight);
            } else {
                frame.blend_extra(it.bone, rotation, weight);
            }
        }
    }
}
