//! Takes an animal round something narrow, such as a tree.
//!
//! Rays side by side along its course find the nearest lane that its body fits through. It drifts across
//! to that and keeps its heading, which is its driver's. All is in world space.

use super::footprint::Footprint;
use super::momentum::Momentum;
use super::walls::Walls;
use crate::base::plausible::{Plausible, plausible};
use crate::locomote::crawl::upright::UprightProber;
use crate::{Transform, World};
use glam::Vec3;

struct Tuning {
    /// The farthest that it goes aside, in h.
    max_offset: f32,
    /// The gap between two rays, in half widths of the body.
    ray_spacing: f32,
    /// How far past the obstacle a lane must be open, in the same unit.
    lane_depth: f32,
    /// How far behind the obstacle's face the ray across a lane is, in the same unit.
    crossing_depth: f32,
    /// How far from the middle of its lane the body still fits, in the same unit.
    slack: f32,
    /// How often it looks for a lane, in √(h/g).
    survey_interval: f32,
    /// It means to be in its lane after this fraction of the way there.
    early: f32,
    /// The shortest time that it allows for getting there, in √(h/g).
    min_time: f32,
    /// The fastest that it goes sideways, as a fraction of the speed that it is driven at.
    max_drift_fraction: f32,
    /// The same in √(g·h).
    max_drift: f32,
}

const TUNING: Tuning = Tuning {
    max_offset: 1.2,
    ray_spacing: 0.55,
    lane_depth: 3.0,
    crossing_depth: 0.1,
    slack: 0.4,
    survey_interval: 0.7,
    early: 0.6,
    min_time: 1.0,
    max_drift_fraction: 0.6,
    max_drift: 0.35,
};

/// The rays on each side of a lane's middle.
const LANE_RAYS: i32 = 3;
/// The most lanes on each side of its course.
const MAX_LANES: i32 = 16;
const RAY_COUNT: usize = 2 * (MAX_LANES + LANE_RAYS) as usize + 1;

/// A way round an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lane {
    /// A point of the obstacle.
    pub obstacle: Vec3,
    /// Where the root passes that.
    pub abreast: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Detour {
    pub lane: Option<Lane>,
    /// Seconds until it looks for a lane again.
    pub wait: f32,
}

impl Detour {
    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        if let Some(lane) = &mut self.lane {
            lane.obstacle = movement.point(lane.obstacle);
            lane.abreast = movement.point(lane.abreast);
        }
    }

    /// Advances by one tick, and returns the obstacle to look for a lane past, if that is due. `in_the_way`
    /// is a point of what will stop the body, and `direction` is the level one that it is driven in.
    pub fn due_obstacle(
        &mut self,
        in_the_way: Option<Vec3>,
        body: &Footprint,
        direction: Vec3,
        momentum: &Momentum,
        delta: f32,
    ) -> Option<Vec3> {
        let is_ahead = |point: Vec3| (point - body.root).dot(direction) > 0.0;
        self.lane = self.lane.filter(|lane| is_ahead(lane.obstacle));
        self.wait = (self.wait - delta).max(0.0);
        let obstacle = in_the_way.or(self.lane.map(|lane| lane.obstacle))?;
        if self.wait > 0.0 || !is_ahead(obstacle) {
            return None;
        }
        self.wait = TUNING.survey_interval * momentum.time_unit();
        Some(obstacle)
    }
}

impl Lane {
    /// The open lane past `obstacle` that is nearest to a level `direction`, if there is one.
    pub fn find(
        obstacle: Vec3,
        body: &Footprint,
        direction: Vec3,
        walls: &Walls,
        terrain: &mut UprightProber<impl World>,
    ) -> Option<Self> {
        let half_width = body.shape.half_width;
        let spacing = TUNING.ray_spacing * half_width;
        let right = direction.cross(body.up);
        let distance = (obstacle - body.root).dot(direction);
        let length = distance + TUNING.lane_depth * half_width;
        let start = body.root + body.up * body.height_of(obstacle);
        let point_at = |ray: i32, ahead: f32| {
            start + body.along_ground(right * (ray as f32 * spacing) + direction * ahead)
        };
        let mut is_clear = |from: Vec3, to: Vec3| {
            terrain.prober.cast(from, to).is_none_or(|hit| terrain.is_walkable(&hit))
        };
        let mut known_rays = [None; RAY_COUNT];
        let mut is_open = |&middle: &i32| {
            let is_in_lane = |point: Vec3| {
                let offset = point - point_at(middle, 0.0);
                (0.0..length).contains(&offset.dot(direction))
                    && offset.dot(right).abs() < half_width
            };
            let [first, last] = [middle - LANE_RAYS, middle + LANE_RAYS];
            let behind_face = distance + TUNING.crossing_depth * half_width;
            !is_in_lane(obstacle)
                && !walls.known.iter().any(|wall| is_in_lane(wall.point))
                && (first..=last).all(|ray| {
                    let known = &mut known_rays[(ray + MAX_LANES + LANE_RAYS) as usize];
                    *known.get_or_insert_with(|| is_clear(point_at(ray, 0.0), point_at(ray, length)))
                })
                // A picket may stand between two rays, and a wall between the body and the lane.
                && is_clear(point_at(first, behind_face), point_at(last, behind_face))
                && is_clear(start, point_at(middle + LANE_RAYS * middle.signum(), 0.0))
        };
        let count = ((TUNING.max_offset * body.shape.hip_height / spacing) as i32).min(MAX_LANES);
        let away = if (obstacle - body.root).dot(right) > 0.0 { -1 } else { 1 };
        let mut lanes = (0..=count).flat_map(|lane| [away * lane, -away * lane]).skip(1);
        let middle = lanes.find(&mut is_open)?;
        Some(Self { obstacle, abreast: point_at(middle, distance) })
    }

    /// A level velocity that is like the `wanted` one, and has the body in the lane in time.
    pub fn steer(&self, body: &Footprint, wanted: Vec3, momentum: &Momentum) -> Vec3 {
        let (direction, speed) = wanted.normalize_and_length();
        let offset = body.level(self.abreast - body.root);
        let (sideways, aside) = offset.reject_from_normalized(direction).normalize_and_length();
        let gap = (offset.dot(direction) - body.reach(direction)).max(0.0);
        let max_drift =
            (TUNING.max_drift_fraction * speed).min(TUNING.max_drift * momentum.speed_unit());
        let time = (TUNING.early * gap / speed).max(TUNING.min_time * momentum.time_unit());
        let slack = TUNING.slack * body.shape.half_width;
        // If it cannot get across in time, it slows down.
        let onward = speed.min(max_drift * (gap + slack) / (aside - slack).max(1e-6));
        let drift = (aside / time).min(max_drift);
        (direction * onward + sideways * drift).clamp_length_max(speed)
    }
}

impl Plausible for Detour {
    fn is_plausible(&self) -> bool {
        plausible!(self.wait)
            && self.lane.is_none_or(|lane| plausible!(lane.obstacle, lane.abreast))
    }
}
