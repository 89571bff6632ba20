//! Fits a clip's feet to the ground, which the clip takes to be a plane through the model's origin.

mod clip;
mod footing;
mod pelvis;
mod place;
mod shuffle;
mod sole;
mod stairs;
mod stride;
mod travel;

pub use stride::{Stride, StrideSettings};

use crate::base::math::{eased, lerp, partly, rotation_by};
use crate::rig::{GroundRig, StrideRig};
use crate::solve::LimbGoal;
use crate::{Bones, Hit, Pose, World};
use arrayvec::ArrayVec;
use clip::{ClipFoot, ClipMotion};
use glam::Vec3;
use pelvis::Pelvis;
use place::Place;
use sole::{Carriage, Sole};
use stairs::Tread;
use stride::Warp;
use travel::Travel;

/// The most feet that a rig can have.
pub const MAX_FEET: usize = 8;
/// On a slope of 45°, how far uphill of the clip's place a foot is put down, in L: for a biped,
/// and for a long body. It spares the pelvis a deep crouch for the lower foot.
const UPHILL_STEP: (f32, f32) = (0.3, 0.5);
/// How far behind the hips and ahead of them the gradient is measured, in L.
const GRADIENT_RAYS: [f32; 2] = [-0.4, 0.7];
/// How far up and down it is looked for, against a foot's range.
const GRADIENT_REACH: f32 = 1.5;
const GRADIENT_HALF_LIFE: f32 = 0.1;
const STEEPEST_GRADIENT: f32 = 0.8;
/// Seconds between looks at the gradient of ground that was level.
const LEVEL_INTERVAL: f32 = 0.1;
/// A clip whose feet have been slower than this, in L/s, is one that stands. Their speed has this half-life.
const STANDING_CLIP: (f32, f32) = (0.3, 0.05);
/// The most that a foot of a warped stride pulls the pelvis down, in L.
const EASY_PULL: f32 = 0.022;
/// A body that is slower than this, in L/s or in rad/s, is at rest.
const AT_REST: f32 = 0.1;

type Feet<'a> = ArrayVec<ClipFoot<'a>, MAX_FEET>;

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
    /// Whether what a ray has found may be kept for a few frames.
    #[doc(hidden)]
    pub may_skip_rays: bool,
}

impl Default for GroundSettings {
    fn default() -> Self {
        Self {
            step_height: 0.7,
            max_slope: 45f32.to_radians(),
            lock_distance: 0.45,
            half_life: 0.06,
            mask: u32::MAX,
            may_skip_rays: true,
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
    /// `None` in the first frame, which needs no smoothing.
    weight: Option<f32>,
    travel: Travel,
    pelvis: Pelvis,
    /// Uphill along the way that the body is going, as long as the ground is steep.
    gradient: Vec3,
    /// That as it was last measured, and the seconds until it is again.
    measured: (Vec3, f32),
    /// How fast the clip has lately moved its fastest foot, in m/s.
    bustle: f32,
    /// The foot that lifted last.
    latest: usize,
    clips: [ClipMotion; MAX_FEET],
    soles: [Sole; MAX_FEET],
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
        self.solve_with(None, rig, (stand, settings), delta, world, bones);
    }

    /// The same, with the clip's stride warped first.
    #[doc(hidden)]
    pub fn solve_with(
        &mut self,
        stride: Option<(&mut Stride, &StrideRig, &StrideSettings)>,
        rig: &GroundRig,
        (stand, settings): (&Stand, &GroundSettings),
        delta: f32,
        world: &mut impl World,
        bones: &mut impl Bones,
    ) {
        let legs = rig.legs.iter().take(MAX_FEET);
        let mut feet: Feet =
            legs.map(|leg| ClipFoot::read(leg, stand, settings, delta, bones)).collect();
        let Some(length) = feet.first().map(|foot| foot.length) else { return };
        self.observe(&feet, stand, world);
        let warp = stride.map(|(stride, rig, settings)| {
            stride.warp((rig, settings), self, stand, &mut feet, bones)
        });
        let (up, into_skeleton) = (stand.model.up(), stand.skeleton.rotation.conjugate());
        let pelvis = stand.skeleton.point(bones.pose(rig.pelvis).position * stand.scale);
        let places = self.place_feet(&feet, pelvis, warp.as_ref(), stand, world);
        self.measure_gradient(&places, &feet[0], world);

        let delta = self.weight.map(|_| delta);
        let has_ground = !stand.is_airborne && places.iter().any(|place| place.has_ground);
        let goal = f32::from(u8::from(has_ground));
        let share = delta.map_or(1.0, |delta| eased(settings.half_life, delta));
        let weight = lerp(self.weight.unwrap_or(goal), goal, share);
        let weight = *self.weight.insert(if (goal - weight).abs() < 1e-4 { goal } else { weight });
        if weight == 0.0 {
            return;
        } else if has_ground {
            let most = settings.step_height * length;
            let even = self.travel.even_rise(self.gradient, delta.unwrap_or(0.0));
            self.pelvis.absorb(self.travel.jolt.clamp(-most, most) - even, delta.unwrap_or(0.0));
        }
        let ground = (self.gradient, warp.map_or(1.0, |warp| warp.scale));
        self.pelvis.settle(pelvis, &places, ground, (stand, settings), delta);
        let Pelvis { rise, tilt, .. } = self.pelvis;
        if !(rise + tilt).is_finite() {
            return *self = Self::default();
        } else if tilt != Vec3::ZERO {
            bones.turn(rig.pelvis, rotation_by(into_skeleton * tilt * weight));
        }
        bones.shift(rig.pelvis, into_skeleton * up * (rise * weight / stand.scale));
        let tilt = Pose::about(pelvis, rotation_by(tilt));
        for (place, leg) in places.iter().zip(&rig.legs) {
            let hip = tilt.point(place.hip) + up * rise;
            let ankle = place.raised_for(hip, up).ankle_for(hip);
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

    /// Measures how the body and the clip move. Under a clip that stands, it starts the steps that a turn needs.
    fn observe(&mut self, feet: &Feet, stand: &Stand, world: &mut impl World) {
        let (length, delta, count) = (feet[0].length, feet[0].delta, feet.len());
        if !self.travel.follow(stand.model, length, delta, world) {
            *self = Self::default();
        }
        self.clips.iter_mut().zip(feet).for_each(|(clip, foot)| clip.follow(foot, &stand.model));
        let speeds = self.clips[..count].iter().filter_map(|clip| Some(clip.velocity?.length()));
        let fastest = speeds.fold(0.0, f32::max);
        self.bustle = lerp(self.bustle, fastest, eased(STANDING_CLIP.1, delta));
        let soles = &mut self.soles[..count];
        let stepping = soles.iter().filter(|sole| sole.is_shuffling()).count();
        if delta > 0.0 && self.bustle < STANDING_CLIP.0 * length && 2 * stepping < count {
            let pace = self.travel.spin.abs().max(self.travel.velocity.length() / length);
            let need = |sole: &Sole| sole.need_to_step(length, pace < AT_REST);
            let worst = soles.iter_mut().max_by(|a, b| need(a).total_cmp(&need(b)));
            worst.filter(|sole| need(sole) > 1.0).into_iter().for_each(Sole::start_step);
        }
    }

    fn place_feet(
        &mut self,
        feet: &Feet,
        pelvis: Vec3,
        warp: Option<&Warp>,
        stand: &Stand,
        world: &mut impl World,
    ) -> ArrayVec<Place, MAX_FEET> {
        let (up, count, velocity) = (stand.model.up(), feet.len(), self.travel.velocity);
        let uphill = if count > 2 { UPHILL_STEP.1 } else { UPHILL_STEP.0 };
        let uphill = if self.latest_tread().is_some() { 0.0 } else { uphill };
        let lowered = Pose { position: up * self.pelvis.rise, ..Pose::IDENTITY };
        let mut carriage = Carriage {
            uphill: self.gradient * uphill * warp.map_or(1.0, |warp| warp.scale.min(1.0)),
            movement: lowered * Pose::about(pelvis, rotation_by(self.pelvis.tilt)),
            velocity,
            spin: self.travel.spin,
            heading: rotation_by(up * warp.map_or(0.0, |it| it.yaw))
                * stand.model.rotation
                * Vec3::Z,
            foot_velocity: None,
            slip: (0.0, 0.0),
            pull: if warp.is_some_and(|warp| warp.is_easy) { EASY_PULL } else { f32::INFINITY },
            is_airborne: stand.is_airborne,
        };
        let mut places = ArrayVec::new();
        for (index, &foot) in feet.iter().enumerate() {
            let own = self.clips[index].velocity;
            let in_world = |own: Vec3| match warp.filter(|warp| warp.weight > 0.5) {
                Some(warp) => {
                    (warp.axis * own.dot(warp.direction), (own + warp.played, warp.played))
                }
                None => {
                    (stand.model.rotation * own, (stand.model.rotation * own + velocity, velocity))
                }
            };
            let (against_body, (slip, speed)) = in_world(own.unwrap_or_default());
            carriage.foot_velocity = own.map(|_| against_body + velocity);
            carriage.slip = (slip.length(), speed.length());
            let was_planted = self.soles[index].planted_on().is_some();
            let steps = warp.and_then(|warp| warp.steps);
            places.push(self.soles[index].fit(foot, &carriage, world));
            if was_planted && self.soles[index].planted_on().is_none() {
                self.latest = index;
                self.soles[index].tread = steps.and_then(|steps| {
                    let other = &self.soles[1 - index];
                    let tread = other.tread.filter(|_| other.planted_on().is_none());
                    let from =
                        tread.map_or(other.placed[0].midpoint(other.placed[1]), |it| it.point);
                    stairs::next_tread(from, velocity.try_normalize()?, steps, &foot, world)
                });
            }
        }
        let bearing = self.soles[..count].iter().find(|sole| sole.planted_on().is_some());
        self.travel.beneath = bearing.unwrap_or(&self.soles[0]).beneath;
        places
    }

    /// The tread of the step that is being taken, or was last.
    fn latest_tread(&self) -> Option<Tread> {
        self.soles[self.latest].tread
    }

    fn measure_gradient(&mut self, places: &[Place], foot: &ClipFoot, world: &mut impl World) {
        let delta = foot.delta;
        self.measured.1 -= delta;
        if self.measured.1 <= 0.0 || self.measured.0 != Vec3::ZERO || !foot.settings.may_skip_rays {
            let hips = places.iter().map(|place| place.hip).sum::<Vec3>() / places.len() as f32;
            let gradient = gradient_along(hips, places[0].pace, foot, world);
            self.measured =
                (if gradient.length() > 1e-3 { gradient } else { Vec3::ZERO }, LEVEL_INTERVAL);
        }
        self.gradient += (self.measured.0 - self.gradient) * eased(GRADIENT_HALF_LIFE, delta);
    }
}

/// The ground's rise over its run, from behind the `hips` to ahead of them, as a vector pointing uphill.
fn gradient_along(hips: Vec3, pace: Vec3, foot: &ClipFoot, world: &mut impl World) -> Vec3 {
    if pace.length() < AT_REST {
        return Vec3::ZERO;
    }
    let (way, length) = (pace.normalize(), foot.length);
    let step_height = GRADIENT_REACH * foot.settings.step_height;
    let foot = &ClipFoot { settings: &GroundSettings { step_height, ..*foot.settings }, ..*foot };
    let [behind, ahead] = GRADIENT_RAYS.map(|along| {
        let hit = footing::ground_under(hips + way * (along * length), foot, f32::MIN, world);
        hit.map(|hit| hit.point.dot(foot.up))
    });
    let slope = behind.zip(ahead).map_or(0.0, |(behind, ahead)| {
        (ahead - behind) / ((GRADIENT_RAYS[1] - GRADIENT_RAYS[0]) * length)
    });
    way * (slope.clamp(-STEEPEST_GRADIENT, STEEPEST_GRADIENT) * pace.length().min(1.0))
}
