//! How the body sits on its feet: tilt and height, and the small movements that give it life.

use super::foot::{Foot, Support};
use super::motion::Motion;
use super::rig::WalkerRig;
use super::settings::PostureSettings;
use super::swing;
use crate::base::Axes;
use crate::base::math::{approach, ramp, rotation_by, turn_between};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::base::spring::{Spring, SpringStep};
use crate::world::Tracking;
use crate::{Pose, World};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// The fastest that the body tilts on the root, in rad/s.
const FASTEST_TILT: f32 = 1.6;
/// The fastest that it rises or sinks, in L/s plus a share of its speed, or corners would lurch.
const FASTEST_RISE: (f32, f32) = (0.3, 0.15);
/// Radians of lean for each L/s² of acceleration.
const LEAN: f32 = 0.014;
/// The farthest that springs move the body, in L, and turn it, in radians.
const SPRING_LIMITS: (f32, f32) = (0.2, 0.45);
/// Keeps the plane through feet that stand in a line level, in L².
const LEVELLING: f32 = 0.004;
/// How far the ground may bulge under the body, as a share of its height.
const CREST_ALLOWANCE: f32 = 0.25;
/// The least length of the feet's mean normal on one plane, and away from an edge.
const ON_A_PLANE: (f32, f32) = (0.95, 0.9);
/// How far under its ride height the body feels for a crest, in L.
const BELLY_DEPTH: f32 = 0.6;
/// How much the feet's own normals count in the body's tilt.
const FACING_SHARE: f32 = 0.25;
/// How much a wall that is just ahead does.
const WALL_SHARE: f32 = 1.5;
/// The half-life of the change between walking and breathing, in seconds.
const CALMING: f32 = 0.3;
/// In radians.
const MOST_LEAN: f32 = 0.25;
/// How far the body shifts, and tips, for its sway.
const SWAYING: (f32, f32) = (1.5, 2.5);

/// All in the creature's own space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Posture {
    /// Axis times angle.
    tilt: Vec3,
    rise: f32,
    pub shift: Spring,
    pub twist: Spring,
    /// The share of a breath that has passed, and how much of it shows.
    breath: f32,
    calm: f32,
}

/// The plane that best fits the feet, in the creature's space, against the plane of their homes.
pub(super) struct SupportPlane {
    normal: Vec3,
    /// Its height under the pivot.
    rise: f32,
    /// The mean normal of the footholds.
    facing: Vec3,
}

impl SupportPlane {
    /// A foot in the air counts as a point on the line between its footholds, so steps are smooth.
    #[inline]
    pub fn under(feet: &[Foot<impl Tracking>], rig: &WalkerRig, root: &Pose) -> Option<Self> {
        let (mut count, mut sum, mut facing) = (0.0, Vec3::ZERO, Vec3::ZERO);
        let (mut squares, mut cross, mut slopes) = (Vec2::ZERO, 0.0, Vec2::ZERO);
        let (axes, per_length) = (Axes::of(root), rig.length.recip());
        for (foot, leg) in feet.iter().zip(&rig.legs) {
            let (point, normal) = match &foot.support {
                Support::Planted(contact) => (contact.point, contact.normal),
                Support::Swinging(swing) => {
                    let travel = swing.travel(swing.progress);
                    (
                        swing.from.point.lerp(swing.to.point, travel),
                        swing.from.normal.lerp(swing.to.normal, travel),
                    )
                }
                Support::Free { .. } => continue,
            };
            let point =
                (axes.local_point(point) - rig.pivot.with_y(leg.layout.home.y)) * per_length;
            let across = Vec2::new(point.x, point.z);
            count += 1.0;
            sum += point;
            facing += normal;
            squares += across * across;
            cross += across.x * across.y;
            slopes += across * point.y;
        }
        if count == 0.0 {
            return None;
        }
        // Least squares. The small extra term holds the plane level where feet in a line leave it free.
        let share = f32::recip(count);
        let mean = sum * share;
        let middle = Vec2::new(mean.x, mean.z);
        let squares = squares * share - middle * middle + LEVELLING;
        let cross = cross * share - middle.x * middle.y;
        let slopes = slopes * share - middle * mean.y;
        let slope = Vec2::new(
            slopes.x * squares.y - slopes.y * cross,
            slopes.y * squares.x - slopes.x * cross,
        ) / (squares.x * squares.y - cross * cross);
        Some(Self {
            normal: Vec3::new(-slope.x, 1.0, -slope.y).normalize_or(Vec3::Y),
            rise: (mean.y - slope.dot(middle)) * rig.length,
            facing: root.rotation.conjugate() * facing * share,
        })
    }

    /// How far the body should rise, kept clear of a crest that the feet straddle.
    fn wanted_rise(
        &self,
        rig: &WalkerRig,
        settings: &PostureSettings,
        root: &Pose,
        world: &mut impl World,
    ) -> f32 {
        let rest = rig.pivot.y - rig.ground;
        let raised = settings.height.map_or(0.0, |height| height - rest);
        let allowance = CREST_ALLOWANCE * (rest + raised);
        if self.rise > -0.4 * allowance && self.facing.y > ON_A_PLANE.0 {
            return self.rise + raised;
        }
        let depth = rig.ride_height() + BELLY_DEPTH * rig.length;
        let centre = root.point(rig.centre);
        let belly =
            world.cast_ray(centre, centre - root.up() * depth, rig.legs[0].layout.search.mask);
        let crest = belly.map_or(0.0, |hit| rig.ride_height() - hit.point.distance(centre));
        // Feet that face apart are round an edge, which a ray can slip past.
        let crest = if self.facing.length() < ON_A_PLANE.1 { crest.max(0.0) } else { crest };
        self.rise.max(crest - allowance) + raised
    }

    /// The root, moved a tick's worth toward standing square on this plane.
    pub fn align_root(
        &self,
        rig: &WalkerRig,
        settings: &PostureSettings,
        motion: &Motion,
        delta: f32,
        world: &mut impl World,
    ) -> Pose {
        // Corners come sooner at speed, so distance counts as well as time.
        let travelled = motion.velocity.length() * delta / rig.length;
        let share = settings.influence
            * (1.0 - (1.0 - approach(settings.half_life, delta)) * (-travelled / 0.5).exp());
        let mut normal =
            self.normal + self.facing.reject_from_normalized(self.normal) * FACING_SHARE;
        let mut shift = Vec3::Y * self.wanted_rise(rig, settings, &motion.pose, world) * share;
        // At speed the feet meet a wall or an edge too late to turn the body, so it feels ahead too.
        let (centre, ahead) =
            (motion.pose.point(rig.centre), motion.velocity.with_y(0.0).normalize_or_zero());
        let (feeler, mask) =
            (motion.pose.rotation * ahead * rig.length, rig.legs[0].layout.search.mask);
        let below =
            centre + feeler * 0.3 - motion.pose.up() * (rig.ride_height() + 0.3 * rig.length);
        if let Some(wall) = world.cast_ray(centre, centre + feeler, mask) {
            let (facing, gap) = (
                motion.pose.rotation.conjugate() * wall.normal,
                (centre - wall.point).dot(wall.normal),
            );
            normal += facing * (WALL_SHARE * ramp(rig.length, 0.5 * rig.length, gap));
            shift += facing * ((rig.ride_height() - gap).max(0.0) * settings.influence);
        } else if ahead != Vec3::ZERO
            && world.cast_ray(centre, below, mask).is_none()
            && let Some(face) = world.cast_ray(below, below - feeler, mask)
        {
            normal += motion.pose.rotation.conjugate() * face.normal;
        }
        let rotation = rotation_by(turn_between(Vec3::Y, normal.normalize_or(Vec3::Y)) * share);
        motion.pose * Pose { rotation, position: rig.pivot - rotation * rig.pivot + shift }
    }
}

impl Posture {
    pub fn scaled(mut self, by: f32) -> Self {
        self.rise *= by;
        self.shift = Spring { value: self.shift.value * by, velocity: self.shift.velocity * by };
        self
    }

    /// Follows the feet's plane. Without one, the body levels out on the root.
    pub fn settle(
        &mut self,
        ground: Option<&SupportPlane>,
        rig: &WalkerRig,
        settings: &PostureSettings,
        motion: &Motion,
        delta: f32,
        world: &mut impl World,
    ) {
        let (tilt, rise) = ground.map_or((Vec3::ZERO, 0.0), |ground| {
            let tilt =
                turn_between(Vec3::Y, ground.normal).clamp_length_max(settings.max_tilt.max(0.0));
            (tilt, ground.wanted_rise(rig, settings, &motion.pose, world))
        });
        let share = approach(settings.half_life, delta);
        self.tilt += ((tilt - self.tilt) * share).clamp_length_max(FASTEST_TILT * delta);
        let fastest =
            (FASTEST_RISE.0 * rig.length + FASTEST_RISE.1 * motion.velocity.length()) * delta;
        self.rise += ((rise - self.rise) * share).clamp(-fastest, fastest);
        if self.tilt.length_squared() + self.rise * self.rise < 1e-16 {
            (self.tilt, self.rise) = (Vec3::ZERO, 0.0);
        }
    }

    /// Leans, bobs and breathes.
    pub fn enliven(
        &mut self,
        feet: &[Foot<impl Tracking>],
        rig: &WalkerRig,
        settings: &PostureSettings,
        motion: &Motion,
        at_rest: bool,
        delta: f32,
    ) {
        let (mut lifted, mut unsupported) = (0.0, Vec3::ZERO);
        for (foot, leg) in feet.iter().zip(&rig.legs) {
            let rise = foot.swing().map_or(0.0, |swing| swing::rise(swing.progress));
            lifted += rise;
            unsupported += (leg.layout.home - rig.pivot).with_y(0.0) * rise;
        }
        let per_leg = 2.0 / feet.len() as f32;
        self.calm += (f32::from(u8::from(at_rest)) - self.calm) * approach(CALMING, delta);
        let mut height = settings.bob * (2.0 * lifted * per_leg - (1.0 - self.calm));
        if self.calm > 1e-3 {
            self.breath = (self.breath + delta / settings.breath_period.max(0.05)).fract();
            height += settings.breath_depth * self.calm * (TAU * self.breath).sin();
        } else if !at_rest {
            self.calm = 0.0;
        }
        // Weight shifts off the lifted legs, and the body dips toward them.
        let sway = unsupported * (settings.bob * per_leg);
        let lean =
            (motion.acceleration * (LEAN * settings.lean / rig.length)).clamp_length_max(MOST_LEAN);
        let step = SpringStep::new(settings.spring_half_life, delta);
        self.shift.advance(
            Vec3::Y * (height * rig.length) - sway * SWAYING.0,
            SPRING_LIMITS.0 * rig.length,
            &step,
        );
        self.twist.advance(
            Vec3::Y.cross(lean + sway * (SWAYING.1 / rig.length)),
            SPRING_LIMITS.1,
            &step,
        );
    }

    /// Lets a jolt die away, and returns what is left of it, in the creature's space.
    pub fn relax(&mut self, rig: &WalkerRig, settings: &PostureSettings, delta: f32) -> Pose {
        (self.tilt, self.rise) = (Vec3::ZERO, 0.0);
        if (self.shift, self.twist) == Default::default() {
            return Pose::IDENTITY;
        }
        let step = SpringStep::new(settings.spring_half_life, delta);
        self.shift.advance(Vec3::ZERO, SPRING_LIMITS.0 * rig.length, &step);
        self.twist.advance(Vec3::ZERO, SPRING_LIMITS.1, &step);
        self.pose(rig.pivot, 1.0)
    }

    /// The body's movement on the root, at `influence` of its full size.
    #[inline]
    pub fn pose(&self, pivot: Vec3, influence: f32) -> Pose {
        let rotation = rotation_by((self.tilt + self.twist.value) * influence);
        let offset = (self.shift.value + Vec3::Y * self.rise) * influence;
        Pose { rotation, position: pivot - rotation * pivot + offset }
    }

    pub fn is_finite(&self) -> bool {
        (self.tilt + self.rise + self.shift.value + self.twist.value + self.breath + self.calm)
            .is_finite()
    }
}

impl Plausible for Posture {
    fn is_plausible(&self) -> bool {
        plausible!(
            self.tilt,
            self.rise,
            self.shift,
            self.twist,
            Share(self.breath),
            Share(self.calm)
        )
    }
}
