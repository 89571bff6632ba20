//! What a creature has been told to do besides walking: a posture, and clips of its own.
//!
//! This outlasts a teleport, which starts its gait afresh.

use crate::base::math::smoothstep;
use crate::base::plausible::Plausible;
use crate::locomote::gait::natural::{Posture, Resting};
use crate::solve::body::{ActionClip, BodyPart, BodyParts};
use arrayvec::ArrayVec;
use std::sync::Arc;

/// The most actions at a time: one, and those that are still fading out under it.
pub(super) const MAX_ACTIONS: usize = 3;
/// Seconds in which an action hands its legs to the gait once the creature walks, and takes them back.
const FOOTING_TIME: f32 = 0.2;
/// The longest that a fade or an action takes, in seconds.
pub const MAX_ACTION_TIME: f32 = 60.0;

/// How an action is to be played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActionSettings {
    pub parts: BodyParts,
    /// Seconds in which it fades in, and out again.
    pub fade_time: f32,
    /// Whether it keeps its last pose until it is stopped.
    pub holds: bool,
}

/// A clip that is being played.
#[derive(Clone, Debug)]
pub(super) struct Action {
    pub name: String,
    /// `None` after a snapshot has been read, until the clip has been found again.
    pub clip: Option<Arc<ActionClip>>,
    pub settings: ActionSettings,
    /// Seconds into the clip.
    pub time: f32,
    /// How far it has faded in, from 0 to 1.
    pub fade: f32,
    /// How far it has the legs, from 0 to 1.
    pub footing: f32,
    /// Whether its end has been reported.
    pub is_finished: bool,
    /// Whether it is fading out.
    pub is_stopped: bool,
}

impl PartialEq for Action {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.settings == other.settings
            && [self.time, self.fade, self.footing] == [other.time, other.fade, other.footing]
            && [self.is_finished, self.is_stopped] == [other.is_finished, other.is_stopped]
    }
}

impl Action {
    pub fn weight(&self) -> f32 {
        smoothstep(0.0, 1.0, self.fade)
    }

    pub fn leg_weight(&self) -> f32 {
        self.weight() * smoothstep(0.0, 1.0, self.footing)
    }
}

/// Something that a game may be waiting for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConductEvent<'a> {
    PostureReached(Posture),
    /// The clip with this name has ended, or has been stopped or replaced.
    ActionFinished(&'a str),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conduct {
    pub(super) resting: Resting,
    /// Whether the posture that is wanted has yet to be reported as reached.
    pub(super) is_posture_pending: bool,
    /// The newest is last.
    pub(super) actions: ArrayVec<Action, MAX_ACTIONS>,
}

impl Conduct {
    /// The posture that it is in, or on its way to.
    pub fn posture(&self) -> Posture {
        self.resting.wanted
    }

    pub fn set_posture(&mut self, posture: Posture) {
        self.resting.wanted = posture;
        self.is_posture_pending = true;
    }

    /// Whether its root is kept where it is: by a posture, or by an action that holds the legs.
    pub fn holds_root(&self) -> bool {
        let holds_legs = |it: &Action| {
            it.settings.holds && it.settings.parts.has(BodyPart::Legs) && !it.is_stopped
        };
        self.resting.holds_root() || self.actions.iter().any(holds_legs)
    }

    /// Whether anything is under way that has an end to report.
    pub fn is_busy(&self) -> bool {
        self.is_posture_pending || !self.resting.is_reached() || !self.actions.is_empty()
    }

    /// Starts a clip, over any that is playing. Returns the name of an action that this has cut off
    /// before its end could be reported.
    pub fn play(&mut self, clip: Arc<ActionClip>, settings: ActionSettings) -> Option<String> {
        self.stop();
        let dropped = self.actions.is_full().then(|| self.actions.remove(0));
        self.actions.push(Action {
            name: clip.name.clone(),
            clip: Some(clip),
            settings,
            time: 0.0,
            fade: 0.0,
            footing: 1.0,
            is_finished: false,
            is_stopped: false,
        });
        dropped.filter(|action| !action.is_finished).map(|action| action.name)
    }

    /// Fades out whatever is playing.
    pub fn stop(&mut self) {
        for action in &mut self.actions {
            action.is_stopped = true;
        }
    }

    /// The name of the clip that is playing, or that holds its last pose.
    pub fn action(&self) -> Option<&str> {
        self.actions.last().filter(|action| !action.is_stopped).map(|action| action.name.as_str())
    }

    /// Gives each action its clip anew, after a restore or a change of the creature's build. One for
    /// which `find` has none is stopped.
    pub fn bind_clips(&mut self, mut find: impl FnMut(&str) -> Option<Arc<ActionClip>>) {
        for action in &mut self.actions {
            action.clip = find(&action.name);
        }
    }

    /// Reports what has happened since this was last called.
    pub fn take_events(&mut self, mut report: impl FnMut(ConductEvent)) {
        if self.is_posture_pending && self.resting.is_reached() {
            self.is_posture_pending = false;
            report(ConductEvent::PostureReached(self.resting.wanted));
        }
        for action in self.actions.iter_mut().filter(|action| !action.is_finished) {
            let is_at_end = |clip: &Arc<ActionClip>| !clip.loops && action.time >= clip.duration;
            if action.is_stopped || action.clip.as_ref().is_some_and(is_at_end) {
                action.is_finished = true;
                report(ConductEvent::ActionFinished(&action.name));
            }
        }
        self.actions.retain(|action| !action.is_stopped || action.fade > 0.0);
    }

    /// Moves its actions on by `delta` seconds. `is_walking` says that the gait needs the legs.
    pub(super) fn advance_actions(&mut self, is_walking: bool, delta: f32) {
        // One that is replaced stays whole until the new one covers it, or the gait would show between.
        let covering = self.actions.last().filter(|it| !it.is_stopped && it.fade < 1.0);
        let covered_parts = covering.map_or(0, |action| action.settings.parts.0);
        for action in &mut self.actions {
            let Some(clip) = &action.clip else {
                action.is_stopped = true;
                action.fade = 0.0;
                continue;
            };
            let is_new = action.time == 0.0 && action.fade == 0.0;
            action.time += delta;
            if clip.loops {
                action.time %= clip.duration;
            } else if action.time >= clip.duration {
                action.time = clip.duration;
                action.is_stopped |= !action.settings.holds;
            }
            let step = delta / action.settings.fade_time.max(1e-6);
            if !action.is_stopped {
                action.fade = (action.fade + step).min(1.0);
            } else if action.settings.parts.0 & !covered_parts != 0 {
                action.fade = (action.fade - step).max(0.0);
            }
            let footing_step = if is_new { 1.0 } else { delta / FOOTING_TIME };
            let change = if is_walking { -footing_step } else { footing_step };
            action.footing = (action.footing + change).clamp(0.0, 1.0);
        }
    }
}

impl Plausible for Conduct {
    fn is_plausible(&self) -> bool {
        let is_sound = |action: &Action| {
            let times = [action.time, action.settings.fade_time];
            times.iter().all(|time| (0.0..=MAX_ACTION_TIME).contains(time))
                && [action.fade, action.footing].iter().all(|weight| (0.0..=1.0).contains(weight))
        };
        self.resting.is_plausible() && self.actions.iter().all(is_sound)
    }
}
