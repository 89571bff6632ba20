//! Changes one frame of a clip, which has a transform for each bone in body space.

use super::humanoid::{HumanLeg, Humanoid};
use crate::Transform;
use crate::rig::Skeleton;
use glam::{Quat, Vec3};

/// A knee that a clip holds straight bends forward. This is how much that counts, in L.
const FORWARD_KNEE_BIAS: f32 = 0.05;
/// The fraction of its length that a leg is ever stretched to.
const MAX_REACH: f32 = 0.9999;

/// Rotates a bone about its start, with all that it carries.
fn rotate(skeleton: &Skeleton, frame: &mut [Transform], bone: usize, by: Quat) {
    let movement = Transform::about(frame[bone].position, by.normalize());
    for &carried in skeleton.subtree(bone) {
        frame[carried] = movement * frame[carried];
    }
}

/// Swings a bone until `child` lies in this direction from it.
pub(super) fn point_bone(
    skeleton: &Skeleton,
    frame: &mut [Transform],
    bone: usize,
    child: usize,
    direction: Vec3,
) {
    let from = (frame[child].position - frame[bone].position).try_normalize();
    if let Some((from, to)) = from.zip(direction.try_normalize()) {
        rotate(skeleton, frame, bone, Quat::from_rotation_arc(from, to));
    }
}

impl Humanoid {
    /// Gives a bone a rotation in body space. What it carries goes along.
    pub(super) fn set_rotation(&self, frame: &mut [Transform], bone: usize, rotation: Quat) {
        rotate(&self.rig.skeleton, frame, bone, rotation * frame[bone].rotation.conjugate());
    }

    /// Moves the whole body. Bones that it does not carry, such as a root or IK targets, stay.
    pub(super) fn shift(&self, frame: &mut [Transform], by: Vec3) {
        for &bone in self.rig.skeleton.subtree(self.root()) {
            frame[bone].position += by;
        }
    }

    /// Puts the bones that the body does not carry at rest, so that none has root motion left.
    pub(super) fn rest_other_bones(&self, frame: &mut [Transform]) {
        let skeleton = &self.rig.skeleton;
        for bone in (0..skeleton.len()).filter(|&bone| !skeleton.carries(self.root(), bone)) {
            frame[bone] = skeleton.rest(bone);
        }
    }

    /// Bends a leg until its ankle is at `target`, or as near as it reaches. The foot keeps its rotation.
    pub(super) fn place_ankle(&self, frame: &mut [Transform], leg: &HumanLeg, target: Vec3) {
        let skeleton = &self.rig.skeleton;
        let [hip_bone, knee_bone, ankle_bone] = leg.joints;
        let [hip, knee, ankle] = leg.joints.map(|bone| frame[bone].position);
        let thigh = hip.distance(knee);
        let shin = knee.distance(ankle);
        let Some(direction) = (target - hip).try_normalize() else { return };
        let distance = hip.distance(target).min(MAX_REACH * (thigh + shin));

        let forward = self.rotation_from_t_pose(frame, hip_bone) * Vec3::NEG_Z;
        let bend = (knee - hip).reject_from_normalized((ankle - hip).normalize_or_zero());
        let pole = bend + forward * (FORWARD_KNEE_BIAS * (thigh + shin));
        let outward = pole.reject_from_normalized(direction).normalize_or_zero();
        let along = (thigh * thigh - shin * shin + distance * distance) / (2.0 * distance);
        let across = (thigh * thigh - along * along).max(0.0).sqrt();

        let foot = frame[ankle_bone].rotation;
        point_bone(skeleton, frame, hip_bone, knee_bone, direction * along + outward * across);
        let to_target = target - frame[knee_bone].position;
        point_bone(skeleton, frame, knee_bone, ankle_bone, to_target);
        self.set_rotation(frame, ankle_bone, foot);
    }

    /// Moves the hips by `offset` over feet that stay, and leans the trunk forward by `lean` radians.
    /// The head keeps its rotation.
    pub(super) fn crouch(&self, frame: &mut [Transform], offset: Vec3, lean: f32) {
        let feet = self.legs.each_ref().map(|leg| frame[leg.joints[2]]);
        let head = frame[self.head()].rotation;
        let hips = self.hips(frame);
        let share = Quat::from_rotation_x(-lean / self.spine.len() as f32);
        for &bone in &self.spine {
            rotate(&self.rig.skeleton, frame, bone, share);
        }
        if !self.neck.is_empty() {
            self.set_rotation(frame, self.head(), head);
        }
        self.shift(frame, hips + offset - self.hips(frame));
        for (leg, foot) in self.legs.iter().zip(feet) {
            self.place_ankle(frame, leg, foot.position);
            self.set_rotation(frame, leg.joints[2], foot.rotation);
        }
    }
}
