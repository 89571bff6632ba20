//! Sets the rate at which a character's clips play, and restores the game's own rate afterwards.

use godot::classes::{AnimationMixer, AnimationPlayer, AnimationTree};
use godot::prelude::*;

/// A rate is not written again until it has changed by this fraction.
const RATE_TOLERANCE: f32 = 0.004;

/// The rate of one mixer. Dropping this restores it.
pub(super) struct PlaybackRate {
    mixer: Gd<AnimationMixer>,
    /// The mixer's property that holds its rate.
    property: StringName,
    /// The value that the game has given that property.
    game_rate: f32,
    /// The value that was last written to it.
    written_rate: f32,
}

impl PlaybackRate {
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
        let property = rate_property(&mixer, time_scale)?;
        let game_rate = mixer.get(&property).try_to_relaxed().unwrap_or(1.0);
        Ok(Some(Self {
            mixer,
            property: StringName::from(&property),
            game_rate,
            written_rate: game_rate,
        }))
    }

    /// False once the mixer has been freed.
    pub fn is_valid(&self) -> bool {
        self.mixer.is_instance_valid()
    }

    /// Plays at `rate` times the game's own.
    pub fn set_rate(&mut self, rate: f32) {
        if (self.game_rate * rate - self.written_rate).abs()
            > RATE_TOLERANCE * self.written_rate.abs()
        {
            self.write(rate);
        }
    }

    fn write(&mut self, rate: f32) {
        let current = self.mixer.get(&self.property).try_to_relaxed().unwrap_or(self.written_rate);
        // Any other value than the last one written is a new rate from the game.
        if current != self.written_rate {
            self.game_rate = current;
        }
        self.written_rate = self.game_rate * rate;
        self.mixer.set(&self.property, &self.written_rate.to_variant());
    }
}

impl Drop for PlaybackRate {
    fn drop(&mut self) {
        if self.is_valid() && self.written_rate != self.game_rate {
            self.write(1.0);
        }
    }
}

/// The property that sets a mixer's rate. For a tree, `time_scale` may be empty if it has only one.
fn rate_property(mixer: &Gd<AnimationMixer>, time_scale: &GString) -> Result<String, &'static str> {
    if mixer.clone().try_cast::<AnimationPlayer>().is_ok() {
        return Ok("speed_scale".to_owned());
    }
    let mut names = mixer.clone().try_cast().map(|tree| time_scales(&tree)).unwrap_or_default();
    if !time_scale.is_empty() {
        let chosen = format!("parameters/{time_scale}/scale");
        names.retain(|name| *name == chosen);
    }
    if names.len() != 1 {
        return Err(
            "`time_scale` does not name one TimeScale node of the AnimationTree, so only the stride is warped. Put one after the clips that travel, and name it.",
        );
    }
    Ok(names.remove(0))
}

/// The parameter of each TimeScale node in a tree.
pub fn time_scales(tree: &Gd<AnimationTree>) -> Vec<String> {
    let list = tree.get_property_list();
    let names = list.iter_shared().filter_map(|property| Some(property.get("name")?.to_string()));
    names.filter(|name| name.starts_with("parameters/") && name.ends_with("/scale")).collect()
}
