//! What each metre of a map costs to cross.

use super::graph::{Graph, Node};
use crate::base::math::{lerp, ramp};
use glam::Vec3;
use std::sync::Arc;

/// A cost from which a surface is not crossed at all.
pub const IMPASSABLE: f32 = 1000.0;
/// What a rim costs against the surface beside it.
const RIM: f32 = 1.6;
/// The Y of a normal at which a floor ends and a wall has begun, which are 45° and 70°.
const SLOPES: (f32, f32) = (0.7, 0.34);

/// All costs that apply to a place are multiplied.
#[derive(Clone, Debug, PartialEq)]
pub struct Costs {
    /// Of a floor, a wall and a ceiling.
    pub slopes: [f32; 3],
    /// Of each physics layer.
    pub layers: Vec<f32>,
    /// Boxes, as a low and a high corner.
    pub volumes: Vec<([Vec3; 2], f32)>,
}

impl Default for Costs {
    fn default() -> Self {
        Self { slopes: [1.0; 3], layers: Vec::new(), volumes: Vec::new() }
    }
}

/// A graph with its costs.
#[derive(Debug)]
pub struct SurfaceMap {
    pub graph: Arc<Graph>,
    /// For each node. It is infinite where there is no way.
    pub(super) weights: Vec<f32>,
    pub(super) least: f32,
}

impl SurfaceMap {
    pub fn new(graph: Arc<Graph>, costs: &Costs) -> Self {
        let weight = |(node, &is_rim): (&Node, &bool)| {
            let level = costs.slopes[if node.normal.y > 0.0 { 0 } else { 2 }];
            let mut weight =
                lerp(level, costs.slopes[1], ramp(SLOPES.0, SLOPES.1, node.normal.y.abs()));
            let mut highest = weight;
            let layers = costs.layers.iter().zip(0..32).filter(|it| node.layers >> it.1 & 1 == 1);
            let holds = |it: &&([Vec3; 2], f32)| {
                node.point.cmpge(it.0[0]).all() && node.point.cmple(it.0[1]).all()
            };
            for cost in
                layers.map(|it| *it.0).chain(costs.volumes.iter().filter(holds).map(|it| it.1))
            {
                (weight, highest) = (weight * cost, highest.max(cost));
            }
            let weight =
                weight.clamp(1.0 / IMPASSABLE, IMPASSABLE) * if is_rim { RIM } else { 1.0 };
            if highest >= IMPASSABLE { f32::INFINITY } else { weight }
        };
        let weights: Vec<f32> = graph.nodes.iter().zip(&graph.rims).map(weight).collect();
        let least = weights.iter().copied().fold(IMPASSABLE, f32::min);
        Self { graph, weights, least }
    }

    pub fn is_open(&self, node: u32) -> bool {
        self.weights[node as usize].is_finite()
    }

    /// The nearest node to a point that can be stood on. `up` is that of a creature there, or zero.
    pub fn locate(&self, point: Vec3, up: Vec3) -> Option<u32> {
        let under = (up != Vec3::ZERO).then(|| self.graph.node_under(point, up)).flatten();
        under
            .filter(|&node| self.is_open(node))
            .or_else(|| self.graph.nearest(point, true, |it| self.is_open(it)))
    }
}
