//! Samples a model's clips for the analyser, for its style and for actions, without playing them.

use super::convert::{ToGlam, pose_of};
use super::memory::Memory;
use super::node_ref::descendants_of;
use super::rigs::hash_bones;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::animation::TrackType;
use godot::classes::{Animation, AnimationMixer, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::locomote::gait::natural;
use skitter_motion::pose::Clip;
use skitter_motion::rig::analyse::SampledClip;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// The most clips that are sampled.
const MAX_CLIPS: usize = 12;
/// The number of evenly spaced frames that are taken from each.
const FRAMES_PER_CLIP: usize = 12;
/// Clips with these in their names are sampled first.
const GAITS: [&str; 6] = ["walk", "run", "trot", "gallop", "jog", "idle"];
/// Clips with these in their names show nothing of how the model walks forward.
const MISLEADING: [&str; 4] = ["reset", "back", "strafe", "reverse"];

/// Frames a second of a clip that is played or learnt from.
const FRAME_RATE: f32 = 30.0;
/// The fewest frames that a style is learnt from, and the most.
const MIN_STYLE_FRAMES: usize = 48;
const MAX_STYLE_FRAMES: usize = 144;
/// The fraction of a clip's length at which its last frame is taken.
const LAST_MOMENT: f32 = 0.9999;
/// The most sampled clips that are kept for actions.
const SAMPLED_CAPACITY: usize = 64;

static SAMPLED: Memory<u64, Option<Clip>> = Memory::new(SAMPLED_CAPACITY);

/// A bone's transform in its parent's space.
#[derive(Clone, Copy)]
struct LocalPose {
    scale: Vec3,
    rotation: Quat,
    position: Vec3,
}

impl LocalPose {
    fn at_rest(skeleton: &Skeleton3D, bone: i32) -> Self {
        let rest = skeleton.get_bone_rest(bone).glam();
        let (scale, rotation, position) = rest.to_scale_rotation_translation();
        Self { scale, rotation, position }
    }

    fn affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(
            self.scale,
            self.rotation.normalize(),
            self.position,
        )
    }
}

/// A track of a clip that has keys for a bone.
struct BoneTrack {
    index: i32,
    kind: TrackType,
    bone: usize,
}

impl BoneTrack {
    fn of(clip: &Animation, index: i32, skeleton: &Skeleton3D) -> Option<Self> {
        let name = GString::from(&clip.track_get_path(index).get_concatenated_subnames());
        let bone = usize::try_from(skeleton.find_bone(&name)).ok()?;
        let kind = clip.track_get_type(index);
        (clip.track_get_key_count(index) > 0).then_some(Self { index, kind, bone })
    }
}

/// The clips of the mixers under `root` that are likeliest to show a walk. `space` takes the
/// skeleton's space to that of the poses.
pub(super) fn sample_clips(
    root: &Node,
    skeleton: &Skeleton3D,
    space: &Affine3A,
) -> Vec<SampledClip> {
    let mut clips = clips_of(&descendants_of::<AnimationMixer>(root));
    clips.retain(|(name, _)| !MISLEADING.iter().any(|word| name.to_lowercase().contains(word)));
    clips.sort_by_key(|(name, _)| {
        let name = name.to_lowercase();
        let rank = GAITS.iter().position(|gait| name.contains(gait)).unwrap_or(GAITS.len());
        (rank, name.len())
    });
    let sampled = |(name, clip): (String, Gd<Animation>)| {
        let times = (0..FRAMES_PER_CLIP).map(|frame| frame as f32 / FRAMES_PER_CLIP as f32);
        Some(SampledClip { name, frames: sample(&clip, skeleton, space, times)? })
    };
    clips.into_iter().take(MAX_CLIPS).filter_map(sampled).collect()
}

/// Those that a style may be learnt from.
pub fn style_clips(root: &Node, skeleton: &Skeleton3D, space: &Affine3A) -> Vec<Clip> {
    let (names, clips): (Vec<_>, Vec<_>) =
        clips_of(&descendants_of::<AnimationMixer>(root)).into_iter().unzip();
    let sampled = |index: usize| {
        let count = ((clips[index].get_length() * FRAME_RATE) as usize)
            .clamp(MIN_STYLE_FRAMES, MAX_STYLE_FRAMES);
        sample_closely(&names[index], &clips[index], skeleton, space, count)
    };
    natural::style_clips(&names).into_iter().filter_map(sampled).collect()
}

pub fn clip_names(mixers: &[Gd<AnimationMixer>]) -> Vec<String> {
    clips_of(mixers).into_iter().map(|(name, _)| name).collect()
}

/// The clip with this name. It may be given without what an importer or a library has put before it.
pub fn find_clip(mixers: &[Gd<AnimationMixer>], name: &str) -> Option<Gd<Animation>> {
    let clips = clips_of(mixers);
    let exact = clips.iter().find(|(own, _)| own == name);
    let short = || clips.iter().find(|(own, _)| own.rsplit(['|', '/']).next() == Some(name));
    exact.or_else(short).map(|(_, clip)| clip.clone())
}

/// A whole clip in the skeleton's space, sampled once for all instances of a model.
pub fn sampled(name: &str, clip: &Gd<Animation>, skeleton: &Skeleton3D) -> Arc<Option<Clip>> {
    let mut hasher = DefaultHasher::new();
    hash_bones(skeleton, &mut hasher);
    (name, clip.instance_id(), clip.get_length().to_bits(), clip.get_track_count())
        .hash(&mut hasher);
    SAMPLED
        .get_or_make(hasher.finish(), |_| sample_whole(name, clip, skeleton, &Affine3A::IDENTITY))
}

/// A whole clip. `space` takes the skeleton's space to that of the frames.
pub fn sample_whole(
    name: &str,
    clip: &Animation,
    skeleton: &Skeleton3D,
    space: &Affine3A,
) -> Option<Clip> {
    let count = (clip.get_length() * FRAME_RATE).round().max(1.0) as usize;
    sample_closely(name, clip, skeleton, space, count)
}

/// The names of the bones that a clip rotates.
pub fn moved_bones(clip: &Animation) -> Vec<GString> {
    let rotations =
        (0..clip.get_track_count()).filter(|&it| clip.track_get_type(it) == TrackType::ROTATION_3D);
    let names =
        rotations.map(|it| GString::from(&clip.track_get_path(it).get_concatenated_subnames()));
    names.filter(|name| !name.is_empty()).collect()
}

fn clips_of(mixers: &[Gd<AnimationMixer>]) -> Vec<(String, Gd<Animation>)> {
    let mut clips = Vec::new();
    for mixer in mixers {
        for name in mixer.get_animation_list().as_slice() {
            if let Some(clip) = mixer.get_animation(&StringName::from(name)) {
                clips.push((name.to_string(), clip));
            }
        }
    }
    clips
}

/// `count` steps from its start to its end.
fn sample_closely(
    name: &str,
    clip: &Animation,
    skeleton: &Skeleton3D,
    space: &Affine3A,
    count: usize,
) -> Option<Clip> {
    // A clip that loops would wrap round at its very end, and lose its root motion.
    let times = (0..=count).map(|frame| (frame as f32 / count as f32).min(LAST_MOMENT));
    let frames = sample(clip, skeleton, space, times)?;
    Some(Clip { name: name.to_owned(), duration: clip.get_length(), frames })
}

/// `times` are fractions of its length. `None` if the clip rotates no bone, or has a pose that cannot be used.
fn sample(
    clip: &Animation,
    skeleton: &Skeleton3D,
    space: &Affine3A,
    times: impl Iterator<Item = f32>,
) -> Option<Vec<Vec<Transform>>> {
    let tracks: Vec<_> = (0..clip.get_track_count())
        .filter_map(|index| BoneTrack::of(clip, index, skeleton))
        .collect();
    if !tracks.iter().any(|track| track.kind == TrackType::ROTATION_3D) {
        return None;
    }
    let bones = 0..skeleton.get_bone_count();
    let rests: Vec<_> = bones.clone().map(|bone| LocalPose::at_rest(skeleton, bone)).collect();
    let parents: Vec<_> =
        bones.map(|bone| usize::try_from(skeleton.get_bone_parent(bone)).ok()).collect();
    let mut frames = Vec::new();
    for fraction in times {
        let time = f64::from(clip.get_length()) * f64::from(fraction);
        let mut locals = rests.clone();
        for &BoneTrack { index, kind, bone } in &tracks {
            if kind == TrackType::ROTATION_3D {
                locals[bone].rotation = clip.rotation_track_interpolate(index, time).glam();
            } else if kind == TrackType::POSITION_3D {
                let position = clip.position_track_interpolate(index, time).glam();
                locals[bone].position = position * skeleton.get_motion_scale();
            }
        }
        frames.push(global_poses(locals, &parents, space)?);
    }
    Some(frames)
}

fn global_poses(
    locals: Vec<LocalPose>,
    parents: &[Option<usize>],
    space: &Affine3A,
) -> Option<Vec<Transform>> {
    let locals: Vec<_> = locals.into_iter().map(LocalPose::affine).collect();
    let global = |bone: usize| {
        let lineage = std::iter::successors(Some(bone), |&bone| parents[bone]).take(parents.len());
        pose_of(*space * lineage.fold(Affine3A::IDENTITY, |below, bone| locals[bone] * below))
    };
    (0..locals.len()).map(global).collect()
}
