//! Has an upright leg take a given shape, such as a clip's, and still stand exactly on its foot.
//!
//! The shape is a rotation for each segment. It is opened toward the straightest leg, or closed toward the
//! usual fold, by just as much as makes it the right length. All is in the creature's space.

use super::upright::UprightLeg;
use crate::Transform;
use crate::base::math::{arc, lerp};
use crate::rig::{LegBends, MAX_SEGMENTS};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3, Vec3A};

type PerSegment<T> = ArrayVec<T, MAX_SEGMENTS>;

struct Tuning {
    /// A shape that is too long is closed toward the usual fold for this fraction of the length wanted.
    closed_length: f32,
    /// The most steps of the search for the right length.
    max_steps: usize,
    /// It ends within this fraction of the leg's reach.
    tolerance: f32,
}

const TUNING: Tuning = Tuning { closed_length: 0.8, max_steps: 12, tolerance: 3e-4 };

/// What an upright leg is to do, besides standing on its foot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LegGuide {
    pub bends: LegBends,
    /// How far it takes those, from 0 to 1.
    pub weight: f32,
    /// How far it slides up into the body rather than bend, from 0 to 1. That stands in for an elbow
    /// which has no bone, so that the knee stays straight under weight.
    pub brace: f32,
    /// How far it takes those bends as they are, wherever that leaves its foot, from 0 to 1. A leg that is
    /// folded flat has its ankle too near its hip to be aimed.
    pub freedom: f32,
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
            freedom: lerp(self.freedom, other.freedom, blend),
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

/// One step of the search for a length.
#[derive(Clone, Copy)]
struct Trial {
    /// From 0 at the given shape to 1 at the usual one.
    weight: f32,
    /// How much too long the leg is.
    error: f32,
}

impl UprightLeg {
    /// Its first bone below any shoulder blade.
    pub(crate) fn first_segment(&self) -> usize {
        self.segments[0].bone
    }

    /// From the hip to the ankle, with its segments rotated from rest.
    #[inline]
    pub(super) fn span_with(&self, rotations: &[Quat]) -> Vec3 {
        self.segments
            .iter()
            .zip(rotations)
            .map(|(segment, rotation)| *rotation * segment.span)
            .sum()
    }

    /// The farthest that its ankle gets from its hip under a guide, which may straighten every joint.
    #[inline]
    pub(super) fn guided_reach(&self, guide: &LegGuide) -> f32 {
        if guide.weight <= 0.0 || self.is_strut() {
            return self.reach;
        }
        let straight: f32 = self.segments.iter().map(|segment| segment.span.length()).sum();
        lerp(self.reach, straight, guide.weight)
    }

    /// As [`Self::bend_onto`], in the shape of a guide.
    pub(super) fn follow_guide(
        &self,
        wanted_span: Vec3,
        carpus_weight: f32,
        guide: &LegGuide,
        mount: Quat,
        rotations: &mut impl Extend<Quat>,
    ) -> Vec3 {
        let (direction, length) = wanted_span.normalize_and_length();
        let direction = if length > 0.0 { direction } else { Vec3::NEG_Y };
        let usual_for = |length: f32, carpus_weight: f32| {
            let mut usual = PerSegment::new();
            self.bend_onto(direction * length, carpus_weight, mount, mount, &mut usual);
            usual
        };
        let own = &guide.bends.segments[..self.segments.len()];
        let aim = arc(mount * self.span_with(own), direction) * mount;
        let mut shape: PerSegment<Quat> = own.iter().map(|&rotation| aim * rotation).collect();
        if guide.weight < 1.0 {
            for (rotation, usual) in shape.iter_mut().zip(usual_for(length, carpus_weight)) {
                *rotation = usual.lerp(*rotation, guide.weight);
            }
        }

        let spans = self.spans_with(&shape);
        let is_short = spans.iter().sum::<Vec3A>().length() < length;
        let other = if is_short {
            // The shape of a clip may be opened farther than the usual one.
            let longest = self.spans_with(&usual_for(self.reach, 0.0));
            let straightened = |span: &Vec3A| {
                span.lerp(Vec3A::from(direction * span.length()), guide.weight).normalize_or_zero()
                    * span.length()
            };
            longest.iter().map(straightened).collect()
        } else {
            self.spans_with(&usual_for(TUNING.closed_length * length, carpus_weight))
        };
        let fitted = self.fit_length(&spans, &other, length);
        let span = Vec3::from(fitted.iter().sum::<Vec3A>());
        let swing = arc(span, direction);
        let turned = shape.iter().zip(spans.iter().zip(&fitted));
        let aimed =
            turned.map(|(&rotation, (&from, &to))| swing * arc(from.into(), to.into()) * rotation);
        if guide.freedom > 0.0 {
            rotations
                .extend(aimed.zip(own).map(|(aimed, &own)| aimed.lerp(mount * own, guide.freedom)));
        } else {
            rotations.extend(aimed);
        }
        span
    }

    /// Each segment from its start to its end, once it has been rotated from rest.
    #[inline]
    fn spans_with(&self, rotations: &[Quat]) -> PerSegment<Vec3A> {
        self.segments
            .iter()
            .zip(rotations)
            .map(|(it, rotation)| *rotation * Vec3A::from(it.span))
            .collect()
    }

    /// The segments on the way from `spans` to `other`, where they add up to this length.
    #[inline]
    fn fit_length(&self, spans: &[Vec3A], other: &[Vec3A], length: f32) -> PerSegment<Vec3A> {
        let error_of = |spans: &[Vec3A]| spans.iter().sum::<Vec3A>().length() - length;
        let mut near = Trial { weight: 0.0, error: error_of(spans) };
        let mut far = Trial { weight: 1.0, error: error_of(other) };
        if near.error * far.error >= 0.0 {
            return if near.error.abs() < far.error.abs() { spans } else { other }
                .iter()
                .copied()
                .collect();
        }
        // False position. Halving the error of an end that stays keeps it from stalling.
        let mut between = PerSegment::new();
        for _ in 0..TUNING.max_steps {
            let weight = lerp(near.weight, far.weight, near.error / (near.error - far.error));
            let turned = |(from, to): (&Vec3A, &Vec3A)| {
                let chord = from.lerp(*to, weight);
                chord * (from.length_squared() / chord.length_squared().max(1e-20)).sqrt()
            };
            between = spans.iter().zip(other).map(turned).collect();
            let error = error_of(&between);
            if error.abs() < TUNING.tolerance * self.reach {
                break;
            }
            near = if error * far.error < 0.0 {
                far
            } else {
                Trial { error: 0.5 * near.error, ..near }
            };
            far = Trial { weight, error };
        }
        between
    }

    /// Reads its shape from a pose. `movement` gives what takes a bone from rest to that pose.
    pub(crate) fn read(&self, movement: impl Fn(usize) -> Transform) -> LegReading {
        let mount = self.mount.map_or(Transform::IDENTITY, &movement);
        let on_mount =
            |bone: usize| (mount.rotation.conjugate() * movement(bone).rotation).normalize();
        let mut bends = LegBends::default();
        for (rotation, segment) in bends.segments.iter_mut().zip(&self.segments) {
            *rotation = on_mount(segment.bone);
        }
        let mut hip = self.hip;
        if let Some(blade) = &self.blade {
            bends.blade = on_mount(blade.bone);
            hip = blade.pivot + bends.blade * (self.hip - blade.pivot);
        }
        let foot = self.foot_bones.first().map_or(Quat::IDENTITY, |&foot| movement(foot).rotation);
        if let Some(toe) = self.toe_bone {
            bends.toe = (foot.conjugate() * movement(toe).rotation).normalize();
        }
        // A clip may stretch a leg, or leave a loose foot behind. Only a strut can do the like here.
        let ankle = if self.is_strut() {
            movement(self.first_segment()).point(self.ankle)
        } else {
            mount.point(hip + self.span_with(&bends.segments))
        };
        LegReading { bends, hip: mount.point(self.hip), ankle, foot }
    }
}
