//! The solver's answers for one build of creature, recorded once and looked up four legs at a time.
//!
//! A solved leg is a shape that depends only on the distance to the target, swung about the hip.
//! The shapes are tabulated by running the solver. The swing is worked out in vector lanes.

use super::solve::{POLE_AGREES, POLE_CLEAR};
use super::{LegChain, LegGoal};
use crate::lanes::Vec3x4;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};
use std::f32::consts::PI;

/// Intervals in a table. Blending across one moves the tip by under 1e-4 L.
const INTERVALS: usize = 160;

/// A leg, and where it is on its creature.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MountedLeg {
    /// The leg.
    pub chain: LegChain,
    /// Each segment's rest transform in its parent's space, hip first, as the chain was given them.
    pub bones: Vec<Affine3A>,
    /// From the space of the hip bone's parent to the creature's. Its scale must be uniform.
    pub mount: Affine3A,
    /// The knee hint and the swing limit. The target and the softness are not used.
    pub goal: LegGoal,
}

/// Takes a segment from its rest place in the creature's space to its solved one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SegmentPose {
    pub rotation: Quat,
    pub offset: Vec3A,
}

impl MountedLeg {
    /// A leg with no hint or limit.
    pub fn new(chain: LegChain, bones: Vec<Affine3A>, mount: Affine3A) -> Self {
        Self { chain, bones, mount, goal: LegGoal::new(Vec3::ZERO) }
    }

    /// Solves exactly, for a target in the creature's space.
    fn solve(&self, target: Vec3, mut posed: impl FnMut(SegmentPose)) {
        let target = self.mount.inverse().transform_point3(target);
        let solution = self.chain.solve(&LegGoal { target, softness: 0.0, ..self.goal });
        let (mut rest, mut solved) = (self.mount, self.mount);
        for (bone, &rotation) in self.bones.iter().zip(solution.rotations()) {
            let (scale, _, position) = bone.to_scale_rotation_translation();
            rest *= *bone;
            solved *= Affine3A::from_scale_rotation_translation(scale, rotation, position);
            let (_, rotation, offset) = (solved * rest.inverse()).to_scale_rotation_translation();
            posed(SegmentPose { rotation: rotation.normalize(), offset: offset.into() });
        }
    }

    fn direction(&self, in_parent: Vec3) -> Vec3 {
        self.mount.transform_vector3(in_parent).normalize()
    }

    /// The nearest and the farthest that the tip can be from the hip, in the creature's space.
    fn reach(&self) -> (f32, f32) {
        let (scale, (nearest, farthest)) = (self.mount.x_axis.length(), self.chain.reach());
        (nearest.max(0.01 * farthest) * scale, farthest * scale)
    }
}

/// What the swing needs to know of four legs, in the creature's space.
#[derive(Clone, Debug)]
struct Quad {
    hip: Vec3x4,
    direction: Vec3x4,
    knee: Vec3x4,
    pole: Vec3x4,
    reach: Vec4,
    /// Row `i` of a table spans `reach − i² ÷ density`, which spaces the knee's angles evenly.
    density: Vec4,
}

impl Quad {
    fn new(legs: &[MountedLeg]) -> Self {
        let leg = |lane: usize| &legs[lane.min(legs.len() - 1)];
        let vectors = |of: fn(&MountedLeg) -> Vec3| Vec3x4::from_fn(|lane| of(leg(lane)));
        let reaches = [0, 1, 2, 3].map(|lane| leg(lane).reach());
        let density =
            |(near, far): (f32, f32)| (INTERVALS * INTERVALS) as f32 / (far - near).max(1e-6 * far);
        Self {
            hip: vectors(|leg| leg.mount.transform_point3(leg.chain.hip)),
            direction: vectors(|leg| leg.direction(leg.chain.direction)),
            knee: vectors(|leg| leg.direction(leg.chain.pole_and_knee(leg.goal.knee).1)),
            pole: vectors(|leg| leg.direction(leg.chain.pole_and_knee(leg.goal.knee).0)),
            reach: reaches.map(|reach| reach.1).into(),
            density: reaches.map(density).into(),
        }
    }

    /// The turn about the hip from the rest direction to the unit vector `direction`. As in the
    /// solver, the knee is carried by the shortest turn and then rolled toward its pole.
    #[inline]
    fn swing(&self, direction: Vec3x4) -> [Quat; 4] {
        let w = Vec4::ONE + self.direction.dot(direction);
        let opposite = w.cmplt(Vec4::splat(1e-4));
        let hinge = self.direction.cross(self.knee);
        let axis = Vec3x4::select(opposite, hinge, self.direction.cross(direction));
        let scale = (axis.dot(axis) + w * w).sqrt().recip();
        let (axis, w) = (axis * scale, w * scale);
        let carried = self.knee.turned(axis, w);

        let across = self.pole.reject_from(direction);
        let clearance = across.length();
        let wanted = across * clearance.max(Vec4::splat(1e-6)).recip();
        let agreement = wanted.dot(carried);
        let trust =
            smoothstep(0.0, POLE_CLEAR, clearance) * smoothstep(-1.0, POLE_AGREES, agreement);
        let cosine = Vec4::ONE + (agreement - 1.0) * trust;
        let sine = carried.cross(wanted).dot(direction) * trust;
        let half_cosine = cosine + (cosine * cosine + sine * sine).sqrt() + 1e-12;
        let scale = (half_cosine * half_cosine + sine * sine).sqrt().recip();
        let (roll, roll_w) = (direction * (sine * scale), half_cosine * scale);
        (axis * roll_w + roll * w + roll.cross(axis)).quaternions(roll_w * w - roll.dot(axis))
    }
}

#[inline]
fn smoothstep(from: f32, to: f32, value: Vec4) -> Vec4 {
    let t = ((value - from) * (to - from).recip()).max(Vec4::ZERO).min(Vec4::ONE);
    t * t * (3.0 - 2.0 * t)
}

#[derive(Clone, Debug)]
struct Table {
    leg: MountedLeg,
    hip: Vec3A,
    /// A row for each span, with a pose for each segment, from the hip and before the swing.
    /// A leg with a swing limit is no mere shape, so it has no rows and is solved every time.
    rows: Vec<SegmentPose>,
}

impl Table {
    fn new(leg: &MountedLeg, quad: &Quad, lane: usize) -> Self {
        let (hip, direction) = (quad.hip.lane(lane), quad.direction.lane(lane));
        let unswing = quad.swing(quad.direction)[lane].conjugate();
        let mut rows: Vec<SegmentPose> = Vec::new();
        for row in (0..=INTERVALS).filter(|_| leg.goal.max_swing >= PI) {
            let span = quad.reach[lane] - (row * row) as f32 / quad.density[lane];
            leg.solve(hip + direction * span, |pose| {
                let rotation = unswing * pose.rotation;
                let before = rows.len().checked_sub(leg.bones.len()).map(|index| rows[index]);
                let is_flipped = before.is_some_and(|before| before.rotation.dot(rotation) < 0.0);
                rows.push(SegmentPose {
                    rotation: if is_flipped { -rotation } else { rotation },
                    offset: unswing * (pose.offset - Vec3A::from(hip)),
                });
            });
        }
        Self { leg: leg.clone(), hip: hip.into(), rows }
    }
}

/// Poses all the legs of one build of creature.
#[derive(Clone, Debug)]
pub(crate) struct LegTables {
    quads: Vec<Quad>,
    tables: Vec<Table>,
}

impl LegTables {
    pub fn new(legs: &[MountedLeg]) -> Self {
        let quads: Vec<_> = legs.chunks(4).map(Quad::new).collect();
        let table = |(index, leg)| Table::new(leg, &quads[index / 4_usize], index % 4);
        Self { tables: legs.iter().enumerate().map(table).collect(), quads }
    }

    pub fn segment_count(&self) -> usize {
        self.tables.iter().map(|table| table.leg.bones.len()).sum()
    }

    /// Reports every segment in order, given the tips' targets in the creature's space, in fours.
    #[inline]
    pub fn solve(&self, targets: impl Iterator<Item = Vec3x4>, mut posed: impl FnMut(SegmentPose)) {
        for ((quad, tables), targets) in self.quads.iter().zip(self.tables.chunks(4)).zip(targets) {
            let offset = targets - quad.hip;
            let distance = offset.length();
            let usable = distance.cmpgt(quad.reach * 1e-6);
            let swings =
                quad.swing(Vec3x4::select(usable, offset * distance.recip(), quad.direction));
            let slack = ((quad.reach - distance) * quad.density)
                .max(Vec4::ZERO)
                .min(Vec4::splat((INTERVALS * INTERVALS) as f32));
            let roots = slack.sqrt();
            for (lane, table) in tables.iter().enumerate() {
                if table.rows.is_empty() {
                    table.leg.solve(targets.lane(lane), &mut posed);
                    continue;
                }
                let row = (roots.as_ref()[lane] as u32).min(INTERVALS as u32 - 1);
                // Blending by span, and not by its root, keeps the tip on the target.
                let share = (slack.as_ref()[lane] - (row * row) as f32) / (2 * row + 1) as f32;
                let count = table.leg.bones.len();
                let (low, high) = table.rows[row as usize * count..].split_at(count);
                let (swing, matrix) = (swings[lane], Mat3A::from_quat(swings[lane]));
                for (low, high) in low.iter().zip(high) {
                    let rotation = low.rotation + (high.rotation - low.rotation) * share;
                    posed(SegmentPose {
                        rotation: swing * rotation,
                        offset: table.hip
                            + matrix * (low.offset + (high.offset - low.offset) * share),
                    });
                }
            }
        }
    }
}
