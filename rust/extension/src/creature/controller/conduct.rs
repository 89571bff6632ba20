//! Postures and actions: what a game asks of a creature besides walking, and the signals for those.

use super::LegGaitController;
use crate::bridge::clips::{clip_names, find_clip, sampled};
use crate::bridge::node_ref::{descendants_of, parent_of};
use crate::bridge::report::flush;
use crate::bridge::ticking::Emission;
use crate::creature::roles::serving_controller;
use godot::classes::animation::LoopMode;
use godot::classes::{AnimationMixer, Skeleton3D};
use godot::prelude::*;
use skitter_motion::creature::{ActionSettings, Conduct, ConductEvent, HoldTimer, MAX_ACTION_TIME};
use skitter_motion::locomote::gait::natural::Posture;
use skitter_motion::solve::body::{ActionClip, BodyPart, BodyParts};
use std::sync::Arc;

const NOT_UPRIGHT: &str = "`set_posture` needs upright legs on the Natural schedule, and did nothing. Rig an upright model with Rig Walker.";
const NO_BODY: &str = "`play_action` needs a SkitterBody on the skeleton that has the legs, and did nothing. Add one, and give it `spine_bones`.";
/// The most clips that a message lists.
const MAX_LISTED_CLIPS: usize = 12;

impl LegGaitController {
    pub(super) fn take_posture(&mut self, name: &StringName) {
        self.measure();
        let name = name.to_string();
        let is_natural = self.state.lock().creature.build.shape().is_some();
        match Posture::ALL.into_iter().find(|posture| posture.name() == name) {
            None => {
                let known = quoted(Posture::ALL.map(Posture::name));
                self.reporter
                    .problem(&format!("there is no posture \"{name}\". Pass one of {known}."));
            }
            Some(Posture::Stand) if !is_natural => {}
            Some(_) if !is_natural && self.base().is_inside_tree() => {
                self.reporter.problem(NOT_UPRIGHT)
            }
            Some(posture) => self.change_conduct(|conduct| conduct.set_posture(posture)),
        }
        flush!(self);
    }

    /// Returns whether the clip has started.
    pub(super) fn start_action(
        &mut self,
        name: &StringName,
        parts: &PackedStringArray,
        fade_time: f32,
        holds: bool,
    ) -> bool {
        let outcome = parts_named(parts).and_then(|parts| {
            if !(0.0..=MAX_ACTION_TIME).contains(&fade_time) {
                return Err(format!("`play_action` was given a `fade_time` of {fade_time}, and did nothing. Pass 0 to {MAX_ACTION_TIME} seconds."));
            }
            if self.measure().is_none() {
                return Err("`play_action` was called outside the scene tree, and did nothing. Add the creature first.".into());
            }
            Ok((self.find_action(&name.to_string())?, ActionSettings { parts, fade_time, holds }))
        });
        let has_started = outcome.is_ok();
        match outcome {
            Ok((clip, settings)) => {
                if let Some(dropped) = self.change_conduct(|conduct| conduct.play(clip, settings)) {
                    self.conduct_signals.push(signal_for(ConductEvent::ActionFinished(&dropped)));
                }
            }
            Err(problem) => self.reporter.problem(&problem),
        }
        flush!(self);
        has_started
    }

    pub(super) fn change_conduct<T>(&mut self, change: impl FnOnce(&mut Conduct) -> T) -> T {
        self.hold_timer = HoldTimer::default();
        change(self.state.lock().creature.locomotion.conduct.get_or_insert_default())
    }

    /// Finds the clips of the actions that are playing again, after a restore or a change of the build.
    pub(super) fn bind_actions(&mut self) {
        let Some(mut conduct) = self.state.lock().creature.locomotion.conduct.take() else {
            return;
        };
        conduct.bind_clips(|name| self.find_action(name).ok());
        self.state.lock().creature.locomotion.conduct = Some(conduct);
    }

    /// One of the clips of its model, made ready for its body.
    fn find_action(&self, name: &str) -> Result<Arc<ActionClip>, String> {
        let body =
            self.wiring.body.as_ref().filter(|body| body.is_instance_valid()).ok_or(NO_BODY)?;
        let skeleton = parent_of::<Skeleton3D>(body).ok_or(NO_BODY)?;
        let rig = body.bind().joined_rig().ok_or(NO_BODY)?;
        let own = self.base().clone();
        let mut mixers = descendants_of::<AnimationMixer>(&self.creature_root());
        // A rider's clips are not the mount's.
        mixers.retain(|mixer| serving_controller(mixer).as_ref() == Some(&own));
        let Some(animation) = find_clip(&mixers, name) else {
            let names = clip_names(&mixers);
            let advice = match names.len() {
                0 => "Its model has none. Add an AnimationPlayer with the clip under the creature."
                    .into(),
                _ => format!("Pass one of {}.", quoted(names.iter().take(MAX_LISTED_CLIPS))),
            };
            return Err(format!("there is no clip \"{name}\" to play. {advice}"));
        };
        if animation.get_length() > MAX_ACTION_TIME {
            return Err(format!(
                "the clip \"{name}\" is over {MAX_ACTION_TIME} seconds long, and was not played. Cut it shorter."
            ));
        }
        let clip = sampled(name, &animation, &skeleton);
        let clip = clip.as_ref().as_ref().ok_or_else(|| format!("the clip \"{name}\" rotates no bone of the skeleton, and was not played. Choose one that was made for this model."))?;
        let mut action = self.state.lock().creature.build.action(&rig, clip).ok_or(NO_BODY)?;
        action.loops = animation.get_loop_mode() != LoopMode::NONE;
        Ok(Arc::new(action))
    }
}

pub(super) fn signal_for(event: ConductEvent) -> Emission {
    let (signal, name) = match event {
        ConductEvent::PostureReached(posture) => ("posture_reached", posture.name()),
        ConductEvent::ActionFinished(clip) => ("action_finished", clip),
    };
    Emission(signal.into(), vec![StringName::from(name).to_variant()])
}

/// With no names, that is all parts.
fn parts_named(names: &PackedStringArray) -> Result<BodyParts, String> {
    let part_named = |name: &GString| {
        BodyPart::ALL.into_iter().find(|part| *name == part.name()).ok_or_else(|| {
            let known = quoted(BodyPart::ALL.map(BodyPart::name));
            format!(
                "there is no part \"{name}\", so `play_action` did nothing. List any of {known}."
            )
        })
    };
    if names.is_empty() {
        Ok(BodyParts::ALL)
    } else {
        names.as_slice().iter().map(part_named).collect()
    }
}

fn quoted(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}
