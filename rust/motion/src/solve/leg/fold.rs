//! Folds a leg in its own plane until it spans a given distance.
//!
//! The fold is one number: 0 is straight, 1 is the rest pose, and more is tighter.

use super::{BendLimit, MAX_SEGMENTS};
use crate::base::math::cos_sin;
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

/// Of the sharpest joint's rate. Without it, a joint that is straight at rest would never bend.
const LEAST_RATE: f32 = 0.4;
const SAMPLES: usize = 24;
/// The search stops this near the wanted span, in L.
const TOLERANCE: f32 = 5e-5;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Segment {
    pub length: f32,
    /// The signed turn from the segment before, in the leg's plane, at rest.
    pub bend: f32,
    /// The angle out of that plane, at rest.
    pub lean: f32,
    pub limit: BendLimit,
}

/// A folded leg, with its first segment heading along +X and its hinges on +Z.
pub(super) struct Shape {
    /// Cosine and sine of half of each segment's heading, as a quaternion wants them.
    pub half_headings: [Vec2; MAX_SEGMENTS],
    /// Likewise for its lean.
    pub half_leans: [Vec2; MAX_SEGMENTS],
    pub tip: Vec3,
}

#[derive(Clone, Debug)]
pub(super) struct Fold {
    segments: ArrayVec<Segment, MAX_SEGMENTS>,
    /// How fast each joint bends past the rest pose, in radians for each unit of fold.
    rates: [f32; MAX_SEGMENTS],
    /// Pairs of fold and span, with the span falling.
    table: ArrayVec<(f32, f32), { SAMPLES + 1 }>,
    reach: (f32, f32),
}

impl Fold {
    pub fn new(segments: &[Segment]) -> Self {
        let mut segments: ArrayVec<_, MAX_SEGMENTS> = segments.iter().copied().collect();
        for Segment { limit, .. } in &mut segments {
            limit.max = if limit.max.is_nan() { PI } else { limit.max.clamp(0.0, PI) };
            limit.min = limit.min.max(0.0).min(limit.max);
        }
        let sharpest = segments[1..].iter().map(|segment| segment.bend.abs()).fold(1e-3, f32::max);
        let mut rates = [0.0; MAX_SEGMENTS];
        for (rate, segment) in rates.iter_mut().zip(&segments) {
            *rate = segment.bend.abs().max(LEAST_RATE * sharpest);
        }
        let mut best = Self { segments, rates, table: ArrayVec::new(), reach: (0.0, 0.0) };
        best.tabulate(sharpest);
        // A zig-zag can jam well short of the hip. Holding the joints of one side frees it.
        for held_side in [-1.0, 1.0] {
            if best.reach.0 > 0.2 * best.reach.1 {
                let mut other = Self { rates, ..best.clone() };
                for (rate, segment) in other.rates.iter_mut().zip(&other.segments) {
                    *rate *= f32::from(u8::from(segment.bend.signum() != held_side));
                }
                other.tabulate(sharpest);
                best = if other.reach.0 < 0.9 * best.reach.0 { other } else { best };
            }
        }
        best
    }

    pub fn count(&self) -> usize {
        self.segments.len()
    }

    pub fn reach(&self) -> (f32, f32) {
        self.reach
    }

    /// The shape whose span is nearest to `span`.
    pub fn spanning(&self, span: f32) -> Shape {
        let span = span.max(self.reach.0).min(self.reach.1);
        if let [thigh, shin] = self.segments.as_slice() {
            return two_segments(thigh, shin, span);
        }
        let upper = self.table.iter().position(|&(_, sampled)| sampled <= span).unwrap_or(0);
        let (mut low, mut high) = (self.table[upper.saturating_sub(1)], self.table[upper]);
        // Measured as the root of the slack, the span is close to linear in the fold.
        let straighten = |sampled: f32| (self.reach.1 - sampled).max(0.0).sqrt();
        let goal = straighten(span);
        (low.1, high.1) = (straighten(low.1) - goal, straighten(high.1) - goal);
        let mut rounds = 0;
        loop {
            let share = if high.1 > low.1 { low.1 / (low.1 - high.1) } else { 0.0 };
            // False position is quickest, but crawls where a joint has met its limit.
            let share = if rounds > 2 && rounds % 2 == 1 { 0.5 } else { share };
            let fold = low.0 + (high.0 - low.0) * share;
            let shape = self.shape(fold);
            let found = shape.tip.length();
            rounds += 1;
            if (found - span).abs() <= TOLERANCE * self.reach.1 || rounds == 24 {
                return shape;
            }
            *(if found > span { &mut low } else { &mut high }) = (fold, straighten(found) - goal);
        }
    }

    /// Samples the span from straight to the first fold past which it would grow again.
    fn tabulate(&mut self, sharpest: f32) {
        let span = |fold: f32| self.shape(fold).tip.length();
        let tightest = 1.0 + PI / (LEAST_RATE * sharpest);
        let mut table = ArrayVec::new();
        table.push((0.0, span(0.0)));
        let fine = PI / sharpest / 14.0;
        let mut fold = 0.0;
        for sample in 0..SAMPLES {
            let before = table[table.len().saturating_sub(2)].0;
            fold += if sample < 14 { fine } else { (tightest - fold) / (SAMPLES - sample) as f32 };
            let (last, spanned) = (table[table.len() - 1].1, span(fold));
            if spanned <= last * (1.0 + 1e-6) {
                table.push((fold, spanned.min(last)));
                continue;
            }
            let (mut low, mut high) = (before, fold);
            for _ in 0..20 {
                let third = (high - low) / 3.0;
                if span(low + third) < span(high - third) { high -= third } else { low += third }
            }
            if span(low) < last {
                table.retain(|&mut (sampled, _)| sampled < low || sampled == 0.0);
                table.push((low, span(low)));
            }
            break;
        }
        self.reach = (table[table.len() - 1].1, table[0].1);
        self.table = table;
    }

    fn shape(&self, fold: f32) -> Shape {
        let mut shape = Shape {
            half_headings: [Vec2::X; MAX_SEGMENTS],
            half_leans: [Vec2::X; MAX_SEGMENTS],
            tip: Vec3::ZERO,
        };
        let (opening, closing) = (fold.min(1.0), (fold - 1.0).max(0.0));
        let mut half_heading = Vec2::X;
        for (index, segment) in self.segments.iter().enumerate() {
            if index > 0 {
                let rest = segment.bend.abs();
                let bend = rest * opening + self.rates[index] * closing;
                let bend = bend.max(segment.limit.min).min(segment.limit.max);
                half_heading = half_heading.rotate(cos_sin(0.5 * bend.copysign(segment.bend)));
            }
            if segment.lean != 0.0 {
                // The lean goes as the leg straightens or closes, so that both ends are reached.
                let kept = (opening - closing).max(0.0);
                shape.half_leans[index] = cos_sin(0.5 * segment.lean * kept);
            }
            shape.half_headings[index] = half_heading;
            let lean = shape.half_leans[index].rotate(shape.half_leans[index]);
            shape.tip +=
                (half_heading.rotate(half_heading) * lean.x).extend(lean.y) * segment.length;
        }
        shape
    }
}

/// The law of cosines, in half angles, which stay precise near both ends of the range.
fn two_segments(thigh: &Segment, shin: &Segment, span: f32) -> Shape {
    let (sum, difference) = (thigh.length + shin.length, thigh.length - shin.length);
    let cosine = ((span - difference) * (span + difference)).max(0.0).sqrt();
    let sine = ((sum - span) * (sum + span)).max(0.0).sqrt();
    let half = Vec2::new(cosine, sine.copysign(shin.bend)).normalize_or(Vec2::X);
    let mut half_headings = [Vec2::X; MAX_SEGMENTS];
    half_headings[1] = half;
    let tip = Vec2::X * thigh.length + half.rotate(half) * shin.length;
    Shape { half_headings, half_leans: [Vec2::X; MAX_SEGMENTS], tip: tip.extend(0.0) }
}
