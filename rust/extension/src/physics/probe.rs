//! One node's view of the physics world.

use super::caster::Caster;
use super::gravity::gravity_at;
use super::surfaces::{Surfaces, collider};
use crate::convert::{ToEngine, ToGlam};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::{Hit, Pose, SurfaceId, World};

/// Metres. Godot Physics misses with very short rays, so those are cast longer and then cut.
const SHORTEST_RAY: f32 = 0.05;
/// The most of its own bodies that one ray finds its way past.
const MOST_OWN_BODIES: usize = 64;

/// The number of rays that may miss before the mask is suspected.
const PATIENCE: u32 = 100;

/// A ray that was cast, for the debug overlay.
#[derive(Clone, Copy)]
pub struct CastRay {
    pub from: Vec3,
    pub to: Vec3,
    pub hit: bool,
}

/// Drop it when its node leaves the tree.
pub struct Probe {
    caster: Caster,
    /// The ray's mask, or `None` until the first cast of a tick, as others have used it since.
    mask: Option<u32>,
    /// Bodies at or under this node are the creature's own.
    creature: Gd<Node>,
    own_bodies: Vec<Rid>,
    surfaces: Surfaces,
    gravity: Option<Vec3>,
    /// How many rays have missed, until the first one hits.
    misses: Option<u32>,
    /// Collects the rays, if it is `Some`.
    pub log: Option<Vec<CastRay>>,
}

impl Probe {
    /// Whether the probe in `slot` can be used. If not, make a new one.
    #[inline]
    pub fn is_ready(slot: &Option<Self>) -> bool {
        slot.as_ref().is_some_and(|probe| probe.caster.is_usable())
    }

    /// `user` must be in the tree, and `creature` must be it or an ancestor.
    pub fn new(user: &mut Node, creature: Gd<Node>) -> Self {
        let (caster, surfaces) = (Caster::join(user), Surfaces::default());
        Self {
            caster,
            mask: None,
            creature,
            own_bodies: Vec::new(),
            surfaces,
            gravity: None,
            misses: Some(0),
            log: None,
        }
    }

    /// Call before each tick, so that surfaces are looked at afresh.
    pub fn begin_tick(&mut self) -> &mut Self {
        self.surfaces.begin_tick();
        (self.mask, self.gravity) = (None, None);
        self
    }

    /// Once many rays have been cast and none has hit, says once if the last one's mask is to blame.
    #[inline]
    pub fn blindness(&mut self) -> Option<String> {
        self.misses.take_if(|misses| *misses > PATIENCE)?;
        crate::checks::blind_mask(&self.creature, self.caster.ray.get_collision_mask())
    }

    fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        let offset = to - from;
        let squared = offset.length_squared();
        if !squared.is_normal() {
            return None;
        }
        let is_short = squared < SHORTEST_RAY * SHORTEST_RAY;
        self.caster.ray.set_position(from.engine());
        self.caster.ray.set_target_position(
            if is_short { offset.normalize() * SHORTEST_RAY } else { offset }.engine(),
        );
        for _ in 0..MOST_OWN_BODIES {
            self.caster.ray.force_raycast_update();
            if !self.caster.ray.is_colliding() {
                return None;
            }
            let Some(surface) = self.identify() else { continue };
            let point = self.caster.ray.get_collision_point().glam();
            if is_short && point.distance_squared(from) > squared {
                return None;
            }
            let normal = self.caster.ray.get_collision_normal().glam().try_normalize()?;
            return Some(Hit {
                point,
                normal: if normal.dot(offset) > 0.0 { -normal } else { normal },
                surface,
            });
        }
        None
    }

    /// Names what the ray has hit. A body of the creature's own is excluded from then on instead.
    fn identify(&mut self) -> Option<SurfaceId> {
        let body = self.caster.ray.get_collider_rid();
        if let Some(known) = self.surfaces.with_body(body) {
            return Some(known);
        }
        let Some(node) =
            self.caster.ray.get_collider().and_then(|object| object.try_cast::<Node3D>().ok())
        else {
            return Some(SurfaceId::FIXED);
        };
        if node.instance_id() == self.creature.instance_id() || self.creature.is_ancestor_of(&node)
        {
            self.caster.ray.add_exception_rid(body);
            if self.own_bodies.len() == MOST_OWN_BODIES {
                self.own_bodies.clear();
            }
            self.own_bodies.push(body);
            return None;
        }
        Some(self.surfaces.learn(node, body))
    }

    /// Meets a surface where its node is now, by moving the ray to where the server still has it.
    fn cast_at_lagging(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        let (surface, lag) = self.surfaces.lagging()?;
        let hit = self
            .cast(lag.local_point(from), lag.local_point(to))
            .filter(|hit| hit.surface == surface)?;
        Some(Hit { point: lag.point(hit.point), normal: lag.rotation * hit.normal, surface })
    }
}

impl World for Probe {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        if self.mask.is_none() {
            self.caster.ray.clear_exceptions();
            self.own_bodies.iter().for_each(|&body| self.caster.ray.add_exception_rid(body));
        }
        if self.mask.replace(mask) != Some(mask) {
            self.caster.ray.set_collision_mask(mask);
        }
        let lagging = self.surfaces.lagging().map(|(surface, _)| surface);
        let hit = self
            .cast_at_lagging(from, to)
            .or_else(|| self.cast(from, to).filter(|hit| Some(hit.surface) != lagging));
        if let Some(misses) = self.misses {
            self.misses = hit.is_none().then_some(misses + 1);
        }
        if let Some(log) = &mut self.log {
            log.push(CastRay { from, to: hit.map_or(to, |hit| hit.point), hit: hit.is_some() });
        }
        hit
    }

    #[inline]
    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Pose> {
        self.surfaces.pose(surface, &self.creature)
    }

    fn surface_layers(&mut self, surface: SurfaceId) -> u32 {
        // Bodies, CSG shapes and grid maps share the property but no base class.
        collider(surface)
            .and_then(|node| node.get("collision_layer").try_to().ok())
            .unwrap_or(u32::MAX)
    }

    fn gravity(&mut self, at: Vec3) -> Vec3 {
        *self.gravity.get_or_insert_with(|| {
            let gravity = self.caster.ray.get_world_3d().map(|world| gravity_at(at, &world));
            gravity.filter(|gravity| gravity.is_finite()).unwrap_or_default()
        })
    }
}
