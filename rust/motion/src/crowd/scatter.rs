//! Finds places for creatures on the surfaces within a box.
//!
//! Random lines through a box meet every surface in it in proportion to its area, whatever its
//! shape. So this needs nothing of the ground but rays.

use super::Breed;
use crate::base::random::Random;
use crate::world::baked::Ground;
use crate::{Hit, Pose};
use glam::{Affine3A, Quat, Vec3};
use std::f32::consts::TAU;

/// After this many lines in a row that find no place, the box is taken to have none.
const PATIENCE: usize = 20_000;
/// The most surfaces that one line is followed through.
const MOST_CROSSINGS: usize = 32;
/// In ride heights: the headroom that a place needs, and how far to look for a solid around it.
const HEADROOM: f32 = 2.5;
const DEEPEST: f32 = 3000.0;

/// An endless supply of places, spread evenly by area, facing any way.
#[derive(Clone, Debug)]
pub struct Scatter {
    random: Random,
    /// What is left of a line, in world space.
    line: Option<(Vec3, Vec3)>,
    viewpoint: Option<Vec3>,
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

    /// Uniform in `low..high`, from the same sequence.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.random.between(low, high)
    }

    /// A seed for a creature's own choices, from the same sequence.
    pub fn seed(&mut self) -> u64 {
        let [high, low] = [(); 2].map(|()| self.between(0.0, (1 << 24) as f32) as u64);
        high << 32 | low
    }

    /// A place where a creature of `size` has room and may walk, or `None` if there is none.
    /// `region` takes the cube from −1 to 1 to the box. Slopes are measured against `gravity`.
    pub fn place(
        &mut self,
        ground: &Ground,
        breed: &Breed,
        region: &Affine3A,
        size: f32,
        gravity: Vec3,
    ) -> Option<Pose> {
        let (crawl, into_region) = (&breed.build.crawl, region.inverse());
        let height = crawl.ride_height * size;
        let up = -gravity.normalize_or_zero();
        for _ in 0..PATIENCE {
            let (from, to) = self.line.take().unwrap_or_else(|| self.line_through(region));
            let Some(hit) = ground.cast(from, to, crawl.collision_mask) else { continue };
            let skin = skin(hit.point, height);
            if hit.point.distance(to) > skin {
                self.line = Some((hit.point.move_towards(to, skin), to));
            }
            if into_region.transform_point3(hit.point).abs().max_element() <= 1.001
                && self.viewpoint.is_none_or(|eye| (eye - hit.point).dot(hit.normal) > -skin)
                && hit.surface.0 as u32 & crawl.climb_mask != 0
                && (up == Vec3::ZERO || hit.normal.dot(up) >= crawl.max_slope.cos() - 1e-3)
                && is_in_the_open(ground, &hit, height, crawl.collision_mask)
            {
                let heading = Quat::from_rotation_y(self.random.between(0.0, TAU));
                let rotation = (Quat::from_rotation_arc(Vec3::Y, hit.normal) * heading).normalize();
                return Some(Pose { rotation, position: hit.point });
            }
        }
        None
    }

    /// Enters by a face chosen by its area, in a direction weighted by its cosine to that face.
    fn line_through(&mut self, region: &Affine3A) -> (Vec3, Vec3) {
        let half =
            Vec3::from([region.x_axis, region.y_axis, region.z_axis].map(|axis| axis.length()));
        let areas = half.recip();
        let pick = self.random.between(0.0, areas.element_sum());
        let axis = usize::from(pick > areas.x) + usize::from(pick > areas.x + areas.y);
        let [mut start, mut heading] = [Vec3::ZERO; 2];
        let (sine, cosine) = self.random.between(0.0, TAU).sin_cos();
        let spread = self.random.between(0.0, 1.0);
        start[axis] = 1f32.copysign(self.random.between(-1.0, 1.0));
        heading[axis] = -start[axis] * (1.0 - spread).sqrt();
        for (other, share) in [((axis + 1) % 3, sine), ((axis + 2) % 3, cosine)] {
            (start[other], heading[other]) =
                (self.random.between(-1.0, 1.0), share * spread.sqrt());
        }
        let heading = heading / half;
        let length = ((heading.signum() - start) / heading).min_element();
        // A little long at both ends, for a floor that lies in a face of the box.
        let (from, to) = (start - heading * (1e-3 * length), start + heading * (1.001 * length));
        (region.transform_point3(from), region.transform_point3(to))
    }
}

fn skin(at: Vec3, height: f32) -> f32 {
    (0.01 * height).max(2e-6 * at.abs().max_element())
}

/// Whether there is headroom over a hit, and no other solid around it.
///
/// A ray meets only the outsides of solids. So the point is buried if, on some stretch out from
/// it, the way back meets more of them than the way out did. Faces that lie flush count as one, so
/// a slanting way is tried too.
fn is_in_the_open(ground: &Ground, hit: &Hit, height: f32, mask: u32) -> bool {
    let skin = skin(hit.point, height);
    let start = hit.point + hit.normal * skin;
    let crossings = |from: Vec3, to: Vec3| {
        let next = move |from: Vec3| ground.cast(from, to, mask).map(|hit| hit.point);
        let points = std::iter::successors(next(from), move |point| {
            (point.distance(to) > skin).then(|| next(point.move_towards(to, skin))).flatten()
        });
        points.take(MOST_CROSSINGS)
    };
    let (u, v) = hit.normal.any_orthonormal_pair();
    [(hit.normal, HEADROOM), (hit.normal + 0.6 * u + 0.8 * v, 0.0)].into_iter().all(
        |(way, room)| {
            let end = start + way * (DEEPEST * height);
            crossings(start, end).chain([end]).take(4).enumerate().all(|(entered, stop)| {
                stop.distance(start) >= room * height
                    && crossings(stop.move_towards(start, skin), start).nth(entered).is_none()
            })
        },
    )
}
