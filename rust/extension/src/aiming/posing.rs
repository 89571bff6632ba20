//! A `Skeleton3D`, as the core sees one.

use crate::convert::{Placement, ToEngine, ToGlam, invert};
use crate::skeleton::model_of;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::body_plan::{BodyPlan, Bone};
use skitter_motion::{Bones, Pose};
use std::cell::Cell;

pub(super) const BAD_BONE: &str = "one of its bones has no length, a scale of zero or a pose that is not finite. Check the clip and the modifiers before it.";

pub(super) struct Posing<'a> {
    skeleton: &'a mut Skeleton3D,
    /// Once a pose has been unusable, nothing more is written.
    has_failed: Cell<bool>,
}

impl<'a> Posing<'a> {
    pub fn run<T>(
        skeleton: &'a mut Skeleton3D,
        solve: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, String> {
        let mut posing = Self { skeleton, has_failed: Cell::new(false) };
        let result = solve(&mut posing);
        if posing.has_failed.get() { Err(BAD_BONE.into()) } else { Ok(result) }
    }
}

impl Bones for Posing<'_> {
    #[inline]
    fn pose(&self, bone: usize) -> Pose {
        let placement = Placement::of(self.skeleton.get_bone_global_pose(bone as i32));
        self.has_failed.set(self.has_failed.get() || placement.is_none());
        placement.map_or(Pose::IDENTITY, |placement| placement.pose)
    }

    fn turn(&mut self, bone: usize, by: Quat) {
        let (global, local) =
            (self.pose(bone).rotation, self.skeleton.get_bone_pose_rotation(bone as i32).glam());
        let turned = (local * global.conjugate() * by * global).normalize();
        if !self.has_failed.get() && turned.is_finite() {
            self.skeleton.set_bone_pose_rotation(bone as i32, turned.engine());
        }
    }

    fn shift(&mut self, bone: usize, by: Vec3) {
        let (bone, parent) = (bone as i32, self.skeleton.get_bone_parent(bone as i32));
        let parent = if parent < 0 {
            Affine3A::IDENTITY
        } else {
            self.skeleton.get_bone_global_pose(parent).glam()
        };
        if let Some(into_parent) = invert(&parent).filter(|_| !self.has_failed.get()) {
            let moved = self.skeleton.get_bone_pose_position(bone).glam()
                + into_parent.transform_vector3(by);
            self.skeleton.set_bone_pose_position(bone, moved.engine());
        }
    }
}

/// The model's origin and axes, in its skeleton's space.
pub fn model_in(skeleton: &Gd<Skeleton3D>) -> Pose {
    let into_skeleton = invert(&skeleton.get_global_transform().glam()).unwrap_or_default();
    let model = into_skeleton * model_of(skeleton).get_global_transform().glam();
    Placement::of(model.engine()).map_or(Pose::IDENTITY, |model| model.pose)
}

pub fn plan_of(skeleton: &Gd<Skeleton3D>) -> BodyPlan {
    let bone = |index: i32| Bone {
        name: skeleton.get_bone_name(index).to_string(),
        parent: usize::try_from(skeleton.get_bone_parent(index)).ok(),
        rest: Placement::of(skeleton.get_bone_global_rest(index))
            .map_or(Pose::IDENTITY, |rest| rest.pose),
    };
    BodyPlan::new((0..skeleton.get_bone_count()).map(bone).collect(), model_in(skeleton).rotation)
}
