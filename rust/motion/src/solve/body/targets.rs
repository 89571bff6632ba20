//! What a gait asks of the body.

use crate::base::math::lerp;
use glam::Vec3;

/// What a gait asks of the body in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BodyTargets {
    /// The rotation of the spine's rear end, against the trunk as a whole.
    pub pelvis: Vec3,
    /// The same for its front end.
    pub chest: Vec3,
    /// The rotation of the head, against the root.
    pub gaze: Vec3,
    /// Radians that the neck is lowered by.
    pub nod: f32,
    /// Radians that the left arm is forward by, and the right arm back.
    pub arm_swing: f32,
    /// From 0 standing or walking to 1 running.
    pub run: f32,
    /// From 0 standing to 1 at full speed.
    pub exertion: f32,
    /// Radians that the tail is swung to the right by.
    pub wag: f32,
    /// From 0 on the ground to 1 in the air.
    pub air: f32,
    /// How far the forelimbs of a level body are drawn back, from 0 to 1.
    pub tuck: f32,
}

/// A tuning value that differs between a walk and a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WalkRun {
    pub walk: f32,
    pub run: f32,
}

impl WalkRun {
    /// The value at a weight from 0 for a walk to 1 for a run.
    #[inline]
    pub fn at(self, run_weight: f32) -> f32 {
        lerp(self.walk, self.run, run_weight)
    }
}
