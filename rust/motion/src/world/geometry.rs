//! The trait through which solvers see all geometry.

use crate::{Hit, SurfaceId, Transform};
use glam::Vec3;

/// Gravity in a world that gives none of its own, in m/s².
const DEFAULT_GRAVITY: f32 = 9.8;

/// Geometry, as a creature sees it. All vectors are in world space.
pub trait World {
    /// The first surface on a layer in `mask` that the segment enters, if any.
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit>;

    /// Where a surface is now, or `None` once it is gone.
    fn surface_pose(&mut self, _surface: SurfaceId) -> Option<Transform> {
        Some(Transform::IDENTITY)
    }

    /// The layers that a surface is on, a bit each.
    fn surface_layers(&mut self, _surface: SurfaceId) -> u32 {
        u32::MAX
    }

    /// If a surface is part of a creature of about this ride height, how fast that walks, in m/s.
    fn peer_speed(&mut self, _surface: SurfaceId, _height: f32) -> Option<f32> {
        None
    }

    /// Gravity at a point, in m/s².
    fn gravity(&mut self, _at: Vec3) -> Vec3 {
        Vec3::NEG_Y * DEFAULT_GRAVITY
    }
}

/// A world that is one endless floor, through this pose's origin and facing its +Y.
pub struct Plane(pub Transform);

impl World for Plane {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, _mask: u32) -> Option<Hit> {
        let Self(pose) = self;
        let normal = pose.up();
        let start_height = (from - pose.position).dot(normal);
        let end_height = (to - pose.position).dot(normal);
        if !(start_height >= 0.0 && end_height < 0.0) {
            return None;
        }
        let point = from.lerp(to, start_height / (start_height - end_height));
        Some(Hit { point, normal, surface: SurfaceId::FIXED })
    }
}
