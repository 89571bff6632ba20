//! Keeps track of the colliders that a creature has touched. A surface's id is its node's.

use super::riders;
use crate::bridge::convert::Placement;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use skitter_motion::{SurfaceId, Transform};
use std::cell::RefCell;

/// Ticks after which an untouched surface is forgotten.
const FORGET_AFTER_TICKS: u32 = 64;
const CACHE_SLOTS: usize = 16;

#[derive(Clone, Copy)]
struct CachedTransform {
    surface: SurfaceId,
    /// `None` if its node is not in the tree.
    transform: Option<Transform3D>,
}

/// The global transforms of some surfaces that creatures have looked at. A surface's id chooses
/// its slot.
struct TransformCache {
    /// Whether creatures are being ticked in a row.
    is_active: bool,
    slots: [CachedTransform; CACHE_SLOTS],
}

impl TransformCache {
    const INACTIVE: Self = Self {
        is_active: false,
        slots: [CachedTransform { surface: SurfaceId::FIXED, transform: None }; CACHE_SLOTS],
    };
}

thread_local! {
    static CACHE: RefCell<TransformCache> = const { RefCell::new(TransformCache::INACTIVE) };
}

/// Ends [`share_surfaces`] when it is dropped.
pub struct SharingGuard(());

/// Has each surface looked up once for all who stand on it. No script may run until the guard is
/// dropped.
pub fn share_surfaces() -> SharingGuard {
    CACHE.set(TransformCache { is_active: true, ..TransformCache::INACTIVE });
    SharingGuard(())
}

impl Drop for SharingGuard {
    fn drop(&mut self) {
        CACHE.with_borrow_mut(|cache| cache.is_active = false);
    }
}

/// The id that hits on this collider have.
pub fn surface_of(node: &Gd<Node3D>) -> SurfaceId {
    SurfaceId(node.instance_id().to_i64() as u64)
}

/// The node behind a surface, if it still exists.
pub fn collider(surface: SurfaceId) -> Option<Gd<Node3D>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(surface.0 as i64)?).ok()
}

struct KnownSurface {
    id: SurfaceId,
    node: Gd<Node3D>,
    /// The body that was last hit. A GridMap has many.
    body: Rid,
    /// The crawler that it is part of.
    crawler: Option<InstanceId>,
    /// Its node's global transform, as last seen.
    transform: Transform3D,
    /// The same without its scale, or `None` if it cannot be stood on.
    pose: Option<Transform>,
    /// From where the physics server has the body to where its node is, when those differ.
    lag: Option<Transform>,
    refreshed_tick: u32,
}

/// The surfaces that one creature has touched lately.
#[derive(Default)]
pub(super) struct Surfaces {
    known: Vec<KnownSurface>,
    tick: u32,
}

impl Surfaces {
    /// Forgets the surfaces that have long been untouched.
    pub fn begin_tick(&mut self) {
        self.tick = self.tick.wrapping_add(1);
        self.known
            .retain(|surface| self.tick.wrapping_sub(surface.refreshed_tick) < FORGET_AFTER_TICKS);
    }

    /// The address and the size of its list.
    pub fn footprint(&self) -> (usize, usize) {
        (self.known.as_ptr().addr(), size_of_val(self.known.as_slice()))
    }

    /// The known surface that was last hit on this body.
    pub fn with_body(&self, body: Rid) -> Option<SurfaceId> {
        self.known.iter().find(|surface| surface.body == body).map(|surface| surface.id)
    }

    /// The crawler that a known surface is part of.
    #[inline]
    pub fn crawler_of(&self, id: SurfaceId) -> Option<InstanceId> {
        self.known.iter().find(|surface| surface.id == id)?.crawler
    }

    /// Remembers that `body` belongs to `node`.
    pub fn learn(&mut self, node: Gd<Node3D>, body: Rid) -> SurfaceId {
        let id = surface_of(&node);
        match self.known.iter_mut().find(|surface| surface.id == id) {
            Some(surface) => surface.body = body,
            None => {
                self.known.push(KnownSurface {
                    id,
                    crawler: riders::crawler_of(&node),
                    node,
                    body,
                    transform: Transform3D::IDENTITY,
                    pose: Some(Transform::IDENTITY),
                    lag: None,
                    refreshed_tick: self.tick.wrapping_sub(1),
                });
            }
        }
        id
    }

    /// Where a surface is now. It is looked up once in a tick.
    #[inline]
    pub fn pose(&mut self, id: SurfaceId, creature: &Node) -> Option<Transform> {
        let index = match self.known.iter().position(|surface| surface.id == id) {
            Some(index) => index,
            None => {
                self.learn(collider(id)?, Rid::Invalid);
                self.known.len() - 1
            }
        };
        let surface = &mut self.known[index];
        if surface.refreshed_tick != self.tick {
            surface.refreshed_tick = self.tick;
            surface.refresh(creature);
        }
        surface.pose
    }

    /// A surface that a script has moved in this tick, with its lag. The server hears of the move
    /// only at the end of the tick.
    #[inline]
    pub fn lagging(&self) -> Option<(SurfaceId, Transform)> {
        self.known
            .iter()
            .filter(|surface| surface.refreshed_tick == self.tick)
            .find_map(|surface| Some((surface.id, surface.lag?)))
    }
}

impl KnownSurface {
    /// Its node's global transform, if that is in the tree.
    fn locate(&self) -> Option<Transform3D> {
        let look_up = || {
            (self.node.is_instance_valid() && self.node.is_inside_tree())
                .then(|| self.node.get_global_transform())
        };
        CACHE.with_borrow_mut(|cache| {
            // A crawler moves while its group is being ticked.
            if !cache.is_active || self.crawler.is_some() {
                return look_up();
            }
            let slot = &mut cache.slots[self.id.0 as usize % CACHE_SLOTS];
            if slot.surface != self.id {
                *slot = CachedTransform { surface: self.id, transform: look_up() };
            }
            slot.transform
        })
    }

    /// Updates its pose and its lag.
    fn refresh(&mut self, creature: &Node) {
        // The server catches up only in a tick, and frames may be drawn before the next.
        let was_lagging = self.lag.take().is_some();
        let Some(transform) = self.locate() else {
            self.pose = None;
            return;
        };
        if transform == self.transform && self.pose.is_some() && !was_lagging {
            return;
        }
        // Ground that the creature has picked up would carry the creature that carries it.
        if self.node.is_instance_valid() && creature.is_ancestor_of(&self.node) {
            self.pose = None;
            self.body = Rid::Invalid;
            return;
        }
        self.transform = transform;
        self.pose = Placement::of(transform)
            .map(|placement| placement.pose)
            .filter(|_| self.node.is_instance_valid());
        if let Some(pose) = self.pose
            && let Ok(body) = self.node.clone().try_cast::<PhysicsBody3D>()
        {
            let in_server =
                PhysicsServer3D::singleton().body_get_state(body.get_rid(), BodyState::TRANSFORM);
            let in_server =
                in_server.try_to::<Transform3D>().ok().filter(|in_server| *in_server != transform);
            self.lag =
                in_server.and_then(Placement::of).map(|in_server| pose.since(&in_server.pose));
        }
    }
}
