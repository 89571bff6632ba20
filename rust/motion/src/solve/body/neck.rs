//! Keeps the head steady on a moving chest, and its chin out of the ground.
//!
//! The neck's bones blend evenly from the chest's rotation to the head's. One ray from the neck's base
//! to just past the chin finds how far the whole neck must be raised.

use super::error::{BodyError, chain_carrier};
use super::probe::BodyProbe;
use super::targets::BodyTargets;
use crate::World;
use crate::base::math::{approach, rotation_by};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::pose::Pose;
use crate::rig::{BodyBones, Skeleton};
use glam::{Quat, Vec3};

/// Lengths are in the distance from the neck's base to the chin.
struct Tuning {
    /// The fraction of the chest's rotation that the head does not follow.
    steadiness: f32,
    /// The gap that is kept under the chin.
    clearance: f32,
    /// How far ahead of the chin the ground is tested.
    look_ahead: f32,
    /// A chin that is higher than this at rest is never tested, and its neck does not nod.
    max_chin_height: f32,
    /// The least forward lean that a neck counts as having, for the angle that it is raised by.
    min_lean: f32,
    /// The most that it is raised, in radians.
    max_raise: f32,
    /// The half-life with which it goes up, in seconds.
    raise_half_life: f32,
    /// The half-life with which it comes down, in seconds.
    lower_half_life: f32,
}

const TUNING: Tuning = Tuning {
    steadiness: 0.85,
    clearance: 0.12,
    look_ahead: 0.25,
    max_chin_height: 4.0,
    min_lean: 0.5,
    max_raise: 1.2,
    raise_half_life: 0.025,
    lower_half_life: 0.2,
};

#[derive(Clone, Debug)]
pub(super) struct Neck {
    /// The bone that it hangs from.
    carrier: usize,
    /// The head is last.
    bones: Vec<usize>,
    /// Where it starts, at rest.
    base: Vec3,
    /// At rest.
    chin: Vec3,
    /// The gap that is kept under the chin, in metres.
    clearance: f32,
    /// How far the neck leans forward, from 0 to 1. An upright one cannot lift the head.
    lean: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct NeckState {
    /// Radians that it is raised by, to clear the ground.
    pub raised: f32,
}

impl Neck {
    /// `None` if the body has no neck.
    pub fn new(skeleton: &Skeleton, body: &BodyBones) -> Result<Option<Self>, BodyError> {
        let Some(&first) = body.neck.first() else { return Ok(None) };
        let base = skeleton.at(first);
        let chin = body.chin;
        let length = chin.distance(base);
        let ahead = -(chin - base).normalize_or_zero().z;
        Ok(Some(Self {
            carrier: chain_carrier(skeleton, &body.neck)?,
            bones: body.neck.clone(),
            base,
            chin,
            // A chin that was modelled low is not lifted off level ground.
            clearance: (TUNING.clearance * length).min(0.5 * chin.y).max(0.0),
            lean: if chin.y > TUNING.max_chin_height * length { 0.0 } else { ahead.max(0.0) },
        }))
    }

    pub fn pose(
        &self,
        state: &mut NeckState,
        targets: &BodyTargets,
        probe: &mut BodyProbe<impl World>,
        pose: &mut Pose,
    ) {
        let chest = pose.movement(self.carrier);
        let head = chest.rotation.lerp(rotation_by(targets.gaze), TUNING.steadiness);
        self.bend(chest.rotation, head, targets.nod, 0.0, pose);
        if self.lean > 0.0 {
            let chin = pose.movement(self.bones[self.bones.len() - 1]).point(self.chin);
            let needed = self.raise_needed(chest.point(self.base), chin, probe);
            let half_life =
                if needed > state.raised { TUNING.raise_half_life } else { TUNING.lower_half_life };
            state.raised += (needed - state.raised) * approach(half_life, probe.delta);
            if state.raised < 1e-4 {
                state.raised = 0.0;
            }
        }
        if state.raised > 0.0 {
            self.bend(chest.rotation, head, targets.nod, state.raised, pose);
        }
    }

    fn bend(&self, chest: Quat, head: Quat, nod: f32, raised: f32, pose: &mut Pose) {
        let count = self.bones.len() as f32;
        for (index, &bone) in self.bones.iter().enumerate() {
            let along = (index + 1) as f32 / count;
            // The head stays level as the neck nods under it.
            let nod = if along < 1.0 { nod * self.lean } else { 0.0 };
            let pitch = rotation_by(Vec3::X * (raised - nod));
            pose.set_rotation_from_rest(bone, pitch * chest.lerp(head, along));
        }
    }

    /// The pitch about `base` that takes the chin clear of what is under it or just ahead.
    fn raise_needed(&self, base: Vec3, chin: Vec3, probe: &mut BodyProbe<impl World>) -> f32 {
        let to_chin = chin - base;
        let length = to_chin.length();
        let ray_end = chin + Vec3::new(0.0, -self.clearance, -TUNING.look_ahead * length);
        let Some(hit) = probe.cast(base, ray_end) else { return 0.0 };
        let to_ground = probe.root.local_point(hit.point) - base;
        let normal = probe.root.rotation.conjugate() * hit.normal;

        let ahead_of_chin = (ray_end - base).with_y(to_chin.y);
        let depth = self.clearance + (to_ground - ahead_of_chin).dot(normal);
        let over_plane = depth / (length * self.lean.max(TUNING.min_lean));
        // The point that was hit may be an edge, which the chin has to pass over.
        let pitch_of = |line: Vec3| line.y.atan2(-line.z);
        let over_edge = pitch_of(to_ground + Vec3::Y * self.clearance) - pitch_of(to_chin);
        over_plane.max(over_edge).clamp(0.0, TUNING.max_raise)
    }
}

impl Plausible for NeckState {
    fn is_plausible(&self) -> bool {
        plausible!(Share(self.raised))
    }
}
