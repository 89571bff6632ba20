//! Runs the stages of grounding in order, and writes the result to the pelvis and the legs.

use super::body_motion::BodyMotion;
use super::clip::{ClipFoot, ClipFootMotion};
use super::foot::{BodyInput, FootSpeeds, FootState};
use super::gradient::GroundGradient;
use super::input::{CharacterPlacement, GroundSettings, MAX_FEET};
use super::pelvis::{PelvisInput, PelvisOffset};
use super::posing::{LegPoser, Posing};
use super::stairs::{StepRange, Tread, next_tread};
use super::stepping::OtherFoot;
use super::stride::{StrideWarp, WarpInput, WarpOutput};
use super::target::{FootTarget, mean_hip};
use crate::base::math::{eased, lerp, rotation_by};
use crate::rig::GroundRig;
use crate::{Hit, Pose, Transform, World};
use arrayvec::ArrayVec;
use glam::Vec3;

struct Tuning {
    /// On a slope of 45°, how far uphill of the clip's place a biped puts a foot down, in L. It spares
    /// the pelvis a deep crouch for the lower foot.
    biped_uphill_offset: f32,
    /// The same for a body with more feet.
    long_body_uphill_offset: f32,
    /// The most that a foot of an easy warped stride pulls the pelvis down, in L.
    easy_stride_pull: f32,
    /// A clip whose feet have been slower than this is one that stands, in L/s.
    standing_foot_speed: f32,
    /// The half-life of that speed's smoothing, in seconds.
    foot_speed_half_life: f32,
    /// A body that is slower than this, both in L/s and in rad/s, is at rest.
    rest_speed: f32,
    /// A weight that is this near to 0 or 1 has finished fading.
    weight_epsilon: f32,
    /// Ground with less of a gradient than this counts as level.
    min_slope: f32,
}

const TUNING: Tuning = Tuning {
    biped_uphill_offset: 0.3,
    long_body_uphill_offset: 0.5,
    easy_stride_pull: 0.022,
    standing_foot_speed: 0.3,
    foot_speed_half_life: 0.05,
    rest_speed: 0.1,
    weight_epsilon: 1e-4,
    min_slope: 0.02,
};

/// One frame's input.
pub struct GroundInput<'a> {
    /// Where the character is.
    pub placement: &'a CharacterPlacement,
    /// If there is one, the clip's stride is warped before the feet are grounded.
    pub stride: Option<StrideWarp<'a>>,
}

/// What grounding remembers between frames.
#[derive(Clone, Debug, Default)]
pub struct Grounder {
    /// Eases to 1 on the ground, and to 0 off it. `None` in the first frame, which needs no smoothing.
    weight: Option<f32>,
    /// Whether the feet had no ground in the last frame.
    is_unsupported: bool,
    motion: BodyMotion,
    pelvis: PelvisOffset,
    legs: LegPoser,
    gradient: GroundGradient,
    /// How fast the clip has lately moved its fastest foot, in m/s.
    clip_foot_speed: f32,
    /// The index of the foot that lifted last.
    last_lifted: usize,
    clip_motions: [ClipFootMotion; MAX_FEET],
    foot_states: [FootState; MAX_FEET],
}

impl Grounder {
    /// What a foot stands on, while it is planted.
    pub fn planted_on(&self, foot: usize) -> Option<Hit> {
        self.foot_states.get(foot)?.planted_on()
    }

    /// Poses the pelvis and the legs. A `delta` of zero gives the same pose again.
    pub fn solve(
        &mut self,
        rig: &GroundRig,
        mut input: GroundInput,
        settings: &GroundSettings,
        delta: f32,
        world: &mut impl World,
        pose: &mut Pose,
    ) {
        let mut placement = *input.placement;
        if let Some(StrideWarp { stride, rig, settings }) = &mut input.stride {
            stride.settle(rig, settings.influence, delta, pose);
        }
        let mut feet = ArrayVec::<ClipFoot, MAX_FEET>::new();
        for leg in rig.legs.iter().take(MAX_FEET) {
            feet.push(ClipFoot::read(leg, &placement, settings, delta, pose));
        }
        let Some(&ClipFoot { leg_length, .. }) = feet.first() else { return };
        self.measure_motion(&feet, &placement, world);
        self.shuffle_if_needed(feet.len(), leg_length, delta);
        if let Some(StrideWarp { stride, .. }) = &mut input.stride {
            placement.is_airborne =
                stride.follow_jump(placement.is_airborne, &self.motion, &feet[0]);
        }
        let placement = &placement;
        let warp = input.stride.map(|StrideWarp { stride, rig: stride_rig, settings }| {
            let warp_input = self.warp_input(rig, placement, feet.len());
            stride.warp(stride_rig, settings, &warp_input, &mut feet, pose)
        });

        let pelvis = placement.world_point(pose.transform(rig.pelvis).position);
        let targets = self.update_feet(&feet, pelvis, warp.as_ref(), placement, world);
        self.gradient.update(mean_hip(&targets), targets[0].pace, &feet[0], world);

        let is_first = self.weight.is_none();
        let has_ground = !placement.is_airborne && targets.iter().any(|target| target.has_ground);
        let has_landed = has_ground && self.is_unsupported;
        self.is_unsupported = !has_ground;
        // A stride poses its own landing, which starts from the height that is shown.
        if has_landed && warp.is_some() {
            self.pelvis.land(self.weight.unwrap_or(0.0));
        }
        let weight = self.advance_weight(has_ground, settings.half_life, delta);
        let has_stride = warp.is_some();
        let gradient = self.gradient.smoothed;
        let posing = Posing {
            rig,
            placement,
            pelvis,
            targets: &targets,
            gradient,
            weight,
            has_stride,
            delta,
        };
        if weight == 0.0 {
            if has_stride {
                self.legs.pose(&posing, &self.pelvis, pose);
            }
            return;
        }
        if has_ground && !has_landed {
            let max_jump = settings.step_height * leg_length;
            self.absorb_height_jump(max_jump, if is_first { 0.0 } else { delta });
        }
        self.pelvis.update(&PelvisInput {
            position: pelvis,
            targets: &targets,
            model: placement.model,
            gradient,
            stride_scale: warp.as_ref().map_or(1.0, |warp| warp.scale),
            spares_knees: has_stride,
            half_life: settings.half_life,
            delta: if is_first { None } else { Some(delta) },
        });
        if !(self.pelvis.rise + self.pelvis.tilt).is_finite() {
            *self = Self::default();
            return;
        }
        self.legs.pose(&posing, &self.pelvis, pose);
    }

    /// Measures how the body and the clip move. After a teleport, everything starts afresh.
    fn measure_motion(
        &mut self,
        feet: &[ClipFoot],
        placement: &CharacterPlacement,
        world: &mut impl World,
    ) {
        let ClipFoot { leg_length, delta, .. } = feet[0];
        let is_continuous = self.motion.update(placement.model, leg_length, delta, world);
        if !is_continuous {
            *self = Self::default();
        }
        let mut fastest = 0f32;
        for (motion, foot) in self.clip_motions.iter_mut().zip(feet) {
            motion.update(foot, &placement.model);
            if let Some(velocity) = motion.velocity {
                fastest = fastest.max(velocity.length());
            }
        }
        let blend = eased(TUNING.foot_speed_half_life, delta);
        self.clip_foot_speed = lerp(self.clip_foot_speed, fastest, blend);
    }

    /// Under a clip that stands, starts a step with the foot that needs one most.
    fn shuffle_if_needed(&mut self, foot_count: usize, leg_length: f32, delta: f32) {
        let states = &mut self.foot_states[..foot_count];
        let is_standing = self.clip_foot_speed < TUNING.standing_foot_speed * leg_length;
        let shuffling = states.iter().filter(|state| state.is_shuffling()).count();
        let may_step = delta > 0.0 && is_standing && 2 * shuffling < foot_count;
        if !may_step {
            return;
        }
        let speed = self.motion.turn_rate.abs().max(self.motion.velocity.length() / leg_length);
        let is_at_rest = speed < TUNING.rest_speed;
        let urgency = |state: &FootState| state.shuffle_urgency(leg_length, is_at_rest);
        let most_urgent = states.iter_mut().max_by(|a, b| urgency(a).total_cmp(&urgency(b)));
        if let Some(state) = most_urgent.filter(|state| urgency(state) > 1.0) {
            state.start_shuffle();
        }
    }

    fn warp_input<'a>(
        &'a self,
        ground: &'a GroundRig,
        placement: &'a CharacterPlacement,
        foot_count: usize,
    ) -> WarpInput<'a> {
        WarpInput {
            ground,
            placement,
            clip_motions: &self.clip_motions[..foot_count],
            foot_states: &self.foot_states[..foot_count],
            velocity: self.motion.velocity,
            has_ground: !placement.is_airborne && !self.is_unsupported,
            latest_tread: self.latest_tread(),
        }
    }

    /// The tread of the step that is being taken, or was last.
    fn latest_tread(&self) -> Option<Tread> {
        self.foot_states[self.last_lifted].tread
    }

    /// Advances each foot, and returns where they should go. `pelvis` is where the clip has that.
    fn update_feet(
        &mut self,
        feet: &[ClipFoot],
        pelvis: Vec3,
        warp: Option<&WarpOutput>,
        placement: &CharacterPlacement,
        world: &mut impl World,
    ) -> ArrayVec<FootTarget, MAX_FEET> {
        let body = self.body_input(feet.len(), pelvis, warp, placement);
        let stair_steps = warp.and_then(|warp| warp.stair_steps);
        let mut targets = ArrayVec::new();
        for (index, foot) in feet.iter().enumerate() {
            let speeds = foot_speeds(&self.clip_motions[index], body.velocity, warp, placement);
            let other = self.other_foot(index, feet).filter(|_| body.cleans_steps);
            let state = &mut self.foot_states[index];
            let was_planted = state.is_planted();
            targets.push(state.update(*foot, &body, &speeds, other.as_ref(), world));
            if was_planted && !state.is_planted() {
                self.last_lifted = index;
                self.foot_states[index].tread =
                    stair_steps.and_then(|steps| self.find_tread(index, steps, foot, world));
            }
        }
        let states = &self.foot_states[..feet.len()];
        let supporting = states.iter().find(|state| state.is_planted()).unwrap_or(&states[0]);
        self.motion.surface = supporting.surface;
        targets
    }

    /// For a biped, the foot that is not the one at `index`.
    fn other_foot(&self, index: usize, feet: &[ClipFoot]) -> Option<OtherFoot> {
        if feet.len() != 2 {
            return None;
        }
        let foot = &feet[index];
        let other = &feet[1 - index];
        Some(OtherFoot {
            outward: (foot.hip - other.hip).reject_from_normalized(foot.up).try_normalize()?,
            clip_ankle: other.ankle.position,
            offset: self.foot_states[1 - index].offset,
        })
    }

    fn body_input(
        &self,
        foot_count: usize,
        pelvis: Vec3,
        warp: Option<&WarpOutput>,
        placement: &CharacterPlacement,
    ) -> BodyInput {
        let up = placement.model.up();
        let uphill = if self.latest_tread().is_some() {
            // On stairs, the tread decides where a foot lands.
            0.0
        } else if foot_count > 2 {
            TUNING.long_body_uphill_offset
        } else {
            TUNING.biped_uphill_offset
        };
        let stride_scale = warp.map_or(1.0, |warp| warp.scale.min(1.0));
        let pelvis_yaw = warp.map_or(0.0, |warp| warp.pelvis_yaw);
        let is_easy = warp.is_some_and(|warp| warp.is_easy);
        let rise = Transform { position: up * self.pelvis.rise, ..Transform::IDENTITY };
        BodyInput {
            uphill_offset: self.gradient.smoothed * uphill * stride_scale,
            pelvis_movement: rise * Transform::about(pelvis, rotation_by(self.pelvis.tilt)),
            velocity: self.motion.velocity,
            turn_rate: self.motion.turn_rate,
            heading: rotation_by(up * pelvis_yaw) * placement.model.rotation * Vec3::Z,
            max_pull: if is_easy { TUNING.easy_stride_pull } else { f32::INFINITY },
            is_airborne: placement.is_airborne,
            is_on_slope: warp.is_some() && self.gradient.smoothed.length() > TUNING.min_slope,
            cleans_steps: warp.is_some_and(|warp| warp.is_gait),
            holds_low_feet: warp.is_some_and(|warp| warp.is_changing),
        }
    }

    /// The tread for the foot at `index`, which has just lifted. Only a biped has `steps`.
    fn find_tread(
        &self,
        index: usize,
        steps: StepRange,
        foot: &ClipFoot,
        world: &mut impl World,
    ) -> Option<Tread> {
        let other_foot = &self.foot_states[1 - index];
        let direction = self.motion.velocity.try_normalize()?;
        next_tread(other_foot.next_middle(), direction, steps, foot, world)
    }

    /// Eases the weight toward 1 or 0, and returns it.
    fn advance_weight(&mut self, has_ground: bool, half_life: f32, delta: f32) -> f32 {
        let goal = if has_ground { 1.0 } else { 0.0 };
        let mut weight = self.weight.map_or(goal, |last| lerp(last, goal, eased(half_life, delta)));
        if (goal - weight).abs() < TUNING.weight_epsilon {
            weight = goal;
        }
        self.weight = Some(weight);
        weight
    }

    /// Keeps the pelvis on a smooth ramp, while the model jumps from tread to tread.
    fn absorb_height_jump(&mut self, max_jump: f32, delta: f32) {
        let jump = self.motion.height_jump.clamp(-max_jump, max_jump);
        let ramp_rise = self.motion.ramp_rise(self.gradient.smoothed, delta);
        self.pelvis.absorb_jump(jump - ramp_rise, delta);
    }
}

/// How a foot moves, given how the clip moves it. An active warp makes the clip fit the body's
/// velocity, so the foot's slip is then judged by the clip's own travel instead of the body's.
#[inline]
fn foot_speeds(
    motion: &ClipFootMotion,
    body_velocity: Vec3,
    warp: Option<&WarpOutput>,
    placement: &CharacterPlacement,
) -> FootSpeeds {
    let in_clip = motion.velocity.unwrap_or_default();
    let is_known = motion.velocity.is_some();
    if let Some(warp) = warp.filter(|warp| warp.is_active) {
        let velocity = warp.warped_axis * in_clip.dot(warp.clip_direction) + body_velocity;
        FootSpeeds {
            velocity: is_known.then_some(velocity),
            slip: (in_clip + warp.clip_velocity).length(),
            body: warp.clip_velocity.length(),
        }
    } else {
        let velocity = placement.model.rotation * in_clip + body_velocity;
        FootSpeeds {
            velocity: is_known.then_some(velocity),
            slip: velocity.length(),
            body: body_velocity.length(),
        }
    }
}
