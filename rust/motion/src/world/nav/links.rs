//! Drops from ceilings and jumps from ledges. A flight ends at the first node that it meets, since
//! every way into a solid leads through one.

use super::graph::Graph;
use glam::{IVec3, Vec3};

/// A node is on a ceiling if its normal's Y is under the first of these, and on a floor over the second.
const SLOPES: (f32, f32) = (-0.8, 0.8);
/// A floor is at a ledge if a neighbour's normal has a Y under this, and leans away.
const LEDGE: f32 = 0.85;
/// What a link costs besides its length, in radii, and what each metre of a drop counts for.
const COSTS: (f32, f32) = (3.0, 0.3);
/// The shares of its greatest speed that a creature jumps with, at 45°.
const EFFORTS: [f32; 2] = [1.0, 0.75];
/// A jump is followed for at most this many cells, and is of use from this many.
const JUMP_CELLS: (usize, f32) = (256, 4.0);

/// What a creature can do in the air.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leaps {
    /// The farthest that it falls, in metres, and the speed that it jumps with. At 0 it does not.
    pub drop: f32,
    pub speed: f32,
    /// In m/s².
    pub gravity: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub from: u32,
    pub to: u32,
    pub velocity: Vec3,
    pub length: f32,
}

/// The same links, in the order of their starts and in that of their ends.
#[derive(Debug, Default)]
pub(super) struct Links([Vec<Link>; 2]);

impl Links {
    pub fn find(graph: &Graph, cells: &[IVec3], leaps: &Leaps) -> Self {
        let mut links = Vec::new();
        for (from, (node, &cell)) in (0..).zip(graph.nodes.iter().zip(cells)) {
            if node.normal.y < SLOPES.0 && leaps.drop > 0.0 {
                let below = 1..=(leaps.drop / graph.cell).min(JUMP_CELLS.0 as f32) as i32;
                let to = below.into_iter().find_map(|depth| graph.node_in(cell - IVec3::Y * depth));
                links.extend(to.filter(|&to| graph.nodes[to as usize].normal.y > SLOPES.1).map(
                    |to| {
                        let height = node.point.y - graph.nodes[to as usize].point.y;
                        Link {
                            from,
                            to,
                            velocity: Vec3::ZERO,
                            length: COSTS.0 * graph.radius + COSTS.1 * height,
                        }
                    },
                ));
            } else if node.normal.y > LEDGE && leaps.speed > 0.0 && leaps.gravity > 0.0 {
                let beside = graph.edges(from).iter().map(|edge| &graph.nodes[edge.to as usize]);
                let falling = beside.filter(|it| {
                    it.normal.y < LEDGE && it.normal.dot(it.point - node.point) >= 0.0
                });
                let Some(way) =
                    falling.map(|it| it.normal.with_y(0.0)).sum::<Vec3>().try_normalize()
                else {
                    continue;
                };
                let velocities =
                    EFFORTS.map(|effort| (way + Vec3::Y).normalize() * (effort * leaps.speed));
                links.extend(
                    velocities
                        .into_iter()
                        .filter_map(|velocity| jump(graph, from, velocity, leaps)),
                );
            }
        }
        let mut by_end = links.clone();
        by_end.sort_by_key(|link| link.to);
        Self([links, by_end])
    }

    #[inline]
    pub fn from(&self, node: u32) -> &[Link] {
        run_of(&self.0[0], node, |link| link.from)
    }

    #[inline]
    pub fn to(&self, node: u32) -> &[Link] {
        run_of(&self.0[1], node, |link| link.to)
    }

    pub fn is_empty(&self) -> bool {
        self.0[0].is_empty()
    }
}

#[inline]
fn run_of(links: &[Link], node: u32, end: impl Fn(&Link) -> u32) -> &[Link] {
    let rest = &links[links.partition_point(|link| end(link) < node)..];
    &rest[..rest.iter().take_while(|link| end(link) == node).count()]
}

fn jump(graph: &Graph, from: u32, launch: Vec3, leaps: &Leaps) -> Option<Link> {
    let start = graph.nodes[from as usize].point;
    let (mut at, mut velocity) = (start + Vec3::Y * (graph.radius + 0.5 * graph.cell), launch);
    for _ in 0..3 * JUMP_CELLS.0 {
        let time = (graph.cell / 3.0) / velocity.length();
        (at, velocity.y) = (at + velocity * time, velocity.y - leaps.gravity * time);
        let Some(to) = graph.node_in(graph.cell_of(at)) else { continue };
        let end = &graph.nodes[to as usize];
        if end.normal.dot(velocity) < 0.0 {
            let length = end.point.distance(start);
            let is_worth = length > JUMP_CELLS.1 * graph.cell
                && start.y - end.point.y <= leaps.drop + graph.radius;
            return is_worth.then_some(Link {
                from,
                to,
                velocity: launch,
                length: length + COSTS.0 * graph.radius,
            });
        }
    }
    None
}
