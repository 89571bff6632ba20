//! Gaits as a phase for each leg, made to fit whatever legs there are.

use super::MAX_LEGS;
use super::rig::{Leg, WalkerRig};
use crate::base::math::{smoothstep, wrap_cycle};

/// The order in which feet lift.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
    /// When each leg lifts, as a share of the cycle. Legs beyond the list's end trot.
    Phases(Vec<f32>),
}

/// A gait, and the speed that it is for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pattern {
    /// The order in which feet lift.
    pub footfall: Footfall,
    /// The share of the cycle that a foot is down, 0.2 to 0.95, or `None` for the footfall's own.
    pub duty_factor: Option<f32>,
    /// The speed at which this gait is used unblended, in L/s.
    pub speed: f32,
}

impl Pattern {
    /// A gait with its usual duty factor.
    pub fn new(footfall: Footfall, speed: f32) -> Self {
        Self { footfall, duty_factor: None, speed }
    }

    pub(super) fn usual_for(legs: usize) -> [Self; 2] {
        let (slow, fast) = match legs {
            0..=2 => (Footfall::Tripod, Footfall::Trot),
            3 => (Footfall::Wave, Footfall::Trot),
            4 => (Footfall::Walk, Footfall::Trot),
            5..=7 => (Footfall::Ripple, Footfall::Tripod),
            _ => (Footfall::Tetrapod, Footfall::Tripod),
        };
        [Self::new(slow, 0.5), Self::new(fast, if legs < 8 { 1.1 } else { 2.5 })]
    }
}

/// A pattern, fitted to a rig.
#[derive(Clone, Debug)]
pub(super) struct Rhythm {
    pub speed: f32,
    duty: f32,
    phases: [f32; MAX_LEGS],
}

impl Rhythm {
    pub fn new(pattern: &Pattern, rig: &WalkerRig) -> Self {
        let count = rig.ring.len().max(2);
        let mut phases = [0.0; MAX_LEGS];
        for &index in &rig.ring {
            let Leg { group, on_right, row, rows, .. } = rig.legs[index];
            let (side, rank) = (f32::from(u8::from(on_right)), row as f32);
            let alternating = group as f32 / rig.groups as f32;
            phases[index] = match &pattern.footfall {
                Footfall::Walk => 0.5 * side + 0.25 * rank,
                Footfall::Trot | Footfall::Tripod => alternating,
                Footfall::Gallop => 0.12 * side + 0.5 * rank / (rows - 1).max(1) as f32,
                Footfall::Ripple => 0.5 * side + rank / 3.0,
                Footfall::Wave => (rank + side * (rig.ring.len() - rows) as f32) / count as f32,
                Footfall::Tetrapod if (5..=7).contains(&count) => (rank + 2.0 * side) / 3.0,
                Footfall::Tetrapod => alternating + 0.07 * rank,
                Footfall::Phases(given) => given
                    .get(index)
                    .copied()
                    .filter(|phase| phase.is_finite())
                    .unwrap_or(alternating),
            };
        }
        let in_turn = 1.0 - 1.0 / rig.groups.max(2) as f32;
        let usual = match pattern.footfall {
            Footfall::Walk => 0.76,
            Footfall::Trot => in_turn + 0.04,
            Footfall::Gallop => 0.4,
            Footfall::Tripod | Footfall::Phases(_) => in_turn + 0.06,
            Footfall::Ripple => 0.7,
            Footfall::Wave => 1.0 - 0.95 / count as f32,
            Footfall::Tetrapod if (5..=7).contains(&count) => 0.7,
            Footfall::Tetrapod => in_turn + 0.1,
        };
        let duty =
            pattern.duty_factor.filter(|duty| duty.is_finite()).unwrap_or(usual).clamp(0.2, 0.97);
        Self { speed: pattern.speed.max(0.0), duty, phases }
    }
}

/// The two rhythms on either side of a speed, and how far it lies between them.
#[derive(Clone, Copy)]
pub(super) struct Blend<'a> {
    slow: &'a Rhythm,
    fast: &'a Rhythm,
    share: f32,
}

impl<'a> Blend<'a> {
    /// `rhythms` is sorted by speed and not empty. `speed` is in L/s.
    pub fn at(rhythms: &'a [Rhythm], speed: f32) -> Self {
        let above = rhythms.partition_point(|rhythm| rhythm.speed <= speed);
        let (slow, fast) =
            (&rhythms[above.saturating_sub(1)], &rhythms[above.min(rhythms.len() - 1)]);
        let share =
            if fast.speed > slow.speed { smoothstep(slow.speed, fast.speed, speed) } else { 0.0 };
        Self { slow, fast, share }
    }

    pub fn duty(&self) -> f32 {
        self.slow.duty + (self.fast.duty - self.slow.duty) * self.share
    }

    pub fn phase(&self, leg: usize) -> f32 {
        let from = self.slow.phases[leg];
        from + wrap_cycle(self.fast.phases[leg] - from) * self.share
    }
}
