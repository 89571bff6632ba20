//! The modifier that aims a weapon with the whole upper body.

mod frame;
mod weapon;

use super::binding::{BoundRig, RigBinding, skeleton_of};
use super::node_tracker::{NodeTracker, drawn_transform};
use super::root_turner::RootTurner;
use super::weapon_holder::SkitterWeaponHolder;
use crate::bridge::bones::present_pose;
use crate::bridge::convert::{Placement, ToEngine, affine_of};
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::{Number, number};
use crate::bridge::physics::Rays;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{extent, offer_bones};
use crate::bridge::stack::Role;
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::bridge::turn::{StackSeat, begin_turn};
use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::base::prefetch::prefetch;
use skitter_motion::rig::AimRig;
use skitter_motion::solve::aim::{Aim, AimSettings};
use skitter_motion::{Hit, Transform};
use std::f32::consts::{FRAC_PI_2, PI};

/// The hardest kick that `apply_recoil` gives, in shots.
const MAX_RECOIL_STRENGTH: f32 = 100.0;

/// What keeps a weapon out of the trunk, in the skeleton's units.
#[derive(Clone, Copy)]
struct WeaponFit {
    /// From the muzzle to the butt.
    weapon_length: f32,
    trunk_radius: f32,
}

/// Aims a weapon with spine, shoulder and arm, turns the head, and keeps the off hand on the foregrip.
///
/// Set [member aim_target], and put a [SkitterWeaponHolder] below it. For a weapon that you have fixed to a hand yourself, set [member muzzle] and [member foregrip] instead. Bones that are left empty are found, for either hand.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct WeaponAim {
    /// The node to aim at.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    aim_target: NodePath,
    /// The weapon's muzzle, which fires along its -Z. It must hang under a [BoneAttachment3D] on a hand. If empty, the weapon of a [SkitterWeaponHolder] on this skeleton is aimed.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    muzzle: NodePath,
    /// A node on the weapon whose position and rotation the off hand's bone takes. Leave it empty for one hand.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    foregrip: NodePath,
    /// A node for the head to look at instead of [member aim_target].
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    look_target: NodePath,

    /// Whether the weapon is aimed. Otherwise one that is in both hands is carried low, unless the clip holds it in both.
    #[export_group(name = "Layers")]
    #[export]
    #[init(val = true)]
    aiming: bool,
    /// Whether the head looks at its target.
    #[export]
    #[init(val = true)]
    looking: bool,
    /// Whether the off hand holds the foregrip. Turn it off to reload.
    #[export]
    #[init(val = true)]
    gripping: bool,
    /// The time in which each of these fades in or out.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(AimSettings::default().fade_time, 0.0..=60.0))]
    fade_time: Number,

    /// If [code]true[/code], the arms bring the weapon to the shoulder by themselves, whatever the clip does with them, and keep it out of the trunk. Otherwise they do so only over a clip that does not hold it toward the front.
    #[export_group(name = "Handling")]
    #[export]
    raise: bool,
    /// While [code]true[/code], the weapon is held ready, pointing down and across the body. It fades over [member fade_time].
    #[export]
    lowered: bool,
    /// If [code]true[/code], the weapon is held at [member cant], and does not roll with the clip. The muzzle's +Y is its top.
    #[export]
    #[init(val = true)]
    level: bool,
    /// How far a level weapon's top leans to the left.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(0.0, -PI..=PI))]
    cant: Number,
    /// The physics layers of walls that the weapon is drawn back from, and then lowered for. Characters, creatures and loose bodies are no walls.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    wall_mask: i64,

    /// The farthest that it aims to either side of the character's forward.
    #[export_group(name = "Turning")]
    #[export(range = (0.0, 150.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(AimSettings::default().limit.x, 0.0..=2.7))]
    max_yaw: Number,
    /// The farthest that it aims up or down.
    #[export(range = (0.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(AimSettings::default().limit.y, 0.0..=FRAC_PI_2 + 1e-3))]
    max_pitch: Number,
    /// The fastest turn, in radians per second.
    #[export(range = (1.0, 1440.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(AimSettings::default().max_speed, 0.0..=1e6))]
    max_speed: Number,
    /// The time in which half the gap to a target that has moved is closed.
    #[export(range = (0.0, 1.0, 0.001, suffix = "s"))]
    #[init(val = Number::new(AimSettings::default().half_life, 0.0..=60.0))]
    half_life: Number,
    /// The share of the turn that the spine takes. Shoulder and arm take the rest.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(AimSettings::default().spine_share, 0.0..=1.0))]
    spine_share: Number,
    /// How far to the side the target gets before [signal turn_needed] is emitted.
    #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(65f32.to_radians(), 0.0..=PI + 1e-3))]
    turn_threshold: Number,
    /// A node to turn in physics ticks, from [member turn_threshold] until the character faces its target. It is the character's body or root. The aim is kept meanwhile. A target that is a child of the character keeps its place in the world.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    turn_node: NodePath,
    /// The fastest that [member turn_node] is turned, in radians per second.
    #[export(range = (1.0, 720.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(240f32.to_radians(), 0.0..=1e3))]
    turn_speed: Number,
    /// If [code]true[/code], a target that moves slower than [member max_speed] is followed with no lag. One that jumps is still turned to smoothly.
    #[export]
    #[init(val = true)]
    instant_tracking: bool,

    /// How far a shot drives the weapon back, as a share of the arm's length.
    #[export_group(name = "Recoil", prefix = "recoil_")]
    #[export(range = (0.0, 0.3, 0.001))]
    #[init(val = Number::new(AimSettings::default().recoil_distance, 0.0..=1.0))]
    recoil_distance: Number,
    /// How far a shot lifts the muzzle.
    #[export(range = (0.0, 30.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(AimSettings::default().recoil_angle, 0.0..=FRAC_PI_2))]
    recoil_angle: Number,
    /// The time in which recoil loses half its swing.
    #[export(range = (0.01, 0.5, 0.001, suffix = "s"))]
    #[init(val = Number::new(AimSettings::default().recoil_half_life, 0.005..=10.0))]
    recoil_half_life: Number,

    /// The hand that holds the weapon. If empty, it is the one that [member muzzle] hangs from.
    #[export_group(name = "Bones")]
    #[export]
    #[var(set)]
    weapon_hand_bone: GString,
    /// The hand on the foregrip. If empty, it is the other one.
    #[export]
    #[var(set)]
    off_hand_bone: GString,
    /// The head. If empty, it is found by name.
    #[export]
    #[var(set)]
    head_bone: GString,
    /// Up to 16 bones that share the spine's turn. If empty, all between hips and shoulders do.
    #[export]
    #[var(set)]
    spine_bones: PackedStringArray,

    aim: Aim,
    root_turner: RootTurner,
    rays: Rays,
    /// Measured when it is first needed.
    fit: Option<WeaponFit>,
    binding: RigBinding<AimRig>,
    /// The muzzle as it was last posed, in the skeleton's space.
    posed_muzzle: Option<Transform>,
    /// The wall that lay ahead of it then, in world space.
    wall: Option<Hit>,
    /// Whether the target is past `turn_threshold`.
    wants_turn: bool,
    aim_target_tracker: NodeTracker,
    muzzle_tracker: NodeTracker,
    foregrip_tracker: NodeTracker,
    look_target_tracker: NodeTracker,
    /// The bone that the muzzle hung from when the rig was found.
    carrier: Option<i32>,
    /// What holds the weapon, if `muzzle` is empty.
    holder: Option<Gd<SkitterWeaponHolder>>,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for WeaponAim {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self, Role::Aiming) else { return };
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let _timer = Stage::Aim.time();
        prefetch(self);
        for tracker in [&self.muzzle_tracker, &self.foregrip_tracker, &self.aim_target_tracker] {
            tracker.prefetch();
        }
        if turn.is_rearranged || self.binding.skeleton().is_none() {
            self.holder = self.find_holder();
        }
        if self.binding.is_stale() {
            self.muzzle_tracker = NodeTracker::default();
            self.foregrip_tracker = NodeTracker::default();
            self.aim_target_tracker = NodeTracker::default();
            self.look_target_tracker = NodeTracker::default();
            self.binding = RigBinding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            self.fit = None;
            for problem in self.placement_problems() {
                self.reporter.problem(&problem);
            }
        }
        // With no history, the editor saves an attachment's transform the same every time.
        let is_editor = is_editor();
        if is_editor {
            self.reset();
        }
        if let Err(problem) = self.pose(&turn, delta as f32) {
            self.reporter.problem(&problem);
        }
        turn.run_postponed(delta as f32);
        if !is_editor {
            flush!(self);
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(what, Node3DNotification::READY | Node3DNotification::EXIT_TREE) {
            let node = self.base().clone().upcast();
            self.binding.notify(what, node);
        }
        if matches!(what, Node3DNotification::READY | Node3DNotification::POST_ENTER_TREE) {
            self.restart();
        } else if what == Node3DNotification::EXIT_TREE {
            self.rays = Rays::default();
            self.root_turner = RootTurner::default();
        } else if what == Node3DNotification::INTERNAL_PHYSICS_PROCESS
            && godot::sys::is_main_thread()
        {
            self.rays.tick();
            let modifier = self.base().clone().upcast();
            let speed = number!(self.turn_speed);
            let delta = self.base().get_physics_process_delta_time();
            if let Some(step) = self.root_turner.tick(speed, &modifier, delta as f32) {
                // Moving the node can run the game's scripts, which may call this one.
                let _reentrant = self.base_mut();
                step.apply();
            }
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        offer_bones(
            property,
            &["weapon_hand_bone", "off_hand_bone", "head_bone", "spine_bones"],
            skeleton_of(&self.base()),
        );
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let unbound = skeleton_of(&self.base()).and_then(|skeleton| self.find_rig(&skeleton).err());
        report::warnings(unbound.into_iter().chain(self.placement_problems()))
    }
}

#[godot_api]
impl WeaponAim {
    /// Emitted when the target passes [member turn_threshold] while aiming. Turning the character by [param yaw] radians about its up would face it.
    #[signal]
    fn turn_needed(yaw: f32);

    /// Kicks the weapon back and up. A [param strength] of 1 peaks at [member recoil_distance] and [member recoil_angle].
    #[func]
    fn apply_recoil(&mut self, #[opt(default = 1.0)] strength: f32) {
        if self.reporter.finite("apply_recoil", strength.is_finite()) {
            let settings = self.settings();
            self.aim.kick(strength.clamp(-MAX_RECOIL_STRENGTH, MAX_RECOIL_STRENGTH), &settings);
        }
        flush!(self);
    }

    /// Returns the muzzle's global transform as it was last posed, without scale. Fire along its -Z. If the muzzle has passed through a wall, its origin is brought back to the near side.
    #[func]
    fn get_muzzle_transform(&mut self) -> Transform3D {
        let Some(mut skeleton) = skeleton_of(&self.base()) else { return Transform3D::IDENTITY };
        // A flinch does not spoil a shot, but a body that has fallen has taken its weapon along.
        let is_limp = |mut node: Gd<Node>| {
            node.is_class("SkitterRagdoll") && node.call("is_limp", &[]).booleanize()
        };
        let has_fallen = skeleton.get_children().iter_shared().any(is_limp);
        if let Some(holder) =
            self.holder().filter(|it| has_fallen || !it.bind().has_weapon_in_use())
            && let Some(shown) = holder.bind().shown_muzzle().and_then(Placement::of)
        {
            return affine_of(&shown.pose).engine();
        }
        let shown = self.muzzle_tracker.last_shown(&skeleton).filter(|_| has_fallen);
        let muzzle = shown.or(self.posed_muzzle).unwrap_or_default();
        let to_world = drawn_transform(&mut skeleton);
        let global =
            to_world * Affine3A::from_rotation_translation(muzzle.rotation, muzzle.position);
        let pose = Placement::of(global.engine()).unwrap_or(Placement::IDENTITY).pose;
        let position = self.wall_entry(pose.position, &to_world).unwrap_or(pose.position);
        Affine3A::from_rotation_translation(pose.rotation, position).engine()
    }

    /// Returns how far to the character's left the aim target lay when it last aimed, in radians.
    #[func]
    fn get_target_yaw(&self) -> f32 {
        self.aim.target_yaw()
    }

    /// Makes the next frame aim straight at the target, with no smoothing, fade or recoil.
    #[func]
    fn reset(&mut self) {
        self.aim = Aim::default();
    }

    /// Sets [member aim_target].
    #[func]
    fn set_aim_target(&mut self, path: NodePath) {
        self.aim_target = path;
        self.root_turner.target = NodeRef::default();
        self.aim_target_tracker = NodeTracker::default();
    }

    /// Sets [member muzzle].
    #[func]
    fn set_muzzle(&mut self, path: NodePath) {
        self.muzzle = path;
        self.muzzle_tracker = NodeTracker::default();
        self.unbind();
    }

    /// Sets [member foregrip].
    #[func]
    fn set_foregrip(&mut self, path: NodePath) {
        self.foregrip = path;
        self.foregrip_tracker = NodeTracker::default();
    }

    /// Sets [member turn_node].
    #[func]
    fn set_turn_node(&mut self, path: NodePath) {
        self.turn_node = path;
        self.restart();
    }

    /// Sets [member wall_mask].
    #[func]
    fn set_wall_mask(&mut self, mask: i64) {
        self.wall_mask = mask;
        self.restart();
    }

    /// Sets [member look_target].
    #[func]
    fn set_look_target(&mut self, path: NodePath) {
        self.look_target = path;
        self.look_target_tracker = NodeTracker::default();
    }

    /// Sets [member weapon_hand_bone].
    #[func]
    fn set_weapon_hand_bone(&mut self, name: GString) {
        self.weapon_hand_bone = name;
        self.unbind();
    }

    /// Sets [member off_hand_bone].
    #[func]
    fn set_off_hand_bone(&mut self, name: GString) {
        self.off_hand_bone = name;
        self.unbind();
    }

    /// Sets [member head_bone].
    #[func]
    fn set_head_bone(&mut self, name: GString) {
        self.head_bone = name;
        self.unbind();
    }

    /// Sets [member spine_bones].
    #[func]
    fn set_spine_bones(&mut self, names: PackedStringArray) {
        self.spine_bones = names;
        self.unbind();
    }
}

#[godot_dyn]
impl Sketched for WeaponAim {
    /// The limits about the chest, and the muzzle's ray.
    fn sketch(&self, sketch: &mut Sketch) {
        /// The radius of the limits' arcs, as a fraction of the skeleton's extent.
        const ARC_RADIUS: f32 = 0.5;
        /// The length of the muzzle's ray, likewise.
        const RAY_LENGTH: f32 = 10.0;
        /// The farthest that the handle of `max_yaw` is dragged, in radians.
        const MAX_DRAGGED_YAW: f32 = 2.6;

        let Ok(BoundRig { skeleton, rig, part: aim_rig }) = self.binding.bound() else { return };
        let chest_bone = aim_rig.spine[aim_rig.spine.len() - 1];
        let chest = present_pose(skeleton, &rig.skeleton).transform(chest_bone).position;
        let size = extent(skeleton);
        let radius = ARC_RADIUS * size;
        let [ahead, left, up] = [Vec3::NEG_Z, Vec3::NEG_X, Vec3::Y].map(|axis| aim_rig.body * axis);
        sketch.limit("max_yaw", self.max_yaw.given, MAX_DRAGGED_YAW, chest, [ahead, left], radius);
        sketch.limit("max_pitch", self.max_pitch.given, FRAC_PI_2, chest, [ahead, up], radius);
        if let Some(muzzle) = self.posed_muzzle {
            let ray_end = muzzle.point(Vec3::NEG_Z * RAY_LENGTH * size);
            sketch.line(Ink::Main, [muzzle.position, ray_end]);
        }
    }
}
