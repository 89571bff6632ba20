//! Points an eye that a chain of bones carries at a target, in the skeleton's space.
//!
//! The chain rotates in yaw and pitch about the character's axes, which keeps the clip's roll. Each
//! joint takes its fraction of the rotation. That moves the eye, so the rest is measured again at
//! every joint, and the last one takes exactly what remains.

use super::bearing::{
    BearingTerms, bearing_from_terms, bearings_from_terms, line_of_sight, rotation_facing,
    terms_of, unwrap_angle,
};
use super::follower::{FollowParams, TargetFollower, TargetTracking};
use crate::base::math::{eased, rotation_by, scaled_axis_between, smoothstep};
use crate::rig::{LookJoint, LookRig};
use crate::{Pose, Transform};
use glam::{Quat, Vec2, Vec3, Vec4};
use std::f32::consts::{FRAC_PI_2, PI};

struct Tuning {
    /// How far past a limit the followed point may go, in radians, to allow for parallax.
    limit_slack: f32,
    /// The followed point is at least this many times as far from the last joint as the eye is.
    min_eye_distances: f32,
    /// It is also at least this many times as far from it as the first joint is.
    min_chain_lengths: f32,
    /// The pitch from which the followed yaw starts to replace the measured one, in radians.
    zenith_start: f32,
    /// The pitch at which it has replaced it, in radians.
    zenith_end: f32,
    /// The sine of the pitch from which the eye's up starts to count in its yaw.
    steep_sine: f32,
    /// The last joint's final correction fades out as limits hold the look back by this many radians.
    correction_range: f32,
    /// A weight that is this near to 0 or 1 has finished fading.
    weight_epsilon: f32,
}

const TUNING: Tuning = Tuning {
    limit_slack: 0.35,
    min_eye_distances: 1.15,
    min_chain_lengths: 2.0,
    zenith_start: 1.1,
    zenith_end: 1.4,
    steep_sine: 0.9,
    correction_range: 0.2,
    weight_epsilon: 1e-3,
};

/// How a look behaves. Angles are in radians, and all values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookSettings {
    /// The largest rotation from the clip's pose, to either side. With π, a single joint spins freely.
    pub max_yaw: f32,
    /// The largest rotation from the clip's pose, up or down.
    pub max_pitch: f32,
    /// How far to the left of the target, and above it, to point instead.
    pub offset: Vec2,
    /// Seconds in which half the gap to a target that has moved is closed.
    pub half_life: f32,
    /// The fastest rotation, in rad/s.
    pub max_speed: f32,
    /// Seconds in which half of the rotation fades as a target goes or comes.
    pub fade_half_life: f32,
    /// Which of the target's movements are followed with no lag.
    pub tracking: TargetTracking,
}

impl Default for LookSettings {
    fn default() -> Self {
        Self {
            max_yaw: FRAC_PI_2,
            max_pitch: 70f32.to_radians(),
            offset: Vec2::ZERO,
            half_life: 0.05,
            max_speed: 360f32.to_radians(),
            fade_half_life: 0.08,
            tracking: TargetTracking::default(),
        }
    }
}

/// What a look remembers between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    follower: Option<TargetFollower>,
    /// Eases between 0 and 1 as a target comes and goes. `None` in the first frame, which needs no fade.
    weight: Option<f32>,
    /// The whole chain's yaw and pitch from the clip in the last frame, at full weight.
    angles: Option<Vec2>,
}

impl Look {
    /// Rotates the rig so that the −Z of `eye`, or else the last joint itself, points at `target`.
    /// With no target the rotation fades out. A `delta` of zero gives the same pose again, and so does
    /// one that is negative or NaN.
    pub fn solve(
        &mut self,
        rig: &LookRig,
        eye: Option<Transform>,
        target: Option<Vec3>,
        settings: &LookSettings,
        delta: f32,
        pose: &mut Pose,
    ) {
        let delta = delta.max(0.0);
        let Some(&LookJoint { bone: first_joint, .. }) = rig.joints.first() else { return };
        let Some(&LookJoint { bone: last_joint, .. }) = rig.joints.last() else { return };
        let body = rig.body;
        let last_pose = pose.transform(last_joint);
        let mut pivot = last_pose.position;
        let joint_as_eye = Transform { rotation: last_pose.rotation * rig.forward, ..last_pose };
        let mut eye = eye.unwrap_or(joint_as_eye);
        let target = target.filter(|target| (*target - pivot).length().is_finite());
        // A chain cannot spin like a turret, as its joints would wind up.
        let spins = settings.max_yaw > PI - 1e-3 && first_joint == last_joint;
        let max_yaw = if spins { f32::INFINITY } else { settings.max_yaw };
        let limit = Vec2::new(max_yaw, settings.max_pitch);

        let weight = self.advance_weight(target.is_some(), settings, delta);
        if let Some(target) = target {
            let chain_length = pose.transform(first_joint).position.distance(pivot);
            let params = follow_params(body, &eye, pivot, chain_length, limit, settings);
            self.follower = Some(TargetFollower::follow(self.follower, target, &params, delta));
        }
        let Some(follower) = self.follower else { return };
        let point = follower.point(settings.offset, body);
        let clip_yaw = follower.rest_yaw + settings.offset.x;
        let followed_yaw = follower.bearing.x + settings.offset.x;

        let last_angles = self.angles;
        let max_change = settings.max_speed * delta;
        // The yaw and pitch that the joints so far have added.
        let mut applied = Vec2::ZERO;
        for &LookJoint { bone: joint, fraction } in &rig.joints {
            let sight = line_of_sight(&eye, pivot, point);
            let to_point = (point - pivot).normalize_or(Vec3::NEG_Z);
            let [mut current, mut goal] =
                bearings_from_terms(eye_terms(&eye, sight, body), terms_of(to_point, body));
            current.x = unwrap_angle(current.x, clip_yaw + applied.x);
            goal.x = unwrap_angle(goal.x, followed_yaw);
            // Near the zenith a point's yaw is all parallax, so the followed yaw stands in for it.
            let steepness = smoothstep(TUNING.zenith_start, TUNING.zenith_end, goal.y.abs());
            goal.x += (followed_yaw - goal.x) * steepness;

            let needed = applied + goal - current;
            let mut allowed = needed.clamp(-limit, limit);
            // Modifiers before this one rotate the clip too, and their speeds must not add up.
            if let Some(mut last) = last_angles {
                if spins {
                    last.x = unwrap_angle(last.x, allowed.x);
                }
                allowed = last + (allowed - last).clamp_length_max(max_change);
            }
            self.angles = Some(allowed);

            let is_last = joint == last_joint;
            let step =
                if is_last { allowed * weight - applied } else { allowed * (weight * fraction) };
            let from_current = rotation_facing(current, body).conjugate();
            let mut rotation = rotation_facing(current + step, body) * from_current;
            if is_last {
                // Removes the error that yaw and pitch leave, unless a limit holds the look back.
                let held_back = (needed - allowed).length();
                let freedom = 1.0 - smoothstep(0.0, TUNING.correction_range, held_back);
                let final_sight = (rotation_facing(goal, body) * from_current * sight).normalize();
                let error = scaled_axis_between(final_sight, to_point);
                rotation = rotation_by(error * (weight * freedom)) * rotation;
            }

            let movement = Transform::about(pose.transform(joint).position, rotation.normalize());
            pose.rotate(joint, movement.rotation);
            eye = movement * eye;
            pivot = movement.point(pivot);
            applied += step;
        }
    }

    /// Eases the weight toward 1 or 0, and returns it. The target is forgotten once it has faded out.
    fn advance_weight(&mut self, has_target: bool, settings: &LookSettings, delta: f32) -> f32 {
        let goal = if has_target { 1.0 } else { 0.0 };
        let mut weight = self.weight.unwrap_or(goal);
        // At this rate even the widest rotation fades within the speed limit.
        let widest_angle = Vec2::new(settings.max_yaw, settings.max_pitch).length().max(1e-3);
        let max_change = settings.max_speed * delta / widest_angle;
        let change = (goal - weight) * eased(settings.fade_half_life, delta);
        weight += change.clamp(-max_change, max_change);
        if (goal - weight).abs() < TUNING.weight_epsilon {
            weight = goal;
        }
        if weight == 0.0 && !has_target {
            self.follower = None;
            self.angles = None;
        }
        self.weight = Some(weight);
        weight
    }
}

/// How to follow a target from `pivot`, the last joint. `eye` is as the clip has it.
#[inline]
fn follow_params(
    body: Quat,
    eye: &Transform,
    pivot: Vec3,
    chain_length: f32,
    limit: Vec2,
    settings: &LookSettings,
) -> FollowParams {
    let clip_bearing = bearing_from_terms(eye_terms(eye, eye.rotation * Vec3::NEG_Z, body));
    let past_eye = TUNING.min_eye_distances * eye.position.distance(pivot);
    let past_chain = TUNING.min_chain_lengths * chain_length;
    FollowParams {
        body,
        pivot,
        rest: clip_bearing - settings.offset,
        range: limit + TUNING.limit_slack,
        min_distance: past_eye.max(past_chain).max(1e-4),
        half_life: settings.half_life,
        max_speed: settings.max_speed,
        tracking: settings.tracking,
    }
}

/// The terms of an eye's line of `sight`. A steep line has no clear yaw, so there the eye's own up
/// tells the direction in which it faces.
#[inline]
fn eye_terms(eye: &Transform, sight: Vec3, body: Quat) -> BearingTerms {
    let pitch_sine = sight.dot(body * Vec3::Y);
    let steepness = smoothstep(TUNING.steep_sine, 1.0, pitch_sine.abs());
    let forward_hint = eye.up() * (-pitch_sine * steepness);
    let local_sight = body.conjugate() * sight;
    let ahead = (body.conjugate() * (sight + forward_hint)).with_y(0.0).normalize_or(Vec3::NEG_Z);
    Vec4::new(-ahead.x, -ahead.z, pitch_sine, local_sight.dot(ahead))
}
