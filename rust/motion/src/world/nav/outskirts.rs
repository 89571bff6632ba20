//! The parts of endless planes that lie beyond the map. A plane is mapped only round the rest of
//! the level, and farther out every path is a straight line.

use super::waypoint::Waypoint;
use crate::world::baked::GroundBuilder;
use crate::world::bounds::Bounds;
use glam::{Vec3, Vec4};

/// How far round the rest of the level a plane is mapped, in radii.
const MARGIN: f32 = 24.0;
/// The most waypoints of a straight line.
const MAX_LINE_WAYPOINTS: f32 = 65_536.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Outskirts {
    /// What is mapped, as a low and a high corner.
    pub(super) mapped: [Vec3; 2],
    /// Each is a normal, with the negated distance in W.
    pub(super) planes: Vec<Vec4>,
}

impl Outskirts {
    /// `None` if the level has no endless plane.
    pub(super) fn of(level: &GroundBuilder, radius: f32) -> Option<Self> {
        let planes: Vec<Vec4> = level.endless_planes().collect();
        if planes.is_empty() {
            return None;
        }
        let mut bounds = Bounds::from_corners(level.bounds().unwrap_or_default());
        let middle = bounds.low.midpoint(bounds.high);
        for &plane in &planes {
            let nearest = project_onto(plane, middle);
            bounds = bounds.merged(Bounds { low: nearest, high: nearest });
        }
        Some(Self { mapped: bounds.grown(MARGIN * radius).corners(), planes })
    }

    /// The box that is mapped.
    pub(super) fn mapped_bounds(&self) -> Bounds {
        Bounds::from_corners(self.mapped)
    }

    /// Whether a map that was made for these keeps at least half the margin for a level with `other`.
    pub(super) fn covers(&self, other: &Self, radius: f32) -> bool {
        let allowed = self.mapped_bounds().grown(0.5 * MARGIN * radius);
        let needed = other.mapped_bounds();
        self.planes == other.planes && allowed.contains(needed.low) && allowed.contains(needed.high)
    }

    pub(super) fn is_sound(&self) -> bool {
        self.mapped.iter().all(|corner| corner.is_finite())
            && !self.mapped_bounds().is_empty()
            && self.planes.iter().all(|plane| plane.is_finite() && plane.truncate().is_normalized())
    }

    /// The nearest place to `point` on any plane, if that is off the map.
    pub(super) fn waypoint_under(&self, point: Vec3) -> Option<Waypoint> {
        let distance_to = |plane: &Vec4| plane.dot(point.extend(1.0)).abs();
        let plane = *self.planes.iter().min_by(|a, b| distance_to(a).total_cmp(&distance_to(b)))?;
        let waypoint = Waypoint::new(project_onto(plane, point), plane.truncate());
        (self.distance(waypoint.point) > 0.0).then_some(waypoint)
    }

    /// How far a point is from the map, in metres.
    pub fn distance(&self, point: Vec3) -> f32 {
        let Bounds { low, high } = self.mapped_bounds();
        point.distance(point.clamp(low, high))
    }

    /// Whether two places are on one plane, and the line between them keeps off the map.
    pub(super) fn is_clear(&self, from: Waypoint, to: Waypoint) -> bool {
        let span = to.point - from.point;
        let [at_low, at_high] = self.mapped.map(|corner| (corner - from.point) / span);
        let enter = at_low.min(at_high).max_element().max(0.0);
        let leave = at_low.max(at_high).min_element().min(1.0);
        from.normal == to.normal && enter > leave
    }
}

fn project_onto(plane: Vec4, point: Vec3) -> Vec3 {
    point - plane.truncate() * plane.dot(point.extend(1.0))
}

/// Waypoints a `cell` apart, from `from` up to but without `to`.
pub(super) fn straight_line(from: Waypoint, to: Vec3, cell: f32) -> impl Iterator<Item = Waypoint> {
    let steps = (from.point.distance(to) / cell).ceil().clamp(1.0, MAX_LINE_WAYPOINTS);
    let points = (0..steps as u32).map(move |step| from.point.lerp(to, step as f32 / steps));
    points.map(move |point| Waypoint::new(point, from.normal))
}
