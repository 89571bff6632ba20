//! What a gait asks of the body.

use crate::Transform;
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
    /// How far the head goes with the chest after all, from 0 to 1.
    pub head_follow: f32,
    /// What is added to the head's rotation, wherever the chest is.
    pub look: Vec3,
    /// How far the mouth has gone to the ground, from 0 to 1.
    pub graze: f32,
    /// How far the head has been laid on the ground, from 0 to 1.
    pub sleep: f32,
    /// From level ground to the ground that those two reach for, in the creature's space.
    pub ground: Transform,
    /// Whether it is in a posture, or on its way into one or out.
    pub is_resting: bool,
    /// How far an action has the head, from 0 to 1.
    pub acting: f32,
    /// The height that the head keeps under, in metres.
    pub ceiling: Option<f32>,
    /// Radians that both arms are forward by.
    pub arm_reach: f32,
    /// How far the arms are the body's own, whatever its carriage is, from 0 to 1.
    pub own_arms: f32,
    /// Radians that the tail is swung up by.
    pub whip: f32,
    /// How much of the stride is a clip's, from 0 to 1. That has the tail's follow-through in it.
    pub styled: f32,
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
