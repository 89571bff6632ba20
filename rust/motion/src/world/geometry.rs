//! The one way in which solvers see geometry.

use crate::{Hit, Pose, SurfaceId};
use glam::Vec3;

/// Geometry, as a creature sees it. All vectors are in world space.
pub trait World {
    /// The first surface on a layer in `mask` that the segment enters, if any.
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit>;

    /// Where a surface is now, or `None` once it is gone.
    fn surface_pose(&mut self, _surface: SurfaceId) -> Option<Pose> {
        Some(Pose::IDENTITY)
    }

    /// The layers that a surface is on, a bit each.
    fn surface_layers(&mut self, _surface: SurfaceId) -> u32 {
        u32::MAX
    }

    /// If a surface is part of a creature of about this ride height, how fast that walks, in m/s.
    #[doc(hidden)]
    fn peer_speed(&mut self, _surface: SurfaceId, _height: f32) -> Option<f32> {
        None
    }

    /// Gravity at a point, in m/s².
    fn gravity(&mut self, _at: Vec3) -> Vec3 {
        Vec3::NEG_Y * 9.8
    }
}

/// A world that is one endless floor, through this pose's origin and facing its +Y.
pub struct Plane(pub Pose);

impl World for Plane {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, _mask: u32) -> Option<Hit> {
        let normal = self.0.up();
        let [start, end] = [from, to].map(|point| (point - self.0.position).dot(normal));
        let point = || from.lerp(to, start / (start - end));
        (start >= 0.0 && end < 0.0).then(|| Hit {
            point: point(),
            normal,
            surface: SurfaceId::FIXED,
        })
    }
}
