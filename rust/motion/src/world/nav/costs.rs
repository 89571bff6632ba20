//! What each metre of a map costs to cross.

use super::ability::Ability;
use super::graph::{Graph, MapNode};
use super::islands::Islands;
use crate::base::math::{lerp, ramp};
use crate::world::bounds::Bounds;
use glam::Vec3;
use std::sync::{Arc, OnceLock};

/// A cost from which a surface is not crossed at all.
pub const IMPASSABLE: f32 = 1000.0;
/// What a rim costs, relative to the surface beside it.
const RIM_COST: f32 = 1.6;
/// The Y of a normal at which a floor or a ceiling starts to blend into a wall, which is 45°.
const LEVEL_NORMAL_Y: f32 = 0.7;
/// The Y of a normal at which the blend ends, which is 70°.
const WALL_NORMAL_Y: f32 = 0.34;

/// The cost of a metre. All costs that apply to a place are multiplied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Costs {
    /// By the direction that a surface faces.
    pub slopes: SlopeCosts,
    /// For each physics layer, from the first. Layers past the end cost 1.
    pub layers: Vec<f32>,
    /// By where a surface is.
    pub volumes: Vec<CostVolume>,
}

/// Costs by the direction that a surface faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlopeCosts {
    /// Facing up.
    pub floor: f32,
    /// Facing sideways.
    pub wall: f32,
    /// Facing down.
    pub ceiling: f32,
}

impl Default for SlopeCosts {
    fn default() -> Self {
        Self { floor: 1.0, wall: 1.0, ceiling: 1.0 }
    }
}

/// The cost of the surfaces within a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostVolume {
    /// In the map's space.
    pub bounds: Bounds,
    /// What their cost is multiplied by.
    pub cost: f32,
}

impl Costs {
    /// The cost of a metre at a node. It is infinite if any one cost there is impassable.
    fn weight_of(&self, node: &MapNode, is_rim: bool) -> f32 {
        let SlopeCosts { floor, wall, ceiling } = self.slopes;
        let level_cost = if node.normal.y > 0.0 { floor } else { ceiling };
        let wall_fraction = ramp(LEVEL_NORMAL_Y, WALL_NORMAL_Y, node.normal.y.abs());
        let mut product = lerp(level_cost, wall, wall_fraction);
        let mut highest = product;
        let mut apply = |cost: f32| {
            product *= cost;
            highest = highest.max(cost);
        };
        for (&cost, layer) in self.layers.iter().zip(0..u32::BITS) {
            if node.layers & (1 << layer) != 0 {
                apply(cost);
            }
        }
        for volume in &self.volumes {
            if volume.bounds.contains(node.point) {
                apply(volume.cost);
            }
        }
        if highest >= IMPASSABLE {
            return f32::INFINITY;
        }
        product.clamp(1.0 / IMPASSABLE, IMPASSABLE) * if is_rim { RIM_COST } else { 1.0 }
    }
}

/// A graph with its costs.
#[derive(Debug)]
pub struct SurfaceMap {
    /// Maps with different costs share this.
    pub graph: Arc<Graph>,
    /// The cost of a metre at each node. It is infinite where the node is closed.
    weights: Vec<f32>,
    /// The lowest of `weights`, which bounds the cost of any distance.
    pub(super) min_weight: f32,
    /// Found when a search first needs them. Costs may change in every frame, and most searches do not.
    pub(super) islands: OnceLock<Islands>,
}

impl SurfaceMap {
    /// Applies `costs` to every node.
    pub fn new(graph: Arc<Graph>, costs: &Costs) -> Self {
        let nodes = graph.nodes.iter().zip(&graph.is_rim);
        let weights = nodes.map(|(node, &is_rim)| costs.weight_of(node, is_rim)).collect();
        Self::with_weights(graph, weights)
    }

    /// The same map, without the places that a creature of this ability cannot walk on.
    pub fn limited_to(&self, ability: &Ability) -> Self {
        let nodes = 0..self.weights.len() as u32;
        let weights = nodes.map(|node| self.weight(node) * ability.cost_factor(&self.graph, node));
        Self::with_weights(self.graph.clone(), weights.collect())
    }

    fn with_weights(graph: Arc<Graph>, weights: Vec<f32>) -> Self {
        let min_weight = weights.iter().copied().fold(IMPASSABLE, f32::min);
        Self { graph, weights, min_weight, islands: OnceLock::new() }
    }

    /// Does the work for the first search that fails, so that it can be done on another thread.
    pub fn prepare(&self) {
        self.islands();
    }

    pub(super) fn islands(&self) -> &Islands {
        self.islands.get_or_init(|| Islands::new(&self.graph, |node| self.is_open(node)))
    }

    #[inline]
    pub(super) fn weight(&self, node: u32) -> f32 {
        self.weights[node as usize]
    }

    #[inline]
    pub(super) fn is_open(&self, node: u32) -> bool {
        self.weight(node).is_finite()
    }

    /// The nearest open node to a point. `up` is that of a creature there, or zero.
    pub(super) fn locate(&self, point: Vec3, up: Vec3) -> Option<u32> {
        if up != Vec3::ZERO
            && let Some(node) = self.graph.node_under(point, up)
            && self.is_open(node)
        {
            return Some(node);
        }
        self.graph.nearest_facing(point, |node| self.is_open(node))
    }
}
