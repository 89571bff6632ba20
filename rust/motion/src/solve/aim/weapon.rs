//! Aims a weapon with the whole upper body.
//!
//! The spine turns by the target's bearing from the body's forward, so the clip's stance survives.
//! The weapon arm then takes the exact remainder, about the shoulder that the stock rests on.

use super::bearing::{bearing_of, facing, line_of_sight};
use super::carry::{Carry, Handling, clear_of_trunk};
use super::grip::Hold;
use super::look::{Look, LookSettings};
use super::pursuit::{Bounds, Pursuit};
use crate::base::math::{arc, rotation_by, smoothstep, turn_between};
use crate::base::spring::{Spring, SpringStep};
use crate::rig::AimRig;
use crate::solve::LimbGoal;
use crate::{Bones, Pose};
use glam::{Vec2, Vec3};

/// The collar bone's share of what the spine leaves.
const COLLAR_SHARE: f32 = 0.2;
/// Nothing nearer is aimed at than this times the muzzle's distance, plus so many arm lengths.
const CLOSEST: (f32, f32) = (1.1, 0.6);
/// The most that the head turns from the clip, in radians: to either side, and up or down.
const GAZE: (f32, f32) = (1.3, 0.9);
/// The chest's share of a shot's lift.
const RECOIL_SHARE: f32 = 0.4;
/// The last share of its reach, over which the off arm eases into being straight.
const SOFTNESS: f32 = 0.02;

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
    #[doc(hidden)]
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
    carry: Carry,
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

    /// The line that the weapon took up in the last frame, before it gave way to any wall.
    #[doc(hidden)]
    pub fn reach(&self) -> Option<(Vec3, Vec3)> {
        self.carry.reach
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
        let (arm, handling) = (&rig.weapon_arm.0, &settings.handling);
        let mount = bones.pose(arm.joints[2]).inverse() * input.muzzle;
        let (aiming, gripping) = self.fade(input, settings, delta);
        // A reload lets go for a moment, and the stance stays.
        let hands = f32::from(u8::from(self.grip.is_some()));
        self.carry.square_up(rig, hands, bones);
        self.pursue(rig, input, settings, (aiming, delta), bones);
        let bearing = self.pursuit.map_or(Vec2::ZERO, |pursuit| pursuit.bearing * aiming);
        let point = self.pursuit.map(|pursuit| pursuit.point(Vec2::ZERO, rig.body));
        if point.is_some() {
            bend_spine(rig, bearing * settings.spine_share, bones);
        }
        self.carry.raise(rig, (&mount, handling), (bearing, hands), bones);
        point.into_iter().for_each(|point| point_arm(rig, &mount, point, aiming, bones));
        if let Some(head) = &rig.head {
            let look = LookSettings {
                max_yaw: GAZE.0,
                max_pitch: GAZE.1,
                fade_half_life: 0.25 * settings.fade_time,
                half_life: settings.half_life,
                max_speed: settings.max_speed,
                tracking: handling.tracking,
                ..LookSettings::default()
            };
            self.head.solve(head, None, input.look_at, &look, delta, bones);
        }
        let mut hand = self.recoil(rig, &mount, settings, bones);
        let aimed = (&(hand * mount), facing(bearing, rig.body));
        let adjusted = self.carry.adjust(rig, aimed, handling, (aiming, delta), bones);
        if adjusted != Pose::IDENTITY || self.carry.raised() > 0.0 {
            hand = adjusted * hand;
            let line = [hand.position, (hand * mount).position];
            let push = clear_of_trunk(rig, line, handling.girth, bones);
            if let Some(sight) = point.map(|point| point - hand.position) {
                hand.rotation = arc(sight, sight - push) * hand.rotation;
            }
            hand.position += push;
        }
        let grip = self.grip.filter(|_| gripping > 0.0).map(|grip| (grip, gripping));
        let muzzle = Hold { mount, hand, grip, target: point }.place(rig, bones);
        if let Some(((off_arm, _), (grip, weight))) = rig.off_arm.zip(grip) {
            let grip = muzzle * grip;
            self.carry.support(rig, &grip, weight, bones);
            let goal = LimbGoal { rotation: Some(grip.rotation), ..LimbGoal::new(grip.position) };
            off_arm.reach(&LimbGoal { softness: SOFTNESS, weight, ..goal }, bones);
        }
        muzzle
    }

    /// Moves the fades and the recoil on. Returns how far it aims and grips.
    fn fade(&mut self, input: &AimInput, settings: &AimSettings, delta: f32) -> (f32, f32) {
        self.grip = input.grip.map(|grip| input.muzzle.inverse() * grip).or(self.grip);
        let is_aiming = input.aim_at.is_some() && !settings.handling.is_lowered;
        let wanted =
            Vec2::new(f32::from(u8::from(is_aiming)), f32::from(u8::from(input.grip.is_some())));
        let (fades, most) = (self.fades.unwrap_or(wanted), delta / settings.fade_time.max(1e-6));
        let fades = *self
            .fades
            .insert(fades + (wanted - fades).clamp(Vec2::splat(-most), Vec2::splat(most)));
        self.carry.fade(&settings.handling, is_aiming, most);
        if self.recoil != Spring::default() {
            let step = SpringStep::new(settings.recoil_half_life, delta);
            self.recoil.advance(Vec3::ZERO, 3.0, &step);
        }
        (smoothstep(0.0, 1.0, fades.x), smoothstep(0.0, 1.0, fades.y))
    }

    fn pursue(
        &mut self,
        rig: &AimRig,
        input: &AimInput,
        settings: &AimSettings,
        (aiming, delta): (f32, f32),
        bones: &impl Bones,
    ) {
        let pivot = bones.pose(rig.chest()).position;
        if let Some(target) = input.aim_at {
            let arm = rig.weapon_arm.0.extent(bones).1;
            let bounds = Bounds {
                body: rig.body,
                pivot,
                rest: Vec2::ZERO,
                range: settings.limit,
                closest: CLOSEST.0 * input.muzzle.position.distance(pivot) + CLOSEST.1 * arm,
                half_life: settings.half_life,
                max_speed: settings.max_speed,
                tracking: settings.handling.tracking,
            };
            self.pursuit = Some(Pursuit::follow(self.pursuit, target, &bounds, delta));
            self.target_yaw = bearing_of(target - pivot, rig.body).x;
        } else if aiming == 0.0 {
            self.pursuit = None;
        }
    }

    /// Lifts chest and arm by the recoil, and returns where that drives the hand.
    fn recoil(
        &self,
        rig: &AimRig,
        mount: &Pose,
        settings: &AimSettings,
        bones: &mut impl Bones,
    ) -> Pose {
        let (arm, kick) = (&rig.weapon_arm.0, self.recoil.value.x);
        if kick == 0.0 {
            return bones.pose(arm.joints[2]);
        }
        let ray = (bones.pose(arm.joints[2]) * *mount).rotation * Vec3::NEG_Z;
        let lift =
            ray.cross(rig.body * Vec3::Y).normalize_or_zero() * (kick * settings.recoil_angle);
        bones.turn(rig.chest(), rotation_by(RECOIL_SHARE * lift));
        bones.turn(arm.joints[0], rotation_by((1.0 - RECOIL_SHARE) * lift));
        let hand = bones.pose(arm.joints[2]);
        let back = (hand * *mount).rotation
            * Vec3::Z
            * (kick * settings.recoil_distance * arm.extent(bones).1);
        Pose { position: hand.position + back, ..hand }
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
