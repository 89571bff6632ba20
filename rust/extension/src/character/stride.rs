//! The modifier that fits a clip's stride to the way that a character moves.

use super::binding::{Binding, skeleton_of};
use super::foot_grounder::FootGrounder;
use super::legs::Legs;
use super::playback::Playback;
use crate::bridge::checks;
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::children_of;
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use parking_lot::Mutex;
use skitter_motion::grounding::{GroundSettings, Grounder};
use skitter_motion::solve::grounding::{Stride, StrideSettings};
use skitter_motion::world::Plane;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

/// Frames between looks for a change of the nodes around it.
const AUDIT_INTERVAL: u32 = 32;

/// What it shares with the grounder after it, which warps and grounds in one pass over the bones.
#[derive(Default)]
pub(super) struct Handover {
    pub stride: Stride,
    /// Set in each frame, and taken by the grounder.
    pub settings: Option<StrideSettings>,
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

    handover: Arc<Mutex<Handover>>,
    /// The grounder that it hands over to.
    partner: Option<Gd<FootGrounder>>,
    /// Without one, it holds the feet on the model's own floor.
    alone: Option<Box<(Binding<Legs>, Grounder)>>,
    playback: Option<Playback>,
    /// Counts frames, and stood at the second when it last checked that it is running.
    frames: (u32, u32),
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterStride {
    fn process_modification_with_delta(&mut self, delta: f64) {
        if is_editor() {
            return;
        } else if is_on_main_thread(&mut self.reporter) {
            let _timer = Stage::Grounding.time();
            if let Err(problem) = self.stride(delta as f32) {
                self.reporter.problem(&problem);
            }
        }
        flush!(self);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::READY | Node3DNotification::EXIT_TREE => {
                Binding::<Legs>::default().notify(what, self.base().clone().upcast());
                self.rest();
            }
            // Nothing says when a modifier is switched off.
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                let has_run = std::mem::replace(&mut self.frames.1, self.frames.0) != self.frames.0;
                if !has_run && !self.base().is_active() {
                    self.rest();
                }
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let legs = skeleton_of(&self.base())
            .filter(|_| self.next_grounder().is_none())
            .and_then(|skeleton| Legs::find(&skeleton, &PackedStringArray::new(), true).err());
        let playback = Playback::find(&self.base(), &self.animation, &self.time_scale).err();
        report::warnings(legs.into_iter().chain(playback).chain(self.misplacements()))
    }
}

#[godot_api]
impl SkitterStride {
    /// Returns how fast the clip or the blend that is playing travels at its own rate, in m/s.
    #[func]
    fn get_clip_speed(&self) -> f32 {
        self.handover.lock().stride.clip_speed()
    }

    /// Sets [member animation].
    #[func]
    fn set_animation(&mut self, path: NodePath) {
        self.animation = path;
        self.rest();
    }

    /// Sets [member time_scale].
    #[func]
    fn set_time_scale(&mut self, name: GString) {
        self.time_scale = name;
        self.rest();
    }
}

impl SkitterStride {
    fn stride(&mut self, delta: f32) -> Result<(), String> {
        self.playback.take_if(|playback| !playback.is_valid());
        if self.frames.0.is_multiple_of(AUDIT_INTERVAL) {
            self.find_others();
        }
        self.frames.0 = self.frames.0.wrapping_add(1);
        let mut settings = StrideSettings {
            stride_share: number!(self.stride_share),
            max_twist: number!(self.max_twist),
            sets_rate: self.playback.is_some(),
            influence: self.reporter.number(
                "influence",
                self.base().get_influence(),
                0.0..=1.0,
                1.0,
            ),
        };
        let rate = self.handover.lock().stride.rate();
        self.playback.iter_mut().for_each(|playback| playback.set_rate(rate));
        self.handover.lock().stride.note_rate(if settings.sets_rate { rate } else { 1.0 });
        // Settings that are still there show that the grounder has not run.
        if self.partner.is_none() || self.handover.lock().settings.replace(settings).is_some() {
            // The engine blends what is posed here.
            settings.influence = f32::from(u8::from(settings.influence > 0.0));
            self.pose_alone(&settings, delta)?;
        } else {
            self.alone = None;
        }
        Ok(())
    }

    fn pose_alone(&mut self, settings: &StrideSettings, delta: f32) -> Result<(), String> {
        let node = self.base().clone();
        let (binding, grounder) = &mut **self.alone.get_or_insert_default();
        if binding.is_stale() {
            *binding = Binding::new(&node, |it| Legs::find(it, &PackedStringArray::new(), true));
        }
        let mut bound = binding.bound()?;
        let (legs, stride) = (bound.rig, &mut self.handover.lock().stride);
        let stand = legs.stand(bound.skeleton, false)?;
        let stride = legs.stride.as_ref().map(|rig| (stride, rig, settings));
        let (ground, floor) = ((&stand, &GroundSettings::default()), &mut Plane(stand.model));
        bound.run(|bones| grounder.solve_with(stride, &legs.ground, ground, delta, floor, bones))
    }

    fn find_others(&mut self) {
        if self.playback.is_none() {
            let found = Playback::find(&self.base(), &self.animation, &self.time_scale);
            self.playback =
                found.inspect_err(|problem| self.reporter.problem(problem)).unwrap_or(None);
            let sets_rate = self.playback.is_some();
            self.base_mut().set_physics_process_internal(sets_rate);
        }
        let partner = self.next_grounder();
        if self.frames.0 == 0
            || partner.as_ref().map(Gd::instance_id)
                != self.partner.as_ref().map(Gd::instance_id_unchecked)
        {
            self.misplacements().iter().for_each(|problem| self.reporter.problem(problem));
            self.part();
            self.partner = partner;
            self.partner.iter_mut().for_each(|it| it.bind_mut().share(Some(self.handover.clone())));
        }
    }

    /// The next modifier, if it is a grounder.
    fn next_grounder(&self) -> Option<Gd<FootGrounder>> {
        let (parent, index) = (self.base().get_parent()?, self.base().get_index());
        let later = (index + 1..parent.get_child_count()).filter_map(|at| parent.get_child(at));
        later.filter_map(|it| it.try_cast::<SkeletonModifier3D>().ok()).next()?.try_cast().ok()
    }

    fn misplacements(&self) -> Vec<String> {
        let grounders = skeleton_of(&self.base()).map(|it| children_of::<FootGrounder>(&it));
        let is_apart = grounders.is_some_and(|it| !it.is_empty()) && self.next_grounder().is_none();
        let apart = is_apart.then(|| "its FootGrounder is not the next modifier, so the two hold the feet against each other. Move it to just above that node.".to_owned());
        checks::uneven_scale(&self.base()).into_iter().chain(apart).collect()
    }

    fn part(&mut self) {
        self.handover.lock().settings = None;
        if let Some(mut partner) = self.partner.take().filter(|it| it.is_instance_valid()) {
            partner.bind_mut().share(None);
        }
    }

    /// Gives the clips their own rate back, and starts afresh in the next frame.
    fn rest(&mut self) {
        self.part();
        (self.playback, self.alone, self.frames) = Default::default();
        self.handover.lock().stride = Stride::default();
        self.base_mut().set_physics_process_internal(false);
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }
}
