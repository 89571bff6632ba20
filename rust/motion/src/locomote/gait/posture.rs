//! How the body sits on the root, in the creature's space.
//!
//! Tilt and height ease toward the plane of the feet, at a limited speed so that corners do not lurch.
//! Leaning, bobbing and breathing go on top of that through two springs, which pushes and landings
//! also act on.

use super::foot::Foot;
use super::motion::Motion;
use super::rig::WalkerRig;
use super::settings::PostureSettings;
use super::support_plane::SupportPlane;
use super::swing;
use crate::base::math::{approach, rotation_by, scaled_axis_between};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::base::spring::{Spring, SpringStep};
use crate::world::Tracking;
use crate::{Transform, World};
use glam::Vec3;
use std::f32::consts::TAU;

struct Tuning {
    /// The fastest that the body tilts on the root, in rad/s.
    max_tilt_speed: f32,
    /// The fastest that a standing body rises or sinks, in L/s.
    max_rise_speed: f32,
    /// The fraction of its speed that a moving body adds to that.
    rise_speed_fraction: f32,
    /// Radians of lean for each L/s² of acceleration.
    lean_gain: f32,
    /// The most lean, in radians.
    max_lean: f32,
    /// The farthest that its spring moves the body, in L.
    max_spring_offset: f32,
    /// The farthest that its spring rotates it, in radians.
    max_spring_angle: f32,
    /// The half-life of the blend between walking and breathing, in seconds.
    rest_half_life: f32,
    /// The shortest breath, in seconds.
    min_breath_period: f32,
    /// How far the body shifts for each unit of sway.
    sway_offset: f32,
    /// Radians that it tips by for each L of sway.
    sway_angle: f32,
}

const TUNING: Tuning = Tuning {
    max_tilt_speed: 1.6,
    max_rise_speed: 0.3,
    rise_speed_fraction: 0.15,
    lean_gain: 0.014,
    max_lean: 0.25,
    max_spring_offset: 0.2,
    max_spring_angle: 0.45,
    rest_half_life: 0.3,
    min_breath_period: 0.05,
    sway_offset: 1.5,
    sway_angle: 2.5,
};

/// The body's movement on the root.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Posture {
    /// Its rotation to match the feet, as an axis times an angle.
    pub tilt: Vec3,
    /// Its offset along up to match the feet, in metres.
    pub rise: f32,
    /// A further offset, in metres.
    pub offset_spring: Spring,
    /// A further rotation, as an axis times an angle.
    pub rotation_spring: Spring,
    /// The fraction of a breath that has passed.
    pub breath_phase: f32,
    /// From 0 while it walks, to 1 while it stands and breathes.
    pub rest_weight: f32,
}

impl Posture {
    /// The same posture on a creature that is `scale` times the size.
    pub fn scaled(mut self, scale: f32) -> Self {
        self.rise *= scale;
        self.offset_spring.value *= scale;
        self.offset_spring.velocity *= scale;
        self
    }

    /// Follows the feet's plane. Without one, the body levels out on the root.
    pub fn follow_plane(
        &mut self,
        plane: Option<&SupportPlane>,
        rig: &WalkerRig,
        settings: &PostureSettings,
        motion: &Motion,
        delta: f32,
        world: &mut impl World,
    ) {
        let mut wanted_tilt = Vec3::ZERO;
        let mut wanted_rise = 0.0;
        if let Some(plane) = plane {
            let tilt = scaled_axis_between(Vec3::Y, plane.normal);
            wanted_tilt = tilt.clamp_length_max(settings.max_tilt.max(0.0));
            wanted_rise = plane.wanted_rise(rig, settings, &motion.pose, world);
        }
        let blend = approach(settings.half_life, delta);
        let tilt_change = (wanted_tilt - self.tilt) * blend;
        self.tilt += tilt_change.clamp_length_max(TUNING.max_tilt_speed * delta);

        let max_rise_speed = TUNING.max_rise_speed * rig.length
            + TUNING.rise_speed_fraction * motion.velocity.length();
        let max_change = max_rise_speed * delta;
        self.rise += ((wanted_rise - self.rise) * blend).clamp(-max_change, max_change);
        if self.tilt.length_squared() + self.rise * self.rise < 1e-16 {
            self.tilt = Vec3::ZERO;
            self.rise = 0.0;
        }
    }

    /// Leans, bobs, sways and breathes.
    pub fn add_secondary_motion(
        &mut self,
        feet: &[Foot<impl Tracking>],
        rig: &WalkerRig,
        settings: &PostureSettings,
        motion: &Motion,
        at_rest: bool,
        delta: f32,
    ) {
        // Each swinging foot counts by the fraction of its arc's height that it is at.
        let mut lifted_count = 0.0;
        let mut lifted_offsets = Vec3::ZERO;
        for (foot, leg) in feet.iter().zip(&rig.legs) {
            let weight = foot.swing().map_or(0.0, |swing| swing::rise(swing.progress));
            lifted_count += weight;
            lifted_offsets += (leg.layout.home - rig.pivot).with_y(0.0) * weight;
        }
        // About half of the legs are lifted at once.
        let per_leg = 2.0 / feet.len() as f32;

        let wanted_rest = if at_rest { 1.0 } else { 0.0 };
        self.rest_weight +=
            (wanted_rest - self.rest_weight) * approach(TUNING.rest_half_life, delta);
        let mut height = settings.bob * (2.0 * lifted_count * per_leg - (1.0 - self.rest_weight));
        if self.rest_weight > 1e-3 {
            let period = settings.breath_period.max(TUNING.min_breath_period);
            self.breath_phase = (self.breath_phase + delta / period).fract();
            height += settings.breath_depth * self.rest_weight * (TAU * self.breath_phase).sin();
        } else if !at_rest {
            self.rest_weight = 0.0;
        }

        // Weight shifts off the lifted legs, and the body dips toward them.
        let sway = lifted_offsets * (settings.bob * per_leg);
        let lean = (motion.acceleration * (TUNING.lean_gain * settings.lean / rig.length))
            .clamp_length_max(TUNING.max_lean);
        let offset = Vec3::Y * (height * rig.length) - sway * TUNING.sway_offset;
        let rotation = Vec3::Y.cross(lean + sway * (TUNING.sway_angle / rig.length));
        self.advance_springs(offset, rotation, rig, settings, delta);
    }

    /// For a gait that poses the body itself: lets a jolt die away, and returns what is left of it.
    pub fn relax(&mut self, rig: &WalkerRig, settings: &PostureSettings, delta: f32) -> Transform {
        self.tilt = Vec3::ZERO;
        self.rise = 0.0;
        if self.offset_spring == Spring::default() && self.rotation_spring == Spring::default() {
            return Transform::IDENTITY;
        }
        self.advance_springs(Vec3::ZERO, Vec3::ZERO, rig, settings, delta);
        self.pose(rig.pivot, 1.0)
    }

    /// The body's movement on the root, at `influence` of its full size.
    #[inline]
    pub fn pose(&self, pivot: Vec3, influence: f32) -> Transform {
        let rotation = rotation_by((self.tilt + self.rotation_spring.value) * influence);
        let offset = (self.offset_spring.value + Vec3::Y * self.rise) * influence;
        Transform { rotation, position: pivot - rotation * pivot + offset }
    }

    pub fn is_finite(&self) -> bool {
        let sum = self.tilt + self.rise + self.offset_spring.value + self.rotation_spring.value;
        (sum + self.breath_phase + self.rest_weight).is_finite()
    }

    /// Moves the springs on toward a wanted offset and rotation.
    #[inline]
    fn advance_springs(
        &mut self,
        offset: Vec3,
        rotation: Vec3,
        rig: &WalkerRig,
        settings: &PostureSettings,
        delta: f32,
    ) {
        let step = SpringStep::new(settings.spring_half_life, delta);
        self.offset_spring.advance(offset, TUNING.max_spring_offset * rig.length, &step);
        self.rotation_spring.advance(rotation, TUNING.max_spring_angle, &step);
    }
}

impl Plausible for Posture {
    fn is_plausible(&self) -> bool {
        plausible!(self.tilt, self.rise, self.offset_spring, self.rotation_spring)
            && plausible!(Share(self.breath_phase), Share(self.rest_weight))
    }
}
