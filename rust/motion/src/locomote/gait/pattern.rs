//! Gaits as a phase for each leg, fitted to whatever legs there are.
//!
//! A leg's phase is the fraction of the cycle at which it lifts, and the duty factor is the fraction
//! for which it is down. Both are plain numbers, so two gaits can be blended by speed.

use super::layout::WalkerLeg;
use crate::base::math::{lerp, smoothstep, wrap_cycle};
use crate::rig::MAX_LEGS;

/// The speeds of the default patterns, in L/s.
struct DefaultSpeeds {
    slow: f32,
    fast: f32,
    /// The fast pattern's, with eight legs or more.
    many_legged_fast: f32,
}

const DEFAULT_SPEEDS: DefaultSpeeds = DefaultSpeeds { slow: 0.5, fast: 1.1, many_legged_fast: 2.5 };

/// How long after another a leg lifts, as fractions of the cycle.
struct PhaseLags {
    /// In a walk, after the leg behind it.
    walk_row: f32,
    /// In a gallop, a right leg after the left one.
    gallop_side: f32,
    /// In a tetrapod gait that steps in groups, after the row behind it.
    tetrapod_row: f32,
}

const LAGS: PhaseLags = PhaseLags { walk_row: 0.25, gallop_side: 0.12, tetrapod_row: 0.07 };

/// The duty factors of the footfalls. An overlap is what is added to the least duty factor with which
/// the groups can step in turn.
struct DutyFactors {
    walk: f32,
    gallop: f32,
    ripple: f32,
    /// A tetrapod gait that steps in three pairs.
    paired_tetrapod: f32,
    trot_overlap: f32,
    tripod_overlap: f32,
    tetrapod_overlap: f32,
    /// The fraction of its own turn for which a leg in a wave is in the air.
    wave_swing: f32,
    /// The least that is accepted.
    min: f32,
    /// The most that is accepted.
    max: f32,
}

const DUTY: DutyFactors = DutyFactors {
    walk: 0.76,
    gallop: 0.4,
    ripple: 0.7,
    paired_tetrapod: 0.7,
    trot_overlap: 0.04,
    tripod_overlap: 0.06,
    tetrapod_overlap: 0.1,
    wave_swing: 0.95,
    min: 0.2,
    max: 0.97,
};

/// The order in which feet lift.
#[derive(Clone, Debug, PartialEq)]
pub enum Footfall {
    /// Each side steps from rear to front, a quarter of a cycle apart.
    Walk,
    /// Diagonal partners step together, with a brief overlap.
    Trot,
    /// The rear legs, then the front ones, the right side a little after the left.
    Gallop,
    /// Every other leg round the body steps together, with a safe overlap.
    Tripod,
    /// A wave runs up each side, three legs long, with the sides in opposition.
    Ripple,
    /// One leg at a time, up the left side and then up the right.
    Wave,
    /// Four feet stay down: three pairs on six legs, and two rolling fours on eight.
    Tetrapod,
    /// When each leg lifts, as a fraction of the cycle. Legs beyond the list's end trot.
    Phases(Vec<f32>),
}

/// A gait, and the speed that it is for.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// The order in which feet lift.
    pub footfall: Footfall,
    /// The fraction of the cycle that a foot is down, 0.2 to 0.97, or `None` for the footfall's own.
    pub duty_factor: Option<f32>,
    /// The speed at which this gait is used unblended, in L/s.
    pub speed: f32,
}

impl Pattern {
    /// A gait with its usual duty factor.
    pub fn new(footfall: Footfall, speed: f32) -> Self {
        Self { footfall, duty_factor: None, speed }
    }

    /// A slow and a fast gait that suit a number of working legs.
    pub(super) fn defaults_for(leg_count: usize) -> [Self; 2] {
        let (slow, fast) = match leg_count {
            0..=2 => (Footfall::Tripod, Footfall::Trot),
            3 => (Footfall::Wave, Footfall::Trot),
            4 => (Footfall::Walk, Footfall::Trot),
            5..=7 => (Footfall::Ripple, Footfall::Tripod),
            _ => (Footfall::Tetrapod, Footfall::Tripod),
        };
        let fast_speed =
            if leg_count < 8 { DEFAULT_SPEEDS.fast } else { DEFAULT_SPEEDS.many_legged_fast };
        [Self::new(slow, DEFAULT_SPEEDS.slow), Self::new(fast, fast_speed)]
    }
}

impl Footfall {
    /// When the leg with this index lifts. `leg_count` counts the working legs.
    fn phase(&self, index: usize, leg: &WalkerLeg, leg_count: usize, group_count: usize) -> f32 {
        let side = if leg.is_right { 1.0 } else { 0.0 };
        let row = leg.row as f32;
        let by_group = leg.group as f32 / group_count as f32;
        match self {
            Self::Walk => 0.5 * side + LAGS.walk_row * row,
            Self::Trot | Self::Tripod => by_group,
            Self::Gallop => LAGS.gallop_side * side + 0.5 * row / (leg.row_count - 1).max(1) as f32,
            Self::Ripple => 0.5 * side + row / 3.0,
            Self::Wave => {
                let on_other_side = (leg_count - leg.row_count) as f32;
                (row + side * on_other_side) / leg_count.max(2) as f32
            }
            Self::Tetrapod if steps_in_pairs(leg_count) => (row + 2.0 * side) / 3.0,
            Self::Tetrapod => by_group + LAGS.tetrapod_row * row,
            Self::Phases(given) => match given.get(index) {
                Some(&phase) if phase.is_finite() => phase,
                _ => by_group,
            },
        }
    }

    /// The duty factor for a pattern that does not give one.
    fn default_duty(&self, leg_count: usize, group_count: usize) -> f32 {
        let in_turn = 1.0 - 1.0 / group_count.max(2) as f32;
        match self {
            Self::Walk => DUTY.walk,
            Self::Trot => in_turn + DUTY.trot_overlap,
            Self::Gallop => DUTY.gallop,
            Self::Tripod | Self::Phases(_) => in_turn + DUTY.tripod_overlap,
            Self::Ripple => DUTY.ripple,
            Self::Wave => 1.0 - DUTY.wave_swing / leg_count.max(2) as f32,
            Self::Tetrapod if steps_in_pairs(leg_count) => DUTY.paired_tetrapod,
            Self::Tetrapod => in_turn + DUTY.tetrapod_overlap,
        }
    }
}

/// Whether a tetrapod gait on this many legs steps in three pairs, as it does on six.
fn steps_in_pairs(leg_count: usize) -> bool {
    (5..=7).contains(&leg_count)
}

/// A pattern, fitted to a rig's legs.
#[derive(Clone, Debug)]
pub(super) struct FittedPattern {
    /// In L/s.
    pub speed: f32,
    duty: f32,
    phases: [f32; MAX_LEGS],
}

impl FittedPattern {
    /// `ring` has the indices of the working legs.
    pub fn new(pattern: &Pattern, legs: &[WalkerLeg], ring: &[usize], group_count: usize) -> Self {
        let mut phases = [0.0; MAX_LEGS];
        for &index in ring {
            phases[index] = pattern.footfall.phase(index, &legs[index], ring.len(), group_count);
        }
        let duty = match pattern.duty_factor {
            Some(duty) if duty.is_finite() => duty,
            _ => pattern.footfall.default_duty(ring.len(), group_count),
        };
        Self { speed: pattern.speed.max(0.0), duty: duty.clamp(DUTY.min, DUTY.max), phases }
    }
}

/// The two patterns on either side of a speed, and how far it lies between them.
#[derive(Clone, Copy)]
pub(super) struct PatternBlend<'a> {
    slow: &'a FittedPattern,
    fast: &'a FittedPattern,
    /// The weight of the fast one.
    weight: f32,
}

impl<'a> PatternBlend<'a> {
    /// `patterns` is sorted by speed and not empty. `speed` is in L/s.
    pub fn at(patterns: &'a [FittedPattern], speed: f32) -> Self {
        let first_faster = patterns.partition_point(|pattern| pattern.speed <= speed);
        let slow = &patterns[first_faster.saturating_sub(1)];
        let fast = &patterns[first_faster.min(patterns.len() - 1)];
        let weight =
            if fast.speed > slow.speed { smoothstep(slow.speed, fast.speed, speed) } else { 0.0 };
        Self { slow, fast, weight }
    }

    /// The fraction of the cycle that a foot is down.
    pub fn duty(&self) -> f32 {
        lerp(self.slow.duty, self.fast.duty, self.weight)
    }

    /// When a leg lifts. The blend takes the short way round the cycle.
    pub fn phase(&self, leg: usize) -> f32 {
        let from = self.slow.phases[leg];
        from + wrap_cycle(self.fast.phases[leg] - from) * self.weight
    }
}
