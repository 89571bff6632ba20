//! What the user can tell Rig Shooter.

use godot::builtin::{AnyArray, AnyDictionary};
use godot::prelude::*;
use skitter_motion::clip_set::{Candidate, Stated};

/// What is left out is found.
#[derive(Clone, Default)]
pub struct ShooterOptions {
    /// Anything that holds clips.
    pub clips: Variant,
    /// The names of clips.
    pub idle: Option<String>,
    pub crouch: Option<String>,
    pub air: Option<String>,
    pub gaits: Option<Vec<String>>,
}

impl ShooterOptions {
    /// Reads a script's dictionary, or says what is wrong with it.
    pub fn parse(given: &AnyDictionary) -> Result<Self, String> {
        let mut options = Self::default();
        for (key, value) in given.iter_shared() {
            let wrong = |wanted: &str| format!("the option `{key}` is {value}. Give it {wanted}.");
            let name = || name_in(&value).ok_or_else(|| wrong("the name of a clip")).map(Some);
            match key.to_string().as_str() {
                "clips" => options.clips = value.clone(),
                "idle" => options.idle = name()?,
                "crouch" => options.crouch = name()?,
                "air" => options.air = name()?,
                "gaits" => {
                    options.gaits =
                        Some(names_in(&value).ok_or_else(|| wrong("an array of clips' names"))?);
                }
                _ => {
                    return Err(format!(
                        "there is no option `{key}`. Use `clips`, `idle`, `crouch`, `air` or `gaits`."
                    ));
                }
            }
        }
        Ok(options)
    }

    /// Looks up the clips that are named.
    pub fn stated(&self, candidates: &[Candidate]) -> Result<Stated, String> {
        let find = |name: &String| {
            candidates.iter().position(|it| it.clip.name == *name).ok_or_else(|| {
                let names: Vec<_> = candidates.iter().map(|it| it.clip.name.as_str()).collect();
                format!("an option names the clip \"{name}\", which it does not have. Choose from {names:?}.")
            })
        };
        let find_gait = |name: &String| {
            let index = find(name)?;
            candidates[index].motion.gait.map(|_| index).ok_or_else(|| {
                format!("the feet of \"{name}\" do not take turns to carry it one way. Take it out of `gaits`.")
            })
        };
        let gaits = self.gaits.as_ref().map(|names| names.iter().map(find_gait).collect());
        Ok(Stated {
            idle: self.idle.as_ref().map(find).transpose()?,
            crouch: self.crouch.as_ref().map(find).transpose()?,
            air: self.air.as_ref().map(find).transpose()?,
            gaits: gaits.transpose()?,
        })
    }
}

fn name_in(value: &Variant) -> Option<String> {
    matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME)
        .then(|| value.to_string())
}

fn names_in(value: &Variant) -> Option<Vec<String>> {
    if let Ok(names) = value.try_to::<PackedStringArray>() {
        return Some(names.as_slice().iter().map(GString::to_string).collect());
    }
    value.try_to::<AnyArray>().ok()?.iter_shared().map(|name| name_in(&name)).collect()
}
