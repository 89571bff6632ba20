//! Folds an upright leg under a body that lies on the ground, in the way that its joints allow.
//!
//! All is in the creature's space. In the leg's plane, X is down and Y is ahead.

use super::flesh::LegFlesh;
use super::guide::LegGuide;
use super::sagittal::in_plane;
use super::upright::UprightLeg;
use crate::base::math::lerp;
use crate::rig::LegBends;
use glam::{Quat, Vec2, Vec3};

struct Tuning {
    /// The least height of a joint as it lies on the ground, as a fraction of the leg's reach.
    min_joint_radius: f32,
    /// The greatest.
    max_joint_radius: f32,
    /// How far behind the hip a folded hock lies, in the same unit.
    hock_behind: f32,
    /// How far ahead of the hip the foot of a folded leg with no hock stands, in the same unit.
    foot_ahead: f32,
    /// A foreleg kneels if its cannon is longer than this, in the same unit.
    kneeling_cannon: f32,
    /// A foot that reaches farther ahead of its ankle than this stays flat, in the same unit.
    max_kneeling_foot: f32,
    /// How far the foot of a kneeling leg is pitched, in radians.
    kneeling_pitch: f32,
    /// How deep flesh is pressed into the ground, as a fraction of the leg's reach.
    squash: f32,
    /// How often the joints are raised to bring the skin out of the ground.
    raising_passes: usize,
    /// How far a folded hind leg's knee is turned out, in radians.
    folded_twist: f32,
    /// How often the range of a foreleg's fold is halved.
    bisections: usize,
}

const TUNING: Tuning = Tuning {
    min_joint_radius: 0.08,
    max_joint_radius: 0.17,
    hock_behind: 0.05,
    foot_ahead: 0.45,
    kneeling_cannon: 0.27,
    max_kneeling_foot: 0.2,
    kneeling_pitch: 1.9,
    squash: 0.02,
    raising_passes: 4,
    folded_twist: 0.3,
    bisections: 12,
};

/// What a leg is to be folded for.
pub(crate) struct FoldRequest<'a> {
    /// The height of its hip now.
    pub hip_height: f32,
    /// The same once the body lies, or now if that is lower.
    pub lying_height: f32,
    /// The rotation of the trunk.
    pub mount: Quat,
    /// Whether it is the foreleg of a quadruped.
    pub is_fore: bool,
    /// The radius of its skin at the knee.
    pub radius: f32,
    pub flesh: &'a LegFlesh,
    /// How far the body is on its way down, from 0 to 1.
    pub progress: f32,
}

/// A leg that is folded under a body which lies on the ground.
pub(crate) struct FoldedLeg {
    /// From the ground under the hip to the toe of the flat foot.
    pub toe: Vec3,
    pub pitch: f32,
    /// How far its skin is still under the ground, beyond what flesh gives.
    pub depth: f32,
    pub guide: LegGuide,
}

impl UprightLeg {
    /// Whether its one bend points forward. On a foreleg that is the carpus, with no elbow above it.
    pub(crate) fn has_only_a_knee(&self) -> bool {
        self.bend_side < 0.0 && !self.is_strut()
    }

    /// Whether it folds under the chest as a cow's does, when it is a foreleg.
    pub(crate) fn kneels(&self) -> bool {
        let has_hoof = self.ankle.z - self.toe.z < TUNING.max_kneeling_foot * self.reach;
        let has_cannon = self.spans.cannon.length() > TUNING.kneeling_cannon * self.reach;
        has_hoof && (self.has_only_a_knee() || has_cannon)
    }

    /// How it lies, or how it is on its way there.
    pub(crate) fn folded(&self, request: &FoldRequest) -> FoldedLeg {
        let FoldRequest { lying_height: hip_height, mount, is_fore, radius, .. } = *request;
        let radius = radius
            .max(TUNING.min_joint_radius * self.reach)
            .min(TUNING.max_joint_radius * self.reach);
        let ankle_height = self.ankle.y - self.toe.y;
        let [upper, middle, end] = self.sections();
        let to_ground = hip_height - radius;
        let mut pitch = 0.0;
        let mut twist = 0.0;
        let wanted = if self.is_strut() {
            [down_to(upper, hip_height - ankle_height, 1.0), middle, end]
        } else if is_fore && self.has_only_a_knee() && self.kneels() {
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
            let mut knee = knee_between(upper.length(), middle.length(), hock);
            let mut shin = hock - knee;
            if knee.x > to_ground - radius {
                knee = down_to(upper, to_ground - radius, 1.0);
                shin = down_to(middle, hock.x - knee.x, 1f32.copysign(hock.y - knee.y));
            }
            [knee, shin, down_to(end, radius - ankle_height, 1.0)]
        };

        let rests = [upper, middle, end];
        let (wanted, depth) = if self.is_strut() {
            (wanted, 0.0)
        } else {
            self.out_of_ground(wanted, pitch, request)
        };
        let angle_of = |section: usize| {
            if rests[section] == Vec2::ZERO {
                0.0
            } else {
                rests[section].angle_to(wanted[section])
            }
        };
        let mut angles = [0, 1, 2].map(angle_of);
        if is_fore {
            let fraction = self.folding_fraction(&angles, pitch, radius, request);
            angles = angles.map(|angle| angle * fraction);
        }
        let mut bends = LegBends::default();
        for (index, rotation) in bends.segments.iter_mut().enumerate().take(self.segments.len()) {
            let section = self.section_of(index);
            let turn = Quat::from_rotation_y(-twist) * Quat::from_rotation_x(angles[section]);
            *rotation = (mount.conjugate() * turn).normalize();
        }
        let ankle = mount * self.span_with(&bends.segments) + Vec3::Y * hip_height;
        let mut toe = ankle - self.ankle_at(pitch);
        if pitch == 0.0 {
            toe.y = toe.y.max(0.0);
        }
        FoldedLeg {
            toe,
            pitch,
            depth,
            guide: LegGuide { bends, weight: 1.0, ..LegGuide::default() },
        }
    }

    /// The `spans` of its sections, with each joint raised until the skin about it is out of the ground.
    /// Also returns how deep that still is. The hip stays where it is, and a flat foot on the ground.
    fn out_of_ground(
        &self,
        mut spans: [Vec2; 3],
        pitch: f32,
        request: &FoldRequest,
    ) -> ([Vec2; 3], f32) {
        let FoldRequest { lying_height, flesh, .. } = *request;
        let rests = self.sections();
        let count = rests.iter().filter(|&&rest| rest != Vec2::ZERO).count();
        let squash = TUNING.squash * self.reach;
        // Those of the hip, and of the lower end of each section.
        let mut heights = [lying_height; 4];
        for section in 0..count {
            heights[section + 1] = heights[section] - spans[section].x;
        }
        let is_flat = pitch == 0.0;
        let under_ankle =
            if is_flat { self.ankle.y - self.toe.y } else { flesh.foot.lowest(-pitch).x - squash };
        heights[count] = heights[count].max(under_ankle);
        let last_free_joint = if is_flat { count - 1 } else { count };
        let mut depth = 0.0;
        for pass in (0..=TUNING.raising_passes).rev() {
            depth = 0f32;
            let mut top = lying_height;
            for section in 0..count {
                let span =
                    down_to(rests[section], top - heights[section + 1], spans[section].y.signum());
                let lowest = flesh.sections[section].lowest(rests[section].angle_to(span));
                let excess = (lowest.x - top - squash).max(0.0);
                let is_at_end = lowest.dot(span) > 0.5 * span.length_squared();
                let joint = (section + usize::from(is_at_end)).clamp(1, last_free_joint.max(1));
                if pass > 0 {
                    heights[joint] =
                        (heights[joint] + excess).min(lying_height.max(heights[joint]));
                }
                depth = depth.max(excess);
                spans[section] = span;
                top -= span.x;
            }
        }
        (spans, depth)
    }

    /// How far a foreleg has to have turned its sections by these `angles`, to be out of the ground.
    fn folding_fraction(
        &self,
        angles: &[f32; 3],
        pitch: f32,
        radius: f32,
        request: &FoldRequest,
    ) -> f32 {
        let sections = self.sections();
        let under_ankle = request.flesh.foot.lowest(-pitch * request.progress).x;
        let depth = |fraction: f32| {
            let drop = |section: usize| {
                Vec2::from_angle(angles[section] * fraction).rotate(sections[section]).x
            };
            let ankle_height = lerp(self.ankle.y - self.toe.y, radius, fraction).max(under_ankle);
            let carpus = drop(0) + drop(1);
            (carpus + drop(2) + ankle_height).max(carpus + radius * fraction)
        };
        let mut low = request.progress;
        let mut high = 1.0;
        for _ in 0..TUNING.bisections {
            let middle = low.midpoint(high);
            if depth(middle) > request.hip_height { low = middle } else { high = middle }
        }
        low
    }

    /// 0 for a segment above the knee or the elbow, 2 for one below the hock or the carpus, and else 1.
    pub(super) fn section_of(&self, segment: usize) -> usize {
        let changes = self.segments[..=segment].windows(2).filter(|it| it[0].group != it[1].group);
        changes.count()
    }

    /// The span of each of those sections at rest.
    pub(super) fn sections(&self) -> [Vec2; 3] {
        let mut spans = [Vec2::ZERO; 3];
        for (index, segment) in self.segments.iter().enumerate() {
            spans[self.section_of(index)] += in_plane(segment.span);
        }
        spans
    }
}

/// A span of the same length that goes down by `drop`, or as far as it can. It points ahead for a `side`
/// of 1, and back for −1.
fn down_to(span: Vec2, drop: f32, side: f32) -> Vec2 {
    let drop = drop.clamp(-span.length(), span.length());
    Vec2::new(drop, side * (span.length_squared() - drop * drop).max(0.0).sqrt())
}

/// Where a knee that points forward is, between a hip at the origin and `end`.
fn knee_between(upper: f32, lower: f32, end: Vec2) -> Vec2 {
    let (direction, distance) = end.normalize_and_length();
    let along = (distance * distance + upper * upper - lower * lower) / (2.0 * distance.max(1e-9));
    let along = along.clamp(-upper, upper);
    direction * along + direction.perp() * (upper * upper - along * along).sqrt()
}
