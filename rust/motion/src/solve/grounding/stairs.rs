//! Finds the tread that a step should land on, in world space.
//!
//! A row of rays samples the ground ahead, and bisection locates each riser between two samples. The
//! foot goes to the middle between two risers, so that it never hangs over an edge.

use super::clip::ClipFoot;
use super::foot::FootState;
use super::input::MAX_FEET;
use crate::World;
use glam::Vec3;

struct Tuning {
    /// The distance between samples of the ground, in L.
    sample_spacing: f32,
    /// The most samples in one search.
    max_samples: usize,
    /// How many times the interval that holds a riser is halved.
    bisections: usize,
    /// The least height of a riser, in L.
    min_riser_height: f32,
    /// The cosine of the most that a tread slopes.
    min_tread_cosine: f32,
    /// Ground that runs on for longer than this is a landing, in L.
    max_tread_depth: f32,
    /// How far the middle of a foot keeps from the first riser, in L.
    riser_margin: f32,
    /// A step ends before the first riser only if it is then at least this fraction of the longest.
    min_approach_fraction: f32,

    /// The quickest step in seconds, where L is a metre. A faster body takes two treads, or more.
    min_step_time: f32,
    /// The overshoot that is aimed for, in L. So a foot always gets to its tread, and waits over it.
    overshoot: f32,
    /// The fraction of the error in that overshoot that the next step corrects.
    overshoot_gain: f32,
    /// The shortest corrected step, as a fraction of the distance to its tread.
    min_corrected_step: f32,
    /// The longest, likewise.
    max_corrected_step: f32,
}

const TUNING: Tuning = Tuning {
    sample_spacing: 0.11,
    max_samples: 18,
    bisections: 3,
    min_riser_height: 0.05,
    min_tread_cosine: 0.98,
    max_tread_depth: 0.9,
    riser_margin: 0.2,
    min_approach_fraction: 0.5,

    min_step_time: 0.3,
    overshoot: 0.06,
    overshoot_gain: 0.5,
    min_corrected_step: 0.6,
    max_corrected_step: 1.4,
};

/// The lengths of step that can be taken, in metres.
#[derive(Clone, Copy)]
pub(super) struct StepRange {
    pub shortest: f32,
    pub longest: f32,
}

impl StepRange {
    /// From what the clip can do, for a body at `speed`, in m/s.
    pub fn new(shortest: f32, longest: f32, speed: f32, leg_length: f32) -> Self {
        let quickest = speed * TUNING.min_step_time * leg_length.sqrt();
        Self { shortest: shortest.max(quickest.min(longest)), longest }
    }
}

/// Corrects the length of each step on stairs by how the last one landed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StairPace {
    was_planted: [bool; MAX_FEET],
    /// How far the last foot would have gone past its tread, in metres.
    overshoot: Option<f32>,
}

impl StairPace {
    pub fn note_landings(&mut self, feet: &[FootState]) {
        for (foot, was_planted) in feet.iter().zip(&mut self.was_planted) {
            if foot.is_planted() && !*was_planted {
                self.overshoot =
                    foot.tread.map(|tread| -foot.offset.dot(tread.direction) - tread.remaining);
            }
            *was_planted = foot.is_planted();
        }
    }

    /// The length of step that keeps the body over its feet, in metres.
    pub fn step_to(&self, tread: &Tread, leg_length: f32) -> f32 {
        let step = tread.step_length;
        let wanted = TUNING.overshoot * leg_length;
        let error = self.overshoot.map_or(0.0, |overshoot| overshoot - wanted);
        (step - TUNING.overshoot_gain * error)
            .max(TUNING.min_corrected_step * step)
            .min(TUNING.max_corrected_step * step)
    }
}

/// Where a swinging foot stops. Distances are horizontal, and in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tread {
    /// The place for the middle of the sole. Its height means nothing.
    pub point: Vec3,
    /// The direction of travel, up or down the stairs.
    pub direction: Vec3,
    /// The distance from the other foot.
    pub step_length: f32,
    /// How far the foot is still short of `point`. Infinite until the swing's first frame.
    pub remaining: f32,
}

/// The tread for a step along `direction`, when the other foot is at `start`. `None` if there are no
/// stairs in range.
pub(super) fn next_tread(
    start: Vec3,
    direction: Vec3,
    steps: StepRange,
    foot: &ClipFoot,
    world: &mut impl World,
) -> Option<Tread> {
    let path =
        ScanPath { start, direction, spacing: TUNING.sample_spacing * foot.leg_length, foot };
    let margin = TUNING.riser_margin * foot.leg_length;
    let mut last_height = path.height_at(0.0, foot.floor_height(), world)?;
    let mut last_riser: Option<f32> = None;
    for sample in 1..=TUNING.max_samples {
        let distance = sample as f32 * path.spacing;
        let height = path.height_at(distance, last_height, world)?;
        let farthest_riser = match last_riser {
            Some(last_riser) => last_riser + TUNING.max_tread_depth * foot.leg_length,
            None => steps.longest + margin,
        };
        let is_in_range = distance < farthest_riser + path.spacing;
        if !is_in_range {
            return None;
        }
        if (height - last_height).abs() > TUNING.min_riser_height * foot.leg_length {
            let riser = path.locate_riser(distance, last_height, height, world);
            if let Some(last_riser) = last_riser {
                let middle = last_riser.midpoint(riser);
                if middle >= steps.shortest {
                    return Some(path.tread_at(middle));
                }
            } else {
                // If the first tread is too far for this step, the step ends in front of it.
                let approach = riser - margin;
                if approach >= steps.shortest.max(TUNING.min_approach_fraction * steps.longest) {
                    return Some(path.tread_at(approach));
                }
            }
            last_riser = Some(riser);
        }
        last_height = height;
    }
    None
}

/// The line along which the ground is sampled. Distances are from its start.
struct ScanPath<'a> {
    start: Vec3,
    direction: Vec3,
    /// The distance between samples.
    spacing: f32,
    foot: &'a ClipFoot<'a>,
}

impl ScanPath<'_> {
    /// The height of level ground at `distance`, within a step's height of `near_height`.
    fn height_at(&self, distance: f32, near_height: f32, world: &mut impl World) -> Option<f32> {
        let ClipFoot { up, leg_length, settings, .. } = *self.foot;
        let range = up * (settings.step_height * leg_length);
        let point =
            self.start + self.direction * distance + up * (near_height - self.start.dot(up));
        let hit = world.cast_ray(point + range, point - range, settings.mask)?;
        (hit.normal.dot(up) > TUNING.min_tread_cosine).then(|| hit.point.dot(up))
    }

    /// The distance of the riser between the sample at `distance` and the one before it.
    fn locate_riser(
        &self,
        distance: f32,
        height_before: f32,
        height_after: f32,
        world: &mut impl World,
    ) -> f32 {
        let mut riser = distance - 0.5 * self.spacing;
        let mut step = 0.25 * self.spacing;
        for _ in 0..TUNING.bisections {
            let is_past = self.height_at(riser, height_before, world).is_none_or(|height| {
                (height - height_after).abs() < (height - height_before).abs()
            });
            riser = if is_past { riser - step } else { riser + step };
            step *= 0.5;
        }
        riser
    }

    fn tread_at(&self, distance: f32) -> Tread {
        Tread {
            point: self.start + self.direction * distance,
            direction: self.direction,
            step_length: distance,
            remaining: f32::INFINITY,
        }
    }
}
