//! Keeps an elbow from flipping as its limb sweeps through the pole.
//!
//! The pole changes sides in an instant as the limb passes it. So the bend is carried along with the
//! limb, and rolls toward the pole at a limited speed. Points may be in any one space.

use crate::base::math::{smoothstep, transport};
use glam::{Quat, Vec3};

/// The fastest that a limb rolls about itself toward its pole, in rad/s.
const MAX_ROLL_SPEED: f32 = 8.0;
/// The roll slows to a stop as the sine of the angle from the limb to the pole falls from this to 0.
const NEAR_POLE_SINE: f32 = 0.2;

/// Follows a limb's pole at a limited speed.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoleFollower {
    last: Option<LimbAxes>,
}

/// Two perpendicular unit vectors.
#[derive(Clone, Copy, Debug)]
struct LimbAxes {
    /// From the root toward the target.
    direction: Vec3,
    /// From that line toward the middle joint.
    bend: Vec3,
}

impl PoleFollower {
    /// The pole to use for a limb from `root` to `target`. It starts on the real one.
    pub fn follow(&mut self, root: Vec3, target: Vec3, pole: Vec3, delta: f32) -> Vec3 {
        let Some(direction) = (target - root).try_normalize() else { return pole };
        let wanted = (pole - root).normalize_or_zero().reject_from_normalized(direction);
        let bend = match self.last {
            Some(last) => {
                let carried = transport(last.bend, last.direction, direction);
                let slowdown = smoothstep(0.0, NEAR_POLE_SINE, wanted.length());
                let max_roll = MAX_ROLL_SPEED * delta.max(0.0) * slowdown;
                let roll = direction.dot(carried.cross(wanted)).atan2(carried.dot(wanted));
                Quat::from_axis_angle(direction, roll.clamp(-max_roll, max_roll)) * carried
            }
            None => wanted,
        };
        let Some(bend) = bend.reject_from_normalized(direction).try_normalize() else {
            self.last = None;
            return pole;
        };
        self.last = Some(LimbAxes { direction, bend });
        root + bend * target.distance(root)
    }
}
