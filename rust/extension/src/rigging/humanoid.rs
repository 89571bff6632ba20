//! Adds aiming, striding and foot grounding to a character.

use super::analysis::{keep_character_rig, skeleton_to_rig};
use super::edit::Edit;
use crate::bridge::convert::{Placement, ToEngine, ToGlam, invert};
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::bridge::report::BAD_TRANSFORM;
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::skeleton::{model_in, model_of};
use crate::character::{FootGrounder, SkitterStride, WeaponAim, time_scales};
use glam::{Affine3A, Quat, Vec3};
use godot::classes::{
    AnimationPlayer, AnimationTree, BoneAttachment3D, Marker3D, Skeleton3D, SkeletonModifier3D,
};
use godot::prelude::*;
use skitter_motion::solve::grounding::MAX_FEET;
use std::f32::consts::FRAC_PI_2;

/// Where the markers start out, which suits a rifle.
struct Tuning {
    /// From the wrist of the hand that holds the weapon, in arm lengths.
    muzzle: Vec3,
    /// The same for the other hand.
    foregrip: Vec3,
    /// Radians. The other hand comes from the left.
    foregrip_yaw: f32,
    /// Radians. Its palm is nearly up.
    foregrip_roll: f32,
    /// From the shoulder forward to the aim target, in arm lengths.
    target_distance: f32,
    /// The half size of a marker's gizmo, in metres.
    marker_size: f32,
}

const TUNING: Tuning = Tuning {
    muzzle: Vec3::new(0.0, 0.15, -1.2),
    foregrip: Vec3::new(-0.15, 0.0, -0.45),
    foregrip_yaw: -0.6,
    foregrip_roll: 0.8 * FRAC_PI_2,
    target_distance: 6.0,
    marker_size: 0.06,
};

/// The wrist, the elbow and the shoulder.
const ARM_JOINTS: usize = 3;

/// The paths from a `WeaponAim` to its weapon's markers. The foregrip's may be empty.
struct WeaponPaths {
    muzzle: String,
    foregrip: String,
}

/// The edit, and the modifier that it adds. A weapon that hangs from a hand already, with nodes
/// named for its muzzle and grip, is used. Otherwise markers are made, to be moved onto one.
pub fn add_weapon_aim(
    skeleton: &Gd<Skeleton3D>,
    owner: &Gd<Node>,
) -> Result<(Edit, Gd<Node>), String> {
    if !children_of::<WeaponAim>(skeleton).is_empty() {
        return Err("it has a WeaponAim already. Select that to change it.".into());
    }
    let rig = rig_of(skeleton);
    let ((hand, hand_axes), (_, off_hand_axes)) = rig.hand(true).zip(rig.hand(false)).ok_or(
        "it has no bones named as a left and a right hand. Add a WeaponAim by hand, and set its bones.",
    )?;
    let rest_position = |bone: usize| rig.skeleton.affine(Some(bone)).translation;
    let arm_bones = std::iter::successors(Some(hand), |&bone| rig.skeleton.joint_above(bone));
    let joints: Vec<_> = arm_bones.take(ARM_JOINTS).map(rest_position).collect();
    let arm_length = joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>();
    let scale = Placement::of(skeleton.get_global_transform()).ok_or(BAD_TRANSFORM)?.scale.y;

    let mut edit = Edit::default();
    keep_character_rig(skeleton, &mut edit);
    let parent = skeleton.clone().upcast::<Node>();
    let weapon = match mounted_weapon(skeleton) {
        Some(weapon) => weapon,
        None => {
            let mut attachment = BoneAttachment3D::new_alloc();
            attachment.set_name(&unused_name(&parent, "WeaponHand"));
            attachment.set_bone_name(&skeleton.get_bone_name(hand as i32));
            attachment.add_child(&placeholder_weapon(hand_axes, off_hand_axes, arm_length, scale));
            let path = format!("../{}/Weapon", attachment.get_name());
            edit.place(&attachment.upcast(), &parent, -1, Some(owner));
            WeaponPaths { muzzle: format!("{path}/Muzzle"), foregrip: format!("{path}/Foregrip") }
        }
    };

    let model = model_of(skeleton);
    let into_model = invert(&model.get_global_transform().glam()).unwrap_or_default()
        * skeleton.get_global_transform().glam();
    let shoulder = Vec3::from(joints[joints.len() - 1]);
    let forward = rig.facing * Vec3::NEG_Z;
    let ahead = shoulder + forward * (TUNING.target_distance * arm_length);
    let name = unused_name(&model.clone().upcast(), "AimTarget");
    let target = marker(&name, Affine3A::from_translation(into_model.transform_point3(ahead)));
    edit.place(&target, &model.clone().upcast(), -1, Some(owner));

    let mut aim = WeaponAim::new_alloc().upcast::<Node>();
    aim.set_name("WeaponAim");
    let paths = [
        ("aim_target", format!("../{}/{name}", skeleton.get_path_to(&model))),
        ("muzzle", weapon.muzzle),
        ("foregrip", weapon.foregrip),
    ];
    for (property, path) in paths {
        aim.set(property, &NodePath::from(&path).to_variant());
    }
    edit.place(&aim, &parent, -1, Some(owner));
    edit.open(&parent, owner);
    Ok((edit, aim))
}

/// The weapon that is attached to a bone already, if any.
fn mounted_weapon(skeleton: &Gd<Skeleton3D>) -> Option<WeaponPaths> {
    let path_of = |word: &str| {
        let attachments = children_of::<BoneAttachment3D>(skeleton).into_iter();
        let mut nodes = attachments.flat_map(|attachment| descendants_of::<Node3D>(&attachment));
        let node = nodes.find(|node| node.get_name().to_string().to_lowercase().contains(word))?;
        Some(format!("../{}", skeleton.get_path_to(&node)))
    };
    Some(WeaponPaths {
        muzzle: path_of("muzzle")?,
        foregrip: path_of("foregrip").unwrap_or_default(),
    })
}

/// An empty weapon with its two markers, to go under the hand's attachment. `arm_length` is in the
/// skeleton's units, and `scale` is the skeleton's.
fn placeholder_weapon(
    hand_axes: Quat,
    off_hand_axes: Quat,
    arm_length: f32,
    scale: f32,
) -> Gd<Node3D> {
    let mut weapon = Node3D::new_alloc();
    weapon.set_name("Weapon");
    // It is in metres, whatever the armature's scale, so that a weapon can be dropped under it.
    let to_metres = Vec3::splat(1.0 / scale);
    let transform = Affine3A::from_scale_rotation_translation(to_metres, hand_axes, Vec3::ZERO);
    weapon.set_transform(transform.engine());
    let muzzle = Affine3A::from_translation(TUNING.muzzle * arm_length * scale);
    weapon.add_child(&marker("Muzzle", muzzle));
    let grip_rotation = Quat::from_rotation_y(TUNING.foregrip_yaw)
        * Quat::from_rotation_z(TUNING.foregrip_roll)
        * off_hand_axes.conjugate();
    let foregrip =
        Affine3A::from_rotation_translation(grip_rotation, TUNING.foregrip * arm_length * scale);
    weapon.add_child(&marker("Foregrip", foregrip));
    weapon
}

/// The edit, and the modifier that it adds ahead of the others.
pub fn add_foot_grounding(
    skeleton: &Gd<Skeleton3D>,
    owner: &Gd<Node>,
) -> Result<(Edit, Gd<Node>), String> {
    if !children_of::<FootGrounder>(skeleton).is_empty() {
        return Err("it has a FootGrounder already. Select that to change it.".into());
    }
    let grounder = grounder_for(skeleton)?;
    let mut edit = Edit::default();
    keep_character_rig(skeleton, &mut edit);
    put_first(&[&grounder], skeleton, owner, &mut edit);
    Ok((edit, grounder))
}

/// The edit, and the stride that it adds ahead of the other modifiers, with a grounder if there is none.
pub fn rig_character(model: &Gd<Node3D>, owner: &Gd<Node>) -> Result<(Edit, Gd<Node>), String> {
    let skeleton = &skeleton_to_rig(model)?;
    if !children_of::<SkitterStride>(skeleton).is_empty() {
        return Err("it has a SkitterStride already. Select that to change it.".into());
    }
    let mut edit = Edit::default();
    keep_character_rig(skeleton, &mut edit);
    let mut stride = SkitterStride::new_alloc().upcast::<Node>();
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

/// A new `FootGrounder` that lists the skeleton's ankles.
fn grounder_for(skeleton: &Gd<Skeleton3D>) -> Result<Gd<Node>, String> {
    let rig = rig_of(skeleton);
    let origin = model_in(skeleton).position;
    let ankles = rig.ankles(origin);
    if rig.ground(&ankles, origin).is_none() {
        return Err("it has no legs with a knee and an ankle that reach the ground. Add a FootGrounder by hand, and list the ankles.".into());
    }
    if ankles.len() > MAX_FEET {
        return Err(format!(
            "it has {} feet, and a FootGrounder takes {MAX_FEET}. Use Rig Walker.",
            ankles.len()
        ));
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
    let is_users = |modifier: &Gd<SkeletonModifier3D>| {
        modifier.get_owner().is_none_or(|its_owner| its_owner == *owner)
    };
    let first_index = match children_of::<SkeletonModifier3D>(skeleton).into_iter().find(is_users) {
        Some(stride) if stride.is_class("SkitterStride") => Some(stride.get_index() + 1),
        Some(other) => Some(other.get_index()),
        None => None,
    };
    let parent = skeleton.clone().upcast();
    for (modifier, offset) in modifiers.iter().zip(0..) {
        edit.place(modifier, &parent, first_index.map_or(-1, |first| first + offset), Some(owner));
    }
    edit.open(&parent, owner);
}

fn marker(name: &str, transform: Affine3A) -> Gd<Node> {
    let mut marker = Marker3D::new_alloc();
    marker.set_name(name);
    marker.set_transform(transform.engine());
    marker.set_gizmo_extents(TUNING.marker_size);
    marker.upcast()
}

/// `name`, with a number if `parent` has a child of that name already.
fn unused_name(parent: &Gd<Node>, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
    candidates.find(|candidate| !parent.has_node(candidate)).unwrap_or_default()
}
