//! Checks a rig by walking it a few steps on a level floor, and watching its skin.
//!
//! Lengths are in sizes of the rig: the height of its hips, or L.

use super::Puppet;
use crate::Pose;
use crate::locomote::gait::BodyInput;
use crate::rig::{BodyType, Rig};
use crate::world::Plane;
use glam::Vec3;

/// The vertices that are watched, and as many edges.
const SAMPLES: usize = 2500;
/// The pace as a Froude number, the ticks to cross one size, and the sizes that are crossed first and then watched.
const PACE: f32 = 0.2;
const TICKS: usize = 30;
const WALKED: (usize, usize) = (2, 2);
/// The skin is looked at in one of this many ticks.
const GLANCES: usize = 5;
/// Skin that stays this low is on the floor.
const ON_FLOOR: f32 = 0.025;
/// The most that skin may sink, and that an edge may grow.
const DEEPEST: f32 = 0.1;
const MOST_STRETCH: f32 = 0.4;

/// A vertex at rest, with the bones that move it and their weights, the heaviest first.
pub type Vertex = (Vec3, [(u32, f32); 4]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// The bone's leg or body cannot be solved.
    Unsolvable,
    /// Its skin is dragged along the floor and never lifts.
    StaysBehind,
    Sinks,
    /// Its skin is torn from that of this other bone.
    Tears(usize),
}

/// The worst thing that was seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    pub bone: usize,
    /// 1 at the limit.
    pub severity: f32,
}

impl Puppet {
    /// Where a vertex of the rig's space is now, in the creature's.
    pub fn skin(&self, (point, bones): &Vertex) -> Vec3 {
        let (point, mut sum, mut total) = (self.into_own.point(*point), Vec3::ZERO, 0.0);
        for (movement, weight) in
            bones.iter().filter_map(|it| Some((self.movements.get(it.0 as usize)?, it.1)))
        {
            (sum, total) = (sum + movement.point(point) * weight, total + weight);
        }
        if total > 0.0 { sum / total } else { point }
    }
}

/// `seams` are the edges between vertices that different bones own.
pub fn check(rig: &Rig, vertices: &[Vertex], seams: &[[u32; 2]]) -> Option<Fault> {
    let mut puppet = match Puppet::new(rig) {
        Ok(puppet) => puppet,
        Err(bone) => return Some(Fault { kind: FaultKind::Unsolvable, bone, severity: f32::MAX }),
    };
    let (size, skeleton) = (rig.size(), &rig.skeleton);
    let owner = |vertex: &Vertex| vertex.1[0].0 as usize;
    let is_sound = |vertex: &&Vertex| vertex.0.is_finite() && owner(vertex) < skeleton.len();
    let is_on = |tops: &[usize], vertex: &Vertex| {
        tops.iter().any(|&top| skeleton.carries(top, owner(vertex)))
    };
    let watched: Vec<&Vertex> =
        vertices.iter().step_by(vertices.len().div_ceil(SAMPLES).max(1)).filter(is_sound).collect();
    let ends = |seam: &[u32; 2]| {
        Some([
            vertices.get(seam[0] as usize).filter(is_sound)?,
            vertices.get(seam[1] as usize).filter(is_sound)?,
        ])
    };
    // A folding wing stretches its web.
    let edges = seams.iter().step_by(seams.len().div_ceil(SAMPLES).max(1)).filter_map(ends);
    let edges: Vec<_> =
        edges.filter(|ends| !ends.iter().any(|end| is_on(&rig.body.wings, end))).collect();

    let (mut highest, mut faults) = (vec![f32::MIN; watched.len()], Vec::new());
    let tops: Vec<usize> = (0..rig.anatomy.legs.len()).map(|leg| rig.leg_top(leg)).collect();
    let delta = size / (PACE * 9.8 * size).sqrt() / TICKS as f32;
    for tick in 0..(WALKED.0 + WALKED.1) * TICKS {
        let root =
            Pose { position: Vec3::NEG_Z * (size * tick as f32 / TICKS as f32), ..Pose::IDENTITY };
        puppet.walk(&BodyInput::new(root), delta, &mut Plane(Pose::IDENTITY));
        if tick < WALKED.0 * TICKS || !tick.is_multiple_of(GLANCES) {
            continue;
        }
        for (vertex, highest) in watched.iter().zip(&mut highest) {
            let (height, at_rest) =
                (puppet.skin(vertex).y / size, rig.stance.local_point(vertex.0).y / size);
            *highest = highest.max(height);
            faults.extend(
                Some(Fault {
                    kind: FaultKind::Sinks,
                    bone: owner(vertex),
                    severity: (at_rest.min(0.0) - height) / DEEPEST,
                })
                .filter(|it| it.severity > 1.0),
            );
        }
        for [a, b] in &edges {
            let severity = (puppet.skin(a).distance(puppet.skin(b)) - a.0.distance(b.0))
                / (size * MOST_STRETCH);
            faults.extend((severity > 1.0).then(|| Fault {
                kind: FaultKind::Tears(owner(b)),
                bone: owner(a),
                severity,
            }));
        }
    }
    // A belly, a robe or a tail may trail. What a leg carries is stepping, however low.
    let mut lifts = vec![None; skeleton.len()];
    for (vertex, highest) in
        watched.iter().zip(highest).filter(|it| rig.stance.local_point(it.0.0).y < ON_FLOOR * size)
    {
        let may_trail = rig.build == BodyType::Long
            || rig.body.spine.contains(&owner(vertex))
            || is_on(&rig.body.tail, vertex)
            || Some(owner(vertex)) == rig.anatomy.body_bone;
        let lift = lifts[owner(vertex)].get_or_insert(false);
        *lift |= may_trail || is_on(&tops, vertex) || highest > ON_FLOOR;
    }
    let dragged = lifts.iter().position(|lifts| *lifts == Some(false));
    faults.extend(dragged.map(|bone| Fault { kind: FaultKind::StaysBehind, bone, severity: 2.0 }));
    faults.into_iter().max_by(|a, b| a.severity.total_cmp(&b.severity))
}
