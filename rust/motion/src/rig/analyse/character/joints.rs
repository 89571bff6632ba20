//! Gives each link's joint its range, and groups the links of each limb into a chain.
//!
//! A rest pose says nothing of how far a joint goes, so limits come from its role. A spine, a neck or
//! a tail divides one total among its links, and so bends as far however many it has. Angles are in
//! radians.

use super::limb_bones::LimbBones;
use super::roles::POSED;
use crate::base::math::scaled_axis_between;
use crate::rig::articulation::{Chain, JointRange, Role};
use crate::rig::{Articulation, MAX_SEGMENTS};
use arrayvec::ArrayVec;
use glam::Vec3;

/// The limits that differ between an erect body and a level one.
struct PostureLimits {
    /// Of the first link, which tilts the whole body.
    pelvis: f32,
    /// Of all other links of the spine together.
    whole_spine: f32,
    /// Of the neck and the head together.
    whole_neck: f32,
    /// Of the hip of a leg that does not sprawl.
    hip: f32,
    /// The fraction of its limit by which the range of a joint of the trunk lies forward.
    forward_bias: f32,
}

const ERECT: PostureLimits = PostureLimits {
    pelvis: 0.95,
    whole_spine: 1.1,
    whole_neck: 1.3,
    hip: 1.25,
    forward_bias: 0.45,
};
const LEVEL: PostureLimits =
    PostureLimits { pelvis: 0.4, whole_spine: 0.9, whole_neck: 3.0, hip: 1.1, forward_bias: 0.0 };

struct Tuning {
    /// The limit of all appendages together.
    whole_tail: f32,
    /// The greatest limit of any one joint of a spine, a neck or a tail.
    max_row_joint: f32,
    /// The limit of a collar bone or a shoulder blade, and the least of an appendage.
    girdle: f32,
    /// The limits of the other joints of limbs.
    shoulder: f32,
    sprawling_hip: f32,
    wrist: f32,
    ankle: f32,
    /// The most that any hinge bends.
    max_hinge: f32,
    /// How much all the hinges of a limb together bend beyond their rest.
    whole_limb_bend: f32,
    /// The sine of a bend at rest that shows a hinge's axis.
    min_bend_sine: f32,
    /// The fraction of its limit that a ball joint twists by.
    twist_fraction: f32,
    /// The direction of an erect body's arm in the middle of its range: outward, up and back.
    neutral_arm: Vec3,
    /// The same for its leg.
    neutral_leg: Vec3,
}

const TUNING: Tuning = Tuning {
    whole_tail: 2.0,
    max_row_joint: 0.7,
    girdle: 0.35,
    shoulder: 2.0,
    sprawling_hip: 1.4,
    wrist: 1.3,
    ankle: 0.9,
    max_hinge: 2.6,
    whole_limb_bend: 3.6,
    min_bend_sine: 0.14,
    twist_fraction: 0.4,
    neutral_arm: Vec3::new(0.72, -0.25, -0.62),
    neutral_leg: Vec3::new(0.2, -0.8, -0.55),
};

/// Gives every link a ball joint. [`add_chain`] then replaces those of the limbs.
pub(super) fn limit_trunk(body: &mut Articulation) {
    let posture = posture_limits(body);
    let count = |role: Role| body.links.iter().filter(|link| link.role == role).count();
    let spine_joints = count(Role::Trunk) - 1;
    let neck_joints = count(Role::Neck) + count(Role::Head);
    let is_long = spine_joints > POSED.max_spine_links;
    let spine_limit = if is_long {
        TUNING.max_row_joint
    } else {
        (posture.whole_spine / spine_joints as f32).min(TUNING.max_row_joint)
    };
    let neck_limit = (posture.whole_neck / neck_joints as f32).min(TUNING.max_row_joint);
    let appendage_limit = (TUNING.whole_tail / count(Role::Appendage) as f32)
        .clamp(TUNING.girdle, TUNING.max_row_joint);
    let forward_bias = body.stance.rotation * Vec3::NEG_X * posture.forward_bias;
    for link in &mut body.links {
        let limit = match link.role {
            Role::Trunk if link.parent.is_none() => posture.pelvis,
            Role::Trunk => spine_limit,
            Role::Neck | Role::Head => neck_limit,
            Role::Girdle => TUNING.girdle,
            _ => appendage_limit,
        };
        let middle = if link.role == Role::Trunk { forward_bias * limit } else { Vec3::ZERO };
        link.joint = ball_joint(limit, middle);
    }
}

/// Adds a limb's chain and limits its joints, unless it lacks a link or hangs from none.
pub(super) fn add_chain(body: &mut Articulation, limb: &LimbBones) {
    let segments: Option<ArrayVec<usize, MAX_SEGMENTS>> =
        limb.segments.iter().map(|&bone| body.link_at(bone)).collect();
    let Some(segments) = segments else { return };
    let Some(mount) = body.links[segments[0]].parent else { return };
    let chain = body.chains.len();

    let mut points: Vec<Vec3> =
        segments.iter().map(|&link| body.links[link].rest.position).collect();
    points.push(limb.tip);
    let directions: Vec<Vec3> =
        points.windows(2).map(|pair| (pair[1] - pair[0]).normalize()).collect();
    for (index, &link) in segments.iter().enumerate() {
        let joint = if index == 0 {
            shoulder_or_hip(body, limb, points[0])
        } else {
            hinge(directions[index - 1], directions[index], limb.bend, segments.len() - 1)
        };
        let link = &mut body.links[link];
        link.chain = Some(chain);
        link.along = directions[index];
        link.joint = joint;
    }

    let end = limb.end.and_then(|bone| body.link_at(bone));
    if let Some(end) = end {
        let limit = if limb.is_leg() { TUNING.ankle } else { TUNING.wrist };
        body.links[end].chain = Some(chain);
        body.links[end].joint = ball_joint(limit, Vec3::ZERO);
    }
    body.chains.push(Chain {
        segments,
        end,
        mount,
        tip: limb.tip,
        is_leg: limb.is_leg(),
        leg: limb.leg,
        mass: 0.0,
        distal_mass: 0.0,
    });
}

fn posture_limits(body: &Articulation) -> &'static PostureLimits {
    if body.is_erect { &ERECT } else { &LEVEL }
}

fn ball_joint(limit: f32, middle: Vec3) -> JointRange {
    JointRange { limit, twist: TUNING.twist_fraction * limit, middle, axis: Vec3::ZERO }
}

/// The joint between two segments with these directions, in a limb that has `hinge_count` of them.
fn hinge(upper: Vec3, lower: Vec3, bend: Vec3, hinge_count: usize) -> JointRange {
    let rest_axis = upper.cross(lower);
    let axis =
        if rest_axis.length() > TUNING.min_bend_sine { rest_axis } else { bend.cross(upper) };
    let extra_bend = TUNING.whole_limb_bend / hinge_count as f32;
    JointRange {
        limit: (upper.angle_between(lower) + extra_bend).min(TUNING.max_hinge),
        axis: axis.try_normalize().unwrap_or_else(|| upper.any_orthonormal_vector()),
        ..Default::default()
    }
}

/// The first joint of a limb, which is at `position`.
fn shoulder_or_hip(body: &Articulation, limb: &LimbBones, position: Vec3) -> JointRange {
    let limit = if !limb.is_leg() {
        TUNING.shoulder
    } else if body.is_sprawling && !body.is_erect {
        TUNING.sprawling_hip
    } else {
        posture_limits(body).hip
    };
    if !body.is_erect {
        return ball_joint(limit, Vec3::ZERO);
    }
    // People are modelled with their arms at any angle, so the range cannot be centred on the rest pose.
    let neutral = if limb.is_leg() { TUNING.neutral_leg } else { TUNING.neutral_arm };
    let side = 1f32.copysign(body.stance.local_point(position).x);
    let neutral = body.stance.rotation * neutral.with_x(neutral.x * side).normalize();
    let at_rest = (limb.tip - position).normalize_or(neutral);
    ball_joint(limit, scaled_axis_between(at_rest, neutral))
}
