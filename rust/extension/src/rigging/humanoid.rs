//! Adds aiming, striding and foot grounding to a character.

use super::analysis::{keep_character_rig, skeleton_to_rig};
use super::edit::Edit;
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::node_ref::{children_of, descendants_of, space_between, world_transform};
use crate::bridge::report::BAD_TRANSFORM;
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::skeleton::{model_in, model_of};
use crate::character::{FootGrounder, SkitterStride, SkitterWeaponHolder, WeaponAim};
use glam::{Affine3A, Vec3};
use godot::classes::{
    AnimationPlayer, AnimationTree, BoneAttachment3D, Marker3D, Skeleton3D, SkeletonModifier3D,
};
use godot::prelude::*;
use skitter_motion::solve::grounding::MAX_FEET;

/// From the shoulder forward to the aim target, in arm lengths.
const TARGET_DISTANCE: f32 = 6.0;
/// The half size of the target's gizmo, in metres.
const MARKER_SIZE: f32 = 0.06;
/// The wrist, the elbow and the shoulder.
const ARM_JOINTS: usize = 3;

/// The paths from a `WeaponAim` to its weapon's markers. The foregrip's may be empty.
struct WeaponPaths {
    muzzle: String,
    foregrip: String,
}

/// The nodes that [`arm`] adds beside the `WeaponAim`.
pub struct Armament {
    pub holder: Gd<Node>,
    pub target: Gd<Node>,
}

/// The edit, and the modifier that it adds. A weapon that hangs from a hand already, with nodes
/// named for its muzzle and grip, is used. Otherwise a holder is added, for a gun to be put under.
pub fn add_weapon_aim(
    skeleton: &Gd<Skeleton3D>,
    owner: &Gd<Node>,
) -> Result<(Edit, Gd<Node>), String> {
    let mut edit = Edit::default();
    keep_character_rig(skeleton, &mut edit);
    let Some(weapon) = mounted_weapon(skeleton) else {
        let armament = arm(skeleton, None, Some(owner), &mut edit)?;
        return Ok((edit, armament.holder));
    };
    let (mut aim, _) = add_aim(skeleton, Some(owner), &mut edit)?;
    aim.set("muzzle", &NodePath::from(&weapon.muzzle).to_variant());
    aim.set("foregrip", &NodePath::from(&weapon.foregrip).to_variant());
    Ok((edit, aim))
}

/// Adds a `WeaponAim`, its target, and a holder with `weapon` under it. It works outside the tree too.
pub fn arm(
    skeleton: &Gd<Skeleton3D>,
    weapon: Option<&Gd<Node3D>>,
    owner: Option<&Gd<Node>>,
    edit: &mut Edit,
) -> Result<Armament, String> {
    let scale =
        Placement::of(world_transform(&skeleton.clone().upcast())).ok_or(BAD_TRANSFORM)?.scale.y;
    let (_, target) = add_aim(skeleton, owner, edit)?;
    let holder = children_of::<SkitterWeaponHolder>(skeleton).pop().unwrap_or_else(|| {
        let mut holder = SkitterWeaponHolder::new_alloc();
        holder.set_name("SkitterWeaponHolder");
        // It is in metres, whatever the armature's scale, so that a weapon under it has its own size.
        holder.set_scale(Vector3::ONE / scale);
        holder
    });
    let holder = holder.upcast::<Node>();
    edit.place(&holder, &skeleton.clone().upcast(), -1, owner);
    if let Some(weapon) = weapon {
        edit.place(&weapon.clone().upcast(), &holder, 0, owner);
    }
    Ok(Armament { holder, target })
}

/// A `WeaponAim` with no weapon, and its target.
fn add_aim(
    skeleton: &Gd<Skeleton3D>,
    owner: Option<&Gd<Node>>,
    edit: &mut Edit,
) -> Result<(Gd<Node>, Gd<Node>), String> {
    if !children_of::<WeaponAim>(skeleton).is_empty() {
        return Err("it has a WeaponAim already. Select that to change it.".into());
    }
    let rig = rig_of(skeleton);
    let ((hand, _), _) = rig.hand(true).zip(rig.hand(false)).ok_or(
        "it has no bones named as a left and a right hand. Add a WeaponAim by hand, and set its bones.",
    )?;
    let arm_bones = std::iter::successors(Some(hand), |&bone| rig.skeleton.joint_above(bone));
    let joints: Vec<_> = arm_bones.take(ARM_JOINTS).map(|bone| rig.skeleton.at(bone)).collect();
    let arm_length = joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>();

    let model = model_of(skeleton);
    let into_model = space_between(&skeleton.clone().upcast(), &model).ok_or(BAD_TRANSFORM)?;
    let ahead =
        joints[joints.len() - 1] + rig.facing * Vec3::NEG_Z * (TARGET_DISTANCE * arm_length);
    let name = unused_name(&model.clone().upcast(), "AimTarget");
    let target = marker(&name, Affine3A::from_translation(into_model.transform_point3(ahead)));
    edit.place(&target, &model.clone().upcast(), -1, owner);

    let mut aim = WeaponAim::new_alloc().upcast::<Node>();
    aim.set_name("WeaponAim");
    let path = format!("../{}/{name}", skeleton.get_path_to(&model));
    aim.set("aim_target", &NodePath::from(&path).to_variant());
    let parent = skeleton.clone().upcast::<Node>();
    edit.place(&aim, &parent, -1, owner);
    if let Some(owner) = owner {
        edit.open(&parent, owner);
    }
    Ok((aim, target))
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

/// The tree that poses `skeleton`, or with no tree the model's player.
fn mixer_of(model: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>) -> Option<Gd<Node>> {
    let beside = model.get_parent().map(|parent| children_of::<AnimationTree>(&parent));
    let mut trees =
        descendants_of::<AnimationTree>(model).into_iter().chain(beside.into_iter().flatten());
    let poses_it = |tree: &Gd<AnimationTree>| {
        tree.get_node_or_null(&tree.get_root_node())
            .is_some_and(|root| root.is_ancestor_of(skeleton))
    };
    match trees.find(poses_it) {
        Some(tree) => Some(tree.upcast()),
        None => {
            // A weapon may bring a player of its own.
            let mut players = descendants_of::<AnimationPlayer>(model).into_iter();
            let holders = children_of::<SkitterWeaponHolder>(skeleton);
            players
                .find(|it| !holders.iter().any(|holder| holder.is_ancestor_of(it)))
                .map(Gd::upcast)
        }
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
    marker.set_gizmo_extents(MARKER_SIZE);
    marker.upcast()
}

/// `name`, with a number if `parent` has a child of that name already.
fn unused_name(parent: &Gd<Node>, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
    candidates.find(|candidate| !parent.has_node(candidate)).unwrap_or_default()
}
