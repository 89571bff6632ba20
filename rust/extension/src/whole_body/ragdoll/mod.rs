//! The modifier that hands a body to physics and takes it back: its properties, methods and signals.

mod bodies;
mod frame;
mod rising;
mod simulation;

pub use bodies::build_bodies;
pub(super) use bodies::collider;

use super::figure::{self, Figure};
use super::limits::{Limits, Source};
use crate::bridge::convert::ToGlam;
use crate::bridge::monitors::Stage;
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{NO_SKELETON, bone_list};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::character::{Binding, skeleton_of};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::rig::articulation::MAX_LINKS;

/// Hands a creature, or some of its limbs, to physics, and blends it back from wherever it lies.
///
/// Its bodies are the engine's [PhysicalBone3D]s, under a [PhysicalBoneSimulator3D] beside it. Their shapes and masses can be edited, and they touch nothing until it is limp. Bones are only turned, so the skin cannot stretch. Put it after all other modifiers.
///
/// Each joint has a property [code]limits/BONE[/code], as in [SkitterFullBodyIK].
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterRagdoll {
    /// How hard limp parts follow the animation. At 1 the body stands and takes blows. Under about 0.45 it falls, and still moves its limbs. Tween it to fade.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(0.0, 0.0..=1.0))]
    strength: Number,
    /// How far legs that sprawl, as a spider's do, draw in once the body has fallen.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    curl: Number,
    /// The mass that [method build] shares among the bodies. At 0 it is estimated from the size of the skin.
    #[export(range = (0.0, 1000.0, 0.01, or_greater, suffix = "kg"))]
    #[init(val = Number::new(0.0, 0.0..=1e6))]
    mass: Number,
    /// The physics layers that the bodies are on while it is limp.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: i64,
    /// The physics layers that they land on. The creature's own bodies are passed through.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: i64,

    limits: Limits,
    /// The bones whose links are limp, or are to be from the next frame. An empty list is all.
    limp: Option<Vec<usize>>,
    /// Points and impulses, until the next tick.
    hits: Vec<(Vec3, Vec3)>,
    state: frame::State,
    binding: Binding<Figure>,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterRagdoll {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let _timer = Stage::WholeBody.time();
        if !is_editor()
            && is_on_main_thread(&mut self.reporter)
            && let Err(problem) = self.pose(delta as f32)
        {
            self.reporter.problem(&problem);
            self.stop();
        }
        flush!(self);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => return self.tick(),
            Node3DNotification::EXIT_TREE => self.stop(),
            Node3DNotification::READY => {}
            _ => return,
        }
        let node = self.base().clone().upcast();
        self.binding.notify(what, node);
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.limits.get(&property, || self.source())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Some(outcome) = self.limits.set(&property, &value) else { return false };
        outcome.unwrap_or_else(|problem| self.reporter.problem(&problem));
        flush!(self);
        true
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        Limits::default_of(&property, || self.source())
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let mut list = Vec::new();
        self.limits.describe(self.source(), &mut list);
        list
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(figure::problems(&self.base()))
    }
}

#[godot_api]
impl SkitterRagdoll {
    /// Emitted when a [method recover] is over, and the animation has the whole pose again.
    #[signal]
    fn recovered();

    /// Makes bodies that are fitted to the skin, unless it has some. Returns whether it has now. [method go_limp] calls it.
    #[func]
    fn build(&mut self) -> bool {
        let built = self.ensure_bodies();
        self.complain("build", built)
    }

    /// Hands these bones and all that they carry to physics, or with none the whole body. They keep the velocities that they have. Parts that are limp already stay so.
    #[func]
    fn go_limp(&mut self, #[opt(default = &PackedStringArray::new())] bones: PackedStringArray) {
        let outcome = self.ensure_bodies().and_then(|()| {
            let skeleton = skeleton_of(&self.base()).ok_or(NO_SKELETON)?;
            let mut bones = bone_list(&skeleton, "bones", &bones, MAX_LINKS)?;
            if let Some(before) = self.limp.take() {
                bones = if before.is_empty() || bones.is_empty() {
                    Vec::new()
                } else {
                    [before, bones].concat()
                };
                bones.sort_unstable();
                bones.dedup();
            }
            self.limp = Some(bones);
            self.state.ask_to_fall();
            Ok(())
        });
        self.complain("go_limp", outcome);
    }

    /// Blends back to the clip or the gait over [param time] seconds. If the whole body has fallen, the creature is first put on the ground where it lies, facing the way that it would get up.
    #[func]
    fn recover(&mut self, #[opt(default = 0.7)] time: f32) {
        if !(0.0..=f32::MAX).contains(&time) {
            self.complain(
                "recover",
                Err("`time` is negative or not finite. Pass 0 or more.".into()),
            );
        } else if self.limp.take().is_some() {
            self.state.ask_to_rise(time);
            self.base_mut().set_physics_process_internal(true);
        }
    }

    /// Strikes the limp part that is nearest to the global [param point] with the global [param impulse], in N·s.
    #[func]
    pub(super) fn hit(&mut self, point: Vector3, impulse: Vector3) {
        if self.reporter.finite("hit", point.is_finite() && impulse.is_finite()) {
            if self.limp.is_none() {
                self.reporter.problem("`hit` did nothing: no part is limp. Call `go_limp` first, or use a SkitterReaction.");
            } else if self.hits.len() < MAX_LINKS {
                self.hits.push((point.glam(), impulse.glam()));
            }
        }
        flush!(self);
    }

    /// Returns [code]true[/code] from [method go_limp] until [method recover].
    #[func]
    fn is_limp(&self) -> bool {
        self.limp.is_some()
    }

    /// Returns [code]true[/code] if a person's chest, or an animal's belly, faces the sky, or did as it began to recover. Choose a clip to get up with by this.
    #[func]
    fn is_face_up(&self) -> bool {
        self.state.is_face_up
    }
}

impl SkitterRagdoll {
    pub(super) fn is_wholly_limp(&self) -> bool {
        self.limp.as_ref().is_some_and(Vec::is_empty)
    }

    fn ensure_bodies(&mut self) -> Result<(), String> {
        let mut skeleton = skeleton_of(&self.base()).ok_or(NO_SKELETON)?;
        if !godot::sys::is_main_thread() {
            return Err("it was called on another thread. Call it on the main one.".into());
        } else if bodies::simulator_of(&skeleton).is_none() {
            let simulator = build_bodies(&skeleton, number!(self.mass))?;
            let _reentrant = self.base_mut();
            skeleton.add_child(&simulator);
        }
        Ok(())
    }

    /// Returns whether all went well.
    fn complain(&mut self, method: &str, outcome: Result<(), String>) -> bool {
        let outcome = outcome
            .inspect_err(|why| self.reporter.problem(&format!("`{method}` did nothing: {why}")));
        flush!(self);
        outcome.is_ok()
    }

    fn source(&self) -> Source {
        (skeleton_of(&self.base()), true)
    }
}
