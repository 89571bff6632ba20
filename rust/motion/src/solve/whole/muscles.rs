//! Drives a ragdoll's bodies toward an animation, by changing their velocities. Everything is in world
//! space, in metres.
//!
//! Muscles bring the bodies to the animation's shape, wherever the ragdoll lies. They add no momentum,
//! so a limp body cannot swim. Support then moves it as a whole to the animation's place, with a
//! limited force.

use crate::Transform;
use crate::base::math::{approach, scaled_axis_of, smoothstep};
use crate::base::plausible::{Plausible, plausible};
use glam::{Mat3, Vec3};

/// Under about this strength, support is less than the body's weight.
pub const MIN_STANDING_STRENGTH: f32 = 0.45;

struct Tuning {
    /// The speed at which an error is closed, for each unit of it, in 1/s.
    gain: f32,
    /// The largest fraction of an error that is closed in one tick.
    max_correction: f32,
    /// Seconds in which muscles at full tension correct half of an error in velocity.
    muscle_half_life: f32,
    /// Seconds in which friction halves a body's spin relative to the first body.
    friction_half_life: f32,
    /// The fastest that a muscle moves a body, in L/s.
    max_muscle_speed: f32,
    /// The fastest that a muscle rotates a body, in rad/s.
    max_muscle_spin: f32,
    /// The fastest that a body or its goal spins, in rad/s.
    max_spin: f32,
    /// The strength at which support starts.
    min_support_strength: f32,
    /// The acceleration of support at full strength, in g.
    max_support: f32,
    /// The least that g is taken to be for that, in m/s², so that a weightless body has support too.
    min_gravity: f32,
    /// Support's angular acceleration in rad/s², for each L/s² of its linear acceleration.
    angular_support: f32,
    /// The fraction of the first body's error in spin that support corrects in a tick.
    spin_correction: f32,
}

const TUNING: Tuning = Tuning {
    gain: 16.0,
    max_correction: 0.5,
    muscle_half_life: 0.008,
    friction_half_life: 0.25,
    max_muscle_speed: 6.0,
    max_muscle_spin: 15.0,
    max_spin: 30.0,
    min_support_strength: 0.25,
    max_support: 6.0,
    min_gravity: 1.0,
    angular_support: 3.0,
    spin_correction: 0.5,
};

/// A rigid body's pose, with its velocity in m/s and its angular velocity in rad/s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moving {
    pub pose: Transform,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Moving {
    /// The body at `pose`, with the velocities that take it there in `delta` seconds.
    pub fn moved_to(&self, pose: Transform, delta: f32) -> Self {
        let spin = scaled_axis_of(pose.rotation * self.pose.rotation.conjugate()) / delta;
        let velocity = (pose.position - self.pose.position) / delta;
        Self { pose, velocity, spin: spin.clamp_length_max(TUNING.max_spin) }
    }

    /// The body after a rigid `movement`, which gives it no speed.
    pub fn moved(&self, movement: &Transform) -> Self {
        Self {
            pose: *movement * self.pose,
            velocity: movement.rotation * self.velocity,
            spin: movement.rotation * self.spin,
        }
    }

    /// The velocity of a point that is fixed to the body.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.pose.position)
    }
}

impl Plausible for Moving {
    fn is_plausible(&self) -> bool {
        plausible!(self.pose, self.velocity, self.spin)
    }
}

/// One rigid body of a ragdoll.
#[derive(Clone, Copy, Debug, Default)]
pub struct RagdollBody {
    /// Its state in the simulation.
    pub now: Moving,
    /// Its state in the animation.
    pub goal: Moving,
    /// In kg.
    pub mass: f32,
    /// In kg·m², the same about every axis.
    pub inertia: f32,
    /// If not, it is held to its goal, and the bodies that hang from it pull against that.
    pub is_limp: bool,
}

/// How strongly a ragdoll follows its animation.
#[derive(Clone, Copy, Debug)]
pub struct Muscles {
    /// How firmly it holds the animation's shape, from 0 to 1.
    pub tension: f32,
    /// How firmly it is supported at the animation's place, from 0 to 1.
    pub strength: f32,
    /// L, in metres.
    pub size: f32,
    /// In m/s².
    pub gravity: Vec3,
}

/// What is added to the motion of a ragdoll as a whole.
struct VelocityChange {
    linear: Vec3,
    angular: Vec3,
}

impl Muscles {
    /// Changes the velocities in each body's `now`, for a tick of `delta` seconds. The first body
    /// carries the others.
    pub fn pull(&self, bodies: &mut [RagdollBody], delta: f32) {
        let Some(&root) = bodies.first() else { return };
        let gain = TUNING.gain.min(TUNING.max_correction / delta);
        let before = RigidMotion::of(bodies);
        self.pull_into_shape(bodies, &root, gain, delta);
        if !root.is_limp {
            return;
        }
        // Takes out the momentum that the muscles have added, and adds that of the support.
        let after = RigidMotion::of(bodies);
        let support = self.support(bodies, &before, gain, delta);
        let velocity = before.velocity + support.linear - after.velocity;
        let spin = before.spin + support.angular - after.spin;
        for RagdollBody { now, .. } in bodies {
            now.velocity += velocity + spin.cross(now.pose.position - after.centre);
            now.spin += spin;
        }
    }

    /// Drives each limp body toward the pose that the animation gives it relative to the `root`.
    fn pull_into_shape(
        &self,
        bodies: &mut [RagdollBody],
        root: &RagdollBody,
        gain: f32,
        delta: f32,
    ) {
        let anchor = if root.is_limp { root.now } else { root.goal };
        let goal_to_ragdoll = anchor.pose * root.goal.pose.inverse();
        let half_life = TUNING.muscle_half_life / (self.tension * self.tension).max(1e-9);
        let muscle_weight = approach(half_life, delta);
        let friction = approach(TUNING.friction_half_life, delta);
        let max_speed = TUNING.max_muscle_speed * self.size;
        for RagdollBody { now, goal, .. } in bodies.iter_mut().filter(|body| body.is_limp) {
            let wanted = goal_to_ragdoll * goal.pose;

            let error = wanted.position - now.pose.position;
            let animated = goal.velocity - root.goal.velocity_at(goal.pose.position);
            let relative_velocity = (error * gain).clamp_length_max(max_speed)
                + goal_to_ragdoll.rotation * animated.clamp_length_max(max_speed);
            let velocity = anchor.velocity_at(now.pose.position) + relative_velocity;
            now.velocity = now.velocity.lerp(velocity, muscle_weight);

            let error = scaled_axis_of(wanted.rotation * now.pose.rotation.conjugate());
            let relative_spin = (error * gain).clamp_length_max(TUNING.max_muscle_spin)
                + goal_to_ragdoll.rotation * (goal.spin - root.goal.spin);
            now.spin = now.spin.lerp(anchor.spin, friction);
            now.spin = now.spin.lerp(anchor.spin + relative_spin, muscle_weight);
            now.spin = now.spin.clamp_length_max(TUNING.max_spin);
        }
    }

    /// The change that takes the ragdoll as a whole toward its goal.
    fn support(
        &self,
        bodies: &[RagdollBody],
        now: &RigidMotion,
        gain: f32,
        delta: f32,
    ) -> VelocityChange {
        let gravity = self.gravity.length().max(TUNING.min_gravity);
        let effort = smoothstep(TUNING.min_support_strength, 1.0, self.strength);
        let max_linear = TUNING.max_support * effort * gravity * delta;
        let max_angular = TUNING.angular_support * max_linear / self.size;
        // It comes in no faster than it could stop.
        let closing_velocity = |error: Vec3, max_change: f32| {
            (error * gain).clamp_length_max((max_change / delta * error.length()).sqrt())
        };

        let error = mean_by_mass(bodies, |body| body.goal.pose.position) - now.centre;
        let goal_velocity = mean_by_mass(bodies, |body| body.goal.velocity);
        let velocity = goal_velocity + closing_velocity(error, max_linear) - self.gravity * delta;

        let root = &bodies[0];
        let error = scaled_axis_of(root.goal.pose.rotation * root.now.pose.rotation.conjugate());
        let spin = root.goal.spin + closing_velocity(error, max_angular);

        VelocityChange {
            linear: (velocity - now.velocity).clamp_length_max(max_linear),
            angular: (spin - root.now.spin).clamp_length_max(max_angular) * TUNING.spin_correction,
        }
    }
}

/// The motion that the bodies would have if they were fused into one rigid body.
struct RigidMotion {
    /// The centre of mass.
    centre: Vec3,
    velocity: Vec3,
    spin: Vec3,
}

impl RigidMotion {
    fn of(bodies: &[RagdollBody]) -> Self {
        let centre = mean_by_mass(bodies, |body| body.now.pose.position);
        let velocity = mean_by_mass(bodies, |body| body.now.velocity);
        let mut angular_momentum = Vec3::ZERO;
        let mut tensor = Mat3::ZERO;
        for &RagdollBody { now, mass, inertia, .. } in bodies {
            let lever = now.pose.position - centre;
            angular_momentum += lever.cross(now.velocity - velocity) * mass + now.spin * inertia;
            let outer = Mat3::from_cols(lever * lever.x, lever * lever.y, lever * lever.z);
            tensor += Mat3::IDENTITY * (inertia + mass * lever.length_squared()) - outer * mass;
        }
        // The determinant of a mouse's inertia tensor is too small for a float, unless it is scaled.
        let scale = (tensor.x_axis.x + tensor.y_axis.y + tensor.z_axis.z).recip();
        let spin = (tensor * scale).inverse_or_zero() * (angular_momentum * scale);
        Self { centre, velocity, spin }
    }
}

#[inline]
fn mean_by_mass(bodies: &[RagdollBody], value: impl Fn(&RagdollBody) -> Vec3) -> Vec3 {
    let mut sum = Vec3::ZERO;
    let mut mass = 0.0;
    for body in bodies {
        sum += value(body) * body.mass;
        mass += body.mass;
    }
    sum / mass
}
