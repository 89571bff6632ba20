//! What the legs show in the editor.

use super::SpiderLegIK3D;
use crate::bridge::convert::ToGlam;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use glam::{Affine3A, Vec3};
use godot::prelude::*;

/// The radius of the ball at each joint, in leg lengths.
const JOINT_RADIUS: f32 = 0.015;
/// How far the arc at the edge of a leg's reach goes to each side, in radians.
const REACH_ARC: f32 = 0.25;
/// From the hip to the knee's handle, in leg lengths.
const HANDLE_DISTANCE: f32 = 0.5;

#[godot_dyn]
impl Sketched for SpiderLegIK3D {
    /// Each leg as solved, the edge of its reach, and a handle for the direction of its knee.
    fn sketch(&self, sketch: &mut Sketch) {
        for (index, (joints, settings)) in self.solved_joints.iter().zip(&self.settings).enumerate()
        {
            let &[hip, _, .., tip] = joints.as_slice() else { continue };
            let length: f32 = joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            sketch.line(Ink::Main, joints.iter().copied());
            for &joint in joints {
                sketch.ball(Ink::Main, joint, JOINT_RADIUS * length);
            }

            let axis = (tip - hip).normalize_or(Vec3::NEG_Y);
            let bend = bend_direction(joints, hip, axis);
            sketch.arc(Ink::Faint, hip, axis * length, bend * length, -REACH_ARC..=REACH_ARC);

            if settings.knee_target.is_empty() && !settings.upright {
                let distance = HANDLE_DISTANCE * length;
                let handle = hip + settings.knee_direction.glam().normalize_or(bend) * distance;
                let into_value = Affine3A::from_scale(Vec3::splat(1.0 / distance))
                    * Affine3A::from_translation(-hip);
                let is_set = !settings.knee_direction.is_zero_approx();
                sketch.line(if is_set { Ink::Accent } else { Ink::Faint }, [hip, handle]);
                let property = format!("legs/{index}/knee_direction");
                sketch.handle(&property, handle, Drag::Free { into_value });
            }
        }
    }
}

/// The direction from the line along `axis` through the hip to the joint that is farthest from it.
fn bend_direction(joints: &[Vec3], hip: Vec3, axis: Vec3) -> Vec3 {
    let offsets = joints.iter().map(|&joint| (joint - hip).reject_from_normalized(axis));
    let widest = offsets.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    widest.normalize_or(axis.any_orthonormal_vector())
}
