//! The modifier that poses the body.

use super::LegGaitController;
use super::cell::Cell;
use super::leg_ik::SpiderLegIK3D;
use crate::bridge::choice::{choice, chosen};
use crate::bridge::convert::{ToEngine, ToGlam, affine_of};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::{children_of, parent_of};
use crate::bridge::number::Number;
use crate::bridge::number::number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{NO_SKELETON, SkeletonWatch, ancestry, find_bone, offer_bones};
use crate::bridge::ticking::Moment;
use crate::bridge::ticking::is_editor;
use glam::Affine3A;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use skitter_motion::gait::PostureSettings;
use std::f32::consts::FRAC_PI_2;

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

    /// The creature, and the skeleton's space to that one's, lifted, and back.
    link: Option<(Cell, Affine3A, Affine3A)>,
    /// As it was last asked for.
    influence_seen: f32,
    /// `None` until the bone has been looked for.
    watch: Option<SkeletonWatch>,
    bone: Option<i32>,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for BodyAligner {
    fn process_modification_with_delta(&mut self, _delta: f64) {
        let _timer = Stage::Body.time();
        let is_missing = self.bone.is_none();
        if self.watch.as_mut().is_none_or(|watch| watch.take_change(is_missing)) {
            self.bind();
        }
        // The engine does the blending. The legs only plan by it, and may hear a little late.
        if self.influence_seen < 1.0 || self.watch.as_ref().is_none_or(SkeletonWatch::is_audit) {
            self.influence_seen = self.base().get_influence();
        }
        let settings = self.settings();
        let Some((cell, into_creature, into_skeleton)) = &self.link else { return flush!(self) };
        let mut state = cell.lock();
        (state.posture, state.has_run[0]) = (settings, true);
        let moment = self
            .watch
            .as_ref()
            .filter(|_| state.shown.frame.is_some())
            .and_then(|watch| Moment::of(&watch.skeleton));
        let posture = state.shown.posture(moment);
        drop(state);
        if let (Some(bone), Some(SkeletonWatch { skeleton, .. })) = (self.bone, &mut self.watch)
            && (posture.is_some() || self.lift.given != 0.0)
        {
            let movement =
                *into_skeleton * affine_of(&posture.unwrap_or_default()) * *into_creature;
            let pose = movement * skeleton.get_bone_global_pose(bone).glam();
            if pose.is_finite() && pose.matrix3.determinant().is_normal() {
                skeleton.set_bone_global_pose(bone, pose.engine());
            }
        } else if is_missing && posture.is_some() {
            self.bind();
        }
        flush!(self);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::EXIT_TREE => {
                self.watch = None;
                self.link.take().into_iter().for_each(|(cell, ..)| cell.lock().is_stale = true);
            }
            Node3DNotification::POST_ENTER_TREE => {
                if let Some(mut controller) = self.controller() {
                    controller.bind_mut().rewire();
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
        report::warnings(
            self.skeleton().map(|skeleton| self.inspect(&skeleton).1).unwrap_or_default(),
        )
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
                    controller.bind_mut().push(impulse.glam() / mass, position.glam())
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
        self.link.iter().for_each(|(cell, ..)| cell.lock().is_stale = true);
    }

    /// Sets [member body_bone].
    #[func]
    fn set_body_bone(&mut self, bone: GString) {
        (self.body_bone, self.watch) = (bone, None);
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }
}

impl BodyAligner {
    /// Joins a creature. `spaces` take the skeleton's to that one's, lifted, and the creature's back.
    pub(super) fn join(&mut self, cell: &Cell, spaces: (Affine3A, Affine3A)) {
        self.influence_seen = self.base().get_influence();
        cell.lock().posture = self.settings();
        self.link = Some((cell.clone(), spaces.0, spaces.1));
    }

    /// In the creature's own units.
    pub(super) fn checked_lift(&mut self) -> f32 {
        number!(self.lift)
    }

    /// `height` is still in the creature's own units here.
    fn settings(&mut self) -> PostureSettings {
        let mut settings = PostureSettings::default();
        settings.moves_root = self.mode == Mode::Root;
        settings.influence = self.reporter.number("influence", self.influence_seen, 0.0..=1.0, 1.0);
        settings.height = Some(number!(self.height)).filter(|&height| height > 0.0);
        settings.max_tilt = number!(self.max_tilt);
        settings.half_life = number!(self.half_life);
        settings.lean = number!(self.lean);
        settings.bob = number!(self.bob);
        settings.breath_depth = number!(self.breath_depth);
        settings.breath_period = number!(self.breath_period);
        settings.spring_half_life = number!(self.spring_half_life);
        settings
    }

    fn bind(&mut self) {
        let Some(skeleton) = self.skeleton() else { return };
        let problems;
        (self.bone, problems) = self.inspect(&skeleton);
        if !is_editor() {
            problems.iter().for_each(|problem| self.reporter.problem(problem));
        }
        self.watch.get_or_insert_with(|| SkeletonWatch::new(skeleton));
    }

    /// The body bone, and whatever is wrong with the set-up.
    fn inspect(&self, skeleton: &Gd<Skeleton3D>) -> (Option<i32>, Vec<String>) {
        let mut solvers = children_of::<SpiderLegIK3D>(skeleton);
        let hips: Vec<i32> =
            solvers.iter_mut().flat_map(|solver| solver.bind_mut().hip_parents()).collect();
        let holds_all = |bone: &i32| {
            hips.iter().all(|&hip| hip >= 0 && ancestry(skeleton, hip).any(|above| above == *bone))
        };
        let bone = if self.body_bone.is_empty() {
            let start = hips
                .first()
                .copied()
                .or_else(|| skeleton.get_parentless_bones().get(0))
                .filter(|&bone| bone >= 0);
            let found = start.and_then(|start| ancestry(skeleton, start).find(holds_all));
            found.ok_or_else(|| "no one bone carries all the legs. Set `body_bone`.".to_owned())
        } else {
            find_bone(skeleton, "body_bone", &self.body_bone)
        };
        let mut problems = Vec::from_iter(bone.clone().err());
        if solvers.iter().any(|solver| solver.get_index() < self.base().get_index()) {
            problems.push("it comes after a SpiderLegIK3D, so it drags the feet with it. Move it above that node.".into());
        }
        if self.controller().is_none() {
            problems.push(NO_CONTROLLER.into());
        }
        (bone.ok(), problems)
    }

    fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        parent_of(&self.base())
    }

    fn controller(&self) -> Option<Gd<LegGaitController>> {
        LegGaitController::serving(&self.base())
    }
}
