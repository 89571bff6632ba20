//! Fits a clip's stride to the way that a character really moves: its length, its heading and its rate.
//!
//! It needs no contact curves. The clip's lowest foot shows how fast, and which way, the clip travels.
//! Speeds are in L/s, and angles are to the left, about up.

use super::sole::CONTACT;
use super::{Feet, Grounder, MAX_FEET, Stand};
use crate::base::math::{eased, lerp, partly, rotation_by, smoothstep, turn_between, wrap_cycle};
use crate::rig::StrideRig;
use crate::{Bones, Pose};
use glam::{Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// Between these speeds a clip goes from standing to travelling.
const TRAVELLING: (f32, f32) = (0.1, 0.25);
/// Seconds of contact that the clip's velocity is averaged over: as a rule, and to notice a change.
const LEARNING: (f32, f32) = (0.7, 0.04);
/// A clip has changed once its recent velocity is off by this share.
const CHANGED: (f32, f32) = (0.4, 0.7);
/// Half-lives in seconds: of the body's velocity, of the playback rate and of the legs' heading.
const HALF_LIVES: (f32, f32, f32) = (0.03, 0.05, 0.05);
/// The fastest that the legs turn under the chest, in rad/s.
const FASTEST_TURN: f32 = 8.0;
/// Under this speed the legs keep the clip's heading.
const STANDING: f32 = 0.08;
/// The longest stride against the clip's: forward, and any other way. Any longer would pull the pelvis down.
const LONGEST: (f32, f32) = (1.04, 0.85);
/// Up to this, a foot that is out of reach comes up early instead.
const EASY: f32 = 1.3;
/// The longest where the rate cannot make up the rest.
const UTMOST: f32 = 1.8;
/// The slowest and the fastest playback, and the fastest on stairs.
const RATES: (f32, f32, f32) = (0.4, 2.6, 5.0);
/// The quickest step on stairs in seconds, where L is a metre. A faster body takes two treads at once.
const QUICKEST_STEP: f32 = 0.18;
/// It walks backward from this angle off the way that it faces, and forward again within this one.
const REVERSING: (f32, f32) = (1.85, 1.45);
/// How much a chest that stands side-on counts in the way that it faces.
const CHEST_SHARE: f32 = 0.6;
/// The share of the legs' heading that the pelvis takes.
const PELVIS_SHARE: f32 = 0.85;
/// How much wider each foot stands, in L, for a stride that runs square across the pelvis.
const WIDENING: f32 = 0.3;
/// The shortest and the longest stride that a clip is believed to have, in L.
const STRIDES: (f32, f32) = (0.5, 7.0);
/// On stairs: the share of a foot's overshoot that the next step makes up, and the overshoot that is
/// aimed for, in L. So a foot always gets to its tread, and waits over it.
const STAIR_GAIN: f32 = 0.5;
const OVERSHOOT: f32 = 0.06;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrideSettings {
    /// The share of a change of speed that the stride's length takes, as a power.
    pub stride_share: f32,
    /// The most that the pelvis turns against the clip.
    pub max_twist: f32,
    /// Whether [`Stride::rate`] is applied to the clip.
    pub sets_rate: bool,
    /// How much of it all to apply, 0 to 1.
    pub influence: f32,
}

impl Default for StrideSettings {
    fn default() -> Self {
        Self { stride_share: 0.5, max_twist: 80f32.to_radians(), sets_rate: false, influence: 1.0 }
    }
}

/// What one frame's warp tells grounding.
pub(super) struct Warp {
    /// The pelvis's turn.
    pub yaw: f32,
    /// The clip's velocity as it is playing, in the model's axes.
    pub played: Vec3,
    /// Takes a velocity along that to world space.
    pub direction: Vec3,
    pub axis: Vec3,
    /// The stride against the clip's, and how far the clip is one that travels.
    pub scale: f32,
    pub weight: f32,
    /// Whether the stride is one that the legs can span with the pelvis where the clip has it.
    pub is_easy: bool,
    /// The shortest and the longest step that it can take on stairs, in metres.
    pub steps: Option<(f32, f32)>,
}

#[derive(Clone, Debug, Default)]
pub struct Stride {
    /// The clip's velocity at a rate of 1, in the model's axes: as it has been learnt, and of late.
    clip: Vec3,
    recent: Vec3,
    /// The seconds of contact that it has been learnt from.
    studied: f32,
    /// The body's, likewise.
    velocity: Vec3,
    /// How far the size of the playback rate is over 1.
    haste: f32,
    /// The rates that it has played at in this frame, and will in the next.
    rates: [Option<f32>; 2],
    is_reversed: bool,
    /// Whether the clip was last told to play backward.
    plays_backward: bool,
    /// The legs' heading against the clip's, and the chest's against the model's.
    heading: f32,
    chest: f32,
    /// The clip's seconds since the first foot last lifted, and between its last two lifts.
    cycle: (f32, Option<f32>),
    was_planted: [bool; MAX_FEET],
    /// On stairs, how far the last foot would have gone past its tread, in metres.
    overshoot: Option<f32>,
}

impl Stride {
    /// How fast the clip should play, against its own rate. It is negative to walk backward.
    pub fn rate(&self) -> f32 {
        (1.0 + self.haste) * if self.plays_backward { -1.0 } else { 1.0 }
    }

    /// Says what rate the clip plays at from the next frame on.
    pub fn note_rate(&mut self, rate: f32) {
        self.rates = [self.rates[1], Some(rate)];
    }

    /// How fast the clip travels at its own rate, in m/s.
    pub fn clip_speed(&self) -> f32 {
        self.clip.length()
    }

    /// Turns the pelvis in `bones`, and moves `feet` to where the warped stride has them.
    pub(super) fn warp(
        &mut self,
        (rig, settings): (&StrideRig, &StrideSettings),
        grounder: &Grounder,
        stand: &Stand,
        feet: &mut Feet,
        bones: &mut impl Bones,
    ) -> Warp {
        let (length, delta, model) = (feet[0].length, feet[0].delta, stand.model.rotation);
        let played = self.rates[0].unwrap_or(1.0);
        self.learn(grounder, feet, played);
        let velocity = model.conjugate() * grounder.travel.velocity;
        self.velocity = self.velocity.lerp(velocity, eased(HALF_LIVES.0, delta));
        let (direction, speed) = (self.clip.normalize_or(Vec3::Z), self.clip.length().max(1e-9));
        let travels = smoothstep(TRAVELLING.0, TRAVELLING.1, speed / length);
        let weight = travels * grounder.weight.unwrap_or(0.0) * settings.influence;
        self.turn_legs(rig, stand, direction, (length, delta), bones);

        let axis = rotation_by(Vec3::Y * self.heading) * direction;
        let ratio = self.velocity.dot(axis) / speed;
        let step = self.cycle.1.map(|period| 0.5 * speed * period);
        let steps = step.filter(|_| settings.sets_rate && feet.len() == 2 && weight > 0.5);
        let awkward =
            if self.is_reversed { 1.0 } else { (self.heading / FRAC_PI_2).abs().min(1.0) };
        let longest = lerp(LONGEST.0, LONGEST.1, awkward);
        let usual = ratio.abs().powf(settings.stride_share).min(longest);
        let on_stairs = steps.and_then(|step| Some(self.stair_step(grounder, length)? / step));
        let fastest = if on_stairs.is_some() { RATES.2 } else { RATES.1 };
        let wanted = ratio.abs() / on_stairs.map_or(usual, |it| it.min(longest)).max(1e-3);
        let wanted =
            if settings.sets_rate { (wanted.clamp(RATES.0, fastest) - 1.0) * weight } else { 0.0 };
        self.haste = lerp(self.haste, wanted, eased(HALF_LIVES.1, delta));
        self.plays_backward = settings.sets_rate && self.is_reversed && weight > 0.5;
        let scale =
            (ratio / if settings.sets_rate { self.rate() } else { 1.0 }).clamp(-UTMOST, UTMOST);

        let twist = if rig.spine.is_empty() { 0.0 } else { settings.max_twist };
        let yaw = (PELVIS_SHARE * self.heading).clamp(-twist, twist) * weight;
        let pelvis = stand.skeleton.point(bones.pose(rig.pelvis).position * stand.scale);
        twist_trunk(rig, stand.skeleton.rotation.conjugate() * stand.model.up() * yaw, bones);
        let turn = Pose::about(pelvis, rotation_by(stand.model.up() * yaw));
        let (from, to) = (turn.rotation * model * direction, model * axis * scale);
        let right = turn.rotation * stand.skeleton.rotation * rig.body * Vec3::X;
        // Across the pelvis, feet that keep their own tracks would cross.
        let widening = WIDENING * length * (to.dot(right).abs() - from.dot(right).abs()).max(0.0);
        for (foot, home) in feet.iter_mut().zip(&rig.homes) {
            foot.turn(&turn);
            let home = foot.hip + turn.rotation * stand.skeleton.rotation * *home * stand.scale;
            let (along, side) = ((foot.middle() - home).dot(from), (foot.hip - pelvis).dot(right));
            foot.shift(((to - from) * along + right * widening.copysign(side)) * weight);
        }
        Warp {
            yaw,
            played: self.clip * played,
            direction,
            axis: from.lerp(to, weight),
            scale: lerp(1.0, scale.abs(), weight),
            weight,
            is_easy: weight > 0.5 && scale.abs() < EASY,
            steps: steps.map(|step| {
                (
                    (step * ratio.abs() / RATES.2)
                        .max(self.velocity.length() * QUICKEST_STEP * length.sqrt()),
                    step * usual,
                )
            }),
        }
    }

    /// Learns the clip's velocity from its lowest foot, and its period from its first.
    fn learn(&mut self, grounder: &Grounder, feet: &Feet, rate: f32) {
        let (length, delta) = (feet[0].length, feet[0].delta);
        let low = || {
            let clips = grounder.clips[..feet.len()].iter();
            let low = clips.filter(|clip| clip.lifts[0].max(clip.lifts[1]) < CONTACT.0 * length);
            low.filter_map(|clip| Some((-clip.velocity? / rate, clip.lifts[1])))
        };
        // Of two low feet, one that skims forward is swinging.
        let is_any_with = low().any(|(velocity, _)| velocity.dot(self.clip) >= 0.0);
        let bearing = low().filter(|(velocity, _)| !is_any_with || velocity.dot(self.clip) >= 0.0);
        let (sum, weight) = bearing.fold((Vec3::ZERO, 0.0), |(sum, total), (velocity, lift)| {
            let weight = (1.0 - lift / (CONTACT.0 * length)).powi(2);
            (sum + velocity * weight, total + weight)
        });
        if weight > 0.0 && delta > 0.0 {
            let (velocity, time) = (sum / weight, delta * weight.min(1.0));
            self.recent = self.recent.lerp(velocity, eased(LEARNING.1, time));
            let size = self.recent.length().max(self.clip.length()).max(TRAVELLING.0 * length);
            let change = smoothstep(CHANGED.0, CHANGED.1, self.recent.distance(self.clip) / size);
            // What it has seen of a new clip counts alike, until there is enough to start forgetting.
            self.studied = (self.studied * (1.0 - change) + time).min(LEARNING.0);
            self.clip =
                self.clip.lerp(velocity, time / self.studied.max(time).max(change * LEARNING.1));
        }
        self.cycle.0 += delta * rate.abs();
        for (index, sole) in grounder.soles.iter().enumerate().take(feet.len()) {
            let is_planted = sole.planted_on().is_some();
            let was_planted = std::mem::replace(&mut self.was_planted[index], is_planted);
            if is_planted && !was_planted {
                self.overshoot = sole.tread.map(|tread| -sole.offset.dot(tread.way) - tread.gap);
            }
            // A scuff is no stride, and nor is a long stand.
            let stride = self.cycle.0 * self.clip.length() / length;
            if index == 0 && was_planted && !is_planted && stride > STRIDES.0 {
                self.cycle =
                    (0.0, Some(self.cycle.0).filter(|_| stride < STRIDES.1).or(self.cycle.1));
            }
        }
    }

    /// Turns the legs toward the way that the body goes, or away from that to walk backward.
    fn turn_legs(
        &mut self,
        rig: &StrideRig,
        stand: &Stand,
        direction: Vec3,
        (length, delta): (f32, f32),
        bones: &impl Bones,
    ) {
        let wrapped = |angle: f32| TAU * wrap_cycle(angle / TAU);
        if let Some(&chest) = rig.spine.last() {
            let (up, forward) = (rig.body * Vec3::Y, rig.body * Vec3::NEG_Z);
            let facing =
                (bones.pose(chest).rotation * rig.chest_forward).reject_from_normalized(up);
            let chest = turn_between(forward, facing.normalize_or(forward)).dot(up);
            self.chest = lerp(self.chest, chest, eased(LEARNING.0, delta));
        }
        let mut goal = 0.0;
        if self.velocity.length() > STANDING * length && !stand.is_airborne {
            goal = direction.cross(self.velocity).y.atan2(direction.dot(self.velocity));
            let limit = if self.is_reversed { REVERSING.1 } else { REVERSING.0 };
            self.is_reversed = wrapped(goal - CHEST_SHARE * self.chest).abs() > limit;
            goal = if self.is_reversed { wrapped(goal + PI) } else { goal };
        } else {
            self.is_reversed &= self.velocity.length() > 0.5 * STANDING * length;
        }
        let most = FASTEST_TURN * delta;
        self.heading += ((goal - self.heading) * eased(HALF_LIVES.2, delta)).clamp(-most, most);
    }

    /// The step that keeps the body over its feet on stairs, in metres.
    fn stair_step(&self, grounder: &Grounder, length: f32) -> Option<f32> {
        let step = grounder.latest_tread()?.step;
        let error = self.overshoot.map_or(0.0, |overshoot| overshoot - OVERSHOOT * length);
        Some((step - STAIR_GAIN * error).clamp(0.6 * step, 1.4 * step))
    }
}

/// Turns the pelvis, and has the spine turn the chest back.
fn twist_trunk(rig: &StrideRig, turn: Vec3, bones: &mut impl Bones) {
    if turn != Vec3::ZERO {
        let whole: Quat = rotation_by(turn);
        bones.turn(rig.pelvis, whole);
        let back = partly(whole.conjugate(), 1.0 / rig.spine.len() as f32);
        rig.spine.iter().for_each(|&bone| bones.turn(bone, back));
    }
}
