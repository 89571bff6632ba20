//! Keeps the time of a gait.
//!
//! The speed gives the gait and the stride's length, and those give the cadence. One clock counts
//! through the stride, and each foot has a time on it at which to land. Those times and the duty factor
//! blend from gait to gait, so a change of gait needs no transition of its own.

use super::context::NaturalContext;
use super::gait_kind::{GaitKind, Landings};
use super::rig::{FORE, NaturalLeg, NaturalRig, PUSH_OFF_PITCH, horizontal};
use super::stride_length::StrideRequest;
use super::style_mix::StyledGait;
use crate::base::math::{cos_cycles, decayed, floor, lerp, smoothstep, wrap_cycle};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::locomote::gait::Foot;
use crate::rig::MAX_UPRIGHT_LEGS;
use crate::world::Tracking;
use glam::Vec3;
use std::ops::Range;

struct Tuning {
    /// Below this pace, a creature stands.
    min_pace: f32,
    /// Turning on the spot counts as walking at this radius, so that no step rotates a foot too far.
    turning_radius: f32,
    /// The least fraction of its speed that is forward, for a creature to leap.
    min_leap_forward: f32,
    /// The fraction from which a clip has all of its say in the timing.
    clip_forward: f32,
    /// A turn at this rate picks the leading leg, in radians for each √(h/g).
    lead_turn_rate: f32,
    /// Hips under this many metres high gallop in rotary order, as a dog's do.
    max_rotary_height: f32,
    /// A change of gait closes all but 1/e of its gap in this many strides.
    gait_change_strides: f32,
    /// Legs at these fractions along the trunk are of neither girdle.
    middle_legs: Range<f32>,
    /// The fraction of a stride by which they land later, so as to alternate with their neighbours.
    middle_leg_delay: f32,
    /// The slowest cadence on the move, in strides for each √(h/g).
    min_cadence: f32,
    /// The cadence of the steps that bring the feet home, in the same unit.
    homing_cadence: f32,
    /// The least that this is, in strides a second.
    min_homing_hertz: f32,
    /// The most of a stride that passes in one tick.
    max_phase_delta: f32,
    /// A step is full at this fraction of the comfortable stance.
    full_step: f32,
    /// The longest that the comfortable stance counts as for that, in h.
    max_full_stance: f32,
    fullness_half_life: f32,
    /// Radians that a plantigrade toe is up by as the heel strikes.
    heel_strike_pitch: f32,
    /// The fraction of that which a run does without.
    running_strike_cut: f32,
    /// How much the foot on the inside of a turn is preferred for the first step.
    first_step_inside: f32,
    /// How much a forefoot is, in its leg's height.
    first_step_fore: f32,
    /// How far a foot may be left behind its stance before steps speed up, in h.
    hurry_margin: f32,
    /// The most that steps speed up by, as a factor.
    max_hurry: f32,
}

const TUNING: Tuning = Tuning {
    min_pace: 0.015,
    turning_radius: 0.55,
    min_leap_forward: 0.7,
    clip_forward: 0.9,
    lead_turn_rate: 0.06,
    max_rotary_height: 0.65,
    gait_change_strides: 0.4,
    middle_legs: 0.2..0.8,
    middle_leg_delay: 0.25,
    min_cadence: 0.23,
    homing_cadence: 0.4,
    min_homing_hertz: 1.35,
    max_phase_delta: 0.5,
    full_step: 0.75,
    max_full_stance: 0.9,
    fullness_half_life: 0.15,
    heel_strike_pitch: 0.25,
    running_strike_cut: 0.7,
    first_step_inside: 0.1,
    first_step_fore: 0.02,
    hurry_margin: 0.2,
    max_hurry: 1.7,
};

/// How a foot is pitched at the ends of its stance, in radians that the heel is up by.
#[derive(Clone, Copy)]
pub(super) struct StancePitches {
    pub landing: f32,
    pub lift_off: f32,
}

/// A clip's say in the timing.
#[derive(Clone, Copy)]
struct ClipTiming<'a> {
    styled: StyledGait<'a>,
    /// From 0 to 1.
    weight: f32,
}

impl ClipTiming<'_> {
    /// Whether its forefeet land in the other order than those of the right lead do.
    fn leads_left(&self, right_lead: &Landings, context: &NaturalContext) -> bool {
        let legs = &context.rig.legs;
        let Some(right) = legs.iter().position(|leg| leg.girdle() == FORE && leg.is_right) else {
            return false;
        };
        let gap = self.styled.leg(right).landing - self.styled.leg(legs[right].partner).landing;
        wrap_cycle(gap) * (right_lead.right_fore - right_lead.left_fore) < 0.0
    }
}

/// The timing of the stride.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Rhythm {
    pub kind: GaitKind,
    pub leads_left: bool,
    /// The fraction of the stride that has passed since the left hind foot was due to land.
    pub clock: f32,
    /// The clock's reading at which each foot lands.
    pub landings: [f32; MAX_UPRIGHT_LEGS],
    /// The fraction of the stride for which a foot is down.
    pub duty: f32,
    /// From 0 in a walk to 1 in any faster gait.
    pub run: f32,
    /// From 0 to 1 in a canter, a gallop or a bound.
    pub leap: f32,
    /// Strides a second.
    pub cadence: f32,
    /// The fraction of a stride that has passed in this tick.
    pub phase_delta: f32,
    pub froude: f32,
    /// How far the body travels over a planted foot, in metres.
    pub stance_length: f32,
    /// From 0 when it stands to 1 in full steps. Most of the body's movements are scaled by it.
    pub fullness: f32,
    /// The fraction of the speed that is forward, from −1 to 1.
    pub forward: f32,
    pub is_moving: bool,
    /// Whether it stands with every foot at home.
    pub is_idle: bool,
}

impl Rhythm {
    /// Standing, and ready to walk.
    pub fn new(context: &NaturalContext) -> Self {
        let cadence = TUNING.min_cadence / context.time_unit();
        let mut rhythm = Self { is_idle: true, cadence, ..Self::default() };
        rhythm.blend_toward_gait(GaitKind::Walk.duty(0.0).usual, None, 1.0, context);
        rhythm
    }

    /// Advances by one tick. `is_far_from_home` says whether a foot needs a step even at a standstill.
    /// `steepness` is the ground's rise over its run.
    pub fn advance<T: Tracking>(
        &mut self,
        feet: &mut [Foot<T>],
        is_far_from_home: impl Fn(usize, &Foot<T>) -> bool,
        is_landing: bool,
        steepness: f32,
        context: &NaturalContext,
    ) {
        let was_moving = self.is_moving;
        self.follow_speed(is_landing, steepness, context);

        let needs_step = |(index, foot): (usize, &Foot<T>)| {
            foot.swing().is_some() || is_far_from_home(index, foot)
        };
        let is_stepping = self.is_moving || feet.iter().enumerate().any(needs_step);
        let sets_off =
            self.is_moving && !was_moving && feet.iter().all(|foot| foot.swing().is_none());
        if is_landing {
            // A quadruped comes down on a forefoot.
            let first = context.rig.legs.iter().position(|leg| leg.girdle() == FORE).unwrap_or(0);
            self.restart(feet, self.landings[first]);
        } else if is_stepping && (self.is_idle || sets_off) {
            let first = self.first_to_lift(feet, context);
            self.restart(feet, self.landings[first] + self.duty);
        }
        self.is_idle = !is_stepping;

        let is_clock_running = is_stepping && !context.is_airborne();
        let rate = if is_clock_running { self.cadence * self.hurry(feet, context) } else { 0.0 };
        self.phase_delta = (rate * context.delta).min(TUNING.max_phase_delta);
        self.clock += self.phase_delta;
        self.clock -= floor(self.clock);
    }

    /// The speed of its steps, in h a second.
    #[inline]
    pub fn speed_in_heights(&self, context: &NaturalContext) -> f32 {
        self.froude.sqrt() / context.time_unit()
    }

    /// Where a leg should be in its own stride, which starts as it lands.
    pub fn due_phase(&self, leg: usize) -> f32 {
        let phase = self.clock - self.landings[leg];
        phase - floor(phase)
    }

    /// A wave that is 1 when a girdle's right foot is `phase` into its stride, and −1 when its left is.
    /// It is flat for feet that land together.
    pub fn alternation(&self, rig: &NaturalRig, girdle: usize, phase: f32) -> f32 {
        let wave = |(index, leg): (usize, &NaturalLeg)| {
            let weight = if leg.is_right { 0.5 } else { -0.5 };
            cos_cycles(self.due_phase(index) - phase) * weight
        };
        let pair = rig.legs.iter().enumerate().filter(|(_, leg)| leg.girdle() == girdle).take(2);
        pair.map(wave).sum()
    }

    pub fn pitches(&self, leg: &NaturalLeg) -> StancePitches {
        let weight = self.fullness * self.forward.max(0.0);
        let strike = if leg.is_plantigrade {
            TUNING.heel_strike_pitch * (1.0 - TUNING.running_strike_cut * self.run)
        } else {
            0.0
        };
        StancePitches { landing: -strike * weight, lift_off: PUSH_OFF_PITCH * weight }
    }

    /// Sets the gait, the cadence and the size of the steps from how the root moves.
    fn follow_speed(&mut self, is_landing: bool, steepness: f32, context: &NaturalContext) {
        let NaturalContext { rig, motion, .. } = context;
        let time_unit = context.time_unit();
        let velocity = fastest_home_velocity(context);
        let speed = velocity.length().max(motion.spin.y.abs() * TUNING.turning_radius * rig.height);
        self.is_moving = speed > TUNING.min_pace * rig.height / time_unit;
        self.froude = speed * speed / (context.gravity * rig.height);
        self.forward =
            if self.is_moving { (-motion.velocity.z / speed).clamp(-1.0, 1.0) } else { 0.0 };
        let turn_rate = motion.spin.y * time_unit;
        if turn_rate.abs() > TUNING.lead_turn_rate {
            self.leads_left = turn_rate > 0.0;
        }
        let is_straight = self.forward > TUNING.min_leap_forward;
        self.kind = self.choose_gait(is_straight, context);

        let request = StrideRequest {
            kind: self.kind,
            froude: self.froude,
            forward: self.forward,
            direction: velocity.normalize_or_zero(),
            steepness,
        };
        let mut stride = request.plan(context);
        let mut full_stance =
            rig.stance_limits.comfortable.min(TUNING.max_full_stance * rig.height);
        let clip = self.clip(context);
        if let Some(ClipTiming { styled, weight }) = clip {
            let own_length =
                styled.stride() * rig.height * context.style.stride / request.slope_divisor();
            stride.length = lerp(stride.length, own_length, weight);
            stride.duty = lerp(stride.duty, styled.duty, weight);
            let own_stance = styled.gait.stride * styled.duty * rig.height;
            full_stance = lerp(full_stance, full_stance.min(own_stance), context.style.clip_style);
        }
        let min_cadence = if self.is_moving {
            TUNING.min_cadence / time_unit * clip.map_or(1.0, |clip| 1.0 - clip.weight)
        } else {
            (TUNING.homing_cadence / time_unit).max(TUNING.min_homing_hertz)
        };
        self.cadence = (speed / stride.length.max(1e-9)).max(min_cadence) / context.stride_scale;
        let strides = self.cadence * context.delta;
        let blend = if is_landing { 1.0 } else { decayed(strides / TUNING.gait_change_strides) };
        self.blend_toward_gait(stride.duty, clip, blend, context);

        // While a slower gait's duty factor lasts, a faster one's stride would take a foot out of reach.
        if self.duty > stride.duty {
            let longest = (stride.length * stride.duty).max(rig.stance_limits.comfortable);
            self.cadence = self.cadence.max(speed * self.duty / (longest * context.stride_scale));
        }
        self.stance_length = speed * self.duty / self.cadence;
        let fullness = smoothstep(0.0, TUNING.full_step * full_stance, self.stance_length);
        self.fullness = lerp(self.fullness, fullness, context.blend(TUNING.fullness_half_life));
    }

    /// The clip that stands for its present gait, if there is one.
    fn clip<'a>(&self, context: &NaturalContext<'a>) -> Option<ClipTiming<'a>> {
        let style = context.rig.clip_style.as_ref()?;
        let speed = self.speed_in_heights(context);
        let styled = style.gait(style.index_for(self.kind, speed)?, speed)?;
        let forward = smoothstep(TUNING.min_leap_forward, TUNING.clip_forward, self.forward);
        Some(ClipTiming { styled, weight: context.style.clip_style * styled.closeness() * forward })
    }

    /// Closes the fraction `blend` of the gap to the present gait's timing.
    fn blend_toward_gait(
        &mut self,
        duty: f32,
        clip: Option<ClipTiming>,
        blend: f32,
        context: &NaturalContext,
    ) {
        let leaps = self.kind.leaps();
        let mut wanted = self.kind.landings(context.rig.height < TUNING.max_rotary_height);
        if leaps && clip.map_or(self.leads_left, |clip| clip.leads_left(&wanted, context)) {
            wanted = wanted.mirrored();
        }
        for (index, (landing, leg)) in self.landings.iter_mut().zip(&context.rig.legs).enumerate() {
            let on_side = if leg.is_right {
                lerp(wanted.right_hind, wanted.right_fore, leg.along)
            } else {
                lerp(wanted.left_hind, wanted.left_fore, leg.along)
            };
            let is_delayed = TUNING.middle_legs.contains(&leg.along) && !leaps;
            let delay = if is_delayed { TUNING.middle_leg_delay } else { 0.0 };
            let mut goal = on_side + delay - wanted.left_hind;
            if let Some(ClipTiming { styled, weight }) = clip {
                goal += wrap_cycle(styled.leg(index).landing - goal) * weight;
            }
            *landing = wrap_cycle(*landing + wrap_cycle(goal - *landing) * blend);
        }
        self.duty = lerp(self.duty, duty, blend);
        self.run = lerp(self.run, if self.kind == GaitKind::Walk { 0.0 } else { 1.0 }, blend);
        self.leap = lerp(self.leap, if leaps { 1.0 } else { 0.0 }, blend);
    }

    /// Sets the clock, and puts every foot in time with it.
    fn restart(&mut self, feet: &mut [Foot<impl Tracking>], clock: f32) {
        self.clock = clock - floor(clock);
        for (leg, foot) in feet.iter_mut().enumerate() {
            let due = self.due_phase(leg);
            // A planted foot that should be in the air lifts at once, unless that swing is half over.
            let skips_swing = foot.planted_on().is_some() && due > self.duty.midpoint(1.0);
            foot.phase = if skips_swing { due - 1.0 } else { due };
        }
    }

    /// The foot that is farthest behind, or for a turn the one on its inside.
    fn first_to_lift(&self, feet: &[Foot<impl Tracking>], context: &NaturalContext) -> usize {
        let priority = |index: usize| {
            let leg = &context.rig.legs[index];
            let to_home = offset_to_home(&feet[index], leg, context);
            if !self.is_moving {
                return to_home.length();
            }
            let direction = context.home_velocity(leg).normalize_or_zero();
            let inside = context.motion.spin.y.signum() * TUNING.first_step_inside;
            // A step that widens the stance cannot cross the other foot.
            let widening = leg.home.x * (direction.x - inside);
            to_home.dot(direction) + widening + TUNING.first_step_fore * leg.along * leg.height
        };
        (0..feet.len()).max_by(|&a, &b| priority(a).total_cmp(&priority(b))).unwrap_or(0)
    }

    /// How much faster the clock must run, for each planted foot to lift before it is too far behind.
    fn hurry(&self, feet: &[Foot<impl Tracking>], context: &NaturalContext) -> f32 {
        let rig = context.rig;
        let stance = self.stance_length.max(rig.stance_limits.comfortable);
        let room = 0.5 * stance + TUNING.hurry_margin * rig.height;
        // A clip may have a stance far from its foot's home.
        let clip = self.clip(context);
        let off_centre = |index: usize| {
            clip.map_or(Vec3::ZERO, |it| {
                Vec3::Z * (it.styled.stance_centre(index).y * rig.height * context.style.clip_style)
            })
        };
        let mut hurry = 1f32;
        for (index, (foot, leg)) in feet.iter().zip(&rig.legs).enumerate() {
            if foot.planted_on().is_some() {
                let (direction, speed) = context.home_velocity(leg).normalize_and_length();
                let behind =
                    (offset_to_home(foot, leg, context) + off_centre(index)).dot(direction);
                let travel_until_lift = (self.duty - foot.phase) / self.cadence * speed;
                hurry = hurry.max(travel_until_lift / (room - behind).max(1e-3 * room));
            }
        }
        hurry.min(TUNING.max_hurry)
    }
}

/// The velocity of the leg that has the most ground to cover, in the creature's axes.
fn fastest_home_velocity(context: &NaturalContext) -> Vec3 {
    let mut fastest = Vec3::ZERO;
    for leg in &context.rig.legs {
        let velocity = context.home_velocity(leg);
        if velocity.length_squared() > fastest.length_squared() {
            fastest = velocity;
        }
    }
    fastest
}

/// From a foot to its home, along the ground and in the creature's axes.
fn offset_to_home(foot: &Foot<impl Tracking>, leg: &NaturalLeg, context: &NaturalContext) -> Vec3 {
    horizontal(leg.home - context.root().local_point(foot.position))
}

impl Plausible for Rhythm {
    fn is_plausible(&self) -> bool {
        const MAX_FRACTION: f32 = 1.001;
        const MAX_DUTY: f32 = 0.99;
        let fractions =
            [self.clock, self.run, self.leap, self.phase_delta, self.fullness, self.forward];
        fractions.iter().chain(&self.landings).all(|fraction| fraction.abs() <= MAX_FRACTION)
            && (0.0..MAX_DUTY).contains(&self.duty)
            && plausible!(Share(self.cadence), self.froude, self.stance_length)
    }
}
