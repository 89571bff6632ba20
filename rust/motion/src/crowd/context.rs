//! What every creature of a swarm reads during one tick.

use super::build::SwarmBuild;
use super::crowding::Separation;
use super::gravity::{GravityArea, gravity_at};
use super::movers::Movers;
use super::published::Published;
use super::settings::SwarmSettings;
use super::targets::Targets;
use crate::world::Bounds;
use crate::world::baked::Ground;
use crate::world::view::View;
use glam::Vec3;

/// The inputs of one tick, in world space. Nothing changes them, so all threads share them.
pub(super) struct TickContext<'a> {
    pub build: &'a SwarmBuild,
    pub settings: &'a SwarmSettings,
    pub ground: &'a Ground,
    pub movers: &'a Movers,
    pub areas: &'a [GravityArea],
    pub views: &'a [View],
    pub targets: &'a Targets,
    /// The box round the level: its ground, its doors and lifts, and its areas.
    pub level_bounds: Option<Bounds>,
    pub separation: Separation<'a>,
    /// The results of the last tick.
    pub previous: &'a Published,
    /// In seconds.
    pub delta: f32,
}

impl TickContext<'_> {
    /// In m/s².
    #[inline]
    pub fn gravity_at(&self, point: Vec3) -> Vec3 {
        gravity_at(point, self.areas, self.settings.gravity)
    }
}
