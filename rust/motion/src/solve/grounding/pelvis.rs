//! How high the pelvis rides over the feet, and how a long body pitches.

use super::place::Place;
use super::{GroundSettings, Stand};
use crate::Pose;
use crate::base::math::{eased, rotation_by};
use glam::Vec3;

/// Seconds for which the pelvis of a walking body stays down, and then comes halfway back up.
const WALKING_PATIENCE: (f32, f32) = (0.5, 0.2);
/// On a slope of 45°, how far a walking pelvis comes down before any foot asks it to, in L.
const SLOPE_CROUCH: f32 = 0.2;
/// A rise within this of the lowest lately, in L, renews that. Meanwhile it recovers this slowly.
const TROUGH_BAND: f32 = 0.01;
const HELD_HALF_LIFE: f32 = 1.5;
/// Seconds in which a jump of the model is half accepted.
const EVENING_HALF_LIFE: f32 = 0.15;
/// The share of the ground's slope that a long body pitches by, and the most, in radians.
const PITCH: (f32, f32) = (0.8, 0.7);
/// The most that the pelvis is accelerated, in L/s².
const HARDEST_JOLT: f32 = 48.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pelvis {
    /// Its rise in metres, and its tilt as axis times angle, in world space.
    pub rise: f32,
    pub tilt: Vec3,
    slope: Vec3,
    rise_speed: f32,
    /// How far the model would be above its place if it had not jumped.
    evened: f32,
    /// The lowest rise that was wanted lately, and the seconds since.
    trough: f32,
    trough_age: f32,
}

impl Pelvis {
    /// Stays where it is in the world, as the model jumps up by `jolt`.
    pub fn absorb(&mut self, jolt: f32, delta: f32) {
        (self.rise, self.trough) = (self.rise - jolt, self.trough - jolt);
        self.evened = self.evened * (1.0 - eased(EVENING_HALF_LIFE, delta)) - jolt;
    }

    /// `at` is where the clip has it. `ground` is the gradient, and the stride against the clip's.
    /// `delta` is `None` in the first frame.
    pub fn settle(
        &mut self,
        at: Vec3,
        places: &[Place],
        ground: (Vec3, f32),
        (stand, settings): (&Stand, &GroundSettings),
        delta: Option<f32>,
    ) {
        let share = delta.map_or(1.0, |delta| eased(settings.half_life, delta));
        let hips = places.iter().map(|place| place.hip).sum::<Vec3>() / places.len() as f32;
        // Smoothed twice, since a long body magnifies any jerk in its pitch.
        self.slope += (slope_of(places, stand.model.up()) - self.slope) * share;
        self.tilt += (self.slope - self.tilt) * share;
        let tilt = Pose::about(at, rotation_by(self.tilt));
        let (wanted, highest) = self.bounds(places, hips, &tilt, ground, stand);
        let trough = self.hold_trough(wanted, &places[0], settings, delta);
        let rise = (self.rise + (trough - self.rise) * share).min(highest);
        let Some(delta) = delta else { return self.rise = rise };
        // Rather than let the pelvis plunge, a trailing foot comes up early.
        let most = HARDEST_JOLT * places[0].length * delta * delta;
        let coasting = self.rise + self.rise_speed * delta;
        let rise = coasting + (rise - coasting).max(-most).min(most);
        if delta > 0.0 {
            self.rise_speed = (rise - self.rise) / delta;
        }
        self.rise = rise;
    }

    /// How far the pelvis should rise, and the most that leaves every planted foot in reach.
    fn bounds(
        &self,
        places: &[Place],
        hips: Vec3,
        tilt: &Pose,
        (gradient, stride): (Vec3, f32),
        stand: &Stand,
    ) -> (f32, f32) {
        let (up, walking) = (stand.model.up(), places[0].pace.length().min(1.0));
        let (mut wanted, mut highest) = (f32::INFINITY, f32::INFINITY);
        for place in places {
            let hip = tilt.point(place.hip);
            let room = place.headroom(hip, up);
            // A standing body keeps the clip's bend in its lower knee. A walking one may spend it.
            let kept = place.rise - (hip - place.hip).dot(up);
            let kept = kept + (-kept).max(0.0) * walking;
            wanted = wanted.min(room.min(kept) + place.leeway);
            highest = highest.min(room + place.leeway);
        }
        let crouch =
            SLOPE_CROUCH * places[0].length * gradient.length() * (stride * stride).min(1.0);
        let on_slope = gradient.dot(hips - stand.model.position) + self.evened - crouch;
        let level = places.iter().map(|place| place.rise).sum::<f32>() / places.len() as f32;
        (
            wanted.min(level + (on_slope - level) * walking - (tilt.point(hips) - hips).dot(up)),
            highest,
        )
    }

    /// On the move the pelvis stays low between steps, or it would lurch up and down a slope.
    /// `delta` is `None` in the first frame.
    fn hold_trough(
        &mut self,
        wanted: f32,
        foot: &Place,
        settings: &GroundSettings,
        delta: Option<f32>,
    ) -> f32 {
        let (walking, is_renewed) =
            (foot.pace.length().min(1.0), wanted < self.trough + TROUGH_BAND * foot.length);
        self.trough_age = if is_renewed { 0.0 } else { self.trough_age + delta.unwrap_or(0.0) };
        let is_held = self.trough_age < WALKING_PATIENCE.0 && walking > 0.5;
        let half_life = if is_held {
            HELD_HALF_LIFE
        } else {
            settings.half_life + WALKING_PATIENCE.1 * walking
        };
        let recovery = delta.map_or(1.0, |delta| eased(half_life, delta));
        self.trough = (self.trough + (wanted - self.trough) * recovery).min(wanted);
        self.trough
    }
}

/// How a long body should pitch to follow the ground under its hips. A biped stays upright.
fn slope_of(places: &[Place], up: Vec3) -> Vec3 {
    if places.len() < 3 {
        return Vec3::ZERO;
    }
    let middle = places.iter().map(|place| place.hip).sum::<Vec3>() / places.len() as f32;
    let level = places.iter().map(|place| place.rise).sum::<f32>() / places.len() as f32;
    let (mut uphill, mut spread) = (Vec3::ZERO, 1e-12);
    for place in places {
        let offset = (place.hip - middle).reject_from_normalized(up);
        uphill += offset * (place.rise - level);
        spread += offset.length_squared();
    }
    (uphill / spread).cross(up).clamp_length_max(PITCH.1) * PITCH.0
}
