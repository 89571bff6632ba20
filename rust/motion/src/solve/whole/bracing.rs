//! The shape that a falling person takes: hands toward the ground, the head away from it, and the knees
//! giving. An arm that cannot break the fall guards the head.
//!
//! Directions that are called local are in the trunk's axes: +X is right, +Y up the spine and −Z forward.

use super::pinned_feet::PinnedLimb;
use crate::Pose;
use crate::base::math::{rotation_by, scaled_axis_between, smoothstep};
use crate::rig::Articulation;
use crate::rig::articulation::{Chain, Role};
use glam::{Quat, Vec3};

struct Tuning {
    /// How far a hand reaches out, as a fraction of its arm's length. The bent elbow is the cushion.
    reach: f32,
    /// How far the hands spread, as a tangent, in a fall forward.
    spread: f32,
    /// What is added to that in a fall backward, where the shoulders cannot go straight back.
    backward_spread: f32,
    /// An arm starts to guard the head when the cosine between the fall and its other side is this.
    far_side_from: f32,
    /// It guards fully from this cosine.
    far_side_fully: f32,
    /// Where the right wrist guards, from the middle of the head, in the head's radii.
    guard_offset: Vec3,
    /// The local direction of the right elbow as it reaches.
    reaching_elbow: Vec3,
    /// The same as it guards.
    guarding_elbow: Vec3,
    /// Radians that the neck takes the head away from the ground.
    neck_bend: f32,
    /// Radians that the spine curls in a fall backward.
    spine_curl: f32,
    /// Where an ankle goes from its hip in a fall forward, in the leg's length.
    forward_ankle: Vec3,
    /// The same in a fall backward, which sits down.
    backward_ankle: Vec3,
}

const TUNING: Tuning = Tuning {
    reach: 0.96,
    spread: 0.25,
    backward_spread: 0.5,
    far_side_from: 0.45,
    far_side_fully: 0.8,
    guard_offset: Vec3::new(1.1, 0.0, -0.9),
    reaching_elbow: Vec3::new(0.7, -0.6, 0.4),
    guarding_elbow: Vec3::new(0.5, -0.2, -0.85),
    neck_bend: 0.6,
    spine_curl: 0.6,
    forward_ankle: Vec3::new(0.05, -0.88, 0.0),
    backward_ankle: Vec3::new(0.05, -0.6, -0.55),
};

/// How far a person has braced. Each weight is from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bracing {
    /// The local direction in which the upper body will meet the ground.
    pub impact: Vec3,
    /// Of the arms and the neck.
    pub upper_weight: f32,
    /// Of the legs and the spine.
    pub leg_weight: f32,
    /// How far both arms have gone from breaking the fall to guarding the head.
    pub guard: f32,
    /// How far the legs and the spine go for sitting down, and not for landing on the hands.
    pub sitting: f32,
}

impl Bracing {
    /// The side of the trunk that is to land, as a local unit vector across the spine.
    fn side(&self) -> Vec3 {
        self.impact.with_y(0.0).normalize_or(Vec3::NEG_Z)
    }

    /// 1 for a fall straight backward, and 0 for one that is sideways or forward.
    pub fn backwardness(&self) -> f32 {
        self.side().z.max(0.0)
    }

    /// Bends the body. Its first link stays where it is.
    pub fn pose(&self, body: &Articulation, pose: &mut Pose) {
        let axes = axes_of(body, 0, pose);
        let curl = Vec3::NEG_X * (TUNING.spine_curl * self.sitting);
        let away = self.side().cross(Vec3::Y) * TUNING.neck_bend;
        bend_row(body, &[Role::Trunk], axes * curl * self.leg_weight, pose);
        bend_row(body, &[Role::Neck, Role::Head], axes * away * self.upper_weight, pose);
        for (index, chain) in body.chains.iter().enumerate() {
            let mirror = mirror_of(body, chain);
            let limb = PinnedLimb::read(body, index, pose);
            if chain.is_leg {
                self.fold_leg(body, limb, axes, mirror, pose);
            } else {
                self.place_arm(body, limb, axes, mirror, pose);
            }
        }
    }

    /// `mirror` takes what is said of the right side to this leg's.
    fn fold_leg(
        &self,
        body: &Articulation,
        mut leg: PinnedLimb,
        axes: Quat,
        mirror: Vec3,
        pose: &mut Pose,
    ) {
        let ankle = TUNING.forward_ankle.lerp(TUNING.backward_ankle, self.sitting) * mirror;
        let folded = leg.measured.root + axes * ankle * leg.measured.max_length;
        leg.target = leg.target.lerp(folded, self.leg_weight);
        leg.rotation = None;
        leg.restore(body, pose);
    }

    fn place_arm(
        &self,
        body: &Articulation,
        mut arm: PinnedLimb,
        axes: Quat,
        mirror: Vec3,
        pose: &mut Pose,
    ) {
        let spread = TUNING.spread + TUNING.backward_spread * self.backwardness();
        let outward = self.impact * mirror;
        let direction = outward.with_x(outward.x.max(0.0) + spread).normalize() * mirror;
        let reaching =
            arm.measured.root + axes * direction * (TUNING.reach * arm.measured.max_length);

        let far_side = -self.side().x * mirror.x;
        let guard =
            self.guard.max(smoothstep(TUNING.far_side_from, TUNING.far_side_fully, far_side));
        let chest_axes = axes_of(body, body.chains[arm.chain].mount, pose);
        let head = body.links.iter().find(|link| link.role == Role::Head);
        let guarding = head.map_or(reaching, |head| {
            let centre = head.movement(pose).point(head.shape.frame.position);
            centre + chest_axes * (TUNING.guard_offset * mirror * head.shape.half.x)
        });
        arm.target = arm.target.lerp(reaching.lerp(guarding, guard), self.upper_weight);
        arm.rotation = None;
        arm.restore(body, pose);
        let elbow =
            chest_axes * (TUNING.reaching_elbow.lerp(TUNING.guarding_elbow, guard) * mirror);
        point_elbow(body, arm.chain, elbow, self.upper_weight, pose);
    }
}

/// The trunk's axes, as a link carries them.
pub(super) fn axes_of(body: &Articulation, link: usize, pose: &Pose) -> Quat {
    body.links[link].movement(pose).rotation * body.stance.rotation
}

/// What takes a local vector of the right side to a limb's own side.
pub(super) fn mirror_of(body: &Articulation, chain: &Chain) -> Vec3 {
    let root = body.links[chain.segments[0]].rest.position;
    let rightward = (root - body.pivot).dot(body.stance.rotation * Vec3::X);
    Vec3::ONE.with_x(1f32.copysign(rightward))
}

/// Shares a rotation among the joints with these roles.
fn bend_row(body: &Articulation, roles: &[Role], rotation: Vec3, pose: &mut Pose) {
    let row = body.links.iter().skip(1).filter(|link| roles.contains(&link.role));
    let count = row.clone().count() as f32;
    for link in row {
        pose.rotate(link.bone, rotation_by(rotation / count));
    }
}

/// Rolls an arm about the line to its wrist, so that its elbow goes `weight` of the way to `direction`.
pub(super) fn point_elbow(
    body: &Articulation,
    chain: usize,
    direction: Vec3,
    weight: f32,
    pose: &mut Pose,
) {
    let chain = &body.chains[chain];
    let [upper, lower, ..] = chain.segments[..] else { return };
    let shoulder = pose.transform(body.links[upper].bone).position;
    let Some(line) = (body.tip(chain, pose) - shoulder).try_normalize() else { return };
    let elbow = pose.transform(body.links[lower].bone).position - shoulder;
    if let Some(from) = elbow.reject_from_normalized(line).try_normalize()
        && let Some(to) = direction.reject_from_normalized(line).try_normalize()
    {
        let roll = scaled_axis_between(from, to).project_onto_normalized(line);
        pose.rotate(body.links[upper].bone, rotation_by(roll * weight));
    }
}
