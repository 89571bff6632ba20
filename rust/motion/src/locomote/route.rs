//! Steers a crawler along paths: to a target that may move, or away from one.
//!
//! In each tick it finds its place on the path, plans again if it has strayed or the target has moved,
//! and heads along the next few waypoints. A map cannot know of everything in the way, so a crawler
//! that comes no nearer struggles: it goes off in another direction for a while, and then plans again.
//!
//! The work is done in the map's space, so that a map can move. A "radius" is that of the map's agent.

use super::crawl::{Crawler, Drive};
use super::steer::WanderSettings;
use crate::Transform;
use crate::base::math::{ramp, transport};
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::base::random::Random;
use crate::world::Tracking;
use crate::world::nav::{Path, Search, SurfaceMap, Waypoint, heading, is_climb};
use glam::Vec3;
use std::sync::{Arc, Weak};

/// Timers stop at this many seconds, so that they can always be saved.
const MAX_TIME: f32 = 1e6;
/// For the same reason, it flees by at most this many metres.
const MAX_ESCAPE: f32 = 1e6;

/// When a path is planned again.
struct ReplanTuning {
    /// When it is this far off its path, in radii.
    stray_distance: f32,
    /// When the target has moved this far, in radii, and by `target_move_fraction` too.
    target_move: f32,
    /// A fraction of the distance to the target.
    target_move_fraction: f32,
    /// The least seconds between plans.
    min_interval: f32,
    /// The seconds between plans once an escape has ended.
    cornered_interval: f32,
    /// Only about this many cells of a long path are worked out.
    max_cells: usize,
    /// It plans again when fewer than this many waypoints of those are left.
    min_waypoints: usize,
    /// An escape that is planned in parts ends at this many times its distance, so that the creature
    /// does not roam straight back within that.
    escape_margin: f32,
}

const REPLAN: ReplanTuning = ReplanTuning {
    stray_distance: 2.5,
    target_move: 1.0,
    target_move_fraction: 0.12,
    min_interval: 0.25,
    cornered_interval: 1.0,
    max_cells: 200,
    min_waypoints: 12,
    escape_margin: 1.2,
};

/// How a path is followed.
struct FollowTuning {
    /// The number of waypoints ahead among which it looks for its own place, and for a climb.
    search_window: usize,
    /// The number that it takes its heading from.
    heading_window: usize,
    /// What each unit between a waypoint's normal and its own up adds to their distance, in radii.
    normal_distance: f32,
    /// It is at the end of its path, or at a leap, within this distance, in radii.
    arrival_distance: f32,
    /// An animal leaps when both the leap and the rim are within this distance, in radii.
    rim_distance: f32,
    /// The end is measured to once the path there is at most twice the stopping distance and this, in radii.
    approach_distance: f32,
    /// With at most this many waypoints left, being straight over or under the end counts as being there.
    overhead_waypoints: usize,
    /// How far over or under it that may be, in radii.
    overhead_distance: f32,
    /// Seconds before the end in which it slows down.
    braking_time: f32,
    /// It brakes as if to stop this far past the end, so that it does get there, in radii.
    braking_overshoot: f32,
    /// Its turn rate for each radian off course, in 1/s.
    steering_gain: f32,
    /// The fraction of its speed that is left when it is a right angle or more off course.
    sideways_pace: f32,
    /// It has its full speed within this cosine of its course.
    full_pace_cosine: f32,
}

const FOLLOW: FollowTuning = FollowTuning {
    search_window: 6,
    heading_window: 4,
    normal_distance: 0.5,
    arrival_distance: 0.6,
    rim_distance: 1.6,
    approach_distance: 4.0,
    overhead_waypoints: 2,
    overhead_distance: 2.0,
    braking_time: 0.3,
    braking_overshoot: 0.5,
    steering_gain: 6.0,
    sideways_pace: 0.3,
    full_pace_cosine: 0.9,
};

/// When a crawler is stuck, and what it then does.
struct StruggleTuning {
    /// It is stuck when it has come no nearer in the time that this distance takes, in radii.
    stuck_distance: f32,
    /// Seconds that are added to that.
    stuck_time: f32,
    /// The time that a turn by this many radians takes is added too.
    stuck_turn: f32,
    /// How far the first struggle goes, in radii. Later ones go farther.
    distance: f32,
    /// The least angle between a struggle and the path, in radians.
    min_angle: f32,
    /// The greatest.
    max_angle: f32,
    /// After more than this many struggles in one place, it gives up.
    max_count: u32,
    /// It has left that place when it is this far away, in radii.
    place_size: f32,
}

const STRUGGLE: StruggleTuning = StruggleTuning {
    stuck_distance: 3.0,
    stuck_time: 0.5,
    stuck_turn: 1.0,
    distance: 2.0,
    min_angle: 1.0,
    max_angle: 2.6,
    max_count: 6,
    place_size: 6.0,
};

/// How an errand has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is as near to the target, or as far from it, as was asked.
    Arrived,
    /// There is no path there, or it is stuck for good.
    Failed,
}

/// Where to go.
#[derive(Clone, Copy)]
pub struct Errand<'a> {
    /// The map to plan in.
    pub map: &'a Arc<SurfaceMap>,
    /// The map's place in the world.
    pub frame: Transform,
    /// What to seek or flee, in world space.
    pub target: Vec3,
    /// How near to come, or how far to get, in metres.
    pub distance: f32,
    /// Whether to go away from the target.
    pub flees: bool,
    /// False if this tick has no time left for a search. It then goes on by the path that it has.
    pub may_plan: bool,
}

/// All that a path follows from, besides the map. It is in the map's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PathRequest {
    /// Where the creature is.
    pub from: Vec3,
    /// The normal of its ground.
    pub up: Vec3,
    /// What it seeks or flees.
    pub target: Vec3,
    /// How far to get from the target, if it is fled.
    pub escape: Option<f32>,
}

/// How far along its route a creature is. A snapshot holds this and not the path, which can be long.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// What the path was planned from, if there is one.
    pub(super) request: Option<PathRequest>,
    /// False once a leap or a struggle has taken it off the path.
    pub(super) is_on_path: bool,
    /// The index of the waypoint that it is at.
    pub(super) waypoint: usize,
    /// Seconds since the path was planned.
    pub(super) path_age: f32,
    /// Seconds since it last came nearer.
    pub(super) stalled_time: f32,
    /// The seconds left of a struggle.
    pub(super) struggle_time: f32,
    /// The direction of that struggle, in the creature's axes.
    pub(super) struggle_direction: Vec3,
    /// How many struggles there have been.
    pub(super) struggles: u32,
    /// Where they were, in the map's space.
    pub(super) stuck_at: Vec3,
    /// How the errand ended, if it has.
    pub(super) outcome: Option<Outcome>,
}

/// A path, and a creature's progress along it.
#[derive(Clone, Debug, Default)]
pub struct Route {
    path: Path,
    /// The map that the path was found in. `None` until it has been.
    map: Option<Weak<SurfaceMap>>,
    /// The ticks for which it has needed a new path, and has not been let plan.
    waited_ticks: u32,
    progress: Progress,
}

impl Route {
    /// One that goes on from a snapshot. It finds the same path again when it next steers.
    pub fn resumed(progress: Progress) -> Self {
        Self { progress, ..Self::default() }
    }

    /// What a snapshot needs to resume it.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Drives `crawler` for the next `delta` seconds. Returns the errand's outcome when that is new.
    pub fn steer(
        &mut self,
        crawler: &mut Crawler<impl Tracking>,
        (errand, settings): (&Errand, &WanderSettings),
        search: &mut Search,
        delta: f32,
    ) -> Option<Outcome> {
        if self.map.is_none() {
            self.find_path(errand.map, search);
        }
        let Some(normal) = crawler.surface_normal() else {
            self.progress.is_on_path = false;
            crawler.drive(Drive::default());
            return None;
        };
        if crawler.gathering().is_some() {
            return None;
        }
        crawler.follows_path = true;
        self.progress.advance_timers(delta);
        if self.progress.struggle_time > 0.0 {
            let velocity = self.progress.struggle_direction * settings.speed;
            crawler.drive(Drive { velocity, turn_rate: 0.0 });
            return None;
        }

        let radius = errand.map.graph.radius;
        let root = errand.frame.inverse() * crawler.pose();
        let now = PathRequest {
            from: root.position,
            up: errand.frame.rotation.conjugate() * normal,
            target: errand.frame.local_point(errand.target),
            escape: errand.flees.then_some(errand.distance.min(MAX_ESCAPE)),
        };
        let distance_from_path = self.advance_waypoint(&now, radius);
        if errand.flees
            && self.path.is_cut_short
            && now.from.distance(now.target) >= REPLAN.escape_margin * errand.distance
        {
            self.path.is_cut_short = false;
            return self.finish(crawler, Outcome::Arrived);
        }
        let needs_plan = self.needs_plan(errand.map, &now, distance_from_path);
        self.waited_ticks = if needs_plan && !errand.may_plan { self.waited_ticks + 1 } else { 0 };
        if needs_plan && errand.may_plan {
            self.plan(errand.map, now, search);
        } else if self.progress.active_request().is_none() {
            crawler.drive(Drive::default());
            return None;
        }

        let walk = until_leap(self.waypoints_ahead());
        let Some(end) = walk.last() else { return self.finish(crawler, Outcome::Failed) };
        let stopping_distance = crawler.stopping_distance(settings.speed);
        let distance_left = self.distance_left(end, walk.len(), stopping_distance, errand, &now);
        // An animal's root stays back from a rim, to keep its forefeet on the ground.
        let is_at_rim = end.leap.is_some()
            && distance_left < FOLLOW.rim_distance * radius
            && crawler.distance_to_rim().is_some_and(|it| it < FOLLOW.rim_distance * radius);
        if is_at_rim || self.is_at_end(end, walk.len(), distance_left, &now, radius) {
            if let Some(leap) = end.leap {
                let landing = self.waypoints_ahead().get(walk.len());
                let landing = landing.map(|landing| errand.frame.point(landing.point));
                crawler.leap(errand.frame.rotation * leap, landing);
                return None;
            }
            let outcome = if self.path.is_complete { Outcome::Arrived } else { Outcome::Failed };
            return self.finish(crawler, outcome);
        }
        if self.progress.struggles > STRUGGLE.max_count {
            return self.finish(crawler, Outcome::Failed);
        }

        let next = |count: usize| walk.iter().take(count).copied();
        let along_path = heading(next(FOLLOW.heading_window), now.from, now.up, radius);
        let direction = root.rotation.conjugate() * transport(along_path, now.up, root.up());
        crawler.climbs = is_climb(next(FOLLOW.search_window), now.from, now.up, radius);
        let braking_distance = FOLLOW.braking_time * settings.speed;
        let overshoot = FOLLOW.braking_overshoot * radius;
        let pace = ramp(-overshoot, braking_distance, distance_left)
            .min(crawler.pace_to_stop_in(distance_left + 0.2 * overshoot, settings.speed));
        crawler.drive(go(direction, pace, settings));
        self.progress.outcome = None;
        self.progress.struggle_if_stuck(now.from, direction, radius, settings);
        None
    }

    /// The ticks for which [`Errand::may_plan`] has kept it from a path that it needs.
    pub fn waited_ticks(&self) -> u32 {
        self.waited_ticks
    }

    /// Makes [`Self::steer`] return the errand's outcome again, if it still holds.
    pub fn forget_outcome(&mut self) {
        self.progress.outcome = None;
    }

    /// Whether it is on its way somewhere.
    pub fn is_under_way(&self) -> bool {
        self.progress.is_on_path && self.progress.outcome.is_none()
    }

    /// What is left of its path.
    fn waypoints_ahead(&self) -> &[Waypoint] {
        self.path.waypoints.get(self.progress.waypoint..).unwrap_or_default()
    }

    /// Moves on to the nearest of the next waypoints, and returns its distance.
    fn advance_waypoint(&mut self, now: &PathRequest, radius: f32) -> f32 {
        let ahead = self.waypoints_ahead();
        let candidates = until_leap(&ahead[..ahead.len().min(FOLLOW.search_window)]);
        // The normals tell the two sides of a thin wall apart.
        let distance_to = |waypoint: &Waypoint| {
            waypoint.point.distance(now.from)
                + FOLLOW.normal_distance * radius * waypoint.normal.distance(now.up)
        };
        let distances = candidates.iter().map(distance_to).enumerate();
        let (nearest, distance) =
            distances.min_by(|(_, a), (_, b)| a.total_cmp(b)).unwrap_or_default();
        if nearest > 0 {
            self.progress.waypoint += nearest;
            self.progress.stalled_time = 0.0;
        }
        distance
    }

    fn needs_plan(
        &self,
        map: &Arc<SurfaceMap>,
        now: &PathRequest,
        distance_from_path: f32,
    ) -> bool {
        let Some(planned) = self.progress.active_request() else { return true };
        let radius = map.graph.radius;
        let flees = now.escape.is_some();
        let max_target_move = (REPLAN.target_move * radius)
            .max(REPLAN.target_move_fraction * now.from.distance(now.target));
        let has_changed = planned.target.distance(now.target) > max_target_move
            || planned.escape.is_some() != flees
            || self.map.as_ref().is_none_or(|last| last.as_ptr() != Arc::as_ptr(map));
        let has_strayed = distance_from_path > REPLAN.stray_distance * radius;
        let age = self.progress.path_age;
        let is_cornered =
            flees && self.progress.outcome.is_some() && age > REPLAN.cornered_interval;
        let is_running_out =
            self.path.is_cut_short && self.waypoints_ahead().len() < REPLAN.min_waypoints;
        age > REPLAN.min_interval && (has_changed || has_strayed || is_cornered || is_running_out)
    }

    fn plan(&mut self, map: &Arc<SurfaceMap>, request: PathRequest, search: &mut Search) {
        let progress = &mut self.progress;
        // One that has given up tries once more for a target that has moved.
        if let Some(last) = progress.active_request()
            && last.target.distance(request.target) > map.graph.radius
        {
            progress.struggles = progress.struggles.min(STRUGGLE.max_count);
        }
        progress.request = Some(request);
        progress.is_on_path = true;
        progress.waypoint = 0;
        progress.path_age = 0.0;
        self.find_path(map, search);
    }

    fn find_path(&mut self, map: &Arc<SurfaceMap>, search: &mut Search) {
        let Some(PathRequest { from, up, target, escape }) = self.progress.request else { return };
        let path = match escape {
            Some(distance) => search.escape(map, from, up, target, distance),
            None => search.first_part(map, from, up, target, REPLAN.max_cells),
        };
        self.path = path.unwrap_or_default();
        self.map = Some(Arc::downgrade(map));
    }

    /// How much nearer it has to come to `end`, the last of `waypoint_count` waypoints, in metres.
    /// Infinite while that is far off along the path, however near it is in a straight line.
    fn distance_left(
        &self,
        end: &Waypoint,
        waypoint_count: usize,
        stopping_distance: f32,
        errand: &Errand,
        now: &PathRequest,
    ) -> f32 {
        let graph = &errand.map.graph;
        let stops_short = !errand.flees && end.leap.is_none() && self.path.is_complete;
        let slack =
            if stops_short { errand.distance - end.point.distance(now.target) } else { 0.0 };
        let stop_distance = slack.max(FOLLOW.arrival_distance * graph.radius);
        let path_length = waypoint_count as f32 * graph.cell;
        let approach = 2.0 * (stop_distance + stopping_distance);
        if path_length < approach + FOLLOW.approach_distance * graph.radius {
            end.point.distance(now.from) - stop_distance
        } else {
            f32::INFINITY
        }
    }

    fn is_at_end(
        &self,
        end: &Waypoint,
        waypoint_count: usize,
        distance_left: f32,
        now: &PathRequest,
        radius: f32,
    ) -> bool {
        let along_ground = (end.point - now.from).reject_from_normalized(now.up);
        let is_overhead = waypoint_count <= FOLLOW.overhead_waypoints
            && along_ground.length() < FOLLOW.arrival_distance * radius
            && distance_left < FOLLOW.overhead_distance * radius;
        // Once there, it does not set off again for a small gap.
        let stays = self.progress.outcome == Some(Outcome::Arrived) && distance_left < radius;
        distance_left <= 0.0 || is_overhead || stays
    }

    /// Stops the crawler. Returns `outcome` if it is new.
    fn finish(
        &mut self,
        crawler: &mut Crawler<impl Tracking>,
        outcome: Outcome,
    ) -> Option<Outcome> {
        crawler.drive(Drive::default());
        self.progress.stalled_time = 0.0;
        // The end of a path that is out of date or cut short says nothing of the errand.
        let is_at_cut = self.path.is_cut_short && self.progress.struggles <= STRUGGLE.max_count;
        if self.waited_ticks > 0 || is_at_cut {
            return None;
        }
        let is_new = self.progress.outcome != Some(outcome);
        self.progress.outcome = Some(outcome);
        is_new.then_some(outcome)
    }
}

impl Progress {
    /// What its path was planned from, while it is on that path.
    fn active_request(&self) -> Option<PathRequest> {
        if self.is_on_path { self.request } else { None }
    }

    fn advance_timers(&mut self, delta: f32) {
        self.path_age = (self.path_age + delta).min(MAX_TIME);
        self.stalled_time = (self.stalled_time + delta).min(MAX_TIME);
        self.struggle_time = (self.struggle_time - delta).max(0.0);
    }

    /// If it has come no nearer for too long, sends it off to each side of `direction` in turn.
    fn struggle_if_stuck(
        &mut self,
        position: Vec3,
        direction: Vec3,
        radius: f32,
        settings: &WanderSettings,
    ) {
        let time_per_radius = radius / settings.speed.max(1e-6);
        let time_limit = STRUGGLE.stuck_distance * time_per_radius
            + STRUGGLE.stuck_time
            + settings.turn_time(STRUGGLE.stuck_turn);
        let is_stuck = self.stalled_time > time_limit;
        if !is_stuck {
            return;
        }
        if position.distance(self.stuck_at) > STRUGGLE.place_size * radius {
            self.stuck_at = position;
            self.struggles = 0;
        }
        self.struggles += 1;
        // The seed comes from the state, so that a snapshot replays the same struggle.
        let seed = u64::from(position.x.to_bits() ^ self.struggles);
        let angle = Random(seed).between(STRUGGLE.min_angle, STRUGGLE.max_angle);
        let side = if self.struggles.is_multiple_of(2) { 1.0 } else { -1.0 };
        self.struggle_time = STRUGGLE.distance * time_per_radius * (self.struggles as f32).sqrt();
        self.struggle_direction = direction.rotate_y(side * angle);
        self.is_on_path = false;
        self.stalled_time = -self.struggle_time;
    }
}

impl Plausible for PathRequest {
    fn is_plausible(&self) -> bool {
        plausible!(self.from, Unit(self.up), self.target, self.escape)
    }
}

impl Plausible for Progress {
    fn is_plausible(&self) -> bool {
        plausible!(
            self.request,
            self.path_age,
            self.stalled_time,
            self.struggle_time,
            self.stuck_at
        ) && self.struggles <= STRUGGLE.max_count + 1
            && self.struggle_direction.length() < 2.0
    }
}

/// The waypoints that can be walked: up to the first that is leapt from, and including it.
fn until_leap(waypoints: &[Waypoint]) -> &[Waypoint] {
    match waypoints.iter().position(|waypoint| waypoint.leap.is_some()) {
        Some(leap) => &waypoints[..=leap],
        None => waypoints,
    }
}

/// The drive that goes along `direction`, a unit vector in the creature's axes, while it turns to face
/// that. `pace` is a fraction of full speed.
#[inline]
pub fn go(direction: Vec3, pace: f32, settings: &WanderSettings) -> Drive {
    // This stands in for the angle to the left, with no library call: the sine ahead, and 1 to 2 behind.
    let is_ahead = direction.z < 0.0;
    let bearing = if is_ahead { -direction.x } else { -(1.0 + direction.z).copysign(direction.x) };
    let alignment = ramp(0.0, -FOLLOW.full_pace_cosine, direction.z);
    let pace = pace * (FOLLOW.sideways_pace + (1.0 - FOLLOW.sideways_pace) * alignment);
    Drive {
        velocity: direction * (pace * settings.speed),
        turn_rate: settings.limit_turn_rate(FOLLOW.steering_gain * bearing),
    }
}
