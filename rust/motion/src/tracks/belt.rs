//! The line that a track's pins follow round its wheels.
//!
//! Points are (z, y) in the track's space. The belt runs anticlockwise there: backward along the
//! ground. A place on it is the length of belt from the middle of the ground run, at rest.

use super::route::{Pulley, Span, route, spans, tangent};
use glam::{Affine3A, Vec2, Vec3};

/// The cosine and sine of 10°, the step by which it goes round a wheel.
const ARC_STEP: Vec2 = Vec2::new(0.984_807_7, 0.173_648_18);
const ARC_POINTS: usize = 36;
const SAG_PIECES: usize = 6;
/// The share of its length by which a belt must be stretched to lose all its sag.
const SLACK: f32 = 0.02;

/// A belt fitted round a track's wheels.
#[derive(Clone, Debug, Default)]
pub struct Belt {
    /// The wheels that it touches, in order. A large one may come twice.
    route: Vec<usize>,
    /// A closed line, with the length up to each point.
    points: Vec<(Vec2, f32)>,
    /// The length up to the middle of the ground run, and that point's z.
    middle: f32,
    middle_z: f32,
    rest_length: f32,
    /// Up to this far from the middle, the belt never stretches, so that it cannot slip.
    held: f32,
    /// The sag of the longest top span, that span's length, and the share of the sag that is left.
    sag: f32,
    longest_span: f32,
    slackness: f32,
}

impl Belt {
    /// `None` unless there are two wheels, neither within the other.
    pub(super) fn fit(pulleys: &[Pulley], middle_z: f32, sag: f32) -> Option<Self> {
        let route = route(pulleys, sag)?;
        let points = Vec::with_capacity(route.len() * (ARC_POINTS + SAG_PIECES + 2) + 1);
        let mut belt = Self { route, points, middle_z, sag, slackness: 1.0, ..Self::default() };
        for (from, to) in spans(&belt.route) {
            let (from, to) = (&pulleys[from], &pulleys[to]);
            let (normal, length) = (tangent(from, to), from.centre.distance(to.centre));
            if normal.y > 0.7 {
                belt.longest_span = belt.longest_span.max(length);
            }
        }
        belt.trace(pulleys, &[], 0.0);
        belt.rest_length = belt.traced_length();
        let reach = pulleys.iter().map(|it| (it.centre.x - middle_z).abs()).fold(0.0, f32::max);
        belt.held = reach.min(0.35 * belt.rest_length);
        Some(belt)
    }

    /// Once round, at rest.
    pub fn length(&self) -> f32 {
        self.rest_length
    }

    /// The line as it is now, as (z, y).
    pub fn outline(&self) -> impl Iterator<Item = Vec2> {
        self.points.iter().map(|point| point.0)
    }

    /// The place nearest to a (z, y), for a belt at rest.
    pub(super) fn place_of(&self, point: Vec2) -> f32 {
        let nearest = self.points.windows(2).map(|pair| {
            let ((from, start), (to, end)) = (pair[0], pair[1]);
            let share = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-20))
                .clamp(0.0, 1.0);
            (start + (end - start) * share - self.middle, from.lerp(to, share).distance(point))
        });
        nearest.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
    }

    /// The pose of a link with pins half a `pitch` either side of `place`, on the plane at `x`.
    /// On the ground run it is unturned. Keep `cursor` from link to link, to shorten the search.
    #[inline]
    pub fn link(&self, x: f32, place: f32, pitch: f32, cursor: &mut usize) -> Affine3A {
        let from = self.pin(place - pitch / 2.0, cursor);
        let to = self.pin(place + pitch / 2.0, cursor);
        link_pose(x, from.midpoint(to), to - from)
    }

    /// Follows wheels that have moved. The underside bends over `ground`, raised by `clearance`.
    pub(super) fn refit(
        &mut self,
        pulleys: &[Pulley],
        ground: &[Vec2],
        clearance: f32,
        easing: f32,
    ) {
        self.trace(pulleys, ground, clearance);
        let stretch = self.traced_length() / self.rest_length - 1.0;
        let gap = (1.0 - stretch / SLACK).clamp(0.1, 1.5) - self.slackness;
        if gap.abs() > 1e-3 {
            self.slackness += gap * easing;
        }
    }

    fn traced_length(&self) -> f32 {
        self.points.last().map_or(0.0, |point| point.1)
    }

    /// The (z, y) of a place, with a `cursor` as for [`Self::link`].
    #[inline]
    pub fn pin(&self, place: f32, cursor: &mut usize) -> Vec2 {
        let (length, half) = (self.traced_length(), self.rest_length / 2.0);
        // Truncation is the floor here, and needs no library call.
        let laps = (place / self.rest_length + 4.5) as i32 - 4;
        let place = place - self.rest_length * laps as f32;
        let give = (place.abs() - self.held).max(0.0) / (half - self.held);
        let mut at = self.middle + place + (length / 2.0 - half) * give.copysign(place);
        at += if at < 0.0 {
            length
        } else if at > length {
            -length
        } else {
            0.0
        };
        let last = self.points.len() - 2;
        let mut index = (*cursor).min(last);
        while index > 0 && self.points[index].1 > at {
            index -= 1;
        }
        while index < last && self.points[index + 1].1 < at {
            index += 1;
        }
        *cursor = index;
        let ((from, start), (to, end)) = (self.points[index], self.points[index + 1]);
        from.lerp(to, ((at - start) / (end - start).max(1e-12)).clamp(0.0, 1.0))
    }

    fn trace(&mut self, pulleys: &[Pulley], ground: &[Vec2], clearance: f32) {
        let Self { route, points, .. } = self;
        points.clear();
        let mut add = |point: Vec2| {
            let length = points.last().map_or(0.0, |last| last.1 + last.0.distance(point));
            points.push((point, length));
        };
        let count = route.len();
        let pulley = |step: usize| &pulleys[route[step % count]];
        let span = |step: usize| Span::new(pulley(step), pulley(step + 1), ground, clearance);
        let mut this = span(0);
        let mut ends = span(count - 1).ends_at(&this);
        for step in 0..count {
            let (wheel, ahead, next) = (pulley(step), pulley(step + 1), span(step + 1));
            let [mut normal, leaving] = std::mem::replace(&mut ends, this.ends_at(&next));
            for _ in 0..ARC_POINTS {
                if step == 0 || normal != leaving {
                    add(wheel.centre + normal * wheel.radius);
                }
                if normal.dot(leaving) > ARC_STEP.x - 1e-4 {
                    break;
                }
                normal = ARC_STEP.rotate(normal);
            }
            let (from, to) =
                (wheel.centre + leaving * wheel.radius, ahead.centre + ends[0] * ahead.radius);
            add(from);
            let run = to - from;
            // A wheel that is only touched may have taken the run past its bump.
            let bump = std::mem::replace(&mut this, next).bump;
            if let Some(bump) = bump.filter(|it| from.x < it.x && it.x < to.x) {
                add(bump);
            } else if run.x < -run.y.abs() && self.sag > 0.0 && self.longest_span > 0.0 {
                let share = (run.length_squared() / self.longest_span.powi(2)).min(1.0);
                for along in (1..SAG_PIECES).map(|piece| piece as f32 / SAG_PIECES as f32) {
                    let drop = 4.0 * along * (1.0 - along) * self.sag * self.slackness * share;
                    add(from + run * along - Vec2::Y * drop);
                }
            }
            if step + 1 == count {
                add(to);
            }
        }
        let z = self.middle_z;
        let crossing = self.points.windows(2).find(|pair| pair[0].0.x <= z && z < pair[1].0.x);
        self.middle = crossing.map_or(0.0, |pair| {
            pair[0].1 + (pair[1].1 - pair[0].1) * (z - pair[0].0.x) / (pair[1].0.x - pair[0].0.x)
        });
    }
}

#[inline]
pub(super) fn link_pose(x: f32, centre: Vec2, along: Vec2) -> Affine3A {
    let along = along.normalize_or(Vec2::X);
    Affine3A::from_cols(
        Vec3::X.into(),
        Vec3::new(0.0, along.x, -along.y).into(),
        Vec3::new(0.0, along.y, along.x).into(),
        Vec3::new(x, centre.y, centre.x).into(),
    )
}
