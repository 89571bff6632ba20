//! How high the pelvis rides over the feet, and how a long body pitches. All is in world space.
//!
//! The pelvis comes down until the lowest foot is in reach. On the move it stays down between steps,
//! or it would lurch up and down a slope. A rise is a height above the clip's, in metres.

use super::target::{FootTarget, mean_hip, mean_rise};
use crate::Transform;
use crate::base::math::{eased, rotation_by, smoothstep};
use glam::Vec3;

struct Tuning {
    /// On a slope of 45°, how far a walking pelvis comes down before any foot asks it to, in L.
    slope_crouch: f32,
    /// A body that is faster than this holds its pelvis at the trough, in L/s.
    hold_speed: f32,
    /// Seconds for which it does.
    hold_time: f32,
    /// A wanted rise within this of the trough starts that time again, in L.
    trough_band: f32,
    /// The half-life with which a held trough recovers, in seconds.
    held_half_life: f32,
    /// Added to the settings' half-life for a walking body, once the hold is over, in seconds.
    walking_half_life: f32,
    /// Seconds in which the pelvis follows half of a jump in the model's height.
    jump_half_life: f32,
    /// The fraction of the ground's slope that a long body pitches by.
    pitch_fraction: f32,
    /// The steepest slope that counts for that, in radians.
    max_slope: f32,
    /// The most that the pelvis is accelerated, in L/s².
    max_acceleration: f32,
    /// A foot starts to trail this far behind its hip, and trails fully at the second, in L.
    trailing_start: f32,
    trailing_end: f32,
    /// A body starts to hurry at this speed, and hurries fully at the second, in L/s.
    hurry_start: f32,
    hurry_end: f32,
}

const TUNING: Tuning = Tuning {
    slope_crouch: 0.2,
    hold_speed: 0.5,
    hold_time: 0.5,
    trough_band: 0.01,
    held_half_life: 1.5,
    walking_half_life: 0.2,
    jump_half_life: 0.15,
    pitch_fraction: 0.8,
    max_slope: 0.7,
    max_acceleration: 48.0,
    trailing_start: 0.15,
    trailing_end: 0.7,
    hurry_start: 1.2,
    hurry_end: 2.6,
};

/// What the pelvis responds to in one frame.
pub(super) struct PelvisInput<'a> {
    /// Where the clip has the pelvis.
    pub position: Vec3,
    /// One for each foot. Must not be empty.
    pub targets: &'a [FootTarget],
    pub model: Transform,
    /// Points uphill, and is as long as the rise over the run.
    pub gradient: Vec3,
    /// The stride's length over the clip's.
    pub stride_scale: f32,
    /// Whether it stays high enough for the upper leg not to fold up, even if the lower one then hangs.
    pub spares_knees: bool,
    /// Seconds in which the pelvis closes half the gap to its height.
    pub half_life: f32,
    /// The frame's time in seconds. `None` in the first frame, which needs no smoothing.
    pub delta: Option<f32>,
}

impl PelvisInput<'_> {
    /// The fraction of a gap that closes in this frame.
    fn blend(&self, half_life: f32) -> f32 {
        self.delta.map_or(1.0, |delta| eased(half_life, delta))
    }

    /// 0 for a body that stands, and 1 for one that moves at 1 L/s or more.
    fn walking_weight(&self) -> f32 {
        self.targets[0].pace.length().min(1.0)
    }

    fn leg_length(&self) -> f32 {
        self.targets[0].leg_length
    }
}

/// How the pelvis is moved from the clip's pose.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PelvisOffset {
    pub rise: f32,
    /// As axis times angle.
    pub tilt: Vec3,
    /// The tilt after the first of its two stages of smoothing.
    tilt_goal: Vec3,
    /// In m/s.
    rise_speed: f32,
    /// How far the model would be above its place if its jumps in height were smoothed.
    jump_offset: f32,
    /// The lowest rise that was wanted lately.
    trough: f32,
    /// Seconds since then.
    trough_age: f32,
}

impl PelvisOffset {
    /// Keeps the pelvis where it is in the world, as the model jumps up by `jump`.
    pub fn absorb_jump(&mut self, jump: f32, delta: f32) {
        self.rise -= jump;
        self.trough -= jump;
        self.jump_offset = self.jump_offset * (1.0 - eased(TUNING.jump_half_life, delta)) - jump;
    }

    /// Starts afresh from what is shown of it, which is `weight` times its rise.
    pub fn land(&mut self, weight: f32) {
        let rise = self.rise * weight;
        *self =
            Self { rise, trough: rise, tilt: self.tilt, tilt_goal: self.tilt, ..Self::default() };
    }

    /// Advances the rise and the tilt by one frame.
    pub fn update(&mut self, input: &PelvisInput) {
        let blend = input.blend(input.half_life);
        // Smoothed twice, since a long body magnifies any jerk in its pitch.
        self.tilt_goal += (ground_tilt(input.targets, input.model.up()) - self.tilt_goal) * blend;
        self.tilt += (self.tilt_goal - self.tilt) * blend;

        let lowest = lowest_rise(input);
        let (wanted, highest) = self.wanted_and_highest_rise(input);
        self.update_trough(wanted, input);
        self.trough = self.trough.max(lowest);
        let rise = (self.rise + (self.trough - self.rise) * blend).min(highest).max(lowest);
        let Some(delta) = input.delta else {
            self.rise = rise;
            return;
        };
        // Rather than let the pelvis plunge, a trailing foot comes up early.
        let max_change = TUNING.max_acceleration * input.leg_length() * delta * delta;
        let coasting = self.rise + self.rise_speed * delta;
        let rise = coasting + (rise - coasting).max(-max_change).min(max_change);
        if delta > 0.0 {
            self.rise_speed = (rise - self.rise) / delta;
        }
        self.rise = rise;
    }

    /// How far the pelvis should rise, and the most that leaves every planted foot in reach.
    fn wanted_and_highest_rise(&self, input: &PelvisInput) -> (f32, f32) {
        let up = input.model.up();
        let walking = input.walking_weight();
        let tilt = Transform::about(input.position, rotation_by(self.tilt));
        let mut for_feet = f32::INFINITY;
        let mut highest = f32::INFINITY;
        for target in input.targets {
            let hip = tilt.point(target.hip);
            let allowed = target.allowed_hip_rise(hip, up);
            // A standing body keeps the clip's bend in its lower knee. A walking one may straighten it.
            let keeping_bend = target.rise - (hip - target.hip).dot(up);
            let preferred = keeping_bend + (-keeping_bend).max(0.0) * walking;
            let leeway =
                target.leeway + if input.spares_knees { trailing_leeway(target) } else { 0.0 };
            for_feet = for_feet.min(allowed.min(preferred) + leeway);
            highest = highest.min(allowed + leeway);
        }

        // A standing body rises no more than its feet do, and a walking one follows the slope.
        let hips = mean_hip(input.targets);
        let stride_weight = (input.stride_scale * input.stride_scale).min(1.0);
        let crouch =
            TUNING.slope_crouch * input.leg_length() * input.gradient.length() * stride_weight;
        let on_slope = input.gradient.dot(hips - input.model.position) + self.jump_offset - crouch;
        let on_feet = mean_rise(input.targets);
        let from_tilt = (tilt.point(hips) - hips).dot(up);
        let for_ground = on_feet + (on_slope - on_feet) * walking - from_tilt;
        (for_feet.min(for_ground), highest)
    }

    /// The trough drops to the `wanted` rise at once, and recovers toward it slowly.
    fn update_trough(&mut self, wanted: f32, input: &PelvisInput) {
        if wanted < self.trough + TUNING.trough_band * input.leg_length() {
            self.trough_age = 0.0;
        } else {
            self.trough_age += input.delta.unwrap_or(0.0);
        }
        let walking = input.walking_weight();
        let is_held = self.trough_age < TUNING.hold_time && walking > TUNING.hold_speed;
        let half_life = if is_held {
            TUNING.held_half_life
        } else {
            input.half_life + TUNING.walking_half_life * walking
        };
        self.trough = (self.trough + (wanted - self.trough) * input.blend(half_life)).min(wanted);
    }
}

/// A foot that a hurrying body has left behind and below comes up early, and does not hold it down.
fn trailing_leeway(target: &FootTarget) -> f32 {
    if target.rise >= 0.0 || !target.max_pull.is_finite() {
        return 0.0;
    }
    let behind = (target.hip - target.ankle.position).dot(target.pace.normalize_or_zero());
    let trailing =
        smoothstep(TUNING.trailing_start, TUNING.trailing_end, behind / target.leg_length);
    let hurrying = smoothstep(TUNING.hurry_start, TUNING.hurry_end, target.pace.length());
    -target.rise * trailing * hurrying
}

/// The least rise at which no leg of a biped folds up.
fn lowest_rise(input: &PelvisInput) -> f32 {
    if !input.spares_knees || input.targets.len() != 2 {
        return f32::NEG_INFINITY;
    }
    let needed = |target: &FootTarget| target.needed_hip_rise(target.hip, input.model.up());
    input.targets.iter().map(needed).fold(f32::NEG_INFINITY, f32::max)
}

/// How a long body should tilt to follow the ground under its hips, as axis times angle. It is a fit of
/// the feet's rises to the hips' positions. A biped stays upright.
fn ground_tilt(targets: &[FootTarget], up: Vec3) -> Vec3 {
    if targets.len() <= 2 {
        return Vec3::ZERO;
    }
    let middle = mean_hip(targets);
    let middle_rise = mean_rise(targets);
    let mut covariance = Vec3::ZERO;
    let mut variance = 1e-12;
    for target in targets {
        let offset = (target.hip - middle).reject_from_normalized(up);
        covariance += offset * (target.rise - middle_rise);
        variance += offset.length_squared();
    }
    let uphill = covariance / variance;
    uphill.cross(up).clamp_length_max(TUNING.max_slope) * TUNING.pitch_fraction
}
