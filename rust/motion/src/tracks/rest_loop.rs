//! The loop that a tread's links were modelled in, as the belt that they run round.
//!
//! It keeps the modelled shape, and needs no wheels. A spline goes through the links' middles, and is
//! resampled evenly so that a link's position is one lookup. Points are (z, y) in the track's space.
//! As a [`Belt`](super::Belt) does, the loop runs anticlockwise there.

use super::belt::{direction_in_bone, link_pose};
use super::polyline::{LinePoint, push_point, resample};
use super::tread::LinkSeat;
use crate::base::math::ramp;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

/// Straight segments from one link to the next.
const SEGMENTS_PER_LINK: usize = 6;

struct Tuning {
    /// The least height of a loop, as a fraction of its extent in z.
    min_height: f32,
    /// The widest gap between two links, as a multiple of the mean gap.
    max_gap: f32,
    /// The bones agree on their axis if the mean of their unit axes is longer than this. It is also
    /// the cosine within which that mean snaps to a coordinate axis.
    min_axis_agreement: f32,
    /// The fraction of the loop's height up to which it follows the road wheels fully.
    full_lift_height: f32,
    /// The fraction of its height above which it does not follow them at all.
    no_lift_height: f32,
}

const TUNING: Tuning = Tuning {
    min_height: 0.03,
    max_gap: 3.5,
    min_axis_agreement: 0.98,
    full_lift_height: 0.15,
    no_lift_height: 0.45,
};

#[derive(Clone, Copy, Debug)]
struct LoopPoint {
    position: Vec2,
    /// The direction that the loop runs in there, a unit vector.
    tangent: Vec2,
}

/// A belt in the shape that a tread was modelled in.
#[derive(Clone, Debug)]
pub struct RestLoop {
    /// Evenly spaced, with the first again at the end.
    points: Vec<LoopPoint>,
    length: f32,
    bounds: [Vec2; 2],
    /// One for each link.
    seats: Vec<LinkSeat>,
}

impl RestLoop {
    /// `links` has each one's middle, and its bone's rest. `None` if they do not lie in a loop.
    pub fn fit(links: &[(Vec3, Affine3A)]) -> Option<Self> {
        let count = links.len();
        let (middles, rests): (Vec<Vec2>, Vec<Affine3A>) =
            links.iter().map(|&(middle, rest)| (middle.zy(), rest)).unzip();
        let low = middles.iter().copied().fold(Vec2::MAX, Vec2::min);
        let high = middles.iter().copied().fold(Vec2::MIN, Vec2::max);
        let size = high - low;
        let has_area = size.is_finite() && size.y > TUNING.min_height * size.x && size.x > 0.0;
        if count < 3 || !has_area {
            return None;
        }

        let bearing = |link: usize| ((middles[link] - low.midpoint(high)) / size).to_angle();
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| bearing(a).total_cmp(&bearing(b)));
        let knots: Vec<Vec2> = order.iter().map(|&link| middles[link]).collect();
        let knot_rests: Vec<Affine3A> = order.iter().map(|&link| rests[link]).collect();
        let estimates = tangents_from_neighbours(&knots);
        let tangents = tangents_from_bones(&estimates, &knot_rests).unwrap_or(estimates);
        let curve = closed_spline(&knots, &tangents);

        let place = |step: usize| curve[step * SEGMENTS_PER_LINK].distance;
        let length = place(count);
        let max_gap = TUNING.max_gap * length / count as f32;
        if !(0..count).all(|step| place(step + 1) - place(step) < max_gap) {
            return None;
        }
        let mut seats = vec![LinkSeat { place: 0.0, from_rest: Affine3A::IDENTITY }; count];
        for (step, &link) in order.iter().enumerate() {
            let from_rest = link_pose(0.0, knots[step], tangents[step]).inverse();
            seats[link] = LinkSeat { place: place(step), from_rest };
        }
        let points = with_tangents(&resample(&curve, count * SEGMENTS_PER_LINK));
        Some(Self { points, length, bounds: [low, high], seats })
    }

    /// The length of one lap.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// The lowest and the highest (z, y) of the links' middles.
    pub fn bounds(&self) -> [Vec2; 2] {
        self.bounds
    }

    /// Each link's movement from its rest, once the tread has run `shift`, which is under one lap.
    /// `lift_at` is how far the ground run has risen at a z.
    pub fn motions(
        &self,
        shift: f32,
        lift_at: impl Fn(f32) -> f32,
    ) -> impl Iterator<Item = Affine3A> {
        let [low, high] = self.bounds;
        let half_link = 0.5 * self.length / self.seats.len() as f32;
        self.seats.iter().map(move |seat| {
            let LoopPoint { mut position, mut tangent } = self.point_at(seat.place + shift);
            // A link that tips up must not dig its other end in.
            position.y = position.y.max(low.y + half_link * tangent.y.abs());
            let height = (position.y - low.y) / (high.y - low.y);
            let weight = ramp(TUNING.no_lift_height, TUNING.full_lift_height, height);
            if weight > 0.0 {
                let start_lift = weight * lift_at(position.x - half_link * tangent.x);
                let end_lift = weight * lift_at(position.x + half_link * tangent.x);
                position.y += start_lift.midpoint(end_lift);
                tangent.y += (end_lift - start_lift) / (2.0 * half_link);
            }
            link_pose(0.0, position, tangent) * seat.from_rest
        })
    }

    #[inline]
    fn point_at(&self, place: f32) -> LoopPoint {
        let segments = self.points.len() - 1;
        let index = place / self.length * segments as f32;
        let from = self.points[index as usize % segments];
        let to = self.points[index as usize % segments + 1];
        LoopPoint {
            position: from.position.lerp(to.position, index.fract()),
            tangent: from.tangent.lerp(to.tangent, index.fract()),
        }
    }
}

/// The tangent at each knot, weighted as in Akima's spline so that a straight run stays straight up
/// to its last knot.
fn tangents_from_neighbours(knots: &[Vec2]) -> Vec<Vec2> {
    let count = knots.len();
    let chord = |step: usize| (knots[(step + 1) % count] - knots[step % count]).normalize_or_zero();
    let tangent = |step: usize| {
        let before = chord(step + count - 1);
        let after = chord(step);
        let bend_before = chord(step + count - 2).distance(before) + 1e-3;
        let bend_after = after.distance(chord(step + 1)) + 1e-3;
        (before * bend_after + after * bend_before).normalize_or(Vec2::X)
    };
    (0..count).map(tangent).collect()
}

/// The tangents that the bones give, if they all have one axis along the loop or one across it.
/// At a bend those are more accurate than the `estimates`.
fn tangents_from_bones(estimates: &[Vec2], rests: &[Affine3A]) -> Option<Vec<Vec2>> {
    // The rotations from the tangent to such an axis: none, and a right angle.
    for rotation in [Vec2::X, Vec2::Y] {
        let bones = rests.iter().zip(estimates);
        let axes = bones.clone().map(|(rest, &it)| direction_in_bone(rest, rotation.rotate(it)));
        let mean = axes.sum::<Vec3>() / rests.len() as f32;
        if mean.length() > TUNING.min_axis_agreement {
            let snapped = Vec3::AXES[mean.abs().max_position()] * mean.signum();
            let snaps = snapped.dot(mean) > TUNING.min_axis_agreement * mean.length();
            let axis = if snaps { snapped } else { mean };
            let inverse = Vec2::new(rotation.x, -rotation.y);
            let tangents = bones.map(|(rest, &estimate)| {
                inverse.rotate(rest.transform_vector3(axis).zy()).normalize_or(estimate)
            });
            return Some(tangents.collect());
        }
    }
    None
}

/// A cubic Hermite spline through the knots and back to the first.
fn closed_spline(knots: &[Vec2], tangents: &[Vec2]) -> Vec<LinePoint> {
    let mut curve = Vec::new();
    push_point(&mut curve, knots[0]);
    for (step, &from) in knots.iter().enumerate() {
        let next = (step + 1) % knots.len();
        let to = knots[next];
        let gap = from.distance(to);
        let start_bow = tangents[step] * gap - (to - from);
        let end_bow = (to - from) - tangents[next] * gap;
        for segment in 1..=SEGMENTS_PER_LINK {
            let fraction = segment as f32 / SEGMENTS_PER_LINK as f32;
            let bow = start_bow.lerp(end_bow, fraction) * (fraction * (1.0 - fraction));
            push_point(&mut curve, from.lerp(to, fraction) + bow);
        }
    }
    curve
}

/// The points of a closed line with their tangents, and then the first again.
fn with_tangents(positions: &[Vec2]) -> Vec<LoopPoint> {
    let count = positions.len();
    let point = |index: usize| {
        let chord = positions[(index + 1) % count] - positions[(index + count - 1) % count];
        LoopPoint { position: positions[index % count], tangent: chord.normalize_or(Vec2::X) }
    };
    (0..=count).map(point).collect()
}
