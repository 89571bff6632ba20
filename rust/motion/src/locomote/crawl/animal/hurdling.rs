//! Decides whether an animal can jump what is in its way, and where it would take off and land.
//!
//! All is in world space. Tuning has its lengths in h.

use super::footprint::{Barrier, Footprint};
use super::momentum::Momentum;
use crate::base::math::lerp;
use crate::base::plausible::{Plausible, plausible};
use crate::locomote::crawl::arc::{Arc, Hurdle, Jumper};
use crate::locomote::crawl::upright::UprightProber;
use crate::{Hit, World};
use glam::Vec3;

struct Tuning {
    /// The least cosine between its course and the way into what it jumps.
    min_cosine: f32,
    /// How far beyond a fence's face its top is looked for.
    depth: f32,
    /// The least that its forefeet take off before a fence, and that its hind feet land after one.
    clearance: f32,
    /// How far apart the places are that it tries to land on.
    landing_spacing: f32,
    /// How many it tries.
    landing_count: usize,
    /// For how many of those that have ground it plans an arc.
    max_plans: usize,
    /// The deepest drop that it takes, against the tallest thing that it jumps.
    max_drop: f32,
    /// The most that the ground under its feet may differ from that under its root, as a slope.
    max_unevenness: f32,
    /// The shortest flight off a rim, in √(h/g).
    min_flight: f32,
    /// The slowest that it takes a jump for lack of room behind that, in √(g·h).
    min_speed: f32,
    /// The number of speeds that it tries, from the wanted one down to that.
    speed_count: usize,
    /// How long after a landing it has begun to brake, in √(h/g).
    reaction_time: f32,
}

const TUNING: Tuning = Tuning {
    min_cosine: 0.65,
    depth: 0.6,
    clearance: 0.45,
    landing_spacing: 0.45,
    landing_count: 14,
    max_plans: 3,
    max_drop: 2.0,
    max_unevenness: 0.6,
    min_flight: 1.3,
    min_speed: 0.35,
    speed_count: 12,
    reaction_time: 0.7,
};

/// An animal that is on its way to a barrier.
pub(super) struct Approach<'a> {
    pub body: &'a Footprint<'a>,
    pub jumper: Jumper,
    pub barrier: Barrier,
    pub momentum: Momentum,
    /// Level, and of unit length.
    pub direction: Vec3,
    /// In m/s.
    pub speed: f32,
    /// How far it goes while it gathers itself, in metres.
    pub run_up: f32,
}

/// Where and how fast a jump starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TakeOff {
    /// How far before the barrier the root is then, in metres.
    pub distance: f32,
    /// At any more m/s, it would land too fast for what comes next.
    pub max_speed: Option<f32>,
}

/// A way over a barrier.
pub(super) struct Crossing {
    pub take_off: TakeOff,
    pub arc: Arc,
}

impl<'a> Approach<'a> {
    /// `velocity` is level.
    pub fn new(
        body: &'a Footprint,
        jumper: Jumper,
        barrier: Barrier,
        velocity: Vec3,
        momentum: &Momentum,
    ) -> Self {
        let speed = velocity.length();
        let direction = velocity.try_normalize().unwrap_or(body.forward);
        Self {
            body,
            jumper,
            barrier,
            momentum: *momentum,
            direction,
            speed,
            run_up: speed * momentum.gather_time(speed),
        }
    }

    /// `None` if it is too tall, or if there is nowhere to land. It is driven at `wanted_speed`.
    pub fn crossing(
        &self,
        wanted_speed: f32,
        terrain: &mut UprightProber<impl World>,
    ) -> Option<Crossing> {
        let Self { body, jumper, barrier, direction, speed, .. } = *self;
        if barrier.cosine < TUNING.min_cosine {
            return None;
        }
        let shape = body.shape;
        let gravity = jumper.gravity.length();
        let clearance = TUNING.clearance * shape.hip_height;
        let edge = body.root + body.along_ground(direction * barrier.distance);
        if !terrain.prober.settings.jumps_barriers && !self.is_level_behind(edge, terrain) {
            return None;
        }
        let mut take_off = shape.fore_feet;
        let mut flight = speed * TUNING.min_flight * (shape.hip_height / gravity).sqrt();
        if !barrier.is_rim {
            let rise = self.top_of(edge + barrier.aside, terrain)? - 0.5 * jumper.tuck;
            let rising_time = (2.0 * rise.max(jumper.tuck) / gravity).sqrt();
            take_off = (speed * rising_time).max(shape.front).max(shape.fore_feet + clearance);
            flight = 2.0 * take_off;
        }
        take_off = take_off.min(barrier.distance - self.run_up);
        if take_off < 0.0 {
            return None;
        }

        let start = edge - body.along_ground(direction * take_off);
        let nearest = (flight - take_off).max(shape.hind_feet + clearance);
        let mut plan_count = 0;
        for index in 0..TUNING.landing_count {
            let beyond = nearest + index as f32 * TUNING.landing_spacing * shape.hip_height;
            let Some(target) = self.landing_at(edge + direction * beyond, terrain) else {
                continue;
            };
            if let Some(arc) = jumper.plan(start, direction * speed, target, terrain.prober) {
                let max_speed = self.max_speed(target, beyond, wanted_speed, terrain);
                return Some(Crossing { take_off: TakeOff { distance: take_off, max_speed }, arc });
            }
            plan_count += 1;
            if plan_count == TUNING.max_plans {
                break;
            }
        }
        None
    }

    /// The speed from which it could still stop for what stands behind its landing, or jump that too.
    /// `None` if it can from `wanted_speed`. It lands on `target`, which is `beyond` metres past the barrier.
    fn max_speed(
        &self,
        target: Vec3,
        beyond: f32,
        wanted_speed: f32,
        terrain: &mut UprightProber<impl World>,
    ) -> Option<f32> {
        let Self { body, jumper, momentum, .. } = *self;
        let shape = body.shape;
        let clearance = TUNING.clearance * shape.hip_height;
        let reaction = |speed: f32| speed * TUNING.reaction_time * momentum.time_unit();
        let to_stop =
            |speed: f32| shape.front + reaction(speed) + momentum.stopping_distance(speed);
        let range = self.direction * to_stop(wanted_speed.max(self.speed));
        let hurdles = jumper.hurdles(target, range, shape.ducked_height, terrain.prober);
        let walls = hurdles.iter().filter(|hurdle| hurdle.height > terrain.height);
        let nearest = walls.clone().map(|wall| wall.distance).reduce(f32::min)?;
        let can_jump =
            |wall: &Hurdle| wall.distance > nearest + clearance || wall.height < jumper.jump_height;
        let jumps_again = terrain.prober.settings.jumps_barriers && walls.clone().all(can_jump);

        // A slower jump is a shorter one, down to the length of the body.
        let shortest = (shape.hind_feet + clearance).max(shape.front).min(beyond);
        let has_room = |&speed: &f32| {
            let flight = (beyond * speed / self.speed.max(1e-6)).max(shortest);
            let to_jump = flight + reaction(speed) + speed * momentum.gather_time(speed);
            let needed = if jumps_again { to_jump.min(to_stop(speed)) } else { to_stop(speed) };
            flight + needed <= beyond + nearest
        };
        let slowest = TUNING.min_speed * momentum.speed_unit();
        if has_room(&wanted_speed) || wanted_speed < slowest {
            return None;
        }
        let speed_at =
            |step: usize| lerp(wanted_speed, slowest, step as f32 / TUNING.speed_count as f32);
        Some((1..TUNING.speed_count).map(speed_at).find(has_room).unwrap_or(slowest))
    }

    /// Whether the ground just behind the point `edge` is as high as that before it, as it is at a fence.
    fn is_level_behind(&self, edge: Vec3, terrain: &mut UprightProber<impl World>) -> bool {
        let depth = TUNING.depth * self.body.shape.hip_height;
        let ground = self.ground_at(edge + self.direction * (0.5 * depth), terrain);
        ground.is_some_and(|ground| self.body.height_of(ground.point).abs() < 0.25 * depth)
    }

    /// The height of what stands at the point `edge` of the ground. `None` if it is too tall.
    fn top_of(&self, edge: Vec3, terrain: &mut UprightProber<impl World>) -> Option<f32> {
        let Self { body, jumper, direction, .. } = *self;
        let depth = direction * (TUNING.depth * body.shape.hip_height);
        let limit = jumper.jump_height + terrain.prober.skin;
        let over = edge + body.up * limit;
        // A post or a tree may stand anywhere across its way.
        let across = direction.cross(body.up) * body.shape.half_width;
        let middle = over + 0.25 * depth - self.barrier.aside;
        let rays = [
            (over - depth, over + depth),
            (middle - across, middle + across),
            (middle + across, middle - across),
        ];
        if rays.into_iter().any(|(from, to)| terrain.prober.cast(from, to).is_some()) {
            return None;
        }
        let hurdles = jumper.hurdles(edge - depth, 2.0 * depth, limit, terrain.prober);
        Some(hurdles.last().map_or(terrain.height, |hurdle| hurdle.height))
    }

    /// The ground over or under `place`, if all of its feet can stand there and its body has room.
    fn landing_at(&self, place: Vec3, terrain: &mut UprightProber<impl World>) -> Option<Vec3> {
        let shape = self.body.shape;
        let ground = self.ground_at(place, terrain)?;
        let margin = 0.5 * TUNING.clearance * shape.hip_height;
        for along in [shape.fore_feet + margin, -shape.hind_feet - margin] {
            let under_feet = self.ground_at(place + self.direction * along, terrain)?;
            let step = (under_feet.point - ground.point).dot(self.body.up);
            if step.abs() > TUNING.max_unevenness * along.abs() {
                return None;
            }
        }
        // Nothing may stand where its body will be.
        let room = self.direction * (shape.front + margin);
        let hurdles = self.jumper.hurdles(ground.point, room, shape.ducked_height, terrain.prober);
        hurdles.iter().all(|it| it.height < terrain.height).then_some(ground.point)
    }

    fn ground_at(&self, place: Vec3, terrain: &mut UprightProber<impl World>) -> Option<Hit> {
        let rise = self.body.up * self.jumper.jump_height;
        let above = place + rise + self.body.up * terrain.height;
        let hit = terrain.prober.cast(above, place - rise * TUNING.max_drop)?;
        terrain.is_walkable(&hit).then_some(hit)
    }
}

impl Plausible for TakeOff {
    fn is_plausible(&self) -> bool {
        plausible!(self.distance, self.max_speed)
    }
}
