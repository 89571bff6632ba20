//! What the modifiers here do alike: find their bones once, and again when those change.

use super::posing::Lineage;
use crate::node_ref::parent_of;
use crate::report;
use crate::skeleton::{NO_SKELETON, SkeletonWatch, find_bone};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Skeleton3D};
use godot::prelude::*;

/// A modifier's skeleton, and the rig that was found in it or what is wrong.
pub(super) struct Binding<Rig>(Option<(SkeletonWatch, Lineage, Result<Rig, String>)>);

impl<Rig> Default for Binding<Rig> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Rig> Binding<Rig> {
    pub fn new(modifier: &Node, find: impl FnOnce(&Gd<Skeleton3D>) -> Result<Rig, String>) -> Self {
        Self(skeleton_of(modifier).map(|skeleton| {
            (SkeletonWatch::new(skeleton.clone()), Lineage::of(&skeleton), find(&skeleton))
        }))
    }

    pub fn skeleton(&self) -> Option<&Gd<Skeleton3D>> {
        self.0.as_ref().map(|(watch, ..)| &watch.skeleton)
    }

    pub fn rig(&self) -> Option<(&Gd<Skeleton3D>, &Rig)> {
        let (watch, _, rig) = self.0.as_ref()?;
        Some((&watch.skeleton, rig.as_ref().ok()?))
    }

    pub fn is_stale(&mut self) -> bool {
        self.0.as_mut().is_none_or(|(watch, ..)| watch.take_change())
    }

    pub fn parts(&mut self) -> Result<(&mut Gd<Skeleton3D>, &mut Lineage, &Rig), String> {
        let (watch, lineage, rig) = self.0.as_mut().ok_or(NO_SKELETON)?;
        Ok((&mut watch.skeleton, lineage, rig.as_ref().map_err(String::clone)?))
    }

    /// For when a setting that names bones has changed.
    pub fn forget(&mut self, mut modifier: Gd<Node>) {
        self.0 = None;
        if Engine::singleton().is_editor_hint() {
            modifier.update_configuration_warnings();
        }
    }

    pub fn notify(&mut self, what: Node3DNotification, modifier: Gd<Node>) {
        if what == Node3DNotification::EXIT_TREE {
            self.0 = None;
        } else if what == Node3DNotification::READY
            && !Engine::singleton().is_editor_hint()
            && skeleton_of(&modifier).is_none()
        {
            report::log(&modifier, NO_SKELETON);
        }
    }
}

pub(super) fn skeleton_of(modifier: &Node) -> Option<Gd<Skeleton3D>> {
    parent_of::<Skeleton3D>(modifier).filter(|skeleton| skeleton.is_inside_tree())
}

/// A bone that may be left empty, to have it found.
pub(super) fn optional_bone(
    skeleton: &Skeleton3D,
    property: &str,
    name: &GString,
) -> Result<Option<usize>, String> {
    (!name.is_empty()).then(|| Ok(find_bone(skeleton, property, name)? as usize)).transpose()
}

/// At most `most` bones, none of them twice.
pub(super) fn bone_list(
    skeleton: &Skeleton3D,
    property: &str,
    names: &PackedStringArray,
    most: usize,
) -> Result<Vec<usize>, String> {
    let names = names.as_slice();
    if names.len() > most || (1..names.len()).any(|index| names[..index].contains(&names[index])) {
        return Err(format!(
            "`{property}` is too long or repeats itself. List at most {most} bones, each once."
        ));
    }
    names.iter().map(|name| Ok(find_bone(skeleton, property, name)? as usize)).collect()
}
