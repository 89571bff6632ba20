//! The node that aims a turret and its gun at a target.

mod deck;
mod gizmo;
mod lead;
mod limits;
mod rig;
mod update;

use super::inspector::hide;
use super::parts::node_at;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::Number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::offer_bones;
use crate::bridge::ticking::{Emission, GAIT_PRIORITY, UpdateMode, change_update_mode};
use glam::Vec2;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use lead::TargetLead;
use limits::AngleLimits;
use rig::{TurretRig, TurretSetup};
use skitter_motion::tracks::TurretSettings;
use std::f32::consts::{FRAC_PI_2, PI};

/// Seconds. The longest time that `advance` accepts.
const MAX_DELTA: f32 = 1e6;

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
    /// The lowest angle of the line of fire over the hull's plane. The gun stays higher where its barrel would cut the hull's meshes.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = TurretSettings::default().elevation_limits.0)]
    elevation_min: f32,
    /// The highest angle of the line of fire over the hull's plane.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = TurretSettings::default().elevation_limits.1)]
    elevation_max: f32,

    rig: Option<TurretRig>,
    /// The traverse and the elevation, which outlast a rig. `None` is at rest.
    angles: Option<Vec2>,
    is_on_target: bool,
    found_target: NodeRef,
    lead: TargetLead,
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
        if !self.base().is_inside_tree() {
            return PackedStringArray::new();
        }
        report::warnings(TurretRig::find(&self.setup()).err())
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
            let wrapped = (angles.x + PI).rem_euclid(2.0 * PI) - PI;
            // Wrapping rounds, so an angle that is in range is kept as it was given.
            let traverse = if angles.x.abs() <= PI { angles.x } else { wrapped };
            let angles = Vec2::new(traverse, angles.y.clamp(-FRAC_PI_2, FRAC_PI_2));
            self.angles = Some(angles);
            if self.base().is_inside_tree()
                && let Some(rig) = self.ensure_rig()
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
            let delta = this.reporter.number("delta", delta, 0.0..=MAX_DELTA, 0.0);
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
        self.target = target;
        self.found_target = NodeRef::default();
        self.lead = TargetLead::default();
    }

    /// Sets [member skeleton].
    #[func]
    fn set_skeleton(&mut self, skeleton: NodePath) {
        self.skeleton = skeleton;
        self.drop_rig();
        self.base_mut().notify_property_list_changed();
    }

    /// Sets [member turret].
    #[func]
    fn set_turret(&mut self, turret: NodePath) {
        self.turret = turret;
        self.drop_rig();
    }

    /// Sets [member gun].
    #[func]
    fn set_gun(&mut self, gun: NodePath) {
        self.gun = gun;
        self.drop_rig();
    }

    /// Sets [member turret_bone].
    #[func]
    fn set_turret_bone(&mut self, bone: GString) {
        self.turret_bone = bone;
        self.drop_rig();
    }

    /// Sets [member gun_bone].
    #[func]
    fn set_gun_bone(&mut self, bone: GString) {
        self.gun_bone = bone;
        self.drop_rig();
    }

    /// Sets [member muzzle].
    #[func]
    fn set_muzzle(&mut self, muzzle: NodePath) {
        self.muzzle = muzzle;
        self.drop_rig();
    }

    /// Sets [member turret_offset].
    #[func]
    fn set_turret_offset(&mut self, offset: Vector3) {
        self.turret_offset = offset;
        self.drop_rig();
    }

    /// Sets [member gun_offset].
    #[func]
    fn set_gun_offset(&mut self, offset: Vector3) {
        self.gun_offset = offset;
        self.drop_rig();
    }

    /// Sets [member traverse_limited].
    #[func]
    fn set_traverse_limited(&mut self, limited: bool) {
        self.traverse_limited = limited;
        self.base_mut().notify_property_list_changed();
    }
}

impl TurretAim3D {
    fn setup(&self) -> TurretSetup<'_> {
        TurretSetup {
            space: self.base().clone(),
            skeleton: &self.skeleton,
            turret: &self.turret,
            gun: &self.gun,
            turret_bone: &self.turret_bone,
            gun_bone: &self.gun_bone,
            muzzle: &self.muzzle,
            turret_offset: self.turret_offset,
            gun_offset: self.gun_offset,
        }
    }

    fn traverse_limits(&self) -> Option<AngleLimits> {
        self.traverse_limited.then_some(AngleLimits {
            min_property: "traverse_min",
            max_property: "traverse_max",
            min: self.traverse_min,
            max: self.traverse_max,
            bound: PI,
        })
    }

    fn elevation_limits(&self) -> AngleLimits {
        AngleLimits {
            min_property: "elevation_min",
            max_property: "elevation_max",
            min: self.elevation_min,
            max: self.elevation_max,
            bound: FRAC_PI_2,
        }
    }

    /// Puts the parts back at rest. They are found again when they are next needed.
    fn drop_rig(&mut self) {
        self.rig = None;
        self.base_mut().update_configuration_warnings();
    }
}
