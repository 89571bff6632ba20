//! Folds a leg in its own plane until it spans a given distance.
//!
//! The fold is one number: 0 is straight, 1 is the rest pose, and more is tighter. So a leg keeps the
//! shape that it was modelled with, and the answer does not depend on the last one. Two segments have
//! a closed form. For more, a table brackets the fold and a root search refines it.

use crate::base::math::cos_sin;
use crate::rig::MAX_SEGMENTS;
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

struct Tuning {
    /// The least rate at which a joint closes, against the sharpest joint's. Without it, a joint that is
    /// straight at rest would never bend.
    min_rate: f32,
    /// A leg that cannot fold to less than this fraction of its reach is jammed.
    jammed_span: f32,
    /// Holding some of its joints must bring that down to this fraction of it, to be worth doing.
    unjammed_fraction: f32,
    /// How many samples cover the folds up to the one that closes the sharpest joint.
    fine_samples: usize,
    /// The rounds of the search for the tightest fold.
    tightest_rounds: usize,
    /// The root search stops this near to the wanted span, as a fraction of the reach.
    tolerance: f32,
    /// How many of its rounds use false position alone, before every other one bisects.
    false_position_rounds: usize,
    /// The most rounds that it takes.
    max_rounds: usize,
}

const TUNING: Tuning = Tuning {
    min_rate: 0.4,
    jammed_span: 0.2,
    unjammed_fraction: 0.9,
    fine_samples: 14,
    tightest_rounds: 20,
    tolerance: 5e-5,
    false_position_rounds: 3,
    max_rounds: 24,
};

/// The most samples in a table, besides that of the straight leg.
const SAMPLES: usize = 24;

/// How far a joint may bend, in radians from straight, in the direction that it bends at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BendLimit {
    /// The straightest that the joint gets.
    pub min: f32,
    /// The most folded that it gets.
    pub max: f32,
}

impl Default for BendLimit {
    fn default() -> Self {
        Self { min: 0.0, max: PI }
    }
}

/// One segment at rest, with the joint that it starts at.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FoldSegment {
    pub length: f32,
    /// The signed angle from the segment before, in the leg's plane.
    pub bend: f32,
    /// The angle out of that plane.
    pub lean: f32,
    pub limit: BendLimit,
}

/// A folded leg, with its first segment heading along +X and its hinges on +Z.
pub(super) struct FoldedLeg {
    /// Cosine and sine of half of each segment's heading, as a quaternion wants them.
    pub half_headings: [Vec2; MAX_SEGMENTS],
    /// Likewise for its lean.
    pub half_leans: [Vec2; MAX_SEGMENTS],
    /// From the hip to the tip.
    pub tip: Vec3,
}

/// The distance from hip to tip at one fold.
#[derive(Clone, Copy, Debug)]
struct FoldSample {
    fold: f32,
    span: f32,
}

/// One end of the interval that the root search narrows.
#[derive(Clone, Copy)]
struct SearchBound {
    fold: f32,
    /// Negative where the leg is too long, and positive where it is too short.
    error: f32,
}

/// Finds the shape of a leg for any span.
#[derive(Clone, Debug)]
pub(super) struct FoldSolver {
    segments: ArrayVec<FoldSegment, MAX_SEGMENTS>,
    /// How fast each joint bends past the rest pose, in radians for each unit of fold.
    rates: [f32; MAX_SEGMENTS],
    /// With the fold rising and the span falling.
    table: ArrayVec<FoldSample, { SAMPLES + 1 }>,
    /// The nearest that the tip gets to the hip.
    pub min_span: f32,
    /// The farthest.
    pub max_span: f32,
}

impl FoldSolver {
    pub fn new(segments: &[FoldSegment]) -> Self {
        let mut segments: ArrayVec<_, MAX_SEGMENTS> = segments.iter().copied().collect();
        for FoldSegment { limit, .. } in &mut segments {
            limit.max = if limit.max.is_nan() { PI } else { limit.max.clamp(0.0, PI) };
            limit.min = limit.min.max(0.0).min(limit.max);
        }
        let sharpest = segments[1..].iter().map(|segment| segment.bend.abs()).fold(1e-3, f32::max);
        let mut rates = [0.0; MAX_SEGMENTS];
        for (rate, segment) in rates.iter_mut().zip(&segments) {
            *rate = segment.bend.abs().max(TUNING.min_rate * sharpest);
        }
        let mut best =
            Self { segments, rates, table: ArrayVec::new(), min_span: 0.0, max_span: 0.0 };
        best.tabulate(sharpest);

        // A zig-zag can jam well short of the hip. Holding the joints of one side frees it.
        for held_side in [-1.0, 1.0] {
            if best.min_span > TUNING.jammed_span * best.max_span {
                let mut held = Self { rates, ..best.clone() };
                for (rate, segment) in held.rates.iter_mut().zip(&held.segments) {
                    if segment.bend.signum() == held_side {
                        *rate = 0.0;
                    }
                }
                held.tabulate(sharpest);
                if held.min_span < TUNING.unjammed_fraction * best.min_span {
                    best = held;
                }
            }
        }
        best
    }

    pub fn segment_count(&self) -> usize {
        self.segments.len()
    }

    /// The shape whose span is nearest to `span`.
    pub fn spanning(&self, span: f32) -> FoldedLeg {
        let span = span.max(self.min_span).min(self.max_span);
        if let [thigh, shin] = self.segments.as_slice() {
            return two_segments(thigh, shin, span);
        }
        // Measured as the square root of the slack, the span is close to linear in the fold.
        let linearized = |span: f32| (self.max_span - span).max(0.0).sqrt();
        let goal = linearized(span);
        let bound_at = |sample: FoldSample| SearchBound {
            fold: sample.fold,
            error: linearized(sample.span) - goal,
        };
        let first_shorter = self.table.iter().position(|sample| sample.span <= span).unwrap_or(0);
        let mut low = bound_at(self.table[first_shorter.saturating_sub(1)]);
        let mut high = bound_at(self.table[first_shorter]);
        let mut rounds = 0;
        loop {
            // False position is quickest, but crawls where a joint has met its limit.
            let fraction = if rounds >= TUNING.false_position_rounds && rounds % 2 == 1 {
                0.5
            } else if high.error > low.error {
                low.error / (low.error - high.error)
            } else {
                0.0
            };
            let fold = low.fold + (high.fold - low.fold) * fraction;
            let shape = self.shape_at(fold);
            let found = FoldSample { fold, span: shape.tip.length() };
            rounds += 1;
            let is_close = (found.span - span).abs() <= TUNING.tolerance * self.max_span;
            if is_close || rounds == TUNING.max_rounds {
                return shape;
            }
            if found.span > span {
                low = bound_at(found);
            } else {
                high = bound_at(found);
            }
        }
    }

    /// Samples the span from straight to the first fold past which it would grow again. `sharpest` is
    /// the largest bend at rest.
    fn tabulate(&mut self, sharpest: f32) {
        let max_fold = 1.0 + PI / (TUNING.min_rate * sharpest);
        let fine_step = PI / sharpest / TUNING.fine_samples as f32;
        let mut table = ArrayVec::new();
        table.push(self.sample(0.0));
        let mut fold = 0.0;
        for index in 0..SAMPLES {
            let coarse_step = (max_fold - fold) / (SAMPLES - index) as f32;
            fold += if index < TUNING.fine_samples { fine_step } else { coarse_step };
            let last_span = table[table.len() - 1].span;
            let span = self.sample(fold).span;
            if span <= last_span * (1.0 + 1e-6) {
                table.push(FoldSample { fold, span: span.min(last_span) });
                continue;
            }
            // The span has grown, so its minimum lies within the last two steps.
            let tightest = self.tightest_between(table[table.len().saturating_sub(2)].fold, fold);
            if tightest.span < last_span {
                table.retain(|sample| sample.fold < tightest.fold || sample.fold == 0.0);
                table.push(tightest);
            }
            break;
        }
        self.min_span = table[table.len() - 1].span;
        self.max_span = table[0].span;
        self.table = table;
    }

    /// The least span between two folds, by ternary search.
    fn tightest_between(&self, mut low: f32, mut high: f32) -> FoldSample {
        for _ in 0..TUNING.tightest_rounds {
            let third = (high - low) / 3.0;
            if self.sample(low + third).span < self.sample(high - third).span {
                high -= third;
            } else {
                low += third;
            }
        }
        self.sample(low)
    }

    fn sample(&self, fold: f32) -> FoldSample {
        FoldSample { fold, span: self.shape_at(fold).tip.length() }
    }

    fn shape_at(&self, fold: f32) -> FoldedLeg {
        let mut shape = FoldedLeg {
            half_headings: [Vec2::X; MAX_SEGMENTS],
            half_leans: [Vec2::X; MAX_SEGMENTS],
            tip: Vec3::ZERO,
        };
        let up_to_rest = fold.min(1.0);
        let past_rest = (fold - 1.0).max(0.0);
        let mut half_heading = Vec2::X;
        for (index, segment) in self.segments.iter().enumerate() {
            if index > 0 {
                let bend = segment.bend.abs() * up_to_rest + self.rates[index] * past_rest;
                let bend = bend.max(segment.limit.min).min(segment.limit.max);
                half_heading = half_heading.rotate(cos_sin(0.5 * bend.copysign(segment.bend)));
            }
            if segment.lean != 0.0 {
                // The lean fades as the leg straightens or closes, so that both ends are reached.
                let lean_weight = (up_to_rest - past_rest).max(0.0);
                shape.half_leans[index] = cos_sin(0.5 * segment.lean * lean_weight);
            }
            shape.half_headings[index] = half_heading;
            let heading = half_heading.rotate(half_heading);
            let lean = shape.half_leans[index].rotate(shape.half_leans[index]);
            shape.tip += (heading * lean.x).extend(lean.y) * segment.length;
        }
        shape
    }
}

/// The law of cosines, in half angles, which stay precise near both ends of the range.
fn two_segments(thigh: &FoldSegment, shin: &FoldSegment, span: f32) -> FoldedLeg {
    let sum = thigh.length + shin.length;
    let difference = thigh.length - shin.length;
    let cosine = ((span - difference) * (span + difference)).max(0.0).sqrt();
    let sine = ((sum - span) * (sum + span)).max(0.0).sqrt();
    let half_bend = Vec2::new(cosine, sine.copysign(shin.bend)).normalize_or(Vec2::X);
    let mut half_headings = [Vec2::X; MAX_SEGMENTS];
    half_headings[1] = half_bend;
    let tip = Vec2::X * thigh.length + half_bend.rotate(half_bend) * shin.length;
    FoldedLeg { half_headings, half_leans: [Vec2::X; MAX_SEGMENTS], tip: tip.extend(0.0) }
}
