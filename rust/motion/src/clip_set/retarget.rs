//! Moves a clip from one person to another, whose bones have other names, axes, lengths and rest poses.
//!
//! Each bone is rotated from its T pose as its counterpart is. The hips' path is scaled by the
//! legs' length, and the legs are then bent so that the soles meet the ground when the clip's do.

use super::humanoid::Humanoid;
use crate::Transform;
use crate::pose::Clip;
use glam::Vec3;

/// The most that the hips are lowered for a foot that is out of reach, in L.
const MAX_HIP_DROP: f32 = 0.1;

/// A bone rotates as the source's `first` does at a `weight` of 0, and as its `second` does at 1.
#[derive(Clone, Copy)]
struct Counterpart {
    first: usize,
    second: usize,
    weight: f32,
}

impl Counterpart {
    fn single(bone: usize) -> Self {
        Self { first: bone, second: bone, weight: 0.0 }
    }

    /// The place that is `fraction` of the way along a chain, which must not be empty.
    fn along(chain: &[usize], fraction: f32) -> Self {
        let last = chain.len() - 1;
        let place = fraction * last as f32;
        let index = (place as usize).min(last);
        let second = chain[(index + 1).min(last)];
        Self { first: chain[index], second, weight: place - index as f32 }
    }
}

/// Retargets clips from one person to another.
pub struct Retargeter<'a> {
    source: &'a Humanoid,
    target: &'a Humanoid,
    /// For each of the target's bones. One with none goes with its carrier.
    counterparts: Vec<Option<Counterpart>>,
}

impl<'a> Retargeter<'a> {
    pub fn new(source: &'a Humanoid, target: &'a Humanoid) -> Self {
        let mut counterparts = vec![None; target.rig.skeleton.len()];
        let mut pair = |own: &[usize], theirs: &[usize]| {
            for (&own, &theirs) in own.iter().zip(theirs) {
                counterparts[own] = Some(Counterpart::single(theirs));
            }
        };
        for (own, theirs) in target.legs.iter().zip(&source.legs) {
            pair(&own.joints, &theirs.joints);
            pair(own.toe.as_slice(), theirs.toe.as_slice());
        }
        for (own, theirs) in target.arms.iter().zip(&source.arms) {
            pair(&own.joints, &theirs.joints);
            pair(own.collar.as_slice(), theirs.collar.as_slice());
            for (own, theirs) in own.fingers.iter().zip(&theirs.fingers) {
                pair(own, theirs);
            }
        }
        // Spines and necks have any number of bones, so they are matched by their ends.
        let trunk = [&[source.pelvis], &source.spine[1..]].concat();
        let steps = (target.spine.len() - 1).max(1) as f32;
        for (index, &bone) in target.spine.iter().enumerate() {
            counterparts[bone] = Some(Counterpart::along(&trunk, index as f32 / steps));
        }
        let neck = [&[source.chest()], &source.neck[..]].concat();
        for (index, &bone) in target.neck.iter().enumerate() {
            let fraction = (index + 1) as f32 / target.neck.len() as f32;
            counterparts[bone] = Some(Counterpart::along(&neck, fraction));
        }
        Self { source, target, counterparts }
    }

    /// `clip` must be usable with the source's skeleton, and in its body space.
    pub fn clip(&self, clip: &Clip) -> Clip {
        let frames = clip.frames.iter().map(|frame| self.frame(frame)).collect();
        Clip { name: clip.name.clone(), duration: clip.duration, frames }
    }

    fn frame(&self, theirs: &[Transform]) -> Vec<Transform> {
        let Self { source, target, .. } = self;
        let mut frame = self.rotated(theirs);
        let scale = target.leg_length() / source.leg_length();
        let above_ankles = source.hips(theirs) - Vec3::Y * source.ankle_height();
        let hips = above_ankles * scale + Vec3::Y * target.ankle_height();
        let offset = hips - target.hips(&frame);
        target.shift(&mut frame, offset);

        let mut ankles = [Vec3::ZERO; 2];
        let mut drop: f32 = 0.0;
        for ((leg, their_leg), ankle) in target.legs.iter().zip(&source.legs).zip(&mut ankles) {
            let [their_hip, _, their_ankle] = their_leg.joints.map(|bone| theirs[bone].position);
            let hip = frame[leg.joints[0]].position;
            let over_sole = frame[leg.joints[2]].position.y - leg.clearance(&frame);
            let height = their_leg.clearance(theirs) * scale + over_sole;
            *ankle = (hip + (their_ankle - their_hip) * scale).with_y(height);
            let spread = (*ankle - hip).with_y(0.0).length_squared();
            let reach = (target.leg_length().powi(2) - spread).max(0.0).sqrt();
            drop = drop.max(hip.y - height - reach);
        }
        target.shift(&mut frame, Vec3::NEG_Y * drop.min(MAX_HIP_DROP * target.leg_length()));
        for (leg, ankle) in target.legs.iter().zip(ankles) {
            target.place_ankle(&mut frame, leg, ankle);
        }
        frame
    }

    /// The target with each bone rotated as its counterpart is.
    fn rotated(&self, theirs: &[Transform]) -> Vec<Transform> {
        let skeleton = &self.target.rig.skeleton;
        let t_pose = &self.target.t_pose;
        let mut frame = t_pose.clone();
        for &bone in skeleton.subtree(self.target.root()) {
            if let Some(carrier) = skeleton.carrier(bone) {
                frame[bone] = frame[carrier] * t_pose[carrier].inverse() * t_pose[bone];
            }
            if let Some(Counterpart { first, second, weight }) = self.counterparts[bone] {
                let first = self.source.rotation_from_t_pose(theirs, first);
                let second = self.source.rotation_from_t_pose(theirs, second);
                let rotation = first.slerp(second, weight) * t_pose[bone].rotation;
                frame[bone].rotation = rotation.normalize();
            }
        }
        frame
    }
}
