//! The modifier that fits a character's clips to how it moves.

use super::binding::{RigBinding, skeleton_of};
use super::legs::CharacterLegs;
use super::order::next_modifier;
use super::playback::{Callback, Playback};
use super::transitions::Transitions;
use crate::bridge::checks;
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::children_of;
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::bridge::turn::{StackSeat, Turn, begin_turn};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use skitter_motion::solve::grounding::{
    GroundInput, GroundSettings, Grounder, Stride, StrideSettings, StrideWarp,
};
use skitter_motion::world::Plane;
use std::f32::consts::FRAC_PI_2;

/// Frames between searches for the mixer, while there is none.
const PLAYBACK_SEARCH_INTERVAL: u32 = 32;
/// Seconds.
const DEFAULT_TRANSITION_TIME: f32 = 0.3;

/// Fits a character's clips to the way that it really moves: at any speed, on any heading, on stairs and through jumps.
///
/// It learns each clip's footfalls, for two legs or four. Clips that loop and travel are retimed and kept in step, in blends too. Cuts between clips are smoothed. Feet are held still, and take steps as the character turns on the spot. A person leans into starts, stops and turns. Put a [FootGrounder] next after it for ground that is not level, and both before any aiming modifiers. [method SkitterRigger.rig_character] sets them up.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterStride {
    /// The [AnimationPlayer] or the [AnimationTree] that plays the clips. The stride advances it in place of the engine, and changes none of its settings. Without one, with root motion, or if your game advances it, only the stride's length and heading change.
    #[export(node_path = ("AnimationMixer"))]
    #[var(set)]
    animation: NodePath,
    /// If it names an [AnimationNodeTimeScale] of the tree, only clips that lead into that node are retimed. If it is empty, all that loop and travel are.
    #[export]
    #[var(set)]
    time_scale: GString,
    /// How much of a change of speed the stride's length takes, against the playback rate. A stride never grows so long that it would pull the pelvis down.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(StrideSettings::default().stride_share, 0.0..=1.0))]
    stride_share: Number,
    /// The most that a person's pelvis turns toward the way that they go. The spine turns the chest back.
    #[export(range = (0.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(StrideSettings::default().max_twist, 0.0..=FRAC_PI_2 + 1e-3))]
    max_twist: Number,
    /// The time in which the pose gets from one clip to the next, after a cut. At 0 it jumps.
    #[export(range = (0.0, 1.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(DEFAULT_TRANSITION_TIME, 0.0..=10.0))]
    transition_time: Number,
    /// How far a person leans into starts, stops and turns. 1 is as people do.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = Number::new(StrideSettings::default().lean, 0.0..=2.0))]
    lean: Number,
    /// How much of a take-off, a flight and a landing it poses, under a clip that stands or travels. Under any other, such as your own jump, it poses none.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(StrideSettings::default().jump_pose, 0.0..=1.0))]
    jump_pose: Number,

    pub(super) state: Stride,
    binding: RigBinding<CharacterLegs>,
    /// The next modifier, if that is a `FootGrounder`. Warping and grounding are one job, which it runs.
    grounder: Option<Gd<SkeletonModifier3D>>,
    /// What holds the feet on the model's own floor, while no `FootGrounder` does.
    flat_grounder: Option<Box<Grounder>>,
    playback: Option<Box<Playback>>,
    transitions: Transitions,
    /// The frames in which it has run since it was last restarted.
    frame_count: u32,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterStride {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        if is_editor() {
            return;
        }
        if is_on_main_thread(&mut self.reporter) {
            let _timer = Stage::Grounding.time();
            if let Err(problem) = self.run_frame(&turn, delta) {
                self.reporter.problem(&problem);
            }
        }
        flush!(self);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::READY | Node3DNotification::EXIT_TREE => {
                let node = self.base().clone().upcast();
                self.binding.notify(what, node);
                self.restart();
            }
            Node3DNotification::INTERNAL_PROCESS => {
                let delta = self.base().get_process_delta_time();
                self.advance_clips(delta);
            }
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                let delta = self.base().get_physics_process_delta_time();
                self.advance_clips(delta);
            }
            // The mixer may go on through a pause that stops the stride.
            Node3DNotification::PAUSED | Node3DNotification::DISABLED => {
                if let Some(playback) = &mut self.playback {
                    playback.release();
                }
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let legs = skeleton_of(&self.base())
            .filter(|_| self.next_grounder().is_none())
            .and_then(|skeleton| CharacterLegs::find(&skeleton, &PackedStringArray::new()).err());
        let playback = match Playback::find_mixer(&self.base(), &self.animation) {
            Ok(mixer) => mixer.and_then(|it| Playback::time_scale_problem(&it, &self.time_scale)),
            Err(problem) => Some(problem),
        };
        report::warnings(legs.into_iter().chain(playback).chain(self.placement_problems()))
    }
}

#[godot_api]
impl SkitterStride {
    /// Returns how fast the clip or the blend that is playing travels at your game's own rate, in m/s.
    #[func]
    fn get_clip_speed(&self) -> f32 {
        self.state.clip_speed()
    }

    /// Returns what your game's rate is multiplied by, for the clips that travel. It is negative while the character walks backward.
    #[func]
    fn get_rate(&self) -> f32 {
        self.state.rate()
    }

    /// Crouches for a jump, until the character leaves the ground or [param time] seconds have passed. Call it about 0.15 s before a jump, if your game knows of one so early.
    #[func]
    fn gather(&mut self, time: f32) {
        if self.reporter.finite("gather", time.is_finite()) {
            self.state.gather(time);
        }
        flush!(self);
    }

    /// Sets [member animation].
    #[func]
    fn set_animation(&mut self, path: NodePath) {
        self.animation = path;
        self.restart();
    }

    /// Sets [member time_scale].
    #[func]
    fn set_time_scale(&mut self, name: GString) {
        self.time_scale = name;
        self.restart();
    }
}

impl SkitterStride {
    pub(super) fn settings(&mut self) -> StrideSettings {
        let influence = self.base().get_influence();
        StrideSettings {
            stride_share: number!(self.stride_share),
            max_twist: number!(self.max_twist),
            lean: number!(self.lean),
            jump_pose: number!(self.jump_pose),
            influence: self.reporter.number("influence", influence, 0.0..=1.0, 1.0),
        }
    }

    fn advance_clips(&mut self, delta: f64) {
        let Some(mut playback) = self.playback.take() else { return };
        let node = self.base().clone().upcast::<Node>();
        // No notification comes when a modifier is made inactive.
        let is_active = self.base().is_active();
        let rate = if is_active { self.state.rate() } else { 1.0 };
        // The mixer runs the game's scripts, which may use this node.
        let reentrant = self.base_mut();
        playback.advance(&node, delta, rate);
        drop(reentrant);
        let has_restarted = self.frame_count == 0;
        if !is_active {
            self.restart();
        } else if !has_restarted && self.playback.is_none() {
            self.playback = Some(playback);
        }
    }

    /// Follows the clips, and poses the legs unless a `FootGrounder` will.
    fn run_frame(&mut self, turn: &Turn, delta: f64) -> Result<(), String> {
        if turn.is_rearranged || self.frame_count == 0 {
            self.grounder = self.next_grounder();
            for problem in self.placement_problems() {
                self.reporter.problem(&problem);
            }
        }
        let grounder = self.grounder.as_ref().filter(|it| it.is_instance_valid());
        let is_grounded = grounder.is_some_and(|it| it.is_active());
        if self.binding.is_stale() {
            self.bind();
        }
        if self.playback.take_if(|playback| !playback.is_current()).is_some() {
            self.frame_count = 0;
        }
        if self.playback.is_none() && self.frame_count.is_multiple_of(PLAYBACK_SEARCH_INTERVAL) {
            self.find_playback();
        }
        self.frame_count = self.frame_count.checked_add(1).unwrap_or(1);
        self.follow_clips(turn, delta);
        if is_grounded {
            self.flat_grounder = None;
            return Ok(());
        }
        self.pose_on_flat_ground(turn, delta as f32)
    }

    /// Finds the legs, which are those of its `FootGrounder` if it has one.
    fn bind(&mut self) {
        let grounder = self.grounder.as_ref().filter(|it| it.is_instance_valid());
        let feet = grounder.and_then(|it| it.get("foot_bones").try_to().ok()).unwrap_or_default();
        self.binding = RigBinding::new(&self.base(), |it| CharacterLegs::find(it, &feet));
        self.playback = None;
        self.frame_count = 0;
    }

    /// Tells the stride what is playing, and smooths any cut.
    fn follow_clips(&mut self, turn: &Turn, delta: f64) {
        let duration = number!(self.transition_time);
        let (Some(playback), Ok(bound)) = (&mut self.playback, self.binding.bound()) else {
            return self.state.set_clips(None);
        };
        let played = playback.played(delta);
        self.state.set_clips(played.clips);
        if played.is_cut {
            self.state.note_cut();
        }
        if self.transitions.advance(played.is_cut, duration, delta as f32) {
            // A pose that an earlier modifier has handed on would hide what is written.
            turn.shared().stack.borrow_mut().write();
        }
        self.transitions.apply(bound.skeleton, played.moving_bones);
    }

    fn pose_on_flat_ground(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        let mut settings = self.settings();
        // The engine blends what is posed here by the influence, so the warp must not do so too.
        settings.influence = if settings.influence > 0.0 { 1.0 } else { 0.0 };
        let grounder = self.flat_grounder.get_or_insert_default();
        let bound = self.binding.bound()?;
        let legs = bound.part;
        let placement = &legs.placement(bound.skeleton, false)?;
        let warp = StrideWarp { stride: &mut self.state, rig: &legs.stride, settings: &settings };
        let input = GroundInput { placement, stride: Some(warp) };
        let floor = &mut Plane(placement.model);
        bound.solve(turn, |pose| {
            grounder.solve(&legs.ground, input, &GroundSettings::default(), delta, floor, pose)
        })
    }

    fn find_playback(&mut self) {
        let found = Playback::find_mixer(&self.base(), &self.animation);
        let mixer = found.inspect_err(|problem| self.reporter.problem(problem)).ok().flatten();
        if let (Some(mixer), Ok(bound)) = (mixer, self.binding.bound()) {
            if let Some(problem) = Playback::time_scale_problem(&mixer, &self.time_scale) {
                self.reporter.problem(&problem);
            }
            self.playback =
                Playback::new(mixer, &self.time_scale, bound.skeleton, bound.part).map(Box::new);
            self.transitions = Transitions::new(&bound.rig.skeleton, bound.part.ground.pelvis);
        }
        self.choose_callback();
    }

    /// Has this node called when the engine would have advanced the mixer.
    fn choose_callback(&mut self) {
        let mixer = self.playback.as_ref().map(|playback| playback.mixer().clone());
        let callback = self.playback.as_ref().map(|playback| playback.callback());
        let mut node = self.base_mut();
        node.set_process_internal(callback == Some(Callback::Idle));
        node.set_physics_process_internal(callback == Some(Callback::Physics));
        if let Some(mixer) = mixer {
            node.set_process_priority(mixer.get_process_priority());
            node.set_physics_process_priority(mixer.get_physics_process_priority());
        }
    }

    fn next_grounder(&self) -> Option<Gd<SkeletonModifier3D>> {
        next_modifier(&self.base()).filter(|next| next.is_class("FootGrounder"))
    }

    /// What is wrong with where it is in the scene.
    fn placement_problems(&self) -> Vec<String> {
        let siblings =
            skeleton_of(&self.base()).map(|it| children_of::<Node>(&it)).unwrap_or_default();
        let is_apart =
            siblings.iter().any(|it| it.is_class("FootGrounder")) && self.next_grounder().is_none();
        let apart = is_apart.then(|| "its FootGrounder is not the next modifier, so the two hold the feet against each other. Move it to just above that node.".to_owned());
        checks::uneven_scale(&self.base()).into_iter().chain(apart).collect()
    }

    /// Gives the mixer back to the engine, and starts afresh in the next frame.
    fn restart(&mut self) {
        self.playback = None;
        self.flat_grounder = None;
        self.frame_count = 0;
        self.state = Stride::default();
        self.choose_callback();
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }
}
