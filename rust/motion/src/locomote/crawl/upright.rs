//! Moves a creature that stays upright: up steps and gentle slopes, along walls, and not off ledges.
//!
//! Its legs do the climbing, so it rolls no ball and keeps no patches. Rays down find the ground,
//! and level rays find obstacles, in world space. The [`Ball`] only holds the ground's normal and
//! the distance and time since the last probe.

use super::Crawler;
use super::ball::{Ball, IDLE_PROBE_INTERVAL};
use super::limits::TerrainLimits;
use super::prober::Prober;
use crate::base::math::{approach, renormalize, rotation_by, scaled_axis_between};
use crate::world::Tracking;
use crate::{Hit, World};
use glam::Vec3;

/// Lengths are in ride heights.
struct Tuning {
    /// The longest move between two probes of the ground.
    max_step_length: f32,
    /// The most of those in a tick.
    max_steps: f32,
    /// How far down it steps. It steps up by one ride height.
    max_drop: f32,
    /// Half the width of the body.
    half_width: f32,
    /// How far the body's front reaches up over its centre.
    chest_height: f32,
    /// How far away it first looks for ground beyond a crack, or beyond a steep face that goes down.
    near_gap_distance: f32,
    /// How far away it looks next.
    far_gap_distance: f32,
    /// How far in front of a riser the ground at its foot is probed.
    riser_offset: f32,
    /// How far below the hit on a riser that probe is centred.
    riser_depth: f32,
    /// A riser is low if it is clear at this height over its foot.
    max_riser_height: f32,
    /// The length of the ray that checks that, in riser offsets.
    riser_ray_factor: f32,
    /// Seconds in which it closes half the gap to a new level, and half its lean.
    half_life: f32,
    /// The same for a tilt toward its ground.
    tilt_half_life: f32,
    /// The most that the root lags below ground that has risen.
    max_height_lag: f32,
    /// A step follows no slope with a smaller cosine than this.
    min_slope_cosine: f32,
    /// How far it goes between probes for obstacles, while it sees none.
    obstacle_probe_spacing: f32,
    /// It stops at a wall if less than this fraction of its step goes along that.
    min_slide_fraction: f32,
}

const TUNING: Tuning = Tuning {
    max_step_length: 0.5,
    max_steps: 128.0,
    max_drop: 1.3,
    half_width: 0.45,
    chest_height: 1.2,
    near_gap_distance: 0.6,
    far_gap_distance: 1.4,
    riser_offset: 0.15,
    riser_depth: 0.9,
    max_riser_height: 1.05,
    riser_ray_factor: 4.0,
    half_life: 0.05,
    tilt_half_life: 0.1,
    max_height_lag: 0.5,
    min_slope_cosine: 0.2,
    obstacle_probe_spacing: 0.12,
    min_slide_fraction: 0.1,
};

/// Finds the ground and the obstacles of an upright creature, during one tick.
pub(super) struct UprightProber<'a, 'b, W> {
    pub limits: &'a TerrainLimits,
    pub up: Vec3,
    /// The ride height, in metres.
    pub height: f32,
    pub prober: &'a mut Prober<'b, W>,
}

impl<W: World> UprightProber<'_, '_, W> {
    /// The ground within a step up or down of a point at the level of the feet.
    pub fn ground_near(&mut self, point: Vec3) -> Option<Hit> {
        let above = point + self.up * self.height;
        let below = point - self.up * (TUNING.max_drop * self.height);
        self.prober.cast(above, below)
    }

    pub fn is_walkable(&mut self, hit: &Hit) -> bool {
        self.limits.allows(hit.normal, hit.surface, self.prober)
    }

    /// The ground for a root that arrives at `root` along `direction`, or `None` if it may not go
    /// there.
    pub fn ground_to_enter(&mut self, root: Vec3, direction: Vec3) -> Option<Hit> {
        let below = self.ground_near(root);
        if let Some(hit) = below {
            if !self.prober.is_climbable(hit.surface) {
                return None;
            }
            if self.limits.allows_slope(hit.normal) || hit.normal.dot(direction) <= 0.0 {
                return below;
            }
        }
        // This is a crack or a steep way down, which it crosses only if there is ground beyond.
        for distance in [TUNING.near_gap_distance, TUNING.far_gap_distance] {
            if let Some(beyond) = self.ground_near(root + direction * (distance * self.height))
                && self.is_walkable(&beyond)
            {
                return Some(below.unwrap_or(Hit { point: root, normal: self.up, ..beyond }));
            }
        }
        None
    }

    /// Where a level `step` from `root` ends on a slope with this normal, and the ground there. At
    /// a ledge it veers along the rim. Returns `None` if it cannot move.
    fn find_step(&mut self, root: Vec3, step: Vec3, normal: Vec3) -> Option<(Vec3, Hit)> {
        if step == Vec3::ZERO {
            return None;
        }
        let up = self.up;
        let side = up.cross(step);
        for step in [step, 0.5 * (step + side), 0.5 * (step - side)] {
            // It keeps its bearing and its speed, and goes up or down with the ground.
            let drop = step.dot(normal) / up.dot(normal).max(TUNING.min_slope_cosine);
            let end = root + (step - up * drop).normalize_or_zero() * step.length();
            if let Some(ground) = self.ground_to_enter(end, step.normalize_or_zero()) {
                return Some((end, ground));
            }
        }
        None
    }

    /// The ground for a root that stays where it is. Over a crack, the ground around it holds it at
    /// its present level.
    fn ground_to_stand_on(&mut self, root: Vec3) -> Option<Hit> {
        let (x, y) = self.up.any_orthonormal_pair();
        for side in [Vec3::ZERO, x, -x, y, -y] {
            let spot = root + side * (TUNING.near_gap_distance * self.height);
            if let Some(hit) = self.ground_near(spot) {
                let point = if spot == root { hit.point } else { root };
                return Some(Hit { point, ..hit });
            }
        }
        None
    }

    /// Whether a hit is on more than the riser of a step or the side of a stone.
    pub fn is_obstacle(&mut self, hit: &Hit) -> bool {
        if self.is_walkable(hit) {
            return false;
        }
        let outward = hit.normal.reject_from_normalized(self.up).normalize_or_zero();
        let offset = outward * (TUNING.riser_offset * self.height);
        let near_foot = hit.point + offset - self.up * (TUNING.riser_depth * self.height);
        let Some(foot) = self.ground_near(near_foot) else { return true };
        let above = foot.point + self.up * (TUNING.max_riser_height * self.height);
        let upper_hit = self.prober.cast(above, above - TUNING.riser_ray_factor * offset);
        let is_low = upper_hit.is_none_or(|upper_hit| self.is_walkable(&upper_hit))
            && (above - hit.point).dot(self.up) > 0.0;
        !(is_low && self.prober.is_climbable(hit.surface))
    }

    /// The level normal of what stops a body at `centre` from taking `step`. `length_axis` is the
    /// body's own Z.
    fn obstacle_normal(&mut self, centre: Vec3, length_axis: Vec3, step: Vec3) -> Option<Vec3> {
        let (direction, length) = step.normalize_and_length();
        let half_width = TUNING.half_width * self.height;
        // A long body reaches farther ahead than it does to the side.
        let overhang = (self.prober.settings.corner_radius - half_width).max(0.0);
        let reach = half_width + overhang * direction.dot(length_axis).powi(2);

        let front = direction * (reach + length);
        let chest = front + self.up * (TUNING.chest_height * self.height);
        let flank = direction * (0.5 * TUNING.half_width * self.height + length);
        let side = self.up.cross(direction) * half_width;
        for ray in [front, flank + side, flank - side, chest] {
            let Some(hit) = self.prober.cast(centre, centre + ray) else { continue };
            let level_normal = hit.normal.reject_from_normalized(self.up);
            let normal = level_normal.try_normalize().unwrap_or(-direction);
            if normal.dot(direction) < -1e-3 && self.is_obstacle(&hit) {
                return Some(normal);
            }
        }
        None
    }
}

impl<T: Tracking> Crawler<T> {
    /// Covers `travel`, given in world space. Returns false if the ground is lost.
    pub(super) fn walk_upright(
        &mut self,
        ball: &mut Ball,
        travel: Vec3,
        limits: &TerrainLimits,
        up: Vec3,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) -> bool {
        let height = prober.settings.ride_height;
        let skin = prober.skin;
        self.surroundings.patches.clear();
        let tilt = prober.settings.ground_tilt;
        let wanted_up = if tilt > 0.0 { up.lerp(ball.normal, tilt).normalize_or(up) } else { up };
        if self.pose.up() != wanted_up {
            let lean = scaled_axis_between(self.pose.up(), wanted_up);
            let half_life = if tilt > 0.0 { TUNING.tilt_half_life } else { TUNING.half_life };
            let righting = rotation_by(lean * approach(half_life, delta));
            self.pose.rotation = renormalize(righting * self.pose.rotation);
        }

        let start = self.pose.position;
        let (direction, distance) = travel.reject_from_normalized(up).normalize_and_length();
        let distance = distance.min(TUNING.max_steps * TUNING.max_step_length * height);
        let step_count = (distance / (TUNING.max_step_length * height)).ceil().max(1.0);
        let is_moving = distance > 1e-3 * skin;
        ball.time_since_probe += delta;
        if is_moving || ball.time_since_probe >= IDLE_PROBE_INTERVAL {
            let mut terrain = UprightProber { limits, up, height, prober };
            let step = if is_moving { direction * (distance / step_count) } else { Vec3::ZERO };
            for _ in 0..step_count as u32 {
                if !self.step_upright(ball, step, delta / step_count, &mut terrain) {
                    return false;
                }
            }
        }
        self.blocked = self.pose.position.distance(start) < 0.5 * distance && distance > skin;
        ball.centre = self.pose.position + up * ball.radius;
        true
    }

    /// One sub-step, along a level `step`. Returns false if the ground is lost.
    fn step_upright(
        &mut self,
        ball: &mut Ball,
        step: Vec3,
        delta: f32,
        terrain: &mut UprightProber<impl World>,
    ) -> bool {
        let up = terrain.up;
        let root = self.pose.position;
        // An animal has kept its whole body clear already.
        let step =
            if self.animal.is_some() { step } else { self.avoid_obstacles(ball, step, terrain) };
        let (end, ground) = if let Some(found) = terrain.find_step(root, step, ball.normal) {
            found
        } else if let Some(ground) = terrain.ground_to_stand_on(root) {
            (root, ground)
        } else {
            return false;
        };

        let gap = (ground.point - end).dot(up);
        let is_settled = gap.abs() < terrain.prober.skin;
        let lag = if is_settled {
            0.0
        } else {
            let remaining = gap * (1.0 - approach(TUNING.half_life, delta));
            remaining.min(TUNING.max_height_lag * terrain.height)
        };
        self.pose.position = end + up * (gap - lag);
        ball.normal = if terrain.limits.allows_slope(ground.normal) { ground.normal } else { up };
        // Until it has settled, the next probe is due at once.
        ball.time_since_probe = if is_settled { 0.0 } else { IDLE_PROBE_INTERVAL };
        if ground.surface != self.carrier.surface() {
            self.carrier = T::new(ground.surface, terrain.prober.world);
        }
        true
    }

    /// Slides a step along an obstacle, or stops it in a corner.
    fn avoid_obstacles(
        &self,
        ball: &mut Ball,
        step: Vec3,
        terrain: &mut UprightProber<impl World>,
    ) -> Vec3 {
        let height = terrain.height;
        ball.distance_since_probe += step.length();
        let is_coarse = terrain.prober.settings.probe_interval > 0.0;
        let spacing =
            if is_coarse { TUNING.max_step_length } else { TUNING.obstacle_probe_spacing };
        if step == Vec3::ZERO || ball.distance_since_probe < spacing * height {
            return step;
        }
        let centre = self.pose.position + terrain.up * height;
        let length_axis = self.pose.rotation * Vec3::Z;
        let Some(normal) = terrain.obstacle_normal(centre, length_axis, step) else {
            ball.distance_since_probe = 0.0;
            return step;
        };
        ball.distance_since_probe = ball.distance_since_probe.min(TUNING.max_step_length * height);
        let slide = step.reject_from_normalized(normal);
        let can_slide = slide.length() > TUNING.min_slide_fraction * step.length()
            && terrain.obstacle_normal(centre, length_axis, slide).is_none();
        if can_slide { slide } else { Vec3::ZERO }
    }
}
