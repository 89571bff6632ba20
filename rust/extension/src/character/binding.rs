//! Caches the part of a skeleton's rig that a modifier works on, until the skeleton changes.

use crate::bridge::node_ref::parent_of;
use crate::bridge::report;
use crate::bridge::shared_skeleton::{SkeletonWatch, rig_of};
use crate::bridge::skeleton::NO_SKELETON;
use crate::bridge::ticking::is_editor;
use crate::bridge::turn::Turn;
use godot::classes::Skeleton3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use skitter_motion::pose::Pose;
use skitter_motion::rig::Rig;
use std::sync::Arc;

/// A modifier's skeleton, and the part of its rig that the modifier works on.
pub struct RigBinding<RigPart> {
    /// `None` without a skeleton, or after [`Self::forget`].
    cache: Option<CachedRig<RigPart>>,
}

struct CachedRig<RigPart> {
    watch: SkeletonWatch,
    rig: Arc<Rig>,
    /// The part, or why it could not be found.
    part: Result<RigPart, String>,
}

/// A binding whose part has been found.
pub struct BoundRig<'a, RigPart> {
    pub skeleton: &'a Gd<Skeleton3D>,
    pub rig: &'a Arc<Rig>,
    pub part: &'a RigPart,
}

impl<RigPart> BoundRig<'_, RigPart> {
    /// Runs a job on the pose. It fails if a bone that the job needs cannot be used.
    #[inline]
    pub fn solve<T>(&self, turn: &Turn, job: impl FnOnce(&mut Pose) -> T) -> Result<T, String> {
        turn.solve(&self.rig.skeleton, job)
    }
}

impl<RigPart> Default for RigBinding<RigPart> {
    fn default() -> Self {
        Self { cache: None }
    }
}

impl<RigPart> RigBinding<RigPart> {
    /// Binds to the parent of `modifier`. `find` gives the part, or a message for the user.
    pub fn new(
        modifier: &Node,
        find: impl FnOnce(&Gd<Skeleton3D>) -> Result<RigPart, String>,
    ) -> Self {
        let cache = skeleton_of(modifier).map(|skeleton| {
            let mut watch = SkeletonWatch::new(skeleton.clone());
            let rig = rig_of(&skeleton);
            watch.take_change(false);
            CachedRig { watch, rig, part: find(&skeleton) }
        });
        Self { cache }
    }

    /// The skeleton, even if the part was not found in it.
    pub fn skeleton(&self) -> Option<&Gd<Skeleton3D>> {
        self.cache.as_ref().map(|cache| &cache.watch.skeleton)
    }

    /// Whether a new binding is needed. Each change of the skeleton is reported only once.
    #[inline]
    pub fn is_stale(&mut self) -> bool {
        self.cache.as_mut().is_none_or(|cache| cache.watch.take_change(cache.part.is_err()))
    }

    /// The skeleton and the part, or what is wrong.
    #[inline]
    pub fn bound(&self) -> Result<BoundRig<'_, RigPart>, String> {
        let CachedRig { watch, rig, part } = self.cache.as_ref().ok_or(NO_SKELETON)?;
        Ok(BoundRig { skeleton: &watch.skeleton, rig, part: part.as_ref().map_err(String::clone)? })
    }

    /// Makes it stale. Call it when a setting that names bones has changed.
    pub fn forget(&mut self, mut modifier: Gd<Node>) {
        self.cache = None;
        if is_editor() {
            modifier.update_configuration_warnings();
        }
    }

    /// Lets go of the skeleton as the modifier leaves the tree, and reports one that is ready with none.
    pub fn notify(&mut self, what: Node3DNotification, modifier: Gd<Node>) {
        if what == Node3DNotification::EXIT_TREE {
            self.cache = None;
        } else if what == Node3DNotification::READY
            && !is_editor()
            && skeleton_of(&modifier).is_none()
        {
            report::log(&modifier, NO_SKELETON);
        }
    }
}

/// The modifier's parent, if that is a skeleton in the tree.
pub fn skeleton_of(modifier: &Node) -> Option<Gd<Skeleton3D>> {
    parent_of::<Skeleton3D>(modifier).filter(|skeleton| skeleton.is_inside_tree())
}
