//! Undoes a physics step in which a ragdoll's joints have blown up. Everything is in world space.
//!
//! Godot Physics sometimes gives the bodies of a joint at its limit thousands of m/s, most often in
//! slow motion. Nothing else speeds a body up that much, so the gain in speed gives it away.

use super::muscles::{Moving, RagdollBody};
use glam::Vec3;

/// The most speed that a body gains in one tick without a blow, in m/s.
const MAX_SPEED_GAIN: f32 = 60.0;
/// In slow motion that limit shrinks with the time scale, down to this fraction.
const MIN_TIME_SCALE: f32 = 0.25;
/// The speed that a blow may add to the limit, in m/s.
const BLOW_ALLOWANCE: f32 = 100.0;

/// Remembers a ragdoll's state before a physics step, so that the step can be undone.
#[derive(Clone, Debug, Default)]
pub struct BlowUpGuard {
    before: Vec<Moving>,
    /// Extra speed that a body may gain in this step, in m/s.
    allowance: f32,
}

impl BlowUpGuard {
    /// Call before each step.
    pub fn remember(&mut self, bodies: &[RagdollBody]) {
        self.before.clear();
        self.before.extend(bodies.iter().map(|body| body.now));
        self.allowance = 0.0;
    }

    /// Allows for the speed that a blow adds, until the next call of [`Self::remember`].
    pub fn expect_blow(&mut self) {
        self.allowance = BLOW_ALLOWANCE;
    }

    /// Takes from a slack body any energy that the step has given it, and returns whether there was some.
    ///
    /// Godot Physics closes a joint's gap by adding speed, in inverse proportion to the tick, so a corpse
    /// in slow motion kicks itself along. Only motion against the centre of mass is slowed, so that
    /// whatever pushes the whole body still does.
    pub fn drain_gained_energy(&self, bodies: &mut [RagdollBody], gravity: Vec3) -> bool {
        let mass: f32 = bodies.iter().map(|body| body.mass).sum();
        let drift = bodies.iter().map(|body| body.now.velocity * body.mass).sum::<Vec3>() / mass;
        let kinetic = |body: &RagdollBody, velocity: Vec3, spin: Vec3| {
            0.5 * (body.mass * velocity.length_squared() + body.inertia * spin.length_squared())
        };
        let mut gained = 0.0;
        let mut internal = 0.0;
        for (body, before) in bodies.iter().zip(&self.before) {
            let fall = gravity.dot(body.now.pose.position - before.pose.position);
            gained += kinetic(body, body.now.velocity, body.now.spin)
                - kinetic(body, before.velocity, before.spin)
                - body.mass * fall;
            internal += kinetic(body, body.now.velocity - drift, body.now.spin);
        }
        if self.allowance > 0.0 || !(gained > 0.0 && internal > 0.0) {
            return false;
        }
        let kept = (1.0 - gained / internal).max(0.0).sqrt();
        for body in bodies {
            body.now.velocity = drift + (body.now.velocity - drift) * kept;
            body.now.spin *= kept;
        }
        true
    }

    /// If the step has blown up, puts the bodies back and returns true. They all get the velocity that
    /// their centre of mass had, and no spin, so that the next step does not blow up in the same way.
    pub fn undo_if_blown_up(&self, bodies: &mut [RagdollBody], time_scale: f32) -> bool {
        let max_gain = MAX_SPEED_GAIN * time_scale.clamp(MIN_TIME_SCALE, 1.0) + self.allowance;
        let has_blown_up = |(body, before): (&RagdollBody, &Moving)| {
            body.is_limp && body.now.velocity.length() > before.velocity.length() + max_gain
        };
        if !bodies.iter().zip(&self.before).any(has_blown_up) {
            return false;
        }
        let mass: f32 = bodies.iter().map(|body| body.mass).sum();
        let momenta =
            bodies.iter().zip(&self.before).map(|(body, before)| before.velocity * body.mass);
        let velocity = momenta.sum::<Vec3>() / mass;
        for (body, before) in bodies.iter_mut().zip(&self.before) {
            body.now = Moving { pose: before.pose, velocity, spin: Vec3::ZERO };
        }
        true
    }
}
