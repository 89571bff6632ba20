//! Where to aim so that a shell meets a target. There is no drag.

use glam::Vec3;

/// The share of the flight time to which it is found, and the most tries at that.
const SEARCH: (f32, usize) = (1e-5, 64);

#[derive(Clone, Copy, Debug)]
pub struct Shell {
    /// In m/s, as it leaves the muzzle, and m/s².
    pub speed: f32,
    pub gravity: Vec3,
}

impl Shell {
    /// The point to lay the line of fire through, for the lower arc. Out of range, it is the point
    /// that throws farthest that way, as an error.
    pub fn aim(&self, muzzle: Vec3, target: Vec3, velocity: Vec3) -> Result<Vec3, Vec3> {
        let point_for = |time: f32| target + velocity * time - self.gravity * (0.5 * time * time);
        // From below, these times rise to the first solution.
        let mut time = target.distance(muzzle) / (self.speed + velocity.length());
        for _ in 0..SEARCH.1 {
            let next = point_for(time).distance(muzzle) / self.speed;
            if (next - std::mem::replace(&mut time, next)).abs() <= SEARCH.0 * next
                && next.is_finite()
            {
                return Ok(point_for(time));
            }
        }
        let (way, range) = (target - muzzle).normalize_and_length();
        Err(muzzle + (way - self.gravity.normalize_or_zero()) * range)
    }
}
