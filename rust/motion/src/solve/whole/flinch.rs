//! A blow, as it travels through a body and dies away.
//!
//! Each joint is a spring on top of the pose, so a flinch works over any animation and needs no
//! physics engine. The joints from the struck link up to the root are driven by the blow's torque, each
//! a little later than the last. The others lag behind by their inertia.

use super::chain::Hinge;
use super::pinned_feet::PinnedFeet;
use super::root::move_body;
use crate::base::math::{approach, rotation_by};
use crate::base::plausible::{Plausible, plausible};
use crate::base::spring::{Spring, SpringStep};
use crate::rig::Articulation;
use crate::rig::articulation::{Link, MAX_LINKS, Role};
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::Vec3;

struct FlinchTuning {
    /// How many of the springs' half-lives make up the settle time.
    half_lives_to_settle: f32,
    /// The delay for each joint that a blow passes, as a fraction of that half-life.
    delay_per_joint: f32,
    /// How much the links off the blow's path lag, as a fraction of what a free link would.
    inertial_lag: f32,
    /// The farthest that a joint is thrown, as a fraction of its limit.
    max_limit_fraction: f32,
    /// The farthest that any joint is thrown, in radians.
    max_angle: f32,
    /// The farthest that the whole body is thrown, in L.
    max_translation: f32,
    /// How far a struck leg's foot is knocked aside, as a fraction of what its hip's spring would give.
    foot_knock: f32,
    /// How far that foot comes off the ground, for each unit that it is knocked aside.
    foot_lift: f32,
    /// It has settled when no spring's amplitude is over this, in radians and L.
    settled_amplitude: f32,
}

const FLINCH: FlinchTuning = FlinchTuning {
    half_lives_to_settle: 9.0,
    delay_per_joint: 0.08,
    inertial_lag: 0.55,
    max_limit_fraction: 0.7,
    max_angle: 0.8,
    max_translation: 0.18,
    foot_knock: 0.5,
    foot_lift: 0.6,
    settled_amplitude: 2e-4,
};

struct StartleTuning {
    /// The kick that each N·s of a small blow startles a body by, in L/s.
    gain: f32,
    /// The most that any blow startles it by, in L/s.
    max_kick: f32,
    /// The fraction of both for an animal, whose long neck and tail show a smaller jerk.
    level_fraction: f32,
}

const STARTLE: StartleTuning = StartleTuning { gain: 0.06, max_kick: 1.2, level_fraction: 0.35 };

/// The kick that a living body gives itself as it is struck by `impulse`, in N·s.
///
/// A bullet has too little momentum to move anything large. A body is seen to be hit because its
/// muscles jerk, by about the same angles at any size.
pub fn startle(body: &Articulation, impulse: Vec3) -> Vec3 {
    let size = if body.is_erect { body.size } else { STARTLE.level_fraction * body.size };
    soft_clamp_length(impulse * STARTLE.gain, STARTLE.max_kick) * size
}

struct StaggerTuning {
    /// The change of speed beyond which a body has to take steps, in √(g·L).
    threshold_speed: f32,
    /// The fastest that it staggers, in √(g·L).
    max_speed: f32,
    /// The speed at which a stagger ends, as a fraction of the threshold.
    end_fraction: f32,
    /// The half-life of its speed, in √(L/g).
    half_life: f32,
}

const STAGGER: StaggerTuning =
    StaggerTuning { threshold_speed: 0.15, max_speed: 0.9, end_fraction: 0.1, half_life: 0.8 };

#[derive(Clone, Copy, Debug, Default)]
struct JointSpring {
    /// The rotation that is added to the pose.
    spring: Spring,
    /// The angular velocity that has yet to arrive.
    pending_spin: Vec3,
    /// How many joints that passes before it arrives.
    hops: f32,
}

/// The motion that a blow gives one link, which its children inherit.
#[derive(Clone, Copy)]
struct LinkMotion {
    pivot: Vec3,
    /// The velocity of the pivot.
    velocity: Vec3,
    spin: Vec3,
    /// How many joints the blow passes before it arrives.
    hops: f32,
}

/// The springs of one body.
#[derive(Clone, Debug, Default)]
pub struct Flinch {
    /// One for each link.
    joints: Vec<JointSpring>,
    /// The offset of the whole body.
    translation: Spring,
    is_moving: bool,
}

impl Flinch {
    /// One that is at rest.
    pub fn new(body: &Articulation) -> Self {
        Self { joints: vec![JointSpring::default(); body.links.len()], ..Self::default() }
    }

    /// Whether a blow has yet to die away.
    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    /// Strikes the link nearest to `point`, of those for which `is_attached` is true. `kick` is the
    /// impulse divided by the whole body's mass, and `settle_time` is in seconds.
    pub fn hit(
        &mut self,
        body: &Articulation,
        point: Vec3,
        kick: Vec3,
        settle_time: f32,
        is_attached: impl Fn(usize) -> bool,
        pose: &Pose,
    ) {
        let movements: ArrayVec<Transform, MAX_LINKS> =
            body.links.iter().map(|link| link.movement(pose)).collect();
        let distance =
            |link: usize| body.links[link].shape.distance(movements[link].local_point(point));
        let attached = (0..movements.len()).filter(|&link| is_attached(link));
        let Some(struck) = attached.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) else {
            return;
        };
        // A point that is off the body gets no more leverage than one on the link's surface.
        let shape = &body.links[struck].shape;
        let centre = movements[struck].point(shape.frame.position);
        let point = centre + (point - centre).clamp_length_max(shape.half.length());

        let half_life = settle_time / FLINCH.half_lives_to_settle;
        let path = body.ancestry(struck);
        let torque_fraction = (path.clone().count() as f32).sqrt().recip();
        let max_speed = Spring::speed_to_reach(FLINCH.max_translation * body.size, half_life);
        let body_velocity = soft_clamp_length(kick, max_speed);

        let mut motions = ArrayVec::<LinkMotion, MAX_LINKS>::new();
        for (index, link) in body.links.iter().enumerate() {
            let rest_pivot = if link.parent.is_some() { link.rest.position } else { body.pivot };
            let pivot = movements[index].point(rest_pivot);
            let parent = match link.parent {
                Some(parent) => motions[parent],
                None => LinkMotion { pivot, velocity: body_velocity, spin: Vec3::ZERO, hops: 0.0 },
            };
            let velocity = parent.velocity + parent.spin.cross(pivot - parent.pivot);
            let subtree = SubtreeInertia::about(pivot, body, index, &movements);

            let mut torque = Vec3::ZERO;
            let mut hops = parent.hops;
            if let Some(place_on_path) = path.clone().position(|it| it == index) {
                torque = (point - pivot).cross(kick) * torque_fraction;
                hops = place_on_path as f32;
            } else if !is_on_leg(body, link) {
                torque = velocity.cross(subtree.moment) * FLINCH.inertial_lag;
                hops += 1.0;
            }

            let max_spin = Spring::speed_to_reach(max_deflection(link), half_life);
            let spin = soft_clamp_length(torque / subtree.inertia, max_spin);
            let joint = &mut self.joints[index];
            joint.pending_spin = (joint.pending_spin + spin).clamp_length_max(max_spin);
            joint.hops = hops;
            motions.push(LinkMotion { pivot, velocity, spin: parent.spin + spin, hops });
        }
        self.translation.velocity += body_velocity;
        self.is_moving = true;
    }

    /// Moves the springs on by `delta` seconds, and stops them once they have settled.
    pub fn advance(&mut self, body: &Articulation, settle_time: f32, delta: f32) {
        let half_life = settle_time / FLINCH.half_lives_to_settle;
        let step = SpringStep::new(half_life, delta);
        let amplitude =
            |spring: &Spring| spring.value.length() + half_life * spring.velocity.length();
        self.translation.advance(Vec3::ZERO, FLINCH.max_translation * body.size, &step);
        let mut largest = amplitude(&self.translation) / body.size;
        for (joint, link) in self.joints.iter_mut().zip(&body.links) {
            let delay = FLINCH.delay_per_joint * half_life * joint.hops;
            let arrived = joint.pending_spin * approach(delay, delta);
            joint.spring.velocity += arrived;
            joint.pending_spin -= arrived;
            joint.spring.advance(Vec3::ZERO, max_deflection(link), &step);
            let pending_amplitude = half_life * joint.pending_spin.length();
            largest = largest.max(amplitude(&joint.spring) + pending_amplitude);
        }
        if !largest.is_finite() || largest <= FLINCH.settled_amplitude {
            self.joints.fill(JointSpring::default());
            self.translation = Spring::default();
            self.is_moving = false;
        }
    }

    /// Bends the body. Legs are not bent, but a struck one's foot in `pinned_feet` is moved.
    pub fn pose(&self, body: &Articulation, pinned_feet: &mut PinnedFeet, pose: &mut Pose) {
        let up = body.stance.up();
        for leg in &mut pinned_feet.legs {
            let hip_rotation = self.joints[body.chains[leg.chain].segments[0]].spring.value;
            let swing = hip_rotation.cross(leg.target - leg.measured.root);
            let aside = FLINCH.foot_knock * swing.reject_from_normalized(up);
            leg.target += aside + up * (FLINCH.foot_lift * aside.length());
        }
        for (link, joint) in body.links.iter().zip(&self.joints).skip(1) {
            let mut rotation = joint.spring.value;
            if rotation == Vec3::ZERO || is_on_leg(body, link) {
                continue;
            }
            if link.role == Role::Hinge
                && let Some(parent) = link.parent
            {
                rotation = clamp_to_hinge(rotation, &body.links[parent], link, pose);
            }
            pose.rotate(link.bone, rotation_by(rotation));
        }
        let hips = body.links[0].movement(pose).point(body.pivot);
        let mut movement = Transform::about(hips, rotation_by(self.joints[0].spring.value));
        movement.position += self.translation.value;
        move_body(body, &movement, pose);
    }
}

/// How the mass of a link and all that it carries lies about a pivot.
struct SubtreeInertia {
    /// The moment of inertia, taken to be the same about every axis.
    inertia: f32,
    /// The sum of each mass times its offset from the pivot.
    moment: Vec3,
}

impl SubtreeInertia {
    /// `movements` take each link from rest to its pose.
    fn about(pivot: Vec3, body: &Articulation, top: usize, movements: &[Transform]) -> Self {
        let subtree = top..body.links[top].end;
        let mut inertia = 0.0;
        let mut moment = Vec3::ZERO;
        for (link, movement) in body.links[subtree.clone()].iter().zip(&movements[subtree]) {
            let lever = movement.point(link.shape.frame.position) - pivot;
            inertia += link.mass * (lever.length_squared() + link.shape.gyration());
            moment += lever * link.mass;
        }
        Self { inertia, moment }
    }
}

fn is_on_leg(body: &Articulation, link: &Link) -> bool {
    link.chain.is_some_and(|chain| body.chains[chain].is_leg)
}

/// The farthest that a link's joint is thrown, in radians.
fn max_deflection(link: &Link) -> f32 {
    (FLINCH.max_limit_fraction * link.joint.limit).min(FLINCH.max_angle)
}

/// The part of `rotation` that the hinge between `parent` and `link` allows.
fn clamp_to_hinge(rotation: Vec3, parent: &Link, link: &Link, pose: &Pose) -> Vec3 {
    let parent_rotation = parent.movement(pose).rotation;
    let upper = parent_rotation * parent.along;
    let lower = link.movement(pose).rotation * link.along;
    let hinge = Hinge::new(link, Vec3::ZERO, parent_rotation, upper, lower);
    hinge.axis * rotation.dot(hinge.axis).clamp(-hinge.angle.max(0.0), hinge.remaining_angle)
}

/// Leaves a short vector nearly as it is, and makes a long one approach `max_length`.
fn soft_clamp_length(vector: Vec3, max_length: f32) -> Vec3 {
    let (direction, length) = vector.normalize_and_length();
    if length > 0.0 && max_length > 0.0 {
        direction * (max_length * (length / max_length).tanh())
    } else {
        Vec3::ZERO
    }
}

/// The drift of a body that has been shoved off its balance. It is in world space, in m/s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stagger {
    pub velocity: Vec3,
    /// In seconds, and the speed at which it ends.
    pub(super) half_life: f32,
    pub(super) slowest: f32,
}

impl Plausible for Stagger {
    fn is_plausible(&self) -> bool {
        plausible!(self.velocity, self.half_life, self.slowest)
    }
}

impl Stagger {
    /// Staggers, and returns true, if `kick` is too much to take standing. That is a change of velocity
    /// along the ground, and `size` is L in metres.
    pub fn shove(&mut self, kick: Vec3, size: f32, gravity: f32) -> bool {
        let speed_unit = (gravity * size).sqrt();
        let is_hard = kick.length() > STAGGER.threshold_speed * speed_unit;
        if is_hard {
            self.velocity = (self.velocity + kick).clamp_length_max(STAGGER.max_speed * speed_unit);
            self.half_life = STAGGER.half_life * size / speed_unit;
            self.slowest = STAGGER.end_fraction * STAGGER.threshold_speed * speed_unit;
        }
        is_hard
    }

    /// Slows down for `delta` seconds. The velocity is exactly zero once the stagger is over.
    pub fn advance(&mut self, delta: f32) {
        self.velocity *= 1.0 - approach(self.half_life, delta);
        if self.velocity.length() <= self.slowest {
            self.velocity = Vec3::ZERO;
        }
    }
}
