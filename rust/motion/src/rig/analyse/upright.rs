//! Makes the rig of a model whose legs stand under its body, as a person's or a horse's do.

use super::body::BodyFinder;
use super::chain::LimbChain;
use super::limbs::Limb;
use super::measure::{GroundPlane, max_or_zero, mean, min_by_cost, mirror_x};
use super::stance::{self, Standing};
use super::tree::BoneTree;
use super::upright_leg;
use crate::Transform;
use crate::base::math;
use crate::rig::{BodyType, MIN_LEGS, Rig, UprightBones};
use glam::Vec3;

struct Tuning {
    /// An animal is too heavy to gallop if its hips are this many metres high, and its soles are wide.
    ponderous_hip_height: f32,
    /// The width of such soles, in hip heights.
    ponderous_sole_width: f32,
    /// A bare skeleton has no soles. It stands on the model's own ground if its feet are within this
    /// fraction of the hips' height of that.
    max_bare_sole: f32,
}

const TUNING: Tuning =
    Tuning { ponderous_hip_height: 1.9, ponderous_sole_width: 0.16, max_bare_sole: 0.13 };

/// `None` if a leg does not hang down from its hip.
pub(super) fn read(standing: &Standing) -> Option<Rig> {
    let tree = &standing.anatomy.tree;
    let GroundPlane { up, mut level } = standing.ground;
    let hip_of = |leg: &&Limb| {
        tree.at(upright_leg::from_hip(tree, &leg.branch, up, standing.anatomy.mirror.side)[0])
    };
    let hips = mean(standing.legs.iter().map(hip_of));
    if !tree.has_skin && (0.0..TUNING.max_bare_sole * (hips.dot(up) - level)).contains(&level) {
        level = 0.0;
    }
    // The stance starts under the hips, and then moves to the middle of the soles.
    let position = hips + up * (level - hips.dot(up));
    let mut stance = Transform { rotation: math::facing(standing.forward, up), position };
    let split = |leg: &&Limb| {
        let is_foreleg = standing.legs.len() > MIN_LEGS && stance.local_point(hip_of(leg)).z < 0.0;
        let twin = leg.twin.map(|twin| &standing.anatomy.limbs[twin].branch);
        upright_leg::split(tree, &leg.branch, twin, &stance, is_foreleg)
    };
    let mut legs: Vec<UprightBones> = standing.legs.iter().map(split).collect::<Option<_>>()?;
    let soles = legs.iter().flat_map(|leg| leg.sole).map(|point| stance.local_point(point));
    stance.position = stance.point(Vec3::Z * mean(soles).z);

    let chains: Vec<LimbChain> = legs.iter().map(|leg| chain_of(tree, leg)).collect();
    let settled = stance::settle(standing, &chains, true);
    legs.sort_by_key(|leg| {
        settled.legs.iter().position(|other| other.root_bone == leg.segments[0])
    });

    let hip_height = max_or_zero(legs.iter().map(|leg| local_hip(tree, &stance, leg).y));
    let tops = legs.iter().map(|leg| leg.blade.unwrap_or(leg.segments[0])).collect();
    let finder = BodyFinder { standing, tree, stance, hips: tops, hip_height };
    let body = finder.find(true);
    let has_limp_tail = finder.has_limp_tail(&body);
    let is_ponderous = hip_height > TUNING.ponderous_hip_height
        && legs.iter().all(|leg| leg.sole_width > TUNING.ponderous_sole_width * hip_height);

    let mut rig = settled.into_rig(standing, stance, body, BodyType::Upright);
    for (leg, bones) in rig.legs.iter_mut().zip(&legs) {
        leg.home = symmetric_home(tree, &stance, bones, &legs);
        leg.upright = Some(bones.clone());
    }
    Some(Rig { is_ponderous, has_limp_tail, ..rig })
}

/// A split leg as one chain, from its hip to the end of its longest toe.
fn chain_of(tree: &BoneTree, leg: &UprightBones) -> LimbChain {
    let mut bones = leg.segments.clone();
    match leg.foot {
        Some(foot) => bones.extend(tree.longest_path(foot)),
        None => bones.extend(&tree.longest_path(leg.segments[leg.segments.len() - 1])[1..]),
    }
    LimbChain::new(tree, bones)
}

fn local_hip(tree: &BoneTree, stance: &Transform, leg: &UprightBones) -> Vec3 {
    stance.local_point(tree.at(leg.segments[0]))
}

/// Where a leg's toe stands, in the space of the stance. The two of a pair are mirrored, since a
/// rest pose may be caught in mid-stride.
fn symmetric_home(
    tree: &BoneTree,
    stance: &Transform,
    leg: &UprightBones,
    all: &[UprightBones],
) -> Vec3 {
    let hip = local_hip(tree, stance, leg);
    let error = |other: &&UprightBones| mirror_x(local_hip(tree, stance, other)).distance(hip);
    let twin = min_by_cost(all, error).unwrap_or(leg);
    let toe_of = |leg: &UprightBones| {
        let [_, front] = leg.sole;
        stance.local_point(front)
    };
    toe_of(leg).midpoint(mirror_x(toe_of(twin))).with_y(0.0)
}
