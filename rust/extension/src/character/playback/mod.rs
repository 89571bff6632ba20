//! Plays a character's clips: tells what they are, times those that travel, and notices cuts.
//!
//! The stride advances the mixer in place of the engine. So the rate that it gives a clip lasts only
//! for that one call, and nothing of it is left in the game's player, tree or clips.

mod known_clip;
mod player;
mod retiming;
mod tree;
mod tree_shape;
mod tree_walk;

use super::legs::CharacterLegs;
use godot::classes::animation_mixer::AnimationCallbackModeProcess as CallbackMode;
use godot::classes::{AnimationMixer, AnimationPlayer, AnimationTree, Skeleton3D};
use godot::prelude::*;
use known_clip::ClipShelf;
use player::PlayerClips;
use skitter_motion::solve::grounding::ClipBlend;
use tree::TreeClips;

const NO_MIXER: &str = "`animation` does not lead to an AnimationPlayer or an AnimationTree. Point it at one, or clear it.";
const NO_TIME_SCALE: &str = "`time_scale` does not name a TimeScale node of the AnimationTree, so every clip that travels is retimed. Correct it, or clear it.";

/// Frames between looks at those of the mixer's settings that seldom change.
const AUDIT_INTERVAL: u8 = 16;

/// The callback in which a mixer is advanced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callback {
    Idle,
    Physics,
    /// The game advances it, so its clips are only watched.
    Manual,
}

/// What one advance of a mixer may do.
#[derive(Clone, Copy)]
struct Step {
    delta: f64,
    /// For the clips that travel. `None` under root motion, where the clip moves the character.
    rate: Option<f32>,
}

/// What the clips have done in one frame.
pub(super) struct Played<'a> {
    /// `None` if nothing is known of them.
    pub clips: Option<ClipBlend>,
    /// Whether the pose may have jumped.
    pub is_cut: bool,
    /// The only bones that the clips rotate, if that is known.
    pub moving_bones: Option<&'a [usize]>,
}

enum Source {
    Player(PlayerClips),
    Tree(TreeClips),
}

/// One mixer. Dropping this gives it back to the engine.
pub(super) struct Playback {
    mixer: Gd<AnimationMixer>,
    source: Source,
    shelf: ClipShelf,
    callback: Callback,
    has_root_motion: bool,
    /// Whether the engine has been stopped from advancing it.
    is_taken: bool,
    frame_count: u8,
}

impl Playback {
    /// `None` for an empty `path`.
    pub fn find_mixer(from: &Node, path: &NodePath) -> Result<Option<Gd<AnimationMixer>>, String> {
        if path.is_empty() {
            return Ok(None);
        }
        let mixer = from.try_get_node_as::<AnimationMixer>(path);
        let is_known = |it: &Gd<AnimationMixer>| {
            it.is_class("AnimationPlayer") || it.is_class("AnimationTree")
        };
        mixer.filter(is_known).map(Some).ok_or_else(|| NO_MIXER.to_owned())
    }

    /// What is wrong with `time_scale`, for this mixer.
    pub fn time_scale_problem(mixer: &Gd<AnimationMixer>, time_scale: &GString) -> Option<String> {
        let is_named = !time_scale.is_empty() && mixer.is_class("AnimationTree");
        let is_missing = is_named && mixer.get(&format!("parameters/{time_scale}/scale")).is_nil();
        is_missing.then(|| NO_TIME_SCALE.to_owned())
    }

    pub fn new(
        mixer: Gd<AnimationMixer>,
        time_scale: &GString,
        skeleton: &Gd<Skeleton3D>,
        legs: &CharacterLegs,
    ) -> Option<Self> {
        let source = match mixer.clone().try_cast::<AnimationPlayer>() {
            Ok(player) => Source::Player(PlayerClips::new(player)),
            Err(other) => {
                let tree = other.try_cast::<AnimationTree>().ok()?;
                let is_sound = Self::time_scale_problem(&mixer, time_scale).is_none();
                let time_scale = if is_sound { time_scale.to_string() } else { String::new() };
                let thigh = skeleton.get_bone_name(legs.ground.legs[0].limb.joints[0] as i32);
                Source::Tree(TreeClips::new(tree, time_scale, thigh))
            }
        };
        Some(Self {
            shelf: ClipShelf::new(&mixer, skeleton, legs),
            callback: callback_of(&mixer),
            has_root_motion: !mixer.get_root_motion_track().is_empty(),
            mixer,
            source,
            is_taken: false,
            frame_count: 0,
        })
    }

    pub fn mixer(&self) -> &Gd<AnimationMixer> {
        &self.mixer
    }

    pub fn callback(&self) -> Callback {
        self.callback
    }

    /// False once the mixer has been freed, or has been set up in another way.
    pub fn is_current(&mut self) -> bool {
        self.frame_count = self.frame_count.wrapping_add(1);
        let is_audit = self.frame_count.is_multiple_of(AUDIT_INTERVAL);
        self.mixer.is_instance_valid()
            && (!is_audit
                || self.callback == callback_of(&self.mixer)
                    && self.has_root_motion != self.mixer.get_root_motion_track().is_empty())
    }

    /// Advances the mixer, with its travelling clips at `rate`. It may run the game's scripts.
    pub fn advance(&mut self, stride: &Gd<Node>, delta: f64, rate: f32) {
        let mixer = &mut self.mixer;
        if !(mixer.is_instance_valid() && mixer.is_active()) {
            return self.release();
        }
        if !(mixer.is_inside_tree() && mixer.can_process()) {
            return;
        }
        if is_engine_advancing(mixer, self.callback) {
            set_engine_advancing(mixer, self.callback, false);
            self.is_taken = true;
            let has_advanced = stride.is_greater_than(&*mixer);
            if has_advanced {
                return;
            }
        }
        // What the engine was not advancing has stopped, or is another stride's.
        if !self.is_taken {
            return;
        }
        let step = Step { delta, rate: (!self.has_root_motion).then_some(rate) };
        match &mut self.source {
            Source::Player(player) if player.is_playing() => player.advance(step, &mut self.shelf),
            Source::Player(_) => self.is_taken = false,
            Source::Tree(tree) => tree.advance(step, &mut self.shelf),
        }
    }

    /// Lets the engine advance the mixer, until [`Self::advance`] is next called.
    pub fn release(&mut self) {
        if std::mem::take(&mut self.is_taken) && self.mixer.is_instance_valid() {
            let is_running = match &self.source {
                Source::Player(player) => player.is_playing(),
                Source::Tree(_) => true,
            };
            let callback = callback_of(&self.mixer);
            let is_advancing = is_running && self.mixer.is_active();
            set_engine_advancing(&mut self.mixer, callback, is_advancing);
        }
    }

    /// Call once in each drawn frame, after the mixer has posed the bones.
    pub fn played(&mut self, delta: f64) -> Played<'_> {
        let is_watched = !self.is_taken;
        let mut played = match &mut self.source {
            Source::Player(player) => player.played(&mut self.shelf),
            Source::Tree(tree) => {
                if is_watched {
                    tree.watch(delta, &mut self.shelf);
                }
                tree.played()
            }
        };
        // Something else may advance it at any rate, so its speed is measured from the feet.
        if is_watched && let Some(clips) = &mut played.clips {
            clips.forget_speed();
        }
        played
    }
}

impl Drop for Playback {
    fn drop(&mut self) {
        self.release();
    }
}

fn callback_of(mixer: &AnimationMixer) -> Callback {
    match mixer.get_callback_mode_process() {
        CallbackMode::IDLE => Callback::Idle,
        CallbackMode::PHYSICS => Callback::Physics,
        _ => Callback::Manual,
    }
}

fn is_engine_advancing(mixer: &AnimationMixer, callback: Callback) -> bool {
    match callback {
        Callback::Idle => mixer.is_processing_internal(),
        Callback::Physics => mixer.is_physics_processing_internal(),
        Callback::Manual => false,
    }
}

/// The internal process is no stored property, so a copy or a saved scene knows nothing of this.
fn set_engine_advancing(mixer: &mut Gd<AnimationMixer>, callback: Callback, is_on: bool) {
    match callback {
        Callback::Idle => mixer.set_process_internal(is_on),
        Callback::Physics => mixer.set_physics_process_internal(is_on),
        Callback::Manual => {}
    }
}
