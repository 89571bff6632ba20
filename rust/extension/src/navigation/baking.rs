//! One bake, from a copy of the level's collision to a map that can be searched.
//!
//! A request holds nothing of the engine's, so any thread can run it.

use super::baked_map::BakedMap;
use super::needs::MapSize;
use crate::bridge::collision::{Collision, LeftOut};
use crate::bridge::workers;
use glam::Affine3A;
use skitter_motion::base::workers::{Task, Workers};
use skitter_motion::world::Bounds;
use skitter_motion::world::baked::GroundBuilder;
use skitter_motion::world::nav::{Ability, BakeError, BakeProgress, Costs, Leaps, Surfaces};
use std::sync::Arc;

/// The side of a cell unless the user has set it, in radii.
pub(super) const DEFAULT_CELL: f32 = 0.75;
/// A radius that the user has not set is raised while the map would have more nodes than this.
const MAX_FITTED_NODES: usize = 1 << 20;
/// The factor by which it is raised in each step.
const COARSENING_FACTOR: f32 = 1.25;

/// All that a bake needs. Boxes are in the map's space.
pub(super) struct BakeRequest {
    pub collision: Collision,
    /// From world space to the map's.
    pub to_map: Affine3A,
    /// What to start from. It is empty unless only a region has changed.
    pub surfaces: Arc<Surfaces>,
    /// What is mapped.
    pub bounds: Bounds,
    /// What has changed since `surfaces` were baked.
    pub changed: Bounds,
    pub leaps: Leaps,
    pub costs: Costs,
    /// Those of the creatures that use the map which this replaces. Their maps are made with it.
    pub abilities: Vec<Ability>,
    /// Whether the radius is a creature's and not the user's, and so may be raised for a large level.
    pub may_coarsen: bool,
    /// The size of a map that exists. The bake is cancelled if that serves the same creatures.
    pub existing_size: Option<MapSize>,
}

pub(super) struct BakeOutcome {
    pub result: Result<BakedMap, BakeError>,
    /// The first shape that could not be baked.
    pub left_out: Option<LeftOut>,
}

impl BakeOutcome {
    fn cancelled() -> Self {
        Self { result: Err(BakeError::Cancelled), left_out: None }
    }
}

impl BakeRequest {
    /// Bakes, and returns when that is done.
    pub fn run(self, progress: &BakeProgress, workers: &Workers) -> BakeOutcome {
        let (level, left_out) = self.collision.builder(self.to_map);
        let mut surfaces = Arc::unwrap_or_clone(self.surfaces);
        if self.may_coarsen {
            coarsen_to_fit(&mut surfaces, &level, self.bounds);
        }
        let size = MapSize { radius: surfaces.radius, mask: surfaces.mask.unwrap_or_default() };
        if self.existing_size.is_some_and(|existing| existing.serves(&size)) {
            return BakeOutcome::cancelled();
        }
        let result =
            surfaces.bake(&level, self.bounds, self.changed, progress, workers).map(|()| {
                let mut baked = BakedMap::new(surfaces.into(), self.leaps, self.costs, workers);
                for ability in self.abilities {
                    baked.add_ability(ability, workers);
                }
                baked
            });
        BakeOutcome { result, left_out }
    }
}

/// Raises the radius of empty surfaces until their map would be small enough, but not past the default.
fn coarsen_to_fit(surfaces: &mut Surfaces, level: &GroundBuilder, bounds: Bounds) {
    let max_radius = MapSize::DEFAULT.radius;
    while surfaces.radius < max_radius && !surfaces.would_fit(MAX_FITTED_NODES, level, bounds) {
        surfaces.radius = (COARSENING_FACTOR * surfaces.radius).min(max_radius);
        surfaces.cell = DEFAULT_CELL * surfaces.radius;
    }
}

/// A bake on the shared workers. Dropping it cancels the bake.
pub(super) struct BackgroundBake {
    progress: CancelOnDrop,
    task: Task<BakeOutcome>,
}

struct CancelOnDrop(Arc<BakeProgress>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl BackgroundBake {
    /// Where there are no threads, it is done at once.
    pub fn start(request: BakeRequest) -> Self {
        let progress = Arc::new(BakeProgress::default());
        let shared = progress.clone();
        let task = workers::all().spawn(move |workers| request.run(&shared, workers));
        Self { progress: CancelOnDrop(progress), task }
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        let CancelOnDrop(progress) = &self.progress;
        progress.fraction()
    }

    pub fn is_done(&mut self) -> bool {
        self.task.is_done()
    }

    /// Waits for it. A bake that has panicked counts as cancelled.
    pub fn finish(self) -> BakeOutcome {
        self.task.finish().unwrap_or_else(BakeOutcome::cancelled)
    }
}
