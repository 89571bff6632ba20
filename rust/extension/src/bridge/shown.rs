//! Recalls the pose that a skeleton shows, at any time between its updates.
//!
//! After its modifiers have run, the engine puts every bone back as the clip has it. Reading the result
//! in each frame would cost a call for each bone. So what our modifiers write is noted instead, and is
//! laid over the clip's bones only when someone asks.

use super::convert::ToGlam;
use super::shared_skeleton::SharedSkeleton;
use glam::Affine3A;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::base::scaled::ScaledTransform;
use skitter_motion::pose::{BoneChange, PooledPose, Pose, PoseSource};
use skitter_motion::rig::Skeleton;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy)]
struct BoneWrite {
    bone: usize,
    change: BoneChange,
    /// The modifier that made it, whose influence the engine has blended it by.
    writer: Option<InstanceId>,
}

/// What has been done to a skeleton's bones in its last update.
#[derive(Default)]
pub struct ShownChanges {
    /// Nothing is noted until this is set.
    pub is_wanted: bool,
    /// Whether one of our modifiers may have set bones without a pose, as in a change of clips.
    pub is_incomplete: bool,
    writes: Vec<BoneWrite>,
}

impl ShownChanges {
    /// Call as an update begins.
    #[inline]
    pub fn clear(&mut self) {
        self.writes.clear();
        self.is_incomplete = false;
    }

    /// Notes the bones that a pose has changed.
    #[inline]
    pub fn note(&mut self, pose: &Pose, writer: Option<InstanceId>) {
        if self.is_wanted {
            pose.changes(|bone, change| self.writes.push(BoneWrite { bone, change, writer }));
        }
    }

    /// Notes every bone as the engine has it now.
    fn read(&mut self, skeleton: &Skeleton3D) {
        self.clear();
        for bone in 0..skeleton.get_bone_count() {
            let local = ScaledTransform::from_affine(&skeleton.get_bone_pose(bone).glam());
            let hidden = ScaledTransform { scale: glam::Vec3A::ZERO, ..ScaledTransform::IDENTITY };
            let change = BoneChange::Whole(local.unwrap_or(hidden));
            self.writes.push(BoneWrite { bone: bone as usize, change, writer: None });
        }
    }
}

/// Reads the bones after each update, for as long as it lives. It is for writes that nobody notes,
/// such as a foreign modifier's.
#[derive(GodotClass)]
#[class(no_init, internal)]
pub struct SkitterShownReader {
    shared: Rc<SharedSkeleton>,
}

#[godot_api]
impl SkitterShownReader {
    #[func]
    fn read(&self) {
        self.shared.stack.borrow_mut().shown.read(self.shared.skeleton());
    }
}

impl SkitterShownReader {
    pub fn start(shared: &Rc<SharedSkeleton>) -> Gd<Self> {
        let reader = Gd::from_object(Self { shared: shared.clone() });
        shared.skeleton().clone().connect("skeleton_updated", &reader.callable("read"));
        reader
    }
}

/// The engine's bones with the changes of the last update.
struct ShownBones(Rc<SharedSkeleton>);

// SAFETY: a pose with this source lasts for one call, and never leaves the thread that runs that.
unsafe impl Send for ShownBones {}
// SAFETY: as above.
unsafe impl Sync for ShownBones {}

impl PoseSource for ShownBones {
    fn local(&self, bone: usize) -> Affine3A {
        let animated = self.0.skeleton().get_bone_pose(bone as i32).glam();
        let Some(mut local) = ScaledTransform::from_affine(&animated) else { return animated };
        for write in self.0.stack.borrow().shown.writes.iter().filter(|it| it.bone == bone) {
            let written = match write.change {
                BoneChange::Rotation(rotation) => ScaledTransform { rotation, ..local },
                BoneChange::RotationAndScale(rotation, scale) => {
                    ScaledTransform { rotation, scale: scale.into(), ..local }
                }
                BoneChange::Whole(whole) => whole,
            };
            let weight = influence_of(write.writer);
            local.rotation = local.rotation.slerp(written.rotation, weight);
            local.position = local.position.lerp(written.position, weight);
            local.scale = local.scale.lerp(written.scale, weight);
        }
        local.affine()
    }

    fn model(&self, bone: usize) -> Affine3A {
        match usize::try_from(self.0.skeleton().get_bone_parent(bone as i32)) {
            Ok(parent) => self.model(parent) * self.local(bone),
            Err(_) => self.local(bone),
        }
    }
}

fn influence_of(writer: Option<InstanceId>) -> f32 {
    let modifier = writer.map(Gd::<godot::classes::SkeletonModifier3D>::try_from_instance_id);
    modifier.and_then(Result::ok).map_or(1.0, |modifier| modifier.get_influence().clamp(0.0, 1.0))
}

/// The pose that a skeleton shows. Each bone is worked out when it is first needed.
pub fn shown_pose(shared: &Rc<SharedSkeleton>, bones: &Arc<Skeleton>) -> PooledPose {
    let mut pose = PooledPose::new(bones);
    pose.set_source(Arc::new(ShownBones(shared.clone())));
    pose
}
