//! One leg's settings, and how they appear as `legs/N/…` properties.

use crate::bridge::entries::{self, ANGLE, Field};
use crate::bridge::skeleton::list_of_bones;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use skitter_motion::rig::MAX_SEGMENTS;
use skitter_motion::solve::leg::BendLimit;
use std::f32::consts::PI;

/// The name, the type and the help of each of a leg's properties but its joints' limits, in the
/// inspector's order.
pub const LEG_FIELDS: [(&str, &str, &str); 16] = [
    (
        "root_bone",
        "String",
        "The hip: the first bone of the leg. Every leg has the properties that this one has.",
    ),
    ("tip_bone", "String", "The last bone of the leg."),
    (
        "tip_offset",
        "Vector3",
        "The end of the leg in the tip bone's space, for rigs with no bone at the tip. For an upright leg, it is the front of the sole.",
    ),
    (
        "foot_bone",
        "String",
        "A bone outside the chain that is carried along with the last segment. Without a tip offset it marks the tip. For an upright leg, it is the bone that starts at the ankle, in the chain or not.",
    ),
    (
        "loose_bones",
        "PackedStringArray",
        "More bones outside the chain whose skin belongs to the leg. Each is carried along by the nearest of its bones.",
    ),
    (
        "flat_foot",
        "bool",
        "If [code]true[/code], the last segment is a foot. It stands on the ground as it does at rest, and the heel lifts only when the leg runs out of reach. The leg needs three segments or more.",
    ),
    ("target", "NodePath", "A [StepTargetRay], to follow its foot, or any other [Node3D]."),
    (
        "influence",
        "float",
        "How much of the leg's pose is this node's. A clip has the rest. A change takes [member fade_time].",
    ),
    (
        "knee_direction",
        "Vector3",
        "Where the knee points, in the skeleton's space. At zero it keeps to the rest pose, and a straight leg arches upward.",
    ),
    ("knee_target", "NodePath", "A node for the knee to point toward instead."),
    (
        "upright",
        "bool",
        "If [code]true[/code], the leg stands under the body and bends in one plane, as a horse's or a person's does, on a foot that rolls from heel to toe. It has no use for a flat foot, a knee target, limits or softness.",
    ),
    (
        "blade_bone",
        "String",
        "For an upright leg, the shoulder blade that the hip hangs from. It swings with the leg.",
    ),
    (
        "toe_bone",
        "String",
        "For an upright leg, the bone that starts at the ball of the foot. It lies flat as the heel lifts.",
    ),
    ("heel_offset", "Vector3", "For an upright leg, the back of the sole in the tip bone's space."),
    ("sole_width", "float", "For an upright leg, the width of the sole in the skeleton's units."),
    ("limits/max_swing", "float", "How far the first segment may turn from rest."),
];

/// One leg's properties, as the user gave them. [`LEG_FIELDS`] says what each is.
#[derive(Clone)]
pub(super) struct LegSettings {
    pub root_bone: GString,
    pub tip_bone: GString,
    pub tip_offset: Vector3,
    pub foot_bone: GString,
    pub flat_foot: bool,
    pub target: NodePath,
    pub knee_direction: Vector3,
    pub knee_target: NodePath,
    pub max_swing: f32,
    pub influence: f32,
    pub loose_bones: PackedStringArray,
    pub upright: bool,
    pub blade_bone: GString,
    pub toe_bone: GString,
    pub heel_offset: Vector3,
    pub sole_width: f32,
    /// One for each joint after the hip.
    pub limits: [BendLimit; MAX_SEGMENTS - 1],
}

impl Default for LegSettings {
    fn default() -> Self {
        Self {
            root_bone: GString::new(),
            tip_bone: GString::new(),
            tip_offset: Vector3::ZERO,
            foot_bone: GString::new(),
            flat_foot: false,
            target: NodePath::default(),
            knee_direction: Vector3::ZERO,
            knee_target: NodePath::default(),
            max_swing: PI,
            influence: 1.0,
            loose_bones: PackedStringArray::new(),
            upright: false,
            blade_bone: GString::new(),
            toe_bone: GString::new(),
            heel_offset: Vector3::ZERO,
            sole_width: 0.0,
            limits: Default::default(),
        }
    }
}

/// A leg that `remove_leg` has taken from a gait.
#[derive(Clone)]
pub(super) struct RemovedLeg {
    /// The index that it then had.
    pub index: usize,
    pub settings: LegSettings,
}

impl RemovedLeg {
    /// Legs are told apart by their root bones.
    pub fn is_same_leg(&self, other: &LegSettings) -> bool {
        self.settings.root_bone == other.root_bone
    }
}

/// Whether a change to this field can change which properties the inspector shows.
pub(super) fn affects_property_list(field: &str) -> bool {
    field.ends_with("bone") || matches!(field, "upright" | "knee_target" | "tip_offset")
}

/// Splits `legs/2/target` into the leg and the rest.
pub(super) fn parse(property: &StringName) -> Option<(usize, String)> {
    entries::parse(property, "legs/")
}

impl LegSettings {
    /// The field that is called `name` after `legs/N/`.
    pub fn field(&mut self, name: &str) -> Option<&mut dyn Field> {
        Some(match name {
            "root_bone" => &mut self.root_bone,
            "tip_bone" => &mut self.tip_bone,
            "tip_offset" => &mut self.tip_offset,
            "foot_bone" => &mut self.foot_bone,
            "flat_foot" => &mut self.flat_foot,
            "target" => &mut self.target,
            "knee_direction" => &mut self.knee_direction,
            "knee_target" => &mut self.knee_target,
            "influence" => &mut self.influence,
            "loose_bones" => &mut self.loose_bones,
            "upright" => &mut self.upright,
            "blade_bone" => &mut self.blade_bone,
            "toe_bone" => &mut self.toe_bone,
            "heel_offset" => &mut self.heel_offset,
            "sole_width" => &mut self.sole_width,
            "limits/max_swing" => &mut self.max_swing,
            _ => {
                let (joint, end) = name.strip_prefix("limits/joint_")?.split_once('_')?;
                let limit = self.limits.get_mut(joint.parse::<usize>().ok()?.checked_sub(1)?)?;
                match end {
                    "min" => &mut limit.min,
                    "max" => &mut limit.max,
                    _ => return None,
                }
            }
        })
    }

    /// Adds the properties of leg number `leg` to `list`. Its chain has `joint_count` joints after the
    /// hip, and `bones` names the choices of bone.
    pub fn list_properties(
        &self,
        leg: usize,
        joint_count: usize,
        bones: &GString,
        list: &mut Vec<PropertyInfo>,
    ) {
        let mut current = self.clone();
        let mut defaults = Self::default();
        let mut add = |name: &str, hint: PropertyHintInfo, is_shown: bool| {
            if let Some(value) = current.field(name)
                && let Some(default) = defaults.field(name)
            {
                let path = format!("legs/{leg}/{name}");
                list.push(entries::describe(
                    &path,
                    (&value.read(), &default.read()),
                    hint,
                    is_shown,
                ));
            }
        };
        for (name, type_name, _) in LEG_FIELDS {
            add(name, hint_for(name, type_name, bones), self.shows(name));
        }
        for joint in 1..MAX_SEGMENTS {
            // A limit on a joint that the chain lacks for now is hidden, and still kept.
            let is_shown = joint <= joint_count && !self.upright;
            for end in ["min", "max"] {
                let hint =
                    PropertyHintInfo { hint: PropertyHint::RANGE, hint_string: ANGLE.into() };
                add(&format!("limits/joint_{joint}_{end}"), hint, is_shown);
            }
        }
    }

    /// Whether one of [`LEG_FIELDS`] is of any use to this leg.
    fn shows(&self, name: &str) -> bool {
        match name {
            "knee_direction" => self.upright || self.knee_target.is_empty(),
            "flat_foot" | "knee_target" | "limits/max_swing" => !self.upright,
            "blade_bone" | "toe_bone" | "heel_offset" | "sole_width" => self.upright,
            _ => true,
        }
    }
}

/// How the inspector edits one of [`LEG_FIELDS`].
fn hint_for(name: &str, type_name: &str, bones: &GString) -> PropertyHintInfo {
    let (hint, text) = match (type_name, name) {
        ("String", _) => (PropertyHint::ENUM_SUGGESTION, bones.to_string()),
        ("PackedStringArray", _) => (PropertyHint::TYPE_STRING, list_of_bones(bones)),
        ("NodePath", _) => (PropertyHint::NODE_PATH_VALID_TYPES, "Node3D".into()),
        (_, "influence") => (PropertyHint::RANGE, "0,1,0.001".into()),
        (_, "limits/max_swing") => (PropertyHint::RANGE, ANGLE.into()),
        _ => (PropertyHint::NONE, String::new()),
    };
    PropertyHintInfo { hint, hint_string: GString::from(&text) }
}
