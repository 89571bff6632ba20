//! Keeps the head steady on a moving chest, and its chin out of the ground.
//!
//! The neck's bones blend evenly from the chest's rotation to the head's. One ray from the neck's base
//! to just past the chin finds how far the whole neck must be raised.

use super::carriage::Carriage;
use super::error::{BodyError, chain_carrier};
use super::probe::BodyProbe;
use super::targets::BodyTargets;
use crate::base::math::{approach, lerp, rotation_by};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::pose::Pose;
use crate::rig::{BodyBones, BonePoint, Skeleton};
use crate::{Transform, World};
use glam::{Vec2, Vec3};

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
    /// The fraction of its gap that a chin keeps while it grazes or sleeps.
    lowered_clearance: f32,
    /// The steepest that a lowered neck points down, in radians.
    max_neck_drop: f32,
    /// The same for a sleeping one.
    max_sleeping_neck_drop: f32,
    /// How steeply a grazing head points down, from its joint to the chin.
    grazing_head_drop: f32,
    /// The same for a sleeping one.
    sleeping_head_drop: f32,
    /// The fraction of a neck's lowering that its first bone makes. The last makes as much more.
    base_bend: f32,
    /// The most that it is lowered under a roof, in radians.
    max_duck: f32,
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
    lowered_clearance: 0.15,
    max_neck_drop: 1.15,
    max_sleeping_neck_drop: 0.55,
    grazing_head_drop: 1.25,
    sleeping_head_drop: 0.45,
    base_bend: 0.85,
    max_duck: 1.2,
};

#[derive(Clone, Debug)]
pub(super) struct Neck {
    /// The bone that it hangs from.
    carrier: usize,
    /// The head is last.
    bones: Vec<usize>,
    /// Where it starts, at rest.
    base: Vec3,
    /// Where the head starts, at rest.
    poll: Vec3,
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
            poll: skeleton.at(body.neck[body.neck.len() - 1]),
            chin,
            // A chin that was modelled low is not lifted off level ground.
            clearance: (TUNING.clearance * length).min(0.5 * chin.y).max(0.0),
            lean: if chin.y > TUNING.max_chin_height * length { 0.0 } else { ahead.max(0.0) },
        }))
    }

    fn base_bone(&self) -> usize {
        self.bones[0]
    }

    pub fn chin(&self) -> BonePoint {
        BonePoint { bone: self.head_bone(), position: self.chin }
    }

    /// How far the chin is over level ground with the neck all the way down.
    pub fn grazing_gap(&self) -> f32 {
        self.base.y
            - self.base.distance(self.poll) * TUNING.max_neck_drop.sin()
            - self.poll.distance(self.chin) * TUNING.grazing_head_drop.sin()
    }

    pub fn pose(&self, targets: &BodyTargets, carriage: Option<&Carriage>, pose: &mut Pose) {
        // What the chest does besides its carriage.
        let chest = pose.movement(self.carrier).rotation
            * Carriage::turn_of(carriage, self.carrier).conjugate();
        let steadiness = TUNING.steadiness * (1.0 - targets.head_follow);
        let head = chest.lerp(rotation_by(targets.gaze), steadiness) * rotation_by(targets.look);
        let count = self.bones.len() as f32;
        for (index, &bone) in self.bones.iter().enumerate() {
            let along = (index + 1) as f32 / count;
            // The head stays level as the neck nods under it.
            let nod = if along < 1.0 { targets.nod * self.lean } else { 0.0 };
            let own = rotation_by(Vec3::NEG_X * nod) * chest.lerp(head, along);
            pose.set_rotation_from_rest(bone, own * Carriage::turn_of(carriage, bone));
        }
        if targets.graze + targets.sleep > 0.0 {
            self.lower(targets, pose);
        }
    }

    /// Takes the chin toward the ground that the creature stands on, to graze or to sleep.
    fn lower(&self, targets: &BodyTargets, pose: &mut Pose) {
        let weight = (targets.graze + targets.sleep).min(1.0);
        let head_drop =
            lerp(TUNING.grazing_head_drop, TUNING.sleeping_head_drop, targets.sleep / weight);
        let head = pose.movement(self.head_bone());
        let into_ground = targets.ground.inverse();
        let [base, poll, chin] = [
            pose.transform(self.base_bone()).position,
            head.point(self.poll),
            head.point(self.chin),
        ]
        .map(|point| into_ground.point(point));
        let rise_of =
            |line: Vec3| line.y.atan2(Vec2::new(line.x, line.z).length().copysign(-line.z));
        let poll_height =
            TUNING.lowered_clearance * self.clearance + poll.distance(chin) * head_drop.sin();
        let sine = (poll_height - base.y) / base.distance(poll).max(1e-6);
        let max_drop =
            lerp(TUNING.max_neck_drop, TUNING.max_sleeping_neck_drop, targets.sleep / weight);
        let wanted_rise = sine.clamp(-max_drop.sin(), 1.0).asin();
        let neck_pitch = (wanted_rise - rise_of(poll - base)).min(0.0) * weight;
        let head_pitch = (-head_drop - rise_of(chin - poll)) * weight;

        let axis =
            (chin - base).cross(Vec3::Y).try_normalize().filter(|it| it.x > 0.0).unwrap_or(Vec3::X);
        let axis = targets.ground.rotation * axis;
        let last = self.bones.len() - 1;
        let mut applied = 0.0;
        for (index, &bone) in self.bones.iter().enumerate() {
            let along = if last > 1 { index as f32 / (last - 1) as f32 } else { 0.5 };
            let bend = lerp(TUNING.base_bend, 2.0 - TUNING.base_bend, along);
            let pitch = if index == last { head_pitch } else { neck_pitch * bend };
            pose.rotate(bone, rotation_by(axis * (pitch - applied)));
            applied = pitch;
        }
    }

    /// Lowers the neck until the point of the head that is at `crown` at rest is under `ceiling`.
    pub fn duck(&self, ceiling: f32, crown: Vec3, pose: &mut Pose) {
        let base = pose.transform(self.base_bone()).position;
        let to_crown = pose.movement(self.head_bone()).point(crown) - base;
        let length = Vec2::new(to_crown.y, to_crown.z).length().max(1e-6);
        if base.y + to_crown.y > ceiling {
            let wanted = ((ceiling - base.y) / length).clamp(-1.0, 1.0).asin();
            let angle = (to_crown.y.atan2(-to_crown.z) - wanted).clamp(0.0, TUNING.max_duck);
            pose.rotate(self.base_bone(), rotation_by(Vec3::NEG_X * angle));
        }
    }

    /// Raises the neck until none of these points of the head at rest is under the `ground`. A broad head
    /// touches that with its cheek or its brow before its chin.
    pub fn rest_on(&self, ground: &Transform, head: &[Vec3], pose: &mut Pose) {
        let base = ground.local_point(pose.transform(self.base_bone()).position);
        let onto_ground = ground.inverse() * pose.movement(self.head_bone());
        let raise_for = |&point: &Vec3| {
            let line = onto_ground.point(point) - base;
            if base.y + line.y >= 0.0 {
                return 0.0;
            }
            let length = Vec2::new(line.y, line.z).length().max(1e-6);
            (-base.y / length).clamp(-1.0, 1.0).asin() - line.y.atan2(-line.z)
        };
        let angle = head.iter().map(raise_for).fold(0.0, f32::max).min(TUNING.max_raise);
        if angle > 0.0 && self.lean > 0.0 {
            pose.rotate(self.base_bone(), rotation_by(ground.rotation * Vec3::X * angle));
        }
    }

    /// Raises the whole neck by as much as keeps the chin out of the ground.
    pub fn keep_off_ground(
        &self,
        state: &mut NeckState,
        targets: &BodyTargets,
        probe: &mut BodyProbe<impl World>,
        pose: &mut Pose,
    ) {
        if self.lean > 0.0 {
            let base = pose.transform(self.base_bone()).position;
            let chin = pose.movement(self.head_bone()).point(self.chin);
            let lowered = (targets.graze + targets.sleep + targets.acting).min(1.0);
            let needed = self.raise_needed(base, chin, lowered, probe);
            let half_life =
                if needed > state.raised { TUNING.raise_half_life } else { TUNING.lower_half_life };
            state.raised += (needed - state.raised) * approach(half_life, probe.delta);
            if state.raised < 1e-4 {
                state.raised = 0.0;
            }
        }
        if state.raised > 0.0 {
            pose.rotate(self.base_bone(), rotation_by(Vec3::X * state.raised));
        }
    }

    pub fn head_bone(&self) -> usize {
        self.bones[self.bones.len() - 1]
    }

    /// The pitch about `base` that takes the chin clear of what is under it or just ahead. `lowered`
    /// says how far it is meant to be at the ground, from 0 to 1.
    fn raise_needed(
        &self,
        base: Vec3,
        chin: Vec3,
        lowered: f32,
        probe: &mut BodyProbe<impl World>,
    ) -> f32 {
        let clearance = self.clearance * lerp(1.0, TUNING.lowered_clearance, lowered);
        let look_ahead = TUNING.look_ahead * (1.0 - lowered);
        let to_chin = chin - base;
        let length = to_chin.length();
        let ray_end = chin + Vec3::new(0.0, -clearance, -look_ahead * length);
        let Some(hit) = probe.cast(base, ray_end) else { return 0.0 };
        let to_ground = probe.root.local_point(hit.point) - base;
        let normal = probe.root.rotation.conjugate() * hit.normal;

        let ahead_of_chin = (ray_end - base).with_y(to_chin.y);
        let depth = clearance + (to_ground - ahead_of_chin).dot(normal);
        let over_plane = depth / (length * self.lean.max(TUNING.min_lean));
        // The point that was hit may be an edge, which the chin has to pass over.
        let pitch_of = |line: Vec3| line.y.atan2(-line.z);
        let over_edge = pitch_of(to_ground + Vec3::Y * clearance) - pitch_of(to_chin);
        over_plane.max(over_edge).clamp(0.0, TUNING.max_raise)
    }
}

impl Plausible for NeckState {
    fn is_plausible(&self) -> bool {
        plausible!(Share(self.raised))
    }
}
