//! Watches the root move, against the surface that carries it, and guesses where it goes next.

use crate::base::math::{approach, renormalize, rotation_by, turn_of};
use crate::base::plausible::{Plausible, plausible};
use crate::solve::body::VELOCITY_HALF_LIFE;
use crate::world::{Change, Tracked};
use crate::{Pose, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The most pitch or roll that is projected ahead, in radians. Corners end without notice.
const FORESEEN_TILT: f32 = 0.45;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Motion {
    pub pose: Pose,
    pub carrier: Tracked,
    /// Of the rig's centre, in the creature's axes, relative to the carrier.
    pub velocity: Vec3,
    /// Likewise, in rad/s.
    pub spin: Vec3,
    /// Likewise, in m/s².
    pub acceleration: Vec3,
}

impl Motion {
    /// Takes the last pose along with the carrier, and returns the carrier's movement.
    pub fn ride(&mut self, world: &mut impl World) -> Option<Pose> {
        let Change::Moved(movement) = self.carrier.update(world) else { return None };
        self.pose = movement * self.pose;
        Some(movement)
    }

    #[inline]
    pub fn observe(&mut self, pose: Pose, centre: Vec3, delta: f32) {
        let into_own = pose.rotation.conjugate();
        let (turn, rate) = (self.pose.rotation.conjugate() * pose.rotation, delta.recip());
        let travel = into_own * (pose.position - self.pose.position);
        let velocity = (travel + (centre - turn.conjugate() * centre)) * rate;
        let spin = turn_of(turn) * rate;
        let share = approach(VELOCITY_HALF_LIFE, delta);
        let change = (velocity - self.velocity) * share;
        self.velocity += change;
        self.spin += (spin - self.spin) * share;
        if self.velocity.length_squared() + self.spin.length_squared() < 1e-14 {
            (self.velocity, self.spin) = (Vec3::ZERO, Vec3::ZERO);
        }
        self.acceleration = change * rate + (Vec3::Y * self.spin.y).cross(self.velocity);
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
    pub fn predict(&self, centre: Vec3, seconds: f32) -> Pose {
        let yaw = (self.spin.y * seconds).clamp(-1.5, 1.5);
        let turn =
            (self.spin.with_y(0.0) * (0.6 * seconds)).clamp_length_max(FORESEEN_TILT).with_y(yaw);
        let half_turn = rotation_by(0.5 * turn);
        let midway = self.pose.rotation * half_turn;
        let rotation = renormalize(midway * half_turn);
        let position =
            self.pose.point(centre) + midway * self.velocity * seconds - rotation * centre;
        Pose { rotation, position }
    }

    /// The same for a body that does not pitch or roll with its path.
    pub fn predict_level(&self, centre: Vec3, seconds: f32) -> Pose {
        Self { spin: Vec3::Y * self.spin.y, ..*self }.predict(centre, seconds)
    }
}

impl Plausible for Motion {
    fn is_plausible(&self) -> bool {
        plausible!(self.pose, self.carrier, self.velocity, self.spin, self.acceleration)
    }
}
