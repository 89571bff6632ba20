//! Baked surfaces, with the searchable maps that have been made from them.

use super::needs::Needs;
use crate::bridge::workers;
use skitter_motion::base::workers::Workers;
use skitter_motion::world::nav::{Ability, Costs, Graph, Leaps, SurfaceMap, Surfaces};
use std::sync::Arc;

/// The most abilities whose maps are cached. Any other takes the one with the nearest slope.
const MAX_ABILITIES: usize = 32;

#[derive(Clone)]
pub(super) struct BakedMap {
    pub surfaces: Arc<Surfaces>,
    /// The map for creatures that can walk everywhere.
    pub map: Arc<SurfaceMap>,
    /// What its graph was made with.
    pub leaps: Leaps,
    limited_maps: Vec<LimitedMap>,
}

/// The map for creatures that cannot walk everywhere.
#[derive(Clone)]
struct LimitedMap {
    ability: Ability,
    map: Arc<SurfaceMap>,
}

impl LimitedMap {
    fn with_costs(&mut self, costs: &Costs) -> Arc<SurfaceMap> {
        if self.map.costs() != costs {
            self.map = Arc::new(self.map.with_costs(costs));
        }
        self.map.clone()
    }
}

impl BakedMap {
    pub fn new(surfaces: Arc<Surfaces>, leaps: Leaps, costs: Costs, workers: &Workers) -> Self {
        let graph = Arc::new(Graph::new(&surfaces, &leaps, workers));
        let map = Arc::new(SurfaceMap::new(graph, &costs));
        map.prepare(workers);
        Self { surfaces, map, leaps, limited_maps: Vec::new() }
    }

    /// The maps of other abilities follow when they are next asked for.
    pub fn set_costs(&mut self, costs: &Costs) {
        self.map = Arc::new(self.map.with_costs(costs));
    }

    /// The map without the places that a creature cannot walk on.
    pub fn map_for(&mut self, needs: &Needs) -> Arc<SurfaceMap> {
        let Some(ability) = needs.ability(self.surfaces.radius) else { return self.map.clone() };
        if let Some(cached) = self.limited_maps.iter_mut().find(|cached| cached.ability == ability)
        {
            return cached.with_costs(self.map.costs());
        }
        if self.limited_maps.len() >= MAX_ABILITIES {
            let error = |cached: &LimitedMap| (cached.ability.max_slope - ability.max_slope).abs();
            let nearest = self.limited_maps.iter_mut().min_by(|a, b| error(a).total_cmp(&error(b)));
            return nearest.map_or_else(|| self.map.clone(), |it| it.with_costs(self.map.costs()));
        }
        self.add_ability(ability, &workers::all())
    }

    /// Those that it has maps for.
    pub fn abilities(&self) -> Vec<Ability> {
        self.limited_maps.iter().map(|cached| cached.ability).collect()
    }

    pub fn add_ability(&mut self, ability: Ability, workers: &Workers) -> Arc<SurfaceMap> {
        let map = Arc::new(self.map.limited_to(&ability));
        map.prepare(workers);
        self.limited_maps.push(LimitedMap { ability, map: map.clone() });
        map
    }
}
