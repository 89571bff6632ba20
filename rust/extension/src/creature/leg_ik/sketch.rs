//! What the legs show in the editor.

use super::SpiderLegIK3D;
use crate::bridge::convert::ToGlam;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use glam::{Affine3A, Vec3};
use godot::prelude::*;

#[godot_dyn]
impl Sketched for SpiderLegIK3D {
    /// Each leg as solved, the edge of its reach, and a handle for the way that its knee points.
    fn sketch(&self, sketch: &mut Sketch) {
        for (index, (joints, settings)) in self.solved.iter().zip(&self.settings).enumerate() {
            let &[hip, _, .., tip] = joints.as_slice() else { continue };
            let length: f32 = joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            sketch.line(Ink::Main, joints.iter().copied());
            joints.iter().for_each(|joint| sketch.ball(Ink::Main, *joint, 0.015 * length));

            let line = (tip - hip).normalize_or(Vec3::NEG_Y);
            let bends = joints.iter().map(|joint| (*joint - hip).reject_from_normalized(line));
            let widest = bends.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
            let bend = widest.normalize_or(line.any_orthonormal_vector());
            sketch.arc(Ink::Faint, hip, line * length, bend * length, -0.25..=0.25);
            if settings.knee_target.is_empty() && !settings.upright {
                let hint = hip + settings.knee_direction.glam().normalize_or(bend) * (0.5 * length);
                let into_value = Affine3A::from_scale(Vec3::splat(2.0 / length))
                    * Affine3A::from_translation(-hip);
                let is_set = !settings.knee_direction.is_zero_approx();
                sketch.line(if is_set { Ink::Accent } else { Ink::Faint }, [hip, hint]);
                sketch.handle(
                    &format!("legs/{index}/knee_direction"),
                    hint,
                    Drag::Free { into_value },
                );
            }
        }
    }
}
