//! Keeps track of the colliders that a creature has touched. A surface's id is its node's.

use super::riders;
use crate::bridge::convert::Placement;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use skitter_motion::{Pose, SurfaceId};
use std::cell::RefCell;

/// Ticks after which an untouched surface is forgotten.
const MEMORY: u32 = 64;

type Seen = [(SurfaceId, Option<Transform3D>); 16];

thread_local! {
    /// Whether creatures are being ticked in a row, and some surfaces that they have looked at.
    static SHARED: RefCell<(bool, Seen)> = const { RefCell::new((false, [(SurfaceId::FIXED, None); 16])) };
}

/// Until this is dropped, no script runs, so a surface is looked up once for all who stand on it.
pub struct Sharing(());

pub fn share_surfaces() -> Sharing {
    SHARED.set((true, Seen::default()));
    Sharing(())
}

impl Drop for Sharing {
    fn drop(&mut self) {
        SHARED.with_borrow_mut(|shared| shared.0 = false);
    }
}

pub fn surface_of(node: &Gd<Node3D>) -> SurfaceId {
    SurfaceId(node.instance_id().to_i64() as u64)
}

/// The node behind a surface, if it still exists.
pub fn collider(surface: SurfaceId) -> Option<Gd<Node3D>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(surface.0 as i64)?).ok()
}

struct Surface {
    id: SurfaceId,
    node: Gd<Node3D>,
    /// The body that was last hit. A GridMap has many.
    body: Rid,
    /// The crawler that it is part of.
    crawler: Option<InstanceId>,
    transform: Transform3D,
    pose: Option<Pose>,
    /// From where the physics server has the body to where its node is, when those differ.
    lag: Option<Pose>,
    refreshed: u32,
}

#[derive(Default)]
pub(super) struct Surfaces {
    known: Vec<Surface>,
    tick: u32,
}

impl Surfaces {
    pub fn begin_tick(&mut self) {
        self.tick = self.tick.wrapping_add(1);
        self.known.retain(|surface| self.tick.wrapping_sub(surface.refreshed) < MEMORY);
    }

    pub fn footprint(&self) -> (usize, usize) {
        (self.known.as_ptr().addr(), size_of_val(self.known.as_slice()))
    }

    pub fn with_body(&self, body: Rid) -> Option<SurfaceId> {
        self.known.iter().find(|surface| surface.body == body).map(|surface| surface.id)
    }

    #[inline]
    pub fn crawler_of(&self, id: SurfaceId) -> Option<InstanceId> {
        self.known.iter().find(|surface| surface.id == id)?.crawler
    }

    pub fn learn(&mut self, node: Gd<Node3D>, body: Rid) -> SurfaceId {
        let id = surface_of(&node);
        match self.known.iter_mut().find(|surface| surface.id == id) {
            Some(surface) => surface.body = body,
            None => {
                let (transform, refreshed) = (Transform3D::IDENTITY, self.tick.wrapping_sub(1));
                self.known.push(Surface {
                    id,
                    crawler: riders::crawler_of(&node),
                    node,
                    body,
                    transform,
                    pose: Some(Pose::IDENTITY),
                    lag: None,
                    refreshed,
                });
            }
        }
        id
    }

    #[inline]
    pub fn pose(&mut self, id: SurfaceId, creature: &Node) -> Option<Pose> {
        let index = match self.known.iter().position(|surface| surface.id == id) {
            Some(index) => index,
            None => {
                self.learn(collider(id)?, Rid::Invalid);
                self.known.len() - 1
            }
        };
        let surface = &mut self.known[index];
        if std::mem::replace(&mut surface.refreshed, self.tick) != self.tick {
            surface.refresh(creature);
        }
        surface.pose
    }

    /// A surface that a script has moved in this tick. The server hears of that only at its end.
    #[inline]
    pub fn lagging(&self) -> Option<(SurfaceId, Pose)> {
        self.known
            .iter()
            .filter(|surface| surface.refreshed == self.tick)
            .find_map(|surface| Some((surface.id, surface.lag?)))
    }
}

impl Surface {
    fn locate(&self) -> Option<Transform3D> {
        let look = || {
            (self.node.is_instance_valid() && self.node.is_inside_tree())
                .then(|| self.node.get_global_transform())
        };
        SHARED.with_borrow_mut(|(is_shared, seen)| {
            // A crawler moves in the middle of the pass.
            if !*is_shared || self.crawler.is_some() {
                return look();
            }
            let slot = &mut seen[self.id.0 as usize % seen.len()];
            if slot.0 != self.id {
                *slot = (self.id, look());
            }
            slot.1
        })
    }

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
            (self.pose, self.body) = (None, Rid::Invalid);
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
