//! One node's view of the physics world.
//!
//! Its rays are in world space. They pass through the creature's own bodies, its riders and corpses,
//! and meet a surface where its node is now, even if the physics server has not caught up.
//!
//! Godot Physics misses a triangle whose area times the ray's length, both in the shape's own units,
//! is tiny. So now and then a miss is audited with a very long ray. If that finds such a fine mesh,
//! every ray from then on is cast a second time, at a length that meets it.

use super::caster::Caster;
use super::gravity::gravity_at;
use super::remains::is_remains;
use super::riders::{self, CrawlerStatus};
use super::surfaces::{Surfaces, collider};
use crate::bridge::checks::blind_mask;
use crate::bridge::convert::ToGlam;
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::locomote::crawl::Crawler;
use skitter_motion::{Hit, SurfaceId, Transform, World};

struct Tuning {
    /// Metres. Godot Physics misses with very short rays, so those are cast this long and then cut.
    min_ray_length: f32,
    /// The length of the ray that audits a miss, in metres.
    audit_length: f32,
    /// Every miss is audited until there have been this many.
    initial_audits: u32,
    /// After that, one miss in this many is audited.
    audit_interval: u32,
    /// Rays are made this many times as long as a fine mesh needed, for its smaller triangles and
    /// for slants.
    fine_margin: f32,
    /// The fraction of its length, from its start, in which Godot Physics lets a ray meet no triangle.
    blind_fraction: f32,
    /// A crawler that is this many times as tall as another is a platform to it, and not a peer.
    peer_height_ratio: f32,
    /// The most bodies that one ray passes through.
    max_passed: usize,
    /// The number of rays that may miss before the mask is suspected.
    max_initial_misses: u32,
}

const TUNING: Tuning = Tuning {
    min_ray_length: 0.05,
    audit_length: 2000.0,
    initial_audits: 16,
    audit_interval: 8,
    fine_margin: 8.0,
    blind_fraction: 1e-5,
    peer_height_ratio: 3.0,
    max_passed: 64,
    max_initial_misses: 100,
};

/// A ray that was cast, for the debug overlay.
#[derive(Clone, Copy)]
pub struct CastRay {
    pub from: Vec3,
    pub to: Vec3,
    pub hit: bool,
}

/// Casts rays for one node. Drop it when its node leaves the tree.
pub struct Probe {
    caster: Caster,
    /// Bodies at or under this node are the creature's own.
    creature: Gd<Node>,
    /// What rays pass through: the first `own_count` are its own bodies, and the rest, for this
    /// tick, those of its riders and of corpses.
    passed: Vec<Rid>,
    own_count: usize,
    /// All the rays that have missed.
    miss_count: u32,
    surfaces: Surfaces,
    gravity: Option<Vec3>,
    /// Whether the last tick's gravity will do. Asking costs the engine a query.
    pub keeps_gravity: bool,
    /// How many rays have missed, until the first one hits.
    initial_misses: Option<u32>,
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
        Self {
            caster: Caster::join(user),
            creature,
            passed: Vec::new(),
            own_count: 0,
            miss_count: 0,
            surfaces: Surfaces::default(),
            gravity: None,
            keeps_gravity: false,
            initial_misses: Some(0),
            log: None,
        }
    }

    /// The address and the size of what it keeps on the heap, and reads in every tick.
    pub fn footprint(&self) -> (usize, usize) {
        self.surfaces.footprint()
    }

    /// Call before each tick, so that surfaces are looked at afresh.
    pub fn begin_tick(&mut self) -> &mut Self {
        self.surfaces.begin_tick();
        self.passed.truncate(self.own_count);
        if !self.keeps_gravity {
            self.gravity = None;
        }
        self
    }

    /// Has rays go through a body for the rest of this tick.
    pub fn pass(&mut self, body: Rid) {
        self.passed.push(body);
    }

    /// Once many rays have been cast and none has hit, says once if the last one's mask is to blame.
    #[inline]
    pub fn blindness(&mut self) -> Option<String> {
        self.initial_misses.take_if(|misses| *misses > TUNING.max_initial_misses)?;
        blind_mask(&self.creature, self.caster.mask()?)
    }

    /// Tells other crawlers what this one rides, and how it walks.
    #[inline]
    pub fn announce(&mut self, crawler: &Crawler, height: f32) {
        let mount = self.surfaces.crawler_of(crawler.carrier());
        let status = CrawlerStatus { mount, speed: crawler.walking_speed(height), height };
        riders::announce(self.creature.instance_id_unchecked(), status);
    }

    /// Casts a ray, working round the ways in which Godot Physics misses.
    fn cast(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let (direction, length) = (to - from).normalize_and_length();
        if !length.is_normal() {
            return None;
        }
        let offset = if length < TUNING.min_ray_length {
            direction * TUNING.min_ray_length
        } else {
            to - from
        };
        let hit = self.cast_once(from, offset, mask);
        let hit =
            hit.filter(|hit| length >= TUNING.min_ray_length || hit.point.distance(from) <= length);
        if hit.is_none() {
            self.miss_count = self.miss_count.wrapping_add(1);
            if self.miss_count < TUNING.initial_audits
                || self.miss_count.is_multiple_of(TUNING.audit_interval)
            {
                self.audit(from, direction, mask);
            }
        }
        let fine_length = self.caster.fine_length().get();
        if fine_length <= length {
            return hit;
        }
        let clear_length = hit.map_or(length, |hit| hit.point.distance(from));
        let start = from - direction * (TUNING.blind_fraction * fine_length);
        let fine = self.cast_once(start, direction * fine_length, mask);
        fine.filter(|fine| (0.0..clear_length).contains(&(fine.point - from).dot(direction)))
            .or(hit)
    }

    /// Looks far along a ray that missed. If what is there cannot be hit by a short ray, it finds
    /// how long one must be, for every ray in this world from now on.
    #[cold]
    fn audit(&mut self, from: Vec3, direction: Vec3, mask: u32) {
        let Some(far) = self.cast_once(from, direction * TUNING.audit_length, mask) else { return };
        // Just off an edge, a short ray may miss for no such reason.
        let gap = TUNING.min_ray_length / 2.0
            + 2.0 * TUNING.blind_fraction * far.point.abs().max_element();
        let start = far.point + far.normal * gap;
        let shortest = 2.0 * gap;
        let mut length = shortest;
        while length < TUNING.audit_length {
            let hit = self.cast_once(start, -far.normal * length, mask);
            let is_found = hit.is_some_and(|hit| {
                hit.surface == far.surface && hit.point.distance(far.point) < 0.5 * gap
            });
            if is_found {
                if length > shortest {
                    let known = self.caster.fine_length();
                    known.set(
                        known.get().max((TUNING.fine_margin * length).min(TUNING.audit_length)),
                    );
                }
                return;
            }
            length *= 2.0;
        }
    }

    /// Casts a ray as it is given, past the bodies that it must not hit.
    fn cast_once(&mut self, from: Vec3, offset: Vec3, mask: u32) -> Option<Hit> {
        for _ in 0..TUNING.max_passed {
            self.caster.filter(mask, &self.passed);
            let body = self.caster.cast(from, offset)?;
            let Some(surface) = self.identify(body) else { continue };
            let normal = self.caster.ray.get_collision_normal().glam().try_normalize()?;
            let normal = if normal.dot(offset) > 0.0 { -normal } else { normal };
            return Some(Hit { point: self.caster.point(), normal, surface });
        }
        None
    }

    /// The surface that the ray has hit. For a body of its own, of a rider or of a corpse it returns
    /// `None`, and later rays pass through that.
    fn identify(&mut self, body: Rid) -> Option<SurfaceId> {
        let surface = match self.surfaces.with_body(body) {
            Some(known) => known,
            None => {
                let object = self.caster.ray.get_collider();
                let Some(node) = object.and_then(|object| object.try_cast::<Node3D>().ok()) else {
                    return Some(SurfaceId::FIXED);
                };
                if node.instance_id() == self.creature.instance_id()
                    || self.creature.is_ancestor_of(&node)
                {
                    self.passed.truncate(self.own_count % TUNING.max_passed);
                    self.passed.push(body);
                    self.own_count = self.passed.len();
                    return None;
                }
                if is_remains(&node) {
                    self.passed.push(body);
                    return None;
                }
                self.surfaces.learn(node, body)
            }
        };
        if self.carries(surface) {
            self.passed.push(body);
            return None;
        }
        Some(surface)
    }

    /// Whether a surface is part of a crawler that rides this one.
    #[inline]
    fn carries(&self, surface: SurfaceId) -> bool {
        let crawler = self.surfaces.crawler_of(surface);
        crawler.is_some_and(|rider| riders::rides(rider, self.creature.instance_id_unchecked()))
    }

    /// Meets a surface where its node is now, by moving the ray to where the server still has it.
    fn cast_at_lagging(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let (surface, lag) = self.surfaces.lagging()?;
        let hit = self
            .cast(lag.local_point(from), lag.local_point(to), mask)
            .filter(|hit| hit.surface == surface)?;
        Some(Hit { point: lag.point(hit.point), normal: lag.rotation * hit.normal, surface })
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        riders::forget(self.creature.instance_id_unchecked());
    }
}

impl World for Probe {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let lagging = self.surfaces.lagging().map(|(surface, _)| surface);
        let hit = self
            .cast_at_lagging(from, to, mask)
            .or_else(|| self.cast(from, to, mask).filter(|hit| Some(hit.surface) != lagging));
        if let Some(misses) = self.initial_misses {
            self.initial_misses = hit.is_none().then_some(misses + 1);
        }
        if let Some(log) = &mut self.log {
            log.push(CastRay { from, to: hit.map_or(to, |hit| hit.point), hit: hit.is_some() });
        }
        hit
    }

    #[inline]
    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Transform> {
        self.surfaces.pose(surface, &self.creature).filter(|_| !self.carries(surface))
    }

    #[inline]
    fn peer_speed(&mut self, surface: SurfaceId, height: f32) -> Option<f32> {
        let other = riders::status_of(self.surfaces.crawler_of(surface)?);
        (other.height < TUNING.peer_height_ratio * height).then_some(other.speed)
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
