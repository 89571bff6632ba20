//! Lines of straight segments in a plane, such as a belt as seen from the side.

use crate::base::math::ramp;
use glam::Vec2;

/// A corner of a polyline.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinePoint {
    pub position: Vec2,
    /// The length of the line up to here.
    pub distance: f32,
}

/// Adds a point to the end of a line.
#[inline]
pub(super) fn push_point(line: &mut Vec<LinePoint>, position: Vec2) {
    let distance = line.last().map_or(0.0, |last| last.distance + last.position.distance(position));
    line.push(LinePoint { position, distance });
}

/// `count` evenly spaced points round a line whose last point repeats its first.
pub(super) fn resample(line: &[LinePoint], count: usize) -> Vec<Vec2> {
    let point = |step: usize| {
        let distance = line[line.len() - 1].distance * step as f32 / count as f32;
        let next = line.partition_point(|it| it.distance <= distance).clamp(1, line.len() - 1);
        let from = line[next - 1];
        let to = line[next];
        from.position.lerp(to.position, ramp(from.distance, to.distance + 1e-12, distance))
    };
    (0..count).map(point).collect()
}

/// The fraction of the way from `from` to `to` that is nearest to `point`, and the distance from there.
pub(super) fn nearest_on_segment(from: Vec2, to: Vec2, point: Vec2) -> (f32, f32) {
    let fraction =
        ((point - from).dot(to - from) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0);
    (fraction, from.lerp(to, fraction).distance(point))
}

/// The fractional index on a closed line that is nearest to `point`, and the distance from there.
pub fn nearest_on_loop(line: &[Vec2], point: Vec2) -> (f32, f32) {
    let candidates = (0..line.len()).map(|index| {
        let next = (index + 1) % line.len();
        let (fraction, distance) = nearest_on_segment(line[index], line[next], point);
        (index as f32 + fraction, distance)
    });
    candidates.min_by(|(_, a), (_, b)| a.total_cmp(b)).unwrap_or_default()
}
