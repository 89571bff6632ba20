//! What the trunk does in a jump: it crouches, pushes off, follows its arc and absorbs the landing.
//!
//! Four legs leave the ground with the hind ones last, and come down on the forelegs. So the trunk pitches
//! about its hips while its nose is up, and about its shoulders while that is down. Tuning has its lengths
//! in h, its times in √(h/g) and its speeds in √(g·h). A `Vec2` has a value for each girdle.

use super::context::NaturalContext;
use super::rig::{FORE, HIND, horizontal};
use crate::Transform;
use crate::base::math::{lerp, ramp, rotation_by, smoothstep};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::locomote::crawl::Gather;
use glam::{Vec2, Vec3};
use std::f32::consts::E;

struct Tuning {
    /// How deep it crouches to rise at a speed of 1.
    crouch_depth: f32,
    /// The deepest crouch.
    max_crouch: f32,
    /// The fraction of that which a run does without.
    running_crouch_cut: f32,
    /// The fraction of the gathering at which the hips are lowest.
    lowest_at: f32,
    /// The fraction at which the shoulders are, and start to come up.
    rearing_from: f32,
    /// How far the trunk pitches against the angle of its flight.
    flight_pitch: f32,
    /// Added to its level speed for that angle, so that a jump on the spot is not vertical.
    added_speed: f32,
    /// The most that it pitches at a run, in radians.
    max_pitch: f32,
    /// The fraction of that in a jump on the spot.
    standing_pitch: f32,
    /// The half-life with which the pitch follows the flight.
    pitch_half_life: f32,
    /// How fast the trunk comes level after a landing, in radians for each unit of time.
    levelling_rate: f32,
    /// A girdle's feet are off the ground when the trunk has pitched by this many radians.
    raising_pitch: f32,
    /// How long before a landing the trunk has come down to the level of the root.
    settling_time: f32,
    /// How far it sinks on landing at a speed of 1.
    landing_depth: f32,
    /// The farthest that it does.
    max_landing_depth: f32,
    /// The most that it sinks, against the height of its belly.
    max_belly_use: f32,
    /// The fraction of the shoulders' landing that the hips make after them.
    hind_landing: f32,
    /// Radians that a person leans forward by for each h that the hips sink.
    erect_lean: f32,
    /// The same for a biped with a level body.
    level_lean: f32,
}

const TUNING: Tuning = Tuning {
    crouch_depth: 0.22,
    max_crouch: 0.28,
    running_crouch_cut: 0.5,
    lowest_at: 0.58,
    rearing_from: 0.35,
    flight_pitch: 1.15,
    added_speed: 0.4,
    max_pitch: 0.62,
    standing_pitch: 0.45,
    pitch_half_life: 0.16,
    levelling_rate: 1.0,
    raising_pitch: 0.1,
    settling_time: 0.8,
    landing_depth: 0.16,
    max_landing_depth: 0.4,
    max_belly_use: 0.6,
    hind_landing: 0.7,
    erect_lean: 1.7,
    level_lean: 0.6,
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Leaping {
    /// Radians that the nose is up by.
    pub pitch: f32,
    /// The largest pitch of this flight. The trunk's middle stays as high over the root as that put it.
    pub peak_pitch: f32,
    /// What that adds to the height of both girdles, in metres.
    pub lift: f32,
    /// How far each has crouched, in metres.
    pub crouch: Vec2,
    /// How far each has sunk from a landing, in metres.
    pub sink: Vec2,
    /// How fast they sink, in m/s.
    pub sink_speed: Vec2,
    /// The angular frequency of the spring that stops them, in rad/s.
    pub stiffness: f32,
    /// How fast it last fell, in m/s.
    pub fall_speed: f32,
}

impl Leaping {
    /// Advances by one tick. `is_landing` says that the root has just come down.
    #[inline]
    pub fn advance(&mut self, is_landing: bool, context: &NaturalContext) {
        let gather = context.input.gather;
        if *self == Self::default() && gather.is_none() && !context.is_airborne() {
            return;
        }
        let was_hind_raised = self.is_raised(HIND, context);
        let blend = context.blend(TUNING.pitch_half_life);
        let mut wanted_lift = 0.0;
        if let Some(time_to_land) = context.input.time_to_land {
            let velocity = context.motion.velocity;
            let wanted = flight_pitch(velocity.y, horizontal(velocity).length(), context);
            self.pitch = lerp(self.pitch, wanted, blend);
            self.peak_pitch = self.peak_pitch.max(self.pitch);
            self.fall_speed = (-velocity.y).max(0.0);
            let settling = ramp(0.0, TUNING.settling_time * context.time_unit(), time_to_land);
            let spare = (self.peak_pitch.sin() - self.pitch.abs().sin()).max(0.0);
            wanted_lift = 0.5 * context.rig.trunk_length() * spare * settling;
            self.lift = wanted_lift;
        } else {
            self.peak_pitch = 0.0;
            let step = TUNING.levelling_rate * context.delta / context.time_unit();
            self.pitch -= self.pitch.clamp(-step, step);
        }
        self.lift = lerp(self.lift, wanted_lift, blend);
        self.crouch *= 1.0 - blend;
        if let Some(gather) = gather {
            self.gather(&gather, context);
        }

        let is_hind_raised = self.is_raised(HIND, context);
        if is_landing {
            self.absorb(FORE, self.fall_speed, context);
        }
        if !is_hind_raised && !context.is_airborne() && (is_landing || was_hind_raised) {
            let fraction = if is_landing { 1.0 } else { TUNING.hind_landing };
            self.absorb(HIND, fraction * self.fall_speed, context);
            self.fall_speed = 0.0;
        }
        // A spring that is critically damped, in closed form.
        let decay = (-self.stiffness * context.delta).exp();
        let drive = (self.sink_speed + self.sink * self.stiffness) * context.delta;
        self.sink = (self.sink + drive) * decay;
        self.sink_speed = (self.sink_speed - drive * self.stiffness) * decay;
        let offsets = self.crouch.length() + self.sink.length() + self.lift;
        let remainder = offsets + self.sink_speed.length() * context.time_unit();
        if remainder < 1e-4 * context.rig.height && self.pitch == 0.0 && !context.is_airborne() {
            *self = Self::default();
        }
    }

    /// Whether a girdle's feet are off the ground, though the root is on it.
    #[inline]
    pub fn is_raised(&self, girdle: usize, context: &NaturalContext) -> bool {
        let pitch = if girdle == FORE { self.pitch } else { -self.pitch };
        pitch > TUNING.raising_pitch && !context.rig.is_biped
    }

    /// What it adds to the movement of a trunk, in the creature's space.
    #[inline]
    pub fn movement(&self, trunk: &Transform, context: &NaturalContext) -> Transform {
        if *self == Self::default() {
            return Transform::IDENTITY;
        }
        let rig = context.rig;
        let drop = (self.crouch + self.sink).min(Vec2::splat(max_depth(context)));
        let [hips, shoulders] = rig.girdles.map(|girdle| trunk.point(girdle));
        let pitched = if rig.is_biped {
            let lean = if rig.is_erect { TUNING.erect_lean } else { TUNING.level_lean };
            Transform::about(hips, rotation_by(Vec3::NEG_X * (lean * drop[HIND] / rig.height)))
        } else {
            let pivot = if self.pitch > 0.0 { hips } else { shoulders };
            let dip = ((drop[HIND] - drop[FORE]) / rig.trunk_length()).atan();
            Transform::about(pivot, rotation_by(Vec3::X * self.pitch))
                * Transform::about(hips, rotation_by(Vec3::X * dip))
        };
        Transform { position: Vec3::Y * (self.lift - drop[HIND]), ..Transform::IDENTITY } * pitched
    }

    /// Sets the crouch and the pitch for one moment of a gathering.
    fn gather(&mut self, gather: &Gather, context: &NaturalContext) {
        let Gather { progress, rising_speed, level_speed } = *gather;
        let speed_unit = context.rig.height / context.time_unit();
        let running = ramp(0.0, speed_unit, horizontal(context.motion.velocity).length());
        let depth = (TUNING.crouch_depth * rising_speed / speed_unit).min(TUNING.max_crouch)
            * (1.0 - TUNING.running_crouch_cut * running)
            * context.rig.height;
        // The push is fastest at its end, where the root takes over.
        let dip = |lowest_at: f32| {
            smoothstep(0.0, lowest_at, progress) * (1.0 - ramp(lowest_at, 1.0, progress).powi(2))
        };
        let rearing = smoothstep(TUNING.rearing_from, 1.0, progress);
        let fore = dip(TUNING.rearing_from) * (1.0 - rearing);
        self.crouch = Vec2::new(dip(TUNING.lowest_at), fore) * depth;
        self.pitch =
            self.pitch.min(0.0) + flight_pitch(rising_speed, level_speed, context) * rearing;
    }

    /// Lands a girdle that falls at `speed`.
    fn absorb(&mut self, girdle: usize, speed: f32, context: &NaturalContext) {
        let height = context.rig.height;
        let speed_unit = height / context.time_unit();
        let running = ramp(0.0, speed_unit, horizontal(context.motion.velocity).length());
        let depth = (TUNING.landing_depth * height * speed / speed_unit).min(max_depth(context))
            * (1.0 - TUNING.running_crouch_cut * running);
        if depth > 1e-3 * height {
            self.stiffness = speed / (E * depth);
            self.sink_speed[girdle] = speed;
        }
    }
}

/// The farthest that a girdle may go down, in metres.
fn max_depth(context: &NaturalContext) -> f32 {
    let rig = context.rig;
    (TUNING.max_landing_depth * rig.height).min(TUNING.max_belly_use * rig.belly_height())
}

/// The pitch that suits a flight at these speeds. Two legs stay level.
fn flight_pitch(rising_speed: f32, level_speed: f32, context: &NaturalContext) -> f32 {
    if context.rig.is_biped {
        return 0.0;
    }
    let speed_unit = context.rig.height / context.time_unit();
    let angle = rising_speed.atan2(level_speed + TUNING.added_speed * speed_unit);
    let limit = TUNING.max_pitch
        * lerp(TUNING.standing_pitch, 1.0, ramp(0.0, 0.6 * speed_unit, level_speed));
    (TUNING.flight_pitch * angle).clamp(-limit, limit)
}

impl Plausible for Leaping {
    fn is_plausible(&self) -> bool {
        let lengths = self.crouch.length() + self.sink.length() + self.sink_speed.length();
        plausible!(Share(self.pitch), Share(self.peak_pitch), self.lift, self.fall_speed, lengths)
            && (0.0..1e7).contains(&self.stiffness)
    }
}
