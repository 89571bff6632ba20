//! Moves a clip's feet onto a stride of another length and heading, and twists the trunk over them.

use super::clip::ClipFoot;
use super::input::CharacterPlacement;
use crate::base::math::{rotation_by, scale_rotation};
use crate::rig::StrideRig;
use crate::{Pose, Transform};
use glam::Vec3;

/// How much wider each foot stands for a stride that runs straight across the pelvis, in L.
const WIDENING: f32 = 0.3;

/// How the feet are moved in one frame, in world space.
pub(super) struct FootWarp {
    pub pelvis: Vec3,
    /// The pelvis's yaw about its own position, which the legs follow.
    pub pelvis_movement: Transform,
    /// The clip's direction of travel after that yaw.
    pub from_axis: Vec3,
    /// The legs' direction of travel, times the stride's scale.
    pub to_axis: Vec3,
    pub weight: f32,
}

impl FootWarp {
    /// Moves each foot's distance from its rest position off one axis and onto the other.
    pub fn apply(&self, rig: &StrideRig, placement: &CharacterPlacement, feet: &mut [ClipFoot]) {
        let skeleton_rotation = self.pelvis_movement.rotation * placement.skeleton.rotation;
        let right = skeleton_rotation * rig.body * Vec3::X;
        // In a stride that runs across the pelvis, feet that keep their own tracks would cross.
        let across = (self.to_axis.dot(right).abs() - self.from_axis.dot(right).abs()).max(0.0);
        let widening = WIDENING * feet[0].leg_length * across;
        for (foot, &home) in feet.iter_mut().zip(&rig.homes) {
            foot.rotate_leg(&self.pelvis_movement);
            let rest_position = foot.hip + skeleton_rotation * home * placement.scale;
            let along = (foot.middle() - rest_position).dot(self.from_axis);
            let side = (foot.hip - self.pelvis).dot(right);
            let offset = (self.to_axis - self.from_axis) * along + right * widening.copysign(side);
            foot.shift(offset * self.weight);
        }
    }
}

/// Rotates the pelvis by `twist`, as axis times angle, and has the spine rotate the chest back.
pub(super) fn twist_trunk(rig: &StrideRig, twist: Vec3, pose: &mut Pose) {
    if twist == Vec3::ZERO {
        return;
    }
    let rotation = rotation_by(twist);
    pose.rotate(rig.pelvis, rotation);
    let per_bone = scale_rotation(rotation.conjugate(), 1.0 / rig.spine.len() as f32);
    for &bone in &rig.spine {
        pose.rotate(bone, per_bone);
    }
}
