//! What the user can tell the rigger.

use crate::bridge::convert::ToGlam;
use crate::bridge::list::List;
use glam::Vec3;
use godot::builtin::AnyDictionary;
use godot::prelude::*;
use skitter_motion::rig::MAX_LEGS;

/// A dictionary argument, typed or not, that may be left out.
#[derive(Clone, Debug)]
pub struct Given(pub AnyDictionary);

impl Default for Given {
    fn default() -> Self {
        Self(VarDictionary::new().upcast_any_dictionary())
    }
}

impl GodotConvert for Given {
    type Via = AnyDictionary;

    fn godot_shape() -> godot::meta::shape::GodotShape {
        VarDictionary::godot_shape()
    }
}

impl ToGodot for Given {
    type Pass = godot::meta::conv::ByValue;

    fn to_godot(&self) -> AnyDictionary {
        self.0.clone()
    }
}

impl FromGodot for Given {
    fn try_from_godot(given: AnyDictionary) -> Result<Self, ConvertError> {
        Ok(Self(given))
    }
}

// SAFETY: gdext asks that a default is never changed, since all calls share it. This is only read.
unsafe impl godot::meta::GodotImmutable for Given {}

/// What moves the creature.
#[derive(Clone, Default)]
pub enum Carrier {
    #[default]
    Crawler,
    CharacterBody,
    Own(Gd<Node3D>),
}

#[derive(Clone, Default)]
pub struct Options {
    pub legs: Option<usize>,
    /// In the model's own axes.
    pub forward: Option<Vec3>,
    pub leg_bones: Vec<GString>,
    pub carrier: Carrier,
}

impl Options {
    pub fn parse(given: &AnyDictionary) -> Result<Self, String> {
        let mut options = Self::default();
        for (key, value) in given.iter_shared() {
            let wrong = |wanted: &str| format!("the option `{key}` is {value}. Give it {wanted}.");
            match key.to_string().as_str() {
                "legs" => {
                    let is_number =
                        matches!(value.get_type(), VariantType::INT | VariantType::FLOAT);
                    let count = value.try_to_relaxed::<f64>().ok().filter(|it| {
                        is_number
                            && it.fract() == 0.0
                            && *it != 1.0
                            && (0.0..=MAX_LEGS as f64).contains(it)
                    });
                    options.legs = Some(
                        count.ok_or_else(|| wrong(&format!("0 for a snake, or 2 to {MAX_LEGS}")))?
                            as usize,
                    );
                }
                "forward" => {
                    let forward = value
                        .try_to_relaxed::<Vector3>()
                        .ok()
                        .and_then(|it| it.glam().try_normalize());
                    options.forward = Some(forward.ok_or_else(|| {
                        wrong("a Vector3 in the model's axes, such as Vector3.BACK")
                    })?);
                }
                "leg_bones" => {
                    let names =
                        value.try_to::<PackedStringArray>().map(|names| names.to_vec()).ok();
                    let names =
                        names.or_else(|| value.try_to::<List<GString>>().ok()?.entries().collect());
                    options.leg_bones = names
                        .ok_or_else(|| wrong("an array with the name of a bone of each leg"))?;
                }
                "carrier" => {
                    let own = value.try_to::<Gd<Node3D>>().ok().map(Carrier::Own);
                    options.carrier = match value.to_string().as_str() {
                        "crawler" => Carrier::Crawler,
                        "character_body" => Carrier::CharacterBody,
                        _ => {
                            own.ok_or_else(|| wrong("\"crawler\", \"character_body\" or a Node3D"))?
                        }
                    };
                }
                _ => {
                    return Err(format!(
                        "there is no option `{key}`. Use `legs`, `forward`, `leg_bones` or `carrier`."
                    ));
                }
            }
        }
        Ok(options)
    }
}
