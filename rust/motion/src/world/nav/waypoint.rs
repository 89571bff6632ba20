//! Points on surfaces, and the distance over the surfaces between two that are near each other.

use glam::Vec3;

/// The cosine between normals above which two points count as lying in one plane.
pub(super) const COPLANAR_COSINE: f32 = 0.9999;
/// The sine of the least bend at which two planes are taken to meet in a crease.
const MIN_CREASE_SINE: f32 = 0.3;
/// The path by a crease is at most this many times as long as the straight line.
const MAX_CREASE_DETOUR: f32 = 2.0;

/// A point on a surface, in the map's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    /// Metres.
    pub point: Vec3,
    /// The surface's unit normal.
    pub normal: Vec3,
    /// The velocity to leave the surface with, if the next one is reached through the air.
    pub leap: Option<Vec3>,
}

impl Waypoint {
    /// One with no leap.
    #[inline]
    pub(super) fn new(point: Vec3, normal: Vec3) -> Self {
        Self { point, normal, leap: None }
    }

    /// The point at `height` above the surface.
    #[inline]
    pub(super) fn lifted(&self, height: f32) -> Vec3 {
        self.point + self.normal * height
    }

    /// Where the shortest path to `other` bends, if their planes meet between them.
    #[inline]
    pub(super) fn crease_point(&self, other: &Self) -> Option<Vec3> {
        let axis = self.normal.cross(other.normal);
        let sine_squared = axis.length_squared();
        if sine_squared < MIN_CREASE_SINE * MIN_CREASE_SINE {
            return None;
        }
        let offset = other.point - self.point;
        // The distances of the points from the crease are in proportion to these.
        let before = offset.dot(other.normal);
        let after = offset.dot(self.normal);
        let to_crease = axis.cross(self.normal) * (before / sine_squared);
        let fraction = before.abs() / (before.abs() + after.abs()).max(1e-12);
        let corner = self.point + to_crease + offset.project_onto(axis) * fraction;
        let length = corner.distance(self.point) + corner.distance(other.point);
        let is_between = before * after < 0.0 && length < MAX_CREASE_DETOUR * offset.length();
        is_between.then_some(corner)
    }

    /// The distance to `other` over their planes.
    #[inline]
    pub(super) fn surface_distance(&self, other: &Self) -> f32 {
        match self.crease_point(other) {
            Some(corner) => corner.distance(self.point) + corner.distance(other.point),
            None => self.point.distance(other.point),
        }
    }
}
