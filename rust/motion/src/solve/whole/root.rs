//! Moves a body as a whole, by its top bone.

use crate::rig::Articulation;
use crate::{Pose, Transform};
use glam::{Quat, Vec3};

/// Applies a rigid `movement` to the whole body.
pub(super) fn move_body(body: &Articulation, movement: &Transform, pose: &mut Pose) {
    let root = body.top;
    let position = pose.transform(root).position;
    if movement.rotation != Quat::IDENTITY {
        pose.rotate(root, movement.rotation);
    }
    pose.translate(root, movement.point(position) - position);
}

/// Moves the whole body by `offset`, without rotating it.
pub(super) fn translate_body(body: &Articulation, offset: Vec3, pose: &mut Pose) {
    move_body(body, &Transform { position: offset, ..Transform::IDENTITY }, pose);
}
