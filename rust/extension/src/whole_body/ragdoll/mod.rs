//! The modifier that hands a body to physics and takes it back: its properties, methods and signals.

mod bodies;
mod driving;
mod falling;
mod frame;
mod hit_boxes;
mod idle_bodies;
mod joints;
mod level_query;
mod mount_body;
mod preview;
mod protection;
mod rising;
mod root_watch;
mod saving;
mod simulation;
mod standing_colliders;
mod state;
mod tick;

pub(super) use bodies::collider;
pub use bodies::{SIMULATOR_NAME, build_bodies};
pub(super) use hit_boxes::{BodyHit, HITTABLE_GROUP};
pub(super) use standing_colliders::solids_of;

use super::body_rig::{self, WholeBodyRig};
use super::limits::{JointLimits, LimitSource};
use crate::bridge::convert::ToGlam;
use crate::bridge::direct::{DirectModifier, Outcome, Work};
use crate::bridge::monitors::Stage;
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{NO_SKELETON, bone_list};
use crate::bridge::ticking::{RAGDOLL_PRIORITY, is_editor, is_on_main_thread};
use crate::bridge::turn::{AfterAiming, StackSeat, Turn, begin_turn};
use crate::character::{RigBinding, skeleton_of};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use hit_boxes::HitWatch;
use idle_bodies::IdleBodies;
use preview::SkitterBodyKeeper;
use simulation::{CollisionLayers, MAX_KICK};
use skitter_motion::rig::articulation::MAX_LINKS;
use skitter_motion::solve::whole::MIN_STANDING_STRENGTH;
use state::{RagdollRequest, RagdollState};

/// The `time` that has `recover` choose one.
const AUTOMATIC_TIME: f32 = -1.0;

/// A blow that waits for the next tick. It is in world space.
struct PendingImpulse {
    point: Vec3,
    /// In N·s.
    impulse: Vec3,
}

/// Hands a creature, or some of its limbs, to physics, and blends it back from wherever it lies.
///
/// Its bodies are the engine's [PhysicalBone3D]s, under a [PhysicalBoneSimulator3D] beside it. Their shapes and masses can be edited, and they touch nothing until it is limp. Bones are only turned, so the skin cannot stretch. Put it after all other modifiers. Until it goes limp, it reads no bones. The shapes are also the hit boxes of [method SkitterHit.cast_ray].
///
/// While the whole body is down, the creature's own colliders are on no layer, and [CharacterBody3D]s walk through the body. If the game puts the creature's root somewhere else, the body goes along.
///
/// Each joint has a property [code]limits/BONE[/code], as in [SkitterFullBodyIK].
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterRagdoll {
    /// How hard limp parts follow the animation. At 1 the body stands and takes blows. Under about 0.45 it falls, and still moves its limbs. Tween it to fade.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(0.0, 0.0..=1.0))]
    strength: Number,
    /// If [code]true[/code], a living person who falls takes steps to stay up, puts the hands out and guards the head. One is alive after [method knock_down], and while [member strength] is above 0.
    #[export]
    #[init(val = true)]
    protects_itself: bool,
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

    limits: JointLimits,
    /// The bones whose links are limp, or are to be from the next frame. An empty list is all.
    limp_bones: Option<Vec<usize>>,
    hits: Vec<PendingImpulse>,
    #[init(val = {
        base.to_init_gd().set_physics_process_priority(RAGDOLL_PRIORITY);
        RagdollState::default()
    })]
    state: RagdollState,
    /// Present in the editor.
    keeper: Option<Gd<SkitterBodyKeeper>>,
    idle_bodies: IdleBodies,
    hit_watch: HitWatch,
    binding: RigBinding<WholeBodyRig>,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterRagdoll {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        if !is_editor() && godot::sys::is_main_thread() {
            self.idle_bodies.update(turn.shared().skeleton(), turn.is_rearranged, self.is_idle());
            self.hit_watch.update(&turn);
        }
        if self.is_idle() {
            self.watch_skeleton();
        } else if !turn.postpone() {
            self.run(&turn, delta as f32);
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => return self.tick(),
            Node3DNotification::DISABLED => return self.leave_world(),
            Node3DNotification::ENTER_TREE if is_editor() => {
                self.keeper = skeleton_of(&self.base()).map(SkitterBodyKeeper::start);
            }
            Node3DNotification::ENTER_TREE => self.enter_tree(),
            Node3DNotification::EXIT_TREE => {
                self.keeper = None;
                self.hit_watch = HitWatch::default();
                self.leave_tree();
            }
            // Its bodies belong to the skeleton that it has left.
            Node3DNotification::UNPARENTED => {
                self.stop();
                self.idle_bodies.set_parked(false);
            }
            Node3DNotification::READY => {}
            _ => return,
        }
        let node = self.base().clone().upcast();
        self.binding.notify(what, node);
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.limits.get(&property, || self.limit_source())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Some(outcome) = self.limits.set(&property, &value) else { return false };
        if let Err(problem) = outcome {
            self.reporter.problem(&problem);
        }
        flush!(self);
        true
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        JointLimits::default_of(&property, || self.limit_source())
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let mut list = Vec::new();
        self.limits.describe(self.limit_source(), &mut list);
        list
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(body_rig::configuration_problems(&self.base()))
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
        self.report_outcome("build", built)
    }

    /// Hands these bones and all that they carry to physics, or with none the whole body. They keep the velocities that they have. Parts that are limp already stay so.
    #[func]
    fn go_limp(&mut self, #[opt(default = &PackedStringArray::new())] bones: PackedStringArray) {
        let outcome = self.add_limp_bones(&bones);
        self.state.is_conscious &= !bones.is_empty();
        self.report_outcome("go_limp", outcome);
    }

    /// Has a living creature fall, and adds the global [param velocity] to it, in m/s. A person stumbles that way, puts the hands out and guards the head. A [member strength] that would keep it standing is set to 0. Call [method recover] to get up, or [method go_limp] to die.
    #[func]
    pub fn knock_down(&mut self, #[opt(default = Vector3::ZERO)] velocity: Vector3) {
        if !self.reporter.finite("knock_down", velocity.is_finite()) {
            return flush!(self);
        }
        let outcome = self.add_limp_bones(&PackedStringArray::new());
        if self.report_outcome("knock_down", outcome) {
            // A body that has the strength to stand would only be jolted.
            if self.strength.usable() >= MIN_STANDING_STRENGTH {
                self.strength = Number::new(0.0, 0.0..=1.0);
            }
            self.state.is_conscious = true;
            self.state.shove = (self.state.shove + velocity.glam()).clamp_length_max(MAX_KICK);
        }
    }

    /// Blends back to the clip or the gait over [param time] seconds, or at -1 over as long as suits the creature's size and how it lies.
    ///
    /// If the whole body has fallen, the creature's root is first put at the nearest place where it has room to stand, with the velocity that the body has. If the game has moved the root since it went limp, or does so now, the root stays where the game puts it.
    #[func]
    fn recover(&mut self, #[opt(default = AUTOMATIC_TIME)] time: f32) {
        if !(0.0..=f32::MAX).contains(&time) && time != AUTOMATIC_TIME {
            self.report_outcome(
                "recover",
                Err("`time` is negative or not finite. Pass 0 or more, or leave it out.".into()),
            );
        } else if self.limp_bones.take().is_some() {
            let time = if time == AUTOMATIC_TIME { None } else { Some(time) };
            self.state.request = Some(RagdollRequest::Rise(time));
            self.base_mut().set_physics_process_internal(true);
        }
    }

    /// Strikes the limp part that is nearest to the global [param point] with the global [param impulse], in N·s.
    #[func]
    pub(super) fn hit(&mut self, point: Vector3, impulse: Vector3) {
        if self.reporter.finite("hit", point.is_finite() && impulse.is_finite()) {
            if self.limp_bones.is_none() {
                self.reporter.problem("`hit` did nothing: no part is limp. Call `go_limp` first, or use a SkitterReaction.");
            } else if self.hits.len() < MAX_LINKS {
                self.hits.push(PendingImpulse { point: point.glam(), impulse: impulse.glam() });
            }
        }
        flush!(self);
    }

    /// Returns [code]true[/code] from [method go_limp] or [method knock_down] until [method recover].
    #[func]
    pub fn is_limp(&self) -> bool {
        self.limp_bones.is_some()
    }

    /// Returns [code]true[/code] from when the whole body falls until it has got up. The game should not walk the creature meanwhile.
    #[func]
    pub fn is_down(&self) -> bool {
        let state = &self.state;
        let is_falling = self.is_wholly_limp() && self.strength.usable() < MIN_STANDING_STRENGTH;
        let is_about_to_rise = self.limp_bones.is_none()
            && state.limp.as_ref().is_some_and(|limp| limp.down.is_some());
        is_falling
            || is_about_to_rise
            || state.recovery.as_ref().is_some_and(|it| it.getting_up.is_some())
    }

    /// Returns [code]true[/code] if a person's chest, or an animal's belly, faces the sky, or did as it began to recover. Choose a clip to get up with by this.
    #[func]
    fn is_face_up(&self) -> bool {
        self.state.is_face_up
    }
}

#[godot_dyn]
impl DirectModifier for SkitterRagdoll {
    fn run_directly(&mut self, _turn: &Turn, _delta: f32) -> Outcome {
        self.watch_skeleton();
        Outcome::Idle
    }

    fn work(&self) -> Work {
        if self.is_idle() { Work::EveryFrame } else { Work::Engine }
    }
}

#[godot_dyn]
impl AfterAiming for SkitterRagdoll {
    fn run(&mut self, turn: &Turn, delta: f32) {
        let _timer = Stage::WholeBody.time();
        if is_on_main_thread(&mut self.reporter)
            && let Err(problem) = self.pose(turn, delta)
        {
            self.reporter.problem(&problem);
            self.stop();
        }
        flush!(self);
    }
}

impl SkitterRagdoll {
    /// Whether it has nothing to do with the pose.
    fn is_idle(&self) -> bool {
        let state = &self.state;
        is_editor() || state.request.is_none() && state.limp.is_none() && state.recovery.is_none()
    }

    /// Whether the whole body is limp, or is to be from the next frame.
    pub(super) fn is_wholly_limp(&self) -> bool {
        self.limp_bones.as_ref().is_some_and(Vec::is_empty)
    }

    /// A bone's velocity in world space: its body's if that is limp, and otherwise the skeleton's.
    pub(super) fn velocity_of(&mut self, bone: usize) -> Option<Vec3> {
        let carried = self.state.skeleton_motion.map(|motion| motion.velocity);
        let Some(limp) = self.state.limp.as_mut().filter(|limp| limp.simulation.is_intact()) else {
            return carried;
        };
        let link = self.binding.bound().ok()?.part.body.owner(bone)?;
        let own = limp.simulation.limp_bones().into_iter().find(|bone| bone.link == link);
        own.map(|bone| bone.motion.velocity).or(carried)
    }

    /// The layers that its properties give.
    pub(super) fn configured_layers(&self) -> CollisionLayers {
        CollisionLayers { layer: self.collision_layer as u32, mask: self.collision_mask as u32 }
    }

    /// Adds the bones with these names to those that are limp, and asks for a fall if that is a change.
    fn add_limp_bones(&mut self, names: &PackedStringArray) -> Result<(), String> {
        self.ensure_bodies()?;
        let skeleton = skeleton_of(&self.base()).ok_or(NO_SKELETON)?;
        let mut bones = bone_list(&skeleton, "bones", names, MAX_LINKS)?;
        match &self.limp_bones {
            // An empty list stands for the whole body.
            Some(earlier) if earlier.is_empty() || bones.is_empty() => bones.clear(),
            Some(earlier) => {
                bones.extend(earlier);
                bones.sort_unstable();
                bones.dedup();
            }
            None => {}
        }
        if self.limp_bones.as_ref() != Some(&bones) {
            self.state.request = Some(RagdollRequest::Fall);
            self.state.motion_at_fall = self.state.skeleton_motion;
        }
        self.limp_bones = Some(bones);
        Ok(())
    }

    /// Builds the physical bones, unless the skeleton has them.
    fn ensure_bodies(&mut self) -> Result<(), String> {
        let mut skeleton = skeleton_of(&self.base()).ok_or(NO_SKELETON)?;
        if !godot::sys::is_main_thread() {
            return Err("it was called on another thread. Call it on the main one.".into());
        }
        if bodies::simulator_of(&skeleton).is_none() {
            let simulator = build_bodies(&skeleton, number!(self.mass))?;
            // Adding a child can run the game's scripts, which may call this node.
            let _reentrant = self.base_mut();
            skeleton.add_child(&simulator);
        }
        Ok(())
    }

    /// Reports why a script's call to `method` did nothing, if so. Returns whether it succeeded.
    fn report_outcome(&mut self, method: &str, outcome: Result<(), String>) -> bool {
        if let Err(why) = &outcome {
            self.reporter.problem(&format!("`{method}` did nothing: {why}"));
        }
        flush!(self);
        outcome.is_ok()
    }

    fn limit_source(&self) -> LimitSource {
        LimitSource { skeleton: skeleton_of(&self.base()), is_for_physics: true }
    }
}
