//! Mixes the gaits that were learnt from a model's clips, for the speed that it goes at.
//!
//! At a clip's own speed, the stride is that clip's. Away from it, the timing goes over to the usual
//! laws, and the movements keep their shapes. In a gait that has no clip, the body is carried as in the
//! nearest one that has.

use super::gait_kind::GaitKind;
use super::rig::{HIND, NaturalRig};
use crate::base::math::{lerp, ramp, wrap_cycle};
use crate::rig::{
    BodyLoop, ClipStyle, GaitStyle, LegBends, LegSample, LegStyle, STYLE_GAITS, loop_frames,
};
use crate::solve::body::{BodyRig, Carriage};
use arrayvec::ArrayVec;
use glam::{Quat, Vec2, Vec4};
use std::sync::Arc;

struct Tuning {
    /// A stride grows as this power of the speed.
    stride_exponent: f32,
    /// Within this factor of a clip's speed, the timing is all the clip's.
    near_ratio: f32,
    /// Beyond this factor, none of it is.
    far_ratio: f32,
    /// The least fraction of its movement that is left of a clip which is played slowly.
    min_amplitude: f32,
    /// A gait is a bound if its hind feet land within this fraction of a stride.
    max_bound_gap: f32,
}

const TUNING: Tuning = Tuning {
    stride_exponent: 0.6,
    near_ratio: 1.15,
    far_ratio: 1.9,
    min_amplitude: 0.35,
    max_bound_gap: 0.1,
};

/// A style, matched to the legs of one rig.
#[derive(Clone, Debug)]
pub(super) struct BoundStyle {
    pub clips: Arc<ClipStyle>,
    /// For each of the rig's legs, the index of the style's.
    legs: Vec<usize>,
    /// Each gait's mean `trunk`.
    mean_trunks: [Vec4; STYLE_GAITS],
    /// Each gait's duty factor.
    duties: [f32; STYLE_GAITS],
    /// Whether the hind feet of its fastest gait land together.
    has_bound: bool,
}

/// One gait of a style, at the creature's present speed.
#[derive(Clone, Copy)]
pub(super) struct StyledGait<'a> {
    style: &'a BoundStyle,
    pub gait: &'a GaitStyle,
    pub duty: f32,
    pub mean_trunk: Vec4,
    /// The creature's speed over the clip's.
    pub speed_ratio: f32,
}

/// A gait's part in a mix.
#[derive(Clone, Copy)]
pub(super) struct Share<'a> {
    pub styled: StyledGait<'a>,
    /// Its fraction of the mix's weight.
    pub fraction: f32,
    /// Scales its movements about their mean.
    pub amplitude: f32,
}

/// The clips' part in the stride, in one tick.
#[derive(Clone, Default)]
pub(super) struct StyleMix<'a> {
    pub shares: ArrayVec<Share<'a>, STYLE_GAITS>,
    /// How much of the stride is theirs, from 0 to 1.
    pub weight: f32,
}

impl BoundStyle {
    /// `None` unless it was learnt for these very legs.
    pub fn new(clips: &Arc<ClipStyle>, rig: &NaturalRig) -> Option<Self> {
        let index_of = |bone: usize| clips.legs.iter().position(|&it| it == bone);
        let legs = rig.legs.iter().map(|leg| index_of(leg.shape.first_segment()));
        let gaits = clips.gaits.each_ref().map(Option::as_ref);
        let legs: Vec<usize> =
            legs.collect::<Option<_>>().filter(|_| rig.legs.len() == clips.legs.len())?;
        let has_bound = gaits[2].is_some_and(|gait| {
            let hind = rig.legs.iter().zip(&legs).filter(|(leg, _)| leg.girdle() == HIND);
            hind.map(|(_, &index)| gait.legs[index].landing)
                .all(|it| wrap_cycle(it).abs() < TUNING.max_bound_gap)
        });
        Some(Self {
            legs,
            has_bound,
            mean_trunks: gaits.map(|gait| gait.map_or(Vec4::ZERO, GaitStyle::mean_trunk)),
            duties: gaits.map(|gait| gait.map_or(0.0, GaitStyle::duty)),
            clips: clips.clone(),
        })
    }

    /// The speed of one of its gaits, in h a second.
    #[inline]
    pub fn speed_of(&self, index: usize) -> Option<f32> {
        self.clips.gaits[index].as_ref().map(|gait| gait.stride / gait.body.duration)
    }

    /// The index of the gait that stands for a `kind`, at `speed` in h a second. It may have no clip.
    pub fn index_for(&self, kind: GaitKind, speed: f32) -> Option<usize> {
        match kind {
            GaitKind::Stand | GaitKind::Walk => Some(0),
            GaitKind::Trot => Some(1),
            GaitKind::Run => {
                let both = self.speed_of(1).zip(self.speed_of(2));
                Some(if both.is_some_and(|(jog, sprint)| speed * speed > jog * sprint) {
                    2
                } else {
                    1
                })
            }
            GaitKind::Canter | GaitKind::Gallop => Some(2),
            GaitKind::Bound if self.has_bound => Some(2),
            GaitKind::Pace | GaitKind::Bound | GaitKind::Hop => None,
        }
    }

    /// `speed` is in h a second.
    #[inline]
    pub fn gait(&self, index: usize, speed: f32) -> Option<StyledGait<'_>> {
        Some(StyledGait {
            style: self,
            gait: self.clips.gaits[index].as_ref()?,
            duty: self.duties[index],
            mean_trunk: self.mean_trunks[index],
            speed_ratio: speed / self.speed_of(index)?,
        })
    }

    /// The gait whose speed is nearest to this one.
    fn nearest(&self, speed: f32) -> Option<StyledGait<'_>> {
        let gaits = (0..STYLE_GAITS).filter_map(|index| self.gait(index, speed));
        gaits.min_by(|a, b| a.remoteness().total_cmp(&b.remoteness()))
    }
}

impl<'a> StyledGait<'a> {
    #[inline]
    pub fn leg(&self, index: usize) -> &'a LegStyle {
        &self.gait.legs[self.style.legs[index]]
    }

    /// Where a toe is in the middle of its stance, to the right of its home and to the rear, in h.
    #[inline]
    pub fn stance_centre(&self, index: usize) -> Vec2 {
        self.leg(index).foothold + Vec2::Y * (0.5 * self.duty * self.gait.stride)
    }

    /// The length of its stride at this speed, in h.
    pub fn stride(&self) -> f32 {
        self.gait.stride * self.speed_ratio.powf(TUNING.stride_exponent)
    }

    /// From 1 at the clip's own speed to 0 far from it.
    #[inline]
    pub fn closeness(&self) -> f32 {
        1.0 - ramp(TUNING.near_ratio, TUNING.far_ratio, self.remoteness())
    }

    /// The factor between the two speeds, which is at least 1.
    #[inline]
    fn remoteness(&self) -> f32 {
        self.speed_ratio.max(self.speed_ratio.max(1e-6).recip())
    }
}

impl<'a> StyleMix<'a> {
    /// `weights` has one for each gait of the style, and `speed` is in h a second.
    #[inline]
    pub fn new(style: Option<&'a BoundStyle>, weights: [f32; STYLE_GAITS], speed: f32) -> Self {
        let mut mix = Self::default();
        let Some(style) = style else { return mix };
        for (index, weight) in weights.into_iter().enumerate() {
            if let Some(styled) = style.gait(index, speed).filter(|_| weight > 0.0) {
                let amplitude = styled.speed_ratio.sqrt().clamp(TUNING.min_amplitude, 1.0);
                mix.shares.push(Share { styled, fraction: weight, amplitude });
                mix.weight += weight;
            }
        }
        for share in &mut mix.shares {
            share.fraction /= mix.weight;
        }
        mix.weight = mix.weight.min(1.0);
        mix
    }

    /// The mean of a value over its gaits.
    #[inline]
    pub fn mean<T: std::iter::Sum + std::ops::Mul<f32, Output = T>>(
        &self,
        value: impl Fn(&Share<'a>) -> T,
    ) -> T {
        self.shares.iter().map(|share| value(share) * share.fraction).sum()
    }

    /// How far the trunk is from its mean place at a `phase` of the stride, as [`GaitStyle::trunk`] has it.
    #[inline]
    pub fn trunk_wave(&self, phase: f32) -> Vec4 {
        self.mean(|it| (it.styled.gait.trunk_at(phase) - it.styled.mean_trunk) * it.amplitude)
    }

    /// How many times its usual reach a leg may be taken to.
    #[inline]
    pub fn stretch(&self, index: usize) -> f32 {
        if self.weight <= 0.0 {
            return 1.0;
        }
        lerp(1.0, self.mean(|share| share.styled.leg(index).stretch), self.weight)
    }

    /// A foot at a point of its step. XYZ is its [`LegSample::path`], and W is its pitch.
    #[inline]
    pub fn foot_at(&self, index: usize, point: StepPoint) -> Vec4 {
        self.mean(|share| {
            let (before, after, weight) =
                share.styled.leg(index).around(point.is_swinging, point.fraction);
            let of = |sample: &LegSample| sample.path.extend(sample.pitch);
            of(before).lerp(of(after), weight)
                * Vec4::new(1.0, share.amplitude, 1.0, share.amplitude)
        })
    }

    /// The shape of a leg at a point of its step.
    #[inline]
    pub fn bends_at(&self, index: usize, point: StepPoint) -> LegBends {
        let mut bends = LegBends::default();
        let mut total = 0.0;
        for share in &self.shares {
            let (before, after, weight) =
                share.styled.leg(index).around(point.is_swinging, point.fraction);
            let own = before.bends.lerp(&after.bends, weight);
            bends = if total == 0.0 {
                own
            } else {
                bends.lerp(&own, share.fraction / (total + share.fraction))
            };
            total += share.fraction;
        }
        bends
    }
}

/// A point of a step.
#[derive(Clone, Copy)]
pub(super) struct StepPoint {
    pub is_swinging: bool,
    /// How much of the swing has passed, or else of the stance.
    pub fraction: f32,
}

/// All that a body's carriage follows from, besides its mix.
pub(super) struct CarriageRequest {
    /// How much of the style is shown, from 0 to 1.
    pub dial: f32,
    /// The fraction of the stride that has passed.
    pub phase: f32,
    /// From 0 when it stands to 1 in full steps.
    pub fullness: f32,
    /// In h a second.
    pub speed: f32,
    /// Seconds into its idle clip.
    pub idle_time: f32,
}

/// A body's loop, with what is taken of it.
struct LoopShare<'a> {
    before: &'a [Quat],
    after: &'a [Quat],
    mean: &'a [Quat],
    /// The weights of those three.
    weights: [f32; 3],
}

impl<'a> LoopShare<'a> {
    fn new(body: &'a BodyLoop, phase: f32, weight: f32, amplitude: f32) -> Self {
        let (before, after, between) = loop_frames(body.frames.len(), phase);
        let moving = weight * amplitude;
        Self {
            before: &body.frames[before],
            after: &body.frames[after],
            mean: &body.mean,
            weights: [moving * (1.0 - between), moving * between, weight - moving],
        }
    }

    #[inline]
    fn sum_at(&self, index: usize) -> Vec4 {
        let [before, after, mean] = self.weights;
        Vec4::from(self.before[index]) * before
            + Vec4::from(self.after[index]) * after
            + Vec4::from(self.mean[index]) * mean
    }
}

impl BoundStyle {
    /// How the body is carried. `None` if no clip has a say in that.
    pub fn carriage(
        &self,
        mix: &StyleMix,
        request: &CarriageRequest,
        body: &BodyRig,
    ) -> Option<Carriage> {
        let mut loops = ArrayVec::<LoopShare, { STYLE_GAITS + 2 }>::new();
        for share in &mix.shares {
            let weight = share.fraction * mix.weight;
            loops.push(LoopShare::new(
                &share.styled.gait.body,
                request.phase,
                weight,
                share.amplitude,
            ));
        }
        let spare = (request.dial - mix.weight).max(0.0);
        let filling = spare * request.fullness;
        if let Some(nearest) = self.nearest(request.speed).filter(|_| filling > 1e-3) {
            loops.push(LoopShare::new(&nearest.gait.body, 0.0, filling, 0.0));
        }
        if let Some(idle) = self.clips.idle.as_ref().filter(|_| spare - filling > 1e-3) {
            loops.push(LoopShare::new(
                idle,
                request.idle_time / idle.duration,
                spare - filling,
                1.0,
            ));
        }
        let weight: f32 = loops.iter().flat_map(|share| share.weights).sum();
        if weight <= 1e-3 {
            return None;
        }
        let mut pose = body.rest_pose();
        for (index, &bone) in self.clips.bones.iter().enumerate() {
            let sum: Vec4 = loops.iter().map(|share| share.sum_at(index)).sum();
            let rest = pose.skeleton().local(bone).rotation;
            pose.set_local_rotation(bone, rest * Quat::from_vec4(sum.normalize_or(Vec4::W)));
        }
        Some(Carriage { pose, weight: lerp(weight, 1.0, ramp(0.998, 0.999, weight)) })
    }
}
