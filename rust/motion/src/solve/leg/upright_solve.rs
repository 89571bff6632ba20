//! Poses an [`UprightLeg`] on its foot. All is in the creature's space, and angles are in radians.

use super::foot_roll::FootRoll;
use super::guide::LegGuide;
use super::sagittal::{bend_cosine, hinge, in_plane, rotation_to_bend};
use super::segment_groups::PerGroup;
use super::swing::REACHED;
use super::upright::{ShoulderBlade, UprightLeg};
use crate::Transform;
use crate::base::math::{arc, lerp, renormalize, rotation_by, scale_rotation};
use arrayvec::ArrayVec;
use glam::{Quat, Vec2, Vec3, Vec4};

struct Tuning {
    /// The most that a carpus folds.
    max_carpus_fold: f32,
    /// The fraction of a foot's yaw against the body that the whole leg takes.
    leg_twist: f32,
    /// The fraction of its swing that a strut rotates by. It slides for the rest, so that a foot which
    /// is part of it stays nearer to flat.
    strut_swing: f32,
    /// The farthest that a braced leg slides into the body, as a fraction of its reach.
    max_brace_slide: f32,
}

const TUNING: Tuning =
    Tuning { max_carpus_fold: 1.7, leg_twist: 0.7, strut_swing: 0.75, max_brace_slide: 0.16 };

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

/// A leg that has been folded to a length, before it is swung about its hip.
struct FoldedGroups {
    /// The lower group's rotation from rest against the upper, in the leg's plane.
    knee: Vec2,
    /// The same for the cannon against the lower group.
    carpus: Vec2,
    /// From the hip to the ankle.
    span: Vec3,
}

impl UprightLeg {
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
            if guide.freedom > 0.0 {
                on_mount = on_mount.lerp(guide.bends.blade, guide.freedom);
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
        // A leg that has let go of its foot does not reach for it.
        let pitch = lerp(pitch, roll.pitch, guide.freedom);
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
