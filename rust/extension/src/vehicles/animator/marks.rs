//! What a track leaves on the ground.

use super::TrackAnimator3D;
use crate::bridge::convert::ToEngine;
use crate::bridge::number::number;
use crate::bridge::physics::collider;
use crate::bridge::ticking::Emission;
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use skitter_motion::base::math::facing;

/// A track is on the ground within this of it, beyond its suspension's travel, in its own space.
const CONTACT_MARGIN: f32 = 0.1;

impl TrackAnimator3D {
    /// Emits `tread_marked` if the tread has run another `mark_spacing` and is on the ground.
    pub(super) fn leave_mark(&mut self, to_world: &Affine3A) {
        let spacing = f64::from(number!(self.mark_spacing));
        let run = self.gear.tread_distance() - self.run_at_last_mark;
        let is_due = spacing > 0.0 && run.abs() >= spacing;
        if !is_due {
            return;
        }
        self.run_at_last_mark += run - run % spacing;
        let contact = to_world.transform_point3(self.gear.contact());
        let reach = (number!(self.suspension_travel) + CONTACT_MARGIN) * to_world.y_axis.length();
        let Some(ground) = self.gear.ground_hit() else { return };
        let gap = (contact - ground.point).dot(ground.normal);
        if gap < reach {
            let rotation = facing(to_world.transform_vector3(Vec3::NEG_Z), ground.normal);
            let mark = Affine3A::from_rotation_translation(rotation, contact - ground.normal * gap);
            let arguments = vslice![mark.engine(), collider(ground.surface)].to_vec();
            Emission("tread_marked".into(), arguments).defer(&mut self.base().clone());
        }
    }
}
