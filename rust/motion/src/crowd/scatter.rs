//! Finds places for creatures on the surfaces within a box.
//!
//! Random lines through a box meet every surface in it in proportion to its area, whatever its
//! shape. So this needs nothing of the ground but rays.

use super::build::SwarmBuild;
use crate::base::plausible::{Plausible, plausible};
use crate::base::random::Random;
use crate::world::baked::Ground;
use crate::{Hit, Transform};
use glam::{Affine3A, Quat, Vec2, Vec3};
use std::f32::consts::TAU;

struct Tuning {
    /// After this many rays in a row that find no place, the box is taken to have none.
    max_attempts: usize,
    /// The most surfaces that one ray is followed through.
    max_crossings: usize,
    /// The headroom that a place needs, in ride heights.
    headroom: f32,
    /// How far to look for a solid that encloses a place, in ride heights.
    enclosure_range: f32,
    /// From how many points along a ray the way back to the place is checked.
    enclosure_checks: usize,
    /// The slanting ray's components along the two tangents, for each unit along the normal.
    slant: Vec2,
    /// A solid is compact if its sides and bottom are within this many times the distance to its top.
    compact_ratio: f32,
    /// How far a ray restarts beyond a hit, in ride heights.
    skin: f32,
}

const TUNING: Tuning = Tuning {
    max_attempts: 20_000,
    max_crossings: 32,
    headroom: 2.5,
    enclosure_range: 3000.0,
    enclosure_checks: 4,
    slant: Vec2::new(0.6, 0.8),
    compact_ratio: 3.0,
    skin: 0.01,
};

/// A piece of a line, in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub from: Vec3,
    pub to: Vec3,
}

/// An endless supply of places, spread evenly by area, with random headings.
#[derive(Clone, Debug)]
pub struct Scatter {
    pub(super) random: Random,
    /// What is left of the line that it follows.
    pub(super) line: Option<Segment>,
    /// The point that places must face.
    pub(super) viewpoint: Option<Vec3>,
}

impl Plausible for Scatter {
    fn is_plausible(&self) -> bool {
        self.line.is_none_or(|line| plausible!(line.from, line.to))
    }
}

impl Scatter {
    /// The same seed gives the same places.
    pub fn new(seed: u64) -> Self {
        Self { random: Random(seed), line: None, viewpoint: None }
    }

    /// Keeps the places to faces that are turned toward a point, or with `None` takes any.
    pub fn face(&mut self, viewpoint: Option<Vec3>) {
        self.viewpoint = viewpoint;
    }

    /// The point to [face](Self::face) for a swarm whose node is at `centre`. A node that is left on
    /// the floor, or sunk in a hill, stands for the open space above. One in the middle of a
    /// compact solid, such as a planet, has none. `reach` is how far to look.
    pub fn viewpoint(
        ground: &Ground,
        build: &SwarmBuild,
        centre: Vec3,
        up: Vec3,
        reach: f32,
    ) -> Option<Vec3> {
        let mask = build.creature.crawl.collision_mask;
        let lift = up * build.creature.crawl.ride_height;
        let ceiling = ground.cast(centre, centre + up * reach, mask);
        let top = ceiling.map_or(centre + up * reach, |hit| hit.point);
        let Some(floor) = ground.cast(top, centre - lift, mask) else { return Some(centre) };
        let width = TUNING.compact_ratio * (floor.point - centre).dot(up);
        let (across, along) = up.any_orthonormal_pair();
        let has_side = |side: Vec3| ground.cast(centre + side * width, centre, mask).is_some();
        let is_in_compact_solid =
            width > 0.0 && [across, -across, along, -along, -up].into_iter().all(has_side);
        (!is_in_compact_solid).then_some(floor.point + lift)
    }

    /// Uniform in `low..high`, from the same sequence.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.random.between(low, high)
    }

    /// A seed for a creature's own choices, from the same sequence.
    pub fn seed(&mut self) -> u64 {
        // A float holds 24 random bits.
        let limit = (1 << 24) as f32;
        let high = self.between(0.0, limit) as u64;
        let low = self.between(0.0, limit) as u64;
        high << 32 | low
    }

    /// A place where a creature of `size` has room and may walk, or `None` if there is none.
    /// `region` takes the cube from −1 to 1 to the box. Slopes are measured against `gravity`.
    pub fn place(
        &mut self,
        ground: &Ground,
        build: &SwarmBuild,
        region: &Affine3A,
        size: f32,
        gravity: Vec3,
    ) -> Option<Transform> {
        let crawl = &build.creature.crawl;
        let into_region = region.inverse();
        let height = crawl.ride_height * size;
        let up = -gravity.normalize_or_zero();
        for _ in 0..TUNING.max_attempts {
            let Segment { from, to } =
                self.line.take().unwrap_or_else(|| self.line_through(region));
            let Some(hit) = ground.cast(from, to, crawl.collision_mask) else { continue };
            let skin = skin_at(hit.point, height);
            if hit.point.distance(to) > skin {
                self.line = Some(Segment { from: hit.point.move_towards(to, skin), to });
            }
            let is_in_box = into_region.transform_point3(hit.point).abs().max_element() <= 1.001;
            let faces_viewpoint =
                self.viewpoint.is_none_or(|eye| (eye - hit.point).dot(hit.normal) > -skin);
            let is_walkable = hit.surface.0 as u32 & crawl.climb_mask != 0
                && (up == Vec3::ZERO || hit.normal.dot(up) >= crawl.steepest_slope().cos() - 1e-3);
            if is_in_box
                && faces_viewpoint
                && is_walkable
                && is_in_the_open(ground, &hit, height, crawl.collision_mask)
            {
                let heading = Quat::from_rotation_y(self.random.between(0.0, TAU));
                let rotation = (Quat::from_rotation_arc(Vec3::Y, hit.normal) * heading).normalize();
                return Some(Transform { rotation, position: hit.point });
            }
        }
        None
    }

    /// A random line through the box. It enters by a face chosen by its area, in a direction
    /// weighted by its cosine to that face.
    fn line_through(&mut self, region: &Affine3A) -> Segment {
        let half_size =
            Vec3::new(region.x_axis.length(), region.y_axis.length(), region.z_axis.length());
        // A face's area is the box's volume over its depth.
        let areas = half_size.recip();
        let pick = self.random.between(0.0, areas.element_sum());
        let axis = if pick > areas.x + areas.y {
            2
        } else if pick > areas.x {
            1
        } else {
            0
        };

        let (sine, cosine) = self.random.between(0.0, TAU).sin_cos();
        let tilt_sine_squared = self.random.between(0.0, 1.0);
        let mut start = Vec3::ZERO;
        let mut heading = Vec3::ZERO;
        start[axis] = 1f32.copysign(self.random.between(-1.0, 1.0));
        heading[axis] = -start[axis] * (1.0 - tilt_sine_squared).sqrt();
        for (other_axis, component) in [((axis + 1) % 3, sine), ((axis + 2) % 3, cosine)] {
            start[other_axis] = self.random.between(-1.0, 1.0);
            heading[other_axis] = component * tilt_sine_squared.sqrt();
        }

        let heading = heading / half_size;
        let length = ((heading.signum() - start) / heading).min_element();
        // It is a little long at both ends, for a floor that lies in a face of the box.
        Segment {
            from: region.transform_point3(start - heading * (1e-3 * length)),
            to: region.transform_point3(start + heading * (1.001 * length)),
        }
    }
}

/// The smallest distance that matters at a point, in metres. `height` is the ride height.
fn skin_at(point: Vec3, height: f32) -> f32 {
    (TUNING.skin * height).max(2e-6 * point.abs().max_element())
}

/// The points at which a segment enters solids, in order.
fn entry_points(
    ground: &Ground,
    from: Vec3,
    to: Vec3,
    skin: f32,
    mask: u32,
) -> impl Iterator<Item = Vec3> {
    let first_after = move |from: Vec3| ground.cast(from, to, mask).map(|hit| hit.point);
    let next = move |point: &Vec3| {
        if point.distance(to) > skin { first_after(point.move_towards(to, skin)) } else { None }
    };
    std::iter::successors(first_after(from), next).take(TUNING.max_crossings)
}

/// Whether there is headroom over a hit, and no other solid around it.
///
/// A ray meets only the outsides of solids. So the point is buried if, on some stretch out from
/// it, the ray back meets more of them than the ray out did. Faces that lie flush count as one, so
/// a slanting direction is tried too.
fn is_in_the_open(ground: &Ground, hit: &Hit, height: f32, mask: u32) -> bool {
    let skin = skin_at(hit.point, height);
    let start = hit.point + hit.normal * skin;
    let is_open_along = |direction: Vec3, clearance: f32| {
        let end = start + direction * (TUNING.enclosure_range * height);
        let stops = entry_points(ground, start, end, skin, mask).chain([end]);
        stops.take(TUNING.enclosure_checks).enumerate().all(|(entered, stop)| {
            let back_from = stop.move_towards(start, skin);
            stop.distance(start) >= clearance
                && entry_points(ground, back_from, start, skin, mask).nth(entered).is_none()
        })
    };
    let (u, v) = hit.normal.any_orthonormal_pair();
    let slanting = hit.normal + TUNING.slant.x * u + TUNING.slant.y * v;
    is_open_along(hit.normal, TUNING.headroom * height) && is_open_along(slanting, 0.0)
}
