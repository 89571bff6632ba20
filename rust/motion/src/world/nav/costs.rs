//! What each metre of a map costs to cross.

use super::ability::Ability;
use super::graph::{Graph, MapNode};
use super::islands::Islands;
use super::links::LeapLink;
use super::patches::Patches;
use crate::base::math::{lerp, ramp};
use crate::base::workers::Workers;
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
    /// The farthest that a creature lets itself fall, in metres.
    pub max_drop: f32,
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
    /// Boxes that hold every place whose cost differs from what it was.
    fn changes_from(&self, old: &Self) -> Vec<Bounds> {
        if self.slopes != old.slopes || self.layers != old.layers {
            return vec![Bounds::EVERYWHERE];
        }
        let count = |costs: &Self, volume| costs.volumes.iter().filter(|&it| it == volume).count();
        let all = self.volumes.iter().chain(&old.volumes);
        let changed = all.filter(|&volume| count(self, volume) != count(old, volume));
        changed.map(|volume| volume.bounds).collect()
    }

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
    costs: Costs,
    /// What it is limited to, unless it is for creatures that go anywhere.
    ability: Option<Ability>,
    /// The cost of a metre at each node. It is infinite where the node is closed.
    weights: Arc<[f32]>,
    /// The lowest of `weights`, which bounds the cost of any distance.
    pub(super) min_weight: f32,
    /// Found when a search first needs it. Costs may change in every frame, and most searches do not.
    overview: OnceLock<Arc<Overview>>,
    /// That of the map which this was made from, of which most still holds.
    earlier: Option<Arc<Overview>>,
}

/// What a long search needs.
#[derive(Debug)]
struct Overview {
    patches: Patches,
    islands: Islands,
}

impl SurfaceMap {
    /// Applies `costs` to every node.
    pub fn new(graph: Arc<Graph>, costs: &Costs) -> Self {
        let nodes = graph.nodes.iter().zip(&graph.is_rim);
        let weights = nodes.map(|(node, &is_rim)| costs.weight_of(node, is_rim)).collect();
        Self::with_weights(graph, costs, weights)
    }

    /// The same map, without the places that a creature of this ability cannot walk on.
    pub fn limited_to(&self, ability: &Ability) -> Self {
        let nodes = 0..self.weights.len() as u32;
        let weights = nodes.map(|node| self.weight(node) * ability.cost_factor(&self.graph, node));
        let map = Self::with_weights(self.graph.clone(), &self.costs, weights.collect());
        Self { ability: Some(*ability), earlier: self.latest_overview(), ..map }
    }

    /// The same map with other costs. Only the chunks in which those differ are looked at.
    pub fn with_costs(&self, costs: &Costs) -> Self {
        let graph = &self.graph;
        let changes = costs.changes_from(&self.costs);
        let mut weights = self.weights.clone();
        for chunk in &graph.chunks {
            let bounds = graph.bounds_of(chunk);
            if !changes.iter().any(|changed| changed.overlaps(bounds)) {
                continue;
            }
            let weights = Arc::make_mut(&mut weights);
            for node in chunk.nodes() {
                let factor = self.ability.map_or(1.0, |ability| ability.cost_factor(graph, node));
                let weight = costs.weight_of(graph.node(node), graph.is_rim[node as usize]);
                weights[node as usize] = weight * factor;
            }
        }
        let is_same = Arc::ptr_eq(&weights, &self.weights);
        let overview = if is_same { self.overview.clone() } else { OnceLock::new() };
        let map = Self::with_weights(graph.clone(), costs, weights);
        Self { ability: self.ability, overview, earlier: self.latest_overview(), ..map }
    }

    fn with_weights(graph: Arc<Graph>, costs: &Costs, weights: Arc<[f32]>) -> Self {
        // Floats that are not negative sort as their bits do, which is quicker.
        let lowest = weights
            .iter()
            .map(|it| it.to_bits() as i32)
            .fold(IMPASSABLE.to_bits() as i32, i32::min);
        Self {
            graph,
            costs: costs.clone(),
            ability: None,
            weights,
            min_weight: f32::from_bits(lowest as u32),
            overview: OnceLock::new(),
            earlier: None,
        }
    }

    fn latest_overview(&self) -> Option<Arc<Overview>> {
        self.overview.get().or(self.earlier.as_ref()).cloned()
    }

    /// What it was made with.
    pub fn costs(&self) -> &Costs {
        &self.costs
    }

    /// Does now what the first long search would.
    pub fn prepare(&self, workers: &Workers) {
        self.overview(workers);
    }

    fn overview(&self, workers: &Workers) -> &Overview {
        self.overview.get_or_init(|| {
            let earlier = self.earlier.as_ref().map(|earlier| &earlier.patches);
            let patches = Patches::new(&self.graph, &self.weights, earlier, workers);
            Arc::new(Overview { islands: Islands::new(&patches), patches })
        })
    }

    pub(super) fn patches(&self) -> &Patches {
        &self.overview(&Workers::default()).patches
    }

    /// `goal` if that can be reached from `start`, or else the node nearest to `point` that can. That is
    /// looked for round the nearest patch.
    pub(super) fn nearest_reachable(&self, start: u32, goal: u32, point: Vec3) -> Option<u32> {
        let Overview { patches, islands } = self.overview(&Workers::default());
        let first = patches.of_node(start)?;
        if islands.joins(first, patches.of_node(goal)?) {
            return Some(goal);
        }
        let reach = islands.reach_from(first, self.max_drop());
        let is_reached = |node: u32| patches.of_node(node).is_some_and(|it| reach.contains(it));
        if is_reached(goal) {
            return Some(goal);
        }
        let reached = (0..patches.len() as u32).filter(|&patch| reach.contains(patch));
        let distance = |centre: &Vec3| centre.distance_squared(point);
        let centres = reached.map(|patch| patches.centre(patch));
        let nearest = centres.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        self.graph.nearest_around(point, nearest, is_reached)
    }

    /// Metres.
    #[inline]
    pub(super) fn max_drop(&self) -> f32 {
        self.costs.max_drop
    }

    /// Whether any drop or jump can be taken.
    #[inline]
    pub(super) fn has_leaps(&self) -> bool {
        self.graph.links.least_fall() <= self.max_drop()
    }

    /// The leaps that can be taken from a node.
    #[inline]
    pub(super) fn leaps_from(&self, node: u32) -> impl Iterator<Item = &LeapLink> {
        let links = if self.has_leaps() { self.graph.links.leaving(node) } else { &[] };
        links.iter().filter(|link| link.fall <= self.max_drop())
    }

    #[inline]
    pub(super) fn leap_between(&self, from: u32, to: u32) -> Option<&LeapLink> {
        self.leaps_from(from).find(|link| link.to == to)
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
