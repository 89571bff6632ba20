//! Moves a creature that stays upright: up steps and gentle slopes, along walls, and not off ledges.
//!
//! It needs no ball, since its legs do the climbing. Lengths are in ride heights.

use super::Crawler;
use super::limits::{Limits, climbable};
use super::rolling::{Ball, QUIET_INTERVAL};
use super::senses::Senses;
use crate::base::math::{approach, renormalize, rotation_by, turn_between};
use crate::world::Tracking;
use crate::{Hit, World};
use glam::Vec3;

/// The longest move between two looks at the ground, and the most of them in a tick.
const STEPS: (f32, f32) = (0.5, 128.0);
/// How far down it steps. It steps up by one ride height.
const DROP: f32 = 1.3;
/// Half the width of the body, and how far its front reaches up over its centre.
const BREADTH: f32 = 0.45;
const CHEST: f32 = 1.2;
/// Where it looks for ground beyond a crack, or beyond a steep face that goes down.
const BEYOND: [f32; 2] = [0.6, 1.4];
/// Seconds in which it closes half the gap to a new level, and half its lean.
const HALF_LIFE: f32 = 0.05;
/// How far it goes between looks for obstacles, while it sees none.
const COAST: f32 = 0.12;

/// One tick's view of the world.
struct Scout<'a, 'b, W> {
    limits: &'a Limits,
    up: Vec3,
    /// The ride height, in metres.
    height: f32,
    senses: &'a mut Senses<'b, W>,
}

impl<W: World> Scout<'_, '_, W> {
    /// The ground within a step of a point at the level of the feet.
    fn ground(&mut self, near: Vec3) -> Option<Hit> {
        self.senses.cast(near + self.up * self.height, near - self.up * (DROP * self.height))
    }

    fn is_walkable(&mut self, hit: &Hit) -> bool {
        self.limits.allows(hit.normal, hit.surface, self.senses)
    }

    /// The ground for a root that goes to `root` along `way`, or `None` if it may not go there.
    fn footing(&mut self, root: Vec3, way: Vec3) -> Option<Hit> {
        let found = self.ground(root);
        match found {
            Some(hit) if !climbable(hit.surface, self.senses) => return None,
            Some(hit) if self.limits.allows_slope(hit.normal) || hit.normal.dot(way) <= 0.0 => {
                return found;
            }
            _ => {}
        }
        let beyond = BEYOND.into_iter().find_map(|ahead| {
            self.ground(root + way * (ahead * self.height)).filter(|hit| self.is_walkable(hit))
        })?;
        Some(found.unwrap_or(Hit { point: root, normal: self.up, ..beyond }))
    }

    /// Whether a hit is on more than the riser of a step or the side of a stone.
    fn is_obstacle(&mut self, hit: &Hit) -> bool {
        if self.is_walkable(hit) {
            return false;
        }
        let aside =
            hit.normal.reject_from_normalized(self.up).normalize_or_zero() * (0.15 * self.height);
        let Some(base) = self.ground(hit.point + aside - self.up * (0.9 * self.height)) else {
            return true;
        };
        let over = base.point + self.up * (1.05 * self.height);
        let is_low =
            self.senses.cast(over, over - 4.0 * aside).is_none_or(|it| self.is_walkable(&it));
        !(is_low && (over - hit.point).dot(self.up) > 0.0 && climbable(hit.surface, self.senses))
    }

    /// The level normal of what stops a body at `centre` from going `length` along `way`.
    fn obstacle(&mut self, centre: Vec3, way: Vec3, front: f32, length: f32) -> Option<Vec3> {
        let (ahead, side) = (way * (front + length), self.up.cross(way) * (BREADTH * self.height));
        let flank = way * (0.5 * BREADTH * self.height + length);
        let feelers = [ahead, flank + side, flank - side, ahead + self.up * (CHEST * self.height)];
        feelers.into_iter().find_map(|feeler| {
            let hit = self.senses.cast(centre, centre + feeler)?;
            let away = hit.normal.reject_from_normalized(self.up).try_normalize().unwrap_or(-way);
            (away.dot(way) < -1e-3 && self.is_obstacle(&hit)).then_some(away)
        })
    }
}

impl<T: Tracking> Crawler<T> {
    /// Covers `travel`, given in world space. Returns false if the ground is lost.
    pub(super) fn tread(
        &mut self,
        ball: &mut Ball,
        travel: Vec3,
        (limits, up): (&Limits, Vec3),
        delta: f32,
        senses: &mut Senses<impl World>,
    ) -> bool {
        let (height, skin) = (senses.settings.ride_height, senses.skin);
        self.surroundings.patches.clear();
        if self.pose.up() != up {
            let righting = turn_between(self.pose.up(), up) * approach(HALF_LIFE, delta);
            self.pose.rotation = renormalize(rotation_by(righting) * self.pose.rotation);
        }
        let (way, distance) = travel.reject_from_normalized(up).normalize_and_length();
        let distance = distance.min(STEPS.1 * STEPS.0 * height);
        let (start, steps) = (self.pose.position, (distance / (STEPS.0 * height)).ceil().max(1.0));
        let is_moving = distance > 1e-3 * skin;
        ball.waited += delta;
        if is_moving || ball.waited >= QUIET_INTERVAL {
            let scout = &mut Scout { limits, up, height, senses };
            let way = if is_moving { way } else { Vec3::ZERO };
            if !(0..steps as u32)
                .all(|_| self.pace(ball, way * (distance / steps), delta / steps, scout))
            {
                return false;
            }
        }
        self.blocked = self.pose.position.distance(start) < 0.5 * distance && distance > skin;
        ball.centre = self.pose.position + up * ball.radius;
        true
    }

    /// One sub-step, along a level `step`.
    fn pace(
        &mut self,
        ball: &mut Ball,
        step: Vec3,
        delta: f32,
        scout: &mut Scout<impl World>,
    ) -> bool {
        let (up, root) = (scout.up, self.pose.position);
        let step = self.steer_clear(ball, step, scout);
        // It keeps its bearing and its speed, and goes up or down with the ground.
        let sloped = |step: Vec3| {
            (step - up * (step.dot(ball.normal) / up.dot(ball.normal).max(0.2))).normalize_or_zero()
                * step.length()
        };
        // At a ledge it veers along the rim, and failing that stays where it is.
        let veered = up.cross(step);
        let tries = [step, 0.5 * (step + veered), 0.5 * (step - veered)];
        let mut tries = tries.into_iter().filter(|_| step != Vec3::ZERO);
        let onward = tries.find_map(|step| {
            let to = root + sloped(step);
            Some((to, scout.footing(to, step.normalize_or_zero())?))
        });
        let stands = || {
            let (x, y) = up.any_orthonormal_pair();
            let spots =
                [Vec3::ZERO, x, -x, y, -y].map(|aside| root + aside * (BEYOND[0] * scout.height));
            let hit = spots.into_iter().find_map(|spot| Some((spot, scout.ground(spot)?)));
            hit.map(|(spot, hit)| {
                (root, Hit { point: if spot == root { hit.point } else { root }, ..hit })
            })
        };
        let Some((to, ground)) = onward.or_else(stands) else { return false };
        let gap = (ground.point - to).dot(up);
        let is_settled = gap.abs() < scout.senses.skin;
        let lag = if is_settled {
            0.0
        } else {
            (gap * (1.0 - approach(HALF_LIFE, delta))).min(0.5 * scout.height)
        };
        self.pose.position = to + up * (gap - lag);
        ball.normal = if scout.limits.allows_slope(ground.normal) { ground.normal } else { up };
        ball.waited = if is_settled { 0.0 } else { QUIET_INTERVAL };
        if ground.surface != self.carrier.surface() {
            self.carrier = T::new(ground.surface, scout.senses.world);
        }
        true
    }

    /// Turns a step along what is in its way, or stops it in a corner.
    fn steer_clear(&self, ball: &mut Ball, step: Vec3, scout: &mut Scout<impl World>) -> Vec3 {
        let (settings, height) = (scout.senses.settings, scout.height);
        ball.coasted += step.length();
        let coast = if settings.probe_interval > 0.0 { STEPS.0 } else { COAST };
        if step == Vec3::ZERO || ball.coasted < coast * height {
            return step;
        }
        let centre = self.pose.position + scout.up * height;
        let mut meet = |step: Vec3| {
            let (way, length) = step.normalize_and_length();
            // A long body reaches farther ahead than it does to the side.
            let lengthwise = way.dot(self.pose.rotation * Vec3::Z).powi(2);
            let front = BREADTH * height
                + (settings.corner_radius - BREADTH * height).max(0.0) * lengthwise;
            scout.obstacle(centre, way, front, length)
        };
        let Some(away) = meet(step) else {
            ball.coasted = 0.0;
            return step;
        };
        ball.coasted = ball.coasted.min(STEPS.0 * height);
        let along = step.reject_from_normalized(away);
        if along.length() > 0.1 * step.length() && meet(along).is_none() {
            along
        } else {
            Vec3::ZERO
        }
    }
}
