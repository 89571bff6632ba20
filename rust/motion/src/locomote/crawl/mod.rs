//! Moves a creature over any geometry, and through the air between.
//!
//! A ball rolls over the world, and the creature's centre hangs inside it, one ride height off the
//! ground. At an outer edge both go round. At an inner corner the ball stops and the centre swings
//! on about it. The ball bridges cracks and stairs. So no kind of corner needs a state of its own.

mod flight;
mod half_space;
mod limits;
mod patch;
mod rolling;
mod senses;
mod surroundings;
mod upright;

use crate::base::Transfer;
use crate::base::math::{approach, renormalize, rotation_by, turn_between};
use crate::base::plausible::{Plausible, plausible};
use crate::world::{Change, Tracked, Tracking, is_origin_shift};
use crate::{Hit, Pose, SurfaceId, World};
use glam::{Quat, Vec3};
use rolling::Ball;
use senses::Senses;
use serde::{Deserialize, Serialize};
use std::f32::consts::PI;
use surroundings::Surroundings;

/// The least probe interval of a creature that is far away or unseen, in seconds.
pub const COARSE_PROBE_INTERVAL: f32 = 0.2;

/// How fast a standing crawler is shoved aside by its peers, in ride heights a second.
const GIVING_WAY: f32 = 2.0;
/// The fastest that it tips over among its peers, in rad/s.
const TUMBLING: f32 = 6.0;

/// How a crawler moves. All values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrawlSettings {
    /// From the ground to the creature's centre, in metres. Must be positive.
    pub ride_height: f32,
    /// The radius of the curve that inner corners are taken on, in metres.
    pub corner_radius: f32,
    /// Seconds in which the velocity closes half the gap to the one asked for.
    pub acceleration_half_life: f32,
    /// The steepest ground, in radians from level. π allows ceilings.
    pub max_slope: f32,
    /// The layers that are solid.
    pub collision_mask: u32,
    /// The layers that may be walked on. Other solids are obstacles.
    pub climb_mask: u32,
    /// Multiplies the world's gravity.
    pub gravity_scale: f32,
    /// Seconds between probes. A crawler also probes every half ride height that it travels.
    pub probe_interval: f32,
    /// Whether its up stays against gravity on a slope.
    pub stays_upright: bool,
    /// The share of the speed asked for that its legs can make.
    #[doc(hidden)]
    pub pace: f32,
    /// The velocity that it has been shoved to, in world space.
    #[doc(hidden)]
    pub drift: Vec3,
}

impl CrawlSettings {
    /// Settings that go anywhere, for a creature of this size.
    pub fn new(ride_height: f32) -> Self {
        Self {
            ride_height,
            corner_radius: 2.2 * ride_height,
            acceleration_half_life: 0.08,
            max_slope: PI,
            collision_mask: u32::MAX,
            climb_mask: u32::MAX,
            gravity_scale: 1.0,
            probe_interval: 0.0,
            stays_upright: false,
            pace: 1.0,
            drift: Vec3::ZERO,
        }
    }
}

/// What a crawler is asked to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drive {
    /// In the creature's own axes, in m/s. Y is ignored.
    pub velocity: Vec3,
    /// About the creature's own +Y, in rad/s.
    pub turn_rate: f32,
}

/// A change of footing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Footing {
    /// Just placed: it takes hold of ground beneath it without an event.
    Unplaced,
    Attached(Ball),
    Airborne {
        /// Seconds until it expects to land.
        time_left: f32,
    },
}

/// One creature's place in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crawler<T = Tracked> {
    /// The creature's root, which stands on the surface.
    pose: Pose,
    footing: Footing,
    wanted: Drive,
    drive: Drive,
    /// World space, with the carrier's motion included.
    velocity: Vec3,
    /// The velocity to add on leaving at the next tick, in the creature's axes.
    launch: Option<Vec3>,
    /// The surface that it rides.
    carrier: T,
    surroundings: Surroundings<T>,
    pub(super) blocked: bool,
    /// Whether it is to get onto what is ahead, where it could duck under that or pass it. It is set for each tick.
    #[serde(skip)]
    pub(crate) climbs: bool,
}

impl Crawler {
    /// A crawler at rest, with its root at `pose`.
    pub fn new(pose: Pose) -> Self {
        Self::at(pose)
    }

    pub(crate) fn visit_surfaces(&mut self, visit: &mut impl FnMut(&mut SurfaceId)) {
        visit(&mut self.carrier.surface);
        self.surroundings.patches.iter_mut().for_each(|patch| visit(&mut patch.tracked.surface));
    }
}

impl<T: Tracking> Crawler<T> {
    pub(crate) fn at(pose: Pose) -> Self {
        Self {
            pose,
            footing: Footing::Unplaced,
            wanted: Drive::default(),
            drive: Drive::default(),
            velocity: Vec3::ZERO,
            launch: None,
            carrier: T::default(),
            surroundings: Surroundings::default(),
            blocked: false,
            climbs: false,
        }
    }

    pub(crate) fn transferred<U: Tracking>(&self, by: &Transfer) -> Crawler<U> {
        let (scaled, mut footing) =
            (|it: Drive| Drive { velocity: it.velocity * by.scale, ..it }, self.footing);
        if let Footing::Attached(ball) = &mut footing {
            (ball.centre, ball.radius) = (ball.centre * by.scale, ball.radius * by.scale);
            ball.coasted *= by.scale;
            ball.shift(by.pose);
        }
        Crawler {
            pose: by.pose(self.pose),
            footing,
            wanted: scaled(self.wanted),
            drive: scaled(self.drive),
            velocity: by.vector(self.velocity),
            launch: self.launch.map(|launch| launch * by.scale),
            carrier: U::default(),
            surroundings: Surroundings {
                patches: self.surroundings.patches.iter().map(|it| it.transferred(by)).collect(),
            },
            blocked: self.blocked,
            climbs: false,
        }
    }

    /// Puts the crawler somewhere else. It keeps what it was asked to do.
    pub fn teleport(&mut self, pose: Pose) {
        *self = Self { wanted: self.wanted, launch: self.launch, ..Self::at(pose) };
    }

    /// Sets what to do from now on. The values must be finite.
    pub fn drive(&mut self, drive: Drive) {
        self.wanted = Drive { velocity: drive.velocity.with_y(0.0), ..drive };
    }

    /// Leaves the surface at the next tick, adding `velocity`, in its own axes. Zero lets go.
    pub fn jump(&mut self, velocity: Vec3) {
        if !self.is_airborne() {
            self.launch = Some(velocity);
        }
    }

    /// The creature's root, in world space.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// The velocity of the creature's centre over the last tick, in world space.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The normal of the ground as it is ridden, with corners rounded, or `None` off the ground.
    pub fn surface_normal(&self) -> Option<Vec3> {
        match &self.footing {
            Footing::Attached(ball) => Some(ball.normal),
            _ => None,
        }
    }

    /// The surface that it rides.
    #[doc(hidden)]
    pub fn carrier(&self) -> SurfaceId {
        self.carrier.surface()
    }

    /// How fast its own drive moves its back, given its ride height.
    #[doc(hidden)]
    pub fn walking_speed(&self, height: f32) -> f32 {
        self.drive.velocity.length() + self.drive.turn_rate.abs() * height
    }

    /// While airborne, the seconds until it expects to land: infinite with nothing in sight.
    pub fn time_to_land(&self) -> Option<f32> {
        match self.footing {
            Footing::Airborne { time_left } => Some(time_left),
            _ => None,
        }
    }

    /// Moves the crawler on by `delta` seconds, and reports each change of footing.
    ///
    /// `placed` is where its root is found now. If that is neither where the crawler left it nor
    /// where its platform took it, something else has moved it, and it goes on from there.
    pub fn advance(
        &mut self,
        placed: Pose,
        settings: &CrawlSettings,
        delta: f32,
        world: &mut impl World,
        mut report: impl FnMut(CrawlEvent),
    ) {
        if delta <= 0.0 || !delta.is_finite() || !placed.is_finite() {
            return;
        }
        let height = settings.ride_height;
        let senses = &mut Senses::new(world, settings, placed.position);
        let (mount, up) = (self.carrier(), self.pose.up());
        let carried = self.ride(placed, delta, senses);
        if self.footing == Footing::Unplaced {
            self.take_hold(senses);
        }
        if let Some(launch) = self.launch.take().filter(|_| !self.is_airborne()) {
            self.velocity += self.pose.rotation * launch;
            self.let_go();
            report(CrawlEvent::Left);
        }

        let (travel, yaw) = self.accelerate(settings.acceleration_half_life, delta);
        let (mut travel, yaw) = (travel * settings.pace, yaw * settings.pace.sqrt());
        if settings.drift != Vec3::ZERO {
            travel += (self.pose.rotation.conjugate() * settings.drift).with_y(0.0) * delta;
        }
        let half_turn = rotation_by(Vec3::Y * (0.5 * yaw));
        self.pose.rotation *= half_turn;
        if let Footing::Attached(mut ball) = self.footing {
            let start = self.centre(height);
            let holds = self.roll(&mut ball, travel, yaw, delta, senses);
            self.footing = Footing::Attached(ball);
            self.resist_peers((start - carried, up), mount, delta, senses);
            if holds {
                self.velocity = (self.centre(height) - start + carried) / delta;
            } else {
                self.let_go();
                report(CrawlEvent::Left);
            }
        } else if let Some(landing) = self.fly(delta, senses) {
            report(landing);
        }
        self.pose.rotation = renormalize(self.pose.rotation * half_turn);
        self.climbs = false;
        if !self.is_sound() {
            *self = Self::at(placed);
        }
    }

    fn is_sound(&self) -> bool {
        self.pose.is_finite()
            && (self.velocity + self.drive.velocity + self.drive.turn_rate).is_finite()
    }

    fn is_airborne(&self) -> bool {
        self.time_to_land().is_some()
    }

    fn centre(&self, height: f32) -> Vec3 {
        self.pose.position + self.pose.up() * height
    }

    fn place(&mut self, centre: Vec3, rotation: Quat, height: f32) {
        self.pose.rotation = rotation;
        self.pose.position = centre - self.pose.up() * height;
    }

    fn let_go(&mut self) {
        self.footing = Footing::Airborne { time_left: f32::INFINITY };
        self.carrier = T::default();
    }

    /// Goes along with the carrier and with whoever else moved the root. Returns the carrier's part.
    fn ride(&mut self, placed: Pose, delta: f32, senses: &mut Senses<impl World>) -> Vec3 {
        if !T::MOVES && placed == self.pose {
            return Vec3::ZERO;
        }
        let height = senses.settings.ride_height;
        let (left_at, start) = (self.pose, self.centre(height));
        self.surroundings.follow(senses.world);
        if let Change::Moved(movement) = self.carrier.update(senses.world) {
            let carried = movement.point(start) - start;
            if is_origin_shift(carried, placed.position - left_at.position, self.velocity, delta) {
                self.shift(movement);
                return self.ride(placed, delta, senses);
            } else if !self.is_scraped_off(carried, senses) {
                self.shift(movement);
            }
        }
        let carried = self.centre(height) - start;
        let rounding = 1e-4 * height + 1e-6 * placed.position.abs().max_element();
        let is_at = |pose: &Pose| {
            pose.position.distance_squared(placed.position) <= rounding * rounding
                && (pose.rotation.conjugate() * placed.rotation).xyz().length_squared() < 1e-10
        };
        if !is_at(&left_at) && !is_at(&self.pose) {
            // Measured from where it was left, so that a nudge on a platform keeps the ride too.
            let nudge = placed.since(&left_at);
            if placed.position.distance(left_at.position) < height
                && placed.up().dot(left_at.up()) > 0.9
            {
                self.shift(nudge);
            } else {
                self.teleport(placed);
                return Vec3::ZERO;
            }
        }
        carried
    }

    /// In a heap, every turn and shove is passed up with a lever. So among its peers a creature
    /// moves `from` where it was no faster than they and it can walk, and slips on them otherwise.
    /// Nor does it whip over from the way that was `up`.
    #[inline]
    fn resist_peers(
        &mut self,
        (from, up): (Vec3, Vec3),
        mount: SurfaceId,
        delta: f32,
        senses: &mut Senses<impl World>,
    ) {
        let height = senses.settings.ride_height;
        let surfaces = self.surroundings.patches.iter().map(|patch| patch.tracked.surface());
        let speeds = surfaces.chain([mount]).filter_map(|it| senses.world.peer_speed(it, height));
        if let Some(fastest) = speeds.reduce(f32::max) {
            let tipped = turn_between(up, self.pose.up());
            let back = rotation_by(tipped.clamp_length_max(TUMBLING * delta) - tipped);
            self.place(self.centre(height), renormalize(back * self.pose.rotation), height);
            let moved = self.centre(height) - from;
            let longest = (fastest + self.walking_speed(height).max(GIVING_WAY * height)) * delta;
            self.shift(Pose {
                position: moved.clamp_length_max(longest) - moved,
                ..Pose::IDENTITY
            });
        }
    }

    /// A carrier that would take the creature into something else leaves it there instead.
    fn is_scraped_off(&mut self, carried: Vec3, senses: &mut Senses<impl World>) -> bool {
        let (height, carrier) = (senses.settings.ride_height, self.carrier.surface());
        let centre = self.centre(height);
        let beyond = centre + carried + carried.normalize_or_zero() * (0.5 * height);
        let Some(hit) = senses.cast(centre, beyond).filter(|hit| hit.surface != carrier) else {
            return false;
        };
        self.surroundings.patches.clear();
        self.surroundings.feel(centre, beyond, centre, senses);
        self.footing = Footing::Attached(Ball::new(centre, hit.normal, height));
        self.carrier = T::new(hit.surface, senses.world);
        true
    }

    fn shift(&mut self, movement: Pose) {
        self.pose = movement * self.pose;
        if let Footing::Attached(ball) = &mut self.footing {
            ball.shift(movement);
        }
    }

    /// Eases the drive toward the wanted one. Returns the exact travel and turn over the tick.
    fn accelerate(&mut self, half_life: f32, delta: f32) -> (Vec3, f32) {
        let (wanted, drive) = (self.wanted, &mut self.drive);
        let (gap, turn_gap) =
            (wanted.velocity - drive.velocity, wanted.turn_rate - drive.turn_rate);
        if gap.length_squared() + turn_gap * turn_gap < 1e-10 {
            *drive = wanted;
            return (wanted.velocity * delta, wanted.turn_rate * delta);
        }
        let closed = approach(half_life, delta);
        drive.velocity += gap * closed;
        drive.turn_rate += turn_gap * closed;
        let lag = closed * half_life.max(0.0) / std::f32::consts::LN_2;
        (wanted.velocity * delta - gap * lag, wanted.turn_rate * delta - turn_gap * lag)
    }
}

impl Plausible for Drive {
    fn is_plausible(&self) -> bool {
        plausible!(self.velocity, self.turn_rate)
    }
}

impl Plausible for Crawler {
    fn is_plausible(&self) -> bool {
        plausible!(self.pose, self.wanted, self.drive, self.velocity, self.launch)
            && plausible!(self.carrier, self.surroundings.patches[..])
            && match &self.footing {
                Footing::Unplaced => true,
                Footing::Attached(ball) => ball.is_plausible(),
                Footing::Airborne { time_left } => !time_left.is_nan(),
            }
    }
}
