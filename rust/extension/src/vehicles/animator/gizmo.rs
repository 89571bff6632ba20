//! A track's wheels as they were measured, their travel, and its belt.

use super::TrackAnimator3D;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use glam::Vec3;
use godot::prelude::*;

/// Metres. The size of the arrow on a track with no wheels.
const DEFAULT_ARROW_SIZE: f32 = 0.3;
/// Metres. The most travel that the handle can be dragged to.
const MAX_DRAGGED_TRAVEL: f32 = 100.0;

#[godot_dyn]
impl Sketched for TrackAnimator3D {
    fn sketch(&self, sketch: &mut Sketch) {
        // Wheels may be dragged about while this is shown.
        self.fit_state.is_selected.set(true);
        let contact = self.gear.contact();
        let travel = Vec3::Y * self.suspension_travel.given;
        for wheel in self.gear.wheels() {
            let centre = wheel.centre;
            let half_axle = wheel.axle * wheel.radius;
            sketch.circle(Ink::Main, centre, wheel.axle, wheel.radius);
            sketch.line(Ink::Faint, [centre - half_axle, centre + half_axle]);
            if wheel.is_sprung {
                sketch.line(Ink::Accent, [centre - travel, centre + travel]);
            }
        }
        if let Some(belt) = self.gear.belt() {
            sketch.line(Ink::Main, belt.outline().map(|it| Vec3::new(contact.x, it.y, it.x)));
        }
        // An arrowhead points forward from the ground contact.
        let size = self.gear.wheels().first().map_or(DEFAULT_ARROW_SIZE, |wheel| wheel.radius);
        let barb = |side: f32| contact + Vec3::new(side, 0.0, 1.0) * (size / 2.0);
        sketch.line(Ink::Faint, [barb(-1.0), contact, barb(1.0)]);
        if let Some(wheel) = self.gear.wheels().iter().find(|wheel| wheel.is_sprung) {
            let drag = Drag::Along {
                origin: wheel.centre,
                unit: Vec3::Y,
                range: 0.0..=MAX_DRAGGED_TRAVEL,
            };
            sketch.handle("suspension_travel", wheel.centre + travel, drag);
        }
    }
}
