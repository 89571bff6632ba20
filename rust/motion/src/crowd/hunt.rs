//! Steers a swarm to the nearest of its targets, by a flow field if it has a map.

use super::member::{Member, Tick};
use super::{News, Swarm};
use crate::Pose;
use crate::base::math::{ramp, transport};
use crate::locomote::crawl::Drive;
use crate::locomote::route::go;
use crate::locomote::steer::Steering;
use crate::world::nav::{Flow, FlowField, SurfaceMap};
use glam::Vec3;
use std::sync::Arc;

pub const MAX_TARGETS: usize = 16;
/// The nodes of the field that are worked out in a second.
const NODES_A_SECOND: f32 = 120_000.0;
/// A creature looks at the field again after this many of its cells, and at least this often, in seconds.
const LOOKING: (f32, f32) = (0.6, 0.25);
/// Within this many of the map's radii, it makes straight for the target.
const CLOSE: f32 = 1.5;
/// Seconds before its target in which it slows down.
const BRAKING: f32 = 0.3;
/// It has arrived within this many leg lengths of where it stops, and has left beyond the second.
const THERE: (f32, f32) = (0.5, 1.5);

#[derive(Debug, Default)]
pub(super) struct Hunt {
    /// In world space. With none, the settings' own target counts.
    targets: Vec<Vec3>,
    field: FlowField,
    /// The map's place in the world, its radius and its cell.
    map: Option<(Pose, f32, f32)>,
}

/// What one creature has last seen of the field, and the seconds until it looks again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scent {
    /// With the way in world space, and the normal that that lies along.
    flow: Option<(Flow, Vec3)>,
    wait: f32,
    has_arrived: bool,
}

impl Swarm {
    /// Call before a tick of `delta` seconds. `map` comes with its place in the world.
    #[doc(hidden)]
    pub fn hunt(&mut self, targets: &[Vec3], map: Option<(&Arc<SurfaceMap>, Pose)>, delta: f32) {
        let hunt = &mut self.hunt;
        hunt.targets.clear();
        hunt.targets.extend(targets.iter().take(MAX_TARGETS));
        hunt.map = map.map(|(map, frame)| (frame, map.graph.radius, map.graph.cell));
        if let Some((map, frame)) = map {
            let targets = hunt.targets.iter().map(|&target| frame.local_point(target));
            hunt.field.advance(map, targets, (NODES_A_SECOND * delta).ceil() as usize);
        }
    }
}

impl Member {
    /// How to follow the field, or else where to make straight for, in world space.
    #[inline]
    pub(super) fn track(&mut self, tick: &Tick) -> Result<Drive, Steering> {
        let (Hunt { targets, field, map }, root) = (tick.hunt, self.root());
        let (target, distance, flees) = match tick.settings.steering {
            Steering::Seek(target, near) => (target, near, false),
            Steering::Flee(target, far) => (target, far, true),
            Steering::Roam => return Err(Steering::Roam),
        };
        let nearest = targets.iter().min_by(|a, b| {
            a.distance_squared(root.position).total_cmp(&b.distance_squared(root.position))
        });
        let (target, settings) = (nearest.copied().unwrap_or(target), &tick.settings.wander);
        let (speed, scent) = (settings.speed * self.size, &mut self.scent);
        let up = self
            .creature
            .crawler
            .surface_normal()
            .map(|it| self.frame.map_or(it, |frame| frame.rotation * it));
        scent.wait -= tick.delta;
        match map.zip(up) {
            Some(((frame, _, cell), up)) if scent.wait <= 0.0 => {
                let found =
                    field.at(frame.local_point(root.position), frame.rotation.conjugate() * up);
                let placed = |it: Flow| Flow {
                    way: frame.rotation * it.way,
                    leap: it.leap.map(|leap| frame.rotation * leap),
                    ..it
                };
                (scent.flow, scent.wait) =
                    (found.map(|it| (placed(it), up)), (LOOKING.0 * cell / speed).min(LOOKING.1));
            }
            Some(_) => {}
            None => scent.flow = None,
        }
        let close = map.map_or(0.0, |(_, radius, _)| CLOSE * radius);
        let flow = scent.flow.filter(|(flow, _)| flow.cost > close);
        let left = flow.map_or(target.distance(root.position), |(flow, _)| flow.cost) - distance;
        let margin =
            tick.breed.leg_length() * self.size * if scent.has_arrived { THERE.1 } else { THERE.0 };
        if !std::mem::replace(&mut scent.has_arrived, !flees && left < margin) && scent.has_arrived
        {
            self.news |= News::Arrived as u8;
        }
        let Some((flow, normal)) = flow else {
            return Err(if flees {
                Steering::Flee(target, distance)
            } else {
                Steering::Seek(target, distance)
            });
        };
        let into_own = root.rotation.conjugate();
        let way = into_own * transport(flow.way, normal, root.up());
        if flees {
            return if left < 0.0 { Ok(go(-way, 1.0, settings)) } else { Err(Steering::Roam) };
        } else if let Some(leap) = flow.leap {
            let crawler = &mut self.creature.crawler;
            crawler.jump(
                into_own * leap / self.size
                    - crawler.pose().rotation.conjugate() * crawler.velocity(),
            );
        }
        self.creature.crawler.climbs = flow.climbs;
        Ok(go(way, ramp(0.0, BRAKING * speed + 1e-6, left), settings))
    }
}
