//! Where one foot should go in a frame, and how far its leg lets the hip be from there.

use crate::Pose;
use crate::base::math::{rotation_by, turn_between};
use glam::Vec3;

/// The most that a heel lifts beyond the clip's pose to lengthen a leg, in radians.
const HEEL_LIFT: f32 = 0.6;

/// All in world space.
pub(super) struct Place {
    pub clip: Pose,
    pub ankle: Pose,
    /// The ball of the foot, while the clip has the heel up.
    pub toe: Option<Vec3>,
    /// The hip as the clip has it, and the farthest that the ankle may be from it.
    pub hip: Vec3,
    pub reach: f32,
    pub length: f32,
    /// How far the ground has raised the foot.
    pub rise: f32,
    pub has_ground: bool,
    /// How far out of reach it may be left, since it is in the air.
    pub leeway: f32,
    /// The most that it pulls the pelvis below the clip's height over it. Beyond that it comes up early.
    pub pull: f32,
    /// The body's velocity over the ground, in L/s.
    pub pace: Vec3,
}

impl Place {
    /// How far `hip` may rise before the foot is out of reach.
    pub fn headroom(&self, hip: Vec3, up: Vec3) -> f32 {
        self.room(hip, up).max(self.rise - (hip - self.hip).dot(up) - self.pull)
    }

    /// The same place, raised for a `hip` that does not come down for it.
    pub fn raised_for(&self, hip: Vec3, up: Vec3) -> Self {
        let by =
            if self.pull.is_finite() { up * (-self.room(hip, up)).max(0.0) } else { Vec3::ZERO };
        let ankle = Pose { position: self.ankle.position + by, ..self.ankle };
        Self { ankle, toe: self.toe.map(|toe| toe + by), ..*self }
    }

    fn room(&self, hip: Vec3, up: Vec3) -> f32 {
        let offset = hip - self.lifted_toward(hip, HEEL_LIFT).position;
        let (beside, squared) =
            (offset.reject_from_normalized(up).length_squared(), self.reach * self.reach);
        (squared - beside).max(0.25 * squared).sqrt() - offset.dot(up)
    }

    /// The ankle, with the heel lifted as far as it takes to be in reach of `hip`.
    pub fn ankle_for(&self, hip: Vec3) -> Pose {
        let Some(toe) = self.toe.filter(|_| hip.distance(self.ankle.position) > self.reach) else {
            return self.ankle;
        };
        let (leg, foot) = (hip - toe, self.ankle.position - toe);
        let cosine = (leg.length_squared() + foot.length_squared() - self.reach * self.reach)
            / (2.0 * leg.length() * foot.length()).max(1e-12);
        let whole = turn_between(foot.normalize_or(Vec3::Y), leg.normalize_or(Vec3::Y)).length();
        self.lifted_toward(hip, (whole - cosine.clamp(-1.0, 1.0).acos()).clamp(0.0, HEEL_LIFT))
    }

    fn lifted_toward(&self, hip: Vec3, angle: f32) -> Pose {
        let turn = self.toe.and_then(|toe| {
            let whole = turn_between(
                (self.ankle.position - toe).try_normalize()?,
                (hip - toe).try_normalize()?,
            );
            Some(Pose::about(toe, rotation_by(whole.clamp_length_max(angle))))
        });
        turn.map_or(self.ankle, |turn| turn * self.ankle)
    }
}
