//! Converts between the engine's variants and the planner's values.

use godot::prelude::*;
use skitter_htn::Value;

/// The text of a `String` or a `StringName`.
pub fn text_of(variant: &Variant) -> Option<String> {
    matches!(variant.get_type(), VariantType::STRING | VariantType::STRING_NAME)
        .then(|| variant.stringify().to_string())
}

/// The value of a bool, a number or text.
pub fn value_of(variant: &Variant) -> Option<Value> {
    match variant.get_type() {
        VariantType::BOOL => variant.try_to().ok().map(Value::Bool),
        VariantType::INT => variant.try_to().ok().map(Value::Int),
        VariantType::FLOAT => variant.try_to().ok().map(Value::Float),
        _ => text_of(variant).map(|name| name.as_str().into()),
    }
}

/// A value as scripts get it. A name is a `StringName`.
pub fn variant_of(value: &Value) -> Variant {
    match value {
        Value::Bool(value) => value.to_variant(),
        Value::Int(value) => value.to_variant(),
        Value::Float(value) => value.to_variant(),
        Value::Name(name) => StringName::from(&**name).to_variant(),
    }
}

/// A variant's type, as GDScript spells it.
pub fn type_of(variant: &Variant) -> GString {
    godot::global::type_string(variant.get_type().ord.into())
}
