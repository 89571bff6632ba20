//! The solver's answers for one build of creature, recorded once and looked up four legs at a time.
//!
//! A solved leg is a shape that depends only on the distance to the target, swung about the hip.
//! The shapes are tabulated by running the solver. The swing is computed in vector lanes, in the
//! creature's space.

use super::chain::LegChain;
use super::sole::Sole;
use super::solver::{LegShape, LegSolver};
use super::swing::{LegGoal, POLE};
use crate::Transform;
use crate::base::lanes::Vec3x4;
use crate::base::math::orientation_of;
use crate::rig::Skeleton;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};
use std::f32::consts::PI;

/// A table has one more row than this.
const INTERVALS: usize = 256;
/// The most that a segment may rotate between rows that are blended, in radians. The blend cuts the
/// corner by an eighth of the square of this, in L.
const MAX_BLEND_ANGLE: f32 = 0.025;
/// A table covers no span shorter than this fraction of the reach.
const MIN_SPAN: f32 = 0.01;

/// A leg, and where it is on its creature.
#[derive(Clone, Debug)]
pub struct MountedLeg {
    /// The leg.
    pub chain: LegChain,
    /// Each segment's rest transform in its parent's space, hip first, as the chain was given them.
    pub bones: Vec<Affine3A>,
    /// From the space of the hip bone's parent to the creature's. Its scale must be uniform.
    pub mount: Affine3A,
    /// The knee hint, the swing limit and the softness. Its target is not used.
    pub goal: LegGoal,
    /// Present if the last segment stands flat.
    pub sole: Option<Sole>,
    /// For a mesh that is not in the rest pose: from each segment's place in it to its rest place,
    /// in the creature's space.
    pub skinned: Vec<Transform>,
}

/// Takes a segment from its place in the mesh, in the creature's space, to its solved one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SegmentPose {
    pub rotation: Quat,
    pub offset: Vec3A,
}

impl MountedLeg {
    /// A leg with no hint or limit.
    pub fn new(chain: LegChain, bones: Vec<Affine3A>, mount: Affine3A) -> Self {
        Self {
            chain,
            bones,
            mount,
            goal: LegGoal::new(Vec3::ZERO),
            sole: None,
            skinned: Vec::new(),
        }
    }

    /// A rig's leg, unless it is upright. `into_creature` must have a uniform scale.
    pub fn of(solver: &LegSolver, skeleton: &Skeleton, into_creature: &Affine3A) -> Option<Self> {
        let LegShape::Sprawling(leg) = &solver.shape else { return None };
        Some(Self {
            chain: leg.chain.clone(),
            bones: leg.bones.iter().map(|&bone| skeleton.local_affine(bone)).collect(),
            mount: *into_creature * skeleton.affine(solver.mount),
            goal: leg.goal,
            sole: leg.sole.as_deref().cloned(),
            skinned: Vec::new(),
        })
    }

    /// Takes a direction to the creature's space.
    fn direction(&self, in_parent: Vec3) -> Vec3 {
        self.mount.transform_vector3(in_parent).normalize()
    }

    /// The nearest and the farthest that the tip can be from the hip, in the creature's space.
    fn reach(&self) -> (f32, f32) {
        let scale = self.mount.x_axis.length();
        let (nearest, farthest) = self.chain.reach();
        (nearest.max(MIN_SPAN * farthest) * scale, farthest * scale)
    }

    /// The direction that the knee keeps to, in the creature's space.
    fn pole(&self) -> Vec3 {
        let (pole, _) = self.chain.pole_and_knee(self.goal.knee);
        self.direction(pole)
    }

    /// The knee's direction at rest, in the creature's space.
    fn rest_knee(&self) -> Vec3 {
        let (_, knee) = self.chain.pole_and_knee(self.goal.knee);
        self.direction(knee)
    }
}

/// What the swing needs to know of four legs, in the creature's space.
#[derive(Clone, Debug)]
struct LegQuad {
    hip: Vec3x4,
    direction: Vec3x4,
    knee: Vec3x4,
    pole: Vec3x4,
    reach: Vec4,
    /// Row `i` of a table spans `reach − i² ÷ density`, which spaces the knee's angles evenly.
    density: Vec4,
}

impl LegQuad {
    /// With fewer than four legs, the last fills the other lanes.
    fn new(legs: &[MountedLeg]) -> Self {
        let leg = |lane: usize| &legs[lane.min(legs.len() - 1)];
        let vectors = |of: fn(&MountedLeg) -> Vec3| Vec3x4::from_fn(|lane| of(leg(lane)));
        let reaches = [0, 1, 2, 3].map(|lane| leg(lane).reach());
        let density =
            |(near, far): (f32, f32)| (INTERVALS * INTERVALS) as f32 / (far - near).max(1e-6 * far);
        Self {
            hip: vectors(|leg| leg.mount.transform_point3(leg.chain.hip)),
            direction: vectors(|leg| leg.direction(leg.chain.direction)),
            knee: vectors(MountedLeg::rest_knee),
            pole: vectors(MountedLeg::pole),
            reach: reaches.map(|(_, farthest)| farthest).into(),
            density: reaches.map(density).into(),
        }
    }

    /// The rotation about the hip from the rest direction to the unit vector `direction`. As in the
    /// solver, the knee is carried by the shortest rotation and then rolled toward its pole.
    #[inline]
    fn swing(&self, direction: Vec3x4) -> [Quat; 4] {
        // The shortest rotation, as the quaternion (axis, w).
        let w = Vec4::ONE + self.direction.dot(direction);
        let is_opposite = w.cmplt(Vec4::splat(1e-4));
        let hinge = self.direction.cross(self.knee);
        let axis = Vec3x4::select(is_opposite, hinge, self.direction.cross(direction));
        let scale = (axis.dot(axis) + w * w).sqrt().recip();
        let axis = axis * scale;
        let w = w * scale;
        let carried = self.knee.turned(axis, w);

        // The roll about `direction`, as the quaternion (roll, roll_w).
        let across = self.pole.reject_from(direction);
        let clearance = across.length();
        let wanted = across * clearance.max(Vec4::splat(1e-6)).recip();
        let agreement = wanted.dot(carried);
        let pole_weight = smoothstep(0.0, POLE.full_weight_sine, clearance)
            * smoothstep(-1.0, POLE.full_weight_cosine, agreement);
        let cosine = Vec4::ONE + (agreement - 1.0) * pole_weight;
        let sine = carried.cross(wanted).dot(direction) * pole_weight;
        let half_cosine = cosine + (cosine * cosine + sine * sine).sqrt() + 1e-12;
        let scale = (half_cosine * half_cosine + sine * sine).sqrt().recip();
        let roll = direction * (sine * scale);
        let roll_w = half_cosine * scale;

        // Their product.
        (axis * roll_w + roll * w + roll.cross(axis)).quaternions(roll_w * w - roll.dot(axis))
    }
}

#[inline]
fn smoothstep(from: f32, to: f32, value: Vec4) -> Vec4 {
    let t = ((value - from) * (to - from).recip()).max(Vec4::ZERO).min(Vec4::ONE);
    t * t * (3.0 - 2.0 * t)
}

/// A segment at rest, in the creature's space.
#[derive(Clone, Copy, Debug)]
struct SegmentRest {
    orientation: Quat,
    start: Vec3A,
}

/// The shapes of one leg.
#[derive(Clone, Debug)]
struct LegTable {
    hip: Vec3A,
    /// A row for each span, with a pose for each segment, from the hip and before the swing.
    rows: Vec<SegmentPose>,
    /// Whether each row can be blended with the next. None can if the leg has a swing limit or a
    /// sole, which make it more than a shape. Such targets are solved one by one.
    can_blend: [bool; INTERVALS],
    leg: MountedLeg,
    /// From the creature's space to that of the hip bone's parent.
    into_parent: Affine3A,
    /// The orientation of the hip bone's parent.
    mount_orientation: Quat,
    rest: Vec<SegmentRest>,
}

impl LegTable {
    /// `leg` is in this `lane` of `quad`.
    fn new(leg: &MountedLeg, quad: &LegQuad, lane: usize) -> Self {
        let mut rest = Vec::new();
        let mut bone_pose = leg.mount;
        for bone in &leg.bones {
            bone_pose *= *bone;
            let orientation = orientation_of(&bone_pose.matrix3);
            rest.push(SegmentRest { orientation, start: bone_pose.translation });
        }
        let mut table = Self {
            hip: quad.hip.lane(lane).into(),
            rows: Vec::new(),
            can_blend: [false; INTERVALS],
            leg: leg.clone(),
            into_parent: leg.mount.inverse(),
            mount_orientation: orientation_of(&leg.mount.matrix3),
            rest,
        };
        if leg.goal.max_swing < PI || leg.sole.is_some() {
            return table;
        }
        table.rows = table.record_rows(quad, lane);
        let count = leg.bones.len();
        // Unit quaternions are apart by about half the angle between them.
        let is_near = |(from, to): (&SegmentPose, &SegmentPose)| {
            (from.rotation - to.rotation).length() < 0.5 * MAX_BLEND_ANGLE
        };
        for (row, can_blend) in table.can_blend.iter_mut().enumerate() {
            let (low, high) = table.rows[row * count..].split_at(count);
            *can_blend = low.iter().zip(high).all(is_near);
        }
        table
    }

    /// Solves the leg for each row's span, along its rest direction.
    fn record_rows(&self, quad: &LegQuad, lane: usize) -> Vec<SegmentPose> {
        let hip = quad.hip.lane(lane);
        let direction = quad.direction.lane(lane);
        let undo_swing = quad.swing(quad.direction)[lane].conjugate();
        let count = self.leg.bones.len();
        let mut rows: Vec<SegmentPose> = Vec::new();
        for row in 0..=INTERVALS {
            let span = quad.reach[lane] - (row * row) as f32 / quad.density[lane];
            self.solve(hip + direction * span, None, |pose| {
                let mut rotation = undo_swing * pose.rotation;
                // Rows are blended linearly, so each rotation needs the sign of the one before.
                if row > 0 && rows[rows.len() - count].rotation.dot(rotation) < 0.0 {
                    rotation = -rotation;
                }
                rows.push(SegmentPose { rotation, offset: undo_swing * (pose.offset - self.hip) });
            });
        }
        rows
    }

    /// Runs the solver, for a target and the ground's normal there, in the creature's space.
    #[inline(never)]
    fn solve(&self, target: Vec3, normal: Option<Vec3>, mut posed: impl FnMut(SegmentPose)) {
        let goal = LegGoal { target: self.into_parent.transform_point3(target), ..self.leg.goal };
        let (solution, foot) = match &self.leg.sole {
            // A gait keeps the tip out of the soft zone, and a table is simpler without it.
            None => (self.leg.chain.solve(&LegGoal { softness: 0.0, ..goal }), None),
            Some(sole) => {
                let normal = normal.map(|normal| self.into_parent.transform_vector3(normal));
                let (solution, foot) = sole.solve(&goal, normal);
                (solution, Some(foot))
            }
        };
        let mut orientation = self.mount_orientation;
        let mut pose = SegmentPose { rotation: Quat::IDENTITY, offset: Vec3A::ZERO };
        let local_rotations = solution.rotations().iter().chain(&foot);
        for (index, (rest, &local)) in self.rest.iter().zip(local_rotations).enumerate() {
            orientation *= local;
            let rotation = (orientation * rest.orientation.conjugate()).normalize();
            // The segment starts where the one before has taken that joint.
            let offset = pose.offset + pose.rotation * rest.start - rotation * rest.start;
            pose = SegmentPose { rotation, offset };
            match self.leg.skinned.get(index) {
                Some(to_rest) => posed(SegmentPose {
                    rotation: rotation * to_rest.rotation,
                    offset: offset + rotation * Vec3A::from(to_rest.position),
                }),
                None => posed(pose),
            }
        }
    }
}

/// Poses all the legs of one build of creature.
#[derive(Clone, Debug)]
pub(crate) struct LegTables {
    quads: Vec<LegQuad>,
    tables: Vec<LegTable>,
    segment_count: usize,
}

impl LegTables {
    pub fn new(legs: &[MountedLeg]) -> Self {
        let quads: Vec<_> = legs.chunks(4).map(LegQuad::new).collect();
        let table = |(index, leg)| LegTable::new(leg, &quads[index / 4_usize], index % 4);
        Self {
            tables: legs.iter().enumerate().map(table).collect(),
            quads,
            segment_count: legs.iter().map(|leg| leg.bones.len()).sum(),
        }
    }

    #[inline]
    pub fn segment_count(&self) -> usize {
        self.segment_count
    }

    /// Calls `posed` for every segment in order, with the index of its leg. `targets` gives the tips'
    /// targets for a group of four legs, in the creature's space. `normals` gives the ground's normals
    /// there, and is asked only for legs with soles.
    #[inline]
    pub fn solve(
        &self,
        targets: impl Fn(usize) -> Vec3x4,
        normals: impl Fn(usize) -> Vec3x4,
        mut posed: impl FnMut(usize, SegmentPose),
    ) {
        for (index, (quad, tables)) in self.quads.iter().zip(self.tables.chunks(4)).enumerate() {
            let targets = targets(index);
            let offset = targets - quad.hip;
            let distance = offset.length();
            let has_direction = distance.cmpgt(quad.reach * 1e-6);
            let swings = quad.swing(Vec3x4::select(
                has_direction,
                offset * distance.recip(),
                quad.direction,
            ));
            // The square of the row, with its fraction.
            let rows_squared = ((quad.reach - distance) * quad.density)
                .max(Vec4::ZERO)
                .min(Vec4::splat((INTERVALS * INTERVALS) as f32));
            let rows = rows_squared.sqrt();
            for (lane, table) in tables.iter().enumerate() {
                let mut posed = |pose| posed(4 * index + lane, pose);
                let row = (rows.as_ref()[lane] as u32).min(INTERVALS as u32 - 1);
                if !table.can_blend[row as usize] {
                    let normal = table.leg.sole.as_ref().map(|_| normals(index).lane(lane));
                    table.solve(targets.lane(lane), normal, &mut posed);
                    continue;
                }
                // Blending by span, and not by its root, keeps the tip on the target.
                let weight =
                    (rows_squared.as_ref()[lane] - (row * row) as f32) / (2 * row + 1) as f32;
                let count = table.leg.bones.len();
                let (low, high) = table.rows[row as usize * count..].split_at(count);
                let swing = swings[lane];
                let matrix = Mat3A::from_quat(swing);
                for (low, high) in low.iter().zip(high) {
                    let rotation = low.rotation + (high.rotation - low.rotation) * weight;
                    let offset = low.offset + (high.offset - low.offset) * weight;
                    posed(SegmentPose {
                        rotation: swing * rotation,
                        offset: table.hip + matrix * offset,
                    });
                }
            }
        }
    }
}
