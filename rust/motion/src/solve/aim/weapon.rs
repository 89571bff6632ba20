//! Aims a weapon with the whole upper body.
//!
//! The spine turns by the target's bearing from the body's forward, so the clip's stance survives.
//! The weapon arm then takes the exact remainder, about the shoulder that the stock rests on.

use super::bearing::{bearing_of, facing, line_of_sight};
use super::look::{Look, LookSettings};
use super::pursuit::{Bounds, Pursuit};
use crate::base::math::{rotation_by, smoothstep, turn_between};
use crate::base::spring::{Spring, SpringStep};
use crate::rig::{AimRig, Limb};
use crate::solve::LimbGoal;
use crate::{Bones, Pose};
use glam::{Vec2, Vec3};

/// The collar bone's share of what the spine leaves.
const COLLAR_SHARE: f32 = 0.2;
/// The off arm is kept within this share of its length, which leaves its elbow a little bent.
const COMFORTABLE_REACH: f32 = 0.95;
/// The most that the off shoulder comes forward for the grip, in radians.
const COLLAR_REACH: f32 = 0.35;

/// How aiming behaves. Angles are in radians, and all values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AimSettings {
    /// The farthest that it aims from the body's forward: to either side, and up or down.
    pub limit: Vec2,
    /// The share of the turn that the spine takes.
    pub spine_share: f32,
    /// Seconds in which half the gap to a target that has moved is closed.
    pub half_life: f32,
    /// The fastest turn, in rad/s.
    pub max_speed: f32,
    /// Seconds in which aiming, looking or gripping fades in or out.
    pub fade_time: f32,
    /// How far a shot drives the weapon back, as a share of the arm's length.
    pub recoil_distance: f32,
    /// How far it lifts the muzzle.
    pub recoil_angle: f32,
    /// Seconds in which recoil loses half its swing.
    pub recoil_half_life: f32,
}

impl Default for AimSettings {
    fn default() -> Self {
        Self {
            limit: Vec2::new(80f32.to_radians(), 65f32.to_radians()),
            spine_share: 0.75,
            half_life: 0.05,
            max_speed: 400f32.to_radians(),
            fade_time: 0.35,
            recoil_distance: 0.08,
            recoil_angle: 4f32.to_radians(),
            recoil_half_life: 0.045,
        }
    }
}

/// One frame's wishes, in the skeleton's space. What is `None` fades out.
#[derive(Clone, Copy, Debug)]
pub struct AimInput {
    /// The muzzle as the clip has left it. It fires along its −Z.
    pub muzzle: Pose,
    /// Likewise, where the off hand's bone belongs.
    pub grip: Option<Pose>,
    /// What to aim at.
    pub aim_at: Option<Vec3>,
    /// What to look at.
    pub look_at: Option<Vec3>,
}

/// What aiming remembers between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    pursuit: Option<Pursuit>,
    head: Look,
    /// How far aiming and gripping have faded in. `None` in the first frame, which needs no fade.
    fades: Option<Vec2>,
    /// The grip in the muzzle's space, kept while the hand lets go.
    grip: Option<Pose>,
    /// In X, 1 is the peak of one shot.
    recoil: Spring,
    target_yaw: f32,
}

impl Aim {
    /// Kicks the weapon. A `strength` of 1 peaks at the settings' distance and angle.
    pub fn kick(&mut self, strength: f32, settings: &AimSettings) {
        self.recoil.velocity +=
            Vec3::X * Spring::speed_to_reach(strength, settings.recoil_half_life);
    }

    /// How far to the left of the body's forward the last target lay, in radians, limits aside.
    pub fn target_yaw(&self) -> f32 {
        self.target_yaw
    }

    /// Poses the upper body, and returns the muzzle. A `delta` of zero gives the same pose again.
    pub fn solve(
        &mut self,
        rig: &AimRig,
        input: &AimInput,
        settings: &AimSettings,
        delta: f32,
        bones: &mut impl Bones,
    ) -> Pose {
        let (arm, _) = &rig.weapon_arm;
        let mount = bones.pose(arm.joints[2]).inverse() * input.muzzle;
        self.grip = input.grip.map(|grip| input.muzzle.inverse() * grip).or(self.grip);
        let wanted = Vec2::new(
            f32::from(u8::from(input.aim_at.is_some())),
            f32::from(u8::from(input.grip.is_some())),
        );
        let fades = self.fades.unwrap_or(wanted);
        let most = Vec2::splat(delta / settings.fade_time.max(1e-6));
        let fades = *self.fades.insert(fades + (wanted - fades).clamp(-most, most));
        let (aiming, gripping) = (smoothstep(0.0, 1.0, fades.x), smoothstep(0.0, 1.0, fades.y));
        if self.recoil != Spring::default() {
            self.recoil.advance(
                Vec3::ZERO,
                3.0,
                &SpringStep::new(settings.recoil_half_life, delta),
            );
        }

        let pivot = bones.pose(rig.spine[rig.spine.len() - 1]).position;
        if let Some(target) = input.aim_at {
            let closest = 1.1 * input.muzzle.position.distance(pivot) + 0.6 * arm.extent(bones).1;
            let AimSettings { limit: range, half_life, max_speed, .. } = *settings;
            let bounds = Bounds {
                body: rig.body,
                pivot,
                rest: Vec2::ZERO,
                range,
                closest,
                half_life,
                max_speed,
            };
            self.pursuit = Some(Pursuit::follow(self.pursuit, target, &bounds, delta));
            self.target_yaw = bearing_of(target - pivot, rig.body).x;
        } else if aiming == 0.0 {
            self.pursuit = None;
        }
        if let Some(pursuit) = self.pursuit {
            bend_spine(rig, pursuit.bearing * (settings.spine_share * aiming), bones);
            point_arm(rig, &mount, pursuit.point(Vec2::ZERO, rig.body), aiming, bones);
        }
        if let Some(head) = &rig.head {
            let mut look = LookSettings {
                max_yaw: 1.3,
                max_pitch: 0.9,
                fade_half_life: 0.25 * settings.fade_time,
                ..LookSettings::default()
            };
            (look.half_life, look.max_speed) = (settings.half_life, settings.max_speed);
            self.head.solve(head, None, input.look_at, &look, delta, bones);
        }
        self.hold(rig, &mount, gripping, settings, bones)
    }

    /// Adds recoil, and puts the off hand on the grip. Returns the muzzle.
    fn hold(
        &self,
        rig: &AimRig,
        mount: &Pose,
        gripping: f32,
        settings: &AimSettings,
        bones: &mut impl Bones,
    ) -> Pose {
        let (arm, _) = &rig.weapon_arm;
        let kick = self.recoil.value.x;
        if kick != 0.0 {
            let ray = (bones.pose(arm.joints[2]) * *mount).rotation * Vec3::NEG_Z;
            let lift =
                ray.cross(rig.body * Vec3::Y).normalize_or_zero() * (kick * settings.recoil_angle);
            bones.turn(rig.spine[rig.spine.len() - 1], rotation_by(0.4 * lift));
            bones.turn(arm.joints[0], rotation_by(0.6 * lift));
        }
        let hand = bones.pose(arm.joints[2]);
        let mut muzzle = hand * *mount;
        let back = muzzle.rotation * Vec3::Z;
        let mut shift = if kick == 0.0 {
            Vec3::ZERO
        } else {
            back * (kick * settings.recoil_distance * arm.extent(bones).1)
        };
        let (mut turn, mut aim_at) = (Pose::IDENTITY, None);
        let off = rig.off_arm.as_ref().zip(self.grip).filter(|_| gripping > 0.0);
        if let Some(((off_arm, collar), grip)) = off {
            let grip = muzzle.point(grip.position);
            let pull = gripping * bring_in_reach(off_arm, *collar, grip, back, gripping, bones);
            shift += pull;
            // Drawn back along its own line the weapon stays on target, but not if drawn aside.
            if let Some(pursuit) = self.pursuit.filter(|_| pull != Vec3::ZERO) {
                let mark = muzzle.position
                    - back * muzzle.position.distance(pursuit.point(Vec2::ZERO, rig.body));
                let line = line_of_sight(&muzzle, grip, mark - pull);
                let wanted = (mark - pull - grip).normalize_or(line);
                turn = Pose::about(grip, rotation_by(turn_between(line, wanted)));
                aim_at = Some(mark);
            }
        }
        if shift != Vec3::ZERO {
            let hand = turn * hand;
            arm.reach(
                &LimbGoal { rotation: Some(hand.rotation), ..LimbGoal::new(hand.position + shift) },
                bones,
            );
            // The wrist makes up for an arm that fell short.
            if let Some(mark) = aim_at {
                let wrist = bones.pose(arm.joints[2]);
                let line = line_of_sight(&(wrist * *mount), wrist.position, mark);
                let wanted = (mark - wrist.position).normalize_or(line);
                bones.turn(arm.joints[2], rotation_by(turn_between(line, wanted)));
            }
            muzzle = bones.pose(arm.joints[2]) * *mount;
        }
        if let Some(((off_arm, _), grip)) = off {
            let grip = muzzle * grip;
            let goal = LimbGoal {
                rotation: Some(grip.rotation),
                softness: 0.02,
                weight: gripping,
                ..LimbGoal::new(grip.position)
            };
            off_arm.reach(&goal, bones);
        }
        muzzle
    }
}

/// Each bone takes the same part of the yaw and of the pitch.
fn bend_spine(rig: &AimRig, turn: Vec2, bones: &mut impl Bones) {
    let mut done = rig.body;
    for (index, &bone) in rig.spine.iter().enumerate() {
        let next = facing(turn * ((index + 1) as f32 / rig.spine.len() as f32), rig.body);
        bones.turn(bone, next * std::mem::replace(&mut done, next).conjugate());
    }
}

fn point_arm(rig: &AimRig, mount: &Pose, point: Vec3, weight: f32, bones: &mut impl Bones) {
    let (arm, collar) = &rig.weapon_arm;
    let turns =
        collar.map(|collar| (collar, COLLAR_SHARE)).into_iter().chain([(arm.joints[0], 1.0)]);
    for (joint, share) in turns {
        let (pivot, muzzle) = (bones.pose(joint).position, bones.pose(arm.joints[2]) * *mount);
        let line = line_of_sight(&muzzle, pivot, point);
        let whole = turn_between(line, (point - pivot).normalize_or(line));
        bones.turn(joint, rotation_by(whole * (share * weight)));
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
    let strain = smoothstep(0.85 * length, 1.15 * length, grip.distance(shoulder));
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
        (reach * reach - (offset.length_squared() - ahead * ahead)).max(0.4 * reach * reach);
    (offset + back * (ahead - nearest.sqrt()).max(0.0)).clamp_length_max(reach) - offset
}
