//! What the user can tell the rigger.

use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::list::List;
use crate::bridge::skeleton::{ancestry, find_bone};
use glam::Vec3;
use godot::builtin::AnyDictionary;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::analyse::{BodyPart, Hints, StatedPart};
use skitter_motion::rig::{BodyType, MAX_LEGS};

/// A dictionary argument, typed or not, that may be left out.
#[derive(Clone, Debug)]
pub struct OptionsArgument(pub AnyDictionary);

impl Default for OptionsArgument {
    fn default() -> Self {
        Self(VarDictionary::new().upcast_any_dictionary())
    }
}

impl GodotConvert for OptionsArgument {
    type Via = AnyDictionary;

    fn godot_shape() -> godot::meta::shape::GodotShape {
        VarDictionary::godot_shape()
    }
}

impl ToGodot for OptionsArgument {
    type Pass = godot::meta::conv::ByValue;

    fn to_godot(&self) -> AnyDictionary {
        self.0.clone()
    }
}

impl FromGodot for OptionsArgument {
    fn try_from_godot(given: AnyDictionary) -> Result<Self, ConvertError> {
        Ok(Self(given))
    }
}

// SAFETY: gdext asks that a default is never changed, since all calls share it. This is only read.
unsafe impl godot::meta::GodotImmutable for OptionsArgument {}

/// What moves the creature.
#[derive(Clone, Default)]
pub enum Carrier {
    /// A new `SurfaceCrawler3D`.
    #[default]
    Crawler,
    /// A new `CharacterBody3D`, with a fitted collider.
    CharacterBody,
    /// A node of the user's.
    Own(Gd<Node3D>),
}

/// That a bone is on a part.
#[derive(Clone)]
pub struct PartStatement {
    pub bone: GString,
    /// `None` takes back what was said of it before.
    pub part: Option<BodyPart>,
}

/// The options for rigging a walker. What is left out is found.
#[derive(Clone, Default)]
pub struct Options {
    pub build: Option<BodyType>,
    /// The number of legs.
    pub legs: Option<usize>,
    /// In the model's own axes.
    pub forward: Option<Vec3>,
    /// The name of a bone of each leg.
    pub leg_bones: Vec<GString>,
    pub parts: Vec<PartStatement>,
    pub carrier: Carrier,
    /// The names of the options that are given as `null`, which takes back what was said before.
    pub withdrawn: Vec<String>,
}

impl Options {
    /// Reads a script's dictionary, or says what is wrong with it.
    pub fn parse(given: &AnyDictionary) -> Result<Self, String> {
        let mut options = Self::default();
        for (key, value) in given.iter_shared() {
            let wrong = |wanted: &str| format!("the option `{key}` is {value}. Give it {wanted}.");
            match key.to_string().as_str() {
                name @ ("build" | "legs" | "forward" | "leg_bones") if value.is_nil() => {
                    options.withdrawn.push(name.into());
                }
                "build" => {
                    let wanted = "\"upright\", \"sprawling\", \"long\", \"swimming\" or \"flying\"";
                    let build = BodyType::ALL.into_iter().find(|it| it.name() == word_of(&value));
                    options.build = Some(build.ok_or_else(|| wrong(wanted))?);
                }
                "parts" => {
                    let wanted = "a dictionary from bones' names to \"leg\", \"arm\", \"wing\", \"fin\", \"tail\", \"head\" or \"other\"";
                    options.parts = parse_parts(&value).ok_or_else(|| wrong(wanted))?;
                }
                "legs" => {
                    let wanted = format!("0 for a snake, or 2 to {MAX_LEGS}");
                    options.legs = Some(parse_leg_count(&value).ok_or_else(|| wrong(&wanted))?);
                }
                "forward" => {
                    let wanted = "a Vector3 in the model's axes, such as Vector3.BACK";
                    options.forward = Some(parse_direction(&value).ok_or_else(|| wrong(wanted))?);
                }
                "leg_bones" => {
                    let wanted = "an array with the name of a bone of each leg";
                    options.leg_bones = parse_names(&value).ok_or_else(|| wrong(wanted))?;
                }
                "carrier" => {
                    let wanted = "\"crawler\", \"character_body\" or a Node3D";
                    options.carrier = parse_carrier(&value).ok_or_else(|| wrong(wanted))?;
                }
                _ => {
                    return Err(format!(
                        "there is no option `{key}`. Use `build`, `legs`, `forward`, `leg_bones`, `parts` or `carrier`."
                    ));
                }
            }
        }
        if let Some(count) = options.legs
            && ![0, count].contains(&options.leg_bones.len())
        {
            return Err(format!(
                "the option `legs` is {count}, and `leg_bones` lists {}. Make them agree, or leave one out.",
                options.leg_bones.len()
            ));
        }
        Ok(options)
    }

    /// Those that a `SkitterRig` has kept, without any bones that the model has lost since.
    pub fn saved(kept: &VarDictionary, skeleton: &Skeleton3D) -> Self {
        let mut options = Self::parse(&kept.clone().upcast_any_dictionary()).unwrap_or_default();
        options.leg_bones.retain(|bone| skeleton.find_bone(bone) >= 0);
        options.parts.retain(|stated| skeleton.find_bone(&stated.bone) >= 0);
        options
    }

    /// What is said of the model, for a `SkitterRig` to keep.
    pub fn to_dictionary(&self) -> VarDictionary {
        let mut kept = VarDictionary::new();
        if let Some(build) = self.build {
            kept.set("build", build.name());
        }
        if let Some(legs) = self.legs {
            kept.set("legs", legs as i64);
        }
        if let Some(forward) = self.forward {
            kept.set("forward", forward.engine());
        }
        if !self.leg_bones.is_empty() {
            kept.set("leg_bones", &PackedStringArray::from(&self.leg_bones[..]));
        }
        let mut parts = VarDictionary::new();
        for stated in &self.parts {
            parts.set(&stated.bone, stated.part.map_or("", BodyPart::name));
        }
        if !parts.is_empty() {
            kept.set("parts", &parts);
        }
        kept
    }

    pub fn states_nothing(&self) -> bool {
        self.to_dictionary().is_empty() && self.withdrawn.is_empty()
    }

    /// These with `newer` added. What was said before gives way where it could contradict that:
    ///
    /// - A new number of legs, a new list of them, or a build with none replaces all that was said of legs.
    /// - A new part replaces what was said of the bones above and below it, and any other head or tail.
    /// - New legs replace a build that does not walk.
    pub fn corrected(mut self, newer: &Self, skeleton: &Skeleton3D) -> Self {
        for name in &newer.withdrawn {
            match name.as_str() {
                "build" => self.build = None,
                "legs" => self.legs = None,
                "forward" => self.forward = None,
                _ => self.leg_bones.clear(),
            }
        }
        let is_leg = |stated: &PartStatement| stated.part == Some(BodyPart::Leg);
        let adds_legs = newer.legs.is_some_and(|count| count > 0)
            || !newer.leg_bones.is_empty()
            || newer.parts.iter().any(is_leg);
        let takes_all_legs = newer.build.is_some_and(|build| !build.walks());
        if takes_all_legs || newer.legs.is_some() || !newer.leg_bones.is_empty() {
            self.legs = newer.legs;
            self.leg_bones.clone_from(&newer.leg_bones);
            self.parts.retain(|stated| !is_leg(stated));
        } else if !newer.parts.is_empty() {
            // One more leg or one fewer is no longer the number or the list that was given.
            let listed = self.leg_bones.drain(..);
            self.parts.extend(listed.map(|bone| PartStatement { bone, part: Some(BodyPart::Leg) }));
            self.legs = None;
        }
        let is_on = |bone: &GString, top: &GString| {
            let top = skeleton.find_bone(top);
            let bone = skeleton.find_bone(bone);
            bone >= 0 && ancestry(skeleton, bone).any(|above| above == top)
        };
        let legs =
            newer.leg_bones.iter().map(|bone| PartStatement { bone: bone.clone(), part: None });
        for new in legs.chain(newer.parts.iter().cloned()) {
            let is_single = matches!(new.part, Some(BodyPart::Head | BodyPart::Tail));
            self.parts.retain(|old| {
                let is_related = is_on(&old.bone, &new.bone) || is_on(&new.bone, &old.bone);
                let is_replaced = is_single && old.part == new.part;
                !is_related && !is_replaced
            });
        }
        self.parts.extend(newer.parts.iter().filter(|stated| stated.part.is_some()).cloned());
        self.build = newer.build.or(self.build.filter(|build| build.walks() || !adds_legs));
        self.forward = newer.forward.or(self.forward);
        self
    }

    /// The same for the analyser, or which bone is not in the skeleton.
    pub fn hints(&self, skeleton: &Skeleton3D) -> Result<Hints, String> {
        let mut hints = Hints {
            build: self.build,
            leg_count: self.legs,
            forward: self.forward,
            ..Hints::default()
        };
        for name in &self.leg_bones {
            hints.leg_bones.push(find_bone(skeleton, "leg_bones", name)? as usize);
        }
        for stated in &self.parts {
            let bone = find_bone(skeleton, "parts", &stated.bone)? as usize;
            hints.parts.extend(stated.part.map(|part| StatedPart { bone, part }));
        }
        Ok(hints)
    }
}

/// A word as people type it, in any case and with stray spaces.
fn word_of(value: &Variant) -> String {
    value.to_string().trim().to_lowercase()
}

fn parse_parts(value: &Variant) -> Option<Vec<PartStatement>> {
    let mut parts = Vec::new();
    for (bone, word) in value.try_to::<AnyDictionary>().ok()?.iter_shared() {
        let part = BodyPart::ALL.into_iter().find(|part| part.name() == word_of(&word));
        if part.is_none() && !word.is_nil() && !word_of(&word).is_empty() {
            return None;
        }
        parts.push(PartStatement { bone: bone.stringify(), part });
    }
    Some(parts)
}

fn parse_leg_count(value: &Variant) -> Option<usize> {
    let is_number = matches!(value.get_type(), VariantType::INT | VariantType::FLOAT);
    let count = value.try_to_relaxed::<f64>().ok()?;
    let is_in_range = count != 1.0 && (0.0..=MAX_LEGS as f64).contains(&count);
    (is_number && count.fract() == 0.0 && is_in_range).then_some(count as usize)
}

fn parse_direction(value: &Variant) -> Option<Vec3> {
    value.try_to_relaxed::<Vector3>().ok()?.glam().try_normalize()
}

fn parse_names(value: &Variant) -> Option<Vec<GString>> {
    match value.try_to::<PackedStringArray>() {
        Ok(names) => Some(names.to_vec()),
        Err(_) => value.try_to::<List<GString>>().ok()?.entries().collect(),
    }
}

fn parse_carrier(value: &Variant) -> Option<Carrier> {
    match value.to_string().as_str() {
        "crawler" => Some(Carrier::Crawler),
        "character_body" => Some(Carrier::CharacterBody),
        _ => value.try_to::<Gd<Node3D>>().ok().map(Carrier::Own),
    }
}
