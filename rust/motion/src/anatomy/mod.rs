//! Finds a creature's legs, its facing and a stance to walk in, from its skeleton and its skin.
//!
//! Everything is in one space of the caller's choice, in metres. Names are only hints.

mod facing;
mod ground;
mod limbs;
mod selection;
mod stance;
mod tree;

use crate::Pose;
use crate::body_plan::Bone;
use crate::gait::{MAX_LEGS, MIN_LEGS};
use glam::Vec3;
use tree::Tree;

/// The most bones that a skeleton can have.
pub const MAX_BONES: usize = 2048;
/// The most limbs, legs or not.
const MAX_LIMBS: usize = 128;

/// A creature at rest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Specimen {
    /// Its skeleton.
    pub bones: Vec<Bone>,
    /// The mesh's vertices, each with a bone that moves it. Without any, the bones alone are used.
    pub skin: Vec<(Vec3, usize)>,
    /// Pairs of bones whose parts of the mesh are joined, once for each triangle that joins them.
    pub seams: Vec<(usize, usize)>,
    /// Directions that are likely to be up.
    pub likely_ups: Vec<Vec3>,
}

impl Specimen {
    /// A bare skeleton that probably stands with +Y up.
    pub fn new(bones: Vec<Bone>) -> Self {
        Self { bones, skin: Vec::new(), seams: Vec::new(), likely_ups: vec![Vec3::Y] }
    }
}

/// One leg, and where it should stand.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundLeg {
    /// The bone at the hip.
    pub root_bone: usize,
    /// The last bone of the chain.
    pub tip_bone: usize,
    /// The point that touches the ground, at rest, if that is not the tip bone's origin.
    pub tip: Option<Vec3>,
    /// A bone outside the chain that the end of the leg is skinned to.
    pub foot_bone: Option<usize>,
    /// Whether the tip bone is a foot that should lie flat.
    pub has_sole: bool,
    /// Where the knee should point, for a leg whose rest pose does not show it.
    pub knee: Option<Vec3>,
    /// Where the foot stands, in the space of [`Anatomy::stance`].
    pub home: Vec3,
}

/// How a creature is built to walk.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Anatomy {
    /// On the ground under the body, with +Y up and −Z forward.
    pub stance: Pose,
    /// From front to back, and left before right.
    pub legs: Vec<FoundLeg>,
    /// Limbs that were not taken for legs, each set up as if it were one.
    pub other_limbs: Vec<FoundLeg>,
    /// The bone that carries the body and all legs, if there is one.
    pub body_bone: Option<usize>,
    /// The mean length of the legs.
    pub leg_length: f32,
    /// Whether the legs stand under the body, as a dog's do, instead of sprawling.
    pub is_upright: bool,
}

/// Why no legs were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AnatomyError {
    /// Over [`MAX_BONES`] bones, or over 128 limbs.
    #[error("the skeleton has over {MAX_BONES} bones or over {MAX_LIMBS} limbs")]
    TooLarge,
    /// The bone with this index is not finite, or does not lead up to a root.
    #[error("bone {0} has a rest pose that is not finite, or no valid parent")]
    BadBone(usize),
    /// There are not two chains with two segments each.
    #[error("the skeleton has fewer than {MIN_LEGS} limbs of two or more segments")]
    NoLimbs,
    /// No ground lies under two or more of the limbs.
    #[error("its {0} limbs do not end on a common ground in the rest pose")]
    NoStance(usize),
    /// Over [`MAX_LEGS`] legs.
    #[error("it has {0} legs, and a gait takes at most {MAX_LEGS}")]
    TooManyLegs(usize),
}

impl Anatomy {
    /// Studies a creature.
    pub fn of(specimen: &Specimen) -> Result<Self, AnatomyError> {
        let tree = Tree::new(specimen)?;
        // A fork near the end of a chain may be toes, or the legs and neck of a long body.
        let readings = [true, false].map(|merge_toes| limbs::find(&tree, merge_toes));
        let count = readings[0].len().max(readings[1].len());
        if readings[0].len() > MAX_LIMBS {
            return Err(AnatomyError::TooLarge);
        } else if count < MIN_LEGS {
            return Err(AnatomyError::NoLimbs);
        }
        let (limbs, ground) = readings
            .into_iter()
            .filter(|limbs| limbs.len() <= MAX_LIMBS)
            .filter_map(|limbs| ground::find(&tree, &limbs).map(|ground| (limbs, ground)))
            .reduce(|best, other| if other.1.score > best.1.score { other } else { best })
            .ok_or(AnatomyError::NoStance(count))?;

        let mut legs = selection::standing(&tree, &limbs, &ground);
        if legs.len() < MIN_LEGS {
            return Err(AnatomyError::NoStance(count));
        }
        let side = facing::side_axis(&tree, &limbs, &legs, ground.up);
        selection::mend_pairs(&tree, &limbs, &ground, side, &mut legs);
        let (legs, others): (Vec<_>, Vec<_>) =
            limbs.into_iter().enumerate().partition(|(index, _)| legs.contains(index));
        let [legs, others] =
            [legs, others].map(|limbs| limbs.into_iter().map(|(_, limb)| limb).collect::<Vec<_>>());
        if legs.len() > MAX_LEGS {
            return Err(AnatomyError::TooManyLegs(legs.len()));
        }
        let forward = facing::forward(&tree, &legs, &others, &ground, side);
        Ok(stance::settle(&tree, &legs, &others, &ground, forward))
    }
}

fn mean(points: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let (sum, count) =
        points.into_iter().fold((Vec3::ZERO, 0), |(sum, count), point| (sum + point, count + 1));
    sum / count.max(1) as f32
}

/// The lower of the two in the middle, or 0 if there are none.
fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// The smaller over the larger.
fn likeness(a: f32, b: f32) -> f32 {
    a.min(b) / a.max(b).max(f32::MIN_POSITIVE)
}

/// At most `most` of the points, evenly picked.
fn thinned(points: &[Vec3], most: usize) -> Vec<Vec3> {
    points.iter().copied().step_by(points.len().div_ceil(most).max(1)).collect()
}
