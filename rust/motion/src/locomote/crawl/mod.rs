//! Moves a creature over any geometry, and through the air between.
//!
//! A ball rolls over the world, and the creature's centre hangs inside it, one ride height off the
//! ground. At an outer edge both go round. At an inner corner the ball stops and the centre swings
//! on about it. The ball bridges cracks and stairs. So no kind of corner needs a state of its own.
//!
//! The world is known only through rays, whose hits are cached as convex patches. Positions are in
//! world space and in metres, and a drive is in the creature's own axes.

pub(crate) mod animal;
mod arc;
mod ball;
mod flight;
mod half_space;
mod hopping;
mod limits;
mod patch;
mod prober;
mod probing;
mod riding;
mod rolling;
mod running_start;
mod settings;
pub(crate) mod stored;
mod surroundings;
mod upright;

pub use animal::{ANIMAL_RIDE_HEIGHT, BodyShape, Gather};
pub use settings::{COARSE_PROBE_INTERVAL, CrawlSettings, Drive};

use crate::base::Transfer;
use crate::base::math::{approach, renormalize, rotation_by};
use crate::base::plausible::{Plausible, plausible};
use crate::world::{Tracked, Tracking};
use crate::{Hit, SurfaceId, Transform, World};
use animal::Animal;
use ball::Ball;
use glam::{Quat, Vec3};
use prober::Prober;
use std::f32::consts::LN_2;
use surroundings::Surroundings;

/// A change between the ground and the air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrawlEvent {
    /// It jumped, let go or lost its ground.
    Left,
    /// It came down.
    Landed {
        /// Where, and on what.
        on: Hit,
        /// Its speed into the surface, in m/s.
        speed: f32,
    },
}

/// Whether a crawler is on the ground or in the air.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Support {
    /// It has just been placed, and will snap to ground beneath it without an event.
    Unplaced,
    Attached(Ball),
    Airborne {
        /// Seconds until it expects to land.
        time_left: f32,
    },
}

/// A move in one tick.
#[derive(Clone, Copy, Default)]
struct Move {
    /// In the creature's own axes, in metres.
    travel: Vec3,
    /// To the left, in radians.
    yaw: f32,
    /// Whether something has stopped most of what was asked for.
    is_blocked: bool,
}

/// One creature's place in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Crawler<T = Tracked> {
    /// The creature's root, which stands on the surface.
    pose: Transform,
    support: Support,
    /// What it has been asked to do.
    wanted_drive: Drive,
    /// What it does, which follows that smoothly.
    drive: Drive,
    /// World space, with the carrier's motion included.
    velocity: Vec3,
    /// The velocity to add on leaving at the next tick, in the creature's axes.
    jump_velocity: Option<Vec3>,
    /// The surface that it rides.
    carrier: T,
    surroundings: Surroundings<T>,
    /// Whether something stopped it in the last tick.
    pub(super) blocked: bool,
    /// Whether to climb what is ahead, and not duck under it or pass it. Each tick clears this.
    pub(crate) climbs: bool,
    /// Whether a path steers it, which may lead over a low rail. Each tick clears this too.
    pub(crate) follows_path: bool,
    /// Seconds for which a crawler that hops still sits.
    pub(crate) hop_wait: f32,
    /// Present if it carries an animal on upright legs.
    pub(crate) animal: Option<Box<Animal>>,
}

impl Crawler {
    /// A crawler at rest, with its root at `pose`.
    pub fn new(pose: Transform) -> Self {
        Self::at(pose)
    }

    /// Moves it along with its carrier, which then does not move it again.
    pub(crate) fn carry(&mut self, movement: &Transform) {
        self.shift(*movement);
        self.velocity = movement.rotation * self.velocity;
        self.carrier.carry(movement);
    }

    /// Visits the id of every surface that it tracks.
    pub(crate) fn visit_surfaces(&mut self, visit: &mut impl FnMut(&mut SurfaceId)) {
        visit(&mut self.carrier.surface);
        for patch in &mut self.surroundings.patches {
            visit(&mut patch.tracked.surface);
        }
    }
}

impl<T: Tracking> Crawler<T> {
    /// As [`Crawler::new`], for any kind of tracking.
    pub(crate) fn at(pose: Transform) -> Self {
        Self {
            pose,
            support: Support::Unplaced,
            wanted_drive: Drive::default(),
            drive: Drive::default(),
            velocity: Vec3::ZERO,
            jump_velocity: None,
            carrier: T::default(),
            surroundings: Surroundings::default(),
            blocked: false,
            climbs: false,
            follows_path: false,
            hop_wait: 0.0,
            animal: None,
        }
    }

    /// The same crawler in another space and at another scale, tracking no surface.
    pub(crate) fn transferred<U: Tracking>(&self, by: &Transfer) -> Crawler<U> {
        let scaled = |drive: Drive| Drive { velocity: drive.velocity * by.scale, ..drive };
        let mut support = self.support;
        if let Support::Attached(ball) = &mut support {
            ball.centre *= by.scale;
            ball.radius *= by.scale;
            ball.distance_since_probe *= by.scale;
            ball.shift(by.pose);
        }
        let patches = self.surroundings.patches.iter().map(|patch| patch.transferred(by)).collect();
        Crawler {
            pose: by.pose(self.pose),
            support,
            wanted_drive: scaled(self.wanted_drive),
            drive: scaled(self.drive),
            velocity: by.vector(self.velocity),
            jump_velocity: self.jump_velocity.map(|velocity| velocity * by.scale),
            carrier: U::default(),
            surroundings: Surroundings { patches },
            blocked: self.blocked,
            climbs: false,
            follows_path: false,
            hop_wait: self.hop_wait,
            // It looks about afresh. A planned jump goes on as a fall.
            animal: None,
        }
    }

    /// Puts the crawler somewhere else. It keeps what it was asked to do.
    pub fn teleport(&mut self, pose: Transform) {
        *self = Self {
            wanted_drive: self.wanted_drive,
            jump_velocity: self.jump_velocity,
            ..Self::at(pose)
        };
    }

    /// Sets what to do from now on. The values must be finite.
    pub fn drive(&mut self, drive: Drive) {
        self.wanted_drive = Drive { velocity: drive.velocity.with_y(0.0), ..drive };
    }

    /// What it has been asked to do.
    pub fn wanted_drive(&self) -> Drive {
        self.wanted_drive
    }

    /// Leaves the surface, adding `velocity`, in its own axes. That is at the next tick, unless an
    /// animal has to gather itself to jump up. Zero lets go.
    pub fn jump(&mut self, velocity: Vec3) {
        if !self.is_airborne() {
            self.jump_velocity = Some(velocity);
        }
    }

    /// The creature's root, in world space.
    pub fn pose(&self) -> Transform {
        self.pose
    }

    /// The velocity of the creature's centre over the last tick, in world space.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The normal of the ground as it is ridden, with corners rounded, or `None` off the ground.
    pub fn surface_normal(&self) -> Option<Vec3> {
        match &self.support {
            Support::Attached(ball) => Some(ball.normal),
            _ => None,
        }
    }

    /// The surface that it rides.
    pub fn carrier(&self) -> SurfaceId {
        self.carrier.surface()
    }

    /// How fast its own drive moves its body, turning included, in m/s. `height` is its ride height.
    pub fn walking_speed(&self, height: f32) -> f32 {
        self.drive.velocity.length() + self.drive.turn_rate.abs() * height
    }

    /// While airborne, the seconds until it expects to land: infinite with nothing in sight.
    pub fn time_to_land(&self) -> Option<f32> {
        match self.support {
            Support::Airborne { time_left } => Some(time_left),
            _ => None,
        }
    }

    /// Moves the crawler on by `delta` seconds, and reports each take-off and landing.
    ///
    /// `placed` is where its root is found now. If that is neither where the crawler left it nor
    /// where its platform took it, something else has moved it, and it goes on from there.
    pub fn advance(
        &mut self,
        placed: Transform,
        settings: &CrawlSettings,
        delta: f32,
        world: &mut impl World,
        mut report: impl FnMut(CrawlEvent),
    ) {
        if delta <= 0.0 || !delta.is_finite() || !placed.is_finite() {
            return;
        }
        let height = settings.ride_height;
        let prober = &mut Prober::new(world, settings, placed.position);
        let last_carrier = self.carrier();
        let last_up = self.pose.up();
        let carried = self.ride(placed, delta, prober);
        if self.support == Support::Unplaced {
            self.snap_to_ground(prober);
        }
        self.fit_animal(settings, || prober.world.gravity(placed.position));
        self.gather_for_jump();
        if self.push_off(prober) {
            report(CrawlEvent::Left);
        }
        if let Some(jump_velocity) = self.jump_velocity.take()
            && !self.is_airborne()
        {
            self.velocity += self.pose.rotation * jump_velocity;
            self.let_go();
            report(CrawlEvent::Left);
        }

        let Move { travel, yaw, is_blocked } = self
            .animal_move(delta, prober)
            .or_else(|| {
                (settings.hops && !settings.is_resting).then(|| self.hopping_move(delta, prober))?
            })
            .unwrap_or_else(|| self.eased_move(settings, delta));
        // Half of the turn comes before the move and half after, so that the move follows its arc.
        let half_yaw = rotation_by(Vec3::Y * (0.5 * yaw));
        self.pose.rotation *= half_yaw;
        if let Support::Attached(mut ball) = self.support {
            let start = self.centre(height);
            let is_on_ground = self.roll(&mut ball, travel, yaw, delta, prober);
            self.support = Support::Attached(ball);
            self.blocked |= is_blocked;
            self.resist_peers(start - carried, last_up, last_carrier, delta, prober);
            if is_on_ground {
                self.velocity = (self.centre(height) - start + carried) / delta;
            } else {
                self.let_go();
                report(CrawlEvent::Left);
            }
        } else if self.follows_arc() {
            if let Some(landing) = self.fly_arc(delta, prober) {
                report(landing);
            }
        } else if let Some(landing) = self.fly(delta, prober) {
            report(landing);
        }
        self.pose.rotation = renormalize(self.pose.rotation * half_yaw);
        self.climbs = false;
        self.follows_path = false;
        if !self.is_finite() {
            *self = Self::at(placed);
        }
    }

    fn is_finite(&self) -> bool {
        self.pose.is_finite()
            && (self.velocity + self.drive.velocity + self.drive.turn_rate).is_finite()
    }

    fn is_airborne(&self) -> bool {
        self.time_to_land().is_some()
    }

    /// The point that is `height` above the root.
    fn centre(&self, height: f32) -> Vec3 {
        self.pose.position + self.pose.up() * height
    }

    /// Puts the root `height` below `centre`.
    fn place(&mut self, centre: Vec3, rotation: Quat, height: f32) {
        self.pose.rotation = rotation;
        self.pose.position = centre - self.pose.up() * height;
    }

    fn let_go(&mut self) {
        self.support = Support::Airborne { time_left: f32::INFINITY };
        self.carrier = T::default();
    }

    /// Moves the creature and its ball rigidly.
    fn shift(&mut self, movement: Transform) {
        self.pose = movement * self.pose;
        if let Support::Attached(ball) = &mut self.support {
            ball.shift(movement);
        }
        if let Some(animal) = &mut self.animal {
            animal.carry(&movement);
        }
    }

    /// How a crawler with no weight moves in this tick.
    #[inline]
    fn eased_move(&mut self, settings: &CrawlSettings, delta: f32) -> Move {
        let (travel, yaw) =
            self.accelerate(settings.acceleration_half_life, settings.is_resting, delta);
        let mut travel = travel * settings.pace;
        if settings.drift != Vec3::ZERO {
            travel += (self.pose.rotation.conjugate() * settings.drift).with_y(0.0) * delta;
        }
        Move { travel, yaw: yaw * settings.pace.sqrt(), is_blocked: false }
    }

    /// Eases the drive toward the wanted one. Returns the exact travel and turn over the tick.
    fn accelerate(&mut self, half_life: f32, is_resting: bool, delta: f32) -> (Vec3, f32) {
        let wanted = if is_resting { Drive::default() } else { self.wanted_drive };
        let velocity_gap = wanted.velocity - self.drive.velocity;
        let turn_gap = wanted.turn_rate - self.drive.turn_rate;
        if velocity_gap.length_squared() + turn_gap * turn_gap < 1e-10 {
            self.drive = wanted;
            return (wanted.velocity * delta, wanted.turn_rate * delta);
        }
        let blend = approach(half_life, delta);
        self.drive.velocity += velocity_gap * blend;
        self.drive.turn_rate += turn_gap * blend;
        // This is the integral over the tick of the fraction of the gap that remains, in seconds.
        let lag = blend * half_life.max(0.0) / LN_2;
        let travel = wanted.velocity * delta - velocity_gap * lag;
        let yaw = wanted.turn_rate * delta - turn_gap * lag;
        (travel, yaw)
    }
}

impl<T: Plausible> Plausible for Crawler<T> {
    fn is_plausible(&self) -> bool {
        plausible!(self.pose, self.wanted_drive, self.drive, self.velocity, self.jump_velocity)
            && plausible!(self.carrier, self.surroundings.patches[..], self.hop_wait)
            && self.animal.as_deref().is_none_or(Animal::is_plausible)
            && match &self.support {
                Support::Unplaced => true,
                Support::Attached(ball) => ball.is_plausible(),
                Support::Airborne { time_left } => !time_left.is_nan(),
            }
    }
}
