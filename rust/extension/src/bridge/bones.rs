//! The one place where a creature's bones are read from a `Skeleton3D`, and written to it.

use super::convert::{ToEngine, ToGlam};
use glam::Affine3A;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::pose::{BoneChange, PooledPose, Pose, PoseSource};
use skitter_motion::rig::{Bone, Skeleton};
use std::sync::Arc;

/// Two poses are the same if they differ by less than this fraction of the skeleton's size.
const POSE_TOLERANCE: f32 = 2e-4;

/// Every bone at rest, taken into another space.
pub fn rest_bones(skeleton: &Skeleton3D, space: &Affine3A) -> Vec<Bone> {
    let bone = |index: i32| {
        let parent = usize::try_from(skeleton.get_bone_parent(index)).ok();
        let rest = *space * skeleton.get_bone_global_rest(index).glam();
        Bone::scaled(skeleton.get_bone_name(index).to_string(), parent, &rest)
    };
    (0..skeleton.get_bone_count()).map(bone).collect()
}

/// The engine's bones, as what a [`Pose`] starts from.
pub struct EngineBones(Gd<Skeleton3D>);

// SAFETY: a pose with this source lasts for one update of its skeleton, or for one call, and never
// leaves the thread that runs that. The bounds are there for poses that have no engine behind them.
unsafe impl Send for EngineBones {}
// SAFETY: as above.
unsafe impl Sync for EngineBones {}

impl PoseSource for EngineBones {
    #[inline]
    fn local(&self, bone: usize) -> Affine3A {
        self.0.get_bone_pose(bone as i32).glam()
    }

    fn model(&self, bone: usize) -> Affine3A {
        self.0.get_bone_global_pose(bone as i32).glam()
    }
}

impl EngineBones {
    pub fn new(skeleton: Gd<Skeleton3D>) -> Arc<Self> {
        Arc::new(Self(skeleton))
    }

    /// The pose that the bones have now. Each is read when it is first needed.
    #[inline]
    pub fn pose(self: &Arc<Self>, skeleton: &Arc<Skeleton>) -> PooledPose {
        let mut pose = PooledPose::new(skeleton);
        pose.set_source(self.clone());
        pose
    }

    /// Writes each bone that a solver has moved. With `writes_scales`, it does not rely on the engine
    /// having split a bone into the same rotation and scale.
    #[inline]
    pub fn write(&self, pose: &Pose, writes_scales: bool) {
        let mut skeleton = self.0.clone();
        pose.changes(|bone, change| {
            let index = bone as i32;
            match change {
                BoneChange::Rotation(_) if writes_scales => {
                    skeleton.set_bone_pose(index, pose.local(bone).affine().engine());
                }
                BoneChange::Rotation(rotation) => {
                    skeleton.set_bone_pose_rotation(index, rotation.engine());
                }
                BoneChange::RotationAndScale(rotation, scale) => {
                    skeleton.set_bone_pose_rotation(index, rotation.engine());
                    skeleton.set_bone_pose_scale(index, scale.engine());
                }
                BoneChange::Whole(local) if local.scale.x == 0.0 => {
                    // The engine cannot split such a transform.
                    skeleton
                        .set_bone_pose_position(index, glam::Vec3::from(local.position).engine());
                    skeleton.set_bone_pose_rotation(index, local.rotation.engine());
                }
                BoneChange::Whole(local) => skeleton.set_bone_pose(index, local.affine().engine()),
            }
        });
    }

    /// Whether a bone that a solver has rotated has a negative scale. One that is mirrored on two axes
    /// looks like a rotation, which the engine would then apply twice.
    pub fn has_hidden_mirror(&self, pose: &Pose) -> bool {
        let mut is_found = false;
        pose.changes(|bone, change| {
            is_found |= matches!(change, BoneChange::Rotation(_))
                && self.0.get_bone_pose_scale(bone as i32).glam().min_element() < 0.0;
        });
        is_found
    }
}

/// A copy of the engine's bones, to start from for as long as nothing moves them.
#[derive(PartialEq)]
pub struct StillBones {
    locals: Vec<Affine3A>,
    models: Vec<Affine3A>,
}

impl StillBones {
    pub fn of(skeleton: &Skeleton3D) -> Self {
        let bones = 0..skeleton.get_bone_count();
        Self {
            locals: bones.clone().map(|bone| skeleton.get_bone_pose(bone).glam()).collect(),
            models: bones.map(|bone| skeleton.get_bone_global_pose(bone).glam()).collect(),
        }
    }

    #[inline]
    pub fn fits(&self, skeleton: &Skeleton) -> bool {
        self.locals.len() == skeleton.len()
    }

    /// `skeleton` must fit.
    #[inline]
    pub fn pose(self: &Arc<Self>, skeleton: &Arc<Skeleton>) -> PooledPose {
        let mut pose = PooledPose::new(skeleton);
        pose.set_source(self.clone());
        pose
    }
}

impl PoseSource for StillBones {
    #[inline]
    fn local(&self, bone: usize) -> Affine3A {
        self.locals[bone]
    }

    fn model(&self, bone: usize) -> Affine3A {
        self.models[bone]
    }
}

/// Whether the engine has every bone where `pose` does, and would show any change to it.
pub fn matches_pose(skeleton: &Skeleton3D, pose: &Pose) -> bool {
    let count = pose.skeleton().len();
    let joints = pose.skeleton().bones().iter().map(|bone| bone.rest.position.length());
    let size = joints.fold(0.0, f32::max);
    let matches = |bone: usize| {
        let ours = pose.affine(bone);
        let theirs = skeleton.get_bone_global_pose(bone as i32).glam();
        let scale = pose.skeleton().scale(bone);
        skeleton.is_bone_enabled(bone as i32)
            && ours.matrix3.abs_diff_eq(theirs.matrix3, POSE_TOLERANCE * scale)
            && ours.translation.abs_diff_eq(theirs.translation, POSE_TOLERANCE * size)
    };
    skeleton.get_bone_count() as usize == count
        && !skeleton.is_show_rest_only()
        && (0..count).all(matches)
}

/// The pose that a skeleton has now, for a gizmo or a query. Modifiers take theirs from the stack.
pub fn present_pose(skeleton: &Gd<Skeleton3D>, bones: &Arc<Skeleton>) -> PooledPose {
    EngineBones::new(skeleton.clone()).pose(bones)
}

/// One bone's local pose, in the three parts that the engine keeps.
#[derive(Clone, Copy)]
pub struct BoneParts {
    pub position: Vector3,
    pub rotation: Quaternion,
    pub scale: Vector3,
}

pub fn read_all(skeleton: &Skeleton3D) -> Vec<BoneParts> {
    let parts = |bone: i32| BoneParts {
        position: skeleton.get_bone_pose_position(bone),
        rotation: skeleton.get_bone_pose_rotation(bone),
        scale: skeleton.get_bone_pose_scale(bone),
    };
    (0..skeleton.get_bone_count()).map(parts).collect()
}

pub fn write_all(skeleton: &mut Skeleton3D, bones: &[BoneParts]) {
    for (bone, parts) in (0..).zip(bones) {
        skeleton.set_bone_pose_position(bone, parts.position);
        skeleton.set_bone_pose_rotation(bone, parts.rotation);
        skeleton.set_bone_pose_scale(bone, parts.scale);
    }
}

/// Adds a bone with no parent to a copy of a skeleton. Both transforms are in the skeleton's space.
pub fn add_posed_bone(copy: &mut Skeleton3D, name: &str, rest: &Affine3A, posed: &Affine3A) {
    let index = copy.add_bone(name);
    copy.set_bone_rest(index, rest.engine());
    copy.set_bone_pose(index, posed.engine());
}

/// Has the engine take a skeleton for changed.
pub fn mark_changed(skeleton: &mut Skeleton3D) {
    if skeleton.get_bone_count() > 0 {
        let unchanged = skeleton.get_bone_pose_position(0);
        skeleton.set_bone_pose_position(0, unchanged);
    }
}
