//! How far one point of a vehicle has rolled, from nothing but its poses.

use crate::Pose;
use crate::base::math::turn_of;
use glam::Vec3;

/// Radians. No vehicle turns this far in one frame.
const TELEPORT_TURN: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Odometer {
    /// Metres forward, less those in reverse.
    pub travel: f64,
    /// Metres in the last step.
    pub step: f32,
    pub last: Option<Pose>,
}

impl Odometer {
    /// `carry` is how the ground has moved. A jump counts for nothing.
    pub fn advance(&mut self, pose: Pose, carry: Option<Pose>, teleport_distance: f32) {
        // A fast vehicle's steps are long, but they grow little by little.
        let longest = teleport_distance + 2.0 * std::mem::take(&mut self.step).abs();
        let Some(last) = self.last.replace(pose) else { return };
        let last = carry.map_or(last, |carry| carry * last);
        let chord = last.local_point(pose.position);
        let turn = turn_of(last.rotation.conjugate() * pose.rotation);
        if chord.length() > longest || turn.length() > TELEPORT_TURN {
            return;
        }
        // The steady screw motion between the two poses, so that an arc counts its full length.
        let bend = 1.0 / 12.0 + turn.length_squared() / 720.0;
        let arc: Vec3 = chord - turn.cross(chord) / 2.0 + turn.cross(turn.cross(chord)) * bend;
        self.step = -arc.z;
        self.travel += f64::from(self.step);
    }
}
