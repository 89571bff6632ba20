//! A turret's line of fire and its limits.

use super::TurretAim3D;
use super::limits::AngleLimits;
use super::rig::TurretRig;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::tracks::Mount;

/// The gizmo's radius, as a multiple of the distance from the turret's ring to the muzzle.
const RADIUS_SCALE: f32 = 1.2;
/// The radius of the ball on the muzzle, as a fraction of the gizmo's.
const MUZZLE_RADIUS: f32 = 0.03;

#[godot_dyn]
impl Sketched for TurretAim3D {
    fn sketch(&self, sketch: &mut Sketch) {
        let Ok(rig) = TurretRig::find(&self.setup()) else { return };
        let Mount { ring, trunnion, muzzle, bore } = *rig.turret.mount();
        let ahead = rig.turret.ahead();
        let radius = RADIUS_SCALE * muzzle.distance(ring);
        let radius = if radius > 1e-3 { radius } else { 1.0 };
        sketch.line(Ink::Main, [ring, trunnion, muzzle, muzzle + bore * radius]);
        sketch.ball(Ink::Main, muzzle, MUZZLE_RADIUS * radius);
        match self.traverse_limits() {
            Some(limits) => {
                sketch_limits(sketch, &limits, ring, ahead, Vec3::Y.cross(ahead), radius)
            }
            None => sketch.circle(Ink::Faint, ring, Vec3::Y, radius),
        }
        if rig.has_gun {
            sketch_limits(sketch, &self.elevation_limits(), trunnion, ahead, Vec3::Y, radius);
        }
    }
}

/// Draws a fan with a handle on each edge. Angles run from the direction `zero` toward `quarter`.
fn sketch_limits(
    sketch: &mut Sketch,
    limits: &AngleLimits,
    centre: Vec3,
    zero: Vec3,
    quarter: Vec3,
    radius: f32,
) {
    let AngleLimits { min_property, max_property, min, max, bound } = *limits;
    sketch.arc(Ink::Faint, centre, zero * radius, quarter * radius, min..=max);
    let mut add_edge = |property: &str, angle: f32, range| {
        let edge = centre + (zero * angle.cos() + quarter * angle.sin()) * radius;
        sketch.line(Ink::Accent, [centre, edge]);
        sketch.handle(property, edge, Drag::Around { centre, zero, quarter, range });
    };
    add_edge(min_property, min, -bound..=max.max(-bound));
    add_edge(max_property, max, min.min(bound)..=bound);
}
