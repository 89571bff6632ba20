//! A leg that stands under its body: it bends in one plane, on a foot that rolls.
//!
//! Its segments form two rigid groups (`segment_groups`), which the law of cosines opens and closes. The
//! folded leg is then swung onto the ankle. A shoulder blade follows the leg's swing, and the heel lifts
//! if the ankle would be out of reach. A leg of one segment is a *strut*. It cannot fold, so it slides up
//! into the body, as animators have it do. All is in the creature's space, and angles are in radians.

use super::chain::ChainError;
use super::foot_roll::FootRoll;
use super::guide::LegGuide;
use super::sagittal::{bend_cosine, hinge, in_plane, rotation_to_bend};
use super::segment_groups::{Grouping, PerGroup, SegmentGroup};
use super::swing::REACHED;
use crate::Transform;
use crate::base::math::{arc, cos_sin, lerp, renormalize, rotation_by, scale_rotation};
use crate::rig::{MAX_SEGMENTS, Skeleton, UprightBones};
use arrayvec::ArrayVec;
use glam::{Quat, Vec2, Vec3, Vec4};

struct Tuning {
    /// The least that a knee or a hock is left bent.
    min_bend: f32,
    /// How far any knee can fold.
    knee_fold: f32,
    /// How much further than at rest a knee can fold, if that is more.
    extra_knee_fold: f32,
    /// The limit on that.
    max_knee_fold: f32,
    /// The most that a carpus folds.
    max_carpus_fold: f32,
    /// The fraction of its leg's swing that a shoulder blade rotates by.
    blade_swing: f32,
    /// The most that it does.
    max_blade_swing: f32,
    /// The most that a heel is lifted to keep its ankle in reach.
    max_heel_lift: f32,
    /// The fraction of a foot's yaw against the body that the whole leg takes.
    leg_twist: f32,
    /// A gait may always take the toe this many times as far from the hip as it is at rest.
    min_stride_reach: f32,
    /// The shortest and the longest that a strut seems, against its length at rest.
    min_strut_length: f32,
    max_strut_length: f32,
    /// The fraction of its swing that a strut rotates by. It slides for the rest, so that a foot which
    /// is part of it stays nearer to flat.
    strut_swing: f32,
    /// The farthest that a braced leg slides into the body, as a fraction of its reach.
    max_brace_slide: f32,
}

const TUNING: Tuning = Tuning {
    min_bend: 0.03,
    knee_fold: 2.6,
    extra_knee_fold: 0.8,
    max_knee_fold: 3.0,
    max_carpus_fold: 1.7,
    blade_swing: 0.55,
    max_blade_swing: 0.42,
    max_heel_lift: 1.3,
    leg_twist: 0.7,
    min_stride_reach: 1.06,
    min_strut_length: 0.5,
    max_strut_length: 1.06,
    strut_swing: 0.75,
    max_brace_slide: 0.16,
};

/// A segment that is shorter than this fraction of its leg has no length.
const MIN_SEGMENT_LENGTH: f32 = 1e-3;

/// The most bones that a leg rotates: its blade, its segments, its foot and its toe.
pub(super) const MAX_UPRIGHT_BONES: usize = 16;

/// A solved leg.
pub(super) struct UprightSolution {
    /// Each bone's rotation from rest in the creature's axes, in the order of [`UprightLeg::bones`].
    pub rotations: ArrayVec<Quat, MAX_UPRIGHT_BONES>,
    /// How far the top of a strut or of a braced leg is moved.
    pub slide: Option<Vec3>,
    pub reached: bool,
}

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

/// A leg that has been folded to a length, before it is swung about its hip.
struct FoldedGroups {
    /// The lower group's rotation from rest against the upper, in the leg's plane.
    knee: Vec2,
    /// The same for the cannon against the lower group.
    carpus: Vec2,
    /// From the hip to the ankle.
    span: Vec3,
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
    straightest_cosine: f32,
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

    /// Solves the leg so that the toe of its flat foot would be on `target`. `mount` is the movement
    /// of its top from rest.
    pub(super) fn solve(
        &self,
        target: Vec3,
        roll: &FootRoll,
        guide: &LegGuide,
        mount: &Transform,
    ) -> UprightSolution {
        let heading = roll.flat;
        let roll = &FootRoll { flat: heading * rotation_by(Vec3::Y * guide.foot_yaw), ..*roll };
        let mut rotations = ArrayVec::new();
        let mut hip = mount.point(self.hip);
        if let Some(ShoulderBlade { pivot, .. }) = self.blade {
            let ankle = target + roll.flat * self.ankle_at(roll.pitch);
            let ahead = self.ankle.z - mount.local_point(ankle).z;
            let mut on_mount = self.blade_rotation(pivot, ahead);
            if guide.weight > 0.0 {
                on_mount = self.guided_blade(pivot, on_mount, guide, mount.local_point(ankle));
            }
            let rotation = mount.rotation * on_mount;
            rotations.push(rotation);
            hip = mount.point(pivot) + rotation * (self.hip - pivot);
        }

        let pitch = self.pitch_in_reach(
            roll.flat.conjugate() * (hip - target),
            roll.pitch,
            self.guided_reach(guide),
        );
        let mut wanted_span = target + roll.flat * self.ankle_at(pitch) - hip;
        let mut slide = None;
        let length = if self.is_strut() {
            let span = wanted_span.clamp_length_max(self.reach);
            let (rotation, offset) = self.place_strut(span, mount.rotation, roll.flat);
            rotations.push(rotation);
            slide = Some(offset);
            span.length()
        } else {
            if guide.brace > 0.0 {
                let offset = self.brace_slide(wanted_span, guide);
                wanted_span -= offset;
                slide = Some(offset);
            }
            let span = if guide.weight > 0.0 {
                self.follow_guide(wanted_span, roll.fold, guide, mount.rotation, &mut rotations)
            } else {
                self.bend_onto(wanted_span, roll.fold, mount.rotation, heading, &mut rotations)
            };
            span.length()
        };

        let pitched = rotation_by(Vec3::NEG_X * pitch);
        // A guide has a say in the foot only while that is in the air.
        let loose = guide.weight * roll.fold;
        let mut foot = roll.flat * pitched;
        if loose > 0.0 {
            foot *= Quat::IDENTITY.lerp(guide.bends.foot, loose);
        }
        for _ in &self.foot_bones {
            rotations.push(foot);
        }
        if self.toe_bone.is_some() {
            // The toes stay flat under a lifted heel, until the foot is in the air.
            let toe = if pitch > 0.0 { scale_rotation(pitched, roll.fold) } else { pitched };
            let toe = roll.flat * toe;
            rotations.push(if loose > 0.0 { toe.lerp(foot * guide.bends.toe, loose) } else { toe });
        }
        let error = (length - wanted_span.length()).abs();
        UprightSolution { rotations, slide, reached: error <= REACHED * self.length() }
    }

    /// Folds the leg in the usual way and swings it onto `wanted_span`. Adds each segment's rotation, and
    /// returns the span before that swing. `mount` is the rotation of its top, and `foot` that of its foot.
    #[inline]
    pub(super) fn bend_onto(
        &self,
        wanted_span: Vec3,
        carpus_weight: f32,
        mount: Quat,
        foot: Quat,
        rotations: &mut impl Extend<Quat>,
    ) -> Vec3 {
        let FoldedGroups { knee, carpus, span } =
            self.fold(wanted_span.length_squared(), carpus_weight);
        let swing = swing_onto(span, wanted_span, mount, foot);
        let cannon = swing * hinge(knee.rotate(carpus));
        let groups = PerGroup { upper: swing, lower: swing * hinge(knee), cannon };
        rotations.extend(self.segments.iter().map(|segment| groups.get(segment.group)));
        span
    }

    /// A span from the hip to the ankle in the leg's plane, with the ankle's offset to the side added.
    #[inline]
    pub(super) fn span_in_space(&self, span: Vec2) -> Vec3 {
        Vec3::new(self.ankle.x - self.hip.x, -span.x, -span.y)
    }

    /// How far a braced leg's top slides, so that it need not bend more than at rest or than its guide.
    fn brace_slide(&self, wanted_span: Vec3, guide: &LegGuide) -> Vec3 {
        let (direction, length) = wanted_span.normalize_and_length();
        let guided = self.span_with(&guide.bends.segments).length();
        let excess = lerp(self.hip.distance(self.ankle), guided, guide.weight) - length;
        direction * (-guide.brace * excess.clamp(0.0, TUNING.max_brace_slide * self.reach))
    }

    /// A guide's rotation of the shoulder blade, or as much of it as keeps `ankle` in reach. The gait
    /// has planned for the `usual` one. All is on the mount at rest.
    fn guided_blade(&self, pivot: Vec3, usual: Quat, guide: &LegGuide, ankle: Vec3) -> Quat {
        let guided = usual.lerp(guide.bends.blade, guide.weight);
        let distance = |blade: Quat| (pivot + blade * (self.hip - pivot)).distance(ankle);
        let excess = distance(guided) - self.guided_reach(guide);
        if excess <= 0.0 {
            return guided;
        }
        let gain = (distance(guided) - distance(usual)).max(0.0);
        guided.lerp(usual, (excess / gain.max(1e-9)).min(1.0).min(gain / excess))
    }

    /// The rotation of a strut and the slide of its top that put its ankle at `span` from the hip.
    /// `mount` is the rotation of what carries it, and `flat` is that of the flat foot.
    fn place_strut(&self, span: Vec3, mount: Quat, flat: Quat) -> (Quat, Vec3) {
        let at_rest = self.ankle - self.hip;
        // It is aimed as if it were at full length, or a lifted foot would swing far too much.
        let wanted = mount.conjugate() * span;
        let aim = wanted.with_y(wanted.y.min(at_rest.y));
        let swing = scale_rotation(arc(at_rest, aim), TUNING.strut_swing);
        let rotation = renormalize(mount * swing);
        let mut slide = span - rotation * at_rest;
        if self.foot_bones.is_empty() {
            // Its sole tilts with it, and must stand on the lower end.
            let up = flat * Vec3::Y;
            let depth = |end: Vec3| -(rotation * (end - self.ankle)).dot(up);
            slide += up * (depth(self.heel).max(depth(self.toe)) - (self.ankle.y - self.toe.y));
        }
        (rotation, slide)
    }

    /// The shoulder blade's rotation about `pivot`, for an ankle that is `ahead` of its rest position.
    #[inline]
    fn blade_rotation(&self, pivot: Vec3, ahead: f32) -> Quat {
        let angle = (TUNING.blade_swing * ahead / self.reach)
            .clamp(-TUNING.max_blade_swing, TUNING.max_blade_swing);
        rotation_by((self.hip - pivot).cross(Vec3::NEG_Z).normalize_or_zero() * angle)
    }

    /// Folds the leg to span this squared length, as nearly as it can. The carpus takes part by the
    /// weight `carpus_weight`.
    #[inline]
    fn fold(&self, length_squared: f32, carpus_weight: f32) -> FoldedGroups {
        let PerGroup { upper, lower, cannon } = self.spans;
        let aside = self.ankle.x - self.hip.x;
        let planar_squared = length_squared - aside * aside;
        let mut carpus = Vec2::X;
        if carpus_weight > 0.0 && cannon != Vec2::ZERO {
            // In the air, the carpus takes up what the elbow would have had to.
            let cosine = bend_cosine(upper + lower, cannon, planar_squared)
                .clamp(TUNING.max_carpus_fold.cos(), 1.0);
            let full_angle =
                rotation_to_bend(upper + lower, cannon, cosine, -1.0).to_angle().min(0.0);
            carpus = Vec2::from_angle(full_angle * carpus_weight);
        }
        let lower = lower + carpus.rotate(cannon);
        let cosine =
            bend_cosine(upper, lower, planar_squared).max(-1.0).min(self.straightest_cosine);
        let knee = rotation_to_bend(upper, lower, cosine, self.bend_side);
        let span = upper + knee.rotate(lower);
        FoldedGroups { knee, carpus, span: self.span_in_space(span) }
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

/// The rotation of a folded leg about its hip that takes its `span` onto the `wanted` one. `mount` is
/// the rotation of the leg's top, and `foot` is that of the flat foot.
#[inline]
fn swing_onto(span: Vec3, wanted: Vec3, mount: Quat, foot: Quat) -> Quat {
    let foot_on_mount = (mount.conjugate() * foot).normalize();
    let foot_yaw = Vec4::new(0.0, foot_on_mount.y, 0.0, foot_on_mount.w).normalize_or(Vec4::W);
    let twisted = mount * Quat::IDENTITY.lerp(Quat::from_vec4(foot_yaw), TUNING.leg_twist);
    // It swings in its own plane first, so that the knee keeps pointing ahead.
    let from = in_plane(span);
    let to = in_plane(twisted.conjugate() * wanted);
    let swung = twisted * hinge(Vec2::new(from.dot(to), from.perp_dot(to)).normalize_or(Vec2::X));
    let aim = if wanted.length_squared() > 0.0 { wanted } else { Vec3::NEG_Y };
    renormalize(arc(swung * span, aim) * swung)
}
