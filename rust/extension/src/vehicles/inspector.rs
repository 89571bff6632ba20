//! Keeps properties that do nothing out of the inspector.

use godot::register::info::{PropertyInfo, PropertyUsageFlags};

/// Hides a property if it has one of these names. It is still saved.
pub(super) fn hide(property: &mut PropertyInfo, names: &[&str]) {
    if names.iter().any(|&name| property.property_name == name) {
        property.usage = PropertyUsageFlags::NO_EDITOR;
    }
}
