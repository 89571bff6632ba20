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
const TOUCHING: f32 = 0.1;

impl TrackAnimator3D {
    pub(super) fn leave_mark(&mut self, to_world: &Affine3A) {
        let (spacing, run) = (f64::from(number!(self.mark_spacing)), self.gear.run() - self.marked);
        if spacing > 0.0 && run.abs() >= spacing {
            self.marked += run - run % spacing;
            let contact = to_world.transform_point3(self.gear.contact());
            let reach = (number!(self.suspension_travel) + TOUCHING) * to_world.y_axis.length();
            let Some(ground) = self.gear.footing() else { return };
            let gap = (contact - ground.point).dot(ground.normal);
            if gap < reach {
                let axes = facing(to_world.transform_vector3(Vec3::NEG_Z), ground.normal);
                let place =
                    Affine3A::from_rotation_translation(axes, contact - ground.normal * gap);
                Emission(
                    "tread_marked".into(),
                    vslice![place.engine(), collider(ground.surface)].to_vec(),
                )
                .defer(&mut self.base().clone());
            }
        }
    }
}
