//! The stored form of a vehicle. [`crate::base::stored`] has the rules.

use super::extras::{TurretState, VehicleExtras};
use super::{Strain, Vehicle};
use crate::Transform;
use crate::base::stored::{StoredSpring, convert_list};
use crate::tracks::drive::{Controls, Drivetrain};
use crate::tracks::profile::ScanHistory;
use crate::tracks::suspension::Suspension;
use crate::world::stored::{StoredNamedBody, StoredTracked};
use glam::{DQuat, DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// Version 2 of the vehicle's state.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredVehicle {
    /// Its motion.
    hull: StoredHull,
    /// How hard it works against what is in its way.
    strain: StoredStrain,
    /// A lasting name for the surface that it is on.
    ground_name: String,
    /// What its node knows besides.
    extras: StoredVehicleExtras,
}

impl StoredVehicle {
    pub fn new(vehicle: Vehicle, ground_name: String, extras: VehicleExtras) -> Self {
        let Vehicle {
            position,
            rotation,
            shown,
            drivetrain,
            suspension,
            rock,
            drift,
            turn_rate,
            is_airborne,
            is_on_wall,
            collision_cooldown,
            ground,
            ground_normal,
            ground_velocity,
            has_just_landed,
            is_carried,
            displaced,
            scan_histories,
            strain,
        } = vehicle;
        let hull = StoredHull {
            position,
            rotation,
            shown,
            drivetrain: drivetrain.into(),
            suspension: suspension.into(),
            rock: rock.into(),
            drift,
            turn_rate,
            is_airborne,
            is_on_wall,
            collision_cooldown,
            ground: ground.into(),
            ground_normal,
            ground_velocity,
            has_just_landed,
            is_carried,
            displaced,
            scan_histories: scan_histories.map(Into::into),
        };
        Self { hull, strain: strain.into(), ground_name, extras: extras.into() }
    }

    /// The arguments of [`Self::new`] again.
    pub fn into_parts(self) -> (Vehicle, String, VehicleExtras) {
        let Self { hull, strain, ground_name, extras } = self;
        let vehicle = Vehicle {
            position: hull.position,
            rotation: hull.rotation,
            shown: hull.shown,
            drivetrain: hull.drivetrain.into(),
            suspension: hull.suspension.into(),
            rock: hull.rock.into(),
            drift: hull.drift,
            turn_rate: hull.turn_rate,
            is_airborne: hull.is_airborne,
            is_on_wall: hull.is_on_wall,
            collision_cooldown: hull.collision_cooldown,
            ground: hull.ground.into(),
            ground_normal: hull.ground_normal,
            ground_velocity: hull.ground_velocity,
            has_just_landed: hull.has_just_landed,
            is_carried: hull.is_carried,
            displaced: hull.displaced,
            scan_histories: hull.scan_histories.map(Into::into),
            strain: strain.into(),
        };
        (vehicle, ground_name, extras.into())
    }
}

/// Version 1 of the vehicle's state.
#[derive(Deserialize)]
pub(super) struct StoredVehicleV1 {
    /// Its motion.
    hull: StoredHull,
    /// This is read and ignored.
    _has_mass: bool,
    /// How hard it works against what is in its way.
    strain: StoredStrain,
    /// A lasting name for the surface that it is on.
    ground_name: String,
}

impl From<StoredVehicleV1> for StoredVehicle {
    fn from(StoredVehicleV1 { hull, _has_mass: _, strain, ground_name }: StoredVehicleV1) -> Self {
        Self { hull, strain, ground_name, extras: VehicleExtras::default().into() }
    }
}

/// A vehicle's motion, which every version starts with.
#[derive(Serialize, Deserialize)]
struct StoredHull {
    /// Its position before it is rocked, in world space.
    position: DVec3,
    /// Its rotation before it is rocked.
    rotation: DQuat,
    /// Its pose as it is shown.
    shown: Transform,
    /// How its tracks run.
    drivetrain: StoredDrivetrain,
    /// How it rides its springs.
    suspension: StoredSuspension,
    /// Its rocking, as an axis times an angle in its own space.
    rock: StoredSpring,
    /// On the ground, its skid. In the air, its whole velocity.
    drift: Vec3,
    /// About its own up, in rad/s.
    turn_rate: f32,
    /// Whether it is off the ground.
    is_airborne: bool,
    /// Whether it presses on a wall.
    is_on_wall: bool,
    /// Seconds until touching a wall counts as a new collision.
    collision_cooldown: f32,
    /// The surface that it is on. The id is always 0, since the name stands for it.
    ground: StoredTracked,
    /// That surface's normal, in world space.
    ground_normal: Vec3,
    /// The velocity that the ground gives it.
    ground_velocity: Vec3,
    /// Whether `drift` still counts the velocity of the ground that it has landed on.
    has_just_landed: bool,
    /// Whether it has already been moved with its ground for the coming tick.
    is_carried: bool,
    /// How far it has been put from where it was since the last tick.
    displaced: Vec3,
    /// What each track remembers of the ground.
    scan_histories: [StoredScanHistory; 2],
}

/// How the tracks run. Sides go from −1, the left track, to 1, the right.
#[derive(Serialize, Deserialize)]
struct StoredDrivetrain {
    /// The levers in the last tick.
    controls: StoredControls,
    /// Whether they ran the tracks against each other.
    is_counter_rotating: bool,
    /// The side whose speed is steered.
    anchor: f64,
    /// At the anchor, in m/s.
    speed: f64,
    /// The right track's speed less the left's, in m/s.
    spread: f64,
}

impl From<Drivetrain> for StoredDrivetrain {
    fn from(live: Drivetrain) -> Self {
        let Drivetrain { controls, is_counter_rotating, anchor, speed, spread } = live;
        Self { controls: controls.into(), is_counter_rotating, anchor, speed, spread }
    }
}

impl From<StoredDrivetrain> for Drivetrain {
    fn from(stored: StoredDrivetrain) -> Self {
        let StoredDrivetrain { controls, is_counter_rotating, anchor, speed, spread } = stored;
        Self { controls: controls.into(), is_counter_rotating, anchor, speed, spread }
    }
}

/// The driver's levers.
#[derive(Serialize, Deserialize)]
struct StoredControls {
    /// From −1, full reverse, to 1.
    throttle: f32,
    /// From 0 to 1, which holds the left track still.
    brake_left: f32,
    /// From 0 to 1, which holds the right track still.
    brake_right: f32,
}

impl From<Controls> for StoredControls {
    fn from(Controls { throttle, brake_left, brake_right }: Controls) -> Self {
        Self { throttle, brake_left, brake_right }
    }
}

impl From<StoredControls> for Controls {
    fn from(StoredControls { throttle, brake_left, brake_right }: StoredControls) -> Self {
        Self { throttle, brake_left, brake_right }
    }
}

/// The hull's motion on its springs.
#[derive(Serialize, Deserialize)]
struct StoredSuspension {
    /// The rates of heave, pitch and roll.
    velocity: Vec3,
    /// How far each spring is pushed in, if there is ground near. The left track's five are first.
    compressions: [Option<f32>; 10],
}

impl From<Suspension> for StoredSuspension {
    fn from(Suspension { velocity, compressions }: Suspension) -> Self {
        Self { velocity, compressions }
    }
}

impl From<StoredSuspension> for Suspension {
    fn from(StoredSuspension { velocity, compressions }: StoredSuspension) -> Self {
        Self { velocity, compressions }
    }
}

/// What one track remembers of the ground.
#[derive(Serialize, Deserialize)]
struct StoredScanHistory {
    /// Where the track was in the last scan.
    last_position: Option<Vec3>,
    /// Where it was when it last saw anything but one plane.
    rough_at: Option<Vec3>,
    /// Counts the scans, to move the second ray along the row.
    count: u8,
}

impl From<ScanHistory> for StoredScanHistory {
    fn from(ScanHistory { last_position, rough_at, count }: ScanHistory) -> Self {
        Self { last_position, rough_at, count }
    }
}

impl From<StoredScanHistory> for ScanHistory {
    fn from(StoredScanHistory { last_position, rough_at, count }: StoredScanHistory) -> Self {
        Self { last_position, rough_at, count }
    }
}

/// How hard a vehicle works against what is in its way.
#[derive(Serialize, Deserialize)]
struct StoredStrain {
    /// The fraction of its power that goes into what it pushes.
    power_loss: f32,
    /// How much faster each track runs than the ground, in m/s.
    spin: Vec2,
}

impl From<Strain> for StoredStrain {
    fn from(Strain { power_loss, spin }: Strain) -> Self {
        Self { power_loss, spin }
    }
}

impl From<StoredStrain> for Strain {
    fn from(StoredStrain { power_loss, spin }: StoredStrain) -> Self {
        Self { power_loss, spin }
    }
}

/// What a vehicle's node knows besides its motion.
#[derive(Serialize, Deserialize)]
struct StoredVehicleExtras {
    /// Ticks for which it has not moved.
    idle_ticks: u32,
    /// The aim of each of its turrets.
    turrets: Vec<StoredTurret>,
    /// Lasting names for the bodies that it is driving through.
    crushed: Vec<String>,
    /// What its place is measured against, in world space.
    landmark: Option<StoredNamedBody>,
}

impl From<VehicleExtras> for StoredVehicleExtras {
    fn from(VehicleExtras { idle_ticks, turrets, crushed, landmark }: VehicleExtras) -> Self {
        Self {
            idle_ticks,
            turrets: convert_list(turrets),
            crushed,
            landmark: landmark.map(Into::into),
        }
    }
}

impl From<StoredVehicleExtras> for VehicleExtras {
    fn from(stored: StoredVehicleExtras) -> Self {
        Self {
            idle_ticks: stored.idle_ticks,
            turrets: convert_list(stored.turrets),
            crushed: stored.crushed,
            landmark: stored.landmark.map(Into::into),
        }
    }
}

/// The aim of one turret.
#[derive(Serialize, Deserialize)]
struct StoredTurret {
    /// Which of the vehicle's turrets this is.
    name: String,
    /// The traverse and the elevation, in radians. `None` is at rest.
    angles: Option<Vec2>,
    /// Whether it points at its target.
    is_on_target: bool,
    /// Where its target was last seen, in world space.
    target_position: Option<Vec3>,
    /// How fast its target went, in world space.
    target_velocity: Vec3,
}

impl From<TurretState> for StoredTurret {
    fn from(live: TurretState) -> Self {
        let TurretState { name, angles, is_on_target, target_position, target_velocity } = live;
        Self { name, angles, is_on_target, target_position, target_velocity }
    }
}

impl From<StoredTurret> for TurretState {
    fn from(stored: StoredTurret) -> Self {
        let StoredTurret { name, angles, is_on_target, target_position, target_velocity } = stored;
        Self { name, angles, is_on_target, target_position, target_velocity }
    }
}
