//! Keeps a swarm's ground in step with the level.
//!
//! Static collision is baked once. A solid that goes is erased from that bake, and one that moves,
//! changes or comes later is made a mover, so that none of this costs a new bake.

mod anchor;
mod saving;
mod solid;

use super::fingerprint::CollisionFingerprint;
use crate::bridge::collision::{Collision, Mobility, shares_physics, solids_under};
use crate::bridge::convert::affine_of;
use crate::bridge::report::Reporter;
use crate::bridge::tree_watch::TreeWatch;
use anchor::Anchor;
use godot::classes::{CollisionPolygon3D, CollisionShape3D, Shape3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::crowd::{MAX_MOVERS, Movers, Swarm};
use solid::{SolidRole, TrackedSolid};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

/// The number of solids that are checked for changes in each tick, in rotation.
const CHECKS_PER_TICK: usize = 48;
/// Reading a grid map's cells is slow, so that is done in one tick of this many.
const GRID_MAP_INTERVAL: usize = 16;
/// All is baked again once this many static solids have come since the last bake.
const MAX_UNBAKED: usize = 1024;

/// Follows the collision under a swarm's `collision_root`.
pub(super) struct LevelTracker {
    swarm_node: InstanceId,
    /// The swarm's `collision_root`.
    root: InstanceId,
    /// The layers that the creatures walk on.
    mask: u32,
    sees_moving_bodies: bool,
    watch: TreeWatch,
    solids: HashMap<InstanceId, TrackedSolid>,
    /// The same, in the order in which they are checked.
    order: Vec<InstanceId>,
    /// Those that are placed in every tick.
    moving: Vec<InstanceId>,
    /// Numbers that have yet to be erased from the ground.
    erased: HashSet<u32>,
    anchor: Option<Anchor>,
    /// From the swarm's space to the world's.
    to_world: Transform,
    /// Whether solids have come or gone since the baked and the unbaked were last counted.
    has_changed: bool,
    needs_bake: bool,
    /// Whether a solid has been left out since the last tick, for lack of a slot.
    has_too_many_movers: bool,
}

/// Whether a node is a solid, or holds a shape of one.
fn affects_collision(node: &Gd<Node>) -> bool {
    Mobility::of(node).is_some()
        || node.clone().try_cast::<CollisionShape3D>().is_ok()
        || node.clone().try_cast::<CollisionPolygon3D>().is_ok()
}

impl LevelTracker {
    /// Also returns the static collision as it is now, to be baked into the swarm's ground in world
    /// space. `swarm_node` must be in the tree.
    pub fn new(
        swarm_node: &Gd<Node3D>,
        root: Gd<Node>,
        sees_moving_bodies: bool,
        swarm: &mut Swarm,
    ) -> (Self, Collision) {
        let mut level = Self {
            swarm_node: swarm_node.instance_id(),
            root: root.instance_id(),
            mask: swarm.build().collision_mask(),
            sees_moving_bodies,
            watch: TreeWatch::new(swarm_node.get_tree(), affects_collision),
            solids: HashMap::new(),
            order: Vec::new(),
            moving: Vec::new(),
            erased: HashSet::new(),
            anchor: None,
            to_world: Transform::IDENTITY,
            has_changed: false,
            needs_bake: false,
            has_too_many_movers: false,
        };
        swarm.movers = Movers::default();
        let mut collision = Collision::new(level.mask);
        for (number, (node, mobility)) in (0..).zip(solids_under(root)) {
            let id = node.instance_id();
            let mut solid = TrackedSolid::new(node, mobility);
            if mobility == Mobility::Static {
                level.bake_solid(&mut solid, number, swarm_node, &mut collision);
            }
            level.solids.insert(id, solid);
            level.order.push(id);
            if mobility != Mobility::Static {
                level.sync_solid(id, swarm_node, &mut swarm.movers);
            }
        }
        level.choose_anchor();
        (level, collision)
    }

    fn bake_solid(
        &self,
        solid: &mut TrackedSolid,
        number: u32,
        swarm_node: &Gd<Node3D>,
        collision: &mut Collision,
    ) {
        if !shares_physics(&solid.node, swarm_node) {
            return;
        }
        solid.triangles = collision.add(&solid.node, number);
        // A CSG shape is only complete once it has been copied.
        solid.fingerprint = self.fingerprint(solid, swarm_node);
        if let Some(fingerprint) = &solid.fingerprint
            && let Some(placed) = solid.placement()
        {
            self.watch.follow(&fingerprint.shapes);
            solid.role = SolidRole::Baked(number);
            solid.pose = placed.pose;
            solid.scale = placed.scale;
        }
    }

    /// From the swarm's space to the world's.
    pub fn swarm_to_world(&self) -> Transform {
        self.to_world
    }

    /// Whether so much has changed that it is to be baked again.
    pub fn needs_bake(&self) -> bool {
        self.needs_bake
    }

    /// Whether there is static collision that new creatures cannot yet be scattered over.
    pub fn has_unbaked(&self) -> bool {
        self.solids.values().any(|solid| matches!(solid.role, SolidRole::Unbaked(_)))
    }

    /// Takes in the nodes that have entered or left the tree, and the shapes that have changed.
    pub fn apply_tree_changes(&mut self, swarm: &mut Swarm) {
        let Ok(swarm_node) = Gd::<Node3D>::try_from_instance_id(self.swarm_node) else { return };
        self.follow_anchor(&swarm_node, &mut swarm.movers);
        for id in self.watch.take() {
            match Gd::<Shape3D>::try_from_instance_id(id) {
                Ok(shape) => self.on_shape_changed(&shape, &swarm_node, &mut swarm.movers),
                Err(_) => self.on_node_changed(id, &swarm_node, &mut swarm.movers),
            }
        }
        self.finish_changes(swarm);
    }

    /// Places the moving solids, and checks some of the others. Call it before each tick.
    pub fn update(&mut self, swarm: &mut Swarm, reporter: &mut Reporter) {
        let Ok(swarm_node) = Gd::<Node3D>::try_from_instance_id(self.swarm_node) else { return };
        let from_world = self.to_world.inverse();
        for solid in self.moving.iter().filter_map(|id| self.solids.get(id)) {
            if let SolidRole::Moving(slot) = solid.role {
                swarm.movers.place(slot, solid.placement().map(|placed| from_world * placed.pose));
            }
        }
        self.check_next_solids(&swarm_node, swarm);
        self.finish_changes(swarm);
        if let Some(anchor) = &mut self.anchor {
            anchor.end_tick();
        }
        if self.has_too_many_movers {
            self.has_too_many_movers = false;
            reporter.problem(&format!("there are over {MAX_MOVERS} moving bodies under `collision_root`, and it sees only so many. Take the others off the creature's layers."));
        }
    }

    /// Checks the next few solids, for the changes that the engine has no signal for.
    fn check_next_solids(&mut self, swarm_node: &Gd<Node3D>, swarm: &mut Swarm) {
        let count = self.order.len();
        let first = swarm.ticks().wrapping_mul(CHECKS_PER_TICK);
        let ticks_per_sweep = count.div_ceil(CHECKS_PER_TICK).max(1);
        let reads_grid_maps =
            swarm.ticks() % GRID_MAP_INTERVAL.max(ticks_per_sweep) < ticks_per_sweep;
        for offset in 0..count.min(CHECKS_PER_TICK) {
            let id = self.order[first.wrapping_add(offset) % count];
            if reads_grid_maps || !self.solids.get(&id).is_some_and(TrackedSolid::is_grid_map) {
                self.sync_solid(id, swarm_node, &mut swarm.movers);
            }
        }
    }

    /// Copies again every solid that has this shape.
    fn on_shape_changed(
        &mut self,
        shape: &Gd<Shape3D>,
        swarm_node: &Gd<Node3D>,
        movers: &mut Movers,
    ) {
        for id in self.order.clone() {
            if let Some(solid) = self.solids.get_mut(&id)
                && let Some(fingerprint) = &mut solid.fingerprint
                && fingerprint.shapes.contains(shape)
            {
                // This makes it differ from the next fingerprint.
                fingerprint.shapes.clear();
                self.sync_solid(id, swarm_node, movers);
            }
        }
    }

    /// For a solid or a shape's node that has entered or left the tree. It may have been freed.
    fn on_node_changed(&mut self, id: InstanceId, swarm_node: &Gd<Node3D>, movers: &mut Movers) {
        if let Ok(node) = Gd::<Node>::try_from_instance_id(id)
            && self.is_under_root(&node)
        {
            let Some(mobility) = Mobility::of(&node) else {
                // It holds a shape of its parent.
                if let Some(body) = node.get_parent() {
                    self.sync_solid(body.instance_id(), swarm_node, movers);
                }
                return;
            };
            if let Entry::Vacant(entry) = self.solids.entry(id) {
                entry.insert(TrackedSolid::new(node.cast(), mobility));
                self.order.push(id);
            }
        }
        self.sync_solid(id, swarm_node, movers);
    }

    /// Whether a node is in the tree, at or under the root.
    fn is_under_root(&self, node: &Gd<Node>) -> bool {
        let root = Gd::<Node>::try_from_instance_id(self.root);
        node.is_inside_tree() && root.is_ok_and(|root| root == *node || root.is_ancestor_of(node))
    }

    /// `None` while it has no collision that the swarm sees.
    fn fingerprint(
        &self,
        solid: &TrackedSolid,
        swarm_node: &Gd<Node3D>,
    ) -> Option<CollisionFingerprint> {
        let is_seen = self.sees_moving_bodies || solid.mobility == Mobility::Static;
        if !is_seen {
            return None;
        }
        let fingerprint = CollisionFingerprint::of(&solid.node);
        let collides =
            fingerprint.layers & self.mask != 0 && shares_physics(&solid.node, swarm_node);
        collides.then_some(fingerprint)
    }

    /// Brings the swarm's copy of one solid up to date.
    fn sync_solid(&mut self, id: InstanceId, swarm_node: &Gd<Node3D>, movers: &mut Movers) {
        let Some(solid) = self.solids.get(&id) else { return };
        if !solid.node.is_instance_valid() || !self.is_under_root(&solid.node.clone().upcast()) {
            self.remove_copy(id, movers);
            self.solids.remove(&id);
            self.has_changed = true;
            return;
        }
        let placed = solid.placement();
        let fingerprint = placed.and_then(|_| self.fingerprint(solid, swarm_node));
        let has_same_scale = placed.is_some_and(|placed| !placed.is_rescaled_from(solid.scale));
        let is_same = fingerprint == solid.fingerprint && (fingerprint.is_none() || has_same_scale);
        let has_moved = solid.stands_still() && !solid.is_in_place(self.to_world);
        if is_same && !has_moved {
            return;
        }
        let is_moving = has_moved
            || solid.mobility != Mobility::Static
            || matches!(solid.role, SolidRole::Moving(_));
        // It starts from where it was, so that those who stand on it go along in the next tick.
        let start = has_moved.then_some(solid.pose);
        self.remove_copy(id, movers);
        if let Some(fingerprint) = fingerprint
            && let Some(placed) = placed
        {
            let start = start.unwrap_or(self.to_world.inverse() * placed.pose);
            self.add_mover(id, fingerprint, start, is_moving, movers);
        }
    }

    /// Removes the swarm's copy of a solid.
    fn remove_copy(&mut self, id: InstanceId, movers: &mut Movers) {
        let Some(solid) = self.solids.get_mut(&id) else { return };
        match solid.role {
            SolidRole::Absent => {}
            SolidRole::Baked(number) => {
                self.erased.insert(number);
            }
            SolidRole::Unbaked(slot) => movers.remove(slot),
            SolidRole::Moving(slot) => {
                movers.remove(slot);
                self.moving.retain(|&other| other != id);
            }
        }
        solid.role = SolidRole::Absent;
        solid.fingerprint = None;
        self.has_changed |= solid.mobility == Mobility::Static;
    }

    /// Copies a solid into a mover, which begins at `start` in the swarm's space.
    fn add_mover(
        &mut self,
        id: InstanceId,
        fingerprint: CollisionFingerprint,
        start: Transform,
        is_moving: bool,
        movers: &mut Movers,
    ) {
        let Some(solid) = self.solids.get_mut(&id) else { return };
        let Some(placed) = solid.placement() else { return };
        let mut collision = Collision::new(self.mask);
        solid.triangles = collision.add(&solid.node, 0);
        self.needs_bake |= solid.mobility == Mobility::Static && collision.has_endless_plane();
        self.watch.follow(&fingerprint.shapes);
        solid.fingerprint = Some(CollisionFingerprint::of(&solid.node));
        solid.pose = start;
        solid.scale = placed.scale;
        let (builder, _) = collision.builder(affine_of(&placed.pose.inverse()));
        let Some(slot) = movers.add(builder.build(), solid.mobility != Mobility::Loose) else {
            self.has_too_many_movers = true;
            return;
        };
        movers.place(slot, Some(start));
        solid.role = if is_moving { SolidRole::Moving(slot) } else { SolidRole::Unbaked(slot) };
        if is_moving {
            self.moving.push(id);
        }
    }

    /// Erases what has gone from the baked ground, and decides whether a new bake is due.
    fn finish_changes(&mut self, swarm: &mut Swarm) {
        if !self.erased.is_empty() {
            swarm.erase_ground(|number| self.erased.contains(&number));
            self.erased.clear();
        }
        if !self.has_changed {
            return;
        }
        self.has_changed = false;
        self.order.retain(|id| self.solids.contains_key(id));
        let mut baked_triangles = 0;
        let mut unbaked_triangles = 0;
        let mut unbaked_count = 0;
        for solid in self.solids.values() {
            match solid.role {
                SolidRole::Baked(_) => baked_triangles += solid.triangles,
                SolidRole::Unbaked(_) => {
                    unbaked_triangles += solid.triangles;
                    unbaked_count += 1;
                }
                _ => {}
            }
        }
        // A bake then costs at most twice what copying the new solids already has.
        self.needs_bake |= unbaked_triangles > baked_triangles || unbaked_count > MAX_UNBAKED;
        self.choose_anchor();
    }
}
