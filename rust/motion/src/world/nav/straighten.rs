//! Straightens a chain of nodes, which zigzags along the grid.
//!
//! A stretch of the chain is unrolled into a plane. A straight line is then walked over the map from
//! its start, in the direction that its end has in that plane. If the walk arrives, and costs no
//! more, it takes the stretch's place. Bisection finds the longest stretch for which that works.
//!
//! In the unrolled plane, X is forward and Y is to the left, in metres.

use super::costs::SurfaceMap;
use super::waypoint::{COPLANAR_COSINE, Waypoint};
use crate::base::math::transport;
use glam::{Vec2, Vec3};

struct Tuning {
    /// The fewest steps in a stretch that is worth straightening.
    min_stretch: usize,
    /// The most in the stretch that is tried first. It is doubled for as long as that works.
    first_stretch: usize,
    /// The factor by which a shortcut may seem to cost more, since it is only as exact as the grid.
    cost_tolerance: f32,
    /// Cells within which a node lies in a plane.
    plane_tolerance: f32,
    /// The cosine between normals below which a node is on a wall across a plane.
    wall_cosine: f32,
    /// Cells by which a walk may stray from its line.
    max_stray: f32,
    /// Cells by which a walk may miss its goal.
    max_miss: f32,
    /// The least cosine between a step and the line.
    min_step_cosine: f32,
    /// Cells. A shorter step counts as this long, so it must go more nearly forward.
    min_step_length: f32,
    /// Cells of straying that a step over a right-angled bend counts for. So a step onto another
    /// plane is taken only where the line has no other.
    bend_penalty: f32,
    /// Cells. A walk's points that are nearer than this to its goal are left out.
    goal_clearance: f32,
    /// The least cosine of half an inner corner's bend, which limits how far a step is lengthened.
    min_half_bend_cosine: f32,
}

const TUNING: Tuning = Tuning {
    min_stretch: 2,
    first_stretch: 64,
    cost_tolerance: 1.005,
    plane_tolerance: 0.01,
    wall_cosine: 0.3,
    max_stray: 0.8,
    max_miss: 1.6,
    min_step_cosine: 0.3,
    min_step_length: 0.2,
    bend_penalty: 0.3,
    goal_clearance: 0.3,
    min_half_bend_cosine: 0.5,
};

/// Appends the straightened waypoints of a chain in which each node adjoins the next.
pub(super) fn straighten(map: &SurfaceMap, nodes: &[u32], waypoints: &mut Vec<Waypoint>) {
    let mut straightener = Straightener::new(map, nodes);
    let mut candidate = Vec::new();
    let mut best = Vec::new();
    let mut from = 0;
    waypoints.push(map.graph.waypoint(nodes[0]));
    while from + 1 < nodes.len() {
        let mut reached = from + 1;
        let mut failed = None;
        let last = nodes.len() - 1;
        let mut to = last.min(from + TUNING.first_stretch);
        while to >= from + TUNING.min_stretch && to > reached {
            if straightener.find_shortcut(from, to, &mut candidate) {
                reached = to;
                std::mem::swap(&mut candidate, &mut best);
            } else {
                failed = Some(to);
            }
            to = match failed {
                Some(failed) => reached.midpoint(failed),
                None => last.min(from + 2 * (reached - from)),
            };
        }
        waypoints.append(&mut best);
        waypoints.push(map.graph.waypoint(nodes[reached]));
        from = reached;
    }
}

/// A place on a surface, with the direction there that is X in the unrolled plane.
#[derive(Clone, Copy)]
struct TangentFrame {
    waypoint: Waypoint,
    forward: Vec3,
}

impl TangentFrame {
    #[inline]
    fn left(&self) -> Vec3 {
        self.waypoint.normal.cross(self.forward)
    }

    /// An offset along the surface, in the unrolled plane.
    #[inline]
    fn unrolled(&self, offset: Vec3) -> Vec2 {
        Vec2::new(offset.dot(self.forward), offset.dot(self.left()))
    }

    /// The frame at a neighbouring place, and the step to it in the unrolled plane.
    #[inline]
    fn step(&self, to: Waypoint, radius: f32) -> (Self, Vec2) {
        let from = self.waypoint;
        let mut offset = to.point - from.point;
        if from.normal.dot(to.normal) > COPLANAR_COSINE {
            return (Self { waypoint: to, ..*self }, self.unrolled(offset));
        }
        let is_inner_corner = offset.dot(from.normal - to.normal) > 0.0;
        if !is_inner_corner {
            // Round an outer edge, the nearest point of the surface stays put. The agent's centre moves on.
            offset += (to.normal - from.normal) * radius;
        }
        let mean_normal = (from.normal + to.normal).normalize_or(from.normal);
        let chord = offset.reject_from_normalized(mean_normal);
        let mut flattened = transport(chord, mean_normal, from.normal);
        if is_inner_corner {
            // The chord cuts the corner, so its part across the crease is too short.
            let crease = from.normal.cross(to.normal).normalize_or_zero();
            let across = flattened.reject_from(crease + Vec3::splat(1e-9));
            let half_bend_cosine = mean_normal.dot(from.normal).max(TUNING.min_half_bend_cosine);
            flattened += across * (half_bend_cosine.recip() - 1.0);
        }
        let forward = transport(self.forward, from.normal, to.normal);
        (Self { waypoint: to, forward }, self.unrolled(flattened))
    }
}

/// A node that a straight walk has come to.
#[derive(Clone, Copy)]
struct WalkPoint {
    node: u32,
    frame: TangentFrame,
    /// In the unrolled plane, where the line is the X axis.
    position: Vec2,
}

/// Its methods take positions in `nodes`. If they find a shortcut, they leave the points between
/// its ends in `shortcut`.
struct Straightener<'a> {
    map: &'a SurfaceMap,
    nodes: &'a [u32],
    /// The cost along the chain from the first node to each.
    costs: Vec<f32>,
    /// The walk that is being tried, without its start.
    walk: Vec<WalkPoint>,
}

impl<'a> Straightener<'a> {
    fn new(map: &'a SurfaceMap, nodes: &'a [u32]) -> Self {
        let mut costs = Vec::with_capacity(nodes.len());
        let mut total = 0.0;
        costs.push(total);
        for (&from, &to) in nodes.iter().zip(&nodes[1..]) {
            let distance = map.graph.waypoint(from).surface_distance(&map.graph.waypoint(to));
            total += distance * map.weight(from).midpoint(map.weight(to));
            costs.push(total);
        }
        Self { map, nodes, costs, walk: Vec::new() }
    }

    fn find_shortcut(&mut self, from: usize, to: usize, shortcut: &mut Vec<Waypoint>) -> bool {
        match self.find_flat_shortcut(from, to, shortcut) {
            Some(is_found) => is_found,
            None => self.find_walked_shortcut(from, to, shortcut),
        }
    }

    /// The most that a shortcut may cost.
    fn max_cost(&self, from: usize, to: usize) -> f32 {
        TUNING.cost_tolerance * (self.costs[to] - self.costs[from])
    }

    /// A quick test for two nodes in one plane, which only looks up the cells along the line.
    /// `None` if that cannot tell.
    fn find_flat_shortcut(
        &self,
        from: usize,
        to: usize,
        shortcut: &mut Vec<Waypoint>,
    ) -> Option<bool> {
        let graph = &self.map.graph;
        let start = graph.waypoint(self.nodes[from]);
        let goal = graph.waypoint(self.nodes[to]);
        let weight = self.map.weight(self.nodes[from]);
        let offset = goal.point - start.point;
        let is_in_plane = |waypoint: &Waypoint| {
            let height = (waypoint.point - start.point).dot(start.normal);
            waypoint.normal.dot(start.normal) > COPLANAR_COSINE
                && height.abs() < TUNING.plane_tolerance * graph.cell
        };
        let is_cheap_enough = weight * offset.length() <= self.max_cost(from, to);
        if !(is_in_plane(&goal) && is_cheap_enough) {
            return None;
        }
        let steps = (offset.length() / graph.cell).ceil();
        let lift = start.normal * graph.node_height();
        shortcut.clear();
        for step in 1..steps as u32 {
            let point = start.point + offset * (step as f32 / steps);
            let node = graph.node_in(graph.cell_of(point + lift))?;
            let found = graph.waypoint(node);
            if found.normal.dot(start.normal) < TUNING.wall_cosine {
                return Some(false);
            }
            if !is_in_plane(&found) || self.map.weight(node) != weight {
                return None;
            }
            shortcut.push(Waypoint { point, ..start });
        }
        Some(true)
    }

    fn find_walked_shortcut(
        &mut self,
        from: usize,
        to: usize,
        shortcut: &mut Vec<Waypoint>,
    ) -> bool {
        let Some(end) = self.walk_straight(from, to) else { return false };
        let graph = &self.map.graph;
        let mut previous = graph.waypoint(self.nodes[from]);
        let mut cost = 0.0;
        shortcut.clear();
        for &WalkPoint { node, frame, position } in &self.walk {
            if position.x < end.x - TUNING.goal_clearance * graph.cell {
                // The nodes are on the grid, so each is moved sideways onto the line.
                let to_line = end.y * position.x / end.x - position.y;
                let point = frame.waypoint.point + frame.left() * to_line;
                let next = Waypoint { point, ..frame.waypoint };
                cost += self.map.weight(node) * previous.surface_distance(&next);
                shortcut.push(next);
                previous = next;
            }
        }
        let goal = self.nodes[to];
        cost += self.map.weight(goal) * previous.surface_distance(&graph.waypoint(goal));
        cost <= self.max_cost(from, to)
    }

    /// Fills in `walk`. If that arrives, it returns where the goal lies in the unrolled plane.
    fn walk_straight(&mut self, from: usize, to: usize) -> Option<Vec2> {
        let graph = &self.map.graph;
        let (frame, length) = self.aim(from, to);
        let mut current = WalkPoint { node: self.nodes[from], frame, position: Vec2::ZERO };
        self.walk.clear();
        while current.position.x < length - graph.cell {
            current = self.best_step(&current)?;
            if current.position.y.abs() > TUNING.max_stray * graph.cell {
                return None;
            }
            self.walk.push(current);
        }
        let last = current.frame.waypoint;
        let goal = graph.waypoint(self.nodes[to]);
        let miss = last.lifted(graph.radius).distance(goal.lifted(graph.radius));
        if miss > TUNING.max_miss * graph.cell || last.normal.dot(goal.normal) < 0.0 {
            return None;
        }
        let (_, last_step) = current.frame.step(goal, graph.radius);
        Some(current.position + last_step)
    }

    /// Unrolls a stretch. Returns the frame at its start that faces its end, and the distance to that.
    fn aim(&self, from: usize, to: usize) -> (TangentFrame, f32) {
        let graph = &self.map.graph;
        let waypoint = graph.waypoint(self.nodes[from]);
        let start = TangentFrame { waypoint, forward: waypoint.normal.any_orthonormal_vector() };
        let mut frame = start;
        let mut end = Vec2::ZERO;
        for &node in &self.nodes[from + 1..=to] {
            let (next, step) = frame.step(graph.waypoint(node), graph.radius);
            frame = next;
            end += step;
        }
        let (direction, length) = end.normalize_and_length();
        let forward = start.forward * direction.x + start.left() * direction.y;
        (TangentFrame { waypoint, forward }, length)
    }

    /// Of the open neighbours that lie ahead, the one that keeps nearest to the line.
    #[inline]
    fn best_step(&self, current: &WalkPoint) -> Option<WalkPoint> {
        let graph = &self.map.graph;
        let mut best = None;
        let mut least_stray = f32::INFINITY;
        for edge in graph.edges(current.node).iter().filter(|edge| self.map.is_open(edge.to)) {
            let (frame, step) = current.frame.step(graph.waypoint(edge.to), graph.radius);
            let length = step.length().max(TUNING.min_step_length * graph.cell);
            if step.x > TUNING.min_step_cosine * length {
                let position = current.position + step;
                let bend = 1.0 - frame.waypoint.normal.dot(current.frame.waypoint.normal);
                let stray = position.y.abs() + TUNING.bend_penalty * graph.cell * bend;
                if stray < least_stray {
                    least_stray = stray;
                    best = Some(WalkPoint { node: edge.to, frame, position });
                }
            }
        }
        best
    }
}
