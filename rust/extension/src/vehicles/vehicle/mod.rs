//! The body that drives like a tank.

mod crushers;
mod editor;
mod hull;
mod loose;
mod mass;
mod node_state;
mod snapshot;
mod tick;

use super::animator::TrackAnimator3D;
use super::inspector::hide;
use super::placement::checked_placement;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::number::Number;
use crate::bridge::physics::Probe;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{CRAWLER_PRIORITY, UpdateMode, advance_and_emit, change_update_mode};
use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{CharacterBody3D, ICharacterBody3D, RigidBody3D};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use hull::BodyHull;
use node_state::NodeState;
use skitter_motion::SurfaceId;
use skitter_motion::tracks::{DriveSettings, Vehicle, VehicleSettings};

/// Metres. The pivot of a turn that is nearly straight is put no farther to one side than this.
const MAX_PIVOT_OFFSET: f32 = 1e9;

/// Inherited properties that only the engine's own movement reads, and so are hidden.
const UNUSED_PROPERTIES: [&str; 17] = [
    "axis_lock_linear_x",
    "axis_lock_linear_y",
    "axis_lock_linear_z",
    "axis_lock_angular_x",
    "axis_lock_angular_y",
    "axis_lock_angular_z",
    "motion_mode",
    "slide_on_ceiling",
    "max_slides",
    "wall_min_slide_angle",
    "floor_stop_on_slope",
    "floor_constant_speed",
    "floor_block_on_wall",
    "floor_snap_length",
    "platform_on_leave",
    "platform_floor_layers",
    "platform_wall_layers",
];

/// A body that drives like an early tank: one throttle, and a brake for each track.
///
/// Braking one side turns the hull about that track. It rides on springs over the ground under its tracks, falls, and is stopped by walls. -Z is forward. Give it a collision shape for the hull alone, above [member max_step_height]; the tracks feel the ground with rays.
///
/// It moves itself, so do not call [method CharacterBody3D.move_and_slide], and ask [method is_on_ground] instead of [method CharacterBody3D.is_on_floor]. It climbs slopes up to [member CharacterBody3D.floor_max_angle]. Add to [member CharacterBody3D.velocity] to shove it, as recoil does. Setting its transform moves it; it goes on from there.
#[derive(GodotClass)]
#[class(init, tool, base = CharacterBody3D)]
pub struct TrackedVehicle3D {
    /// When the vehicle moves. See the [code]UPDATE_MODE_*[/code] constants.
    #[export]
    #[var(set)]
    #[init(val = {
        base.to_init_gd().set_physics_process_priority(CRAWLER_PRIORITY);
        UpdateMode::Physics
    })]
    update_mode: UpdateMode,

    /// It pushes the [RigidBody3D]s and ragdolls that are lighter, and crushes those of under 3% of it that cannot get away. At 0 the mass is estimated from its size. See [method get_effective_mass].
    #[export(range = (0.0, 70000.0, 0.001, or_greater, suffix = "kg"))]
    #[init(val = Number::new(0.0, 0.0..=1e15))]
    mass: Number,

    /// From -1, full reverse, to 1, full ahead.
    #[export_group(name = "Controls")]
    #[export(range = (-1.0, 1.0, 0.01))]
    #[init(val = Number::new(0.0, -1.0..=1.0))]
    throttle: Number,
    /// From 0 to 1. At 1 the left track stands still and the hull turns about it. Less gives a wider arc. Both brakes together stop the vehicle.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(0.0, 0.0..=1.0))]
    brake_left: Number,
    /// As [member brake_left], for the right track.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(0.0, 0.0..=1.0))]
    brake_right: Number,

    /// The distance between the tracks' centre lines, scaled with the node.
    #[export_group(name = "Tracks", prefix = "track_")]
    #[export(range = (0.01, 10.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(DriveSettings::default().track_gauge, 0.01..=1e3))]
    track_gauge: Number,
    /// The length of track that lies on the ground, scaled with the node.
    #[export(range = (0.01, 10.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(VehicleSettings::default().track_length, 0.01..=1e3))]
    track_length: Number,
    /// The point on the ground midway between the tracks, in the node's own space.
    #[export]
    track_center: Vector3,

    /// The speed at full throttle on level ground.
    #[export_group(name = "Drive")]
    #[export(range = (0.0, 30.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = Number::new(DriveSettings::default().max_speed, 0.0..=1e3))]
    max_speed: Number,
    /// The speed in full reverse on level ground.
    #[export(range = (0.0, 30.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = Number::new(DriveSettings::default().max_reverse_speed, 0.0..=1e3))]
    max_reverse_speed: Number,
    /// How fast it gains speed. A heavy vehicle has little.
    #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = Number::new(DriveSettings::default().acceleration, 0.01..=1e6))]
    acceleration: Number,
    /// How fast it loses speed under a full brake, or with the throttle against its motion.
    #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = Number::new(DriveSettings::default().braking, 0.01..=1e6))]
    brake_deceleration: Number,
    /// How fast it loses speed when the throttle is eased.
    #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = Number::new(DriveSettings::default().coasting, 0.01..=1e6))]
    coast_deceleration: Number,
    /// How much a climb slows it. It loses this share of its speed, times the sine of the slope.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = Number::new(VehicleSettings::default().hill_slowdown, 0.0..=100.0))]
    hill_slowdown: Number,

    /// The fastest turn, in radians per second. Both tracks slow down to keep within it, so the arc stays the same.
    #[export_group(name = "Steering")]
    #[export(range = (1.0, 360.0, 0.1, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(DriveSettings::default().max_turn_rate, 0.0..=100.0))]
    max_turn_rate: Number,
    /// How fast a turn builds up and dies down, in radians per second squared.
    #[export(range = (1.0, 720.0, 0.1, or_greater, radians_as_degrees, suffix = "°/s²"))]
    #[init(val = Number::new(DriveSettings::default().turn_acceleration, 0.01..=1e6))]
    turn_acceleration: Number,
    /// If [code]true[/code], one brake with no throttle runs the tracks against each other, and the hull turns about its middle.
    #[export]
    turn_in_place: bool,

    /// How far the hull's springs give either way, scaled with the node. More is softer.
    #[export_group(name = "Suspension")]
    #[export(range = (0.001, 1.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(VehicleSettings::default().suspension_travel, 0.001..=100.0))]
    suspension_travel: Number,
    /// The tallest ledge that the tracks climb, scaled with the node. Keep the collision shape above it.
    #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(VehicleSettings::default().max_step_height, 0.0..=100.0))]
    max_step_height: Number,
    /// Scales how far the hull rocks when it speeds up, brakes or is shoved.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = Number::new(VehicleSettings::default().rocking, 0.0..=100.0))]
    rocking: Number,
    /// Multiplies gravity, which is the world's or that of the [Area3D]s around it.
    #[export(range = (0.0, 8.0, 0.001, or_greater))]
    #[init(val = Number::new(1.0, 0.0..=1e3))]
    gravity_scale: Number,

    vehicle: Vehicle,
    /// The last surface that it drove on.
    #[init(val = SurfaceId::FIXED)]
    last_ground: SurfaceId,
    /// The node as it was last read or written.
    node_state: Option<NodeState>,
    /// The velocity as it was last set. Any difference is a shove.
    written_velocity: Vec3,
    hull: Option<BodyHull>,
    /// The volume of the box round it, before it is scaled.
    volume: Option<f32>,
    /// Ticks for which it has not moved.
    idle_ticks: u32,
    /// Its tracks, while they spin.
    spinning_tracks: Vec<Gd<TrackAnimator3D>>,
    probe: Option<Probe>,
    reporter: Reporter,
    base: Base<CharacterBody3D>,
}

#[godot_api]
impl ICharacterBody3D for TrackedVehicle3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                let delta = self.base().get_physics_process_delta_time() as f32;
                for emission in self.tick(delta) {
                    emission.defer(&mut self.base().clone());
                }
                flush!(self);
            }
            Node3DNotification::ENTER_TREE => self.set_update_mode(self.update_mode as i64),
            Node3DNotification::EXIT_TREE => self.probe = None,
            Node3DNotification::CHILD_ORDER_CHANGED => self.volume = None,
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide(property, &UNUSED_PROPERTIES);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(self.low_shape_warnings())
    }
}

#[godot_api]
impl TrackedVehicle3D {
    /// Moves in every physics tick, after nodes of the default priority.
    #[constant]
    const UPDATE_MODE_PHYSICS: i64 = UpdateMode::Physics as i64;
    /// Moves only in [method advance]. A replica whose transform comes over a network uses this, and never calls it.
    #[constant]
    const UPDATE_MODE_MANUAL: i64 = UpdateMode::Manual as i64;

    /// Emitted when it comes down on the ground. [param speed] is how fast it met the ground, in m/s.
    #[signal]
    fn landed(position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>, speed: f32);

    /// Emitted when its hull runs into a wall or another body. [param speed] is how fast it met that, in m/s.
    #[signal]
    fn collided(position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>, speed: f32);

    /// Emitted when it starts to drive over or through a light [param body], which no longer stops it. Free that, or swap it for a wreck.
    #[signal]
    fn crushed(body: Option<Gd<RigidBody3D>>);

    /// Returns its state as a versioned snapshot of a few hundred bytes. It includes the angles of the [TurretAim3D]s under it, but no settings, controls or targets.
    #[func]
    fn save_state(&mut self) -> PackedByteArray {
        self.save()
    }

    /// Restores what [method save_state] returned. Its ground is found again by node path. Returns [constant OK], or logs why not and changes nothing.
    #[func(gd_self)]
    fn restore_state(mut this: Gd<Self>, state: PackedByteArray) -> Error {
        let outcome = this.bind_mut().restore(state.as_slice());
        match outcome {
            Ok(()) => Error::OK,
            Err(why) => {
                report::log(&this.upcast(), &why);
                Error::ERR_INVALID_DATA
            }
        }
    }

    /// Turns it at once by [param angle] radians to the left, about the line through the global [param point] along its own up. Collisions are not checked on the way.
    #[func]
    fn rotate_around(&mut self, point: Vector3, angle: f32) {
        if !self.base().is_inside_tree() {
            self.reporter
                .problem("`rotate_around` was called outside the scene tree. Add the node first.");
        } else if self.reporter.finite("rotate_around", point.is_finite() && angle.is_finite()) {
            let before = self.base().get_global_transform().glam();
            let up = Vec3::from(before.matrix3.y_axis).normalize_or(Vec3::Y);
            let rotation = Affine3A::from_translation(point.glam())
                * Affine3A::from_axis_angle(up, angle)
                * Affine3A::from_translation(-point.glam());
            let after = (rotation * before).engine();
            match checked_placement(after) {
                Some(_) => self.base_mut().set_global_transform(after),
                None => self.reporter.problem("`rotate_around` would put it over 10,000 km from the origin, and did nothing. Pass a nearer point."),
            }
        }
        flush!(self);
    }

    /// Puts it at the global transform [param to], at rest. Its scale is kept, and its [TrackAnimator3D]s count no travel.
    #[func(gd_self)]
    fn teleport(mut this: Gd<Self>, to: Transform3D) {
        let has_jumped = this.bind_mut().jump_to(to);
        if has_jumped {
            for mut track in descendants_of::<TrackAnimator3D>(&this.upcast::<Node>()) {
                track.bind_mut().reset();
            }
        }
    }

    /// Moves on by [param delta] seconds, of which it takes 10 at most. Use it with [constant UPDATE_MODE_MANUAL].
    #[func(gd_self)]
    fn advance(this: Gd<Self>, delta: f32) {
        let step = |this: &mut Self, _: &Gd<Node>| this.tick(delta);
        advance_and_emit(this, delta, |this| &mut this.reporter, step);
    }

    /// Returns [member mass], or if that is 0 an estimate: 900 kg for each m³ of the box round its collision shapes and its tracks.
    #[func]
    fn get_effective_mass(&mut self) -> f32 {
        let base = self.base();
        let placed =
            if base.is_inside_tree() { base.get_global_transform() } else { base.get_transform() };
        drop(base);
        self.volume = None;
        let mass = self.mass_at(checked_placement(placed).map_or(Vec3::ONE, |it| it.scale));
        flush!(self);
        mass
    }

    /// Returns [code]true[/code] while its tracks or its belly touch the ground.
    #[func]
    fn is_on_ground(&self) -> bool {
        self.vehicle.ground_normal().is_some()
    }

    /// Returns the mean global normal of the ground under its tracks, or zero in the air.
    #[func]
    fn get_ground_normal(&self) -> Vector3 {
        self.vehicle.ground_normal().unwrap_or_default().engine()
    }

    /// Returns how fast the left track ([code]x[/code]) and the right ([code]y[/code]) are driven, in m/s forward.
    #[func]
    fn get_track_speeds(&self) -> Vector2 {
        let speeds = self.vehicle.track_speeds() + self.vehicle.spin();
        Vector2::new(speeds.x, speeds.y)
    }

    /// Returns [code]true[/code] while its tracks run at different speeds.
    #[func]
    fn is_turning(&self) -> bool {
        self.vehicle.pivot(1.0).is_some()
    }

    /// Returns the global point that it is turning about, which is far to one side in a wide turn. Unless it [method is_turning], this is its [member track_center].
    #[func]
    fn get_pivot(&self) -> Vector3 {
        let Some(gauge) = self.node_state.as_ref().map(|state| state.gauge) else {
            let base = self.base();
            return if base.is_inside_tree() {
                base.to_global(self.track_center)
            } else {
                self.track_center
            };
        };
        let x = self
            .vehicle
            .pivot(gauge)
            .unwrap_or_default()
            .clamp(-MAX_PIVOT_OFFSET, MAX_PIVOT_OFFSET);
        self.vehicle.pose().point(Vec3::X * x).engine()
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        change_update_mode!(self, mode);
    }
}

impl TrackedVehicle3D {
    /// Returns whether it moved. If not, it has logged why.
    fn jump_to(&mut self, to: Transform3D) -> bool {
        let to = checked_placement(to).filter(|_| self.base().is_inside_tree());
        if let Some(to) = to {
            let here = checked_placement(self.base().get_global_transform());
            let scale = here.map_or(Vec3::ONE, |here| here.scale);
            self.vehicle = Vehicle::default();
            self.node_state = None;
            self.written_velocity = Vec3::ZERO;
            let mut base = self.base_mut();
            base.set_global_transform(Placement { scale, ..to }.affine().engine());
            base.set_velocity(Vector3::ZERO);
            base.reset_physics_interpolation();
            drop(base);
            self.teleport_body();
        } else if self.base().is_inside_tree() {
            self.reporter.problem("`teleport` was given a transform that is not finite, is over 10,000 km from the origin or has a scale of zero, and did nothing. Pass a rigid one.");
        } else {
            self.reporter
                .problem("`teleport` was called outside the scene tree. Set `transform` instead.");
        }
        flush!(self);
        to.is_some()
    }
}
