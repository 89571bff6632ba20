//! Which wheels a belt touches, and its spans from one to the next.
//!
//! Points are (z, y) in the track's space. The route is the wheels' convex hull, with the wheels
//! added that the ground or the belt's own weight presses it against.

use glam::Vec2;
use std::f32::consts::TAU;

/// Lengths are in the radii of the wheel concerned.
struct Tuning {
    /// The cosine of 33°, the most that a bump wraps a span round a wheel. Links cannot fold over a
    /// bump by more than twice that.
    max_wrap_cosine: f32,
    /// The sine of that angle.
    max_wrap_sine: f32,
    /// The lowest bump that bends a span.
    min_bump_height: f32,
    /// A wheel that reaches no further than this from another's centre is inside that one.
    containing_radius: f32,
    /// The number of directions in which the convex hull is sampled.
    hull_directions: usize,
    /// How far below the sagging top run a road wheel still carries it.
    top_sprung_gap: f32,
    /// The same for any other wheel, such as a return roller.
    top_fixed_gap: f32,
    /// How far above the ground run a road wheel still stands on it.
    bottom_sprung_gap: f32,
    /// The same for any other wheel.
    bottom_fixed_gap: f32,
}

const TUNING: Tuning = Tuning {
    max_wrap_cosine: 0.838_670_6,
    max_wrap_sine: 0.544_639,
    min_bump_height: 1e-3,
    containing_radius: 1.01,
    hull_directions: 720,
    top_sprung_gap: 0.1,
    top_fixed_gap: 0.5,
    bottom_sprung_gap: 0.5,
    bottom_fixed_gap: 0.05,
};

/// A wheel as the belt sees it.
#[derive(Clone, Copy)]
pub(super) struct Pulley {
    pub centre: Vec2,
    /// Out to the pins.
    pub radius: f32,
    pub is_sprung: bool,
}

impl Pulley {
    /// The point of its rim that has this outward normal.
    pub fn rim_point(&self, normal: Vec2) -> Vec2 {
        self.centre + normal * self.radius
    }

    /// How far it reaches in `direction`.
    fn reach(&self, direction: Vec2) -> f32 {
        self.centre.dot(direction) + self.radius
    }

    fn is_inside(&self, outer: &Self) -> bool {
        self.centre.distance(outer.centre) + self.radius <= TUNING.containing_radius * outer.radius
    }

    /// How far a span can be pushed in, `distance` from where it touches this wheel.
    fn max_deflection(&self, distance: f32) -> f32 {
        let wrapped = distance.min(self.radius * TUNING.max_wrap_sine);
        let on_wheel = self.radius - (self.radius * self.radius - wrapped * wrapped).sqrt();
        on_wheel + (distance - wrapped) * TUNING.max_wrap_sine / TUNING.max_wrap_cosine
    }

    /// How far inside a taut span with this normal it can be, and still touch the belt.
    fn max_contact_gap(&self, normal: Vec2, sag: f32) -> f32 {
        let is_top = normal.y > 0.0;
        match (is_top, self.is_sprung) {
            (true, true) => sag + TUNING.top_sprung_gap * self.radius,
            (true, false) => sag + TUNING.top_fixed_gap * self.radius,
            (false, true) => TUNING.bottom_sprung_gap * self.radius,
            (false, false) => TUNING.bottom_fixed_gap * self.radius,
        }
    }
}

/// The piece of belt from one wheel to the next.
pub(super) struct BeltSpan {
    /// Its outward normal where it leaves the first wheel.
    start_normal: Vec2,
    /// Its outward normal where it meets the second.
    end_normal: Vec2,
    /// Where the ground pushes it in.
    pub bump: Option<Vec2>,
}

/// The arc of a wheel that the belt lies on, as the outward normals at its ends.
#[derive(Clone, Copy)]
pub(super) struct WrapArc {
    pub arriving: Vec2,
    pub leaving: Vec2,
}

impl BeltSpan {
    /// It bends over the point of `ground` that pushes it in furthest, and stays `clearance` above that.
    pub fn new(from: &Pulley, to: &Pulley, ground: &[Vec2], clearance: f32) -> Self {
        let normal = span_normal(from, to);
        let start = from.rim_point(normal);
        let end = to.rim_point(normal);
        let direction = normal.perp();
        let length = start.distance(end);
        let mut bump = None;
        let mut highest = 0.0;
        for point in ground.iter().filter(|point| start.x < point.x && point.x < end.x) {
            let offset = point + Vec2::Y * clearance - start;
            let along = offset.dot(direction).clamp(0.0, length);
            let rise = (-offset.dot(normal))
                .min(from.max_deflection(along))
                .min(to.max_deflection(length - along));
            if rise > TUNING.min_bump_height * from.radius && rise >= highest {
                highest = rise;
                bump = Some(start + direction * along - normal * rise);
            }
        }
        let Some(centre) = bump else {
            return Self { start_normal: normal, end_normal: normal, bump: None };
        };
        let corner = Pulley { centre, radius: 0.0, is_sprung: false };
        Self {
            start_normal: span_normal(from, &corner),
            end_normal: span_normal(&corner, to),
            bump,
        }
    }

    /// The arc on the wheel between this span and the next. A belt that bends outward there only
    /// touches the wheel.
    pub fn arc_to(&self, next: &Self) -> WrapArc {
        let arriving = self.end_normal;
        let leaving = next.start_normal;
        if arriving.perp_dot(leaving) < 0.0 && arriving.dot(leaving) > 0.0 {
            let normal = (arriving + leaving).normalize();
            WrapArc { arriving: normal, leaving: normal }
        } else {
            WrapArc { arriving, leaving }
        }
    }
}

/// The outward normal of the straight span from one wheel to the next.
pub(super) fn span_normal(from: &Pulley, to: &Pulley) -> Vec2 {
    let offset = to.centre - from.centre;
    let direction = offset.normalize_or(Vec2::X);
    let sine = ((from.radius - to.radius) / offset.length().max(1e-12)).clamp(-1.0, 1.0);
    direction * sine - direction.perp() * (1.0 - sine * sine).sqrt()
}

/// Each wheel of a closed route, with the one after it.
pub(super) fn neighbour_pairs(route: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    route.iter().copied().zip(route.iter().copied().cycle().skip(1))
}

/// The wheels that the belt touches, anticlockwise. `None` if there are fewer than two.
pub(super) fn find_route(pulleys: &[Pulley], sag: f32) -> Option<Vec<usize>> {
    let wheels: Vec<usize> = (0..pulleys.len()).filter(|&it| !is_hidden(pulleys, it)).collect();
    let hull = convex_hull(pulleys, &wheels);
    if hull.len() < 2 {
        return None;
    }
    let mut route = Vec::new();
    for (from, to) in neighbour_pairs(&hull) {
        let normal = span_normal(&pulleys[from], &pulleys[to]);
        let along = |wheel: usize| pulleys[wheel].centre.dot(normal.perp());
        let touches_span = |&wheel: &usize| {
            let gap = pulleys[from].reach(normal) - pulleys[wheel].reach(normal);
            along(from) < along(wheel)
                && along(wheel) < along(to)
                && gap < pulleys[wheel].max_contact_gap(normal, sag)
        };
        let mut between: Vec<usize> = wheels.iter().copied().filter(touches_span).collect();
        between.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
        route.push(from);
        route.extend(between);
    }
    Some(route)
}

/// Whether a wheel is inside another. Of paired discs on one axle, the first stands for both.
fn is_hidden(pulleys: &[Pulley], wheel: usize) -> bool {
    let pulley = &pulleys[wheel];
    pulleys.iter().enumerate().any(|(index, other)| {
        index != wheel && pulley.is_inside(other) && (index < wheel || !other.is_inside(pulley))
    })
}

/// Those of `wheels` that a taut band would touch, anticlockwise.
fn convex_hull(pulleys: &[Pulley], wheels: &[usize]) -> Vec<usize> {
    let outermost = |step: usize| {
        let direction = Vec2::from_angle((step as f32 + 0.5) * TAU / TUNING.hull_directions as f32);
        let reach = |wheel: usize| pulleys[wheel].reach(direction);
        wheels.iter().copied().max_by(|&a, &b| reach(a).total_cmp(&reach(b)))
    };
    let mut hull: Vec<usize> = (0..TUNING.hull_directions).filter_map(outermost).collect();
    hull.dedup();
    if hull.len() > 1 && hull.first() == hull.last() {
        hull.pop();
    }
    hull
}
