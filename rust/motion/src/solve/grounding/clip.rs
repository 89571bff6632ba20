//! One foot as the clip has it, and how the clip moves it.

use super::input::{CharacterPlacement, GroundSettings};
use super::move_timer::{MoveTimer, rounding_error};
use crate::rig::GroundedLeg;
use crate::{Hit, Pose, Transform};
use glam::{Quat, Vec3};

/// The ankle's index in [`FootPoints`].
pub(super) const ANKLE: usize = 0;
/// The toe's index in [`FootPoints`].
pub(super) const TOE: usize = 1;

/// The positions of the ankle and the toe. A foot with no toe bone has the ankle's twice.
pub(super) type FootPoints = [Vec3; 2];

/// A foot that is lower than this over the clip's ground is touching it, in L.
pub(super) const CONTACT_HEIGHT: f32 = 0.035;
/// The least cosine of a slope that a height is computed with, which keeps a wall's height finite.
pub(super) const MIN_SLOPE_COSINE: f32 = 0.1;

struct Tuning {
    /// The toe takes the weight once the heel is this much farther off the ground, in L.
    heel_off_height: f32,
    /// A foot that is this far under the clip's ground is buried, in L.
    buried_depth: f32,
    /// The largest fraction of its length that a leg spans, unless the clip has it straighter.
    max_extension: f32,
}

const TUNING: Tuning = Tuning { heel_off_height: 0.01, buried_depth: 0.07, max_extension: 0.985 };

/// One foot in this frame, in world space and metres, with what is needed to fit it to the ground.
#[derive(Clone, Copy)]
pub(super) struct ClipFoot<'a> {
    pub settings: &'a GroundSettings,
    /// The frame's time, in seconds.
    pub delta: f32,
    /// The model's up.
    pub up: Vec3,
    /// The model's origin.
    pub origin: Vec3,
    pub ankle: Transform,
    pub hip: Vec3,
    /// L, in metres.
    pub leg_length: f32,
    /// The farthest that the ankle may be from the hip.
    pub reach: f32,
    pub points: FootPoints,
    /// The heights of `points` over the ground in the rest pose.
    rest_heights: [f32; 2],
    /// How far the foot is off the clip's ground.
    pub lift: f32,
    /// Which of `points` bears the weight: [`ANKLE`] or [`TOE`].
    pub pivot: usize,
    /// Whether the clip has it far under its ground, and so says nothing of how it travels.
    is_buried: bool,
}

impl<'a> ClipFoot<'a> {
    /// Reads a leg from the pose that the clip has left.
    pub fn read(
        leg: &GroundedLeg,
        placement: &CharacterPlacement,
        settings: &'a GroundSettings,
        delta: f32,
        pose: &Pose,
    ) -> Self {
        let up = placement.model.up();
        let origin = placement.model.position;
        let (hip, leg_length) = leg.limb.root_and_length(pose);
        let hip = placement.world_point(hip);
        let leg_length = leg_length * placement.scale;
        let ankle = placement.world_pose(pose.transform(leg.limb.joints[2]));
        let (toe, toe_height) = match leg.toe {
            Some(toe) => (placement.world_pose(pose.transform(toe.bone)).position, toe.height),
            None => (ankle.position, leg.ankle_height),
        };
        let points = [ankle.position, toe];
        let rest_heights = [leg.ankle_height * placement.scale, toe_height * placement.scale];
        let lifts =
            [ANKLE, TOE].map(|point| (points[point] - origin).dot(up) - rest_heights[point]);
        let is_heel_off = lifts[ANKLE] > lifts[TOE] + TUNING.heel_off_height * leg_length;
        let pivot = if is_heel_off { TOE } else { ANKLE };
        Self {
            settings,
            delta,
            up,
            origin,
            ankle,
            hip,
            leg_length,
            reach: (TUNING.max_extension * leg_length).max(hip.distance(ankle.position)),
            points,
            rest_heights,
            lift: lifts[ANKLE].min(lifts[TOE]).max(0.0),
            pivot,
            is_buried: lifts[pivot] < -TUNING.buried_depth * leg_length,
        }
    }

    /// The same foot, with other settings.
    #[inline]
    pub fn with_settings(&self, settings: &'a GroundSettings) -> Self {
        Self { settings, ..*self }
    }

    /// Moves the foot, and leaves the hip.
    pub fn shift(&mut self, offset: Vec3) {
        self.points = self.points.map(|point| point + offset);
        self.ankle.position += offset;
        self.lift += offset.dot(self.up).max(0.0);
    }

    /// Takes the ankle `weight` of the way to another pose, which is kept above the floor.
    pub fn blend_to(&mut self, ankle: &Transform, weight: f32) {
        let sunk = self.signed_lift().min(0.0) * (1.0 - weight);
        let ankle = self.ankle.lerp(ankle, weight);
        self.points = [ankle.position, ankle.point(self.ankle.local_point(self.points[TOE]))];
        self.ankle = ankle;
        self.shift(self.up * (sunk - self.signed_lift()).max(0.0));
        self.lift = self.signed_lift().max(0.0);
    }

    fn signed_lift(&self) -> f32 {
        let lift_of = |point: usize| {
            (self.points[point] - self.origin).dot(self.up) - self.rest_heights[point]
        };
        lift_of(ANKLE).min(lift_of(TOE))
    }

    /// Rotates the whole leg. The axis must be upright, so that heights do not change.
    pub fn rotate_leg(&mut self, rotation: &Transform) {
        self.points = self.points.map(|point| rotation.point(point));
        self.ankle = *rotation * self.ankle;
        self.hip = rotation.point(self.hip);
    }

    /// Halfway from the ankle to the toe.
    pub fn middle(&self) -> Vec3 {
        self.points[ANKLE].midpoint(self.points[TOE])
    }

    /// The height of the clip's ground.
    #[inline]
    pub fn floor_height(&self) -> f32 {
        self.origin.dot(self.up)
    }

    /// The farthest that the foot is held from the clip's place, in metres.
    #[inline]
    pub fn max_offset(&self) -> f32 {
        self.settings.lock_distance * self.leg_length
    }

    /// The ankle and the toe, rotated about the point of the sole that is under the ankle.
    pub fn rotated_points(&self, rotation: Quat) -> FootPoints {
        let sole = self.ankle.position - self.up * self.rest_heights[ANKLE];
        self.points.map(|point| sole + rotation * (point - sole))
    }

    /// Whether the ground at `hit` is gentle enough for a sole to lie flat on it.
    pub fn can_lie_on(&self, hit: &Hit) -> bool {
        hit.normal.dot(self.up) >= self.settings.max_slope.cos() - 1e-3
    }

    /// How far the [`ANKLE`] or the [`TOE`] must rise from `position`, to have the height over `hit`
    /// that it has over the clip's ground.
    pub fn rise_over(&self, point: usize, position: Vec3, hit: &Hit) -> f32 {
        let is_tilted = hit.normal != self.up && self.can_lie_on(hit);
        let normal = if is_tilted { hit.normal } else { self.up };
        let missing = self.rest_heights[point] + self.lift - (position - hit.point).dot(normal);
        missing / normal.dot(self.up).max(MIN_SLOPE_COSINE)
    }
}

/// How the clip moves a foot relative to the model.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClipFootMotion {
    /// The foot in the model's space, when it last moved.
    last_points: Option<FootPoints>,
    timer: MoveTimer,
    /// The pivot's horizontal velocity, in the model's axes. `None` in the first frame.
    pub velocity: Option<Vec3>,
    /// How far the foot was off the clip's ground as its last move began.
    pub start_lift: f32,
    /// The same as that move ended. A buried foot counts as far off the ground.
    pub end_lift: f32,
}

impl ClipFootMotion {
    /// Measures this frame's movement.
    pub fn update(&mut self, foot: &ClipFoot, model: &Transform) {
        let points = foot.points.map(|point| model.local_point(point));
        let Some(last_points) = self.last_points else {
            self.last_points = Some(points);
            self.start_lift = foot.lift;
            self.end_lift = foot.lift;
            return;
        };
        let moved = points[foot.pivot] - last_points[foot.pivot];
        let has_moved = moved.length() > rounding_error(foot.leg_length, foot.origin);
        if let Some(duration) = self.timer.advance(has_moved, foot.delta) {
            self.start_lift = self.end_lift;
            self.end_lift = if foot.is_buried { f32::MAX } else { foot.lift };
            self.last_points = Some(points);
            self.velocity = Some(moved.with_y(0.0) / duration);
        }
    }
}
