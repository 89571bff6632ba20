//! Adds reaching, reactions and a ragdoll to a character or a creature.

use super::analysis::{keep_character_rig, skeleton_to_rig};
use super::edit::Edit;
use crate::bridge::node_ref::children_of;
use crate::whole_body::{
    SkitterFullBodyIK, SkitterRagdoll, SkitterReaction, build_bodies, problem_with,
};
use godot::prelude::*;

/// The edit, and the first of the modifiers that it adds after all others.
pub fn rig(model: &Gd<Node3D>, owner: &Gd<Node>) -> Result<(Edit, Gd<Node>), String> {
    let skeleton = skeleton_to_rig(model)?;
    if !skeleton.is_inside_tree() {
        return Err("it is outside the scene tree, so its size is unknown. Add it first.".into());
    } else if !children_of::<SkitterFullBodyIK>(&skeleton).is_empty() {
        return Err("it has a SkitterFullBodyIK already. Select that to change it.".into());
    }
    if let Some(problem) = problem_with(&skeleton) {
        return Err(problem);
    }
    let needs_ragdoll = children_of::<SkitterRagdoll>(&skeleton).is_empty();
    let bodies = if needs_ragdoll { Some(build_bodies(&skeleton, 0.0)?) } else { None };
    let mut added: Vec<Gd<Node>> = vec![SkitterFullBodyIK::new_alloc().upcast()];
    if children_of::<SkitterReaction>(&skeleton).is_empty() {
        added.push(SkitterReaction::new_alloc().upcast());
    }
    if needs_ragdoll {
        added.push(SkitterRagdoll::new_alloc().upcast());
    }
    for node in &mut added {
        let class = node.get_class();
        node.set_name(&StringName::from(&class));
    }
    let mut edit = Edit::default();
    keep_character_rig(&skeleton, &mut edit);
    let skeleton = skeleton.upcast();
    for node in added.iter().chain(&bodies) {
        edit.place(node, &skeleton, -1, Some(owner));
    }
    edit.open(&skeleton, owner);
    Ok((edit, added.swap_remove(0)))
}
