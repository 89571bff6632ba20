//! The values that a study gives the nodes of a creature.

use super::study::Study;
use crate::bridge::convert::{ToEngine, invert};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::anatomy::FoundLeg;
use skitter_motion::gait::GaitSettings;
use skitter_motion::rig::{BodyType, UprightBones};

/// In L. Legs under a body lift less than sprawling ones, and have to take longer strides.
const UPRIGHT_STEP: (f32, f32) = (0.7, 0.12);
/// For a standing animal, in heights of its hips: the crawler's ride height.
const UPRIGHT_RIDE: f32 = 0.6;
/// In degrees: the steepest ground that it walks on, and the most that its trunk pitches.
const UPRIGHT_SLOPES: (f32, f32) = (50.0, 45.0);
/// The time in which it closes half the gap to a new speed, in √(h/g), and at most in seconds.
const UPRIGHT_ACCELERATION: (f32, f32) = (0.4, 0.18);
/// The values of `LegGaitController`'s constants.
const SCHEDULE_NATURAL: i64 = 3;
const FAST_GAIT_TROT: i64 = 1;

pub type Settings = Vec<(&'static str, Variant)>;

macro_rules! settings {
    ($($name:ident: $value:expr),* $(,)?) => { vec![$((stringify!($name), $value.to_variant())),*] };
}

fn rounded(value: f32) -> f32 {
    let unit = 10f32.powi(value.abs().max(1e-9).log10().floor() as i32 - 2);
    (value / unit).round() * unit
}

impl Study {
    fn is_upright(&self) -> bool {
        self.rig.build == BodyType::Upright
    }

    pub(super) fn crawler_settings(&self) -> Settings {
        let (rig, size) = (&self.rig, self.rig.size());
        if self.is_upright() {
            return settings! {
                ride_height: rounded(UPRIGHT_RIDE * size),
                corner_radius: rounded((-self.trunk[0].z).max(0.3 * size)),
                acceleration_half_life: rounded((UPRIGHT_ACCELERATION.0 * (size / 9.8).sqrt()).min(UPRIGHT_ACCELERATION.1)),
                max_slope: UPRIGHT_SLOPES.0.to_radians(),
                stay_upright: true,
            };
        }
        // On the usual wide curve, tall legs could not reach the ground in a corner.
        let hips = rig
            .anatomy
            .legs
            .iter()
            .map(|leg| rig.anatomy.stance.local_point(rig.skeleton.at(leg.root_bone)).y);
        let height = hips.sum::<f32>() / rig.anatomy.legs.len().max(1) as f32;
        if height > 0.5 * size {
            settings! { corner_radius: 1.25 * height }
        } else {
            Vec::new()
        }
    }

    pub(super) fn gait_settings(&self) -> Settings {
        // A leg swings like a pendulum, so longer ones take their time, but a stop must not drag on.
        let duration =
            (GaitSettings::default().step_duration * self.rig.size().sqrt()).clamp(0.06, 0.33);
        let mut all = settings! { step_duration: (duration * 100.0).round() / 100.0 };
        if self.rig.anatomy.is_upright {
            all.extend(settings! { step_length: UPRIGHT_STEP.0, step_height: UPRIGHT_STEP.1 });
        }
        all.extend(self.is_upright().then(|| ("schedule", SCHEDULE_NATURAL.to_variant())));
        all.extend(self.rig.is_ponderous.then(|| ("fast_gait", FAST_GAIT_TROT.to_variant())));
        all
    }

    /// `None` if no one bone carries the body.
    pub(super) fn aligner_settings(&self) -> Option<Settings> {
        let mut all = settings! { body_bone: self.name(self.rig.anatomy.body_bone?) };
        all.extend(if self.is_upright() {
            settings! { max_tilt: UPRIGHT_SLOPES.1.to_radians() }
        } else {
            settings! { lift: self.rig.lift() }
        });
        Some(all)
    }

    /// `None` if it has nothing to pose.
    pub(super) fn body_settings(&self) -> Option<Settings> {
        let (body, style, loose) = (&self.rig.body, self.rig.style(), self.rig.loose_on(None));
        let list = |bones: &[usize]| self.names(bones.iter().copied());
        let end = |chain: &[usize], point: Vec3| {
            chain.last().map(|&last| self.offset_in(last, point)).unwrap_or_default()
        };
        (!body.spine.is_empty() || !body.tail.is_empty()).then(|| {
            settings! {
                spine_bones: list(&body.spine),
                long_body: self.rig.build == BodyType::Long,
                neck_bones: list(&body.neck),
                chin_offset: end(&body.neck, body.chin),
                tail_bones: list(&body.tail),
                tail_offset: end(&body.tail, body.tail_end),
                tail_radius: rounded(body.tail_radius),
                hand_bones: list(&body.hands),
                hip_radius: if body.hands.is_empty() { 0.0 } else { rounded(body.girth) },
                wing_bones: list(&body.wings),
                loose_bones: self.names(loose.iter().map(|it| it.0)),
                loose_carriers: self.names(loose.iter().map(|it| it.1)),
                sway: style.sway,
                tail_droop: style.tail_droop,
            }
        })
    }

    /// The values of one of the rig's legs in a `SpiderLegIK3D`, but for its target.
    pub(super) fn leg_settings(&self, index: usize) -> Settings {
        let (upright, found) = (self.rig.upright_legs.get(index), &self.rig.anatomy.legs[index]);
        let foot = upright.map_or(found.foot_bone, |leg| leg.foot);
        let loose = self
            .rig
            .loose_on(Some(index))
            .into_iter()
            .map(|it| it.0)
            .filter(|&bone| Some(bone) != foot);
        let mut all =
            upright.map_or_else(|| self.limb_settings(found), |leg| self.upright_settings(leg));
        all.extend(settings! { loose_bones: self.names(loose) });
        all
    }

    pub(super) fn limb_settings(&self, leg: &FoundLeg) -> Settings {
        settings! {
            root_bone: self.name(leg.root_bone),
            tip_bone: self.name(leg.tip_bone),
            tip_offset: leg.tip.map(|tip| self.offset_in(leg.tip_bone, tip)).unwrap_or_default(),
            foot_bone: self.optional_name(leg.foot_bone),
            flat_foot: leg.has_sole,
            knee_direction: self.direction(leg.knee),
        }
    }

    fn upright_settings(&self, leg: &UprightBones) -> Settings {
        let in_chain = leg.foot.filter(|&foot| !self.rig.skeleton.is_loose(foot));
        let tip = in_chain.map_or(leg.segments[leg.segments.len() - 1], |foot| {
            leg.toe.filter(|&toe| !self.rig.skeleton.is_loose(toe)).unwrap_or(foot)
        });
        settings! {
            root_bone: self.name(leg.segments[0]),
            tip_bone: self.name(tip),
            tip_offset: self.offset_in(tip, leg.sole[1]),
            foot_bone: self.optional_name(leg.foot),
            knee_direction: self.direction(leg.knee),
            upright: true,
            blade_bone: self.optional_name(leg.blade),
            toe_bone: self.optional_name(leg.toe.filter(|&toe| !self.rig.skeleton.is_loose(toe))),
            heel_offset: self.offset_in(tip, leg.sole[0]),
            sole_width: leg.sole_width / self.from_skeleton.x_axis.length(),
        }
    }

    fn optional_name(&self, bone: Option<usize>) -> GString {
        bone.map(|bone| self.name(bone)).unwrap_or_default()
    }

    /// In the skeleton's space, or zero.
    fn direction(&self, way: Option<Vec3>) -> Vector3 {
        way.zip(invert(&self.from_skeleton))
            .map(|(way, into)| into.transform_vector3(way).normalize_or_zero())
            .unwrap_or_default()
            .engine()
    }
}
