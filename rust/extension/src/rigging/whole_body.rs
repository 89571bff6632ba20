//! Adds reaching, reactions and a ragdoll to a character or a creature.

use super::edit::Edit;
use super::study::largest_skeleton;
use crate::bridge::node_ref::children_of;
use crate::whole_body::{
    SkitterFullBodyIK, SkitterRagdoll, SkitterReaction, build_bodies, problem_with,
};
use godot::prelude::*;

/// The edit, and the first of the modifiers that it adds after all others.
pub fn rig(model: &Gd<Node3D>, owner: &Gd<Node>) -> Result<(Edit, Gd<Node>), String> {
    let skeleton = largest_skeleton(model)?;
    if !skeleton.is_inside_tree() {
        return Err("it is outside the scene tree, so its size is unknown. Add it first.".into());
    } else if !children_of::<SkitterFullBodyIK>(&skeleton).is_empty() {
        return Err("it has a SkitterFullBodyIK already. Select that to change it.".into());
    }
    problem_with(&skeleton).map_or(Ok(()), Err)?;
    let needs_ragdoll = children_of::<SkitterRagdoll>(&skeleton).is_empty();
    let bodies = needs_ragdoll.then(|| build_bodies(&skeleton, 0.0)).transpose()?;
    let mut added: Vec<Gd<Node>> = vec![SkitterFullBodyIK::new_alloc().upcast()];
    if children_of::<SkitterReaction>(&skeleton).is_empty() {
        added.push(SkitterReaction::new_alloc().upcast());
    }
    added.extend(needs_ragdoll.then(|| SkitterRagdoll::new_alloc().upcast()));
    for node in &mut added {
        let class = node.get_class();
        node.set_name(&StringName::from(&class));
    }
    let (mut edit, bones) = (Edit::default(), skeleton.upcast());
    added.iter().chain(&bodies).for_each(|node| edit.place(node, &bones, -1, Some(owner)));
    edit.open(&bones, owner);
    Ok((edit, added.swap_remove(0)))
}
