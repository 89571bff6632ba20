//! The modifier that poses all of a body but its legs.

mod bones;
mod joining;

use super::leg_ik::{AFTER_LEGS, is_after_legs};
use super::roles::serving_controller;
use super::state::SharedState;
use crate::bridge::direct::{self, DirectModifier, Outcome, Work};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::{instance_footprint, parent_of};
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::shared_skeleton::{OverrideSlot, SkeletonWatch};
use crate::bridge::skeleton::{NO_SKELETON, offer_bones};
use crate::bridge::ticking::is_editor;
use crate::bridge::turn::{StackSeat, Turn, begin_turn};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::creature::{Mounting, Part};
use skitter_motion::locomote::gait::natural::Style;
use skitter_motion::pose::Fade;
use skitter_motion::rig::Rig;
use skitter_motion::solve::body::BodyWeights;
use std::sync::Arc;

const NO_CONTROLLER: &str =
    "there is no gait for it to move with. Add a LegGaitController under the creature's root.";
/// The properties that list bones.
const BONE_LISTS: [&str; 7] = [
    "spine_bones",
    "neck_bones",
    "tail_bones",
    "hand_bones",
    "wing_bones",
    "loose_bones",
    "loose_carriers",
];

/// Poses a walking creature's spine, neck, tail, arms and wings, in time with its [LegGaitController].
///
/// The spine bends into turns and flexes in a gallop, the head is kept steady, the tail follows through, a person's arms swing and wings fold. It poses these bones from their rest, so lower a part's influence to hand it to a clip. Put it after a [BodyAligner], and before the [SpiderLegIK3D] and any [LookAt]. It moves at most 255 bones.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterBody {
    /// How much it moves as its artist's clips do. The rigger learns that from a model's walk, run and idle clips. At 0 it moves as if it had none.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(Style::default().clip_style, 0.0..=1.0))]
    clip_style: Number,
    /// How much a standing animal looks about, shifts its weight and flicks its tail. At 0 it only breathes.
    #[export(range = (0.0, 1.5, 0.01))]
    #[init(val = Number::new(Style::default().fidget, 0.0..=2.0))]
    fidget: Number,
    /// How far its stride and its breath differ from those of others of its kind, so that a herd is not in step. At 1 that is by up to 4% and 15%.
    #[export(range = (0.0, 3.0, 0.01))]
    #[init(val = Number::new(Style::default().individuality, 0.0..=5.0))]
    individuality: Number,
    /// What [member fidget] and [member individuality] are drawn from. At 0 it is taken from the place where the creature is put down.
    #[export]
    seed: i64,
    /// A heavy body keeps its feet down longer, sinks and sways. At 1 it is as an animal of its size is.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = Number::new(Style::default().weight, 0.0..=3.0))]
    weight: Number,
    /// A lively body lifts its feet, and swings its arms and its tail.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = Number::new(Style::default().energy, 0.0..=3.0))]
    energy: Number,
    /// How far the hips are lowered. At 1 that is by three tenths of their height.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(Style::default().crouch, 0.0..=1.0))]
    crouch: Number,
    /// Scales the length of a natural gait's stride.
    #[export(range = (0.5, 1.5, 0.01))]
    #[init(val = Number::new(Style::default().stride, 0.25..=2.0))]
    stride: Number,
    /// How far a sprawling or a long body snakes from side to side. At 1 it is as a lizard or a snake does.
    #[export(range = (0.0, 1.5, 0.01))]
    #[init(val = Number::new(Style::default().sway, 0.0..=2.0))]
    sway: Number,
    /// How far the tail hangs below its rest pose. It streams out at speed.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(Style::default().tail_droop, -2.0..=2.0))]
    tail_droop: Number,

    /// How much of the spine's pose is this node's. A clip has the rest.
    #[export_group(name = "Parts")]
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    spine_influence: Number,
    /// The same for the neck and the head.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    neck_influence: Number,
    /// The same for the tail.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    tail_influence: Number,
    /// The same for the arms.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    arm_influence: Number,
    /// The same for the wings.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    wing_influence: Number,
    /// The time in which a part goes all the way to a clip or back, once its influence is changed.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.2, 0.0..=60.0))]
    fade_time: Number,

    /// From the pelvis to the chest, or all of a long body.
    #[export_group(name = "Bones")]
    #[export]
    #[var(set)]
    spine_bones: PackedStringArray,
    /// If [code]true[/code], the spine lies along the track of its front end, as a snake's or a centipede's does.
    #[export]
    #[var(set)]
    long_body: bool,
    /// From the base of the neck to the head.
    #[export]
    #[var(set)]
    neck_bones: PackedStringArray,
    /// The point of the head that is kept out of the ground, in the head bone's space.
    #[export]
    #[var(set)]
    chin_offset: Vector3,
    /// From the base of the tail or the abdomen to its last bone.
    #[export]
    #[var(set)]
    tail_bones: PackedStringArray,
    /// The end of the tail, in its last bone's space.
    #[export]
    #[var(set)]
    tail_offset: Vector3,
    /// The gap that the tail's bones keep from the ground, scaled with the creature.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Number::new(0.0, 0.0..=1e4))]
    tail_radius: Number,
    /// The bone at each wrist. The two joints above it are the arm.
    #[export]
    #[var(set)]
    hand_bones: PackedStringArray,
    /// Half the width of the hips, which hanging hands keep clear of, scaled with the creature.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Number::new(0.0, 0.0..=1e4))]
    hip_radius: Number,
    /// The first bone of each wing.
    #[export]
    #[var(set)]
    wing_bones: PackedStringArray,
    /// Bones whose skin belongs to a part of the body that they do not hang from.
    #[export]
    #[var(set)]
    loose_bones: PackedStringArray,
    /// For each of [member loose_bones], the bone that carries it along.
    #[export]
    #[var(set)]
    loose_carriers: PackedStringArray,

    /// `None` until a controller has made a body from its bones.
    link: Option<BodyLink>,
    watch: Option<SkeletonWatch>,
    overrides: Option<OverrideSlot>,
    /// Whether `overrides` are what the properties now say.
    is_published: bool,
    fades: PartFades,
    /// The modifier's `influence`, as it was last read from the engine.
    cached_influence: f32,
    /// Whether it has run since the controller last asked, and so is active.
    has_run: bool,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

/// The creature that a body has joined.
struct BodyLink {
    state: SharedState,
    /// The rig that the creature's body was made from.
    rig: Arc<Rig>,
    /// Where the skeleton is in the creature.
    mounting: Mounting,
}

/// Each part's weight, on its way to that part's influence.
#[derive(Default)]
struct PartFades {
    spine: Fade,
    neck: Fade,
    tail: Fade,
    arms: Fade,
    wings: Fade,
}

/// What the controller's tick needs of a body.
pub(super) struct BodySettings {
    pub style: Style,
    /// How much of the spine's bend is shown, from 0 to 1.
    pub influence: f32,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterBody {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        direct::offer(&turn);
        self.run(&turn, delta as f32);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::EXIT_TREE => {
                self.watch = None;
                if let Some(link) = self.link.take() {
                    link.state.lock().is_stale = true;
                }
            }
            Node3DNotification::POST_ENTER_TREE => self.mark_stale(),
            Node3DNotification::UNPARENTED => {
                self.overrides = None;
                self.is_published = false;
            }
            Node3DNotification::READY if !is_editor() && self.skeleton().is_none() => {
                self.reporter.problem(NO_SKELETON);
                flush!(self);
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        offer_bones(property, &BONE_LISTS, self.skeleton());
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let Some(skeleton) = self.skeleton() else { return PackedStringArray::new() };
        report::warnings(self.problem().into_iter().chain(self.placement_problems(&skeleton)))
    }
}

#[godot_api]
impl SkitterBody {
    /// Sets [member spine_bones].
    #[func]
    fn set_spine_bones(&mut self, names: PackedStringArray) {
        self.spine_bones = names;
        self.mark_stale();
    }

    /// Sets [member long_body].
    #[func]
    fn set_long_body(&mut self, is_long: bool) {
        self.long_body = is_long;
        self.mark_stale();
    }

    /// Sets [member neck_bones].
    #[func]
    fn set_neck_bones(&mut self, names: PackedStringArray) {
        self.neck_bones = names;
        self.mark_stale();
    }

    /// Sets [member chin_offset].
    #[func]
    fn set_chin_offset(&mut self, offset: Vector3) {
        self.chin_offset = offset;
        self.mark_stale();
    }

    /// Sets [member tail_bones].
    #[func]
    fn set_tail_bones(&mut self, names: PackedStringArray) {
        self.tail_bones = names;
        self.mark_stale();
    }

    /// Sets [member tail_offset].
    #[func]
    fn set_tail_offset(&mut self, offset: Vector3) {
        self.tail_offset = offset;
        self.mark_stale();
    }

    /// Sets [member tail_radius].
    #[func]
    fn set_tail_radius(&mut self, radius: f32) {
        self.tail_radius.given = radius;
        self.mark_stale();
    }

    /// Sets [member hand_bones].
    #[func]
    fn set_hand_bones(&mut self, names: PackedStringArray) {
        self.hand_bones = names;
        self.mark_stale();
    }

    /// Sets [member hip_radius].
    #[func]
    fn set_hip_radius(&mut self, radius: f32) {
        self.hip_radius.given = radius;
        self.mark_stale();
    }

    /// Sets [member wing_bones].
    #[func]
    fn set_wing_bones(&mut self, names: PackedStringArray) {
        self.wing_bones = names;
        self.mark_stale();
    }

    /// Sets [member loose_bones].
    #[func]
    fn set_loose_bones(&mut self, names: PackedStringArray) {
        self.loose_bones = names;
        self.mark_stale();
    }

    /// Sets [member loose_carriers].
    #[func]
    fn set_loose_carriers(&mut self, names: PackedStringArray) {
        self.loose_carriers = names;
        self.mark_stale();
    }
}

#[godot_dyn]
impl DirectModifier for SkitterBody {
    fn run_directly(&mut self, turn: &Turn, delta: f32) -> Outcome {
        self.run(turn, delta)
    }

    fn work(&self) -> Work {
        Work::Gait
    }

    fn footprint(&self) -> Vec<(usize, usize)> {
        vec![instance_footprint(self)]
    }
}

impl SkitterBody {
    /// One frame.
    #[inline]
    fn run(&mut self, turn: &Turn, delta: f32) -> Outcome {
        let _timer = Stage::Body.time();
        let is_waiting = self.link.is_none();
        if self.watch.as_mut().is_none_or(|watch| watch.take_change(is_waiting)) {
            self.follow_rig();
        }
        // A script adds a node and then moves it into place, so its place is not checked before this.
        if turn.is_rearranged && !is_editor() {
            self.report_placement();
        }
        self.has_run = true;
        if self.cached_influence < 1.0 || self.watch.as_ref().is_none_or(SkeletonWatch::is_audit) {
            self.cached_influence = self.base().get_influence();
        }
        let weights = self.weights(delta);
        let mut outcome = Outcome::Idle;
        if let (Some(link), Some(watch)) = (&self.link, &self.watch) {
            let mut state = link.state.lock();
            state.note_turn(turn);
            let alpha = state.alpha(&watch.skeleton);
            let part = Part::Body { weights, mounting: &link.mounting };
            turn.with_pose(&link.rig.skeleton, |pose| state.creature.pose(alpha, part, pose));
            outcome = state.outcome();
        }
        if is_editor() {
            self.reporter.discard()
        } else {
            flush!(self)
        }
        outcome
    }

    /// The rig that its creature's body was made from.
    pub(super) fn joined_rig(&self) -> Option<Arc<Rig>> {
        self.link.as_ref().map(|link| link.rig.clone())
    }

    /// What the controller's tick is to use.
    #[inline]
    pub(super) fn settings(&mut self) -> BodySettings {
        let has_run = std::mem::take(&mut self.has_run);
        let is_active = has_run || self.base().is_active();
        // With no time, this reads the fade without advancing it.
        let spine = self.fades.spine.toward(number!(self.spine_influence), f32::INFINITY, 0.0);
        let shown = if self.cached_influence < 1.0 { self.cached_influence.max(0.0) } else { 1.0 };
        BodySettings { style: self.style(), influence: if is_active { spine * shown } else { 0.0 } }
    }

    #[inline]
    fn style(&mut self) -> Style {
        Style {
            clip_style: number!(self.clip_style),
            fidget: number!(self.fidget),
            individuality: number!(self.individuality),
            seed: self.seed as u32,
            weight: number!(self.weight),
            energy: number!(self.energy),
            crouch: number!(self.crouch),
            stride: number!(self.stride),
            sway: number!(self.sway),
            tail_droop: number!(self.tail_droop),
            ..Style::default()
        }
    }

    /// Advances each part's fade by `delta` seconds.
    #[inline]
    fn weights(&mut self, delta: f32) -> BodyWeights {
        let time = if is_editor() { 0.0 } else { number!(self.fade_time) };
        BodyWeights {
            spine: self.fades.spine.toward(number!(self.spine_influence), time, delta),
            neck: self.fades.neck.toward(number!(self.neck_influence), time, delta),
            tail: self.fades.tail.toward(number!(self.tail_influence), time, delta),
            arms: self.fades.arms.toward(number!(self.arm_influence), time, delta),
            wings: self.fades.wings.toward(number!(self.wing_influence), time, delta),
        }
    }

    fn report_placement(&mut self) {
        let Some(skeleton) = self.skeleton() else { return };
        for problem in self.placement_problems(&skeleton) {
            self.reporter.problem(&problem);
        }
        flush!(self);
    }

    /// What is wrong with its place in the scene.
    fn placement_problems(&self, skeleton: &Gd<Skeleton3D>) -> Vec<String> {
        let mut problems = Vec::new();
        if is_after_legs(&self.base(), skeleton) {
            problems.push(AFTER_LEGS.into());
        }
        if serving_controller(&self.base()).is_none() {
            problems.push(NO_CONTROLLER.into());
        }
        problems
    }

    fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        parent_of(&self.base())
    }
}
