//! Where to aim so that a shell meets a moving target. There is no drag.
//!
//! The point to aim at depends on the flight time, and the flight time on that point, so the two
//! are iterated. Starting from too short a time finds the lower of the two arcs.

use glam::Vec3;

/// The relative change of the flight time at which the iteration has converged.
const TIME_TOLERANCE: f32 = 1e-5;
const MAX_ITERATIONS: usize = 64;

/// How a shell flies.
#[derive(Clone, Copy, Debug)]
pub struct Shell {
    /// As it leaves the muzzle, in m/s.
    pub speed: f32,
    /// In m/s².
    pub gravity: Vec3,
}

impl Shell {
    /// The point to put the line of fire through, for the lower arc. `velocity` is the target's.
    /// If the target is out of range, the error is the point that throws farthest toward it.
    pub fn aim(&self, muzzle: Vec3, target: Vec3, velocity: Vec3) -> Result<Vec3, Vec3> {
        let aim_point = |time: f32| target + velocity * time - self.gravity * (0.5 * time * time);
        let mut time = target.distance(muzzle) / (self.speed + velocity.length());
        for _ in 0..MAX_ITERATIONS {
            let next = aim_point(time).distance(muzzle) / self.speed;
            if (next - time).abs() <= TIME_TOLERANCE * next && next.is_finite() {
                return Ok(aim_point(next));
            }
            time = next;
        }
        let (direction, range) = (target - muzzle).normalize_and_length();
        Err(muzzle + (direction - self.gravity.normalize_or_zero()) * range)
    }
}
