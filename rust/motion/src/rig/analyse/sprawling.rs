//! Makes the rig of a model whose legs have any shape and number: a spider, a robot, a centipede.

use super::body::BodyFinder;
use super::chain::LimbChain;
use super::input::BodyPart;
use super::measure::extent;
use super::stance::{self, Standing};
use super::{long, upright_leg};
use crate::rig::{BodyBones, BodyType, Rig};
use glam::Vec3;

/// A body with more legs than this is taken to be a rigid shell.
const MAX_LEGS_WITH_SPINE: usize = 4;

/// `None` if it is said to be long, and its legs do not stand along a row of bones.
pub(super) fn read(standing: &Standing) -> Option<Rig> {
    let Standing { anatomy, ground, forward, hints, .. } = standing;
    let tree = &anatomy.tree;
    let chains: Vec<LimbChain> = standing.legs.iter().map(|leg| leg.chain.clone()).collect();
    let mut settled = stance::settle(standing, &chains, stance::is_upright(&chains, ground));

    // The model stays on its own ground, and it is the body that is raised to the settled stance.
    let mut stance = settled.stance;
    let skin = standing.legs.iter().flat_map(|leg| tree.points_below(leg.top()));
    let level = extent(skin, ground.up).low.min(ground.level);
    stance.position += ground.up * (level - stance.position.dot(ground.up));
    for chain in chains.iter().filter(|chain| chain.bones.len() == 1) {
        let leg = settled.legs.iter_mut().find(|leg| leg.root_bone == chain.bones[0])?;
        leg.upright = Some(upright_leg::strut(chain));
    }

    let hips: Vec<usize> = settled.legs.iter().map(|leg| leg.root_bone).collect();
    let is_long = hints.build.map(|build| build == BodyType::Long);
    if let Some(spine) = long::centipede_spine(tree, &hips, settled.leg_length, *forward, is_long) {
        let head = stance.local_point(tree.at(spine[0]));
        stance.position = stance.point(Vec3::Z * head.z);
        let body = BodyBones { spine, ..Default::default() };
        return Some(settled.into_rig(standing, stance, body, BodyType::Long));
    }
    if is_long == Some(true) {
        return None;
    }
    let needs_spine = [BodyPart::Head, BodyPart::Arm].iter().any(|&it| hints.bone_of(it).is_some());
    let bends = hips.len() <= MAX_LEGS_WITH_SPINE
        && tree.common_carrier(&hips[..2]) != tree.common_carrier(&hips[hips.len() - 2..]);
    let finder = BodyFinder { standing, tree, stance, hips, hip_height: settled.leg_length };
    let body = finder.find(bends || needs_spine);
    Some(settled.into_rig(standing, stance, body, BodyType::Sprawling))
}
