//! The property values that the rigger gives the nodes of a creature.

use super::analysis::RigAnalysis;
use crate::bridge::convert::{ToEngine, invert};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::creature::Build;
use skitter_motion::locomote::crawl::ANIMAL_RIDE_HEIGHT;
use skitter_motion::rig::{BodyType, Leg, LimbId, UprightBones};

struct Tuning {
    /// A frog's hind legs are at least this many times as long as its forelegs.
    frog_leg_ratio: f32,
    /// An upright animal's least corner radius, in heights of its hips.
    upright_min_corner_radius: f32,
    /// The steepest ground that it walks on, in degrees.
    upright_max_slope: f32,
    /// The most that its trunk pitches, in degrees.
    upright_max_tilt: f32,
    /// The time in which it closes half the gap to a new speed, in √(hip height / gravity).
    upright_half_life: f32,
    /// The longest that this time gets, in seconds.
    upright_max_half_life: f32,
    /// In m/s².
    gravity: f32,
    /// Sprawling legs are tall if their hips are higher than this, in L.
    tall_hip_height: f32,
    /// The corner radius for tall legs, in heights of their hips.
    tall_corner_radius: f32,
}

const TUNING: Tuning = Tuning {
    frog_leg_ratio: 1.3,
    upright_min_corner_radius: 0.3,
    upright_max_slope: 50.0,
    upright_max_tilt: 45.0,
    upright_half_life: 0.4,
    upright_max_half_life: 0.18,
    gravity: 9.8,
    tall_hip_height: 0.5,
    tall_corner_radius: 1.25,
};

/// The values of `LegGaitController`'s constants.
const SCHEDULE_NATURAL: i64 = 3;
const FAST_GAIT_TROT: i64 = 1;
const FAST_GAIT_LEAP: i64 = 5;

/// The names of a node's properties, with their values.
pub type Settings = Vec<(&'static str, Variant)>;

macro_rules! settings {
    ($($name:ident: $value:expr),* $(,)?) => { vec![$((stringify!($name), $value.to_variant())),*] };
}

/// To three significant digits, so that it reads well in the inspector.
fn rounded(value: f32) -> f32 {
    let unit = 10f32.powi(value.abs().max(1e-9).log10().floor() as i32 - 2);
    (value / unit).round() * unit
}

impl RigAnalysis {
    /// Whether its legs stand under its body, as a horse's do.
    pub(super) fn is_upright(&self) -> bool {
        self.rig.build == BodyType::Upright
    }

    /// For its `SurfaceCrawler3D`.
    pub(super) fn crawler_settings(&self) -> Settings {
        let rig = &self.rig;
        let size = rig.size();
        if self.is_upright() {
            let [trunk_low, _] = self.trunk_bounds;
            let corner_radius = (-trunk_low.z).max(TUNING.upright_min_corner_radius * size);
            let half_life = TUNING.upright_half_life * (size / TUNING.gravity).sqrt();
            return settings! {
                ride_height: rounded(ANIMAL_RIDE_HEIGHT * size),
                corner_radius: rounded(corner_radius),
                acceleration_half_life: rounded(half_life.min(TUNING.upright_max_half_life)),
                max_slope: TUNING.upright_max_slope.to_radians(),
                stay_upright: true,
            };
        }
        if self.is_frog() {
            return settings! { hops: true };
        }
        // On the usual wide curve, tall legs could not reach the ground in a corner.
        let hip_height =
            |leg: &Leg| rig.stance.local_point(rig.skeleton.at(leg.root_bone)).y + rig.lift;
        let mean_height =
            rig.legs.iter().map(hip_height).sum::<f32>() / rig.legs.len().max(1) as f32;
        if mean_height > TUNING.tall_hip_height * size {
            settings! { corner_radius: TUNING.tall_corner_radius * mean_height }
        } else {
            Vec::new()
        }
    }

    /// Whether it sprawls on four legs, of which the hind ones are much the longer, and has no tail.
    fn is_frog(&self) -> bool {
        let rig = &self.rig;
        let length = |leg: &Leg| {
            let chain = rig.skeleton.chain(leg.root_bone, leg.tip_bone).unwrap_or_default();
            let joints: Vec<Vec3> =
                chain.iter().map(|&bone| rig.skeleton.at(bone)).chain(leg.tip).collect();
            joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>()
        };
        let mut legs: Vec<&Leg> = rig.legs.iter().collect();
        legs.sort_by(|a, b| a.home.z.total_cmp(&b.home.z));
        let [fore, _, _, hind] = legs[..] else { return false };
        rig.body.tail.is_empty() && length(hind) > TUNING.frog_leg_ratio * length(fore)
    }

    /// For its `LegGaitController`.
    pub(super) fn gait_settings(&self) -> Settings {
        let gait = self.rig.gait();
        let mut all = settings! {
            step_duration: (gait.step_duration * 100.0).round() / 100.0,
            step_length: gait.step_length,
            step_height: gait.step_height,
        };
        if self.is_upright() {
            all.extend(settings! { schedule: SCHEDULE_NATURAL });
        }
        if self.rig.is_ponderous {
            all.extend(settings! { fast_gait: FAST_GAIT_TROT });
        } else if self.is_upright() && Build::from_rig(&self.rig).is_ok_and(|it| it.is_hopper()) {
            all.extend(settings! { fast_gait: FAST_GAIT_LEAP });
        }
        all
    }

    /// For its `BodyAligner`, or `None` if no one bone carries the body.
    pub(super) fn aligner_settings(&self) -> Option<Settings> {
        let mut all = settings! { body_bone: self.name(self.rig.body_bone?) };
        if self.is_upright() {
            all.extend(settings! { max_tilt: TUNING.upright_max_tilt.to_radians() });
        } else {
            all.extend(settings! { lift: self.rig.lift });
        }
        Some(all)
    }

    /// For its `SkitterBody`, or `None` if that would have nothing to pose.
    pub(super) fn body_settings(&self) -> Option<Settings> {
        let body = &self.rig.body;
        if body.spine.is_empty() && body.tail.is_empty() {
            return None;
        }
        let style = self.rig.style();
        let loose = self.rig.loose_on(None);
        let names = |bones: &[usize]| self.names(bones.iter().copied());
        let offset_in_last = |chain: &[usize], point: Vec3| {
            chain.last().map(|&last| self.offset_in(last, point)).unwrap_or_default()
        };
        Some(settings! {
            spine_bones: names(&body.spine),
            long_body: self.rig.build == BodyType::Long,
            neck_bones: names(&body.neck),
            chin_offset: offset_in_last(&body.neck, body.chin),
            tail_bones: names(&body.tail),
            tail_offset: offset_in_last(&body.tail, body.tail_end),
            tail_radius: rounded(body.tail_radius),
            hand_bones: names(&body.hands),
            hip_radius: if body.hands.is_empty() { 0.0 } else { rounded(body.girth) },
            wing_bones: names(&body.wings),
            loose_bones: self.names(loose.iter().map(|&(bone, _)| bone)),
            loose_carriers: self.names(loose.iter().map(|&(_, carrier)| carrier)),
            sway: style.sway,
            tail_droop: style.tail_droop,
        })
    }

    /// For one of the rig's legs in a `SpiderLegIK3D`, but for its target.
    pub(super) fn leg_settings(&self, index: usize) -> Settings {
        let leg = &self.rig.legs[index];
        let mut all = match &leg.upright {
            Some(upright) => self.upright_settings(upright),
            None => self.limb_settings(leg),
        };
        let foot = leg.upright.as_ref().map_or(leg.foot_bone, |upright| upright.foot);
        let carried = self.rig.loose_on(Some(LimbId(index)));
        let loose = carried.into_iter().map(|(bone, _)| bone).filter(|&bone| Some(bone) != foot);
        all.extend(settings! { loose_bones: self.names(loose) });
        all
    }

    /// The same for a sprawling leg, or for a limb that is to become one.
    pub(super) fn limb_settings(&self, leg: &Leg) -> Settings {
        settings! {
            root_bone: self.name(leg.root_bone),
            tip_bone: self.name(leg.tip_bone),
            tip_offset: leg.tip.map(|tip| self.offset_in(leg.tip_bone, tip)).unwrap_or_default(),
            foot_bone: self.optional_name(leg.foot_bone),
            flat_foot: leg.has_sole,
            knee_direction: self.direction_in_skeleton(leg.knee),
        }
    }

    fn upright_settings(&self, leg: &UprightBones) -> Settings {
        let is_in_chain = |&bone: &usize| !self.rig.skeleton.is_loose(bone);
        let toe = leg.toe.filter(is_in_chain);
        let tip = match leg.foot.filter(is_in_chain) {
            Some(foot) => toe.unwrap_or(foot),
            None => leg.segments[leg.segments.len() - 1],
        };
        let [heel, sole_front] = leg.sole;
        settings! {
            root_bone: self.name(leg.segments[0]),
            tip_bone: self.name(tip),
            tip_offset: self.offset_in(tip, sole_front),
            foot_bone: self.optional_name(leg.foot),
            knee_direction: self.direction_in_skeleton(leg.knee),
            upright: true,
            blade_bone: self.optional_name(leg.blade),
            toe_bone: self.optional_name(toe),
            heel_offset: self.offset_in(tip, heel),
            sole_width: leg.sole_width / self.from_skeleton.x_axis.length(),
        }
    }

    fn optional_name(&self, bone: Option<usize>) -> GString {
        bone.map(|bone| self.name(bone)).unwrap_or_default()
    }

    /// A direction of the rig's space in the skeleton's, or zero if there is none.
    fn direction_in_skeleton(&self, direction: Option<Vec3>) -> Vector3 {
        let Some(direction) = direction else { return Vector3::ZERO };
        let Some(into_skeleton) = invert(&self.from_skeleton) else { return Vector3::ZERO };
        into_skeleton.transform_vector3(direction).normalize_or_zero().engine()
    }
}
