//! The ground for a creature that walks without physics ticks: a plane that can run under its feet.

use crate::bridge::convert::{ToEngine, ToGlam};
use glam::Vec3;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;
use skitter_motion::{Hit, SurfaceId, Transform, World};

const BELT: SurfaceId = SurfaceId(1);

/// What a controller remembers between its ticks on the treadmill.
#[derive(Default)]
pub(super) struct TreadmillState {
    /// Where the controller was in the last frame of the preview.
    pub last_pose: Option<Transform>,
    /// Whether it has been moved in the editor since it was last edited, so that its feet step.
    pub is_stepping: bool,
    /// Whether the belt runs in the preview.
    pub walks_on_spot: bool,
    /// How far the belt has run, in world space.
    pub belt_offset: Vec3,
}

/// A treadmill through the creature's homes, or the scene's own solids if there is a `space`.
pub(super) struct TreadmillWorld {
    /// The belt is its XZ plane.
    pub plane: Transform,
    pub belt_offset: Vec3,
    pub space: Option<Gd<PhysicsDirectSpaceState3D>>,
    /// The creature's bodies, which rays pass through.
    pub own_bodies: Array<Rid>,
}

impl World for TreadmillWorld {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        if let Some(space) = &mut self.space {
            let mut query = PhysicsRayQueryParameters3D::create(from.engine(), to.engine())?;
            query.set_collision_mask(mask);
            query.set_exclude(&self.own_bodies);
            let hit = space.intersect_ray(&query);
            let vector = |key: &str| hit.get(key)?.try_to::<Vector3>().ok();
            return Some(Hit {
                point: vector("position")?.glam(),
                normal: vector("normal")?.glam().try_normalize()?,
                surface: SurfaceId::FIXED,
            });
        }
        let from_height = self.plane.local_point(from).y;
        let to_height = self.plane.local_point(to).y;
        (from_height >= 0.0 && to_height < 0.0).then(|| Hit {
            point: from.lerp(to, from_height / (from_height - to_height)),
            normal: self.plane.up(),
            surface: BELT,
        })
    }

    fn surface_pose(&mut self, _surface: SurfaceId) -> Option<Transform> {
        Some(Transform { position: self.belt_offset, ..Transform::IDENTITY })
    }
}
