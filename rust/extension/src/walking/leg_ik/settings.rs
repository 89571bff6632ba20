//! One leg's settings, and how they appear as `legs/N/…` properties.

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use skitter_motion::ik::{BendLimit, MAX_SEGMENTS};
use std::f32::consts::PI;

const ANGLE: &str = "0,180,0.1,radians_as_degrees";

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
            limits: Default::default(),
        }
    }
}

/// One setting, whatever its type.
pub(super) trait Field {
    fn read(&self) -> Variant;
    /// Returns false, changing nothing, for a value of the wrong type.
    fn write(&mut self, value: &Variant) -> bool;
}

impl<T: ToGodot + FromGodot> Field for T {
    fn read(&self) -> Variant {
        self.to_variant()
    }

    fn write(&mut self, value: &Variant) -> bool {
        value.try_to_relaxed().map(|value| *self = value).is_ok()
    }
}

/// Splits `legs/2/target` into the leg and the rest.
pub(super) fn parse(property: &StringName) -> Option<(usize, String)> {
    let property = property.to_string();
    let (leg, field) = property.strip_prefix("legs/")?.split_once('/')?;
    Some((leg.parse().ok()?, field.to_owned()))
}

impl LegSettings {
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

    /// Lists the leg's properties. `joints` is how many the chain has, and `bones` names the choices.
    pub fn describe(
        &self,
        leg: usize,
        joints: usize,
        bones: &GString,
        list: &mut Vec<PropertyInfo>,
    ) {
        let (mut current, mut default) = (self.clone(), Self::default());
        let mut add = |name: &str, hint: PropertyHint, hint_string: &GString, is_shown: bool| {
            let (Some(value), Some(default)) =
                (current.field(name).map(|field| field.read()), default.field(name))
            else {
                return;
            };
            let mut usage =
                if is_shown { PropertyUsageFlags::EDITOR } else { PropertyUsageFlags::NONE };
            // A limit on a joint that the chain lacks for now is hidden, and still kept.
            if value != default.read() {
                usage |= PropertyUsageFlags::STORAGE;
            }
            list.push(PropertyInfo {
                variant_type: value.get_type(),
                class_name: StringName::default(),
                property_name: format!("legs/{leg}/{name}").as_str().into(),
                hint_info: PropertyHintInfo { hint, hint_string: hint_string.clone() },
                usage,
            });
        };
        let (none, spatial, angle) =
            (GString::new(), GString::from("Node3D"), GString::from(ANGLE));
        add("root_bone", PropertyHint::ENUM_SUGGESTION, bones, true);
        add("tip_bone", PropertyHint::ENUM_SUGGESTION, bones, true);
        add("tip_offset", PropertyHint::NONE, &none, true);
        add("foot_bone", PropertyHint::ENUM_SUGGESTION, bones, true);
        add("flat_foot", PropertyHint::NONE, &none, true);
        add("target", PropertyHint::NODE_PATH_VALID_TYPES, &spatial, true);
        add("knee_direction", PropertyHint::NONE, &none, self.knee_target.is_empty());
        add("knee_target", PropertyHint::NODE_PATH_VALID_TYPES, &spatial, true);
        add("limits/max_swing", PropertyHint::RANGE, &angle, true);
        for joint in 1..MAX_SEGMENTS {
            for end in ["min", "max"] {
                add(
                    &format!("limits/joint_{joint}_{end}"),
                    PropertyHint::RANGE,
                    &angle,
                    joint <= joints,
                );
            }
        }
    }
}
