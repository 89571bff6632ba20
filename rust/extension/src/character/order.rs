//! The order of a skeleton's modifiers: which are neighbours, and which undo an earlier one's work.

use crate::bridge::node_ref::children_of;
use crate::bridge::skeleton::ancestry;
use godot::classes::{Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;

/// The nearest sibling after `modifier` that is a modifier too.
pub(super) fn next_modifier(modifier: &Node) -> Option<Gd<SkeletonModifier3D>> {
    let parent = modifier.get_parent()?;
    let mut later = modifier.get_index() + 1..parent.get_child_count();
    later.find_map(|index| parent.get_child(index)?.try_cast().ok())
}

/// The nearest one before it.
pub(super) fn previous_modifier(modifier: &Node) -> Option<Gd<SkeletonModifier3D>> {
    let parent = modifier.get_parent()?;
    let mut earlier = (0..modifier.get_index()).rev();
    earlier.find_map(|index| parent.get_child(index)?.try_cast().ok())
}

/// A warning, if a later modifier moves the `bones` that `modifier` has placed. One bone must stay
/// where it is, and two must stay together. An index of −1 is ignored.
pub(super) fn conflict_with_later(
    modifier: &SkeletonModifier3D,
    skeleton: &Gd<Skeleton3D>,
    bones: &[i32],
) -> Option<String> {
    let bones: Vec<i32> = bones.iter().copied().filter(|&bone| bone >= 0).collect();
    if bones.is_empty() || !modifier.is_active() {
        return None;
    }
    let is_later = |other: &Gd<SkeletonModifier3D>| {
        other.get_index() > modifier.get_index() && other.is_active()
    };
    let mut later = children_of(skeleton).into_iter().filter(is_later);
    let conflicting = later.find(|other| displaces(other, skeleton, &bones))?;
    Some(format!(
        "it runs before \"{}\", which then moves its bones off target. Move it below that node.",
        conflicting.get_name()
    ))
}

/// Whether `modifier` moves a single bone, or moves one of two bones without the other.
fn displaces(modifier: &Gd<SkeletonModifier3D>, skeleton: &Skeleton3D, bones: &[i32]) -> bool {
    let is_single = bones.len() == 1;
    if !modifier.is_class("LookAt") {
        return modifier.is_class(if is_single { "FootGrounder" } else { "WeaponAim" });
    }
    let is_moved_by = |rotated: i32, bone: i32| {
        let is_carried = ancestry(skeleton, bone).any(|above| above == rotated);
        // A bone that is rotated keeps its own position.
        is_carried && !(is_single && bone == rotated)
    };
    rotated_by(modifier).iter().any(|name| {
        let rotated = skeleton.find_bone(name);
        bones.iter().filter(|&&bone| is_moved_by(rotated, bone)).count() == 1
    })
}

/// The names of the bones that a `LookAt` rotates.
fn rotated_by(look: &Gd<SkeletonModifier3D>) -> Vec<GString> {
    let chain = look.get("chain_bones").try_to::<PackedStringArray>().unwrap_or_default();
    let mut names = chain.to_vec();
    names.push(look.get("bone").stringify());
    names
}
