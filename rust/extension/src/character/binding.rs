//! What the modifiers here do alike: find their bones once, and again when those change.

use super::posing::Posing;
use crate::bridge::node_ref::parent_of;
use crate::bridge::report;
use crate::bridge::skeleton::{NO_SKELETON, SkeletonWatch};
use crate::bridge::ticking::is_editor;
use godot::classes::Skeleton3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use skitter_motion::pose::PoseBuffer;

/// A modifier's skeleton, and the rig that was found in it or what is wrong.
pub struct Binding<Rig>(Option<(SkeletonWatch, Found<Rig>)>);

pub type Found<Rig> = Result<(Rig, Posing), String>;

/// A rig, ready to be solved.
pub struct Bound<'a, Rig> {
    pub skeleton: &'a mut Gd<Skeleton3D>,
    pub rig: &'a Rig,
    /// Whether to look for changes that nobody tells of.
    pub is_audit: bool,
    posing: &'a mut Posing,
}

impl<Rig> Bound<'_, Rig> {
    #[inline]
    pub fn run<T>(&mut self, solve: impl FnOnce(&mut PoseBuffer) -> T) -> Result<T, String> {
        self.posing.run(self.skeleton, self.is_audit, solve)
    }

    /// The same, but nothing is written back.
    #[inline]
    pub fn read<T>(&mut self, study: impl FnOnce(&mut PoseBuffer) -> T) -> Result<T, String> {
        self.posing.read(self.skeleton, study)
    }
}

impl<Rig> Default for Binding<Rig> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Rig> Binding<Rig> {
    pub fn new(
        modifier: &Node,
        find: impl FnOnce(&Gd<Skeleton3D>) -> Result<(Rig, Posing), String>,
    ) -> Self {
        Self(skeleton_of(modifier).map(|skeleton| {
            let mut watch = SkeletonWatch::new(skeleton.clone());
            watch.take_change(false);
            (watch, find(&skeleton))
        }))
    }

    pub fn skeleton(&self) -> Option<&Gd<Skeleton3D>> {
        self.0.as_ref().map(|(watch, ..)| &watch.skeleton)
    }

    pub fn rig(&self) -> Option<(&Gd<Skeleton3D>, &Rig)> {
        let (watch, found) = self.0.as_ref()?;
        Some((&watch.skeleton, &found.as_ref().ok()?.0))
    }

    #[inline]
    pub fn is_stale(&mut self) -> bool {
        self.0.as_mut().is_none_or(|(watch, found)| {
            found.iter().for_each(|found| found.1.prefetch());
            watch.take_change(found.is_err())
        })
    }

    #[inline]
    pub fn bound(&mut self) -> Result<Bound<'_, Rig>, String> {
        let (watch, found) = self.0.as_mut().ok_or(NO_SKELETON)?;
        let (rig, posing) = found.as_mut().map_err(|problem| problem.clone())?;
        Ok(Bound { is_audit: watch.is_audit(), skeleton: &mut watch.skeleton, rig, posing })
    }

    /// For when a setting that names bones has changed.
    pub fn forget(&mut self, mut modifier: Gd<Node>) {
        self.0 = None;
        if is_editor() {
            modifier.update_configuration_warnings();
        }
    }

    pub fn notify(&mut self, what: Node3DNotification, modifier: Gd<Node>) {
        if what == Node3DNotification::EXIT_TREE {
            self.0 = None;
        } else if what == Node3DNotification::READY
            && !is_editor()
            && skeleton_of(&modifier).is_none()
        {
            report::log(&modifier, NO_SKELETON);
        }
    }
}

pub fn skeleton_of(modifier: &Node) -> Option<Gd<Skeleton3D>> {
    parent_of::<Skeleton3D>(modifier).filter(|skeleton| skeleton.is_inside_tree())
}
