//! Keeps the off hand on a weapon's grip, by bringing the two together.

use super::bearing::line_of_sight;
use crate::base::math::{rotation_by, smoothstep, turn_between};
use crate::rig::{AimRig, Limb};
use crate::solve::LimbGoal;
use crate::{Bones, Pose};
use glam::Vec3;

/// The off arm is kept within this share of its length, which leaves its elbow a little bent.
const COMFORTABLE_REACH: f32 = 0.95;
/// The most that the off shoulder comes forward for the grip, in radians.
const COLLAR_REACH: f32 = 0.35;
/// The shares of its length between which an arm goes from easy to strained.
const STRAIN: (f32, f32) = (0.85, 1.15);
/// The share of the reach, squared, that a grip is drawn back to at least.
const NEAREST: f32 = 0.4;

/// A weapon that is about to be placed.
pub(super) struct Hold {
    /// The muzzle in the space of the hand that holds it, and where that hand should be.
    pub mount: Pose,
    pub hand: Pose,
    /// The grip in the muzzle's space, and how far the off hand has taken it.
    pub grip: Option<(Pose, f32)>,
    /// What it must go on pointing at.
    pub target: Option<Vec3>,
}

impl Hold {
    /// Moves the weapon arm, as far from its place as the off hand needs. Returns the muzzle.
    pub fn place(mut self, rig: &AimRig, bones: &mut impl Bones) -> Pose {
        let (arm, muzzle) = (&rig.weapon_arm.0, self.hand * self.mount);
        let mut aim_at = None;
        if let Some(((off_arm, collar), (grip, weight))) = rig.off_arm.zip(self.grip) {
            let (grip, back) = (muzzle.point(grip.position), muzzle.rotation * Vec3::Z);
            let pull = weight * bring_in_reach(&off_arm, collar, grip, back, weight, bones);
            // Drawn back along its own line the weapon stays on target, but not if drawn aside.
            if let Some(target) = self.target.filter(|_| pull != Vec3::ZERO) {
                let mark = muzzle.position - back * muzzle.position.distance(target);
                let line = line_of_sight(&muzzle, grip, mark - pull);
                let wanted = (mark - pull - grip).normalize_or(line);
                self.hand = Pose::about(grip, rotation_by(turn_between(line, wanted))) * self.hand;
                aim_at = Some(mark);
            }
            self.hand.position += pull;
        }
        if self.hand != bones.pose(arm.joints[2]) {
            let rotation = Some(self.hand.rotation.normalize());
            arm.reach(&LimbGoal { rotation, ..LimbGoal::new(self.hand.position) }, bones);
        }
        // The wrist makes up for an arm that fell short.
        if let Some(mark) = aim_at {
            let wrist = bones.pose(arm.joints[2]);
            let line = line_of_sight(&(wrist * self.mount), wrist.position, mark);
            let wanted = (mark - wrist.position).normalize_or(line);
            bones.turn(arm.joints[2], rotation_by(turn_between(line, wanted)));
        }
        bones.pose(arm.joints[2]) * self.mount
    }
}

/// Brings the shoulder toward a grip that is too far, and returns how the weapon must still move:
/// `back` as far as that helps, and then straight toward the shoulder.
fn bring_in_reach(
    arm: &Limb,
    collar: Option<usize>,
    grip: Vec3,
    back: Vec3,
    weight: f32,
    bones: &mut impl Bones,
) -> Vec3 {
    let (mut shoulder, length) = arm.extent(bones);
    let reach = COMFORTABLE_REACH * length;
    let strain = smoothstep(STRAIN.0 * length, STRAIN.1 * length, grip.distance(shoulder));
    if let Some(collar) = collar.filter(|_| strain > 0.0) {
        let pivot = bones.pose(collar).position;
        let toward =
            (shoulder - pivot).normalize_or_zero().cross((grip - pivot).normalize_or_zero());
        bones.turn(collar, rotation_by(toward * (COLLAR_REACH * strain * weight)));
        shoulder = bones.pose(arm.joints[0]).position;
    }
    let offset = grip - shoulder;
    if offset.length() <= reach {
        return Vec3::ZERO;
    }
    let ahead = -offset.dot(back);
    let nearest =
        (reach * reach - (offset.length_squared() - ahead * ahead)).max(NEAREST * reach * reach);
    (offset + back * (ahead - nearest.sqrt()).max(0.0)).clamp_length_max(reach) - offset
}
