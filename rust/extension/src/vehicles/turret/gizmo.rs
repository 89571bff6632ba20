//! A turret's line of fire and its limits.

use super::{Rig, TurretAim3D};
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::tracks::Mount;
use std::f32::consts::{FRAC_PI_2, PI};

#[godot_dyn]
impl Sketched for TurretAim3D {
    fn sketch(&self, sketch: &mut Sketch) {
        let Ok(rig) = Rig::find(self) else { return };
        let (Mount { ring, trunnion, muzzle, bore }, ahead) =
            (*rig.turret.mount(), rig.turret.ahead());
        let reach = Some(1.2 * muzzle.distance(ring)).filter(|&it| it > 1e-3).unwrap_or(1.0);
        let left = Vec3::Y.cross(ahead);
        sketch.line(Ink::Main, [ring, trunnion, muzzle, muzzle + bore * reach]);
        sketch.ball(Ink::Main, muzzle, 0.03 * reach);
        if !self.traverse_limited {
            sketch.circle(Ink::Faint, ring, Vec3::Y, reach);
        }
        let mut fan = |names: [&str; 2],
                       angles: [f32; 2],
                       end: f32,
                       centre: Vec3,
                       quarter: Vec3| {
            sketch.arc(Ink::Faint, centre, ahead * reach, quarter * reach, angles[0]..=angles[1]);
            let ranges = [-end..=angles[1].max(-end), angles[0].min(end)..=end];
            for ((name, angle), range) in names.into_iter().zip(angles).zip(ranges) {
                let edge = centre + (ahead * angle.cos() + quarter * angle.sin()) * reach;
                sketch.line(Ink::Accent, [centre, edge]);
                sketch.handle(name, edge, Drag::Around { centre, zero: ahead, quarter, range });
            }
        };
        if self.traverse_limited {
            let angles = [self.traverse_min, self.traverse_max];
            fan(["traverse_min", "traverse_max"], angles, PI, ring, left);
        }
        if rig.has_gun {
            let angles = [self.elevation_min, self.elevation_max];
            fan(["elevation_min", "elevation_max"], angles, FRAC_PI_2, trunnion, Vec3::Y);
        }
    }
}
