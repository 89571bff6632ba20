//! The world, as one crawler probes it during one tick.

use super::settings::CrawlSettings;
use crate::{Hit, SurfaceId, World};
use glam::Vec3;

/// The skin, in ride heights.
const SKIN: f32 = 0.01;
/// The rounding error of a position, as a fraction of its largest coordinate.
pub(super) const RELATIVE_EPSILON: f32 = 1e-6;

/// Casts a crawler's rays, in world space.
pub(super) struct Prober<'a, W> {
    pub world: &'a mut W,
    pub settings: &'a CrawlSettings,
    /// The smallest detail that matters, in metres.
    pub skin: f32,
}

impl<'a, W: World> Prober<'a, W> {
    /// `position` is the crawler's. Far from the origin floats hold less detail, so the skin grows.
    pub fn new(world: &'a mut W, settings: &'a CrawlSettings, position: Vec3) -> Self {
        let rounding = RELATIVE_EPSILON * position.abs().max_element();
        Self { world, settings, skin: (SKIN * settings.ride_height).max(rounding) }
    }

    /// The first solid that a segment meets.
    pub fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.world.cast_ray(from, to, self.settings.collision_mask)
    }

    /// Whether a surface is on a layer that may be walked on.
    pub fn is_climbable(&mut self, surface: SurfaceId) -> bool {
        self.settings.climbs_all_layers()
            || self.world.surface_layers(surface) & self.settings.climb_mask != 0
    }
}
