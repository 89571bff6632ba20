//! The line that a track's pins follow round its wheels.
//!
//! Points are (z, y) in the track's space. The belt runs anticlockwise there: backward along the
//! ground. A place on it is the length of belt from the middle of the ground run, at rest.
//!
//! The line's length changes as the road wheels move, but the number of links cannot. So places are
//! stretched to fit, and only away from the ground run, where a stretch would look like slipping.

use super::polyline::{LinePoint, nearest_on_segment, push_point};
use super::route::{BeltSpan, Pulley, WrapArc, find_route, neighbour_pairs, span_normal};
use glam::{Affine3A, Vec2, Vec3};

/// The cosine and sine of 10°, the step by which it goes round a wheel.
const ARC_STEP: Vec2 = Vec2::new(0.984_807_7, 0.173_648_18);
/// Those steps in a full circle.
const MAX_ARC_POINTS: usize = 36;
/// The straight segments in a sagging span.
const SAG_SEGMENTS: usize = 6;
/// A place may be this many laps below zero. Adding them lets truncation stand for `floor`, which
/// would be a library call.
const LAP_BIAS: i32 = 4;

struct Tuning {
    /// A span is part of the top run if its normal's y is over this.
    min_top_normal: f32,
    /// The most of the belt on each side of the middle that never stretches, as a fraction of its length.
    max_rigid_fraction: f32,
    /// The fraction of its length by which a belt must be stretched to lose all its sag.
    slack: f32,
    /// The least that its sag is scaled by.
    min_sag_scale: f32,
    /// The most that its sag is scaled by.
    max_sag_scale: f32,
}

const TUNING: Tuning = Tuning {
    min_top_normal: 0.7,
    max_rigid_fraction: 0.35,
    slack: 0.02,
    min_sag_scale: 0.1,
    max_sag_scale: 1.5,
};

/// A belt fitted round a track's wheels.
#[derive(Clone, Debug, Default)]
pub struct Belt {
    /// The wheels that it touches, in order. A large one may come twice.
    route: Vec<usize>,
    /// The line as it is now. The last point repeats the first.
    points: Vec<LinePoint>,
    /// The length of that line up to the middle of the ground run.
    middle_distance: f32,
    /// The z of the middle of the ground run.
    middle_z: f32,
    rest_length: f32,
    /// Up to this far from the middle, the belt never stretches, so that it cannot slip.
    rigid_distance: f32,
    /// The length of the longest top span.
    longest_span: f32,
    /// How far that span hangs at rest.
    sag: f32,
    /// Scales the sag. It falls as the belt is stretched.
    sag_scale: f32,
}

impl Belt {
    /// `None` unless there are two wheels, neither within the other.
    pub(super) fn fit(pulleys: &[Pulley], middle_z: f32, sag: f32) -> Option<Self> {
        let route = find_route(pulleys, sag)?;
        let points = Vec::with_capacity(route.len() * (MAX_ARC_POINTS + SAG_SEGMENTS + 2) + 1);
        let mut belt = Self { route, points, middle_z, sag, sag_scale: 1.0, ..Self::default() };
        for (from, to) in neighbour_pairs(&belt.route) {
            if span_normal(&pulleys[from], &pulleys[to]).y > TUNING.min_top_normal {
                let length = pulleys[from].centre.distance(pulleys[to].centre);
                belt.longest_span = belt.longest_span.max(length);
            }
        }
        belt.trace(pulleys, &[], 0.0);
        belt.rest_length = belt.traced_length();
        let reach = pulleys.iter().map(|it| (it.centre.x - middle_z).abs()).fold(0.0, f32::max);
        belt.rigid_distance = reach.min(TUNING.max_rigid_fraction * belt.rest_length);
        Some(belt)
    }

    /// The length of one lap, at rest.
    pub fn length(&self) -> f32 {
        self.rest_length
    }

    /// The line as it is now, as (z, y).
    pub fn outline(&self) -> impl Iterator<Item = Vec2> {
        self.points.iter().map(|point| point.position)
    }

    /// The place nearest to a (z, y), for a belt at rest.
    pub(super) fn place_of(&self, point: Vec2) -> f32 {
        let candidates = self.points.windows(2).map(|pair| {
            let from = pair[0];
            let to = pair[1];
            let (fraction, gap) = nearest_on_segment(from.position, to.position, point);
            (from.distance + (to.distance - from.distance) * fraction - self.middle_distance, gap)
        });
        let (place, _) = candidates.min_by(|(_, a), (_, b)| a.total_cmp(b)).unwrap_or_default();
        place
    }

    /// The pose of a link with pins half a `pitch` either side of `place`, on the plane at `x`.
    /// On the ground run it has no rotation. Keep `cursor` from link to link, to shorten the search.
    #[inline]
    pub fn link(&self, x: f32, place: f32, pitch: f32, cursor: &mut usize) -> Affine3A {
        let from = self.pin(place - pitch / 2.0, cursor);
        let to = self.pin(place + pitch / 2.0, cursor);
        link_pose(x, from.midpoint(to), to - from)
    }

    /// The (z, y) of a place, with a `cursor` as for [`Self::link`].
    #[inline]
    pub fn pin(&self, place: f32, cursor: &mut usize) -> Vec2 {
        let distance = self.distance_of(place);
        let last = self.points.len() - 2;
        let mut index = (*cursor).min(last);
        while index > 0 && self.points[index].distance > distance {
            index -= 1;
        }
        while index < last && self.points[index + 1].distance < distance {
            index += 1;
        }
        *cursor = index;
        let from = self.points[index];
        let to = self.points[index + 1];
        let fraction = (distance - from.distance) / (to.distance - from.distance).max(1e-12);
        from.position.lerp(to.position, fraction.clamp(0.0, 1.0))
    }

    /// How far along the line a place now is.
    #[inline]
    fn distance_of(&self, place: f32) -> f32 {
        let length = self.traced_length();
        let half_rest = self.rest_length / 2.0;
        let laps = (place / self.rest_length + (LAP_BIAS as f32 + 0.5)) as i32 - LAP_BIAS;
        let place = place - self.rest_length * laps as f32;
        let stretch_weight =
            (place.abs() - self.rigid_distance).max(0.0) / (half_rest - self.rigid_distance);
        let stretch = (length / 2.0 - half_rest) * stretch_weight.copysign(place);
        let distance = self.middle_distance + place + stretch;
        if distance < 0.0 {
            distance + length
        } else if distance > length {
            distance - length
        } else {
            distance
        }
    }

    /// Follows wheels that have moved. The underside bends over `ground`, raised by `clearance`.
    /// The sag goes the fraction `blend` of the way to what the new length leaves of it.
    pub(super) fn refit(
        &mut self,
        pulleys: &[Pulley],
        ground: &[Vec2],
        clearance: f32,
        blend: f32,
    ) {
        self.trace(pulleys, ground, clearance);
        let stretch = self.traced_length() / self.rest_length - 1.0;
        let goal = (1.0 - stretch / TUNING.slack).clamp(TUNING.min_sag_scale, TUNING.max_sag_scale);
        let gap = goal - self.sag_scale;
        if gap.abs() > 1e-3 {
            self.sag_scale += gap * blend;
        }
    }

    #[inline]
    fn traced_length(&self) -> f32 {
        self.points.last().map_or(0.0, |point| point.distance)
    }

    /// Recomputes the line: round each wheel, and then along the span to the next.
    fn trace(&mut self, pulleys: &[Pulley], ground: &[Vec2], clearance: f32) {
        self.points.clear();
        let count = self.route.len();
        let pulley = |route: &[usize], step: usize| &pulleys[route[step % count]];
        let span_after = |route: &[usize], step: usize| {
            BeltSpan::new(pulley(route, step), pulley(route, step + 1), ground, clearance)
        };
        let mut span = span_after(&self.route, 0);
        let mut arc = span_after(&self.route, count - 1).arc_to(&span);
        for step in 0..count {
            let wheel = pulley(&self.route, step);
            let next_span = span_after(&self.route, step + 1);
            let next_arc = span.arc_to(&next_span);
            let from = wheel.rim_point(arc.leaving);
            let to = pulley(&self.route, step + 1).rim_point(next_arc.arriving);
            self.trace_arc(wheel, arc);
            self.trace_span(from, to, span.bump);
            if step + 1 == count {
                push_point(&mut self.points, to);
            }
            span = next_span;
            arc = next_arc;
        }
        self.middle_distance = self.find_middle_distance().unwrap_or(0.0);
    }

    /// Adds the points round a wheel, without the one at which the belt leaves it.
    fn trace_arc(&mut self, wheel: &Pulley, arc: WrapArc) {
        let is_first_wheel = self.points.is_empty();
        let mut normal = arc.arriving;
        for _ in 0..MAX_ARC_POINTS {
            if is_first_wheel || normal != arc.leaving {
                push_point(&mut self.points, wheel.rim_point(normal));
            }
            if normal.dot(arc.leaving) > ARC_STEP.x - 1e-4 {
                break;
            }
            normal = ARC_STEP.rotate(normal);
        }
    }

    /// Adds `from`, and then the bump or the sag on the way to `to`.
    fn trace_span(&mut self, from: Vec2, to: Vec2, bump: Option<Vec2>) {
        push_point(&mut self.points, from);
        let offset = to - from;
        let is_top = offset.x < -offset.y.abs();
        // A wheel that is only touched may have moved the span's end past its bump.
        if let Some(bump) = bump.filter(|it| from.x < it.x && it.x < to.x) {
            push_point(&mut self.points, bump);
        } else if is_top && self.sag > 0.0 && self.longest_span > 0.0 {
            // A parabola, whose depth goes with the square of the span's length.
            let weight = (offset.length_squared() / self.longest_span.powi(2)).min(1.0);
            for segment in 1..SAG_SEGMENTS {
                let along = segment as f32 / SAG_SEGMENTS as f32;
                let drop = 4.0 * along * (1.0 - along) * self.sag * self.sag_scale * weight;
                push_point(&mut self.points, from + offset * along - Vec2::Y * drop);
            }
        }
    }

    /// How far along the line the ground run passes `middle_z`.
    fn find_middle_distance(&self) -> Option<f32> {
        let z = self.middle_z;
        let mut segments = self.points.windows(2);
        let segment = segments.find(|pair| pair[0].position.x <= z && z < pair[1].position.x)?;
        let from = segment[0];
        let to = segment[1];
        let length = to.distance - from.distance;
        Some(from.distance + length * (z - from.position.x) / (to.position.x - from.position.x))
    }
}

/// The pose on the plane at `x` of a link whose +Z is along `direction`.
#[inline]
pub(super) fn link_pose(x: f32, centre: Vec2, direction: Vec2) -> Affine3A {
    let direction = direction.normalize_or(Vec2::X);
    Affine3A::from_cols(
        Vec3::X.into(),
        Vec3::new(0.0, direction.x, -direction.y).into(),
        Vec3::new(0.0, direction.y, direction.x).into(),
        Vec3::new(x, centre.y, centre.x).into(),
    )
}

/// A (z, y) direction as a unit vector in the space of a bone with this rest.
pub(super) fn direction_in_bone(rest: &Affine3A, direction: Vec2) -> Vec3 {
    let direction = Vec3::new(0.0, direction.y, direction.x);
    rest.matrix3.transpose().mul_vec3(direction).normalize_or_zero()
}
