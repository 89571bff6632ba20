//! Adds aiming, striding and foot grounding to a character.

use super::edit::Edit;
use super::study::largest_skeleton;
use crate::bridge::convert::{Placement, ToEngine, ToGlam, invert};
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::bridge::skeleton::model_in;
use crate::character::{FootGrounder, SkitterStride, WeaponAim, plan_of, time_scales};
use glam::{Affine3A, Quat, Vec3};
use godot::classes::{
    AnimationPlayer, AnimationTree, BoneAttachment3D, Marker3D, Skeleton3D, SkeletonModifier3D,
};
use godot::prelude::*;
use std::f32::consts::FRAC_PI_2;

/// Where a rifle's markers start out, from the wrist of the hand that holds it, in arm lengths.
const MUZZLE: Vec3 = Vec3::new(0.0, 0.15, -1.2);
const FOREGRIP: Vec3 = Vec3::new(-0.15, 0.0, -0.45);

/// The edit, and the modifier that it adds. A weapon that hangs from a hand already, with nodes
/// named for its muzzle and grip, is used. Otherwise markers are made, to be moved onto one.
pub fn add_weapon_aim(
    skeleton: &Gd<Skeleton3D>,
    owner: &Gd<Node>,
) -> Result<(Edit, Gd<Node>), String> {
    if !children_of::<WeaponAim>(skeleton).is_empty() {
        return Err("it has a WeaponAim already. Select that to change it.".into());
    }
    let plan = plan_of(skeleton);
    let ((hand, axes), (_, off_axes)) = plan.hand(true).zip(plan.hand(false)).ok_or(
        "it has no bones named as a left and a right hand. Add a WeaponAim by hand, and set its bones.",
    )?;
    let rest = |bone: usize| skeleton.get_bone_global_rest(bone as i32).glam();
    let joints = std::iter::successors(Some(hand), |&bone| plan.joint_above(bone)).take(3);
    let joints: Vec<_> = joints.map(|bone| rest(bone).translation).collect();
    let arm = joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>();
    let size = Placement::of(skeleton.get_global_transform())
        .ok_or(crate::bridge::report::BAD_TRANSFORM)?
        .scale
        .y;

    let (mut edit, bones) = (Edit::default(), skeleton.clone().upcast::<Node>());
    let mounted = |word: &str| {
        let attachments = children_of::<BoneAttachment3D>(skeleton).into_iter();
        let mut nodes = attachments.flat_map(|attachment| descendants_of::<Node3D>(&attachment));
        let node = nodes.find(|node| node.get_name().to_string().to_lowercase().contains(word))?;
        Some(format!("../{}", skeleton.get_path_to(&node)))
    };
    let (muzzle, foregrip) = match mounted("muzzle") {
        Some(muzzle) => (muzzle, mounted("foregrip").unwrap_or_default()),
        None => {
            let mut attachment = BoneAttachment3D::new_alloc();
            attachment.set_name(&free_name(&bones, "WeaponHand"));
            attachment.set_bone_name(&skeleton.get_bone_name(hand as i32));
            // In metres, whatever the armature's scale, so that a weapon can be dropped under it.
            let mut weapon = Node3D::new_alloc();
            weapon.set_name("Weapon");
            weapon.set_transform(
                Affine3A::from_scale_rotation_translation(
                    Vec3::splat(1.0 / size),
                    axes,
                    Vec3::ZERO,
                )
                .engine(),
            );
            // The off hand comes from the left, palm up.
            let cradle = Quat::from_rotation_y(-0.6)
                * Quat::from_rotation_z(0.8 * FRAC_PI_2)
                * off_axes.conjugate();
            weapon.add_child(&marker("Muzzle", Affine3A::from_translation(MUZZLE * arm * size)));
            weapon.add_child(&marker(
                "Foregrip",
                Affine3A::from_rotation_translation(cradle, FOREGRIP * arm * size),
            ));
            attachment.add_child(&weapon);
            let path = format!("../{}/Weapon", attachment.get_name());
            edit.place(&attachment.upcast(), &bones, -1, Some(owner));
            (format!("{path}/Muzzle"), format!("{path}/Foregrip"))
        }
    };

    let model = crate::bridge::skeleton::model_of(skeleton);
    let into_model = invert(&model.get_global_transform().glam()).unwrap_or_default()
        * skeleton.get_global_transform().glam();
    let shoulder = Vec3::from(joints[joints.len() - 1]);
    let ahead = shoulder + plan.look(vec![(hand, 0.0)], None).body * Vec3::NEG_Z * (6.0 * arm);
    let name = free_name(&model.clone().upcast(), "AimTarget");
    let target = marker(&name, Affine3A::from_translation(into_model.transform_point3(ahead)));
    edit.place(&target, &model.clone().upcast(), -1, Some(owner));

    let mut aim = WeaponAim::new_alloc().upcast::<Node>();
    aim.set_name("WeaponAim");
    let paths = [
        ("aim_target", format!("../{}/{name}", skeleton.get_path_to(&model))),
        ("muzzle", muzzle),
        ("foregrip", foregrip),
    ];
    for (property, path) in paths {
        aim.set(property, &NodePath::from(&path).to_variant());
    }
    edit.place(&aim, &bones, -1, Some(owner));
    edit.open(&bones, owner);
    Ok((edit, aim))
}

/// The edit, and the modifier that it adds ahead of the others.
pub fn add_foot_grounding(
    skeleton: &Gd<Skeleton3D>,
    owner: &Gd<Node>,
) -> Result<(Edit, Gd<Node>), String> {
    if !children_of::<FootGrounder>(skeleton).is_empty() {
        return Err("it has a FootGrounder already. Select that to change it.".into());
    }
    let (mut edit, grounder) = (Edit::default(), grounder_for(skeleton)?);
    put_first(&[&grounder], skeleton, owner, &mut edit);
    Ok((edit, grounder))
}

/// The edit, and the stride that it adds ahead of the other modifiers, with a grounder if there is none.
pub fn rig_character(model: &Gd<Node3D>, owner: &Gd<Node>) -> Result<(Edit, Gd<Node>), String> {
    let skeleton = &largest_skeleton(model)?;
    if !children_of::<SkitterStride>(skeleton).is_empty() {
        return Err("it has a SkitterStride already. Select that to change it.".into());
    }
    let (mut edit, mut stride) = (Edit::default(), SkitterStride::new_alloc().upcast::<Node>());
    stride.set_name("SkitterStride");
    if let Some(mixer) = mixer_of(model, skeleton) {
        let path = NodePath::from(&format!("../{}", skeleton.get_path_to(&mixer)));
        stride.set("animation", &path.to_variant());
    }
    if let Some(known) = children_of::<FootGrounder>(skeleton).first() {
        edit.place(&stride, &skeleton.clone().upcast(), known.get_index(), Some(owner));
        edit.open(&skeleton.clone().upcast(), owner);
    } else {
        let grounder = grounder_for(skeleton).inspect_err(|_| stride.clone().free())?;
        put_first(&[&stride, &grounder], skeleton, owner, &mut edit);
    }
    Ok((edit, stride))
}

/// The tree that poses `skeleton`, if it has a rate to set, or with no tree the model's player.
fn mixer_of(model: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>) -> Option<Gd<Node>> {
    let beside = model.get_parent().map(|parent| children_of::<AnimationTree>(&parent));
    let mut trees =
        descendants_of::<AnimationTree>(model).into_iter().chain(beside.into_iter().flatten());
    let poses_it = |tree: &Gd<AnimationTree>| {
        tree.get_node_or_null(&tree.get_root_node())
            .is_some_and(|root| root.is_ancestor_of(skeleton))
    };
    match trees.find(poses_it) {
        Some(tree) => (time_scales(&tree).len() == 1).then(|| tree.upcast()),
        None => descendants_of::<AnimationPlayer>(model).into_iter().next().map(Gd::upcast),
    }
}

fn grounder_for(skeleton: &Gd<Skeleton3D>) -> Result<Gd<Node>, String> {
    let (plan, origin) = (plan_of(skeleton), model_in(skeleton).position);
    let ankles = plan.ankles(origin);
    if plan.ground(&ankles, origin).is_none() {
        return Err("no left and right limbs reach the ground in its rest pose. Add a FootGrounder by hand, and list the ankles.".into());
    }
    let mut grounder = FootGrounder::new_alloc().upcast::<Node>();
    grounder.set_name("FootGrounder");
    let names: PackedStringArray =
        ankles.iter().map(|&bone| skeleton.get_bone_name(bone as i32)).collect();
    grounder.set("foot_bones", &names.to_variant());
    Ok(grounder)
}

/// Puts `modifiers` ahead of those that the user has added, but after a stride.
fn put_first(
    modifiers: &[&Gd<Node>],
    skeleton: &Gd<Skeleton3D>,
    owner: &Gd<Node>,
    edit: &mut Edit,
) {
    let is_users = |it: &Gd<SkeletonModifier3D>| it.get_owner().is_none_or(|its| its == *owner);
    let first = children_of::<SkeletonModifier3D>(skeleton).into_iter().find(is_users);
    let first = first.map(|it| it.get_index() + i32::from(it.is_class("SkitterStride")));
    let bones = skeleton.clone().upcast();
    for (modifier, at) in modifiers.iter().zip(0..) {
        edit.place(modifier, &bones, first.map_or(-1, |first| first + at), Some(owner));
    }
    edit.open(&bones, owner);
}

fn marker(name: &str, transform: Affine3A) -> Gd<Node> {
    let mut marker = Marker3D::new_alloc();
    marker.set_name(name);
    marker.set_transform(transform.engine());
    marker.set_gizmo_extents(0.06);
    marker.upcast()
}

fn free_name(parent: &Gd<Node>, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    [name.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| !parent.has_node(name))
        .unwrap_or_default()
}
