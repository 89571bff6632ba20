//! A leg that stands under its body: it bends in one plane, on a foot that rolls.
//!
//! Its segments form two rigid groups, which the law of cosines opens and closes. A hind leg's thigh
//! and cannon are one group, so knee and hock bend together. A foreleg's forearm and cannon are one,
//! so it is a strut in stance, and its carpus folds only in the air.

use super::{ChainError, MAX_SEGMENTS, REACHED};
use crate::Pose;
use crate::base::math::{arc, partly, renormalize, rotation_by};
use crate::pose::PoseBuffer;
use crate::rig::{Skeleton, UprightBones};
use arrayvec::ArrayVec;
use glam::{Quat, Vec2, Vec3};

/// Radians. A joint that bends less than this at rest is taken to be straight.
const BENT: f32 = 0.07;
/// A second joint that bends the other way by this much is a hock.
const HOCK: f32 = 0.26;
/// The least that a knee or a hock is left bent, and the most that a knee folds.
const BENDS: (f32, f32) = (0.03, 2.6);
/// A knee that is folded at rest can fold this much more.
const FOLDING: f32 = 0.8;
/// The most that a carpus folds.
const CARPUS_FOLD: f32 = 1.7;
/// A shoulder blade turns by this share of its leg's swing, and at most by this much.
const BLADE_SWING: (f32, f32) = (0.55, 0.42);
/// The most that a heel is lifted to keep its ankle in reach.
const HIGHEST_HEEL: f32 = 1.3;
/// The share of a foot's turn against the body that the whole leg takes.
const LEG_TWIST: f32 = 0.7;

/// How a foot is held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FootRoll {
    /// The foot lying flat, with −Z ahead.
    pub flat: Quat,
    /// Radians that the heel is up by. Below zero, the toe is.
    pub pitch: f32,
    /// 0 on the ground, where the toes lie flat, to 1 in the middle of a swing.
    pub fold: f32,
}

impl FootRoll {
    /// The same in other axes.
    #[inline]
    pub fn turned(self, by: Quat) -> Self {
        Self { flat: by * self.flat, ..self }
    }

    #[inline]
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        let [pitch, fold] =
            Vec2::new(self.pitch, self.fold).lerp(Vec2::new(other.pitch, other.fold), share).into();
        Self { flat: self.flat.lerp(other.flat, share), pitch, fold }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Group {
    Upper,
    Lower,
    /// With the lower group, but for the fold of the carpus.
    Cannon,
}

/// All at rest, in the creature's space.
#[derive(Clone, Debug, PartialEq)]
pub struct UprightLeg {
    /// The bone that it hangs from.
    pub mount: Option<usize>,
    /// The shoulder blade, and where that starts.
    blade: Option<(usize, Vec3)>,
    segments: ArrayVec<(usize, Group), MAX_SEGMENTS>,
    /// The bones from the ankle on that move as the foot does, and the toe.
    foot: Vec<usize>,
    toe_bone: Option<usize>,
    pub hip: Vec3,
    pub ankle: Vec3,
    /// The ends of the sole, and the point that the foot turns about as its heel lifts.
    pub heel: Vec3,
    pub toe: Vec3,
    pub ball: Vec3,
    pub sole_width: f32,
    /// The sum of each group's segments, as a distance down and one forward.
    spans: [Vec2; 3],
    /// 1 for an elbow, which points back, and −1 for a knee.
    bend: f32,
    /// The cosines of its straightest bend, and of its tightest.
    straightest: f32,
    tightest: f32,
    /// The farthest that the ankle gets from the hip.
    pub reach: f32,
}

/// Down and forward, so that a turn about +X multiplies it as a complex number.
#[inline]
fn in_plane(vector: Vec3) -> Vec2 {
    Vec2::new(-vector.y, -vector.z)
}

/// The turn about +X with this cosine and sine.
#[inline]
fn hinge(turn: Vec2) -> Quat {
    let half = Vec2::new(1.0 + turn.x, turn.y).normalize_or(Vec2::Y);
    Quat::from_xyzw(half.y, 0.0, 0.0, half.x)
}

/// The turn that opens `second` against `first` to the angle with this cosine, to one `side`.
#[inline]
fn opening(first: Vec2, second: Vec2, cosine: f32, side: f32) -> Vec2 {
    let now = Vec2::new(first.dot(second), -first.perp_dot(second)).normalize_or(Vec2::X);
    now.rotate(Vec2::new(cosine, side * (1.0 - cosine * cosine).max(0.0).sqrt()))
}

/// The cosine of the angle at which two segments add up to this squared length.
#[inline]
fn cosine_for(first: Vec2, second: Vec2, squared: f32) -> f32 {
    let (a, b) = (first.length_squared(), second.length_squared());
    (squared - a - b) / (2.0 * (a * b).sqrt()).max(1e-20)
}

impl UprightLeg {
    /// `skeleton` is in the creature's space, with the foot's carrier set.
    pub fn new(skeleton: &Skeleton, bones: &UprightBones) -> Result<Self, ChainError> {
        let count = bones.segments.len();
        if !(2..=MAX_SEGMENTS).contains(&count) {
            return Err(ChainError::SegmentCount(count));
        }
        // A peg rolls on its end, as on a ball.
        let [heel, toe] = bones.sole;
        let ankle =
            bones.foot.map_or(heel.midpoint(toe) + Vec3::Y * (0.5 * heel.distance(toe)), |foot| {
                skeleton.at(foot)
            });
        let joints: Vec<Vec3> =
            bones.segments.iter().map(|&it| skeleton.at(it)).chain([ankle]).collect();
        let spans: Vec<Vec2> = joints.windows(2).map(|pair| in_plane(pair[1] - pair[0])).collect();
        let (groups, bend) = group(&spans, bones.knee);
        let sum = |of: Group| {
            spans.iter().zip(&groups).filter(|it| *it.1 == of).map(|it| *it.0).sum::<Vec2>()
        };
        let sums = [Group::Upper, Group::Lower, Group::Cannon].map(sum);
        let (upper, lower) = (sums[0], sums[1] + sums[2]);
        let has_length = |it: &Vec2| it.length() > 1e-3 * (upper + lower).length();
        if let Some(empty) = [upper, lower].iter().position(|it| !has_length(it)) {
            return Err(ChainError::EmptySegment(empty));
        }
        // Opening the groups opens every joint between them, and none may pass straight.
        let between = (1..count)
            .filter(|&at| (groups[at] == Group::Upper) != (groups[at - 1] == Group::Upper));
        let slack =
            between.map(|at| spans[at - 1].angle_to(spans[at]).abs()).fold(f32::MAX, f32::min);
        let at_rest = upper.angle_to(lower).abs();
        let straightest = (at_rest - (slack - BENDS.0).max(0.0)).max(BENDS.0.min(at_rest)).cos();
        let hip = joints[0];
        let squared = upper.length_squared()
            + lower.length_squared()
            + 2.0 * upper.length() * lower.length() * straightest;
        let top = bones.blade.unwrap_or(bones.segments[0]);
        let foot = bones.toe.and_then(|toe| skeleton.chain(bones.foot?, skeleton.carrier(toe)?));
        Ok(Self {
            mount: skeleton.carrier(top),
            blade: bones.blade.map(|blade| (blade, skeleton.at(blade))),
            segments: bones.segments.iter().copied().zip(groups).collect(),
            foot: foot.unwrap_or_else(|| bones.foot.into_iter().collect()),
            toe_bone: bones.toe,
            hip,
            ankle,
            heel,
            toe,
            ball: bones
                .toe
                .map_or(if bones.foot.is_some() { toe } else { ankle }, |toe| skeleton.at(toe)),
            sole_width: bones.sole_width,
            spans: sums,
            bend,
            straightest,
            tightest: (at_rest + FOLDING).clamp(BENDS.1, 3.0).cos(),
            reach: (squared + (ankle.x - hip.x).powi(2)).sqrt(),
        })
    }

    /// The same leg scaled about the origin, and then shifted.
    pub fn placed(mut self, scale: f32, shift: Vec3) -> Self {
        let points =
            [&mut self.hip, &mut self.ankle, &mut self.heel, &mut self.toe, &mut self.ball];
        points
            .into_iter()
            .chain(self.blade.as_mut().map(|blade| &mut blade.1))
            .for_each(|point| *point = *point * scale + shift);
        (self.spans, self.reach, self.sole_width) =
            (self.spans.map(|span| span * scale), self.reach * scale, self.sole_width * scale);
        self
    }

    /// The farthest that a gait may take its toe from its hip.
    pub fn stride_reach(&self) -> f32 {
        /// A foot that stands at rest always has this much room.
        const ROOM: f32 = 1.06;
        (self.reach + self.ankle.y - self.toe.y).max(ROOM * self.hip.distance(self.toe))
    }

    /// The bones that it turns, from the top down.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let segments = self.segments.iter().map(|segment| segment.0);
        self.blade
            .map(|blade| blade.0)
            .into_iter()
            .chain(segments)
            .chain(self.foot.iter().copied())
            .chain(self.toe_bone)
    }

    /// The topmost bone, and where it starts.
    pub fn top(&self) -> (usize, Vec3) {
        self.blade.unwrap_or((self.segments[0].0, self.hip))
    }

    /// From the hip to the tip of the toe, at full stretch.
    pub fn length(&self) -> f32 {
        self.reach + self.ankle.distance(self.toe)
    }

    /// The nearest that the ankle should get to the hip, with the carpus straight.
    pub(crate) fn shortest(&self) -> f32 {
        let (upper, lower) = (self.spans[0].length(), (self.spans[1] + self.spans[2]).length());
        (upper * upper + lower * lower + 2.0 * upper * lower * self.tightest).sqrt()
    }

    pub(crate) fn has_carpus(&self) -> bool {
        self.spans[2] != Vec2::ZERO
    }

    /// How far curling the toes in the air takes their tip from where the flat foot has it.
    #[inline]
    pub(crate) fn toe_shift(&self, pitch: f32, fold: f32) -> Vec3 {
        if self.toe_bone.is_none() || pitch <= 0.0 {
            return Vec3::ZERO;
        }
        partly(rotation_by(Vec3::NEG_X * pitch), fold) * (self.toe - self.ball) + self.ball
            - self.toe
    }

    /// From the toe of the flat foot to its ankle, once the foot is pitched.
    #[inline]
    pub(crate) fn ankle_at(&self, pitch: f32) -> Vec3 {
        let pivot = if pitch > 0.0 { self.ball } else { self.heel };
        pivot - self.toe + rotation_by(Vec3::NEG_X * pitch) * (self.ankle - pivot)
    }

    /// The shoulder blade's turn for an ankle that is `ahead` of its rest place.
    #[inline]
    fn blade_turn(&self, ahead: f32) -> Quat {
        self.blade.map_or(Quat::IDENTITY, |(_, start)| {
            let angle = (BLADE_SWING.0 * ahead / self.reach).clamp(-BLADE_SWING.1, BLADE_SWING.1);
            rotation_by((self.hip - start).cross(Vec3::NEG_Z).normalize_or_zero() * angle)
        })
    }

    /// How far that moves the hip.
    #[inline]
    pub(crate) fn slide(&self, ahead: f32) -> Vec3 {
        self.blade.map_or(Vec3::ZERO, |(_, start)| {
            start + self.blade_turn(ahead) * (self.hip - start) - self.hip
        })
    }

    /// Poses the leg so that the toe of its flat foot would be on `target`. `mount` is the movement
    /// of its top from rest. All is in the creature's space. Returns whether it reached.
    pub fn pose(
        &self,
        target: Vec3,
        roll: &FootRoll,
        mount: &Pose,
        buffer: &mut PoseBuffer,
    ) -> bool {
        let ankle = target + roll.flat * self.ankle_at(roll.pitch);
        let ahead = self.ankle.z - mount.local_point(ankle).z;
        let mut hip = mount.point(self.hip);
        if let Some((blade, start)) = self.blade {
            let turn = mount.rotation * self.blade_turn(ahead);
            buffer.set(blade, turn);
            hip = mount.point(start) + turn * (self.hip - start);
        }
        let pitch = self.pitch_in_reach(roll.flat.conjugate() * (hip - target), roll.pitch);
        let wanted = target + roll.flat * self.ankle_at(pitch) - hip;
        let (turns, folded) = self.fold(wanted.length_squared(), roll.fold);

        let twist = (mount.rotation.conjugate() * roll.flat).normalize();
        let twist = Quat::from_vec4(
            glam::Vec4::new(0.0, twist.y, 0.0, twist.w).normalize_or(glam::Vec4::W),
        );
        let frame = mount.rotation * Quat::IDENTITY.lerp(twist, LEG_TWIST);
        // It swings in its own plane first, so that the knee keeps pointing ahead.
        let (from, to) = (in_plane(folded), in_plane(frame.conjugate() * wanted));
        let frame = frame * hinge(Vec2::new(from.dot(to), from.perp_dot(to)).normalize_or(Vec2::X));
        let aim = if wanted.length_squared() > 0.0 { wanted } else { Vec3::NEG_Y };
        let swing = renormalize(arc(frame * folded, aim) * frame);
        for &(bone, group) in &self.segments {
            buffer.set(bone, swing * turns[group as usize]);
        }
        let pitched = rotation_by(Vec3::NEG_X * pitch);
        self.foot.iter().for_each(|&bone| buffer.set(bone, roll.flat * pitched));
        if let Some(toe) = self.toe_bone {
            buffer.set(
                toe,
                roll.flat * if pitch > 0.0 { partly(pitched, roll.fold) } else { pitched },
            );
        }
        (folded.length() - wanted.length()).abs() <= REACHED * self.length()
    }

    /// The least pitch, from `pitch` up, that has the ankle in reach. `hip` is from the flat toe.
    #[inline]
    pub(crate) fn pitch_in_reach(&self, hip: Vec3, pitch: f32) -> f32 {
        if hip.distance_squared(self.ankle_at(pitch)) <= self.reach * self.reach {
            return pitch;
        }
        let (leg, foot) = (hip + self.toe - self.ball, self.ankle - self.ball);
        let squared = self.reach * self.reach - (leg.x - foot.x).powi(2);
        let (leg, foot) = (in_plane(leg), in_plane(foot));
        let allowed = (-cosine_for(leg, foot, squared)).clamp(-1.0, 1.0).acos();
        (leg.angle_to(foot) - allowed).min(HIGHEST_HEEL).max(pitch)
    }

    /// Each group's turn about +X that makes the leg span this squared length, and the span.
    #[inline]
    fn fold(&self, squared: f32, fold: f32) -> ([Quat; 3], Vec3) {
        let ([upper, lower, cannon], aside) = (self.spans, self.ankle.x - self.hip.x);
        let squared = squared - aside * aside;
        let mut carpus = Vec2::X;
        if fold > 0.0 && cannon != Vec2::ZERO {
            // In the air, the carpus takes up what the elbow would have had to.
            let cosine = cosine_for(upper + lower, cannon, squared).clamp(CARPUS_FOLD.cos(), 1.0);
            let whole = opening(upper + lower, cannon, cosine, -1.0).to_angle().min(0.0);
            carpus = Vec2::from_angle(whole * fold);
        }
        let lower = lower + carpus.rotate(cannon);
        let cosine = cosine_for(upper, lower, squared).max(-1.0).min(self.straightest);
        let knee = opening(upper, lower, cosine, self.bend);
        let span = upper + knee.rotate(lower);
        (
            [Quat::IDENTITY, hinge(knee), hinge(knee.rotate(carpus))],
            Vec3::new(aside, -span.x, -span.y),
        )
    }
}

/// Each segment's group, and the way that the groups bend.
fn group(spans: &[Vec2], knee: Option<Vec3>) -> (ArrayVec<Group, MAX_SEGMENTS>, f32) {
    let count = spans.len();
    let bend = |at: usize| {
        if spans[at - 1].length().min(spans[at].length()) > 0.0 {
            spans[at - 1].angle_to(spans[at])
        } else {
            0.0
        }
    };
    let length = |spans: &[Vec2]| spans.iter().map(|span| span.length()).sum::<f32>();
    let imbalance = |at: &usize| (length(&spans[..*at]) - length(&spans[*at..])).abs();
    let middle = (1..count).min_by(|a, b| imbalance(a).total_cmp(&imbalance(b))).unwrap_or(1);
    let main = (1..count).find(|&at| bend(at).abs() > 2.0 * BENT).unwrap_or(middle);
    let side = match knee {
        Some(knee) => 1f32.copysign(knee.z),
        None if bend(main) > BENT => 1.0,
        None => -1.0,
    };
    let is_long = |at: &usize| length(&spans[*at..]) > 0.15 * length(spans);
    let hock = (main + 1..count).find(|&at| side < 0.0 && bend(at) > HOCK);
    let carpus = (main + 1..count).filter(is_long).find(|_| side > 0.0);
    let group = |at: usize| match (hock, carpus) {
        _ if at < main => Group::Upper,
        (Some(hock), _) if at >= hock => Group::Upper,
        (_, Some(carpus)) if at >= carpus => Group::Cannon,
        _ => Group::Lower,
    };
    ((0..count).map(group).collect(), side)
}
