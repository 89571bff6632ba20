//! How low a gun can point in each direction before its barrel cuts its own hull.
//!
//! At each of a ring of traverses, the hull's triangles are cut by the upright plane through the
//! barrel, and the barrel is raised until it clears them. That is done once, so aiming only reads a
//! table. Everything is in the hull's space, in metres and radians.

use super::mount::Mount;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, TAU};

/// The number of traverses at which the deck is measured.
const DIRECTIONS: usize = 90;
/// The fraction of the barrel, from its trunnion, that may be inside the turret or its collar.
const HOUSED_FRACTION: f32 = 0.35;
/// Radians above its rest that a gun rises for a deck. Anything taller is a mast or a wall.
const MAX_LIFT: f32 = 0.2;
/// The steepest that the limit climbs, in radians of elevation for each of traverse.
const MAX_SLOPE: f32 = 0.5;

/// The lowest elevation of a gun at each traverse.
#[derive(Clone, Debug, PartialEq)]
pub struct Deck {
    elevations: [f32; DIRECTIONS],
}

/// The part of a gun that sticks out, measured from the line through its trunnion along the bore.
struct Barrel {
    length: f32,
    /// How far its underside is below that line.
    drop: f32,
    /// How far its middle is to the left of it.
    left: f32,
}

impl Barrel {
    /// Measures the outer half of a gun's vertices.
    fn of(points: &[Vec3], mount: &Mount, left: Vec3) -> Option<Self> {
        let offsets = points.iter().map(|&point| point - mount.trunnion);
        let length = offsets.clone().map(|it| it.dot(mount.bore)).reduce(f32::max)?;
        let outer = offsets.filter(|it| it.dot(mount.bore) > 0.5 * length);
        let down = left.cross(mount.bore);
        let drop = outer.clone().map(|it| it.dot(down)).reduce(f32::max)?;
        let leftmost = outer.clone().map(|it| it.dot(left)).reduce(f32::max)?;
        let rightmost = outer.map(|it| it.dot(left)).reduce(f32::min)?;
        Some(Self { length, drop, left: leftmost.midpoint(rightmost) })
    }

    /// The elevation that clears an edge, whose ends are how far out and up from the trunnion.
    /// `None` if the exposed part of the barrel does not pass over it.
    fn elevation_over(&self, ends: [Vec2; 2]) -> Option<f32> {
        let [near, far] = if ends[0].x < ends[1].x { ends } else { [ends[1], ends[0]] };
        let housed = HOUSED_FRACTION * self.length;
        if far.x < housed || near.x > self.length {
            return None;
        }
        let point_at = |out: f32| near.lerp(far, (out - near.x) / (far.x - near.x));
        let near_end = if near.x < housed { point_at(housed) } else { near };
        let far_end = if far.x > self.length { point_at(self.length) } else { far };
        let elevation =
            |point: Vec2| point.to_angle() + (self.drop / point.length()).clamp(-1.0, 1.0).asin();
        Some(elevation(near_end).max(elevation(far_end)))
    }
}

impl Deck {
    /// Nothing is in the way.
    pub const NONE: Self = Self { elevations: [-FRAC_PI_2; DIRECTIONS] };

    /// `gun` is the gun's vertices and `hull` all that stays still, at rest in the hull's space.
    pub fn measure(mount: &Mount, gun: &[Vec3], hull: &[[Vec3; 3]]) -> Self {
        let ahead = mount.ahead();
        let rest_elevation = mount.rest_elevation();
        let left = Vec3::Y.cross(ahead);
        let Some(barrel) = Barrel::of(gun, mount, left) else { return Self::NONE };
        let lowest = |index: usize| {
            let rotation = Quat::from_rotation_y(index as f32 * TAU / DIRECTIONS as f32);
            let origin = mount.ring + rotation * (mount.trunnion + left * barrel.left - mount.ring);
            let edges = hull.iter().filter_map(|it| cross_section(it, origin, rotation * ahead));
            let angles = edges.filter_map(|edge| barrel.elevation_over(edge));
            angles.filter(|&angle| angle < rest_elevation + MAX_LIFT).fold(-FRAC_PI_2, f32::max)
        };
        let mut measured: [f32; DIRECTIONS] = std::array::from_fn(lowest);
        // A barrel that is modelled touching the hull, as in a casemate, may stay as it is.
        if measured[0] > rest_elevation {
            measured = measured.map(|angle| angle.min(rest_elevation));
        }
        let mut elevations = std::array::from_fn(|index| smoothed_limit(&measured, index));
        elevations[0] = elevations[0].min(rest_elevation);
        Self { elevations }
    }

    /// The lowest that the gun can point, with the turret `traverse` to the left of rest.
    pub(super) fn lowest_elevation(&self, traverse: f32) -> f32 {
        let index = (traverse / TAU).rem_euclid(1.0) * DIRECTIONS as f32;
        let before = self.elevations[index as usize % DIRECTIONS];
        let after = self.elevations[(index as usize + 1) % DIRECTIONS];
        before + (after - before) * index.fract()
    }
}

/// The limit at `index`, raised for the barrel's width and so that the gun rises gradually.
fn smoothed_limit(measured: &[f32; DIRECTIONS], index: usize) -> f32 {
    let mut limit = -FRAC_PI_2;
    for (other, angle) in measured.iter().enumerate() {
        let apart = other.abs_diff(index);
        let steps = apart.min(DIRECTIONS - apart).saturating_sub(1);
        limit = limit.max(angle - MAX_SLOPE * steps as f32 * TAU / DIRECTIONS as f32);
    }
    limit
}

/// Where a triangle crosses the upright plane through `origin` along `ahead`, as out and up.
fn cross_section(corners: &[Vec3; 3], origin: Vec3, ahead: Vec3) -> Option<[Vec2; 2]> {
    let left = Vec3::Y.cross(ahead);
    let offsets = corners.map(|corner| corner - origin);
    let sides = offsets.map(|offset| offset.dot(left));
    let mut crossings = (0..3).filter_map(|from| {
        let to = (from + 1) % 3;
        if (sides[from] < 0.0) == (sides[to] < 0.0) {
            return None;
        }
        let point = offsets[from].lerp(offsets[to], sides[from] / (sides[from] - sides[to]));
        Some(Vec2::new(point.dot(ahead), point.y))
    });
    Some([crossings.next()?, crossings.next()?])
}
