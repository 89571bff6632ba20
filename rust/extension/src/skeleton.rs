//! What modifiers ask of their skeleton: bones by name, and word when those change.

use crate::node_ref::descendants_of;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Hears the skeleton's signals, which can fire in the middle of a modifier's own call.
/// A closure would do, but gdext warns about those whenever the editor closes.
#[derive(GodotClass)]
#[class(init, tool, internal)]
struct SkitterBoneListener {
    changed: Arc<AtomicBool>,
}

#[godot_api]
impl SkitterBoneListener {
    #[func]
    fn notice(&self) {
        self.changed.store(true, Ordering::Relaxed);
    }
}

pub struct SkeletonWatch {
    pub skeleton: Gd<Skeleton3D>,
    /// Renaming a bone changes the version and emits nothing.
    version: i64,
    changed: Arc<AtomicBool>,
    /// Its connections end when it is dropped.
    _listener: Gd<SkitterBoneListener>,
}

impl SkeletonWatch {
    pub fn new(mut skeleton: Gd<Skeleton3D>) -> Self {
        let changed = Arc::new(AtomicBool::new(false));
        let listener = Gd::from_object(SkitterBoneListener { changed: changed.clone() });
        for signal in ["rest_updated", "bone_list_changed"] {
            skeleton.connect(signal, &listener.callable("notice"));
        }
        Self { version: skeleton.get_version() as i64, skeleton, changed, _listener: listener }
    }

    /// Whether the bones have changed since this was last asked.
    #[inline]
    pub fn take_change(&mut self) -> bool {
        let version = self.skeleton.get_version() as i64;
        let renamed = std::mem::replace(&mut self.version, version) != version;
        (self.changed.load(Ordering::Relaxed) && self.changed.swap(false, Ordering::Relaxed))
            || renamed
    }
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

/// Gives the properties with these names a drop-down of the skeleton's bones.
pub fn offer_bones(property: &mut PropertyInfo, names: &[&str], skeleton: Option<Gd<Skeleton3D>>) {
    if let Some(skeleton) =
        skeleton.filter(|_| names.iter().any(|&name| property.property_name == name))
    {
        let hint_string = GString::from(&skeleton.get_concatenated_bone_names());
        property.hint_info = PropertyHintInfo { hint: PropertyHint::ENUM_SUGGESTION, hint_string };
    }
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
    let holder = |node: &Gd<Node3D>| {
        let parent = node.get_parent_node_3d().filter(|_| owner.is_ancestor_of(node))?;
        let is_level = level == Some(parent.clone().upcast()) || holds_more_than(&parent, node);
        (is_imported || !is_level).then_some(parent)
    };
    std::iter::successors(Some(own.clone()), holder).last().unwrap_or(own)
}

/// Whether `parent` has scenery or another character beside its `child`.
fn holds_more_than(parent: &Node, child: &Gd<Node3D>) -> bool {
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
    std::iter::successors(Some(bone), |&bone| {
        Some(skeleton.get_bone_parent(bone)).filter(|&parent| parent >= 0)
    })
    .take(skeleton.get_bone_count() as usize)
}

/// What to say about a modifier that has no skeleton.
pub const NO_SKELETON: &str =
    "its parent is not a Skeleton3D. Make it a child of the skeleton that it should pose.";

/// The longest side of the box round the bones at rest, in the skeleton's units.
pub fn extent(skeleton: &Skeleton3D) -> f32 {
    let joints =
        (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_global_rest(bone).origin);
    joints
        .map(|at| Aabb::new(at, Vector3::ZERO))
        .reduce(Aabb::merge)
        .map_or(0.0, |bounds| bounds.longest_axis_size())
}
