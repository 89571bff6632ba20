//! How a model's artist has it move, as that was learnt from its clips.
//!
//! Lengths are in h, the height of the hind hips, and in the creature's axes, so a style holds at any
//! size. A stride starts as the left hind foot lands.

use super::limbs::MAX_SEGMENTS;
use crate::base::math::floor;
use glam::{Quat, Vec2, Vec3, Vec4};

/// The number of gaits that a style can have: a walk, a trot or a run, and a gallop or a sprint.
pub const STYLE_GAITS: usize = 3;

/// All that has been learnt of one model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClipStyle {
    /// The bones that its clips rotate, but for those of the legs.
    pub bones: Vec<usize>,
    /// The first segment of each leg, in the order of each gait's legs.
    pub legs: Vec<usize>,
    /// The slowest is first.
    pub gaits: [Option<GaitStyle>; STYLE_GAITS],
    /// What it does as it stands.
    pub idle: Option<BodyLoop>,
}

/// The rotations of a style's bones through a loop. Each is from the bone's rest, in its own axes.
#[derive(Clone, Debug, PartialEq)]
pub struct BodyLoop {
    /// The name of the clip.
    pub name: String,
    /// In seconds.
    pub duration: f32,
    /// Evenly spaced, each with a rotation for every bone.
    pub frames: Vec<Vec<Quat>>,
    /// The mean of those.
    pub mean: Vec<Quat>,
}

/// One stride of one gait.
#[derive(Clone, Debug, PartialEq)]
pub struct GaitStyle {
    pub body: BodyLoop,
    /// Its length.
    pub stride: f32,
    /// Evenly spaced. X and Y are how far the hips and the shoulders are over their rest heights. Z and
    /// W are how far the hips are to the right and to the rear.
    pub trunk: Vec<Vec4>,
    pub legs: Vec<LegStyle>,
}

/// One leg through a stride.
#[derive(Clone, Debug, PartialEq)]
pub struct LegStyle {
    /// The fraction of the stride at which its foot lands.
    pub landing: f32,
    /// The fraction for which it is down.
    pub duty: f32,
    /// Where its toe lands, to the right of its home and to the rear.
    pub foothold: Vec2,
    /// Radians that its planted foot points to the left.
    pub yaw: f32,
    /// How many times its usual reach the clip takes it to, which is at least 1.
    pub stretch: f32,
    /// Evenly spaced from the landing to the lift-off, with both included.
    pub stance: Vec<LegSample>,
    /// The same from the lift-off to the landing.
    pub swing: Vec<LegSample>,
}

/// The shape of an upright leg. Each rotation is from the rest pose, in the creature's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LegBends {
    /// Against the bone that the leg hangs from.
    pub segments: [Quat; MAX_SEGMENTS],
    /// The same for the shoulder blade.
    pub blade: Quat,
    /// What the foot does besides pitching.
    pub foot: Quat,
    /// The toes, against the foot.
    pub toe: Quat,
}

/// A leg at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LegSample {
    pub bends: LegBends,
    /// Radians that the heel is up by.
    pub pitch: f32,
    /// Where the toe of the flat foot would be in a swing. X is to the right of the line between its
    /// footholds, Y is over it, and Z is the fraction of it that is covered.
    pub path: Vec3,
}

impl LegBends {
    /// This at a weight of 0, and `other` at 1.
    #[inline]
    pub fn lerp(&self, other: &Self, weight: f32) -> Self {
        let lerp =
            |own: Quat, other: Quat| if own == other { own } else { own.lerp(other, weight) };
        Self {
            segments: std::array::from_fn(|it| lerp(self.segments[it], other.segments[it])),
            blade: lerp(self.blade, other.blade),
            foot: lerp(self.foot, other.foot),
            toe: lerp(self.toe, other.toe),
        }
    }
}

impl LegSample {
    /// This at a weight of 0, and `other` at 1.
    pub fn lerp(&self, other: &Self, weight: f32) -> Self {
        Self {
            bends: self.bends.lerp(&other.bends, weight),
            pitch: self.pitch + (other.pitch - self.pitch) * weight,
            path: self.path.lerp(other.path, weight),
        }
    }
}

impl LegStyle {
    /// The two samples round a `fraction` of its swing or else of its stance, and the weight of the second.
    #[inline]
    pub fn around(&self, is_swinging: bool, fraction: f32) -> (&LegSample, &LegSample, f32) {
        let samples = if is_swinging { &self.swing } else { &self.stance };
        let place = fraction.clamp(0.0, 1.0) * (samples.len() - 1) as f32;
        let index = (place as usize).min(samples.len() - 2);
        (&samples[index], &samples[index + 1], place - index as f32)
    }
}

/// The two of a loop's `count` frames that a `phase` lies between, and the weight of the second.
#[inline]
pub fn loop_frames(count: usize, phase: f32) -> (usize, usize, f32) {
    let place = (phase - floor(phase)) * count as f32;
    let index = (place as usize).min(count - 1);
    (index, (index + 1) % count, place - index as f32)
}

impl BodyLoop {
    /// There must be at least one frame.
    pub fn new(name: String, duration: f32, frames: Vec<Vec<Quat>>) -> Self {
        let mean_of = |bone: usize| {
            let sum: Vec4 = frames.iter().map(|frame| Vec4::from(frame[bone])).sum();
            Quat::from_vec4(sum.normalize_or(Vec4::W))
        };
        let mean = (0..frames[0].len()).map(mean_of).collect();
        Self { name, duration, frames, mean }
    }
}

impl GaitStyle {
    /// The longest that any of its feet is down, as a fraction of the stride.
    pub fn duty(&self) -> f32 {
        self.legs.iter().map(|leg| leg.duty).fold(0.0, f32::max)
    }

    /// Its `trunk` at a phase of the stride.
    #[inline]
    pub fn trunk_at(&self, phase: f32) -> Vec4 {
        let (first, second, weight) = loop_frames(self.trunk.len(), phase);
        self.trunk[first].lerp(self.trunk[second], weight)
    }

    /// The mean of that over the stride.
    pub fn mean_trunk(&self) -> Vec4 {
        self.trunk.iter().sum::<Vec4>() / self.trunk.len() as f32
    }
}
