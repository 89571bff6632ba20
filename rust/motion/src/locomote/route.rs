//! Steers a crawler along paths: to a target that may move, or away from one.

use super::crawl::{Crawler, Drive};
use super::steer::WanderSettings;
use crate::Pose;
use crate::base::math::{ramp, transport};
use crate::base::random::Random;
use crate::world::Tracking;
use crate::world::nav::{Path, Search, SurfaceMap, Waypoint, heading, is_climb};
use glam::Vec3;
use std::sync::{Arc, Weak};

// Lengths are in the map's radii.
/// How many waypoints ahead it looks for its own place, and for the way on.
const WINDOWS: (usize, usize) = (6, 4);
/// What a unit between two normals adds to the distance to a waypoint.
const TILT: f32 = 0.5;
/// It plans again when it is this far off its path.
const ASTRAY: f32 = 2.5;
/// It does when the target has moved this far, and this share of its distance.
const STALE: (f32, f32) = (1.0, 0.12);
/// The least seconds between plans.
const PLAN_INTERVAL: f32 = 0.25;
/// It is stuck when it has come no nearer in the time that this distance takes, and these seconds.
const PATIENCE: (f32, f32) = (3.0, 0.5);
/// It then goes this far in some other direction. After so many times in one place, it gives up.
const STRUGGLE: (f32, u32) = (2.0, 6);
/// It has left that place when it is this far away.
const PLACE: f32 = 6.0;
/// It is at the end of its path, or at a leap, within this.
const THERE: f32 = 0.6;
/// Seconds before the end in which it slows down.
const BRAKING: f32 = 0.3;
/// Its turn rate for each radian off course, in 1/s, and the share of its speed that is left when that is a right angle.
const TURNING: (f32, f32) = (6.0, 0.3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Arrived,
    Failed,
}

/// Where to go. Points are in world space.
#[derive(Clone, Copy)]
pub struct Errand<'a> {
    pub map: &'a Arc<SurfaceMap>,
    /// The map's place in the world.
    pub frame: Pose,
    pub target: Vec3,
    /// How near to come, or how far to get.
    pub distance: f32,
    pub flees: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    path: Path,
    at: usize,
    /// What the path was planned for, in the map's space, and the seconds since.
    planned: Option<(Weak<SurfaceMap>, Vec3, bool)>,
    age: f32,
    /// Seconds since it last came nearer.
    waited: f32,
    /// The seconds left of a struggle and its direction, how many there have been, and where.
    struggle: (f32, Vec3),
    struggles: u32,
    stuck_at: Vec3,
    outcome: Option<Outcome>,
}

impl Route {
    /// What is left of its path, in the map's space.
    pub fn ahead(&self) -> &[Waypoint] {
        self.path.waypoints.get(self.at..).unwrap_or_default()
    }

    /// Drives `crawler`. Returns what has just come of the errand.
    pub fn steer(
        &mut self,
        crawler: &mut Crawler<impl Tracking>,
        (errand, settings): (&Errand, &WanderSettings),
        search: &mut Search,
        delta: f32,
    ) -> Option<Outcome> {
        let Some(normal) = crawler.surface_normal() else {
            self.planned = None;
            crawler.drive(Drive::default());
            return None;
        };
        let (root, radius) = (errand.frame.inverse() * crawler.pose(), errand.map.graph.radius);
        let (up, target) =
            (errand.frame.rotation.conjugate() * normal, errand.frame.local_point(errand.target));
        let beat = radius / settings.speed.max(1e-6);
        (self.age, self.waited, self.struggle.0) =
            (self.age + delta, self.waited + delta, self.struggle.0 - delta);
        if self.struggle.0 > 0.0 {
            crawler.drive(Drive { velocity: self.struggle.1 * settings.speed, turn_rate: 0.0 });
            return None;
        }
        let off = self.find_place(root.position, up, radius);
        if self.needs_plan(errand, (root.position, target), off > ASTRAY * radius) {
            self.plan(errand, (root.position, up), target, search);
        }
        let ahead = self.ahead();
        let walk = ahead.iter().position(|it| it.leap.is_some()).map_or(ahead.len(), |it| it + 1);
        let Some(&end) = ahead[..walk].last() else { return self.finish(crawler, Outcome::Failed) };
        // It stops short of a target, but only where that is as near by the path.
        let near = if errand.flees || end.leap.is_some() || !self.path.is_complete {
            0.0
        } else {
            errand.distance - end.point.distance(target)
        };
        let near = near.max(THERE * radius);
        let is_in_sight = walk as f32 * errand.map.graph.cell < 2.0 * near + 4.0 * radius;
        let left =
            if is_in_sight { end.point.distance(root.position) - near } else { f32::INFINITY };
        let is_over_it = walk <= 2
            && (end.point - root.position).reject_from_normalized(up).length() < THERE * radius
            && left < 2.0 * radius;
        if left <= 0.0 || is_over_it || self.outcome == Some(Outcome::Arrived) && left < radius {
            if let Some(leap) = end.leap {
                let velocity = errand.frame.rotation * leap - crawler.velocity();
                crawler.jump(crawler.pose().rotation.conjugate() * velocity);
                return None;
            }
            return self.finish(
                crawler,
                if self.path.is_complete { Outcome::Arrived } else { Outcome::Failed },
            );
        } else if self.struggles > STRUGGLE.1 {
            return self.finish(crawler, Outcome::Failed);
        }
        let way =
            heading(ahead[..walk.min(WINDOWS.1)].iter().copied(), (root.position, up), radius);
        let way = root.rotation.conjugate() * transport(way, up, root.up());
        crawler.climbs =
            is_climb(ahead[..walk.min(WINDOWS.0)].iter().copied(), (root.position, up), radius);
        let pace = ramp(-0.5 * radius, BRAKING * settings.speed, left);
        crawler.drive(go(way, pace, settings));
        self.outcome = None;
        if self.waited > PATIENCE.0 * beat + PATIENCE.1 + 1.0 / settings.turn_rate.max(0.1) {
            self.start_struggle(root.position, way, (radius, beat));
        }
        None
    }

    /// Whether it is on its way somewhere.
    pub fn is_under_way(&self) -> bool {
        self.planned.is_some() && self.outcome.is_none()
    }

    /// Moves on to the nearest of the next waypoints, and returns how far that is.
    fn find_place(&mut self, point: Vec3, up: Vec3, radius: f32) -> f32 {
        let ahead = self.ahead();
        let walk = ahead
            .iter()
            .take(WINDOWS.0)
            .position(|it| it.leap.is_some())
            .map_or(WINDOWS.0, |it| it + 1);
        let distances = ahead
            .iter()
            .take(walk)
            .map(|it| it.point.distance(point) + TILT * radius * it.normal.distance(up));
        let (index, off) =
            distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        if index > 0 {
            (self.at, self.waited) = (self.at + index, 0.0);
        }
        off
    }

    fn needs_plan(&self, errand: &Errand, (point, target): (Vec3, Vec3), is_astray: bool) -> bool {
        let Some((map, goal, flees)) = &self.planned else { return true };
        let stale = (STALE.0 * errand.map.graph.radius).max(STALE.1 * point.distance(target));
        let is_changed = goal.distance(target) > stale
            || *flees != errand.flees
            || map.as_ptr() != Arc::as_ptr(errand.map);
        let is_cornered = errand.flees && self.outcome.is_some() && self.age > 4.0 * PLAN_INTERVAL;
        self.age > PLAN_INTERVAL && (is_changed || is_astray || is_cornered)
    }

    fn plan(&mut self, errand: &Errand, from: (Vec3, Vec3), target: Vec3, search: &mut Search) {
        let path = if errand.flees {
            search.escape(errand.map, from, target, errand.distance)
        } else {
            search.path(errand.map, from, target)
        };
        if self.planned.as_ref().is_some_and(|it| it.1.distance(target) > errand.map.graph.radius) {
            self.struggles = self.struggles.min(STRUGGLE.1);
        }
        (self.path, self.at, self.age) = (path.unwrap_or_default(), 0, 0.0);
        self.planned = Some((Arc::downgrade(errand.map), target, errand.flees));
    }

    fn start_struggle(&mut self, point: Vec3, way: Vec3, (radius, beat): (f32, f32)) {
        if point.distance(self.stuck_at) > PLACE * radius {
            (self.stuck_at, self.struggles) = (point, 0);
        }
        self.struggles += 1;
        let turn = Random(u64::from(point.x.to_bits() ^ self.struggles)).between(1.0, 2.6);
        let side = if self.struggles.is_multiple_of(2) { 1.0 } else { -1.0 };
        self.struggle =
            (STRUGGLE.0 * beat * (self.struggles as f32).sqrt(), way.rotate_y(side * turn));
        (self.planned, self.waited) = (None, -self.struggle.0);
    }

    fn finish(
        &mut self,
        crawler: &mut Crawler<impl Tracking>,
        outcome: Outcome,
    ) -> Option<Outcome> {
        crawler.drive(Drive::default());
        self.waited = 0.0;
        (self.outcome.replace(outcome) != Some(outcome)).then_some(outcome)
    }
}

/// Goes along `way`, a unit vector in the creature's axes, while it turns to face that.
#[inline]
pub fn go(way: Vec3, pace: f32, settings: &WanderSettings) -> Drive {
    let bearing = if way.z < 0.0 { -way.x } else { -(1.0 + way.z).copysign(way.x) };
    let pace = pace * (TURNING.1 + (1.0 - TURNING.1) * ramp(0.0, -0.9, way.z));
    let turn_rate = (TURNING.0 * bearing).max(-settings.turn_rate).min(settings.turn_rate);
    Drive { velocity: way * (pace * settings.speed), turn_rate }
}
