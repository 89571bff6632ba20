//! Finds where the ground ends ahead of an animal, in time for it to stop with all of its feet down.
//!
//! A scout walks ahead over the ground, as far as it takes to stop, by the same rules as the root. Where it cannot
//! go on, bisection finds the rim and its direction. All is in world space.

use super::footprint::{Barrier, Footprint};
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::locomote::crawl::upright::UprightProber;
use crate::{Transform, World};
use glam::{Quat, Vec3};
use std::f32::consts::PI;

/// Lengths are in ride heights.
struct Tuning {
    /// The scout's step.
    step: f32,
    /// The most steps that it takes in a tick.
    max_steps: f32,
    /// It goes at least this many times as fast as the body.
    speed_ratio: f32,
    /// How many times an interval is halved.
    bisections: usize,
    /// The radius of the circle on which a rim's direction is found.
    circle: f32,
    /// The gap that toes keep from a rim.
    margin: f32,
    /// An animal that jumps by itself does so down a drop that is deeper than this.
    max_step_down: f32,
}

const TUNING: Tuning = Tuning {
    step: 0.8,
    max_steps: 32.0,
    speed_ratio: 3.0,
    bisections: 5,
    circle: 0.3,
    margin: 0.12,
    max_step_down: 0.85,
};

/// A line at which the ground ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rim {
    /// The farthest that a toe may go.
    pub point: Vec3,
    /// Level, and away from the ground.
    pub outward: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rims {
    pub known: Option<Rim>,
    /// Where the scout stands. With `None`, it starts from the root.
    pub scout: Option<Vec3>,
}

impl Rims {
    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        self.scout = self.scout.map(|scout| movement.point(scout));
        if let Some(rim) = &mut self.known {
            rim.point = movement.point(rim.point);
            rim.outward = (movement.rotation * rim.outward).normalize();
        }
    }

    /// Moves the scout on along a level `direction`, up to `range` beyond the feet. The body goes
    /// `travel` metres in this tick.
    pub fn scout(
        &mut self,
        body: &Footprint,
        direction: Vec3,
        range: f32,
        travel: f32,
        terrain: &mut UprightProber<impl World>,
    ) {
        let step = TUNING.step * terrain.height;
        let farthest = body.feet_reach(direction) + range;
        self.known.take_if(|rim| rim.point.distance(body.root) > 2.0 * (farthest + step));
        let step_count = (TUNING.speed_ratio * travel / step).ceil().clamp(1.0, TUNING.max_steps);
        for _ in 0..step_count as u32 {
            let ahead = |scout: &Vec3| (*scout - body.root).dot(direction);
            let is_on_course = |scout: &Vec3| {
                let on_course = direction * ahead(scout).max(0.0);
                body.level(*scout - body.root).distance(on_course) < step
            };
            let from = self.scout.filter(is_on_course).unwrap_or(body.root);
            // It waits for the body to come on.
            if ahead(&from) >= farthest {
                self.scout.take_if(|_| self.known.is_some());
                return;
            }
            let next = from + direction * step;
            let ground = terrain.ground_to_enter(next, direction);
            self.scout = ground
                .map(|ground| ground.point)
                .filter(|point| !is_jumped_down(from, *point, terrain));
            if self.scout.is_none() {
                self.known = Some(find_rim(from, direction, body.up, terrain));
                return;
            }
            // It has got past the rim, by a bridge or round a corner.
            self.known.take_if(|rim| (next - rim.point).dot(rim.outward) > 0.5 * step);
        }
    }

    /// The rim, if the feet meet it when the body goes along a level `direction`.
    pub fn barrier(&self, body: &Footprint, direction: Vec3) -> Option<Barrier> {
        let rim = self.known?;
        let cosine = rim.outward.dot(direction);
        let distance = (rim.point - body.root).dot(rim.outward);
        let gap = distance - body.feet_reach(rim.outward);
        (cosine > 1e-3).then(|| Barrier {
            point: rim.point,
            gap: gap / cosine,
            distance: distance / cosine,
            aside: Vec3::ZERO,
            cosine,
            is_rim: true,
        })
    }

    /// The shortest level move that brings every foot back from the rim.
    pub fn push_out(&self, body: &Footprint) -> Vec3 {
        let Some(rim) = self.known else { return Vec3::ZERO };
        let gap = (rim.point - body.root).dot(rim.outward) - body.feet_reach(rim.outward);
        rim.outward * gap.min(0.0)
    }
}

/// Whether an animal would rather jump than step from one point of the ground to the next.
fn is_jumped_down(from: Vec3, to: Vec3, terrain: &UprightProber<impl World>) -> bool {
    terrain.prober.settings.jumps_barriers
        && (from - to).dot(terrain.up) > TUNING.max_step_down * terrain.height
}

/// The rim that is within a scout's step of the point `from`, which is on the ground.
fn find_rim(from: Vec3, direction: Vec3, up: Vec3, terrain: &mut UprightProber<impl World>) -> Rim {
    let height = terrain.height;
    let mut has_ground = |point: Vec3| {
        terrain.ground_near(point).is_some_and(|hit| {
            terrain.is_walkable(&hit) && !is_jumped_down(from, hit.point, terrain)
        })
    };
    let distance = last_true(TUNING.step * height, |along| has_ground(from + direction * along));
    let point = from + direction * distance;
    // Round a circle, the ground ends at an angle to each side of the way back.
    let back = direction * (-TUNING.circle * height);
    let [left, right] = [1.0, -1.0].map(|side: f32| {
        last_true(PI, |angle| has_ground(point + Quat::from_axis_angle(up, side * angle) * back))
    });
    let outward = (Quat::from_axis_angle(up, 0.5 * (left - right)) * direction).normalize();
    Rim { point: point - outward * (TUNING.margin * height), outward }
}

/// About the largest value from 0 to `end` for which `holds`, given that it does at 0.
fn last_true(end: f32, mut holds: impl FnMut(f32) -> bool) -> f32 {
    let mut low = 0f32;
    let mut high = end;
    for _ in 0..TUNING.bisections {
        let middle = low.midpoint(high);
        if holds(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}

impl Plausible for Rims {
    fn is_plausible(&self) -> bool {
        let is_sound = |rim: Rim| plausible!(rim.point, Unit(rim.outward));
        self.known.is_none_or(|rim| is_sound(rim) && rim.outward != Vec3::ZERO)
            && self.scout.is_plausible()
    }
}
