//! The analyser: finds a creature's legs, its facing and its body, from its skeleton, its skin and
//! its clips.
//!
//! Everything is in one space of the caller's choice, in metres. Names are only hints.

mod anatomy;
mod body;
mod clips;
mod facing;
mod ground;
mod limbs;
mod long;
mod loose;
mod pairs;
mod plan;
mod reading;
mod selection;
mod stance;
mod tree;
mod upright;

pub use anatomy::{Anatomy, AnatomyError, FoundLeg};
pub use plan::{AimBones, BodyPlan};

use super::Bone;
use crate::Pose;
use glam::Vec3;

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
    /// Its clips, each as evenly spaced frames with a pose for every bone.
    #[doc(hidden)]
    pub clips: Vec<Vec<Vec<Pose>>>,
}

impl Specimen {
    /// A bare skeleton that probably stands with +Y up.
    pub fn new(bones: Vec<Bone>) -> Self {
        let likely_ups = vec![Vec3::Y];
        Self { bones, skin: Vec::new(), seams: Vec::new(), likely_ups, clips: Vec::new() }
    }
}

/// What the user knows. It overrules all evidence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    pub leg_count: Option<usize>,
    pub forward: Option<Vec3>,
    /// A bone of each leg.
    pub leg_bones: Vec<usize>,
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

/// The least and the greatest, along an axis.
fn extent(points: impl IntoIterator<Item = Vec3>, axis: Vec3) -> (f32, f32) {
    let along = points.into_iter().map(|point| point.dot(axis));
    along.fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at), high.max(at)))
}

/// The item with the least `cost`.
fn least<T>(items: impl IntoIterator<Item = T>, cost: impl Fn(&T) -> f32) -> Option<T> {
    let costed = items.into_iter().map(|item| (cost(&item), item));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
