//! Keeps the head steady on a moving chest, and its chin out of the ground.

use super::{BodyError, Carriage, Surroundings, chain_carrier};
use crate::World;
use crate::base::math::{approach, rotation_by};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::pose::PoseBuffer;
use crate::rig::{BodyBones, Skeleton};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// The share of the chest's turn that the head is spared.
const STEADINESS: f32 = 0.85;
/// In lengths of the neck and head: the gap kept under the chin, and how far ahead ground is felt.
const CLEARANCE: f32 = 0.12;
const FORESIGHT: f32 = 0.25;
/// The most that the neck is raised over an obstacle, in radians.
const HIGHEST: f32 = 1.2;
/// Seconds in which it closes half the gap: on the way up, and on the way down.
const HALF_LIVES: (f32, f32) = (0.025, 0.2);

#[derive(Clone, Debug)]
pub(super) struct Neck {
    carrier: usize,
    /// The head is last.
    bones: Vec<usize>,
    base: Vec3,
    chin: Vec3,
    clearance: f32,
    /// How far the neck leans forward, from 0 to 1. An upright one cannot lift the head.
    lean: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NeckState {
    /// Radians that it is raised by, to clear the ground.
    raised: f32,
}

impl Neck {
    pub fn new(skeleton: &Skeleton, body: &BodyBones) -> Result<Option<Self>, BodyError> {
        let Some(&first) = body.neck.first() else { return Ok(None) };
        let (base, chin) = (skeleton.at(first), body.chin);
        let ahead = -(chin - base).normalize_or_zero().z;
        Ok(Some(Self {
            carrier: chain_carrier(skeleton, &body.neck)?,
            bones: body.neck.clone(),
            base,
            chin,
            // It is never lifted where it stands as it was modelled.
            clearance: (CLEARANCE * chin.distance(base)).min(0.5 * chin.y).max(0.0),
            lean: if chin.y > 4.0 * chin.distance(base) { 0.0 } else { ahead.max(0.0) },
        }))
    }

    pub fn pose(
        &self,
        state: &mut NeckState,
        carriage: &Carriage,
        around: &mut Surroundings<impl World>,
        buffer: &mut PoseBuffer,
    ) {
        let chest = buffer.movement(self.carrier);
        let head = chest.rotation.lerp(rotation_by(carriage.gaze), STEADINESS);
        self.bend(chest.rotation, head, carriage.nod, 0.0, buffer);
        if self.lean > 0.0 {
            let chin = buffer.movement(self.bones[self.bones.len() - 1]).point(self.chin);
            let needed = self.rise_needed(chest.point(self.base), chin, around);
            let half_life = if needed > state.raised { HALF_LIVES.0 } else { HALF_LIVES.1 };
            state.raised += (needed - state.raised) * approach(half_life, around.delta);
            state.raised = if state.raised < 1e-4 { 0.0 } else { state.raised };
        }
        if state.raised > 0.0 {
            self.bend(chest.rotation, head, carriage.nod, state.raised, buffer);
        }
    }

    fn bend(&self, chest: Quat, head: Quat, nod: f32, raised: f32, buffer: &mut PoseBuffer) {
        let count = self.bones.len() as f32;
        for (index, &bone) in self.bones.iter().enumerate() {
            let share = (index + 1) as f32 / count;
            // The head stays level as the neck nods under it.
            let nod = if share < 1.0 { nod * self.lean } else { 0.0 };
            buffer.set(bone, rotation_by(Vec3::X * (raised - nod)) * chest.lerp(head, share));
            buffer.settle_below(bone);
        }
    }

    /// The pitch about `base` that takes the chin clear of what is under it or just ahead.
    fn rise_needed(&self, base: Vec3, chin: Vec3, around: &mut Surroundings<impl World>) -> f32 {
        let (line, length) = (chin - base, chin.distance(base));
        let end = chin + Vec3::new(0.0, -self.clearance, -FORESIGHT * length);
        let Some(hit) = around.cast(base, end) else { return 0.0 };
        // The point that was met may be an edge, which the chin has to pass over.
        let ground = around.root.local_point(hit.point) - base;
        let pitch = |line: Vec3| line.y.atan2(-line.z);
        let normal = around.root.rotation.conjugate() * hit.normal;
        let depth = self.clearance + (ground - (end - base).with_y(line.y)).dot(normal);
        let over_edge = pitch(ground + Vec3::Y * self.clearance) - pitch(line);
        (depth / (length * self.lean.max(0.5))).max(over_edge).clamp(0.0, HIGHEST)
    }
}

impl Plausible for NeckState {
    fn is_plausible(&self) -> bool {
        plausible!(Share(self.raised))
    }
}
