//! Warps a clip's stride to how a character really moves: its length, its heading and its rate.
//!
//! The legs turn toward the body's velocity, and the spine turns the chest back. A difference in speed
//! is split between the stride's length and the playback rate, since either alone soon looks wrong.
//! Velocities are in the model's axes and m/s, and angles are in radians to the left, about up.

use super::clip::{ClipFoot, ClipFootMotion};
use super::clip_gait::{ClipGait, STANDING_CLIP_SPEED};
use super::foot::FootState;
use super::input::{CharacterPlacement, MAX_FEET};
use super::stairs::{StepRange, Tread};
use crate::base::math::{
    eased, lerp, rotation_by, scale_rotation, scaled_axis_between, smoothstep, wrap_cycle,
};
use crate::rig::StrideRig;
use crate::{Pose, Transform};
use glam::Vec3;
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// A scale is a stride's length over the clip's.
struct Tuning {
    /// A clip that is this fast is warped at full weight, in L/s.
    travelling_speed: f32,
    /// Above this weight the warp is active: it may reverse the clip, and fit steps to stairs.
    active_weight: f32,
    /// The half-life of the body's velocity, in seconds.
    velocity_half_life: f32,

    /// The largest scale that is chosen going forward. Any larger would pull the pelvis down.
    max_forward_scale: f32,
    /// The largest that is chosen going sideways or backward.
    max_sideways_scale: f32,
    /// Under this scale, a foot that is out of reach comes up early instead of pulling the pelvis down.
    easy_scale: f32,
    /// The largest scale where the rate cannot make up the rest.
    max_scale: f32,

    /// The slowest playback rate.
    min_rate: f32,
    /// The fastest playback rate.
    max_rate: f32,
    /// The fastest on stairs, where steps are short.
    max_stair_rate: f32,
    /// The half-life of the playback rate, in seconds.
    rate_half_life: f32,

    /// Under this speed the legs keep the clip's heading, in L/s.
    standing_speed: f32,
    /// The half-life of the legs' heading, in seconds.
    heading_half_life: f32,
    /// The fastest that the legs turn under the chest, in rad/s.
    max_turn_rate: f32,
    /// It walks backward once it moves at more than this angle to the direction that it faces.
    reverse_angle: f32,
    /// It walks forward again within this angle.
    forward_angle: f32,
    /// How much the yaw of a chest that stands side-on counts in the direction that it faces.
    chest_weight: f32,
    /// The half-life of the chest's yaw, in seconds.
    chest_half_life: f32,
    /// The fraction of the legs' heading that the pelvis takes.
    pelvis_fraction: f32,
    /// How much wider each foot stands for a stride that runs straight across the pelvis, in L.
    widening: f32,

    /// The quickest step on stairs in seconds, where L is a metre. A faster body takes two treads.
    min_stair_step_time: f32,
    /// The overshoot that is aimed for, in L. So a foot always gets to its tread, and waits over it.
    stair_overshoot: f32,
    /// The fraction of the error in that overshoot that the next step corrects.
    stair_gain: f32,
    /// The shortest corrected step, as a fraction of the distance to its tread.
    min_stair_step: f32,
    /// The longest, likewise.
    max_stair_step: f32,
}

const TUNING: Tuning = Tuning {
    travelling_speed: 0.25,
    active_weight: 0.5,
    velocity_half_life: 0.03,

    max_forward_scale: 1.04,
    max_sideways_scale: 0.85,
    easy_scale: 1.3,
    max_scale: 1.8,

    min_rate: 0.4,
    max_rate: 2.6,
    max_stair_rate: 5.0,
    rate_half_life: 0.05,

    standing_speed: 0.08,
    heading_half_life: 0.05,
    max_turn_rate: 8.0,
    reverse_angle: 1.85,
    forward_angle: 1.45,
    chest_weight: 0.6,
    chest_half_life: 0.7,
    pelvis_fraction: 0.85,
    widening: 0.3,

    min_stair_step_time: 0.18,
    stair_overshoot: 0.06,
    stair_gain: 0.5,
    min_stair_step: 0.6,
    max_stair_step: 1.4,
};

/// How a stride is warped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrideSettings {
    /// The stride's length scales by the body's speed over the clip's, to this power.
    pub stride_share: f32,
    /// The most that the pelvis rotates from the clip's pose, in radians.
    pub max_twist: f32,
    /// Whether [`Stride::rate`] is applied to the clip.
    pub sets_rate: bool,
    /// How much of the warp to apply, 0 to 1.
    pub influence: f32,
}

impl Default for StrideSettings {
    fn default() -> Self {
        Self { stride_share: 0.5, max_twist: 80f32.to_radians(), sets_rate: false, influence: 1.0 }
    }
}

/// All that grounding needs to warp a stride.
pub struct StrideWarp<'a> {
    /// Kept from frame to frame.
    pub stride: &'a mut Stride,
    pub rig: &'a StrideRig,
    pub settings: &'a StrideSettings,
}

/// What grounding tells the warp in one frame.
pub(super) struct WarpInput<'a> {
    /// How the clip moves each foot.
    pub clip_motions: &'a [ClipFootMotion],
    /// Each foot as the last frame left it.
    pub foot_states: &'a [FootState],
    /// The body's velocity over the ground, in world space.
    pub velocity: Vec3,
    /// How far grounding has faded in.
    pub weight: f32,
    /// The tread of the step that is being taken, or was last.
    pub latest_tread: Option<Tread>,
}

/// What the warp tells grounding in one frame.
pub(super) struct WarpOutput {
    /// How far the pelvis has been rotated.
    pub pelvis_yaw: f32,
    /// The clip's velocity at the rate that it is playing at.
    pub clip_velocity: Vec3,
    /// The direction in which the clip travels.
    pub clip_direction: Vec3,
    /// What a unit of a foot's movement along `clip_direction` has become, in world space.
    pub warped_axis: Vec3,
    /// The stride's length over the clip's.
    pub scale: f32,
    /// Whether the warp has faded in far enough to decide how the feet move.
    pub is_active: bool,
    /// Whether the stride is one that the legs can span with the pelvis where the clip has it.
    pub is_easy: bool,
    /// The steps that it can take on stairs, if it can fit them to treads.
    pub stair_steps: Option<StepRange>,
}

/// What stride warping remembers between frames.
#[derive(Clone, Debug, Default)]
pub struct Stride {
    gait: ClipGait,
    /// The body's velocity, smoothed.
    velocity: Vec3,
    /// The magnitude of the playback rate, minus 1.
    extra_rate: f32,
    /// The rate that the clip has played at in this frame.
    played_rate: Option<f32>,
    /// The rate that it will play at in the next.
    next_rate: Option<f32>,
    /// Whether the legs face away from the body's velocity.
    is_reversed: bool,
    /// Whether the clip was last told to play backward.
    plays_backward: bool,
    /// The angle from the clip's direction to the legs'.
    heading: f32,
    /// The angle from the model's forward to the chest's, smoothed.
    chest_yaw: f32,
    was_planted: [bool; MAX_FEET],
    /// On stairs, how far the last foot would have gone past its tread, in metres.
    overshoot: Option<f32>,
}

impl Stride {
    /// How fast the clip should play, as a multiple of its own rate. It is negative to walk backward.
    pub fn rate(&self) -> f32 {
        let magnitude = 1.0 + self.extra_rate;
        if self.plays_backward { -magnitude } else { magnitude }
    }

    /// Says what rate the clip plays at from the next frame on.
    pub fn note_rate(&mut self, rate: f32) {
        self.played_rate = self.next_rate;
        self.next_rate = Some(rate);
    }

    /// How fast the clip travels at its own rate, in m/s.
    pub fn clip_speed(&self) -> f32 {
        self.gait.velocity.length()
    }

    /// Rotates the pelvis in `pose`, and moves `feet` to where the warped stride has them.
    pub(super) fn warp(
        &mut self,
        rig: &StrideRig,
        settings: &StrideSettings,
        input: &WarpInput,
        placement: &CharacterPlacement,
        feet: &mut [ClipFoot],
        pose: &mut Pose,
    ) -> WarpOutput {
        let ClipFoot { leg_length, delta, up, .. } = feet[0];
        let model_rotation = placement.model.rotation;

        // Measure the clip and the body.
        let played_rate = self.played_rate.unwrap_or(1.0);
        self.gait.update(input.clip_motions, played_rate, leg_length, delta);
        self.note_contacts(input.foot_states, leg_length);
        let velocity = model_rotation.conjugate() * input.velocity;
        self.velocity = self.velocity.lerp(velocity, eased(TUNING.velocity_half_life, delta));
        let clip_direction = self.gait.velocity.normalize_or(Vec3::Z);
        let clip_speed = self.gait.velocity.length().max(1e-9);
        let travelling =
            smoothstep(STANDING_CLIP_SPEED, TUNING.travelling_speed, clip_speed / leg_length);
        let weight = travelling * input.weight * settings.influence;
        let is_active = weight > TUNING.active_weight;

        // Choose the legs' direction.
        self.follow_chest(rig, delta, pose);
        self.turn_legs(clip_direction, placement.is_airborne, leg_length, delta);
        let leg_direction = rotation_by(Vec3::Y * self.heading) * clip_direction;
        let speed_ratio = self.velocity.dot(leg_direction) / clip_speed;

        // Choose a stride's length, and ease the rate toward the one that goes with it.
        let max_scale = self.max_chosen_scale();
        let usual_scale = speed_ratio.abs().powf(settings.stride_share).min(max_scale);
        let can_fit_stairs = settings.sets_rate && feet.len() == 2 && is_active;
        let period = self.gait.period.filter(|_| can_fit_stairs);
        let clip_step = period.map(|period| 0.5 * clip_speed * period);
        let wanted_rate = match (clip_step, input.latest_tread) {
            (Some(clip_step), Some(tread)) => {
                let stair_scale = self.stair_step(&tread, leg_length) / clip_step;
                rate_for(speed_ratio, stair_scale.min(max_scale), TUNING.max_stair_rate)
            }
            _ => rate_for(speed_ratio, usual_scale, TUNING.max_rate),
        };
        let wanted_extra = if settings.sets_rate { (wanted_rate - 1.0) * weight } else { 0.0 };
        self.extra_rate = lerp(self.extra_rate, wanted_extra, eased(TUNING.rate_half_life, delta));
        self.plays_backward = settings.sets_rate && self.is_reversed && is_active;
        // The stride makes up whatever the rate does not, so that the feet do not slide.
        let rate = if settings.sets_rate { self.rate() } else { 1.0 };
        let scale = (speed_ratio / rate).clamp(-TUNING.max_scale, TUNING.max_scale);

        // Pose the trunk and the feet.
        let max_twist = if rig.spine.is_empty() { 0.0 } else { settings.max_twist };
        let pelvis_yaw =
            (TUNING.pelvis_fraction * self.heading).clamp(-max_twist, max_twist) * weight;
        let pelvis = placement.world_point(pose.transform(rig.pelvis).position);
        twist_trunk(rig, placement.skeleton.rotation.conjugate() * up * pelvis_yaw, pose);
        let pelvis_movement = Transform::about(pelvis, rotation_by(up * pelvis_yaw));
        let foot_warp = FootWarp {
            pelvis,
            pelvis_movement,
            from_axis: pelvis_movement.rotation * model_rotation * clip_direction,
            to_axis: model_rotation * leg_direction * scale,
            weight,
        };
        foot_warp.apply(rig, placement, feet);

        let stair_steps = clip_step.map(|clip_step| {
            let at_max_rate = clip_step * speed_ratio.abs() / TUNING.max_stair_rate;
            let quickest = self.velocity.length() * TUNING.min_stair_step_time * leg_length.sqrt();
            StepRange { shortest: at_max_rate.max(quickest), longest: clip_step * usual_scale }
        });
        WarpOutput {
            pelvis_yaw,
            clip_velocity: self.gait.velocity * played_rate,
            clip_direction,
            warped_axis: foot_warp.from_axis.lerp(foot_warp.to_axis, weight),
            scale: lerp(1.0, scale.abs(), weight),
            is_active,
            is_easy: is_active && scale.abs() < TUNING.easy_scale,
            stair_steps,
        }
    }

    /// Notes the overshoot of a foot that has landed, and times the first foot's lifts.
    fn note_contacts(&mut self, feet: &[FootState], leg_length: f32) {
        for (index, foot) in feet.iter().enumerate() {
            let has_landed = foot.is_planted() && !self.was_planted[index];
            let has_lifted = !foot.is_planted() && self.was_planted[index];
            self.was_planted[index] = foot.is_planted();
            if has_landed {
                self.overshoot =
                    foot.tread.map(|tread| -foot.offset.dot(tread.direction) - tread.remaining);
            }
            if has_lifted && index == 0 {
                self.gait.note_lift(leg_length);
            }
        }
    }

    /// Measures how far the clip has the chest side-on.
    fn follow_chest(&mut self, rig: &StrideRig, delta: f32, pose: &Pose) {
        let Some(&chest) = rig.spine.last() else { return };
        let up = rig.body * Vec3::Y;
        let forward = rig.body * Vec3::NEG_Z;
        let facing =
            (pose.transform(chest).rotation * rig.chest_forward).reject_from_normalized(up);
        let yaw = scaled_axis_between(forward, facing.normalize_or(forward)).dot(up);
        self.chest_yaw = lerp(self.chest_yaw, yaw, eased(TUNING.chest_half_life, delta));
    }

    /// Turns the legs toward the body's velocity, or away from it to walk backward.
    fn turn_legs(&mut self, clip_direction: Vec3, is_airborne: bool, leg_length: f32, delta: f32) {
        let speed = self.velocity.length();
        let goal = if speed > TUNING.standing_speed * leg_length && !is_airborne {
            let angle =
                clip_direction.cross(self.velocity).y.atan2(clip_direction.dot(self.velocity));
            let from_facing = wrap_angle(angle - TUNING.chest_weight * self.chest_yaw);
            let limit = if self.is_reversed { TUNING.forward_angle } else { TUNING.reverse_angle };
            self.is_reversed = from_facing.abs() > limit;
            if self.is_reversed { wrap_angle(angle + PI) } else { angle }
        } else {
            // It stays reversed until it is well under the standing speed.
            self.is_reversed &= speed > 0.5 * TUNING.standing_speed * leg_length;
            0.0
        };
        // A negative or NaN `delta` counts as 0, since `clamp` would panic on it.
        let max_turn = TUNING.max_turn_rate * delta.max(0.0);
        let turn = (goal - self.heading) * eased(TUNING.heading_half_life, delta);
        self.heading += turn.clamp(-max_turn, max_turn);
    }

    /// The largest scale to choose at the legs' present heading.
    fn max_chosen_scale(&self) -> f32 {
        let sideways =
            if self.is_reversed { 1.0 } else { (self.heading / FRAC_PI_2).abs().min(1.0) };
        lerp(TUNING.max_forward_scale, TUNING.max_sideways_scale, sideways)
    }

    /// The length of step that keeps the body over its feet on stairs, in metres.
    fn stair_step(&self, tread: &Tread, leg_length: f32) -> f32 {
        let step = tread.step_length;
        let wanted_overshoot = TUNING.stair_overshoot * leg_length;
        let error = self.overshoot.map_or(0.0, |overshoot| overshoot - wanted_overshoot);
        (step - TUNING.stair_gain * error)
            .clamp(TUNING.min_stair_step * step, TUNING.max_stair_step * step)
    }
}

/// How the feet are moved in one frame, in world space.
struct FootWarp {
    pelvis: Vec3,
    /// The pelvis's yaw about its own position, which the legs follow.
    pelvis_movement: Transform,
    /// The clip's direction of travel after that yaw.
    from_axis: Vec3,
    /// The legs' direction of travel, times the stride's scale.
    to_axis: Vec3,
    weight: f32,
}

impl FootWarp {
    /// Moves each foot's distance from its rest position off one axis and onto the other.
    fn apply(&self, rig: &StrideRig, placement: &CharacterPlacement, feet: &mut [ClipFoot]) {
        let skeleton_rotation = self.pelvis_movement.rotation * placement.skeleton.rotation;
        let right = skeleton_rotation * rig.body * Vec3::X;
        // In a stride that runs across the pelvis, feet that keep their own tracks would cross.
        let across = (self.to_axis.dot(right).abs() - self.from_axis.dot(right).abs()).max(0.0);
        let widening = TUNING.widening * feet[0].leg_length * across;
        for (foot, &home) in feet.iter_mut().zip(&rig.homes) {
            foot.rotate_leg(&self.pelvis_movement);
            let rest_position = foot.hip + skeleton_rotation * home * placement.scale;
            let along = (foot.middle() - rest_position).dot(self.from_axis);
            let side = (foot.hip - self.pelvis).dot(right);
            let offset = (self.to_axis - self.from_axis) * along + right * widening.copysign(side);
            foot.shift(offset * self.weight);
        }
    }
}

/// The magnitude of the playback rate at which a stride of `scale` moves at `speed_ratio` times the
/// clip's speed.
#[inline]
fn rate_for(speed_ratio: f32, scale: f32, max_rate: f32) -> f32 {
    (speed_ratio.abs() / scale.max(1e-3)).clamp(TUNING.min_rate, max_rate)
}

/// The same angle, within ±π.
#[inline]
fn wrap_angle(angle: f32) -> f32 {
    TAU * wrap_cycle(angle / TAU)
}

/// Rotates the pelvis by `twist`, as axis times angle, and has the spine rotate the chest back.
fn twist_trunk(rig: &StrideRig, twist: Vec3, pose: &mut Pose) {
    if twist == Vec3::ZERO {
        return;
    }
    let rotation = rotation_by(twist);
    pose.rotate(rig.pelvis, rotation);
    let per_bone = scale_rotation(rotation.conjugate(), 1.0 / rig.spine.len() as f32);
    for &bone in &rig.spine {
        pose.rotate(bone, per_bone);
    }
}
