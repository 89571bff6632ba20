//! The one way in which solvers see a skeleton.

use crate::Pose;
use glam::{Quat, Vec3};

/// A posed skeleton. Everything is in the skeleton's space, and a bone carries those below it.
pub trait Bones {
    /// Where a bone is now.
    fn pose(&self, bone: usize) -> Pose;

    /// Turns a bone about its own origin.
    fn turn(&mut self, bone: usize, by: Quat);

    /// Moves a bone.
    fn shift(&mut self, bone: usize, by: Vec3);
}
