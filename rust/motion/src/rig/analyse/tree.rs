//! A specimen's skeleton, with the flesh that each bone moves.

use super::{AnatomyError, MAX_BONES, Specimen, extent, least, loose, mean};
use crate::rig::Skeleton;
use glam::Vec3;

/// Metres. A point that is farther out than this is corrupt.
const FARTHEST: f32 = 1e9;
/// A prop or two on a bare skeleton says nothing about which bones are in use. This many do.
const FLESHY_BONES: usize = 4;
const CONTROLS: [&str; 7] = ["pole", "target", "ctrl", "control", "mch", "org", "ik"];

pub(super) struct Tree<'a> {
    pub specimen: &'a Specimen,
    /// With the carriers of loose bones.
    pub skeleton: Skeleton,
    pub flesh: Vec<Vec<Vec3>>,
    pub has_skin: bool,
    /// The diagonal of the box round it.
    pub size: f32,
    is_used: Vec<bool>,
}

impl std::ops::Deref for Tree<'_> {
    type Target = Skeleton;

    fn deref(&self) -> &Skeleton {
        &self.skeleton
    }
}

impl<'a> Tree<'a> {
    pub fn new(specimen: &'a Specimen) -> Result<Self, AnatomyError> {
        let count = specimen.bones.len();
        if count > MAX_BONES {
            return Err(AnatomyError::TooLarge);
        }
        let is_sound = |pose: &crate::Pose| pose.is_finite() && pose.position.length() < FARTHEST;
        if let Some(bad) = specimen.bones.iter().position(|bone| !is_sound(&bone.rest)) {
            return Err(AnatomyError::BadBone(bad));
        }
        let skeleton = Skeleton::new(specimen.bones.clone()).map_err(AnatomyError::BadBone)?;
        let mut flesh = vec![Vec::new(); count];
        for &(point, bone) in &specimen.skin {
            if point.length() < FARTHEST && bone < count {
                flesh[bone].push(point);
            }
        }
        let has_skin = flesh.iter().filter(|points| !points.is_empty()).count() >= FLESHY_BONES;
        if !has_skin {
            flesh.iter_mut().for_each(Vec::clear);
        }
        let is_used = |bone: usize| {
            if has_skin {
                !flesh[bone].is_empty()
            } else {
                !skeleton.words(bone).has_stem(&CONTROLS)
            }
        };
        let is_used = (0..count).map(is_used).collect();
        let mut tree = Self { specimen, skeleton, flesh, has_skin, size: 0.0, is_used };
        let spans =
            Vec3::AXES.map(|axis| extent(tree.used().flat_map(|bone| tree.points(bone)), axis));
        tree.size = Vec3::from(spans.map(|(low, high)| (high - low).max(0.0))).length();
        for pair in loose::find(&tree) {
            // Of two bones that would carry each other, the second stays as it is.
            if !tree.carries(pair.0, pair.1) {
                tree.skeleton =
                    tree.skeleton.with_carriers(&[pair]).map_err(AnatomyError::BadBone)?;
            }
        }
        Ok(tree)
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&bone| self.carrier(bone).is_none())
    }

    /// Whether a bone moves anything. With no skin, all do but those named as controls.
    pub fn is_used(&self, bone: usize) -> bool {
        self.is_used[bone]
    }

    pub fn used(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&bone| self.is_used(bone))
    }

    /// Those of a bone and all below it that are in use.
    pub fn used_below(&self, bone: usize) -> impl Iterator<Item = usize> + Clone {
        self.subtree(bone).iter().copied().filter(|&bone| self.is_used(bone))
    }

    /// The children that are in use, or lead to a bone that is.
    pub fn live_children(&self, bone: usize) -> impl Iterator<Item = usize> + Clone {
        self.children(bone).iter().copied().filter(|&child| self.used_below(child).next().is_some())
    }

    /// A bone's skin, or if it has none, its origin.
    pub fn points(&self, bone: usize) -> impl Iterator<Item = Vec3> + Clone {
        self.flesh[bone].iter().copied().chain(self.flesh[bone].is_empty().then(|| self.at(bone)))
    }

    /// The same for the bones in use from here down.
    pub fn points_below(&self, bone: usize) -> impl Iterator<Item = Vec3> + Clone {
        self.used_below(bone).flat_map(|bone| self.points(bone))
    }

    /// The skin on a bone and on all below it.
    pub fn flesh_below(&self, bone: usize) -> Vec<Vec3> {
        self.subtree(bone).iter().flat_map(|&bone| &self.flesh[bone]).copied().collect()
    }

    pub fn is_named(&self, bone: usize, stems: &[&str]) -> bool {
        self.words(bone).has_stem(stems)
    }

    /// The way that a bone points if it follows its parent's habit of axes.
    pub fn axis(&self, bone: usize) -> Option<Vec3> {
        let (own, above) = (self.rest(bone), self.rest(self.parent(bone)?));
        (own.rotation * above.local_point(own.position)).try_normalize()
    }

    /// The middle of the far end of a bone's flesh.
    pub fn end_of_flesh(&self, bone: usize) -> Vec3 {
        /// The share of the way out at which the end begins.
        const CAP: f32 = 0.96;
        let offsets = || self.flesh[bone].iter().map(|point| *point - self.at(bone));
        let Some(along) = mean(offsets()).try_normalize() else { return self.at(bone) };
        let farthest = extent(offsets(), along).1;
        self.at(bone) + mean(offsets().filter(|offset| along.dot(*offset) >= CAP * farthest))
    }

    /// The length of the line through these bones' origins.
    pub fn length_of(&self, path: &[usize]) -> f32 {
        path.windows(2).map(|pair| self.at(pair[0]).distance(self.at(pair[1]))).sum()
    }

    /// From `top` down its longest branch in use.
    pub fn longest_path(&self, top: usize) -> Vec<usize> {
        let leaves = self.used_below(top).filter(|&bone| self.live_children(bone).next().is_none());
        let length = |path: &Vec<usize>| {
            let last = path[path.len() - 1];
            self.length_of(path) + self.end_of_flesh(last).distance(self.at(last))
        };
        least(leaves.filter_map(|leaf| self.chain(top, leaf)), |path| -length(path))
            .unwrap_or_else(|| vec![top])
    }

    /// The centre of mass, with each bone's flesh taken for a solid box.
    pub fn centre_of_mass(&self) -> Vec3 {
        let (mut moment, mut mass) = (Vec3::ZERO, 0.0);
        for bone in self.used().filter(|_| self.has_skin) {
            let spans = Vec3::AXES.map(|axis| extent(self.points(bone), axis));
            let volume: f32 = spans.iter().map(|(low, high)| (high - low) / self.size).product();
            moment += Vec3::from(spans.map(|(low, high)| low.midpoint(high))) * volume;
            mass += volume;
        }
        if mass > 0.0 { moment / mass } else { mean(self.used().map(|bone| self.at(bone))) }
    }
}
