//! A track's wheels as they were measured, their travel, and its belt.

use super::TrackAnimator3D;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use glam::Vec3;
use godot::prelude::*;

#[godot_dyn]
impl Sketched for TrackAnimator3D {
    fn sketch(&self, sketch: &mut Sketch) {
        // Wheels may be dragged about while this is shown.
        self.fitting.is_watched.set(true);
        let (contact, give) = (self.gear.contact(), Vec3::Y * self.suspension_travel.given);
        for wheel in self.gear.wheels() {
            let (centre, half_axle) = (wheel.centre, wheel.axle * wheel.radius);
            sketch.circle(Ink::Main, centre, wheel.axle, wheel.radius);
            sketch.line(Ink::Faint, [centre - half_axle, centre + half_axle]);
            if wheel.is_sprung {
                sketch.line(Ink::Accent, [centre - give, centre + give]);
            }
        }
        if let Some(belt) = self.gear.belt() {
            sketch.line(Ink::Main, belt.outline().map(|it| Vec3::new(contact.x, it.y, it.x)));
        }
        let size = self.gear.wheels().first().map_or(0.3, |wheel| wheel.radius);
        let barb = |side: f32| contact + Vec3::new(side, 0.0, 1.0) * (size / 2.0);
        sketch.line(Ink::Faint, [barb(-1.0), contact, barb(1.0)]);
        if let Some(wheel) = self.gear.wheels().iter().find(|wheel| wheel.is_sprung) {
            let drag = Drag::Along { origin: wheel.centre, unit: Vec3::Y, range: 0.0..=100.0 };
            sketch.handle("suspension_travel", wheel.centre + give, drag);
        }
    }
}
