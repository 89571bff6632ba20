//! A hull that is driven over the ground, rides its springs, falls and runs into things.
//!
//! It is kinematic, so that its path does not depend on the physics engine or the tick rate. In each
//! tick it moves with its ground, drives or falls, settles on its springs, and is then swept from
//! where it started to where all that has put it. Its state is in world space unless a field says
//! otherwise.

mod collisions;
mod event;
mod extras;
mod settings;
mod snapshot;
mod springs;
mod stored;

pub use collisions::{Hull, Obstruction};
pub use event::VehicleEvent;
pub use extras::{TurretState, VehicleExtras};
pub use settings::VehicleSettings;

use super::drive::{Controls, DriveSettings, Drivetrain, EngineLoad, goal_speeds};
use super::profile::ScanHistory;
use super::suspension::{SpringLayout, Suspension};
use crate::base::math::{approach, ramp, rotation_by};
use crate::base::plausible::is_past_the_edge;
use crate::base::spring::{Spring, SpringStep};
use crate::world::{Change, Tracked, is_origin_shift};
use crate::{SurfaceId, Transform, World};
use glam::{DQuat, DVec3, Vec2, Vec3};

/// The amounts of rocking are for a `rocking` setting of 1.
struct Tuning {
    /// The tracks' coefficient of friction against a skid.
    friction: f32,
    /// Radians below the steepest slope over which the tracks lose their traction.
    traction_fade: f32,
    /// Radians of rocking for each m/s² of acceleration.
    rock_per_acceleration: f32,
    /// Rad/s of rocking for each m/s of a push.
    rock_per_push: f32,
    /// Rad/s of rocking for each m/s that is lost in an impact.
    rock_per_impact: f32,
    /// The most that the hull rocks, in radians.
    max_rock: f32,
    /// The half-life of the spring that it rocks on, in seconds.
    rock_half_life: f32,
    /// Seconds in which a tumble in the air dies down by half.
    tumble_half_life: f32,
    /// The fraction of their usual speed at which stalled tracks spin.
    stalled_speed: f32,
}

const TUNING: Tuning = Tuning {
    friction: 0.9,
    traction_fade: 0.1,
    rock_per_acceleration: 0.0035,
    rock_per_push: 0.25,
    rock_per_impact: 0.05,
    max_rock: 0.08,
    rock_half_life: 0.16,
    tumble_half_life: 0.5,
    stalled_speed: 0.45,
};

/// A tracked vehicle's motion. Its origin is on the ground, midway between its tracks.
#[derive(Clone, Debug, Default)]
pub struct Vehicle {
    /// The hull before it is rocked. Doubles, so that rounding does not pile up over ticks.
    position: DVec3,
    rotation: DQuat,
    /// The hull as it is shown, with its rocking.
    shown: Transform,
    drivetrain: Drivetrain,
    suspension: Suspension,
    /// Its rocking, as an axis times an angle in the hull's space.
    rock: Spring,
    /// On the ground, its skid. In the air, its whole velocity.
    drift: Vec3,
    /// About its own up, in rad/s. It keeps this in the air.
    turn_rate: f32,
    is_airborne: bool,
    is_on_wall: bool,
    /// Seconds until touching a wall counts as a new collision.
    collision_cooldown: f32,
    /// The surface that it is on.
    ground: Tracked,
    ground_normal: Vec3,
    /// The velocity that the ground gives it.
    ground_velocity: Vec3,
    /// Whether `drift` still counts the velocity of the ground that it has landed on.
    has_just_landed: bool,
    /// Whether it has already been moved with its ground for the coming tick.
    is_carried: bool,
    /// How far [`Self::place`] has moved it since the last tick.
    displaced: Vec3,
    /// The left track's, and the right's.
    scan_histories: [ScanHistory; 2],
    strain: Strain,
}

/// How hard a vehicle works against what is in its way.
#[derive(Clone, Copy, Debug, Default)]
struct Strain {
    /// The fraction of its power that goes into what it pushes.
    power_loss: f32,
    /// How much faster each track runs than the ground, in m/s.
    spin: Vec2,
}

impl Vehicle {
    /// A vehicle at rest.
    pub fn new(pose: Transform) -> Self {
        let mut vehicle = Self { ground_normal: pose.up(), ..Self::default() };
        vehicle.place(pose);
        Self { displaced: Vec3::ZERO, ..vehicle }
    }

    /// Moves it without changing how it drives.
    pub fn place(&mut self, pose: Transform) {
        self.displaced += pose.position - self.shown.position;
        self.position = pose.position.as_dvec3();
        self.rotation = (pose.rotation * rotation_by(-self.rock.value)).as_dquat().normalize();
        self.shown = pose;
    }

    /// Moves it along with its ground, which then does not move it again.
    pub fn carry(&mut self, pose: Transform) {
        self.place(pose);
        self.is_carried = true;
    }

    /// Where it is, in world space.
    pub fn pose(&self) -> Transform {
        self.shown
    }

    /// Its velocity in world space, with the ground's included.
    pub fn velocity(&self) -> Vec3 {
        if self.is_airborne {
            return self.drift;
        }
        let own = Vec3::new(0.0, self.suspension.velocity.x, -self.drivetrain.speed_at(0.0) as f32);
        self.rotation.as_quat() * own + self.drift + self.ground_velocity
    }

    /// The speeds of the left and the right track, in m/s forward.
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

    /// The surface that it rides, or [`SurfaceId::FIXED`] in the air.
    pub fn ground(&self) -> SurfaceId {
        self.ground.surface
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
        self.rock.velocity += Vec3::Y.cross(local) * (TUNING.rock_per_push * rocking);
    }

    /// Slows it for the loose bodies that it pushes. `velocity_loss` is what they took from it in
    /// the last tick, and `power_loss` is the fraction of its power that they take in the next.
    pub fn apply_resistance(&mut self, velocity_loss: Vec3, power_loss: f32, rocking: f32) {
        let speed = self.drivetrain.speed_at(0.0).abs();
        let lost = (self.rotation.as_quat().conjugate() * velocity_loss).z;
        self.drivetrain.limit_speed((speed - f64::from(lost.abs())).max(0.0));
        self.rock.velocity.x += TUNING.rock_per_impact * lost * rocking;
        self.strain.power_loss = power_loss.min(1.0);
    }

    /// How much faster the left and the right track run than the ground, in m/s.
    pub fn spin(&self) -> Vec2 {
        self.strain.spin
    }

    /// Whether it stands still, on ground that does too.
    pub fn is_parked(&self, world: &mut impl World) -> bool {
        let is_still = self.suspension.velocity == Vec3::ZERO
            && self.drift + self.ground_velocity + self.displaced == Vec3::ZERO
            && self.rock.velocity.length() < 1e-6;
        // This is a copy, so that the next tick still sees any change.
        let mut ground = self.ground;
        is_still
            && !self.is_airborne
            && self.track_speeds() + self.strain.spin == Vec2::ZERO
            && matches!(ground.update(world), Change::Still)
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
        self.collision_cooldown -= delta;
        self.follow_ground(world, delta);
        let start_position = self.position;
        let start_rotation = self.rotation;
        let load = self.engine_load(controls.throttle, settings);
        let (motion, speed_gain) =
            self.drivetrain.advance(controls, &settings.drive, load, delta.into());
        if self.is_airborne {
            self.fly(settings, delta);
        } else {
            self.skid(settings, delta);
            self.position += self.rotation * DVec3::new(-motion.offset.y, 0.0, -motion.offset.x);
            self.rotation *= DQuat::from_rotation_y(motion.turn);
            self.turn_rate = self.drivetrain.spread as f32 / settings.drive.track_gauge;
        }

        let layout = SpringLayout::new(
            settings.drive.track_gauge,
            settings.track_length,
            settings.suspension_travel,
        );
        let is_on_tracks = self.ride_springs(&layout, settings, delta, world, &mut on_event);
        let is_on_belly = self.collide(start_position, &layout, settings, hull, &mut on_event);
        if self.is_on_wall && self.is_jammed(settings, hull) {
            self.rotation = start_rotation;
        }
        if !is_on_tracks && !is_on_belly && !self.is_airborne {
            self.take_off();
        }

        self.update_spin(controls, &settings.drive, delta);
        self.update_rock(speed_gain as f32, settings.rocking, delta);
        self.rotation = self.rotation.normalize();
        let chassis = self.chassis();
        self.shown =
            Transform { rotation: chassis.rotation * rotation_by(self.rock.value), ..chassis };
    }

    /// The hull's pose before it is rocked.
    fn chassis(&self) -> Transform {
        Transform { rotation: self.rotation.as_quat(), position: self.position.as_vec3() }
    }

    fn take_off(&mut self) {
        self.drift = self.velocity();
        self.is_airborne = true;
        self.ground = Tracked::default();
        self.ground_velocity = Vec3::ZERO;
    }

    /// Spins the tracks while a wall or a pushed body holds the hull back.
    fn update_spin(&mut self, controls: Controls, drive: &DriveSettings, delta: f32) {
        let mut wanted = Vec2::ZERO;
        if self.collision_cooldown > 0.0 || self.strain.power_loss > 0.0 {
            let (left, right) = goal_speeds(controls, drive, TUNING.stalled_speed);
            let driven = Vec2::new(left as f32, right as f32);
            wanted = (driven - self.track_speeds())
                .clamp(driven.min(Vec2::ZERO), driven.max(Vec2::ZERO));
        }
        self.strain.spin = self.strain.spin.move_towards(wanted, drive.braking * delta);
    }

    /// Pitches the hull back as it gains speed, and forward as it loses it.
    fn update_rock(&mut self, speed_gain: f32, rocking: f32, delta: f32) {
        let acceleration =
            if self.is_airborne || self.is_on_wall { 0.0 } else { speed_gain / delta };
        let pitch = acceleration * TUNING.rock_per_acceleration * rocking;
        let goal = Vec3::X * pitch.clamp(-TUNING.max_rock, TUNING.max_rock);
        self.rock.advance(goal, TUNING.max_rock, &SpringStep::new(TUNING.rock_half_life, delta));
    }

    /// Moves the hull as its ground has moved since the last tick.
    fn follow_ground(&mut self, world: &mut impl World, delta: f32) {
        let is_carried = std::mem::take(&mut self.is_carried);
        let displaced = std::mem::take(&mut self.displaced);
        if self.is_airborne {
            return;
        }
        let ground_before = *self.ground.pose();
        let start = self.position;
        // Whoever moved both the ground and the vehicle, by about as much, has carried it already.
        let last_tick_position = self.shown.position - displaced;
        let was_moved_with = |movement: Transform| {
            let carried = movement.point(last_tick_position) - last_tick_position;
            is_carried || carried.distance(displaced) < 0.5 * carried.length()
        };
        if let Change::Moved(movement) = self.ground.update(world)
            && !was_moved_with(movement)
        {
            let ground_now = self.ground.pose();
            let rotation = ground_now.rotation.as_dquat().normalize()
                * ground_before.rotation.as_dquat().normalize().conjugate();
            let offset = start - ground_before.position.as_dvec3();
            self.position = ground_now.position.as_dvec3() + rotation * offset;
            self.rotation = rotation * self.rotation;
        }
        let carried = (self.position - start).as_vec3();
        // Ground that is teleported takes the vehicle along, and gives it no speed.
        if !is_origin_shift(carried, carried, self.ground_velocity, delta) {
            self.ground_velocity = carried / delta;
        }
        if self.has_just_landed {
            self.has_just_landed = false;
            self.drift -= self.ground_velocity;
        }
    }

    fn engine_load(&self, throttle: f32, settings: &VehicleSettings) -> EngineLoad {
        // These two are sines.
        let nose_up = (self.rotation.as_quat() * Vec3::NEG_Z).dot(settings.up).clamp(-1.0, 1.0);
        let climb = (nose_up * throttle.signum()).max(0.0);
        let fade = TUNING.traction_fade.min(settings.max_slope / 2.0);
        let traction = ramp(settings.max_slope, settings.max_slope - fade, climb.asin());
        let hill_power = (1.0 - settings.hill_slowdown * climb).max(0.0);
        let is_rising = nose_up * self.drivetrain.speed_at(0.0) as f32 > 0.0;
        EngineLoad {
            power: hill_power * traction * (1.0 - self.strain.power_loss),
            drag: if is_rising { nose_up.abs() * settings.gravity.length() } else { 0.0 },
        }
    }

    /// Slides the hull by its drift. That grows on too steep a slope, and otherwise friction stops it.
    fn skid(&mut self, settings: &VehicleSettings, delta: f32) {
        let up = self.chassis().up();
        let before = self.drift.reject_from_normalized(up);
        let mut time = delta;
        if up.dot(settings.up) < settings.max_slope.cos() {
            self.drift = before + settings.gravity.reject_from_normalized(up) * delta;
        } else {
            let deceleration = (TUNING.friction * settings.gravity.length()).max(1e-6);
            time = time.min(before.length() / deceleration);
            self.drift = before.move_towards(Vec3::ZERO, deceleration * delta);
        }
        self.position += (before.midpoint(self.drift) * time).as_dvec3();
    }

    /// Moves the hull under gravity, and lets its tumble die down.
    fn fly(&mut self, settings: &VehicleSettings, delta: f32) {
        let step = (self.drift + settings.gravity * (delta / 2.0)) * delta;
        if is_past_the_edge(self.position.as_vec3() + step) {
            self.drift = Vec3::ZERO;
        } else {
            self.position += step.as_dvec3();
            self.drift += settings.gravity * delta;
        }
        let decay = 1.0 - approach(TUNING.tumble_half_life, delta);
        self.suspension.velocity *= Vec3::new(0.0, decay, decay);
        self.turn_rate *= decay;
        let Vec3 { y: pitch, z: roll, .. } = self.suspension.velocity;
        let tumble = Vec3::new(pitch, self.turn_rate, roll) * delta;
        self.rotation = (self.rotation * DQuat::from_scaled_axis(tumble.as_dvec3())).normalize();
    }
}
