//! Keeps the map in step with the node's data, leaps and costs, which may change at any time.

use super::SkitterSurfaceMap3D;
use crate::bridge::number::number;
use crate::bridge::report::flush;
use crate::bridge::workers;
use crate::navigation::baked_map::BakedMap;
use godot::classes::ProjectSettings;
use godot::prelude::*;
use skitter_motion::world::nav::{Costs, IMPASSABLE, Leaps, SlopeCosts, SurfaceMap, Surfaces};
use std::sync::Arc;

/// The number of physics layers.
const LAYER_COUNT: usize = 32;

impl SkitterSurfaceMap3D {
    /// The surfaces in `data`, if it has any that could be read.
    pub(super) fn saved_surfaces(&self) -> Option<Arc<Surfaces>> {
        self.data.as_ref()?.bind().surfaces()
    }

    /// The map as the settings are now, if there is one.
    pub(super) fn current_map(&mut self) -> Option<Arc<SurfaceMap>> {
        let surfaces = self.saved_surfaces()?;
        let mut baked = match self.baked.take() {
            Some(baked) if Arc::ptr_eq(&baked.surfaces, &surfaces) => baked,
            _ => {
                self.variants.clear();
                let prepared = self.data.as_ref().and_then(|data| data.bind().prepared());
                prepared.unwrap_or_else(|| {
                    BakedMap::new(surfaces, self.leaps(), self.costs(), &workers::all())
                })
            }
        };
        self.apply_settings(&mut baked);
        flush!(self);
        let map = baked.map.clone();
        self.baked = Some(baked);
        Some(map)
    }

    /// Brings a map's leaps and costs up to date. It allocates nothing unless they have changed.
    pub(super) fn apply_settings(&mut self, baked: &mut BakedMap) {
        let leaps = self.leaps();
        if baked.leaps != leaps {
            *baked = BakedMap::new(baked.surfaces.clone(), leaps, self.costs(), &workers::all());
        }
        let costs = baked.map.costs();
        let has_same_costs = costs.slopes == self.slope_costs()
            && costs.max_drop == number!(self.max_drop)
            && costs.layers.iter().copied().eq(self.valid_layer_costs())
            && costs.volumes.iter().eq(self.volumes.iter().map(|named| &named.volume));
        if !has_same_costs {
            baked.set_costs(&self.costs());
        }
    }

    pub(super) fn leaps(&mut self) -> Leaps {
        let speed = number!(self.jump_speed);
        Leaps { speed, gravity: if speed > 0.0 { default_gravity() } else { 0.0 } }
    }

    pub(super) fn costs(&mut self) -> Costs {
        if !self.layer_costs.as_slice().iter().all(|&cost| cost > 0.0) {
            self.reporter.problem(
                "`layer_costs` has one that is not above 0, which counts as 1. Set it to that.",
            );
        }
        Costs {
            slopes: self.slope_costs(),
            layers: self.valid_layer_costs().collect(),
            volumes: self.volumes.iter().map(|named| named.volume).collect(),
            max_drop: number!(self.max_drop),
        }
    }

    fn slope_costs(&mut self) -> SlopeCosts {
        SlopeCosts {
            floor: number!(self.floor_cost).min(IMPASSABLE),
            wall: number!(self.wall_cost).min(IMPASSABLE),
            ceiling: number!(self.ceiling_cost).min(IMPASSABLE),
        }
    }

    fn valid_layer_costs(&self) -> impl Iterator<Item = f32> {
        let given = self.layer_costs.as_slice().iter().take(LAYER_COUNT);
        given.map(|&cost| if cost > 0.0 { cost } else { 1.0 })
    }
}

/// The project's, in m/s².
fn default_gravity() -> f32 {
    ProjectSettings::singleton().get_setting("physics/3d/default_gravity").try_to().unwrap_or(0.0)
}
