//! Drives a ragdoll's bodies toward an animation, by changing their velocities. All is in world
//! space, in metres.
//!
//! Muscles bring the bodies to the animation's shape, wherever the ragdoll lies, and add no momentum.
//! Support then moves it as a whole to the animation's place, with a limited force.

use crate::Pose;
use crate::base::math::{approach, smoothstep, turn_of};
use glam::{Mat3, Vec3};

/// Under about this strength, support is less than the body's weight.
pub const FALLS_BELOW: f32 = 0.45;
/// The strength at which support starts, and its most, in g.
const SUPPORT: (f32, f32) = (0.25, 6.0);
/// The speed at which an error is closed, for each unit of it, in 1/s.
const GAIN: f32 = 16.0;
/// Seconds in which muscles of strength 1 mend half of an error in velocity, and slack joints do.
const HALF_LIVES: (f32, f32) = (0.008, 0.25);
/// The fastest that a muscle moves a body, in L/s and rad/s, and that anything does.
const BRISKEST: (f32, f32) = (6.0, 15.0);
const FASTEST_SPIN: f32 = 30.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Moving {
    pub pose: Pose,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Moving {
    /// The same at `pose`, with the velocities that take it there in `delta` seconds.
    pub fn reaching(&self, pose: Pose, delta: f32) -> Self {
        let spin = turn_of(pose.rotation * self.pose.rotation.conjugate()) / delta;
        let velocity = (pose.position - self.pose.position) / delta;
        Self { pose, velocity, spin: spin.clamp_length_max(FASTEST_SPIN) }
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.pose.position)
    }
}

/// One body of a ragdoll.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub now: Moving,
    pub goal: Moving,
    /// In kg and kg·m².
    pub mass: f32,
    pub inertia: f32,
    /// If not, it is held to its goal, and the parts that hang from it pull against that.
    pub is_limp: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Muscles {
    /// Both from 0 to 1: for the shape, and for the place.
    pub tension: f32,
    pub strength: f32,
    /// L, in metres.
    pub size: f32,
    pub gravity: Vec3,
}

impl Muscles {
    /// Changes the velocities in each part's `now`. The first part carries the others.
    pub fn pull(&self, parts: &mut [Part], delta: f32) {
        let Some(&root) = parts.first() else { return };
        let before = Momentum::of(parts);
        let (frame, wanted) = (if root.is_limp { root.now } else { root.goal }, root.goal);
        let fit = frame.pose * wanted.pose.inverse();
        let share = approach(HALF_LIVES.0 / (self.tension * self.tension).max(1e-9), delta);
        let (friction, gain) = (approach(HALF_LIVES.1, delta), GAIN.min(0.5 / delta));
        for Part { now, goal, .. } in parts.iter_mut().filter(|part| part.is_limp) {
            let place = fit * goal.pose;
            let errors = (
                place.position - now.pose.position,
                turn_of(place.rotation * now.pose.rotation.conjugate()),
            );
            let own = (goal.velocity - wanted.velocity_at(goal.pose.position))
                .clamp_length_max(BRISKEST.0 * self.size);
            let carried = frame.velocity_at(now.pose.position);
            let velocity =
                (errors.0 * gain).clamp_length_max(BRISKEST.0 * self.size) + fit.rotation * own;
            let spin = (errors.1 * gain).clamp_length_max(BRISKEST.1)
                + fit.rotation * (goal.spin - wanted.spin);
            now.velocity = now.velocity.lerp(carried + velocity, share);
            now.spin = now.spin.lerp(frame.spin, friction).lerp(frame.spin + spin, share);
            now.spin = now.spin.clamp_length_max(FASTEST_SPIN);
        }
        if !root.is_limp {
            return;
        }
        let after = Momentum::of(parts);
        let (push, twist) = self.support(parts, &before, gain, delta);
        let velocity = before.velocity + push - after.velocity;
        let spin = before.spin + twist - after.spin;
        for Part { now, .. } in parts {
            now.velocity += velocity + spin.cross(now.pose.position - after.centre);
            now.spin += spin;
        }
    }

    /// The change of velocity and of spin that takes the whole toward its goal.
    fn support(&self, parts: &[Part], now: &Momentum, gain: f32, delta: f32) -> (Vec3, Vec3) {
        let weight = self.gravity.length().max(1.0);
        let most = SUPPORT.1 * smoothstep(SUPPORT.0, 1.0, self.strength) * weight * delta;
        let mass: f32 = parts.iter().map(|part| part.mass).sum();
        let mean = |of: fn(&Moving) -> Vec3| {
            parts.iter().map(|part| of(&part.goal) * part.mass).sum::<Vec3>() / mass
        };
        let error = mean(|goal| goal.pose.position) - now.centre;
        let turn = turn_of(parts[0].goal.pose.rotation * parts[0].now.pose.rotation.conjugate());
        // It comes in no faster than it could stop.
        let closing = |error: Vec3, most: f32| {
            (error * gain).clamp_length_max((most / delta * error.length()).sqrt())
        };
        let velocity = mean(|goal| goal.velocity) + closing(error, most) - self.gravity * delta;
        let widest = 3.0 * most / self.size;
        let spin = parts[0].goal.spin + closing(turn, widest);
        (
            (velocity - now.velocity).clamp_length_max(most),
            (spin - parts[0].now.spin).clamp_length_max(widest) * 0.5,
        )
    }
}

/// The motion that the parts would have if they were fused.
struct Momentum {
    centre: Vec3,
    velocity: Vec3,
    spin: Vec3,
}

impl Momentum {
    fn of(parts: &[Part]) -> Self {
        let mass: f32 = parts.iter().map(|part| part.mass).sum();
        let centre = parts.iter().map(|it| it.now.pose.position * it.mass).sum::<Vec3>() / mass;
        let velocity = parts.iter().map(|it| it.now.velocity * it.mass).sum::<Vec3>() / mass;
        let (mut turning, mut inertia) = (Vec3::ZERO, Mat3::ZERO);
        for Part { now, mass, inertia: own, .. } in parts {
            let arm = now.pose.position - centre;
            turning += arm.cross(now.velocity - velocity) * *mass + now.spin * *own;
            let outer = Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            inertia += Mat3::IDENTITY * (own + mass * arm.length_squared()) - outer * *mass;
        }
        // Scaled, since the determinant of a mouse's is too small for a float.
        let scale = (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z).recip();
        Self { centre, velocity, spin: (inertia * scale).inverse_or_zero() * (turning * scale) }
    }
}
