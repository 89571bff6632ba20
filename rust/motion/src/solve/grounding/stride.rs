//! Warps a clip's stride to how a character really moves: its length, its heading and its rate.
//!
//! The legs turn toward the body's velocity, and the spine turns the chest back. A difference in speed
//! is split between the stride's length and the playback rate, since either alone soon looks wrong.
//! The length changes slowly, and the rate makes up the rest at once, so that a planted foot keeps
//! still. Velocities are in the model's axes and m/s, and angles are in radians to the left, about up.

use super::body_motion::BodyMotion;
use super::carriage::{Carriage, CarriageInput};
use super::clip::{ClipFoot, ClipFootMotion};
use super::clip_blend::ClipBlend;
use super::clip_gait::ClipGait;
use super::foot::FootState;
use super::foot_warp::{FootWarp, twist_trunk};
use super::heading::LegHeading;
use super::input::CharacterPlacement;
use super::jump::{Jump, JumpInput};
use super::lean::{Lean, LeanInput};
use super::stairs::{StairPace, StepRange, Tread};
use crate::base::math::{eased, lerp, rotation_by};
use crate::pose::Decay;
use crate::rig::{GroundRig, StrideRig};
use crate::{Pose, Transform};
use glam::Vec3;
use std::f32::consts::FRAC_PI_2;

/// A scale is a stride's length over the clip's.
struct Tuning {
    /// A clip that is slower than this is not warped, in L/s.
    travelling_speed: f32,
    /// The half-life of the body's velocity, in seconds.
    velocity_half_life: f32,
    /// The half-life of a change in the clip's direction, and in how far it is a gait, in seconds.
    clip_half_life: f32,
    /// Seconds after a cut for which a foot that is low stays planted, however the clips move it.
    cut_time: f32,

    /// The largest scale that is chosen going forward. Any larger would pull the pelvis down.
    max_forward_scale: f32,
    /// The largest that is chosen going sideways or backward.
    max_sideways_scale: f32,
    /// Under this scale, a foot that is out of reach comes up early instead of pulling the pelvis down.
    easy_scale: f32,
    /// The largest scale where the rate cannot make up the rest.
    max_scale: f32,
    /// Of the spring that the scale follows by, in rad/s.
    scale_frequency: f32,
    /// The same where the rate cannot be set.
    unaided_scale_frequency: f32,

    /// The slowest playback rate on the ground.
    min_rate: f32,
    /// The fastest playback rate.
    max_rate: f32,
    /// The fastest on stairs, where steps are short.
    max_stair_rate: f32,
    /// The rate in a jump, so that the arms do not run on.
    air_rate: f32,
    /// The fraction of the legs' heading that the pelvis takes.
    pelvis_fraction: f32,
}

const TUNING: Tuning = Tuning {
    travelling_speed: 0.15,
    velocity_half_life: 0.02,
    clip_half_life: 0.05,
    cut_time: 0.4,

    max_forward_scale: 1.04,
    max_sideways_scale: 0.78,
    easy_scale: 1.3,
    max_scale: 1.8,
    scale_frequency: 16.0,
    unaided_scale_frequency: 30.0,

    min_rate: 0.4,
    max_rate: 2.6,
    max_stair_rate: 5.0,
    air_rate: 0.1,
    pelvis_fraction: 0.85,
};

/// How a stride is warped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrideSettings {
    /// The stride's length scales by the body's speed over the clip's, to this power.
    pub stride_share: f32,
    /// The most that the pelvis rotates from the clip's pose, in radians.
    pub max_twist: f32,
    /// How far the body leans as it accelerates, as a multiple of what people do.
    pub lean: f32,
    /// How much of a jump is posed, 0 to 1.
    pub jump_pose: f32,
    /// How much of all this to apply, 0 to 1.
    pub influence: f32,
}

impl Default for StrideSettings {
    fn default() -> Self {
        Self {
            stride_share: 0.5,
            max_twist: 80f32.to_radians(),
            lean: 1.0,
            jump_pose: 1.0,
            influence: 1.0,
        }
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
    pub ground: &'a GroundRig,
    pub placement: &'a CharacterPlacement,
    /// How the clip moves each foot.
    pub clip_motions: &'a [ClipFootMotion],
    /// Each foot as the last frame left it.
    pub foot_states: &'a [FootState],
    /// The body's velocity over the ground, in world space.
    pub velocity: Vec3,
    /// Whether the feet had any ground in the last frame.
    pub has_ground: bool,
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
    /// Whether the clip travels, so that the warp decides how the feet move.
    pub is_active: bool,
    /// Whether the stride is one that the legs can span with the pelvis where the clip has it.
    pub is_easy: bool,
    /// Whether the legs simply stand or travel, so that steps may be added to the clip's.
    pub is_gait: bool,
    /// Whether the pose is on its way from one clip to another, or out of a jump.
    pub is_changing: bool,
    /// The steps that it can take on stairs, if it can fit them to treads.
    pub stair_steps: Option<StepRange>,
}

/// What stride warping remembers between frames.
#[derive(Clone, Debug, Default)]
pub struct Stride {
    /// What is playing. Without it, the clip is watched by `watched_gait`.
    clips: Option<ClipBlend>,
    watched_gait: ClipGait,
    /// How fast the clip travels at its own rate.
    clip_velocity: Vec3,
    /// The line that it travels along, smoothed. Its sign means nothing.
    axis: Vec3,
    /// How far the clips are a gait, smoothed. `None` in the first frame.
    gait_weight: Option<f32>,
    /// How far they keep their feet above the floor, smoothed, in the skeleton's units.
    hover: Option<f32>,
    cut_time_left: f32,
    /// The body's velocity, smoothed.
    velocity: Vec3,
    /// The scale, minus 1.
    extra_scale: Decay<f32>,
    /// The playback rate, minus 1.
    extra_rate: f32,
    heading: LegHeading,
    stairs: StairPace,
    lean: Lean,
    jump: Jump,
    carriage: Carriage,
}

impl Stride {
    /// How fast clips that travel should play, as a multiple of their own rate. It is negative to
    /// walk backward.
    pub fn rate(&self) -> f32 {
        1.0 + self.extra_rate
    }

    /// Says what poses the legs in this frame, if that is known. Its retimed clips have played at
    /// [`Self::rate`].
    pub fn set_clips(&mut self, clips: Option<ClipBlend>) {
        self.clips = clips;
    }

    /// Says that the clip has been cut to another.
    pub fn note_cut(&mut self) {
        self.cut_time_left = TUNING.cut_time;
    }

    /// Crouches for a jump until the body leaves the ground, or for `time` seconds.
    pub fn gather(&mut self, time: f32) {
        self.jump.gather(time);
    }

    /// How fast the clip travels at its own rate, in m/s.
    pub fn clip_speed(&self) -> f32 {
        self.clip_velocity.length()
    }

    /// Lowers a clip whose feet never meet the floor, so that they do.
    pub(super) fn settle(&mut self, rig: &StrideRig, weight: f32, delta: f32, pose: &mut Pose) {
        let goal = self.clips.map_or(0.0, |clips| clips.hover);
        let blend = eased(TUNING.clip_half_life, delta);
        let hover = self.hover.map_or(goal, |last| lerp(last, goal, blend));
        let hover = if (hover - goal).abs() < 1e-6 { goal } else { hover };
        self.hover = Some(hover);
        if hover > 0.0 {
            pose.translate(rig.pelvis, rig.body * Vec3::NEG_Y * (hover * weight));
        }
    }

    /// Follows a jump. Returns whether the body is in the air for longer than a stair takes.
    pub(super) fn follow_jump(
        &mut self,
        is_off_floor: bool,
        motion: &BodyMotion,
        foot: &ClipFoot,
    ) -> bool {
        self.jump.update(&JumpInput {
            is_off_floor,
            vertical_speed: motion.vertical_speed / foot.leg_length,
            horizontal_speed: motion.velocity.length() / foot.leg_length,
            leg_length: foot.leg_length,
            delta: foot.delta.max(0.0),
        });
        self.jump.is_airborne
    }

    /// Poses the trunk, and moves `feet` to where the warped stride has them.
    pub(super) fn warp(
        &mut self,
        rig: &StrideRig,
        settings: &StrideSettings,
        input: &WarpInput,
        feet: &mut [ClipFoot],
        pose: &mut Pose,
    ) -> WarpOutput {
        let ClipFoot { leg_length, up, .. } = feet[0];
        let delta = feet[0].delta.max(0.0);
        let placement = input.placement;
        let model_rotation = placement.model.rotation;

        // Measure the clip and the body.
        let follows_rate = self.clips.is_some_and(|clips| clips.follows_rate());
        let played_rate = if follows_rate { self.rate() } else { 1.0 };
        self.measure(input, leg_length, delta);
        let clip_speed = self.clip_speed();
        let is_supported = input.has_ground || self.jump.is_in_free_fall();
        let is_active = clip_speed > TUNING.travelling_speed * leg_length
            && is_supported
            && settings.influence > 0.0;
        let clip_direction = if is_active { self.clip_velocity / clip_speed } else { self.axis };
        let gait_weight = self.follow_gait(is_active, clip_direction, delta);

        // Choose the legs' direction, and then the stride's length and rate.
        self.heading.follow_chest(rig, delta, pose);
        self.heading.turn(is_active.then_some(clip_direction), self.velocity / leg_length, delta);
        let leg_turn = rotation_by(Vec3::Y * self.heading.angle());
        let jump_weight = gait_weight * settings.jump_pose * settings.influence;
        let mut stair_steps = None;
        let legs_direction = model_rotation * leg_turn * clip_direction;
        let speed_ratio = input.velocity.dot(legs_direction) / clip_speed;
        if !is_active {
            self.extra_scale.advance(0.0, TUNING.scale_frequency, delta);
            self.extra_rate = 0.0;
        } else if follows_rate {
            stair_steps = self.share_speed(speed_ratio, settings, input, feet);
            let in_air = self.jump.air_weight() * jump_weight;
            let air_rate = TUNING.air_rate.copysign(self.rate());
            self.extra_rate = lerp(self.rate(), air_rate, in_air) - 1.0;
        } else {
            let scale = speed_ratio.clamp(-TUNING.max_scale, TUNING.max_scale);
            self.extra_scale.advance(scale - 1.0, TUNING.unaided_scale_frequency, delta);
            self.extra_rate = 0.0;
        }
        let scale = 1.0 + self.extra_scale.value;

        // Pose the trunk and the feet.
        let max_twist = if rig.spine.is_empty() { 0.0 } else { settings.max_twist };
        let pelvis_yaw = (TUNING.pelvis_fraction * self.heading.angle())
            .clamp(-max_twist, max_twist)
            * settings.influence;
        let pelvis = placement.world_point(pose.transform(rig.pelvis).position);
        twist_trunk(rig, placement.skeleton.rotation.conjugate() * up * pelvis_yaw, pose);
        let pelvis_movement = Transform::about(pelvis, rotation_by(up * pelvis_yaw));
        let foot_warp = FootWarp {
            pelvis,
            pelvis_movement,
            from_axis: pelvis_movement.rotation * model_rotation * self.axis,
            to_axis: model_rotation * leg_turn * self.axis * scale,
            weight: settings.influence,
        };
        foot_warp.apply(rig, placement, feet);

        let may_lean = input.has_ground && !rig.spine.is_empty();
        let to_model = model_rotation.conjugate();
        self.lean.update(&LeanInput {
            velocity: input.velocity,
            to_model,
            forward: to_model * placement.skeleton.rotation * rig.body * Vec3::NEG_Z,
            weight: if may_lean { gait_weight * settings.lean * settings.influence } else { 0.0 },
            leg_length,
            delta,
        });
        let carriage = CarriageInput {
            rig,
            ground: input.ground,
            placement,
            lean: &self.lean,
            jump: &self.jump,
            jump_weight,
            pelvis_yaw: pelvis_movement.rotation,
            velocity: input.velocity,
        };
        self.carriage.pose(&carriage, feet, pose);

        WarpOutput {
            pelvis_yaw,
            clip_velocity: self.clip_velocity * played_rate,
            clip_direction: self.axis,
            warped_axis: foot_warp.from_axis.lerp(foot_warp.to_axis, settings.influence),
            scale: lerp(1.0, scale.abs(), settings.influence),
            is_active,
            is_easy: is_active && scale.abs() < TUNING.easy_scale,
            is_gait: gait_weight > 0.5,
            is_changing: self.cut_time_left > 0.0 || self.jump.air_weight() > 0.0,
            stair_steps,
        }
    }

    fn measure(&mut self, input: &WarpInput, leg_length: f32, delta: f32) {
        let placement = input.placement;
        self.clip_velocity = match self.clips.and_then(|clips| clips.velocity()) {
            Some(velocity) => velocity * placement.scale,
            None => self.watched_gait.update(input.clip_motions, leg_length, delta),
        };
        let velocity = placement.model.rotation.conjugate() * input.velocity;
        self.velocity = self.velocity.lerp(velocity, eased(TUNING.velocity_half_life, delta));
        self.cut_time_left -= delta;
        self.stairs.note_landings(input.foot_states);
        if !(self.velocity + self.clip_velocity).is_finite() || !self.extra_scale.value.is_finite()
        {
            *self = Self::default();
        }
    }

    /// Eases what a cut would make jump. Returns how far the clips are a gait.
    fn follow_gait(&mut self, is_active: bool, clip_direction: Vec3, delta: f32) -> f32 {
        let blend = eased(TUNING.clip_half_life, delta);
        let direction = clip_direction * 1f32.copysign(clip_direction.dot(self.axis));
        self.axis = self.axis.lerp(direction, blend).normalize_or_zero();
        let goal = match self.clips.filter(ClipBlend::is_known) {
            Some(clips) => clips.gait_weight(),
            // Of a clip that is only watched, nothing but its travel is known.
            None => f32::from(u8::from(is_active)),
        };
        let weight = self.gait_weight.map_or(goal, |last| lerp(last, goal, blend));
        self.gait_weight = Some(weight);
        weight
    }

    /// Splits the body's speed over the clip's between the scale and the rate. Returns the steps that
    /// a biped can take on stairs.
    fn share_speed(
        &mut self,
        speed_ratio: f32,
        settings: &StrideSettings,
        input: &WarpInput,
        feet: &[ClipFoot],
    ) -> Option<StepRange> {
        let ClipFoot { leg_length, delta, .. } = feet[0];
        let clip_speed = self.clip_speed();
        // The scale goes by the whole speed, so that it does not collapse as the body reverses.
        let whole_ratio = input.velocity.length() / clip_speed;
        let max_scale = self.max_chosen_scale();
        let usual_scale = whole_ratio.powf(settings.stride_share).min(max_scale);
        let cadence = self.clips.filter(|_| feet.len() == 2).map(|clips| clips.cadence());
        let clip_step = cadence.map(|cadence| 0.5 * clip_speed / cadence);
        let mut chosen_scale = usual_scale;
        let mut max_rate = TUNING.max_rate;
        if let (Some(clip_step), Some(tread)) = (clip_step, input.latest_tread) {
            chosen_scale = (self.stairs.step_to(&tread, leg_length) / clip_step).min(max_scale);
            max_rate = TUNING.max_stair_rate;
        }
        let rate_for = |ratio: f32, scale: f32| {
            (ratio.abs() / scale.max(1e-3)).clamp(TUNING.min_rate, max_rate)
        };
        let scale = (whole_ratio / rate_for(whole_ratio, chosen_scale)).min(TUNING.max_scale);
        self.extra_scale.advance(scale - 1.0, TUNING.scale_frequency, delta.max(0.0));
        let rate =
            lerp(1.0, rate_for(speed_ratio, 1.0 + self.extra_scale.value), settings.influence);
        self.extra_rate = if self.heading.is_reversed { -rate } else { rate } - 1.0;

        let speed = input.velocity.length();
        clip_step.map(|clip_step| {
            let at_max_rate = clip_step * whole_ratio / TUNING.max_stair_rate;
            StepRange::new(at_max_rate, clip_step * usual_scale, speed, leg_length)
        })
    }

    /// The largest scale to choose at the legs' present heading.
    fn max_chosen_scale(&self) -> f32 {
        let aside = (self.heading.angle() / FRAC_PI_2).abs().min(1.0);
        let sideways = if self.heading.is_reversed { 1.0 } else { aside };
        lerp(TUNING.max_forward_scale, TUNING.max_sideways_scale, sideways)
    }
}
