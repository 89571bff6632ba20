//! A set of bones.

use crate::rig::Skeleton;

/// Some of a skeleton's bones, each after those that carry it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mask {
    bones: Vec<usize>,
}

impl Mask {
    /// The bones for which `is_included` holds.
    pub fn new(skeleton: &Skeleton, is_included: impl Fn(usize) -> bool) -> Self {
        Self { bones: skeleton.order().iter().copied().filter(|&bone| is_included(bone)).collect() }
    }

    pub fn bones(&self) -> &[usize] {
        &self.bones
    }
}
