//! Keeps a swarm's copies of the areas that have a gravity of their own.
//!
//! The swarm runs on worker threads, which cannot ask the physics server.

use super::fingerprint::CollisionFingerprint;
use crate::bridge::collision::{Collision, shares_physics};
use crate::bridge::convert::{Placement, affine_of};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::physics::{override_of, pull_of};
use crate::bridge::tree_watch::TreeWatch;
use glam::Vec3;
use godot::classes::{Area3D, Shape3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::crowd::gravity::GravityArea;
use std::collections::BTreeMap;

/// What a copy was made from. While this stays the same, the copy's shapes can be reused.
struct AreaSource {
    id: InstanceId,
    fingerprint: CollisionFingerprint,
    scale: Vec3,
}

/// Follows the areas in the scene tree.
pub(super) struct AreaTracker {
    watch: TreeWatch,
    /// Every area in the tree, since any can be given a gravity at any time.
    all: BTreeMap<InstanceId, Gd<Area3D>>,
    /// One for each of the swarm's copies.
    sources: Vec<AreaSource>,
}

impl AreaTracker {
    /// Starts with the areas that are in `tree` now.
    pub fn new(tree: Gd<SceneTree>) -> Self {
        let all = tree.get_root().map(|root| descendants_of::<Area3D>(&root)).unwrap_or_default();
        Self {
            watch: TreeWatch::new(tree, |node| node.clone().try_cast::<Area3D>().is_ok()),
            all: all.into_iter().map(|area| (area.instance_id(), area)).collect(),
            sources: Vec::new(),
        }
    }

    /// Brings `copies` up to date, with the highest priority first. `from_world` takes world space
    /// to the swarm's.
    pub fn update(
        &mut self,
        swarm_node: &Gd<Node3D>,
        from_world: Transform,
        copies: &mut Vec<GravityArea>,
    ) {
        self.apply_tree_changes();
        let mut active: Vec<_> = self
            .all
            .values()
            .filter_map(|area| Some((area, override_of(area)?)))
            .filter(|&(area, _)| shares_physics(&area.clone().upcast(), swarm_node))
            .collect();
        active.sort_by_key(|(area, _)| std::cmp::Reverse(area.get_priority()));

        let old_sources = std::mem::take(&mut self.sources);
        let mut old = old_sources.into_iter().zip(std::mem::take(copies));
        for (area, mode) in active {
            let node = area.clone().upcast::<Node3D>();
            let Some(placed) = Placement::of(node.get_global_transform()) else { continue };
            let source = AreaSource {
                id: node.instance_id(),
                fingerprint: CollisionFingerprint::of(&node),
                scale: placed.scale,
            };
            let is_unchanged = |known: &AreaSource| {
                known.id == source.id
                    && known.fingerprint == source.fingerprint
                    && !placed.is_rescaled_from(known.scale)
            };
            let pose = from_world * placed.pose;
            let pull = pull_of(area, from_world);
            let mut copy = match old.next() {
                Some((known, copy)) if is_unchanged(&known) => copy,
                _ => {
                    self.watch.follow(&source.fingerprint.shapes);
                    let mut collision = Collision::new(u32::MAX);
                    collision.add(&node, 0);
                    let (shapes, _) = collision.builder(affine_of(&placed.pose.inverse()));
                    GravityArea::new(shapes, pose, pull, mode)
                }
            };
            copy.pose = pose;
            copy.pull = pull;
            copy.mode = mode;
            copies.push(copy);
            self.sources.push(source);
        }
    }

    /// Adds and removes areas. If a shape has changed, all of them are copied again.
    fn apply_tree_changes(&mut self) {
        for id in self.watch.take() {
            if let Ok(area) = Gd::<Area3D>::try_from_instance_id(id) {
                self.all.insert(id, area);
            } else if Gd::<Shape3D>::try_from_instance_id(id).is_ok() {
                self.sources.clear();
            }
        }
        self.all.retain(|_, area| area.is_instance_valid() && area.is_inside_tree());
    }
}
