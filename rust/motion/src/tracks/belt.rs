//! The line that a track's pins follow round its wheels.
//!
//! Points are (z, y) in the track's space. The belt runs anticlockwise there: backward along the
//! ground. A place on it is the length of belt from the middle of the ground run, at rest.

use glam::{Affine3A, Vec2, Vec3};
use std::f32::consts::TAU;

/// The cosine and sine of 10°, the step by which it goes round a wheel.
const ARC_STEP: Vec2 = Vec2::new(0.984_807_7, 0.173_648_18);
const ARC_POINTS: usize = 36;
const SAG_PIECES: usize = 6;
/// The share of its length by which a belt must be stretched to lose all its sag.
const SLACK: f32 = 0.02;

#[derive(Clone, Copy)]
pub(super) struct Pulley {
    pub centre: Vec2,
    /// Out to the pins.
    pub radius: f32,
    pub is_sprung: bool,
}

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

    #[inline]
    fn pin(&self, place: f32, cursor: &mut usize) -> Vec2 {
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
        // Where the belt meets and leaves a wheel. Bent the other way, it only touches it.
        let ends = |step: usize| {
            let arriving = tangent(pulley(step + count - 1), pulley(step));
            let leaving = tangent(pulley(step), pulley(step + 1));
            if arriving.perp_dot(leaving) < 0.0 && arriving.dot(leaving) > 0.0 {
                [(arriving + leaving).normalize(); 2]
            } else {
                [arriving, leaving]
            }
        };
        let mut next = ends(0);
        for step in 0..count {
            let [mut normal, leaving] = std::mem::replace(&mut next, ends(step + 1));
            let (wheel, ahead) = (pulley(step), pulley(step + 1));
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
                (wheel.centre + leaving * wheel.radius, ahead.centre + next[0] * ahead.radius);
            add(from);
            let span = to - from;
            if span.x < -span.y.abs() && self.sag > 0.0 && self.longest_span > 0.0 {
                let share =
                    (span.length_squared() / (self.longest_span * self.longest_span)).min(1.0);
                for along in (1..SAG_PIECES).map(|piece| piece as f32 / SAG_PIECES as f32) {
                    let drop = 4.0 * along * (1.0 - along) * self.sag * self.slackness * share;
                    add(from + span * along - Vec2::Y * drop);
                }
            } else if span.x > 0.0 {
                let under = ground.iter().filter(|point| point.x > from.x && point.x < to.x);
                let rises = under.map(|point| {
                    let line = from.y + span.y * (point.x - from.x) / span.x;
                    // Never so steep that it folds back into a wheel.
                    let most = 0.6 * (point.x - from.x).min(to.x - point.x);
                    (Vec2::new(point.x, line), (point.y + clearance - line).min(most))
                });
                if let Some((point, rise)) =
                    rises.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))
                {
                    add(point + Vec2::Y * rise);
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

/// The outward normal of the straight run from one wheel to the next.
fn tangent(from: &Pulley, to: &Pulley) -> Vec2 {
    let offset = to.centre - from.centre;
    let along = offset.normalize_or(Vec2::X);
    let sine = ((from.radius - to.radius) / offset.length().max(1e-12)).clamp(-1.0, 1.0);
    along * sine - along.perp() * (1.0 - sine * sine).sqrt()
}

fn spans(route: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    route.iter().copied().zip(route.iter().copied().cycle().skip(1))
}

/// The wheels that a taut band would touch, with those that the ground or its weight press it on.
fn route(pulleys: &[Pulley], sag: f32) -> Option<Vec<usize>> {
    let is_within = |inner: usize, outer: usize| {
        let (a, b) = (&pulleys[inner], &pulleys[outer]);
        a.centre.distance(b.centre) + a.radius <= 1.01 * b.radius
    };
    let all = 0..pulleys.len();
    // Of paired discs on one axle, the first stands for both.
    let is_hidden = |it: usize| {
        all.clone().any(|other| {
            other != it && is_within(it, other) && (other < it || !is_within(other, it))
        })
    };
    let wheels: Vec<usize> = all.clone().filter(|&it| !is_hidden(it)).collect();
    let reach =
        |wheel: usize, normal: Vec2| pulleys[wheel].centre.dot(normal) + pulleys[wheel].radius;
    let mut taut: Vec<usize> = (0..720)
        .filter_map(|step| {
            let normal = Vec2::from_angle((step as f32 + 0.5) * TAU / 720.0);
            wheels.iter().copied().max_by(|&a, &b| reach(a, normal).total_cmp(&reach(b, normal)))
        })
        .collect();
    taut.dedup();
    if taut.len() > 1 && taut.first() == taut.last() {
        taut.pop();
    }
    let mut route = Vec::new();
    for (from, to) in spans(&taut) {
        let normal = tangent(&pulleys[from], &pulleys[to]);
        let along = |wheel: usize| pulleys[wheel].centre.dot(normal.perp());
        let is_pressed = |&wheel: &usize| {
            let Pulley { radius, is_sprung, .. } = pulleys[wheel];
            let slack = match (normal.y > 0.0, is_sprung) {
                (true, true) => sag + 0.1 * radius,
                (true, false) => sag + 0.5 * radius,
                (false, true) => 0.5 * radius,
                (false, false) => 0.05 * radius,
            };
            along(from) < along(wheel)
                && along(wheel) < along(to)
                && reach(from, normal) - reach(wheel, normal) < slack
        };
        route.push(from);
        let first = route.len();
        route.extend(wheels.iter().copied().filter(is_pressed));
        route[first..].sort_by(|&a, &b| along(a).total_cmp(&along(b)));
    }
    (taut.len() > 1).then_some(route)
}
