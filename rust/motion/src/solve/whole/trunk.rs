//! Leans, twists and translates a trunk by small steps, each the smallest that meets its constraints.
//!
//! It starts from the clip every time and takes a fixed number of steps, so its result depends
//! smoothly on the targets. It works on its own copy of the joints, and writes the bones once at the
//! end. Errors are in leg lengths and radians.

use super::constraint::{Constraint, ConstraintRow, MAX_JOINTS, MAX_ROWS, solve_forces};
use super::root::move_body;
use crate::base::math::{rotation_by, scaled_axis_of};
use crate::rig::Articulation;
use crate::rig::articulation::{MAX_LINKS, Role};
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3, Vec3A};

/// How readily each part moves, as the square root of its compliance.
struct Mobility {
    /// The whole body, along the ground.
    horizontal: f32,
    /// The whole body, up and down.
    vertical: f32,
    /// The first link of an erect body.
    erect_pelvis: f32,
    /// The first link of any other body.
    prone_pelvis: f32,
    /// The other trunk links of an erect body.
    erect_spine: f32,
    /// The other trunk links of any other body.
    prone_spine: f32,
    /// A collar bone or a shoulder blade.
    girdle: f32,
    /// The neck, and any other link.
    neck: f32,
}

const MOBILITY: Mobility = Mobility {
    horizontal: 0.5,
    vertical: 0.62,
    erect_pelvis: 1.0,
    prone_pelvis: 0.45,
    erect_spine: 0.75,
    prone_spine: 0.45,
    girdle: 1.5,
    neck: 2.8,
};

struct Tuning {
    /// The fraction of its mobility that a joint has left at its limit.
    mobility_at_limit: f32,
    /// The fraction of its limit by which a joint can always go beyond the clip's pose.
    limit_margin: f32,
    /// The fastest that the trunk follows its solution, in L/s. It is multiplied by the square root
    /// of the number of joints.
    max_speed: f32,
    /// Added to each joint's lever when that speed is measured, so that a twist counts too. In L.
    twist_lever: f32,
}

const TUNING: Tuning =
    Tuning { mobility_at_limit: 0.1, limit_margin: 0.15, max_speed: 2.0, twist_lever: 0.3 };

/// A joint that the solver may rotate.
#[derive(Clone, Copy)]
struct TrunkJoint {
    link: usize,
    /// An index among the joints.
    parent: Option<usize>,
    /// Its pivot in the clip.
    clip_pivot: Vec3A,
    /// Its rotation in the clip from the middle of its range, in the axes of the clip's pose.
    clip_rotation: Vec3A,
    /// The rotation that the solver has added to that, in the same axes.
    added_rotation: Vec3A,
    /// The most that the sum of those two may be, in radians.
    limit: f32,
    /// Its mobility in the middle of its range.
    base_mobility: f32,
    /// The mass that moves with it and with no joint below it.
    mass: f32,
    /// The moment of that mass about `clip_pivot`.
    moment: Vec3A,

    // `Trunk::update` recomputes the rest.
    /// Its whole rotation from the clip, including that of the joints above it.
    rotation: Quat,
    pivot: Vec3A,
    /// It falls toward the limit.
    mobility: f32,
    /// The mass that moves with it and with all joints below it.
    subtree_mass: f32,
    /// The moment of that mass about the skeleton's origin.
    subtree_moment: Vec3A,
}

/// The trunk's pose in the last frame. Where two poses serve equally, such as a twist to the left and
/// one to the right, the solution can jump, so it is followed at a limited speed.
#[derive(Clone, Debug, Default)]
pub struct TrunkHistory {
    /// `None` while the trunk is not being solved.
    translation: Option<Vec3A>,
    /// One for each link.
    added_rotations: Vec<Vec3A>,
}

impl TrunkHistory {
    /// One with no last frame, so that the first solution applies at once.
    pub fn new(body: &Articulation) -> Self {
        Self { translation: None, added_rotations: vec![Vec3A::ZERO; body.links.len()] }
    }

    /// Forgets the last frame, so that the next solution applies at once.
    pub fn forget(&mut self) {
        self.translation = None;
    }
}

/// The solver. Read the pose, add constraints and step as often as needed, and then write the pose.
pub(super) struct Trunk<'a> {
    body: &'a Articulation,
    /// Parents come before their children.
    joints: ArrayVec<TrunkJoint, MAX_JOINTS>,
    /// For each link, the nearest joint at or above it.
    joint_of_link: [u8; MAX_LINKS],
    /// How far the whole body has been moved from the clip.
    translation: Vec3A,
    up: Vec3A,
    /// The constraints for the next step.
    rows: ArrayVec<ConstraintRow, MAX_ROWS>,
}

impl<'a> Trunk<'a> {
    /// Call [`Self::read`] next. They are separate so that this large struct is filled in place.
    #[inline]
    pub fn new(body: &'a Articulation) -> Self {
        Self {
            body,
            joints: ArrayVec::new(),
            joint_of_link: [0; MAX_LINKS],
            translation: Vec3A::ZERO,
            up: body.stance.up().into(),
            rows: ArrayVec::new(),
        }
    }

    /// Reads the clip's pose. The joints that can move are those of the links in `ends`, and all above
    /// them.
    pub fn read(&mut self, ends: impl Iterator<Item = usize>, pose: &Pose) {
        let body = self.body;
        let mut is_movable = [false; MAX_LINKS];
        is_movable[0] = true;
        for end in ends {
            for link in body.ancestry(end) {
                is_movable[link] = true;
            }
        }

        let mut rotations_from_rest = ArrayVec::<Quat, MAX_JOINTS>::new();
        for (index, link) in body.links.iter().enumerate() {
            let parent = link.parent.map(|parent| self.joint_of(parent));
            let movement = link.movement(pose);
            if is_movable[index] && !self.joints.is_full() {
                let parent_rotation = parent.map_or(Quat::IDENTITY, |it| rotations_from_rest[it]);
                self.joint_of_link[index] = self.joints.len() as u8;
                self.joints.push(TrunkJoint::new(body, index, &movement, parent, parent_rotation));
                rotations_from_rest.push(movement.rotation);
            } else {
                self.joint_of_link[index] = parent.unwrap_or(0) as u8;
            }
            let carrier = self.joint_of(index);
            let joint = &mut self.joints[carrier];
            let centre = Vec3A::from(movement.point(link.shape.frame.position));
            joint.mass += link.mass;
            joint.moment += (centre - joint.clip_pivot) * link.mass;
        }
        self.update();
    }

    /// How a link has been moved from the clip.
    #[inline]
    pub fn movement(&self, link: usize) -> Transform {
        let TrunkJoint { rotation, pivot, clip_pivot, .. } = self.joints[self.joint_of(link)];
        Transform { rotation, position: (pivot - rotation * clip_pivot).into() }
    }

    /// The body's centre of mass, if its limbs are carried along rigidly.
    pub fn centre_of_mass(&self) -> Vec3 {
        // The masses add up to 1.
        self.joints[0].subtree_moment.into()
    }

    /// Asks that `point`, which `link` carries, move along `direction`.
    #[inline]
    pub fn constrain_point(
        &mut self,
        link: usize,
        point: Vec3,
        direction: Vec3,
        constraint: Constraint,
    ) {
        self.constrain_link(link, point.into(), direction.into(), Vec3A::ZERO, constraint);
    }

    /// Asks that `link` rotate about `axis`.
    #[inline]
    pub fn constrain_rotation(&mut self, link: usize, axis: Vec3, constraint: Constraint) {
        self.constrain_link(link, Vec3A::ZERO, Vec3A::ZERO, axis.into(), constraint);
    }

    /// Asks that the centre of mass move along `direction`.
    pub fn constrain_centre_of_mass(&mut self, direction: Vec3, constraint: Constraint) {
        let direction = Vec3A::from(direction);
        let scaled_direction = direction / self.body.size;
        let translation = self.scale_by_mobility(direction);
        let Some(row) = add_row(&mut self.rows, constraint, translation, self.joints.len()) else {
            return;
        };
        for (gradient, joint) in row.gradient[1..].iter_mut().zip(&self.joints) {
            let moment = joint.subtree_moment - joint.pivot * joint.subtree_mass;
            *gradient = moment.cross(scaled_direction) * joint.mobility;
        }
    }

    /// Takes a step toward meeting the constraints, and clears them. Returns false, and does not move,
    /// if they all hold to within `tolerance`.
    pub fn step(&mut self, tolerance: f32) -> bool {
        let is_violated = self.rows.iter().any(|row| row.constraint.is_violated(tolerance));
        if is_violated {
            self.apply_forces(&solve_forces(&self.rows));
        }
        self.rows.clear();
        is_violated
    }

    /// Blends back toward the `last` frame's pose if the trunk has moved too fast, and records the
    /// result there. `weight` scales that blend. Returns whether it now lags behind its solution.
    pub fn limit_speed(&mut self, last: &mut TrunkHistory, weight: f32, delta: f32) -> bool {
        let mut lag = 0.0;
        if let Some(last_translation) = last.translation {
            let joint_travel = |joint: &TrunkJoint| {
                let lever = joint.subtree_moment / joint.subtree_mass - joint.pivot;
                let angle = joint.added_rotation.distance(last.added_rotations[joint.link]);
                angle * (lever.length() + TUNING.twist_lever * self.body.size)
            };
            let travel = last_translation.distance(self.translation)
                + self.joints.iter().map(joint_travel).sum::<f32>();
            let max_travel =
                TUNING.max_speed * self.body.size * delta * (self.joints.len() as f32).sqrt();
            if travel > max_travel {
                lag = weight * (1.0 - max_travel / travel);
                self.translation = self.translation.lerp(last_translation, lag);
                for joint in &mut self.joints {
                    let last_rotation = last.added_rotations[joint.link];
                    joint.added_rotation = joint.added_rotation.lerp(last_rotation, lag);
                }
                self.update();
            }
        }
        last.translation = Some(self.translation);
        last.added_rotations.fill(Vec3A::ZERO);
        for joint in &self.joints {
            last.added_rotations[joint.link] = joint.added_rotation;
        }
        lag > 0.0
    }

    /// Applies the solution to the bones, which must still be in the pose that was read.
    pub fn write(&self, pose: &mut Pose) {
        move_body(self.body, &self.movement(0), pose);
        for joint in &self.joints[1..] {
            if joint.added_rotation != Vec3A::ZERO {
                let parent = &self.joints[joint.parent.unwrap_or(0)];
                let rotation = (joint.rotation * parent.rotation.conjugate()).normalize();
                pose.rotate(self.body.links[joint.link].bone, rotation);
            }
        }
    }

    #[inline]
    fn joint_of(&self, link: usize) -> usize {
        usize::from(self.joint_of_link[link])
    }

    /// Constrains the sum of a move of `point` along `direction` and a rotation about `axis`.
    #[inline]
    fn constrain_link(
        &mut self,
        link: usize,
        point: Vec3A,
        direction: Vec3A,
        axis: Vec3A,
        constraint: Constraint,
    ) {
        let scaled_direction = direction / self.body.size;
        let translation = self.scale_by_mobility(direction);
        let mut next = Some(self.joint_of(link));
        let Some(row) = add_row(&mut self.rows, constraint, translation, self.joints.len()) else {
            return;
        };
        while let Some(index) = next {
            let joint = &self.joints[index];
            let lever = point - joint.pivot;
            let curvature = lever.length() * scaled_direction.length() + axis.length();
            row.gradient[index + 1] = (lever.cross(scaled_direction) + axis) * joint.mobility;
            row.curvature += curvature * joint.mobility * joint.mobility;
            next = joint.parent;
        }
    }

    /// Moves along each row's gradient by its force, within the joints' limits.
    fn apply_forces(&mut self, forces: &[f32]) {
        let total = |column: usize| -> Vec3A {
            self.rows.iter().zip(forces).map(|(row, force)| row.gradient[column] * *force).sum()
        };
        self.translation += self.scale_by_mobility(total(0)) * self.body.size;
        for index in 0..self.joints.len() {
            let parent = self.joints[index].parent;
            let parent_rotation = parent.map_or(Quat::IDENTITY, |it| self.joints[it].rotation);
            let joint = &mut self.joints[index];
            let change = parent_rotation.conjugate() * total(index + 1) * joint.mobility;
            let wanted = joint.clip_rotation + joint.added_rotation + change;
            joint.added_rotation = wanted.clamp_length_max(joint.limit) - joint.clip_rotation;
        }
        self.update();
    }

    /// Scales a translation of the whole body by its horizontal and vertical mobility.
    #[inline]
    fn scale_by_mobility(&self, translation: Vec3A) -> Vec3A {
        let extra = (MOBILITY.vertical - MOBILITY.horizontal) * translation.dot(self.up);
        translation * MOBILITY.horizontal + self.up * extra
    }

    /// Recomputes what depends on the translation and the added rotations.
    fn update(&mut self) {
        for index in 0..self.joints.len() {
            let TrunkJoint { parent, clip_pivot, .. } = self.joints[index];
            let parent = parent.map(|parent| &self.joints[parent]);
            let parent_rotation = parent.map_or(Quat::IDENTITY, |parent| parent.rotation);
            let pivot = match parent {
                Some(parent) => parent.pivot + parent.rotation * (clip_pivot - parent.clip_pivot),
                None => clip_pivot + self.translation,
            };
            self.joints[index].update(parent_rotation, pivot);
        }
        for index in (1..self.joints.len()).rev() {
            let TrunkJoint { parent, subtree_mass, subtree_moment, .. } = self.joints[index];
            let parent = &mut self.joints[parent.unwrap_or(0)];
            parent.subtree_mass += subtree_mass;
            parent.subtree_moment += subtree_moment;
        }
    }
}

impl TrunkJoint {
    /// The joint of the link at `index`, with no mass yet. `movement` takes that link from rest to the
    /// clip, and `parent_rotation` does so for the `parent` joint.
    #[inline]
    fn new(
        body: &Articulation,
        index: usize,
        movement: &Transform,
        parent: Option<usize>,
        parent_rotation: Quat,
    ) -> Self {
        let link = &body.links[index];
        let rest_pivot = if parent.is_some() { link.rest.position } else { body.pivot };
        let clip_pivot = Vec3A::from(movement.point(rest_pivot));
        let from_rest = scaled_axis_of(movement.rotation * parent_rotation.conjugate());
        let clip_rotation = Vec3A::from(from_rest - parent_rotation * link.joint.middle);
        let limit = link.joint.limit;
        Self {
            link: index,
            parent,
            clip_pivot,
            clip_rotation,
            added_rotation: Vec3A::ZERO,
            limit: limit.max(clip_rotation.length() + TUNING.limit_margin * limit),
            base_mobility: if limit > 0.0 { mobility_of(body, index) } else { 0.0 },
            mass: 0.0,
            moment: Vec3A::ZERO,
            rotation: Quat::IDENTITY,
            pivot: clip_pivot,
            mobility: 0.0,
            subtree_mass: 0.0,
            subtree_moment: Vec3A::ZERO,
        }
    }

    /// Places the joint. Its subtree then has only its own mass, and the caller adds the children's.
    #[inline]
    fn update(&mut self, parent_rotation: Quat, pivot: Vec3A) {
        self.rotation = parent_rotation * rotation_by(self.added_rotation.into());
        self.pivot = pivot;
        // The square of the fraction of its range that is used.
        let used = (self.clip_rotation + self.added_rotation).length_squared()
            / (self.limit * self.limit + 1e-12);
        self.mobility = self.base_mobility * (1.0 - used * used).max(TUNING.mobility_at_limit);
        self.subtree_mass = self.mass;
        self.subtree_moment = pivot * self.mass + self.rotation * self.moment;
    }
}

/// Adds a row whose gradient is `translation` for the whole body, and zero for each joint. Returns
/// `None` if the constraint is inactive or there is no room for it.
#[inline]
fn add_row(
    rows: &mut ArrayVec<ConstraintRow, MAX_ROWS>,
    constraint: Constraint,
    translation: Vec3A,
    joint_count: usize,
) -> Option<&mut ConstraintRow> {
    if constraint.is_inactive() || rows.is_full() {
        return None;
    }
    let curvature = MOBILITY.vertical * MOBILITY.vertical;
    rows.push(ConstraintRow { constraint, curvature, gradient: ArrayVec::new() });
    let row = rows.last_mut()?;
    row.gradient.push(translation);
    for _ in 0..joint_count {
        row.gradient.push(Vec3A::ZERO);
    }
    Some(row)
}

fn mobility_of(body: &Articulation, link: usize) -> f32 {
    match body.links[link].role {
        Role::Trunk if link == 0 && body.is_erect => MOBILITY.erect_pelvis,
        Role::Trunk if link == 0 => MOBILITY.prone_pelvis,
        Role::Trunk if body.is_erect => MOBILITY.erect_spine,
        Role::Trunk => MOBILITY.prone_spine,
        Role::Girdle => MOBILITY.girdle,
        _ => MOBILITY.neck,
    }
}
