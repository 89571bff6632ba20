//! The F1 pages. gdext makes them from doc comments, which properties like `legs/N/…` cannot have.

use crate::bridge::ticking::is_editor;
use crate::creature::LEG_FIELDS;
use crate::whole_body::EFFECTOR_FIELDS;
use godot::prelude::*;
use godot::sys::{self, GodotFfi};
use skitter_motion::rig::MAX_SEGMENTS;

/// The pages, for the tests and for the manual's class reference.
#[derive(GodotClass)]
#[class(no_init, tool, internal, base = Object)]
struct SkitterHelp;

#[godot_api]
impl SkitterHelp {
    #[func]
    fn pages() -> PackedStringArray {
        pages().map(|page| GString::from(&page)).collect()
    }
}

/// A property of the first entry of a list, such as `legs/0/root_bone`. It stands for every entry's.
struct ListedProperty {
    name: String,
    type_name: &'static str,
    help: String,
}

/// A class that has such a list.
struct ListedClass {
    name: &'static str,
    properties: Vec<ListedProperty>,
}

fn leg_properties() -> Vec<ListedProperty> {
    let mut properties = Vec::new();
    for (field, type_name, help) in LEG_FIELDS {
        properties.push(ListedProperty {
            name: format!("legs/0/{field}"),
            type_name,
            help: help.into(),
        });
    }
    for joint in 1..MAX_SEGMENTS {
        for (end, word) in [("min", "least"), ("max", "most")] {
            properties.push(ListedProperty {
                name: format!("legs/0/limits/joint_{joint}_{end}"),
                type_name: "float",
                help: format!("The {word} that a joint after the hip bends from straight."),
            });
        }
    }
    properties
}

fn effector_properties() -> Vec<ListedProperty> {
    let mut properties = Vec::new();
    for (field, type_name, help) in EFFECTOR_FIELDS {
        properties.push(ListedProperty {
            name: format!("effectors/0/{field}"),
            type_name,
            help: help.into(),
        });
    }
    properties
}

fn listed_classes() -> [ListedClass; 2] {
    [
        ListedClass { name: "SpiderLegIK3D", properties: leg_properties() },
        ListedClass { name: "SkitterFullBodyIK", properties: effector_properties() },
    ]
}

/// Every class's page as XML, with the listed properties added.
fn pages() -> impl Iterator<Item = String> {
    let classes = listed_classes();
    godot::docs::__gather_xml_docs().map(move |page| with_listed_properties(page, &classes))
}

fn with_listed_properties(page: String, classes: &[ListedClass]) -> String {
    let is_subject =
        |class: &&ListedClass| page.contains(&format!(r#"<class name="{}""#, class.name));
    let Some(class) = classes.iter().find(is_subject) else { return page };
    let mut members = String::new();
    for ListedProperty { name, type_name, help } in &class.properties {
        members += &format!(r#"<member name="{name}" type="{type_name}">{help}</member>"#);
    }
    page.replace("</members>", &(members + "</members>"))
}

/// Replaces the pages that gdext has loaded for the classes with listed properties.
pub fn register() {
    if !is_editor() {
        return;
    }
    for class in listed_classes() {
        for property in &class.properties {
            declare(class.name, &property.name, property.type_name);
        }
    }
    for page in pages().filter(|page| page.contains("/0/")) {
        // SAFETY: this runs on the main thread as the editor starts, and passes the text's own length.
        unsafe {
            godot::sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
                page.as_ptr().cast(),
                page.len() as i64,
            );
        }
    }
}

/// The editor keeps help only for properties that the class declares. These are never shown or stored.
fn declare(class: &str, name: &str, type_name: &str) {
    let kind = match type_name {
        "String" => VariantType::STRING,
        "Vector3" => VariantType::VECTOR3,
        "NodePath" => VariantType::NODE_PATH,
        "PackedStringArray" => VariantType::PACKED_STRING_ARRAY,
        "bool" => VariantType::BOOL,
        _ => VariantType::FLOAT,
    };
    let class = StringName::from(class);
    let name = StringName::from(name);
    let none = StringName::from("");
    let hint = GString::new();
    let info = sys::GDExtensionPropertyInfo {
        type_: kind.sys(),
        name: name.sys().cast_mut().cast(),
        class_name: none.sys().cast_mut().cast(),
        hint: 0,
        hint_string: hint.sys().cast_mut().cast(),
        usage: 0,
    };
    // SAFETY: the class is registered by now, and the engine copies the strings, which outlive the call.
    unsafe {
        let class = class.sys().cast();
        let none = none.sys().cast();
        sys::interface_fn!(classdb_register_extension_class_property)(
            sys::get_library(),
            class,
            &info,
            none,
            none,
        );
    }
}
