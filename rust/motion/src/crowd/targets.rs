//! The points that a swarm seeks or flees, and the flow field that leads to the nearest of them.
//!
//! All creatures share one field, so a route costs a creature only a look-up. The field is
//! recomputed a little in each tick, and each creature caches its last sample.

use crate::Transform;
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::world::nav::{Flow, FlowField, SurfaceMap};
use glam::Vec3;
use std::sync::Arc;

/// The most targets of one swarm. Any more are ignored.
pub const MAX_TARGETS: usize = 16;
/// How many nodes of the field are computed in a second.
const NODES_PER_SECOND: f32 = 120_000.0;

/// What steering needs to know of the map that the field covers.
#[derive(Clone, Copy, Debug)]
pub(super) struct MapLayout {
    /// From the map's space to the world's.
    pub transform: Transform,
    /// The radius of the body that it was baked for, in metres.
    pub radius: f32,
    /// In metres.
    pub cell_size: f32,
}

/// A swarm's targets.
#[derive(Debug, Default)]
pub(super) struct Targets {
    /// In world space. With none, the settings' own target counts.
    points: Vec<Vec3>,
    pub field: FlowField,
    pub map: Option<MapLayout>,
    /// How far the nearest target is beyond the map's rim, on an endless plane, in metres.
    pub distance_beyond_map: f32,
}

impl Targets {
    /// Replaces the targets, and does `delta` seconds' worth of work on the field.
    pub fn update(
        &mut self,
        points: &[Vec3],
        map: Option<(&Arc<SurfaceMap>, Transform)>,
        delta: f32,
    ) {
        self.points.clear();
        self.points.extend(points.iter().take(MAX_TARGETS));
        let Some((map, transform)) = map else {
            self.map = None;
            return;
        };
        let graph = &map.graph;
        self.map = Some(MapLayout { transform, radius: graph.radius, cell_size: graph.cell });
        let local_points = self.points.iter().map(|&point| transform.local_point(point));
        let distance_beyond =
            |point| graph.outskirts.as_ref().map_or(0.0, |outskirts| outskirts.distance(point));
        let distances = local_points.clone().map(distance_beyond);
        self.distance_beyond_map = distances.reduce(f32::min).unwrap_or(0.0);
        self.field.advance(map, local_points, (NODES_PER_SECOND * delta).ceil() as usize);
    }

    /// The nearest target in a straight line, if there is any.
    #[inline]
    pub fn nearest(&self, position: Vec3) -> Option<Vec3> {
        let distance = |point: &Vec3| point.distance_squared(position);
        self.points.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The flow at a point on a surface with this normal, all in world space.
    #[inline]
    pub fn sample(&self, position: Vec3, normal: Vec3) -> Option<FlowSample> {
        let transform = self.map?.transform;
        let rotation = transform.rotation;
        let local =
            self.field.at(transform.local_point(position), rotation.conjugate() * normal)?;
        let leap = local.leap.map(|leap| rotation * leap);
        Some(FlowSample { flow: Flow { way: rotation * local.way, leap, ..local }, normal })
    }
}

/// The flow field at one place, in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct FlowSample {
    pub flow: Flow,
    /// The normal of the surface that the flow runs along.
    pub normal: Vec3,
}

/// One creature's progress toward the swarm's targets.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pursuit {
    /// Its last sample of the field.
    pub sample: Option<FlowSample>,
    /// Seconds until it takes the next.
    pub time_to_resample: f32,
    /// Whether it is at its target.
    pub has_arrived: bool,
}

impl Pursuit {
    /// Has the field sampled again in the next tick.
    pub fn invalidate_sample(&mut self) {
        self.sample = None;
        self.time_to_resample = 0.0;
    }
}

impl Plausible for FlowSample {
    fn is_plausible(&self) -> bool {
        plausible!(Unit(self.flow.way), Unit(self.normal), self.flow.leap)
            && self.flow.cost.is_finite()
    }
}

impl Plausible for Pursuit {
    fn is_plausible(&self) -> bool {
        self.sample.is_plausible() && !self.time_to_resample.is_nan()
    }
}
