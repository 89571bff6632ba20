//! One foot as the clip has it. Lengths are in L.

use super::travel::{STILL, Ticks};
use super::{GroundSettings, Stand};
use crate::rig::GroundedLeg;
use crate::{Bones, Hit, Pose};
use glam::{Quat, Vec3};

pub(super) const ANKLE: usize = 0;
pub(super) const TOE: usize = 1;
/// The toe takes the weight once the heel is this much farther off the ground.
const HEEL_OFF: f32 = 0.01;
const BURIED: f32 = 0.07;
/// The most of its length that a leg spans, unless the clip has it straighter.
const STRETCH: f32 = 0.985;
/// The least cosine of a slope that a height is worked out on.
pub(super) const STEEPEST: f32 = 0.1;

/// In this frame, in world space.
#[derive(Clone, Copy)]
pub(super) struct ClipFoot<'a> {
    pub settings: &'a GroundSettings,
    pub delta: f32,
    /// The model's up and origin.
    pub up: Vec3,
    pub origin: Vec3,
    pub ankle: Pose,
    pub hip: Vec3,
    pub length: f32,
    /// The farthest that the ankle may be from the hip.
    pub reach: f32,
    /// Ankle and toe, and their heights in the rest pose.
    pub points: [Vec3; 2],
    pub heights: [f32; 2],
    /// How far the foot is off the clip's ground, and which point is lowest.
    pub lift: f32,
    pub pivot: usize,
    /// Whether the clip has it far under its ground, and so says nothing of how it travels.
    pub is_buried: bool,
}

impl<'a> ClipFoot<'a> {
    pub fn read(
        leg: &GroundedLeg,
        stand: &Stand,
        settings: &'a GroundSettings,
        delta: f32,
        bones: &impl Bones,
    ) -> Self {
        let (up, origin) = (stand.model.up(), stand.model.position);
        let in_world =
            |pose: Pose| stand.skeleton * Pose { position: pose.position * stand.scale, ..pose };
        let ankle = in_world(bones.pose(leg.limb.joints[2]));
        let (hip, length) = leg.limb.extent(bones);
        let (hip, length) = (stand.skeleton.point(hip * stand.scale), length * stand.scale);
        let (toe, toe_height) =
            leg.toe.map_or((ankle.position, leg.ankle_height), |(bone, height)| {
                (in_world(bones.pose(bone)).position, height)
            });
        let points = [ankle.position, toe];
        let heights = [leg.ankle_height, toe_height].map(|height| height * stand.scale);
        let lifts = [ANKLE, TOE].map(|index| (points[index] - origin).dot(up) - heights[index]);
        let lift = lifts[ANKLE].min(lifts[TOE]).max(0.0);
        let pivot = if lifts[ANKLE] > lifts[TOE] + HEEL_OFF * length { TOE } else { ANKLE };
        let reach = (STRETCH * length).max(hip.distance(ankle.position));
        Self {
            settings,
            delta,
            up,
            origin,
            ankle,
            hip,
            length,
            reach,
            points,
            heights,
            lift,
            is_buried: lifts[pivot] < -BURIED * length,
            pivot,
        }
    }

    /// Moves the foot, and leaves the hip.
    pub fn shift(&mut self, by: Vec3) {
        self.points = self.points.map(|point| point + by);
        self.ankle.position += by;
        self.lift += by.dot(self.up).max(0.0);
    }

    /// Moves the whole leg, about an upright axis.
    pub fn turn(&mut self, by: &Pose) {
        self.points = self.points.map(|point| by.point(point));
        (self.ankle, self.hip) = (*by * self.ankle, by.point(self.hip));
    }

    pub fn middle(&self) -> Vec3 {
        self.points[ANKLE].midpoint(self.points[TOE])
    }

    /// Ankle and toe, with the sole turned.
    pub fn turned(&self, turn: Quat) -> [Vec3; 2] {
        let under = self.ankle.position - self.up * self.heights[ANKLE];
        self.points.map(|point| under + turn * (point - under))
    }

    pub fn is_gentle(&self, hit: &Hit) -> bool {
        hit.normal.dot(self.up) >= self.settings.max_slope.cos() - 1e-3
    }

    /// How far `point` must rise, to keep the height over `hit` that it has over the clip's ground.
    pub fn rise_over(&self, index: usize, point: Vec3, hit: &Hit) -> f32 {
        let is_tilted = hit.normal != self.up && self.is_gentle(hit);
        let normal = if is_tilted { hit.normal } else { self.up };
        (self.heights[index] + self.lift - (point - hit.point).dot(normal))
            / normal.dot(self.up).max(STEEPEST)
    }
}

/// How the clip moves a foot against the model.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClipMotion {
    /// Ankle and toe in the model's space, when they last moved.
    last: Option<[Vec3; 2]>,
    ticks: Ticks,
    /// Of the foot's lowest point along the ground, in the model's axes. `None` in the first frame.
    pub velocity: Option<Vec3>,
    /// How far the foot was off the clip's ground as that move began, and is now.
    pub lifts: [f32; 2],
}

impl ClipMotion {
    pub fn follow(&mut self, foot: &ClipFoot, model: &Pose) {
        let now = foot.points.map(|point| model.local_point(point));
        let Some(last) = self.last else {
            return (self.last, self.lifts) = (Some(now), [foot.lift; 2]);
        };
        let moved = now[foot.pivot] - last[foot.pivot];
        let rounding = STILL * foot.length + 2.0 * f32::EPSILON * foot.origin.abs().max_element();
        if let Some(span) = self.ticks.span(moved.length() > rounding, foot.delta) {
            self.lifts = [self.lifts[1], if foot.is_buried { f32::MAX } else { foot.lift }];
            (self.last, self.velocity) = (Some(now), Some(moved.with_y(0.0) / span));
        }
    }
}
