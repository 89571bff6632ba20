//! A path over surfaces, made from the nodes that a search has found.

use super::costs::SurfaceMap;
use super::outskirts::{Outskirts, straight_line};
use super::straighten::straighten;
use super::waypoint::Waypoint;
use glam::Vec3;

/// How far from its node an end of a complete path can be put, in radii.
const END_REACH: f32 = 2.0;
/// The cosine between normals above which an end may replace its node.
const FLAT_COSINE: f32 = 0.99;

/// A path in the map's space.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// About a cell apart.
    pub waypoints: Vec<Waypoint>,
    /// Whether it reaches its goal. If not, it ends as near to that as it can.
    pub is_complete: bool,
    /// Whether it is only the first part of a longer path, whose end is not known yet.
    pub is_cut_short: bool,
    /// The map's radius and cell size, in metres.
    pub(super) radius: f32,
    pub(super) cell: f32,
}

impl Path {
    /// The straightened path through `nodes`, of which there is at least one. Its ends are moved
    /// along the surface to `from` and `to`, where those are near enough.
    pub(super) fn through(
        map: &SurfaceMap,
        nodes: &[u32],
        from: Vec3,
        to: Vec3,
        is_complete: bool,
    ) -> Self {
        let waypoints = straightened_walks(map, nodes);
        let mut path = Self {
            waypoints,
            is_complete,
            is_cut_short: false,
            radius: map.graph.radius,
            cell: map.graph.cell,
        };
        path.place_ends(from, to);
        path
    }

    /// Adds a straight line for each end that is off the map, on an endless plane.
    pub(super) fn extend_into(&mut self, outskirts: &Outskirts, from: Vec3, to: Vec3) {
        let start = outskirts.waypoint_under(from);
        let goal = outskirts.waypoint_under(to);
        if let Some(start) = start
            && let Some(goal) = goal
            && outskirts.is_clear(start, goal)
        {
            self.waypoints = straight_line(start, goal.point, self.cell).chain([goal]).collect();
            self.is_complete = true;
            self.is_cut_short = false;
            return;
        }
        if let Some(start) = start
            && let Some(first) = self.waypoints.first()
        {
            self.waypoints.splice(..0, straight_line(start, first.point, self.cell));
        }
        if self.is_complete
            && let Some(goal) = goal
            && let Some(last) = self.waypoints.pop()
        {
            self.waypoints.extend(straight_line(last, goal.point, self.cell).chain([goal]));
        }
    }

    /// Each end takes the place of its node, unless a leap or a corner needs that.
    fn place_ends(&mut self, from: Vec3, to: Vec3) {
        let count = self.waypoints.len();
        let first = self.waypoints[0];
        let last = self.waypoints[count - 1];
        let replaces_first = count > 1 && is_redundant(&first, &self.waypoints[1]);
        let replaces_last = count > 2 && is_redundant(&last, &self.waypoints[count - 2]);

        let start = self.moved_toward(first, from);
        if replaces_first {
            self.waypoints[0] = start;
        } else {
            self.waypoints.insert(0, start);
        }
        if replaces_last {
            self.waypoints.pop();
        }
        self.waypoints.push(self.moved_toward(last, to));
    }

    /// `waypoint`, moved within its plane to lie under `end` if that is near enough.
    fn moved_toward(&self, waypoint: Waypoint, end: Vec3) -> Waypoint {
        let offset = end - waypoint.point;
        let shift = offset.reject_from_normalized(waypoint.normal);
        let is_near_plane = (offset - shift).length() < END_REACH * self.radius;
        let reach = if is_near_plane && self.is_complete {
            END_REACH * self.radius
        } else {
            0.5 * self.cell
        };
        let shift = if shift.length() < reach { shift } else { Vec3::ZERO };
        Waypoint::new(waypoint.point + shift, waypoint.normal)
    }
}

/// Cuts `nodes` into walks wherever there is a leap, and straightens each.
fn straightened_walks(map: &SurfaceMap, nodes: &[u32]) -> Vec<Waypoint> {
    let graph = &map.graph;
    let are_adjacent = |&from: &u32, &to: &u32| graph.edges(from).iter().any(|edge| edge.to == to);
    let mut waypoints: Vec<Waypoint> = Vec::with_capacity(nodes.len() + 2);
    let mut previous_end = None;
    for walk in nodes.chunk_by(are_adjacent) {
        if let Some(from) = previous_end
            && let Some(takeoff) = waypoints.last_mut()
        {
            takeoff.leap = map.leap_between(from, walk[0]).map(|link| link.velocity);
        }
        straighten(map, walk, &mut waypoints);
        previous_end = walk.last().copied();
    }
    waypoints
}

/// Whether a path can do without the waypoint at its end, given the one next to that.
fn is_redundant(end: &Waypoint, neighbour: &Waypoint) -> bool {
    end.leap.is_none() && neighbour.leap.is_none() && neighbour.normal.dot(end.normal) > FLAT_COSINE
}
