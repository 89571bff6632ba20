//! Which nodes of a map one kind of creature cannot walk on.

use super::graph::{Graph, MapNode};
use std::f32::consts::PI;

/// A step of over this fraction of the tallest is hard, since it may fail if it is met at a slant.
const HARD_STEP_FRACTION: f32 = 0.5;
/// What the cost of a hard step is multiplied by.
const HARD_STEP_COST: f32 = 10.0;
/// Keeps rounding from closing a slope that is exactly at the limit.
const SLOPE_EPSILON: f32 = 1e-3;

/// The limits on where a creature can walk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ability {
    /// Radians from level.
    pub max_slope: f32,
    /// The tallest step that it takes if it cannot climb walls, in the map's radii.
    pub max_step: f32,
    /// The physics layers that it can walk on.
    pub climb_mask: u32,
}

impl Ability {
    /// It goes anywhere.
    pub const ANY: Self = Self { max_slope: PI, max_step: 0.0, climb_mask: u32::MAX };

    fn climbs_walls(&self) -> bool {
        self.max_slope > 0.5 * PI - SLOPE_EPSILON
    }

    /// What a node's cost is multiplied by. It is infinite where the creature cannot go.
    pub(super) fn cost_factor(&self, graph: &Graph, index: u32) -> f32 {
        let node = graph.node(index);
        if node.layers & self.climb_mask == 0 {
            return f32::INFINITY;
        }
        let min_normal_y = self.max_slope.min(PI).cos() - SLOPE_EPSILON;
        let is_walkable = |node: &MapNode| node.normal.y >= min_normal_y;
        let slope_factor = if is_walkable(node) { 1.0 } else { f32::INFINITY };
        if self.climbs_walls() || !graph.is_ledge[index as usize] || node.normal.y <= 0.0 {
            return slope_factor;
        }

        // A ledge is a step, as tall as it is over the walkable ground beside it.
        let ground = graph.neighbours(index).filter(|neighbour| is_walkable(neighbour));
        let heights = ground.map(|ground| (node.point - ground.point).dot(ground.normal));
        let max_height = self.max_step * graph.radius;
        match heights.reduce(f32::max) {
            Some(height) if height > max_height => f32::INFINITY,
            Some(height) if height > HARD_STEP_FRACTION * max_height => HARD_STEP_COST,
            Some(_) => 1.0,
            None => slope_factor,
        }
    }
}
