//! Measures the room that a body takes up, from points of its skin. All is in the creature's space.

use super::part::BodyPart;
use crate::rig::BonePoint;
use glam::{IVec3, Vec3};

/// A body at rest, without its legs and its tail.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bulk {
    /// The farthest point of the trunk's skin in each of many directions.
    pub hull: Vec<Vec3>,
    /// The lowest corner of the box round the trunk.
    pub low: Vec3,
    /// The highest corner.
    pub high: Vec3,
    /// The highest point of the neck and the head.
    pub crown: Option<Vec3>,
    /// Their foremost point.
    pub nose: Option<Vec3>,
}

impl Bulk {
    /// `parts` has the part that each bone is on.
    pub fn new(points: &[BonePoint], parts: &[Option<BodyPart>]) -> Self {
        let points_on = |wanted: &[BodyPart]| -> Vec<Vec3> {
            let is_on =
                |point: &&BonePoint| parts[point.bone].is_some_and(|it| wanted.contains(&it));
            points.iter().filter(is_on).map(|point| point.position).collect()
        };
        let farthest = |points: &[Vec3], direction: Vec3| {
            points.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        };
        let trunk = points_on(&[BodyPart::Spine]);
        let head = points_on(&[BodyPart::Neck]);
        // These are the middles of a cube's faces and edges, and its corners.
        let directions = (0..27).map(|it| IVec3::new(it % 3, it / 3 % 3, it / 9) - IVec3::ONE);
        let directions = directions.filter(|&direction| direction != IVec3::ZERO);
        let hull: Vec<Vec3> = directions.filter_map(|it| farthest(&trunk, it.as_vec3())).collect();
        Self {
            low: hull.iter().copied().reduce(Vec3::min).unwrap_or_default(),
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
