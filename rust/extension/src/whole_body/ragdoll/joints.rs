//! A ragdoll's joints.
//!
//! They are the physics server's own. Those of `PhysicalBone3D` go by the skeleton's parents, which
//! a loose hoof has not, and take their range from whatever pose they were loaded in.

use crate::bridge::convert::{ToEngine, affine_of};
use crate::bridge::physics::is_jolt;
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{ConeTwistJointParam, HingeJointFlag, HingeJointParam};
use godot::prelude::*;
use skitter_motion::solve::whole::{JointRange, RagdollJoint};

/// The fraction of a limit's violation that Godot Physics corrects in a tick.
const LIMIT_BIAS: f32 = 0.3;

/// They are let go as soon as any body leaves the tree, since the server cannot solve them then.
#[derive(GodotClass)]
#[class(init, tool, internal)]
pub(super) struct SkitterJoints {
    joints: Vec<Rid>,
}

#[godot_api]
impl SkitterJoints {
    #[func]
    pub fn release(&mut self) {
        for joint in self.joints.drain(..) {
            PhysicsServer3D::singleton().free_rid(joint);
        }
    }
}

impl SkitterJoints {
    /// Hangs `child` from `parent`. The joint's frames are in their spaces. `time_scale` is the
    /// length of the coming ticks as a multiple of the usual one.
    pub fn join(&mut self, parent: Rid, child: Rid, joint: &RagdollJoint, time_scale: f32) {
        let mut server = PhysicsServer3D::singleton();
        let rid = server.joint_create();
        let [on_parent, on_child] =
            [joint.parent, joint.child].map(|frame| affine_of(&frame).engine());
        // Godot Physics corrects a limit by adding speed, in inverse proportion to the tick. Jolt moves
        // the bodies instead, and warns if it is given a bias.
        let bias = (!is_jolt()).then_some(LIMIT_BIAS * time_scale.min(1.0));
        match joint.range {
            JointRange::Ball { swing, twist } => {
                server.joint_make_cone_twist(rid, parent, on_parent, child, on_child);
                server.cone_twist_joint_set_param(rid, ConeTwistJointParam::SWING_SPAN, swing);
                server.cone_twist_joint_set_param(rid, ConeTwistJointParam::TWIST_SPAN, twist);
                if let Some(bias) = bias {
                    // It takes the error for (angle / swing)² − 1, so a narrow cone would overshoot.
                    let bias = bias * (0.5 * swing).min(1.0);
                    server.cone_twist_joint_set_param(rid, ConeTwistJointParam::BIAS, bias);
                }
            }
            JointRange::Hinge { lower, upper } => {
                // The engine counts a hinge's angle clockwise.
                server.joint_make_hinge(rid, parent, on_parent, child, on_child);
                server.hinge_joint_set_param(rid, HingeJointParam::LIMIT_LOWER, -upper);
                server.hinge_joint_set_param(rid, HingeJointParam::LIMIT_UPPER, -lower);
                server.hinge_joint_set_flag(rid, HingeJointFlag::USE_LIMIT, true);
                if let Some(bias) = bias {
                    server.hinge_joint_set_param(rid, HingeJointParam::LIMIT_BIAS, bias);
                }
            }
        }
        self.joints.push(rid);
    }
}
