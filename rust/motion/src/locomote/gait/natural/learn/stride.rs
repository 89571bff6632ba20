//! Cuts one stride out of a clip, on the spot and on the ground.

use crate::Transform;
use crate::locomote::gait::natural::rig::{NaturalLeg, NaturalRig};
use crate::rig::loop_frames;
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

/// The number of frames that a stride is cut into.
pub(super) const FRAME_COUNT: usize = 48;
/// The most strides that a clip may hold.
const MAX_STRIDES: usize = 6;
/// A clip whose feet end farther than this from where they start, on the whole, does not loop, in h.
const MAX_SEAM: f32 = 0.35;

/// A loop is made longer by at most its length over this.
const MAX_GAP_DIVISOR: usize = 8;

/// One loop of a clip, in the creature's space.
pub(super) struct Loop {
    /// In seconds.
    pub duration: f32,
    /// Evenly spaced, each with what takes every bone there from rest.
    pub frames: Vec<Vec<Transform>>,
}

impl Loop {
    /// All of a clip, whose last frame is at its end. Root motion is taken out. `None` if it does not loop.
    pub fn whole(mut frames: Vec<Vec<Transform>>, duration: f32, rig: &NaturalRig) -> Option<Self> {
        let hips_in = |frame: &[Transform]| {
            let offsets =
                rig.legs.iter().map(|leg| leg.shape.read(|it| frame[it]).hip - leg.shape.hip);
            (offsets.sum::<Vec3>() / rig.legs.len() as f32).with_y(0.0)
        };
        let last = frames.len() - 1;
        let travel = hips_in(&frames[last]) - hips_in(&frames[0]);
        let drift = |index: usize| travel * (index as f32 / last as f32);
        let offsets = (0..last).map(|index| hips_in(&frames[index]) - drift(index));
        let middle = offsets.sum::<Vec3>() / last as f32;
        for (index, frame) in frames.iter_mut().enumerate() {
            for movement in frame {
                movement.position -= middle + drift(index);
            }
        }
        let distance = |a: usize, b: usize| {
            let ankle_in =
                |leg: &NaturalLeg, frame: usize| leg.shape.read(|it| frames[frame][it]).ankle;
            rig.legs.iter().map(|leg| ankle_in(leg, a).distance(ankle_in(leg, b))).sum::<f32>()
        };
        let seam = distance(last, 0);
        if seam > MAX_SEAM * rig.height * rig.legs.len() as f32 {
            return None;
        }
        // Many clips end a key before they are back at their start, so the loop is that much longer.
        let usual_step = (0..last).map(|it| distance(it, it + 1)).sum::<f32>() / last as f32;
        let missing = ((seam / usual_step.max(1e-9)).round() as usize).min(last / MAX_GAP_DIVISOR);
        let end = frames.pop()?;
        for index in 0..missing {
            let weight = index as f32 / missing as f32;
            frames.push(
                end.iter().zip(&frames[0]).map(|(end, start)| end.lerp(start, weight)).collect(),
            );
        }
        Some(Self { duration: duration * frames.len() as f32 / last as f32, frames })
    }

    /// Its first stride, which is blended with the second so that it loops.
    pub fn one_stride(&self, rig: &NaturalRig) -> Self {
        let count = self.stride_count(rig) as f32;
        let frame = |index: usize| {
            let phase = index as f32 / FRAME_COUNT as f32;
            let own = self.at(phase / count);
            if count == 1.0 {
                return own;
            }
            let next = self.at((phase + 1.0) / count);
            next.iter().zip(&own).map(|(next, own)| next.lerp(own, phase)).collect()
        };
        Self { duration: self.duration / count, frames: (0..FRAME_COUNT).map(frame).collect() }
    }

    /// Every bone's movement at a fraction of the loop.
    pub fn at(&self, phase: f32) -> Vec<Transform> {
        let (first, second, weight) = loop_frames(self.frames.len(), phase);
        let pairs = self.frames[first].iter().zip(&self.frames[second]);
        pairs.map(|(first, second)| first.lerp(second, weight)).collect()
    }

    /// The number of times that the feet go to and fro, which is their strongest harmonic.
    fn stride_count(&self, rig: &NaturalRig) -> usize {
        let ankle_tracks = rig.legs.iter().map(|leg| {
            self.frames.iter().map(|frame| leg.shape.read(|it| frame[it]).ankle.z).collect()
        });
        let tracks: Vec<Vec<f32>> = ankle_tracks.collect();
        let strength = |count: usize| {
            let step = TAU * count as f32 / self.frames.len() as f32;
            let amplitude = |track: &Vec<f32>| {
                let terms =
                    track.iter().zip(0..).map(|(z, it)| Vec2::from_angle(step * it as f32) * *z);
                terms.sum::<Vec2>().length()
            };
            tracks.iter().map(amplitude).sum::<f32>()
        };
        (1..=MAX_STRIDES).max_by(|&a, &b| strength(a).total_cmp(&strength(b))).unwrap_or(1)
    }
}
