//! Follows a level that is moved as a whole, as by a floating origin.
//!
//! The swarm lives in the space in which its ground was baked. One baked solid, the anchor, tells
//! where that space is now. When the anchor moves, the other solids show whether the level has
//! moved with it.

use super::LevelTracker;
use super::solid::TrackedSolid;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::crowd::Movers;

/// The solid that tells where the level is.
pub(super) struct Anchor {
    pub id: InstanceId,
    /// In world space, as it was last seen.
    pose: Transform,
    /// Whether the level has been moved since the last tick.
    has_moved: bool,
    /// Whether it was moved before that tick.
    had_moved: bool,
}

impl Anchor {
    /// Call once in each tick.
    pub fn end_tick(&mut self) {
        self.had_moved = self.has_moved;
        self.has_moved = false;
    }
}

/// The movement from one pose to another. If their rotations are equal, it has exactly none.
pub(super) fn movement(from: Transform, to: Transform) -> Transform {
    if from.rotation == to.rotation {
        Transform { position: to.position - from.position, ..Transform::IDENTITY }
    } else {
        to.since(&from)
    }
}

impl LevelTracker {
    /// The solids that are baked and in the tree.
    fn baked_solids(&self) -> impl Iterator<Item = (InstanceId, &TrackedSolid)> {
        let all = self.order.iter().filter_map(|&id| Some((id, self.solids.get(&id)?)));
        all.filter(|(_, solid)| solid.can_anchor())
    }

    /// Keeps the anchor that it has, while that is baked and in the tree.
    pub(super) fn choose_anchor(&mut self) {
        let current = self.anchor.as_ref().and_then(|anchor| self.solids.get(&anchor.id));
        if current.is_some_and(TrackedSolid::can_anchor) {
            return;
        }
        let anchor = self.baked_solids().next().map(|(id, solid)| {
            let is_unmoved = self.to_world == Transform::IDENTITY;
            let pose = if is_unmoved { solid.pose } else { self.to_world * solid.pose };
            Anchor { id, pose, has_moved: false, had_moved: false }
        });
        self.anchor = anchor;
    }

    /// Moves the swarm's space with the anchor, or replaces an anchor that has moved alone.
    pub(super) fn follow_anchor(&mut self, swarm_node: &Gd<Node3D>, movers: &mut Movers) {
        loop {
            self.choose_anchor();
            let Some(anchor) = &self.anchor else { return };
            let solid = &self.solids[&anchor.id];
            let Some(placed) = solid.placement().filter(|placed| placed.pose != anchor.pose) else {
                return;
            };
            let to_world = movement(solid.pose, placed.pose);
            let is_level_moving = anchor.has_moved || anchor.had_moved;
            if !is_level_moving && solid.is_in_place(self.to_world) {
                return;
            }
            if is_level_moving || self.most_solids_agree_with(to_world) {
                self.to_world = to_world;
                self.anchor = Some(Anchor { pose: placed.pose, has_moved: true, ..*anchor });
                return;
            }
            // It has moved alone, and so is a lift.
            self.sync_solid(anchor.id, swarm_node, movers);
        }
    }

    /// Whether most of the baked solids are where `to_world` would put them.
    fn most_solids_agree_with(&self, to_world: Transform) -> bool {
        let vote = |solid: &TrackedSolid| if solid.is_in_place(to_world) { 1 } else { -1 };
        self.baked_solids().map(|(_, solid)| vote(solid)).sum::<i32>() > 0
    }
}
