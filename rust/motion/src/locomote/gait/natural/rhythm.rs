//! Picks the gait, and keeps its time.

use super::paw::Paw;
use super::rig::{HEEL_STRIKE, Leg, NaturalRig, PUSH_OFF};
use super::{Context, MAX_UPRIGHT_LEGS, level};
use crate::base::math::{approach, decayed, floor, lerp, ramp, smoothstep, wave, wrap_cycle};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::locomote::gait::Foot;
use crate::world::Tracking;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Alexander's law: a stride is the first of these times the Froude number to the second.
const STRIDE_LAW: (f32, f32) = (2.3, 0.3);
/// A stride against that law: the usual, and the least that short legs get by with.
const STRIDE: (f32, f32) = (1.05, 0.8);
/// A hop against a stride, and a step backward or sideways.
const HOP: f32 = 0.7;
const AWKWARD: f32 = 0.75;
/// On a slope, a stride is divided by 1 plus this times the square of the rise for each metre.
const CLIMBING: f32 = 1.3;
/// The Froude numbers at which each faster gait is left, and taken up.
const RUNNING: (f32, f32) = (0.43, 0.56);
const CANTERING: (f32, f32) = (1.85, 2.15);
const GALLOPING: (f32, f32) = (2.45, 2.8);
/// Slower than this, a creature stands.
const STANDING: f32 = 0.015;
/// Turning on the spot counts as walking at this radius, so that no step turns a foot too far.
const TURNING_RADIUS: f32 = 0.55;
/// The slowest cadence, and that of the steps which bring the feet home: by size, and in Hz.
const SLOWEST: f32 = 0.23;
const TIDYING: (f32, f32) = (0.4, 1.35);
/// A change of gait closes all but 1/e of its gap in this many strides.
const CHANGE: f32 = 0.4;
/// A turn at this rate picks the leading leg.
const LEAD_TURN: f32 = 0.06;
/// The most that steps speed up, to relieve a leg that is being left behind.
const MOST_HURRY: f32 = 1.7;
/// Hips under this many metres high gallop in rotary order, as a dog does, and not as a horse.
const ROTARY: f32 = 0.65;
/// The half-life of a step's fullness.
const EASING: f32 = 0.15;
/// A step is full at this share of the easy stance, or of this many h.
const FULL_STEP: (f32, f32) = (0.75, 0.9);
/// The least share of its speed that is forward, for a creature to leap.
const STRAIGHT_AHEAD: f32 = 0.7;
/// The share of a heel strike that a run does without.
const RUNNING_STRIKE: f32 = 0.7;
/// What a weight of 2 adds to the duty factor.
const WEIGHT_DUTY: f32 = 0.05;
/// What a full crouch adds to the stance, as a share of it.
const CROUCH_STANCE: f32 = 0.3;
/// Legs that are between these shares of the way along the trunk are of neither girdle.
const MIDDLE: (f32, f32) = (0.2, 0.8);
/// How much the inside of a turn, and the front, are preferred for the first step.
const FIRST_STEP: (f32, f32) = (0.1, 0.02);
/// How far a foot is left behind its stance before steps speed up.
const HURRY_ROOM: f32 = 0.2;

/// What a creature does above a walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FastGait {
    /// It trots, canters and gallops. A biped runs.
    #[default]
    Gallop,
    Trot,
    Pace,
    Bound,
    Hop,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GaitKind {
    Stand,
    #[default]
    Walk,
    Run,
    Trot,
    Canter,
    Gallop,
    Pace,
    Bound,
    Hop,
}

impl GaitKind {
    /// When the left and the right hind foot land, and then the forefeet, on the right lead.
    fn landings(self, is_rotary: bool) -> [f32; 4] {
        match self {
            Self::Stand | Self::Walk => [0.0, 0.5, 0.22, 0.72],
            Self::Run | Self::Trot => [0.0, 0.5, 0.49, 0.99],
            Self::Pace => [0.0, 0.5, 0.02, 0.52],
            Self::Canter => [0.0, 0.26, 0.28, 0.54],
            Self::Gallop if is_rotary => [0.13, 0.0, 0.39, 0.53],
            Self::Gallop => [0.0, 0.14, 0.37, 0.52],
            Self::Bound => [0.0, 0.0, 0.46, 0.5],
            Self::Hop => [0.0; 4],
        }
    }

    /// The share of a stride that a foot is down: the least, and the usual at this Froude number.
    fn duty(self, froude: f32) -> (f32, f32) {
        let (least, at_one, fall, most) = match self {
            Self::Stand | Self::Walk => {
                return (0.58, lerp(0.7, 0.585, ramp(0.0, 0.6, froude.sqrt())));
            }
            Self::Run | Self::Hop => (0.24, 0.37, 0.2, 0.42),
            Self::Trot | Self::Pace => (0.28, 0.39, 0.2, 0.45),
            Self::Canter | Self::Gallop | Self::Bound => (0.19, 0.38, 0.28, 0.36),
        };
        let usual = (at_one * froude.max(0.1).powf(-fall)).clamp(least, most);
        (least.max(0.85 * usual), usual)
    }

    /// Whether each girdle leaps once a stride, and not twice.
    fn leaps(self) -> bool {
        matches!(self, Self::Canter | Self::Gallop | Self::Bound)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Rhythm {
    pub kind: GaitKind,
    leads_left: bool,
    /// The share of the stride that has passed since the left hind foot was due to land.
    pub clock: f32,
    /// When each foot lands, and how long it is down. These move smoothly from gait to gait.
    pub landings: [f32; MAX_UPRIGHT_LEGS],
    pub duty: f32,
    /// How far it is running, and leaping, from 0 to 1.
    pub run: f32,
    pub leap: f32,
    /// Strides a second, and how much of one has passed in this tick.
    pub cadence: f32,
    pub passed: f32,
    pub froude: f32,
    /// How far the body travels over a planted foot, in metres.
    pub stance: f32,
    /// How full that step is, from 0 to 1, and how much of it is forward, from −1 to 1.
    pub fullness: f32,
    pub forward: f32,
    pub is_moving: bool,
    /// Whether it stands with every foot at home.
    pub is_idle: bool,
}

impl Rhythm {
    pub fn new(context: &Context) -> Self {
        let mut rhythm =
            Self { is_idle: true, cadence: SLOWEST / context.beat(), ..Self::default() };
        rhythm.blend(GaitKind::Walk.duty(0.0).1, 1.0, context);
        rhythm
    }

    pub fn advance(
        &mut self,
        feet: &mut [Foot<impl Tracking>],
        paws: &[Paw],
        is_landing: bool,
        steepness: f32,
        context: &Context,
    ) {
        let (rig, motion, beat) = (context.rig, &context.motion, context.beat());
        let velocity = |leg: &Leg| motion.ground_velocity(leg.home - context.legs.centre);
        let fastest =
            rig.legs.iter().map(velocity).fold(Vec3::ZERO, |a, b| {
                if b.length_squared() > a.length_squared() { b } else { a }
            });
        let speed = fastest.length().max(motion.spin.y.abs() * TURNING_RADIUS * rig.height);
        let was_moving =
            std::mem::replace(&mut self.is_moving, speed > STANDING * rig.height / beat);
        self.froude = speed * speed / (context.gravity * rig.height);
        self.forward =
            if self.is_moving { (-motion.velocity.z / speed).clamp(-1.0, 1.0) } else { 0.0 };
        self.choose(context);
        let (stride, duty) = self.stride(fastest.normalize_or_zero(), context);
        let stride = stride / (1.0 + CLIMBING * steepness * steepness);
        let slowest =
            if self.is_moving { SLOWEST / beat } else { (TIDYING.0 / beat).max(TIDYING.1) };
        self.cadence = (speed / stride.max(1e-9)).max(slowest);
        let share = if is_landing { 1.0 } else { decayed(self.cadence * context.delta / CHANGE) };
        self.blend(duty, share, context);
        self.stance = speed * self.duty / self.cadence;
        let fullness = smoothstep(
            0.0,
            FULL_STEP.0 * rig.stances[0].min(FULL_STEP.1 * rig.height),
            self.stance,
        );
        self.fullness += (fullness - self.fullness) * approach(EASING * beat, context.delta);

        let strays = |leg: usize| paws[leg].is_astray(&feet[leg], leg, self.is_idle, context);
        let is_busy =
            self.is_moving || (0..feet.len()).any(|leg| feet[leg].swing().is_some() || strays(leg));
        let is_planted = feet.iter().all(|foot| foot.swing().is_none());
        if is_landing {
            let first = if rig.is_biped {
                0
            } else {
                rig.legs.iter().position(|leg| leg.girdle() == 1).unwrap_or(0)
            };
            self.restart(feet, self.landings[first]);
        } else if is_busy && (self.is_idle || (self.is_moving && !was_moving && is_planted)) {
            self.restart(feet, self.landings[self.first_to_lift(feet, context)] + self.duty);
        }
        self.is_idle = !is_busy;
        let rate = if is_busy && context.input.time_to_land.is_none() {
            self.cadence * self.hurry(feet, context)
        } else {
            0.0
        };
        self.passed = (rate * context.delta).min(0.5);
        self.clock += self.passed;
        self.clock -= floor(self.clock);
    }

    /// Where a leg should be in its own stride, which starts as it lands.
    pub fn due(&self, leg: usize) -> f32 {
        let phase = self.clock - self.landings[leg];
        phase - floor(phase)
    }

    /// For the hind legs: 1 in the middle of the right foot's stance, and −1 in the left's.
    pub fn laterality(&self, rig: &NaturalRig) -> f32 {
        self.opposition(rig, 0, 0.5 * self.duty)
    }

    /// For one girdle: 1 when its right foot is this far into its stride, and −1 when its left is.
    pub fn opposition(&self, rig: &NaturalRig, girdle: usize, phase: f32) -> f32 {
        let own = rig.legs.iter().enumerate().filter(|(_, leg)| leg.girdle() == girdle).take(2);
        own.map(|(index, leg)| {
            wave(self.due(index) - phase) * if leg.is_right { 0.5 } else { -0.5 }
        })
        .sum()
    }

    /// How the foot is pitched as it lands, and as it lifts.
    pub fn pitches(&self, leg: &Leg) -> [f32; 2] {
        let share = self.fullness * self.forward.max(0.0);
        let strike =
            if leg.is_plantigrade { HEEL_STRIKE * (1.0 - RUNNING_STRIKE * self.run) } else { 0.0 };
        [-strike * share, PUSH_OFF * share]
    }

    fn choose(&mut self, context: &Context) {
        let turn = context.motion.spin.y * context.beat();
        if turn.abs() > LEAD_TURN {
            self.leads_left = turn > 0.0;
        }
        let is_over =
            |(down, up): (f32, f32), is_there: bool| self.froude > if is_there { down } else { up };
        let is_running = is_over(RUNNING, self.kind != GaitKind::Walk);
        let is_leaping = is_over(CANTERING, self.kind.leaps()) && self.forward > STRAIGHT_AHEAD;
        self.kind = match context.style.fast_gait {
            _ if !is_running => GaitKind::Walk,
            FastGait::Hop => GaitKind::Hop,
            FastGait::Bound if context.rig.is_biped => GaitKind::Hop,
            _ if context.rig.is_biped => GaitKind::Run,
            FastGait::Pace => GaitKind::Pace,
            FastGait::Bound if self.forward > STRAIGHT_AHEAD => GaitKind::Bound,
            FastGait::Gallop if is_leaping && is_over(GALLOPING, self.kind == GaitKind::Gallop) => {
                GaitKind::Gallop
            }
            FastGait::Gallop if is_leaping => GaitKind::Canter,
            _ => GaitKind::Trot,
        };
    }

    /// The stride in metres and the duty factor, for steps along `way`. Short legs shorten the
    /// stride first, then the stance, and only then crouch.
    fn stride(&self, way: Vec3, context: &Context) -> (f32, f32) {
        let (rig, style) = (context.rig, context.style);
        let (least, usual) = self.kind.duty(self.froude);
        let usual = (usual + WEIGHT_DUTY * (style.weight - 1.0)).max(least);
        let manner = lerp(AWKWARD, 1.0, self.forward.max(0.0))
            * if self.kind == GaitKind::Hop { HOP } else { 1.0 };
        let law =
            STRIDE_LAW.0 * self.froude.powf(STRIDE_LAW.1) * rig.height * style.stride * manner;
        let [easy, utmost] = [0, 1].map(|which| {
            let ahead =
                rig.stances[which] * manner.max(AWKWARD) * (1.0 + CROUCH_STANCE * style.crouch);
            Vec3::new(way.x / rig.stances[2], 0.0, way.z / ahead)
                .length()
                .max(ahead.recip())
                .recip()
        });
        let stride = (easy / usual).clamp(STRIDE.1 * law, STRIDE.0 * law);
        let duty = (easy / stride.max(1e-9)).clamp(least, usual);
        // Past a point, it is better that the legs cross than that they blur.
        (stride.min(utmost / duty).max(0.35 * law), duty)
    }

    fn blend(&mut self, duty: f32, share: f32, context: &Context) {
        let mut wanted = self.kind.landings(context.rig.height < ROTARY);
        if self.leads_left && self.kind.leaps() {
            wanted = [wanted[1], wanted[0], wanted[3], wanted[2]];
        }
        for (landing, leg) in self.landings.iter_mut().zip(&context.rig.legs) {
            let side = usize::from(leg.is_right);
            // Legs between the girdles take turns with their neighbours.
            let is_middle = (MIDDLE.0..MIDDLE.1).contains(&leg.along) && !self.kind.leaps();
            let goal = lerp(wanted[side], wanted[2 + side], leg.along)
                + if is_middle { 0.25 } else { 0.0 };
            *landing = wrap_cycle(*landing + wrap_cycle(goal - wanted[0] - *landing) * share);
        }
        self.duty = lerp(self.duty, duty, share);
        self.run = lerp(self.run, f32::from(u8::from(self.kind != GaitKind::Walk)), share);
        self.leap = lerp(self.leap, f32::from(u8::from(self.kind.leaps())), share);
    }

    fn restart(&mut self, feet: &mut [Foot<impl Tracking>], clock: f32) {
        self.clock = clock - floor(clock);
        for (leg, foot) in feet.iter_mut().enumerate() {
            let due = self.due(leg);
            // One that would be in the air by now goes next, or if that is nearly over, waits.
            let is_late = foot.planted_on().is_some() && due > self.duty.midpoint(1.0);
            foot.phase = if is_late { due - 1.0 } else { due };
        }
    }

    /// The foot that is farthest behind, or for a turn the one on its inside.
    fn first_to_lift(&self, feet: &[Foot<impl Tracking>], context: &Context) -> usize {
        let need = |index: &usize| {
            let leg = &context.rig.legs[*index];
            let behind = level(leg.home - context.root().local_point(feet[*index].position));
            let way =
                context.motion.ground_velocity(leg.home - context.legs.centre).normalize_or_zero();
            let opening = leg.home.x * (way.x - context.motion.spin.y.signum() * FIRST_STEP.0);
            if self.is_moving {
                behind.dot(way) + opening + FIRST_STEP.1 * leg.along * leg.height
            } else {
                behind.length()
            }
        };
        (0..feet.len()).max_by(|a, b| need(a).total_cmp(&need(b))).unwrap_or(0)
    }

    /// How much faster time must run, for each planted foot to lift before it is left too far behind.
    fn hurry(&self, feet: &[Foot<impl Tracking>], context: &Context) -> f32 {
        let room = 0.5 * self.stance.max(context.rig.stances[0]) + HURRY_ROOM * context.rig.height;
        let planted =
            feet.iter().zip(&context.rig.legs).filter(|(foot, _)| foot.planted_on().is_some());
        let urgency = planted.map(|(foot, leg)| {
            let (way, speed) = context
                .motion
                .ground_velocity(leg.home - context.legs.centre)
                .normalize_and_length();
            let behind = level(leg.home - context.root().local_point(foot.position)).dot(way);
            (self.duty - foot.phase) / self.cadence * speed / (room - behind).max(1e-3 * room)
        });
        urgency.fold(1.0, f32::max).min(MOST_HURRY)
    }
}

impl Plausible for Rhythm {
    fn is_plausible(&self) -> bool {
        let shares = [self.clock, self.run, self.leap, self.passed, self.fullness, self.forward];
        shares.iter().chain(&self.landings).all(|share| share.abs() <= 1.001)
            && (0.0..0.99).contains(&self.duty)
            && plausible!(Share(self.cadence), self.froude, self.stance)
    }
}
