//! The properties of a track that its rig is found from.

use crate::bridge::choice::choice;
use crate::bridge::list::List;
use crate::vehicles::parts::{NodeOrBone, node_at};
use godot::classes::{Mesh, Skeleton3D};
use godot::prelude::*;

/// The most links in one track, and so the most bones in any of its lists.
pub(super) const MAX_LINKS: usize = 512;
/// The limits on a length, in metres, whether it is given or measured.
pub(super) const MIN_LENGTH: f32 = 1e-5;
pub(super) const MAX_LENGTH: f32 = 1e4;

/// How the tread is shown.
#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[godot(via = i64)]
pub enum TreadMode {
    #[default]
    Scroll,
    Links,
    Bones,
}
choice!(TreadMode);

/// The direction in which the UVs grow toward the front, where the tread lies on the ground.
#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[godot(via = i64)]
pub enum ScrollAxis {
    #[default]
    Auto,
    PlusU,
    MinusU,
    PlusV,
    MinusV,
}
choice!(ScrollAxis);

/// A view of a `TrackAnimator3D`. Each field but `space` is the property of the same name.
pub(super) struct TrackSetup<'a> {
    /// The node itself. Paths start there, and the rig is in its space.
    pub space: Gd<Node3D>,
    pub skeleton: &'a NodePath,
    pub tread_mode: TreadMode,
    pub tread_thickness: f32,
    pub wheel_nodes: &'a List<NodePath>,
    pub wheel_bones: &'a PackedStringArray,
    pub wheel_radii: &'a PackedFloat32Array,
    pub wheel_axle: Vector3,
    pub suspension_wheels: &'a PackedInt32Array,
    pub scroll_mesh: &'a NodePath,
    pub scroll_surface: i64,
    pub scroll_axis: ScrollAxis,
    pub scroll_length: f32,
    pub scroll_parameter: &'a StringName,
    pub scroll_bones: &'a PackedStringArray,
    pub link_mesh: Option<&'a Gd<Mesh>>,
    pub link_length: f32,
    pub link_bones: &'a PackedStringArray,
    pub link_keep_loop: bool,
    pub link_sag: f32,
}

/// A node or a bone, and what to call it in a message.
pub(super) struct NamedPart {
    pub part: NodeOrBone,
    pub name: String,
}

impl TrackSetup<'_> {
    /// The bones that a list's names and wildcards match. `property` names the list in messages.
    pub fn find_bones(
        &self,
        property: &str,
        patterns: &PackedStringArray,
    ) -> Result<Vec<NamedPart>, String> {
        let mut bones = Vec::new();
        if patterns.is_empty() {
            return Ok(bones);
        }
        let skeleton: Gd<Skeleton3D> = node_at(&self.space, "skeleton", self.skeleton)?;
        let names: Vec<_> =
            (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_name(bone)).collect();
        for pattern in patterns.as_slice() {
            let count_before = bones.len();
            for (bone, name) in (0..).zip(&names) {
                if name.match_glob(pattern) {
                    let part = NodeOrBone::Bone(skeleton.clone(), bone);
                    bones.push(NamedPart { part, name: format!("the bone \"{name}\"") });
                }
            }
            if bones.len() == count_before {
                return Err(format!(
                    "`{property}` has \"{pattern}\", which is not in the skeleton. Name one of its bones."
                ));
            }
            if bones.len() > MAX_LINKS {
                return Err(format!("`{property}` names over {MAX_LINKS} bones. Name fewer."));
            }
        }
        Ok(bones)
    }
}

/// Checks a length property. One that is 0 gives `None`, and is to be measured.
pub(super) fn optional_length(property: &str, value: f32) -> Result<Option<f32>, String> {
    if value == 0.0 {
        Ok(None)
    } else if (MIN_LENGTH..=MAX_LENGTH).contains(&value) {
        Ok(Some(value))
    } else {
        Err(format!("`{property}` is out of range. Set it to 0, or between 0.00001 and 10000."))
    }
}
