//! What modifiers ask of their skeleton: bones by name, and the model that it is in.

use crate::bridge::convert::pose_of;
use crate::bridge::node_ref::{descendants_of, space_between};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use skitter_motion::Transform;

/// The key of a skeleton's metadata that holds its `SkitterRig`.
pub const RIG_KEY: &str = "skitter_rig";

/// The skeleton at or under `model` that has been rigged, or else the largest that moves a mesh.
///
/// An importer that retargets a model leaves a bare skeleton above the one that is seen.
pub fn main_skeleton(model: &Gd<Node3D>) -> Option<Gd<Skeleton3D>> {
    let mut skeletons = descendants_of::<Skeleton3D>(model);
    skeletons.extend(model.clone().try_cast().ok());
    skeletons.into_iter().max_by_key(|skeleton| {
        let shows_it = |child: Gd<Node>| {
            child.is_class("MeshInstance3D") || child.is_class("BoneAttachment3D")
        };
        let is_seen = skeleton.get_children().iter_shared().any(shows_it);
        (skeleton.has_meta(RIG_KEY), is_seen, skeleton.get_bone_count())
    })
}

/// Looks a bone up by the name in a property, or says what is wrong with that.
pub fn find_bone(skeleton: &Skeleton3D, property: &str, name: &GString) -> Result<i32, String> {
    match skeleton.find_bone(name) {
        -1 if name.is_empty() => Err(format!("`{property}` is empty. Choose a bone.")),
        -1 => Err(format!(
            "`{property}` is \"{name}\", which is not in the skeleton. Choose one of its bones."
        )),
        bone => Ok(bone),
    }
}

/// A bone that may be left empty, to have it found.
pub fn optional_bone(
    skeleton: &Skeleton3D,
    property: &str,
    name: &GString,
) -> Result<Option<usize>, String> {
    if name.is_empty() {
        return Ok(None);
    }
    Ok(Some(find_bone(skeleton, property, name)? as usize))
}

/// At most `most` bones, none of them twice.
pub fn bone_list(
    skeleton: &Skeleton3D,
    property: &str,
    names: &PackedStringArray,
    most: usize,
) -> Result<Vec<usize>, String> {
    let names = names.as_slice();
    let is_repeat = |index: usize| names[..index].contains(&names[index]);
    if names.len() > most || (1..names.len()).any(is_repeat) {
        return Err(format!(
            "`{property}` is too long or repeats itself. List at most {most} bones, each once."
        ));
    }
    names.iter().map(|name| Ok(find_bone(skeleton, property, name)? as usize)).collect()
}

/// Gives the properties with these names a drop-down of the skeleton's bones, and lists one for each entry.
pub fn offer_bones(property: &mut PropertyInfo, names: &[&str], skeleton: Option<Gd<Skeleton3D>>) {
    let Some(skeleton) = skeleton else { return };
    if !names.iter().any(|&name| property.property_name == name) {
        return;
    }
    let bones = GString::from(&skeleton.get_concatenated_bone_names());
    property.hint_info = if property.variant_type == VariantType::PACKED_STRING_ARRAY {
        let entry = list_of_bones(&bones);
        PropertyHintInfo { hint: PropertyHint::TYPE_STRING, hint_string: GString::from(&entry) }
    } else {
        PropertyHintInfo { hint: PropertyHint::ENUM_SUGGESTION, hint_string: bones }
    };
}

/// The hint for a list whose entries are each one of `bones`.
pub fn list_of_bones(bones: &GString) -> String {
    format!("{}/{}:{bones}", VariantType::STRING.ord(), PropertyHint::ENUM_SUGGESTION.ord())
}

/// The model's origin and axes, in its skeleton's space.
pub fn model_in(skeleton: &Gd<Skeleton3D>) -> Transform {
    let model = space_between(&model_of(skeleton), &skeleton.clone().upcast());
    model.and_then(pose_of).unwrap_or_default()
}

/// The origin and axes of the node that moves a creature's feet, in the skeleton's space.
pub fn stance_in(skeleton: &Gd<Skeleton3D>, controller: &Gd<Node3D>) -> Option<Transform> {
    pose_of(space_between(controller, &skeleton.clone().upcast())?)
}

/// The node that a skeleton came in, which stands upright even if the skeleton lies on its side.
///
/// For an imported model that is its owner. After Make Local the owner is the level, so the search
/// goes up only as far as a node that holds no scenery and no other skeleton.
pub fn model_of(skeleton: &Gd<Skeleton3D>) -> Gd<Node3D> {
    let own = skeleton.clone().upcast::<Node3D>();
    let Some(owner) = skeleton.get_owner() else {
        return skeleton.get_parent_node_3d().unwrap_or(own);
    };
    let format = owner.get_scene_file_path().get_extension().to_string();
    let is_imported = !["", "tscn", "scn"].contains(&format.as_str());
    let level = skeleton.get_tree_or_null().and_then(|tree| tree.get_current_scene());
    let parent_in_model = |node: &Gd<Node3D>| {
        let parent = node.get_parent_node_3d().filter(|_| owner.is_ancestor_of(node))?;
        let is_level = level == Some(parent.clone().upcast()) || holds_more_than(&parent, node);
        (is_imported || !is_level).then_some(parent)
    };
    std::iter::successors(Some(own.clone()), parent_in_model).last().unwrap_or(own)
}

/// Whether `parent` has scenery or another character beside its `child`.
pub fn holds_more_than(parent: &Node, child: &Gd<Node3D>) -> bool {
    const FOREIGN: [&str; 5] =
        ["CSGShape3D", "GridMap", "DirectionalLight3D", "WorldEnvironment", "Skeleton3D"];
    let is_foreign = |node: &Gd<Node>| {
        node.get_class() == "StaticBody3D" || FOREIGN.iter().any(|&class| node.is_class(class))
    };
    let others = parent.get_children();
    let mut others =
        others.iter_shared().filter(|other| other.instance_id() != child.instance_id());
    others.any(|other| is_foreign(&other) || descendants_of::<Node>(&other).iter().any(is_foreign))
}

/// A bone and those above it, nearest first.
pub fn ancestry(skeleton: &Skeleton3D, bone: i32) -> impl Iterator<Item = i32> {
    let parent = |&bone: &i32| Some(skeleton.get_bone_parent(bone)).filter(|&parent| parent >= 0);
    std::iter::successors(Some(bone), parent).take(skeleton.get_bone_count() as usize)
}

/// What to say about a modifier that has no skeleton.
pub const NO_SKELETON: &str =
    "its parent is not a Skeleton3D. Make it a child of the skeleton that it should pose.";

/// The longest side of the box round the bones at rest, in the skeleton's units.
pub fn extent(skeleton: &Skeleton3D) -> f32 {
    let joints =
        (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_global_rest(bone).origin);
    let bounds = joints.map(|joint| Aabb::new(joint, Vector3::ZERO)).reduce(Aabb::merge);
    bounds.map_or(0.0, |bounds| bounds.longest_axis_size())
}
