//! What modifiers ask of their skeleton: bones by name, and word when those change.

use crate::bridge::convert::pose_of;
use crate::bridge::node_ref::{descendants_of, space_between};
use crate::bridge::ticking::is_editor;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use skitter_motion::Pose;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

const AUDIT_INTERVAL: u8 = 32;

/// Hears the skeleton's signals, which can fire in the middle of a modifier's own call.
/// A closure would do, but gdext warns about those whenever the editor closes. All who watch one
/// skeleton share one.
#[derive(GodotClass)]
#[class(init, tool, internal)]
struct SkitterBoneListener {
    changes: Arc<AtomicU32>,
}

#[godot_api]
impl SkitterBoneListener {
    #[func]
    fn notice(&self) {
        self.changes.fetch_add(1, Ordering::Relaxed);
    }
}

pub struct SkeletonWatch {
    pub skeleton: Gd<Skeleton3D>,
    /// Renaming a bone changes the version and emits nothing.
    version: i64,
    /// Counts the times that it has been asked.
    asked: u8,
    /// The listener's count, and what that last stood at.
    changes: Arc<AtomicU32>,
    seen: u32,
    /// Its connections end when the last watch drops it.
    _listener: Gd<SkitterBoneListener>,
}

impl SkeletonWatch {
    pub fn new(mut skeleton: Gd<Skeleton3D>) -> Self {
        let listener = listener_of(&mut skeleton);
        let changes = listener.bind().changes.clone();
        Self {
            version: skeleton.get_version() as i64,
            asked: 0,
            skeleton,
            seen: changes.load(Ordering::Relaxed),
            changes,
            _listener: listener,
        }
    }

    /// Whether the bones have changed since this was last asked. A new name breaks nothing that
    /// works, so unless it `is_waiting` for a bone, that is looked for only now and then.
    #[inline]
    pub fn take_change(&mut self, is_waiting: bool) -> bool {
        let is_renamed = (is_waiting || self.is_audit() || is_editor()) && {
            let version = self.skeleton.get_version() as i64;
            std::mem::replace(&mut self.version, version) != version
        };
        self.asked = self.asked.wrapping_add(1);
        let changes = self.changes.load(Ordering::Relaxed);
        std::mem::replace(&mut self.seen, changes) != changes || is_renamed
    }

    /// Whether this is one of the frames in which to look for changes that nobody tells of.
    #[inline]
    pub fn is_audit(&self) -> bool {
        self.asked % AUDIT_INTERVAL == 1
    }
}

fn listener_of(skeleton: &mut Gd<Skeleton3D>) -> Gd<SkitterBoneListener> {
    const SIGNALS: [&str; 2] = ["rest_updated", "bone_list_changed"];
    let connections = skeleton.get_signal_connection_list(SIGNALS[0]);
    let known = connections.iter_shared().find_map(|connection| {
        connection.get("callable")?.try_to::<Callable>().ok()?.object()?.try_cast().ok()
    });
    known.unwrap_or_else(|| {
        let listener = SkitterBoneListener::new_gd();
        for signal in SIGNALS {
            skeleton.connect(signal, &listener.callable("notice"));
        }
        listener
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
    (!name.is_empty()).then(|| Ok(find_bone(skeleton, property, name)? as usize)).transpose()
}

/// At most `most` bones, none of them twice.
pub fn bone_list(
    skeleton: &Skeleton3D,
    property: &str,
    names: &PackedStringArray,
    most: usize,
) -> Result<Vec<usize>, String> {
    let names = names.as_slice();
    if names.len() > most || (1..names.len()).any(|index| names[..index].contains(&names[index])) {
        return Err(format!(
            "`{property}` is too long or repeats itself. List at most {most} bones, each once."
        ));
    }
    names.iter().map(|name| Ok(find_bone(skeleton, property, name)? as usize)).collect()
}

/// Gives the properties with these names a drop-down of the skeleton's bones, and lists one for each entry.
pub fn offer_bones(property: &mut PropertyInfo, names: &[&str], skeleton: Option<Gd<Skeleton3D>>) {
    let Some(skeleton) =
        skeleton.filter(|_| names.iter().any(|&name| property.property_name == name))
    else {
        return;
    };
    let (bones, hint) = (skeleton.get_concatenated_bone_names(), PropertyHint::ENUM_SUGGESTION);
    property.hint_info = if property.variant_type == VariantType::PACKED_STRING_ARRAY {
        let entry = list_of_bones(&GString::from(&bones));
        PropertyHintInfo { hint: PropertyHint::TYPE_STRING, hint_string: GString::from(&entry) }
    } else {
        PropertyHintInfo { hint, hint_string: GString::from(&bones) }
    };
}

/// The hint for a list whose entries are each one of `bones`.
pub fn list_of_bones(bones: &GString) -> String {
    format!("{}/{}:{bones}", VariantType::STRING.ord(), PropertyHint::ENUM_SUGGESTION.ord())
}

/// The model's origin and axes, in its skeleton's space.
pub fn model_in(skeleton: &Gd<Skeleton3D>) -> Pose {
    let model = space_between(&model_of(skeleton), &skeleton.clone().upcast());
    model.and_then(pose_of).unwrap_or_default()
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
