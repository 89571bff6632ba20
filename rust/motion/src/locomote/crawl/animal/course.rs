//! One tick of an animal on the ground: it looks ahead, picks its speed, and keeps its body clear.
//!
//! All is in world space, but for drives. Tuning has its lengths in h and its speeds in √(g·h).

use super::Animal;
use super::footprint::{Barrier, Footprint};
use super::leap::{Aim, Leap};
use super::passing::Course;
use super::walls::Sweep;
use crate::World;
use crate::locomote::crawl::limits::TerrainLimits;
use crate::locomote::crawl::prober::Prober;
use crate::locomote::crawl::upright::UprightProber;
use crate::locomote::crawl::{Crawler, Drive, Move};
use crate::world::Tracking;
use glam::Vec3;

struct Tuning {
    /// How far beyond the place where it could stop it looks.
    look_ahead: f32,
    /// What is added to that, in √(h/g) of travel.
    look_ahead_time: f32,
    /// The rays of a scan in each tick.
    rays: usize,
    /// The same when it knows nothing of what is ahead, as after a landing.
    first_rays: usize,
    /// From this speed it hops over a pole, and does not step over it.
    hopping_speed: f32,
    /// Below this speed it stands, and does not look.
    min_speed: f32,
    /// The longest move between two tests of its body, in half widths.
    max_step: f32,
    /// The most of those in a tick.
    max_steps: f32,
    /// How often it is pushed out in each, since one wall may push it into another.
    push_count: usize,
    /// How fast it turns to face a jump, for each radian that it is off, in 1/√(h/g).
    facing_gain: f32,
    /// It does not take off until it faces within this many radians of its jump.
    max_facing_error: f32,
    /// Its gathering waits for that at this progress.
    facing_progress: f32,
    /// It does not turn for a jump that is shorter than this.
    min_facing_distance: f32,
}

const TUNING: Tuning = Tuning {
    look_ahead: 0.9,
    look_ahead_time: 1.2,
    rays: 2,
    first_rays: 40,
    hopping_speed: 0.75,
    min_speed: 0.002,
    max_step: 0.5,
    max_steps: 64.0,
    push_count: 3,
    facing_gain: 1.5,
    max_facing_error: 0.3,
    facing_progress: 0.2,
    min_facing_distance: 0.6,
};

impl<T: Tracking> Crawler<T> {
    /// How an animal moves in this tick, which is not at all in the air. `None` for any other crawler.
    #[inline]
    pub(in crate::locomote::crawl) fn animal_move(
        &mut self,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) -> Option<Move> {
        let settings = prober.settings;
        let shape = settings.animal_shape()?;
        let Some(normal) = self.surface_normal() else {
            let momentum = self.animal.as_ref()?.momentum;
            let turning = Drive { velocity: self.drive.velocity, ..self.wanted_drive };
            let half_life = settings.acceleration_half_life;
            self.drive.turn_rate =
                momentum.approach(self.drive, turning, half_life, delta).turn_rate;
            let yaw = if self.follows_arc() { 0.0 } else { self.drive.turn_rate * delta };
            return Some(Move { yaw, ..Move::default() });
        };
        let limits = TerrainLimits::new(self.pose.position, prober)?;
        let up = limits.fixed_up?;
        let animal = self.animal.as_mut()?;
        let terrain =
            &mut UprightProber { limits: &limits, up, height: settings.ride_height, prober };
        let body = &Footprint::new(shape, &self.pose, up, normal);
        let rotation = self.pose.rotation;

        let mut wanted = if settings.is_resting { Drive::default() } else { self.wanted_drive };
        let velocity = body.level(rotation * self.drive.velocity) * settings.pace + settings.drift;
        let wanted_velocity = body.level(rotation * wanted.velocity);
        let barrier =
            animal.look_ahead(body, velocity, wanted_velocity, self.drive, delta, terrain);
        if let Leap::Gathering { .. } = animal.leap {
            wanted = animal.gather(body, self.drive, delta);
        } else if barrier.is_some() || animal.walls.pole.is_some() || animal.detour.lane.is_some() {
            let course = Course {
                velocity,
                wanted_velocity,
                turn_rate: wanted.turn_rate,
                barrier,
                follows_path: self.follows_path,
            };
            let allowed = animal.get_past(body, &course, delta, terrain);
            wanted.velocity += rotation.conjugate() * (allowed - wanted_velocity);
        } else {
            animal.take_off = None;
        }

        let last = self.drive;
        self.drive = animal.momentum.approach(last, wanted, settings.acceleration_half_life, delta);
        let is_still = |drive: &Drive| {
            drive.velocity.length() + drive.turn_rate.abs() * shape.hip_height
                < 0.1 * TUNING.min_speed * animal.momentum.speed_unit()
        };
        if is_still(&self.drive) && is_still(&wanted) {
            self.drive = wanted;
        }
        let mean_velocity = rotation * last.velocity.midpoint(self.drive.velocity);
        let step = body.level(mean_velocity * settings.pace + settings.drift) * delta;
        let yaw = last.turn_rate.midpoint(self.drive.turn_rate) * settings.pace.sqrt() * delta;
        // Its nose comes over what it is about to jump.
        let is_taking_off =
            animal.take_off.is_some() && matches!(animal.leap, Leap::Gathering { .. });
        let (clear_step, yaw) = if is_taking_off {
            (step, yaw)
        } else {
            animal.keep_clear(body, step, yaw, terrain.prober.skin)
        };
        animal.walls.follow_roof(body, clear_step.length(), terrain);
        let is_blocked = clear_step.length() < 0.5 * step.length();
        if is_blocked {
            // It has no speed left to set off with.
            let creep = animal.momentum.creeping_speed();
            let speed = (2.0 * clear_step.length() / delta).max(creep);
            self.drive.velocity = self.drive.velocity.clamp_length_max(speed);
        }
        Some(Move { travel: (rotation.conjugate() * clear_step).with_y(0.0), yaw, is_blocked })
    }
}

impl Animal {
    /// Scans its course, and returns the first thing that will stop it there.
    fn look_ahead(
        &mut self,
        body: &Footprint,
        velocity: Vec3,
        wanted_velocity: Vec3,
        drive: Drive,
        delta: f32,
        terrain: &mut UprightProber<impl World>,
    ) -> Option<Barrier> {
        let momentum = self.momentum;
        let speed = velocity.length();
        let min_speed = TUNING.min_speed * momentum.speed_unit();
        let course = if speed > min_speed { velocity } else { wanted_velocity };
        if course.length() + drive.turn_rate.abs() * momentum.hip_height <= min_speed {
            return None;
        }
        let range = momentum.stopping_distance(speed)
            + TUNING.look_ahead * momentum.hip_height
            + speed * (TUNING.look_ahead_time * momentum.time_unit() + delta);
        let sweep = Sweep { velocity: course, turn_rate: drive.turn_rate, range };
        self.walls.follow(body, range, terrain);
        let ray_count = if self.walls.has_looked { TUNING.rays } else { TUNING.first_rays };
        self.walls.has_looked = true;
        for _ in 0..ray_count {
            self.walls.scan(body, &sweep, terrain);
        }

        // A body that only pivots has its ends go sideways.
        let is_pivoting = course.length() <= min_speed;
        let sideways = body.up.cross(body.forward) * drive.turn_rate.signum();
        let direction = if is_pivoting { sideways } else { course.normalize() };
        let is_coarse = terrain.prober.settings.probe_interval > 0.0;
        if speed > TUNING.hopping_speed * momentum.speed_unit() && !is_coarse {
            self.walls.scan_for_pole(body, direction, range, terrain);
        } else {
            self.walls.pole = None;
        }
        self.rims.scout(body, direction, range, speed * delta, terrain);
        let barriers = [self.walls.barrier(body, direction), self.rims.barrier(body, direction)];
        let nearest = barriers.into_iter().flatten().min_by(|a, b| a.gap.total_cmp(&b.gap));
        // What it is already turning back from needs no braking.
        nearest.filter(|_| wanted_velocity.dot(direction) > 0.0)
    }

    /// Moves its gathering on, and returns the drive for that: it keeps its speed, and faces its jump.
    fn gather(&mut self, body: &Footprint, drive: Drive, delta: f32) -> Drive {
        let Leap::Gathering { aim, progress, duration } = &mut self.leap else { return drive };
        let mut wanted = drive;
        let mut limit = 1.0;
        if let Aim::Along(arc) = aim {
            let offset = body.level(arc.target - body.root);
            let is_far = offset.length() > TUNING.min_facing_distance * body.shape.hip_height;
            let leftward = body.forward.cross(offset).dot(body.up);
            let bearing = if is_far { leftward.atan2(body.forward.dot(offset)) } else { 0.0 };
            wanted.turn_rate = TUNING.facing_gain * bearing / self.momentum.time_unit();
            // At a run it has no time to turn, and one that cannot turn must still jump.
            let is_slow = drive.velocity.length() < self.momentum.creeping_speed();
            if is_slow && bearing.abs() > TUNING.max_facing_error && self.walls.known.is_empty() {
                limit = progress.max(TUNING.facing_progress);
            }
        }
        *progress = (*progress + delta / *duration).min(limit);
        wanted
    }

    /// The part of a level `step` and of a `yaw` that keeps the body out of walls and the feet on the
    /// ground. Only its own movement pushes it, so what walks into it does not shove it.
    fn keep_clear(&self, body: &Footprint, step: Vec3, yaw: f32, skin: f32) -> (Vec3, f32) {
        if self.walls.known.is_empty() && self.rims.known.is_none() {
            return (step, yaw);
        }
        let step = self.walls.step_no_deeper(body, step);
        let sweep = step.length() + yaw.abs() * body.shape.length();
        let count = (sweep / (TUNING.max_step * body.shape.half_width)).ceil();
        let count = count.clamp(1.0, TUNING.max_steps);
        let push_out = |body: &Footprint| self.walls.push_out(body) + self.rims.push_out(body);
        let mut clear_step = Vec3::ZERO;
        let mut clear_yaw = 0.0;
        for _ in 0..count as u32 {
            let depth_before = push_out(&body.moved(clear_step, clear_yaw)).length();
            let is_clear = |step: Vec3, yaw: f32| {
                let mut push = Vec3::ZERO;
                for _ in 0..TUNING.push_count {
                    push += push_out(&body.moved(step + push, yaw));
                    push = push.clamp_length_max(sweep / count);
                }
                let depth = push_out(&body.moved(step + push, yaw)).length();
                (depth <= depth_before.max(skin)).then_some((step + push, yaw))
            };
            // In a corner it may still be able to turn, or to go on without turning.
            let next_step = clear_step + step / count;
            let next_yaw = clear_yaw + yaw / count;
            let clear = is_clear(next_step, next_yaw)
                .or_else(|| is_clear(clear_step, next_yaw).filter(|_| yaw != 0.0))
                .or_else(|| is_clear(next_step, clear_yaw));
            let Some((reached_step, reached_yaw)) = clear else { break };
            clear_step = reached_step;
            clear_yaw = reached_yaw;
        }
        (clear_step, clear_yaw)
    }
}
