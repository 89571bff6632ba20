//! A hull that is driven over the ground, rides its springs, falls and runs into things.

mod collisions;
mod snapshot;
mod springs;

pub use collisions::{Hull, Obstruction};

use super::drive::{Controls, DriveSettings, Drivetrain, Load, goals};
use super::profile::Lookout;
use super::suspension::{Layout, Suspension};
use crate::base::math::{approach, ramp, rotation_by, turn_between};
use crate::base::spring::{Spring, SpringStep};
use crate::world::{Change, Tracked, is_origin_shift};
use crate::{Hit, Pose, World};
use glam::{DQuat, DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The tracks' friction against a skid.
const GRIP: f32 = 0.9;
/// Radians under the steepest slope over which the tracks lose their hold.
const FADE: f32 = 0.1;
/// Radians of rocking for each m/s² of acceleration, at a `rocking` of 1, and the most of it.
const ROCK: (f32, f32) = (0.0035, 0.08);
const ROCK_HALF_LIFE: f32 = 0.16;
/// Seconds in which a tumble dies down by half, and in which a falling hull half rights itself.
const AIR_HALF_LIVES: (f32, f32) = (0.5, 1.5);
/// The share of their speed at which stalled tracks spin.
const STALLED: f32 = 0.45;

/// A vehicle's build and how it drives. Lengths are metres in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VehicleSettings {
    /// How it answers its levers.
    pub drive: DriveSettings,
    /// The length of track on the ground, centred on the origin. Above zero.
    pub track_length: f32,
    /// How far the springs give either way. Above zero.
    pub suspension_travel: f32,
    /// The tallest ledge that it climbs.
    pub max_step_height: f32,
    /// Radians. On anything steeper it slides.
    pub max_slope: f32,
    /// The share of its speed that a climb takes, for each unit of the slope's sine.
    pub hill_slowdown: f32,
    /// Scales how far the hull rocks as it gains and loses speed.
    pub rocking: f32,
    /// The world's up, a unit vector.
    pub up: Vec3,
    /// m/s².
    pub gravity: Vec3,
    /// The layers that the tracks stand on.
    pub collision_mask: u32,
}

impl Default for VehicleSettings {
    fn default() -> Self {
        Self {
            drive: DriveSettings::default(),
            track_length: 3.6,
            suspension_travel: 0.15,
            max_step_height: 0.4,
            max_slope: 45_f32.to_radians(),
            hill_slowdown: 0.8,
            rocking: 1.0,
            up: Vec3::Y,
            gravity: Vec3::NEG_Y * 9.8,
            collision_mask: 1,
        }
    }
}

/// Something that happened in a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum VehicleEvent {
    /// It came down on the ground.
    Landed {
        /// Where, with the mean normal of all that it touches.
        on: Hit,
        /// m/s into the ground.
        speed: f32,
    },
    /// It ran into a wall.
    Collided {
        /// Where.
        with: Hit,
        /// m/s into the wall.
        speed: f32,
    },
}

/// A tracked vehicle's motion. Its origin is on the ground, midway between its tracks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vehicle {
    /// The hull before it is rocked. Doubles, so that rounding does not pile up over ticks.
    position: DVec3,
    rotation: DQuat,
    /// What [`Self::pose`] gives.
    shown: Pose,
    drivetrain: Drivetrain,
    suspension: Suspension,
    /// Axis times angle, in the hull's space.
    rock: Spring,
    /// On the ground, its skid. In the air, its whole velocity.
    drift: Vec3,
    /// rad/s about its own up, kept in the air.
    turn_rate: f32,
    is_airborne: bool,
    is_on_wall: bool,
    /// Seconds until touching a wall counts as a new collision.
    quiet_for: f32,
    ground: Tracked,
    ground_normal: Vec3,
    /// The velocity that the ground gives it.
    ride: Vec3,
    /// Whether `drift` still counts the velocity of the ground that it has landed on.
    has_just_landed: bool,
    /// Whether it has already been moved with its ground for the coming tick.
    is_carried: bool,
    /// How far it has been put from where it was since the last tick.
    displaced: Vec3,
    lookouts: [Lookout; 2],
    /// Whether it has weight, and the share of its power that goes into what it pushes.
    is_heavy: bool,
    burden: f32,
    /// How much faster each track runs than the ground, in m/s.
    spin: Vec2,
}

impl Vehicle {
    /// At rest.
    pub fn new(pose: Pose) -> Self {
        let mut vehicle = Self { ground_normal: pose.up(), ..Self::default() };
        vehicle.place(pose);
        Self { displaced: Vec3::ZERO, ..vehicle }
    }

    /// Moves it without changing how it drives.
    pub fn place(&mut self, pose: Pose) {
        self.displaced += pose.position - self.shown.position;
        self.position = pose.position.as_dvec3();
        self.rotation = (pose.rotation * rotation_by(-self.rock.value)).as_dquat().normalize();
        self.shown = pose;
    }

    /// Moves it along with its ground, which then does not move it again.
    pub fn carry(&mut self, pose: Pose) {
        self.place(pose);
        self.is_carried = true;
    }

    /// Where it is, in world space.
    pub fn pose(&self) -> Pose {
        self.shown
    }

    /// In world space, with the ground's included.
    pub fn velocity(&self) -> Vec3 {
        if self.is_airborne {
            return self.drift;
        }
        let own = Vec3::new(0.0, self.suspension.velocity.x, -self.drivetrain.speed_at(0.0) as f32);
        self.rotation.as_quat() * own + self.drift + self.ride
    }

    /// The left and the right track's, in m/s forward.
    pub fn track_speeds(&self) -> Vec2 {
        Vec2::new(self.drivetrain.speed_at(-1.0) as f32, self.drivetrain.speed_at(1.0) as f32)
    }

    /// The x, in the hull's space, of the point that it is turning about.
    pub fn pivot(&self, track_gauge: f32) -> Option<f32> {
        self.drivetrain.pivot_side().map(|side| side as f32 * track_gauge / 2.0)
    }

    /// The mean normal of the ground under it, or `None` in the air.
    pub fn ground_normal(&self) -> Option<Vec3> {
        (!self.is_airborne).then_some(self.ground_normal)
    }

    /// Adds a velocity in world space. On the ground it skids, and rocks by `rocking`.
    pub fn push(&mut self, velocity: Vec3, rocking: f32) {
        if self.is_airborne {
            self.drift += velocity;
            return;
        }
        let local = self.rotation.as_quat().conjugate() * velocity;
        self.suspension.velocity.x += local.y;
        self.drift += self.rotation.as_quat() * local.with_y(0.0);
        self.rock.velocity += Vec3::Y.cross(local) * (0.25 * rocking);
    }

    /// With weight, its tracks spin when it is stalled, and it does not right itself in the air.
    #[doc(hidden)]
    pub fn set_heavy(&mut self, is_heavy: bool) {
        self.is_heavy = is_heavy;
    }

    /// Has it lose this velocity to what it has pushed in the last tick, and this share of its power in the next.
    #[doc(hidden)]
    pub fn bear(&mut self, loss: Vec3, burden: f32, rocking: f32) {
        let (speed, lost) =
            (self.drivetrain.speed_at(0.0).abs(), (self.rotation.as_quat().conjugate() * loss).z);
        self.drivetrain.limit((speed - f64::from(lost.abs())).max(0.0));
        self.rock.velocity.x += 0.05 * lost * rocking;
        self.burden = burden.min(1.0);
    }

    /// How much faster the left and the right track run than the ground, in m/s.
    #[doc(hidden)]
    pub fn spin(&self) -> Vec2 {
        self.spin
    }

    /// Whether it stands still, on ground that does too.
    #[doc(hidden)]
    pub fn is_parked(&self, world: &mut impl World) -> bool {
        let is_still = self.suspension.velocity == Vec3::ZERO
            && self.drift + self.ride + self.displaced == Vec3::ZERO
            && self.rock.velocity.length() < 1e-6;
        is_still
            && !self.is_airborne
            && self.track_speeds() + self.spin == Vec2::ZERO
            && matches!({ self.ground }.update(world), Change::Still)
    }

    /// Moves on by `delta` seconds.
    pub fn advance(
        &mut self,
        controls: Controls,
        settings: &VehicleSettings,
        delta: f32,
        world: &mut impl World,
        hull: &mut impl Hull,
        mut on_event: impl FnMut(VehicleEvent),
    ) {
        if delta <= 0.0 {
            return;
        }
        self.quiet_for -= delta;
        self.follow_ground(world, delta);
        let (start, start_rotation) = (self.position, self.rotation);
        let layout = Layout::new(
            settings.drive.track_gauge,
            settings.track_length,
            settings.suspension_travel,
        );
        let load = self.load(controls.throttle, settings);
        let (moved, gain) = self.drivetrain.advance(controls, &settings.drive, load, delta.into());
        if self.is_airborne {
            self.fly(settings, delta);
        } else {
            self.skid(settings, delta);
            self.position += self.rotation * DVec3::new(-moved.offset.y, 0.0, -moved.offset.x);
            self.rotation *= DQuat::from_rotation_y(moved.turn);
            self.turn_rate = self.drivetrain.spread() as f32 / settings.drive.track_gauge;
        }
        let mut is_held = self.ride_springs(&layout, settings, delta, world, &mut on_event);
        is_held |= self.collide(start, &layout, settings, hull, &mut on_event);
        if self.is_on_wall && self.is_jammed(settings, hull) {
            self.rotation = start_rotation;
        }
        if !is_held && !self.is_airborne {
            (self.drift, self.is_airborne) = (self.velocity(), true);
            (self.ground, self.ride) = (Tracked::default(), Vec3::ZERO);
        }
        self.slip(controls, &settings.drive, delta);
        let pull = if self.is_airborne || self.is_on_wall { 0.0 } else { gain as f32 / delta };
        let lean = Vec3::X * (pull * ROCK.0 * settings.rocking).clamp(-ROCK.1, ROCK.1);
        self.rock.advance(lean, ROCK.1, &SpringStep::new(ROCK_HALF_LIFE, delta));
        self.rotation = self.rotation.normalize();
        let chassis = self.chassis();
        self.shown = Pose { rotation: chassis.rotation * rotation_by(self.rock.value), ..chassis };
    }

    fn slip(&mut self, controls: Controls, drive: &DriveSettings, delta: f32) {
        let mut wanted = Vec2::ZERO;
        if self.is_heavy && (self.quiet_for > 0.0 || self.burden > 0.0) {
            let (left, right) = goals(controls, drive, STALLED);
            let driven = Vec2::new(left as f32, right as f32);
            wanted = (driven - self.track_speeds())
                .clamp(driven.min(Vec2::ZERO), driven.max(Vec2::ZERO));
        }
        self.spin = self.spin.move_towards(wanted, drive.braking * delta);
    }

    fn chassis(&self) -> Pose {
        Pose { rotation: self.rotation.as_quat(), position: self.position.as_vec3() }
    }

    fn follow_ground(&mut self, world: &mut impl World, delta: f32) {
        let is_carried = std::mem::take(&mut self.is_carried);
        let displaced = std::mem::take(&mut self.displaced);
        if self.is_airborne {
            return;
        }
        let (before, was_at) = (*self.ground.pose(), self.position);
        // Whoever moved both the ground and the vehicle, by about as much, has carried it already.
        let left_at = self.shown.position - displaced;
        let was_taken_along = |movement: Pose| {
            let carried = movement.point(left_at) - left_at;
            is_carried || carried.distance(displaced) < 0.5 * carried.length()
        };
        if matches!(self.ground.update(world), Change::Moved(movement) if !was_taken_along(movement))
        {
            let after = self.ground.pose();
            let turn = after.rotation.as_dquat().normalize()
                * before.rotation.as_dquat().normalize().conjugate();
            self.position =
                after.position.as_dvec3() + turn * (was_at - before.position.as_dvec3());
            self.rotation = turn * self.rotation;
        }
        let carried = (self.position - was_at).as_vec3();
        // Ground that is put somewhere else takes the vehicle along, and gives it no speed.
        let is_shift = is_origin_shift(carried, carried, self.ride, delta);
        let ride = if is_shift { self.ride } else { carried / delta };
        if std::mem::take(&mut self.has_just_landed) {
            self.drift -= ride;
        }
        self.ride = ride;
    }

    fn load(&self, throttle: f32, settings: &VehicleSettings) -> Load {
        let nose_up = (self.rotation.as_quat() * Vec3::NEG_Z).dot(settings.up).clamp(-1.0, 1.0);
        let climb = (nose_up * throttle.signum()).max(0.0);
        let hold = ramp(
            settings.max_slope,
            settings.max_slope - FADE.min(settings.max_slope / 2.0),
            climb.asin(),
        );
        let is_rising = nose_up * self.drivetrain.speed_at(0.0) as f32 > 0.0;
        Load {
            power: (1.0 - settings.hill_slowdown * climb).max(0.0) * hold * (1.0 - self.burden),
            drag: if is_rising { nose_up.abs() * settings.gravity.length() } else { 0.0 },
        }
    }

    fn skid(&mut self, settings: &VehicleSettings, delta: f32) {
        let up = self.chassis().up();
        let before = self.drift.reject_from_normalized(up);
        let mut time = delta;
        if up.dot(settings.up) < settings.max_slope.cos() {
            self.drift = before + settings.gravity.reject_from_normalized(up) * delta;
        } else {
            let slowing = (GRIP * settings.gravity.length()).max(1e-6);
            time = time.min(before.length() / slowing);
            self.drift = before.move_towards(Vec3::ZERO, slowing * delta);
        }
        self.position += (before.midpoint(self.drift) * time).as_dvec3();
    }

    fn fly(&mut self, settings: &VehicleSettings, delta: f32) {
        self.position += ((self.drift + settings.gravity * (delta / 2.0)) * delta).as_dvec3();
        self.drift += settings.gravity * delta;
        let kept = 1.0 - approach(AIR_HALF_LIVES.0, delta);
        self.suspension.velocity *= Vec3::new(0.0, kept, kept);
        self.turn_rate *= kept;
        let Vec3 { y: pitch, z: roll, .. } = self.suspension.velocity;
        let righting = turn_between(self.chassis().up(), settings.up)
            * if self.is_heavy { 0.0 } else { approach(AIR_HALF_LIVES.1, delta) };
        let tumble = Vec3::new(pitch, self.turn_rate, roll) * delta;
        self.rotation = (exact(righting) * self.rotation * exact(tumble)).normalize();
    }
}

fn exact(turn: Vec3) -> DQuat {
    DQuat::from_scaled_axis(turn.as_dvec3())
}
