//! Takes the tip of a limb of any number of hinges to a point, from the pose that it has.
//!
//! All hinges fold or straighten together until the limb spans the distance. It then swings by way
//! of the middle of its range, so the only direction in which it could flip is one that it never takes.

use crate::base::math::{arc, ramp, rotation_by, smoothstep, turn_between};
use crate::rig::articulation::{Chain, Link};
use crate::rig::{Articulation, MAX_SEGMENTS};
use crate::{Bones, Pose};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};
use std::f32::consts::PI;

/// The sine of a bend at which a clip's own axis counts as much as the rig's.
const DOUBTFUL: f32 = 0.03;
/// Between these sines, a clip is believed even if it bends a joint the wrong way.
const INSISTENT: (f32, f32) = (0.25, 0.45);
/// The share of its length that a limb is folded to, at most, for a target.
const TIGHTEST: f32 = 0.33;
const SEARCH_STEPS: usize = 12;
/// The share of the limb's length to which its span is found.
const PRECISION: f32 = 1e-5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hinge {
    bone: usize,
    pivot: Vec3,
    pub axis: Vec3,
    /// How far it is bent, and how much farther it can go.
    pub angle: f32,
    pub room: f32,
}

impl Hinge {
    /// The joint of `link`, between segments that point along `ways`. `turn` takes the upper one from rest.
    pub fn new(link: &Link, pivot: Vec3, turn: Quat, [upper, lower]: [Vec3; 2]) -> Self {
        let usual = (turn * link.joint.axis).reject_from_normalized(upper);
        let shown = upper.cross(lower);
        let sine = shown.length();
        let belief = ramp(-0.5, 0.0, shown.dot(usual) / sine.max(1e-9)).max(ramp(
            INSISTENT.0,
            INSISTENT.1,
            sine,
        ));
        let doubt = DOUBTFUL * (1.0 - ramp(INSISTENT.0, INSISTENT.1, sine));
        let axis = (shown * belief + usual * doubt).normalize_or(upper.any_orthonormal_vector());
        let angle = shown.dot(axis).atan2(upper.dot(lower));
        Self { bone: link.bone, pivot, axis, angle, room: (link.joint.limit - angle).max(0.0) }
    }

    /// Its turn at a `fold` from −1, which is straight, to 1.
    fn turn(&self, fold: f32) -> Vec3 {
        self.axis * (fold * if fold < 0.0 { self.angle } else { self.room })
    }
}

/// A limb as it was measured.
#[derive(Clone, Debug)]
pub(super) struct Span {
    bone: usize,
    pub root: Vec3,
    pub tip: Vec3,
    pub hinges: ArrayVec<Hinge, MAX_SEGMENTS>,
    pub shortest: f32,
    pub longest: f32,
    /// The middle of its cone, and the angle from there to the rim.
    pub middle: Vec3,
    pub limit: f32,
}

impl Span {
    /// The first `count` segments of a chain, the last of which carries `tip`.
    pub fn measure(
        body: &Articulation,
        (chain, count): (&Chain, usize),
        tip: Vec3,
        bones: &impl Bones,
    ) -> Self {
        let upper = &body.links[chain.segments[0]];
        let (mut above, mut hinges) = ((upper, bones.pose(upper.bone)), ArrayVec::new());
        let root = above.1.position;
        for index in 1..count {
            let link = &body.links[chain.segments[index]];
            let pose = bones.pose(link.bone);
            let next = chain.segments[..count].get(index + 1);
            let next = next.map_or(tip, |&next| bones.pose(body.links[next].bone).position);
            let ways = [pose.position - above.1.position, next - pose.position];
            let turn = above.1.rotation * above.0.rest.rotation.conjugate();
            hinges.push(Hinge::new(
                link,
                pose.position,
                turn,
                ways.map(|it| it.normalize_or(Vec3::Y)),
            ));
            above = (link, pose);
        }
        let at_rest = if count == 1 { upper.along } else { chain.tip - upper.rest.position };
        let mount = body.links[chain.mount].movement(bones).rotation;
        let middle = (mount * rotation_by(upper.joint.middle) * at_rest).normalize_or(Vec3::Y);
        let (way, now) = (tip - root).normalize_and_length();
        let limit = if way.dot(middle) > upper.joint.limit.cos() {
            upper.joint.limit
        } else {
            turn_between(middle, way).length()
        };
        let mut span = Self {
            bone: upper.bone,
            root,
            tip,
            hinges,
            shortest: now,
            longest: now,
            middle,
            limit,
        };
        span.longest = span.tip_at(-1.0).distance(root).max(now);
        span.shortest = span.tip_at(1.0).distance(root).min(now);
        span
    }

    pub fn length(&self) -> f32 {
        self.tip.distance(self.root)
    }

    /// The least distance at which the limb does not whip round as its target passes.
    pub fn nearest(&self) -> f32 {
        self.shortest.max((TIGHTEST * self.longest).min(self.length()))
    }

    /// The nearest place to `target` that keeps to the cone. Directly behind the cone or at its apex
    /// no side is nearest, so toward those the limb goes back to the middle.
    pub fn within_cone(&self, target: Vec3) -> Vec3 {
        let (way, distance) = (target - self.root).normalize_and_length();
        if distance >= self.nearest() && way.dot(self.middle) >= self.limit.cos() {
            return target;
        }
        let turn = if distance > 0.0 { turn_between(self.middle, way) } else { Vec3::ZERO };
        let turn = limited(turn, self.limit) * smoothstep(0.0, self.nearest(), distance);
        self.root + rotation_by(turn) * self.middle * distance.max(self.nearest())
    }

    /// Poses the limb, which has been `carried` along by this turn since it was measured. `target` is
    /// in the space that it was measured in.
    pub fn reach(&self, target: Vec3, carried: Quat, bones: &mut impl Bones) {
        let (to, distance) = (target - self.root).normalize_and_length();
        if distance <= 0.0 || self.length() <= 0.0 {
            return;
        }
        let fold = self.fold_for(distance.clamp(self.shortest, self.longest));
        for hinge in self.hinges.iter().rev() {
            bones.turn(hinge.bone, rotation_by(carried * hinge.turn(fold)));
        }
        let (before, after) = (self.tip - self.root, self.tip_at(fold) - self.root);
        let swing = arc(self.middle, to) * arc(before, self.middle) * arc(after, before);
        bones.turn(self.bone, (carried * swing * carried.conjugate()).normalize());
    }

    fn tip_at(&self, fold: f32) -> Vec3 {
        let bend = |tip: Vec3, hinge: &Hinge| {
            Pose::about(hinge.pivot, rotation_by(hinge.turn(fold))).point(tip)
        };
        self.hinges.iter().rev().fold(self.tip, bend)
    }

    fn fold_for(&self, distance: f32) -> f32 {
        let now = self.length();
        if let [hinge] = self.hinges.as_slice() {
            let (upper, lower) = (hinge.pivot - self.root, self.tip - hinge.pivot);
            let across = lower.reject_from_normalized(hinge.axis).length();
            let cosine = (distance * distance - upper.length_squared() - lower.length_squared())
                / (2.0 * upper.length() * across).max(1e-12);
            let turn = cosine.clamp(-1.0, 1.0).acos() - hinge.angle;
            // A hinge that the clip has bent backward is taken through straight.
            let through = if hinge.angle < 0.0 {
                smoothstep(0.0, DOUBTFUL, 1.0 - distance / now)
            } else {
                1.0
            };
            let whole = if turn < 0.0 { hinge.angle } else { hinge.room };
            return if whole > 0.0 { (through * turn / whole).clamp(-1.0, 1.0) } else { 0.0 };
        }
        // False position, with the Illinois rule.
        let mut near = (0.0, now - distance);
        let mut far = if distance > now {
            (-1.0, self.longest - distance)
        } else {
            (1.0, self.shortest - distance)
        };
        for _ in 0..SEARCH_STEPS {
            if near.1.abs() < PRECISION * self.longest || near.1 == far.1 {
                break;
            }
            let fold = (near.0 * far.1 - far.0 * near.1) / (far.1 - near.1);
            let miss = self.tip_at(fold).distance(self.root) - distance;
            far = if miss * near.1 < 0.0 { near } else { (far.0, 0.5 * far.1) };
            near = (fold, miss);
        }
        near.0
    }
}

/// A turn cut down to `limit`. Toward half a turn, where its axis flips, it shrinks to none.
pub(super) fn limited(turn: Vec3, limit: f32) -> Vec3 {
    let angle = turn.length();
    if angle <= limit { turn } else { turn * (limit / angle * smoothstep(PI, limit, angle)) }
}
