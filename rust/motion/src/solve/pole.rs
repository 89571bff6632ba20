//! Keeps an elbow from flipping as its limb sweeps through the pole.

use crate::base::math::{smoothstep, transport};
use glam::{Quat, Vec3};

/// The fastest that a limb rolls about itself toward its pole, in rad/s.
const FASTEST_ROLL: f32 = 8.0;

/// The side of the limb that the pole is on flips as the limb passes it, so it is followed at a
/// limited speed.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoleFollower {
    /// The limb's direction and its bend, as unit vectors.
    last: Option<(Vec3, Vec3)>,
}

impl PoleFollower {
    /// The pole to use for a limb from `root` to `target`. It starts on the real one.
    pub fn follow(&mut self, root: Vec3, target: Vec3, pole: Vec3, delta: f32) -> Vec3 {
        let Some(line) = (target - root).try_normalize() else { return pole };
        let wanted = (pole - root).normalize_or_zero().reject_from_normalized(line);
        let bend = self.last.map_or(wanted, |(last_line, last_bend)| {
            let carried = transport(last_bend, last_line, line);
            let most = FASTEST_ROLL * delta.max(0.0) * smoothstep(0.0, 0.2, wanted.length());
            let roll = line.dot(carried.cross(wanted)).atan2(carried.dot(wanted));
            Quat::from_axis_angle(line, roll.clamp(-most, most)) * carried
        });
        self.last = bend.reject_from_normalized(line).try_normalize().map(|bend| (line, bend));
        self.last.map_or(pole, |(_, bend)| root + bend * target.distance(root))
    }
}
