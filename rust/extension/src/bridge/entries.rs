//! Properties that belong to the entries of a list, such as `legs/2/target`.

use godot::prelude::*;
use godot::register::info::{PropertyHintInfo, PropertyInfo, PropertyUsageFlags};

/// The range hint for an angle of up to half a turn.
pub const ANGLE: &str = "0,180,0.1,radians_as_degrees";

/// One setting, whatever its type.
pub trait Field {
    /// Its value.
    fn read(&self) -> Variant;
    /// Returns false, changing nothing, for a value of the wrong type.
    fn write(&mut self, value: &Variant) -> bool;
}

impl<T: ToGodot + FromGodot> Field for T {
    fn read(&self) -> Variant {
        self.to_variant()
    }

    fn write(&mut self, value: &Variant) -> bool {
        let Ok(value) = value.try_to_relaxed() else { return false };
        *self = value;
        true
    }
}

/// Splits a property that starts with `prefix` into its entry and the rest.
pub fn parse(property: &StringName, prefix: &str) -> Option<(usize, String)> {
    let property = property.to_string();
    let (entry, field) = property.strip_prefix(prefix)?.split_once('/')?;
    Some((entry.parse().ok()?, field.to_owned()))
}

/// A property that is stored unless it has its default.
pub fn describe(
    name: &str,
    (value, default): (&Variant, &Variant),
    hint_info: PropertyHintInfo,
    is_shown: bool,
) -> PropertyInfo {
    let mut usage = if is_shown { PropertyUsageFlags::EDITOR } else { PropertyUsageFlags::NONE };
    if value != default {
        usage |= PropertyUsageFlags::STORAGE;
    }
    PropertyInfo {
        variant_type: value.get_type(),
        class_name: StringName::default(),
        property_name: name.into(),
        hint_info,
        usage,
    }
}
