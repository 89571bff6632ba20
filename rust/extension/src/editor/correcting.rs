//! Applies what the user says of a rigged model, as one undo step.

use super::history;
use crate::bridge::skeleton::model_of;
use crate::rigging::options::Options;
use crate::rigging::rereading::{Reread, reread, walker_root};
use godot::classes::editor_toaster::Severity;
use godot::classes::{EditorInterface, Skeleton3D};
use godot::prelude::*;

/// Whether a node is a skeleton, its model or its creature. A level that holds those is not.
pub fn stands_for(subject: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>) -> bool {
    let top = walker_root(skeleton).unwrap_or_else(|| model_of(skeleton));
    *subject == top || top.is_ancestor_of(subject)
}

/// Commits the correction as an action called `name`, or tells the user why it cannot hold.
pub fn correct(subject: &Gd<Node3D>, name: &str, options: &Options) {
    if let Err(why) = commit(subject, name, options)
        && let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster()
    {
        let message = format!("{name} changed nothing: {why}");
        toaster.push_toast_ex(&message).severity(Severity::WARNING).done();
    }
}

pub fn commit(subject: &Gd<Node3D>, name: &str, options: &Options) -> Result<(), String> {
    let scene = EditorInterface::singleton().get_edited_scene_root().ok_or("no scene is open.")?;
    let Reread { mut edit, root, analysis } = reread(subject, options)?;
    let modifiers = analysis.skeleton.get_children();
    let is_foreign = |node: Gd<Node>| {
        node.is_class("SkeletonModifier3D") && node.get_owner().is_some_and(|owner| owner != scene)
    };
    if root.is_class("SurfaceCrawler3D") && modifiers.iter_shared().any(is_foreign) {
        return Err("its legs belong to another scene. Open that one to change them.".into());
    }
    edit.open(&analysis.skeleton.clone().upcast(), &scene);
    history::commit(name, edit, subject.clone().upcast(), subject.clone().upcast());
    Ok(())
}
