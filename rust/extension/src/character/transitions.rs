//! Smooths a cut from one clip to another, on the engine's own bones.
//!
//! It reads and writes their rotations and positions directly, and not through a `Pose`. That would
//! split each bone's matrix in every frame, and take a bone that a game has scaled to zero for a fault.

use crate::bridge::convert::{ToEngine, ToGlam};
use glam::{Quat, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::pose::{Inertia, Transition};
use skitter_motion::rig::Skeleton;

/// A bone that clips move as well as rotate.
struct PlacedBone {
    index: i32,
    position: Inertia<Vec3>,
}

/// What a skeleton's bones were doing in the last two frames.
#[derive(Default)]
pub(super) struct Transitions {
    transition: Transition,
    /// By bone.
    rotations: Vec<Inertia<Quat>>,
    placed: Vec<PlacedBone>,
}

impl Transitions {
    /// Clips move the pelvis, the bones above it, and loose bones such as feet that hang from the root.
    pub fn new(bones: &Skeleton, pelvis: usize) -> Self {
        let is_placed =
            |&bone: &usize| bones.is_loose(bone) || bones.carries(bone, pelvis) || bone == pelvis;
        let placed = |bone: usize| PlacedBone { index: bone as i32, position: Inertia::default() };
        Self {
            transition: Transition::default(),
            rotations: vec![Inertia::default(); bones.len()],
            placed: (0..bones.len()).filter(is_placed).map(placed).collect(),
        }
    }

    /// Starts a frame, and returns whether [`Self::apply`] may write to the bones.
    pub fn advance(&mut self, is_cut: bool, duration: f32, delta: f32) -> bool {
        self.transition.advance(is_cut, duration, delta);
        self.transition.is_blending()
    }

    /// Follows the bones, and moves them during a transition. Otherwise only `moving_bones` are read,
    /// if those are known.
    pub fn apply(&mut self, skeleton: &Gd<Skeleton3D>, moving_bones: Option<&[usize]>) {
        let mut skeleton = skeleton.clone();
        let transition = &self.transition;
        for PlacedBone { index, position } in &mut self.placed {
            let clip = skeleton.get_bone_pose_position(*index).glam();
            if let Some(shown) = position.follow(clip, transition).filter(|it| it.is_finite()) {
                skeleton.set_bone_pose_position(*index, shown.engine());
            }
        }
        let count = self.rotations.len();
        let mut follow = |bone: usize| {
            let Some(rotation) = self.rotations.get_mut(bone) else { return };
            let clip = skeleton.get_bone_pose_rotation(bone as i32).glam();
            if let Some(shown) = rotation.follow(clip, transition).filter(|it| it.is_finite()) {
                skeleton.set_bone_pose_rotation(bone as i32, shown.engine());
            }
        };
        match moving_bones.filter(|_| !transition.is_blending()) {
            Some(bones) => bones.iter().copied().for_each(&mut follow),
            None => (0..count).for_each(&mut follow),
        }
    }
}
