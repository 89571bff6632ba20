//! Points something that a chain of bones carries at a target.

use super::bearing::{angles, facing, line_of_sight, tangents, unwrap};
use super::pursuit::{Bounds, Pursuit, Tracking};
use crate::base::math::{eased, rotation_by, smoothstep, turn_between};
use crate::rig::LookRig;
use crate::{Bones, Pose};
use glam::{Quat, Vec2, Vec3, Vec4};
use std::f32::consts::{FRAC_PI_2, PI};

/// How far past a limit the followed point may go, in radians, to allow for parallax.
const SLACK: f32 = 0.35;

/// How a look behaves. Angles are in radians, and all values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LookSettings {
    /// The largest turn from the clip's pose, to either side. With π, a single joint spins freely.
    pub max_yaw: f32,
    /// The largest turn from the clip's pose, up or down.
    pub max_pitch: f32,
    /// How far to the left of the target, and above it, to point instead.
    pub offset: Vec2,
    /// Seconds in which half the gap to a target that has moved is closed.
    pub half_life: f32,
    /// The fastest turn, in rad/s.
    pub max_speed: f32,
    /// Seconds in which half of the turn fades as a target goes or comes.
    pub fade_half_life: f32,
    #[doc(hidden)]
    pub tracking: Tracking,
}

impl Default for LookSettings {
    fn default() -> Self {
        let (max_pitch, max_speed) = (70f32.to_radians(), 360f32.to_radians());
        Self {
            max_yaw: FRAC_PI_2,
            max_pitch,
            offset: Vec2::ZERO,
            half_life: 0.05,
            max_speed,
            fade_half_life: 0.08,
            tracking: Tracking::default(),
        }
    }
}

/// What a look remembers between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pursuit: Option<Pursuit>,
    /// Fades as a target comes and goes. `None` in the first frame, which needs no fade.
    presence: Option<f32>,
    /// The last frame's turn from the clip, before fading.
    turn: Option<Vec2>,
}

impl Look {
    /// Turns the rig so that the −Z of `eye`, or else the last joint itself, points at `target`.
    /// With no target the turn fades out. A `delta` of zero gives the same pose again.
    pub fn solve(
        &mut self,
        rig: &LookRig,
        eye: Option<Pose>,
        target: Option<Vec3>,
        settings: &LookSettings,
        delta: f32,
        bones: &mut impl Bones,
    ) {
        let (Some(&(first, _)), Some(&(last, _))) = (rig.joints.first(), rig.joints.last()) else {
            return;
        };
        let carrier = bones.pose(last);
        let (body, mut pivot) = (rig.body, carrier.position);
        let mut eye =
            eye.unwrap_or(Pose { rotation: carrier.rotation * rig.forward, position: pivot });
        let target = target.filter(|target| (*target - pivot).length().is_finite());
        // A chain cannot spin like a turret, as its joints would wind up.
        let spins = settings.max_yaw > PI - 1e-3 && first == last;
        let limit =
            Vec2::new(if spins { f32::INFINITY } else { settings.max_yaw }, settings.max_pitch);
        let presence = self.fade(target.is_some(), settings, delta);
        if let Some(target) = target {
            let closest = (1.15 * eye.position.distance(pivot))
                .max(2.0 * bones.pose(first).position.distance(pivot))
                .max(1e-4);
            let rest =
                angles([heading(&eye, eye.rotation * Vec3::NEG_Z, body); 2])[0] - settings.offset;
            let LookSettings { half_life, max_speed, tracking, .. } = *settings;
            let bounds = Bounds {
                body,
                pivot,
                rest,
                range: limit + SLACK,
                closest,
                half_life,
                max_speed,
                tracking,
            };
            self.pursuit = Some(Pursuit::follow(self.pursuit, target, &bounds, delta));
        }
        let Some(pursuit) = self.pursuit else { return };
        let point = pursuit.point(settings.offset, body);
        let (start, end) =
            (pursuit.rest_yaw + settings.offset.x, pursuit.bearing.x + settings.offset.x);

        let (mut spent, last_turn) = (Vec2::ZERO, self.turn);
        for &(joint, share) in &rig.joints {
            let (line, wanted) =
                (line_of_sight(&eye, pivot, point), (point - pivot).normalize_or(Vec3::NEG_Z));
            let [mut now, mut goal] =
                angles([heading(&eye, line, body), tangents(body.conjugate() * wanted)]);
            (now.x, goal.x) = (unwrap(now.x, start + spent.x), unwrap(goal.x, end));
            // Near the zenith a point's yaw is all parallax, so the followed yaw stands in for it.
            goal.x += (end - goal.x) * smoothstep(1.1, 1.4, goal.y.abs());
            let needed = spent + goal - now;
            let mut whole = needed.clamp(-limit, limit);
            // Modifiers before this one turn the clip too, and their speeds must not add up.
            if let Some(last) = last_turn {
                let last = if spins { last.with_x(unwrap(last.x, whole.x)) } else { last };
                whole = last + (whole - last).clamp_length_max(settings.max_speed * delta.max(0.0));
            }
            self.turn = Some(whole);
            let step =
                if joint == last { whole * presence - spent } else { whole * (presence * share) };
            let undo = facing(now, body).conjugate();
            let mut rotation = facing(now + step, body) * undo;
            if joint == last {
                let is_free = 1.0 - smoothstep(0.0, 0.2, (needed - whole).length());
                let leftover = turn_between((facing(goal, body) * undo * line).normalize(), wanted);
                rotation = rotation_by(leftover * (presence * is_free)) * rotation;
            }
            let movement = Pose::about(bones.pose(joint).position, rotation.normalize());
            (eye, pivot, spent) = (movement * eye, movement.point(pivot), spent + step);
            bones.turn(joint, movement.rotation);
        }
    }

    fn fade(&mut self, has_target: bool, settings: &LookSettings, delta: f32) -> f32 {
        let goal = f32::from(u8::from(has_target));
        let presence = self.presence.unwrap_or(goal);
        // At this rate even the widest turn fades within the speed limit.
        let fastest = settings.max_speed * delta
            / Vec2::new(settings.max_yaw, settings.max_pitch).length().max(1e-3);
        let presence = presence
            + ((goal - presence) * eased(settings.fade_half_life, delta)).clamp(-fastest, fastest);
        let presence = if (goal - presence).abs() < 1e-3 { goal } else { presence };
        if presence == 0.0 && !has_target {
            (self.pursuit, self.turn) = (None, None);
        }
        *self.presence.insert(presence)
    }
}

/// The tangents of `line`. Where that is steep, the eye's own up says which way it is facing.
#[inline]
fn heading(eye: &Pose, line: Vec3, body: Quat) -> Vec4 {
    let rise = line.dot(body * Vec3::Y);
    let lean = eye.up() * (-rise * smoothstep(0.9, 1.0, rise.abs()));
    let own = body.conjugate() * line;
    let ahead = (body.conjugate() * (line + lean)).with_y(0.0).normalize_or(Vec3::NEG_Z);
    Vec4::new(-ahead.x, -ahead.z, rise, own.dot(ahead))
}
