//! Rays and shape tests against the level, which pass through corpses. All is in world space.

use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::physics::SEVERED_PART;
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::{Affine3A, Vec3};
use godot::classes::{
    PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsShapeQueryParameters3D, Shape3D,
};
use godot::prelude::*;

/// The most loose bodies that one query looks past.
const MAX_SKIPPED: usize = 64;

/// Queries that see only what a creature can stand on or be stuck in.
pub(super) struct LevelQuery {
    space: Gd<PhysicsDirectSpaceState3D>,
    /// The layers that it sees.
    pub mask: u32,
    /// The creature's own bodies, and the remains that have been met so far.
    excluded: Array<Rid>,
}

/// Where a ray has met the level.
pub(super) struct FloorHit {
    pub point: Vec3,
    pub normal: Vec3,
    pub collider: Option<Gd<Node3D>>,
}

impl LevelQuery {
    /// Call it only in a physics tick. The `own` bodies are passed through.
    pub fn new(node: &Node3D, mask: u32, own: impl Iterator<Item = Rid>) -> Option<Self> {
        let space = node.get_world_3d()?.get_direct_space_state()?;
        Some(Self { space, mask, excluded: own.collect() })
    }

    /// The first hit on the line between two points.
    pub fn cast(&mut self, from: Vec3, to: Vec3) -> Option<FloorHit> {
        let mut ray = PhysicsRayQueryParameters3D::create(from.engine(), to.engine())?;
        ray.set_collision_mask(self.mask);
        for _ in 0..MAX_SKIPPED {
            ray.set_exclude(&self.excluded);
            let hit = self.space.intersect_ray(&ray);
            let vector = |key: &str| Some(hit.get(key)?.try_to::<Vector3>().ok()?.glam());
            let point = vector("position")?;
            let normal = vector("normal")?.try_normalize()?;
            if !self.exclude_if_remains(&hit) {
                return Some(FloorHit { point, normal, collider: collider_of(&hit) });
            }
        }
        None
    }

    /// The same with all points in a skeleton's space.
    pub fn cast_in(&mut self, space: &SkeletonSpace, from: Vec3, to: Vec3) -> Option<Vec3> {
        let hit = self.cast(space.world_point(from), space.world_point(to))?;
        Some(space.skeleton_point(hit.point))
    }

    /// Whether a shape touches nothing.
    pub fn is_clear(&mut self, shape: &Gd<Shape3D>, transform: Affine3A) -> bool {
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape(shape);
        query.set_transform(transform.engine());
        query.set_collision_mask(self.mask);
        for _ in 0..MAX_SKIPPED {
            query.set_exclude(&self.excluded);
            let hits = self.space.intersect_shape_ex(&query).max_results(1).done();
            let Some(hit) = hits.front() else { return true };
            if !self.exclude_if_remains(&hit) {
                return false;
            }
        }
        true
    }

    /// Excludes what was hit from now on, and returns true, if it is a corpse or a severed part.
    fn exclude_if_remains(&mut self, hit: &VarDictionary) -> bool {
        let is_remains = collider_of(hit)
            .is_some_and(|node| node.is_class("PhysicalBone3D") || node.has_meta(SEVERED_PART));
        let rid = hit.get("rid").and_then(|rid| rid.try_to::<Rid>().ok()).filter(|_| is_remains);
        self.excluded.extend(rid);
        rid.is_some()
    }
}

fn collider_of(hit: &VarDictionary) -> Option<Gd<Node3D>> {
    hit.get("collider")?.try_to().ok()
}
