//! Makes rigs of a footing: upright or sprawling as its legs are, facing its front, and with what a
//! person who looked at the result would doubt.

use super::anatomy::Anatomy;
use super::facing::{self, Facing};
use super::footing_score::Footing;
use super::input::{BodyPart, Hints};
use super::limbs::Limb;
use super::measure::{Ramp, extent, horizontal_direction, median};
use super::stance::{self, Standing};
use super::{sprawling, upright, upright_leg};
use crate::rig::{BodyType, MAX_UPRIGHT_LEGS, MIN_LEGS, Rig};

struct Tuning {
    /// How much legs sprawl, by how far they stand out to the side in heights of their hips.
    sprawl: Ramp,
    /// A body with over four legs is upright only if they are this tall, in lengths of the body.
    min_many_legged_height: f32,
    /// What the less likely of the two builds costs, when it is as likely as the other.
    other_build_cost: f32,
    /// What it costs besides, when the other is beyond doubt.
    wrong_build_cost: f32,
    /// A model that is tipped by more than this to stand is in doubt, in degrees.
    max_tipping: f32,
    /// So is a facing that has won by fewer votes.
    min_facing_margin: f32,
    /// A leg with no twin is one of a ring if its length is within this ratio of another's.
    ring_similarity: f32,
}

const TUNING: Tuning = Tuning {
    sprawl: Ramp { from: 0.25, to: 0.65 },
    min_many_legged_height: 0.3,
    other_build_cost: 0.3,
    wrong_build_cost: 1.0,
    max_tipping: 30.0,
    min_facing_margin: 0.4,
    ring_similarity: 0.82,
};

/// One way to read a model.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Its skeleton rests in the pose that it stands in, which may not be the model's rest pose.
    pub rig: Rig,
    /// About 1 for each sound pair of legs. It serves only to compare readings of one model.
    pub score: f32,
    pub doubt: Option<Doubt>,
}

/// What looks wrong about a reading before it has taken a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// It is a swimmer or a flyer, and will not walk.
    NoLegs,
    /// It is a snake, but has limbs that may be legs.
    IdleLimbs,
    /// No set of limbs stands well.
    PoorFooting,
    /// It was tipped by this many degrees to stand.
    Tipped(f32),
    /// The leg from this bone has no match on the other side.
    OddLeg(usize),
    /// Little tells its front from its rear.
    Facing,
}

/// The upright and the sprawling rig on this footing, as far as each can be made and is allowed.
pub(super) fn readings(anatomy: &Anatomy, footing: &Footing, hints: &Hints) -> Vec<Reading> {
    let up = footing.ground.up;
    let side = horizontal_direction(anatomy.mirror.side, up).unwrap_or(anatomy.mirror.side);
    let legs: Vec<&Limb> = footing.legs.iter().map(|&limb| &anatomy.limbs[limb]).collect();
    let others = (0..anatomy.limbs.len()).filter(|limb| !footing.legs.contains(limb));
    let others: Vec<&Limb> = others.map(|limb| &anatomy.limbs[limb]).collect();
    let chains: Vec<_> = legs.iter().map(|leg| leg.chain.clone()).collect();
    let sprawl = sprawl(anatomy, footing);
    let is_under_body = sprawl < 0.5 || stance::is_upright(&chains, &footing.ground);
    let Facing { forward, margin } =
        facing::forward(&anatomy.tree, &legs, &others, &footing.ground, side, is_under_body, hints);
    let doubt = doubt(anatomy, footing, margin, hints);
    let standing = Standing { anatomy, legs, others, ground: footing.ground, forward, hints };

    let is_paired = |leg: &&Limb| leg.twin.is_some_and(|twin| footing.legs.contains(&twin));
    let could_be_upright =
        standing.legs.len() <= MAX_UPRIGHT_LEGS && standing.legs.iter().all(is_paired);
    let mut rigs = Vec::new();
    if could_be_upright && hints.build.is_none_or(|build| build == BodyType::Upright) {
        rigs.extend(upright::read(&standing).map(|rig| (rig, sprawl)));
    }
    if hints.build != Some(BodyType::Upright) {
        rigs.extend(sprawling::read(&standing).map(|rig| (rig, 1.0 - sprawl)));
    }
    let has_choice = rigs.len() > 1;
    let reading = |(rig, misfit): (Rig, f32)| {
        let mut score = footing.score;
        if has_choice && misfit >= 0.5 {
            score -= TUNING.other_build_cost + TUNING.wrong_build_cost * (2.0 * misfit - 1.0);
        }
        Reading { rig, score, doubt }
    };
    rigs.into_iter().map(reading).collect()
}

/// From 0 for legs that stand under the body to 1 for legs that are out to its sides.
pub(super) fn sprawl(anatomy: &Anatomy, footing: &Footing) -> f32 {
    let Anatomy { tree, mirror, limbs } = anatomy;
    let legs: Vec<&Limb> = footing.legs.iter().map(|&limb| &limbs[limb]).collect();
    let up = footing.ground.up;
    if legs.len() == MIN_LEGS {
        return 0.0;
    }
    let height = median(legs.iter().map(|leg| leg.chain.hip.dot(up) - footing.ground.level));
    let body_length = extent(tree.all_points(), up.cross(mirror.side)).length();
    if legs.len() > 2 * MIN_LEGS && height < TUNING.min_many_legged_height * body_length {
        return 1.0;
    }
    let splays = legs.iter().map(|leg| upright_leg::splay(tree, &leg.branch, up, mirror.side));
    splays.map(|splay| TUNING.sprawl.at(splay)).sum::<f32>() / legs.len() as f32
}

fn doubt(anatomy: &Anatomy, footing: &Footing, facing_margin: f32, hints: &Hints) -> Option<Doubt> {
    let legs = || footing.legs.iter().map(|&limb| &anatomy.limbs[limb]);
    let is_odd = |leg: &&Limb| {
        let is_in_ring = || {
            let mut others = legs().filter(|other| other.top() != leg.top());
            leg.side == 0.0
                && others.any(|it| it.chain.resembles(&leg.chain, TUNING.ring_similarity))
        };
        leg.twin.is_none() && leg.stated != Some(BodyPart::Leg) && !is_in_ring()
    };
    let ups = anatomy.tree.model.unit_ups();
    let tippings = ups.iter().map(|up| up.angle_between(footing.ground.up).to_degrees());
    let tipping = tippings.fold(f32::MAX, f32::min);
    if let Some(odd) = legs().find(is_odd) {
        Some(Doubt::OddLeg(odd.chain.bones[0]))
    } else if tipping > TUNING.max_tipping && hints.leg_bones.is_empty() {
        Some(Doubt::Tipped(tipping))
    } else {
        (facing_margin < TUNING.min_facing_margin).then_some(Doubt::Facing)
    }
}
