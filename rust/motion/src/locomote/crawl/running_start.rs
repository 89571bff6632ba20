//! Hands one crawler's speed to another, as when a rider jumps off.

use super::Crawler;
use glam::Vec3;

impl Crawler {
    /// The velocity that its own legs give it, in world space.
    pub fn walking_velocity(&self) -> Vec3 {
        self.pose.rotation * self.drive.velocity
    }

    /// Has it under way at once. From there it slows or speeds up to what it has been asked to do.
    pub fn start_running(&mut self, velocity: Vec3) {
        self.drive.velocity = (self.pose.rotation.conjugate() * velocity).with_y(0.0);
        self.velocity = velocity;
    }
}
