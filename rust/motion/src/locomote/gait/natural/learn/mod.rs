//! Learns how a model's artist has it walk, run and stand, from its clips.
//!
//! The clips are chosen by their `names`. One `stride` is cut out of each, and each leg is followed
//! through that (`leg_track`). The footfalls then tell which gait it is. A clip that does not loop, or
//! in which a foot does not step forward, is left out.

mod leg_track;
mod names;
mod stride;

pub use names::style_clips;

use super::rig::{FORE, HIND, NaturalLeg, NaturalRig};
use super::stride_length::froude_for_stride;
use crate::Transform;
use crate::base::math::wrap_cycle;
use crate::base::scaled::Space;
use crate::pose::{Clip, local_turn};
use crate::rig::{BodyLoop, ClipStyle, GaitStyle, STYLE_GAITS, Skeleton, storable};
use glam::{Quat, Vec3, Vec4};
use leg_track::{LegTrack, Stance};
use names::Named;
use stride::Loop;

struct Tuning {
    /// The number of frames that are kept of the body through a stride.
    body_frames: usize,
    /// The same for each second of an idle clip.
    idle_frame_rate: f32,
    /// The most of those.
    max_idle_frames: usize,
    /// A bone is left out if it never turns by this many radians.
    min_turn: f32,
    /// A gait with no name is a walk if its feet are down for more than this fraction of a stride.
    walking_duty: f32,
    /// So is one whose stride is shorter than this, in h.
    walking_stride: f32,
    /// The shortest stride of any gait, in h.
    min_stride: f32,
    /// The least that feet are down for in a walk, so that a girdle always has one on the ground.
    min_walking_duty: f32,
    /// The least that a foot is down for, against the one across from it.
    min_partner_duty: f32,
    /// Hind feet that land nearer together than this fraction of a stride are leaping.
    max_leaping_gap: f32,
    /// A clip's hips must stay within this of their rest height on the whole, in h.
    max_hip_drop: f32,
    /// The same for an idle clip, whose legs are not used.
    max_idle_hip_drop: f32,
    /// How far an idle clip's feet may be from their homes, in h.
    max_idle_step: f32,
    /// The longest loop, in seconds.
    max_duration: f32,
    /// A run is in slow motion if a real one with its stride is this many times as fast.
    max_slow_motion: f32,
    /// In m/s².
    gravity: f32,
}

const TUNING: Tuning = Tuning {
    body_frames: 24,
    idle_frame_rate: 8.0,
    max_idle_frames: 48,
    min_turn: 0.02,
    walking_duty: 0.45,
    walking_stride: 2.2,
    min_stride: 0.15,
    min_walking_duty: 0.52,
    min_partner_duty: 0.8,
    max_leaping_gap: 0.33,
    max_hip_drop: 0.45,
    max_idle_hip_drop: 0.12,
    max_idle_step: 0.3,
    max_duration: 60.0,
    max_slow_motion: 3.0,
    gravity: 9.8,
};

/// What a style is learnt for. All is in the creature's space.
pub(crate) struct Pupil<'a> {
    pub rig: &'a NaturalRig,
    pub skeleton: &'a Skeleton,
    /// The first bone of each leg.
    pub leg_tops: &'a [usize],
    /// From the space of the clips.
    pub into_creature: &'a Space,
}

impl Pupil<'_> {
    /// `None` if no clip shows a gait.
    pub fn learn(&self, clips: &[Clip]) -> Option<ClipStyle> {
        let is_on_leg = |bone| self.leg_tops.iter().any(|&top| self.skeleton.carries(top, bone));
        let bones: Vec<usize> =
            self.skeleton.order().iter().copied().filter(|&bone| !is_on_leg(bone)).collect();
        let legs = self.rig.legs.iter().map(|leg| leg.shape.first_segment()).collect();
        let mut style = ClipStyle { bones, legs, ..ClipStyle::default() };
        let mut fast_gaits = Vec::new();
        for clip in clips {
            if !clip.is_usable(self.skeleton.len()) || clip.duration > TUNING.max_duration {
                continue;
            }
            let frames = clip.movements(self.skeleton, self.into_creature);
            let Some(whole) = Loop::whole(frames, clip.duration, self.rig) else { continue };
            let named = Named::of(&clip.name);
            if named == Named::Idle {
                style.idle = self.idle(&clip.name, &whole, &style.bones);
            } else if let Some(gait) = self.gait(&clip.name, &whole, &style.bones) {
                let is_slow = gait.legs.iter().all(|leg| leg.duty >= TUNING.min_walking_duty);
                if is_slow && named != Named::Fast {
                    style.gaits[0].get_or_insert(gait);
                } else {
                    fast_gaits.push(gait);
                }
            }
        }
        self.sort_fast_gaits(fast_gaits, &mut style.gaits);
        drop_still_bones(&mut style);
        style.gaits.iter().any(Option::is_some).then_some(style)
    }

    /// Four legs have a trot and a gallop, by their footfalls. Two have the slowest and the fastest run.
    fn sort_fast_gaits(
        &self,
        mut fast: Vec<GaitStyle>,
        gaits: &mut [Option<GaitStyle>; STYLE_GAITS],
    ) {
        let speed = |gait: &GaitStyle| gait.stride / gait.body.duration;
        fast.sort_by(|a, b| speed(a).total_cmp(&speed(b)));
        let walking_speed = gaits[0].as_ref().map_or(0.0, speed);
        let first = self.left_hind();
        let partner = self.rig.legs[first].partner;
        for gait in fast.into_iter().filter(|gait| speed(gait) > walking_speed) {
            let gap = wrap_cycle(gait.legs[partner].landing - gait.legs[first].landing).abs();
            let is_fastest =
                if self.rig.is_biped { gaits[1].is_some() } else { gap < TUNING.max_leaping_gap };
            if is_fastest {
                gaits[2] = Some(gait);
            } else if gaits[1].is_none() && gaits[2].is_none() {
                gaits[1] = Some(gait);
            }
        }
    }

    /// The leg whose landing starts a stride.
    fn left_hind(&self) -> usize {
        self.rig.legs.iter().position(|leg| leg.girdle() == HIND && !leg.is_right).unwrap_or(0)
    }

    fn gait(&self, name: &str, whole: &Loop, bones: &[usize]) -> Option<GaitStyle> {
        let rig = self.rig;
        let stride = whole.one_stride(rig);
        let tracks: Vec<LegTrack> =
            rig.legs.iter().map(|leg| LegTrack::new(leg, &stride)).collect();
        let stances: Vec<Stance> =
            tracks.iter().map(|track| track.stance(rig.height)).collect::<Option<_>>()?;
        if tracks.iter().map(LegTrack::forwardness).sum::<f32>() < 0.0 {
            return None;
        }
        // A foot that slips is taken for one in the air, so stances are measured short.
        let is_walk = match Named::of(name) {
            Named::Unknown => {
                let duty = stances.iter().map(|it| it.duty).sum::<f32>() / stances.len() as f32;
                let gap = wrap_cycle(stances[0].start - stances[rig.legs[0].partner].start).abs();
                let is_short = stride_over(&stances) < TUNING.walking_stride * rig.height;
                gap > TUNING.max_leaping_gap && (duty > TUNING.walking_duty || is_short)
            }
            named => named == Named::Walk,
        };
        let stretched = |index: usize| {
            let walking = if is_walk { TUNING.min_walking_duty } else { 0.0 };
            let partner = &stances[rig.legs[index].partner];
            tracks[index]
                .stretched(stances[index], walking.max(TUNING.min_partner_duty * partner.duty))
        };
        let measured = stride_over(&stances);
        let stances: Vec<Stance> = (0..rig.legs.len()).map(stretched).collect();
        let measured = if is_walk { stride_over(&stances) } else { measured };
        let limits =
            tracks.iter().zip(&stances).map(|(track, stance)| track.longest_stride(stance));
        let length = measured.min(limits.sum::<f32>() / stances.len() as f32);
        if length < TUNING.min_stride * rig.height {
            return None;
        }
        let start = stances[self.left_hind()].start;

        let phases =
            (0..TUNING.body_frames).map(|it| start + it as f32 / TUNING.body_frames as f32);
        let grounds =
            [HIND, FORE].map(|girdle| self.girdle_mean(girdle, |leg| stances[leg].ground));
        let trunk_at = |phase: f32| {
            let [hind, fore] = self.girdle_offsets(&stride.at(phase));
            Vec4::new(hind.y - grounds[HIND], fore.y - grounds[FORE], hind.x, hind.z) / rig.height
        };
        let leg_style = |index: usize| {
            tracks[index].style(&rig.legs[index], &stances[index], start, length, rig.height)
        };
        let mut gait = GaitStyle {
            body: self.body_loop(name, &stride, phases.clone(), bones),
            stride: length / rig.height,
            trunk: phases.map(trunk_at).collect(),
            legs: (0..rig.legs.len()).map(leg_style).collect(),
        };
        // A leap that is drawn in slow motion belongs to the speed at which a real animal makes it.
        let usual_speed = (froude_for_stride(gait.stride) * TUNING.gravity * rig.height).sqrt();
        if !is_walk && usual_speed * gait.body.duration > TUNING.max_slow_motion * length {
            gait.body.duration = length / usual_speed;
        }
        (gait.mean_trunk().abs().max_element() < TUNING.max_hip_drop).then_some(gait)
    }

    /// `None` unless it stands much as the model does at rest.
    fn idle(&self, name: &str, whole: &Loop, bones: &[usize]) -> Option<BodyLoop> {
        let height = self.rig.height;
        let stands = |frame: &Vec<Transform>| {
            let is_home = |leg: &NaturalLeg| {
                let ankle = leg.shape.read(|bone| frame[bone]).ankle;
                ankle.distance(leg.shape.ankle) < TUNING.max_idle_step * height
            };
            let is_level = |offset: &Vec3| offset.y.abs() < TUNING.max_idle_hip_drop * height;
            self.rig.legs.iter().all(is_home) && self.girdle_offsets(frame).iter().all(is_level)
        };
        let count =
            ((whole.duration * TUNING.idle_frame_rate) as usize).clamp(1, TUNING.max_idle_frames);
        let phases = (0..count).map(|it| it as f32 / count as f32);
        whole.frames.iter().all(stands).then(|| self.body_loop(name, whole, phases, bones))
    }

    fn body_loop(
        &self,
        name: &str,
        frames: &Loop,
        phases: impl Iterator<Item = f32>,
        bones: &[usize],
    ) -> BodyLoop {
        let turns_at = |phase: f32| {
            let movements = frames.at(phase);
            bones
                .iter()
                .map(|&bone| storable(local_turn(self.skeleton, &movements, bone)))
                .collect()
        };
        BodyLoop::new(name.to_owned(), frames.duration, phases.map(turns_at).collect())
    }

    /// How far the hips and the shoulders are from rest in a frame.
    fn girdle_offsets(&self, frame: &[Transform]) -> [Vec3; 2] {
        let offset = |leg: usize| {
            let shape = &self.rig.legs[leg].shape;
            shape.read(|bone| frame[bone]).hip - shape.hip
        };
        [HIND, FORE].map(|girdle| {
            Vec3::from_array(
                [0, 1, 2].map(|axis| self.girdle_mean(girdle, |leg| offset(leg)[axis])),
            )
        })
    }

    /// The mean of a value over a girdle's legs. A biped's girdles are one.
    fn girdle_mean(&self, girdle: usize, value: impl Fn(usize) -> f32) -> f32 {
        let is_own = |&leg: &usize| self.rig.is_biped || self.rig.legs[leg].girdle() == girdle;
        let legs = (0..self.rig.legs.len()).filter(is_own);
        legs.clone().map(value).sum::<f32>() / legs.count().max(1) as f32
    }
}

/// The length of the stride in which feet go back as fast as they do in these stances.
fn stride_over(stances: &[Stance]) -> f32 {
    stances.iter().map(|it| it.length).sum::<f32>() / stances.iter().map(|it| it.duty).sum::<f32>()
}

/// Leaves out the bones that no clip turns.
fn drop_still_bones(style: &mut ClipStyle) {
    let gaits = style.gaits.iter_mut().flatten().map(|gait| &mut gait.body);
    let mut loops: Vec<&mut BodyLoop> = gaits.chain(&mut style.idle).collect();
    let is_turned = |index: usize| {
        let mut frames = loops.iter().flat_map(|body| &body.frames);
        frames.any(|frame| frame[index].angle_between(Quat::IDENTITY) > TUNING.min_turn)
    };
    let kept: Vec<usize> = (0..style.bones.len()).filter(|&index| is_turned(index)).collect();
    for body in &mut loops {
        for rotations in body.frames.iter_mut().chain([&mut body.mean]) {
            *rotations = kept.iter().map(|&index| rotations[index]).collect();
        }
    }
    style.bones = kept.iter().map(|&index| style.bones[index]).collect();
}
