//! The world in a member's own space, where that member has size 1.
//!
//! A point of that space is scaled by the member's size, and then moved by its ride transform, to
//! give world space. A member that rides a mover takes its space along, so its crawler and its feet
//! need not track any surface.

use super::context::TickContext;
use super::movers::NearMovers;
use crate::world::baked::{Ground, Nearby};
use crate::{Hit, SurfaceId, Transform, World};
use glam::Vec3;

/// The ground and the movers as one member sees them.
pub(super) struct ScaledWorld<'a> {
    ground: &'a Ground,
    nearby: &'a Nearby,
    size: f32,
    inverse_size: f32,
    tick: &'a TickContext<'a>,
    near_movers: &'a NearMovers,
    /// Present only if the member has ridden, or a mover is near.
    ride_transform: Option<Transform>,
}

impl<'a> ScaledWorld<'a> {
    /// Takes a member's fields one by one, so that its others stay free to change.
    #[inline]
    pub fn new(
        size: f32,
        ride_transform: Option<Transform>,
        nearby: &'a Nearby,
        near_movers: &'a NearMovers,
        tick: &'a TickContext<'a>,
    ) -> Self {
        let has_movers = !near_movers.is_empty();
        Self {
            ground: tick.ground,
            nearby,
            size,
            inverse_size: size.recip(),
            tick,
            near_movers,
            ride_transform: ride_transform.or(has_movers.then_some(Transform::IDENTITY)),
        }
    }

    #[cold]
    fn cast_among_movers(&self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let ride = self.ride_transform?;
        let from = ride.point(from * self.size);
        let to = ride.point(to * self.size);
        let on_ground = self.nearby.cast(self.ground, from, to, mask);
        let end = on_ground.map_or(to, |hit| hit.point);
        let on_mover = self.tick.movers.cast(self.near_movers.iter().copied(), from, end, mask);
        let hit = on_mover.map(|(_, hit)| hit).or(on_ground)?;
        Some(Hit {
            point: ride.local_point(hit.point) * self.inverse_size,
            normal: ride.rotation.conjugate() * hit.normal,
            ..hit
        })
    }
}

impl World for ScaledWorld<'_> {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        if self.ride_transform.is_some() {
            return self.cast_among_movers(from, to, mask);
        }
        let hit = self.nearby.cast(self.ground, from * self.size, to * self.size, mask)?;
        Some(Hit { point: hit.point * self.inverse_size, ..hit })
    }

    fn surface_layers(&mut self, surface: SurfaceId) -> u32 {
        self.ground.surface_layers(surface)
    }

    fn gravity(&mut self, at: Vec3) -> Vec3 {
        let at = at * self.size;
        let gravity = match self.ride_transform {
            Some(ride) => ride.rotation.conjugate() * self.tick.gravity_at(ride.point(at)),
            None => self.tick.gravity_at(at),
        };
        gravity * self.inverse_size
    }
}
