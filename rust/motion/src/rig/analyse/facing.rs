//! Finds which end of a creature is its front.
//!
//! No one sign tells the front from the rear in every creature, so ten of them vote. L is the median
//! leg length.

use super::anatomy::Anatomy;
use super::chain::LimbChain;
use super::clips::{self, LegEnds};
use super::input::{BodyPart, Hints};
use super::limbs::{Limb, trunk_bones};
use super::long::longest_row;
use super::measure::{GroundPlane, extent, horizontal_direction, mean, median};
use super::stance::foot_offset;
use super::tree::BoneTree;
use crate::Transform;
use crate::base::math::facing;
use crate::rig::BonePoint;
use glam::Vec3;

/// What stands for L on a body with no legs, in model sizes.
const LEGLESS_UNIT: f32 = 0.25;
/// A legless model whose mirror plane is within this sine of vertical stands as its file has it.
const MAX_ROLL_SINE: f32 = 0.3;

const FRONT_NAMES: &[&str] =
    &["front", "foreleg", "head", "neck", "jaw", "eye", "antenn", "fang", "mandib"];
const REAR_NAMES: &[&str] = &["back", "rear", "hind", "tail", "abdomen", "sting"];
const RIGHT_NAMES: &[&str] = &["right", "r"];
const LEFT_NAMES: &[&str] = &["left", "l"];

/// How much one sign of the front counts.
struct Vote {
    weight: f32,
    /// Added to the weight if the legs are upright.
    upright_bonus: f32,
    /// The evidence at which it has its whole weight.
    saturation: f32,
}

impl Vote {
    /// `evidence` is positive for a front along the axis, and `unit` is that of the saturation.
    fn cast(&self, evidence: f32, unit: f32, is_upright: bool) -> f32 {
        let weight = if is_upright { self.weight + self.upright_bonus } else { self.weight };
        weight * (evidence / (self.saturation * unit)).clamp(-1.0, 1.0)
    }
}

struct FrontTuning {
    /// Bones are named for the front or the rear. The evidence is a cosine, cubed.
    front_names: Vote,
    /// Bones are named for the left and the right. The evidence is a cosine.
    side_names: Vote,
    /// A face has more vertices than a rump. The evidence is in body lengths.
    detail: Vote,
    /// An abdomen or a tail sticks out farther than a head. The evidence is in L.
    overhang: Vote,
    /// An animal on four upright legs holds its head above its tail. The evidence is in L.
    head_height: Vote,
    /// Feet point forward. The evidence is in L.
    toes: Vote,
    /// Antennae, fangs and arms are at the front. The evidence is a number of limbs.
    paired_limbs: Vote,
    /// A long single limb is a tail. The evidence is its number of bones beyond two.
    tail: Vote,
    /// Gaits travel forward. The evidence is from −1 to 1.
    clips: Vote,
    /// glTF has models face +Z. The evidence is a cosine.
    convention: Vote,
    /// That vote is for a body that lies along Z, within this cosine.
    convention_cosine: f32,
    /// The same for any other body.
    oblique_convention: Vote,
    /// How much of each end of the body is measured for its height, in body lengths.
    end_length: f32,
    /// A limb is wholly at one end if its tip is this far from the middle of the hips, in L.
    end_distance: f32,
}

const FRONT: FrontTuning = FrontTuning {
    front_names: Vote { weight: 3.0, upright_bonus: 0.0, saturation: 0.3 },
    side_names: Vote { weight: 0.8, upright_bonus: 0.7, saturation: 0.5 },
    detail: Vote { weight: 1.2, upright_bonus: 0.0, saturation: 0.1 },
    overhang: Vote { weight: 1.0, upright_bonus: -0.6, saturation: 0.25 },
    head_height: Vote { weight: 0.0, upright_bonus: 1.0, saturation: 0.25 },
    toes: Vote { weight: 0.0, upright_bonus: 2.5, saturation: 0.04 },
    paired_limbs: Vote { weight: 1.0, upright_bonus: -0.6, saturation: 1.0 },
    tail: Vote { weight: 0.8, upright_bonus: 0.0, saturation: 2.0 },
    clips: Vote { weight: 5.0, upright_bonus: 0.0, saturation: 0.5 },
    convention: Vote { weight: 1.0, upright_bonus: 1.0, saturation: 1.0 },
    convention_cosine: 0.999,
    oblique_convention: Vote { weight: 0.15, upright_bonus: 0.5, saturation: 1.0 },
    end_length: 0.12,

    end_distance: 0.4,
};

pub(super) struct Facing {
    /// A unit vector.
    pub forward: Vec3,
    /// The votes that it has won by.
    pub margin: f32,
}

/// The axes of a body that is not known to stand on anything.
pub(super) fn without_legs(anatomy: &Anatomy, hints: &Hints) -> Transform {
    let Anatomy { tree, mirror, limbs } = anatomy;
    let own = tree.model.unit_ups()[0];
    let up = if own.dot(mirror.side).abs() < MAX_ROLL_SINE {
        own
    } else {
        // It has been caught in a roll. Its back is across its length.
        let axial = trunk_bones(tree, limbs.iter().filter(|limb| limb.twin.is_some()));
        let row = longest_row(tree, &axial).unwrap_or_default();
        let ends = row.first().zip(row.last());
        let length = ends.map_or(Vec3::Z, |(&first, &last)| tree.at(last) - tree.at(first));
        let across = length.cross(mirror.side).normalize_or(own);
        across * 1f32.copysign(across.dot(own))
    };
    let side = horizontal_direction(mirror.side, up).unwrap_or(up.any_orthonormal_vector());
    let others: Vec<&Limb> = limbs.iter().collect();
    let ground = GroundPlane { up, level: 0.0 };
    let Facing { forward, .. } = forward(tree, &[], &others, &ground, side, false, hints);
    Transform { rotation: facing(forward, up), position: Vec3::ZERO }
}

/// `others` are the limbs that are not legs. `side` is perpendicular to the ground's up.
pub(super) fn forward(
    tree: &BoneTree,
    legs: &[&Limb],
    others: &[&Limb],
    ground: &GroundPlane,
    side: Vec3,
    is_upright: bool,
    hints: &Hints,
) -> Facing {
    let up = ground.up;
    if let Some(forward) = hints.forward.and_then(|forward| horizontal_direction(forward, up)) {
        return Facing { forward, margin: f32::MAX };
    }
    let axis = up.cross(side).normalize();
    let mut hips: Vec<Vec3> = legs.iter().map(|leg| leg.chain.hip).collect();
    let mut leg_length = median(legs.iter().map(|leg| leg.chain.length));
    if legs.is_empty() {
        hips.push(tree.centre_of_mass());
        leg_length = LEGLESS_UNIT * tree.size;
    }
    let middle = mean(hips.iter().copied());
    let toward = |part| Some((tree.centre(hints.bone_of(part)?) - middle).dot(axis));
    let stated = toward(BodyPart::Head).or(toward(BodyPart::Tail).map(|behind| -behind));
    if let Some(ahead) = stated.filter(|ahead| ahead.abs() > FRONT.end_distance * leg_length) {
        return Facing { forward: axis * ahead.signum(), margin: f32::MAX };
    }
    let front_names = named_direction(tree, FRONT_NAMES, REAR_NAMES).dot(axis).powi(3);
    let side_names = up.cross(named_direction(tree, RIGHT_NAMES, LEFT_NAMES)).dot(axis);
    // Arms and what they hold may be anywhere, but an insect's feelers are part of its face.
    let arms = others.iter().filter(|limb| is_upright && limb.twin.is_some());
    let off_trunk: Vec<&Limb> = legs.iter().chain(arms).copied().collect();
    let trunk = TrunkEvidence::new(tree, &off_trunk, &hips, up, axis);
    let toes = mean(legs.iter().map(|leg| foot_offset(tree, &leg.chain, ground))).dot(axis);
    let limbs = LimbEvidence::new(others, middle, axis, leg_length);
    let leg_ends: Vec<LegEnds> = legs.iter().map(|leg| ends_of(&leg.chain)).collect();
    let travel = clips::travel_along(tree, &leg_ends, up, axis);
    let convention_vote = if axis.z.abs() > FRONT.convention_cosine {
        FRONT.convention.cast(axis.z, 1.0, is_upright)
    } else {
        FRONT.oblique_convention.cast(axis.z, 1.0, is_upright)
    };
    let votes = [
        FRONT.front_names.cast(front_names, 1.0, is_upright),
        FRONT.side_names.cast(side_names, 1.0, is_upright),
        FRONT.detail.cast(trunk.detail, trunk.length.max(1e-6), is_upright),
        FRONT.overhang.cast(trunk.overhang, leg_length, is_upright),
        FRONT.head_height.cast(trunk.rise, leg_length, is_upright && legs.len() > 2),
        FRONT.toes.cast(toes, leg_length, is_upright),
        FRONT.paired_limbs.cast(limbs.paired, 1.0, is_upright),
        FRONT.tail.cast(limbs.tail, 1.0, is_upright),
        FRONT.clips.cast(travel, 1.0, is_upright),
        convention_vote,
    ];
    let sum: f32 = votes.iter().sum();
    Facing { forward: if sum < 0.0 { -axis } else { axis }, margin: sum.abs() }
}

/// The shape of the trunk along an axis. Its "front" is the end that the axis points to.
struct TrunkEvidence {
    length: f32,
    /// How far the mean of its vertices is ahead of its middle.
    detail: f32,
    /// How much farther it sticks out behind the hips than ahead of them.
    overhang: f32,
    /// How much higher its front is than its rear.
    rise: f32,
}

impl TrunkEvidence {
    fn new(tree: &BoneTree, limbs: &[&Limb], hips: &[Vec3], up: Vec3, axis: Vec3) -> Self {
        let trunk = trunk_bones(tree, limbs.iter().copied());
        let skin = tree.skin_of(&trunk);
        let hips = || hips.iter().copied();
        let points = || skin.iter().copied().chain(tree.origins(&trunk)).chain(hips());
        let span = extent(points(), axis);
        let hip_span = extent(hips(), axis);
        let height_at = |end: f32| {
            let end_length = FRONT.end_length * span.length();
            mean(points().filter(|point| (point.dot(axis) - end).abs() <= end_length)).dot(up)
        };
        let detail = if skin.is_empty() {
            0.0
        } else {
            mean(skin.iter().copied()).dot(axis) - span.middle()
        };
        Self {
            length: span.length(),
            detail,
            overhang: (hip_span.low - span.low) - (span.high - hip_span.high),
            rise: height_at(span.high) - height_at(span.low),
        }
    }
}

/// Where the limbs that are not legs lie along an axis.
#[derive(Default)]
struct LimbEvidence {
    /// How many more paired limbs are ahead of the hips than behind them.
    paired: f32,
    /// How many more bones of single limbs are behind the hips than ahead of them.
    tail: f32,
}

impl LimbEvidence {
    fn new(others: &[&Limb], hips: Vec3, axis: Vec3, leg_length: f32) -> Self {
        let mut evidence = Self::default();
        for Limb { chain, twin, .. } in others {
            let ahead = (chain.tip - hips).dot(axis) / (FRONT.end_distance * leg_length);
            let end = ahead.clamp(-1.0, 1.0).powi(3);
            if twin.is_some() {
                evidence.paired += end;
            } else if chain.bones.len() > 2 {
                evidence.tail -= end * (chain.bones.len() - 2) as f32;
            }
        }
        evidence
    }
}

fn ends_of(leg: &LimbChain) -> LegEnds {
    let bone = leg.end_bone();
    LegEnds { hip: leg.bones[0], foot: BonePoint { bone, position: leg.tip } }
}

/// The direction from the bones with one kind of name toward those with the other. The middle of the
/// model stands in for a kind that no bone has.
fn named_direction(tree: &BoneTree, toward: &[&str], away: &[&str]) -> Vec3 {
    let middle_of = |stems: &[&str]| {
        let mut bones: Vec<usize> =
            tree.used().filter(|&bone| tree.is_named(bone, stems)).collect();
        if bones.is_empty() {
            bones.extend(tree.used());
        }
        mean(tree.origins(&bones))
    };
    (middle_of(toward) - middle_of(away)).normalize_or_zero()
}
