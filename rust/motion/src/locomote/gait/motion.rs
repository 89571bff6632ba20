//! Measures how the root moves, and predicts where it goes next.
//!
//! Movement is measured relative to the carrier, the surface that the creature rides, so that being
//! carried is not walking. Rates are kept in the creature's own axes, where a steady curve is constant.

use crate::base::math::{approach, renormalize, rotation_by, scaled_axis_of};
use crate::base::plausible::{Plausible, plausible};
use crate::solve::body::VELOCITY_HALF_LIFE;
use crate::world::{Change, Tracked};
use crate::{Transform, World};
use glam::Vec3;

/// The most yaw that is predicted, in radians.
const MAX_PREDICTED_YAW: f32 = 1.5;
/// The most pitch or roll that is predicted, in radians. Corners end without notice.
const MAX_PREDICTED_TILT: f32 = 0.45;
/// The fraction of the rate of pitch or roll that is expected to last.
const TILT_PERSISTENCE: f32 = 0.6;

/// The fraction of its braking that is expected to last, since that eases off.
const BRAKING_PERSISTENCE: f32 = 0.75;

/// The root's pose and its smoothed rates of change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Motion {
    /// The root, in world space.
    pub pose: Transform,
    /// The surface that it rides.
    pub carrier: Tracked,
    /// The velocity of the rig's centre, in m/s.
    pub velocity: Vec3,
    /// The angular velocity, in rad/s.
    pub spin: Vec3,
    /// The acceleration of the rig's centre, in m/s².
    pub acceleration: Vec3,
}

impl Motion {
    /// Takes the last pose along with the carrier, and returns the carrier's movement.
    pub fn follow_carrier(&mut self, world: &mut impl World) -> Option<Transform> {
        let Change::Moved(movement) = self.carrier.update(world) else { return None };
        self.pose = movement * self.pose;
        Some(movement)
    }

    /// Takes in the root's new pose. `centre` is the rig's, in the creature's space.
    #[inline]
    pub fn observe(&mut self, pose: Transform, centre: Vec3, delta: f32) {
        let per_second = delta.recip();
        let rotation = self.pose.rotation.conjugate() * pose.rotation;
        let travel = pose.rotation.conjugate() * (pose.position - self.pose.position);
        let velocity = (travel + (centre - rotation.conjugate() * centre)) * per_second;
        let spin = scaled_axis_of(rotation) * per_second;

        let blend = approach(VELOCITY_HALF_LIFE, delta);
        let velocity_change = (velocity - self.velocity) * blend;
        self.velocity += velocity_change;
        self.spin += (spin - self.spin) * blend;
        if self.velocity.length_squared() + self.spin.length_squared() < 1e-14 {
            self.velocity = Vec3::ZERO;
            self.spin = Vec3::ZERO;
        }
        let centripetal = (Vec3::Y * self.spin.y).cross(self.velocity);
        self.acceleration = velocity_change * per_second + centripetal;
        self.pose = pose;
    }

    /// How fast a point travels over the ground, given its `offset` from the rig's centre.
    pub fn ground_velocity(&self, offset: Vec3) -> Vec3 {
        Vec3::new(
            self.velocity.x + self.spin.y * offset.z,
            0.0,
            self.velocity.z - self.spin.y * offset.x,
        )
    }

    /// The root's pose in `seconds`, if it keeps to its curve.
    pub fn predict(&self, centre: Vec3, seconds: f32) -> Transform {
        let yaw = (self.spin.y * seconds).clamp(-MAX_PREDICTED_YAW, MAX_PREDICTED_YAW);
        let tilt = self.spin.with_y(0.0) * (TILT_PERSISTENCE * seconds);
        let scaled_axis = tilt.clamp_length_max(MAX_PREDICTED_TILT).with_y(yaw);
        // The chord of the curve points where the body does halfway along it.
        let half_rotation = rotation_by(0.5 * scaled_axis);
        let midway = self.pose.rotation * half_rotation;
        let rotation = renormalize(midway * half_rotation);
        let position =
            self.pose.point(centre) + midway * self.velocity * seconds - rotation * centre;
        Transform { rotation, position }
    }

    /// How far short of a prediction it falls after `seconds` if it goes on braking, in its own axes.
    #[inline]
    pub fn braking_shortfall(&self, seconds: f32) -> Vec3 {
        let velocity = self.velocity.with_y(0.0);
        // This is the fraction of its speed that it loses in a second.
        let rate = -BRAKING_PERSISTENCE * self.acceleration.dot(velocity)
            / velocity.length_squared().max(1e-12);
        if rate <= 0.0 {
            return Vec3::ZERO;
        }
        let moving = seconds.min(rate.recip());
        velocity * (seconds - moving + 0.5 * rate * moving * moving)
    }

    /// As [`Self::predict`], for a body that does not pitch or roll with its path.
    pub fn predict_level(&self, centre: Vec3, seconds: f32) -> Transform {
        Self { spin: Vec3::Y * self.spin.y, ..*self }.predict(centre, seconds)
    }
}

impl Plausible for Motion {
    fn is_plausible(&self) -> bool {
        plausible!(self.pose, self.carrier, self.velocity, self.spin, self.acceleration)
    }
}
