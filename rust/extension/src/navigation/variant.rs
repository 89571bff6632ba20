//! The extra maps for creatures that a node's saved map does not fit.

use super::baked_map::BakedMap;
use super::baking::BackgroundBake;
use super::needs::MapSize;
use skitter_motion::world::Bounds;
use skitter_motion::world::nav::SurfaceMap;
use std::sync::Arc;

/// A map of another size or mask than the saved one.
pub(super) struct MapVariant {
    pub size: MapSize,
    /// `None` until its first bake is done, and if that found nothing better than the saved map.
    pub baked: Option<BakedMap>,
    pub running_bake: Option<BackgroundBake>,
    /// What has changed in the level since it was copied for this, in the map's space.
    pub changed: Option<Bounds>,
}

impl MapVariant {
    /// One that has yet to be baked.
    pub fn new(size: MapSize) -> Self {
        Self { size, baked: None, running_bake: None, changed: Some(Bounds::EVERYWHERE) }
    }
}

/// What to do for a creature that no map fits yet.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BakeUrgency {
    /// Bake nothing, since its size may still change.
    NotYet,
    /// Bake its map in the background.
    Background,
    /// Wait for the bake, since it has gone without for too long.
    Blocking,
}

/// The best map that there is now for a creature.
pub(super) struct FittedMap {
    pub map: Arc<SurfaceMap>,
    /// Whether a map that fits better is on its way.
    pub is_provisional: bool,
}
