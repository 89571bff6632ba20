//! Solids that are not baked with the rest, such as doors, lifts and the player.
//!
//! Each is baked in its own space, and rays are taken into that space, so moving one costs no new
//! bake. A tree of their boxes finds the few that are near a creature.

use super::bounds::transformed_bounds;
use crate::world::Bounds;
use crate::world::baked::Ground;
use crate::{Hit, Transform};
use arrayvec::ArrayVec;
use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhWorkspace};

/// The most that one swarm sees.
pub const MAX_MOVERS: usize = 4096;
/// The most that one creature sees, nearest first.
const MAX_NEAR_MOVERS: usize = 7;

/// The slots of the movers that are near one creature.
pub(super) type NearMovers = ArrayVec<u16, MAX_NEAR_MOVERS>;

#[derive(Clone, Debug)]
struct Mover {
    /// In its own space.
    ground: Ground,
    /// The box round that.
    local_bounds: Bounds,
    /// Doors and lifts are part of the level. Crates and characters are not.
    is_fixture: bool,
    /// `None` while it is out of the world.
    pose: Option<Transform>,
    /// How it has moved since the last tick.
    movement: Option<Transform>,
}

/// A swarm's moving solids. Each keeps the slot that it was added in.
#[derive(Default)]
pub struct Movers {
    slots: Vec<Option<Mover>>,
    /// Its leaves are the slots of those that are in the world.
    tree: Bvh,
    workspace: BvhWorkspace,
    /// Whether any has moved since the tree was last refitted.
    has_changed: bool,
    /// The box round the fixtures.
    fixture_bounds: Option<Bounds>,
}

impl std::fmt::Debug for Movers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.slots.fmt(formatter)
    }
}

fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(bounds.low.to_array().into(), bounds.high.to_array().into())
}

impl Movers {
    /// Adds a mover, which is out of the world until it is placed. Returns its slot, or `None` if
    /// all are taken. A fixture is part of the level, as a door or a lift is.
    pub fn add(&mut self, ground: Ground, is_fixture: bool) -> Option<usize> {
        let slot = self.slots.iter().position(Option::is_none).unwrap_or(self.slots.len());
        if slot >= MAX_MOVERS {
            return None;
        }
        self.slots.resize(self.slots.len().max(slot + 1), None);
        let local_bounds = Bounds::from_corners(ground.bounds().unwrap_or_default());
        self.slots[slot] =
            Some(Mover { ground, local_bounds, is_fixture, pose: None, movement: None });
        Some(slot)
    }

    /// Frees a slot that [`add`](Self::add) returned.
    pub fn remove(&mut self, slot: usize) {
        self.place(slot, None);
        self.slots[slot] = None;
    }

    /// Moves a mover, or with `None` takes it out of the world. Call it for each before every tick.
    pub fn place(&mut self, slot: usize, pose: Option<Transform>) {
        let Some(Some(mover)) = self.slots.get_mut(slot) else { return };
        let previous = std::mem::replace(&mut mover.pose, pose);
        mover.movement = None;
        if pose == previous {
            return;
        }
        self.has_changed = true;
        match pose {
            Some(pose) => {
                mover.movement = previous.map(|previous| pose.since(&previous));
                self.tree.insert(aabb(transformed_bounds(mover.local_bounds, pose)), slot as u32);
            }
            None => self.tree.remove(slot as u32),
        }
    }

    /// Where a mover is, if it is in the world.
    pub fn pose(&self, slot: usize) -> Option<Transform> {
        self.get(slot)?.pose
    }

    fn get(&self, slot: usize) -> Option<&Mover> {
        self.slots.get(slot)?.as_ref()
    }

    fn placed(&self) -> impl Iterator<Item = (&Mover, Transform)> {
        self.slots.iter().flatten().filter_map(|mover| Some((mover, mover.pose?)))
    }

    /// Brings the tree up to date, before a tick.
    pub(super) fn refit(&mut self) {
        if !self.has_changed {
            return;
        }
        self.has_changed = false;
        self.tree.refit(&mut self.workspace);
        self.tree.optimize_incremental(&mut self.workspace);
        let fixtures = self.placed().filter(|(mover, _)| mover.is_fixture);
        let boxes = fixtures.map(|(mover, pose)| transformed_bounds(mover.local_bounds, pose));
        self.fixture_bounds = boxes.reduce(Bounds::merged);
    }

    /// Whether none is in the world.
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    pub(super) fn fixture_bounds(&self) -> Option<Bounds> {
        self.fixture_bounds
    }

    /// How a mover has moved since the last tick, if it has.
    pub(super) fn movement(&self, slot: u16) -> Option<Transform> {
        self.get(slot.into())?.movement
    }

    /// The nearest of those that are within `range` of a point.
    #[inline]
    pub(super) fn near(&self, point: Vec3, range: f32) -> NearMovers {
        let mut found = ArrayVec::<(f32, u16), { MAX_NEAR_MOVERS + 1 }>::new();
        for slot in self.tree.intersect_aabb(&aabb(Bounds::around(point, Vec3::splat(range)))) {
            let Some(Mover { pose: Some(pose), local_bounds, .. }) = self.get(slot as usize) else {
                continue;
            };
            let local = pose.local_point(point);
            let distance = local.distance(local.clamp(local_bounds.low, local_bounds.high));
            if distance < range {
                let entry = (distance, slot as u16);
                found.insert(found.partition_point(|&nearer| nearer < entry), entry);
                found.truncate(MAX_NEAR_MOVERS);
            }
        }
        found.into_iter().map(|(_, slot)| slot).collect()
    }

    /// The first of `slots` that a segment meets, and where.
    pub(super) fn cast(
        &self,
        slots: impl IntoIterator<Item = u16>,
        from: Vec3,
        mut to: Vec3,
        mask: u32,
    ) -> Option<(u16, Hit)> {
        let mut found = None;
        for slot in slots {
            if let Some(Mover { pose: Some(pose), ground, .. }) = self.get(slot.into())
                && let Some(hit) = ground.cast(pose.local_point(from), pose.local_point(to), mask)
            {
                to = pose.point(hit.point);
                found = Some((slot, Hit { point: to, normal: pose.rotation * hit.normal, ..hit }));
            }
        }
        found
    }

    /// Where a segment first meets a fixture.
    pub(super) fn cast_at_fixtures(&self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        let fixtures = (0..)
            .zip(&self.slots)
            .filter_map(|(slot, mover)| mover.as_ref()?.is_fixture.then_some(slot));
        let (_, hit) = self.cast(fixtures, from, to, mask)?;
        Some(hit)
    }
}
