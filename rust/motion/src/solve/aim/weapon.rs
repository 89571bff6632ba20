//! Aims a weapon with the whole upper body, in the skeleton's space.
//!
//! The spine rotates by the target's bearing from the body's forward, so the clip's stance survives.
//! The weapon arm then takes the exact remainder, about the shoulder that the stock rests on. The head,
//! recoil, lowering and walls come next. The off hand is last, as it follows wherever the weapon ends.

use super::bearing::{Bearing, bearing_of, line_of_sight, rotation_facing};
use super::carry::{AimedWeapon, Handling, Rest, WeaponCarry, push_out_of_trunk};
use super::follower::{FollowParams, TargetFollower};
use super::grip::{Grip, WeaponPlacement};
use super::look::{Look, LookSettings};
use crate::base::math::{arc, rotation_by, scaled_axis_between};
use crate::base::spring::{Spring, SpringStep};
use crate::pose::Fade;
use crate::rig::AimRig;
use crate::solve::LimbGoal;
use crate::{Pose, Transform};
use glam::{Vec2, Vec3};

struct Tuning {
    /// The collar bone's fraction of the rotation that the spine leaves.
    collar_fraction: f32,
    /// The point aimed at is at least this many times as far from the chest as the muzzle is.
    min_muzzle_distances: f32,
    /// Added to that least distance, in lengths of the weapon arm.
    min_distance_margin: f32,
    /// The most that the head rotates from the clip to either side, in radians.
    max_head_yaw: f32,
    /// The most that it rotates up or down, in radians.
    max_head_pitch: f32,
    /// The half-life of the head's fade, as a fraction of [`AimSettings::fade_time`].
    head_fade_fraction: f32,
    /// The chest's fraction of a shot's lift. The arm takes the rest.
    chest_recoil_fraction: f32,
    /// The most recoil that builds up, in peaks of one shot.
    max_recoil: f32,
    /// The last fraction of its reach, over which the off arm eases into being straight.
    off_arm_softness: f32,
}

const TUNING: Tuning = Tuning {
    collar_fraction: 0.2,
    min_muzzle_distances: 1.1,
    min_distance_margin: 0.6,
    max_head_yaw: 1.3,
    max_head_pitch: 0.9,
    head_fade_fraction: 0.25,
    chest_recoil_fraction: 0.4,
    max_recoil: 3.0,
    off_arm_softness: 0.02,
};

/// How aiming behaves. Angles are in radians, and all values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AimSettings {
    /// The farthest that it aims from the body's forward: to either side, and up or down.
    pub limit: Vec2,
    /// The fraction of the rotation that the spine takes.
    pub spine_share: f32,
    /// Seconds in which half the gap to a target that has moved is closed.
    pub half_life: f32,
    /// The fastest rotation, in rad/s.
    pub max_speed: f32,
    /// Seconds in which aiming, looking or gripping fades in or out.
    pub fade_time: f32,
    /// How far a shot drives the weapon back, as a fraction of the arm's length.
    pub recoil_distance: f32,
    /// How far a shot lifts the muzzle.
    pub recoil_angle: f32,
    /// Seconds in which recoil loses half its swing.
    pub recoil_half_life: f32,
    /// How the weapon is carried.
    pub handling: Handling,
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
            handling: Handling::default(),
        }
    }
}

/// One frame's input, in the skeleton's space. What is `None` fades out.
#[derive(Clone, Copy, Debug)]
pub struct AimInput {
    /// The muzzle as the clip has left it. It fires along its −Z.
    pub muzzle: Transform,
    /// Where the off hand's bone belongs, with the weapon as the clip has left it.
    pub grip: Option<Transform>,
    /// What to aim at.
    pub aim_at: Option<Vec3>,
    /// What to look at.
    pub look_at: Option<Vec3>,
}

/// What aiming remembers between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    follower: Option<TargetFollower>,
    head: Look,
    aim_fade: Fade,
    grip_fade: Fade,
    /// The grip in the muzzle's space, kept while the hand lets go.
    grip: Option<Transform>,
    /// Only X is used, and 1 is the peak of one shot.
    recoil: Spring,
    target_yaw: f32,
    carry: WeaponCarry,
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

    /// The start and the end of the ray to cast for walls: the line that the weapon took up in the
    /// last frame, before it retreated from any wall.
    pub fn wall_ray(&self) -> Option<(Vec3, Vec3)> {
        self.carry.wall_ray
    }

    /// Poses the upper body, and returns the muzzle. A `delta` of zero gives the same pose again.
    pub fn solve(
        &mut self,
        rig: &AimRig,
        input: &AimInput,
        settings: &AimSettings,
        delta: f32,
        pose: &mut Pose,
    ) -> Transform {
        let arm = &rig.weapon_arm.limb;
        let mount = pose.transform(arm.joints[2]).inverse() * input.muzzle;
        // While the off hand has let go, as for a reload, the clip may point the weapon anywhere.
        let has_let_go = input.grip.is_none() && self.grip.is_some();
        if !has_let_go {
            self.carry.observe_clip(rig, input, delta, pose);
        }
        if let Some(grip) = input.grip {
            self.grip = Some(input.muzzle.inverse() * grip);
        }
        let (input, settings) = &self.with_rest(rig, *input, *settings, pose);
        let handling = &settings.handling;
        self.advance(input, settings, delta);
        let aim_weight = self.aim_fade.eased();
        let grip_weight = self.grip_fade.eased();

        // The stance stays two-handed while the off hand has let go.
        let two_handed = if self.grip.is_some() { 1.0 } else { 0.0 };
        self.carry.take_stance(rig, handling, two_handed, pose);
        self.follow_target(rig, input, settings, delta, pose);
        let bearing = self.follower.map_or(Vec2::ZERO, |follower| follower.bearing * aim_weight);
        let target = self.follower.map(|follower| follower.point(Vec2::ZERO, rig.body));
        if target.is_some() {
            bend_spine(rig, bearing * settings.spine_share, pose);
        }
        self.carry.raise(rig, &mount, handling, bearing, two_handed, pose);
        if let Some(target) = target {
            point_arm(rig, &mount, target, aim_weight, pose);
        }
        if let Some(head) = &rig.head {
            self.head.solve(head, None, input.look_at, &head_settings(settings), delta, pose);
        }

        // From here the hand's pose is only computed, so that the arm is solved once for all of it.
        let mut hand = self.apply_recoil(rig, &mount, settings, pose);
        let aim_rotation = rotation_facing(bearing, rig.body);
        let weapon = AimedWeapon { muzzle: hand * mount, aim_rotation, aim_weight };
        let adjustment = self.carry.adjustment(rig, &weapon, handling, delta, pose);
        if adjustment != Transform::IDENTITY || self.carry.is_raised() {
            hand = adjustment * hand;
            let muzzle = (hand * mount).position;
            let push = push_out_of_trunk(rig, hand.position, muzzle, handling.girth, pose);
            if let Some(target) = target {
                let to_target = target - hand.position;
                hand.rotation = arc(to_target, to_target - push) * hand.rotation;
            }
            hand.position += push;
        }

        let held = self.grip.filter(|_| grip_weight > 0.0);
        let grip = held.map(|on_weapon| Grip { pose: on_weapon, weight: grip_weight });
        let muzzle = WeaponPlacement { mount, hand, grip, target }.apply(rig, pose);
        if let Some(grip) = grip {
            self.place_off_hand(rig, &(muzzle * grip.pose), grip.weight, pose);
        }
        muzzle
    }

    /// Lowers a weapon that is gripped and not aimed, or lets go of it, if the clip does not hold it.
    #[inline]
    fn with_rest(
        &self,
        rig: &AimRig,
        mut input: AimInput,
        mut settings: AimSettings,
        pose: &Pose,
    ) -> (AimInput, AimSettings) {
        if input.aim_at.is_none() && input.grip.is_some() && !settings.handling.is_lowered {
            match self.carry.at_rest(rig, &settings.handling, pose) {
                Rest::AsInClip => {}
                Rest::CarriedLow => {
                    settings.handling.raises = true;
                    settings.handling.is_lowered = true;
                }
                Rest::InOneHand => input.grip = None,
            }
        }
        (input, settings)
    }

    /// Advances the fades and the recoil by `delta` seconds.
    fn advance(&mut self, input: &AimInput, settings: &AimSettings, delta: f32) {
        let is_aiming = input.aim_at.is_some() && !settings.handling.is_lowered;
        // Even an instant fade must not move with a `delta` of zero.
        let fade_time = settings.fade_time.max(1e-6);
        self.aim_fade.switch(is_aiming, fade_time, delta);
        self.grip_fade.switch(input.grip.is_some(), fade_time, delta);
        self.carry.advance_fades(&settings.handling, is_aiming, fade_time, delta);
        if self.recoil != Spring::default() {
            let step = SpringStep::new(settings.recoil_half_life, delta);
            self.recoil.advance(Vec3::ZERO, TUNING.max_recoil, &step);
        }
    }

    /// Moves the followed point. With no target it stays, until aiming has faded out.
    fn follow_target(
        &mut self,
        rig: &AimRig,
        input: &AimInput,
        settings: &AimSettings,
        delta: f32,
        pose: &Pose,
    ) {
        let Some(target) = input.aim_at else {
            if self.aim_fade.eased() == 0.0 {
                self.follower = None;
            }
            return;
        };
        let arm = &rig.weapon_arm.limb;
        let (_, arm_length) = arm.root_and_length(pose);
        let pivot = pose.transform(rig.chest()).position;
        let past_muzzle = TUNING.min_muzzle_distances * input.muzzle.position.distance(pivot);
        let params = FollowParams {
            body: rig.body,
            pivot,
            rest: Vec2::ZERO,
            range: settings.limit,
            min_distance: past_muzzle + TUNING.min_distance_margin * arm_length,
            half_life: settings.half_life,
            max_speed: settings.max_speed,
            tracking: settings.handling.tracking,
        };
        self.follower = Some(TargetFollower::follow(self.follower, target, &params, delta));
        self.target_yaw = bearing_of(target - pivot, rig.body).x;
    }

    /// Lifts the chest and the arm by the recoil, and returns the pose that it drives the hand back to.
    fn apply_recoil(
        &self,
        rig: &AimRig,
        mount: &Transform,
        settings: &AimSettings,
        pose: &mut Pose,
    ) -> Transform {
        let arm = &rig.weapon_arm.limb;
        let [shoulder, _, wrist] = arm.joints;
        let recoil = self.recoil.value.x;
        if recoil == 0.0 {
            return pose.transform(wrist);
        }
        let forward = (pose.transform(wrist) * *mount).rotation * Vec3::NEG_Z;
        let lift_axis = forward.cross(rig.body * Vec3::Y).normalize_or_zero();
        let lift = lift_axis * (recoil * settings.recoil_angle);
        pose.rotate(rig.chest(), rotation_by(TUNING.chest_recoil_fraction * lift));
        pose.rotate(shoulder, rotation_by((1.0 - TUNING.chest_recoil_fraction) * lift));

        let hand = pose.transform(wrist);
        let back = (hand * *mount).rotation * Vec3::Z;
        let (_, arm_length) = arm.root_and_length(pose);
        let distance = recoil * settings.recoil_distance * arm_length;
        Transform { position: hand.position + back * distance, ..hand }
    }

    /// Puts the off hand on `grip`, which is in the skeleton's space.
    fn place_off_hand(&self, rig: &AimRig, grip: &Transform, weight: f32, pose: &mut Pose) {
        let Some(off_arm) = &rig.off_arm else { return };
        self.carry.raise_off_hand(rig, grip, weight, pose);
        let goal = LimbGoal {
            rotation: Some(grip.rotation),
            softness: TUNING.off_arm_softness,
            weight,
            ..LimbGoal::new(grip.position)
        };
        off_arm.limb.reach(&goal, pose);
    }
}

/// The head follows its target as the weapon does, within limits of its own.
#[inline]
fn head_settings(settings: &AimSettings) -> LookSettings {
    LookSettings {
        max_yaw: TUNING.max_head_yaw,
        max_pitch: TUNING.max_head_pitch,
        fade_half_life: TUNING.head_fade_fraction * settings.fade_time,
        half_life: settings.half_life,
        max_speed: settings.max_speed,
        tracking: settings.handling.tracking,
        ..LookSettings::default()
    }
}

/// Rotates the chest by `bearing`. Each bone takes an equal part of the yaw and of the pitch.
fn bend_spine(rig: &AimRig, bearing: Bearing, pose: &mut Pose) {
    let mut parent_facing = rig.body;
    for (index, &bone) in rig.spine.iter().enumerate() {
        let fraction = (index + 1) as f32 / rig.spine.len() as f32;
        let facing = rotation_facing(bearing * fraction, rig.body);
        pose.rotate(bone, facing * parent_facing.conjugate());
        parent_facing = facing;
    }
}

/// Rotates the collar bone a little toward `target`, and then the shoulder until the muzzle is on it.
fn point_arm(rig: &AimRig, mount: &Transform, target: Vec3, weight: f32, pose: &mut Pose) {
    let [shoulder, _, wrist] = rig.weapon_arm.limb.joints;
    let mut rotate_toward_target = |joint: usize, weight: f32| {
        let pivot = pose.transform(joint).position;
        let muzzle = pose.transform(wrist) * *mount;
        let sight = line_of_sight(&muzzle, pivot, target);
        let error = scaled_axis_between(sight, (target - pivot).normalize_or(sight));
        pose.rotate(joint, rotation_by(error * weight));
    };
    if let Some(collar) = rig.weapon_arm.collar {
        rotate_toward_target(collar, TUNING.collar_fraction * weight);
    }
    rotate_toward_target(shoulder, weight);
}
