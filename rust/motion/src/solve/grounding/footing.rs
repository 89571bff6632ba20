//! What rays find under one foot. Lengths are in L.

use super::clip::{ANKLE, ClipFoot, TOE};
use crate::{Hit, World};
use glam::Vec3;

/// Heel and tip reach past ankle and toe by these shares of the distance between those.
const OVERHANG: (f32, f32) = (0.25, 0.35);
/// Something that is higher than the first of these, with the second free under it, is a roof to a foot.
const ROOF: (f32, f32) = (0.22, 0.1);
/// Two hits this near each other's planes are on one.
const FLUSH: f32 = 1e-3;

/// The ground under heel, tip, ankle and toe.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Footing(pub [Option<Hit>; 4]);

impl Footing {
    /// `points` are ankle and toe. `level` is the height that the foot goes by.
    pub fn under(points: [Vec3; 2], foot: &ClipFoot, level: f32, world: &mut impl World) -> Self {
        let span = points[TOE] - points[ANKLE];
        let ends = [points[ANKLE] - span * OVERHANG.0, points[TOE] + span * OVERHANG.1];
        let [heel, tip] = ends.map(|point| ground_under(point, foot, level, world));
        let plane = heel.zip(tip).filter(|(heel, tip)| {
            heel.surface == tip.surface
                && heel.normal.abs_diff_eq(tip.normal, FLUSH)
                && (tip.point - heel.point).dot(heel.normal).abs() < FLUSH * foot.length
        });
        let [ankle, toe] = match plane {
            Some((heel, tip)) => [OVERHANG.0, OVERHANG.0 + 1.0].map(|along| {
                let share = along / (OVERHANG.0 + 1.0 + OVERHANG.1);
                Some(Hit { point: heel.point.lerp(tip.point, share), ..heel })
            }),
            None => points.map(|point| ground_under(point, foot, level, world)),
        };
        Self([heel, tip, ankle, toe])
    }

    /// The one that it stands on.
    pub fn bearing(&self, pivot: usize) -> Option<Hit> {
        self.0[2 + pivot].or(self.0[pivot]).or(self.0[1 - pivot])
    }
}

/// The tip of a foot with this ankle and toe.
pub(super) fn tip_of(points: [Vec3; 2]) -> Vec3 {
    points[TOE] + (points[TOE] - points[ANKLE]) * OVERHANG.1
}

/// The ground at `point`, for a foot that goes by the height `level`. It passes under a bench.
pub(super) fn ground_under(
    point: Vec3,
    foot: &ClipFoot,
    level: f32,
    world: &mut impl World,
) -> Option<Hit> {
    let (up, mask, floor) = (foot.up, foot.settings.mask, foot.origin.dot(foot.up));
    let at = |height: f32| point + up * (height - point.dot(up));
    let (reach, level) = (foot.settings.step_height * foot.length, level.max(floor));
    let top = world.cast_ray(at(floor + reach), at(floor - reach), mask)?;
    if top.point.dot(up) < level + ROOF.0 * foot.length {
        return Some(top);
    }
    // From inside a solid, a ray meets nothing short of its top.
    let (low, high) =
        (at(level + 0.5 * ROOF.1 * foot.length), top.point - up * (FLUSH * foot.length));
    let roof = world.cast_ray(low, high, mask);
    let roof = roof.filter(|roof| roof.point.dot(up) > level + ROOF.1 * foot.length);
    roof.and_then(|_| world.cast_ray(low, at(floor - reach), mask)).or(Some(top))
}
