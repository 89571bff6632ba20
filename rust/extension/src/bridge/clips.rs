//! Samples a model's clips for the analyser, without playing them.

use super::convert::{ToGlam, pose_of};
use super::node_ref::descendants_of;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::animation::TrackType;
use godot::classes::{Animation, AnimationMixer, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::rig::analyse::SampledClip;

/// The most clips that are sampled.
const MAX_CLIPS: usize = 12;
/// The number of evenly spaced frames that are taken from each.
const FRAMES_PER_CLIP: usize = 12;
/// Clips with these in their names are sampled first.
const GAITS: [&str; 6] = ["walk", "run", "trot", "gallop", "jog", "idle"];
/// Clips with these in their names show nothing of how the model walks forward.
const MISLEADING: [&str; 4] = ["reset", "back", "strafe", "reverse"];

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
    let mut clips = Vec::new();
    for mixer in descendants_of::<AnimationMixer>(root) {
        for name in mixer.get_animation_list().as_slice() {
            if let Some(clip) = mixer.get_animation(&StringName::from(name)) {
                clips.push((name.to_string(), clip));
            }
        }
    }
    clips.retain(|(name, _)| !MISLEADING.iter().any(|word| name.to_lowercase().contains(word)));
    clips.sort_by_key(|(name, _)| {
        let name = name.to_lowercase();
        let rank = GAITS.iter().position(|gait| name.contains(gait)).unwrap_or(GAITS.len());
        (rank, name.len())
    });
    let sampled = |(name, clip): (String, Gd<Animation>)| {
        Some(SampledClip { name, frames: sample(&clip, skeleton, space)? })
    };
    clips.into_iter().take(MAX_CLIPS).filter_map(sampled).collect()
}

/// `None` if the clip rotates no bone, or has a pose that cannot be used.
fn sample(
    clip: &Animation,
    skeleton: &Skeleton3D,
    space: &Affine3A,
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
    for frame in 0..FRAMES_PER_CLIP {
        let time = f64::from(clip.get_length()) * frame as f64 / FRAMES_PER_CLIP as f64;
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
