//! Which wheels a belt touches, and its runs from one to the next. Points are (z, y).

use glam::Vec2;
use std::f32::consts::TAU;

/// The cosine and sine of 33°. Links cannot fold over a bump by more than twice that.
const WRAP: Vec2 = Vec2::new(0.838_670_6, 0.544_639);

#[derive(Clone, Copy)]
pub(super) struct Pulley {
    pub centre: Vec2,
    /// Out to the pins.
    pub radius: f32,
    pub is_sprung: bool,
}

/// The run from one wheel to the next.
pub(super) struct Span {
    /// Its outward normals where it leaves the one and meets the other.
    leaving: Vec2,
    arriving: Vec2,
    /// Where the ground pushes it in.
    pub bump: Option<Vec2>,
}

impl Span {
    pub fn new(from: &Pulley, to: &Pulley, ground: &[Vec2], clearance: f32) -> Self {
        let normal = tangent(from, to);
        let (start, end) = (from.centre + normal * from.radius, to.centre + normal * to.radius);
        let (along, length) = (normal.perp(), start.distance(end));
        let under = ground.iter().filter(|point| start.x < point.x && point.x < end.x);
        let rises = under.map(|point| {
            let offset = point + Vec2::Y * clearance - start;
            let at = offset.dot(along).clamp(0.0, length);
            let rise = (-offset.dot(normal)).min(from.room_at(at)).min(to.room_at(length - at));
            (start + along * at - normal * rise, rise)
        });
        match rises.filter(|it| it.1 > 1e-3 * from.radius).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((centre, _)) => {
                let bump = Pulley { centre, radius: 0.0, is_sprung: false };
                let (leaving, arriving) = (tangent(from, &bump), tangent(&bump, to));
                Self { leaving, arriving, bump: Some(centre) }
            }
            None => Self { leaving: normal, arriving: normal, bump: None },
        }
    }

    /// The normals where the belt meets and leaves the wheel between this span and the next.
    /// Bent the other way, it only touches it.
    pub fn ends_at(&self, next: &Self) -> [Vec2; 2] {
        let (arriving, leaving) = (self.arriving, next.leaving);
        if arriving.perp_dot(leaving) < 0.0 && arriving.dot(leaving) > 0.0 {
            [(arriving + leaving).normalize(); 2]
        } else {
            [arriving, leaving]
        }
    }
}

impl Pulley {
    /// How far a run can be pushed in, `distance` from where it touches this wheel.
    fn room_at(&self, distance: f32) -> f32 {
        let wrapped = distance.min(self.radius * WRAP.y);
        let on_wheel = self.radius - (self.radius * self.radius - wrapped * wrapped).sqrt();
        on_wheel + (distance - wrapped) * WRAP.y / WRAP.x
    }
}

/// The outward normal of the straight run from one wheel to the next.
pub(super) fn tangent(from: &Pulley, to: &Pulley) -> Vec2 {
    let offset = to.centre - from.centre;
    let along = offset.normalize_or(Vec2::X);
    let sine = ((from.radius - to.radius) / offset.length().max(1e-12)).clamp(-1.0, 1.0);
    along * sine - along.perp() * (1.0 - sine * sine).sqrt()
}

pub(super) fn spans(route: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    route.iter().copied().zip(route.iter().copied().cycle().skip(1))
}

/// The wheels that a taut band would touch, with those that the ground or its weight press it on.
pub(super) fn route(pulleys: &[Pulley], sag: f32) -> Option<Vec<usize>> {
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
