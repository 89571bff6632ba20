//! Fits a clip's feet to the ground, which the clip takes to be a plane through the model's origin.

mod place;
mod sole;

use crate::base::math::{eased, partly, rotation_by};
use crate::rig::GroundRig;
use crate::solve::LimbGoal;
use crate::{Bones, Hit, Pose, World};
use glam::Vec3;
use place::Place;
use sole::{Carriage, Sole};

/// The most feet that a rig can have.
pub const MAX_FEET: usize = 8;
/// Seconds for which the pelvis of a walking body stays down, and then comes halfway back up.
const WALKING_PATIENCE: (f32, f32) = (0.5, 0.2);
/// On a slope of 45°, how far uphill of the clip's place a foot is put down, in L: for a biped,
/// and for a long body. It spares the pelvis a deep crouch for the lower foot.
const UPHILL_STEP: (f32, f32) = (0.3, 0.5);
/// On that slope, how far a walking pelvis comes down before any foot asks it to, in L.
const SLOPE_CROUCH: f32 = 0.2;
/// A rise within this of the lowest lately, in L, renews that. Meanwhile it recovers this slowly.
const TROUGH_BAND: f32 = 0.01;
const HELD_HALF_LIFE: f32 = 1.5;
/// How far behind the hips and ahead of them the gradient is measured, in L.
const GRADIENT_RAYS: [f32; 2] = [-0.4, 0.7];
const GRADIENT_HALF_LIFE: f32 = 0.1;
const STEEPEST_GRADIENT: f32 = 0.8;
/// The share of the ground's slope that a long body pitches by, and the most, in radians.
const PITCH: (f32, f32) = (0.8, 0.7);
/// The most that the pelvis is accelerated, in L/s².
const HARDEST_JOLT: f32 = 48.0;

/// How feet meet the ground. Lengths are in L, and all values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundSettings {
    /// How far above and below the clip's ground the real one is looked for.
    pub step_height: f32,
    /// The steepest ground that a sole lies flat on, in radians.
    pub max_slope: f32,
    /// How far a planted foot is held against the clip before it is dragged. 0 never holds it.
    pub lock_distance: f32,
    /// Seconds in which the pelvis closes half the gap to its height. Feet take half as long.
    pub half_life: f32,
    /// The layers that are ground.
    pub mask: u32,
}

impl Default for GroundSettings {
    fn default() -> Self {
        Self {
            step_height: 0.7,
            max_slope: 45f32.to_radians(),
            lock_distance: 0.45,
            half_life: 0.06,
            mask: u32::MAX,
        }
    }
}

/// Where a character is in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Stand {
    /// The skeleton, in world space.
    pub skeleton: Pose,
    /// Metres to one of the skeleton's units.
    pub scale: f32,
    /// The model's origin, with +Y up, in world space.
    pub model: Pose,
    /// If true, grounding fades out.
    pub is_airborne: bool,
}

/// What grounding remembers between frames.
#[derive(Clone, Debug, Default)]
pub struct Grounder {
    soles: [Sole; MAX_FEET],
    /// `None` in the first frame, which needs no smoothing.
    weight: Option<f32>,
    /// The pelvis's rise in metres, and its tilt as axis times angle, in world space.
    rise: f32,
    tilt: Vec3,
    slope: Vec3,
    rise_speed: f32,
    /// The lowest rise that was wanted lately, and the seconds since.
    trough: f32,
    trough_age: f32,
    /// Uphill along the way that the body is going, as long as the ground is steep.
    gradient: Vec3,
}

impl Grounder {
    /// What a foot stands on, while it is planted.
    pub fn planted_on(&self, foot: usize) -> Option<Hit> {
        self.soles.get(foot)?.planted_on()
    }

    /// Poses pelvis and legs. A `delta` of zero gives the same pose again.
    pub fn solve(
        &mut self,
        rig: &GroundRig,
        stand: &Stand,
        settings: &GroundSettings,
        delta: f32,
        world: &mut impl World,
        bones: &mut impl Bones,
    ) {
        let is_first = self.weight.is_none();
        let share = if is_first { 1.0 } else { eased(settings.half_life, delta) };
        let mut places = arrayvec::ArrayVec::<Place, MAX_FEET>::new();
        let uphill = self.gradient * if rig.legs.len() > 2 { UPHILL_STEP.1 } else { UPHILL_STEP.0 };
        let (up, into_skeleton) = (stand.model.up(), stand.skeleton.rotation.conjugate());
        let pelvis = stand.skeleton.point(bones.pose(rig.pelvis).position * stand.scale);
        let lowered = Pose { position: up * self.rise, ..Pose::IDENTITY };
        let carriage = Carriage {
            uphill,
            movement: lowered * Pose::about(pelvis, rotation_by(self.tilt)),
            delta,
        };
        for (sole, leg) in self.soles.iter_mut().zip(&rig.legs) {
            places.push(sole.fit(leg, stand, settings, &carriage, world, bones));
        }
        let Some(&Place { length, pace, .. }) = places.first() else { return };
        let hips = places.iter().map(|place| place.hip).sum::<Vec3>() / places.len() as f32;
        let gradient = gradient_along(hips, pace, length, stand, settings, world);
        self.gradient += (gradient - self.gradient) * eased(GRADIENT_HALF_LIFE, delta);
        let goal =
            f32::from(u8::from(!stand.is_airborne && places.iter().any(|place| place.has_ground)));
        let weight = self.weight.map_or(goal, |weight| weight + (goal - weight) * share);
        let weight = *self.weight.insert(if (goal - weight).abs() < 1e-4 { goal } else { weight });
        if weight == 0.0 {
            return;
        }

        // Smoothed twice, since a long body magnifies any jerk in its pitch.
        self.slope += (slope_of(&places, up) - self.slope) * share;
        self.tilt += (self.slope - self.tilt) * share;
        let tilt = Pose::about(pelvis, rotation_by(self.tilt));
        let (wanted, highest) = self.pelvis_bounds(&places, hips, &tilt, stand);
        let trough = self.hold_trough(wanted, &places[0], settings, (!is_first).then_some(delta));
        let rise = (self.rise + (trough - self.rise) * share).min(highest);
        // Rather than let the pelvis plunge, a trailing foot comes up early.
        let (coasting, most) =
            (self.rise + self.rise_speed * delta, HARDEST_JOLT * length * delta * delta);
        let rise = if is_first { rise } else { coasting + (rise - coasting).max(-most).min(most) };
        if delta > 0.0 && !is_first {
            self.rise_speed = (rise - self.rise) / delta;
        }
        self.rise = rise;
        if !(self.rise + self.tilt).is_finite() {
            *self = Self::default();
            return;
        }
        bones.turn(rig.pelvis, rotation_by(into_skeleton * self.tilt * weight));
        bones.shift(rig.pelvis, into_skeleton * up * (self.rise * weight / stand.scale));
        for (place, leg) in places.iter().zip(&rig.legs) {
            let ankle = place.ankle_for(tilt.point(place.hip) + up * self.rise);
            let target = place.clip.position.lerp(ankle.position, weight);
            let rotation = partly(ankle.rotation * place.clip.rotation.conjugate(), weight)
                * place.clip.rotation;
            let goal = LimbGoal::new(stand.skeleton.local_point(target) / stand.scale);
            leg.limb.reach(
                &LimbGoal { rotation: Some((into_skeleton * rotation).normalize()), ..goal },
                bones,
            );
        }
    }

    /// How far the pelvis should rise, and the most that leaves every planted foot in reach.
    fn pelvis_bounds(
        &self,
        places: &[Place],
        hips: Vec3,
        tilt: &Pose,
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
        let crouch = SLOPE_CROUCH * places[0].length * self.gradient.length();
        let on_slope = self.gradient.dot(hips - stand.model.position) - crouch;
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

/// The ground's rise over its run, from behind the body to ahead of it, as a vector pointing uphill.
fn gradient_along(
    hips: Vec3,
    pace: Vec3,
    length: f32,
    stand: &Stand,
    settings: &GroundSettings,
    world: &mut impl World,
) -> Vec3 {
    if pace.length() < 0.1 {
        return Vec3::ZERO;
    }
    let (up, way) = (stand.model.up(), pace.normalize());
    let reach = up * (1.5 * settings.step_height * length);
    let under = hips - up * (hips - stand.model.position).dot(up);
    let [behind, ahead] = GRADIENT_RAYS.map(|along| {
        let base = under + way * (along * length);
        world.cast_ray(base + reach, base - reach, settings.mask).map(|hit| hit.point.dot(up))
    });
    let slope = behind.zip(ahead).map_or(0.0, |(behind, ahead)| {
        (ahead - behind) / ((GRADIENT_RAYS[1] - GRADIENT_RAYS[0]) * length)
    });
    way * (slope.clamp(-STEEPEST_GRADIENT, STEEPEST_GRADIENT) * pace.length().min(1.0))
}
