//! The outline of an upright leg's skin, seen from the side. X is down and Y is ahead, in metres.

use super::sagittal::in_plane;
use super::upright::UprightLeg;
use crate::rig::{BonePoint, Skeleton};
use glam::Vec2;
use std::f32::consts::TAU;

/// An outline has the farthest point of the skin in each of this many directions.
const DIRECTIONS: usize = 16;

/// The skin of one rigid part of a leg, from where that part starts.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline(Vec<Vec2>);

impl Outline {
    fn new(points: &[Vec2]) -> Self {
        let farthest = |index: usize| {
            let direction = Vec2::from_angle(TAU * index as f32 / DIRECTIONS as f32);
            points.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        };
        Self((0..DIRECTIONS).filter_map(farthest).collect())
    }

    /// Its lowest point, once it has been rotated from rest by `angle`. With no skin, that is its start.
    pub fn lowest(&self, angle: f32) -> Vec2 {
        let rotation = Vec2::from_angle(angle);
        let points = self.0.iter().map(|&point| rotation.rotate(point));
        points.max_by(|a, b| a.x.total_cmp(&b.x)).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LegFlesh {
    /// Above the knee or the elbow, below it, and below the hock or the carpus.
    pub(super) sections: [Outline; 3],
    pub(super) foot: Outline,
}

impl LegFlesh {
    /// `skin` is in the creature's space.
    pub fn new(leg: &UprightLeg, skeleton: &Skeleton, skin: &[BonePoint]) -> Self {
        let [upper, middle, _] = leg.sections();
        let hip = in_plane(leg.hip);
        let starts = [hip, hip + upper, hip + upper + middle];
        let mut sections = [Vec::new(), Vec::new(), Vec::new()];
        let mut foot = Vec::new();
        for point in skin {
            let position = in_plane(point.position);
            let carries = |bone: usize| skeleton.carries(bone, point.bone);
            if leg.foot_bones.first().is_some_and(|&bone| carries(bone)) {
                foot.push(position - in_plane(leg.ankle));
            } else if let Some(segment) = leg.segments.iter().rposition(|it| carries(it.bone)) {
                let section = leg.section_of(segment);
                sections[section].push(position - starts[section]);
            }
        }
        Self { sections: sections.map(|points| Outline::new(&points)), foot: Outline::new(&foot) }
    }
}
