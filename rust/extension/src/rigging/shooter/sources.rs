//! Finds the clips in whatever the user has given, and puts them on a person's skeleton.

use crate::bridge::clips::{moved_bones, sample_whole};
use crate::bridge::convert::Placement;
use crate::bridge::convert::ToEngine;
use crate::bridge::convert::invert;
use crate::bridge::model::space_within;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::skeleton::main_skeleton;
use crate::rigging::analysis::skeleton_to_rig;
use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::{
    Animation, AnimationLibrary, AnimationMixer, ClassDb, DirAccess, FileAccess, PackedScene,
    ResourceLoader, Skeleton3D,
};
use godot::prelude::*;
use skitter_motion::clip_set::{Candidate, Humanoid, NotHumanoid, Retargeter};

/// The most clips that are taken besides the model's own.
const MAX_CLIPS: usize = 512;
/// The longest clip, in seconds.
const MAX_LENGTH: f32 = 120.0;
/// How deep arrays and dictionaries may be nested.
const MAX_DEPTH: usize = 4;
/// A clip with an exporter's name that is shorter than this is only a file's pose, in seconds.
const MIN_UNNAMED_LENGTH: f32 = 0.1;
/// The fraction of the bones that a clip moves which a skeleton must have, to be the clip's own.
const MIN_SHARED_BONES: f32 = 0.6;
/// Keys a second of a file that has not been imported.
const BAKE_RATE: f32 = 30.0;
/// The files that are taken from a folder.
const EXTENSIONS: [&str; 7] = ["fbx", "glb", "gltf", "blend", "dae", "res", "tres"];
/// What exporters call a clip. It is named for its file instead.
const EXPORTERS_NAMES: [&str; 5] =
    ["mixamo_com", "mixamo.com", "take 001", "unreal take", "armatureaction"];

const KINDS: &str = "Give it paths of files or folders, scenes, AnimationLibraries or Animations, alone or in an array.";

/// A model, read as a person.
pub struct Person {
    pub skeleton: Gd<Skeleton3D>,
    pub body: Humanoid,
}

impl Person {
    /// Its size is the one that it has in the parent of `model`.
    pub fn of(model: &Gd<Node3D>) -> Result<Self, String> {
        let skeleton = skeleton_to_rig(model)?;
        let within = space_within(&skeleton.clone().upcast(), model);
        let placement = Placement::of(model.get_transform() * within.engine());
        let even = placement.filter(Placement::is_even).zip(invert(&within));
        let (placement, into_skeleton) = even.ok_or("its skeleton's scale is zero, mirrored or not the same on all axes. Give the model and its armature one positive scale.")?;
        let origin = into_skeleton.translation.into();
        let body = Humanoid::new(&rig_of(&skeleton), origin, placement.scale.y).map_err(|why| match why {
            NotHumanoid::Legs => "it does not stand on two legs with knees and ankles. Give it a humanoid, or mark its legs with `SkitterRigger.correct`.",
            NotHumanoid::Arms => "it has no left and right hand on arms of two bones. Give it a humanoid, or name its hands' bones for what they are.",
        })?;
        Ok(Self { skeleton, body })
    }
}

/// A clip as the user has it.
pub struct SourceClip {
    pub name: String,
    pub animation: Gd<Animation>,
    /// The index of the model that it came in, if it did.
    model: Option<usize>,
}

/// The clips that were given, and the models that came with them.
#[derive(Default)]
pub struct Sources {
    clips: Vec<SourceClip>,
    models: Vec<Person>,
    /// Scenes that were made only to be read.
    temporary: Vec<Gd<Node>>,
    /// What was left out, and why.
    pub problems: Vec<String>,
}

impl Drop for Sources {
    fn drop(&mut self) {
        self.temporary.drain(..).for_each(Gd::free);
    }
}

impl Sources {
    /// `given` is the option `clips`.
    pub fn read(given: &Variant) -> Result<Self, String> {
        let mut sources = Self::default();
        sources.add(given, None, 0)?;
        Ok(sources)
    }

    /// The clips of the mixers in a model, with the names that they have there.
    pub fn own_clips(model: &Node) -> Vec<SourceClip> {
        let mut clips: Vec<SourceClip> = Vec::new();
        for mixer in descendants_of::<AnimationMixer>(model) {
            for name in mixer.get_animation_list().as_slice() {
                let is_new = clips.iter().all(|clip| *name != clip.name.as_str());
                if let Some(animation) = mixer.get_animation(&StringName::from(name))
                    && is_new
                    && is_motion(&name.to_string(), &animation)
                {
                    clips.push(SourceClip { name: name.to_string(), animation, model: None });
                }
            }
        }
        clips
    }

    /// Each clip that could be used, with its motion on `target`. The rest are added to `problems`.
    pub fn retarget(&mut self, target: &Person) -> Vec<(SourceClip, Candidate)> {
        let mut retargeted = Vec::new();
        for clip in std::mem::take(&mut self.clips) {
            match self.candidate(&clip, target) {
                Ok(candidate) => retargeted.push((clip, candidate)),
                Err(why) => {
                    self.problems.push(format!("the clip \"{}\" is left out: {why}", clip.name))
                }
            }
        }
        retargeted
    }

    fn candidate(&self, clip: &SourceClip, target: &Person) -> Result<Candidate, String> {
        const UNUSABLE: &str =
            "it turns no bone, or has keys that are not finite. Export it again.";
        if clip.animation.get_length() > MAX_LENGTH {
            return Err(format!("it is longer than {MAX_LENGTH} s. Cut it into shorter ones."));
        }
        let bones = moved_bones(&clip.animation);
        let fits = |person: &&Person| {
            let shared = bones.iter().filter(|bone| person.skeleton.find_bone(*bone) >= 0).count();
            shared as f32 >= MIN_SHARED_BONES * bones.len() as f32
        };
        let came_with = clip.model.map(|index| &self.models[index]);
        let source = came_with.or_else(|| self.models.iter().find(fits));
        let played_on = source.or(Some(target).filter(fits)).ok_or(
            "it is for other bones, and has no skeleton with it. Import its file as a scene, or add the model that it was made for to `clips`.",
        )?;
        let sampled = sample_whole(
            &clip.name,
            &clip.animation,
            &played_on.skeleton,
            &played_on.body.from_skeleton,
        );
        let mut sampled = sampled.ok_or(UNUSABLE)?;
        if let Some(source) = source {
            sampled = Retargeter::new(&source.body, &target.body).clip(&sampled);
        }
        Ok(Candidate::new(sampled, &target.body, false).ok_or(UNUSABLE)?)
    }

    /// `name` is what the user has called it.
    fn add(&mut self, given: &Variant, name: Option<&str>, depth: usize) -> Result<(), String> {
        if depth > MAX_DEPTH || self.clips.len() > MAX_CLIPS {
            return Err(format!(
                "`clips` has over {MAX_CLIPS} clips, or holds itself. Give it fewer."
            ));
        }
        match given.get_type() {
            VariantType::NIL if depth == 0 => Ok(()),
            VariantType::STRING | VariantType::STRING_NAME => {
                self.add_path(&given.stringify(), name)
            }
            VariantType::PACKED_STRING_ARRAY => {
                let paths: PackedStringArray = given.to();
                paths.as_slice().iter().try_for_each(|path| self.add_path(path, name))
            }
            VariantType::ARRAY => {
                let list: AnyArray = given.to();
                list.iter_shared().try_for_each(|entry| self.add(&entry, name, depth + 1))
            }
            VariantType::DICTIONARY => {
                let named: AnyDictionary = given.to();
                let mut entries = named.iter_shared();
                entries.try_for_each(|(key, entry)| {
                    self.add(&entry, Some(&key.to_string()), depth + 1)
                })
            }
            _ => {
                let is_taken = given.try_to().is_ok_and(|object| self.add_object(object, name));
                is_taken.then_some(()).ok_or_else(|| format!("`clips` has {given} in it. {KINDS}"))
            }
        }
    }

    fn add_path(&mut self, path: &GString, name: Option<&str>) -> Result<(), String> {
        let is_imported = path.begins_with("res://") || path.begins_with("uid://");
        if path.is_empty() || !DirAccess::dir_exists_absolute(path) {
            let loaded = load_file(path).ok_or_else(|| {
                format!("\"{path}\" in `clips` cannot be loaded. Check the path, and that the file has been imported.")
            })?;
            let is_taken = self.add_file(loaded, path, name);
            return is_taken
                .then_some(())
                .ok_or_else(|| format!("\"{path}\" in `clips` holds no clips. {KINDS}"));
        }
        // An exported game has only the imported files, which `DirAccess` does not list.
        let mut files = if is_imported {
            ResourceLoader::singleton().list_directory(path)
        } else {
            DirAccess::get_files_at(path)
        };
        files.sort();
        let is_wanted = |file: &&GString| {
            EXTENSIONS.contains(&file.get_extension().to_lower().to_string().as_str())
        };
        let before = self.clips.len();
        for file in files.as_slice().iter().filter(is_wanted) {
            let file = path.path_join(file);
            if let Some(loaded) = load_file(&file) {
                self.add_file(loaded, &file, None);
            }
        }
        if self.clips.len() == before && self.problems.is_empty() {
            return Err(format!(
                "the folder \"{path}\" in `clips` has no clips. Give it one with FBX or glTF files of a humanoid."
            ));
        }
        Ok(())
    }

    fn add_file(&mut self, loaded: Gd<Object>, path: &GString, name: Option<&str>) -> bool {
        match loaded.try_cast::<Node>() {
            Ok(scene) => {
                self.temporary.push(scene.clone());
                self.add_scene(&scene, &stem_of(path), name)
            }
            Err(resource) => self.add_object(resource, name),
        }
    }

    /// Returns whether it is of a kind that holds clips.
    fn add_object(&mut self, object: Gd<Object>, name: Option<&str>) -> bool {
        if let Ok(scene) = object.clone().try_cast::<Node>() {
            let path = scene.get_scene_file_path();
            let stem = if path.is_empty() { scene.get_name().to_string() } else { stem_of(&path) };
            return self.add_scene(&scene, &stem, name);
        }
        let Ok(resource) = object.try_cast::<Resource>() else { return false };
        let path = resource.get_path();
        if let Ok(packed) = resource.clone().try_cast::<PackedScene>() {
            let scene = packed.can_instantiate().then(|| packed.instantiate()).flatten();
            return scene.is_some_and(|scene| self.add_file(scene.upcast(), &path, name));
        }
        let clip = |name: String, animation| SourceClip { name, animation, model: None };
        let clips = if let Ok(library) = resource.clone().try_cast::<AnimationLibrary>() {
            let list = library.get_animation_list();
            let found =
                |name: StringName| Some(clip(name.to_string(), library.get_animation(&name)?));
            list.iter_shared().filter_map(found).collect()
        } else if let Ok(animation) = resource.try_cast::<Animation>() {
            vec![clip(animation.get_name().to_string(), animation)]
        } else {
            return false;
        };
        self.add_clips(clips, &stem_of(&path), name);
        true
    }

    fn add_scene(&mut self, scene: &Gd<Node>, stem: &str, name: Option<&str>) -> bool {
        let model = scene.clone().try_cast::<Node3D>().ok();
        let Some(model) = model.filter(|model| main_skeleton(model).is_some()) else {
            let is_animated = !descendants_of::<AnimationMixer>(scene).is_empty();
            if is_animated {
                self.problems.push(format!("the clips of \"{stem}\" are left out: it has no Skeleton3D. Export it with its skin, or as FBX."));
            }
            return is_animated;
        };
        match Person::of(&model) {
            Ok(person) => {
                let mut clips = Self::own_clips(scene);
                for clip in &mut clips {
                    clip.model = Some(self.models.len());
                }
                self.models.push(person);
                self.add_clips(clips, stem, name);
            }
            Err(why) => self.problems.push(format!("the clips of \"{stem}\" are left out: {why}")),
        }
        true
    }

    /// Adds the clips of one file, each with a name of its own.
    fn add_clips(&mut self, mut clips: Vec<SourceClip>, stem: &str, name: Option<&str>) {
        clips.retain(|clip| is_motion(&clip.name, &clip.animation));
        let is_alone = clips.len() == 1;
        for mut clip in clips {
            let wanted = match name {
                Some(name) if is_alone => name,
                _ if is_exporters(&clip.name) && !stem.is_empty() => stem,
                _ => clip.name.rsplit('|').next().unwrap_or_default(),
            };
            let wanted = legal_name(wanted);
            let numbered = (2..).map(|number| format!("{wanted}_{number}"));
            let mut names = std::iter::once(wanted.clone()).chain(numbered);
            let is_free = |name: &String| self.clips.iter().all(|other| other.name != *name);
            clip.name = names.find(is_free).unwrap_or_default();
            self.clips.push(clip);
        }
    }
}

/// A name that an `AnimationLibrary` takes.
pub fn legal_name(name: &str) -> String {
    if name.is_empty() { "clip".into() } else { name.replace(['/', ':', ',', '['], "_") }
}

fn is_exporters(name: &str) -> bool {
    name.is_empty() || EXPORTERS_NAMES.iter().any(|word| name.to_lowercase().contains(word))
}

/// Whether a clip is more than the pose that a file was saved in.
fn is_motion(name: &str, clip: &Gd<Animation>) -> bool {
    let is_pose = is_exporters(name) && clip.get_length() < MIN_UNNAMED_LENGTH;
    name != "RESET" && !is_pose && !moved_bones(clip).is_empty()
}

/// A file's name without its extension, or without the part that names a resource inside it.
fn stem_of(path: &GString) -> String {
    let path = path.to_string();
    GString::from(path.split("::").next().unwrap_or_default()).get_file().get_basename().to_string()
}

/// A resource, or for an FBX or glTF file that has not been imported, a scene that must be freed.
fn load_file(path: &GString) -> Option<Gd<Object>> {
    if ResourceLoader::singleton().exists(path) {
        return ResourceLoader::singleton().load(path).map(Gd::upcast);
    }
    let format = match path.get_extension().to_lower().to_string().as_str() {
        "fbx" => "FBX",
        "glb" | "gltf" => "GLTF",
        _ => return None,
    };
    // By name, since an export template may have been built without these classes.
    let make = |class: String| {
        let classes = ClassDb::singleton();
        classes
            .class_exists(&class)
            .then(|| classes.instantiate(&class).try_to::<Gd<RefCounted>>().ok())?
    };
    let mut document =
        make(format!("{format}Document")).filter(|_| FileAccess::file_exists(path))?;
    let state = make(format!("{format}State"))?;
    if document.call("append_from_file", vslice![path.clone(), state]).booleanize() {
        return None;
    }
    // By default this drops a track that holds a bone still, even away from its rest pose.
    let removes_still_tracks = false;
    let arguments = vslice![state, BAKE_RATE, false, removes_still_tracks];
    document.call("generate_scene", arguments).try_to().ok()
}
