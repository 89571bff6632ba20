//! The frames and limits of a ragdoll's joints, for a physics engine.
//!
//! They are made from the pose in which the body goes limp. Their ranges always include that pose,
//! since a joint that starts beyond its limit would jerk the body.

use super::chain::Hinge;
use crate::base::math::{arc, rotation_by, scaled_axis_between};
use crate::rig::Articulation;
use crate::rig::articulation::Role;
use crate::{Pose, Transform};
use glam::{Mat3, Quat, Vec3};

struct Tuning {
    /// The fraction of the rig's limit that a limp ball joint may swing.
    swing_fraction: f32,
    /// Radians that a ball joint can always swing beyond the pose that it starts in.
    swing_margin: f32,
    /// A hinge stops this many radians short of straight.
    straight_margin: f32,
    /// A hinge stops this many radians short of the rig's limit.
    folded_margin: f32,
}

const TUNING: Tuning =
    Tuning { swing_fraction: 0.8, swing_margin: 0.1, straight_margin: 0.05, folded_margin: 0.1 };

/// A joint between two rigid bodies.
#[derive(Clone, Copy, Debug)]
pub struct RagdollJoint {
    /// The joint's frame on the parent body, at the pivot.
    pub parent: Transform,
    /// The joint's frame on the child body, also at the pivot.
    pub child: Transform,
    pub range: JointRange,
}

/// How far a joint can rotate, in radians.
#[derive(Clone, Copy, Debug)]
pub enum JointRange {
    /// Both frames have +X along the link. The parent's is in the middle of the cone.
    Ball { swing: f32, twist: f32 },
    /// It rotates about the frames' +Z, by this much from where it is.
    Hinge { lower: f32, upper: f32 },
}

impl RagdollJoint {
    /// The joint of a link, in the skeleton's space. `None` if the link has no parent.
    pub fn of(body: &Articulation, link: usize, pose: &Pose) -> Option<Self> {
        let link = &body.links[link];
        let parent_link = &body.links[link.parent?];
        let parent_rotation = parent_link.movement(pose).rotation;
        let direction = (link.movement(pose).rotation * link.along).normalize();
        let pivot = pose.transform(link.bone).position;

        if link.role == Role::Hinge {
            let parent_direction = (parent_rotation * parent_link.along).normalize();
            let hinge = Hinge::new(link, pivot, parent_rotation, parent_direction, direction);
            let frame = joint_frame(pivot, parent_direction, hinge.axis);
            let range = JointRange::Hinge {
                lower: (TUNING.straight_margin - hinge.angle).min(0.0),
                upper: (hinge.remaining_angle - TUNING.folded_margin).max(0.0),
            };
            return Some(Self { parent: frame, child: frame, range });
        }

        let cone_axis = (parent_rotation * rotation_by(link.joint.middle) * link.along).normalize();
        let child = joint_frame(pivot, direction, direction.any_orthonormal_vector());
        let rotation = (arc(direction, cone_axis) * child.rotation).normalize();
        let parent = Transform { rotation, position: pivot };
        let angle = scaled_axis_between(cone_axis, direction).length();
        let swing = (TUNING.swing_fraction * link.joint.limit).max(angle + TUNING.swing_margin);
        Some(Self { parent, child, range: JointRange::Ball { swing, twist: link.joint.twist } })
    }

    /// The pose nearest to `child` in which the joint has no gap, and a hinge's axes are in line.
    /// The joint's frames must be in the spaces of the two bodies, whose poses are given.
    pub fn closed(&self, parent: &Transform, child: &Transform) -> Transform {
        let parent_frame = *parent * self.parent;
        let mut rotation = child.rotation;
        if let JointRange::Hinge { .. } = self.range {
            let axis = rotation * self.child.rotation * Vec3::Z;
            rotation = (arc(axis, parent_frame.rotation * Vec3::Z) * rotation).normalize();
        }
        Transform { rotation, position: parent_frame.position - rotation * self.child.position }
    }
}

/// The frame at `position` with these two axes, which are perpendicular unit vectors.
fn joint_frame(position: Vec3, x: Vec3, z: Vec3) -> Transform {
    let rotation = Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize();
    Transform { rotation, position }
}
