//! Places the weapon arm so that the off hand can reach the weapon's grip.
//!
//! A grip that is too far first brings the off shoulder forward. The weapon is then drawn back, along
//! its own line as far as that helps, since that keeps it on target. All is in the skeleton's space.

use super::bearing::line_of_sight;
use crate::base::math::{rotation_by, scaled_axis_between, smoothstep};
use crate::rig::{AimRig, Arm};
use crate::solve::LimbGoal;
use crate::{Pose, Transform};
use glam::{Quat, Vec3};

/// Distances are from the off shoulder to the grip, as fractions of the off arm's length.
struct Tuning {
    /// The grip is kept within this distance, which leaves the elbow a little bent.
    comfortable_reach: f32,
    /// The distance from which the shoulder starts to come forward.
    strain_start: f32,
    /// The distance at which it has come fully forward.
    strain_end: f32,
    /// The most that the collar bone rotates for that, in radians.
    max_collar_angle: f32,
    /// Drawing back leaves the grip at least this far ahead of the shoulder, as a fraction of the
    /// comfortable reach, squared.
    min_ahead_squared: f32,
}

const TUNING: Tuning = Tuning {
    comfortable_reach: 0.95,
    strain_start: 0.85,
    strain_end: 1.15,
    max_collar_angle: 0.35,
    min_ahead_squared: 0.4,
};

/// Where the off hand holds a weapon.
#[derive(Clone, Copy)]
pub(super) struct Grip {
    /// The off hand's pose, in the muzzle's space.
    pub pose: Transform,
    /// How far the hand has taken hold, 0 to 1.
    pub weight: f32,
}

/// A weapon that is about to be placed.
pub(super) struct WeaponPlacement {
    /// The muzzle, in the space of the hand that holds the weapon.
    pub mount: Transform,
    /// Where that hand should be.
    pub hand: Transform,
    pub grip: Option<Grip>,
    /// What the weapon must go on pointing at.
    pub target: Option<Vec3>,
}

impl WeaponPlacement {
    /// Moves the weapon arm to its place, or as near as the off hand allows. Returns the muzzle.
    pub fn apply(mut self, rig: &AimRig, pose: &mut Pose) -> Transform {
        let arm = &rig.weapon_arm.limb;
        let [_, _, wrist] = arm.joints;
        let aim_point = self.draw_within_reach(rig, pose);
        if self.hand != pose.transform(wrist) {
            let rotation = Some(self.hand.rotation.normalize());
            arm.reach(&LimbGoal { rotation, ..LimbGoal::new(self.hand.position) }, pose);
        }
        // The wrist makes up for an arm that fell short.
        if let Some(aim_point) = aim_point {
            let hand = pose.transform(wrist);
            pose.rotate(wrist, rotation_to_hit(&(hand * self.mount), hand.position, aim_point));
        }
        pose.transform(wrist) * self.mount
    }

    /// Moves `self.hand` until the off hand can reach the grip. If that has moved a weapon with a
    /// target, returns the point that it was aimed at and must still hit.
    #[inline]
    fn draw_within_reach(&mut self, rig: &AimRig, pose: &mut Pose) -> Option<Vec3> {
        let off_arm = rig.off_arm?;
        let Grip { pose: on_weapon, weight } = self.grip?;
        let muzzle = self.hand * self.mount;
        let grip = muzzle.point(on_weapon.position);
        let back = muzzle.rotation * Vec3::Z;
        let pull = weight * reach_for_grip(&off_arm, grip, back, weight, pose);
        let mut aim_point = None;
        // Drawn back along its own line the weapon stays on target, but not if drawn aside.
        if let Some(target) = self.target.filter(|_| pull != Vec3::ZERO) {
            let point = muzzle.position - back * muzzle.position.distance(target);
            let correction = rotation_to_hit(&muzzle, grip, point - pull);
            self.hand = Transform::about(grip, correction) * self.hand;
            aim_point = Some(point);
        }
        self.hand.position += pull;
        aim_point
    }
}

/// The rotation about `pivot` that makes the muzzle's ray hit `point`.
#[inline]
fn rotation_to_hit(muzzle: &Transform, pivot: Vec3, point: Vec3) -> Quat {
    let sight = line_of_sight(muzzle, pivot, point);
    let to_point = (point - pivot).normalize_or(sight);
    rotation_by(scaled_axis_between(sight, to_point))
}

/// Brings the shoulder toward a grip that is too far, and returns how the weapon must still move:
/// `back` as far as that helps, and then straight toward the shoulder.
fn reach_for_grip(arm: &Arm, grip: Vec3, back: Vec3, weight: f32, pose: &mut Pose) -> Vec3 {
    let (mut shoulder, length) = arm.limb.root_and_length(pose);
    let reach = TUNING.comfortable_reach * length;
    let distance = grip.distance(shoulder);
    let strain = smoothstep(TUNING.strain_start * length, TUNING.strain_end * length, distance);
    if let Some(collar) = arm.collar.filter(|_| strain > 0.0) {
        let pivot = pose.transform(collar).position;
        let axis = (shoulder - pivot).normalize_or_zero().cross((grip - pivot).normalize_or_zero());
        pose.rotate(collar, rotation_by(axis * (TUNING.max_collar_angle * strain * weight)));
        shoulder = pose.transform(arm.limb.joints[0]).position;
    }
    let offset = grip - shoulder;
    if offset.length() <= reach {
        return Vec3::ZERO;
    }
    let ahead = -offset.dot(back);
    let aside_squared = offset.length_squared() - ahead * ahead;
    let min_ahead_squared = TUNING.min_ahead_squared * reach * reach;
    let reachable_ahead = (reach * reach - aside_squared).max(min_ahead_squared).sqrt();
    let drawn_back = offset + back * (ahead - reachable_ahead).max(0.0);
    drawn_back.clamp_length_max(reach) - offset
}
