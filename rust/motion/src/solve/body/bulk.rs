//! Measures the room that a body takes up, from points of its skin. All is in the creature's space.

use super::limb_tip::LimbTip;
use super::part::BodyPart;
use crate::base::math::bounds_of;
use crate::rig::BonePoint;
use crate::solve::leg::LegFlesh;
use glam::{IVec3, Vec2, Vec3};
use std::ops::Range;

/// The heights between which legs are measured, as fractions of the belly's.
const KNEE_HEIGHTS: Range<f32> = 0.4..1.0;

/// A body at rest, without its legs and its tail.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bulk {
    /// The farthest point of the trunk's skin in each of many directions.
    pub hull: Vec<Vec3>,
    /// The lowest corner of the box round the trunk.
    pub low: Vec3,
    /// The highest corner.
    pub high: Vec3,
    /// The same as `hull`, for the head.
    pub head: Vec<Vec3>,
    /// The highest point of the neck and the head.
    pub crown: Option<Vec3>,
    /// Their foremost point.
    pub nose: Option<Vec3>,
    /// Half the thickness of a leg, about its knee.
    pub leg_radius: f32,
    /// One for each leg, or none if the skin is not known.
    pub legs: Vec<LegFlesh>,
    /// The lowest that the hips and the shoulders come on their folded legs.
    pub folded_heights: Vec2,
    /// One for each arm and wing.
    pub limb_tips: Vec<LimbTip>,
    /// Whether it is built as a person is, and not as a bird that stands on end.
    pub is_person: bool,
}

impl Bulk {
    /// `parts` has the part that each bone is on.
    pub fn new(points: &[BonePoint], parts: &[Option<BodyPart>]) -> Self {
        let points_on = |wanted: &[BodyPart]| -> Vec<Vec3> {
            let is_on =
                |point: &&BonePoint| parts[point.bone].is_some_and(|it| wanted.contains(&it));
            points.iter().filter(is_on).map(|point| point.position).collect()
        };
        let trunk = points_on(&[BodyPart::Spine]);
        let head = points_on(&[BodyPart::Neck]);
        let hull = hull_of(&trunk);
        let low = hull.iter().copied().reduce(Vec3::min).unwrap_or_default();
        Self {
            low,
            leg_radius: leg_radius(&points_on(&[BodyPart::Legs]), low.y),
            head: Vec::new(),
            legs: Vec::new(),
            folded_heights: Vec2::ZERO,
            limb_tips: Vec::new(),
            is_person: false,
            high: hull.iter().copied().reduce(Vec3::max).unwrap_or_default(),
            hull,
            crown: farthest(&head, Vec3::Y),
            nose: farthest(&head, Vec3::NEG_Z),
        }
    }

    /// The height of its highest point.
    pub fn top(&self) -> f32 {
        self.crown.map_or(self.high.y, |crown| crown.y.max(self.high.y))
    }
}

/// The farthest of some points toward each of a cube's corners, and the middles of its faces and edges.
pub(super) fn hull_of(points: &[Vec3]) -> Vec<Vec3> {
    let directions = (0..27).map(|it| IVec3::new(it % 3, it / 3 % 3, it / 9) - IVec3::ONE);
    let directions = directions.filter(|&direction| direction != IVec3::ZERO);
    directions.filter_map(|it| farthest(points, it.as_vec3())).collect()
}

fn farthest(points: &[Vec3], direction: Vec3) -> Option<Vec3> {
    points.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
}

/// Half the width of the foremost right leg's skin, under a belly of this height.
fn leg_radius(legs: &[Vec3], belly: f32) -> f32 {
    let is_at_knee = |point: &&Vec3| point.x > 0.0 && KNEE_HEIGHTS.contains(&(point.y / belly));
    let knees = legs.iter().filter(is_at_knee);
    let front = knees.clone().map(|point| point.z).fold(f32::MAX, f32::min);
    let foremost = knees.filter(|point| point.z < front + 0.5 * belly);
    bounds_of(foremost.copied()).map_or(0.0, |[low, high]| 0.5 * (high.x - low.x))
}
