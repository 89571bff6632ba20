//! A leg that stands under its body: it bends in one plane, on a foot that rolls.
//!
//! Its segments form two rigid groups (`segment_groups`), which the law of cosines opens and closes. The
//! folded leg is then swung onto the ankle. A shoulder blade follows the leg's swing, and the heel lifts
//! if the ankle would be out of reach. A leg of one segment is a *strut*. It cannot fold, so it slides up
//! into the body, as animators have it do. All is in the creature's space, and angles are in radians.
//! This file measures the leg, and `upright_solve` poses it.

use super::chain::ChainError;
use super::sagittal::{bend_cosine, in_plane};
use super::segment_groups::{Grouping, PerGroup, SegmentGroup};
use crate::base::math::{cos_sin, rotation_by, scale_rotation};
use crate::rig::{MAX_SEGMENTS, Skeleton, UprightBones};
use arrayvec::ArrayVec;
use glam::{Quat, Vec2, Vec3};

struct Tuning {
    /// The least that a knee or a hock is left bent.
    min_bend: f32,
    /// How far any knee can fold.
    knee_fold: f32,
    /// How much further than at rest a knee can fold, if that is more.
    extra_knee_fold: f32,
    /// The limit on that.
    max_knee_fold: f32,
    /// The fraction of its leg's swing that a shoulder blade rotates by.
    blade_swing: f32,
    /// The most that it does.
    max_blade_swing: f32,
    /// The most that a heel is lifted to keep its ankle in reach.
    max_heel_lift: f32,
    /// A gait may always take the toe this many times as far from the hip as it is at rest.
    min_stride_reach: f32,
    /// The shortest and the longest that a strut seems, against its length at rest.
    min_strut_length: f32,
    max_strut_length: f32,
}

const TUNING: Tuning = Tuning {
    min_bend: 0.03,
    knee_fold: 2.6,
    extra_knee_fold: 0.8,
    max_knee_fold: 3.0,
    blade_swing: 0.55,
    max_blade_swing: 0.42,
    max_heel_lift: 1.3,
    min_stride_reach: 1.06,
    min_strut_length: 0.5,
    max_strut_length: 1.06,
};

/// A segment that is shorter than this fraction of its leg has no length.
const MIN_SEGMENT_LENGTH: f32 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ShoulderBlade {
    pub bone: usize,
    /// Where it starts.
    pub pivot: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct UprightSegment {
    pub bone: usize,
    pub group: SegmentGroup,
    /// From its start to its end.
    pub span: Vec3,
}

/// An upright leg at rest, in the creature's space.
#[derive(Clone, Debug, PartialEq)]
pub struct UprightLeg {
    /// The bone that it hangs from.
    pub mount: Option<usize>,
    pub(super) blade: Option<ShoulderBlade>,
    pub(super) segments: ArrayVec<UprightSegment, MAX_SEGMENTS>,
    /// The bones from the ankle on that move as the foot does.
    pub(super) foot_bones: Vec<usize>,
    pub(super) toe_bone: Option<usize>,
    /// Where the first segment starts.
    pub hip: Vec3,
    /// Where the last segment ends.
    pub ankle: Vec3,
    /// The rear end of the sole.
    pub heel: Vec3,
    /// The front end of the sole.
    pub toe: Vec3,
    /// The point that the foot rotates about as its heel lifts.
    pub ball: Vec3,
    /// From one side of the sole to the other.
    pub sole_width: f32,
    /// The sum of each group's segments, in the leg's plane.
    pub(super) spans: PerGroup<Vec2>,
    /// 1 for an elbow, which points back, and −1 for a knee.
    pub(super) bend_side: f32,
    /// The cosine of its straightest bend.
    pub(super) straightest_cosine: f32,
    /// The cosine of its tightest bend.
    tightest_cosine: f32,
    /// The farthest that the ankle gets from the hip.
    pub reach: f32,
}

impl UprightLeg {
    /// `skeleton` is in the creature's space, with the foot's carrier set.
    pub fn new(skeleton: &Skeleton, bones: &UprightBones) -> Result<Self, ChainError> {
        if bones.segments.is_empty() {
            return Err(ChainError::SegmentCount(0));
        }
        let [heel, toe] = bones.sole;
        let ankle = match bones.foot {
            Some(foot) => skeleton.at(foot),
            // A peg rolls on its end, as on a ball.
            None => {
                let shin = skeleton.at(bones.segments[bones.segments.len() - 1]);
                let radius = 0.5 * heel.distance(toe).min((shin.y - toe.y).abs());
                heel.midpoint(toe) + Vec3::Y * radius
            }
        };
        let ball = match (bones.toe, bones.foot) {
            (Some(toe_bone), _) => skeleton.at(toe_bone),
            (None, Some(_)) => toe,
            (None, None) => ankle,
        };
        let bending = bending_segments(skeleton, &bones.segments, ankle);
        let count = bending.len();
        let blade = bones.blade.filter(|_| count > 1);
        let mut joints: Vec<Vec3> = bending.iter().map(|&bone| skeleton.at(bone)).collect();
        joints.push(ankle);
        let hip = joints[0];
        let segment_spans: Vec<Vec2> =
            joints.windows(2).map(|pair| in_plane(pair[1] - pair[0])).collect();

        let Grouping { groups, bend_side } = Grouping::new(&segment_spans, bones.knee);
        let is_strut = count == 1;
        let spans = PerGroup::from_fn(|group| {
            let members = (0..count).filter(|&index| groups[index] == group);
            members.map(|index| segment_spans[index]).sum::<Vec2>()
        });
        let upper = spans.upper;
        let lower = spans.lower + spans.cannon;
        let has_length = |span: &Vec2| span.length() > 1e-3 * (upper + lower).length();
        if let Some(empty) = [upper, lower].iter().take(count).position(|span| !has_length(span)) {
            return Err(ChainError::EmptySegment(empty));
        }

        // Opening the groups opens every joint between them, and none may pass straight.
        let rest_bend = if is_strut { 0.0 } else { upper.angle_to(lower).abs() };
        let max_opening = (least_hinge_bend(&segment_spans, &groups) - TUNING.min_bend).max(0.0);
        let straightest_cosine =
            (rest_bend - max_opening).max(TUNING.min_bend.min(rest_bend)).cos();
        let tightest_bend =
            (rest_bend + TUNING.extra_knee_fold).clamp(TUNING.knee_fold, TUNING.max_knee_fold);
        let planar_reach_squared = upper.length_squared()
            + lower.length_squared()
            + 2.0 * upper.length() * lower.length() * straightest_cosine;
        let reach = (planar_reach_squared + (ankle.x - hip.x).powi(2)).sqrt();
        let segment = |index: usize| UprightSegment {
            bone: bending[index],
            group: groups[index],
            span: joints[index + 1] - joints[index],
        };
        Ok(Self {
            mount: skeleton.carrier(blade.unwrap_or(bones.segments[0])),
            blade: blade.map(|bone| ShoulderBlade { bone, pivot: skeleton.at(bone) }),
            segments: (0..count).map(segment).collect(),
            foot_bones: foot_bones(skeleton, bones),
            toe_bone: bones.toe,
            hip,
            ankle,
            heel,
            toe,
            ball,
            sole_width: bones.sole_width,
            spans,
            bend_side,
            straightest_cosine,
            tightest_cosine: tightest_bend.cos(),
            reach: if is_strut { TUNING.max_strut_length * reach } else { reach },
        })
    }

    /// The same leg scaled about the origin, and then shifted.
    pub fn placed(mut self, scale: f32, shift: Vec3) -> Self {
        for point in [&mut self.hip, &mut self.ankle, &mut self.heel, &mut self.toe, &mut self.ball]
        {
            *point = *point * scale + shift;
        }
        if let Some(blade) = &mut self.blade {
            blade.pivot = blade.pivot * scale + shift;
        }
        for segment in &mut self.segments {
            segment.span *= scale;
        }
        self.spans = PerGroup::from_fn(|group| self.spans.get(group) * scale);
        self.reach *= scale;
        self.sole_width *= scale;
        self
    }

    /// The farthest that a gait may take its toe from its hip.
    pub fn stride_reach(&self) -> f32 {
        let at_full_stretch = self.reach + self.ankle.y - self.toe.y;
        at_full_stretch.max(TUNING.min_stride_reach * self.hip.distance(self.toe))
    }

    /// The bones that it rotates, from the top down.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let blade = self.blade.map(|blade| blade.bone);
        let segments = self.segments.iter().map(|segment| segment.bone);
        let foot = self.foot_bones.iter().copied();
        blade.into_iter().chain(segments).chain(foot).chain(self.toe_bone)
    }

    /// From the hip to the tip of the toe, at full stretch.
    pub fn length(&self) -> f32 {
        self.reach + self.ankle.distance(self.toe)
    }

    /// From the heel to the tip of the toe.
    #[inline]
    pub(crate) fn sole_length(&self) -> f32 {
        self.heel.distance(self.toe)
    }

    /// The nearest that the ankle should get to the hip, with the carpus straight.
    pub(crate) fn min_reach(&self) -> f32 {
        if self.is_strut() {
            return TUNING.min_strut_length * self.reach;
        }
        let upper = self.spans.upper.length();
        let lower = (self.spans.lower + self.spans.cannon).length();
        (upper * upper + lower * lower + 2.0 * upper * lower * self.tightest_cosine).sqrt()
    }

    pub fn is_strut(&self) -> bool {
        self.segments.len() == 1
    }

    pub(crate) fn has_carpus(&self) -> bool {
        self.spans.cannon != Vec2::ZERO
    }

    /// How far curling the toes in the air takes their tip from where the flat foot has it.
    #[inline]
    pub(crate) fn toe_shift(&self, pitch: f32, fold: f32) -> Vec3 {
        if self.toe_bone.is_none() || pitch <= 0.0 {
            return Vec3::ZERO;
        }
        let curl = scale_rotation(rotation_by(Vec3::NEG_X * pitch), fold);
        curl * (self.toe - self.ball) + self.ball - self.toe
    }

    /// From the toe of the flat foot to its ankle, once the foot is pitched.
    #[inline]
    pub(crate) fn ankle_at(&self, pitch: f32) -> Vec3 {
        let pivot = if pitch > 0.0 { self.ball } else { self.heel };
        // This runs dozens of times in a tick, and a rotation in a plane is cheaper than a quaternion's.
        let half = cos_sin(0.5 * pitch);
        let arm = self.ankle - pivot;
        let pitched = half.rotate(half).rotate(Vec2::new(arm.z, arm.y));
        pivot - self.toe + Vec3::new(arm.x, pitched.y, pitched.x)
    }

    /// How far the shoulder blade moves the hip, for an ankle that is `ahead` of its rest position.
    #[inline]
    pub(crate) fn hip_slide(&self, ahead: f32) -> Vec3 {
        let Some(ShoulderBlade { pivot, .. }) = self.blade else { return Vec3::ZERO };
        pivot + self.blade_rotation(pivot, ahead) * (self.hip - pivot) - self.hip
    }

    /// The least pitch, from `pitch` up, that has the ankle within `reach`. `to_hip` is from the flat toe, in
    /// the flat foot's axes.
    #[inline]
    pub(crate) fn pitch_in_reach(&self, to_hip: Vec3, pitch: f32, reach: f32) -> f32 {
        if to_hip.distance_squared(self.ankle_at(pitch)) <= reach * reach {
            return pitch;
        }
        let ball_to_hip = to_hip + self.toe - self.ball;
        let ball_to_ankle = self.ankle - self.ball;
        let reach_squared = reach * reach - (ball_to_hip.x - ball_to_ankle.x).powi(2);
        let leg = in_plane(ball_to_hip);
        let foot = in_plane(ball_to_ankle);
        let max_angle = (-bend_cosine(leg, foot, reach_squared)).clamp(-1.0, 1.0).acos();
        (leg.angle_to(foot) - max_angle).min(TUNING.max_heel_lift).max(pitch)
    }

    /// The shoulder blade's rotation about `pivot`, for an ankle that is `ahead` of its rest position.
    #[inline]
    pub(super) fn blade_rotation(&self, pivot: Vec3, ahead: f32) -> Quat {
        let angle = (TUNING.blade_swing * ahead / self.reach)
            .clamp(-TUNING.max_blade_swing, TUNING.max_blade_swing);
        rotation_by((self.hip - pivot).cross(Vec3::NEG_Z).normalize_or_zero() * angle)
    }
}

/// The segments that bend. Any with no length is carried by the one above, and so are the straightest
/// of a leg that has too many, which are its twist bones.
fn bending_segments(skeleton: &Skeleton, segments: &[usize], ankle: Vec3) -> Vec<usize> {
    let mut kept = segments.to_vec();
    let min_length = MIN_SEGMENT_LENGTH * skeleton.at(kept[0]).distance(ankle);
    kept.dedup_by(|below, above| skeleton.at(*below).distance(skeleton.at(*above)) < min_length);
    while kept.len() > MAX_SEGMENTS {
        let joints: Vec<Vec3> = kept.iter().map(|&bone| skeleton.at(bone)).chain([ankle]).collect();
        let straightness = |index: usize| {
            let direction = |to: usize| (joints[to] - joints[to - 1]).normalize_or_zero();
            direction(index).dot(direction(index + 1))
        };
        let straightest =
            (1..kept.len()).max_by(|&a, &b| straightness(a).total_cmp(&straightness(b)));
        kept.remove(straightest.unwrap_or(1));
    }
    kept
}

/// The least bend at rest among the joints that have the upper group on just one side.
fn least_hinge_bend(spans: &[Vec2], groups: &[SegmentGroup]) -> f32 {
    let is_upper = |segment: usize| groups[segment] == SegmentGroup::Upper;
    let hinges = (1..spans.len()).filter(|&joint| is_upper(joint) != is_upper(joint - 1));
    hinges.map(|joint| spans[joint - 1].angle_to(spans[joint]).abs()).fold(f32::MAX, f32::min)
}

/// The bones from the foot down to the toe's carrier, or else the foot alone.
fn foot_bones(skeleton: &Skeleton, bones: &UprightBones) -> Vec<usize> {
    let Some(foot) = bones.foot else { return Vec::new() };
    let toe_carrier = bones.toe.and_then(|toe| skeleton.carrier(toe));
    toe_carrier.and_then(|carrier| skeleton.chain(foot, carrier)).unwrap_or_else(|| vec![foot])
}
