//! Follows one leg through a stride of a clip: when its foot is down, and how the leg is shaped.
//!
//! The clip plays on the spot, so a planted foot goes backward at the speed of the gait. All is in the
//! creature's space, and in metres unless it says otherwise.

use super::stride::{FRAME_COUNT, Loop};
use crate::Transform;
use crate::locomote::gait::natural::rig::NaturalLeg;
use crate::rig::{LegSample, LegStyle, loop_frames};
use crate::solve::leg::LegReading;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

struct Tuning {
    /// A foot is down within this height of its lowest, in h.
    contact_height: f32,
    /// This fraction of its whole lift is added to that.
    contact_lift: f32,
    /// It must also go back at this fraction of its usual speed on the ground.
    min_contact_speed: f32,
    /// The least that a foot goes to and fro, in h.
    min_travel: f32,
    /// The shortest stance, as a fraction of the stride.
    min_duty: f32,
    /// The longest.
    max_duty: f32,
    /// The longest that a stance is, against the stretch that its foot goes over in the clip.
    max_overstep: f32,
    stance_samples: usize,
    swing_samples: usize,
}

const TUNING: Tuning = Tuning {
    contact_height: 0.025,
    contact_lift: 0.12,
    min_contact_speed: 0.4,
    min_travel: 0.1,
    min_duty: 0.08,
    max_duty: 0.85,
    max_overstep: 1.15,
    stance_samples: 9,
    swing_samples: 15,
};

pub(super) struct LegTrack {
    /// One for each frame. Each `path` is where the toe of the flat foot would be.
    samples: Vec<LegSample>,
    /// The height of the sole's lowest point in each frame.
    heights: Vec<f32>,
    ankles: Vec<Vec3>,
    /// The farthest that its ankle gets from where a gait takes its hip to be.
    longest: f32,
    /// Radians that the foot points to the left.
    yaw: f32,
}

/// The part of a stride for which a foot is down.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    /// The fraction of the clip's loop at which it lands.
    pub start: f32,
    pub duty: f32,
    /// How far the body goes over it.
    pub length: f32,
    /// The height of its ground.
    pub ground: f32,
}

impl LegTrack {
    pub fn new(leg: &NaturalLeg, stride: &Loop) -> Self {
        let shape = &leg.shape;
        let readings: Vec<LegReading> =
            stride.frames.iter().map(|frame| shape.read(|bone| frame[bone])).collect();
        let right: Vec3 = readings.iter().map(|reading| reading.foot * Vec3::X).sum();
        let yaw = (-right.z).atan2(right.x);
        let flat = Quat::from_rotation_y(yaw);
        let ankles = readings.iter().map(|reading| reading.ankle).collect();
        let span_in = |(frame, reading): (&Vec<Transform>, &LegReading)| {
            let mount = shape.mount.map_or(Transform::IDENTITY, |mount| frame[mount]);
            leg.hip_for(&mount, reading.ankle).distance(reading.ankle)
        };
        let longest = stride.frames.iter().zip(&readings).map(span_in).fold(0.0, f32::max);
        let mut samples = Vec::new();
        let mut heights = Vec::new();
        for LegReading { mut bends, ankle, foot, .. } in readings {
            let ahead = flat.conjugate() * foot * Vec3::NEG_Z;
            // A foot curls much farther than its toe ever comes up.
            let pitch = ((-ahead.y).atan2(-ahead.z) + 0.6 * PI).rem_euclid(TAU) - 0.6 * PI;
            let pitch = pitch.min(PI);
            let toe = ankle - flat * shape.ankle_at(pitch);
            bends.foot = (Quat::from_rotation_x(pitch) * flat.conjugate() * foot).normalize();
            samples.push(LegSample { bends, pitch, path: toe });
            heights.push(toe.y - leg.home.y);
        }
        Self { samples, heights, ankles, longest, yaw }
    }

    /// The least and the greatest Z of its flat toe.
    fn range(&self) -> [f32; 2] {
        let places = self.samples.iter().map(|sample| sample.path.z);
        [places.clone().fold(f32::MAX, f32::min), places.fold(f32::MIN, f32::max)]
    }

    /// The same stance, made at least `duty` long. It grows at whichever end the foot goes back faster.
    pub fn stretched(&self, mut stance: Stance, duty: f32) -> Stance {
        let step = 1.0 / FRAME_COUNT as f32;
        let place = |phase: f32| {
            self.samples
                [(phase * FRAME_COUNT as f32).round().rem_euclid(FRAME_COUNT as f32) as usize]
                .path
                .z
        };
        while stance.duty < duty {
            let end = stance.start + stance.duty;
            let before = place(stance.start) - place(stance.start - step);
            let after = place(end + step) - place(end);
            if before > after {
                stance.start -= step;
            }
            stance.duty += step;
            stance.length += before.max(after);
        }
        stance
    }

    /// The longest stride in which this stance stays near the stretch that the clip takes its foot over.
    pub fn longest_stride(&self, stance: &Stance) -> f32 {
        let [front, rear] = self.range();
        TUNING.max_overstep * (rear - front) / stance.duty
    }

    /// The area of the loop that its ankle makes. It is negative if the foot steps backward.
    pub fn forwardness(&self) -> f32 {
        let next = self.ankles.iter().cycle().skip(1);
        self.ankles.iter().zip(next).map(|(from, to)| (from.z - to.z) * from.y.midpoint(to.y)).sum()
    }

    /// `None` if its foot does not step. `height` is h.
    pub fn stance(&self, height: f32) -> Option<Stance> {
        let next = |frame: usize| (frame + 1) % FRAME_COUNT;
        let travel = |frame: usize| self.samples[next(frame)].path.z - self.samples[frame].path.z;
        let height_of = |frame: usize| self.heights[frame].midpoint(self.heights[next(frame)]);
        let backward: Vec<usize> = (0..FRAME_COUNT).filter(|&it| travel(it) > 0.0).collect();
        let total: f32 = backward.iter().map(|&it| travel(it)).sum();
        if total < TUNING.min_travel * height {
            return None;
        }
        let min_travel = TUNING.min_contact_speed * total / backward.len() as f32;
        let brisk = backward.iter().copied().filter(|&it| travel(it) > min_travel);
        let mut heights: Vec<f32> = brisk.map(height_of).collect();
        heights.sort_by(f32::total_cmp);
        // An artist's foot often dips through the floor for a frame or two.
        let ground = heights[heights.len() / 4];
        let lift = self.heights.iter().fold(ground, |a, &b| a.max(b)) - ground;
        let limit = ground + TUNING.contact_height * height + TUNING.contact_lift * lift;
        let is_down = |frame: usize| travel(frame) > min_travel && height_of(frame) < limit;
        // One frame of a slip or a bump does not end a stance.
        let is_in_stance = |frame: usize| {
            is_down(frame)
                || is_down(next(frame)) && is_down((frame + FRAME_COUNT - 1) % FRAME_COUNT)
        };
        let run_from = |first: usize| {
            (0..FRAME_COUNT).take_while(|it| is_in_stance((first + it) % FRAME_COUNT)).count()
        };
        let first = (0..FRAME_COUNT).max_by_key(|&it| run_from(it))?;
        let count = run_from(first);
        let duty = count as f32 / FRAME_COUNT as f32;
        let stance = Stance {
            start: first as f32 / FRAME_COUNT as f32,
            duty,
            length: (first..first + count).map(|it| travel(it % FRAME_COUNT)).sum(),
            ground,
        };
        (TUNING.min_duty..=TUNING.max_duty).contains(&duty).then_some(stance)
    }

    /// Its style in a gait whose stride starts at the fraction `start` of the loop, and is `stride` long.
    pub fn style(
        &self,
        leg: &NaturalLeg,
        stance: &Stance,
        start: f32,
        stride: f32,
        height: f32,
    ) -> LegStyle {
        // Paths are over the ground, along which the body goes a stride in each loop.
        let sample_at = |since_landing: f32| {
            let (first, second, weight) = loop_frames(FRAME_COUNT, stance.start + since_landing);
            let mut sample = self.samples[first].lerp(&self.samples[second], weight);
            sample.path -= leg.home + Vec3::new(0.0, stance.ground, stride * since_landing);
            sample
        };
        let spaced = |count: usize| (0..count).map(move |it| it as f32 / (count - 1) as f32);
        let mut planted: Vec<LegSample> =
            spaced(TUNING.stance_samples).map(|it| sample_at(it * stance.duty)).collect();
        let mut foothold = planted.iter().map(|it| it.path).sum::<Vec3>() / planted.len() as f32;
        // Its stance stays within the stretch that the clip takes it over, or else is centred on that.
        let [front, rear] = self.range().map(|z| z - leg.home.z);
        let latest = rear - stance.duty * stride;
        foothold.z =
            if front < latest { foothold.z.clamp(front, latest) } else { front.midpoint(latest) };

        // An artist's foot slips, so its path is bent to start and to end on the footholds.
        let lift_off = sample_at(stance.duty).path - foothold.with_y(0.0);
        let landing = sample_at(1.0).path - foothold.with_y(0.0) + Vec3::Z * stride;
        let swinging = |progress: f32| {
            let mut sample = sample_at(stance.duty + progress * (1.0 - stance.duty));
            let slip = lift_off * (1.0 - progress).powi(3) + landing * progress.powi(3);
            let path = sample.path - foothold.with_y(0.0) - slip;
            sample.path = Vec3::new(path.x / height, path.y.max(0.0) / height, -path.z / stride);
            sample.storable()
        };
        let swing = spaced(TUNING.swing_samples).map(swinging).collect();
        for sample in &mut planted {
            *sample = LegSample { path: Vec3::ZERO, ..sample.storable() };
        }
        LegStyle {
            landing: (stance.start - start).rem_euclid(1.0),
            duty: stance.duty,
            foothold: Vec2::new(foothold.x, foothold.z) / height,
            yaw: self.yaw,
            stretch: (self.longest / leg.shape.reach).max(1.0),
            stance: planted,
            swing,
        }
    }
}
