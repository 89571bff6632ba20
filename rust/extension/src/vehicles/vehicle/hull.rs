//! A character body's collision shapes, as the core's [`Hull`].
//!
//! The engine pushes a body out of whatever it overlaps before it moves it, and a heap of crates
//! can push a hull into a wall that way. So the sweep that decides where it ends sees no loose body.

use super::crushers::{CrusherVerdict, Crushers, MIN_PUSH, downward_push};
use super::loose::{LooseBody, LooseContacts, MAX_LIGHT_BODIES};
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::physics::surface_of;
use crate::bridge::shapes::shapes_of;
use glam::{Affine3A, Vec3};
use godot::classes::{
    BoxShape3D, CollisionObject3D, PhysicsServer3D, PhysicsShapeQueryParameters3D,
    PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D,
};
use godot::prelude::*;
use skitter_motion::base::math::bounds_of;
use skitter_motion::tracks::{Hull, Obstruction, weight};
use skitter_motion::{Hit, SurfaceId, Transform};

/// Bodies are looked for this far round the hull and its motion, as a fraction of its size.
const SEARCH_MARGIN: f32 = 0.05;
/// The bodies that one query lists. It is repeated until it lists no more.
const QUERY_BATCH: i32 = 128;

/// The corners of the boxes round a body's shapes, in its own space.
pub(super) fn shape_corners(body: &CollisionObject3D) -> Vec<Vec3> {
    shapes_of(body).iter().filter(|it| !it.is_disabled).flat_map(|it| it.corners()).collect()
}

/// Sweeps a vehicle's body through the physics server.
pub(super) struct BodyHull {
    node: InstanceId,
    body: Rid,
    parameters: Gd<PhysicsTestMotionParameters3D>,
    result: Gd<PhysicsTestMotionResult3D>,
    /// The body's origin in the core's space of the vehicle.
    offset: Vec3,
    scale: Vec3,
    pub loose: LooseContacts,
    /// What is round it in this tick, once it has touched anything.
    nearby: Option<NearbyBodies>,
    /// The loose bodies that it has dealt with in this tick, and goes through.
    passed: Vec<Rid>,
    was_among_loose: bool,
    crushers: Crushers,
}

#[derive(Default)]
struct NearbyBodies {
    /// Bodies that the physics engine does not move.
    firm: Vec<Rid>,
    /// Loose bodies that can stop the hull.
    heavy: Vec<Rid>,
    /// Loose bodies that are too light to.
    light: Vec<Rid>,
}

impl BodyHull {
    pub fn new(node: InstanceId, body: Rid) -> Self {
        let mut parameters = PhysicsTestMotionParameters3D::new_gd();
        // Or else a hull that turns into a wall would not be pushed clear.
        parameters.set_recovery_as_collision_enabled(true);
        Self {
            node,
            body,
            parameters,
            result: PhysicsTestMotionResult3D::new_gd(),
            offset: Vec3::ZERO,
            scale: Vec3::ONE,
            loose: LooseContacts::default(),
            nearby: None,
            passed: Vec::new(),
            was_among_loose: false,
            crushers: Crushers::default(),
        }
    }

    /// Forgets the last step's contacts. `offset` and `scale` place the body, and `margin` is its
    /// `safe_margin`.
    pub fn begin_tick(&mut self, offset: Vec3, scale: Vec3, margin: f32) {
        self.parameters.set_margin(margin);
        self.offset = offset;
        self.scale = scale;
        let nearby = self.nearby.take().unwrap_or_default();
        self.was_among_loose = !nearby.light.is_empty() || !nearby.heavy.is_empty();
        self.passed.clear();
    }
}

impl Hull for BodyHull {
    fn sweep(&mut self, from: Transform, motion: Vec3) -> Option<Obstruction> {
        if !self.crushers.passing.is_empty() && self.nearby.is_none() {
            let nearby = self.find_nearby(from, motion);
            self.crushers.passing.retain(|body| nearby.firm.contains(body));
            self.exclude(&[]);
            self.nearby = Some(nearby);
        }
        let obstruction = self.sweep_once(from, motion)?;
        let push = downward_push(&obstruction, motion, from.up());
        let pusher = if push > MIN_PUSH { self.find_pusher(from, motion) } else { None };
        let Some(body) = pusher else { return Some(obstruction) };
        match self.crushers.judge(body, push) {
            CrusherVerdict::Solid => Some(obstruction),
            CrusherVerdict::Undecided => {
                Some(Obstruction { travel: Vec3::ZERO, remainder: Vec3::ZERO, ..obstruction })
            }
            CrusherVerdict::Passing => {
                self.exclude(&[]);
                self.sweep_once(from, motion)
            }
        }
    }
}

impl BodyHull {
    fn sweep_once(&mut self, from: Transform, motion: Vec3) -> Option<Obstruction> {
        let nearby = match self.nearby.take() {
            Some(nearby) => nearby,
            // Under Jolt, a crate that it overlaps can hide a wall from a sweep.
            None if self.was_among_loose => self.find_nearby(from, motion),
            None => {
                let obstruction = self.test(from, motion)?;
                let nearby = self.find_nearby(from, motion);
                if nearby.light.is_empty() && nearby.heavy.is_empty() {
                    self.nearby = Some(nearby);
                    return Some(obstruction);
                }
                nearby
            }
        };
        let obstruction = self.sweep_among(&nearby, from, motion);
        self.nearby = Some(nearby);
        obstruction
    }

    /// The firm body without which it would not be pushed down. The engine names only the deepest
    /// contact after the push, which may be the floor.
    fn find_pusher(&mut self, from: Transform, motion: Vec3) -> Option<Rid> {
        let firm = self.nearby.as_ref()?.firm.clone();
        firm.into_iter().find(|&body| {
            let obstruction = self.test_without(&[&[body]], from, motion);
            obstruction.is_none_or(|obstruction| {
                downward_push(&obstruction, motion, from.up()) <= MIN_PUSH
            })
        })
    }

    /// Pushes the light bodies and then the heavy ones, and goes as far as those and the firm ones
    /// allow.
    fn sweep_among(
        &mut self,
        nearby: &NearbyBodies,
        from: Transform,
        motion: Vec3,
    ) -> Option<Obstruction> {
        if !nearby.light.is_empty() {
            self.push_through(&nearby.firm, &nearby.heavy, MAX_LIGHT_BODIES, from, motion);
        }
        let stopper =
            self.push_through(&nearby.firm, &nearby.light, nearby.heavy.len(), from, motion);
        let allowed = stopper.map_or(motion, |stopper| stopper.travel);
        self.test_without(&[&nearby.light, &nearby.heavy], from, allowed).or(stopper)
    }

    /// Pushes or crushes up to `max_bodies` in its way, ignoring `firm` and `other_loose`. Returns the
    /// first that stops it.
    fn push_through(
        &mut self,
        firm: &[Rid],
        other_loose: &[Rid],
        max_bodies: usize,
        from: Transform,
        motion: Vec3,
    ) -> Option<Obstruction> {
        for _ in 0..max_bodies {
            let passed = self.passed.clone();
            let obstruction = self.test_without(&[firm, other_loose, &passed], from, motion)?;
            match self.loose.collide(self.body, &obstruction.hit, motion) {
                Some(body) => self.passed.push(body),
                None => return Some(obstruction),
            }
        }
        None
    }

    /// The body's global transform, when the core's vehicle is at `chassis`.
    fn placement(&self, chassis: Transform) -> Affine3A {
        let pose = Transform { position: chassis.point(self.offset), ..chassis };
        Placement { pose, scale: self.scale }.affine()
    }

    /// Lists and sorts the bodies in a box round the hull and its motion.
    fn find_nearby(&self, from: Transform, motion: Vec3) -> NearbyBodies {
        let mut nearby = NearbyBodies::default();
        let Ok(node) = Gd::<CollisionObject3D>::try_from_instance_id(self.node) else {
            return nearby;
        };
        let space = node.get_world_3d().and_then(|world| world.get_direct_space_state());
        let corners =
            shape_corners(&node).into_iter().map(|corner| corner * self.scale + self.offset);
        let Some(mut space) = space else { return nearby };
        let Some([low, high]) = bounds_of(corners) else { return nearby };
        let mut around = BoxShape3D::new_gd();
        let margin = SEARCH_MARGIN * (high - low).length() + motion.length();
        around.set_size((high - low + 2.0 * margin).engine());
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape(&around);
        query.set_collision_mask(node.get_collision_mask());
        let centre = from.point(low.midpoint(high));
        query.set_transform(Affine3A::from_rotation_translation(from.rotation, centre).engine());
        let mut seen = array![self.body];
        loop {
            query.set_exclude(&seen);
            let hits = space.intersect_shape_ex(&query).max_results(QUERY_BATCH).done();
            for hit in hits.iter_shared() {
                let rid = hit.get("rid").and_then(|rid| rid.try_to().ok()).unwrap_or(Rid::Invalid);
                if seen.contains(rid) {
                    continue;
                }
                seen.push(rid);
                match hit.get("collider").and_then(|node| LooseBody::of(node.try_to().ok()?)) {
                    Some(body) if weight::crushes(self.loose.vehicle_mass, body.mass) => {
                        nearby.light.push(rid)
                    }
                    Some(_) => nearby.heavy.push(rid),
                    None => nearby.firm.push(rid),
                }
            }
            if hits.len() < QUERY_BATCH as usize {
                return nearby;
            }
        }
    }

    fn test_without(
        &mut self,
        ignored: &[&[Rid]],
        from: Transform,
        motion: Vec3,
    ) -> Option<Obstruction> {
        self.exclude(ignored);
        let obstruction = self.test(from, motion);
        self.exclude(&[]);
        obstruction
    }

    /// Has the next tests ignore these bodies, and any crushers that are passing through.
    fn exclude(&mut self, ignored: &[&[Rid]]) {
        let all = ignored.iter().copied().flatten().chain(&self.crushers.passing);
        self.parameters.set_exclude_bodies(&all.copied().collect());
    }

    /// One motion test of the engine.
    fn test(&mut self, from: Transform, motion: Vec3) -> Option<Obstruction> {
        let placement = self.placement(from);
        self.parameters.set_from(placement.engine());
        self.parameters.set_motion(motion.engine());
        let mut server = PhysicsServer3D::singleton();
        let result = &self.result;
        if !server.body_test_motion_ex(self.body, &self.parameters).result(result).done()
            || result.get_collision_count() == 0
        {
            return None;
        }
        let collider = result.get_collider().and_then(|object| object.try_cast().ok());
        let hit = Hit {
            point: result.get_collision_point().glam(),
            normal: result.get_collision_normal().glam().try_normalize()?,
            surface: collider.as_ref().map_or(SurfaceId::FIXED, surface_of),
        };
        let travel = result.get_travel().glam();
        let remainder = result.get_remainder().glam();
        (travel + remainder + hit.point).is_finite().then(|| Obstruction {
            travel,
            remainder,
            depth: result.get_collision_depth(),
            hit,
        })
    }
}
