//! The modifier that aims a weapon with the whole upper body.

mod frame;

use super::binding::{Binding, skeleton_of};
use super::marker::{Marker, drawn};
use super::turning::Turning;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::number::{Number, number};
use crate::bridge::physics::Rays;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{extent, offer_bones};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::Pose;
use skitter_motion::aim::{Aim, AimRig, AimSettings};
use skitter_motion::prefetch::prefetch;
use std::f32::consts::{FRAC_PI_2, PI};

/// Aims a weapon with spine, shoulder and arm, turns the head, and keeps the off hand on the foregrip.
///
/// Set [member aim_target], [member muzzle] and [member foregrip]. Bones that are left empty are found, for either hand. Over a clip that does not hold the weapon toward the character's front, turn on [member raise].
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct WeaponAim {
    /// The node to aim at.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    aim_target: NodePath,
    /// The weapon's muzzle, which fires along its -Z. It must hang under a [BoneAttachment3D] on a hand.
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

    /// Whether the weapon is aimed.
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

    /// If [code]true[/code], the arms bring the weapon to the shoulder by themselves, whatever the clip does with them, and keep it out of the trunk.
    #[export_group(name = "Handling")]
    #[export]
    raise: bool,
    /// While [code]true[/code], the weapon is held ready, pointing down and across the body. It fades over [member fade_time].
    #[export]
    lowered: bool,
    /// If [code]true[/code], the weapon is held at [member cant], and does not roll with the clip. The muzzle's +Y is its top.
    #[export]
    level: bool,
    /// How far a level weapon's top leans to the left.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(0.0, -PI..=PI))]
    cant: Number,
    /// The physics layers of walls that the weapon is drawn back from, and then lowered for. The character's own bodies are ignored.
    #[export(flags_3d_physics)]
    #[var(set)]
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
    /// A node to turn in physics ticks, from [member turn_threshold] until the character faces its target. It is the character's body or root. The aim is kept meanwhile.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    turn_node: NodePath,
    /// The fastest that [member turn_node] is turned, in radians per second.
    #[export(range = (1.0, 720.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(240f32.to_radians(), 0.0..=1e3))]
    turn_speed: Number,
    /// If [code]true[/code], a target that moves slower than [member max_speed] is followed with no lag. One that jumps is still turned to smoothly.
    #[export]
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
    turning: Turning,
    rays: Rays,
    /// The weapon's length and the trunk's radius, in the skeleton's units, once they are needed.
    sizes: Option<(f32, f32)>,
    binding: Binding<AimRig>,
    /// The muzzle as it was last posed, in the skeleton's space.
    posed_muzzle: Option<Pose>,
    wants_turn: bool,
    found_aim_target: Marker,
    found_muzzle: Marker,
    found_foregrip: Marker,
    found_look_target: Marker,
    /// The bone that the muzzle hung from when the rig was found.
    carrier: Option<i32>,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for WeaponAim {
    fn process_modification_with_delta(&mut self, delta: f64) {
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let _timer = Stage::Aim.time();
        prefetch(self);
        for marker in [&self.found_muzzle, &self.found_foregrip, &self.found_aim_target] {
            marker.prefetch();
        }
        if self.binding.is_stale() {
            for marker in [
                &mut self.found_muzzle,
                &mut self.found_foregrip,
                &mut self.found_aim_target,
                &mut self.found_look_target,
            ] {
                *marker = Marker::default();
            }
            self.binding = Binding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            self.sizes = None;
            self.misplacements().iter().for_each(|problem| self.reporter.problem(problem));
        }
        // With no history, the editor saves an attachment's transform the same every time.
        let is_editor = is_editor();
        if is_editor {
            self.reset();
        }
        if let Err(problem) = self.pose(delta as f32) {
            self.reporter.problem(&problem);
        }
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
            (self.rays, self.turning) = Default::default();
        } else if what == Node3DNotification::INTERNAL_PHYSICS_PROCESS
            && godot::sys::is_main_thread()
        {
            self.rays.tick();
            let (speed, delta) =
                (number!(self.turn_speed), self.base().get_physics_process_delta_time());
            if let Some((mut node, turned)) = self.turning.tick(speed, delta as f32) {
                let _reentrant = self.base_mut();
                node.set_global_transform(turned);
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
        report::warnings(unbound.into_iter().chain(self.misplacements()))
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
            self.aim.kick(strength.clamp(-100.0, 100.0), &settings);
        }
        flush!(self);
    }

    /// Returns the muzzle's global transform as it was last posed, without scale. Fire along its -Z.
    #[func]
    fn get_muzzle_transform(&self) -> Transform3D {
        let Some(mut skeleton) = skeleton_of(&self.base()) else { return Transform3D::IDENTITY };
        let muzzle = self.posed_muzzle.unwrap_or_default();
        let global = drawn(&mut skeleton)
            * Affine3A::from_rotation_translation(muzzle.rotation, muzzle.position);
        let pose = Placement::of(global.engine()).unwrap_or(Placement::IDENTITY).pose;
        Affine3A::from_rotation_translation(pose.rotation, pose.position).engine()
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
        (self.aim_target, self.found_aim_target) = (path, Marker::default());
    }

    /// Sets [member muzzle].
    #[func]
    fn set_muzzle(&mut self, path: NodePath) {
        (self.muzzle, self.found_muzzle) = (path, Marker::default());
        self.unbind();
    }

    /// Sets [member foregrip].
    #[func]
    fn set_foregrip(&mut self, path: NodePath) {
        (self.foregrip, self.found_foregrip) = (path, Marker::default());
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
        (self.look_target, self.found_look_target) = (path, Marker::default());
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
        let Some((skeleton, rig)) = self.binding.rig() else { return };
        let chest =
            skeleton.get_bone_global_pose(rig.spine[rig.spine.len() - 1] as i32).origin.glam();
        let (size, [ahead, left, up]) =
            (extent(skeleton), [Vec3::NEG_Z, Vec3::NEG_X, Vec3::Y].map(|axis| rig.body * axis));
        sketch.limit("max_yaw", self.max_yaw.given, 2.6, chest, [ahead, left], 0.5 * size);
        sketch.limit("max_pitch", self.max_pitch.given, FRAC_PI_2, chest, [ahead, up], 0.5 * size);
        if let Some(muzzle) = self.posed_muzzle {
            sketch.line(Ink::Main, [muzzle.position, muzzle.point(Vec3::NEG_Z * 10.0 * size)]);
        }
    }
}
