//! Reads a model as having no legs to walk on: a snake, a swimmer or a flyer.
//!
//! Such a reading competes with those that stand, by its score. Every pair of limbs that looks like
//! legs counts against it.

use super::anatomy::Anatomy;
use super::input::{BodyPart, Hints};
use super::limbs::{Limb, trunk_bones};
use super::measure::{Ramp, extent, mean, min_by_cost};
use super::surface::mean_flatness;
use super::{clips, facing, long};
use crate::Transform;
use crate::rig::{BodyBones, BodyType, Rig};
use glam::Vec3;
use std::f32::consts::PI;
use std::sync::Arc;

struct Tuning {
    /// How much a pair of rods looks like legs, by its length in model sizes.
    leg_length: Ramp,
    /// The same by the area of each, as a fraction of the model's. Fangs and feelers have less.
    leg_area: Ramp,
    /// What each such pair costs a snake or a swimmer.
    leg_cost: f32,
    /// What it costs a flyer, which may well have legs that are tucked away.
    flyer_leg_cost: f32,
    /// The most pairs that count.
    max_leg_pairs: f32,
    /// The score of a body with none.
    base_score: f32,
    /// How much a body looks like a snake's, by its length over its diameter.
    slenderness: Ramp,
    /// One that is this slender is a snake, whatever fins it has.
    eel_slenderness: f32,
    /// How much the skin of its rear end looks like a fin, by its flatness.
    tail_fin: Ramp,
    /// The length of that end, as a fraction of the body's.
    tail_length: f32,
    /// A swimmer is at least this many times as long as it is tall, or else has fins.
    min_elongation: f32,
    /// The vote for flying of wings that have this fraction of the model's area. Fins have less.
    wing_area: Ramp,
    /// The vote of a name of a bone or of a clip, for flying or against.
    name_vote: f32,
}

const TUNING: Tuning = Tuning {
    leg_length: Ramp { from: 0.06, to: 0.16 },
    leg_area: Ramp { from: 0.005, to: 0.02 },
    leg_cost: 1.0,
    flyer_leg_cost: 0.1,
    max_leg_pairs: 2.0,
    base_score: 0.0,
    slenderness: Ramp { from: 4.5, to: 7.0 },
    eel_slenderness: 14.0,
    tail_fin: Ramp { from: 0.68, to: 0.8 },
    tail_length: 0.2,
    min_elongation: 1.5,
    wing_area: Ramp { from: 0.25, to: 0.55 },
    name_vote: 0.6,
};

/// The rig and its score. `None` if the model is no such creature, and is not said to be.
pub(super) fn read(anatomy: &Anatomy, hints: &Hints) -> Option<(Rig, f32)> {
    let tree = &anatomy.tree;
    let row =
        long::longest_row(tree, &trunk_bones(tree, anatomy.pairs().flatten().collect::<Vec<_>>()))?;
    let stance = facing::without_legs(anatomy, hints);
    let build = hints.build.or_else(|| likely_build(anatomy, &row, &stance, hints))?;
    let leg_cost = if build == BodyType::Flying { TUNING.flyer_leg_cost } else { TUNING.leg_cost };
    let score = TUNING.base_score - leg_cost * leg_pairs(anatomy);
    let rig = match build {
        BodyType::Long => long::snake(tree, row, stance.up(), hints)?,
        BodyType::Swimming | BodyType::Flying => unwalking(anatomy, row, stance, build),
        BodyType::Upright | BodyType::Sprawling => return None,
    };
    Some((rig, score))
}

/// About how many pairs of its limbs look like legs.
fn leg_pairs(anatomy: &Anatomy) -> f32 {
    let likeness = |[limb, _]: [&Limb; 2]| match limb.stated.or(limb.named) {
        None | Some(BodyPart::Leg) if !anatomy.is_wing(limb) => {
            let tree = &anatomy.tree;
            let bulk = if tree.has_skin { TUNING.leg_area.at(limb.area / tree.area) } else { 1.0 };
            (1.0 - limb.bladeness) * bulk * TUNING.leg_length.at(limb.chain.length / tree.size)
        }
        _ => 0.0,
    };
    anatomy.pairs().map(likeness).sum::<f32>().min(TUNING.max_leg_pairs)
}

fn likely_build(
    anatomy: &Anatomy,
    row: &[usize],
    stance: &Transform,
    hints: &Hints,
) -> Option<BodyType> {
    let tree = &anatomy.tree;
    if !tree.has_skin {
        let is_snake = hints.leg_count == Some(0) || long::is_bare_snake(tree, row);
        return is_snake.then_some(BodyType::Long);
    }
    if is_flyer(anatomy) {
        return Some(BodyType::Flying);
    }
    let length = tree.length_to_skin_end(row);
    let slenderness = PI * length * length / tree.area;
    let fins = fin_likeness(anatomy, stance);
    if slenderness > TUNING.eel_slenderness || TUNING.slenderness.at(slenderness) - fins > 0.5 {
        return Some(BodyType::Long);
    }
    let size_along = |axis: Vec3| extent(tree.all_points(), stance.rotation * axis).length();
    let is_elongated = size_along(Vec3::Z) > TUNING.min_elongation * size_along(Vec3::Y);
    if fins > 0.5 || is_elongated || clips::has_clip_named(tree, &["swim"]) {
        Some(BodyType::Swimming)
    } else {
        (hints.leg_count == Some(0)).then_some(BodyType::Long)
    }
}

/// Whether its wings are for the air. A ray's and a turtle's are much like them.
fn is_flyer(anatomy: &Anatomy) -> bool {
    let tree = &anatomy.tree;
    let wings: Vec<&Limb> = anatomy.limbs.iter().filter(|limb| anatomy.is_wing(limb)).collect();
    if wings.iter().any(|wing| wing.stated.is_some()) {
        return true;
    }
    let is_any_named = |part| anatomy.limbs.iter().any(|limb| limb.named == Some(part));
    let vote = |holds: bool| if holds { TUNING.name_vote } else { 0.0 };
    let area: f32 = wings.iter().map(|wing| wing.area).sum();
    let votes = TUNING.wing_area.at(area / tree.area)
        + vote(is_any_named(BodyPart::Wing))
        + vote(clips::has_clip_named(tree, &["fly", "flying", "flight", "flap", "glide"]))
        + vote(leg_pairs(anatomy) > 0.5)
        - vote(is_any_named(BodyPart::Fin))
        - vote(clips::has_clip_named(tree, &["swim"]));
    !wings.is_empty() && votes > 0.5
}

/// From 0 to 1: whether it has a flat tail, or a pair of blades.
fn fin_likeness(anatomy: &Anatomy, stance: &Transform) -> f32 {
    let tree = &anatomy.tree;
    let back = stance.rotation * Vec3::Z;
    let span = extent(tree.all_points(), back);
    let start = span.high - TUNING.tail_length * span.length();
    let rear = tree.faces.iter().map(|faces| {
        super::surface::Surface::of(faces.iter().filter(|face| face.centre.dot(back) > start))
    });
    let of_limb = |limb: &Limb| match limb.stated.or(limb.named) {
        Some(BodyPart::Fin) => 1.0,
        None | Some(BodyPart::Leg) if limb.twin.is_some() => limb.bladeness,
        _ => 0.0,
    };
    anatomy.limbs.iter().map(of_limb).fold(TUNING.tail_fin.at(mean_flatness(rear)), f32::max)
}

/// A swimmer or a flyer. Its spine is from its head to its tail, and its stance is under its middle.
fn unwalking(anatomy: &Anatomy, mut spine: Vec<usize>, stance: Transform, build: BodyType) -> Rig {
    let tree = &anatomy.tree;
    let back = stance.rotation * Vec3::Z;
    spine.retain(|&bone| tree.is_used(bone));
    if tree.at(spine[0]).dot(back) > tree.at(spine[spine.len() - 1]).dot(back) {
        spine.reverse();
    }
    let mut body = BodyBones::default();
    let mut fins = Vec::new();
    for limb in anatomy.limbs.iter().filter(|limb| !spine.contains(&limb.top())) {
        let is_fin = match limb.stated.or(limb.named) {
            Some(BodyPart::Fin) => true,
            None | Some(BodyPart::Leg | BodyPart::Wing) if limb.stated.is_none() => {
                limb.twin.is_some() || limb.bladeness > 0.5
            }
            _ => false,
        };
        if limb.stated == Some(BodyPart::Wing) || build == BodyType::Flying && anatomy.is_wing(limb)
        {
            body.wings.push(limb.top());
        } else if is_fin && (build == BodyType::Swimming || limb.stated.is_some()) {
            fins.push(limb.top());
        }
    }
    // A flyer that is said to be one has wings, however little they look like it.
    if build == BodyType::Flying && body.wings.is_empty() {
        let open = anatomy.pairs().filter(|[limb, _]| limb.stated.is_none());
        body.wings
            .extend(min_by_cost(open, |[limb, _]| -limb.area).into_iter().flatten().map(Limb::top));
    }
    let middle = mean(tree.origins(&spine));
    let up = stance.up();
    let position = middle + up * (extent(tree.all_points(), up).low - middle.dot(up));
    Rig {
        stance: Transform { position, ..stance },
        build,
        body: BodyBones { spine, ..body },
        fins,
        ..Rig::bare(Arc::new(tree.skeleton.clone()), stance.rotation)
    }
}
