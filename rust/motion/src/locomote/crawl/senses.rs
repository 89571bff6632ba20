//! The world, as one crawler probes it during one tick.

use super::CrawlSettings;
use crate::{Hit, World};
use glam::Vec3;

pub(super) struct Senses<'a, W> {
    pub world: &'a mut W,
    pub settings: &'a CrawlSettings,
    /// The smallest detail that matters, in metres.
    pub skin: f32,
}

impl<'a, W: World> Senses<'a, W> {
    /// `near` is where the crawler is: far from the origin, floats hold less detail.
    pub fn new(world: &'a mut W, settings: &'a CrawlSettings, near: Vec3) -> Self {
        let skin = (0.01 * settings.ride_height).max(1e-6 * near.abs().max_element());
        Self { world, settings, skin }
    }

    pub fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.world.cast_ray(from, to, self.settings.collision_mask)
    }
}
