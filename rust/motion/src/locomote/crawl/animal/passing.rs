//! What an animal does about the thing in its way: it jumps it, goes round it, or brakes.
//!
//! All is in world space, and velocities are level.

use super::Animal;
use super::detour::Lane;
use super::footprint::{Barrier, Footprint};
use super::hurdling::{Approach, TakeOff};
use super::leap::{Aim, Leap};
use crate::World;
use crate::locomote::crawl::arc::Jumper;
use crate::locomote::crawl::upright::UprightProber;
use glam::Vec3;

struct Tuning {
    /// It brakes this many of its half-lives early, since its braking is eased.
    easing_lag: f32,
    /// It plans to stop in this fraction of its room, so that it has some braking to spare.
    braking_room: f32,
    /// How often it thinks about jumping a barrier, in √(h/g).
    survey_interval: f32,
    /// The least speed that it has to be driven at to jump by itself, in √(g·h).
    min_jumping_speed: f32,
    /// The tallest pole or rail that it hops over without being told to jump, in ride heights.
    low_rail: f32,
}

const TUNING: Tuning = Tuning {
    easing_lag: 1.0,
    braking_room: 0.82,
    survey_interval: 0.6,
    min_jumping_speed: 0.2,
    low_rail: 1.1,
};

/// Where an animal is going.
pub(super) struct Course {
    pub velocity: Vec3,
    pub wanted_velocity: Vec3,
    /// The wanted one, in rad/s.
    pub turn_rate: f32,
    /// The first thing that will stop it.
    pub barrier: Option<Barrier>,
    /// A map takes whatever is as low as a step for one, so a path may lead over a low rail.
    pub follows_path: bool,
}

impl Animal {
    /// The velocity that it should have in place of the wanted one. It may also start a jump.
    pub(super) fn get_past(
        &mut self,
        body: &Footprint,
        course: &Course,
        delta: f32,
        terrain: &mut UprightProber<impl World>,
    ) -> Vec3 {
        let Course { velocity, wanted_velocity, barrier, .. } = *course;
        let half_life = terrain.prober.settings.acceleration_half_life;
        let lag = TUNING.easing_lag * half_life * velocity.length();
        let approach = self.approach(body, course, terrain);
        self.take_off =
            approach.as_ref().and_then(|it| self.plan_jump(it, wanted_velocity, delta, terrain));
        if let Some((approach, take_off)) = approach.zip(self.take_off) {
            self.detour.lane = None;
            let Some(max_speed) = take_off.max_speed else { return wanted_velocity };
            let run_in = approach.barrier.distance - take_off.distance - approach.run_up - lag;
            let room = run_in.max(0.0) + self.momentum.stopping_distance(max_speed);
            return wanted_velocity.clamp_length_max(self.momentum.speed_to_stop_in(room));
        }

        let direction = wanted_velocity.normalize_or_zero();
        // What is straight ahead of an animal in a bend is not in its way.
        let is_on_course = |barrier: &Barrier| {
            let curvature = course.turn_rate.abs() / wanted_velocity.length().max(1e-6);
            0.5 * curvature * barrier.gap * barrier.gap < body.shape.half_width
        };
        let wall = barrier.filter(|it| !it.is_rim && is_on_course(it)).map(|it| it.point);
        if let Some(obstacle) =
            self.detour.due_obstacle(wall, body, direction, &self.momentum, delta)
        {
            self.detour.lane = Lane::find(obstacle, body, direction, &self.walls, terrain);
        }
        let steered =
            self.detour.lane.map(|lane| lane.steer(body, wanted_velocity, &self.momentum));
        let steered = steered.unwrap_or(wanted_velocity);
        let Some(barrier) = barrier else { return steered };
        let onward = direction * steered.dot(direction);
        let drift = if barrier.is_rim { Vec3::ZERO } else { steered - onward };
        self.braked(onward, barrier, lag) + drift
    }

    /// What it might jump next, and how high it may jump for that.
    fn approach<'a>(
        &self,
        body: &'a Footprint,
        course: &Course,
        terrain: &UprightProber<impl World>,
    ) -> Option<Approach<'a>> {
        let settings = terrain.prober.settings;
        let direction = course.velocity.normalize_or(body.forward);
        let pole = self.walls.pole.and_then(|pole| pole.barrier(body, direction));
        // The foot of a fence is no pole.
        let is_before_barrier = |pole: &Barrier| {
            course.barrier.is_none_or(|barrier| pole.gap + body.shape.length() < barrier.gap)
        };
        let pole = pole.filter(is_before_barrier);
        let barrier = pole.or(course.barrier)?;
        let mut jumper = Jumper::new(settings, body.up * -self.momentum.gravity);
        if !settings.jumps_barriers {
            let is_low_rail = pole.is_some() || course.follows_path && !barrier.is_rim;
            jumper.jump_height =
                if is_low_rail { TUNING.low_rail * settings.ride_height } else { 0.0 };
        }
        (jumper.jump_height > 0.0)
            .then(|| Approach::new(body, jumper, barrier, course.velocity, &self.momentum))
    }

    /// A `wanted` velocity that is slow enough to stop at a barrier, or to slide along it.
    fn braked(&self, wanted: Vec3, barrier: Barrier, lag: f32) -> Vec3 {
        let stopping = self.momentum.speed_to_stop_in(TUNING.braking_room * (barrier.gap - lag));
        let sliding = wanted.length() * (1.0 - barrier.cosine * barrier.cosine);
        wanted.clamp_length_max(stopping + sliding + self.momentum.creeping_speed())
    }

    /// Its take-off, if it means to jump. It starts to gather itself when that is near enough.
    fn plan_jump(
        &mut self,
        approach: &Approach,
        wanted_velocity: Vec3,
        delta: f32,
        terrain: &mut UprightProber<impl World>,
    ) -> Option<TakeOff> {
        let Approach { body, barrier, speed, run_up, .. } = *approach;
        let wanted_speed = wanted_velocity.dot(body.forward);
        if wanted_speed < TUNING.min_jumping_speed * self.momentum.speed_unit() {
            return None;
        }
        let is_due =
            |take_off: TakeOff| barrier.distance - run_up <= take_off.distance + speed * delta;
        self.survey_wait -= delta;
        if self.survey_wait > 0.0 && !self.take_off.is_some_and(is_due) {
            return self.take_off;
        }

        self.survey_wait = TUNING.survey_interval * self.momentum.time_unit();
        let crossing = approach.crossing(wanted_speed, terrain)?;
        // One that has been stopped is as near as it will get.
        if is_due(crossing.take_off) || barrier.gap < terrain.prober.skin {
            let duration = self.momentum.gather_time(speed);
            self.leap = Leap::Gathering { aim: Aim::Along(crossing.arc), progress: 0.0, duration };
        }
        Some(crossing.take_off)
    }
}
