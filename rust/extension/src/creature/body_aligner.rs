//! The modifier that tilts and raises the trunk, as the controller's last ticks have placed it.

use super::leg_ik::{AFTER_LEGS, SpiderLegIK3D, is_after_legs};
use super::roles::{GaitController, as_controller, serving_controller};
use super::state::SharedState;
use crate::bridge::choice::{choice, chosen};
use crate::bridge::convert::ToGlam;
use crate::bridge::direct::{DirectModifier, Outcome, Work};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::{children_of, instance_footprint, parent_of};
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::shared_skeleton::SkeletonWatch;
use crate::bridge::skeleton::{NO_SKELETON, ancestry, find_bone, offer_bones};
use crate::bridge::ticking::is_editor;
use crate::bridge::turn::{StackSeat, Turn, begin_turn};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use skitter_motion::creature::{Mounting, Part};
use skitter_motion::locomote::gait::PostureSettings;
use skitter_motion::rig::Rig;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

const NO_CONTROLLER: &str =
    "there are no feet to align to. Add a LegGaitController under the creature's root.";

#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum Mode {
    #[default]
    BodyBone,
    Root,
}
choice!(Mode);

/// Tilts a creature's body to the plane that best fits its feet, holds it above them, and gives it life.
///
/// It takes the feet from the creature's [LegGaitController], and must come before the [SpiderLegIK3D] among the skeleton's children. Lengths in L are shares of a leg's length.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct BodyAligner {
    /// What tilt and height move. See the [code]MODE_*[/code] constants.
    #[export]
    #[var(set)]
    mode: Mode,
    /// The bone to pose. If empty, it is the nearest one that all legs hang from.
    #[export]
    #[var(set)]
    body_bone: GString,
    /// From the feet's plane to the middle of the hips, scaled with the creature. At 0 the rest height is kept.
    #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e6))]
    height: Number,
    /// How far the body is held over its rest pose, scaled with the creature. It gives room for a stride to legs that were modelled lying flat, and the model's own clips still play on the ground.
    #[export(range = (-1.0, 1.0, 0.001, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Number::new(0.0, -1e4..=1e4))]
    lift: Number,
    /// The largest tilt of the body bone against the creature's root.
    #[export(range = (0.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(PostureSettings::default().max_tilt, 0.0..=FRAC_PI_2 + 1e-3))]
    max_tilt: Number,
    /// The time in which tilt and height close half the gap to the feet's plane.
    #[export(range = (0.0, 1.0, 0.001, suffix = "s"))]
    #[init(val = Number::new(PostureSettings::default().half_life, 0.0..=60.0))]
    half_life: Number,

    /// How far the body leans into acceleration. Below 0 it lags behind instead.
    #[export_group(name = "Life")]
    #[export(range = (-3.0, 3.0, 0.01))]
    #[init(val = Number::new(PostureSettings::default().lean, -10.0..=10.0))]
    lean: Number,
    /// How far the body rises and sways with its steps.
    #[export(range = (0.0, 0.1, 0.001, suffix = "L"))]
    #[init(val = Number::new(PostureSettings::default().bob, 0.0..=0.5))]
    bob: Number,
    /// How far the body rises with a breath, at rest.
    #[export(range = (0.0, 0.05, 0.001, suffix = "L"))]
    #[init(val = Number::new(PostureSettings::default().breath_depth, 0.0..=0.5))]
    breath_depth: Number,
    /// The time that a breath takes.
    #[export(range = (0.1, 10.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = Number::new(PostureSettings::default().breath_period, 0.05..=600.0))]
    breath_period: Number,
    /// The time in which a lean or a jolt loses half its swing.
    #[export(range = (0.01, 1.0, 0.001, suffix = "s"))]
    #[init(val = Number::new(PostureSettings::default().spring_half_life, 0.005..=10.0))]
    spring_half_life: Number,
    /// Divides [method apply_impulse].
    #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
    #[init(val = Number::new(1.0, 1e-6..=1e9))]
    mass: Number,

    /// `None` until a controller has found it.
    link: Option<AlignerLink>,
    /// The modifier's `influence`, as it was last read from the engine.
    cached_influence: f32,
    /// Whether it has run since the controller last asked, and so is active.
    has_run: bool,
    /// `None` until the bone has been looked for.
    bound: Option<(SkeletonWatch, Arc<Rig>)>,
    /// The body bone, if it was found.
    bone: Option<usize>,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

/// The creature that an aligner has joined.
struct AlignerLink {
    state: SharedState,
    /// Where the skeleton is in it.
    mounting: Mounting,
}

#[godot_api]
impl ISkeletonModifier3D for BodyAligner {
    fn process_modification_with_delta(&mut self, _delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        self.run(&turn);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::EXIT_TREE => {
                self.bound = None;
                if let Some(link) = self.link.take() {
                    link.state.lock().is_stale = true;
                }
            }
            Node3DNotification::POST_ENTER_TREE => {
                if let Some(mut controller) = self.controller() {
                    controller.dyn_bind_mut().mark_stale();
                }
            }
            Node3DNotification::READY if !is_editor() && self.skeleton().is_none() => {
                self.reporter.problem(NO_SKELETON);
                flush!(self);
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        offer_bones(property, &["body_bone"], self.skeleton());
        if property.property_name == "max_tilt" && self.mode == Mode::Root {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let Some(skeleton) = self.skeleton() else { return PackedStringArray::new() };
        let bone = self.find_body_bone(&skeleton);
        report::warnings(bone.err().into_iter().chain(self.placement_problems(&skeleton)))
    }
}

#[godot_api]
impl BodyAligner {
    /// Tilt and height pose [member body_bone]. Use this under a [SurfaceCrawler3D] or a character body.
    #[constant]
    const MODE_BODY_BONE: i64 = Mode::BodyBone as i64;
    /// Tilt and height move the parent of the [LegGaitController], so that a creature whose script only moves it forward and turns it climbs by its feet.
    #[constant]
    const MODE_ROOT: i64 = Mode::Root as i64;

    /// Jolts the body on its springs. The feet and the root stay put. [param position] is the offset from the middle of the body; both are in global axes.
    #[func]
    fn apply_impulse(
        &mut self,
        impulse: Vector3,
        #[opt(default = Vector3::ZERO)] position: Vector3,
    ) {
        let mass = number!(self.mass);
        if self.reporter.finite("apply_impulse", impulse.is_finite() && position.is_finite()) {
            match self.controller() {
                Some(mut controller) => {
                    controller.dyn_bind_mut().push(impulse.glam() / mass, position.glam())
                }
                None => self.reporter.problem(NO_CONTROLLER),
            }
        }
        flush!(self);
    }

    /// Sets [member mode].
    #[func]
    fn set_mode(&mut self, mode: i64) {
        let Some(mode): Option<Mode> = chosen(&self.base(), "mode", mode) else { return };
        self.mode = mode;
        self.base_mut().notify_property_list_changed();
    }

    /// Sets [member lift].
    #[func]
    fn set_lift(&mut self, lift: f32) {
        self.lift.given = lift;
        if let Some(link) = &self.link {
            link.state.lock().is_stale = true;
        }
    }

    /// Sets [member body_bone].
    #[func]
    fn set_body_bone(&mut self, bone: GString) {
        self.body_bone = bone;
        self.bound = None;
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }
}

#[godot_dyn]
impl DirectModifier for BodyAligner {
    fn run_directly(&mut self, turn: &Turn, _delta: f32) -> Outcome {
        self.run(turn)
    }

    fn work(&self) -> Work {
        Work::Gait
    }

    fn footprint(&self) -> Vec<(usize, usize)> {
        vec![instance_footprint(self)]
    }
}

impl BodyAligner {
    /// One frame.
    #[inline]
    fn run(&mut self, turn: &Turn) -> Outcome {
        let _timer = Stage::Body.time();
        let is_missing = self.bone.is_none();
        if self.bound.as_mut().is_none_or(|(watch, _)| watch.take_change(is_missing)) {
            self.bind_bone();
        }
        self.has_run = true;
        // The engine does the blending. The gait only plans by the influence, so it may be read late.
        if self.cached_influence < 1.0
            || self.bound.as_ref().is_none_or(|(watch, _)| watch.is_audit())
        {
            self.cached_influence = self.base().get_influence();
        }
        let (Some(link), Some((watch, rig))) = (&self.link, &self.bound) else {
            flush!(self);
            return Outcome::Idle;
        };
        let mut state = link.state.lock();
        state.note_turn(turn);
        let is_live = state.creature.frames.is_live;
        if let Some(bone) = self.bone
            && (is_live || self.lift.given != 0.0)
        {
            let alpha = state.alpha(&watch.skeleton);
            let part = Part::Trunk { bone, mounting: &link.mounting };
            turn.with_pose(&rig.skeleton, |pose| state.creature.pose(alpha, part, pose));
        }
        let outcome = state.outcome();
        drop(state);
        if is_missing && is_live {
            self.bind_bone();
        }
        flush!(self);
        outcome
    }

    /// Joins a creature.
    pub(super) fn join(&mut self, state: &SharedState, mounting: Mounting) {
        self.cached_influence = self.base().get_influence();
        self.link = Some(AlignerLink { state: state.clone(), mounting });
    }

    /// The `lift` to use, in the creature's own units.
    pub(super) fn checked_lift(&mut self) -> f32 {
        number!(self.lift)
    }

    /// What the controller's tick is to use, or `None` while this is inactive. `scale` is the creature's.
    #[inline]
    pub(super) fn settings(&mut self, scale: f32) -> Option<PostureSettings> {
        let has_run = std::mem::take(&mut self.has_run);
        if !has_run && !self.base().is_active() {
            return None;
        }
        Some(PostureSettings {
            moves_root: self.mode == Mode::Root,
            influence: self.reporter.number("influence", self.cached_influence, 0.0..=1.0, 1.0),
            height: Some(number!(self.height) * scale).filter(|&height| height > 0.0),
            max_tilt: number!(self.max_tilt),
            half_life: number!(self.half_life),
            lean: number!(self.lean),
            bob: number!(self.bob),
            breath_depth: number!(self.breath_depth),
            breath_period: number!(self.breath_period),
            spring_half_life: number!(self.spring_half_life),
        })
    }

    /// Looks for the body bone, and reports whatever is wrong with the set-up.
    fn bind_bone(&mut self) {
        let Some(skeleton) = self.skeleton() else { return };
        let bone = self.find_body_bone(&skeleton);
        self.bone = bone.as_ref().ok().map(|&bone| bone as usize);
        if !is_editor() {
            for problem in bone.err().into_iter().chain(self.placement_problems(&skeleton)) {
                self.reporter.problem(&problem);
            }
        }
        let watch = SkeletonWatch::new(skeleton);
        let rig = watch.shared.rig();
        self.bound = Some((watch, rig));
    }

    /// The bone that `body_bone` names, or else the nearest one that all legs hang from. It has the
    /// leg solvers bind their legs in either case.
    fn find_body_bone(&self, skeleton: &Gd<Skeleton3D>) -> Result<i32, String> {
        let mut mounts = Vec::new();
        for mut solver in children_of::<SpiderLegIK3D>(skeleton) {
            mounts.extend(solver.bind_mut().hip_parents());
        }
        if !self.body_bone.is_empty() {
            return find_bone(skeleton, "body_bone", &self.body_bone);
        }
        let hangs_from =
            |mount: i32, bone: i32| mount >= 0 && ancestry(skeleton, mount).any(|it| it == bone);
        let carries_all = |&bone: &i32| mounts.iter().all(|&mount| hangs_from(mount, bone));
        let start = mounts.first().copied().or_else(|| skeleton.get_parentless_bones().get(0));
        start
            .filter(|&start| start >= 0)
            .and_then(|start| ancestry(skeleton, start).find(carries_all))
            .ok_or_else(|| "no one bone carries all the legs. Set `body_bone`.".to_owned())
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

    fn controller(&self) -> Option<DynGd<Node3D, dyn GaitController>> {
        serving_controller(&self.base()).and_then(as_controller)
    }
}
