//! An upright leg with the bones that it is posed on.

use super::{ChainError, FootRoll, UprightLeg};
use crate::Pose;
use crate::pose::{BoneChange, PoseBuffer, Selection, Start};
use crate::rig::{Skeleton, UprightBones};
use glam::Vec3;

#[derive(Clone, Debug)]
pub struct UprightRig {
    pub shape: UprightLeg,
    /// Its mount, its bones and the loose ones that they carry.
    selection: Selection,
    starts: Vec<Start>,
    /// The mount at rest.
    mount: Pose,
}

impl UprightRig {
    /// `skeleton` is in the creature's space, with no loose bones but this leg's.
    pub fn new(skeleton: &Skeleton, bones: &UprightBones) -> Result<Self, ChainError> {
        let shape = UprightLeg::new(skeleton, bones)?;
        let selection = Selection::new(skeleton, shape.bones().chain(shape.mount));
        let selection = selection.ok_or(ChainError::SegmentCount(bones.segments.len()))?;
        let mount = shape.mount.map_or(Pose::IDENTITY, |mount| skeleton.rest(mount));
        Ok(Self { starts: Start::at_rest(skeleton, &selection), shape, selection, mount })
    }

    /// The bones that it moves, from the top down.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        self.selection.bones().filter(|&bone| Some(bone) != self.shape.mount)
    }

    #[inline]
    pub fn buffer(&self) -> PoseBuffer<'_> {
        PoseBuffer::new(&self.selection)
    }

    /// As [`UprightLeg::pose`], from rest.
    #[inline]
    pub fn solve(
        &self,
        target: Vec3,
        roll: &FootRoll,
        mount: &Pose,
        buffer: &mut PoseBuffer,
    ) -> bool {
        buffer.load(&self.starts);
        self.shape.mount.into_iter().for_each(|bone| buffer.assume(bone, *mount * self.mount));
        let is_reached = self.shape.pose(target, roll, mount, buffer);
        buffer.settle_below(self.shape.top().0);
        is_reached
    }

    /// What is to be written, once it is solved.
    #[inline]
    pub fn changes(&self, buffer: &PoseBuffer) -> impl Iterator<Item = BoneChange> {
        buffer.changes().filter(|change| Some(change.bone as usize) != self.shape.mount)
    }
}
