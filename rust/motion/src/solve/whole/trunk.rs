//! Leans, twists and shifts a trunk by small steps, each the least that meets what is asked of it.
//!
//! It starts from the clip every time and takes a fixed number of steps, so its result depends
//! smoothly on the targets. Errors are in leg lengths and radians.

use super::move_body;
use crate::base::math::{rotation_by, turn_of};
use crate::rig::Articulation;
use crate::rig::articulation::{MAX_LINKS, Role};
use crate::{Bones, Pose};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3, Vec3A};

const MAX_JOINTS: usize = 40;
const MAX_ROWS: usize = 48;
/// How readily the body shifts along the ground and up or down, and its joints turn. Each is the
/// root of a compliance. The pelvis and the spine have one for an erect body, and one for any other.
const SHIFTING: (f32, f32) = (0.5, 0.62);
const PELVIS: (f32, f32) = (1.0, 0.45);
const SPINE: (f32, f32) = (0.75, 0.45);
const GIRDLE: f32 = 1.5;
const NECK: f32 = 2.8;
/// The ease that is left to a joint at its limit.
const STIFFEST: f32 = 0.1;
/// The share of its limit that a joint can go past a clip which is at or over that.
const LEEWAY: f32 = 0.15;
/// The most of an error that one step mends.
pub(super) const STEP: f32 = 0.22;
/// Damping for a firm row, and for a soft one: its least, and for each unit of error and curvature.
/// With less than half of that product, a target out of reach would make the steps overshoot.
const FIRM: f32 = 1e-4;
const SOFT: (f32, f32) = (0.002, 0.55);
/// The fastest that it follows its solution, in leg lengths a second for each joint.
const BRISKEST: f32 = 2.0;
const SWEEPS: usize = 10;

#[derive(Clone, Copy)]
struct Joint {
    link: usize,
    parent: Option<usize>,
    start: Vec3A,
    /// Its turn from the middle of its range in the clip, the most of that, and what has been added.
    /// These are in the axes of the clip's pose.
    strain: Vec3A,
    limit: f32,
    added: Vec3A,
    ease: f32,
    /// The mass that moves with it and with no joint below, and its moment about the start.
    mass: f32,
    moment: Vec3A,
    // As it is now.
    turn: Quat,
    pivot: Vec3A,
    eased: f32,
    carried_mass: f32,
    carried_moment: Vec3A,
}

/// What is asked of the trunk in one step: to gain `error` along a gradient.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub error: f32,
    /// Whether it may gain more.
    pub is_least: bool,
    /// From 0, if it must be met, to 1 if it may be out of reach. More than that makes it weaker.
    pub softness: f32,
    /// The size of the whole error that it is a part of.
    pub strain: f32,
}

struct Row {
    demand: Demand,
    /// A bound on how fast its gradient changes.
    curvature: f32,
    /// The shift, and then each joint, all scaled by their ease.
    gradient: ArrayVec<Vec3A, { MAX_JOINTS + 1 }>,
}

/// The trunk's pose in the last frame. Where two poses serve equally, such as a twist to the left and
/// one to the right, the solution can leap, so it is followed at a limited speed.
#[derive(Clone, Debug, Default)]
pub struct Sway {
    /// The shift, and what was added to each link. `None` while the trunk is left alone.
    shift: Option<Vec3A>,
    added: Vec<Vec3A>,
}

impl Sway {
    pub fn new(body: &Articulation) -> Self {
        Self { shift: None, added: vec![Vec3A::ZERO; body.links.len()] }
    }

    pub fn forget(&mut self) {
        self.shift = None;
    }
}

pub(super) struct Trunk<'a> {
    body: &'a Articulation,
    joints: ArrayVec<Joint, MAX_JOINTS>,
    /// For each link, the joint that moves it.
    movers: [u8; MAX_LINKS],
    shift: Vec3A,
    up: Vec3A,
    rows: ArrayVec<Row, MAX_ROWS>,
}

impl<'a> Trunk<'a> {
    /// Call [`Self::read`] next.
    #[inline]
    pub fn new(body: &'a Articulation) -> Self {
        let (joints, rows, up) = (ArrayVec::new(), ArrayVec::new(), body.stance.up().into());
        Self { body, joints, movers: [0; MAX_LINKS], shift: Vec3A::ZERO, up, rows }
    }

    /// The joints that can move are those of the links in `ends`, and all above them.
    pub fn read(&mut self, ends: impl Iterator<Item = usize>, bones: &impl Bones) {
        let (body, mut is_free) = (self.body, [false; MAX_LINKS]);
        ends.flat_map(|end| body.ancestry(end)).chain([0]).for_each(|link| is_free[link] = true);
        let mut turns = ArrayVec::<Quat, MAX_JOINTS>::new();
        for (index, link) in body.links.iter().enumerate() {
            let parent = link.parent.map(|parent| usize::from(self.movers[parent]));
            let movement = link.movement(bones);
            self.movers[index] = parent.unwrap_or(0) as u8;
            if is_free[index] && !self.joints.is_full() {
                let above = parent.map_or(Quat::IDENTITY, |parent| turns[parent]);
                let start =
                    movement.point(parent.map_or(body.pivot, |_| link.rest.position)).into();
                let strain: Vec3A = (turn_of(movement.rotation * above.conjugate())
                    - above * link.joint.middle)
                    .into();
                self.movers[index] = self.joints.len() as u8;
                turns.push(movement.rotation);
                self.joints.push(Joint {
                    link: index,
                    parent,
                    start,
                    strain,
                    limit: link.joint.limit.max(strain.length() + LEEWAY * link.joint.limit),
                    added: Vec3A::ZERO,
                    ease: if link.joint.limit > 0.0 { ease_of(body, index) } else { 0.0 },
                    mass: 0.0,
                    moment: Vec3A::ZERO,
                    turn: Quat::IDENTITY,
                    pivot: start,
                    eased: 0.0,
                    carried_mass: 0.0,
                    carried_moment: Vec3A::ZERO,
                });
            }
            let mover = &mut self.joints[usize::from(self.movers[index])];
            mover.mass += link.mass;
            mover.moment +=
                (Vec3A::from(movement.point(link.shape.frame.position)) - mover.start) * link.mass;
        }
        self.update();
    }

    /// How a link has been moved from the clip.
    #[inline]
    pub fn movement(&self, link: usize) -> Pose {
        let Joint { turn, pivot, start, .. } = self.joints[usize::from(self.movers[link])];
        Pose { rotation: turn, position: (pivot - turn * start).into() }
    }

    pub fn centre_of_mass(&self) -> Vec3 {
        self.joints[0].carried_moment.into()
    }

    /// Asks that `point`, which `link` carries, move along `way`, and that the link turn about `axis`.
    #[inline]
    pub fn ask(&mut self, link: usize, (point, way): (Vec3, Vec3), axis: Vec3, demand: Demand) {
        let (point, way, axis) = (Vec3A::from(point), Vec3A::from(way), Vec3A::from(axis));
        let (lever, mut next) = (way / self.body.size, Some(usize::from(self.movers[link])));
        let shift = self.eased_shift(way);
        let Some(row) = Self::add_row(&mut self.rows, demand, shift, self.joints.len()) else {
            return;
        };
        while let Some((index, joint)) = next.map(|index| (index, &self.joints[index])) {
            let arm = point - joint.pivot;
            row.gradient[index + 1] = (arm.cross(lever) + axis) * joint.eased;
            row.curvature +=
                (arm.length() * lever.length() + axis.length()) * joint.eased * joint.eased;
            next = joint.parent;
        }
    }

    /// Asks that the centre of mass move along `way`.
    pub fn ask_balance(&mut self, way: Vec3, demand: Demand) {
        let (lever, shift) = (Vec3A::from(way) / self.body.size, self.eased_shift(way.into()));
        let Some(row) = Self::add_row(&mut self.rows, demand, shift, self.joints.len()) else {
            return;
        };
        for (slope, joint) in row.gradient[1..].iter_mut().zip(&self.joints) {
            let moment = joint.carried_moment - joint.pivot * joint.carried_mass;
            *slope = moment.cross(lever) * joint.eased;
        }
    }

    /// `None` for a demand that this step cannot break.
    #[inline]
    fn add_row(
        rows: &mut ArrayVec<Row, MAX_ROWS>,
        demand: Demand,
        shift: Vec3A,
        joints: usize,
    ) -> Option<&mut Row> {
        if demand.is_least && demand.error < -STEP || rows.is_full() {
            return None;
        }
        rows.push(Row { demand, curvature: SHIFTING.1 * SHIFTING.1, gradient: ArrayVec::new() });
        let row = rows.last_mut()?;
        row.gradient.push(shift);
        (0..joints).for_each(|_| row.gradient.push(Vec3A::ZERO));
        Some(row)
    }

    /// Takes a step toward what has been asked. Returns false if all of it holds to within `tolerance`.
    pub fn step(&mut self, tolerance: f32) -> bool {
        let is_broken = |Row { demand, .. }: &Row| {
            demand.error > tolerance || !demand.is_least && demand.error < -tolerance
        };
        let takes_step = self.rows.iter().any(is_broken);
        if takes_step {
            let forces = self.forces();
            let total = |slot: usize| {
                self.rows.iter().zip(&forces).map(|(row, force)| row.gradient[slot] * *force).sum()
            };
            self.shift += self.eased_shift(total(0)) * self.body.size;
            for index in 0..self.joints.len() {
                let above =
                    self.joints[index].parent.map_or(Quat::IDENTITY, |it| self.joints[it].turn);
                let (turn, joint): (Vec3A, _) = (total(index + 1), &mut self.joints[index]);
                let strain = joint.strain + joint.added + above.conjugate() * turn * joint.eased;
                joint.added = strain.clamp_length_max(joint.limit) - joint.strain;
            }
            self.update();
        }
        self.rows.clear();
        takes_step
    }

    /// Goes back toward the last frame's pose if it has come too fast, by a `share` of what that takes.
    /// Returns whether it has.
    pub fn follow(&mut self, last: &mut Sway, share: f32, delta: f32) -> bool {
        let mut back = 0.0;
        if let Some(shift) = last.shift {
            let turned = |joint: &Joint| {
                let lever = joint.carried_moment / joint.carried_mass - joint.pivot;
                joint.added.distance(last.added[joint.link])
                    * (lever.length() + 0.3 * self.body.size)
            };
            let moved = shift.distance(self.shift) + self.joints.iter().map(turned).sum::<f32>();
            let most = BRISKEST * self.body.size * delta * (self.joints.len() as f32).sqrt();
            if moved > most {
                back = share * (1.0 - most / moved);
                self.shift = self.shift.lerp(shift, back);
                self.joints
                    .iter_mut()
                    .for_each(|it| it.added = it.added.lerp(last.added[it.link], back));
                self.update();
            }
        }
        last.shift = Some(self.shift);
        last.added.fill(Vec3A::ZERO);
        self.joints.iter().for_each(|joint| last.added[joint.link] = joint.added);
        back > 0.0
    }

    /// Damped least squares with one-sided rows, by projected Gauss-Seidel.
    fn forces(&self) -> ArrayVec<f32, MAX_ROWS> {
        let count = self.rows.len();
        let mut coupling = ArrayVec::<f32, { MAX_ROWS * MAX_ROWS }>::new();
        let (mut forces, mut misses) = (ArrayVec::<f32, MAX_ROWS>::new(), [0.0; MAX_ROWS]);
        let mut inverses = [0.0; MAX_ROWS];
        for (index, row) in self.rows.iter().enumerate() {
            for (column, other) in self.rows.iter().enumerate() {
                let pairs = row.gradient.iter().zip(&other.gradient);
                coupling.push(if column < index {
                    coupling[column * count + index]
                } else {
                    pairs.map(|(a, b)| a * b).sum::<Vec3A>().element_sum()
                });
            }
            misses[index] = row.demand.error.clamp(-STEP, STEP);
            let strain = row.demand.strain.clamp(0.0, STEP) * row.curvature;
            let own = &mut coupling[index * count + index];
            *own += FIRM + row.demand.softness * (SOFT.0 + SOFT.1 * strain);
            inverses[index] = own.recip();
            forces.push(0.0);
        }
        for _ in 0..SWEEPS {
            for (index, row) in coupling.chunks_exact(count).enumerate() {
                let wanted = misses[index] * inverses[index];
                let change = if self.rows[index].demand.is_least {
                    wanted.max(-forces[index])
                } else {
                    wanted
                };
                forces[index] += change;
                misses.iter_mut().zip(row).for_each(|(miss, coupling)| *miss -= change * coupling);
            }
        }
        forces
    }

    #[inline]
    fn eased_shift(&self, way: Vec3A) -> Vec3A {
        way * SHIFTING.0 + self.up * ((SHIFTING.1 - SHIFTING.0) * way.dot(self.up))
    }

    fn update(&mut self) {
        for index in 0..self.joints.len() {
            let (turn, pivot) = match self.joints[index].parent.map(|it| &self.joints[it]) {
                Some(above) => (
                    above.turn,
                    above.pivot + above.turn * (self.joints[index].start - above.start),
                ),
                None => (Quat::IDENTITY, self.joints[index].start + self.shift),
            };
            let joint = &mut self.joints[index];
            (joint.turn, joint.pivot) = (turn * rotation_by(joint.added.into()), pivot);
            let used =
                (joint.strain + joint.added).length_squared() / (joint.limit * joint.limit + 1e-12);
            joint.eased = joint.ease * (1.0 - used * used).max(STIFFEST);
            joint.carried_mass = joint.mass;
            joint.carried_moment = pivot * joint.mass + joint.turn * joint.moment;
        }
        for index in (1..self.joints.len()).rev() {
            let Joint { parent, carried_mass, carried_moment, .. } = self.joints[index];
            let above = &mut self.joints[parent.unwrap_or(0)];
            above.carried_mass += carried_mass;
            above.carried_moment += carried_moment;
        }
    }

    pub fn write(&self, bones: &mut impl Bones) {
        move_body(self.body, &self.movement(0), bones);
        for joint in self.joints[1..].iter().filter(|joint| joint.added != Vec3A::ZERO) {
            let above = self.joints[joint.parent.unwrap_or(0)].turn;
            bones.turn(
                self.body.links[joint.link].bone,
                (joint.turn * above.conjugate()).normalize(),
            );
        }
    }
}

fn ease_of(body: &Articulation, link: usize) -> f32 {
    match body.links[link].role {
        Role::Trunk if link == 0 && body.is_erect => PELVIS.0,
        Role::Trunk if link == 0 => PELVIS.1,
        Role::Trunk if body.is_erect => SPINE.0,
        Role::Trunk => SPINE.1,
        Role::Girdle => GIRDLE,
        _ => NECK,
    }
}
