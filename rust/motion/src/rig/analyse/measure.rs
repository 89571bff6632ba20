//! Small measurements of sets of points and numbers.

use glam::Vec3;

/// The interval that some points cover along an axis.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub low: f32,
    pub high: f32,
}

impl Extent {
    pub fn length(self) -> f32 {
        self.high - self.low
    }

    pub fn middle(self) -> f32 {
        self.low.midpoint(self.high)
    }
}

/// With no points, `low` is above `high`.
pub(super) fn extent(points: impl IntoIterator<Item = Vec3>, axis: Vec3) -> Extent {
    let mut extent = Extent { low: f32::MAX, high: f32::MIN };
    for point in points {
        let position = point.dot(axis);
        extent.low = extent.low.min(position);
        extent.high = extent.high.max(position);
    }
    extent
}

/// Zero if there are no points.
pub(super) fn mean(points: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let mut sum = Vec3::ZERO;
    let mut count = 0;
    for point in points {
        sum += point;
        count += 1;
    }
    sum / count.max(1) as f32
}

/// The lower of the two in the middle, or 0 if there are none.
pub(super) fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// The greatest value, or 0 if none is positive.
pub(super) fn max_or_zero(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(0.0, f32::max)
}

/// The first item with the least `cost`.
pub(super) fn min_by_cost<T>(
    items: impl IntoIterator<Item = T>,
    cost: impl Fn(&T) -> f32,
) -> Option<T> {
    let with_costs = items.into_iter().map(|item| (cost(&item), item));
    let (_, item) = with_costs.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some(item)
}

/// The shorter of two lengths over the longer: 1 if they are equal.
pub(super) fn similarity(a: f32, b: f32) -> f32 {
    a.min(b) / a.max(b).max(f32::MIN_POSITIVE)
}

/// At most `max_count` of the points, evenly picked.
pub(super) fn subsample(points: &[Vec3], max_count: usize) -> Vec<Vec3> {
    points.iter().copied().step_by(points.len().div_ceil(max_count).max(1)).collect()
}

/// The direction of `vector` in the plane that is perpendicular to the unit vector `up`.
pub(super) fn horizontal_direction(vector: Vec3, up: Vec3) -> Option<Vec3> {
    vector.reject_from_normalized(up).try_normalize()
}

/// A point in a stance's space, mirrored to the other side of the body.
pub(super) fn mirror_x(point: Vec3) -> Vec3 {
    point.with_x(-point.x)
}

/// A change from 0 at one value to 1 at another, which may be the lower of the two.
#[derive(Clone, Copy)]
pub(super) struct Ramp {
    pub from: f32,
    pub to: f32,
}

impl Ramp {
    /// 0 for NaN.
    pub fn at(self, value: f32) -> f32 {
        let fraction = (value - self.from) / (self.to - self.from);
        if fraction > 0.0 { fraction.min(1.0) } else { 0.0 }
    }
}

/// What something costs a reading's score: nothing at `from`, and all of `cost` from `to` on.
#[derive(Clone, Copy)]
pub(super) struct Penalty {
    pub from: f32,
    pub to: f32,
    pub cost: f32,
}

impl Penalty {
    pub fn at(self, value: f32) -> f32 {
        self.cost * Ramp { from: self.from, to: self.to }.at(value)
    }
}

/// The plane that a model stands on.
#[derive(Clone, Copy)]
pub(super) struct GroundPlane {
    pub up: Vec3,
    /// Its distance from the origin, along `up`.
    pub level: f32,
}
