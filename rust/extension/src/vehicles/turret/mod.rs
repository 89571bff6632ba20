//! The node that lays a turret and its gun on a target.

mod gizmo;
mod lead;
mod rig;

use super::inspector::hide;
use super::parts::node_at;
use super::{OUT_OF_RANGE, locate};
use crate::bridge::convert::{ToEngine, ToGlam, invert};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::Number;
use crate::bridge::number::number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::offer_bones;
use crate::bridge::ticking::is_editor;
use crate::bridge::ticking::{Emission, GAIT_PRIORITY, UpdateMode, change_update_mode};
use glam::{Vec2, Vec3};
use godot::classes::Engine;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use rig::Rig;
use skitter_motion::tracks::{Turret, TurretSettings};
use std::f32::consts::{FRAC_PI_2, PI};

/// Traverses a turret and elevates its gun toward a target, at limited rates and within limits.
///
/// Put it on the hull, beside the turret and not under it. The turret turns about this node's +Y, so a tilted hull needs nothing special. The turret and the gun are nodes, or bones of [member skeleton], and each turns about its own origin. The line of fire passes through the target even if the gun is mounted off centre.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct TurretAim3D {
    /// When the turret moves. See the [code]UPDATE_MODE_*[/code] constants.
    #[export]
    #[var(set)]
    #[init(val = UpdateMode::physics_at(GAIT_PRIORITY, &base))]
    update_mode: UpdateMode,
    /// If [code]false[/code], the turret and the gun stay as they are.
    #[export]
    #[init(val = true)]
    active: bool,
    /// The node to aim at. While this is empty, they turn back to rest.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    target: NodePath,
    /// Once on target, it stays so until the line of fire is further off than this.
    #[export(range = (0.01, 10.0, 0.01, or_greater, radians_as_degrees))]
    #[init(val = Number::new(1_f32.to_radians(), 1e-4..=PI))]
    tolerance: Number,

    /// The skeleton that has [member turret_bone] and [member gun_bone]. Leave it empty if the turret and the gun are nodes.
    #[export_group(name = "Parts")]
    #[export(node_path = ("Skeleton3D"))]
    #[var(set)]
    skeleton: NodePath,
    /// The node that traverses.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    turret: NodePath,
    /// The node that elevates, which may be [member turret] itself. If empty, the target's height is ignored.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    gun: NodePath,
    /// The bone that traverses.
    #[export]
    #[var(set)]
    turret_bone: GString,
    /// The bone that elevates, which may be [member turret_bone] itself. If empty, the target's height is ignored.
    #[export]
    #[var(set)]
    gun_bone: GString,
    /// A node on the gun whose -Z is the line of fire. If empty, the gun at rest fires from its origin along this node's -Z.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    muzzle: NodePath,

    /// From the turret's origin to its axis, in this node's space, for a model that does not have them together.
    #[export]
    #[var(set)]
    turret_offset: Vector3,
    /// The same for the gun.
    #[export]
    #[var(set)]
    gun_offset: Vector3,

    /// The speed at which a shell leaves the muzzle. With one, the gun leads a moving target and allows for the shell's drop, and is not on target out of range. At 0 it points straight at it.
    #[export_group(name = "Shell", prefix = "shell_")]
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = Number::new(0.0, 0.0..=1e9))]
    shell_speed: Number,
    /// Multiplies the project's default gravity, for the shell.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[init(val = Number::new(1.0, 0.0..=1e3))]
    shell_gravity_scale: Number,

    /// How fast the turret turns against the hull, in radians per second.
    #[export_group(name = "Traverse", prefix = "traverse_")]
    #[export(range = (0.0, 360.0, 0.1, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(TurretSettings::default().traverse_rate, 0.0..=1e6))]
    traverse_speed: Number,
    /// If [code]true[/code], the turret stays between [member traverse_min] and [member traverse_max], and goes the long way round if it must.
    #[export]
    #[var(set)]
    traverse_limited: bool,
    /// The stop on the right, as a turn to the left of rest. So it is usually negative.
    #[export(range = (-180.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = -FRAC_PI_2)]
    traverse_min: f32,
    /// The stop on the left, as a turn to the left of rest.
    #[export(range = (-180.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = FRAC_PI_2)]
    traverse_max: f32,

    /// How fast the gun tips, in radians per second.
    #[export_group(name = "Elevation", prefix = "elevation_")]
    #[export(range = (0.0, 360.0, 0.1, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(TurretSettings::default().elevation_rate, 0.0..=1e6))]
    elevation_speed: Number,
    /// The lowest angle of the line of fire over the hull's plane.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = TurretSettings::default().elevation_limits.0)]
    elevation_min: f32,
    /// The highest angle of the line of fire over the hull's plane.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = TurretSettings::default().elevation_limits.1)]
    elevation_max: f32,

    rig: Option<Rig>,
    /// The traverse and the elevation, which outlast a rig. `None` is at rest.
    angles: Option<Vec2>,
    is_on_target: bool,
    found_target: NodeRef,
    lead: lead::Lead,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TurretAim3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                let delta = self.base().get_physics_process_delta_time() as f32;
                if let Some(emission) = self.tick(delta) {
                    emission.defer(&mut self.base().clone());
                }
                flush!(self);
            }
            Node3DNotification::INTERNAL_PROCESS => self.draw_between_ticks(),
            Node3DNotification::ENTER_TREE => self.set_update_mode(self.update_mode as i64),
            Node3DNotification::EXIT_TREE => self.rig = None,
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        const BONES: [&str; 2] = ["turret_bone", "gun_bone"];
        offer_bones(property, &BONES, node_at(&self.base(), "skeleton", &self.skeleton).ok());
        hide(property, if self.skeleton.is_empty() { &BONES } else { &["turret", "gun"] });
        if !self.traverse_limited {
            hide(property, &["traverse_min", "traverse_max"]);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(self.base().is_inside_tree().then(|| Rig::find(self).err()).flatten())
    }
}

#[godot_api]
impl TurretAim3D {
    /// Moves in every physics tick, after a [TrackedVehicle3D] has.
    #[constant]
    const UPDATE_MODE_PHYSICS: i64 = UpdateMode::Physics as i64;
    /// Moves only in [method advance] and [method set_angles].
    #[constant]
    const UPDATE_MODE_MANUAL: i64 = UpdateMode::Manual as i64;

    /// Emitted when the line of fire has caught up with the target.
    #[signal]
    fn target_acquired();

    /// Emitted when the line of fire is no longer within [member tolerance] of the target, or there is no target any more.
    #[signal]
    fn target_lost();

    /// Returns [code]true[/code] from [signal target_acquired] until [signal target_lost].
    #[func]
    fn is_on_target(&self) -> bool {
        self.is_on_target
    }

    /// Returns the traverse to the left of rest ([code]x[/code]) and the elevation over the hull's plane ([code]y[/code]), in radians.
    #[func]
    fn get_angles(&self) -> Vector2 {
        let angles = self.angles.unwrap_or_default();
        Vector2::new(angles.x, angles.y)
    }

    /// Sets what [method get_angles] returns at once, as for a saved game or a network replica.
    #[func]
    fn set_angles(&mut self, angles: Vector2) {
        if self.reporter.finite("set_angles", angles.is_finite()) {
            let traverse = (angles.x + PI).rem_euclid(2.0 * PI) - PI;
            let traverse = if angles.x.abs() <= PI { angles.x } else { traverse };
            let angles = Vec2::new(traverse, angles.y.clamp(-FRAC_PI_2, FRAC_PI_2));
            self.angles = Some(angles);
            if self.base().is_inside_tree()
                && let Some(rig) = self.bound()
            {
                rig.jump_to(angles);
            }
        }
        flush!(self);
    }

    /// Moves on by [param delta] seconds. Use it with [constant UPDATE_MODE_MANUAL].
    #[func(gd_self)]
    fn advance(mut this: Gd<Self>, delta: f32) {
        let node = this.clone().upcast::<Node>();
        let emission = {
            let mut this = this.bind_mut();
            let delta = this.reporter.number("delta", delta, 0.0..=1e6, 0.0);
            let emission = if node.is_inside_tree() {
                this.tick(delta)
            } else {
                this.reporter
                    .problem("`advance` was called outside the scene tree. Add the node first.");
                None
            };
            flush!(this);
            emission
        };
        Emission::emit_all(emission.into_iter().collect(), node);
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        change_update_mode!(self, mode);
    }

    /// Sets [member target].
    #[func]
    fn set_target(&mut self, target: NodePath) {
        (self.target, self.found_target, self.lead) =
            (target, NodeRef::default(), Default::default());
    }

    /// Sets [member skeleton].
    #[func]
    fn set_skeleton(&mut self, skeleton: NodePath) {
        self.skeleton = skeleton;
        self.unbind();
        self.base_mut().notify_property_list_changed();
    }

    /// Sets [member turret].
    #[func]
    fn set_turret(&mut self, turret: NodePath) {
        self.turret = turret;
        self.unbind();
    }

    /// Sets [member gun].
    #[func]
    fn set_gun(&mut self, gun: NodePath) {
        self.gun = gun;
        self.unbind();
    }

    /// Sets [member turret_bone].
    #[func]
    fn set_turret_bone(&mut self, bone: GString) {
        self.turret_bone = bone;
        self.unbind();
    }

    /// Sets [member gun_bone].
    #[func]
    fn set_gun_bone(&mut self, bone: GString) {
        self.gun_bone = bone;
        self.unbind();
    }

    /// Sets [member muzzle].
    #[func]
    fn set_muzzle(&mut self, muzzle: NodePath) {
        self.muzzle = muzzle;
        self.unbind();
    }

    /// Sets [member turret_offset].
    #[func]
    fn set_turret_offset(&mut self, offset: Vector3) {
        self.turret_offset = offset;
        self.unbind();
    }

    /// Sets [member gun_offset].
    #[func]
    fn set_gun_offset(&mut self, offset: Vector3) {
        self.gun_offset = offset;
        self.unbind();
    }

    /// Sets [member traverse_limited].
    #[func]
    fn set_traverse_limited(&mut self, limited: bool) {
        self.traverse_limited = limited;
        self.base_mut().notify_property_list_changed();
    }
}

impl TurretAim3D {
    fn tick(&mut self, delta: f32) -> Option<Emission> {
        let _timer = Stage::Vehicles.time();
        let is_on_target = self.aim(delta).unwrap_or(false);
        let signal = if is_on_target { "target_acquired" } else { "target_lost" };
        (std::mem::replace(&mut self.is_on_target, is_on_target) != is_on_target)
            .then(|| Emission(signal.into(), Vec::new()))
    }

    /// Returns whether it is on target.
    fn aim(&mut self, delta: f32) -> Option<bool> {
        let to_world = self.bound()?.parts.space_at(0);
        let Some(to_hull) = locate(to_world.engine()).and(invert(&to_world)) else {
            self.reporter.problem(OUT_OF_RANGE);
            return None;
        };
        let muzzle = to_world.transform_point3(self.rig.as_ref()?.turret.line_of_fire().0);
        let shell = (number!(self.shell_speed), number!(self.shell_gravity_scale));
        let laid = self.target_position().map(|point| self.point_for(muzzle, point, shell, delta));
        let target =
            laid.map(|point| to_hull.transform_point3(point.unwrap_or_else(|farthest| farthest)));
        let tolerance = number!(self.tolerance);
        let mut settings = self.settings();
        let rig = self.rig.as_mut()?;
        if !rig.has_gun {
            (settings.elevation_rate, settings.elevation_limits) = (1e9, (-FRAC_PI_2, FRAC_PI_2));
        }
        rig.earlier = rig.turret;
        let delta = if self.active { delta } else { 0.0 };
        let has_caught_up = rig.turret.advance(target, &settings, delta);
        rig.show(rig.turret);
        let Turret { traverse, elevation, .. } = rig.turret;
        self.angles = Some(Vec2::new(traverse, elevation));
        Some(
            rig.turret.error(target?) <= tolerance
                && laid?.is_ok()
                && (has_caught_up || self.is_on_target),
        )
    }

    /// The engine interpolates nodes, but not bones.
    fn draw_between_ticks(&mut self) {
        if self.update_mode == UpdateMode::Physics
            && self.base().is_physics_interpolated_and_enabled()
            && let Some(rig) = &mut self.rig
            && rig.parts.is_intact()
        {
            let share = Engine::singleton().get_physics_interpolation_fraction() as f32;
            rig.show(rig.turret.since(&rig.earlier, share));
        }
    }

    /// The rig, found again if it has changed. The editor gets none, so nothing there is moved.
    fn bound(&mut self) -> Option<&mut Rig> {
        if self.rig.as_mut().is_none_or(|rig| !rig.parts.is_intact()) {
            self.rig = None;
            if is_editor() {
                return None;
            }
            let mut rig =
                Rig::find(self).map_err(|problem| self.reporter.problem(&problem)).ok()?;
            rig.parts.claim(false);
            if let Some(angles) = self.angles {
                rig.jump_to(angles);
            }
            let has_bones = !self.skeleton.is_empty();
            self.base_mut().set_process_internal(has_bones);
            self.rig = Some(rig);
        }
        self.rig.as_mut()
    }

    fn target_position(&mut self) -> Option<Vec3> {
        if self.found_target.get().is_none() {
            if self.target.is_empty() {
                return None;
            }
            self.found_target = NodeRef::find(&self.base(), &self.target);
        }
        let point = self.found_target.get().map(|node| node.get_global_position().glam());
        let point = point.filter(|point| point.length() < 1e12);
        if point.is_none() {
            self.reporter.problem("`target` does not lead to a Node3D with a finite position. Point it at one, or clear it.");
        }
        point
    }

    fn settings(&mut self) -> TurretSettings {
        let traverse_rate = number!(self.traverse_speed);
        let elevation_rate = number!(self.elevation_speed);
        let check = &mut self.reporter;
        let mut limits = |names: [&str; 2], (least, most): (f32, f32), end: f32| {
            let least = check.number(names[0], least, -end - 1e-3..=end + 1e-3, -end);
            (least, check.number(names[1], most, least..=end + 1e-3, end.max(least)))
        };
        let traverse = (self.traverse_min, self.traverse_max);
        let elevation = (self.elevation_min, self.elevation_max);
        TurretSettings {
            traverse_rate,
            elevation_rate,
            traverse_limits: self
                .traverse_limited
                .then(|| limits(["traverse_min", "traverse_max"], traverse, PI)),
            elevation_limits: limits(["elevation_min", "elevation_max"], elevation, FRAC_PI_2),
        }
    }

    fn unbind(&mut self) {
        self.rig = None;
        self.base_mut().update_configuration_warnings();
    }
}
