//! Shows the spawning box in the editor.

use super::CrawlerSwarm3D;
use crate::bridge::convert::ToGlam;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use glam::{Affine3A, Vec3};
use godot::prelude::*;

#[godot_dyn]
impl Sketched for CrawlerSwarm3D {
    fn sketch(&self, sketch: &mut Sketch) {
        let extents = self.spawn_extents.glam();
        for axis in 0..3 {
            let [along, u, v] = [0, 1, 2].map(|offset| Vec3::AXES[(axis + offset) % 3] * extents);
            for corner in [u + v, u - v, v - u, -u - v] {
                sketch.line(Ink::Accent, [corner - along, corner + along]);
            }
        }
        if extents.is_finite() {
            sketch.handle("spawn_extents", extents, Drag::Free { into_value: Affine3A::IDENTITY });
        }
    }
}
