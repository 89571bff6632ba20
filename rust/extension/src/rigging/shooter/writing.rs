//! Writes a clip's frames as an `Animation`.

use super::sources::Person;
use crate::bridge::convert::{ToEngine, ToGlam, invert};
use glam::{Affine3A, Mat3A};
use godot::classes::Animation;
use godot::classes::animation::{LoopMode, TrackType};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::scaled::ScaledTransform;
use skitter_motion::pose::Clip;

/// A bone that turns by less than this counts as still. It is a difference of quaternions.
const ROTATION_EPSILON: f32 = 1e-4;
/// Likewise for one that moves by less than this, in L.
const POSITION_EPSILON: f32 = 2e-3;

/// Writes clips for one person.
pub struct ClipWriter<'a> {
    pub person: &'a Person,
    /// From the mixer's root to the skeleton.
    pub skeleton_path: NodePath,
}

impl ClipWriter<'_> {
    /// The tracks of `original` that are not for bones are kept, such as calls and sounds.
    pub fn write(
        &self,
        clip: &Clip,
        loops: bool,
        original: Option<&Gd<Animation>>,
    ) -> Gd<Animation> {
        let skeleton = &self.person.skeleton;
        let mut animation = Animation::new_gd();
        animation.set_length(clip.duration);
        animation.set_loop_mode(if loops { LoopMode::LINEAR } else { LoopMode::NONE });
        let frames: Vec<_> = clip.frames.iter().map(|frame| self.locals(frame)).collect();
        let interval = clip.duration / (frames.len() - 1) as f32;
        animation.set_step(interval);
        // A loop's last frame is its first.
        let frames = &frames[..frames.len() - usize::from(loops)];

        let body = &self.person.body;
        let bones = &body.rig.skeleton;
        for bone in 0..bones.len() {
            let rest = skeleton.get_bone_rest(bone as i32).glam();
            let (_, rest_rotation, rest_position) = rest.to_scale_rotation_translation();
            let path = self.track_path(bone);
            let mut add_track =
                |kind: TrackType, is_still: bool, key: &dyn Fn(Transform) -> Variant| {
                    let track = animation.add_track(kind);
                    animation.track_set_path(track, &path);
                    let count = if is_still { 1 } else { frames.len() };
                    for (index, frame) in frames[..count].iter().enumerate() {
                        animation.track_insert_key(
                            track,
                            f64::from(index as f32 * interval),
                            &key(frame[bone]),
                        );
                    }
                };
            let keys = || frames.iter().map(|frame| frame[bone]);
            let first = frames[0][bone];

            let keeps_rotation = |wanted: glam::Quat| {
                keys().all(|key| {
                    (key.rotation * wanted.conjugate()).xyz().length() < ROTATION_EPSILON
                })
            };
            if !keeps_rotation(rest_rotation) {
                let key = |key: Transform| key.rotation.normalize().engine().to_variant();
                add_track(TrackType::ROTATION_3D, keeps_rotation(first.rotation), &key);
            }
            let parent_scale =
                bones.parent(bone).map_or(body.from_skeleton.x_axis.length(), |it| bones.scale(it));
            let epsilon = POSITION_EPSILON * body.leg_length() / parent_scale;
            let keeps_position = |wanted| keys().all(|key| key.position.distance(wanted) < epsilon);
            if !keeps_position(rest_position) {
                let motion_scale = skeleton.get_motion_scale();
                let key = |key: Transform| (key.position / motion_scale).engine().to_variant();
                add_track(TrackType::POSITION_3D, keeps_position(first.position), &key);
            }
        }
        if let Some(original) = original {
            copy_other_tracks(original, &animation);
        }
        animation
    }

    pub fn track_path(&self, bone: usize) -> NodePath {
        let name = self.person.skeleton.get_bone_name(bone as i32);
        NodePath::from(&format!("{}:{name}", self.skeleton_path))
    }

    /// Each bone of a frame in its parent's space.
    fn locals(&self, frame: &[Transform]) -> Vec<Transform> {
        let body = &self.person.body;
        let bones = &body.rig.skeleton;
        let global = |bone: usize| Affine3A {
            matrix3: Mat3A::from_quat(frame[bone].rotation) * bones.bones()[bone].stretch,
            translation: frame[bone].position.into(),
        };
        let local = |bone: usize| {
            let parent = bones.parent(bone).map_or(body.from_skeleton, global);
            let local = ScaledTransform::from_affine(&(invert(&parent)? * global(bone)))?;
            Some(local.rigid())
        };
        (0..bones.len()).map(|bone| local(bone).unwrap_or(bones.local(bone).rigid())).collect()
    }
}

fn copy_other_tracks(from: &Gd<Animation>, to: &Gd<Animation>) {
    const FOR_BONES: [TrackType; 3] =
        [TrackType::POSITION_3D, TrackType::ROTATION_3D, TrackType::SCALE_3D];
    for track in 0..from.get_track_count() {
        if !FOR_BONES.contains(&from.track_get_type(track)) {
            from.clone().copy_track(track, to);
        }
    }
}
