//! The ground round a body that gets up, as a grid of heights.
//!
//! Heights between the samples are interpolated. So a stair's edge is a steep ramp, and nothing that
//! rests on the grid jumps as it passes over one.

use crate::base::math::lerp;
use crate::rig::Articulation;
use crate::rig::articulation::Shape;
use crate::{Pose, Transform};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// The samples on each side of the middle one.
const RADIUS: i32 = 12;
const WIDTH: usize = 2 * RADIUS as usize + 1;
/// Ground that is this many leg lengths higher than its neighbour is a wall or a table.
const MAX_RISE: f32 = 0.45;
/// Ground that is this many leg lengths lower is a drop.
const MAX_DROP: f32 = 0.9;

/// A square of ground.
#[derive(Clone, Debug)]
pub struct GroundPatch {
    /// On the ground in the middle of the square, with +Y up.
    frame: Transform,
    /// The distance between two samples.
    spacing: f32,
    /// Along the frame's +Y, row by row.
    heights: Box<[f32; WIDTH * WIDTH]>,
}

impl GroundPatch {
    /// Samples the ground within `extent` of `frame`, outward from there. Beyond a wall or a drop it
    /// counts as going on level. `cast` gives the first point of the level between two others.
    pub fn sample(
        body: &Articulation,
        frame: Transform,
        extent: f32,
        mut cast: impl FnMut(Vec3, Vec3) -> Option<Vec3>,
    ) -> Self {
        let spacing = extent / RADIUS as f32;
        let mut patch = Self { frame, spacing, heights: Box::new([0.0; WIDTH * WIDTH]) };
        let outward = || (0..=RADIUS).chain((-RADIUS..0).rev());
        for cell in outward().flat_map(|y| outward().map(move |x| IVec2::new(x, y))) {
            let inner = patch.heights[index_of(cell - cell.signum())];
            let at = |height: f32| {
                frame.point(Vec3::new(cell.x as f32 * spacing, height, cell.y as f32 * spacing))
            };
            let hit = cast(at(inner + MAX_RISE * body.size), at(inner - MAX_DROP * body.size));
            patch.heights[index_of(cell)] = hit.map_or(inner, |hit| frame.local_point(hit).y);
        }
        patch
    }

    /// Against gravity.
    pub fn up(&self) -> Vec3 {
        self.frame.up()
    }

    /// How far a point is over the ground. That is negative for one under it.
    pub fn height_of(&self, point: Vec3) -> f32 {
        let local = self.frame.local_point(point);
        let limit = Vec2::splat(RADIUS as f32);
        let place = (local.xz() / self.spacing).max(-limit).min(limit);
        let corner = place.floor().min(limit - 1.0);
        let weights = place - corner;
        let at = |step: IVec2| self.heights[index_of(corner.as_ivec2() + step)];
        let near = lerp(at(IVec2::ZERO), at(IVec2::X), weights.x);
        let far = lerp(at(IVec2::Y), at(IVec2::ONE), weights.x);
        local.y - lerp(near, far, weights.y)
    }

    /// How far the lowest part of a body is over the ground.
    pub fn clearance(&self, body: &Articulation, pose: &Pose) -> f32 {
        let clearances = (0..body.links.len()).map(|link| self.clearance_of_link(body, link, pose));
        clearances.fold(f32::INFINITY, f32::min)
    }

    /// The same for one link, judged at 3 × 3 × 3 points of a box, or at 3 along a capsule.
    pub fn clearance_of_link(&self, body: &Articulation, link: usize, pose: &Pose) -> f32 {
        let link = &body.links[link];
        let shape = Shape { frame: link.movement(pose) * link.shape.frame, ..link.shape };
        let radius = if shape.is_box { 0.0 } else { shape.half.x };
        let count = if shape.is_box { 27 } else { 3 };
        let points = (0..count).map(|index| {
            let cell = Vec3::new((index / 3 % 3) as f32, (index % 3) as f32, (index / 9) as f32);
            shape.frame.point((cell - 1.0) * (shape.half - radius))
        });
        points.map(|point| self.height_of(point) - radius).fold(f32::INFINITY, f32::min)
    }
}

fn index_of(cell: IVec2) -> usize {
    (cell.y + RADIUS) as usize * WIDTH + (cell.x + RADIUS) as usize
}
