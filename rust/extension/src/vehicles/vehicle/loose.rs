//! The rigid bodies that a vehicle with a mass pushes and crushes.

use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::physics::{Probe, collider};
use glam::Vec3;
use godot::classes::{
    PhysicsServer3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D, RigidBody3D,
};
use godot::prelude::*;
use skitter_motion::tracks::weight::{self, Meeting};
use skitter_motion::{Hit, Pose, SurfaceId, World};

/// The most bodies that one sweep or ray gets past.
pub(super) const MOST_BODIES: usize = 24;
/// The cosine at which something behind a body is square enough to jam it, and the contacts that are looked at.
const JAMMING: (f32, i32) = (0.7, 4);

#[derive(Default)]
pub(super) struct Loose {
    /// The vehicle's own.
    pub mass: f32,
    pub velocity: Vec3,
    /// What pushing has cost it in this tick: velocity, and a share of its power.
    pub loss: Vec3,
    pub burden: f32,
    /// What it passes through until it has left them behind. Those from `announced` on are new.
    crushed: Vec<(Gd<RigidBody3D>, Rid)>,
    announced: usize,
}

impl Loose {
    /// Deals with what the hull `own` has met as it goes by `motion`. Returns the body, if it can go on through that.
    pub fn meet(&mut self, own: Rid, hit: &Hit, motion: Vec3) -> Option<Rid> {
        let mut body = rigid(hit.surface).filter(|_| self.mass > 0.0)?;
        let closing = (body.get_linear_velocity().glam() - self.velocity).dot(hit.normal);
        let is_jammed =
            self.is_jammed(own, &body, -hit.normal * (2.0 * motion.dot(hit.normal).abs()));
        let (impulse, passes) = match weight::meet(self.mass, body.get_mass(), closing, is_jammed) {
            Meeting::Pushes { impulse, loss, burden } => {
                (self.loss, self.burden) = (self.loss - hit.normal * loss, self.burden + burden);
                (impulse, true)
            }
            Meeting::Crushes => {
                self.crush(own, &body);
                (0.0, true)
            }
            Meeting::Stops { impulse } => (impulse, false),
        };
        if impulse.is_normal() {
            body.apply_central_impulse((-hit.normal * impulse).engine());
        }
        passes.then(|| body.get_rid())
    }

    fn is_jammed(&self, own: Rid, body: &Gd<RigidBody3D>, push: Vec3) -> bool {
        let (mut test, result) =
            (PhysicsTestMotionParameters3D::new_gd(), PhysicsTestMotionResult3D::new_gd());
        test.set_from(body.get_global_transform());
        test.set_motion(push.engine());
        test.set_max_collisions(JAMMING.1);
        test.set_recovery_as_collision_enabled(true);
        test.set_exclude_bodies(&array![own]);
        PhysicsServer3D::singleton()
            .body_test_motion_ex(body.get_rid(), &test)
            .result(&result)
            .done();
        (0..result.get_collision_count()).any(|index| {
            let behind = SurfaceId(result.get_collider_id_ex().collision_index(index).done());
            let normal = result.get_collision_normal_ex().collision_index(index).done().glam();
            normal.dot(push) < -JAMMING.0 * push.length()
                && rigid(behind).is_none_or(|it| it.get_mass() >= self.mass)
        })
    }

    pub fn crush(&mut self, own: Rid, body: &Gd<RigidBody3D>) {
        if self.crushed.iter().all(|it| it.1 != body.get_rid()) {
            PhysicsServer3D::singleton().body_add_collision_exception(own, body.get_rid());
            self.crushed.push((body.clone(), body.get_rid()));
        }
    }

    /// Forgets what is farther than `reach` from the vehicle at `at`, and returns what has just been crushed.
    pub fn end_tick(&mut self, own: Rid, at: Vec3, reach: f32) -> Vec<Gd<RigidBody3D>> {
        let new = self.crushed[self.announced..].iter().map(|it| it.0.clone()).collect();
        self.crushed.retain(|(body, rid)| {
            let is_near = body.is_instance_valid()
                && body.is_inside_tree()
                && body.get_global_position().glam().distance(at) < reach;
            if !is_near {
                PhysicsServer3D::singleton().body_remove_collision_exception(own, *rid);
            }
            is_near
        });
        self.announced = self.crushed.len();
        new
    }
}

fn rigid(surface: SurfaceId) -> Option<Gd<RigidBody3D>> {
    collider(surface)?.try_cast::<RigidBody3D>().ok().filter(|body| !body.is_freeze_enabled())
}

/// The world without the bodies that are too light to carry a vehicle of this `mass`.
pub(super) struct Firm<'a> {
    pub probe: &'a mut Probe,
    pub mass: f32,
    /// The last surface that was found to be firm.
    pub known: SurfaceId,
    /// What rays have passed through, and where.
    pub trodden: Vec<(Gd<RigidBody3D>, Vec3)>,
}

impl World for Firm<'_> {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        for _ in 0..MOST_BODIES {
            let hit = self.probe.cast_ray(from, to, mask)?;
            let body = (self.mass > 0.0 && hit.surface != self.known)
                .then(|| rigid(hit.surface))
                .flatten();
            let Some(body) = body.filter(|body| weight::crushes(self.mass, body.get_mass())) else {
                self.known = hit.surface;
                return Some(hit);
            };
            self.probe.pass(body.get_rid());
            self.trodden.push((body, hit.point));
        }
        None
    }

    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Pose> {
        self.probe.surface_pose(surface)
    }
}
