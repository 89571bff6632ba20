//! Sets the rate at which a character's clips play, and gives it back afterwards.

use godot::classes::{AnimationMixer, AnimationPlayer, AnimationTree};
use godot::prelude::*;

/// A rate is not written again until it has changed by this share.
const SAME_RATE: f32 = 0.004;

pub(super) struct Playback {
    mixer: Gd<AnimationMixer>,
    property: StringName,
    /// The game's own value of that, and the last that was written.
    own: f32,
    written: f32,
}

impl Playback {
    /// `None` if there is no rate to set: with an empty `path`, and under root motion, where the clip
    /// moves the character.
    pub fn find(
        from: &Node,
        path: &NodePath,
        time_scale: &GString,
    ) -> Result<Option<Self>, String> {
        if path.is_empty() {
            return Ok(None);
        }
        let mixer = from.try_get_node_as::<AnimationMixer>(path).ok_or(
            "`animation` does not lead to an AnimationPlayer or an AnimationTree. Point it at one, or clear it.",
        )?;
        if !mixer.get_root_motion_track().is_empty() {
            return Ok(None);
        }
        let property = match mixer.clone().try_cast::<AnimationPlayer>() {
            Ok(_) => "speed_scale".to_owned(),
            Err(_) => {
                let mut scales =
                    mixer.clone().try_cast().map(|tree| time_scales(&tree)).unwrap_or_default();
                scales.retain(|name| {
                    time_scale.is_empty() || *name == format!("parameters/{time_scale}/scale")
                });
                <[String; 1]>::try_from(scales).map(|[name]| name).map_err(|_| "`time_scale` does not name one TimeScale node of the AnimationTree, so only the stride is warped. Put one after the clips that travel, and name it.")?
            }
        };
        let own = mixer.get(&property).try_to_relaxed().unwrap_or(1.0);
        Ok(Some(Self { mixer, property: StringName::from(&property), own, written: own }))
    }

    pub fn is_valid(&self) -> bool {
        self.mixer.is_instance_valid()
    }

    /// Plays at `rate` times the game's own.
    pub fn set_rate(&mut self, rate: f32) {
        if (self.own * rate - self.written).abs() > SAME_RATE * self.written.abs() {
            self.write(rate);
        }
    }

    fn write(&mut self, rate: f32) {
        let found = self.mixer.get(&self.property).try_to_relaxed().unwrap_or(self.written);
        if found != self.written {
            self.own = found;
        }
        self.written = self.own * rate;
        self.mixer.set(&self.property, &self.written.to_variant());
    }
}

impl Drop for Playback {
    fn drop(&mut self) {
        if self.is_valid() && self.written != self.own {
            self.write(1.0);
        }
    }
}

/// The parameter of each TimeScale node in a tree.
pub fn time_scales(tree: &Gd<AnimationTree>) -> Vec<String> {
    let list = tree.get_property_list();
    let names = list.iter_shared().filter_map(|property| Some(property.get("name")?.to_string()));
    names.filter(|name| name.starts_with("parameters/") && name.ends_with("/scale")).collect()
}
