//! The F1 pages. gdext makes them from doc comments, which properties like `legs/N/…` cannot have.

use crate::bridge::ticking::is_editor;
use crate::creature::LEG_FIELDS;
use crate::whole_body::EFFECTOR_FIELDS;
use godot::prelude::*;
use godot::sys::{self, GodotFfi};
use skitter_motion::ik::MAX_SEGMENTS;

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

/// The name, type and help of each of the first leg's properties, which stand for every leg's.
fn leg_properties() -> impl Iterator<Item = (String, &'static str, String)> {
    let limit = |joint: usize, end: &str, word: &str| {
        let help = format!("The {word} that a joint after the hip bends from straight.");
        (format!("legs/0/limits/joint_{joint}_{end}"), "float", help)
    };
    let limits =
        (1..MAX_SEGMENTS).flat_map(move |it| [limit(it, "min", "least"), limit(it, "max", "most")]);
    let fields =
        LEG_FIELDS.map(|(field, kind, help)| (format!("legs/0/{field}"), kind, help.into()));
    fields.into_iter().chain(limits)
}

/// The same for every class that has such a list.
fn listed_properties() -> [(&'static str, Vec<(String, &'static str, String)>); 2] {
    let effector =
        |(field, kind, help): (&str, _, &str)| (format!("effectors/0/{field}"), kind, help.into());
    [
        ("SpiderLegIK3D", leg_properties().collect()),
        ("SkitterFullBodyIK", EFFECTOR_FIELDS.map(effector).into()),
    ]
}

fn pages() -> impl Iterator<Item = String> {
    let member = |(name, kind, help): &(String, &str, String)| {
        format!(r#"<member name="{name}" type="{kind}">{help}</member>"#)
    };
    let listed = listed_properties();
    godot::docs::__gather_xml_docs().map(move |page| {
        match listed.iter().find(|(class, _)| page.contains(&format!(r#"<class name="{class}""#))) {
            Some((_, own)) => page.replace(
                "</members>",
                &(own.iter().map(member).collect::<String>() + "</members>"),
            ),
            None => page,
        }
    })
}

/// Replaces the page that gdext has loaded.
pub fn register() {
    if !is_editor() {
        return;
    }
    for (class, properties) in listed_properties() {
        properties.iter().for_each(|(name, kind, _)| declare(class, name, kind));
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
fn declare(class: &str, name: &str, kind: &str) {
    let kind = match kind {
        "String" => VariantType::STRING,
        "Vector3" => VariantType::VECTOR3,
        "NodePath" => VariantType::NODE_PATH,
        "PackedStringArray" => VariantType::PACKED_STRING_ARRAY,
        "bool" => VariantType::BOOL,
        _ => VariantType::FLOAT,
    };
    let [class, name, none] = [class, name, ""].map(StringName::from);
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
        let (class, none) = (class.sys().cast(), none.sys().cast());
        sys::interface_fn!(classdb_register_extension_class_property)(
            sys::get_library(),
            class,
            &info,
            none,
            none,
        );
    }
}
