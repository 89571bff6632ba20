//! The modifier that fits a clip's stride to how a character moves.

use super::binding::{RigBinding, skeleton_of};
use super::legs::CharacterLegs;
use super::order::next_modifier;
use super::playback::PlaybackRate;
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

/// Frames between searches for a mixer whose rate can be set, while there is none.
const PLAYBACK_SEARCH_INTERVAL: u32 = 32;

/// What holds the feet on the model's own floor, while no `FootGrounder` does.
#[derive(Default)]
struct FlatGrounding {
    binding: RigBinding<CharacterLegs>,
    grounder: Grounder,
}

/// Fits a clip's stride to the way that the character really moves: at any speed, on any heading, and a tread at a time on stairs.
///
/// It learns the contacts and the speed of whatever is playing, blends included, for two legs or four. Feet are held still, and take steps as the character turns on the spot. Put a [FootGrounder] next after it for ground that is not level, and both before any aiming modifiers. [method SkitterRigger.rig_character] sets them up.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterStride {
    /// The [AnimationPlayer] or the [AnimationTree] whose rate it may set, backward too. It multiplies the game's own rate. Without one, or with root motion, only the stride's length and heading change.
    #[export(node_path = ("AnimationMixer"))]
    #[var(set)]
    animation: NodePath,
    /// For a tree, the name of the [AnimationNodeTimeScale] after the clips that travel. It may be empty if the tree has just one.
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

    pub(super) state: Stride,
    /// The next modifier, if that is a `FootGrounder`. Warping and grounding are one job, which it runs.
    grounder: Option<Gd<SkeletonModifier3D>>,
    flat_grounding: Option<Box<FlatGrounding>>,
    playback: Option<PlaybackRate>,
    /// The frames in which it has run since it was last restarted.
    frame_count: u32,
    /// That count in the last physics tick.
    frame_count_at_tick: u32,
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
            if let Err(problem) = self.run_frame(&turn, delta as f32) {
                self.reporter.problem(&problem);
            }
        }
        flush!(self);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::READY | Node3DNotification::EXIT_TREE => {
                RigBinding::<CharacterLegs>::default().notify(what, self.base().clone().upcast());
                self.restart();
            }
            // No notification comes when a modifier is made inactive, so the tick checks.
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                let has_run = self.frame_count != self.frame_count_at_tick;
                self.frame_count_at_tick = self.frame_count;
                if !has_run && !self.base().is_active() {
                    self.restart();
                }
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let legs = skeleton_of(&self.base())
            .filter(|_| self.next_grounder().is_none())
            .and_then(|skeleton| CharacterLegs::find(&skeleton, &PackedStringArray::new()).err());
        let playback = PlaybackRate::find(&self.base(), &self.animation, &self.time_scale).err();
        report::warnings(legs.into_iter().chain(playback).chain(self.placement_problems()))
    }
}

#[godot_api]
impl SkitterStride {
    /// Returns how fast the clip or the blend that is playing travels at its own rate, in m/s.
    #[func]
    fn get_clip_speed(&self) -> f32 {
        self.state.clip_speed()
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
            sets_rate: self.playback.is_some(),
            influence: self.reporter.number("influence", influence, 0.0..=1.0, 1.0),
        }
    }

    /// Sets the playback rate, and poses the legs unless a `FootGrounder` will.
    fn run_frame(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        if self.playback.as_ref().is_some_and(|playback| !playback.is_valid()) {
            self.playback = None;
        }
        if self.playback.is_none() && self.frame_count.is_multiple_of(PLAYBACK_SEARCH_INTERVAL) {
            self.find_playback();
        }
        if turn.is_rearranged || self.frame_count == 0 {
            self.grounder = self.next_grounder();
            for problem in self.placement_problems() {
                self.reporter.problem(&problem);
            }
        }
        self.frame_count = self.frame_count.wrapping_add(1);
        let rate = self.state.rate();
        if let Some(playback) = &mut self.playback {
            playback.set_rate(rate);
        }
        self.state.note_rate(if self.playback.is_some() { rate } else { 1.0 });
        if self.grounder.as_ref().is_some_and(|it| it.is_instance_valid() && it.is_active()) {
            self.flat_grounding = None;
            return Ok(());
        }
        self.pose_on_flat_ground(turn, delta)
    }

    fn pose_on_flat_ground(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        let node = self.base().clone();
        let mut settings = self.settings();
        // The engine blends what is posed here by the influence, so the warp must not do so too.
        settings.influence = if settings.influence > 0.0 { 1.0 } else { 0.0 };
        let FlatGrounding { binding, grounder } =
            &mut **self.flat_grounding.get_or_insert_default();
        if binding.is_stale() {
            *binding =
                RigBinding::new(&node, |it| CharacterLegs::find(it, &PackedStringArray::new()));
        }
        let bound = binding.bound()?;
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
        let found = PlaybackRate::find(&self.base(), &self.animation, &self.time_scale);
        if let Err(problem) = &found {
            self.reporter.problem(problem);
        }
        self.playback = found.unwrap_or(None);
        let sets_rate = self.playback.is_some();
        self.base_mut().set_physics_process_internal(sets_rate);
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

    /// Gives the clips their own rate back, and starts afresh in the next frame.
    fn restart(&mut self) {
        self.playback = None;
        self.flat_grounding = None;
        self.frame_count = 0;
        self.frame_count_at_tick = 0;
        self.state = Stride::default();
        self.base_mut().set_physics_process_internal(false);
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }
}
