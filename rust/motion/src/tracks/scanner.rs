//! Casts rays in the upright plane of one track. Points are (z, y) in the track's own space.

use crate::{Hit, World};
use glam::{Affine3A, Vec2, Vec3};

struct Tuning {
    /// Any slope over this is the face of a step.
    max_slope: f32,
    /// How far behind such a face its top is looked for, for each unit that the ray has dropped.
    step_overshoot: f32,
    /// The spacing of the first rays under a wheel on rough ground, in its radii.
    wheel_ray_spacing: f32,
    /// The rays that then refine the highest of those, each at half the spacing of the last.
    wheel_refinements: usize,
}

const TUNING: Tuning =
    Tuning { max_slope: 2.0, step_overshoot: 0.04, wheel_ray_spacing: 0.33, wheel_refinements: 3 };

/// Where the first rays under a wheel go, in spacings from its centre.
const WHEEL_RAY_OFFSETS: [f32; 5] = [0.0, -1.0, 1.0, -2.0, 2.0];
/// All the rays under each wheel on rough ground.
pub(super) const RAYS_PER_WHEEL: usize = WHEEL_RAY_OFFSETS.len() + TUNING.wheel_refinements;

/// Where one track's rays go.
pub(super) struct TrackScanner<'a> {
    pub to_world: &'a Affine3A,
    pub to_local: &'a Affine3A,
    /// The track's centre line.
    pub x: f32,
    /// The height at which rays end.
    pub bottom: f32,
    /// The layers that are ground.
    pub mask: u32,
}

/// The ground that one ray has found.
#[derive(Clone, Copy)]
pub(super) struct GroundSample {
    pub point: Vec2,
    /// Rise for each unit of z.
    pub slope: f32,
    /// In world space.
    pub hit: Hit,
}

impl GroundSample {
    /// The point of its plane at `z`.
    pub fn plane_at(&self, z: f32) -> Vec2 {
        Vec2::new(z, self.point.y + self.slope * (z - self.point.x))
    }
}

/// A wheel that rests on one point of the ground.
#[derive(Clone, Copy)]
struct WheelContact {
    /// The height of the wheel's centre.
    height: f32,
    /// The point's z, from the wheel's centre.
    offset: f32,
    /// The sign of the change of `offset` that raises the wheel.
    uphill: f32,
}

impl WheelContact {
    fn higher(self, other: Self) -> Self {
        if other.height > self.height { other } else { self }
    }
}

impl TrackScanner<'_> {
    /// A (z, y) in world space.
    pub fn world_point(&self, point: Vec2) -> Vec3 {
        self.to_world.transform_point3(Vec3::new(self.x, point.y, point.x))
    }

    fn cast(&self, world: &mut impl World, from: Vec2, to: Vec2) -> Option<GroundSample> {
        let hit = world.cast_ray(self.world_point(from), self.world_point(to), self.mask)?;
        let point = self.to_local.transform_point3(hit.point);
        let normal = self.to_local.transform_vector3(hit.normal);
        let slope = -normal.z / normal.y.max(1e-9);
        Some(GroundSample { point: Vec2::new(point.z, point.y), slope, hit })
    }

    /// Casts one ray straight down.
    pub fn cast_down(&self, world: &mut impl World, from: Vec2) -> Option<GroundSample> {
        self.cast(world, from, from.with_y(self.bottom))
    }

    /// Casts down. A ray that grazes the face of a step is cast again, to find the step's top.
    pub fn sample(&self, world: &mut impl World, from: Vec2) -> Option<GroundSample> {
        let mut sample = self.cast_down(world, from)?;
        if sample.slope.abs() > TUNING.max_slope {
            let run = 1.0 / sample.slope + TUNING.step_overshoot.copysign(sample.slope);
            let over_step = from + Vec2::X * run * (from.y - sample.point.y);
            if let Some(top) = self.cast(world, over_step, over_step.with_y(sample.point.y)) {
                sample = top;
            }
        }
        sample.slope = sample.slope.clamp(-TUNING.max_slope, TUNING.max_slope);
        Some(sample)
    }

    /// The height of the centre of a wheel on rough ground. Rays go down on both sides of `start`,
    /// and close in on the point that holds the wheel highest. Every point they hit goes to `found`.
    pub fn wheel_height(
        &self,
        world: &mut impl World,
        start: Vec2,
        radius: f32,
        found: &mut Vec<Vec2>,
    ) -> Option<f32> {
        let mut contact_at = |offset: f32| {
            let sample = self.cast_down(world, start + Vec2::X * offset)?;
            found.push(sample.point);
            let rim_depth = (radius * radius - offset * offset).sqrt();
            let uphill = (sample.slope * rim_depth - offset).signum();
            Some(WheelContact { height: sample.point.y + rim_depth, offset, uphill })
        };
        let mut spacing = TUNING.wheel_ray_spacing * radius;
        let contacts = WHEEL_RAY_OFFSETS.into_iter().filter_map(|it| contact_at(it * spacing));
        let mut best = contacts.reduce(WheelContact::higher)?;
        for _ in 0..TUNING.wheel_refinements {
            spacing /= 2.0;
            if let Some(contact) = contact_at(best.offset + best.uphill * spacing) {
                best = best.higher(contact);
            }
        }
        Some(best.height)
    }

    /// The edge of the step that `top` is on. A ray goes from `z` toward it, `depth` under its plane.
    pub fn step_edge(
        &self,
        world: &mut impl World,
        top: &GroundSample,
        z: f32,
        depth: f32,
    ) -> Option<Vec2> {
        let offset = Vec2::Y * depth;
        let face = self.cast(world, top.plane_at(z) - offset, top.point - offset)?;
        Some(top.plane_at(face.point.x))
    }
}
