//! A vehicle's gizmo and warnings.

use super::TrackedVehicle3D;
use crate::bridge::convert::ToGlam;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::node_ref::children_of;
use glam::Vec3;
use godot::classes::CollisionShape3D;
use godot::prelude::*;

impl TrackedVehicle3D {
    /// Shapes that would hit the steps that the tracks are meant to climb.
    pub(super) fn low_shapes(&self) -> Vec<String> {
        let is_low = |child: &Gd<CollisionShape3D>| {
            let outline = child.get_shape().and_then(|shape| shape.get_debug_mesh());
            outline.filter(|_| !child.is_disabled()).is_some_and(|outline| {
                let bottom = (child.get_transform() * outline.get_aabb()).position.y;
                bottom + 1e-3 < self.track_center.y + self.max_step_height.given
            })
        };
        let low = children_of(&self.base()).into_iter().filter(is_low);
        low.map(|child| format!("its shape \"{}\" reaches below `max_step_height`, so it will catch on steps. Raise the shape to cover the hull alone, or lower that height.", child.get_name())).collect()
    }
}

#[godot_dyn]
impl Sketched for TrackedVehicle3D {
    fn sketch(&self, sketch: &mut Sketch) {
        let centre = self.track_center.glam();
        let (across, ahead) =
            (Vec3::X * self.track_gauge.given / 2.0, Vec3::NEG_Z * self.track_length.given / 2.0);
        let (step, give) =
            (Vec3::Y * self.max_step_height.given, Vec3::Y * self.suspension_travel.given);
        for track in [centre - across, centre + across] {
            sketch.line(Ink::Main, [track + ahead, track - ahead]);
            sketch.circle(Ink::Main, track, Vec3::Y, 0.06 * self.track_gauge.given);
            for end in [track + ahead, track - ahead] {
                sketch.line(Ink::Faint, [end - give, end + give]);
            }
        }
        let nose = centre + ahead;
        sketch.line(Ink::Faint, [nose - across * 0.2, nose + ahead * 0.2, nose + across * 0.2]);
        sketch.line(Ink::Accent, [centre - across, centre + across]);
        sketch.line(Ink::Accent, [nose - across + step, nose + across + step]);
        for (property, origin, unit, value, least) in [
            ("track_gauge", centre, Vec3::X / 2.0, self.track_gauge.given, 0.01),
            ("track_length", centre + across, Vec3::NEG_Z / 2.0, self.track_length.given, 0.01),
            ("max_step_height", nose, Vec3::Y, self.max_step_height.given, 0.0),
        ] {
            let drag = Drag::Along { origin, unit, range: least..=100.0 };
            sketch.handle(property, origin + unit * value, drag);
        }
    }
}
