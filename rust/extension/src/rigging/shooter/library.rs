//! Makes the library of a shooter's clips, from the model's own and those that were given.

use super::options::ShooterOptions;
use super::sources::{Person, SourceClip, Sources, legal_name};
use super::writing::ClipWriter;
use crate::bridge::clips::sample_whole;
use crate::bridge::convert::ToEngine;
use crate::shooter::animator::PATH_KEY;
use godot::classes::animation::LoopMode;
use godot::classes::{Animation, AnimationLibrary};
use godot::prelude::*;
use skitter_motion::clip_set::{Action, Candidate, ClipSet, Looped};

/// A model's own clips that are longer than this are not looked at, in seconds. They can still be played.
const MAX_OWN_LENGTH: f32 = 30.0;

pub struct ShooterClips {
    pub set: ClipSet,
    pub library: Gd<AnimationLibrary>,
    /// The names of the clips whose last frame is kept.
    pub held: PackedStringArray,
    /// What was left out, and why.
    pub problems: Vec<String>,
}

impl ShooterClips {
    pub fn new(
        model: &Node,
        writer: &ClipWriter,
        options: &ShooterOptions,
    ) -> Result<Self, String> {
        let person = writer.person;
        let mut sources = Sources::read(&options.clips)?;
        let mut found = sources.retarget(person);
        for own in Sources::own_clips(model) {
            if found.iter().all(|(given, _)| given.name != own.name)
                && let Some(candidate) = own_candidate(&own, person)
            {
                found.push((own, candidate));
            }
        }
        let (originals, candidates): (Vec<SourceClip>, Vec<Candidate>) = found.into_iter().unzip();
        let set = ClipSet::new(&candidates, &options.stated(&candidates)?, &person.body);

        let mut library = AnimationLibrary::new_gd();
        // Calls and sounds lead to nodes of the clip's own model, so only this model's are kept.
        let own_animation = |name: &str| {
            let mut all = originals.iter().zip(&candidates);
            all.find(|(clip, it)| it.is_own && clip.name == name).map(|(clip, _)| &clip.animation)
        };
        for Looped { clip, .. } in set.loops() {
            let animation = writer.write(clip, true, own_animation(&clip.name));
            library.add_animation(&legal_name(&clip.name), &animation);
        }
        for action in &set.actions {
            let original = &originals[action.candidate].animation;
            let is_own = candidates[action.candidate].is_own;
            // The model's own clip serves as it is, unless its travel has been taken out.
            if !is_own || !action.path.is_empty() {
                let animation = write_action(writer, action, original, is_own);
                library.add_animation(&legal_name(&action.clip.name), &animation);
            }
        }
        let held = set.actions.iter().filter(|it| it.holds).map(|it| GString::from(&it.clip.name));
        let held = held.collect();
        Ok(Self { set, library, held, problems: std::mem::take(&mut sources.problems) })
    }
}

/// The given clips on a person's skeleton, and otherwise as they were. The second is what was left out.
pub fn retargeted(
    writer: &ClipWriter,
    clips: &Variant,
) -> Result<(Gd<AnimationLibrary>, Vec<String>), String> {
    let mut sources = Sources::read(clips)?;
    let mut library = AnimationLibrary::new_gd();
    for (original, candidate) in sources.retarget(writer.person) {
        let mut animation = writer.write(&candidate.clip, false, None);
        animation.set_loop_mode(original.animation.get_loop_mode());
        library.add_animation(&original.name, &animation);
    }
    Ok((library, std::mem::take(&mut sources.problems)))
}

fn own_candidate(own: &SourceClip, person: &Person) -> Option<Candidate> {
    let animation = Some(&own.animation).filter(|it| it.get_length() <= MAX_OWN_LENGTH)?;
    let clip = sample_whole(&own.name, animation, &person.skeleton, &person.body.from_skeleton)?;
    Candidate::new(clip, &person.body, true)
}

fn write_action(
    writer: &ClipWriter,
    action: &Action,
    original: &Gd<Animation>,
    is_own: bool,
) -> Gd<Animation> {
    let loops = action.loops || original.get_loop_mode() != LoopMode::NONE;
    let mut animation = writer.write(&action.clip, loops, is_own.then_some(original));
    if !action.path.is_empty() {
        let path: PackedVector3Array = action.path.iter().map(|point| point.engine()).collect();
        animation.set_meta(PATH_KEY, &path.to_variant());
    }
    animation
}
