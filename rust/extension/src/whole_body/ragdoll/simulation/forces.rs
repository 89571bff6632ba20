//! What moves a ragdoll's bodies besides physics: muscles and blows. All is in world space, in metres.

use super::Simulation;
use super::body::EngineBody;
use crate::bridge::convert::{ToEngine, ToGlam, affine_of};
use glam::Vec3;
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::solve::whole::{Moving, Muscles, RagdollBody};

/// The most that a blow changes the struck body's speed by, in √(g·L), where L is a leg's length. The
/// rest of the blow goes to all bodies alike.
const MAX_LOCAL_KICK: f32 = 1.5;
/// The g in that, in m/s².
const STANDARD_GRAVITY: f32 = 9.8;
/// The most that a blow changes the whole ragdoll's speed by along each axis, in m/s.
pub const MAX_KICK: f32 = 50.0;
/// How much more of a push a body gets for each leg length that it is over the centre of mass.
const PUSH_BY_HEIGHT: f32 = 0.7;

impl Simulation {
    /// Asks physics for the gravity. Call it in each tick, after [`Self::prepare_tick`].
    pub fn read_gravity(&mut self) {
        self.gravity = self.bodies[0].node.get_gravity().glam();
    }

    /// Changes the velocity of the ragdoll as a whole by `change`. Its higher bodies get the most, so
    /// that it tips over.
    pub fn push_upper_body(&mut self, change: Vec3) {
        self.rest.note_blow();
        self.guard.expect_blow();
        let up = self.up();
        let centre = self.centre();
        let mut server = PhysicsServer3D::singleton();
        for (body, state) in self.limp_bodies() {
            let height = (state.now.pose.position - centre).dot(up) / self.size;
            let impulse = change * (state.mass * (1.0 + PUSH_BY_HEIGHT * height));
            server.body_apply_central_impulse(body.rid, impulse.engine());
        }
    }

    /// One tick, after [`Self::prepare_tick`]. `goals` has each link's bone as the animation has it.
    /// `tension` holds the shape, and `strength` the place.
    pub fn drive(&mut self, goals: &[Moving], tension: f32, strength: f32, delta: f32) {
        let is_corpse = self.states[0].is_limp && strength == 0.0;
        self.is_slack = is_corpse && tension == 0.0;
        if is_corpse {
            if self.rest.advance(self.centre(), self.size, delta) {
                self.put_to_sleep();
            }
            if self.rest.is_at_rest() || tension == 0.0 {
                return;
            }
        }
        let mut server = PhysicsServer3D::singleton();
        for (body, state) in self.bodies.iter().zip(&mut self.states) {
            let Some(goal) = goals.get(body.link) else { return };
            let pose = goal.pose * body.offset;
            state.goal =
                Moving { pose, velocity: goal.velocity_at(pose.position), spin: goal.spin };
            if !state.is_limp {
                // A kinematic body is sent to where the animation will be at the end of the tick.
                let position = pose.position + state.goal.velocity * delta;
                let ahead = affine_of(&Transform { position, ..pose }).engine();
                server.body_set_state(body.rid, BodyState::TRANSFORM, &ahead.to_variant());
            }
        }
        let muscles = Muscles { tension, strength, size: self.size, gravity: self.gravity };
        muscles.pull(&mut self.states, delta);
        if tension > 0.0 {
            self.write_velocities();
        }
    }

    /// Gives the limp bodies the velocities of their states.
    pub(super) fn write_velocities(&mut self) {
        for (body, RagdollBody { now, is_limp, .. }) in self.bodies.iter_mut().zip(&self.states) {
            if *is_limp && (now.velocity + now.spin).is_finite() {
                body.node.set_linear_velocity(now.velocity.engine());
                body.node.set_angular_velocity(now.spin.engine());
            }
        }
    }

    fn put_to_sleep(&mut self) {
        let mut server = PhysicsServer3D::singleton();
        for body in &mut self.bodies {
            body.node.set_linear_velocity(Vector3::ZERO);
            body.node.set_angular_velocity(Vector3::ZERO);
        }
        // Setting a velocity can wake a body's neighbours, so they are all stopped first.
        for &body in &self.rids {
            server.body_set_state(body, BodyState::SLEEPING, &true.to_variant());
        }
    }

    /// Adds to each limp body the motion that its bone's goal has relative to the `carrier`.
    pub fn add_limb_motion(&mut self, goals: &[Moving], carrier: &Moving) {
        let mut server = PhysicsServer3D::singleton();
        for (body, state) in self.limp_bodies() {
            let Some(goal) = goals.get(body.link) else { continue };
            let centre = (goal.pose * body.offset).position;
            let velocity = goal.velocity_at(centre) - carrier.velocity_at(centre);
            let spin = goal.spin - carrier.spin;
            server.body_apply_central_impulse(body.rid, (velocity * state.mass).engine());
            server.body_apply_torque_impulse(body.rid, (spin * state.inertia).engine());
        }
    }

    /// Strikes the limp body that is nearest to `point`. The impulse is in N·s.
    pub fn hit(&mut self, point: Vec3, impulse: Vec3) {
        self.rest.note_blow();
        self.guard.expect_blow();
        let distance = |(body, state): &(&EngineBody, &RagdollBody)| {
            body.shape.distance(state.now.pose.local_point(point))
        };
        let nearest = self.limp_bodies().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let Some((struck, state)) = nearest else { return };
        let mass: f32 = self.limp_bodies().map(|(_, state)| state.mass).sum();
        let impulse = impulse.clamp(Vec3::splat(-MAX_KICK * mass), Vec3::splat(MAX_KICK * mass));
        let max_local = MAX_LOCAL_KICK * (STANDARD_GRAVITY * self.size).sqrt() * state.mass;
        let local = impulse.clamp_length_max(max_local);
        let lever = (point - state.now.pose.position).clamp_length_max(struck.shape.half.y);
        let mut server = PhysicsServer3D::singleton();
        if lever.is_finite() {
            server
                .body_apply_impulse_ex(struck.rid, local.engine())
                .position(lever.engine())
                .done();
        }
        for (body, state) in self.limp_bodies() {
            let remainder = (impulse - local) * (state.mass / mass);
            server.body_apply_central_impulse(body.rid, remainder.engine());
        }
    }
}
