//! The rigid bodies and ragdolls that a vehicle pushes and crushes.

use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::physics::{Probe, collider};
use glam::Vec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    PhysicalBone3D, PhysicsBody3D, PhysicsServer3D, PhysicsTestMotionParameters3D,
    PhysicsTestMotionResult3D, RigidBody3D,
};
use godot::prelude::*;
use skitter_motion::tracks::weight::{self, CollisionResponse};
use skitter_motion::{Hit, SurfaceId, Transform, World};

/// The most light bodies that one sweep pushes, or one ray gets past.
pub(super) const MAX_LIGHT_BODIES: usize = 24;

/// How a body that cannot get out of the hull's way is detected.
struct JamTuning {
    /// The cosine at which something behind a body faces the push enough to jam it.
    min_cosine: f32,
    /// The most contacts behind a body that are looked at.
    max_contacts: i32,
    /// The longest row of loose bodies through which a wall jams another.
    max_depth: u32,
    /// How far a body is test-moved, as a multiple of the hull's motion into it.
    lookahead: f32,
}

const JAM: JamTuning = JamTuning { min_cosine: 0.7, max_contacts: 4, max_depth: 3, lookahead: 2.0 };

/// A body that the physics engine moves.
#[derive(Clone)]
pub(super) struct LooseBody {
    node: Gd<PhysicsBody3D>,
    rid: Rid,
    pub mass: f32,
}

impl LooseBody {
    /// `None` unless it is a rigid body that is not frozen, or a bone that is simulated.
    pub fn of(node: Gd<Node3D>) -> Option<Self> {
        let mass = match_class! { node.clone(),
            body @ RigidBody3D => (!body.is_freeze_enabled()).then(|| body.get_mass()),
            mut bone @ PhysicalBone3D => bone.is_simulating_physics().then(|| bone.get_mass()),
            _ => None,
        }?;
        let node: Gd<PhysicsBody3D> = node.try_cast().ok()?;
        Some(Self { rid: node.get_rid(), node, mass })
    }

    fn from_surface(surface: SurfaceId) -> Option<Self> {
        Self::of(collider(surface)?)
    }

    fn state<T: FromGodot + Default>(&self, which: BodyState) -> T {
        PhysicsServer3D::singleton().body_get_state(self.rid, which).try_to().unwrap_or_default()
    }

    fn is_in_tree(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }
}

/// A vehicle's dealings with loose bodies. In its methods, `hull` is the vehicle's own body.
#[derive(Default)]
pub(super) struct LooseContacts {
    /// In kg.
    pub vehicle_mass: f32,
    /// Global, in m/s.
    pub vehicle_velocity: Vec3,
    /// The velocity that pushing has cost the vehicle in this step.
    pub velocity_loss: Vec3,
    /// The fraction of its power that pushing takes.
    pub power_loss: f32,
    /// What it passes through until it has left them behind.
    crushed: Vec<LooseBody>,
    /// How many of those have had their signal. The rest are new.
    announced: usize,
}

impl LooseContacts {
    /// Pushes or crushes what the hull has hit as it moves by `motion`. Returns that body, if the hull
    /// can go on through it.
    pub fn collide(&mut self, hull: Rid, hit: &Hit, motion: Vec3) -> Option<Rid> {
        let body = LooseBody::from_surface(hit.surface)?;
        let velocity = body.state::<Vector3>(BodyState::LINEAR_VELOCITY).glam();
        let closing_speed = (velocity - self.vehicle_velocity).dot(hit.normal);
        let push = -hit.normal * (JAM.lookahead * motion.dot(hit.normal).abs());
        let is_jammed = self.is_jammed(hull, &body, push, JAM.max_depth);
        let response =
            weight::resolve_collision(self.vehicle_mass, body.mass, closing_speed, is_jammed);
        let impulse = match response {
            CollisionResponse::Pushes { impulse, speed_loss, power_loss } => {
                self.velocity_loss -= hit.normal * speed_loss;
                self.power_loss += power_loss;
                impulse
            }
            CollisionResponse::Crushes => {
                self.crush(hull, &body);
                0.0
            }
            CollisionResponse::Stops { impulse } => impulse,
        };
        if impulse.is_normal() {
            let impulse = (-hit.normal * impulse).engine();
            PhysicsServer3D::singleton().body_apply_central_impulse(body.rid, impulse);
        }
        (!matches!(response, CollisionResponse::Stops { .. })).then_some(body.rid)
    }

    /// Whether something firm is behind `body`, with up to `depth` loose bodies between.
    fn is_jammed(&self, hull: Rid, body: &LooseBody, push: Vec3, depth: u32) -> bool {
        let mut test = PhysicsTestMotionParameters3D::new_gd();
        let result = PhysicsTestMotionResult3D::new_gd();
        test.set_from(body.state(BodyState::TRANSFORM));
        test.set_motion(push.engine());
        test.set_max_collisions(JAM.max_contacts);
        test.set_recovery_as_collision_enabled(true);
        test.set_exclude_bodies(&array![hull]);
        PhysicsServer3D::singleton().body_test_motion_ex(body.rid, &test).result(&result).done();
        (0..result.get_collision_count()).any(|index| {
            let behind = SurfaceId(result.get_collider_id_ex().collision_index(index).done());
            let normal = result.get_collision_normal_ex().collision_index(index).done().glam();
            let opposes_push = normal.dot(push) < -JAM.min_cosine * push.length();
            if !opposes_push {
                return false;
            }
            let Some(behind) = LooseBody::from_surface(behind) else { return true };
            behind.mass >= self.vehicle_mass
                || (depth > 0 && self.is_jammed(hull, &behind, push, depth - 1))
        })
    }

    /// Has the hull pass through `body`.
    pub fn crush(&mut self, hull: Rid, body: &LooseBody) {
        if self.crushed.iter().all(|it| it.rid != body.rid) {
            PhysicsServer3D::singleton().body_add_collision_exception(hull, body.rid);
            self.crushed.push(body.clone());
        }
    }

    /// The bodies that the hull is passing through.
    pub fn crushed_nodes(&self) -> impl Iterator<Item = &Gd<PhysicsBody3D>> {
        self.crushed.iter().filter(|it| it.is_in_tree()).map(|it| &it.node)
    }

    /// Has it pass through these bodies and no others, with no signal.
    pub fn set_crushed(&mut self, hull: Rid, bodies: impl Iterator<Item = LooseBody>) {
        self.release(hull, |_| true);
        for body in bodies {
            self.crush(hull, &body);
        }
        self.announced = self.crushed.len();
    }

    /// Releases what is farther than `reach` from the vehicle's `position`, and returns the rigid
    /// bodies that have just been crushed.
    pub fn end_tick(&mut self, hull: Rid, position: Vec3, reach: f32) -> Vec<Gd<RigidBody3D>> {
        let new = self.crushed[self.announced..].iter();
        let new = new.filter_map(|it| it.node.clone().try_cast().ok()).collect();
        self.release(hull, |it| {
            !it.is_in_tree() || it.node.get_global_position().glam().distance(position) > reach
        });
        self.announced = self.crushed.len();
        new
    }

    fn release(&mut self, hull: Rid, is_left_behind: impl Fn(&LooseBody) -> bool) {
        for body in self.crushed.extract_if(.., |body| is_left_behind(body)) {
            PhysicsServer3D::singleton().body_remove_collision_exception(hull, body.rid);
        }
    }
}

/// A light body that a ray has passed through.
pub(super) struct SkippedHit {
    pub body: LooseBody,
    pub point: Vec3,
}

/// The world without the bodies that are too light to carry a vehicle.
pub(super) struct FirmGround<'a> {
    probe: &'a mut Probe,
    vehicle_mass: f32,
    /// The last surface that was found to be firm, which need not be looked up again.
    last_firm: SurfaceId,
    pub skipped: Vec<SkippedHit>,
}

impl<'a> FirmGround<'a> {
    pub fn new(probe: &'a mut Probe, vehicle_mass: f32) -> Self {
        Self { probe, vehicle_mass, last_firm: SurfaceId::FIXED, skipped: Vec::new() }
    }
}

impl World for FirmGround<'_> {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        for _ in 0..MAX_LIGHT_BODIES {
            let hit = self.probe.cast_ray(from, to, mask)?;
            let body = if hit.surface == self.last_firm {
                None
            } else {
                LooseBody::from_surface(hit.surface)
            };
            let Some(body) = body.filter(|body| weight::crushes(self.vehicle_mass, body.mass))
            else {
                self.last_firm = hit.surface;
                return Some(hit);
            };
            self.probe.pass(body.rid);
            self.skipped.push(SkippedHit { body, point: hit.point });
        }
        None
    }

    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Transform> {
        self.probe.surface_pose(surface)
    }
}
