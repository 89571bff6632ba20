//! One of a model's own animations, sampled closely enough to be played or learnt from.

use crate::Transform;
use crate::base::scaled::Space;
use crate::rig::Skeleton;
use glam::Quat;

/// A clip as evenly spaced frames. The first is at its start, and the last at its end.
#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    /// In seconds.
    pub duration: f32,
    /// At least two, each with a transform for every bone, in model space.
    pub frames: Vec<Vec<Transform>>,
}

impl Clip {
    /// Whether it takes any time, and has finite frames for a skeleton of this many bones.
    pub fn is_usable(&self, bone_count: usize) -> bool {
        let is_whole = |frame: &Vec<Transform>| {
            frame.len() == bone_count && frame.iter().all(Transform::is_finite)
        };
        self.duration > 0.0 && self.frames.len() > 1 && self.frames.iter().all(is_whole)
    }

    /// For each frame, what takes each bone there from rest. `skeleton` has been put in another
    /// `space` than the clip's, and so is the result.
    pub(crate) fn movements(&self, skeleton: &Skeleton, space: &Space) -> Vec<Vec<Transform>> {
        let movement = |(bone, posed): (usize, &Transform)| {
            space.transform(posed) * skeleton.rest(bone).inverse()
        };
        self.frames.iter().map(|frame| frame.iter().enumerate().map(movement).collect()).collect()
    }
}

/// A bone's rotation from rest against its carrier, in its own axes, given every bone's `movements`.
pub(crate) fn local_turn(skeleton: &Skeleton, movements: &[Transform], bone: usize) -> Quat {
    let carrier = skeleton.carrier(bone).map_or(Quat::IDENTITY, |it| movements[it].rotation);
    let rest = skeleton.rest(bone).rotation;
    let turn =
        (rest.conjugate() * carrier.conjugate() * movements[bone].rotation * rest).normalize();
    if turn.w < 0.0 { -turn } else { turn }
}
