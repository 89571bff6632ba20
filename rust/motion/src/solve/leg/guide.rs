//! Has an upright leg take a given shape, such as a clip's, and still stand exactly on its foot.
//!
//! The shape is a bend for each joint. It is opened toward the straightest leg, or closed toward the
//! usual fold, by just as much as makes it the right length. All is in the creature's space.

use super::sagittal::in_plane;
use super::segment_groups::SegmentGroup;
use super::upright::{UprightLeg, swing_onto};
use crate::Transform;
use crate::base::math::{cos_sin, lerp, scaled_axis_of};
use crate::rig::{LegBends, MAX_SEGMENTS};
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

struct Tuning {
    /// A shape that is too long is closed toward the usual fold for this fraction of the length wanted.
    closed_length: f32,
    /// The most steps of the search for the right length.
    max_steps: usize,
    /// It ends within this fraction of the leg's reach.
    tolerance: f32,
    /// How high a joint is as it lies on the ground, as a fraction of the leg's reach.
    joint_radius: f32,
    /// How far behind the hip a folded hock lies, in the same unit.
    hock_behind: f32,
    /// How far ahead of the hip the foot of a folded leg with no hock stands, in the same unit.
    foot_ahead: f32,
    /// A foreleg kneels if its cannon is longer than this, in the same unit.
    kneeling_cannon: f32,
    /// How far the foot of a kneeling leg is pitched, in radians.
    kneeling_pitch: f32,
    /// How far a folded hind leg's knee is turned out, in radians.
    folded_twist: f32,
}

const TUNING: Tuning = Tuning {
    closed_length: 0.8,
    max_steps: 12,
    tolerance: 1e-4,
    joint_radius: 0.08,
    hock_behind: 0.05,
    foot_ahead: 0.45,
    kneeling_cannon: 0.27,
    kneeling_pitch: 1.7,
    folded_twist: 0.3,
};

/// What an upright leg is to do, besides standing on its foot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LegGuide {
    pub bends: LegBends,
    /// How far it takes those, from 0 to 1.
    pub weight: f32,
    /// How far it slides up into the body rather than bend, from 0 to 1. That stands in for an elbow
    /// which has no bone, so that the knee stays straight under weight.
    pub brace: f32,
    /// Radians that its foot is turned to the left.
    pub foot_yaw: f32,
}

impl LegGuide {
    /// This at a weight of 0, and `other` at 1.
    #[inline]
    pub fn lerp(&self, other: &Self, blend: f32) -> Self {
        let weight = lerp(self.weight, other.weight, blend);
        let share = if weight > 0.0 { other.weight * blend / weight } else { 0.0 };
        Self {
            bends: self.bends.lerp(&other.bends, share),
            weight,
            brace: lerp(self.brace, other.brace, blend),
            foot_yaw: lerp(self.foot_yaw, other.foot_yaw, blend),
        }
    }
}

/// A leg as a pose has it.
#[derive(Clone, Copy)]
pub(crate) struct LegReading {
    pub bends: LegBends,
    /// Where the top of the leg is, before its shoulder blade has moved it.
    pub hip: Vec3,
    pub ankle: Vec3,
    /// The foot's rotation from rest.
    pub foot: Quat,
}

/// A leg that is folded under a body which lies on the ground.
pub(crate) struct FoldedLeg {
    /// From the ground under the hip to the toe of the flat foot.
    pub toe: Vec3,
    pub pitch: f32,
    pub guide: LegGuide,
}

/// One step of the search for a length.
#[derive(Clone, Copy)]
struct Trial {
    /// From 0 at the given shape to 1 at the usual one.
    weight: f32,
    /// How much too long the leg is.
    error: f32,
}

/// A rotation in the leg's plane, as its cosine and its sine.
#[inline]
pub(super) fn planar(angle: f32) -> Vec2 {
    let quarter = cos_sin(0.25 * angle);
    let half = quarter.rotate(quarter);
    half.rotate(half)
}

/// The same angle from −π to π.
fn wrapped(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

impl UprightLeg {
    /// Whether its one bend points forward. On a foreleg that is the carpus, with no elbow above it.
    pub(crate) fn has_only_a_knee(&self) -> bool {
        self.bend_side < 0.0 && !self.is_strut()
    }

    /// Whether it folds under the chest as a cow's does, when it is a foreleg.
    pub(crate) fn kneels(&self) -> bool {
        self.has_only_a_knee() || self.spans.cannon.length() > TUNING.kneeling_cannon * self.reach
    }

    /// Its first bone below any shoulder blade.
    pub(crate) fn first_segment(&self) -> usize {
        self.segments[0].bone
    }

    /// From the hip to the ankle in the leg's plane, with its segments at these angles.
    #[inline]
    pub(super) fn span_at(&self, angles: &[f32; MAX_SEGMENTS]) -> Vec2 {
        self.segments.iter().zip(angles).map(|(it, &angle)| planar(angle).rotate(it.span)).sum()
    }

    /// The angles of the usual fold to this length.
    #[inline]
    pub(super) fn usual_angles(&self, length: f32, carpus_weight: f32) -> [f32; MAX_SEGMENTS] {
        let folded = self.fold(length * length, carpus_weight);
        let lower = folded.knee.to_angle();
        let cannon = if folded.carpus == Vec2::X { lower } else { lower + folded.carpus.to_angle() };
        let mut angles = [0.0; MAX_SEGMENTS];
        for (angle, segment) in angles.iter_mut().zip(&self.segments) {
            *angle = match segment.group {
                SegmentGroup::Upper => 0.0,
                SegmentGroup::Lower => lower,
                SegmentGroup::Cannon => cannon,
            };
        }
        angles
    }

    /// The nearest angles to these at which it has this length.
    pub(super) fn fit_length(
        &self,
        angles: [f32; MAX_SEGMENTS],
        length: f32,
        carpus_weight: f32,
    ) -> [f32; MAX_SEGMENTS] {
        let aside = self.ankle.x - self.hip.x;
        let wanted = (length * length - aside * aside).max(0.0).sqrt();
        let mut near = Trial { weight: 0.0, error: self.span_at(&angles).length() - wanted };
        let other = if near.error < 0.0 {
            self.usual_angles(self.reach, 0.0)
        } else {
            self.usual_angles(TUNING.closed_length * length, carpus_weight)
        };
        let mut far = Trial { weight: 1.0, error: self.span_at(&other).length() - wanted };
        if near.error * far.error >= 0.0 {
            return if near.error.abs() < far.error.abs() { angles } else { other };
        }
        // False position. Halving the error of an end that stays keeps it from stalling.
        let mut between = angles;
        for _ in 0..TUNING.max_steps {
            let weight = lerp(near.weight, far.weight, near.error / (near.error - far.error));
            between = std::array::from_fn(|it| lerp(angles[it], other[it], weight));
            let error = self.span_at(&between).length() - wanted;
            if error.abs() < TUNING.tolerance * self.reach {
                break;
            }
            near = if error * far.error < 0.0 { far } else { Trial { error: 0.5 * near.error, ..near } };
            far = Trial { weight, error };
        }
        between
    }

    /// Reads its shape from a pose. `movement` gives what takes a bone from rest to that pose.
    pub(crate) fn read(&self, movement: impl Fn(usize) -> Transform) -> LegReading {
        let mount = self.mount.map_or(Transform::IDENTITY, &movement);
        let first = movement(self.first_segment()).rotation;
        let mut bends = LegBends::default();
        for (angle, segment) in bends.segments.iter_mut().zip(&self.segments).skip(1) {
            let at_rest = Vec3::new(0.0, -segment.span.x, -segment.span.y);
            let posed = first.conjugate() * (movement(segment.bone).rotation * at_rest);
            *angle = segment.span.angle_to(in_plane(posed));
        }
        if let Some(blade) = &self.blade {
            bends.blade = scaled_axis_of(mount.rotation.conjugate() * movement(blade.bone).rotation);
        }
        let foot = self.foot_bones.first().map(|&foot| movement(foot));
        let last = movement(self.segments[self.segments.len() - 1].bone);
        let foot_rotation = foot.map_or(Quat::IDENTITY, |foot| foot.rotation);

        let span = self.span_in_space(self.span_at(&bends.segments));
        let untwisted = swing_onto(span, first * span, mount.rotation, mount.rotation);
        let twist = scaled_axis_of(untwisted.conjugate() * first);
        bends.twist = twist.dot(span.normalize_or_zero());
        LegReading {
            bends,
            hip: mount.point(self.hip),
            ankle: foot.unwrap_or(last).point(self.ankle),
            foot: foot_rotation,
        }
    }

    /// How it lies with its hip at this height. `is_fore` says that it is the foreleg of a quadruped.
    pub(crate) fn folded(&self, hip_height: f32, is_fore: bool) -> FoldedLeg {
        let radius = TUNING.joint_radius * self.reach;
        let ankle_height = self.ankle.y - self.toe.y;
        let [upper, middle, end] = self.sections();
        // In the leg's plane, X is down and Y is ahead.
        let down_to = |span: Vec2, drop: f32, side: f32| {
            let drop = drop.clamp(-span.length(), span.length());
            Vec2::new(drop, side * (span.length_squared() - drop * drop).max(0.0).sqrt())
        };
        let to_ground = hip_height - radius;
        let mut pitch = 0.0;
        let mut twist = 0.0;
        let wanted = if self.is_strut() {
            [down_to(upper, hip_height - ankle_height, 1.0), middle, end]
        } else if is_fore && self.has_only_a_knee() {
            pitch = TUNING.kneeling_pitch;
            let knee = down_to(upper, to_ground, 1.0);
            let back = down_to(middle, to_ground - knee.x, -1.0);
            [knee, back, down_to(end, 0.0, -1.0)]
        } else if is_fore && self.kneels() {
            pitch = TUNING.kneeling_pitch;
            let elbow = down_to(upper, to_ground - radius, -1.0);
            let forearm = down_to(middle, to_ground - elbow.x, 1.0);
            [elbow, forearm, down_to(end, to_ground - elbow.x - forearm.x, -1.0)]
        } else if self.bend_side > 0.0 {
            let elbow = down_to(upper, to_ground, -1.0);
            let forearm = down_to(middle, to_ground - elbow.x, 1.0);
            let drop = hip_height - ankle_height - elbow.x - forearm.x;
            [elbow, forearm, down_to(end, drop, 1.0)]
        } else {
            twist = TUNING.folded_twist * self.hip.x.signum();
            let hock = if end == Vec2::ZERO {
                Vec2::new(hip_height - ankle_height, TUNING.foot_ahead * self.reach)
            } else {
                Vec2::new(to_ground, -TUNING.hock_behind * self.reach)
            };
            let knee = knee_between(upper.length(), middle.length(), hock);
            [knee, hock - knee, down_to(end, radius - ankle_height, 1.0)]
        };

        let rests = [upper, middle, end];
        let turn_of = |section: usize| rests[section].angle_to(wanted[section]);
        let bend_of = |section: usize| {
            let joint = |spans: &[Vec2; 3]| spans[section - 1].angle_to(spans[section]);
            if rests[section] == Vec2::ZERO { 0.0 } else { joint(&wanted) - joint(&rests) }
        };
        let section_angles = [0.0, bend_of(1), bend_of(1) + bend_of(2)];
        let mut bends = LegBends { twist, ..LegBends::default() };
        for (index, angle) in bends.segments.iter_mut().enumerate().take(self.segments.len()) {
            *angle = section_angles[self.section_of(index)];
        }
        let span = planar(wrapped(turn_of(0))).rotate(self.span_at(&bends.segments));
        let ankle = self.span_in_space(span) + Vec3::Y * hip_height;
        let mut toe = ankle - self.ankle_at(pitch);
        if pitch == 0.0 {
            toe.y = toe.y.max(0.0);
        }
        FoldedLeg { toe, pitch, guide: LegGuide { bends, weight: 1.0, ..LegGuide::default() } }
    }

    /// 0 for a segment above the knee or the elbow, 2 for one below the hock or the carpus, and else 1.
    fn section_of(&self, segment: usize) -> usize {
        let changes = self.segments[..=segment].windows(2).filter(|it| it[0].group != it[1].group);
        changes.count()
    }

    /// The span of each of those sections at rest.
    fn sections(&self) -> [Vec2; 3] {
        let mut spans = [Vec2::ZERO; 3];
        for (index, segment) in self.segments.iter().enumerate() {
            spans[self.section_of(index)] += segment.span;
        }
        spans
    }
}

/// Where a knee that points forward is, between a hip at the origin and `end`.
fn knee_between(upper: f32, lower: f32, end: Vec2) -> Vec2 {
    let (direction, distance) = end.normalize_and_length();
    let along = (distance * distance + upper * upper - lower * lower) / (2.0 * distance.max(1e-9));
    let along = along.clamp(-upper, upper);
    direction * along + direction.perp() * (upper * upper - along * along).sqrt()
}
