//! The F1 pages. gdext makes them from doc comments, which the `legs/N/…` properties cannot have.

use godot::prelude::*;

const LEG_FIELDS: [(&str, &str, &str); 11] = [
    (
        "root_bone",
        "String",
        "The hip: the first bone of the leg. Every leg has the properties that this one has.",
    ),
    ("tip_bone", "String", "The last bone of the leg."),
    (
        "tip_offset",
        "Vector3",
        "The end of the leg in the tip bone's space, for rigs with no bone at the tip.",
    ),
    (
        "foot_bone",
        "String",
        "A bone outside the chain that is carried along with the last segment. Without a tip offset it marks the tip.",
    ),
    (
        "flat_foot",
        "bool",
        "If [code]true[/code], the last segment is a foot. It stands on the ground as it does at rest, and the heel lifts only when the leg runs out of reach. The leg needs three segments or more.",
    ),
    ("target", "NodePath", "A [StepTargetRay], to follow its foot, or any other [Node3D]."),
    (
        "knee_direction",
        "Vector3",
        "Where the knee points, in the skeleton's space. At zero it keeps to the rest pose, and a straight leg arches upward.",
    ),
    ("knee_target", "NodePath", "A node for the knee to point toward instead."),
    ("limits/max_swing", "float", "How far the first segment may turn from rest."),
    ("limits/joint_1_min", "float", "The least that a joint after the hip bends from straight."),
    ("limits/joint_1_max", "float", "The most that a joint after the hip bends from straight."),
];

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

fn pages() -> impl Iterator<Item = String> {
    let member = |(field, kind, help)| {
        format!(r#"<member name="legs/0/{field}" type="{kind}">{help}</member>"#)
    };
    let legs = LEG_FIELDS.map(member).concat() + "</members>";
    godot::docs::__gather_xml_docs().map(move |page| {
        if page.contains(r#"<class name="SpiderLegIK3D""#) {
            page.replace("</members>", &legs)
        } else {
            page
        }
    })
}

/// Replaces the page that gdext has loaded.
pub fn register() {
    for page in pages().filter(|page| page.contains(r#"<member name="legs/"#)) {
        // SAFETY: this runs on the main thread as the editor starts, and passes the text's own length.
        unsafe {
            godot::sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
                page.as_ptr().cast(),
                page.len() as i64,
            );
        }
    }
}
