//! The stored form of a [`ClipStyle`]. [`crate::base::stored`] has the rules.

use super::style::{BodyLoop, ClipStyle, GaitStyle, LegBends, LegSample, LegStyle};
use crate::base::stored::convert_list;
use glam::{Quat, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// A length in h or an angle beyond this is damage.
const MAX_VALUE: f32 = 100.0;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredStyle {
    bones: Vec<usize>,
    legs: Vec<usize>,
    gaits: [Option<StoredGait>; 3],
    idle: Option<StoredLoop>,
}

#[derive(Serialize, Deserialize)]
struct StoredLoop {
    name: String,
    duration: f32,
    /// Each part of a quaternion is a fraction of the largest `i16`.
    frames: Vec<Vec<[i16; 4]>>,
}

#[derive(Serialize, Deserialize)]
struct StoredGait {
    body: StoredLoop,
    stride: f32,
    trunk: Vec<Vec4>,
    legs: Vec<StoredLeg>,
}

#[derive(Serialize, Deserialize)]
struct StoredLeg {
    landing: f32,
    duty: f32,
    foothold: Vec2,
    yaw: f32,
    stretch: f32,
    stance: Vec<StoredSample>,
    swing: Vec<StoredSample>,
}

#[derive(Serialize, Deserialize)]
struct StoredSample {
    /// These are packed as a loop's rotations are.
    segments: [[i16; 4]; 6],
    blade: [i16; 4],
    foot: [i16; 4],
    toe: [i16; 4],
    pitch: f32,
    path: Vec3,
}

/// The nearest rotation that is stored exactly, so that a style is the same before and after a save.
pub(crate) fn storable(rotation: Quat) -> Quat {
    unpack(pack(rotation))
}

impl LegSample {
    /// The nearest that is stored exactly.
    pub(crate) fn storable(self) -> Self {
        StoredSample::from(self).into()
    }
}

fn pack(rotation: Quat) -> [i16; 4] {
    rotation.to_array().map(|part| (part * f32::from(i16::MAX)).round() as i16)
}

fn unpack(parts: [i16; 4]) -> Quat {
    Quat::from_array(parts.map(|part| f32::from(part) / f32::from(i16::MAX)))
}

impl From<LegSample> for StoredSample {
    fn from(LegSample { bends, pitch, path }: LegSample) -> Self {
        let LegBends { segments, blade, foot, toe } = bends;
        let [blade, foot, toe] = [blade, foot, toe].map(pack);
        Self { segments: segments.map(pack), blade, foot, toe, pitch, path }
    }
}

impl From<StoredSample> for LegSample {
    fn from(StoredSample { segments, blade, foot, toe, pitch, path }: StoredSample) -> Self {
        let [blade, foot, toe] = [blade, foot, toe].map(unpack);
        Self { bends: LegBends { segments: segments.map(unpack), blade, foot, toe }, pitch, path }
    }
}

impl From<LegStyle> for StoredLeg {
    fn from(LegStyle { landing, duty, foothold, yaw, stretch, stance, swing }: LegStyle) -> Self {
        Self {
            landing,
            duty,
            foothold,
            yaw,
            stretch,
            stance: convert_list(stance),
            swing: convert_list(swing),
        }
    }
}

impl From<StoredLeg> for LegStyle {
    fn from(StoredLeg { landing, duty, foothold, yaw, stretch, stance, swing }: StoredLeg) -> Self {
        Self {
            landing,
            duty,
            foothold,
            yaw,
            stretch,
            stance: convert_list(stance),
            swing: convert_list(swing),
        }
    }
}

impl From<BodyLoop> for StoredLoop {
    fn from(BodyLoop { name, duration, frames, mean: _ }: BodyLoop) -> Self {
        let packed = |frame: Vec<Quat>| frame.into_iter().map(pack).collect();
        Self { name, duration, frames: frames.into_iter().map(packed).collect() }
    }
}

impl From<ClipStyle> for StoredStyle {
    fn from(ClipStyle { bones, legs, gaits, idle }: ClipStyle) -> Self {
        let stored = |GaitStyle { body, stride, trunk, legs }| StoredGait {
            body: body.into(),
            stride,
            trunk,
            legs: convert_list(legs),
        };
        Self { bones, legs, gaits: gaits.map(|gait| gait.map(stored)), idle: idle.map(Into::into) }
    }
}

impl StoredStyle {
    /// `None` if it does not suit a skeleton of this many bones, or has numbers that no clip gives.
    pub fn load(self, bone_count: usize) -> Option<ClipStyle> {
        let Self { bones, legs, gaits: stored_gaits, idle } = self;
        let mut gaits = [None, None, None];
        for (gait, stored) in gaits.iter_mut().zip(stored_gaits) {
            if let Some(stored) = stored {
                *gait = Some(stored.load(bones.len(), legs.len())?);
            }
        }
        let idle = match idle {
            Some(idle) => Some(idle.load(bones.len())?),
            None => None,
        };
        let fits = bones.iter().chain(&legs).all(|&bone| bone < bone_count);
        fits.then_some(ClipStyle { bones, legs, gaits, idle })
    }
}

impl StoredLoop {
    fn load(self, bone_count: usize) -> Option<BodyLoop> {
        let unpacked = |frame: Vec<[i16; 4]>| frame.into_iter().map(unpack).collect();
        let frames: Vec<Vec<Quat>> = self.frames.into_iter().map(unpacked).collect();
        let is_sound = !frames.is_empty()
            && frames.iter().all(|frame| frame.len() == bone_count)
            && frames.iter().flatten().all(|rotation| rotation.is_normalized())
            && (1e-3..MAX_VALUE).contains(&self.duration);
        is_sound.then(|| BodyLoop::new(self.name, self.duration, frames))
    }
}

impl StoredGait {
    fn load(self, bone_count: usize, leg_count: usize) -> Option<GaitStyle> {
        let mut values: Vec<f32> = self.trunk.iter().flat_map(|it| it.to_array()).collect();
        for leg in &self.legs {
            if leg.stance.len().min(leg.swing.len()) < 2 || !(0.01..0.95).contains(&leg.duty) {
                return None;
            }
            values.extend([leg.landing, leg.yaw, leg.stretch, leg.foothold.length()]);
            for sample in leg.stance.iter().chain(&leg.swing) {
                let rotations =
                    sample.segments.into_iter().chain([sample.blade, sample.foot, sample.toe]);
                if !rotations.map(unpack).all(Quat::is_normalized) {
                    return None;
                }
                values.extend([sample.pitch, sample.path.length()]);
            }
        }
        let is_sound = self.legs.len() == leg_count
            && leg_count > 0
            && !self.trunk.is_empty()
            && (1e-3..MAX_VALUE).contains(&self.stride)
            && values.iter().all(|value| value.abs() < MAX_VALUE);
        let body = self.body.load(bone_count).filter(|_| is_sound)?;
        Some(GaitStyle {
            body,
            stride: self.stride,
            trunk: self.trunk,
            legs: convert_list(self.legs),
        })
    }
}
