//! Holds the addon, which is built for Godot 4.6, to the API file of 4.7.

use gdextension_api::{version_4_6, version_4_7};
use serde::Deserialize;
use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;
use std::{fs, iter};

/// Godot keeps these for older extensions, but its API file lists no method that has no successor.
const UNLISTED: [&str; 2] = [
    "AudioEffectSpectrumAnalyzer.set_tap_back_pos",
    "AudioEffectSpectrumAnalyzer.get_tap_back_pos",
];

static OLD: LazyLock<Api> = LazyLock::new(|| Api::read(&version_4_6::load_extension_api_json()));
static NEW: LazyLock<Api> = LazyLock::new(|| Api::read(&version_4_7::load_extension_api_json()));

#[derive(Default, Deserialize)]
#[serde(default)]
struct Class {
    name: String,
    inherits: String,
    methods: Vec<Member>,
    properties: Vec<Member>,
    signals: Vec<Member>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Member {
    name: String,
    /// Of a method's signature.
    hash: u64,
    hash_compatibility: Vec<u64>,
}

struct Api(HashMap<String, Class>);

impl Api {
    fn read(json: &str) -> Self {
        #[derive(Deserialize)]
        struct File {
            classes: Vec<Class>,
            builtin_classes: Vec<Class>,
            utility_functions: Vec<Member>,
        }
        let file: File = serde_json::from_str(json).unwrap();
        let methods = file.utility_functions;
        let global = Class { name: "@GlobalScope".into(), methods, ..Class::default() };
        let classes = file.classes.into_iter().chain(file.builtin_classes).chain([global]);
        Self(classes.map(|class| (class.name.clone(), class)).collect())
    }

    fn lineage(&self, class: &str) -> impl Iterator<Item = &Class> {
        iter::successors(self.0.get(class), |class| self.0.get(&class.inherits))
    }

    fn has_member(&self, class: &str, name: &str) -> bool {
        let lists = self.lineage(class).flat_map(|it| [&it.methods, &it.properties, &it.signals]);
        lists.flatten().any(|member| member.name == name)
    }
}

/// The text of every file under this folder of the checkout whose name ends so.
fn texts(folder: &Path, ending: &str) -> String {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder));
    let text = |entry: std::io::Result<fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => texts(&path, ending),
        path if path.to_string_lossy().ends_with(ending) => fs::read_to_string(path).unwrap(),
        _ => String::new(),
    };
    entries.unwrap().map(text).collect()
}

fn first_word(text: &str) -> &str {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap()
}

/// gdext looks up every method as the library loads, so those that we never call matter too.
#[test]
fn every_engine_method_keeps_its_signature() {
    let mut lost = Vec::new();
    for class in OLD.0.values() {
        for old in &class.methods {
            let is_kept = NEW.lineage(&class.name).flat_map(|it| &it.methods).any(|new| {
                new.name == old.name
                    && (new.hash == old.hash || new.hash_compatibility.contains(&old.hash))
            });
            lost.extend((!is_kept).then(|| format!("{}.{}", class.name, old.name)));
        }
    }
    assert_eq!(lost, UNLISTED);
}

#[test]
fn no_engine_class_has_the_name_of_one_of_ours() {
    let source = texts(Path::new("rust/extension/src"), ".rs");
    let declarations = source.split("#[class(").skip(1);
    let ours: Vec<_> =
        declarations.map(|it| first_word(it.split_once("struct ").unwrap().1)).collect();
    assert!(ours.contains(&"LookAt") && ours.contains(&"SkitterHelp"), "{ours:?}");
    for name in ours {
        assert!(!NEW.0.contains_key(name), "Godot has a class called {name}");
    }
}

#[test]
fn no_base_class_has_gained_a_member_that_we_have_released() {
    let released = texts(Path::new("godot_project/tests/promises"), "api.txt");
    let bases: HashMap<_, _> =
        released.lines().filter_map(|it| it.split_once(" extends ")).collect();
    assert_eq!(bases["BodyAligner"], "SkeletonModifier3D");
    for (class, member) in released.lines().filter_map(|line| line.split_once('.')) {
        let (base, name) = (bases[class], first_word(member));
        let is_gained = NEW.has_member(base, name) && !OLD.has_member(base, name);
        assert!(!is_gained, "{class}.{name} clashes with a member of {base}");
    }
}
