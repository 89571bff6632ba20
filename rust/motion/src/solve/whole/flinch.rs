//! A blow, as it travels through a body and dies away. Each joint is a spring on top of the pose.

use super::chain::Hinge;
use super::footing::Footing;
use super::move_body;
use crate::base::math::{approach, rotation_by};
use crate::base::spring::{Spring, SpringStep};
use crate::rig::Articulation;
use crate::rig::articulation::{MAX_LINKS, Role};
use crate::{Bones, Pose};
use arrayvec::ArrayVec;
use glam::Vec3;

/// The half-lives in the time that it takes to settle.
const HALF_LIVES: f32 = 9.0;
/// The share of that half-life which a blow takes for each joint that it passes.
const TRAVEL: f32 = 0.08;
/// The share of a free link's lag that those off the blow's path have.
const LAG: f32 = 0.55;
/// The farthest that a joint is thrown, as a share of its limit and in radians.
const WIDEST: (f32, f32) = (0.7, 0.8);
/// The farthest that the body is, in leg lengths.
const FARTHEST: f32 = 0.18;
/// How far a leg that is hit comes off the ground, for each unit that it is knocked aside.
const LIFT: f32 = 0.6;
/// The share of that for a sideways knock.
const KNOCK: f32 = 0.5;
/// It has settled when nothing is farther out than this, in radians and leg lengths.
const SETTLED: f32 = 2e-4;
/// A change of speed beyond this many √(g·L) takes steps. No more than the second is ever taken up.
const STAGGERING: (f32, f32) = (0.15, 0.9);
/// The half-life of a stagger, in √(L/g).
const STAGGER_HALF_LIFE: f32 = 0.8;

#[derive(Clone, Copy, Debug, Default)]
struct Joint {
    spring: Spring,
    /// The speed that has yet to arrive, and the joints that it passes on its way.
    pending: Vec3,
    hops: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Flinch {
    joints: Vec<Joint>,
    shift: Spring,
    is_moving: bool,
}

impl Flinch {
    pub fn new(body: &Articulation) -> Self {
        Self { joints: vec![Joint::default(); body.links.len()], ..Self::default() }
    }

    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    /// `kick` is the impulse over the whole body's mass. It lands on the nearest link that it `has`.
    pub fn hit(
        &mut self,
        body: &Articulation,
        (point, kick): (Vec3, Vec3),
        settle_time: f32,
        has: impl Fn(usize) -> bool,
        bones: &impl Bones,
    ) {
        let moves: ArrayVec<Pose, MAX_LINKS> =
            body.links.iter().map(|it| it.movement(bones)).collect();
        let distance =
            |&link: &usize| body.links[link].shape.distance(moves[link].local_point(point));
        let present = (0..moves.len()).filter(|&link| has(link));
        let Some(struck) = present.min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
            return;
        };
        // A point that is off the body has no longer a lever than the skin nearest to it.
        let centre = moves[struck].point(body.links[struck].shape.frame.position);
        let point =
            centre + (point - centre).clamp_length_max(body.links[struck].shape.half.length());
        let (half_life, path) = (settle_time / HALF_LIVES, body.ancestry(struck));
        let share = (path.clone().count() as f32).sqrt().recip();
        let shift = softened(kick, Spring::speed_to_reach(FARTHEST * body.size, half_life));
        // Each link's pivot, the velocity of that, its spin, and the joints that the blow passes.
        let mut kicks = ArrayVec::<(Vec3, Vec3, Vec3, f32), MAX_LINKS>::new();
        for (index, link) in body.links.iter().enumerate() {
            let pivot = moves[index].point(link.parent.map_or(body.pivot, |_| link.rest.position));
            let (from, velocity, spin, hops) =
                link.parent.map_or((pivot, shift, Vec3::ZERO, 0.0), |parent| kicks[parent]);
            let velocity = velocity + spin.cross(pivot - from);
            let (mut inertia, mut moment) = (0.0, Vec3::ZERO);
            for (below, movement) in body.links.iter().zip(&moves).take(link.end).skip(index) {
                let arm = movement.point(below.shape.frame.position) - pivot;
                inertia += below.mass * (arm.length_squared() + below.shape.gyration());
                moment += arm * below.mass;
            }
            let stands = link.chain.is_some_and(|chain| body.chains[chain].is_leg);
            let (torque, hops) = match path.clone().position(|it| it == index) {
                Some(hops) => ((point - pivot).cross(kick) * share, hops as f32),
                None if stands => (Vec3::ZERO, hops),
                None => (velocity.cross(moment) * LAG, hops + 1.0),
            };
            let fastest = Spring::speed_to_reach(widest(link.joint.limit), half_life);
            let (own, joint) = (softened(torque / inertia, fastest), &mut self.joints[index]);
            (joint.pending, joint.hops) = ((joint.pending + own).clamp_length_max(fastest), hops);
            kicks.push((pivot, velocity, spin + own, hops));
        }
        self.shift.velocity += shift;
        self.is_moving = true;
    }

    pub fn advance(&mut self, body: &Articulation, settle_time: f32, delta: f32) {
        let half_life = settle_time / HALF_LIVES;
        let step = SpringStep::new(half_life, delta);
        let size = |spring: &Spring| spring.value.length() + half_life * spring.velocity.length();
        self.shift.advance(Vec3::ZERO, FARTHEST * body.size, &step);
        let mut most = size(&self.shift) / body.size;
        for (joint, link) in self.joints.iter_mut().zip(&body.links) {
            let arrived = joint.pending * approach(TRAVEL * half_life * joint.hops, delta);
            (joint.spring.velocity, joint.pending) =
                (joint.spring.velocity + arrived, joint.pending - arrived);
            joint.spring.advance(Vec3::ZERO, widest(link.joint.limit), &step);
            most = most.max(size(&joint.spring) + half_life * joint.pending.length());
        }
        if !(most > SETTLED && most.is_finite()) {
            self.joints.fill(Joint::default());
            (self.shift, self.is_moving) = (Spring::default(), false);
        }
    }

    /// Bends the body. The legs in `footing` are not bent, but their feet may be given other places.
    pub fn pose(&self, body: &Articulation, footing: &mut Footing, bones: &mut impl Bones) {
        for leg in &mut footing.limbs {
            let turn = self.joints[body.chains[leg.chain].segments[0]].spring.value;
            let up = body.stance.up();
            let aside = KNOCK * turn.cross(leg.target - leg.span.root).reject_from_normalized(up);
            leg.target += aside + up * (LIFT * aside.length());
        }
        for (link, joint) in body.links.iter().zip(&self.joints).skip(1) {
            let mut turn = joint.spring.value;
            if turn == Vec3::ZERO || link.chain.is_some_and(|chain| body.chains[chain].is_leg) {
                continue;
            }
            if let Some(above) = link.parent.filter(|_| link.role == Role::Hinge) {
                let above = &body.links[above];
                let turns = [above, link].map(|it| it.movement(bones).rotation);
                let hinge = Hinge::new(
                    link,
                    Vec3::ZERO,
                    turns[0],
                    [turns[0] * above.along, turns[1] * link.along],
                );
                turn = hinge.axis * turn.dot(hinge.axis).clamp(-hinge.angle.max(0.0), hinge.room);
            }
            bones.turn(link.bone, rotation_by(turn));
        }
        let pivot = body.links[0].movement(bones).point(body.pivot);
        let turned = Pose::about(pivot, rotation_by(self.joints[0].spring.value));
        move_body(body, &Pose { position: turned.position + self.shift.value, ..turned }, bones);
    }
}

fn widest(limit: f32) -> f32 {
    (WIDEST.0 * limit).min(WIDEST.1)
}

/// A vector that is as it was while it is short, and never as long as `most`.
fn softened(vector: Vec3, most: f32) -> Vec3 {
    let (way, length) = vector.normalize_and_length();
    if length > 0.0 && most > 0.0 { way * (most * (length / most).tanh()) } else { Vec3::ZERO }
}

/// The drift of a body that has been shoved off its balance. It is in world space, in m/s.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stagger {
    pub velocity: Vec3,
    /// In seconds, and the speed at which it ends.
    half_life: f32,
    slowest: f32,
}

impl Stagger {
    /// Returns whether a change of velocity along the ground is too much to take standing. `size` is L.
    pub fn shove(&mut self, kick: Vec3, size: f32, gravity: f32) -> bool {
        let unit = (gravity * size).sqrt();
        let is_hard = kick.length() > STAGGERING.0 * unit;
        if is_hard {
            self.velocity = (self.velocity + kick).clamp_length_max(STAGGERING.1 * unit);
            (self.half_life, self.slowest) =
                (STAGGER_HALF_LIFE * size / unit, 0.1 * STAGGERING.0 * unit);
        }
        is_hard
    }

    pub fn advance(&mut self, delta: f32) {
        self.velocity *= 1.0 - approach(self.half_life, delta);
        if self.velocity.length() <= self.slowest {
            self.velocity = Vec3::ZERO;
        }
    }
}
