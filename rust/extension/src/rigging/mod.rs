//! Sets a model up in one step, at run time or from the editor.

pub mod bake;
pub mod corrections;
mod edit;
pub mod humanoid;
mod specimen;
pub mod walker;

pub use edit::Edit;

use crate::crawling::SurfaceCrawler3D;
use crate::report;
use godot::classes::Animation;
use godot::prelude::*;

/// Turns a model into a walking creature, and bakes its walk.
///
/// The inspector's Rig Walker and Bake Walk buttons do the same, with undo.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct SkitterRigger;

#[godot_api]
impl SkitterRigger {
    /// Finds the legs of [param model] and returns a crawler that contains it, ready to drive. If the model had a parent, the crawler takes its place there. The crawler's origin is on the ground, with -Z forward.
    ///
    /// Legs are found in the rest pose from topology, symmetry, geometry and skin weights. It takes up to 2,048 bones and 2 to 32 legs. When it cannot tell, it logs why, changes nothing and returns [code]null[/code].
    #[func]
    fn rig_walker(model: Option<Gd<Node3D>>) -> Option<Gd<SurfaceCrawler3D>> {
        let model = given(model, "rig_walker")?;
        let rigged = walker::rig(&model).inspect_err(|why| refuse(&model, "rig", why));
        let (mut edit, crawler) = rigged.ok()?;
        edit.apply();
        Some(crawler)
    }

    /// Records [param creature] walking straight ahead on level ground at [param speed], in m/s, as a looping clip that plays on the spot without Skitter.
    ///
    /// [param creature] is the parent of a [LegGaitController], and must be in the tree. Track paths start at its child that holds the skeleton, where an imported model's [AnimationPlayer] expects them. On failure it logs why and returns [code]null[/code].
    #[func]
    fn bake_walk(creature: Option<Gd<Node3D>>, speed: f32) -> Option<Gd<Animation>> {
        let creature = given(creature, "bake_walk")?;
        bake::walk(&creature, speed).inspect_err(|why| refuse(&creature, "bake", why)).ok()
    }
}

fn given(node: Option<Gd<Node3D>>, method: &str) -> Option<Gd<Node3D>> {
    if node.is_none() {
        report::log_named(
            "SkitterRigger",
            "",
            &format!("`{method}` was given null. Pass a Node3D."),
        );
    }
    node
}

fn refuse(node: &Gd<Node3D>, verb: &str, why: &str) {
    report::log(&node.clone().upcast(), &format!("SkitterRigger cannot {verb} it: {why}"));
}
