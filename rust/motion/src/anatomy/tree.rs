//! A specimen's bones, with the flesh that each one moves.

use super::{AnatomyError, MAX_BONES, Specimen};
use crate::body_plan::words;
use glam::Vec3;

pub(super) struct Tree<'a> {
    pub specimen: &'a Specimen,
    pub children: Vec<Vec<usize>>,
    /// Parents before their children.
    pub order: Vec<usize>,
    pub flesh: Vec<Vec<Vec3>>,
    pub has_skin: bool,
    words: Vec<Vec<String>>,
}

impl<'a> Tree<'a> {
    pub fn new(specimen: &'a Specimen) -> Result<Self, AnatomyError> {
        let count = specimen.bones.len();
        if count > MAX_BONES {
            return Err(AnatomyError::TooLarge);
        }
        let (mut children, mut order) = (vec![Vec::new(); count], Vec::new());
        for (index, bone) in specimen.bones.iter().enumerate() {
            let is_sound = bone.rest.is_finite() && bone.rest.position.length() < 1e9;
            match bone.parent {
                None if is_sound => order.push(index),
                Some(parent) if is_sound && parent < count => children[parent].push(index),
                _ => return Err(AnatomyError::BadBone(index)),
            }
        }
        let mut next = 0;
        while let Some(&bone) = order.get(next) {
            order.extend(&children[bone]);
            next += 1;
        }
        if order.len() < count {
            let looped = (0..count).find(|bone| !order.contains(bone));
            return Err(AnatomyError::BadBone(looped.unwrap_or(0)));
        }
        let mut flesh = vec![Vec::new(); count];
        for &(point, bone) in &specimen.skin {
            if point.length() < 1e9 && bone < count {
                flesh[bone].push(point);
            }
        }
        // A prop or two on a bare skeleton says nothing about which bones are in use.
        let has_skin = flesh.iter().filter(|points| !points.is_empty()).count() >= 4;
        if !has_skin {
            flesh.iter_mut().for_each(Vec::clear);
        }
        let words = specimen.bones.iter().map(|bone| words(&bone.name)).collect();
        Ok(Self { specimen, children, order, flesh, has_skin, words })
    }

    pub fn at(&self, bone: usize) -> Vec3 {
        self.specimen.bones[bone].rest.position
    }

    pub fn parent(&self, bone: usize) -> Option<usize> {
        self.specimen.bones[bone].parent
    }

    /// A bone and those above it, nearest first.
    pub fn ancestry(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.parent(bone))
    }

    /// A bone and all below it.
    pub fn subtree(&self, bone: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![bone], 0);
        while let Some(&bone) = found.get(next) {
            found.extend(&self.children[bone]);
            next += 1;
        }
        found
    }

    /// The skin on a bone and on all below it.
    pub fn flesh_below(&self, bone: usize) -> Vec<Vec3> {
        self.subtree(bone).into_iter().flat_map(|bone| &self.flesh[bone]).copied().collect()
    }

    /// Whether a bone moves anything. With no skin, all do but those named as controls.
    pub fn is_used(&self, bone: usize) -> bool {
        if self.has_skin {
            !self.flesh[bone].is_empty()
        } else {
            !self.is_named(bone, &["pole", "target", "ctrl", "control", "mch", "org"])
        }
    }

    /// Whether a word in its name starts with one of `stems`. Short stems must match whole.
    pub fn is_named(&self, bone: usize, stems: &[&str]) -> bool {
        let matches = |word: &String| {
            stems.iter().any(|stem| word == stem || (stem.len() > 3 && word.starts_with(stem)))
        };
        self.words[bone].iter().any(matches)
    }

    /// The way that a bone points if it follows its parent's habit of axes.
    pub fn axis(&self, bone: usize) -> Option<Vec3> {
        let (own, above) =
            (&self.specimen.bones[bone].rest, &self.specimen.bones[self.parent(bone)?].rest);
        (own.rotation * above.local_point(own.position)).try_normalize()
    }
}
