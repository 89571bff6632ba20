//! Pulls a way through the grid's nodes taut.
//!
//! A stretch is unrolled into a plane. A straight line is then walked from its start, in the direction
//! that its end has in that plane. If the walk arrives, and costs no more, it takes the stretch's place.

use super::costs::SurfaceMap;
use super::graph::COPLANAR;
use super::path::{Waypoint, span};
use crate::base::math::transport;
use glam::{Vec2, Vec3};

/// How far a walk may stray from its line and end from its goal, in cells.
const STRAY: (f32, f32) = (0.8, 1.6);
/// How much dearer a straight walk may seem, since its points are only as exact as the grid.
const ALLOWANCE: f32 = 1.005;
/// A stretch of this few nodes is left as it is.
const SHORTEST: usize = 2;
/// The cells within which a node lies in a plane, and the cosine from which one is on a wall across that.
const FLUSH: f32 = 0.01;
const WALL: f32 = 0.3;

/// A node, with the way that is ahead on its surface.
#[derive(Clone, Copy)]
struct Frame {
    at: Waypoint,
    ahead: Vec3,
}

impl Frame {
    /// The next one, and the step to it: ahead and to the left. It goes by the agent's centre, which
    /// moves on where a surface's nearest point stays on an edge.
    #[inline]
    fn step(&self, to: Waypoint, radius: f32) -> (Self, Vec2) {
        let (from, offset) = (self.at, to.point - self.at.point);
        let left = from.normal.cross(self.ahead);
        if from.normal.dot(to.normal) > COPLANAR {
            return (Self { at: to, ..*self }, Vec2::new(offset.dot(self.ahead), offset.dot(left)));
        }
        let ahead = transport(self.ahead, from.normal, to.normal);
        let is_hollow = offset.dot(from.normal - to.normal) > 0.0;
        let offset = if is_hollow { offset } else { offset + (to.normal - from.normal) * radius };
        let middle = (from.normal + to.normal).normalize_or(from.normal);
        let mut level = transport(offset.reject_from_normalized(middle), middle, from.normal);
        if is_hollow {
            let crease = from.normal.cross(to.normal).normalize_or_zero();
            level += level.reject_from(crease + Vec3::splat(1e-9))
                * (middle.dot(from.normal).max(0.5).recip() - 1.0);
        }
        (Self { at: to, ahead }, Vec2::new(level.dot(self.ahead), level.dot(left)))
    }
}

struct Pull<'a> {
    map: &'a SurfaceMap,
    nodes: &'a [u32],
    /// The cost from the first node to each.
    costs: Vec<f32>,
    /// The walk that is being tried: each node's frame, its place against the line, and its weight.
    walked: Vec<(Frame, Vec2, f32)>,
}

/// Appends the waypoints of a way whose nodes all adjoin.
pub(super) fn straighten(map: &SurfaceMap, nodes: &[u32], into: &mut Vec<Waypoint>) {
    let placed =
        |node: u32| (map.graph.nodes[node as usize].point, map.graph.nodes[node as usize].normal);
    let weight =
        |pair: &[u32]| map.weights[pair[0] as usize].midpoint(map.weights[pair[1] as usize]);
    let steps = nodes.windows(2).map(|pair| span(placed(pair[0]), placed(pair[1])) * weight(pair));
    let costs = [0.0]
        .into_iter()
        .chain(steps.scan(0.0, |sum, step| Some(*sum + step).inspect(|it| *sum = *it)));
    let mut pull = Pull { map, nodes, costs: costs.collect(), walked: Vec::new() };
    let (mut from, mut line, mut best) = (0, Vec::new(), Vec::new());
    into.push(map.graph.waypoint(nodes[0]));
    while from + 1 < nodes.len() {
        let (mut reached, mut failed, mut to) = (from + 1, nodes.len(), nodes.len() - 1);
        best.clear();
        while to >= from + SHORTEST && to > reached {
            if pull.glide(from, to, &mut line).unwrap_or_else(|| pull.walk(from, to, &mut line)) {
                reached = to;
                std::mem::swap(&mut line, &mut best);
            } else {
                failed = to;
            }
            to = reached.midpoint(failed);
        }
        into.append(&mut best);
        into.push(map.graph.waypoint(nodes[reached]));
        from = reached;
    }
}

impl Pull<'_> {
    /// A quicker way for two nodes in one plane, which only looks up the cells along the line.
    /// `None` if that cannot tell.
    fn glide(&self, from: usize, to: usize, line: &mut Vec<Waypoint>) -> Option<bool> {
        let (graph, weights) = (&self.map.graph, &self.map.weights);
        let ([start, goal], weight) = (
            [from, to].map(|it| graph.waypoint(self.nodes[it])),
            weights[self.nodes[from] as usize],
        );
        let (offset, cost) = (goal.point - start.point, self.costs[to] - self.costs[from]);
        let is_level = |it: &Waypoint| {
            it.normal.dot(start.normal) > COPLANAR
                && (it.point - start.point).dot(start.normal).abs() < FLUSH * graph.cell
        };
        (is_level(&goal) && weight * offset.length() <= ALLOWANCE * cost).then_some(())?;
        let (steps, lift) = (
            (offset.length() / graph.cell).ceil(),
            start.normal * (graph.radius + 0.5 * graph.cell),
        );
        line.clear();
        for point in (1..steps as u32).map(|step| start.point + offset * (step as f32 / steps)) {
            let node = graph.node_in(graph.cell_of(point + lift))?;
            let found = graph.waypoint(node);
            if found.normal.dot(start.normal) < WALL {
                return Some(false);
            }
            (is_level(&found) && weights[node as usize] == weight).then_some(())?;
            line.push(Waypoint { point, ..start });
        }
        Some(true)
    }

    /// Tries a straight walk between two of the nodes. If it is good, `line` has the points between them.
    fn walk(&mut self, from: usize, to: usize, line: &mut Vec<Waypoint>) -> bool {
        let (graph, start) = (&self.map.graph, self.map.graph.waypoint(self.nodes[from]));
        let first = Frame { at: start, ahead: start.normal.any_orthonormal_vector() };
        let unroll = |(frame, place): (Frame, Vec2), &node: &u32| {
            let (next, step) = frame.step(graph.waypoint(node), graph.radius);
            (next, place + step)
        };
        let (Frame { at: goal, .. }, end) =
            self.nodes[from + 1..=to].iter().fold((first, Vec2::ZERO), unroll);
        let (way, length) = end.normalize_and_length();
        let ahead = first.ahead * way.x + start.normal.cross(first.ahead) * way.y;
        let (mut node, mut frame, mut place) =
            (self.nodes[from], Frame { at: start, ahead }, Vec2::ZERO);
        self.walked.clear();
        while place.x < length - graph.cell {
            let open = graph.edges(node).iter().filter(|edge| self.map.is_open(edge.to));
            let steps =
                open.map(|edge| (edge.to, frame.step(graph.waypoint(edge.to), graph.radius)));
            let onward =
                steps.filter(|(_, (_, step))| step.x > 0.3 * step.length().max(0.2 * graph.cell));
            // A step onto another plane is taken only where the line has no other.
            let stray = |(_, (next, step)): &(u32, (Frame, Vec2))| {
                (place.y + step.y).abs()
                    + 0.3 * graph.cell * (1.0 - next.at.normal.dot(frame.at.normal))
            };
            let Some((_, (next, (onto, step)))) =
                onward.map(|it| (stray(&it), it)).min_by(|a, b| a.0.total_cmp(&b.0))
            else {
                return false;
            };
            (node, frame, place) = (next, onto, place + step);
            if place.y.abs() > STRAY.0 * graph.cell {
                return false;
            }
            self.walked.push((frame, place, self.map.weights[node as usize]));
        }
        let (_, miss) = frame.step(goal, graph.radius);
        let lifted = |it: &Waypoint| it.point + it.normal * graph.radius;
        if lifted(&frame.at).distance(lifted(&goal)) > STRAY.1 * graph.cell
            || frame.at.normal.dot(goal.normal) < 0.0
        {
            return false;
        }
        line.clear();
        let (mut last, mut cost, end) = (start, 0.0, place + miss);
        for &(Frame { at, ahead }, place, weight) in
            self.walked.iter().filter(|it| it.1.x < end.x - 0.3 * graph.cell)
        {
            let aside = end.y * place.x / end.x - place.y;
            let next = Waypoint { point: at.point + at.normal.cross(ahead) * aside, ..at };
            cost += weight * span((last.point, last.normal), (next.point, next.normal));
            line.push(next);
            last = next;
        }
        cost += self.map.weights[self.nodes[to] as usize]
            * span((last.point, last.normal), (goal.point, goal.normal));
        cost <= ALLOWANCE * (self.costs[to] - self.costs[from])
    }
}
