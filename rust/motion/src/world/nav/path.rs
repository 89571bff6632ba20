//! A way over surfaces, and how to keep to it.

use super::costs::SurfaceMap;
use super::straighten::straighten;
use crate::base::math::transport;
use glam::Vec3;

/// The sine of a bend from which two planes are taken to meet in a crease.
const CREASED: f32 = 0.3;
/// How far from its node an end can be put, in radii.
const END_REACH: f32 = 2.0;
/// How hard a creature turns back to its way, for each radius that it is off.
const RETURN: f32 = 0.7;
/// The cosine of a bend that has to be climbed.
const CLIMB: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub point: Vec3,
    pub normal: Vec3,
    /// The velocity to leave the surface with, if the next one is reached through the air.
    pub leap: Option<Vec3>,
}

#[derive(Clone, Debug, Default)]
pub struct Path {
    /// About a cell apart.
    pub waypoints: Vec<Waypoint>,
    /// If not, it ends as near to its goal as it can.
    pub is_complete: bool,
    pub(super) radius: f32,
    pub(super) cell: f32,
}

/// Where the way between two points on planes bends, if those meet between them.
#[inline]
pub(super) fn crease((from, up): (Vec3, Vec3), (to, other): (Vec3, Vec3)) -> Option<Vec3> {
    let (axis, offset) = (up.cross(other), to - from);
    let squared = axis.length_squared();
    if squared < CREASED * CREASED {
        return None;
    }
    let (before, after) = (offset.dot(other).abs(), offset.dot(up).abs());
    let onto = axis.cross(up) * (offset.dot(other) / squared);
    let corner = from + onto + offset.project_onto(axis) * (before / (before + after).max(1e-12));
    let is_between = offset.dot(other) * offset.dot(up) < 0.0
        && corner.distance(from) + corner.distance(to) < 2.0 * offset.length();
    is_between.then_some(corner)
}

/// The distance over the surfaces between two points that are near each other, each with its normal.
#[inline]
pub(super) fn span(from: (Vec3, Vec3), to: (Vec3, Vec3)) -> f32 {
    crease(from, to)
        .map_or(from.0.distance(to.0), |corner| corner.distance(from.0) + corner.distance(to.0))
}

impl Path {
    pub(super) fn along(
        map: &SurfaceMap,
        nodes: &[u32],
        ends: [Vec3; 2],
        is_complete: bool,
    ) -> Self {
        let (graph, mut waypoints) = (&map.graph, Vec::with_capacity(nodes.len() + 2));
        let walks = nodes.chunk_by(|&from, &to| graph.edges(from).iter().any(|edge| edge.to == to));
        let mut last: Option<u32> = None;
        for walk in walks {
            if let (Some(from), Some(edge)) = (last, waypoints.last_mut()) {
                let (link, edge): (_, &mut Waypoint) =
                    (graph.links.from(from).iter().find(|it| it.to == walk[0]), edge);
                edge.leap = link.map(|link| link.velocity);
            }
            straighten(map, walk, &mut waypoints);
            last = walk.last().copied();
        }
        let exact = |near: Waypoint, end: Vec3| {
            let shift = (end - near.point).reject_from_normalized(near.normal);
            let is_on_it = (end - near.point - shift).length() < END_REACH * graph.radius;
            let reach =
                if is_on_it && is_complete { END_REACH * graph.radius } else { 0.5 * graph.cell };
            let is_flat = shift.length() < reach;
            Waypoint {
                point: near.point + if is_flat { shift } else { Vec3::ZERO },
                leap: None,
                ..near
            }
        };
        let count = waypoints.len();
        let [first, last] = [exact(waypoints[0], ends[0]), exact(waypoints[count - 1], ends[1])];
        // An end takes the place of its node, unless a leap or a corner needs that.
        let is_spare = |own: &Waypoint, next: Option<&Waypoint>| {
            next.is_some_and(|next| {
                own.leap.or(next.leap).is_none() && next.normal.dot(own.normal) > 0.99
            })
        };
        let spare = [
            is_spare(&waypoints[0], waypoints.get(1)),
            count > 2 && is_spare(&waypoints[count - 1], waypoints.get(count - 2)),
        ];
        waypoints.splice(count - usize::from(spare[1]).., [last]);
        waypoints.splice(..usize::from(spare[0]), [first]);
        Self { waypoints, is_complete, radius: graph.radius, cell: graph.cell }
    }
}

/// The way to go along the surface, for a creature at `point` with this `up`, which is at the first of
/// the waypoints that lie `ahead`. Each step is bent over to the creature's own plane, so a wall that
/// is to be climbed lies straight ahead, and so does the far side of an edge.
#[inline]
pub fn heading(
    mut ahead: impl Iterator<Item = Waypoint>,
    (point, up): (Vec3, Vec3),
    radius: f32,
) -> Vec3 {
    let lifted = |it: &Waypoint| it.point + it.normal * (0.5 * radius);
    let Some(mut last) = ahead.next() else { return Vec3::ZERO };
    let off = (lifted(&last) - (point + up * (0.5 * radius))).reject_from_normalized(up);
    let mut onward = Vec3::ZERO;
    for next in ahead {
        let step = (lifted(&next) - lifted(&last)).reject_from_normalized(last.normal);
        (onward, last) = (onward + transport(step, last.normal, up), next);
    }
    let Some(onward) = onward.try_normalize() else { return off.normalize_or_zero() };
    let aside = off - onward * off.dot(onward).min(0.0);
    (onward + aside * (RETURN / radius)).normalize_or_zero()
}

/// Whether the waypoints `ahead` of a creature lead up onto another surface.
#[inline]
pub fn is_climb(
    mut ahead: impl Iterator<Item = Waypoint>,
    (point, up): (Vec3, Vec3),
    radius: f32,
) -> bool {
    ahead.any(|it| it.normal.dot(up) < CLIMB && (it.point - point).dot(up) > radius)
}
