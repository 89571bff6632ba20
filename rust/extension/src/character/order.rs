//! Notices a modifier whose work is undone by one that runs after it.

use super::look_at::LookAt;
use crate::bridge::node_ref::children_of;
use crate::bridge::skeleton::ancestry;
use godot::classes::{Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;

/// What to say if a later modifier moves what `modifier` has placed. `bones` must stay put, or, if
/// there are two, stay together. Missing ones are −1.
pub(super) fn undone_later(
    modifier: &SkeletonModifier3D,
    skeleton: &Gd<Skeleton3D>,
    bones: &[i32],
) -> Option<String> {
    let bones: Vec<i32> = bones.iter().copied().filter(|&bone| bone >= 0).collect();
    let spoils = |turned: i32| {
        let moved = bones.iter().filter(|&&bone| {
            ancestry(skeleton, bone)
                .skip(usize::from(bones.len() == 1))
                .any(|above| above == turned)
        });
        moved.count() == 1
    };
    let later = children_of::<SkeletonModifier3D>(skeleton).into_iter();
    let mut later =
        later.filter(|other| other.get_index() > modifier.get_index() && other.is_active());
    let culprit = later.find(|other| match other.clone().try_cast::<LookAt>() {
        Ok(look) => look.bind().turned().any(|name| spoils(skeleton.find_bone(name))),
        Err(other) => other.is_class(if bones.len() == 1 { "FootGrounder" } else { "WeaponAim" }),
    });
    culprit.filter(|_| modifier.is_active() && !bones.is_empty()).map(|culprit| {
        format!("it runs before \"{}\", which then moves its bones off target. Move it below that node.", culprit.get_name())
    })
}
