//! Learns each clip's footfalls once, for all the characters that share a skeleton and the clip.

use crate::bridge::convert::ToGlam;
use crate::bridge::memory::Memory;
use crate::bridge::rigs::hash_bones;
use crate::bridge::shared_skeleton::rig_of;
use crate::character::legs::CharacterLegs;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::animation::{TrackType, UpdateMode};
use godot::classes::{Animation, AnimationMixer, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::pose::{Pose, PoseSource};
use skitter_motion::rig::{GroundRig, Skeleton};
use skitter_motion::solve::grounding::Footfalls;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// The most clips that are remembered for characters to come.
const CAPACITY: usize = 256;
/// A clip with one of these in its name is for the air, even if its feet hang at the floor's height.
const AIR_WORDS: [&str; 5] = ["jump", "fall", "land", "air", "fly"];

static LEARNT: Memory<u64, KnownClip> = Memory::new(CAPACITY);

pub(super) struct KnownClip {
    pub footfalls: Footfalls,
    /// The bones whose rotation has more than one key.
    pub moving_bones: Vec<usize>,
    /// The fractions of the clip at which it calls a method, plays a sound or sets a value.
    pub cues: Vec<f32>,
}

/// A clip of one mixer.
#[derive(Clone)]
pub(super) struct ShelvedClip {
    pub animation: Gd<Animation>,
    pub known: Arc<KnownClip>,
}

/// The clips that one character has played.
pub(super) struct ClipShelf {
    mixer: Gd<AnimationMixer>,
    skeleton: Gd<Skeleton3D>,
    ground: GroundRig,
    model: Transform,
    /// Stands for all that a clip's footfalls depend on, other than the clip.
    rig_hash: u64,
    clips: Vec<ShelvedClip>,
}

impl ClipShelf {
    pub fn new(
        mixer: &Gd<AnimationMixer>,
        skeleton: &Gd<Skeleton3D>,
        legs: &CharacterLegs,
    ) -> Self {
        let mut hasher = DefaultHasher::new();
        hash_bones(skeleton, &mut hasher);
        for leg in &legs.ground.legs {
            leg.limb.joints.hash(&mut hasher);
            leg.ankle_height.to_bits().hash(&mut hasher);
        }
        legs.model.rotation.to_array().map(f32::to_bits).hash(&mut hasher);
        skeleton.get_motion_scale().to_bits().hash(&mut hasher);
        mixer.get_root_motion_track().to_string().hash(&mut hasher);
        Self {
            mixer: mixer.clone(),
            skeleton: skeleton.clone(),
            ground: legs.ground.clone(),
            model: legs.model,
            rig_hash: hasher.finish(),
            clips: Vec::new(),
        }
    }

    /// The mixer's clip of this name, which is learnt if it has not been.
    pub fn get(&mut self, name: &StringName) -> Option<ShelvedClip> {
        if !self.mixer.has_animation(name) || !self.skeleton.is_instance_valid() {
            return None;
        }
        let animation = self.mixer.get_animation(name)?;
        let length = animation.get_length();
        let is_it =
            |it: &&ShelvedClip| it.animation == animation && it.known.footfalls.duration == length;
        if let Some(clip) = self.clips.iter().find(is_it) {
            return Some(clip.clone());
        }
        let mut hasher = DefaultHasher::new();
        self.rig_hash.hash(&mut hasher);
        animation.instance_id().hash(&mut hasher);
        length.to_bits().hash(&mut hasher);
        animation.get_track_count().hash(&mut hasher);
        let known = LEARNT.get_or_make(hasher.finish(), |_| self.learn(name, &animation));
        // A clip that nothing else holds has left the mixer.
        self.clips.retain(|it| it.animation.get_reference_count() > 1);
        self.clips.push(ShelvedClip { animation, known });
        self.clips.last().cloned()
    }

    fn learn(&self, name: &StringName, clip: &Animation) -> KnownClip {
        let bones = rig_of(&self.skeleton).skeleton.clone();
        let mut tracks = self.bone_tracks(clip);
        let is_moving = |track: &&BoneTrack| {
            track.kind == TrackType::ROTATION_3D && clip.track_get_key_count(track.index) > 1
        };
        let moving_bones = tracks.iter().filter(is_moving).map(|track| track.bone).collect();
        tracks.retain(|track| self.is_needed_for_feet(track.bone, &bones));

        let rest: Vec<_> = (0..bones.len()).map(|bone| self.rest_parts(bone)).collect();
        let motion_scale = self.skeleton.get_motion_scale();
        let pose_at = |time: f32| {
            let mut parts = rest.clone();
            for &BoneTrack { index, kind, bone } in &tracks {
                let time = f64::from(time);
                if kind == TrackType::ROTATION_3D {
                    parts[bone].rotation = clip.rotation_track_interpolate(index, time).glam();
                } else if kind == TrackType::POSITION_3D {
                    let position = clip.position_track_interpolate(index, time).glam();
                    parts[bone].position = position * motion_scale;
                } else if kind == TrackType::SCALE_3D {
                    parts[bone].scale = clip.scale_track_interpolate(index, time).glam();
                }
            }
            let mut pose = Pose::new(&bones);
            pose.set_source(Arc::new(Sample { parts, bones: bones.clone() }));
            pose
        };
        let mut footfalls = Footfalls::learn(&self.ground, &self.model, clip.get_length(), pose_at);
        let name = name.to_string().to_lowercase();
        let mut words = name.split(|letter: char| !letter.is_alphabetic());
        footfalls.stands &= !words.any(|word| AIR_WORDS.iter().any(|air| word.starts_with(air)));
        KnownClip { footfalls, moving_bones, cues: cues_of(clip) }
    }

    /// The tracks that pose a bone. That of root motion does not.
    fn bone_tracks(&self, clip: &Animation) -> Vec<BoneTrack> {
        let root_motion = self.mixer.get_root_motion_track();
        let track = |index: i32| {
            let path = clip.track_get_path(index);
            let name = GString::from(&path.get_concatenated_subnames());
            let bone = usize::try_from(self.skeleton.find_bone(&name)).ok()?;
            let is_played = clip.track_is_enabled(index) && clip.track_get_key_count(index) > 0;
            let kind = clip.track_get_type(index);
            (is_played && path != root_motion).then_some(BoneTrack { index, kind, bone })
        };
        (0..clip.get_track_count()).filter_map(track).collect()
    }

    fn is_needed_for_feet(&self, bone: usize, bones: &Skeleton) -> bool {
        let is_above = |end: usize| {
            let mut parents = std::iter::successors(Some(end), |&below| bones.parent(below));
            parents.any(|above| above == bone)
        };
        self.ground
            .legs
            .iter()
            .any(|leg| leg.limb.joints.into_iter().chain(leg.toe.map(|toe| toe.bone)).any(is_above))
    }

    fn rest_parts(&self, bone: usize) -> Parts {
        let rest = self.skeleton.get_bone_rest(bone as i32).glam();
        let (scale, rotation, position) = rest.to_scale_rotation_translation();
        Parts { scale, rotation, position }
    }
}

fn cues_of(clip: &Animation) -> Vec<f32> {
    let has_cues = |&track: &i32| match clip.track_get_type(track) {
        TrackType::METHOD | TrackType::AUDIO | TrackType::ANIMATION => true,
        TrackType::VALUE => clip.value_track_get_update_mode(track) == UpdateMode::DISCRETE,
        _ => false,
    };
    let cues = |track: i32| {
        let keys = 0..clip.track_get_key_count(track);
        keys.map(move |key| clip.track_get_key_time(track, key) as f32 / clip.get_length())
    };
    (0..clip.get_track_count()).filter(has_cues).flat_map(cues).collect()
}

struct BoneTrack {
    index: i32,
    kind: TrackType,
    bone: usize,
}

/// A bone in its parent's space.
#[derive(Clone, Copy)]
struct Parts {
    scale: Vec3,
    rotation: Quat,
    position: Vec3,
}

/// The bones at one moment of a clip.
struct Sample {
    parts: Vec<Parts>,
    bones: Arc<Skeleton>,
}

impl PoseSource for Sample {
    fn local(&self, bone: usize) -> Affine3A {
        let Parts { scale, rotation, position } = self.parts[bone];
        Affine3A::from_scale_rotation_translation(scale, rotation.normalize(), position)
    }

    fn model(&self, bone: usize) -> Affine3A {
        let line = std::iter::successors(Some(bone), |&below| self.bones.parent(below));
        line.fold(Affine3A::IDENTITY, |below, above| self.local(above) * below)
    }
}
