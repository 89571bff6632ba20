//! Which nodes of a map one kind of creature cannot walk on.

use super::graph::{Graph, MapNode};
use glam::{IVec3, Vec3};
use std::f32::consts::PI;

/// A step of over this fraction of the tallest is hard, since it may fail if it is met at a slant.
const HARD_STEP_FRACTION: f32 = 0.5;
/// What the cost of a hard step is multiplied by.
const HARD_STEP_COST: f32 = 10.0;
/// The same for the sides of what is jumped.
const JUMP_COST: f32 = 3.0;
/// A jump starts from ground whose normal has at least this Y.
const MIN_TAKE_OFF_NORMAL_Y: f32 = 0.9;
/// Keeps rounding from closing a slope that is exactly at the limit.
const SLOPE_EPSILON: f32 = 1e-3;

/// The limits on where a creature can walk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ability {
    /// Radians from level.
    pub max_slope: f32,
    /// The tallest step that it takes if it cannot climb walls, in the map's radii.
    pub max_step: f32,
    /// The tallest fence or ledge that it jumps, in the same unit.
    pub max_jump: f32,
    /// The physics layers that it can walk on.
    pub climb_mask: u32,
}

impl Ability {
    /// It goes anywhere.
    pub const ANY: Self =
        Self { max_slope: PI, max_step: 0.0, max_jump: 0.0, climb_mask: u32::MAX };

    fn climbs_walls(&self) -> bool {
        self.max_slope > 0.5 * PI - SLOPE_EPSILON
    }

    /// What a node's cost is multiplied by. It is infinite where the creature cannot go.
    pub(super) fn cost_factor(&self, graph: &Graph, index: u32) -> f32 {
        let walking = self.walking_cost_factor(graph, index);
        if walking.is_infinite() && self.can_jump(graph, index) { JUMP_COST } else { walking }
    }

    /// Whether a node is on the side or the top of something that is low enough to jump.
    fn can_jump(&self, graph: &Graph, index: u32) -> bool {
        let node = graph.node(index);
        if self.max_jump <= 0.0 || node.layers & self.climb_mask == 0 || node.normal.y < -0.5 {
            return false;
        }
        // The ground is looked for straight down, just off the side.
        let max_height = self.max_jump * graph.radius;
        let outward = node.normal.with_y(0.0).normalize_or_zero();
        let beside = node.point + outward * (graph.node_height() + graph.cell);
        let top = graph.cell_of(beside + Vec3::Y * graph.node_height());
        let cell_count = (max_height / graph.cell).ceil() as i32 + 1;
        (0..=cell_count).filter_map(|down| graph.node_in(top - IVec3::Y * down)).any(|ground| {
            let ground = graph.node(ground);
            ground.normal.y > MIN_TAKE_OFF_NORMAL_Y && node.point.y - ground.point.y <= max_height
        })
    }

    fn walking_cost_factor(&self, graph: &Graph, index: u32) -> f32 {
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
