//! Finds the drops from ceilings and the jumps from ledges.
//!
//! A flight is traced through the grid, and ends at the first node that it meets. It needs no rays,
//! since every path into a solid leads through a node.

use super::graph::{Graph, MapNode};
use super::grid::{chunk_of, local_cell};
use super::links::{LeapLink, LeapLinks};
use glam::{IVec3, Vec3};

struct Tuning {
    /// A node is on a ceiling if the Y of its normal is under this.
    ceiling_normal_y: f32,
    /// A drop can land on a node if the Y of its normal is over this.
    landing_normal_y: f32,
    /// A node is at a ledge if the Y of its normal is over this, and a neighbour's that leans away is under it.
    ledge_normal_y: f32,
    /// What a link costs besides its length, in radii.
    fixed_cost: f32,
    /// The metres of walking that each metre of a drop counts for.
    drop_cost_per_metre: f32,
    /// The fraction of its greatest speed that a creature makes a second, shorter jump with.
    short_jump_speed: f32,
    /// The most cells that a flight is traced for.
    max_flight_cells: usize,
    /// The steps of a jump in each cell.
    steps_per_cell: usize,
    /// Cells. A jump that is no longer than this is of no use.
    min_jump_cells: f32,
}

const TUNING: Tuning = Tuning {
    ceiling_normal_y: -0.8,
    landing_normal_y: 0.8,
    ledge_normal_y: 0.85,
    fixed_cost: 3.0,
    drop_cost_per_metre: 0.3,
    short_jump_speed: 0.75,
    max_flight_cells: 256,
    steps_per_cell: 3,
    min_jump_cells: 4.0,
};

/// How a creature jumps. Drops of every height are found, and a map's costs say which are taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leaps {
    /// The speed that it jumps with, at 45°, in m/s. At 0 it does not jump.
    pub speed: f32,
    /// In m/s².
    pub gravity: f32,
}

/// `cells` has the cell of each node.
pub(super) fn find_links(graph: &Graph, cells: &[IVec3], leaps: &Leaps) -> LeapLinks {
    let can_land = |node: &u32| graph.node(*node).normal.y > TUNING.landing_normal_y;
    let landings = (0..cells.len() as u32).filter(can_land);
    let lowest_landing = landings.map(|node| cells[node as usize].y).min().unwrap_or(i32::MAX);
    let can_jump = leaps.speed > 0.0 && leaps.gravity > 0.0;
    let mut links = Vec::new();
    for (from, &cell) in (0..).zip(cells) {
        let normal = graph.node(from).normal;
        if normal.y < TUNING.ceiling_normal_y {
            links.extend(trace_drop(graph, from, cell, lowest_landing));
        } else if can_jump
            && normal.y > TUNING.ledge_normal_y
            && let Some(outward) = ledge_direction(graph, from)
        {
            let direction = (outward + Vec3::Y).normalize();
            for speed in [leaps.speed, TUNING.short_jump_speed * leaps.speed] {
                links.extend(trace_jump(graph, from, direction * speed, leaps));
            }
        }
    }
    LeapLinks::new(links)
}

/// `lowest_landing` is the Y of the lowest cell in which a drop could end.
fn trace_drop(graph: &Graph, from: u32, cell: IVec3, lowest_landing: i32) -> Option<LeapLink> {
    let lowest = lowest_landing.max(cell.y - TUNING.max_flight_cells as i32);
    let mut below = cell - IVec3::Y;
    let to = loop {
        if below.y < lowest {
            return None;
        }
        match graph.chunk_at(chunk_of(below)).map(|chunk| chunk.node_in(below)) {
            Some(Some(node)) => break node,
            Some(None) => below.y -= 1,
            None => below.y -= local_cell(below).y + 1,
        }
    };
    let fall = (cell.y - below.y) as f32 * graph.cell;
    let landing = graph.node(to);
    let height = graph.node(from).point.y - landing.point.y;
    let length = TUNING.fixed_cost * graph.radius + TUNING.drop_cost_per_metre * height;
    let is_floor = landing.normal.y > TUNING.landing_normal_y;
    is_floor.then_some(LeapLink { from, to, velocity: Vec3::ZERO, length, fall })
}

/// The level direction in which the floor falls away beside a node, if it does.
fn ledge_direction(graph: &Graph, node: u32) -> Option<Vec3> {
    let point = graph.node(node).point;
    let falls_away = |neighbour: &&MapNode| {
        neighbour.normal.y < TUNING.ledge_normal_y
            && neighbour.normal.dot(neighbour.point - point) >= 0.0
    };
    let over_edge = graph.neighbours(node).filter(falls_away);
    let outward: Vec3 = over_edge.map(|neighbour| neighbour.normal.with_y(0.0)).sum();
    outward.try_normalize()
}

fn trace_jump(graph: &Graph, from: u32, launch_velocity: Vec3, leaps: &Leaps) -> Option<LeapLink> {
    let start = graph.node(from).point;
    let step_length = graph.cell / TUNING.steps_per_cell as f32;
    let mut position = start + Vec3::Y * graph.node_height();
    let mut velocity = launch_velocity;
    for _ in 0..TUNING.steps_per_cell * TUNING.max_flight_cells {
        let time = step_length / velocity.length();
        position += velocity * time;
        velocity.y -= leaps.gravity * time;
        let Some(to) = graph.node_in(graph.cell_of(position)) else { continue };
        let landing = graph.node(to);
        if landing.normal.dot(velocity) < 0.0 {
            let distance = landing.point.distance(start);
            let is_useful = distance > TUNING.min_jump_cells * graph.cell;
            let fall = start.y - landing.point.y - graph.radius;
            let length = distance + TUNING.fixed_cost * graph.radius;
            let link = LeapLink { from, to, velocity: launch_velocity, length, fall };
            return is_useful.then_some(link);
        }
    }
    None
}
