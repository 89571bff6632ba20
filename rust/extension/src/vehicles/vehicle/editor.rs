//! A vehicle's gizmo and warnings.

use super::TrackedVehicle3D;
use crate::bridge::convert::ToGlam;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::node_ref::children_of;
use glam::Vec3;
use godot::classes::CollisionShape3D;
use godot::prelude::*;

/// The radius of the circle on each track's pivot, in gauges.
const PIVOT_RADIUS: f32 = 0.06;
/// The size of the forward arrowhead, as a fraction of the tracks' footprint.
const ARROW_SIZE: f32 = 0.2;
/// The limits on a length that a handle sets, in metres. The step height can go down to 0.
const MIN_DRAGGED_LENGTH: f32 = 0.01;
const MAX_DRAGGED_LENGTH: f32 = 100.0;

impl TrackedVehicle3D {
    /// A warning for each shape that would hit the steps that the tracks are meant to climb.
    pub(super) fn low_shape_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for child in children_of::<CollisionShape3D>(&self.base()) {
            let Some(outline) = child.get_shape().and_then(|shape| shape.get_debug_mesh()) else {
                continue;
            };
            let bottom = (child.get_transform() * outline.get_aabb()).position.y;
            if !child.is_disabled()
                && bottom + 1e-3 < self.track_center.y + self.max_step_height.given
            {
                warnings.push(format!("its shape \"{}\" reaches below `max_step_height`, so it will catch on steps. Raise the shape to cover the hull alone, or lower that height.", child.get_name()));
            }
        }
        warnings
    }
}

#[godot_dyn]
impl Sketched for TrackedVehicle3D {
    fn sketch(&self, sketch: &mut Sketch) {
        let centre = self.track_center.glam();
        let gauge = self.track_gauge.given;
        let length = self.track_length.given;
        let step_height = self.max_step_height.given;
        let across = Vec3::X * gauge / 2.0;
        let ahead = Vec3::NEG_Z * length / 2.0;
        let step = Vec3::Y * step_height;
        let travel = Vec3::Y * self.suspension_travel.given;
        for track in [centre - across, centre + across] {
            sketch.line(Ink::Main, [track + ahead, track - ahead]);
            sketch.circle(Ink::Main, track, Vec3::Y, PIVOT_RADIUS * gauge);
            for end in [track + ahead, track - ahead] {
                sketch.line(Ink::Faint, [end - travel, end + travel]);
            }
        }
        let nose = centre + ahead;
        let barb = across * ARROW_SIZE;
        sketch.line(Ink::Faint, [nose - barb, nose + ahead * ARROW_SIZE, nose + barb]);
        sketch.line(Ink::Accent, [centre - across, centre + across]);
        sketch.line(Ink::Accent, [nose - across + step, nose + across + step]);

        let mut add_handle = |property: &str, origin: Vec3, unit: Vec3, value: f32, min: f32| {
            let drag = Drag::Along { origin, unit, range: min..=MAX_DRAGGED_LENGTH };
            sketch.handle(property, origin + unit * value, drag);
        };
        add_handle("track_gauge", centre, Vec3::X / 2.0, gauge, MIN_DRAGGED_LENGTH);
        add_handle("track_length", centre + across, Vec3::NEG_Z / 2.0, length, MIN_DRAGGED_LENGTH);
        add_handle("max_step_height", nose, Vec3::Y, step_height, 0.0);
    }
}
