//! How far one point of a vehicle has rolled, from nothing but its poses in world space.
//!
//! The path between two poses is taken to be a steady screw motion, so that an arc counts its full
//! length at any frame rate.

use crate::Transform;
use crate::base::math::scaled_axis_of;
use glam::Vec3;

/// A rotation of more than this in one frame is a teleport, in radians.
const TELEPORT_ANGLE: f32 = 1.0;
/// A fast vehicle's steps are long, but they grow gradually. So a step may be this many times the
/// last one, plus the teleport distance.
const MAX_STEP_GROWTH: f32 = 2.0;

/// The longest step that is not a teleport, in metres.
pub(super) fn longest_step(last_step: f32, teleport_distance: f32) -> f32 {
    teleport_distance + MAX_STEP_GROWTH * last_step
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Odometer {
    /// Metres forward, less those in reverse.
    pub travel: f64,
    /// Metres forward in the last step.
    pub step: f32,
    /// With `None`, the next step is not counted.
    pub last_pose: Option<Transform>,
}

impl Odometer {
    /// Counts the step to `pose`, unless it is a teleport. `carry` is how the ground has moved.
    pub fn advance(&mut self, pose: Transform, carry: Option<Transform>, teleport_distance: f32) {
        let longest = longest_step(self.step.abs(), teleport_distance);
        self.step = 0.0;
        let Some(last) = self.last_pose.replace(pose) else { return };
        let last = carry.map_or(last, |carry| carry * last);
        let chord = last.local_point(pose.position);
        let rotation = scaled_axis_of(last.rotation.conjugate() * pose.rotation);
        if chord.length() > longest || rotation.length() > TELEPORT_ANGLE {
            return;
        }
        // The logarithm of the rigid motion, by the first terms of its series.
        let series = 1.0 / 12.0 + rotation.length_squared() / 720.0;
        let sideways = rotation.cross(chord);
        let arc: Vec3 = chord - sideways / 2.0 + rotation.cross(sideways) * series;
        self.step = -arc.z;
        self.travel += f64::from(self.step);
    }
}
