//! Axis-aligned boxes.

use glam::Vec3;

/// An axis-aligned box, which includes its faces. Its corners may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the lowest coordinates.
    pub low: Vec3,
    /// The corner with the highest coordinates.
    pub high: Vec3,
}

impl Bounds {
    /// Holds nothing. Merging it with another box gives that box.
    pub const EMPTY: Self = Self { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };
    /// Holds all of space.
    pub const EVERYWHERE: Self = Self { low: Vec3::NEG_INFINITY, high: Vec3::INFINITY };

    /// The box that extends `half_size` each way from `centre`.
    #[inline]
    pub fn around(centre: Vec3, half_size: Vec3) -> Self {
        Self { low: centre - half_size, high: centre + half_size }
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn merged(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub(crate) fn from_corners([low, high]: [Vec3; 2]) -> Self {
        Self { low, high }
    }

    #[inline]
    pub(crate) fn of_triangle([a, b, c]: [Vec3; 3]) -> Self {
        Self { low: a.min(b).min(c), high: a.max(b).max(c) }
    }

    #[inline]
    pub(crate) fn corners(self) -> [Vec3; 2] {
        [self.low, self.high]
    }

    #[inline]
    pub(crate) fn size(self) -> Vec3 {
        self.high - self.low
    }

    /// The part that is in both, which may be empty.
    #[inline]
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline]
    pub(crate) fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        !self.low.cmple(self.high).all()
    }

    #[inline]
    pub(crate) fn contains(self, point: Vec3) -> bool {
        point.cmpge(self.low).all() && point.cmple(self.high).all()
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.low.cmple(other.high).all() && self.high.cmpge(other.low).all()
    }

    /// The most that rounding moves a point in here.
    #[inline]
    pub(crate) fn rounding_error(self) -> f32 {
        4.0 * f32::EPSILON * self.low.abs().max(self.high.abs()).max_element()
    }
}
