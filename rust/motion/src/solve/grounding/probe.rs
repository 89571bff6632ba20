//! Finds the ground under one foot with vertical rays, in world space.
//!
//! Rays go to the heel and the tip first. If those are on one plane, as they mostly are, the ground
//! under the ankle and the toe is interpolated, which saves two rays.

use super::clip::{ANKLE, ClipFoot, FootPoints, TOE};
use crate::{Hit, World};
use glam::Vec3;

struct Tuning {
    /// How far the heel is behind the ankle, as a fraction of the distance from ankle to toe.
    heel_overhang: f32,
    /// How far the tip is ahead of the toe, likewise.
    tip_overhang: f32,
    /// A surface that is this far above the foot's ground may be a roof over it, in L.
    min_roof_height: f32,
    /// It is one if there is this much free space under it, in L.
    min_roof_clearance: f32,
    /// Two hits are on one plane if their normals differ by less than this, and their planes too, in L.
    plane_epsilon: f32,
    /// Seconds for which a planted foot's hits are cached.
    cache_time: f32,
    /// They are dropped sooner if the foot moves this far, in L.
    cache_distance: f32,
}

const TUNING: Tuning = Tuning {
    heel_overhang: 0.25,
    tip_overhang: 0.35,
    min_roof_height: 0.22,
    min_roof_clearance: 0.1,
    plane_epsilon: 1e-3,
    cache_time: 0.1,
    cache_distance: 0.02,
};

/// The ground under four points of a foot.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FootHits {
    pub heel: Option<Hit>,
    pub ankle: Option<Hit>,
    pub toe: Option<Hit>,
    pub tip: Option<Hit>,
}

impl FootHits {
    /// Casts rays for a foot at `points`. `ground_height` is as for [`ground_under`]. On ground that
    /// `is_rough`, a corner may stand between the heel and the tip, so nothing is interpolated.
    pub fn cast(
        points: FootPoints,
        foot: &ClipFoot,
        ground_height: f32,
        is_rough: bool,
        world: &mut impl World,
    ) -> Self {
        let mut cast = |point: Vec3| ground_under(point, foot, ground_height, world);
        let heel = cast(heel_of(points));
        let tip = cast(tip_of(points));
        let [ankle, toe] = match (heel, tip) {
            (Some(heel), Some(tip)) if !is_rough && are_coplanar(&heel, &tip, foot.leg_length) => {
                let heel_to_toe = TUNING.heel_overhang + 1.0;
                let heel_to_tip = heel_to_toe + TUNING.tip_overhang;
                [TUNING.heel_overhang, heel_to_toe].map(|from_heel| {
                    Some(Hit { point: heel.point.lerp(tip.point, from_heel / heel_to_tip), ..heel })
                })
            }
            _ => points.map(cast),
        };
        Self { heel, ankle, toe, tip }
    }

    /// The hit that supports a foot whose weight is on `pivot`: the nearest one to that point.
    pub fn support(&self, pivot: usize) -> Option<Hit> {
        if pivot == TOE {
            self.toe.or(self.tip).or(self.heel)
        } else {
            self.ankle.or(self.heel).or(self.tip)
        }
    }
}

/// What rays last found under a foot, which a planted one can use again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HitCache {
    pub hits: FootHits,
    /// Where the foot was.
    points: FootPoints,
    /// Seconds until the hits expire.
    time_left: f32,
}

impl HitCache {
    /// Caches `hits`, which were found for a foot at `points`.
    pub fn new(hits: FootHits, points: FootPoints) -> Self {
        Self { hits, points, time_left: TUNING.cache_time }
    }

    /// Lets `delta` seconds pass.
    pub fn age(&mut self, delta: f32) {
        self.time_left -= delta;
    }

    /// Makes the hits expire now.
    pub fn invalidate(&mut self) {
        self.time_left = 0.0;
    }

    /// Whether the hits still hold for a foot at `points`.
    pub fn is_valid(&self, points: FootPoints, leg_length: f32) -> bool {
        let ankle_moved = points[ANKLE].distance(self.points[ANKLE]);
        let toe_moved = points[TOE].distance(self.points[TOE]);
        self.time_left > 0.0 && ankle_moved.max(toe_moved) < TUNING.cache_distance * leg_length
    }
}

#[inline]
fn are_coplanar(a: &Hit, b: &Hit, leg_length: f32) -> bool {
    a.surface == b.surface
        && a.normal.abs_diff_eq(b.normal, TUNING.plane_epsilon)
        && (b.point - a.point).dot(a.normal).abs() < TUNING.plane_epsilon * leg_length
}

/// The back end of a foot.
#[inline]
pub(super) fn heel_of(points: FootPoints) -> Vec3 {
    points[ANKLE] - (points[TOE] - points[ANKLE]) * TUNING.heel_overhang
}

/// The front end of a foot.
#[inline]
pub(super) fn tip_of(points: FootPoints) -> Vec3 {
    points[TOE] + (points[TOE] - points[ANKLE]) * TUNING.tip_overhang
}

/// The ground at `point`, for a foot whose ground has been at `ground_height`, or `f32::MIN` if that is
/// not known. A roof, such as the seat of a bench, is ignored, so that the foot passes under it.
pub(super) fn ground_under(
    point: Vec3,
    foot: &ClipFoot,
    ground_height: f32,
    world: &mut impl World,
) -> Option<Hit> {
    let ClipFoot { up, leg_length, settings, .. } = *foot;
    let at_height = |height: f32| point + up * (height - point.dot(up));
    let floor = foot.floor_height();
    let range = settings.step_height * leg_length;
    let bottom = at_height(floor - range);
    let top = world.cast_ray(at_height(floor + range), bottom, settings.mask)?;
    let ground_height = ground_height.max(floor);
    if top.point.dot(up) < ground_height + TUNING.min_roof_height * leg_length {
        return Some(top);
    }

    // A ray upward finds the underside of a roof. From inside a solid, it meets nothing short of its top.
    let above_ground = at_height(ground_height + 0.5 * TUNING.min_roof_clearance * leg_length);
    let below_top = top.point - up * (TUNING.plane_epsilon * leg_length);
    let underside = world.cast_ray(above_ground, below_top, settings.mask);
    let min_underside = ground_height + TUNING.min_roof_clearance * leg_length;
    if underside.is_some_and(|hit| hit.point.dot(up) > min_underside) {
        world.cast_ray(above_ground, bottom, settings.mask).or(Some(top))
    } else {
        Some(top)
    }
}
