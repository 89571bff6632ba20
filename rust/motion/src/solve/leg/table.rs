//! The solver's answers for one build of creature, recorded once and looked up four legs at a time.
//!
//! A solved leg is a shape that depends only on the distance to the target, swung about the hip.
//! The shapes are tabulated by running the solver. The swing is worked out in vector lanes.

use super::solve::{POLE_AGREES, POLE_CLEAR};
use super::{LegChain, LegGoal, Sole};
use crate::Pose;
use crate::base::lanes::Vec3x4;
use crate::base::math::orientation_of;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};
use std::f32::consts::PI;

const INTERVALS: usize = 256;
/// The most that a segment may turn between rows that are blended, in radians. The blend cuts the
/// corner by an eighth of the square of this, in L.
const WIDEST_BLEND: f32 = 0.025;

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
    /// The knee hint, the swing limit and the softness. Its target is not used.
    pub goal: LegGoal,
    /// Present if the last segment stands flat.
    pub sole: Option<Sole>,
    /// For a mesh that is not in the rest pose: from each segment's place in it to its rest place,
    /// in the creature's space.
    pub skinned: Vec<Pose>,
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
    hip: Vec3A,
    /// A row for each span, with a pose for each segment, from the hip and before the swing.
    rows: Vec<SegmentPose>,
    /// Whether each row can be blended with the next. None can if the leg has a swing limit or a
    /// sole, which make it more than a shape. Such targets are solved one by one.
    blends: [bool; INTERVALS],
    leg: MountedLeg,
    into_parent: Affine3A,
    /// The orientation of the hip bone's parent, then each segment's and where it starts, at rest.
    mount: Quat,
    rest: Vec<(Quat, Vec3A)>,
}

impl Table {
    fn new(leg: &MountedLeg, quad: &Quad, lane: usize) -> Self {
        let (hip, direction) = (quad.hip.lane(lane), quad.direction.lane(lane));
        let orientation = |of: &Affine3A| orientation_of(&of.matrix3);
        let rest = leg.bones.iter().scan(leg.mount, |pose, bone| {
            *pose *= *bone;
            Some((orientation(pose), pose.translation))
        });
        let mut table = Self {
            hip: hip.into(),
            rows: Vec::new(),
            blends: [false; INTERVALS],
            leg: leg.clone(),
            into_parent: leg.mount.inverse(),
            mount: orientation(&leg.mount),
            rest: rest.collect(),
        };
        if leg.goal.max_swing < PI || leg.sole.is_some() {
            return table;
        }
        let (unswing, count) = (quad.swing(quad.direction)[lane].conjugate(), leg.bones.len());
        let mut rows: Vec<SegmentPose> = Vec::new();
        for row in 0..=INTERVALS {
            let span = quad.reach[lane] - (row * row) as f32 / quad.density[lane];
            table.solve(hip + direction * span, None, |pose| {
                let rotation = unswing * pose.rotation;
                let before = rows.len().checked_sub(count).map(|index| rows[index]);
                let is_flipped = before.is_some_and(|before| before.rotation.dot(rotation) < 0.0);
                rows.push(SegmentPose {
                    rotation: if is_flipped { -rotation } else { rotation },
                    offset: unswing * (pose.offset - table.hip),
                });
            });
        }
        for (blends, pair) in table.blends.iter_mut().zip(rows.windows(2 * count).step_by(count)) {
            let mut steps = pair.iter().zip(&pair[count..]).map(|(a, b)| a.rotation - b.rotation);
            *blends = steps.all(|step| step.length() < 0.5 * WIDEST_BLEND);
        }
        table.rows = rows;
        table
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
        let mut orientation = self.mount;
        let mut pose = SegmentPose { rotation: Quat::IDENTITY, offset: Vec3A::ZERO };
        let mut skinned = self.leg.skinned.iter();
        for (&(rest, joint), &turn) in
            self.rest.iter().zip(solution.rotations().iter().chain(&foot))
        {
            orientation *= turn;
            let rotation = (orientation * rest.conjugate()).normalize();
            let offset = pose.offset + pose.rotation * joint - rotation * joint;
            pose = SegmentPose { rotation, offset };
            posed(skinned.next().map_or(pose, |first| SegmentPose {
                rotation: rotation * first.rotation,
                offset: offset + rotation * Vec3A::from(first.position),
            }));
        }
    }
}

/// Poses all the legs of one build of creature.
#[derive(Clone, Debug)]
pub(crate) struct LegTables {
    quads: Vec<Quad>,
    tables: Vec<Table>,
    segment_count: usize,
}

impl LegTables {
    pub fn new(legs: &[MountedLeg]) -> Self {
        let quads: Vec<_> = legs.chunks(4).map(Quad::new).collect();
        let table = |(index, leg)| Table::new(leg, &quads[index / 4_usize], index % 4);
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

    /// Reports every segment in order, with its leg, given the tips' targets in the creature's space, in fours.
    /// `normals` gives the ground's for a group of four, and is asked only for legs with soles.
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
            let usable = distance.cmpgt(quad.reach * 1e-6);
            let swings =
                quad.swing(Vec3x4::select(usable, offset * distance.recip(), quad.direction));
            let slack = ((quad.reach - distance) * quad.density)
                .max(Vec4::ZERO)
                .min(Vec4::splat((INTERVALS * INTERVALS) as f32));
            let roots = slack.sqrt();
            for (lane, table) in tables.iter().enumerate() {
                let mut posed = |pose| posed(4 * index + lane, pose);
                let row = (roots.as_ref()[lane] as u32).min(INTERVALS as u32 - 1);
                if !table.blends[row as usize] {
                    let normal = table.leg.sole.as_ref().map(|_| normals(index).lane(lane));
                    table.solve(targets.lane(lane), normal, &mut posed);
                    continue;
                }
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
