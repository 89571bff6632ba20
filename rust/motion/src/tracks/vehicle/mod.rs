//! A hull that is driven over the ground, rides its springs, falls and runs into things.

mod snapshot;

use super::drive::{Controls, DriveSettings, Drivetrain, Load, goals};
use super::profile::{Lookout, Profile, Scan};
use super::suspension::{Layout, SPRINGS, SPRINGS_PER_TRACK, Squeezes, Suspension};
use crate::base::math::{approach, ramp, rotation_by, turn_between};
use crate::base::spring::{Spring, SpringStep};
use crate::world::{Change, Tracked, is_origin_shift};
use crate::{Hit, Pose, World};
use glam::{Affine3A, DQuat, DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The slope of the run of track that leads up from the ground at each end.
const APPROACH: f32 = 0.7;
/// The tracks' friction against a skid.
const GRIP: f32 = 0.9;
/// Radians under the steepest slope over which the tracks lose their hold.
const FADE: f32 = 0.1;
/// Radians from upright. It never rolls over.
const MOST_TILT: f32 = 1.3;
/// Radians of rocking for each m/s² of acceleration, at a `rocking` of 1, and the most of it.
const ROCK: (f32, f32) = (0.0035, 0.08);
const ROCK_HALF_LIFE: f32 = 0.16;
/// Seconds in which a tumble dies down by half, and in which a falling hull half rights itself.
const AIR_HALF_LIVES: (f32, f32) = (0.5, 1.5);
/// Seconds. A hull that presses on a wall loses touch with it for shorter times than this.
const QUIET: f32 = 0.25;
const MOST_SLIDES: usize = 4;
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

/// Where a moving hull was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obstruction {
    /// How far it got, with any push out of what it started in.
    pub travel: Vec3,
    /// The part of the motion that is left.
    pub remainder: Vec3,
    /// How deep it still is in the obstacle, in metres.
    pub depth: f32,
    /// What it met.
    pub hit: Hit,
}

/// A vehicle's solid body, which rays alone cannot stand for.
pub trait Hull {
    /// Moves the body from `from` along `motion`, in world space. `None` if nothing is touched.
    fn sweep(&mut self, from: Pose, motion: Vec3) -> Option<Obstruction>;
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

    /// Returns whether the tracks touch the ground.
    fn ride_springs(
        &mut self,
        layout: &Layout,
        settings: &VehicleSettings,
        delta: f32,
        world: &mut impl World,
        on_event: &mut impl FnMut(VehicleEvent),
    ) -> bool {
        let sinking = -self.velocity().dot(self.chassis().up()) * delta;
        let (squeezes, ground) = self.feel(layout, settings, sinking, world);
        let mut moved = Vec3::ZERO;
        if !self.is_airborne {
            let speed = self.track_speeds().abs().max_element() + self.drift.length();
            let gravity = (-settings.gravity.dot(settings.up)).max(0.0);
            moved = self.suspension.swing(layout, &squeezes, gravity, speed, delta);
        }
        // A hull that is already on its way up is not caught again.
        let ground =
            ground.filter(|ground| !self.is_airborne || self.drift.dot(ground.normal) < 0.0);
        if let Some(ground) = ground {
            self.land(ground, on_event);
            if ground.surface != self.ground.surface {
                self.ground = Tracked::new(ground.surface, world);
            }
        }
        let moved = self.suspension.bottom_out(layout, &squeezes, moved);
        self.position += self.rotation * DVec3::Y * f64::from(moved.x);
        self.rotation *= exact(Vec3::new(moved.y, 0.0, moved.z));
        let up = self.chassis().up();
        if up.dot(settings.up) < MOST_TILT.cos() {
            let upright = turn_between(up, settings.up);
            self.rotation = exact(upright - upright.clamp_length_max(MOST_TILT)) * self.rotation;
            self.suspension.velocity *= Vec3::X;
        }
        ground.is_some()
    }

    /// The springs' squeezes, and the ground that they touch, with its mean normal.
    fn feel(
        &mut self,
        layout: &Layout,
        settings: &VehicleSettings,
        sinking: f32,
        world: &mut impl World,
    ) -> (Squeezes, Option<Hit>) {
        let chassis = self.chassis();
        let to_world = Affine3A::from_rotation_translation(chassis.rotation, chassis.position);
        let to_local = to_world.inverse();
        let (travel, step) = (settings.suspension_travel, 1.02 * settings.max_step_height);
        let nose = settings.track_length / 2.0 + step.max(travel) / APPROACH;
        let mut starts = [Vec2::new(-nose, step); SPRINGS_PER_TRACK + 2];
        starts[SPRINGS_PER_TRACK + 1].x = nose;
        for spring in 0..SPRINGS_PER_TRACK {
            starts[spring + 1] =
                Vec2::new(layout.z(spring), step.max(travel) + travel + sinking.max(0.0));
        }
        let (mut squeezes, mut profile) = ([None; SPRINGS], Profile::default());
        let (mut normals, mut firmest) = (Vec3::ZERO, None::<(f32, Hit)>);
        for ((squeezes, side), lookout) in
            squeezes.chunks_mut(SPRINGS_PER_TRACK).zip([-0.5, 0.5]).zip(&mut self.lookouts)
        {
            let (x, bottom) = (side * settings.drive.track_gauge, -2.0 * travel);
            let scan = Scan {
                to_world: &to_world,
                to_local: &to_local,
                x,
                bottom,
                mask: settings.collision_mask,
            };
            profile.survey(&scan, &starts, lookout, world);
            for (spring, squeeze) in squeezes.iter_mut().enumerate() {
                *squeeze = profile.draped(layout.z(spring), APPROACH);
                let near = [spring + 1, spring, spring + 2]
                    .into_iter()
                    .find_map(|ray| profile.samples[ray]);
                if let Some(near) = near.filter(|_| layout.touches(*squeeze)) {
                    normals += near.hit.normal;
                    let rank = -layout.z(spring).abs();
                    firmest = firmest.filter(|best| best.0 >= rank).or(Some((rank, near.hit)));
                }
            }
        }
        (squeezes, firmest.map(|(_, hit)| Hit { normal: normals.normalize_or(hit.normal), ..hit }))
    }

    fn land(&mut self, on: Hit, on_event: &mut impl FnMut(VehicleEvent)) {
        self.ground_normal = on.normal;
        if std::mem::take(&mut self.is_airborne) {
            on_event(VehicleEvent::Landed { on, speed: (-self.drift.dot(on.normal)).max(0.0) });
            let rotation = self.rotation.as_quat();
            let local = rotation.conjugate() * self.drift;
            self.suspension.velocity.x = local.y;
            let skid = Vec3::new(local.x, 0.0, local.z + self.drivetrain.speed_at(0.0) as f32);
            (self.drift, self.has_just_landed) = (rotation * skid, true);
        }
    }

    /// Slides the hull from `start` to as near as it gets to where it is. Returns whether it rests
    /// on its belly.
    fn collide(
        &mut self,
        start: DVec3,
        layout: &Layout,
        settings: &VehicleSettings,
        hull: &mut impl Hull,
        on_event: &mut impl FnMut(VehicleEvent),
    ) -> bool {
        self.is_on_wall = false;
        let (mut goal, mut is_propped) = (std::mem::replace(&mut self.position, start), false);
        for _ in 0..MOST_SLIDES {
            let motion = (goal - self.position).as_vec3();
            let Some(Obstruction { travel, remainder, hit, .. }) =
                hull.sweep(self.chassis(), motion)
            else {
                self.position = goal;
                break;
            };
            self.position += travel.as_dvec3();
            let mut normal = hit.normal;
            let speed = (self.ride - self.velocity()).dot(normal);
            if normal.dot(settings.up) >= settings.max_slope.cos() {
                is_propped = true;
                self.land(hit, on_event);
                let chassis = self.chassis();
                let at = chassis.local_point(hit.point);
                let needed = self.suspension.velocity.x + speed / normal.dot(chassis.up()).max(0.5);
                self.suspension.prop(layout, Vec3::new(1.0, -at.z, at.x), needed.max(0.0));
            } else {
                if !self.is_airborne && normal.dot(settings.up) > 0.0 {
                    // Sliding along a steep bank must not climb it.
                    normal = normal.reject_from_normalized(settings.up).normalize_or(normal);
                }
                if std::mem::replace(&mut self.quiet_for, QUIET) <= 0.0 && speed > 0.0 {
                    on_event(VehicleEvent::Collided { with: hit, speed });
                }
                self.stop_at(normal, settings);
            }
            let slide = remainder - normal * remainder.dot(normal).min(0.0);
            if slide.length_squared() < 1e-12 {
                break;
            }
            goal = self.position + slide.as_dvec3();
        }
        is_propped
    }

    fn stop_at(&mut self, normal: Vec3, settings: &VehicleSettings) {
        self.is_on_wall = true;
        self.drift -= normal * self.drift.dot(normal).min(0.0);
        let local = self.rotation.as_quat().conjugate() * normal;
        let speed = self.drivetrain.speed_at(0.0);
        if local.z * speed as f32 > 0.0 {
            self.drivetrain
                .limit(((1.0 - local.z * local.z).max(0.0) * settings.drive.max_speed).into());
            let lost = (speed - self.drivetrain.speed_at(0.0)) as f32;
            self.rock.velocity.x -= 0.05 * lost * settings.rocking;
        }
        if local.y < -0.5 {
            self.suspension.velocity.x = self.suspension.velocity.x.min(0.0);
        }
    }

    /// Whether it has turned into something that it cannot be pushed clear of, as in an alley.
    fn is_jammed(&self, settings: &VehicleSettings, hull: &mut impl Hull) -> bool {
        let is_deep = |found: Obstruction| found.depth > 0.004 * settings.track_length;
        self.turn_rate != 0.0 && hull.sweep(self.chassis(), Vec3::ZERO).is_some_and(is_deep)
    }
}

fn exact(turn: Vec3) -> DQuat {
    DQuat::from_scaled_axis(turn.as_dvec3())
}
